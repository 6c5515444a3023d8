"""One comparison between two groups of samples."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import InputError, listing


def indicators(codes: Array) -> Array:
    return (codes[:, None] == np.unique(codes)).astype(float)


@dataclass(frozen=True, eq=False)
class Design:
    samples: Array
    is_case: Array
    case: str = "case"
    control: str = "control"
    blocks: dict[str, Array] = field(default_factory=dict)  # whole-number level codes
    covariates: dict[str, Array] = field(default_factory=dict)

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            samples=self.samples[rows],
            is_case=self.is_case[rows],
            blocks={name: codes[rows] for name, codes in self.blocks.items()},
            covariates={name: values[rows] for name, values in self.covariates.items()},
        )

    @property
    def smallest_group(self) -> int:
        return int(min(self.is_case.sum(), (~self.is_case).sum()))

    @property
    def groups(self) -> Array:
        return np.where(self.is_case, self.case, self.control).astype(object)

    @cached_property
    def strata(self) -> Array:
        """A code for each combination of block levels."""
        if not self.blocks:
            return np.zeros(len(self.samples), dtype=np.int64)
        return np.unique(np.column_stack(list(self.blocks.values())), axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def terms(self) -> tuple[Array, Array]:
        """The factor with most levels, as codes, and every other term as a row, the contrast last.

        A fit absorbs that factor by centring, so hundreds of pairs cost no more than an intercept.
        """
        factors = sorted(self.blocks.values(), key=lambda codes: -len(set(codes))) or [self.strata]
        rows = [row for codes in factors[1:] for row in indicators(codes).T[1:]]
        rows += [(values - values.mean()) / (values.std() or 1.0) for values in self.covariates.values()]
        return pd.factorize(factors[0])[0].astype(np.int64), np.array([*rows, self.is_case], dtype=float)

    @property
    def matrix(self) -> Array:
        absorbed, rows = self.terms
        return np.column_stack([indicators(absorbed), rows.T])

    @cached_property
    def _ranks(self) -> tuple[int, int]:
        absorbed, rows = self.terms
        centred = rows.T - pd.DataFrame(rows.T).groupby(absorbed).transform("mean").to_numpy()
        levels = int(absorbed.max()) + 1
        without = np.linalg.matrix_rank(centred[:, :-1], tol=1e-8) if len(rows) > 1 else 0
        return levels + int(without), levels + int(np.linalg.matrix_rank(centred, tol=1e-8))

    @property
    def confounded(self) -> bool:
        return self._ranks[0] == self._ranks[1]

    @property
    def residual_df(self) -> int:
        return len(self.samples) - self._ranks[1]

    def require_estimable(self, *, replicates: bool = True) -> None:
        if self.confounded:
            raise InputError(
                f"{self.case} against {self.control} is confounded with {listing([*self.blocks, *self.covariates])}: "
                "their effects cannot be told apart. Leave that --block or --covariate out, or add samples that "
                "separate them."
            )
        if replicates and self.residual_df < 1:
            raise InputError(
                f"{self.case} against {self.control} has no replicates: {len(self.samples)} samples leave no degrees "
                "of freedom to estimate noise. Add samples, drop a --block, or rank without a test by --rank-by log2fc."
            )

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same design with the labels shuffled within blocks."""
        is_case = np.empty_like(self.is_case)
        is_case[np.argsort(self.strata, kind="stable")] = self.is_case[
            np.lexsort((rng.random(len(is_case)), self.strata))
        ]
        return replace(self, is_case=is_case)
