"""Whether a matrix holds counts, linear values or logs, and the one rule for repeated ids in each."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.matrix import Matrix
from genesift.messages import InputError, counted, listing, note
from genesift.model.expression import Scale
from genesift.model.resources import incidence

LARGEST_LOG = 32
INTENSITY_NEGATIVES = 0.02  # background-corrected arrays have more negatives than this, damaged counts fewer
ESTIMATED_WHOLE = 0.15  # quantifiers give a whole count to every gene whose reads are all its own
_DESCRIPTIONS = {"counts": "counts", "linear": "linear values, such as TPM or intensities", "log": "log2 values"}


def _refusal(matrix: Matrix, bad: Array, what: str, fix: str) -> InputError:
    row, column = np.unravel_index(np.argmax(bad), bad.shape)
    place = f"{matrix.ids[row]} in {matrix.samples[column]}"
    return InputError(f"{matrix.name}: {counted(bad.sum(), 'value is', 'values are')} {what}, first for {place}. {fix}")


def _guess(values: Array) -> Scale:
    sample = values[:: max(1, values.size // 500_000)]
    sample = sample[np.isfinite(sample)]
    nonzero = sample[sample != 0]
    whole = np.mean(nonzero == np.round(nonzero)) if len(nonzero) else 1.0
    if whole < 1 and np.quantile(np.abs(sample), 0.9999) <= LARGEST_LOG:
        return "log"
    if np.mean(sample < 0) > INTENSITY_NEGATIVES:
        return "linear"
    per_million = whole < 1 and np.allclose(np.nansum(values, axis=0), 1e6, rtol=0.01)
    return "counts" if whole >= ESTIMATED_WHOLE and not per_million else "linear"


def with_scale(matrix: Matrix, given: Scale | None) -> Matrix:
    """The matrix with its scale settled, and checked to hold only values that fit it."""
    if not np.isfinite(matrix.values.sum()):
        blank = np.isnan(matrix.values)
        if blank.all(axis=0).any():
            raise InputError(f"{matrix.name}: {listing(matrix.samples[blank.all(axis=0)])} has no values. Remove it.")
        if blank.all(axis=1).any():
            note(f"{counted(blank.all(axis=1).sum(), 'row')} without any value dropped.")
            matrix = matrix.take(np.flatnonzero(~blank.all(axis=1)))
    values = matrix.values
    scale = given or matrix.scale or _guess(values)
    if not given:
        note(f"The matrix was taken to hold {_DESCRIPTIONS[scale]} (see --scale).")
    if scale == "log" and np.isneginf(values).any():
        note(f"{counted(np.isneginf(values).sum(), 'value')} of -Inf, the log of 0, taken as missing.")
        values = np.where(np.isneginf(values), np.nan, values)
    if max(np.nanmax(values), -np.nanmin(values)) > 1e15:
        raise _refusal(
            matrix, np.abs(values) > 1e15, "infinite or too large", "Correct them, or leave the cells empty."
        )
    if scale == "log" and np.nanmax(values) > 200:
        raise _refusal(matrix, values > 200, "too large for a log", "Correct them, or give --scale linear.")
    if scale == "counts":
        if np.isnan(values.sum()):
            raise _refusal(
                matrix, np.isnan(values), "missing", "A missing count is not 0: fill it in or drop the gene."
            )
        if values.min() < 0:
            fix = "Counts cannot be. Give the raw counts, and adjust for batches with --block."
            raise _refusal(matrix, values < 0, "negative", fix)
        if not (values[:2000] == np.round(values[:2000])).all():
            note("Some counts are fractional, as estimated counts are. They were used without rounding.")
    return replace(matrix, values=values, scale=scale)


def collapsed(matrix: Matrix, what: str = "id") -> Matrix:
    """One row per id: counts are summed, and other values give the row with the highest mean."""
    ids = matrix.ids.copy()
    if not pd.Index(ids, dtype=object).has_duplicates:
        return matrix
    # Two genes can both have become 1-Mar, and must not be merged.
    seen = Counter[str]()
    for row in np.flatnonzero(pd.Series(ids).str.fullmatch(r"(?i)0?[12]-Mar|Mar-0?[12]|\d{4}-03-0[12]").to_numpy(bool)):
        seen[matrix.ids[row]] += 1
        ids[row] += f" ({seen[ids[row]]})" if seen[ids[row]] > 1 else ""
    codes, unique = pd.factorize(ids)
    matrix = replace(matrix, ids=ids)
    if len(unique) == len(ids):
        return matrix
    repeated = unique[np.bincount(codes) > 1]
    rule = "their counts were summed" if matrix.scale == "counts" else "the row with the highest mean was kept"
    note(f"{counted(len(repeated), what)} had more than one row ({listing(repeated, 3)}); {rule}.")
    order = np.lexsort((-np.nan_to_num(matrix.values).mean(axis=1), codes))
    best = matrix.take(order[np.unique(codes[order], return_index=True)[1]])
    if matrix.scale != "counts":
        return best
    copies = pd.DataFrame({"id": codes, "row": pd.util.hash_pandas_object(pd.DataFrame(matrix.values), index=False)})
    copy = copies.duplicated().to_numpy() & (matrix.values.sum(axis=1) >= 20) & (what == "id")
    if copy.any():
        note(f"{counted(copy.sum(), 'exact copy', 'exact copies')} of a row counted once.")
    summing = incidence(np.where(copy, -1, codes), np.arange(len(codes)), (len(unique), len(codes))).astype(float)
    lengths = None
    if matrix.lengths is not None and what != "id":  # a gene is as long as its transcripts, weighted by abundance
        abundance = (matrix.values.sum(axis=1) + 1e-9) / np.maximum(matrix.lengths, 1)
        lengths = (summing @ (abundance * matrix.lengths)) / (summing @ abundance)
    return replace(best, values=summing @ matrix.values, lengths=best.lengths if lengths is None else lengths)
