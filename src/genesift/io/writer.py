"""The one writer of tables. Numbers keep every digit, so a table reads back exactly."""

import json
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from genesift.compute import CELLS_AT_ONCE, slices

MAX_NAME_BYTES = 80
_NEEDS_QUOTES = re.compile(r'["\t\r\n]')
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|figures|inputs|figure_data)", re.I)


def safe_names(names: Iterable[str]) -> dict[str, str]:
    """A distinct file name for each text, on every system."""
    files: dict[str, str] = {}
    for name in names:
        base = re.sub(r"[^\w+-]+", "_", unicodedata.normalize("NFC", name)).strip("_+-")
        base = base.encode()[:MAX_NAME_BYTES].decode(errors="ignore") or "unnamed"
        base = file = f"{base}_" if _RESERVED.fullmatch(base) else base
        number = 1
        while file.casefold() in map(str.casefold, files.values()):
            number += 1
            file = f"{base}_{number}"
        files[name] = file
    return files


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def cell_texts(column: pd.Series, *, finite_only: bool = False) -> list[str]:
    """Gaps are empty, and a number has the fewest digits that read back exactly. Cell by cell is too slow."""
    if column.dtype.kind != "f" or not len(column):
        return list(map(str, column.to_numpy(object, na_value="").tolist()))
    values = np.ascontiguousarray(column.to_numpy(float, na_value=np.nan))
    cells = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode().replace("null", "").split(",")
    for row in () if finite_only else np.flatnonzero(np.isinf(values)):
        cells[row] = str(values[row])
    return cells


def _quoted(cells: list[str]) -> list[str]:
    if not _NEEDS_QUOTES.search("".join(cells)):
        return cells
    return ['"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells]


def write_table(path: Path, table: pd.DataFrame) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write("\t".join(_quoted(list(map(str, table.columns)))) + "\n")
        for rows in slices(len(table), CELLS_AT_ONCE // max(table.shape[1], 1)):
            cells = (cell_texts(c) if is_numeric(c) else _quoted(cell_texts(c)) for _, c in table[rows].items())
            file.write("\n".join(map("\t".join, zip(*cells))) + "\n")


def write_json(path: Path, content: object) -> None:
    text = json.dumps(content, indent=1, ensure_ascii=False, default=lambda value: value.tolist())
    path.write_text(text + "\n", "utf-8", "replace", newline="\n")
