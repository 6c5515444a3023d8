"""The user's cache folder, for downloads and for work that is slow to repeat."""

import hashlib
import os
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from genesift.compute import Array
from genesift.version import __version__

DERIVED_BYTES = 2 * 2**30
LARGE_FILE_BYTES = 32 * 2**20


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("GENESIFT_CACHE") or platformdirs.user_cache_dir("genesift", appauthor=False))


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once it is completely written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def digest(*parts: Any) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = part.tolist() if part.dtype == object else np.ascontiguousarray(part).tobytes()
        hashed.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return hashed.hexdigest()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file. That of a large file is remembered until the file is touched."""

    def compute() -> dict[str, Array]:
        with path.open("rb") as file:
            return {"sha256": np.array(hashlib.file_digest(file, "sha256").hexdigest())}

    status = path.stat()
    identity = (path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return str((remembered(identity, compute) if status.st_size > LARGE_FILE_BYTES else compute())["sha256"])


def remembered(identity: tuple[Any, ...], compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """Arrays from the cache, else computed and stored. A cache that cannot be used only costs time."""
    path = cache_folder() / "derived" / f"{digest(__version__, *identity)}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as stored:
        return dict(np.load(stored))
    arrays = compute()
    with suppress(OSError):
        with whole_file(path) as temporary, temporary.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        _evict(path.parent)
    return arrays


def _evict(folder: Path) -> None:
    total = 0
    for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
        if total > DERIVED_BYTES:
            path.unlink()
        else:
            total += path.stat().st_size
