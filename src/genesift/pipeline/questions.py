"""From a sample sheet and the options to a design and a question."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.layout import key
from genesift.io.levels import column_of, has_level, level_key, read_column, sheet_error
from genesift.io.numbers import is_number
from genesift.messages import InputError, counted, listing, note, notes_into, warn
from genesift.model import Design, Question
from genesift.model.design import Column, basis, combined, indicators
from genesift.model.expression import texts
from genesift.pipeline.formula import (
    CURVES,
    FACTORS,
    FUNCTIONS,
    REST,
    Term,
    Variable,
    curve,
    is_arithmetic,
    level_weights,
    parse_terms,
    split_contrast,
)

MOST_SHOWN_NUMBERS = 12  # a number with more values is shown in quarters


class _Contrast(NamedTuple):
    column: str
    weights: Array  # for each sample, that of its level
    case: str
    control: str


class _Coded(NamedTuple):
    """A variable as columns of the model."""

    column: Column
    matrix: Array
    is_factor: bool
    unit: float = 1.0  # of a number, in standard deviations


def _contrast(sheet: pd.DataFrame, text: str) -> _Contrast:
    if is_arithmetic(sheet, text):
        name, weights = level_weights(sheet, text)
        first = np.unique(read_column(sheet, name).codes, return_index=True)[1]
        if not weights.any():
            raise InputError(f"--contrast {text!r} compares each level with itself. Name different levels.")
        if abs(total := weights[first].sum()) > 1e-9:
            raise InputError(
                f"--contrast {text!r} is no comparison: the weights of its levels must cancel, and they add up to "
                f"{total:g}. Write a mean as (B + C) / 2."
            )
        words = text.partition(":")[2].strip()
        cuts = [
            i
            for i in range(len(words))
            if words[i:].startswith(" - ") and not words[:i].count("(") - words[:i].count(")")
        ]
        return _Contrast(name, weights, *((words[: cuts[0]], words[cuts[0] + 3 :]) if len(cuts) == 1 else (words, "0")))
    name, case, control = split_contrast(sheet, text)
    column, coded = column_of(sheet, name), read_column(sheet, name)
    is_case = has_level(sheet, column, case)
    if level_key(control) == REST and REST not in map(level_key, coded.levels):
        is_control = ~is_case & (coded.levels[coded.codes] != "")
    else:
        is_control = has_level(sheet, column, control)
    if (is_case & is_control).any() or not is_control.any():
        raise InputError(f"--contrast {text}: case and control must be two different groups.")
    return _Contrast(coded.name, is_case - is_control / len(set(coded.codes[is_control])), case, control)


def _leave_out_others(sheet: pd.DataFrame, name: str, kept: Array) -> pd.DataFrame:
    if not kept.all():
        others, named = sheet[name][~kept], list(map(key, set(sheet[name][kept])))
        if slips := [
            level for level in others.drop_duplicates(keep=False) if get_close_matches(key(level), named, 1, 0.85)
        ]:
            warn(f"{listing(map(repr, slips))} in column {name!r} may be a misspelling; those samples were left out.")
        if (blank := others.index[others == ""]).size:
            warn(
                f"Column {name!r} is empty for {listing(blank)}, so they were left out. Fill those cells to keep them."
            )
        levels = listing(map(repr, dict.fromkeys(others)))
        note(f"{counted(len(others), 'sample')} of other levels of {name!r} left out ({levels}).")
    return sheet[kept]


def complete_column(sheet: pd.DataFrame, name: str) -> Column:
    column = read_column(sheet, name)
    if (gaps := column.levels[column.codes] == "").any():
        raise sheet_error(
            sheet, f"column {name!r} is empty for {listing(sheet.index[gaps])}. Fill it in, or drop the samples."
        )
    return column


def _coded(sheet: pd.DataFrame, variable: Variable, factors: set[str]) -> _Coded:
    column = complete_column(sheet, variable.column)
    if variable.transform in FACTORS or (not variable.transform and (column.numbers is None or column.name in factors)):
        return _Coded(column, indicators(column.codes), True)
    with np.errstate(all="ignore"):
        numbers = np.nan if column.numbers is None else FUNCTIONS.get(variable.transform, np.array)(column.numbers)
    if column.numbers is None:
        what = f"--covariate {variable}" if variable.transform == "number" else variable
        unfit = listing(
            [level for level in column.levels if not is_number(level) or "inf" in level.lower()] or column.levels, 3
        )
        raise sheet_error(sheet, f"{what} must hold numbers, not {unfit}. For a factor, use --block.")
    if not np.isfinite(numbers).all():
        unfit = listing(dict.fromkeys(column.levels[column.codes[~np.isfinite(numbers)]]), 3)
        raise sheet_error(sheet, f"{variable} has no value for {unfit}. Add a column that holds what you mean to fit.")
    unit = np.std(numbers) or 1.0
    matrix = ((numbers - np.mean(numbers)) / unit)[:, None]  # type: ignore[index]
    if variable.transform in CURVES and (df := min(variable.df, len(column.levels) - 1)) > 1:
        if df < variable.df:
            note(f"{variable} was lowered to {df} degrees of freedom, all that {len(column.levels)} values allow.")
        try:
            matrix = curve(variable._replace(df=df), matrix[:, 0])
        except ValueError:
            raise InputError(f"{variable}: too many samples share one value for such a curve. Lower its df.") from None
        matrix, unit = basis(matrix - matrix.mean(axis=0)) * len(matrix) ** 0.5, 1.0
    return _Coded(column, matrix, False, 1 / unit)


def _name(term: Term) -> str:
    return ":".join(map(str, term))


def _columns(term: Term, terms: Sequence[Term], coded: dict[Variable, _Coded]) -> Array:
    """In an interaction a factor is centred, so that a main effect is the mean over the other factor's levels."""
    parts, names = [], [set(map(str, other)) for other in terms]
    for variable in term:
        matrix, margin = coded[variable].matrix, set(map(str, term)) - {str(variable)}
        parts.append(matrix[:, 1:] - 1 / matrix.shape[1] if coded[variable].is_factor and margin in names else matrix)
    if len(term) > 1 and np.prod([part.shape[1] for part in parts]) > len(parts[0]):
        raise InputError(f"{_name(term)} has more combinations than there are samples. Leave it out of the model.")
    return reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), parts)


def _shown(variable: _Coded) -> tuple[Array, Array]:
    """Codes and names of the levels that a variable is shown in."""
    column = variable.column
    if variable.is_factor or column.numbers is None or len(column.levels) <= MOST_SHOWN_NUMBERS:
        return column.codes, column.levels if column.numbers is None else f"{column.name} " + column.levels
    codes = combined(np.searchsorted(np.quantile(column.numbers, [0.25, 0.5, 0.75]), column.numbers))
    ranges = [column.numbers[codes == code] for code in range(codes.max() + 1)]
    return codes, texts(f"{column.name} {part.min():g} to {part.max():g}" for part in ranges)


def _tested(term: Term, variables: list[_Coded], width: int) -> dict[str, Any]:
    """The contrast and the words of `--test TERM`."""
    first, last, name = variables[0], variables[-1], _name(term)
    contrast = np.eye(width) * np.prod([variable.unit for variable in variables])
    if len(term) > 1:
        inner, outer = (first, last) if last.is_factor and not first.is_factor else (last, first)
        effect = f"the effect of {inner.column.name} at"
        ends = (f"{effect} {outer.column.name} {outer.column.levels[end]}" if width == 1 else "" for end in (-1, 0))
        words = (f"the interaction {name}", "interaction", *ends)
    elif first.is_factor:
        contrast, levels = contrast[1:] - contrast[0], _shown(first)[1]
        words = (f"any difference among {name}", "levels", "", "")
        words = (f"{levels[1]} against {levels[0]}", "groups", levels[1], levels[0]) if width == 2 else words
    elif width == 1:
        words = (f"the slope of {name}", "slope", f"high {name}", f"low {name}")
    else:
        words = (f"any change with {first.column.name}", "curve", "", "")
    sides = first.column.codes * 2 - 1 if words[1] == "groups" else None
    return dict(zip(("name", "kind", "case", "control"), words), contrast={name: contrast}, sides=sides)


def _compared(asked: _Contrast, codes: Array) -> dict[str, Any]:
    weights = asked.weights[np.unique(codes, return_index=True)[1]]
    plain = sorted(weights[weights != 0]) == [-1, 1] or level_key(asked.control) == REST
    name = f"{asked.case} against {asked.control}" if plain else f"{asked.case} - {asked.control}".removesuffix(" - 0")
    fields = {"contrast": {asked.column: weights[None]}, "name": name, "case": asked.case, "control": asked.control}
    return fields | {"kind": "groups" if plain else "arithmetic", "sides": np.sign(asked.weights) if plain else None}


def _find(term: Term, terms: Sequence[Term]) -> Term | None:
    """`day` also finds bs(day, 3)."""
    exact = (other for other in terms if set(map(str, other)) == set(map(str, term)))
    loose = (other for other in terms if {variable.column for variable in other} == set(map(str, term)))
    return next(exact, None) or next(loose, None)


def _model_terms(sheet: pd.DataFrame, formula: str | None, asked: Sequence[Term], adjusted: list[Term]) -> list[Term]:
    terms = list(adjusted)
    margins = [part for term in asked for size in range(len(term)) for part in combinations(term, size + 1)]
    for term in margins if formula is None else parse_terms(sheet, formula, "--design"):
        terms += [] if any(set(map(str, term)) == set(map(str, other)) for other in terms) else [term]
    if absent := [_name(term) for term in asked if not _find(term, terms)]:
        raise InputError(
            f"--design {formula!r} has no term {listing(absent)}, so it cannot answer for it. Add the term."
        )
    if absent := [_name(part) for part in margins if not _find(part, terms)]:
        raise InputError(
            f"--design {formula!r} lacks {listing(absent)}, whose own effect would pass for an interaction. Write * in "
            "place of the colon."
        )
    return terms


def _design(sheet: pd.DataFrame, terms: list[Term], factors: set[str]) -> tuple[Design, dict[Variable, _Coded]]:
    coded = {variable: _coded(sheet, variable, factors) for term in terms for variable in term}
    return Design(texts(sheet.index), {_name(term): _columns(term, terms, coded) for term in terms}), coded


def _adjusted(sheet: pd.DataFrame, blocks: Sequence[str], covariates: Sequence[str]) -> list[Term]:
    kinds = [*((name, "C") for name in blocks), *((name, "number") for name in covariates)]
    return [(Variable(str(column_of(sheet, name).name), kind),) for name, kind in kinds]


def build_question(
    sheet: pd.DataFrame,
    *,
    contrast: str | None = None,
    test: str | None = None,
    formula: str | None = None,
    blocks: Sequence[str] = (),
    covariates: Sequence[str] = (),
    contrasts: Sequence[str] = (),
    tests: Sequence[str] = (),
) -> Question:
    """One question, with the design that it shares with the others.

    Parameters
    ----------
    sheet
        Text, with a row for each sample and their names as its index.
    contrast, test
        The question: one of the two.
    formula, blocks, covariates
        The model. Without a formula, it holds the columns of the questions.
    contrasts, tests
        Other questions on the same fit. Without a formula or a test, only the levels that are compared are fitted.
    """
    with notes_into(None):
        compared = [_contrast(sheet, text) for text in contrasts]
    compared += [_contrast(sheet, contrast)] if contrast else []
    asked: list[tuple[Variable, ...]] = [(Variable(one.column),) for one in compared]
    for text in [*tests, *([test] if test else [])]:
        asked.append(max(found := parse_terms(sheet, text, "--test"), key=len, default=()))
        if not found or any(set(term) - set(asked[-1]) for term in found):
            raise InputError(f"--test {text!r}: give one term, such as time or genotype:time. The option can repeat.")
    terms = _model_terms(sheet, formula, asked, adjusted := _adjusted(sheet, blocks, covariates))
    used, short = sheet.copy(), not (formula or test or tests)
    for name in dict.fromkeys(variable.column for term in asked for variable in term):
        column = read_column(sheet, name)
        named = np.any([np.zeros(len(sheet)), *(one.weights for one in compared if one.column == name)], axis=0)
        kept = named | (not short) & (column.levels[column.codes] != "")
        used = _leave_out_others(used, name, kept[sheet.index.get_indexer(used.index)])
        # A level that is asked for by name is one, even if it is spelled NA.
        used.loc[used.index.isin(sheet.index[named & (column.levels[column.codes] == "")]), name] += " (level)"
    term = _find(asked[-1] if test else (Variable(compared[-1].column),), terms)
    assert term
    if contrast:
        own = compared[-1]._replace(weights=compared[-1].weights[sheet.index.get_indexer(used.index)])
        if (term in adjusted and short) or term[0].transform not in ("", *FACTORS):
            raise InputError(f"--contrast {contrast} is confounded with {term[0]}, which the model adjusts for.")
        if short and len(compared) == 1 and level_key(own.control) == REST:
            used[own.column], own = (
                np.where(own.weights > 0, own.case, own.control),
                own._replace(weights=np.sign(own.weights)),
            )
    design, coded = _design(used, terms, {one.column for one in compared})
    variables = [coded[variable] for variable in term]
    if single := [variable.column.name for variable in variables if len(variable.column.levels) < 2]:
        raise sheet_error(sheet, f"column {single[0]!r} is the same for every sample, so there is nothing to test.")
    fields = (
        _compared(own, variables[0].column.codes)
        if contrast
        else _tested(term, variables, design.terms[_name(term)].shape[1])
    )
    shown = [_shown(variable) for variable in variables]
    labels = reduce(lambda a, b: a + ", " + b, (names[codes] for codes, names in shown))
    levels = labels[np.unique(combined(*(codes for codes, _ in shown)), return_index=True)[1]]
    related = [_name(other) for other in terms if set(other) <= set(term) or set(other) >= set(term)]
    columns = dict.fromkeys(variable.column for other in (term, *terms) for variable in other)
    x = next((variable.column.numbers for variable in variables if not variable.is_factor), None)
    about = tuple(dict.fromkeys([_name(term), *related]))
    question = Question(design, about=about, labels=labels, levels=levels, x=x, columns=tuple(columns), **fields)
    if question.sides is not None and question.sides.all():
        pair = texts([question.control, question.case])
        question = replace(question, labels=pair[question.is_case * 1], levels=pair)
    return question
