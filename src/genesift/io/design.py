"""From a sample sheet and the options to a design."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.layout import key, unquote
from genesift.io.numbers import Style, is_missing
from genesift.messages import InputError, counted, listing, note, warn
from genesift.model import Design
from genesift.model.expression import texts

REST = "rest"


def _error(sheet: pd.DataFrame, text: str) -> InputError:
    return InputError(f"{sheet.attrs.get('name', 'the sample sheet')}: {text}")


def column_of(sheet: pd.DataFrame, name: str) -> pd.Series:
    found = [name] if name in sheet else [column for column in sheet if key(column) == key(name)]
    if sheet.attrs.get("positional") and key(name) in {"group", "condition", "phenotype", "label"}:
        found = list(sheet.columns)
    if len(found) != 1:
        raise _error(sheet, f"there is no column {name!r}. Choose from: {listing(sheet.columns, 20)}.")
    return sheet[found[0]]


def level_key(label: str) -> str:
    """Labels that differ only in case, spacing or a full stop, or as 1 and 1.0, are one level."""
    label = " ".join(unquote(label).casefold().split()).removesuffix(".")
    whole = label.removesuffix(".0").removesuffix(",0")
    return whole if whole.isdecimal() else label


def _has_level(sheet: pd.DataFrame, column: pd.Series, level: str) -> Array:
    found = column.map(level_key).to_numpy() == level_key(level)
    if not found.any():
        levels = listing(filter(None, dict.fromkeys(column)), 12)
        raise _error(sheet, f"no sample has the level {level!r} in column {column.name!r}. Choose from: {levels}.")
    if len(spellings := set(column[found])) > 1:
        note(f"In column {column.name!r}, {listing(sorted(map(repr, spellings)))} were taken as one level.")
    return found


def select(sheet: pd.DataFrame, conditions: Sequence[str], noun: str = "sample") -> Array:
    """The rows that meet every `COLUMN=VALUE`. Several values for one column mean any of them."""
    allowed: dict[str, Array] = {}
    for condition in conditions:
        name, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where {condition}: write it as COLUMN=VALUE.")
        column = column_of(sheet, name.strip())
        allowed[column.name] = allowed.get(column.name, False) | _has_level(sheet, column, value)
    keep = np.all([np.ones(len(sheet), dtype=bool), *allowed.values()], axis=0)
    if not keep.any():
        raise _error(sheet, f"no {noun} meets all of --where {listing(conditions)}. Drop a condition.")
    if not keep.all():
        note(f"--where kept {counted(keep.sum(), noun)} of {len(keep):,}.")
    return keep


def split_contrast(sheet: pd.DataFrame, contrast: str) -> tuple[str, str, str]:
    """Column, case and control. Each may hold colons of its own."""
    parts = contrast.split(":")
    if len(parts) < 3:
        raise InputError(f"--contrast {contrast}: write it as COLUMN:CASE:CONTROL, such as group:treated:control.")
    cuts = [(i, j) for i in range(1, len(parts)) for j in range(i + 1, len(parts))]
    readings = [tuple(":".join(words).strip() for words in (parts[:i], parts[i:j], parts[j:])) for i, j in cuts]
    fitting = [(c, a, b) for c, a, b in readings if c in sheet and a in set(sheet[c]) and b in {*sheet[c], REST}]
    column, case, control = (fitting or readings)[0]
    return column, case, control


def groups_of(sheet: pd.DataFrame, contrast: str) -> tuple[Array, Array, str, str]:
    """Which rows are cases, which controls, and the two names."""
    name, case, control = split_contrast(sheet, contrast)
    column = column_of(sheet, name)
    is_case = _has_level(sheet, column, case)
    if level_key(control) == REST and REST not in set(column.map(level_key)):
        is_control = ~is_case & ~column.map(is_missing).to_numpy(bool)
    else:
        is_control = _has_level(sheet, column, control)
    if (is_case & is_control).any() or not is_control.any():
        raise InputError(f"--contrast {contrast}: case and control must be two different groups.")
    if not (is_case | is_control).all():
        others = column[~(is_case | is_control)]
        levels = listing(repr(level) for level in dict.fromkeys(others))
        lone = others.drop_duplicates(keep=False)
        if slips := [level for level in lone if get_close_matches(key(level), [key(case), key(control)], cutoff=0.85)]:
            warn(
                f"{listing(map(repr, slips))} in column {column.name!r} may be a misspelling; those samples were left "
                "out."
            )
        note(f"{counted(len(others), 'sample')} of other levels of {column.name!r} left out ({levels}).")
    return is_case, is_control, case, control


def _complete(sheet: pd.DataFrame, name: str) -> pd.Series:
    column = column_of(sheet, name)
    if (gaps := column.map(is_missing).to_numpy(bool) & (column != "-").to_numpy()).any():
        raise _error(
            sheet, f"column {name!r} is empty for {listing(column.index[gaps])}. Fill it in, or drop the samples."
        )
    return column


def _covariate(sheet: pd.DataFrame, name: str) -> Array:
    cells = _complete(sheet, name)
    try:
        values = np.array([sheet.attrs.get("style", Style()).parse(cell) for cell in cells])
    except ValueError:
        values = np.array([np.nan])
    if not np.isfinite(values).all():
        raise _error(
            sheet, f"--covariate {name} must hold numbers, not {listing(cells, 3)}. For a factor, use --block."
        )
    return values


def build_design(sheet: pd.DataFrame, contrast: str, blocks: Sequence[str], covariates: Sequence[str]) -> Design:
    is_case, is_control, case, control = groups_of(sheet, contrast)
    used = sheet[is_case | is_control]
    design = Design(
        texts(used.index),
        is_case[is_case | is_control],
        case,
        control,
        {name: pd.factorize(_complete(used, name).map(level_key))[0] for name in blocks},
        {name: _covariate(used, name) for name in covariates},
    )
    adjusted = f", adjusted for {listing([*blocks, *covariates])}" if blocks or covariates else ""
    note(f"Comparing {case} ({counted(is_case.sum(), 'sample')}) with {control} ({is_control.sum()}){adjusted}.")
    return design
