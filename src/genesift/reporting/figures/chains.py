"""The flow diagram of chains."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from genesift.model import Result
from genesift.reporting.figures import style
from genesift.reporting.figures.style import DOWN, UP, canvas, figure
from genesift.reporting.words import directions, shortened

ACTIVATES, INHIBITS = "#8FBFAE", "#CC79A7"
NODE_WIDTH = 0.035


def _strongest(result: Result, heads: int, each: int) -> pd.DataFrame:
    """The best longest chains of each of the first key genes."""
    chains, ranking = result["chains"], result["ranking"]
    chains = chains[chains["length"] == chains["length"].max()]
    leaders = ranking.set_index("gene")["label"][result["key_genes"]["gene"].head(3 * heads)]
    own = (chains[chains["chain"].str.startswith(f"{label}>")].head(each) for label in leaders)
    return pd.concat([part for part in own if len(part)][:heads] or [chains.head(heads * each)])


@figure
def chain_flow(result: Result, heads: int = 6, each: int = 4) -> Figure:
    """The strongest chains of the first key genes, from left to right. A ribbon is as wide as its chain's norm of d."""
    chains, ranking = _strongest(result, heads, each), result["ranking"]
    change = dict(zip(ranking["label"], ranking["log2fc" if "log2fc" in ranking else "score"]))
    paths = pd.DataFrame([chain.split(">")[: chains["length"].iloc[0]] for chain in chains["chain"]])
    widths = chains["d_norm"].to_numpy() / max(chains["d_norm"].sum(), 1e-300)
    drawing, axes = canvas(8.2, 5.6)
    tops, earlier = np.empty(paths.shape), np.arange(len(paths), dtype=float)
    for column, genes in paths.items():
        # A gene sits level with where its ribbons come from, which keeps crossings few.
        level = pd.Series(earlier).groupby(genes).transform("mean")
        order = np.lexsort((earlier, genes.to_numpy(str), level))
        gaps = (
            np.cumsum(genes.to_numpy()[order] != np.roll(genes.to_numpy()[order], 1)) * 0.5 / max(genes.nunique(), 10)
        )
        tops[order, column] = np.cumsum(widths[order]) - widths[order] + gaps - (gaps[-1] + gaps[0]) / 2
        earlier = tops[:, column].copy()
        for gene, rows in genes.groupby(genes).indices.items():
            top, height = tops[rows, column].min(), widths[rows].sum()
            axes.bar(column, height, NODE_WIDTH, top, color=UP if change.get(gene, 0) > 0 else DOWN, zorder=3)
            side = -1 if column == 0 else 1
            axes.text(
                column + side * NODE_WIDTH,
                top + height / 2,
                shortened(gene, 16),
                ha="left" if side > 0 else "right",
                va="center",
                zorder=4,
            )
    x = np.linspace(0, 1, 24)
    for top, width, signs in zip(tops, widths, chains["signs"]):
        for step, sign in enumerate(filter(None, signs.split(";"))):
            edge = top[step] + (top[step + 1] - top[step]) * x * x * (3 - 2 * x)
            axes.fill_between(
                step + x, edge, edge + width, fc=ACTIVATES if sign == "+" else INHIBITS, ec="white", lw=0.3, alpha=0.6
            )
    axes.invert_yaxis()
    axes.set_axis_off()
    keys = zip((*directions(result), "Activates", "Inhibits"), (UP, DOWN, ACTIVATES, INHIBITS))
    style.legend_below(drawing, [Patch(color=colour, label=shortened(name, 30)) for name, colour in keys])
    return drawing
