"""Differential expression with differential co-expression (Lui et al. 2015), on every gene."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from genesift.compute import CELLS_AT_ONCE, Array, slices, spread
from genesift.messages import InputError, counted, listing, note
from genesift.methods.dedc.best_sets import Membership, best_sets, rank_sets, set_columns
from genesift.methods.dedc.groups import NO_SURFACE, Groups, effective_sizes, require_correlatable, require_genes
from genesift.methods.dedc.nulls import permutation_pvalues
from genesift.methods.dedc.thresholds import INDEX_MASK, best_tables, fisher_difference
from genesift.model import Fit, Genes, GeneSets, Outcome, Question
from genesift.model.expression import positions
from genesift.stats.pvalues import ALPHA, adjust, best_first, from_log, in_tier, tiers

SHOWN_GENES = 10
SHOWN_PARTNERS = 25
FALLBACK_GENES = 100


def _usable(fit: Fit, question: Question, most: int | None, show: Sequence[str]) -> tuple[Genes, Array]:
    require_correlatable(question)
    complete = np.flatnonzero(~np.isnan(fit.values).any(axis=1))
    at_once = CELLS_AT_ONCE // len(fit.samples)
    pieces = [complete[piece] for piece in slices(len(complete), at_once)]
    rows = np.concatenate([complete[:0], *(own[Groups.of(fit.values[own], question).varies] for own in pieces)])
    for dropped, why in (
        (len(fit.genes) - len(complete), "with missing values"),
        (len(complete) - len(rows), "constant in a group"),
    ):
        if dropped:
            note(f"Co-expression: {counted(dropped, 'gene')} {why} dropped.")
    require_genes(len(rows))
    if most and len(rows) > most:
        variance = np.concatenate([fit.values[rows[piece]].var(axis=1) for piece in slices(len(rows), at_once)])
        rows = np.sort(rows[np.lexsort((-variance, ~np.isin(fit.genes.labels[rows], show)))[:most]])
        note(f"The paper's co-expression test took the {most:,} most variable genes. genesift dedc takes all.")
    return fit.genes.take(rows), fit.values[rows]


def _block(shared: tuple[Groups, Membership | None], rows: slice) -> Array:
    groups, membership = shared
    keys = groups.sorted_keys(rows)
    tables = best_tables(keys, groups.high_de, NO_SURFACE)
    cut = fisher_difference(keys[np.arange(len(keys)), -tables[:, 2].astype(int)])
    return np.column_stack([tables, cut, *([best_sets(keys, tables, *membership)] if membership else [])])


def _log_fdr(log_p: Array, *, monotone: bool) -> Array:
    """p m / rank, in logs. The original takes no running minimum."""
    order = np.argsort(log_p, kind="stable")
    rank = np.searchsorted(log_p[order], log_p[order] + (1e-9 if monotone else -1e-9)) + (not monotone)
    scaled, adjusted = np.minimum(log_p[order] + np.log(len(log_p) / rank), 0), np.empty(len(log_p))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1] if monotone else scaled
    return adjusted


def _partners(
    groups: Groups, genes: Genes, row: int, result: pd.Series, members: Array, z_scale: float
) -> pd.DataFrame:
    keys, surface = groups.sorted_keys(np.array([row])), np.full(len(genes), np.nan)
    best_tables(keys, groups.high_de, surface)
    index = (keys[0, ::-1] & INDEX_MASK).astype(int)
    high_dc = np.arange(len(genes)) < result["hdc_hde"] + result["hdc_lde"]
    high_de = index < result["hdc_hde"] + result["ldc_hde"]
    columns = {
        "gene": genes.labels[row],
        "partner": genes.labels[index],
        "partition": np.array(["ldc_lde", "ldc_hde", "hdc_lde", "hdc_hde"], dtype=object)[2 * high_dc + high_de],
        "t": groups.t[index],
        "z": fisher_difference(keys[0, ::-1]) / z_scale,
        "r_case": (groups.case @ groups.case[row])[index],
        "r_control": (groups.control @ groups.control[row])[index],
        "chi2": surface[index],
        "in_best_set": np.isin(index, members),
    }
    return pd.DataFrame(columns)


def _summarised(table: pd.DataFrame, calibrated: bool, rewired: Sequence[str]) -> pd.DataFrame:
    """The genes over which sets are ranked."""
    passed = in_tier(table, 1 if calibrated else 2)
    if not passed.any() and (passed := table["gene"].isin(rewired).to_numpy()).any():
        note(f"No gene passes the paper's test, so its sets are summarised over {passed.sum():,} rewired genes.")
    elif not passed.any():
        passed = np.arange(len(table)) < max(FALLBACK_GENES, int(in_tier(table, 2).sum()))
        note(
            f"No gene passes the co-expression test, so sets are summarised over the {passed.sum():,} top-ranked genes."
        )
    return table[passed & (table["residual"] > 0)]


def dedc(
    fit: Fit,
    question: Question,
    sets: GeneSets | None,
    *,
    show: Sequence[str] = (),
    rewired: Sequence[str] = (),
    most: int | None = None,
    calibrated: bool = True,
    seed: int = 0,
) -> Outcome:
    """The paper's statistic for every gene, and the sets that the best genes choose.

    Parameters
    ----------
    show
        The labels of genes whose partners are listed in full.
    rewired
        The ids of the genes that sets are ranked over, if none passes this test.
    most
        Keep only so many genes, those that vary most. The labels play no part in that choice.
    """
    fit, question = fit.two_groups(question, "Co-expression")
    genes, values = _usable(fit, question, most, show)
    groups = Groups.of(values, question)
    genes, count = genes.take(groups.order), len(genes)
    asked = positions(np.array(show, dtype=object), genes.labels)
    if (asked < 0).any():
        raise InputError(
            f"--gene {listing(np.array(show)[asked < 0])}: too low or too constant to correlate. Choose another."
        )
    sets = sets.on(genes.labels) if sets is not None else None
    shared = (groups, Membership.of(sets) if sets is not None else None)
    found = np.vstack(spread(_block, shared, slices(count, groups.block_rows), "Co-expression"))
    chi2, (both, dc, de) = found[:, 0], found[:, 1:4].T.astype(np.int64)
    z_scale = float(np.sqrt(sum(1 / (size - 3) for size in effective_sizes(question))))

    log_chi2 = np.log(2) + log_ndtr(-np.sqrt(chi2))
    padj_paper = from_log(_log_fdr(np.minimum(log_chi2 + np.log(count), 0), monotone=False))
    if not calibrated:
        tests = {"pvalue": from_log(log_chi2), "padj": padj_paper, "log10_pvalue": log_chi2 / np.log(10)}
    else:
        p_labels, p_own = permutation_pvalues(chi2, values, question, groups, seed)
        pvalue = np.maximum(p_labels, p_own)
        tests = {
            "pvalue": pvalue,
            "padj": adjust(pvalue),
            "p_labels": p_labels,
            "p_own": p_own,
            "padj_paper": padj_paper,
        }
    table = genes.frame(
        t=groups.t,
        t_threshold=np.where(chi2 > 0, np.abs(groups.t)[de - 1], np.nan),
        z_threshold=np.where(chi2 > 0, found[:, 4] / z_scale, np.nan),
        chi2=chi2,
        residual=np.sign(both * count - dc * de) * np.sqrt(chi2),
        **tests,
        tier=tiers(tests["padj"] < ALPHA if calibrated else None, padj_paper < ALPHA),
        **{"hdc_hde": both, "hdc_lde": dc - both, "ldc_hde": de - both, "ldc_lde": count - dc - de + both},
        expected_hdc_hde=dc * de / count,
        **(
            set_columns(found[:, 5:], sets, lambda p: _log_fdr(p, monotone=calibrated))
            if sets is not None
            else {"best_set": ""}
        ),
    )
    table = best_first(table.assign(label=genes.labels, row=np.arange(count)), -chi2)

    def partners(result: pd.Series) -> pd.DataFrame:
        members: Array | list[int] = (
            sets.of(int(np.argmax(sets.ids == result["best_set"]))) if sets is not None and result["best_set"] else []
        )
        return _partners(groups, genes, result["row"], result, np.array(members), z_scale)

    requested = [partners(result) for _, result in table[table["row"].isin(asked)].iterrows()]
    top = [partners(result) for _, result in table.head(SHOWN_GENES).iterrows() if result["row"] not in asked]
    brief = [part[(part["partition"] == "hdc_hde") | (part.index < SHOWN_PARTNERS)] for part in top]
    tables = {
        "dedc_genes": table.drop(columns=["label", "row"]),
        "dedc_partners": pd.concat(requested + brief, ignore_index=True),
    }
    if sets is not None:
        tables["dedc_sets"] = rank_sets(_summarised(table, calibrated, rewired), sets)
    with_set = [part for part in top if part["in_best_set"].any()]
    return Outcome(
        tables, {"dedc_focus": (requested + with_set + top)[0]}, facts={"dedc": {"asked": list(genes.ids[asked])}}
    )
