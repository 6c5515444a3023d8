"""Looking at the samples before trusting their labels."""

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import listing, warn
from genesift.methods.normalize import Normalized
from genesift.model import Design, Outcome
from genesift.stats.linear import without_blocks

VARIABLE_GENES = 1000
MISLABELLED = "looks like the other group"
OUTLIER = "looks like no other sample"
SHALLOW = "has few reads"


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


def _isolated(gram: Array) -> Array:
    squared = np.diag(gram)[:, None] + np.diag(gram) - 2 * gram
    np.fill_diagonal(squared, np.inf)
    nearest = np.sqrt(np.maximum(squared.min(axis=1), 0))
    return (len(gram) >= 5) & (nearest > max(2.5 * np.median(nearest), np.median(nearest) + 6 * _robust_sd(nearest)))


def _most_variable(values: Array) -> Array:
    return values[np.argsort(-np.einsum("ij,ij->i", values, values), kind="stable")[:VARIABLE_GENES]]


def check_samples(data: Normalized, design: Design) -> Outcome:
    """Library sizes, principal components, and a warning that names each doubtful sample."""
    values = _most_variable(without_blocks(data.values, Design(design.samples, design.is_case)))
    gram = values.T @ values
    variances, vectors = np.linalg.eigh(gram)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    components = vectors[:, :2] * np.sqrt(variances[:2]) * np.where(vectors[0, :2] < 0, -1, 1)
    sizes = np.full(len(gram), np.nan) if data.counts is None else data.counts.sum(axis=0)
    flags = np.full(len(gram), "", dtype=object)
    flags[sizes < 0.1 * np.median(sizes)] = SHALLOW
    flags[_like_other_group(gram, design.is_case)] = MISLABELLED
    flags[_isolated(gram)] = OUTLIER
    advice = {
        MISLABELLED: "Samples that look like the other group, so check their labels",
        OUTLIER: "Samples that look like no other, so check their quality",
        SHALLOW: "Samples with under a tenth of the usual number of reads",
    }
    for flag, words in advice.items():
        if (flags == flag).any():
            warn(f"{words}: {listing(design.samples[flags == flag], 20)}. They were kept.")
    table = pd.DataFrame({"sample": design.samples, "group": design.groups, "library_size": sizes})
    table = table.assign(pc1=components[:, 0], pc2=components[:, 1], flag=flags)
    return Outcome({"sample_checks": table}, facts={"pca_shares": (variances[:2] / variances.sum()).tolist()})
