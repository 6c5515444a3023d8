"""One score per gene."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from genesift.compute import Array
from genesift.model.expression import Genes, texts

FDR = 0.05
COLUMNS = ("log2fc", "pvalue", "padj", "padj_cautious", "se", "pattern")


def findings(padj: Array, padj_cautious: Array | None) -> Array:
    """Which genes are findings. Every count follows this rule."""
    return (padj if padj_cautious is None else padj_cautious) < FDR


@dataclass(frozen=True, eq=False)
class Ranking:
    """Finite scores in falling order."""

    genes: Genes
    score: Array
    log2fc: Array | None = None
    pvalue: Array | None = None
    padj: Array | None = None
    padj_cautious: Array | None = None
    se: Array | None = None  # of log2fc
    pattern: Array | None = None  # after an F; empty for a gene that is no finding
    signed: bool = True  # after an F, the score is its root, and only the top of the list means anything

    @classmethod
    def sorted(cls, genes: Genes, score: Array, *, signed: bool = True, **columns: Array | None) -> Self:
        # Row order must not break ties, nor may the alphabet, which keeps gene families together.
        order = np.argsort(-score)
        if not np.diff(score[order]).all():
            order = np.lexsort((pd.util.hash_array(genes.labels, categorize=False), -score))
        taken = {name: None if column is None else column[order] for name, column in columns.items()}
        return cls(genes.take(order), score[order], signed=signed, **taken)

    @property
    def change(self) -> Array:
        """Log2 fold changes, or the score where there are none."""
        return self.score if self.log2fc is None else self.log2fc

    def normal_errors(self) -> Array:
        """The standard errors with which the changes, were they normal, would have their p-values. NaN without any."""
        if (p := self.padj if self.pvalue is None else self.pvalue) is None:
            return np.full(len(self.score), np.nan)
        se = np.abs(self.change) / -ndtri(np.clip(p, 1e-300, 0.99) / 2)
        return np.where(p < 0.95, se, np.fmax(se, np.nanmedian(se) if self.se is None else self.se))

    @property
    def errors(self) -> Array:
        return self.normal_errors() if self.se is None or np.isnan(self.se).all() else self.se

    @classmethod
    def of_table(cls, table: pd.DataFrame, *, signed: bool = True) -> Self:
        """From the table that `as_table` gave."""
        genes = Genes(*(texts(table[name]) for name in ("gene", "symbol", "label")))
        columns = {name: np.array(table[name]) for name in ("score", *COLUMNS) if name in table}
        return cls(genes, signed=signed, **columns)

    def as_table(self) -> pd.DataFrame:
        columns = {name: getattr(self, name) for name in COLUMNS if getattr(self, name) is not None}
        return self.genes.frame(label=self.genes.labels, score=self.score, **columns, found=self.found)

    @property
    def found(self) -> Array:
        return np.zeros(len(self.score), dtype=bool) if self.padj is None else findings(self.padj, self.padj_cautious)

    @property
    def rule(self) -> str:
        return f"{'padj' if self.padj_cautious is None else 'padj_cautious'} < {FDR}"
