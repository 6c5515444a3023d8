"""All result tables as one xlsx workbook, in the layout of ECMA-376.

Spreadsheet libraries take a call for each cell, which on a usual study is longer than all the rest of a run.
"""

import re
import zipfile
from collections.abc import Mapping
from html import escape
from pathlib import Path

import pandas as pd

from genesift.io.writer import cell_texts, is_numeric

NUMBER_WIDTH = 11
SHEET_ROWS = 100_000
# The limits of the format.
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLES = (  # the second is bold
    f'<styleSheet {_MAIN}><fonts><font><sz val="11"/></font><font><b/><sz val="11"/></font></fonts><fills><fill>'
    '<patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders>'
    '<border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf fontId="1" applyFont="1"/></cellXfs>'
    "</styleSheet>"
)
_NUMBER, _TEXT = "<c><v>%s</v></c>", '<c t="inlineStr"><is><t>%s</t></is></c>'
_BOLD = _TEXT.replace("<c", '<c s="1"')
_UNWRITABLE = re.compile(r"[\x01-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def _escaped(cells: list[str]) -> list[str]:
    joined = "\0".join(cell[:CELL_CHARACTERS].replace("\0", "") for cell in cells)
    joined = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(joined, quote=False))
    return joined.split("\0")[: len(cells)]


def _column_name(number: int) -> str:
    return _column_name((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


def _sheet(name: str, whole: pd.DataFrame) -> str:
    table = whole.iloc[:SHEET_ROWS, :SHEET_COLUMNS]
    cut, columns, widths, row = table.shape != whole.shape, [], "", ""
    for place, (title, column) in enumerate(table.items(), 1):
        cells, numeric = cell_texts(column, finite_only=True), is_numeric(column)
        longest = NUMBER_WIDTH if numeric else max(map(len, cells), default=0)
        cut |= longest > CELL_CHARACTERS
        columns.append(cells if numeric else _escaped(cells))
        widths += f'<col min="{place}" max="{place}" width="{min(max(longest, len(str(title))), 50) + 3}"/>'
        row += _NUMBER if numeric else _TEXT
    header = "".join(_BOLD % title for title in _escaped(list(map(str, table.columns))))
    body = "".join(map(f"<row>{row}</row>".__mod__, zip(*columns)))
    body = body.replace(_NUMBER % "", "<c/>").replace(_TEXT % "", "<c/>")
    notice = f"<row/><row>{_BOLD % f'This table was cut to fit a sheet; {name}.tsv has all.'}</row>" * cut
    used = f"A1:{_column_name(table.shape[1])}"
    return (
        f'<worksheet {_MAIN}><dimension ref="{used}{len(table) + 1 + 2 * cut}"/><sheetViews><sheetView '
        'workbookViewId="0"><pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData><row>{header}</row>{body}{notice}</sheetData>"
        f'<autoFilter ref="{used}{len(table) + 1}"/></worksheet>'
    )


def _links(*targets: tuple[str, str]) -> str:
    links = (
        f'<Relationship Id="r{n}" Type="{_LINKS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


def write_workbook(path: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """One sheet per table. Text is written as text, so it is never taken for a formula, link or date."""
    tables = tables or {"results": pd.DataFrame({"There are no tables": []})}
    inner = [*(("worksheet", f"worksheets/sheet{n}.xml") for n in range(1, len(tables) + 1)), ("styles", "styles.xml")]
    kinds = [("sheet.main", "workbook.xml"), *inner]
    types = "".join(f'<Override PartName="/xl/{file}" ContentType="{_TYPE}.{kind}+xml"/>' for kind, file in kinds)
    sheets = "".join(f'<sheet name="{name[:31]}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(tables, 1))
    with zipfile.ZipFile(path, "w") as book:

        def add(name: str, content: str) -> None:
            # A bare ZipInfo has a fixed date, so the same tables give the same bytes.
            text = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + content
            book.writestr(zipfile.ZipInfo(name), text.encode(errors="replace"), zipfile.ZIP_DEFLATED, 1)

        add(
            "[Content_Types].xml",
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        )
        add("_rels/.rels", _links(("officeDocument", "xl/workbook.xml")))
        views = "<bookViews><workbookView/></bookViews>"
        add("xl/workbook.xml", f'<workbook {_MAIN} xmlns:r="{_LINKS}">{views}<sheets>{sheets}</sheets></workbook>')
        add("xl/_rels/workbook.xml.rels", _links(*inner))
        add("xl/styles.xml", _STYLES)
        for (_, file), (name, table) in zip(inner, tables.items()):
            add(f"xl/{file}", _sheet(name, table))
