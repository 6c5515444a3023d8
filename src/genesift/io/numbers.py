"""Numbers as people and spreadsheets spell them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MISSING = (
    *("", "NA", "N/A", "NaN", "nan", "na", "n/a", "null", "NULL", "None", "<NA>", "-", "--", "---", ".", "?", "\u2013"),
    *("#N/A", "#NV", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "\u2014", "ND", "n.d.", "-nan", "Filtered"),
)
_MISSING = frozenset(word.casefold() for word in MISSING)
_NUMBER = re.compile(
    r"[<(]?[-+\u2212\u2013]?(\d[\d.,'\u2019\xa0\u202f ]*|[.,]\d+)(e[-+\u2212]?\d+)?\)?-?%?|[-+]?inf(inity)?", re.I
)
_PLAIN_SIGNS = str.maketrans({"\u2212": "-", "\u2013": "-", "<": None, '"': None, "%": None})
_SPACED_GROUPS = re.compile(r"(?<=\d)['\u2019\xa0\u202f ](?=\d{3}(?!\d))")


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _grouped(cell: str, mark: str) -> bool:
    """Whether the mark could be separating thousands."""
    return re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^\d{mark}]\d*)?", cell) is not None


class Style(NamedTuple):
    decimal: str = "."
    thousands: str = ""

    def parse(self, cell: str) -> float:
        """NaN for a missing value. Raises ValueError for what is no number in this style."""
        cell = _SPACED_GROUPS.sub("", cell.translate(_PLAIN_SIGNS).strip())
        if is_missing(cell):
            return np.nan
        if cell[0] + cell[-1] == "()" or cell[-1] == "-":
            cell = "-" + cell.strip("()-")
        if self.thousands and _grouped(cell, self.thousands):
            cell = cell.replace(self.thousands, "")
        if "_" in cell or (self.decimal == "," and "." in cell and "e" not in cell.lower()):
            raise ValueError(cell)
        return float(cell.replace(self.decimal, "."))


def style_of(cells: Sequence[str], separator: str) -> Style | str:
    """The style of a sample of numbers or, where it cannot be told, a number that shows why."""
    cells = [cell.translate(_PLAIN_SIGNS).strip("()") for cell in cells]
    commas, points = [c for c in cells if "," in c], [c for c in cells if "." in c]
    if commas and sum(not _grouped(cell, ",") for cell in commas) > sum(not _grouped(cell, ".") for cell in points):
        return Style(",", ".")
    if any(not _grouped(cell, ".") for cell in points) or not (commas or points):
        return Style(".", "," if commas else "")
    # Every mark has three digits behind it. Where it groups thousands, the other numbers are below 1000.
    marked, mark = (commas, ",") if len(commas) >= len(points) else (points, ".")
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20 and int(cell)]
    small_only = bool(whole) and max(whole) < 1000 and len(whole) > 0.02 * len(marked)
    if any(cell.count(mark) > 1 for cell in marked) or (small_only and (len(marked) >= 20 or separator == "," == mark)):
        return Style("." if mark == "," else ",", mark)
    if mark == ".":
        return Style()
    return Style(",", ".") if separator == ";" and not small_only else marked[0]
