"""How well a rank fits, and how stable its clusters are."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from genesift.compute import Array, slices
from genesift.methods.nmf.factorize import Factors

CLOSE_TO_BEST = 0.02


def consensus_tree(consensus: Array) -> Array:
    """Average linkage. A consensus is full of ties; joining the first of tied pairs, unlike SciPy, agrees with R."""
    count = len(consensus)
    distances = np.where(np.eye(count, dtype=bool), np.inf, 1 - consensus)
    nearest, sizes, node = distances.argmin(axis=1), np.ones(count), np.arange(count)
    tree = np.empty((count - 1, 4))
    for step in range(count - 1):
        first = int(distances[np.arange(count), nearest].argmin())
        first, second = sorted((first, int(nearest[first])))
        size = sizes[first] + sizes[second]
        tree[step] = node[first], node[second], distances[first, second], size
        merged = (sizes[first] * distances[first] + sizes[second] * distances[second]) / size
        distances[first] = distances[:, first] = merged
        distances[second] = distances[:, second] = np.inf
        sizes[first], sizes[second], node[first] = size, 0, count + step
        stale = np.flatnonzero(((nearest == first) | (nearest == second)) & (sizes > 0) | (np.arange(count) == first))
        nearest[stale] = distances[stale].argmin(axis=1)
    tree[:, 2] = np.maximum.accumulate(tree[:, 2])  # rounding can make a tie fall
    return tree


def _silhouette(distances: Array, clusters: Array) -> float:
    inside = clusters[:, None] == np.unique(clusters)
    sums, sizes = distances @ inside, inside.sum(axis=0)
    own_size = inside @ sizes
    own = sums[inside] / np.maximum(own_size - 1, 1)
    nearest = np.where(inside, np.inf, sums / sizes).min(axis=1)
    widths = (nearest - own) / np.maximum(np.maximum(own, nearest), 1e-300)
    return float(np.where(own_size > 1, widths, 0).mean())


def _cut(tree: Array, count: int) -> Array:
    """Exactly this many clusters, even where merges tie in height."""
    by_step = np.column_stack([tree[:, :2], np.arange(len(tree)), tree[:, 3]])
    return hierarchy.fcluster(by_step, len(tree) - count + 0.5, "distance")


def stability(consensus: Array, rank: int) -> dict[str, float]:
    tree, distances = consensus_tree(consensus), squareform(1 - consensus, checks=False)
    return {
        "cophenetic": float(hierarchy.cophenet(tree, distances)[0]) if np.ptp(distances) > 0 else 0.0,
        "dispersion": float((4 * (consensus - 0.5) ** 2).mean()),
        "silhouette": _silhouette(1 - consensus, _cut(tree, rank)),
    }


def fit_measures(values: Array, factors: Factors) -> dict[str, float]:
    residual = total = 0.0
    for rows in slices(len(values), 2**18 // values.shape[1]):
        block = values[rows].astype(float)
        residual, total = residual + ((block - factors.w[rows] @ factors.h) ** 2).sum(), total + (block**2).sum()
    return {"kl": factors.kl, "rss": residual, "evar": 1 - residual / total}


def recommend(ranks: pd.DataFrame) -> tuple[int, str]:
    """The smallest rank whose stability, the mean of the three consensus measures, is close to the best."""
    stable = ranks[["cophenetic", "dispersion", "silhouette"]].mean(axis=1).set_axis(ranks["rank"])
    rank = int(stable.index[stable >= stable.max() - CLOSE_TO_BEST].min())
    if len(stable) == 1:
        return rank, f"it is the only rank that was tried (stability {stable[rank]:.2f})"
    if rank == stable.idxmax():
        return rank, f"its clusters are the most stable between restarts (stability {stable[rank]:.2f})"
    best = f"{stable.max():.2f} at rank {stable.idxmax()}"
    return (
        rank,
        f"it is the smallest rank whose stability, {stable[rank]:.2f}, is within {CLOSE_TO_BEST} of the best, {best}",
    )
