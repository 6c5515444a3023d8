"""Differential co-expression. The first three figures show one gene: the one asked for, else the best."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from genesift.model import Result
from genesift.model.set_names import set_name
from genesift.reporting.figures import style
from genesift.reporting.figures.style import DOWN, GREY, INK, PALETTE, UP, canvas, figure
from genesift.reporting.words import groups, shortened

PARTITIONS = {"fi_hde": ("High DE", DOWN), "fi_hdc": ("High DC", PALETTE[4]), "fi_hdc_hde": ("Both high", UP)}


def _thresholds(result: Result, axes: Any) -> None:
    partners = result["dedc_focus"]
    for line, column, high in ((axes.axvline, partners["t"].abs(), "_hde"), (axes.axhline, partners["z"], "hdc_")):
        if (above := partners["partition"].str.contains(high)).any():
            line(column[above].min(), color=INK, ls="--", lw=0.8)
    axes.set(
        xlabel="Differential expression, |t|",
        ylabel=f"Change in co-expression with {shortened(partners['gene'][0], 16)}, z",
    )


@figure
def de_against_dc(result: Result) -> Figure:
    """Every gene's change in expression against its change in co-expression with one gene, with the best thresholds."""
    partners = result["dedc_focus"]
    drawing, axes = canvas(4.8, 4.2)
    both, in_set = partners["partition"] == "hdc_hde", partners[partners["in_best_set"]]
    for shown, colour, label in ((~both, GREY, None), (both, UP, "Both high")):
        style.cloud(axes, partners["t"][shown].abs(), partners["z"][shown], colour, label, 3)
    if len(in_set):
        axes.plot(in_set["t"].abs(), in_set["z"], "^", mfc="none", mec=INK, ms=4.5, mew=0.7, label="In the best set")
    _thresholds(result, axes)
    style.legend_below(drawing)
    return drawing


@figure
def chi2_surface(result: Result) -> Figure:
    """The chi-squared that each gene would give as the pair of thresholds."""
    partners = result["dedc_focus"].dropna(subset="chi2").sort_values("chi2")
    drawing, axes = canvas(4.8, 4.2)
    points = axes.scatter(
        partners["t"].abs(), partners["z"], 9, partners["chi2"], cmap="cividis", lw=0, rasterized=True
    )
    drawing.colorbar(points, label="Chi-squared", shrink=0.7)
    _thresholds(result, axes)
    return drawing


@figure
def correlations(result: Result) -> Figure:
    """Every gene's correlation with one gene, in each group."""
    partners = result["dedc_focus"]
    drawing, grid = canvas(8.2, 3.4, 1, 2, sharey=True)
    both = partners["partition"] == "hdc_hde"
    for axes, side, name in zip(grid, ("control", "case"), groups(result)[::-1]):
        for shown, colour, label in ((~both, GREY, "Other genes"), (both, UP, "Both high")):
            style.cloud(axes, partners["t"][shown], partners[f"r_{side}"][shown], colour, label, 3)
        axes.set(title=f"In {shortened(name, 30)}", xlabel="Differential expression, t", ylim=(-1.03, 1.03))
    grid[0].set_ylabel(f"Correlation with {shortened(partners['gene'][0], 16)}")
    style.legend_below(drawing)
    return drawing


@figure
def functional_information(result: Result) -> Figure:
    """How strongly the genes' partitions match their best sets."""
    genes = result["dedc_genes"].query("best_set != ''")
    drawing, axes = canvas(6.0, 3.0)
    names, colours = zip(*PARTITIONS.values())
    axes.hist(genes[list(PARTITIONS)].to_numpy(), 12, color=colours, label=names)
    axes.set(xlabel="Functional information, -log2 p", ylabel="Genes")
    style.legend_below(drawing)
    return drawing


@figure
def set_gains(result: Result, sets: int = 10) -> Figure:
    """The sets that gain most from both criteria. A star marks one that does worse alone (t-test, p < 0.05)."""
    table = result["dedc_sets"].head(sets)
    drawing, axes = canvas(8.2, 1.2 + 0.42 * len(table))
    for offset, (column, (name, colour)) in enumerate(PARTITIONS.items()):
        bars = axes.barh(np.arange(len(table)) + (offset - 1) * 0.27, table[column], 0.26, color=colour, label=name)
        if (test := column.replace("fi_", "p_gain_")) in table:
            axes.bar_label(
                bars, np.where((table[test] < 0.05) & (table["fi_hdc_hde"] > table[column]), "*", ""), padding=2
            )
    axes.set_xlabel("Mean functional information")
    style.name_rows(axes, [set_name(name) for name in table["name"]], 58)
    style.legend_below(drawing)
    return drawing


@figure
def genes_and_sets(result: Result, sets: int = 6, genes: int = 4) -> Figure:
    """The top sets, and the first genes that chose each."""
    table = result["dedc_sets"].head(sets)
    links = [
        (set_name(name), gene)
        for name, chosen in zip(table["name"], table["chosen_by"])
        for gene in chosen.split(";")[:genes]
    ]
    drawing, axes = canvas(6.4, 0.6 + 0.2 * max(len(links), 6))
    style.two_columns(axes, links, (DOWN, UP))
    return drawing
