"""P-values, kept as natural logs until they enter a table, and their correction."""

from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array

ALPHA = 0.05
SMALLEST = float(np.finfo(float).tiny)


def from_log(log_p: Array) -> Array:
    """A p-value too small for a float becomes the smallest float, which is then an upper bound."""
    return np.maximum(np.exp(np.minimum(log_p, 0.0)), SMALLEST)


def adjust(p: Array, groups: Array | None = None, *, any_dependence: bool = False) -> Array:
    """Benjamini-Hochberg, or Benjamini-Yekutieli under any dependence. Missing values are no tests.

    `groups` get equal shares of the error, however many tests each has (weighted BH; Genovese et al. 2006). No adjusted
    value is below its raw one.
    """
    if groups is not None:
        codes = pd.factorize(groups)[0]
        tests = np.bincount(codes, np.isfinite(p))
        crowding = tests[codes] * np.count_nonzero(tests) / max(tests.sum(), 1)
        return np.maximum(adjust(p * crowding, any_dependence=any_dependence), p)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    ranks = np.arange(1, len(order) + 1)
    scaled = p[order] * len(order) / ranks * ((1 / ranks).sum() if any_dependence else 1.0)
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1.0)
    return adjusted


def p_columns(log_p: Array, groups: Array | None = None) -> dict[str, Array]:
    p = from_log(log_p)
    return {"pvalue": p, "padj": adjust(p, groups), "log10_pvalue": np.minimum(log_p, 0.0) / np.log(10)}


def tiers(valid: Array | None, published: Array) -> Any:
    """1 where the valid test passes, 2 where only the published one does, else missing."""
    first = np.zeros(len(published), dtype=bool) if valid is None else valid
    return pd.arrays.IntegerArray(np.where(first, 1, 2).astype(np.int64), ~(first | published))


def in_tier(table: pd.DataFrame, tier: int) -> Array:
    return table["tier"].eq(tier).to_numpy(dtype=bool, na_value=False)


def best_first(table: pd.DataFrame, *keys: Array) -> pd.DataFrame:
    """Sort by tier where there is one, then by the keys, smallest first."""
    tier = [table["tier"].to_numpy(dtype=float, na_value=3)] if "tier" in table else []
    return table.iloc[np.lexsort([*keys[::-1], *tier])].reset_index(drop=True)


def log_f_tail(f: Array, tested_df: Array | float, df: Array | float) -> Array:
    from scipy import special

    a, b, x = np.broadcast_arrays(np.divide(df, 2), np.divide(tested_df, 2), df / (df + tested_df * f))
    p = special.betainc(a, b, x)
    log_p, far = np.log(np.maximum(p, 1e-290)), p < 1e-290
    # Where the incomplete beta function underflows, it is summed as a series.
    a, b, x = a[far], b[far], x[far]
    term, series, step = np.ones(len(a)), np.ones(len(a)), 0
    while (term > 1e-16).any() and step < 2000:
        term *= x * (a + b + step) / (a + 1 + step)
        series, step = series + term, step + 1
    log_p[far] = a * np.log(np.maximum(x, SMALLEST)) + b * np.log1p(-x) - special.betaln(a, b) + np.log(series / a)
    return log_p


def log_t_two_sided(t: Array, df: Array | float) -> Array:
    return log_f_tail(np.square(t), 1, df)


def ranks(values: Array) -> Array:
    """Ranks from 1, smallest first, with the mean rank for ties."""
    return pd.Series(values).rank().to_numpy()
