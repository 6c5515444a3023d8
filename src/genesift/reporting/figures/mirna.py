"""miRNAs, their targets and the sets that they inhibit."""

import numpy as np
from matplotlib.figure import Figure

from genesift.model import Result
from genesift.model.set_names import set_name
from genesift.reporting.figures import style
from genesift.reporting.figures.pathways import tier_bars
from genesift.reporting.figures.style import DOWN, GREY, INK, UP, canvas, figure
from genesift.reporting.words import shortened


def _sides(result: Result) -> list[str]:
    return [f"More inhibited in {result.facts['mirna'][side]}" for side in ("case", "control")]


@figure
def mirna_sets(result: Result, sets: int = 20) -> Figure:
    """The top sets, by the direction of their inhibition."""
    table = result["mirna_sets"].head(sets)
    return tier_bars(table, table["lor"], "Log odds ratio per SD of the gene score", _sides(result))


@figure
def mirna_path(result: Result, genes: int = 20) -> Figure:
    """From miRNAs to genes to the top set."""
    pairs, members = result["mirna_path"], result["mirna_path_set"].set_index("gene")["index"]
    shown = members[members.abs().nlargest(genes).index].sort_values(ascending=False)
    pairs = pairs[pairs["gene"].isin(shown.index)]
    drawing, (first, second, third) = canvas(8.2, 1.7 + 0.19 * max(len(shown), 8), 1, 3, width_ratios=[3, 2.4, 2])
    for sign, colour, label in zip((1, -1), (UP, DOWN), _sides(result)):
        own = pairs[np.sign(pairs["index"]) == sign]
        first.plot(
            own["index"],
            shown.index.get_indexer(own["gene"]),
            "o",
            color=colour,
            ms=4,
            alpha=0.6,
            mew=0,
            label=shortened(label, 40),
        )
    second.barh(range(len(shown)), shown, 0.7, color=[UP if value > 0 else DOWN for value in shown])
    for axes in (first, second):
        axes.axvline(0, color=INK, lw=0.6)
        style.name_rows(axes, list(shown.index) if axes is first else [""] * len(shown), 18)
    third.boxplot(
        [result["mirna_genes"]["score"], result["mirna_path_set"]["score"]],
        tick_labels=["All genes", "This set"],
        showfliers=False,
        widths=0.6,
        medianprops={"color": INK},
    )
    first.set(title="1. The miRNAs on each gene", xlabel="miRNA index")
    second.set(title="2. Their sum", xlabel="Gene index")
    third.set(title="3. The set", ylabel="Gene score")
    drawing.suptitle(shortened(set_name(result["mirna_sets"]["name"][0]), 90), fontsize=10)
    style.legend_below(drawing)
    return drawing


@figure
def target_shift(result: Result) -> Figure:
    """Cumulative fold changes of one family's targets against all other genes."""
    ranking = result["ranking"]
    change = ranking["log2fc" if "log2fc" in ranking else "score"].to_numpy()
    direct = np.isin(np.arange(len(change)), result.arrays["direct_targets"])
    drawing, axes = canvas(5.2, 3.8)
    shares = np.linspace(0, 1, 400)
    for genes, colour, name in (
        (~direct, GREY, "Other genes"),
        (direct, UP, f"Targets of {shortened(result.facts['activity']['family'], 28)}"),
    ):
        axes.plot(np.quantile(change[genes], shares), shares, color=colour, lw=2, label=f"{name} ({genes.sum():,})")
    reach = max(np.quantile(np.abs(change), 0.97), np.quantile(np.abs(change[direct]), 0.9), 1e-6)
    axes.set(
        xlim=(-reach, reach),
        xlabel="log2 fold change" if "log2fc" in ranking else "Score",
        ylabel="Share of genes below",
    )
    style.legend_below(drawing, columns=2)
    return drawing


@figure
def mirna_studies(result: Result, sets: int = 30) -> Figure:
    """The sets with the largest mean slope, in every study. Red is more inhibited in cases."""
    table, names = (
        result["mirna_studies"].head(sets).sort_values("mean_lor", ascending=False),
        list(result["mirna_study_correlation"]["study"]),
    )
    drawing, axes = canvas(min(12, 5.4 + 0.18 * len(names)), 2.6 + 0.19 * len(table))
    slopes = table[names].to_numpy(float)
    style.heat(
        axes,
        slopes,
        "Log odds ratio (above 0: more inhibited in cases)",
        reach=float(np.nanquantile(np.abs(slopes), 0.98)) or 1.0,
    )
    style.name_rows(axes, [set_name(name) for name in table["name"]])
    style.name_columns(axes, names, 60)
    return drawing


@figure
def study_correlation(result: Result) -> Figure:
    """How alike the studies' slopes are, in the order of their clustering."""
    table = result["mirna_study_correlation"]
    side = min(9, 3.6 + 0.14 * len(table))
    drawing, axes = canvas(side + 1, side)
    style.heat(axes, table.iloc[:, 1:].to_numpy(float), "Correlation", reach=1.0)
    style.name_rows(axes, list(table["study"]), 28, 8)
    style.name_columns(axes, list(table["study"]), 60)
    return drawing
