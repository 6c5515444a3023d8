"""The paper's further analyses of miRNA expression."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from genesift.compute import Array, generator, spread
from genesift.messages import note
from genesift.methods.mirna import MirnaData
from genesift.methods.mirna.transfer import normal_scores
from genesift.model import GeneSets, Outcome, Targets
from genesift.stats.hypergeometric import log_upper_tails
from genesift.stats.logistic import fit_logistic
from genesift.stats.pvalues import ALPHA, adjust, best_first, from_log, tiers


def _corrected(log_p: Array) -> Array:
    return adjust(from_log(log_p), any_dependence=True)


def mirna_level(data: MirnaData) -> pd.DataFrame:
    """The same model on miRNAs, each of which belongs to the sets of its targets."""
    members = (data.sets.members @ data.targets.weights.T.astype(bool)).tocsr()
    sets = replace(data.sets, genes=data.targets.mirnas, members=members)
    testable = (sets.sizes >= 2) & (sets.sizes <= len(sets.genes) - 2)
    note(f"miRNA-level model: {(~testable).sum():,} sets that nearly all or no miRNAs target were left untested.")
    sets = sets.take(np.flatnonzero(testable))
    if not len(sets):
        return sets.frame(lor=0.0, pvalue=0.0, padj=0.0, tier=tiers(None, np.zeros(0, dtype=bool)))
    model = fit_logistic(normal_scores(data.index[None]).T, sets.members)
    log_p = model.log_p[:, 0]
    table = sets.frame(lor=model.slopes[:, 0], pvalue=from_log(log_p), padj=_corrected(log_p))
    return best_first(table.assign(tier=tiers(None, table["padj"].to_numpy() < ALPHA)), log_p)


def _pattern(signs: Array, words: tuple[tuple[str, str], tuple[str, str]]) -> str:
    """Name the significant signs of x, y and their product. `words` says what low and high mean for x and y."""
    x, y, both = map(int, signs)
    if both and not (x and y):  # the product then gives the sign of the other index
        if not x and not y:
            return f"two halves: {words[0][1]} and {words[1][both > 0]}, or {words[0][0]} and {words[1][both < 0]}"
        x, y = x or y * both, y or x * both
    named = " and ".join(word[sign > 0] for word, sign in zip(words, (x, y)) if sign)
    return named + (", in the same genes" if both and both == x * y else "")


def two_index(
    first: Array, second: Array, sets: GeneSets, words: tuple[tuple[str, str], tuple[str, str]]
) -> pd.DataFrame:
    """Membership on two scores and their product (Montaner and Dopazo 2010). The p-values compare genes only."""
    model = fit_logistic(np.column_stack([first, second, first * second]), sets.members)
    padj = np.column_stack([_corrected(column) for column in model.log_p.T])
    columns = {"lor": model.slopes, "p": from_log(model.log_p), "padj": padj}
    table = sets.frame(
        **{f"{name}_{axis}": v[:, i] for name, v in columns.items() for i, axis in enumerate(("x", "y", "xy"))}
    )
    table["pattern"] = [_pattern(signs, words) for signs in np.sign(model.slopes) * (padj < ALPHA)]
    table = table.assign(separated=model.separated, tier=tiers(None, padj.min(axis=1) < ALPHA))
    return best_first(table, -(padj < ALPHA).sum(axis=1), model.log_p.sum(axis=1))


def direction_counts(data: MirnaData, mirnas: pd.DataFrame, sets: pd.DataFrame) -> pd.DataFrame:
    """How many miRNAs changed, how many genes those target, and how many sets pass, each way."""
    changed = mirnas["padj"].to_numpy() < ALPHA
    sides = (np.sign(mirnas["index"].to_numpy()) == sign for sign in (1, -1))
    up, down = (changed & side for side in sides)
    targeted = [data.targets.weights.T @ np.isin(data.targets.mirnas, mirnas["mirna"][side]) > 0 for side in (up, down)]
    passing = np.sign(sets["lor"].to_numpy()) * (sets["padj"].to_numpy() < ALPHA)
    rows = [
        ("miRNAs", up.sum(), down.sum(), 0, (~changed).sum()),
        (
            "targeted genes",
            *(
                (a & b).sum()
                for a, b in ((targeted[0], ~targeted[1]), (~targeted[0], targeted[1]), targeted, ~np.array(targeted))
            ),
        ),
        ("sets", (passing > 0).sum(), (passing < 0).sum(), 0, (passing == 0).sum()),
    ]
    return pd.DataFrame(rows, columns=["counted", "in_cases", "in_controls", "both", "neither"])


def known_among_hits(sets: GeneSets, hit: Array, known: Array) -> pd.DataFrame:
    """Whether the hit sets hold known genes more often than the others. Masks are over sets and over genes."""
    covered, annotated = sets.members.T @ hit, sets.members.T @ np.ones(len(sets), dtype=bool)
    rows = []
    for unit, chosen, marked in (("sets", hit, sets.members @ known), ("genes", covered[annotated], known[annotated])):
        overlap = np.array([(chosen & marked).sum()])
        log_p = log_upper_tails(overlap, np.array([marked.sum()]), int(chosen.sum()), len(chosen))
        rows.append((unit, chosen.sum(), overlap[0], chosen.sum() * marked.mean(), from_log(log_p)[0]))
    return pd.DataFrame(rows, columns=["counted", "hits", "known", "expected", "pvalue"])


def _shuffled_targets(shared: tuple[MirnaData, int], run: int) -> tuple[int, float, int]:
    data, seed = shared
    pairs = data.targets.weights.tocoo()
    genes = generator(seed, 8, run).permutation(pairs.col)
    targets = Targets.from_pairs(data.targets.mirnas, data.targets.genes, pairs.row, genes, pairs.data)
    log_p = fit_logistic(replace(data, targets=targets).gene_scores[:, None], data.sets.members).log_p[:, 0]
    return run + 1, float((log_p < np.log(ALPHA)).mean()), int((_corrected(log_p) < ALPHA).sum())


def type_one_check(data: MirnaData, runs: int, seed: int) -> pd.DataFrame:
    """What the paper's test finds when the gene column of the target table is shuffled."""
    rows = spread(_shuffled_targets, (data, seed), range(runs), "Shuffling targets")
    return pd.DataFrame(rows, columns=["run", "share_p_below_alpha", "sets_passing"])


def compare_studies(results: Mapping[str, pd.DataFrame]) -> Outcome:
    """Slopes of every set in every study, and the studies' correlations in the order of their clustering."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    slopes = pd.DataFrame({study: table.set_index("set")["lor"] for study, table in results.items()})
    correlation = slopes.corr().fillna(0)
    order = slopes.columns[
        leaves_list(linkage((1 - correlation.to_numpy())[np.triu_indices(len(results), 1)].clip(0), "average"))
    ]
    names = pd.concat(results.values()).drop_duplicates("set").set_index("set")["name"]
    table = pd.concat([names, slopes.mean(axis=1).rename("mean_lor"), slopes[order]], axis=1).reset_index(names="set")
    tables = {
        "mirna_studies": best_first(table, -table["mean_lor"].abs().to_numpy()),
        "mirna_study_correlation": correlation.loc[order, order].reset_index(names="study"),
    }
    return Outcome(tables)
