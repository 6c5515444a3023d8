"""Does a ranking find known genes, beyond what picking highly expressed genes would?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.stats.hypergeometric import log_factorials
from genesift.stats.matched import log_matched_tail, strata
from genesift.stats.pvalues import from_log
from genesift.stats.two_sample import student_t

PAPER_THRESHOLDS = [(fdr, change) for fdr in (0.05, 0.01) for change in (0.0, 0.5, 1.0, 1.5)]
EXPRESSION_STRATA = 50
REDUNDANCY_GENES = 30
REDUNDANT = 0.75
DE = "DE"


def enrichment_ratio(hits: float, listed: int, known: int, total: int) -> float:
    return (hits / listed) / (known / total)


def threshold_lists(padj: Array, log2fc: Array) -> dict[str, Array]:
    """The differentially expressed genes at each of the paper's eight thresholds."""
    return {
        f"FDR < {fdr}" + (f", |log2FC| > {change:g}" if change else ""): np.flatnonzero(
            (padj < fdr) & (np.abs(log2fc) > change)
        )
        for fdr, change in PAPER_THRESHOLDS
    }


def validate(
    de_lists: Mapping[str, Array], orders: Mapping[str, Array], known: Array, mean_expr: Array
) -> pd.DataFrame:
    """Compare each DE list with as many genes from the top of each order.

    Lists and orders hold places among the genes, of which `known` is a mask. The baseline is the ratio
    that random genes with the same mean expression have, and `pvalue` tests against those.
    """
    level = strata(mean_expr, max(20, len(known) // EXPRESSION_STRATA))
    totals, marked = np.bincount(level), np.bincount(level, known).astype(np.int64)
    log_factorial, rows = log_factorials(len(known)), []
    for threshold, de_list in de_lists.items():
        lists = {name: order[: len(de_list)] for name, order in orders.items()} | {DE: de_list}
        for method, genes in lists.items() if len(de_list) else ():
            drawn, hits = np.bincount(level[genes], minlength=len(totals)), int(known[genes].sum())
            ratio, baseline = (
                enrichment_ratio(n, len(genes), known.sum(), len(known))
                for n in (hits, float(drawn @ (marked / totals)))
            )
            p = from_log(np.array(log_matched_tail(hits, marked, drawn, totals, log_factorial)))
            rows.append((threshold, method, len(genes), hits, ratio, baseline, float(p)))
    return pd.DataFrame(rows, columns=["threshold", "method", "genes", "known", "ratio", "matched_ratio", "pvalue"])


def _redundancy(log_values: Array) -> dict[str, float]:
    r = pd.DataFrame(log_values.T).corr().abs().to_numpy()[np.triu_indices(len(log_values), 1)]
    r = r[np.isfinite(r)]
    return {"top_mean_abs_r": r.mean(), "top_share_redundant": (r > REDUNDANT).mean()} if len(r) else {}


def summarise(ratios: pd.DataFrame, orders: Mapping[str, Array], log_values: Array) -> pd.DataFrame:
    """Per method: its mean ratio, the paper's t-test of its ratios against DE's, and how alike its top genes are."""
    rows = []
    for method, order in orders.items():
        own, theirs = (ratios[ratios["method"] == name] for name in (method, DE))
        t, p = (
            student_t(own["ratio"].to_numpy(float), theirs["ratio"].to_numpy(float))
            if method != DE
            else (np.nan, np.nan)
        )
        means = {"mean_ratio": own["ratio"].mean(), "mean_matched_ratio": own["matched_ratio"].mean()}
        rows.append(
            {"method": method, **means, "t_against_de": t, "p_against_de": p}
            | _redundancy(log_values[order[:REDUNDANCY_GENES]])
        )
    return pd.DataFrame(rows)
