"""Several studies as one matrix."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from genesift.messages import InputError, counted, listing, note
from genesift.methods.normalize import logged, normalize, quantile_normalized
from genesift.model import Expression
from genesift.model.expression import positions


def _as_logs(study: Expression) -> Expression:
    if study.scale != "counts":
        return logged(study, 1) if study.scale == "linear" else study
    normalized = normalize(study, max(1, len(study.samples) // 4))
    return Expression(normalized.values, normalized.genes, study.samples, "log")


def merge(studies: Sequence[Expression], *, centre: bool, quantile: bool = False) -> Expression:
    """Join on the genes that all have. `centre` gives each gene the same mean in every study, as the paper does."""
    samples = np.concatenate([study.samples for study in studies])
    if (twice := pd.Index(samples).duplicated()).any():
        raise InputError(
            f"--merge: {listing(samples[twice])} is in more than one study. Give each sample its own name."
        )
    scales = {study.scale for study in studies}
    if "counts" in scales and len(scales) > 1:
        raise InputError("--merge: counts cannot be merged with other values. Give log2 values for every study.")
    if scales != {"counts"} or centre or quantile:
        studies = [_as_logs(study) for study in studies]
    shared = reduce(
        lambda kept, study: kept[positions(kept, study.genes.labels) >= 0], studies, studies[0].genes.labels
    )
    if len(shared) < 2:
        raise InputError("--merge: the studies have no genes in common. For arrays, map probes to genes with --probes.")
    sizes = listing(f"{len(study.genes):,}" for study in studies)
    note(f"Merged {len(studies)} studies on the {counted(len(shared), 'gene')} that they share (they have {sizes}).")
    parts = [study.take_genes(positions(shared, study.genes.labels)) for study in studies]
    values = [quantile_normalized(part.values) if quantile else part.values for part in parts]
    if centre:
        means = [pd.DataFrame(block).mean(axis=1).to_numpy()[:, None] for block in values]
        values = [block - mean + np.mean(means, axis=0) for block, mean in zip(values, means)]
    return replace(parts[0], values=np.hstack(values), samples=samples)
