"""One sheet of a workbook, as text."""

import csv
import datetime
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from genesift.messages import InputError, listing, note

TOP_ROWS = 200  # in which a header is sought
Cell = tuple[int, int]  # row and column


def _as_text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    if isinstance(cell, datetime.date):
        return cell.strftime("%Y-%m-%d")
    return " ".join(cell.split()) if isinstance(cell, str) else cell


def _fill_down(rows: list[list[Any]], merged: list[tuple[Cell, Cell]], start: Cell) -> None:
    """A cell that is merged down a column, such as a group's name, stands in each of its rows."""
    for (top, left), (bottom, right) in merged:
        top, bottom, column = top - start[0], bottom - start[0], left - start[1]
        if left == right and top >= 0 and 0 <= column < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):  # else the whole row is just tall
                    row[column] = rows[top][column]


def sheet_as_text(path: Path, name: str | None, is_header: Callable[[list[str]], bool] | None = None) -> str:
    """The named sheet, else the largest that is not hidden, as tab-separated text.

    Sheets with a row near the top that passes `is_header` are preferred.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if name is not None and name not in book.sheet_names:
            raise InputError(f"{path}: there is no sheet {name!r}. Choose from: {listing(book.sheet_names, 20)}.")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        merges = path.suffix.lower() != ".ods"  # the library cannot read them there
        sheets = [book.get_sheet_by_name(title, load_merged_cells=merges) for title in ([name] if name else visible)]
    except CalamineError as error:
        raise InputError(f"{path}: cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    filled = sorted((sheet for sheet in sheets if sheet.height), key=lambda sheet: -sheet.height * sheet.width)
    if len(filled) > 1:
        if is_header:
            filled.sort(key=lambda s: not any(is_header(list(map(str, row))) for row in s.to_python(nrows=TOP_ROWS)))
        others = listing(sheet.name for sheet in filled[1:])
        note(f"{path.name}: read the sheet {filled[0].name!r}, not {others}. Choose with {path.name}#SHEET.")
    text = io.StringIO()
    rows = filled[0].to_python() if filled else []
    if merges and filled:
        _fill_down(rows, filled[0].merged_cell_ranges, filled[0].start or (0, 0))
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()
