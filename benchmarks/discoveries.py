"""Does genesift find what is known to be there? Each check takes a `map` and yields (what, result, target) rows."""

from contextlib import suppress

import numpy as np
import pandas as pd

import genesift
from benchmarks import calibration, real
from benchmarks.diseases import held_out

KEYWORDS = {
    "GSE1145": "cardiomyopathy, dilated",
    "GSE14924_CD4": "myeloid, acute",
    "GSE14924_CD8": "myeloid, acute",
    "GSE1297": "alzheimer",
    "GSE19420": "diabetes mellitus, type 2",
    "GSE6956AA": "prostatic neoplasms",
    "GSE6956C": "prostatic neoplasms",
    "GSE781": "renal cell",
    "KICH": "renal cell",
    "CHOL": "cholangiocarcinoma",
}
THREE_PRIME = {f"miR-{number}" for number in (1, 124, 133, 137, 143, 144, 153, 184, "200b", 223, 375)}
PATHWAYS = {"sets": [real.HALLMARK, real.KEGG], "threads": 1}


def _drivers(seed):
    result = genesift.demo(seed=seed, threads=1)
    return result.shortlist["gene"].head(10).isin(result.planted.query("role == 'driver'")["gene"]).sum()


def demo(each):
    yield (
        "Planted drivers in the demo's top 10, mean of 10 seeds",
        f"{np.mean(list(each(_drivers, range(10)))):.1f}",
        "8",
    )


def supported_sets(_):
    for name, (matrix, options), target in (
        ("IFN-gamma", real.IFNG, "70"),
        ("SARS-CoV-2 in NHBE", real.NHBE, "40"),
        ("airway", real.AIRWAY, ""),
    ):
        tier = genesift.gsea(matrix, **options, **PATHWAYS).gsea["tier"]
        yield (
            f"Hallmark and KEGG sets in tier 1, {name}",
            f"{(tier == 1).sum()} of the {tier.count()} that gene shuffling passes",
            target,
        )


def _target_place(study):
    name, target = study
    matrix, options = real.disease_study(name)
    table = genesift.gsea(matrix, **options, sets=real.KEGG, threads=1).gsea
    row = np.flatnonzero(table["set"] == target)[0]
    return 100 * (row + 1) / len(table), 100 * table["p_genes"].rank(pct=True)[row]


def pathway_order(each):
    index = pd.read_csv(real.DISEASES / "index.tsv", sep="\t")
    places = np.array(list(each(_target_place, zip(index["dataset"], index["target_kegg"]))))
    for name, (ours, plain) in zip([*index["dataset"], "the median"], [*places, np.median(places, axis=0)]):
        yield (
            f"Place of the disease's own KEGG pathway, {name}",
            f"{ours:.0f}% (preranked GSEA {plain:.0f}%)",
            "25%" * (name == "the median"),
        )


def _known_in_top(name):
    from genesift.io.gene_list import read_gene_list
    from genesift.io.network import read_networks

    matrix, options = getattr(real, name, None) or real.disease_study(name)
    result = genesift.run(matrix, **options, network=real.FI, skip=["nmf", "dedc"], resamples=0, threads=1)
    tables = (
        real.STUDIES / "disease_genes" / file
        for file in ("guney2016_omim_gwas.tsv.gz", "disgenet_curated_gene_disease_associations.txt.gz")
    )
    known = set()
    for table in tables:
        with suppress(genesift.InputError):  # not every disease is in both tables
            known.update(read_gene_list(table, [KEYWORDS[name]]))
    assert known, name
    network, de = read_networks([real.FI], 0)[0], result.de
    changed = de[de["pvalue"] < 0.05].assign(
        degree=de["symbol"].map(dict(zip(network.genes, np.diff(network.neighbours.indptr)))), lead=de["padj"] >= 0.05
    )
    hubs = changed.sort_values(["lead", "degree"], ascending=[True, False])
    return [
        (top["gene"].isin(known) | top["symbol"].isin(known)).head(50).sum() for top in (result.shortlist, de, hubs)
    ]


def shortlist(each):
    ours, plain, hubs = np.sum(list(each(_known_in_top, KEYWORDS)), axis=0)
    yield (
        "Known disease genes in the top 50, summed over 10 studies",
        f"{ours} (plain DE {plain}; best-connected changed genes {hubs})",
        "twice plain DE",
    )


def _transfected_place(experiment):
    line, mirna = experiment
    folder, arm = (
        real.STUDIES / "mirna_transfection_mcgeary",
        "" if mirna == "miR-451a" else "-3p" if mirna in THREE_PRIME else "-5p",
    )
    options = {
        "samples": folder / "samples.tsv",
        "contrast": f"mirna:{mirna}:rest",
        "block": "batch",
        "where": f"cell_line={line}",
    }
    table = genesift.gsea(
        folder / "counts.tsv.gz", **options, sets=real.HALLMARK, targets=real.TARGETSCAN_8, threads=1
    ).mirna_activity
    own = table["mirnas"].str.contains(rf"hsa-{mirna}[a-c]?(?:{arm})?(?:\.\d)?(?:;|$)")
    return bool(own[0]), bool((table["tier"][own] == 1).any())


def transfections(each):
    sheet = pd.read_csv(real.STUDIES / "mirna_transfection_mcgeary/samples.tsv", sep="\t").query("mirna != 'lsy-6'")
    found = np.array(
        list(
            each(_transfected_place, sheet[["cell_line", "mirna"]].drop_duplicates().itertuples(index=False, name=None))
        )
    )
    yield (
        "The transfected miRNA's family ranks first",
        f"{found[:, 0].sum()} of {len(found)} (in tier 1: {found[:, 1].sum()})",
        "27",
    )


def _accuracy(numbers):
    from genesift.methods.terms.candidates import cross_validate
    from genesift.methods.terms.features import Features

    network, sets, *_ = calibration._term_setting(True)
    features, diseases = (
        Features(network.neighbours, sets.members),
        [genes for _, genes in held_out(network).groupby("disease")],
    )
    return pd.concat(
        cross_validate(features, diseases[n]["place"].to_numpy(), diseases[n]["fold"].to_numpy() - 1) for n in numbers
    )


def candidates(each):
    yield "Diseases with a tier-1 term", f"{sum(each(calibration.disease_list, range(54)))} of 54", "most"
    means = pd.concat(each(_accuracy, np.array_split(np.arange(54), 4))).groupby("method").mean()
    for column, what, target in (
        ("auroc", "AUROC", "the walk's + 0.03"),
        ("recall_top100", "recall in the top 100", "1.15 x the walk's"),
    ):
        ours, walk, degree = means[column][["genesift", "random walk", "degree alone"]]
        yield f"Candidate genes, {what}", f"{ours:.3f} (random walk {walk:.3f}; degree {degree:.3f})", target


def _coexpressed(name):
    matrix, options = getattr(real, name)
    tier = genesift.dedc(matrix, **options, sets=real.HALLMARK, threads=1).dedc_genes["tier"]
    return f"{(tier == 1).sum()} (the paper's test: {tier.count():,})"


def coexpression(each):
    studies = {"KICH": "KICH", "LEUKEMIA": "leukemia", "DECODE": "breast arrays"}
    for name, found in zip(studies.values(), each(_coexpressed, studies)):
        yield f"Co-expression genes in tier 1, {name}", found, ""


CHECKS = [demo] + [supported_sets, pathway_order, shortlist, transfections, candidates, coexpression] * real.AVAILABLE
