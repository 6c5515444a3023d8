"""Finding the table in a file: its separator, its header, and what stands above it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from genesift.io.names import OF_NUMBERS, is_usual_name, key, named, names_genes
from genesift.io.numbers import is_missing, is_number

Row = list[str]
INVISIBLE = " \t\r\n\xa0\u202f\u3000\ufeff\u200b"
_COMMENT = re.compile(r'"?\s*(#(?!N/A)|!|\^|sep=.$)')
_QUOTED_CELL = re.compile(r'(^|\t)"[^"\t]*\t[^"]*"(\t|$)|""[^\t]|^[^"]*\t"[^"]*$')
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
PROBED_COLUMNS = 60


class Layout(NamedTuple):
    separator: str
    quoted: bool
    preamble: list[Row]
    header: Row | None
    start: int  # the line where the data begin
    body: list[Row]


def is_comment(text: str) -> bool:
    return _COMMENT.match(text) is not None


def is_plain(text: str) -> bool:
    """Whether `unquote` would leave every part of this text as it is."""
    return text.isascii() and not any(mark in text for mark in " \t\r\n\"'")


def unquote(cell: str) -> str:
    cell = cell.strip(INVISIBLE)
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_FULL_WIDTH))
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "\"'":
        return cell[1:-1].replace('""', '"').strip(INVISIBLE)
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def split(line: str, separator: str, quoted: bool = True) -> Row:
    if quoted and '"' in line and len(line) < csv.field_size_limit():
        line = line.strip(" ") if separator == " " else line
        return [unquote(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    return [unquote(cell) for cell in line.split(None if separator == " " else separator)]


def separator_of(lines: Sequence[str]) -> str:
    """The first of tab, semicolon, comma, bar and space that cuts most lines alike. Tab, if none does."""
    content = [line for line in lines if line.strip(INVISIBLE + ",;") and not is_comment(line)]
    sample = content[len(content) // 4 :][:: max(1, len(content) // 40)]
    if 2 * sum("\t" in line for line in sample) > len(sample):
        return "\t"
    for separator in ";,| ":
        widths = Counter(len(split(line, separator)) for line in sample)
        if any(width > 1 and 2 * count > len(sample) for width, count in widths.items()):
            return separator
    return "\t"


def filled_width(row: Row) -> int:
    return next((place + 1 for place in reversed(range(len(row))) if row[place]), 0)


def numeric_places(rows: Sequence[Row], places: Sequence[int]) -> list[int]:
    """The columns in which most of the values that are present are numbers."""
    found = []
    for place in places:
        present = [row[place] for row in rows if place < len(row) and not is_missing(row[place])]
        if 2 * sum(map(is_number, present)) > len(present):
            found.append(place)
    return found


def lacks_first_name(header: Row, width: int, rows: Sequence[Row], known: Collection[str]) -> bool:
    """Whether a header that is one name short is R's, with none above the row names, or lacks its last name.

    The reading wins that puts fewer names above values that they do not fit.
    """
    if not header[0] or filled_width(header) != width - 1:
        return False
    if all(row[0] == str(n) or row[:1] == row[1:2] for n, row in enumerate(rows, 1)):
        return True
    places = range(width) if width <= PROBED_COLUMNS else [*range(PROBED_COLUMNS), width - 2, width - 1]
    numeric = set(numeric_places(rows, places))

    def misfit(name: str, place: int) -> float:
        if names_genes(name, 1 if name == header[0] and key(name) not in known else 2):
            of_entrez = named(name, OF_NUMBERS)[:2] == ("id", 2)
            return (place > 0 and place in numeric) * (0.5 * (name == header[0]) if of_entrez else 1)
        return place not in numeric and bool(numeric) and (key(name) in known or named(name, OF_NUMBERS).strength == 2)

    misfits = [sum(misfit(header[p - shift], p) for p in places if 0 <= p - shift < width - 1) for shift in (0, 1)]
    return misfits[1] <= misfits[0]


def find_layout(lines: Sequence[str], known: Collection[str], separator: str | None = None) -> Layout:
    """`known` holds the keys of column names that mark a row as the header, as the usual names do."""
    separator = separator or separator_of(lines)
    # Providers' tab-separated files hold bare quotation marks, which must not swallow the following lines.
    quoted = separator != "\t" or any(_QUOTED_CELL.search(line) for line in lines if '"' in line)
    top = next((n for n, line in enumerate(lines) if line.strip(INVISIBLE + ",;") and not is_comment(line)), len(lines))
    rows = [split(line, separator, quoted) for line in lines[: top + 300]]
    content = [n for n in range(top, len(rows)) if any(rows[n]) and not is_comment(lines[n])]
    if not content:
        return Layout(separator, quoted, rows, None, len(rows), [])
    later = [rows[n] for n in content[min(len(content) // 3, 30) :][:100]]
    widths = Counter(map(filled_width, later))
    width = max(w for w, count in widths.items() if 3 * count >= max(widths.values()))
    numeric = numeric_places(later, range(min(width, PROBED_COLUMNS)))
    numeric = [place for place in numeric if place] or numeric
    usual = sorted(sum(map(bool, row)) for row in later)[len(later) // 2]

    def is_data(row: Row) -> bool:
        cells = [row[place] for place in numeric if place < len(row)]
        words = sum(not is_number(cell) and not is_missing(cell) for cell in cells)
        return 2 * words < len(cells) and sum(map(bool, row)) >= min(usual, max(2, 0.6 * usual))

    def is_full(row: Row) -> bool:
        return sum(map(bool, row)) >= max(min(2, usual), 0.6 * usual) and filled_width(row) >= 0.6 * width

    def known_names(n: int) -> int:
        cells = [] if is_data(rows[n]) or not is_full(rows[n]) else rows[n][:200]
        return sum(key(cell) in known or is_usual_name(cell) for cell in cells)

    candidates = [n for n in range(max(0, top - 3), content[:12][-1] + 1) if any(rows[n])]
    if len(content) > 1 and is_full(rows[content[-2]]):  # the last row has no data under it
        candidates = [n for n in candidates if n != content[-1]]
    runs = (i for i in range(min(40, len(content))) if all(is_data(rows[n]) for n in content[i : i + 3]))
    if (run := next(runs, None)) is not None:
        start = content[run]
        # A bad cell near the top must be reported, so rows that look like data are not taken for a title.
        strays = [n for n in content if n < start and is_data(rows[n]) and all(map(any, rows[n:start]))]
        if (
            strays
            and not (len(strays) == 1 and len(numeric) > 2)
            and not any(map(known_names, range(strays[0], start)))
        ):
            start = strays[0]
        above = [n for n in range(max(0, top - 3), start) if is_full(rows[n]) and not is_data(rows[n])]
        above = [n for n in above if n in content or (known_names(n) or filled_width(rows[n]) == width > 2)]
        # Samples have different names, where a further header row repeats their groups.
        at = max(above, key=lambda n: (n in content, known_names(n) > 1, len(set(rows[n]) - {""}), n), default=None)
    else:
        at = max(candidates, key=lambda n: (known_names(n), -n))
        at, above = at if known_names(at) else None, []
        start = next((n for n in content if is_full(rows[n])), content[0])
    # Only a matrix has further header rows. Elsewhere such a row is data with a slip, which must be reported.
    start = start if at is None else max([at, *above * (len(numeric) > 2)]) + 1
    preamble = [row for n, row in enumerate(rows[:start]) if n != at]
    body = [rows[n] for n in content if n >= start]
    return Layout(separator, quoted, preamble, None if at is None else rows[at], start, body)
