"""The sample-level test: does a set's score differ between the groups by more than it varies within them?

Tests that shuffle genes assume that genes are independent. This one takes its noise from the samples.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.compute import CELLS_AT_ONCE, Array, slices
from genesift.model import Fit, GeneSets, Question
from genesift.stats.linear import CAUTIOUS_PRIOR_DF, estimate, moderated, variance_prior, without_nuisance
from genesift.stats.pvalues import ALPHA, adjust, from_log, p_columns, tiers


def standardized(log_values: Array, question: Question, rows: Array | None = None) -> Array:
    """Genes without their block effects, at unit variance over all samples. `rows` picks and orders them."""
    rows = np.arange(len(log_values)) if rows is None else rows
    z = np.empty((len(rows), log_values.shape[1]), np.float32)
    for piece in slices(len(rows), CELLS_AT_ONCE // z.shape[1]):
        values = without_nuisance(log_values[rows[piece]], question)
        deviation = np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1])
        np.divide(values, np.where(deviation > 1e-9, deviation, np.inf)[:, None], out=z[piece])
    return z


def mean_scores(z: Array | sparse.sparray, weights: sparse.csr_array) -> Array:
    """Sets x samples: the weighted mean of each set's genes, with the mean of all genes taken as 0."""
    weights = weights.astype(np.result_type(z.dtype, np.float32), copy=False)
    sums = weights @ z - np.outer(weights @ np.ones(weights.shape[1], weights.dtype), z.mean(axis=0, dtype=float))
    return sums / np.maximum(total_weights(weights), 1e-12)[:, None]


def total_weights(weights: sparse.csr_array) -> Array:
    """Of each row, without signs. SciPy's own `abs` would first sort every row."""
    unsigned = sparse.csr_array((np.abs(weights.data), weights.indices, weights.indptr), weights.shape)
    return unsigned @ np.ones(weights.shape[1], weights.dtype)


def log_p_samples(
    log_values: Array,
    question: Question,
    score: Callable[[Array], Array],
    sizes: Array,
    direction: Array,
    lenders: list[tuple[Array, Array]] | None = None,
    rows: Array | None = None,
) -> Array:
    """ln p per set; 0 where the samples move against `direction`.

    Parameters
    ----------
    score
        Turns standardized genes x samples into sets x samples.
    lenders
        Pairs of masks: sets, and those that their variance prior is fitted to. By default, all lend to all.
    rows
        Those of `log_values` that `score` expects, in its order. By default, all.
    """
    model = estimate(score(standardized(log_values, question, rows)).astype(float), question)
    model = model._replace(variance=model.variance * question.design.optimism)
    log_p, everyone = np.zeros(len(sizes)), np.ones(len(sizes), dtype=bool)
    for takers, givers in lenders or [(everyone, everyone)]:
        # Sets share their noise, so all may look quiet at once. Hence the cap on how far they vouch for each other.
        prior = variance_prior(model.variance, model.df * givers, np.log(sizes), CAUTIOUS_PRIOR_DF)
        t, own, *_ = moderated(model, prior=prior)
        log_p[takers] = np.where(t * (direction if question.signed else 1) > 0, own, 0.0)[takers]
    return log_p


def log_p_of_sets(sets: GeneSets, fit: Fit, question: Question, direction: Array, usual: GeneSets | None) -> Array:
    """The prior comes from the fixed sets `usual`, so that no set's p-value depends on which others are tested.

    Random sets cannot serve: how far real ones move together differs fivefold between studies. Without `usual`, each
    collection is its own.
    """
    members = sparse.vstack([part.on(fit.genes.labels).members for part in (sets, usual) if part is not None], "csr")
    if usual is None:
        lenders = [(sets.sources == name,) * 2 for name in pd.unique(sets.sources)]
    else:
        lenders = [(own := np.arange(members.shape[0]) < len(sets), ~own)]
    sizes, direction = np.maximum(np.diff(members.indptr), 1), np.resize(direction, members.shape[0])
    found = log_p_samples(fit.values, question, lambda z: mean_scores(z, members), sizes, direction, lenders)
    return found[: len(sets)]


def verdicts(log_genes: Array, log_samples: Array | None, groups: Array | None = None) -> dict[str, Any]:
    """The columns of the two tests. A set must pass both, and each of the groups gets an equal share of the error."""
    if log_samples is None:
        log_samples = np.full(len(log_genes), np.nan)
    both, p_genes = p_columns(np.fmax(log_genes, log_samples), groups), from_log(log_genes)
    tier = tiers((both["padj"] < ALPHA) & ~np.isnan(log_samples), adjust(p_genes, groups) < ALPHA)
    return both | {"p_genes": p_genes, "p_samples": from_log(log_samples), "tier": tier}
