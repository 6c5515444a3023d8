"""Genes, and their measurements in samples."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from genesift.compute import Array

Scale = Literal["counts", "linear", "log"]


def texts(values: Any) -> Array:
    return np.fromiter(values.tolist() if isinstance(values, pd.Series | pd.Index) else values, dtype=object)


def positions(wanted: Array, among: Array) -> Array:
    """The place of each wanted label among unique labels, or -1."""
    return pd.Index(among, dtype=object).get_indexer(pd.Index(wanted, dtype=object))


@dataclass(frozen=True, eq=False)
class Genes:
    ids: Array  # as the user gave them
    symbols: Array  # empty where unknown
    labels: Array  # unique: the symbol where one row has the best claim to it, else the id

    @classmethod
    def plain(cls, ids: Any) -> Self:
        ids = texts(ids)
        return cls(ids, np.full(len(ids), "", dtype=object), ids)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Array) -> Self:
        return type(self)(self.ids[rows], self.symbols[rows], self.labels[rows])

    def frame(self, **columns: Any) -> pd.DataFrame:
        return pd.DataFrame({"gene": self.ids, "symbol": self.symbols, **columns})


@dataclass(frozen=True, eq=False)
class Matrix:
    """Values as they were read. Ids may be empty or repeat."""

    name: str
    values: Any  # sparse only while it holds cells
    ids: Array
    symbols: Array
    samples: Array
    lengths: Array | None = None  # one for each row or, from a quantifier, for each value
    sheet: pd.DataFrame | None = None  # what the file itself says of its samples
    scale: Scale | None = None  # where the format fixes it
    kind: str = "gene"  # what the rows are, such as "transcript"

    def take(self, rows: Array) -> Self:
        if rows.dtype == bool and rows.all():
            return self
        lengths = None if self.lengths is None else self.lengths[rows]
        return replace(self, values=self.values[rows], ids=self.ids[rows], symbols=self.symbols[rows], lengths=lengths)

    def take_samples(self, places: Array) -> Self:
        lengths = self.lengths[:, places] if self.lengths is not None and self.lengths.ndim == 2 else self.lengths
        return replace(self, values=self.values[:, places], samples=self.samples[places], lengths=lengths)


@dataclass(frozen=True, eq=False)
class Expression:
    values: Array  # genes x samples
    genes: Genes
    samples: Array
    scale: Scale
    lengths: Array | None = None

    def take_genes(self, rows: Array) -> Self:
        lengths = None if self.lengths is None else self.lengths[rows]
        return replace(self, values=self.values[rows], genes=self.genes.take(rows), lengths=lengths)

    def take_samples(self, names: Array) -> Self:
        if np.array_equal(names, self.samples):
            return self
        return replace(self, values=self.values.take(positions(names, self.samples), axis=1), samples=names)
