"""The sample sheet against the model: does the answer depend on a column that was left out, or misread?"""

import shlex
from collections.abc import Sequence

import numpy as np

from genesift.messages import SheetError, counted, warn
from genesift.methods.sheet_check.columns import SUBJECT, Suspect, centred, numbers_pairs, suspects, twins
from genesift.methods.sheet_check.trial import Trial
from genesift.methods.subjects import arranged
from genesift.model import Fit, Question
from genesift.model.design import Column, indicators


def _given(option: str, column: Column) -> str:
    return f"{option} {shlex.quote(column.name)}"


def _stop(column: Column, cause: str, fix: str) -> SheetError:
    return SheetError(f"{cause} {fix} To go on as it is, give {_given('--ignore', column)}.")


def _check_numbers(trial: Trial, column: Column) -> None:
    """Numbered batches that were given as a covariate, or a measurement that was given as a block."""
    question, name, levels = trial.question, column.name, len(column.levels)
    if question.design.terms[name].shape[1] > 1:
        if levels > trial.count / 3 and not numbers_pairs(column, question) and not SUBJECT.search(name):
            as_line = trial.findings(question.adjusting({name: centred(column.numbers)})) or 0
            if trial.gains(as_line):
                cause = (
                    f"Column {name!r} has {levels} different numbers in {trial.count} samples, and as a block "
                    f"it leaves {counted(trial.now, 'finding')} of about {as_line:,}."
                )
                raise _stop(
                    column, cause, f"If it is a measurement, give {_given('--covariate', column)} in its place."
                )
    elif 2 < levels <= trial.count / 2 and trial.explained(indicators(column.codes)):
        if (after := trial.findings(question.adjusting({name: indicators(column.codes)}))) is None:
            return
        cause = (
            f"Column {name!r} was fitted as a straight line, but its {levels} values do not lie on one. "
            f"As a factor, it gives {after:,} findings in place of about {trial.now:,}."
        )
        fix = f"If it numbers batches, give {_given('--block', column)}, or C({name}) in --design."
        if trial.loses(after):
            raise _stop(column, cause, fix)
        if trial.gains(after):
            warn(f"{cause} {fix}")


def _with_column(trial: Trial, suspect: Suspect) -> int | None:
    column = suspect.column
    if suspect.option == "--subject":
        return trial.findings(*arranged(trial.declared.adjusting({}, column.name), column))
    term = indicators(column.codes) if suspect.option == "--block" else centred(column.numbers)
    return trial.findings(trial.question.adjusting({column.name: term}))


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
    trial = Trial(fit, question)
    for column in columns:
        if column.numbers is not None and column.name in question.adjusted:
            _check_numbers(trial, column)
    for column in twins(columns, question):
        warn(f"Each group is one {column.name!r}, so the findings may be differences between those alone.")
    seen, hints = set(), []
    for suspect in sorted(suspects(trial, columns), key=lambda s: (s.option != "--subject", -s.share)):
        column, name = suspect.column, suspect.column.name
        partition = np.unique(column.codes, return_index=True)[1][column.codes].tobytes()
        if partition in seen and suspect.option != "--covariate":
            continue
        seen.add(partition)
        after, nested = _with_column(trial, suspect), suspect.option == "--subject"
        cause = (
            f"Samples with the same {name!r} are alike, so they are not independent replicates."
            if nested
            else f"Column {name!r} is not in the model, but it explains much noise and is uneven over the groups."
        )
        fix = f"Give {_given(suspect.option, column)}" + " in place of its block" * (name in question.adjusted)
        fix += f" (or add up lanes or cells with {_given('--sum-by', column)})." if nested and summable else "."
        cause += f" Allowing for it leaves {after or 0:,} of about {trial.now:,} findings." * bool(trial.now)
        if trial.loses(after or 0) and (after is not None or nested):
            raise _stop(column, cause, fix)
        if after is None or ("" in column.levels and trial.gains(after)):  # with gaps, the option cannot be given
            continue
        if trial.gains(after):
            gain = f"there would be about {after:,} findings, in place of about {trial.now:,}"
            hints.append(
                (after, f"Column {name!r} explains much of the noise. With {_given(suspect.option, column)} {gain}.")
            )
        elif after < 0.8 * trial.now or (nested and not trial.now and not numbers_pairs(column, question)):
            warn(f"{cause} {fix}")
    for _, hint in sorted(hints, reverse=True)[:2]:
        warn(hint)
