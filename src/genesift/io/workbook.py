"""Spreadsheets: one sheet in, all result tables out."""

import csv
import datetime
import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from genesift.messages import InputError, listing, note

SHEET_ROWS = 100_000


def _as_text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    if isinstance(cell, datetime.date):
        return cell.strftime("%Y-%m-%d")
    return " ".join(cell.split()) if isinstance(cell, str) else cell


def sheet_as_text(path: Path, name: str | None) -> str:
    """The named sheet, else the largest, as tab-separated text."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if name is not None and name not in book.sheet_names:
            raise InputError(f"{path}: there is no sheet {name!r}. Choose from: {listing(book.sheet_names, 20)}.")
        sheets = [book.get_sheet_by_name(title) for title in ([name] if name else book.sheet_names)]
    except CalamineError as error:
        raise InputError(f"{path}: cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    filled = sorted((sheet for sheet in sheets if sheet.height), key=lambda sheet: -sheet.height * sheet.width)
    if len(filled) > 1:
        others = listing(sheet.name for sheet in filled[1:])
        note(f"{path.name}: read the largest sheet, {filled[0].name!r}, not {others}. Choose with {path.name}#SHEET.")
    text = io.StringIO()
    rows = filled[0].to_python() if filled else []
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def write_workbook(path: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """One sheet per table. Text is written as text, so it is never taken for a formula, link or date."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same tables give the same bytes
        bold = book.add_format({"bold": True})
        for name, whole in tables.items():
            table, sheet = whole.head(SHEET_ROWS), book.add_worksheet(name[:31])
            for place, (title, column) in enumerate(table.items()):
                sheet.write_string(0, place, str(title), bold)
                numeric = column.dtype.kind in "iuf"
                write = sheet.write_number if numeric else sheet.write_string
                cells = column.to_numpy(float, na_value=float("nan")) if numeric else column.astype(str)
                for row, cell in enumerate(cells.tolist(), 1):
                    if abs(cell) < float("inf") if numeric else cell:
                        write(row, place, cell)
                width = 11 if numeric or table.empty else min(50, max(len(cell) for cell in cells[:200]))
                sheet.set_column(place, place, max(width, len(str(title))) + 3)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            if len(whole) > len(table):
                sheet.write_string(len(table) + 2, 0, f"The first {len(table):,} rows; {name}.tsv has all.", bold)
    path.write_bytes(content.getvalue())
