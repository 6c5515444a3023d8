"""Tests between two small groups of numbers."""

import numpy as np

from genesift.compute import Array
from genesift.stats.pvalues import from_log, log_t_two_sided


def student_t(first: Array, second: Array) -> tuple[float, float]:
    """t and its two-sided p, with pooled variance. Both are NaN where there is no spread to estimate."""
    df = len(first) + len(second) - 2
    if not len(first) or not len(second) or df < 1:
        return np.nan, np.nan
    variance = (len(first) * first.var() + len(second) * second.var()) / df
    if variance < 1e-20:
        return np.nan, np.nan
    t = (first.mean() - second.mean()) / np.sqrt(variance * (1 / len(first) + 1 / len(second)))
    return float(t), float(from_log(log_t_two_sided(np.array([t]), float(df)))[0])


def auroc(scores: Array, positive: Array) -> float:
    """The chance that a positive outscores a negative, with ties counting half."""
    negatives = np.sort(scores[~positive])
    below = sum(np.searchsorted(negatives, scores[positive], side).sum() for side in ("left", "right"))  # type: ignore[call-overload]
    return float(below / (2 * len(negatives) * positive.sum()))
