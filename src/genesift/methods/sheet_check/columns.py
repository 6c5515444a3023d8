"""What part a column of the sheet would play in the model: subject, block or covariate."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genesift.compute import Array
from genesift.methods.sheet_check.trial import Trial
from genesift.model import Question
from genesift.model.design import Column, combined, indicators, level_means

# What a column is called, where its layout cannot tell a unit of replication from a factor of the experiment.
SUBJECT = re.compile(
    r"donor|patient|subject|individual|participant|mouse|animal|biosample|cage|litter|clone|replicate|"
    r"(\b|_)(rat|rep|(cell)?line|library)(.?(id|name))?$",
    re.I,
)
_BATCH = re.compile(r"batch|plate|flow.?cell|(\b|_)(run|date)(\b|_)", re.I)
_CONDITION = re.compile(r"condition|group|treatment|status|type", re.I)
FEW_LEVELS = 4  # as a factor of the experiment has, and a column of subjects has not


class Suspect(NamedTuple):
    column: Column
    option: str  # that would put it in the model
    share: float  # of the residuals that it explains, for each degree of freedom


def _is_unit(column: Column) -> bool:
    return bool(SUBJECT.search(column.name) or _BATCH.search(column.name)) and not _CONDITION.search(column.name)


def _follows(codes: Array, finer: Array) -> bool:
    return combined(codes, finer).max() == combined(finer).max()


def _renames(column: Column, question: Question) -> bool:
    """Whether it only spells the groups another way. Labels of a number are few, or in its order; subjects are not."""
    if not _follows(column.codes, question.places):
        return False
    if question.x is None or len(column.levels) <= FEW_LEVELS:
        return True
    return bool((np.diff(level_means(question.x[None], column.codes)[0]) > 0).all())


def centred(numbers: Array | None) -> Array:
    assert numbers is not None
    return np.nan_to_num((numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1))[:, None]


def numbers_pairs(column: Column, question: Question) -> bool:
    """Whether numbers that repeat do so only across the groups, as the ids of pairs do, and too often for chance."""
    alone_in_group = combined(column.codes, question.places).max() + 1 == len(column.codes)
    return alone_in_group and (np.bincount(column.codes) > 1).sum() >= 4


def _suspect(trial: Trial, column: Column) -> Suspect | None:
    question, sizes, named = trial.declared, np.bincount(column.codes), SUBJECT.search(column.name) is not None
    if sizes.max() == trial.count or (not _is_unit(column) and _renames(column, question)):
        return None
    measured = column.numbers is not None and not named
    line = trial.explained(centred(column.numbers)) if measured else 0.0
    if measured and len(sizes) > trial.count / 2 + 1 and not numbers_pairs(column, question):
        return Suspect(column, "--covariate", line)
    if sizes.max() == 1:
        return None
    cells, levels = combined(column.codes, question.places), indicators(column.codes)
    if named and cells.max() + 1 < trial.count and len(sizes) > 2:
        return Suspect(column, "--subject", trial.explained(indicators(cells), declared=True))
    firsts = np.unique(cells, return_index=True)[1]
    if question.adjusting({column.name: levels}).confounded:
        # With one level in some group, it describes that group further, as a dose or a subtype does.
        per_group = np.bincount(question.places[firsts])
        nested = _is_unit(column) or question.x is not None or per_group[per_group > 0].min() > 1
        return Suspect(column, "--subject", trial.explained(levels, declared=True)) if nested else None
    share = trial.explained(levels)
    if len(sizes) >= FEW_LEVELS and line > 0.6 * share * (len(sizes) - 1):
        return Suspect(column, "--covariate", line)
    partly_paired = sizes.min() == 1 and len(sizes) > trial.count / 3
    mostly_nested = (np.bincount(column.codes[firsts]) == 1).sum() > max(FEW_LEVELS, len(sizes) / 2)
    return Suspect(column, "--subject" if partly_paired or mostly_nested else "--block", share)


def _is_crossing(suspect: Suspect, others: Sequence[Suspect], columns: Sequence[Column], question: Question) -> bool:
    """Whether a nested column only names the combinations of the question's groups with another factor.

    Lanes within each donor and group have that layout too, so it takes a telling name, few levels or a larger share.
    """
    own, shares = suspect.column, {other.column.name: other.share for other in others if other.option == "--block"}
    cells = combined(own.codes, question.places)
    return not _is_unit(own) and any(
        _CONDITION.search(own.name)
        or shares.get(other.name, 0) > 1.5 * suspect.share
        or (other.name in question.columns and len(other.levels) < FEW_LEVELS and not SUBJECT.search(other.name))
        for other in columns
        if len(other.levels) < len(own.levels)
        and _follows(other.codes, cells)
        and _follows(cells, combined(other.codes, question.places))
    )


def twins(columns: Sequence[Column], question: Question) -> list[Column]:
    """Unused subjects or batches that hold whole groups. No data can tell those from the groups."""
    units = [column for column in columns if column.name not in question.columns and _is_unit(column)]
    whole = [column for column in units if question.x is None and _follows(column.codes, question.places)]
    return [column for column in whole if question.adjusting({column.name: indicators(column.codes)}).confounded]


def suspects(trial: Trial, columns: Sequence[Column]) -> list[Suspect]:
    """Unused columns that explain the residuals, and blocks of subjects that have several samples in a group."""
    question = trial.question
    own = [column.codes for column in columns if column.name in question.about and question.x is None]
    unused = [column for column in columns if column.name not in question.columns]
    # Against the rest, a column can sort the levels that were joined.
    unused = [column for column in unused if _is_unit(column) or not any(_follows(column.codes, o) for o in own)]
    blocks = [c for c in columns if c.name in question.adjusted and SUBJECT.search(c.name)]
    blocks = [c for c in blocks if question.design.terms[c.name].shape[1] > 1 and question.design.subjects is None]
    found = [suspect for suspect in (_suspect(trial, c) for c in [*unused, *blocks]) if suspect and suspect.share]
    return [s for s in found if s.option != "--subject" or not _is_crossing(s, found, columns, question)]
