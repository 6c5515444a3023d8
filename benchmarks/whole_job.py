"""Time whole jobs from a new process: counts to genes, pathways and regulators, beside scripts of the usual packages.

The peers run under a memory cap. `--python` names an interpreter that has PyDESeq2, GSEApy and decoupler.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import real, simulated
from benchmarks.measure import command, flags, has_r, markdown, prepare_environment, process
from benchmarks.workloads import saved
from genesift.io.writer import write_table

CAP = ["prlimit", f"--as={12 * 10**9}"] if shutil.which("prlimit") else []
R_SCRIPT = """
suppressMessages({library(edgeR); library(fgsea)})
a <- commandArgs(TRUE)
sheet <- read.delim(a[2])
counts <- as.matrix(read.delim(a[1], row.names = 1, check.names = FALSE))[, sheet$sample]
design <- model.matrix(~ factor(block) + I(group == "case"), sheet)
y <- DGEList(counts)
y <- calcNormFactors(y[filterByExpr(y, group = sheet$group), , keep.lib.sizes = FALSE])
de <- topTable(eBayes(lmFit(voom(y, design), design)), ncol(design), Inf)
write.table(de, file.path(a[3], "de.tsv"), sep = "\\t")
sets <- do.call(c, lapply(a[-(1:3)], gmtPathways))
found <- fgsea(sets, setNames(de$t, rownames(de)), minSize = 15, maxSize = 500, nproc = 2)
data.table::fwrite(found, file.path(a[3], "gsea.tsv"), sep = "\\t")
"""
PYTHON_SCRIPT = """
import sys, decoupler, gseapy, pandas as pd
from pydeseq2.dds import DeseqDataSet
from pydeseq2.ds import DeseqStats
counts, sheet, out, regulons, *files = sys.argv[1:]
sheet = pd.read_csv(sheet, sep="\\t", index_col=0, dtype=str)
counts = pd.read_csv(counts, sep="\\t", index_col=0)[sheet.index]
counts = counts[(counts >= 10).sum(axis=1) >= 6]
model = DeseqDataSet(counts=counts.T, metadata=sheet, design="~block + group", n_cpus=2)
model.deseq2()
test = DeseqStats(model, contrast=["group", "case", "control"], n_cpus=2)
test.summary()
test.results_df.to_csv(out + "/de.tsv", sep="\\t")
ranking = test.results_df["stat"].dropna()
sets = {name: genes for file in files for name, genes in gseapy.read_gmt(file).items()}
gseapy.prerank(ranking, sets, min_size=15, max_size=500, threads=2, outdir=out, no_plot=True)
activity, padj = decoupler.mt.ulm(ranking.to_frame().T, pd.read_csv(regulons, sep="\\t"))
activity.T.to_csv(out + "/regulators.tsv", sep="\\t")
"""


def usual_study(folder):
    """The same plain files for all three: counts by symbol, a sheet, three collections and regulons."""
    if not real.AVAILABLE:
        counts, options = simulated.study(20_000, 6, 6, shift=1.0)
        sheet = options["samples"].assign(block=np.arange(12) % 6)
        sets = [saved(folder / "sets.gmt", simulated.sets(20_000, 2000))]
        edges = simulated.network(20_000, 40_000).set_axis(["source", "target", "weight"], axis=1)
        edges = edges.assign(source=[f"g{n % 1000}" for n in range(len(edges))]).drop_duplicates(["source", "target"])
        return (
            saved(folder / "counts.tsv", counts),
            saved(folder / "sheet.tsv", sheet),
            sets,
            saved(folder / "tf.tsv", edges),
        )
    matrix, options = real.IFNG
    sheet = pd.read_csv(options["samples"], sep="\t").query("condition in ['IFNg', 'naive']")
    sheet = pd.DataFrame(
        {"sample": sheet.iloc[:, 0], "group": sheet["condition"].map({"IFNg": "case", "naive": "control"})}
    ).assign(block=sheet["donor"])
    symbols = pd.read_csv(matrix.with_name("genes.tsv.gz"), sep="\t", index_col=0)["symbol"]
    counts = pd.read_csv(matrix, sep="\t", index_col=0).groupby(symbols).sum().rename_axis("gene")
    sets = []
    for number, path in enumerate([real.HALLMARK, real.KEGG, real.KNOWLEDGE / "ReactomePathways.gmt.gz"]):
        sets.append(folder / f"sets{number}.gmt")
        sets[-1].write_text("\n".join(pd.read_csv(path, sep="\0", header=None, quoting=3)[0]) + "\n")
    regulons = real.KNOWLEDGE / "collectri_human.tsv.gz"
    return saved(folder / "counts.tsv", counts), saved(folder / "sheet.tsv", sheet), sets, regulons


def fresh_run(folder, data, options, *words, repeats=3, **environment):
    """The best of several runs, each into a new folder."""
    timings = []
    for _ in range(repeats):
        shutil.rmtree(folder / "out", ignore_errors=True)
        words_of_run = ["run", data, *flags(options), *words, "--out", folder / "out"]
        timings.append(command(*words_of_run, repeats=1, **environment))
    return min(timings)


def row(job, timing, against="", ratio=None):
    return {
        "Job": job,
        "Time": f"{timing.seconds:.3g} s",
        "Memory": f"{timing.gigabytes:.2f} GB",
        "Compared": f"{ratio:.3g}x {against}" if ratio else against,
    }


def peers(folder, python):
    counts, sheet, sets, regulons = usual_study(folder)
    options = {"samples": sheet, "contrast": simulated.CONTRAST, "block": "block", "sets": sets, "regulons": regulons}
    ours = fresh_run(folder, counts, options, repeats=5)
    yield row("genesift: genes, pathways, themes, drivers, markers, report", ours)
    yield row("The same with --no-report", fresh_run(folder, counts, options, "--no-report", repeats=5))
    if has_r("fgsea") and has_r("edgeR"):
        (folder / "job.R").write_text(R_SCRIPT)
        theirs = process([*CAP, "Rscript", folder / "job.R", counts, sheet, folder, *sets])
        yield row("limma and fgsea", theirs, "genesift's time", theirs.seconds / ours.seconds)
    if subprocess.run([python, "-c", "import decoupler, gseapy, pydeseq2"], capture_output=True).returncode == 0:
        theirs = process([*CAP, python, "-c", PYTHON_SCRIPT, counts, sheet, folder, regulons, *sets], PYTHONPATH="")
        yield row("PyDESeq2, GSEApy and decoupler", theirs, "genesift's time", theirs.seconds / ours.seconds)


def simulated_files(folder, genes, samples, groups=2):
    """Counts in which every gene is expressed. With the real studies at hand they have human ids, and default sets."""
    counts, options = simulated.study(genes, samples - samples // groups, samples // groups, shift=1.0)
    sheet, options = options["samples"], {}
    if groups > 2:
        cases = sheet["group"] == "case"
        sheet.loc[cases, "group"] = [f"case{number % (groups - 1)}" for number in range(cases.sum())]
    if real.AVAILABLE:
        counts.index = pd.read_csv(real.AIRWAY[0], sep="\t", usecols=[0], nrows=genes).iloc[:, 0].rename("gene")
    else:
        options["sets"] = saved(folder / "sets.gmt", simulated.sets(genes, 6000))
    write_table(folder / "counts.tsv", counts.reset_index())
    contrasts = [f"group:{level}:control" for level in sheet["group"].unique() if level != "control"]
    return folder / "counts.tsv", options | {"samples": saved(folder / "sheet.tsv", sheet), "contrast": contrasts}


def first_run(folder, _python):
    study = real.AIRWAY if real.AVAILABLE else simulated_files(folder, 20_000, 8)
    empty = {"NUMBA_CACHE_DIR": str(folder / "compiled"), "GENESIFT_CACHE": str(folder / "new cache")}
    first, later = (fresh_run(folder, *study, repeats=repeats, **empty) for repeats in (1, 3))
    yield row("8 samples, a later run", later)
    yield row("8 samples, the first run after installing", first, "a later run's time", first.seconds / later.seconds)


def tumours(folder, _python):
    study = real.KICH if real.AVAILABLE else simulated_files(folder, 20_000, 85)
    yield row("85 samples, with clusters and co-expression", fresh_run(folder, *study, repeats=2))


def contrasts(folder, _python):
    counts, options = simulated_files(folder, 20_000, 303, groups=101)
    one = fresh_run(folder, counts, options | {"contrast": options["contrast"][:1]})
    yield row("1 contrast, from a matrix of 303 samples", one)
    for count in (10, 100):
        many = fresh_run(folder, counts, options | {"contrast": options["contrast"][:count]}, repeats=1)
        share = (many.seconds - one.seconds) / (count - 1) / one.seconds
        yield row(f"{count} contrasts", many, "the first's time for each further one", share)


def large(folder, _python):
    for samples in (120, 1200):
        yield row(
            f"{samples:,} samples by 60,000 genes",
            fresh_run(folder, *simulated_files(folder, 60_000, samples), repeats=1),
        )


CASES = {case.__name__: case for case in (peers, first_run, tumours, contrasts, large)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--python", default=sys.executable)
    chosen, rows = parser.parse_args(), []
    with prepare_environment() as scratch:
        for name in chosen.cases or CASES:
            for found in CASES[name](Path(scratch), chosen.python):
                print(" | ".join(found.values()), file=sys.stderr, flush=True)
                rows.append(found)
    print(markdown(rows))


if __name__ == "__main__":
    main()
