"""The support of chains, by counting.

Transactions are all paths of up to `longest` genes. Those one gene shorter are listed, and the longest
are only counted, so the work follows the number of chains that are reported.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from genesift.compute import Array, require_memory

BYTES_PER_CHAIN = 350


class _Level(NamedTuple):
    genes: Array  # paths x length, in sorted order
    head: Array  # each path's row in the level below, without its last gene
    tail: Array  # and without its first


def _extend(level: _Level, arrows: sparse.csr_array) -> _Level:
    last, width = level.genes[:, -1], arrows.shape[0]
    counts = np.diff(arrows.indptr)[last].astype(np.int64)
    fix = "Lower --max-length or --chain-sets, or leave out --paper."
    require_memory(BYTES_PER_CHAIN * float(counts.sum()), f"Listing {counts.sum():,} chains", fix)
    head = np.repeat(np.arange(len(last)), counts)
    added = arrows.indices[np.arange(len(head)) + (arrows.indptr[last] - (np.cumsum(counts) - counts))[head]]
    fresh = np.all([column[head] != added for column in level.genes.T], axis=0)
    head, added = head[fresh], added[fresh].astype(np.int32)
    tail = added
    if level.genes.shape[1] > 1:
        tail = np.searchsorted(level.head * width + last, level.tail[head].astype(np.int64) * width + added)
    return _Level(np.column_stack([level.genes[head], added]), head, tail)


def frequent_chains(effects: Array, longest: int, min_support: int) -> list[tuple[Array, Array]]:
    """For each length, the genes of the frequent chains and their supports. `effects` is genes x genes."""
    linked = effects != 0
    arrows, width = sparse.csr_array(linked), len(linked)
    levels = [_Level(np.arange(width, dtype=np.int32)[:, None], np.zeros(width, int), np.zeros(width, int))]
    while len(levels) < longest - (min_support > 1):  # chains of full length have support 1
        levels.append(_extend(levels[-1], arrows))

    genes = levels[-1].genes
    starting = np.ones(len(genes), dtype=np.int64)  # transactions that start with each path
    support = starting
    if len(levels) < longest:
        first, last = genes[:, 0], genes[:, -1]
        starting = 1 + linked.sum(axis=1)[last] - sum(linked[last, column].astype(np.int8) for column in genes.T)
        support = (
            starting + linked.sum(axis=0)[first] - sum(linked[column, first].astype(np.int8) for column in genes.T)
        )
    supports = [support]
    for shorter, longer in zip(levels[-2::-1], levels[::-1]):
        starting = 1 + np.bincount(longer.head, starting, len(shorter.genes)).astype(np.int64)
        supports.insert(0, starting + np.bincount(longer.tail, supports[0], len(shorter.genes)).astype(np.int64))
    return [(level.genes[s >= min_support], s[s >= min_support]) for level, s in zip(levels, supports)]
