"""Factorisations, and the validation of rankings."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from genesift.compute import Array
from genesift.model import Result
from genesift.reporting.figures import style
from genesift.reporting.figures.style import GREY, INK, PALETTE, canvas, figure
from genesift.reporting.words import gene_names, groups


@figure
def rank_survey(result: Result) -> Figure:
    """Stability and fit at each rank. The line marks the recommended one."""
    table = result["nmf_ranks"]
    drawing, grid = canvas(8.2, 2.8, 1, 3)
    for name, colour, marker in zip(("cophenetic", "dispersion", "silhouette"), PALETTE, "os^"):
        grid[0].plot(table["rank"], table[name], marker=marker, color=colour, label=name.capitalize())
    grid[1].plot(table["rank"], table["evar"], "o-", color=INK)
    grid[2].plot(table["rank"], table["kl"], "o-", color=INK)
    for axes, title in zip(grid, ("Stability", "Explained variance", "KL divergence")):
        axes.axvline(result.facts["nmf"]["recommended"], color=GREY, ls=":", zorder=0)
        axes.set(title=title, xlabel="Rank", xticks=table["rank"])
    style.legend_below(drawing)
    return drawing


def _tracks(result: Result, axes: Any, order: Array) -> list[Any]:
    samples, keys = result["nmf_samples"], []
    if "group" in samples:
        keys += style.track(axes, list(samples["group"].to_numpy()[order]), groups(result))
    for name, labels in result["nmf_tracks"].items() if "nmf_tracks" in result else ():
        named = f"{name}: " + labels
        keys += style.track(axes, list(named.to_numpy()[order]), sorted(set(named)), PALETTE[2:], place=bool(keys))[:10]
    return keys


@figure
def consensus(result: Result) -> Figure:
    """How often each two samples clustered together, at each rank."""
    ranks = result["nmf_ranks"]["rank"]
    columns = min(len(ranks), 4)
    drawing, grid = canvas(
        1 + 2 * max(columns, 2), 0.7 + 2.2 * -(-len(ranks) // 4), -(-len(ranks) // 4), columns, squeeze=False
    )
    for axes, rank in zip(grid.flat, ranks):
        image = style.heat(axes, result.arrays[f"nmf_consensus_{rank}"], None, top=1.0)
        keys = _tracks(result, axes, result.arrays[f"nmf_order_{rank}"])
        axes.set(xticks=[], yticks=[], xlabel=f"Rank {rank}")
    for axes in grid.flat[len(ranks) :]:
        axes.set_axis_off()
    drawing.colorbar(image, ax=grid, label="Share of restarts", shrink=0.8, pad=0.02)
    style.legend_below(drawing, keys, 5)
    return drawing


@figure
def basis_and_coefficients(result: Result, genes: int = 24) -> Figure:
    """W for the top genes, and H for every sample."""
    rank, samples = result.facts["nmf"]["rank"], result["nmf_samples"]
    names = range(1, rank + 1)
    top = result["nmf_genes"].head(genes).sort_values("cluster", kind="stable")
    h = samples[[f"h{k}" for k in names]].to_numpy().T
    order = np.lexsort((-h.max(axis=0) / h.sum(axis=0), samples["cluster"]))
    drawing, (left, right) = canvas(8.2, 1.4 + 0.14 * max(len(top), 12), 1, 2, width_ratios=[1, 2.6])
    style.heat(left, top[[f"w{k}" for k in names]].to_numpy(), "Basis W (log2 expression)")
    style.name_rows(left, list(gene_names(top)), 18, 7.5)
    left.set_xticks(range(rank), list(map(str, names)))
    style.heat(right, h[:, order], "Coefficient H")
    style.name_rows(right, list(names))
    left.set_xlabel("Metagene")
    right.set(xticks=[], xlabel="Samples", ylabel="Metagene")
    style.legend_below(drawing, _tracks(result, right, order), 5)
    return drawing


@figure
def enrichment_ratios(result: Result, table: str = "validation") -> Figure:
    """How many times more known genes each list holds than chance. Ticks mark random genes of the same expression."""
    ratios = result[table]
    lists, methods = list(dict.fromkeys(ratios["threshold"])), list(dict.fromkeys(ratios["method"]))
    drawing, axes = canvas(7.0, 1.3 + 0.17 * len(ratios))
    for number, (method, colour) in enumerate(zip(methods, PALETTE)):
        own = ratios[ratios["method"] == method]
        y = own["threshold"].map(lists.index) + (number - (len(methods) - 1) / 2) * 0.8 / len(methods)
        axes.barh(y, own["ratio"], 0.75 / len(methods), color=colour, label=method)
        axes.plot(
            own["matched_ratio"], y, "|", color=INK, ms=9, mew=1.6, label="Expression-matched" if number == 0 else None
        )
    axes.axvline(1, color=GREY, ls=":")
    axes.set_xlabel("Enrichment ratio of known genes")
    style.name_rows(axes, lists)
    style.legend_below(drawing)
    return drawing
