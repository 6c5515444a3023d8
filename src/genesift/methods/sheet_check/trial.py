"""Trying another model on a sample of the genes: what it explains, and how many findings it leaves."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from genesift.compute import Array
from genesift.messages import notes_into
from genesift.methods.de import differential_expression
from genesift.methods.subjects import consensus_correlation
from genesift.model import Fit, Question
from genesift.model.design import HIDDEN, basis, beyond, level_means
from genesift.stats.linear import residuals

SCREENED_GENES, REFITTED_CELLS = 1000, 600_000
BEYOND_CHANCE = 0.01
FEWEST_FINDINGS = 3
WORTH_A_HINT = 1.2  # times the findings


class Trial:
    def __init__(self, fit: Fit, question: Question) -> None:
        self.question, self.count = question, len(fit.samples)
        self.declared = question.adjusting({}, HIDDEN)  # hidden factors absorb subjects, and make them no replicates
        self.every = int(np.clip(fit.values.size // REFITTED_CELLS, 1, max(len(fit.values) // SCREENED_GENES, 1)))
        some = slice(None, None, self.every)
        weights = None if fit.weights is None else fit.weights[some]
        self.fit = Fit(
            fit.genes.take(np.arange(len(fit.values))[some]), fit.values[some], fit.design, weights, trend=fit.trend
        )

    def explained(self, columns: Array, *, declared: bool = False) -> float:
        """The columns' share of the residuals for each degree of freedom, or 0 if chance could give as much.

        Chance is a random direction among the residuals, so genes that move together count as one. The `declared`
        model has no hidden factors.
        """
        design = (self.declared if declared else self.question).design
        directions = basis(beyond(columns, design.matrix))
        used, free = directions.shape[1], design.residual_df
        if not 0 < used < free:
            return 0.0
        rest, evenness = (
            self._residuals(self.declared) if declared and HIDDEN in self.question.design.terms else self._usual
        )
        mean = used / free
        variance = max(2 * mean * (1 - mean) * (free * evenness - 1) / ((free - 1) * (free + 2)), 1e-12)
        share, size = min(float(((rest @ directions) ** 2).sum()), 1.0), max(mean * (1 - mean) / variance - 1, 1e-3)
        # A handful of samples cannot reach any small p-value, so there a doubled variance is enough.
        stands_out = special.betainc((1 - mean) * size, mean * size, 1 - share) < BEYOND_CHANCE
        doubled = free <= 4 and share / used > 2 * (1 - share) / (free - used)
        return share / used if stands_out or doubled else 0.0

    def _residuals(self, question: Question) -> tuple[Array, float]:
        """With the same sum of squares in every gene, and 1 in all; and the sum of their squared eigenvalues."""
        values = self.fit.values
        rest = residuals(values[:: len(values) // SCREENED_GENES + 1], question.design)
        rest /= np.linalg.norm(rest, axis=1, keepdims=True) + 1e-100
        rest /= np.linalg.norm(rest) + 1e-100
        return rest, float(((rest.T @ rest if len(rest) > self.count else rest @ rest.T) ** 2).sum())

    @cached_property
    def _usual(self) -> tuple[Array, float]:
        return self._residuals(self.question)

    def findings(self, question: Question, pools: Array | None = None) -> int | None:
        """About how many there would be. None if the question could not be answered."""
        if question.confounded or question.design.residual_df < 1:
            return None
        fit = replace(self.fit, design=question.design)
        if pools is not None and pools.max() + 1 < self.count:
            weights = None if fit.weights is None else level_means(fit.weights, pools)
            fit = replace(fit, values=level_means(fit.values, pools), weights=weights)
        if fit.design.correlation == 0:
            correlation = consensus_correlation(fit.values[::20], None, question)
            question = replace(question, design=replace(fit.design, correlation=correlation))
        with notes_into(None):
            return int(differential_expression(replace(fit, design=question.design), question).found.sum()) * self.every

    @cached_property
    def now(self) -> int:
        return self.findings(self.question) or 0

    def gains(self, after: int) -> bool:
        return after >= max(WORTH_A_HINT * self.now, self.now + FEWEST_FINDINGS)

    def loses(self, after: int) -> bool:
        return self.now >= FEWEST_FINDINGS and after < self.now / 2
