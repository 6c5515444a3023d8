"""From a matrix and a design to a fit: normalised values, their weights, and what the design leaves to the data."""

from dataclasses import replace

import numpy as np

from genesift.compute import Array
from genesift.messages import note
from genesift.methods.hidden import hidden_factors
from genesift.methods.normalize import normalize
from genesift.methods.subjects import consensus_correlation
from genesift.model import Expression, Fit, Question
from genesift.model.design import HIDDEN, combined, indicators, leverages
from genesift.stats.linear import row_means, solved
from genesift.stats.lowess import lowess
from genesift.stats.pvalues import log_f_tail

CLEAR_RATIO, CLEAR_P = 1.5, 0.01  # of two groups' variances
GENES_PER_BIN, MOST_BINS = 500, 10


def voom_weights(fit: Fit) -> Array:
    """Each log count's precision, read from the trend of variance in count size (Law et al. 2014)."""
    assert fit.library_sizes is not None
    weights, variances = np.empty(fit.values.shape, np.float32), np.empty(len(fit.values))
    blocks, to_log_counts = [], np.log2((fit.library_sizes + 1) / 1e6)
    for rows, part in solved(fit.values, fit.design.matrix):
        weights[rows], variances[rows] = part.residuals, part.squares / part.df
        blocks.append(rows)
    sizes, root_sds = lowess(fit.values.mean(axis=1) + to_log_counts.mean(), variances**0.25, span=0.5)
    for rows in blocks:
        fitted = fit.values[rows] - weights[rows] + to_log_counts
        weights[rows] = 1 / np.square(np.square(np.interp(fitted, sizes, np.maximum(root_sds, 1e-3))))
    return weights


def _variance_ratios(squares: Array, df: Array) -> Array:
    """Of the groups, from each gene's sums of squares in them. A gene's own level of noise drops out (Tyler 1987)."""
    ratios = np.ones(len(df))
    for _ in range(12):
        ratios = np.maximum(1 / (squares @ (1 / ratios) + 1e-100) @ squares / df / len(squares), 1e-100)
        ratios = np.maximum(ratios / np.exp(np.log(ratios) @ df / df.sum()), 1e-3)
    return ratios


def with_group_weights(fit: Fit, question: Question) -> Fit:
    """Weigh the groups (after You et al. 2023) if their variances differ by much, and by more than samples' do."""
    codes, free = combined(question.places), 1 - leverages(fit.design.matrix)
    groups, seen = indicators(codes), free > 0.05
    df, spare = free @ groups, seen.sum() - groups.shape[1]
    means, whole = row_means(fit.values), np.flatnonzero(~np.isnan(fit.values.sum(axis=1)))
    if df.min() < 0.9 or spare < 2 or len(whole) < 50:
        return fit
    # Genes from all levels of expression, and no more than the bins need.
    some = whole[np.argsort(means[whole])][:: max(len(whole) // (GENES_PER_BIN * MOST_BINS), 1)]
    squares, shares = np.empty((len(some), len(df))), np.zeros(len(codes))
    for rows, part in solved(fit.values[some], fit.design.matrix, None if fit.weights is None else fit.weights[some]):
        squares[rows] = (each := np.square(part.residuals)) @ groups
        shares += 1 / (part.squares + 1e-100) @ each
    ratios = _variance_ratios(squares, df)
    logs, members = np.log(shares[seen] / free[seen] + 1e-100), groups[seen]
    centres = members @ (logs @ members / np.maximum(members.sum(axis=0), 1))
    f = centres.var() / (len(df) - 1) / ((logs - centres).var() / spare + 1e-12)
    log_p = log_f_tail(*np.array([[f], [len(df) - 1], [spare]]))[0]
    if ratios.max() < CLEAR_RATIO * ratios.min() or log_p > np.log(CLEAR_P):
        return fit
    names = question.levels[np.unique(question.places)]
    note(
        f"Samples of {names[ratios.argmax()]} have {ratios.max() / ratios.min():.1f} times the variance of those of "
        f"{names[ratios.argmin()]}, so the groups were weighted by their spread."
    )
    # Counting noise is the same in all groups, so the ratio changes with the level of expression.
    bins = np.array_split(np.arange(len(some)), np.clip(len(some) // GENES_PER_BIN, 1, MOST_BINS))
    middles = [np.median(means[some[rows]]) for rows in bins]
    by_bin = np.log([_variance_ratios(squares[rows], df) for rows in bins])
    by_gene = np.exp([-np.interp(means, middles, column) for column in by_bin.T]).T.astype(np.float32)[:, codes]
    by_gene *= 1 if fit.weights is None else fit.weights
    return replace(fit, weights=by_gene, design=replace(fit.design, spreads=codes, weights=1 / ratios[codes]))


def smallest_group(question: Question) -> float:
    """How many samples a gene must be expressed in: edgeR's rule for two groups, and for any other model."""
    if question.sides is not None and question.sides.all():
        return min(question.is_case.sum(), (~question.is_case).sum())
    return 1 / leverages(question.design.matrix).max()


def fit_model(
    expression: Expression,
    question: Question,
    *,
    quantile: bool = False,
    between_samples: bool = True,
    group_weights: bool = True,
    hidden: int | None = 0,
) -> Fit:
    """Normalise and weigh the values. The fit's design holds what was estimated.

    Parameters
    ----------
    expression
        Of the question's samples, in their order.
    quantile, between_samples
        Whether to give all samples one distribution, and whether to scale them to each other.
    group_weights
        Whether groups that clearly differ in spread are weighted.
    hidden
        The number of unknown factors to adjust for. With None, as many as stand out from noise.
    """
    fit = normalize(expression, smallest_group(question), quantile=quantile, between_samples=between_samples)
    if hidden != 0 and (factors := hidden_factors(fit.values, question, hidden)).size:
        question = question.adjusting({HIDDEN: factors})
    fit = replace(fit, design=question.design)
    if fit.design.residual_df > 0:
        fit = fit if fit.counts is None else replace(fit, weights=voom_weights(fit))
        fit = with_group_weights(fit, question) if group_weights else fit
    if fit.design.correlation is not None:
        correlation = consensus_correlation(fit.values, fit.weights, question)
        note(f"Samples of one subject were taken to correlate at {correlation:.2f}, the consensus of the genes.")
        fit = replace(fit, design=replace(fit.design, correlation=correlation))
    return fit
