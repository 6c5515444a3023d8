"""What an option's value amounts to: for a file, its content."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.io.cache import digest, file_digest
from genesift.io.cells import in_memory, is_anndata
from genesift.io.quantifiers import sample_files
from genesift.io.source import Text, is_path, split_sheet
from genesift.model import Result
from genesift.pipeline.options import Option
from genesift.pipeline.store.formats import RECORD


def sources_in(about: Option, value: Any) -> tuple[Any, ...]:
    """The files or tables that an option was given."""
    if value is None or not about.is_input:
        return ()
    return value if about.repeats else (value,)


@lru_cache(maxsize=4096)
def _file(path: Path, *_changes: int) -> str:
    return file_digest(path)


def content_hash(source: Any) -> str:
    """The SHA-256 of a file, or a digest of a folder's samples or of an object in memory."""
    if is_path(source):
        path = split_sheet(source)[0]
        if path.is_dir():
            results = sorted([*path.glob("*.tsv"), *path.glob("*/de.tsv")]) if (path / RECORD).is_file() else []
            files = {file.name + str(n): file for n, file in enumerate(results)} or sample_files(path)[1]
            return digest(*((name, content_hash(file)) for name, file in files.items()))
        if not path.is_file():
            return digest(str(source))  # a resource name
        status = path.stat()
        return _file(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if isinstance(source, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(source)
        return digest(pd.util.hash_pandas_object(frame).to_numpy(), list(frame.columns), list(frame.index.names))
    if is_anndata(source):
        source = in_memory(source)
        layers = [source.X, source.layers.get("counts"), source.raw.X if source.raw is not None else None]
        stored = [sparse.csr_array(layer.astype(float)) for layer in layers if layer is not None]
        arrays = [np.asarray(array) for layer in stored for array in (layer.data, layer.indices, layer.indptr)]
        return digest(*arrays, content_hash(source.obs), content_hash(source.var))
    if isinstance(source, Result):
        return digest(*map(content_hash, [*source.tables.values(), *source.contrasts.values()]))
    if isinstance(source, Text):
        return digest(source.read())
    if isinstance(source, Mapping):
        return digest([(name, sorted(map(str, genes))) for name, genes in source.items()])
    return digest(sorted(map(str, source)))


class Hashes:
    """The hash of each input, taken once, since that reads all of it."""

    def __init__(self) -> None:
        self._known: list[tuple[Any, str]] = []

    def of(self, source: Any) -> str:
        if not (found := next((hashed for known, hashed in self._known if known is source), None)):
            self._known.append((source, found := content_hash(source)))
        return found

    def fingerprint(self, about: Option, value: Any) -> object:
        if not about.is_input:
            return value
        # Notes and the names of collections quote file names, so those count too.
        return [(self.of(source), Path(source).name if is_path(source) else "") for source in sources_in(about, value)]
