"""Finished steps, kept in the result folder under a key that holds all that they depend on."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from genesift.io.cache import digest, whole_file
from genesift.io.writer import write_json
from genesift.knowledge.downloads import cache_state
from genesift.model import Outcome
from genesift.pipeline.fingerprints import Hashes
from genesift.pipeline.options import Options, described
from genesift.pipeline.store.folder import STATE, Folder, hashes, read_json
from genesift.pipeline.store.formats import Writer, read_outcome
from genesift.version import __version__

STEP_RECORD = "step.json"


class StepStore:
    def __init__(self, folder: Folder, inputs: Hashes, *, resume: bool) -> None:
        self._path, self._writer = folder.path.absolute() / STATE / "steps", folder.writer
        self._inputs, self._resume = inputs, resume

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_writer": Writer()}

    def key(self, name: str, options: Options) -> str:
        about = described(type(options))
        values = [(key, self._inputs.fingerprint(about[key], value)) for key, value in sorted(vars(options).items())]
        return f"{name}-{digest(__version__, cache_state(), values)[:16]}"

    def load(self, key: str) -> tuple[Outcome, dict[str, Any]] | None:
        """A step and its record, unless it is missing or damaged."""
        folder = self._path / key
        record = read_json(folder / STEP_RECORD) if self._resume else {}
        if not record or not record["files"].items() <= hashes(folder).items():
            return None
        outcome = read_outcome(folder, record)
        self._writer.remember(folder, outcome)
        return outcome, record

    def save(self, key: str, outcome: Outcome, record: dict[str, Any]) -> None:
        if not self._path.parent.is_dir():  # a worker that does not share the run's file system
            return
        folder = self._path / key
        shutil.rmtree(folder, ignore_errors=True)
        record = record | self._writer.outcome(folder, outcome)
        with whole_file(folder / STEP_RECORD) as temporary:  # written last: it marks the step as finished
            write_json(temporary, record | {"files": hashes(folder)})
        self._writer.remember(folder, outcome)

    def keep_only(self, keys: Collection[str]) -> None:
        for folder in Path(self._path).glob("*"):
            if folder.name not in keys:
                shutil.rmtree(folder, ignore_errors=True)
