"""Looking at the samples before trusting their labels."""

from itertools import combinations

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import listing, warn
from genesift.model import Fit, Outcome, Question
from genesift.model.design import indicators
from genesift.stats.linear import left_by, profiles, residuals, solved

VARIABLE_GENES = 1000
MOST_LEVELS = 6  # whose pairs are searched for wrong labels
MISLABELLED = "looks like the other group"
SWAPPED = "looks swapped with its partner"
OUTLIER = "looks like no other sample"
COPY = "looks like a copy of another sample"
SHALLOW = "has few reads"
ADVICE = {
    MISLABELLED: "Samples that look like another group, so check their labels",
    SWAPPED: "Samples that differ from their partners the opposite way to the other pairs, so check for swapped labels",
    OUTLIER: "Samples that look like no other, so check their quality",
    COPY: "Samples that are all but identical, so check that none was entered twice",
    SHALLOW: "Samples with under a tenth of the usual number of reads",
}


def _robust_sd(values: Array) -> float:
    return float(1.4826 * np.median(np.abs(values - np.median(values))))


def _like_other_group(gram: Array, is_case: Array) -> Array:
    """Place each sample on the line between the centres of the groups, both taken without it."""
    if min(is_case.sum(), (~is_case).sum()) < 3:
        return np.zeros(len(gram), dtype=bool)
    others = 1 - np.eye(len(gram))
    cases, controls = (others * group / (others * group).sum(axis=1, keepdims=True) for group in (is_case, ~is_case))
    along = (cases - controls) @ gram
    place = (np.diag(along) - (along * controls).sum(axis=1)) / np.maximum(
        (along * (cases - controls)).sum(axis=1), 1e-12
    )
    centre = np.where(is_case, np.median(place[is_case]), np.median(place[~is_case]))
    gap = np.median(place[is_case]) - np.median(place[~is_case])
    if gap < max(0.5, 4 * _robust_sd(place - centre)):
        return np.zeros(len(gram), dtype=bool)  # the groups overlap, so no sample can be on the wrong side
    return np.where(is_case, centre - place, place - centre) > 0.7 * gap


def _swapped(gram: Array, is_case: Array, blocks: Array) -> Array:
    """The samples of the blocks whose difference between the groups points against that of the others."""
    members = indicators(blocks)
    members = members[:, (is_case @ members > 0) & (~is_case @ members > 0)]
    if (count := members.shape[1]) < 3:
        return np.zeros(len(gram), dtype=bool)
    differences = members * np.where(is_case[:, None], 1 / (is_case @ members), -1 / (~is_case @ members))
    products = differences.T @ gram @ differences
    cosines = products / np.sqrt(np.outer(np.diag(products), np.diag(products)) + 1e-100)
    np.fill_diagonal(cosines, np.nan)
    against = (cosines < 0).sum(axis=1) > 0.75 * (count - 1)
    if not 0 < against.sum() < count / 2:
        return np.zeros(len(gram), dtype=bool)
    agreement = np.nanmedian(cosines[~against][:, ~against])
    return (
        members @ (against & (agreement > 0.25) & (np.nanmedian(cosines[:, ~against], axis=1) < -0.5 * agreement)) > 0
    )


def _most_variable(values: Array, model: Array) -> Array:
    squares = np.concatenate([part.squares for _, part in solved(values, model)])
    return values[np.sort(np.argpartition(-squares, min(VARIABLE_GENES, len(values)) - 1)[:VARIABLE_GENES])]


def _flag_labels(flags: Array, fit: Fit, question: Question, variable: Array) -> None:
    """With blocks and covariates taken out, which could otherwise pass for a group."""
    if len(question.levels) > MOST_LEVELS or (question.x is not None and len(set(question.x)) > MOST_LEVELS):
        return
    if "rest" in map(str.casefold, question.levels):  # a mix of groups, some of which may well resemble the cases
        return
    if question.adjusted:
        variable = _most_variable(fit.values, fit.design.columns(question.adjusted))
    places, subjects = question.places, fit.design.subjects
    adjusted = residuals(variable, fit.design) + profiles(variable, question)[:, places]
    gram, blocks = adjusted.T @ adjusted, question.strata if subjects is None else subjects
    in_pairs = np.bincount(question.strata)[question.strata] <= len(question.levels)
    for first, second in combinations(range(len(question.levels)), 2):
        rows = np.flatnonzero(np.isin(places, (first, second)))
        flags[rows[_swapped(gram[rows][:, rows], places[rows] == second, blocks[rows])]] = SWAPPED
        rows = rows[~in_pairs[rows] | (in_pairs[rows] & (len(question.levels) > 2))]
        flags[rows[_like_other_group(gram[rows][:, rows], places[rows] == second)]] = MISLABELLED


def check_samples(fit: Fit, question: Question | None = None) -> Outcome:
    """Library sizes, principal components, and a warning that names each doubtful sample."""
    variable = _most_variable(fit.values, intercept := fit.design.columns([]))
    values = left_by(intercept, variable)
    gram = values.T @ values
    variances, vectors = np.linalg.eigh(gram)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    components = vectors[:, :2] * np.sqrt(variances[:2]) * np.where(vectors[0, :2] < 0, -1, 1)
    sizes = np.full(len(gram), np.nan) if fit.counts is None else fit.counts.sum(axis=0, dtype=float)
    flags = np.full(len(gram), "", dtype=object)
    flags[sizes < 0.1 * np.median(sizes)] = SHALLOW
    if question is not None and fit.design.residual_df > 0:
        _flag_labels(flags, fit, question, variable)
    squared = np.diag(gram)[:, None] + np.diag(gram) - 2 * gram
    np.fill_diagonal(squared, np.inf)
    nearest = np.sqrt(np.maximum(squared.min(axis=1), 0))
    usual = np.median(nearest)
    flags[(len(gram) >= 5) & (nearest > max(2.5 * usual, usual + 6 * _robust_sd(nearest)))] = OUTLIER
    flags[nearest < 0.05 * np.quantile(nearest, 0.75)] = COPY
    for flag, words in ADVICE.items():
        if (flags == flag).any():
            warn(f"{words}: {listing(fit.samples[flags == flag], 20)}. They were kept.")
    table = pd.DataFrame(
        {"sample": fit.samples, "group": "" if question is None else question.labels, "library_size": sizes}
    )
    table = table.assign(pc1=components[:, 0], pc2=components[:, 1], flag=flags)
    table = table if question is None or question.x is None else table.assign(x=question.x)
    return Outcome({"sample_checks": table}, facts={"pca_shares": (variances[:2] / variances.sum()).tolist()})
