"""The columns and levels of a sample sheet, as the options name them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.layout import key, unquote
from genesift.io.numbers import Style
from genesift.messages import InputError, counted, listing, note
from genesift.model.design import Column
from genesift.model.expression import texts

# Fewer than for numbers: none, null, ND and - are common names of treatments, genotypes and diets.
_MISSING = {"", "na", "n/a", "nan", "<na>", "#n/a", "#nv", "?", "--", "---"}
MOST_DOSES = 6  # beside more numbers than these, "n.d." is a gap in a measurement, and no level
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1[ ;_]?)+", re.I)
_BASELINE = re.compile(
    r"con(trol)?|ctr?l|ctr|nc|wt|wild.?type|(un|non.?)(treated|trt|stim\w*|infected|exposed|affected)|mock|naive|"
    r"vehicle|dmso|normal|healthy|baseline|pre|before|none|no|false|-",
    re.I,
)


def sheet_error(sheet: pd.DataFrame, text: str) -> InputError:
    return InputError(f"{sheet.attrs.get('name', 'the sample sheet')}: {text}")


def column_of(sheet: pd.DataFrame, name: str) -> pd.Series:
    found = [name] if name in sheet else [column for column in sheet if key(column) == key(name)]
    if sheet.attrs.get("positional") and key(name) in {"group", "condition", "phenotype", "label"}:
        found = list(sheet.columns)
    if len(found) != 1:
        raise sheet_error(sheet, f"there is no column {name!r}. Choose from: {listing(sheet.columns, 20)}.")
    return sheet[found[0]]


def level_key(label: str) -> str:
    """Labels that differ only in case, spacing or a full stop, or as 1 and 1.0, are one level. AA and Aa are two."""
    label = " ".join(unquote(label).split()).removesuffix(".")
    whole = label.removesuffix(".0").removesuffix(",0")
    return whole if whole.isdecimal() else label if _GENOTYPE.fullmatch(label) else label.casefold()


def is_blank(label: str) -> bool:
    return level_key(label).casefold() in _MISSING


def is_baseline(label: str) -> bool:
    return _BASELINE.fullmatch(level_key(label)) is not None


def has_level(sheet: pd.DataFrame, column: pd.Series, level: str) -> Array:
    codes, labels = pd.factorize(column)
    same = np.array([level_key(label) == level_key(level) for label in labels])
    loose = np.array([level_key(label).casefold() == level_key(level).casefold() for label in labels])
    same = loose if not same.any() and loose.sum() == 1 else same
    if not same.any():
        levels = listing(filter(None, labels), 12)
        advice = f"Choose from: {levels}." if levels else "It is empty for these samples."
        raise sheet_error(sheet, f"no sample has the level {level!r} in column {column.name!r}. {advice}")
    if same.sum() > 1:
        note(f"In column {column.name!r}, {listing(sorted(map(repr, labels[same])))} were taken as one level.")
    return same[codes]


def _natural(label: str) -> tuple[bool, list[str | float]]:
    """Controls first, and day 4 before day 10."""
    parts = re.split(r"(\d+(?:\.\d+)?)", label)
    words = [float(part) if place % 2 else part.casefold() for place, part in enumerate(parts)]
    return not is_baseline(label), [*words[:-1], f"{words[-1]}\0{label}"]


def read_column(sheet: pd.DataFrame, name: str) -> Column:
    """Its levels, each in its first spelling. A blank is the level "", and the number NaN."""
    cells = column_of(sheet, name)
    codes, labels = pd.factorize(cells)
    spelling: dict[str, str] = {}
    labels = ["" if is_blank(label) else spelling.setdefault(level_key(label), label) for label in labels]
    try:
        number = {label: sheet.attrs.get("style", Style()).parse(label) for label in labels if label}
    except ValueError:
        number = {}
    finite = {label: value for label, value in number.items() if np.isfinite(value)}
    number = finite if len(finite) == len(number) or len(finite) > MOST_DOSES else {}
    levels = sorted(set(labels), key=lambda label: (number.get(label, np.inf), _natural(label)))
    codes = pd.Index(levels, dtype=object).get_indexer(labels)[codes]
    numbers = np.array([number.get(label, np.nan) for label in levels])[codes] if number else None
    return Column(str(cells.name), codes, texts(levels), numbers)


def select(sheet: pd.DataFrame, conditions: Sequence[str], noun: str = "sample") -> Array:
    """The rows that meet every `COLUMN=VALUE` and `COLUMN!=VALUE`. Several values for one column mean any of them."""
    allowed: dict[str, Array] = {}
    for condition in conditions:
        if not (found := re.fullmatch(r"([^=]*?)\s*([!<>~^]?)=(.*)", condition, re.S)) or found[2] not in "!":
            raise InputError(f"--where {condition}: write it as COLUMN=VALUE or COLUMN!=VALUE. The option can repeat.")
        column = column_of(sheet, found[1].strip())
        rows = has_level(sheet, column, found[3])
        allowed |= {condition: ~rows} if found[2] else {column.name: allowed.get(column.name, False) | rows}
    keep = np.all([np.ones(len(sheet), dtype=bool), *allowed.values()], axis=0)
    if not keep.any():
        raise sheet_error(sheet, f"no {noun} meets all of --where {listing(conditions)}. Drop a condition.")
    if not keep.all():
        note(f"Kept {counted(keep.sum(), noun)} of {len(keep):,}, where {listing(conditions)}.")
    return keep
