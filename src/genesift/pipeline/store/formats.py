"""A result as files, and back: in today's format, and through a migration from each earlier one."""

import json
import re
import shutil
import weakref
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from genesift.io.writer import safe_names, write_json, write_table
from genesift.messages import InputError, Note
from genesift.model import Outcome, Result
from genesift.pipeline.store.private import without_folders
from genesift.version import FORMAT_VERSION

RECORD = "run.json"
FIGURE_DATA = "figure_data"


def _kind(column: pd.Series) -> str:
    return str(column.dtype) if column.dtype.kind in "iufb" else "text"


def _read_table(path: Path, kinds: dict[str, str]) -> pd.DataFrame:
    table = pd.read_csv(
        path,
        sep="\t",
        dtype={name: object if kind == "text" else kind for name, kind in kinds.items()},
        keep_default_na=False,
        na_values={name: [""] for name, kind in kinds.items() if kind != "text"},
        float_precision="round_trip",
        skip_blank_lines=False,
    )
    return table[list(kinds)]


class Writer:
    """Writes outcomes. A table that it has written before is copied, which is far quicker than formatting it."""

    def __init__(self) -> None:
        self._written: dict[int, tuple[weakref.ref[pd.DataFrame], Path]] = {}

    def remember(self, folder: Path, outcome: Outcome) -> None:
        for where, tables in ((folder, outcome.tables), (folder / FIGURE_DATA, outcome.details)):
            self._written |= {id(table): (weakref.ref(table), where / f"{name}.tsv") for name, table in tables.items()}

    def table(self, path: Path, table: pd.DataFrame) -> None:
        earlier = self._written.get(id(table))
        if earlier and earlier[0]() is table:
            shutil.copyfile(earlier[1], path)
        else:
            write_table(path, table)

    def outcome(self, folder: Path, outcome: Outcome) -> dict[str, Any]:
        """Write the files, and return what `read_outcome` needs to know of them."""
        folder.mkdir(parents=True, exist_ok=True)
        if outcome.details or outcome.arrays:
            (folder / FIGURE_DATA).mkdir(exist_ok=True)
        index: dict[str, Any] = {}
        for group, where in (("tables", folder), ("details", folder / FIGURE_DATA)):
            tables = getattr(outcome, group)
            index[group] = {name: {str(c): _kind(table[c]) for c in table} for name, table in tables.items()}
            for name, table in tables.items():
                self.table(where / f"{name}.tsv", table)
        for name, array in outcome.arrays.items():
            np.save(folder / FIGURE_DATA / f"{name}.npy", array, allow_pickle=False)
        return index | {"arrays": list(outcome.arrays), "facts": outcome.facts}

    def result(self, folder: Path, result: Result) -> None:
        parts = safe_names(result.contrasts)
        for name, part in result.contrasts.items():
            self.result(folder / parts[name], part)
        notes = {"notes": [note.text for note in result.notes], "warnings": [n.text for n in result.notes if n.warning]}
        write_json(folder / RECORD, result.record | notes | {"contrasts": parts} | self.outcome(folder, result))


def read_outcome(folder: Path, index: dict[str, Any]) -> Outcome:
    if not all(re.fullmatch(r"\w+", name) for group in ("tables", "details", "arrays") for name in index[group]):
        raise ValueError("a table has a name that genesift never gives")
    return Outcome(
        {name: _read_table(folder / f"{name}.tsv", kinds) for name, kinds in index["tables"].items()},
        {name: _read_table(folder / FIGURE_DATA / f"{name}.tsv", kinds) for name, kinds in index["details"].items()},
        {name: np.load(folder / FIGURE_DATA / f"{name}.npy") for name in index["arrays"]},
        index["facts"],
    )


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 recorded the paths of inputs, which can hold the user's name."""
    sources = [source for given in record["inputs"].values() for source in given if "path" in source]
    paths = [source["path"] for source in sources]
    for source in sources:
        source["path"] = PureWindowsPath(source["path"]).name
    # Its notes quote paths as they were typed, which need not be as they were recorded.
    names = "|".join(re.escape(source["path"]) for source in sources)
    typed = re.findall(rf"\S*[/\\](?:{names})", " ".join(record["notes"])) if names else []
    said = without_folders({key: record[key] for key in ("notes", "warnings", "resources")}, [*paths, *typed])
    return record | said | {"format": FORMAT_VERSION}


def read_result(folder: Path) -> Result:
    if not (folder / RECORD).is_file():
        raise InputError(
            f"{folder}: this is no finished result folder, as it has no {RECORD}. Give the --out of a run."
        )
    try:
        record = json.loads((folder / RECORD).read_text("utf-8"))
        if record["format"] > FORMAT_VERSION:
            raise InputError(f"{folder}: genesift {record['version']} wrote this, in a newer format. Upgrade genesift.")
        record = _from_format_1(record) if record["format"] == 1 else record
        outcome = read_outcome(folder, {key: record.pop(key) for key in ("tables", "details", "arrays", "facts")})
        warnings, parts = set(record.pop("warnings")), record.pop("contrasts")
        notes = [Note(text, text in warnings) for text in record.pop("notes")]
        contrasts = {name: read_result(folder / Path(part).name) for name, part in parts.items() if part.strip(".")}
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
        raise InputError(
            f"{folder}: a result file is missing or was changed ({error}). Run the analysis again."
        ) from None
    record.pop("files", None)
    return Result(outcome.tables, outcome.details, outcome.arrays, outcome.facts, notes, record, contrasts)
