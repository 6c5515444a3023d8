"""From the rows and columns of a file to one row for each gene and one column for each sample."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import InputError, counted, listing, note
from genesift.model.expression import Matrix, texts
from genesift.model.resources import incidence


def _with_dates_apart(ids: Array) -> Array:
    """Two genes can both have become 1-Mar, and must not be merged."""
    apart, seen = ids.copy(), Counter[str]()
    for row in np.flatnonzero(pd.Series(ids).str.fullmatch(r"(?i)0?[12]-Mar|Mar-0?[12]|\d{4}-03-0[12]").to_numpy(bool)):
        seen[ids[row]] += 1
        apart[row] += f" ({seen[ids[row]]})" if seen[ids[row]] > 1 else ""
    return apart


def _summed_lengths(matrix: Matrix, lengths: Array, codes: Array) -> Array:
    """A gene is as long as its transcripts, weighted by their abundance in each sample (as in tximport).

    Where a sample has none of a gene, the geometric mean over the others serves, else the plain mean.
    """
    lengths = np.maximum(lengths, 1)
    counts = matrix.values if lengths.ndim == 2 else matrix.values.sum(axis=1, keepdims=True)
    lengths = lengths.reshape(counts.shape)
    summing = incidence(codes, np.arange(len(codes)), (codes.max() + 1, len(codes))).astype(float)
    abundance = summing @ (counts / lengths)
    seen = abundance > 0
    weighted = np.divide(summing @ counts, abundance, out=np.ones(abundance.shape), where=seen)
    usual = np.exp(np.log(weighted).sum(axis=1) / np.maximum(seen.sum(axis=1), 1))
    usual = np.where(seen.any(axis=1), usual, summing @ lengths.mean(axis=1) / np.bincount(codes))
    return np.where(seen, weighted, usual[:, None])


def collapsed(matrix: Matrix) -> Matrix:
    """One row per id. Counts are summed, as are transcripts' TPM; other values give the row with the highest mean."""
    if not pd.Index(matrix.ids, dtype=object).has_duplicates:
        return matrix
    matrix = replace(matrix, ids=_with_dates_apart(matrix.ids))
    codes, unique = pd.factorize(matrix.ids)
    if len(unique) == len(codes):
        return matrix
    repeated, of_transcripts = unique[np.bincount(codes) > 1], matrix.kind == "transcript"
    adds_up = matrix.scale == "counts" or (matrix.scale == "linear" and of_transcripts)
    rule = "their values were summed" if adds_up else "the row with the highest mean was kept"
    note(f"{counted(len(repeated), 'gene')} had more than one row ({listing(repeated, 3)}); {rule}.")
    order = np.lexsort((-np.nan_to_num(matrix.values).mean(axis=1), codes))
    best = matrix.take(order[np.unique(codes[order], return_index=True)[1]])
    if not adds_up:
        return best
    if of_transcripts and matrix.lengths is not None:
        lengths = _summed_lengths(matrix, matrix.lengths, codes)
        best = replace(best, lengths=lengths if matrix.lengths.ndim == 2 else lengths[:, 0])
    elif not of_transcripts:
        rows = pd.DataFrame({"id": codes, "row": pd.util.hash_pandas_object(pd.DataFrame(matrix.values), index=False)})
        if (copy := rows.duplicated().to_numpy() & (matrix.values.sum(axis=1) >= 20)).any():
            note(f"{counted(copy.sum(), 'exact copy', 'exact copies')} of a row counted once.")
            codes = np.where(copy, -1, codes)
    summing = incidence(codes, np.arange(len(codes)), (len(unique), len(codes))).astype(float)
    return replace(best, values=summing @ matrix.values)


def length_scaled(matrix: Matrix) -> Matrix:
    """Counts as if each gene had one length in all samples: lengthScaledTPM (Soneson, Love and Robinson 2015).

    A gene that switches to a longer isoform gets more reads from the same number of molecules.
    """
    if matrix.lengths is None or matrix.lengths.ndim == 1:
        return matrix
    lengths = np.maximum(matrix.lengths, 1)
    scaled = matrix.values / lengths * lengths.mean(axis=1, keepdims=True)
    if not np.allclose(scaled, matrix.values):
        note("Counts were corrected for the genes' effective lengths in each sample (lengthScaledTPM).")
        matrix = replace(matrix, values=scaled * (matrix.values.sum(axis=0) / np.maximum(scaled.sum(axis=0), 1e-300)))
    return replace(matrix, lengths=lengths.mean(axis=1))


def require_distinct_samples(values: Array, samples: Array, name: str) -> None:
    """A copy would count as a replicate without noise."""
    rows = values[:: 1 + len(values) // 2000]
    rows = rows[np.argsort(np.nan_to_num(rows).mean(axis=1))[len(rows) // 2 :]]  # low values agree by chance
    for start in range(3):  # a copy with a few cells changed still agrees in some of these draws
        codes = pd.factorize(texts(column.tobytes() for column in rows[start :: 3 + len(rows) // 12].T))[0]
        for later in np.flatnonzero(pd.Series(codes).duplicated()):
            first, own = np.argmax(codes == codes[later]), rows[rows[:, later] > np.fmin.reduce(rows[:, later])]
            if len(np.unique(own[:, later])) > 20 and np.mean(own[:, later] == own[:, first]) > 0.9:
                raise InputError(
                    f"{name}: {samples[later]} is a copy of {samples[first]}, in nearly every value or all. Put in the "
                    "right column, or remove one of them from the sample sheet."
                )
