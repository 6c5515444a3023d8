"""Differential expression: the moderated t or F of each gene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import InputError, counted, note
from genesift.methods.normalize import per_million
from genesift.model import Expression, Fit, Genes, Question, Ranking
from genesift.model.design import basis
from genesift.model.expression import positions
from genesift.model.ranking import findings
from genesift.stats.linear import (
    CAUTIOUS_PRIOR_DF,
    Estimates,
    estimate,
    excess_kurtosis,
    moderated,
    profiles,
    row_means,
)
from genesift.stats.pvalues import adjust, best_first, from_log, p_columns

PAPER_MIN_TPM = 1e-6
NEAR_CORRELATION = 0.1
TAIL_FACTOR = 0.75  # 1/6 would match the mean gene, and false findings come from the worst
HEAVIEST = 1 / 3  # beyond this, a clear change in three samples could not pass


@dataclass(frozen=True, eq=False)
class Changes:
    """One row per gene. `log_p` is NaN where there is no test."""

    genes: Genes
    log2fc: Array
    mean: Array
    stat: Array
    log_p: Array
    log_p_cautious: Array | None = None
    se: Array | None = None
    df: Array | None = None
    pattern: Array | None = None
    signed: bool = True

    @cached_property
    def _tests(self) -> dict[str, Array]:
        p = np.full(len(self.stat), np.nan) if self.log_p_cautious is None else from_log(self.log_p_cautious)
        return {**p_columns(self.log_p), "p_cautious": p, "padj_cautious": adjust(p)}

    @property
    def found(self) -> Array:
        return findings(self._tests["padj"], None if self.log_p_cautious is None else self._tests["padj_cautious"])

    def table(self) -> pd.DataFrame:
        table = self.genes.frame(log2fc=self.log2fc, mean_expr=self.mean, stat=self.stat, **self._tests)
        words = np.array(["no", "down", "up", "changed"], dtype=object)
        table["se"] = np.nan if self.se is None else self.se
        table["finding"] = words[self.found * (1 + (self.log2fc > 0) if self.signed else 3)]
        return best_first(table if self.pattern is None else table.assign(pattern=self.pattern), -np.abs(self.stat))

    def ranking(self) -> Ranking:
        names = ["pvalue", "padj", *["padj_cautious"] * (self.log_p_cautious is not None)]
        tests = {name: self._tests[name] for name in names if np.isfinite(self.log_p).any()}
        columns = {"log2fc": self.log2fc, "se": self.se, "pattern": self.pattern, **tests}
        return Ranking.sorted(self.genes, self.stat if self.signed else self.stat**0.5, signed=self.signed, **columns)


def _correlations(question: Question, weights: Array) -> Array:
    """Of the tested coefficients, where the samples have these weights."""
    tested, nuisance = question.tested * weights[:, None] ** 0.5, basis(question.nuisance * weights[:, None] ** 0.5)
    covariance = np.linalg.pinv(tested.T @ (tested - nuisance @ (nuisance.T @ tested)), 1e-10)
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)) + 1e-100)


def _as_limma(found: Estimates, fit: Fit, question: Question) -> Estimates:
    """limma joins a gene's t values to an F as if they correlated as they would without weights.

    Its numbers are kept where that is nearly so. Where groups differ in depth or spread, it would mislead.
    """
    plain = fit.design.spreads is None and fit.design.correlation is None and (found.tested_df == question.df).all()
    if question.signed or fit.weights is None or not plain or not found.effect.size:
        return found
    unweighted = _correlations(question, np.ones(len(fit.samples)))
    faint = fit.weights[np.argsort(fit.weights[:, 0])[: len(fit.weights) // 4 + 1]].mean(axis=0, dtype=float)
    if np.abs(_correlations(question, faint) - unweighted).max() > NEAR_CORRELATION:
        return found
    z = found.effect * np.sqrt(found.information)
    return found._replace(explained=(z * (np.linalg.inv(unweighted) @ z)).sum(axis=0))


def steps(means: Array, question: Question) -> Array:
    """Each level's change from the first. In an interaction, that beyond what the two changes give alone."""
    if question.kind != "interaction":
        return means - means[:, :1]
    parts = np.array([level.rpartition(", ") for level in question.levels], dtype=object)
    by_first = positions(parts[:, 0] + ", " + parts[0, 2], question.levels)
    by_second = positions(parts[0, 0] + ", " + parts[:, 2], question.levels)
    return (means - means[:, by_first] - means[:, by_second] + means[:, :1]) * (np.minimum(by_first, by_second) >= 0)


def differential_expression(fit: Fit, question: Question, *, by_fold_change: bool = False) -> Changes:
    """Ask the question of every gene. `by_fold_change` ranks by log2 fold change, and so needs no replicates.

    After an F, a gene's fold change is its largest change from the first level.
    """
    question.require_estimable(replicates=not by_fold_change)
    mean, design = row_means(fit.values), fit.design
    trend = mean if fit.trend else None
    found = own = estimate(fit.values, question, fit.weights, pooled=True)
    if design.spreads is not None or design.correlation is not None:
        own = estimate(fit.values, question, fit.weights)
    if design.optimism > 1:
        own = own._replace(variance=own.variance * design.optimism**0.5)  # less than for sets, whose noise is shared
    tests, log2fc = moderated(_as_limma(found, fit, question), trend), found.effect
    unchanged = own is found and question.signed and (tests.df - found.df).max() < CAUTIOUS_PRIOR_DF
    heavier = 0.0
    if (lopsided := question.lopsidedness) > 1e-6:  # the mean of a few samples keeps the tail of their noise
        heavier = lopsided * min(TAIL_FACTOR * excess_kurtosis(fit.values, design, fit.weights), HEAVIEST)
    wary = tests if unchanged and not heavier else moderated(own, trend, CAUTIOUS_PRIOR_DF, heavier=heavier)
    if not question.signed:
        changes = steps(profiles(fit.values, question), question)
        log2fc = changes[np.arange(len(changes)), np.abs(changes).argmax(axis=1)]
        tests = tests._replace(se=np.abs(log2fc) / np.sqrt(np.maximum(tests.stat, 1e-12)))
    stat = log2fc if by_fold_change else tests.stat
    tested = (found.tested_df > 0) & np.isfinite(stat)
    if gaps := (found.df < design.residual_df).sum():
        note(f"{counted(gaps, 'gene')} with missing values fitted on the samples that have one.")
    if not tested.any():
        raise InputError("No gene has values in both groups. Check the matrix for empty cells.")
    if not tested.all():
        note(f"{counted((~tested).sum(), 'gene')} left untested for lack of values in a group.")
    columns = {"log2fc": log2fc, "mean": mean, "stat": stat, "log_p": tests.log_p}
    columns |= {"log_p_cautious": np.maximum(tests.log_p, wary.log_p), "se": tests.se, "df": tests.df}
    kept = {name: column[tested] for name, column in columns.items()}
    return Changes(fit.genes.take(tested), signed=question.signed or by_fold_change, **kept)


def _replicate_pairs(question: Question, sheet_order: Array) -> list[tuple[Array, Array]]:
    if question.strata.any():
        blocks = (question.strata == level for level in np.unique(question.strata))
        pairs = [
            (np.flatnonzero(block & question.is_case), np.flatnonzero(block & ~question.is_case)) for block in blocks
        ]
        return [(case, control) for case, control in pairs if len(case) and len(control)]
    order = np.argsort(positions(question.design.samples, sheet_order), kind="stable")
    return list(zip(order[question.is_case[order], None], order[~question.is_case[order], None]))


def ratio_of_means(expression: Expression, question: Question, sheet_order: Array, tests: Changes | None) -> Changes:
    """The log2 ratio of mean TPM, for genes that move the same way in every replicate pair.

    `tests` lends its p-values, since the paper has none.
    """
    if expression.scale == "counts" and expression.lengths is None:
        note("Without --lengths, the paper's ranking uses CPM in place of TPM.")
    tpm = per_million(expression)
    measured = (tpm >= PAPER_MIN_TPM).all(axis=1)
    pairs = _replicate_pairs(question, sheet_order)
    signs = np.array([np.sign(tpm[:, case].mean(axis=1) - tpm[:, control].mean(axis=1)) for case, control in pairs])
    keep = measured & (np.abs(signs.sum(axis=0)) == len(pairs))
    note(
        f"The paper's ranking dropped {counted((~measured).sum(), 'gene')} under {PAPER_MIN_TPM:g} TPM in a sample, "
        f"and {(measured & ~keep).sum():,} whose sign differs among {counted(len(pairs), 'replicate pair')}."
    )
    if keep.sum() < 2:
        raise InputError("No genes move the same way in every replicate pair, as --paper asks. Run without --paper.")
    tpm, genes = tpm[keep], expression.genes.take(keep)
    log2fc = np.log2(tpm[:, question.is_case].mean(axis=1) / tpm[:, ~question.is_case].mean(axis=1))
    log_p = np.append(tests.log_p, np.nan)[positions(genes.ids, tests.genes.ids)] if tests else np.nan * log2fc
    return Changes(genes, log2fc, np.log2(tpm + 1).mean(axis=1), log2fc, log_p)
