"""What the candidate model sees of a gene: its place in the network and the terms, relative to the known genes."""

from functools import cached_property

import numpy as np
from scipy import sparse

from genesift.compute import Array
from genesift.stats.hypergeometric import log_upper_tails

LARGEST_TERM = 2000  # larger terms say nothing about a gene, and hold most of the memberships
NEAREST_POWER = 3
NAMES = (
    *("walk", "walk_per_degree", "long_walk", "known_neighbours", "similarity", "nearest_similarity"),
    *("enriched_terms", "enriched_share", "neighbours_enriched", "terms_near_known", "like_the_near", "near_the_like"),
    *("degree", "annotations", "known_genes", "known_degree", "known_annotations", "known_cohesion"),
)


def _standing(values: Array) -> Array:
    """-ln of the share of genes that score as high, which means the same on every network."""
    return -np.log(1 - np.searchsorted(np.sort(values), values, "left") / len(values))


class Features:
    def __init__(self, neighbours: sparse.csr_array, members: sparse.csr_array) -> None:
        self.links = neighbours.astype(np.float32)
        self.degree = np.maximum(np.diff(neighbours.indptr), 1).astype(np.float32)
        sizes = np.diff(members.indptr)
        self.terms = members[(sizes > 1) & (sizes <= LARGEST_TERM)].astype(np.float32)
        self.sizes = np.diff(self.terms.indptr).astype(np.int64)
        self.by_gene = self.terms.T.tocsr()

    def walk(self, seeds: Array, restart: float, steps: int) -> Array:
        """A random walk with restart, for genes x lists of seeds."""
        start = visits = (seeds / seeds.sum(axis=0)).astype(np.float32)
        for _ in range(steps):
            visits = (
                np.float32(1 - restart) * (self.links @ (visits / self.degree[:, None])) + np.float32(restart) * start
            )
        return visits

    @cached_property
    def _profiles(self) -> sparse.csr_array:
        """Each gene's terms, weighted by their rarity, as a unit vector."""
        weighted = self.by_gene * np.log(len(self.degree) / self.sizes).astype(np.float32)
        lengths = np.sqrt(np.maximum((weighted**2).sum(axis=1), 1e-12))
        return (weighted * (1 / lengths)[:, None]).tocsr()

    def _similarities(self, seeds: Array) -> tuple[Array, Array]:
        genes = np.flatnonzero(seeds.any(axis=1))
        mean, nearest = np.zeros(seeds.shape), np.zeros(seeds.shape)
        for some in np.array_split(genes, -(-len(genes) // 128)):
            cosines = self._profiles @ self._profiles[some].T.toarray()
            mean, nearest = mean + cosines @ seeds[some], nearest + cosines**NEAREST_POWER @ seeds[some]
        return mean / seeds.sum(axis=0), nearest

    def enrichment(self, seeds: Array) -> Array:
        """Terms x lists: -ln p of each term that holds two seeds or more, else 0."""
        overlaps = np.rint(self.terms @ seeds.astype(np.float32)).astype(np.int64)
        columns = [
            log_upper_tails(o * (o > 1), self.sizes, int(n), len(seeds)) for o, n in zip(overlaps.T, seeds.sum(axis=0))
        ]
        return -np.array(columns, dtype=np.float32).T

    def of(self, seeds: Array) -> Array:
        """Lists x genes x features, for a mask of genes x lists of seeds."""
        degree, annotations = self.degree[:, None], np.diff(self.by_gene.indptr)[:, None].astype(np.float32)
        sizes = self.sizes[:, None].astype(np.float32)
        walk, long_walk = self.walk(seeds, 0.5, 12), self.walk(seeds, 0.1, 12) / degree
        close = self.links @ (seeds / np.sqrt(degree))
        similarity, nearest = self._similarities(seeds)
        enriched = self.by_gene @ (self.enrichment(seeds) ** 2 / np.sqrt(sizes))
        nearness = np.sqrt(walk / degree)
        nearness = (nearness - nearness.mean(axis=0)) / nearness.std(axis=0)
        near_terms = self.terms @ nearness / np.sqrt(sizes)
        relative = [walk, walk / degree, long_walk, close, similarity, nearest, enriched, enriched / (annotations + 20)]
        relative += [
            self.links @ np.sqrt(enriched * ~seeds) / (degree + 5),
            self.by_gene @ (np.maximum(near_terms, 0) ** 2 / np.sqrt(sizes)) / (annotations + 20),
            self._profiles @ (near_terms / np.sqrt(np.sqrt(sizes))),
            self.links @ (nearest * ~seeds).astype(np.float32) / (degree + 5),
        ]
        fixed, lists = [_standing(self.degree), _standing(annotations[:, 0])], []
        for i, known in enumerate(seeds.T):
            # What the list is like tells the model how far to trust hubs, and how far nearness.
            of_list = [
                np.log(np.clip(known.sum(), 10, 120)),
                *(f[known].mean() for f in fixed),
                (close[known, i] > 0).mean(),
            ]
            lists.append(
                np.column_stack([*(_standing(f[:, i]) for f in relative), *fixed, np.tile(of_list, (len(known), 1))])
            )
        return np.array(lists)
