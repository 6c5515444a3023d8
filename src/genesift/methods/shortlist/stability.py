"""How often a gene stays near the top when whole blocks, or samples, are left out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genesift.compute import Array, generator, spread
from genesift.methods.chains import chains, leading_genes
from genesift.methods.de import differential_expression
from genesift.methods.gsea import gsea
from genesift.methods.gsea.gene_test import ROUGH
from genesift.methods.normalize import Normalized
from genesift.methods.shortlist.rule import combine, network_evidence
from genesift.model import Design, GeneSets, Network

LEAST_BLOCKS = 4  # with fewer, a block is too much of the study to leave out


@dataclass(frozen=True, eq=False)
class Analysis:
    """What a resample reruns, and the evidence of the slow methods, which it holds fixed."""

    data: Normalized
    design: Design
    sets: GeneSets | None
    network: Network | None
    fixed: Mapping[str, pd.Series]
    chain_genes: Array | None
    options: Mapping[str, int]  # chain_sets, max_length, min_support, top and seed
    exponent: float = 1.0
    by_fold_change: bool = False


def resamples(design: Design, most: int, seed: int) -> tuple[list[Array], str]:
    """The samples that each resample keeps, and what is left out. Drawing any twice would fake replicates."""
    by_block = design.strata.max() + 1 >= LEAST_BLOCKS
    units = design.strata if by_block else np.arange(len(design.samples))
    # Dealing in order of group takes from both groups evenly.
    share_of_cases = np.bincount(units, design.is_case) / np.bincount(units)
    dealt = np.lexsort((generator(seed, 9).random(len(share_of_cases)), share_of_cases))
    fold = np.empty(len(dealt), dtype=np.int64)
    fold[dealt] = np.arange(len(dealt)) % max(most, 2)
    kept = [np.flatnonzero(fold[units] != left_out) for left_out in range(min(most, len(dealt)))]
    usable = [rows for rows in kept if not (rest := design.take(rows)).confounded and rest.residual_df > 0]
    return usable, "blocks" if by_block else "samples"


def _top(analysis: Analysis, kept: Array) -> Array:
    data, design, options = analysis.data, analysis.design.take(kept), analysis.options
    data = replace(data, values=data.values.take(kept, axis=1))
    if data.library_sizes is not None:
        data = replace(data, library_sizes=data.library_sizes[kept])
    ranking = differential_expression(data, design, by_fold_change=analysis.by_fold_change).ranking()
    enrichment = key_genes = None
    if analysis.sets is not None:
        sets = analysis.sets.sized(ranking.genes.labels, 1, None)
        enrichment = gsea(
            ranking, sets, (data, design), exponent=analysis.exponent, seed=options["seed"], effort=ROUGH
        ).table
    if analysis.network is not None:
        among = analysis.chain_genes
        among = leading_genes(enrichment, options["chain_sets"], paper=False) if among is None else among
        found = chains(
            ranking,
            among,
            analysis.network,
            max_length=options["max_length"],
            min_support=options["min_support"],
            seed=None,
        )
        key_genes = found.tables["key_genes"]
    order = combine(ranking, network_evidence(ranking, enrichment, key_genes) | dict(analysis.fixed))
    return ranking.genes.labels[order["row"].to_numpy()[: options["top"]]]


def stability(analysis: Analysis, kept: list[Array]) -> pd.Series:
    """By label: the share of resamples in which the gene is among the top ones."""
    return pd.Series(np.concatenate(spread(_top, analysis, kept, "Stability"))).value_counts() / len(kept)
