"""A result folder: one run at a time, files that appear whole, and nothing lost that is not made again."""

import itertools
import json
import os
import shutil
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from genesift.io.cache import file_digest, whole_file
from genesift.io.writer import write_json
from genesift.messages import InputError, listing
from genesift.model import Outcome
from genesift.pipeline.store.formats import RECORD, Writer

STATE = ".genesift"


def hashes(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def read_json(path: Path) -> Any:
    with suppress(OSError, ValueError):
        content = json.loads(path.read_text("utf-8"))
        return content if isinstance(content, dict) else {}
    return {}


@contextmanager
def opened(path: Path) -> Iterator["Folder"]:
    from filelock import FileLock, Timeout

    existed = path.exists()
    try:
        (path / STATE).mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / STATE / "lock")
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"{path}: another run is writing here. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise InputError(f"{path}: results cannot be written here ({error.strerror}). Choose another --out.") from None
    try:
        yield Folder(path)
    finally:
        shutil.rmtree(path / STATE / "staging", ignore_errors=True)
        unused = not existed and not any((path / STATE).glob("steps/*")) and not (path / RECORD).exists()
        lock.release()
        with suppress(OSError):
            if unused:
                (path / STATE / "lock").unlink(missing_ok=True)
                (path / STATE).rmdir()
                path.rmdir()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.writer = path, Writer()
        self._journal, self._lock = path / STATE / "written.json", threading.Lock()

    def record(self) -> dict[str, Any]:
        """That of the finished run in this folder. Empty if there is none."""
        record = read_json(self.path / RECORD)
        return record if record.get("product") == "genesift" else {}

    def written(self) -> dict[str, list[str]]:
        """The files here that genesift wrote, with every content that it may have given each."""
        known = {name: list(contents) for name, contents in read_json(self._journal).items()}
        if record := self.record():  # also in a folder that was copied without its hidden state
            for name, content in (record.get("files", {}) | {RECORD: file_digest(self.path / RECORD)}).items():
                known.setdefault(name, []).append(content)
        root = self.path.resolve()
        return {name: contents for name, contents in known.items() if (root / name).resolve().is_relative_to(root)}

    def require_replaceable(self, names: Iterable[str], spare: Collection[str] = ()) -> None:
        """Refuse to lose a file that genesift did not write, or that was edited since. `spare` may be lost."""
        written = self.written()
        paths = {name: self.path / name for name in {*names, *written} - set(spare)}
        foreign = [
            n
            for n, path in paths.items()
            if path.exists() and (not path.is_file() or file_digest(path) not in written.get(n, ()))
        ]
        foreign += [n for n, path in paths.items() if path.parent.exists() and not path.parent.is_dir()]
        if foreign:
            raise InputError(
                f"{self.path}: genesift did not write {listing(sorted(foreign))}, or it was edited since, and a run "
                "would replace it. Move it away, or choose another --out."
            )

    def show(self, part: str, outcome: Outcome) -> None:
        """Let finished tables appear while the run goes on. Only for a folder that holds no earlier result."""
        for name, table in outcome.tables.items():
            path = self.path / part / f"{name}.tsv"
            with self._lock:
                name, written = path.relative_to(self.path).as_posix(), self.written()
                if path.exists() and name not in written:
                    continue
                with whole_file(path) as temporary:
                    self.writer.table(temporary, table)
                    self._note_written(written | {name: [*written.get(name, []), file_digest(temporary)]})

    def copy(self, names: Iterable[str], target: Path) -> None:
        for name in names:
            if (self.path / name).is_file():
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.path / name, target / name)

    def set_aside(self) -> Path:
        """Copy the results to the first free numbered folder beside this one."""
        here = self.path if self.path.name not in {"", ".."} else self.path.resolve()
        aside = next(path for n in itertools.count(1) if not (path := here.with_name(f"{here.name}_{n}")).exists())
        self.copy(sorted(self.written(), key=lambda name: name == RECORD), aside)
        return aside

    def publish(self, write: Callable[[Path], None], spare: Collection[str] = ()) -> None:
        """Let `write` fill a scratch folder, then swap its files for those of the earlier run.

        All the old files go before any new one comes, and run.json goes first and comes last. However the
        process ends, the folder holds whole files of a single run.
        """
        staging = self.path / STATE / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        write(staging)
        files = {name: content for name, content in hashes(staging).items() if name != RECORD}
        write_json(staging / RECORD, read_json(staging / RECORD) | {"files": files})
        files[RECORD] = file_digest(staging / RECORD)
        self.require_replaceable(files, spare)
        for name in files:
            with (staging / name).open("r+b") as file:
                os.fsync(file.fileno())
        old = self.written()
        for path in filter(Path.exists, (self.path / name for name in old)):
            path.replace(path)  # fails now, with nothing lost, if Windows has the file open in another program
        self._note_written({name: [*old.get(name, []), *filter(None, [files.get(name)])] for name in old | files})
        for name in sorted(old.keys() - set(spare), key=lambda name: name != RECORD):
            (self.path / name).unlink(missing_ok=True)
        for parent in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.path / parent).rmdir()
        for name in files:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(self.path / name)
        self._note_written({name: [content] for name, content in files.items()})

    def _note_written(self, files: dict[str, list[str]]) -> None:
        with whole_file(self._journal) as temporary:
            write_json(temporary, files)
