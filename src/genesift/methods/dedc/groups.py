"""The two groups, ready to correlate."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from genesift.compute import Array
from genesift.jit import vector_kernel
from genesift.messages import UnsuitableError, counted, warn
from genesift.methods.dedc.thresholds import best_tables, packed_changes
from genesift.model import Question
from genesift.model.design import basis
from genesift.stats.linear import estimate

MIN_GROUP, SMALL_GROUP = 4, 10
MIN_GENES = 12  # four cells that each expect three
NO_SURFACE = np.empty(0)
CONSTANT = 1e-18  # a sum of squares up to which a gene does not vary


def nuisance(question: Question, group: Array) -> Array:
    """An orthonormal basis of what is removed within one group.

    A block counts only where it has two samples or more in the group. Removing a pair's mean would make
    the correlations of both groups equal, so pairs change nothing here.
    """
    if not question.adjusted:
        return np.full((group.sum(), 1), group.sum() ** -0.5)
    stacked = question.design.columns(question.adjusted)[group]
    stacked = stacked[:, np.count_nonzero(stacked, axis=0) >= 2]
    return basis(stacked / np.maximum(np.abs(stacked).max(axis=0), 1e-300))


def effective_sizes(question: Question) -> list[int]:
    """Cases and controls, each less one for every term removed beyond the mean."""
    return [
        int(group.sum()) + 1 - nuisance(question, group).shape[1] for group in (question.is_case, ~question.is_case)
    ]


def require_correlatable(question: Question) -> None:
    sizes = effective_sizes(question)
    for name, size in zip((question.case, question.control), sizes):
        adjusted = " after blocks and covariates are removed" if question.adjusted else ""
        if size < MIN_GROUP:
            raise UnsuitableError(
                f"The group {name} has only {counted(size, 'sample')}{adjusted}, too few to correlate genes. "
                f"Co-expression needs at least {MIN_GROUP} in each group, and about 30 to find much."
            )
    if min(sizes) < SMALL_GROUP:
        warn(f"With {min(sizes)} samples in a group, correlations are very noisy; co-expression needs about 30.")
    question.require_estimable()


def require_genes(count: int) -> None:
    if count < MIN_GENES:
        raise UnsuitableError(
            f"Co-expression needs at least {MIN_GENES} genes that vary in both groups; there are {count}."
        )


@vector_kernel
def _unit_rows(values: Array, columns: Array, basis: Array) -> tuple[Array, Array, Array]:
    """One group's residuals on the rows of `basis` at unit length, with its means and sums of squares."""
    units, means, squares = np.empty((len(values), len(columns))), np.empty(len(values)), np.empty(len(values))
    for i in range(len(values)):
        total = square = 0.0
        for j in range(len(columns)):
            units[i, j] = values[i, columns[j]]
            total += units[i, j]
        for k in range(len(basis)):
            along = 0.0
            for j in range(len(columns)):
                along += units[i, j] * basis[k, j]
            for j in range(len(columns)):
                units[i, j] -= along * basis[k, j]
        for j in range(len(columns)):
            square += units[i, j] ** 2
        scale = 1 / np.sqrt(square) if square > CONSTANT else 0.0
        for j in range(len(columns)):
            units[i, j] *= scale
        means[i], squares[i] = total / len(columns), square
    return units, means, squares


def _t_values(values: Array, question: Question, means: Sequence[Array], squares: Sequence[Array]) -> Array:
    if question.adjusted:
        model = estimate(values, question)
        return model.effect * np.sqrt(model.information / np.maximum(model.variance, 1e-24))
    sizes = question.is_case.sum(), (~question.is_case).sum()
    return (means[0] - means[1]) / np.sqrt(sum(s / (n * (n - 1)) for s, n in zip(squares, sizes)) + 1e-300)


class Groups(NamedTuple):
    """Genes in order of falling |t|. Products of rows of `case`, or of `control`, are correlations."""

    order: Array
    t: Array
    high_de: Array
    case: Array
    control: Array
    varies: Array  # in both groups, in the original order

    @classmethod
    def of(cls, values: Array, question: Question) -> Self:
        units, means, squares = zip(
            *(
                _unit_rows(values, np.flatnonzero(group).astype(np.uint32), nuisance(question, group).T.copy())
                for group in (question.is_case, ~question.is_case)
            )
        )
        t = _t_values(values, question, means, squares)
        falling = -np.round(np.abs(t), 10)
        order = np.argsort(falling, kind="stable")
        high_de = np.searchsorted(falling[order], falling[order], "right")
        return cls(order, t[order], high_de, units[0][order], units[1][order], np.minimum(*squares) > CONSTANT)

    def sorted_keys(self, rows: Array | slice, rng: np.random.Generator | None = None) -> Array:
        """With `rng`, each of these genes has its own values shuffled within each group first."""
        first, second = (
            (g[rows] if rng is None else rng.permuted(g[rows], axis=1)) @ g.T for g in (self.case, self.control)
        )
        own = np.arange(len(self.t))[rows]
        first[np.arange(len(own)), own] = second[np.arange(len(own)), own] = 1.0
        keys = packed_changes(first, second)
        keys.sort(axis=1)
        return keys

    def chi2(self, rows: Array, rng: np.random.Generator | None = None) -> Array:
        parts = np.array_split(rows, -(-len(rows) // self.block_rows))
        return np.concatenate(
            [best_tables(self.sorted_keys(part, rng), self.high_de, NO_SURFACE)[:, 0] for part in parts]
        )

    @property
    def block_rows(self) -> int:
        return int(np.clip(2**20 // len(self.t), 32, 128))
