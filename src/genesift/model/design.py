"""The model of an experiment, and the questions that are asked of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from genesift.compute import CELLS_AT_ONCE, Array, generator, slices
from genesift.messages import InputError, UnsuitableError, listing

Kind = Literal["groups", "arithmetic", "slope", "interaction", "levels", "curve"]
LEAST_BLOCKS = 4  # with fewer, a block is too much of the study to leave out


class Column(NamedTuple):
    """A column of the sample sheet."""

    name: str
    codes: Array  # places in `levels`
    levels: Array  # in their natural order
    numbers: Array | None  # where every level is one


def indicators(codes: Array) -> Array:
    return (codes[:, None] == np.unique(codes)).astype(float)


def combined(*columns: Array) -> Array:
    """A code for each distinct row of the columns, in their order."""
    rows = np.column_stack(columns).round(9) + 0.0
    order = np.lexsort(rows.T[::-1])
    codes = np.zeros(len(rows), dtype=np.int64)
    codes[order[1:]] = np.cumsum((rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    return codes


def level_means(values: Array, codes: Array) -> Array:
    """Of each row, over the columns of each code that hold a value. The codes count up from 0 without a gap."""
    order, means = np.argsort(codes, kind="stable"), np.empty((len(values), codes.max() + 1))
    starts = np.searchsorted(codes[order], np.arange(means.shape[1]))
    for rows in slices(len(values), CELLS_AT_ONCE // len(codes)):
        ordered = values[rows][:, order]
        present = ~np.isnan(ordered)
        sums, counts = (np.add.reduceat(part, starts, axis=1) for part in (np.where(present, ordered, 0), present * 1))
        means[rows] = sums / np.where(counts, counts, np.nan)
    return means


def absorbed(matrix: Array) -> tuple[Array, Array]:
    """A model with an intercept, as the codes of one factor and the columns that the factor does not span.

    A fit removes that factor by centring, so hundreds of pairs cost no more than an intercept.
    """
    codes, sizes = np.zeros(len(matrix), dtype=np.int64), matrix.sum(axis=0)
    levels = np.flatnonzero(np.isin(matrix, (0, 1)).all(axis=0))
    for column in levels[np.argsort(sizes[levels], kind="stable")]:
        if not codes[members := matrix[:, column] > 0].any():
            codes[members] = column + 1
    _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
    return codes, matrix[:, (np.abs(matrix - matrix[first[codes]]) > 1e-9).any(axis=0)]


def basis(matrix: Array) -> Array:
    """Orthonormal columns that span the same space."""
    vectors, strengths, _ = np.linalg.svd(matrix, full_matrices=False)
    return vectors[:, strengths > 1e-7]


def beyond(columns: Array, model: Array) -> Array:
    """What a model with an intercept leaves of the columns."""
    codes, rest = absorbed(model)
    centred, rest = (part - level_means(part.T, codes).T[codes] for part in (columns, rest))
    directions = basis(rest)
    return centred - directions @ (directions.T @ centred)


def leverages(model: Array) -> Array:
    codes, rest = absorbed(model)
    return 1 / np.bincount(codes)[codes] + (basis(rest - level_means(rest.T, codes).T[codes]) ** 2).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Design:
    """Samples and their model. There is always an intercept, and a factor has a column for each of its levels."""

    samples: Array
    terms: dict[str, Array] = field(default_factory=dict)  # samples x columns
    subjects: Array | None = None  # codes
    correlation: float | None = None  # within a subject, where subjects are not a term
    spreads: Array | None = None  # codes of groups that differ in spread
    weights: Array | None = None  # each sample's precision, by those groups

    def take(self, rows: Array) -> Self:
        arrays = {name: value[rows] for name, value in vars(self).items() if name in _BY_SAMPLE and value is not None}
        return replace(self, terms={name: term[rows] for name, term in self.terms.items()}, **arrays)

    def columns(self, names: list[str]) -> Array:
        return np.hstack([np.ones((len(self.samples), 1)), *(self.terms[name] for name in names)])

    @property
    def matrix(self) -> Array:
        return self.columns(list(self.terms))

    @property
    def optimism(self) -> float:
        """Hidden factors are chosen for fitting the noise, so the variance left is about this much too low."""
        return 1 + self.terms[HIDDEN].shape[1] / self.residual_df if HIDDEN in self.terms else 1.0

    @cached_property
    def residual_df(self) -> int:
        return len(self.samples) - round(leverages(self.matrix).sum())


@dataclass(frozen=True, eq=False)
class Question:
    """Whether some combinations of a design's coefficients are 0: a t where there is one, else an F."""

    design: Design
    contrast: dict[str, Array]  # by term: combinations x the term's columns
    about: tuple[str, ...]  # the terms that `labels` describe; the others are adjusted for
    name: str
    kind: Kind
    labels: Array
    levels: Array
    case: str = ""
    control: str = ""
    sides: Array | None = None  # +1 for a case, -1 for a control, else 0
    x: Array | None = None
    columns: tuple[str, ...] = ()  # of the sheet, that the model uses: the question's own first

    @classmethod
    def between(
        cls, is_case: Array, *, samples: Array | None = None, blocks: Mapping[str, Array] | None = None
    ) -> "Question":
        """Cases against controls. `blocks` holds the level codes of each factor to adjust for."""
        terms = {name: indicators(codes) for name, codes in (blocks or {}).items()}
        design = Design(np.arange(len(is_case)) if samples is None else samples, terms)
        return _two_groups(design, "group", is_case, "case", "control")

    def take(self, rows: Array) -> Self:
        arrays = {name: value[rows] for name, value in vars(self).items() if name in _BY_SAMPLE and value is not None}
        return replace(self, design=self.design.take(rows), **arrays)

    def adjusting(self, terms: Mapping[str, Array], *without: str) -> Self:
        kept = {name: term for name, term in self.design.terms.items() if name not in without}
        return replace(self, design=replace(self.design, terms={**kept, **terms}))

    def two_groups(self, method: str = "This method") -> "Question":
        """On the cases and controls alone, for a `method` whose paper needs two groups."""
        if self.sides is None:
            raise UnsuitableError(
                f"{method} compares two groups, not {self.name}. Give --contrast COLUMN:CASE:CONTROL."
            )
        part = self.take(np.flatnonzero(self.sides))
        design = replace(part.design, terms={name: part.design.terms[name] for name in self.adjusted})
        return _two_groups(design, self.about[0], part.is_case, self.case, self.control)

    def whole_term(self) -> Self:
        """Any difference among the levels, where this compares only some of them."""
        if self.kind not in {"groups", "arithmetic"} or (self.sides is not None and self.sides.all()):
            return self
        levels = np.eye(self.design.terms[term := self.about[0]].shape[1])
        return replace(self, contrast={term: levels[1:] - levels[0]}, kind="levels", sides=None)

    def minus(self, other: "Question") -> Self:
        """The difference of two signed questions on one design."""
        terms = self.contrast | other.contrast
        contrast = {name: np.subtract(self.contrast.get(name, 0), other.contrast.get(name, 0)) for name in terms}
        name = f"({self.name}) - ({other.name})"
        return replace(
            self, contrast=contrast, name=name, kind="arithmetic", case=self.name, control=other.name, sides=None
        )

    @property
    def df(self) -> int:
        return len(next(iter(self.contrast.values())))

    @property
    def signed(self) -> bool:
        return self.df == 1

    @property
    def is_case(self) -> Array:
        assert self.sides is not None and self.sides.all(), "ask for two groups first"
        return self.sides > 0

    @property
    def sizes(self) -> tuple[int, int]:
        """The cases and controls that count: one that is alone in its block tells nothing."""
        assert self.sides is not None
        counts = leverages(self.design.columns(self.adjusted)) < 1 - 1e-9
        return int((self.sides[counts] > 0).sum()), int((self.sides[counts] < 0).sum())

    @property
    def adjusted(self) -> list[str]:
        return [name for name in self.design.terms if name not in self.about]

    @property
    def places(self) -> Array:
        """Of each sample's label among the levels."""
        return (self.labels[:, None] == self.levels).argmax(axis=1)

    @cached_property
    def _split(self) -> tuple[Array, Array]:
        """The model, recoded so that each tested combination is one coefficient. Most indicators stay indicators."""
        terms = self.design.terms
        rows = [self.contrast.get(name, np.zeros((self.df, term.shape[1]))) for name, term in terms.items()]
        both = np.vstack([np.hstack([np.zeros((self.df, 1)), *rows]), self.design.matrix])
        free, pivots = np.ones(both.shape[1], dtype=bool), []
        for row in range(self.df):
            pivots.append(pivot := int(np.argmax(np.abs(both[row]) * free + 1e-9 * (both[row] > 0) * free)))
            column, touched = both[:, pivot] / (both[row, pivot] or np.inf), np.flatnonzero(both[row])
            both[:, touched] -= np.outer(column, both[row, touched])
            both[:, pivot], free[pivot] = column, False
        return both[self.df :, free], both[self.df :, pivots]

    @property
    def nuisance(self) -> Array:
        return self._split[0]

    @property
    def tested(self) -> Array:
        return self._split[1]

    @cached_property
    def information(self) -> Array:
        """The inverse covariance of the tested coefficients, for samples of unit variance."""
        own = beyond(self.tested, self.nuisance)
        return own.T @ own

    @property
    def lopsidedness(self) -> float:
        """About 1 / k where k samples of many carry the answer, and 0 where all do alike."""
        reliance = (basis(beyond(self.tested, self.nuisance)) ** 2).sum(axis=1)
        counting = (leverages(self.design.columns(self.adjusted)) < 1 - 1e-9).sum()
        return max((reliance**2).sum() / (reliance.sum() ** 2 or 1) - 1 / counting, 0.0)

    @property
    def confounded(self) -> bool:
        """Whether some of what is asked cannot be estimated. An interaction goes on without its empty cells."""
        rank = (np.linalg.eigvalsh(self.information) > 1e-10 * (self.tested**2).sum()).sum()
        return bool(rank < (1 if self.kind == "interaction" else self.df))

    def require_estimable(self, *, replicates: bool = True) -> None:
        if self.confounded and self.adjusting({}, *self.adjusted).confounded:
            raise InputError(
                f"The design cannot answer {self.name}: a level, or a combination of levels in {listing(self.about)}, "
                "has no samples. Leave the interaction out, or compare the combinations that exist."
            )
        if self.confounded:
            names = [name for name in self.adjusted if not self.adjusting({}, name).confounded] or self.adjusted
            raise InputError(
                f"{self.name} is confounded with {listing(names)}: their effects cannot be told apart. If {names[0]} "
                f"names subjects with several samples each, give --subject {names[0]} in its place; if it is a "
                f"measurement, --covariate {names[0]}. Otherwise it takes samples that separate the two."
            )
        if replicates and self.design.residual_df < 1:
            raise InputError(
                f"{self.name} has no replicates: {len(self.labels)} independent samples leave no degrees of freedom to "
                "estimate noise. Add samples, drop a --block (a measurement is a --covariate), or rank without a test "
                "by --rank-by log2fc."
            )

    @cached_property
    def strata(self) -> Array:
        """A code for each combination of the levels of the factors that are adjusted for."""
        factors = [term for name in self.adjusted if np.isin(term := self.design.terms[name], (0, 1)).all()]
        return combined(np.zeros(len(self.labels)), *(term @ np.arange(1, term.shape[1] + 1) for term in factors))

    @property
    def unit_name(self) -> str:
        if self.design.subjects is not None:
            return "subjects"
        return "blocks" if self.strata.max() + 1 >= LEAST_BLOCKS else "samples"

    @property
    def units(self) -> Array:
        """A code for what can be left out as a whole."""
        if self.design.subjects is not None:
            return combined(self.design.subjects)
        return self.strata if self.unit_name == "blocks" else np.arange(len(self.labels))

    def shuffled(self, rng: np.random.Generator) -> Self:
        """With the labels shuffled within blocks, within subjects, and among whole subjects of equal size."""
        if self.kind in {"interaction", "arithmetic"}:
            return self
        count, subjects = len(self.labels), self.design.subjects
        strata = self.strata if self.sides is None else 2 * self.strata + (self.sides == 0)
        unit = np.arange(count) if subjects is None else combined(strata, subjects)
        size, order = np.bincount(unit)[unit], np.empty(count, dtype=np.int64)
        order[np.lexsort((unit, size, strata))] = np.lexsort((rng.random(count), rng.random(count)[unit], size, strata))
        moved = self.take(order)
        weights = {"spreads": moved.design.spreads, "weights": moved.design.weights}
        terms = self.design.terms | {name: moved.design.terms[name] for name in self.about}
        return replace(moved, design=replace(self.design, terms=terms, **weights))  # type: ignore[arg-type]

    def leave_outs(self, most: int, seed: int) -> list[Array]:
        """The rows that each of up to `most` resamples leaves out. Drawing any twice would fake replicates."""
        units = self.units
        # Dealing in order of group takes from all groups evenly.
        usual_group = np.bincount(units, self.places) / np.bincount(units)
        dealt = np.lexsort((generator(seed, 9).random(len(usual_group)), usual_group))
        fold = np.argsort(dealt)[units] % max(most, 2)
        rests = {number: self.take(np.flatnonzero(fold != number)) for number in range(min(most, len(dealt)))}
        return [
            np.flatnonzero(fold == n) for n, rest in rests.items() if rest.design.residual_df and not rest.confounded
        ]


HIDDEN = "hidden factors"  # the term of those that were estimated from the data
_BY_SAMPLE = {"samples", "subjects", "spreads", "weights", "labels", "sides", "x"}


def _two_groups(design: Design, term: str, is_case: Array, case: str, control: str) -> Question:
    design = replace(design, terms=design.terms | {term: np.column_stack([~is_case, is_case]).astype(float)})
    levels = np.array([control, case], dtype=object)
    contrast, name = {term: np.array([[-1.0, 1.0]])}, f"{case} against {control}"
    return Question(
        design, contrast, (term,), name, "groups", levels[is_case * 1], levels, case, control, is_case * 2 - 1
    )
