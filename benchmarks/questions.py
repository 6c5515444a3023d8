"""Null and planted trials of designs beyond two groups, drivers, "specific", rewiring and miRNA pairs."""

from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

import genesift
from benchmarks import real, simulated
from benchmarks.calibration import ALPHA, PLAIN, Answer, Check, _answer, _cautious, _real, _sets, _targets
from genesift.io.regulons import read_regulons

SHEET = pd.DataFrame({"sample": simulated.genes(24, "s"), "group": np.repeat(list("abc"), 8)}).assign(
    day=np.repeat([0, 1, 2, 4, 7, 10], 4), strain=["ko", "wt"] * 12, mouse=np.repeat(simulated.genes(12, "m"), 2)
)
IN_B, IS_KO = SHEET["group"].eq("b").to_numpy(), SHEET["strain"].eq("ko").to_numpy()
# The options of each question, and the shape over the samples of a change that it should find.
QUESTIONS = {
    "levels": ({"test": "group"}, IN_B),
    "slope": ({"test": "day"}, SHEET["day"].to_numpy() / 10),
    "spline": ({"test": "bs(day, df=3)"}, np.sin(SHEET["day"].to_numpy() / 3.2)),
    "interaction": ({"design": "~ group * strain", "test": "group:strain"}, 1.5 * (IN_B & IS_KO)),
    "arithmetic": ({"contrast": "group: b - (a + c) / 2"}, IN_B),
    "nested subjects": ({"contrast": "group:b:a", "subject": "mouse"}, 1.5 * IN_B),
    "repeated subjects": ({"contrast": "strain:ko:wt", "subject": "mouse"}, IS_KO),
    "hidden batches": ({"contrast": "strain:ko:wt", "hidden": "auto"}, IS_KO),
}
LOPSIDED = {
    "3 against 9": [1] * 3 + [0] * 9,
    "3 against 25": [1] * 3 + [0] * 25,
    "three each at doses 0, 1, 10 and 100": [0, 1, 10, 100] * 3,
}


def designed(name, uneven, shift, seed):
    """Log values. With `uneven`, the last group varies twice as widely."""
    (options, shape), rng = QUESTIONS[name], np.random.default_rng(seed)
    matrix = simulated.study(2000, 12, 12, seed, counts=False)[0]
    level = rng.normal(7, 1.5, (2000, 1))
    noise = matrix.to_numpy() - matrix.to_numpy().mean(axis=1, keepdims=True) + rng.normal(0, 0.07, (2000, 1))
    values = level + noise * np.where(uneven & SHEET["group"].eq("c"), 2, 1)
    if "subject" in options:
        values += np.repeat(rng.normal(0, 0.4, (2000, 12)), 2, axis=1)
    if "hidden" in options:
        values += rng.normal(0, 0.5, (2000, 2)) @ rng.normal(size=(2, 24))
    if name == "interaction":  # each factor alone may act
        values += rng.normal(0, 0.5, (2000, 2)) @ np.array([IN_B, IS_KO])
    values[: simulated.MODULE] += shift * shape
    sheet = SHEET[["sample", *(column for column in SHEET if column in str(options))]]
    matrix = pd.DataFrame(values, matrix.index, matrix.columns)
    result = genesift.gsea(matrix, samples=sheet, **options, sets=_sets(), seed=seed, **PLAIN)
    return {
        "DE, cautious": _answer(
            _cautious(result.de), "gene", matrix.index[: simulated.MODULE * bool(shift)], "p_limma"
        ),
        "GSEA": _answer(result.gsea, "set", ["set0"] * bool(shift), "p_genes"),
    }


def split_plot(question, shift, seed):
    """Two strains of six mice at three times, in one column. A sixth of the genes vary mostly between the mice."""
    rng, mouse, genes = np.random.default_rng(seed), np.repeat(np.arange(12), 3), simulated.genes(2000)
    cells = [f"{'wt' if number < 6 else 'ko'}{place % 3}" for place, number in enumerate(mouse)]
    sheet = pd.DataFrame({"sample": simulated.genes(36, "s"), "cell": cells, "mouse": mouse})
    between = np.where(rng.random((2000, 1)) < 1 / 6, 0.9, 0.1)
    noise = between**0.5 * rng.normal(size=(2000, 12))[:, mouse] + (1 - between) ** 0.5 * rng.normal(size=(2000, 36))
    values = rng.normal(7, 1.5, (2000, 1)) + noise * np.sqrt(0.6 / rng.chisquare(6, (2000, 1)))
    values[: simulated.MODULE] += shift * sheet["cell"].eq("ko1").to_numpy()
    options = {"samples": sheet, "design": "~ cell", "subject": "mouse", **question}
    table = genesift.de(pd.DataFrame(values, genes, sheet["sample"].tolist()), **options, **PLAIN).de
    return {"DE, cautious": _answer(_cautious(table), "gene", genes[: simulated.MODULE * bool(shift)], "p_limma")}


def lopsided(study, doses, seed):
    """Tumours are given the doses at random."""
    matrix, sheet = _real(study)
    chosen = np.random.default_rng(seed).choice(sheet["sample"][sheet["group"] == "tumour"], len(doses), replace=False)
    table = genesift.de(
        matrix[chosen], samples=pd.DataFrame({"sample": chosen, "dose": doses}), test="dose", **PLAIN
    ).de
    return {"DE, cautious": _answer(_cautious(table), "gene", [], "p_limma")}


def specific(shift, seed):
    """200 genes change alike in two contrasts, near the edge of significance. 40 more change in one alone."""
    matrix = simulated.study(2000, 12, 12, seed, counts=False)[0]
    matrix.iloc[200:400, 8:] += 0.7 * np.resize([1, -1], (200, 1))
    matrix.iloc[:40] += shift * IN_B
    options = {"samples": SHEET[["sample", "group"]], "contrast": ["group:b:a", "group:c:a"]}
    table = genesift.de(matrix, **options, **PLAIN).genes_by_contrast
    hits = table["pattern"].isin(["specific", "opposite"]).to_numpy()
    planted = table["gene"].isin(matrix.index[: 40 * bool(shift)]).to_numpy()
    return {"Specific genes": Answer(table["padj_difference"].fillna(1).to_numpy(), hits, planted=planted)}


def rewiring(change, seed):
    """A tenth of the genes change in their `partners`, or else only in `level` or `spread`."""
    matrix, options = simulated.study(1000, 25, 25, seed, counts=False)
    if change == "partners":
        matrix, options = simulated.rewired(1000, 25, seed)
    cases = matrix.iloc[:100, :25]
    if change != "partners":
        matrix.iloc[:100, :25] = cases + 2 if change == "level" else (3 * cases).sub(2 * cases.mean(axis=1), axis=0)
    options |= {"sets": {"any": list(matrix.index[:40])}, "normalize": False, "seed": seed}
    table = genesift.dedc(matrix, **options, **PLAIN).rewired
    return {"Rewiring": _answer(table, "gene", matrix.index[: 100 * (change == "partners")])}


def pairs(coupling, seed):
    """Ten miRNAs rise and their targets fall, so they anticorrelate over all samples. One may also do so within."""
    targets = _targets()
    mirnas, options = simulated.study(120, 20, 20, seed, counts=False, shift=2.0, shifted=slice(10), prefix="miR-")
    genes = simulated.study(2000, 20, 20, seed + 10**6, counts=False, shift=-1.0)[0]
    own = targets.query("mirna == 'miR-50'")["gene"].unique()[:20]
    genes.loc[own] -= coupling * (mirnas.loc["miR-50"] - mirnas.loc["miR-50"].mean())
    options |= {"mirna": mirnas, "targets": targets, "sets": _sets(), "only": "mirna", "seed": seed}
    table = genesift.run(genes, **options, **PLAIN).mirna_pairs
    table = table.assign(pair=table["mirna"] + table["gene"]).set_index("pair")
    table = table.reindex(table.index.union(planted := list("miR-50" + own) * bool(coupling)))
    return {"miRNA pairs": _answer(table.fillna({"pvalue": 1, "padj": 1}).reset_index(names="pair"), "pair", planted)}


@cache
def _collectri():
    return read_regulons(real.KNOWLEDGE / "collectri_human.tsv.gz")


def drivers(per_group, shift, seed):
    """Tumours split at random. A factor with 50 to 300 listed targets then moves half of them."""
    (matrix, sheet), lists, rng = _real("KICH"), _collectri(), np.random.default_rng(seed)
    chosen = rng.choice(sheet["sample"][sheet["group"] == "tumour"], 2 * per_group, replace=False)
    matrix, sizes = matrix[chosen].astype(float), np.diff(lists.weights.indptr)
    expressed = np.isin(lists.regulators, matrix.index[matrix.median(axis=1) > 100])
    row = rng.choice(np.flatnonzero((sizes >= 50) & (sizes <= 300) & expressed))
    signs = pd.Series(lists.weights[[row]].data, lists.genes[lists.weights[[row]].indices])
    signs = signs[signs.index.isin(matrix.index)].sample(frac=0.5, random_state=seed)
    matrix.loc[signs.index, chosen[::2]] = matrix.loc[signs.index, chosen[::2]].mul(2 ** (shift * signs), axis=0)
    options = {"samples": pd.DataFrame({"sample": chosen, "group": ["case", "control"] * per_group}), "threads": 1}
    options |= {"contrast": simulated.CONTRAST, "regulons": real.KNOWLEDGE / "collectri_human.tsv.gz"}
    table = genesift.drivers(matrix.round(), **options).drivers
    planted = table["driver"].eq(lists.regulators[row]).to_numpy() & bool(shift)
    hits = ((table["padj"] < ALPHA) | table["support"].ne("")).to_numpy()
    return {"Drivers": Answer(table["pvalue"].to_numpy(), hits, planted=planted, others_are_false=False)}


def checks():
    for name in QUESTIONS:
        yield Check(name, partial(designed, name, False, 0.0), 100)
        yield Check(f"{name}, unequal spread", partial(designed, name, True, 0.0), 100)
        yield Check(f"{name}; one set moved 4-fold", partial(designed, name, False, 2.0), 20, null=False)
    for name, question in {"F": {"test": "cell"}, "contrast": {"contrast": "cell:ko1:wt1"}}.items():
        yield Check(f"split plot, {name}", partial(split_plot, question, 0.0), 200)
        yield Check(f"split plot, {name}; 40 genes moved 4-fold", partial(split_plot, question, 2.0), 20, null=False)
    for study, (name, doses) in product(["KICH", "CHOL"] * real.AVAILABLE, LOPSIDED.items()):
        yield Check(f"{study} tumours, {name}", partial(lopsided, study, doses), 100)
    yield Check("200 genes near the edge in both contrasts", partial(specific, 0.0), 100)
    yield Check("the same, and 40 raised 4-fold in one", partial(specific, 2.0), 20, null=False)
    for change in ("level", "spread"):
        yield Check(f"25 + 25, a change of {change} alone", partial(rewiring, change), 40)
    yield Check("25 + 25; 100 of 1,000 genes rewired", partial(rewiring, "partners"), 10, null=False)
    yield Check("20 + 20, opposed only through the groups", partial(pairs, 0.0), 60)
    yield Check("20 + 20; 20 targets follow one miRNA", partial(pairs, 1.0), 20, null=False)
    for per_group in (3, 6, 20) * real.AVAILABLE:
        yield Check(f"KICH tumours split {per_group} + {per_group}", partial(drivers, per_group, 0.0), 100)
    if real.AVAILABLE:
        yield Check("KICH, 6 + 6; half a regulon moved 4-fold", partial(drivers, 6, 2.0), 30, null=False)
