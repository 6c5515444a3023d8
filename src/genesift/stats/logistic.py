"""Quasi-binomial logistic regression of membership on gene scores, for all sets at once."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy import sparse, special

from genesift.compute import Array, slices, spread
from genesift.stats.pvalues import log_t_two_sided

NODES = 24
SMOOTH_UP_TO = 8.0  # of slope x half the score range; steeper curves need more nodes than we use
SEPARATED_PRIOR_SD = 2.5


class Logistic(NamedTuple):
    slopes: Array  # sets x predictors
    log_p: Array
    separated: Array


def _chebyshev_nodes(score: Array, weights: Array) -> tuple[Array, Array]:
    """A few weighted points whose sum of any smooth function equals its sum over the genes."""
    middle, half = (score.max() + score.min()) / 2, np.ptp(score) / 2
    nodes = chebyshev.chebpts1(NODES)
    moments = weights @ chebyshev.chebvander((score - middle) / half, NODES - 1)
    node_weights = np.linalg.solve(chebyshev.chebvander(nodes, NODES - 1).T, moments)
    return np.column_stack([np.ones(NODES), middle + half * nodes]), node_weights


def _newton(points: tuple[Array, Array, float], sums: Array) -> tuple[Array, Array, Array, Array]:
    """Coefficients, their unscaled variances, the sum of the odds over all genes, and convergence.

    The likelihood sees a set only through `sums`, its members' sum of each predictor.
    """
    x, weights, penalty = points
    width = x.shape[1]
    weighted = x * weights[:, None]
    products = (weighted[:, :, None] * x[:, None, :]).reshape(len(x), -1)
    ridge = np.diag([1e-12] + [penalty + 1e-12] * (width - 1))
    beta = np.zeros(sums.shape)
    beta[:, 0] = special.logit(sums[:, 0] / weights.sum())
    hessians, odds_sum = np.empty((len(sums), width, width)), np.empty(len(sums))
    active = np.arange(len(sums))
    for _ in range(60 if penalty else 25):
        odds = np.exp(np.minimum(beta[active] @ x.T, 200))
        odds_sum[active] = odds @ weights
        miss = 1 / (1 + odds)
        hit = odds * miss
        gradient = sums[active] - hit @ weighted - beta[active] @ ridge
        hessians[active] = ((hit * miss) @ products).reshape(-1, width, width) + ridge
        step = np.linalg.solve(hessians[active], gradient[:, :, None])[:, :, 0]
        longest = np.abs(step[:, 1:]).max(axis=1)
        beta[active] += step / np.maximum(np.maximum(longest, np.abs(step[:, 0]) / 3), 1)[:, None]
        active = active[np.abs(step).max(axis=1) > 1e-6]
        if not len(active):
            break
    converged = np.ones(len(sums), dtype=bool)
    converged[active] = False
    return beta, np.diagonal(np.linalg.inv(hessians), axis1=1, axis2=2).copy(), odds_sum, converged


def fit_logistic(predictors: Array, members: sparse.csr_array, weights: Array | None = None) -> Logistic:
    """Regress each row of `members` on genes x predictors.

    A set that the predictors separate perfectly has no finite estimate. It is flagged, and fitted with a
    normal prior on its slopes and a dispersion of 1.
    """
    weights = np.ones(len(predictors)) if weights is None else weights
    x = np.column_stack([np.ones(len(predictors)), predictors])
    sums = members @ (x * weights[:, None])
    fits = [np.empty(sums.shape), np.empty(sums.shape), np.empty(len(sums)), np.zeros(len(sums), dtype=bool)]
    beta, variance, odds_sum, converged = fits

    def refit(rows: Array, points: tuple[Array, Array, float]) -> None:
        pieces = [rows[piece] for piece in slices(len(rows), 2**17 // len(points[0]))]
        for piece, parts in zip(pieces, spread(_newton, points, [sums[piece] for piece in pieces])):
            for whole, part in zip(fits, parts):
                whole[piece] = part

    if x.shape[1] == 2:
        refit(np.arange(len(sums)), (*_chebyshev_nodes(x[:, 1], weights), 0.0))
        converged &= np.abs(beta[:, 1]) * np.ptp(x[:, 1]) / 2 < SMOOTH_UP_TO
    refit(np.flatnonzero(~converged), (x, weights, 0.0))
    separated = ~converged
    refit(np.flatnonzero(separated), (x, weights, SEPARATED_PRIOR_SD**-2))

    # Pearson's residuals square to the odds for a non-member, and to their inverse for a member.
    sizes, genes = np.diff(members.indptr), members.indices
    linear = np.repeat(beta[:, 0], sizes)
    for j in range(1, x.shape[1]):
        linear += np.repeat(beta[:, j], sizes) * x[:, j][genes]
    odds = np.exp(np.clip(linear, -200, 200))
    pearson = odds_sum + np.add.reduceat(weights[genes] * (1 / odds - odds), members.indptr[:-1])
    df = (weights > 0).sum() - x.shape[1]
    dispersion = np.where(separated | (pearson <= 0), 1.0, pearson / df)
    t = beta[:, 1:] / np.sqrt(variance[:, 1:] * dispersion[:, None])
    return Logistic(beta[:, 1:], log_t_two_sided(t, float(df)), separated)
