"""The gene set that best fits each gene's high-high partition, and the ranking of those sets."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.jit import kernel
from genesift.methods.dedc.thresholds import INDEX_MASK
from genesift.model import GeneSets
from genesift.stats.hypergeometric import log_factorials, log_fisher, log_mass
from genesift.stats.pvalues import ALPHA, best_first
from genesift.stats.two_sample import student_t

MIN_OVERLAP = 3
PARTITIONS = ("hde", "hdc", "hdc_hde")


class Membership(NamedTuple):
    set_starts: Array
    set_genes: Array
    gene_starts: Array
    gene_sets: Array

    @classmethod
    def of(cls, sets: GeneSets) -> Self:
        by_set, by_gene = sets.members, sets.members.tocsc()
        return cls(*(a.astype(np.uint32) for a in (by_set.indptr, by_set.indices, by_gene.indptr, by_gene.indices)))


@kernel
def best_sets(
    rows: Array, tables: Array, set_starts: Array, set_genes: Array, gene_starts: Array, gene_sets: Array
) -> Array:
    """For each gene: its best set or -1, the overlap, and ln p for the three partitions times the sets tested."""
    genes, count = rows.shape[1], len(set_starts) - 1
    log_factorial, found = log_factorials(genes), np.zeros((len(rows), 5))
    overlaps, high_dc = np.zeros(count, np.int32), np.full(genes, -1)
    for i in range(len(rows)):
        both, dc, de = int(tables[i, 1]), int(tables[i, 2]), int(tables[i, 3])
        for place in range(genes - dc, genes):
            partner = np.int64(rows[i, place] & INDEX_MASK)
            high_dc[partner] = i
            if partner < de:
                for entry in range(gene_starts[partner], gene_starts[partner + 1]):
                    overlaps[gene_sets[entry]] += 1
        best, best_log_p, tested = -1, 0.0, 0
        for s in range(count):
            overlap, size = np.int64(overlaps[s]), np.int64(set_starts[s + 1]) - np.int64(set_starts[s])
            overlaps[s] = 0
            if overlap >= MIN_OVERLAP and overlap * genes >= size * both:
                tested += 1
                if log_mass(overlap, size, both, genes, log_factorial) < best_log_p:  # a lower bound on p
                    log_p = log_fisher(overlap, size, both, genes, log_factorial)
                    if log_p < best_log_p - 1e-12:
                        best, best_log_p, found[i, 1] = s, log_p, overlap
        found[i, 0] = best if best >= 0 and best_log_p + math.log(tested) <= 0 else -1
        if found[i, 0] < 0:
            continue
        in_de = in_dc = 0
        size = np.int64(set_starts[best + 1]) - np.int64(set_starts[best])
        for entry in range(set_starts[best], set_starts[best + 1]):
            in_de += set_genes[entry] < de
            in_dc += high_dc[set_genes[entry]] == i
        for column, (shared, drawn) in enumerate(((in_de, de), (in_dc, dc), (int(found[i, 1]), both))):
            if shared * genes >= size * drawn:
                found[i, 2 + column] = min(
                    0.0, log_fisher(shared, size, drawn, genes, log_factorial) + math.log(tested)
                )
    return found


def set_columns(found: Array, sets: GeneSets, correct: Callable[[Array], Array]) -> dict[str, Array]:
    """Functional information is -log2 p, corrected over sets and then over genes. Only a set that passes is named."""
    log_p = dict(zip(PARTITIONS, (correct(found[:, column]) for column in (2, 3, 4))))
    named = (found[:, 0] >= 0) & (log_p["hdc_hde"] < math.log(ALPHA))
    information = {f"fi_{name}": np.where(named, -values / math.log(2), 0.0) + 0.0 for name, values in log_p.items()}
    return {
        "best_set": np.where(named, sets.ids[found[:, 0].astype(int)], ""),
        "best_set_name": np.where(named, sets.names[found[:, 0].astype(int)], ""),
        "overlap": np.where(named, found[:, 1], 0).astype(np.int64),
        "p_set": np.where(named, np.exp(np.maximum(log_p["hdc_hde"], -708)), 1.0),
        **information,
        "min_gain": information["fi_hdc_hde"] - np.maximum(information["fi_hde"], information["fi_hdc"]),
    }


def rank_sets(chosen: pd.DataFrame, sets: GeneSets) -> pd.DataFrame:
    """Sets by their mean gain over the genes that chose them, with the paper's t-test of that gain."""
    names, rows = dict(zip(sets.ids, sets.names)), []
    means = [*(f"fi_{name}" for name in PARTITIONS), "min_gain"]
    for name, genes in chosen[chosen["best_set"] != ""].groupby("best_set"):
        tests = [
            student_t(genes["fi_hdc_hde"].to_numpy(), genes[alone].to_numpy())[1] for alone in ("fi_hde", "fi_hdc")
        ]
        rows.append((name, names[name], len(genes), *genes[means].mean(), *tests, ";".join(genes["label"])))
    table = pd.DataFrame(rows, columns=["set", "name", "genes", *means, "p_gain_hde", "p_gain_hdc", "chosen_by"])
    return best_first(table, -table["min_gain"].to_numpy(float))
