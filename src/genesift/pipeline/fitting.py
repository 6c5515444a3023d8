"""From a data set and the options to a question, and to the fit that answers it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.levels import column_of, read_column
from genesift.messages import InputError, counted, listing, note
from genesift.methods.fit import fit_model
from genesift.methods.normalize import normalize
from genesift.methods.sheet_check import check_sheet
from genesift.methods.subjects import arranged, firsts, pool_samples
from genesift.model import Expression, Fit, Question
from genesift.model.design import combined
from genesift.pipeline.data import STUDY_COLUMN, dataset, has_matrix, require_sheet
from genesift.pipeline.options.design import Asked, ModelOptions, QuestionOptions, WholeQuestionOptions
from genesift.pipeline.questions import build_question, complete_column
from genesift.pipeline.session import shared

FEW_SAMPLES = 10  # a gene that this many express is kept, however many there are


class _Model(str):
    """All questions about one term get the same text, so that the session gives them one fit."""

    question: Question

    @classmethod
    def of(cls, question: Question) -> "_Model":
        whole = question.whole_term()
        shapes = {name: term.shape for name, term in whole.design.terms.items()}
        model = cls((whole.about, shapes, whole.sides is None, pd.factorize(whole.labels)[0].tobytes()))
        model.question = whole
        return model


def is_asked(options: Asked) -> bool:
    return bool(options.contrast or options.test)


def what_to_ask(sheet: pd.DataFrame | None) -> str:
    if sheet is None:
        return "a sample sheet (--samples), and --contrast COLUMN:CASE:CONTROL or --test COLUMN"
    columns = (read_column(sheet, name) for name in sheet)
    levels = {column.name: [level for level in column.levels if level] for column in columns}
    examples = [f"{name}:{found[1]}:{found[0]}" for name, found in levels.items() if 1 < len(found) < len(sheet)]
    return f"--contrast COLUMN:CASE:CONTROL{f', such as {examples[0]}' if examples else ''}, or --test COLUMN"


@shared
def _posed(options: WholeQuestionOptions) -> Question:
    """On the samples as the sheet lists them."""
    sheet = require_sheet(dataset(options))
    if not is_asked(options):
        raise InputError(f"Say what to compare with {what_to_ask(sheet)}.")
    return build_question(
        sheet,
        contrast=next(iter(options.contrast), None),
        test=next(iter(options.test), None),
        formula=options.design,
        blocks=[*options.block, *[STUDY_COLUMN] * (bool(options.merge) and not options.centre_studies)],
        covariates=options.covariate,
        contrasts=[text for text in options.fitted_contrasts if text not in options.contrast],
        tests=options.fitted_tests,
    )


@shared
def _arranged(options: ModelOptions, model: _Model) -> tuple[Question, Array]:
    """The model on independent samples, and the pool among them that each sample goes to."""
    samples = model.question.design.samples
    if options.subject is None:
        return model.question, np.arange(len(samples))
    subjects = complete_column(require_sheet(dataset(options)).loc[samples], options.subject)
    whole, pools = arranged(model.question, subjects)
    if (count := len(whole.labels)) < len(samples):
        note(f"The {len(samples):,} samples were pooled within each {subjects.name!r}, which left {count:,}.")
    return replace(whole, columns=(*whole.columns, subjects.name)), pools


@shared
def _expression(options: ModelOptions, model: _Model) -> Expression:
    (whole, pools), given = _arranged(options, model), model.question.design
    alike = combined(pools, given.matrix).max() == pools.max()
    expression = dataset(options).expression.take_samples(given.samples)
    return pool_samples(expression, pools, whole.design.samples, alike=alike)


@shared
def _fit(options: ModelOptions, model: _Model) -> Fit:
    expression = _expression(options, model)
    return fit_model(
        expression,
        _arranged(options, model)[0],
        quantile=options.quantile and not options.merge,
        between_samples=options.normalize and (options.normalize_every_scale or expression.scale == "counts"),
        group_weights=options.group_weights,
        hidden=_hidden_count(options.hidden),
    )


def _hidden_count(text: str | None) -> int | None:
    if text is not None and text != "auto" and not text.isdecimal():
        raise InputError(f"--hidden {text}: give auto, or the number of factors.")
    return None if text == "auto" else int(text or 0)


def _described(asked: Question) -> str:
    adjusted = f", adjusted for {listing(asked.adjusted)}" if asked.adjusted else ""
    if asked.sides is None:
        return f"Testing {asked.name} in {counted(len(asked.labels), 'sample')}{adjusted}."
    cases, controls = asked.sizes
    return f"Comparing {asked.case} ({counted(cases, 'sample')}) with {asked.control} ({controls}){adjusted}."


@shared
def question(options: WholeQuestionOptions) -> Question:
    """On independent samples, before anything is estimated from the matrix."""
    posed = _posed(options)
    whole, pools = _arranged(options, _Model.of(posed))
    asked = replace(posed.take(firsts(pools)), design=whole.design, columns=whole.columns)
    note(_described(asked))
    return asked


def compared(options: WholeQuestionOptions) -> Expression:
    """The values of the question's samples."""
    return _expression(options, _Model.of(_posed(options)))


@shared
def _whole(options: WholeQuestionOptions) -> tuple[Fit, Question]:
    (asked := question(options)).require_estimable(replicates=False)
    fit = _fit(options, _Model.of(_posed(options)))
    return fit, replace(asked, design=fit.design)


@shared
def check_against_sheet(options: WholeQuestionOptions) -> None:
    """Stop if the findings depend on a column that the model lacks or misreads."""
    (fit, asked), model, data = _whole(options), _Model.of(_posed(options)), dataset(options)
    sheet, pools = require_sheet(data).loc[model.question.design.samples], _arranged(options, model)[1]
    ignored = {column_of(sheet, name).name for name in options.ignore}
    own = sheet.iloc[firsts(pools)]
    constant = (own.to_numpy()[pools] == sheet.to_numpy()).all(axis=0)
    columns = [read_column(own, name) for name in sheet.columns[constant] if name not in ignored]
    check_sheet(fit, asked, columns, summable=data.expression.scale == "counts")


def how_fitted(options: WholeQuestionOptions) -> dict[str, Any]:
    """What a methods paragraph must say of the fit."""
    design, scale = _whole(options)[0].design, compared(options).scale
    scaled = options.normalize and (options.normalize_every_scale or scale == "counts")
    scaling = ("TMM" if scale == "counts" else "their trimmed log ratios") * scaled
    of_one, pooled = f"Samples of one {options.subject}", len(design.samples) < len(_posed(options).labels)
    sentences = {
        f"The model was {options.design}": options.design,
        f"{of_one} that the model treats alike were pooled": pooled,
        f"{of_one} were taken to correlate at {design.correlation or 0:.2f}": design.correlation,
        "Groups that differed in spread were weighted by it": design.spreads is not None,
    }
    model = [sentence for sentence, holds in sentences.items() if holds]
    return {"scaling": "quantiles" if options.quantile else scaling, "model": model}


def design_columns(options: WholeQuestionOptions) -> pd.DataFrame:
    """The model's own columns of the sheet, for each independent sample. No other column may reach the report."""
    asked, model = question(options), _Model.of(_posed(options))
    rows = model.question.design.samples[firsts(_arranged(options, model)[1])]
    sheet, table = require_sheet(dataset(options)).loc[rows], pd.DataFrame({"sample": asked.design.samples})
    for column in (read_column(sheet, name) for name in asked.columns if name != "sample"):
        is_level = column.numbers is None or column.name in (*options.block, options.subject)
        table[column.name] = column.levels[column.codes] if is_level else column.numbers
    return table


@shared
def unmodelled(options: ModelOptions) -> Fit:
    """Every sample, normalised, where no question was asked."""
    expression = dataset(options).expression
    least = max(min(len(expression.samples) // 4, FEW_SAMPLES), 2)
    return normalize(expression, least, quantile=options.quantile, between_samples=options.normalize)


@shared
def fitted(options: QuestionOptions) -> tuple[Fit, Question]:
    fit, asked = _whole(options)
    if not options.leave_out:
        return fit, asked
    kept = np.flatnonzero(~np.isin(fit.samples, options.leave_out))
    return fit.take(kept), asked.take(kept)


def samples(options: QuestionOptions) -> tuple[Fit, Question] | None:
    """What a sample-level test needs, if the study has it."""
    return fitted(options) if has_matrix(options) and question(options).design.residual_df > 0 else None
