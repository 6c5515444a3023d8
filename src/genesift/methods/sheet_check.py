"""The sample sheet against the model: does the answer depend on a column that was left out, or misread?"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from genesift.compute import Array
from genesift.messages import SheetError, counted, notes_into, warn
from genesift.methods.de import differential_expression
from genesift.methods.subjects import arranged, consensus_correlation
from genesift.model import Fit, Question
from genesift.model.design import HIDDEN, Column, basis, beyond, combined, indicators, level_means
from genesift.stats.linear import residuals

SCREENED_GENES, REFITTED_CELLS = 1000, 600_000
BEYOND_CHANCE = 0.01
FEWEST_FINDINGS = 3
WORTH_A_HINT = 1.2  # times the findings
# What a column is called, where its layout cannot tell a unit of replication from a factor of the experiment.
_SUBJECT = re.compile(
    r"donor|patient|subject|individual|participant|mouse|animal|biosample|cage|litter|clone|replicate|"
    r"(\b|_)(rat|rep|(cell)?line|library)(.?(id|name))?$",
    re.I,
)
_BATCH = re.compile(r"batch|plate|flow.?cell|(\b|_)(run|date)(\b|_)", re.I)
_CONDITION = re.compile(r"condition|group|treatment", re.I)
FEW_LEVELS = 4  # as a factor of the experiment has, and a column of subjects has not


class _Suspect(NamedTuple):
    column: Column
    option: str  # that would put it in the model
    share: float  # of the residuals that it explains, for each degree of freedom


class _Check:
    def __init__(self, fit: Fit, question: Question) -> None:
        self.question, self.count = question, len(fit.samples)
        self.declared = question.adjusting({}, HIDDEN)  # hidden factors absorb subjects, and make them no replicates
        self.every = int(np.clip(fit.values.size // REFITTED_CELLS, 1, max(len(fit.values) // SCREENED_GENES, 1)))
        some = slice(None, None, self.every)
        weights = None if fit.weights is None else fit.weights[some]
        self.fit = Fit(
            fit.genes.take(np.arange(len(fit.values))[some]), fit.values[some], fit.design, weights, trend=fit.trend
        )

    def explained(self, columns: Array, question: Question | None = None) -> float:
        """The columns' share of the residuals for each degree of freedom, or 0 if chance could give as much.

        Chance is a random direction among the residuals, so genes that move together count as one.
        """
        design = (question or self.question).design
        directions = basis(beyond(columns, design.matrix))
        used, free = directions.shape[1], design.residual_df
        if not 0 < used < free:
            return 0.0
        rest, evenness = self._usual if question is None else self._residuals(question)
        mean = used / free
        variance = max(2 * mean * (1 - mean) * (free * evenness - 1) / ((free - 1) * (free + 2)), 1e-12)
        share, size = min(float(((rest @ directions) ** 2).sum()), 1.0), max(mean * (1 - mean) / variance - 1, 1e-3)
        # A handful of samples cannot reach any small p-value, so there a doubled variance is enough.
        stands_out = special.betainc((1 - mean) * size, mean * size, 1 - share) < BEYOND_CHANCE
        doubled = free <= 4 and share / used > 2 * (1 - share) / (free - used)
        return share / used if stands_out or doubled else 0.0

    def _residuals(self, question: Question) -> tuple[Array, float]:
        """With the same sum of squares in every gene, and 1 in all; and the sum of their squared eigenvalues."""
        values = self.fit.values
        rest = residuals(values[:: len(values) // SCREENED_GENES + 1], question.design)
        rest /= np.linalg.norm(rest, axis=1, keepdims=True) + 1e-100
        rest /= np.linalg.norm(rest) + 1e-100
        return rest, float(((rest.T @ rest if len(rest) > self.count else rest @ rest.T) ** 2).sum())

    @cached_property
    def _usual(self) -> tuple[Array, float]:
        return self._residuals(self.question)

    def findings(self, question: Question, pools: Array | None = None) -> int | None:
        """About how many there would be. None if the question could not be answered."""
        if question.confounded or question.design.residual_df < 1:
            return None
        fit = replace(self.fit, design=question.design)
        if pools is not None and pools.max() + 1 < self.count:
            weights = None if fit.weights is None else level_means(fit.weights, pools)
            fit = replace(fit, values=level_means(fit.values, pools), weights=weights)
        if fit.design.correlation == 0:
            correlation = consensus_correlation(fit.values[::20], None, question)
            question = replace(question, design=replace(fit.design, correlation=correlation))
        with notes_into(None):
            return int(differential_expression(replace(fit, design=question.design), question).found.sum()) * self.every

    @cached_property
    def now(self) -> int:
        return self.findings(self.question) or 0

    def gains(self, after: int) -> bool:
        return after >= max(WORTH_A_HINT * self.now, self.now + FEWEST_FINDINGS)

    def suspect(self, column: Column) -> _Suspect | None:
        """An unused column that explains the residuals, with the part that it would play."""
        question, sizes, named = self.declared, np.bincount(column.codes), _SUBJECT.search(column.name) is not None
        cells, hiding = (
            combined(column.codes, question.places),
            question if HIDDEN in self.question.design.terms else None,
        )
        if sizes.max() == self.count or (not _is_unit(column) and _renames(column, question)):
            return None
        line = 0.0 if column.numbers is None or named else self.explained(_centred(column.numbers))
        if (
            column.numbers is not None
            and len(sizes) > self.count / 2 + 1
            and not named
            and not _pairs(column, question)
        ):
            return _Suspect(column, "--covariate", line)
        if sizes.max() == 1:
            return None
        if named and cells.max() + 1 < self.count and len(sizes) > 2:
            return _Suspect(column, "--subject", self.explained(indicators(cells), hiding))
        levels, firsts = indicators(column.codes), np.unique(cells, return_index=True)[1]
        if question.adjusting({column.name: levels}).confounded:
            # With one level in some group, it describes that group further, as a dose or a subtype does.
            per_group = np.bincount(question.places[firsts])
            nested = _is_unit(column) or question.x is not None or per_group[per_group > 0].min() > 1
            return _Suspect(column, "--subject", self.explained(levels, hiding)) if nested else None
        share, in_one_group = self.explained(levels), np.bincount(column.codes[firsts]) == 1
        if len(sizes) >= FEW_LEVELS and line > 0.6 * share * (len(sizes) - 1):
            return _Suspect(column, "--covariate", line)
        partly = (sizes.min() == 1 and len(sizes) > self.count / 3) or in_one_group.sum() > max(
            FEW_LEVELS, len(sizes) / 2
        )
        return _Suspect(column, "--subject" if partly else "--block", share)

    def with_column(self, suspect: _Suspect) -> int | None:
        column = suspect.column
        if suspect.option == "--subject":
            return self.findings(*arranged(self.declared.adjusting({}, column.name), column))
        term = indicators(column.codes) if suspect.option == "--block" else _centred(column.numbers)
        return self.findings(self.question.adjusting({column.name: term}))


def _is_unit(column: Column) -> bool:
    return bool(_SUBJECT.search(column.name) or _BATCH.search(column.name))


def _follows(codes: Array, finer: Array) -> bool:
    return combined(codes, finer).max() == combined(finer).max()


def _renames(column: Column, question: Question) -> bool:
    """Whether it only spells the groups another way. Labels of a number are few, or in its order; subjects are not."""
    if not _follows(column.codes, question.places):
        return False
    if question.x is None or len(column.levels) <= FEW_LEVELS:
        return True
    return bool((np.diff(level_means(question.x[None], column.codes)[0]) > 0).all())


def _centred(numbers: Array | None) -> Array:
    assert numbers is not None
    return np.nan_to_num((numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1))[:, None]


def _pairs(column: Column, question: Question) -> bool:
    """Whether numbers that repeat do so only across the groups, as the ids of pairs do, and too often for chance."""
    alone_in_group = combined(column.codes, question.places).max() + 1 == len(column.codes)
    return alone_in_group and (np.bincount(column.codes) > 1).sum() >= 4


def _given(option: str, column: Column) -> str:
    return f"{option} {shlex.quote(column.name)}"


def _stop(column: Column, cause: str, fix: str) -> SheetError:
    return SheetError(f"{cause} {fix} To go on as it is, give {_given('--ignore', column)}.")


def _check_numbers(check: _Check, column: Column) -> None:
    """Numbered batches that were given as a covariate, or a measurement that was given as a block."""
    question, name, levels = check.question, column.name, len(column.levels)
    if question.design.terms[name].shape[1] > 1:
        if levels > check.count / 3 and not _pairs(column, question) and not _SUBJECT.search(name):
            as_line = check.findings(question.adjusting({name: _centred(column.numbers)})) or 0
            if as_line >= max(WORTH_A_HINT * check.now, FEWEST_FINDINGS):
                cause = (
                    f"Column {name!r} has {levels} different numbers in {check.count} samples, and as a block "
                    f"it leaves {counted(check.now, 'finding')} of about {as_line:,}."
                )
                raise _stop(
                    column, cause, f"If it is a measurement, give {_given('--covariate', column)} in its place."
                )
    elif 2 < levels <= check.count / 2 and check.explained(indicators(column.codes)):
        if (after := check.findings(question.adjusting({name: indicators(column.codes)}))) is None:
            return
        cause = (
            f"Column {name!r} was fitted as a straight line, but its {levels} values do not lie on one. "
            f"As a factor, it gives {after:,} findings in place of about {check.now:,}."
        )
        fix = f"If it numbers batches, give {_given('--block', column)}, or C({name}) in --design."
        if check.now >= FEWEST_FINDINGS and after < check.now / 2:
            raise _stop(column, cause, fix)
        if check.gains(after):
            warn(f"{cause} {fix}")


def _is_crossing(suspect: _Suspect, others: Sequence[_Suspect], columns: Sequence[Column], question: Question) -> bool:
    """Whether a nested column only names the combinations of the question's groups with another factor.

    Lanes within each donor and group have that layout too, so it takes a telling name, few levels or a larger share.
    """
    own, shares = suspect.column, {other.column.name: other.share for other in others if other.option == "--block"}
    cells = combined(own.codes, question.places).max()
    return not _is_unit(own) and any(
        _CONDITION.search(own.name)
        or shares.get(other.name, 0) > 1.5 * suspect.share
        or (other.name in question.columns and len(other.levels) < FEW_LEVELS and not _SUBJECT.search(other.name))
        for other in columns
        if cells
        == combined(other.codes, question.places).max()
        == combined(other.codes, own.codes, question.places).max()
        and other.codes.max() < own.codes.max()
    )


def _warn_of_twins(columns: Sequence[Column], question: Question) -> None:
    """No data can tell the groups from subjects or batches that hold whole groups."""
    for column in columns if question.x is None else ():
        twin = _is_unit(column) and _follows(column.codes, question.places)
        if twin and question.adjusting({column.name: indicators(column.codes)}).confounded:
            warn(f"Each group is one {column.name!r}, so the findings may be differences between those alone.")


def _suspects(check: _Check, columns: Sequence[Column]) -> list[_Suspect]:
    """Unused columns that explain the residuals, and blocks of subjects that have several samples in a group."""
    question = check.question
    own = [column.codes for column in columns if column.name in question.about and question.x is None]
    unused = [column for column in columns if column.name not in question.columns]
    _warn_of_twins(unused, question)
    # Against the rest, a column can sort the levels that were joined.
    unused = [column for column in unused if _is_unit(column) or not any(_follows(column.codes, o) for o in own)]
    blocks = [c for c in columns if c.name in question.adjusted and _SUBJECT.search(c.name)]
    blocks = [c for c in blocks if question.design.terms[c.name].shape[1] > 1 and question.design.subjects is None]
    found = [suspect for suspect in map(check.suspect, [*unused, *blocks]) if suspect and suspect.share]
    return [s for s in found if s.option != "--subject" or not _is_crossing(s, found, columns, question)]


def check_sheet(fit: Fit, question: Question, columns: Sequence[Column], *, summable: bool = False) -> None:
    """Stop if most findings depend on a column that the model lacks, and tell of one that would gain findings.

    Parameters
    ----------
    columns
        Those of the sheet that are to be checked, on the samples of the fit.
    summable
        Whether the samples could be lanes or cells, whose counts can be added.
    """
    if fit.design.residual_df < 1:
        return
    check = _Check(fit, question)
    for column in columns:
        if column.numbers is not None and column.name in question.adjusted:
            _check_numbers(check, column)
    seen, hints = set(), []
    for suspect in sorted(_suspects(check, columns), key=lambda s: (s.option != "--subject", -s.share)):
        column, name = suspect.column, suspect.column.name
        partition = np.unique(column.codes, return_index=True)[1][column.codes].tobytes()
        if partition in seen and suspect.option != "--covariate":
            continue
        seen.add(partition)
        after, nested = check.with_column(suspect), suspect.option == "--subject"
        cause = (
            f"Samples with the same {name!r} are alike, so they are not independent replicates."
            if nested
            else f"Column {name!r} is not in the model, but it explains much noise and is uneven over the groups."
        )
        fix = f"Give {_given(suspect.option, column)}" + " in place of its block" * (name in question.adjusted)
        fix += f" (or add up lanes or cells with {_given('--sum-by', column)})." if nested and summable else "."
        cause += f" Allowing for it leaves {after or 0:,} of about {check.now:,} findings." * bool(check.now)
        if check.now >= FEWEST_FINDINGS and (after or 0) < check.now / 2 and (after is not None or nested):
            raise _stop(column, cause, fix)
        if after is None or ("" in column.levels and check.gains(after)):  # with gaps, the option cannot be given
            continue
        if check.gains(after):
            gain = f"there would be about {after:,} findings, in place of about {check.now:,}"
            hints.append(
                (after, f"Column {name!r} explains much of the noise. With {_given(suspect.option, column)} {gain}.")
            )
        elif after < 0.8 * check.now or (nested and not check.now and not _pairs(column, question)):
            warn(f"{cause} {fix}")
    for _, hint in sorted(hints, reverse=True)[:2]:
        warn(hint)
