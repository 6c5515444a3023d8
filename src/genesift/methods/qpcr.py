"""Relative expression by 2^-ddCt (Livak and Schmittgen 2001), and its agreement with sequencing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.messages import InputError, listing, note, warn
from genesift.model import Outcome, Question
from genesift.stats.linear import estimate
from genesift.stats.pvalues import ALPHA, adjust, best_first, from_log, log_t_two_sided

DISCORDANT_CYCLES = 1.0
LAST_CYCLE = 40.0  # of a usual run
EMPTY_CYCLES = 8.0  # later than the usual reference Ct: under 1/250 of the template
DRIFT_CYCLES = 0.6  # 1.5-fold


def _tested(log2_values: Array, question: Question) -> tuple[Array, Array, Array]:
    """Each row's effect, t and p-value. NaN where there is none."""
    model = estimate(log2_values, question)
    estimable = model.information > 0
    tested = estimable & (model.df > 0) & (model.variance > 1e-20)
    t = np.where(tested, model.effect * np.sqrt(model.information / np.where(tested, model.variance, 1)), np.nan)
    return np.where(estimable, model.effect, np.nan), t, from_log(log_t_two_sided(t, np.maximum(model.df, 1)))


def _steady(references: pd.DataFrame, question: Question) -> pd.DataFrame:
    """Those that keep their distance between the groups. Of two that do not, either could be at fault."""
    while len(references) > 1:
        others = (references.sum(skipna=False) - references) / (len(references) - 1)
        drift, _, p = _tested((others - references).to_numpy(float), question)
        worst = np.argmax(np.nan_to_num(np.abs(drift)))
        if not (abs(drift[worst]) >= DRIFT_CYCLES and p[worst] < ALPHA):
            break
        size = f"{2 ** abs(drift[worst]):.1f}-fold"
        if len(references) == 2:
            raise InputError(
                f"The reference genes {' and '.join(references.index)} move {size} apart between the groups, so one "
                "of them responds, and every fold change depends on which. Give only the steady one as --reference."
            )
        warn(f"The reference gene {references.index[worst]} moves {size} against the others, and was not used.")
        references = references.drop(index=references.index[worst])
    return references


def _delta_cts(wells: pd.DataFrame, references: Sequence[str], question: Question) -> tuple[pd.DataFrame, Array]:
    """Genes x samples, and where a gene was detected. Technical replicates are averaged first."""
    by_sample, shape = wells.groupby(["gene", "sample"], sort=False), (wells["gene"].unique(), question.design.samples)
    replicates = by_sample["ct"]
    cts = replicates.mean().unstack().reindex(index=shape[0], columns=shape[1])
    absent = cts.isna() & by_sample["undetermined"].sum().unstack().reindex(index=shape[0], columns=shape[1]).gt(0)
    if len(wide := (replicates.max() - replicates.min()).loc[lambda spread: spread > DISCORDANT_CYCLES]):
        places = listing(f"{gene} in {sample}" for gene, sample in wide.index)
        warn(f"Technical replicates differ by more than {DISCORDANT_CYCLES:g} cycle for {places}.")
    names = {gene.casefold(): gene for gene in cts.index}
    if unknown := [gene for gene in references if gene.casefold() not in names]:
        raise InputError(
            f"--reference {listing(unknown)} is not in the Ct table. Choose from: {listing(cts.index, 20)}."
        )
    references = list({names[gene.casefold()] for gene in references})
    if len(references) == len(cts):
        raise InputError("The Ct table holds only reference genes. Add the genes to be tested.")
    own = cts.loc[sorted(references)]
    baseline = _steady(own.mask(own.gt(own.median(axis=1) + EMPTY_CYCLES, axis=0)), question).mean(skipna=False)
    if len(empty := baseline.index[baseline.isna()]):
        warn(f"A reference gene has no Ct in {listing(empty)}, or a very late one, so those samples were left out.")
    cts, absent = cts.drop(index=references), absent.drop(index=references)
    absent.loc[cts.isna().all(axis=1)] = False
    last = max(LAST_CYCLE, wells["ct"].max())
    if absent.any(axis=None):
        note(
            f"Where {listing(cts.index[absent.any(axis=1)])} went undetected in a sample, its Ct counts as {last:g}. "
            "The size of such a change is rough."
        )
    return cts.mask(absent, last) - baseline, (cts - baseline).notna().to_numpy()


def qpcr(wells: pd.DataFrame, references: Sequence[str], question: Question) -> Outcome:
    """A t-test on dCt, within blocks where there are any. Leaving out the samples that lack a gene would raise it."""
    wells = wells[wells["sample"].isin(question.design.samples)]
    question.require_estimable(replicates=False)
    delta, detected = _delta_cts(wells, references, question)
    undetermined = wells.groupby("gene")["undetermined"].sum()
    log2fc, t, p = _tested(-delta.to_numpy(float), question)
    if np.isnan(t).any():
        warn(f"No test for {listing(delta.index[np.isnan(t)])}: it takes a Ct, and biological replicates.")
    relative = 2 ** -delta.sub(delta.loc[:, ~question.is_case].mean(axis=1), axis=0)
    table = pd.DataFrame(
        {"gene": delta.index, "fold_change": 2**log2fc, "log2fc": log2fc, "stat": t, "pvalue": p, "padj": adjust(p)}
    )
    for name, group in (("case", question.is_case), ("control", ~question.is_case)):
        table[f"mean_{name}"] = relative.loc[:, group].mean(axis=1).to_numpy()
        table[f"sd_{name}"] = relative.loc[:, group].std(axis=1).to_numpy()
        table[f"n_{name}"] = detected[:, group].sum(axis=1)
    table["undetermined"] = undetermined.reindex(delta.index).to_numpy(np.int64)
    by_sample = pd.DataFrame(
        {
            "gene": np.repeat(delta.index.to_numpy(object), delta.shape[1]),
            "sample": np.tile(question.design.samples, len(delta)),
            "group": np.tile(question.labels, len(delta)),
            "delta_ct": delta.to_numpy().ravel(),
            "relative": relative.to_numpy().ravel(),
        }
    )
    return Outcome({"qpcr": best_first(table, p), "qpcr_samples": by_sample})


def with_sequencing(table: pd.DataFrame, log2fc: Array) -> pd.DataFrame:
    """Add each gene's fold change from sequencing, and whether the two have the same sign."""
    product = table["log2fc"].to_numpy() * log2fc
    return table.assign(
        seq_log2fc=log2fc, agrees=np.where(np.isnan(product), "", np.where(product > 0, "yes", "no")).astype(object)
    )
