"""A result's table as a reader sees it: symbols for ids, words for codes, and a heading and meaning for each column."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from genesift.model import Result
from genesift.model.set_names import set_name
from genesift.pipeline import catalog
from genesift.pipeline.views import Listing
from genesift.reporting.words import TIERS, gene_names, gene_table

MOST_CELLS = 250_000
_GENE_COLUMNS = {
    "gene": "Gene",
    "change": "Changed",
    "pattern": "Pattern",
    "log2fc": "log2 FC",
    "padj_cautious": "Cautious FDR",
    "padj": "FDR",
    "pvalue": "p",
    "mean_expr": "Mean log2",
    "score": "Score",
    "target": "miRNA target",
}
OWN_LISTINGS = {
    "ranking": Listing("ranking", "All tested genes", _GENE_COLUMNS, rows=10**6),
    "sample_checks": Listing(
        "sample_checks",
        "Samples",
        {"sample": "Sample", "group": "Group", "library_size": "Counts", "flag": "Check"},
        rows=10**6,
    ),
}
# What the views of single genes, pathways, themes, drivers and samples read, whatever a listing shows.
_FOR_VIEWS = {
    "ranking": ("id", "place", "score", "change"),
    "sample_checks": ("pc1", "pc2"),
    "gsea": ("name", "tier", "nes", "padj", "theme", "leading"),
    "ora": ("name", "tier", "padj", "theme", "genes"),
    "themes": ("theme", "direction", "genes", "drivers"),
    "drivers": ("driver", "kind", "direction", "support", "targets", "why"),
    "shortlist": ("gene", "role", "finding", "why"),
}
_WHOLE = {"ranking", "sample_checks", "gsea", "scores"}  # never cut short for the sake of other contrasts
_HEADINGS = {
    "log2fc": "log2 FC",
    "padj": "FDR",
    "pvalue": "p",
    "tier": "Evidence",
    "nes": "Enrichment",
    "mirna": "miRNA",
}
_MEANINGS = {
    "change": "Whether it counts as changed, and which way",
    "score": "What the genes are ranked by",
    "gene": "The gene's symbol, or else its id",
    "tier": "“Supported” passes a test that finds nothing in noise; “suggestive” only one that noise can pass",
}
_OPENS = {
    "gene": "gene",
    "partner": "gene",
    "genes": "gene",
    "targets": "gene",
    "theme": "theme",
    "driver": "driver",
    "drivers": "driver",
    "sample": "sample",
}
_SHARES = {"stability", "sign_agreement", "recall_top100", "auroc"}
_set_name = lru_cache(50_000)(set_name)


@dataclass
class Shown:
    name: str
    title: str
    columns: list[dict[str, Any]]  # those that are listed
    table: pd.DataFrame  # with those that the views need too
    total: int

    def preview(self, rows: int) -> list[tuple[str, ...]]:
        """The first rows as text, for a reader whose viewer runs no scripts."""
        top = self.table.head(rows)
        return list(zip(*([_text(cell, column) for cell in top[column["name"]].tolist()] for column in self.columns)))


def _text(cell: Any, column: dict[str, Any]) -> str:
    if isinstance(cell, str):
        return ", ".join(cell.split(";")[:8]) + ", …" * (cell.count(";") > 7) if column["list"] else cell
    if pd.isna(cell):
        return ""
    return format(cell, ".0%" if column["share"] else ",.0f" if abs(cell) >= 1000 else ".3g")


def _heading(name: str) -> str:
    kind, _, contrast = name.partition(":")
    return _HEADINGS.get(kind, kind.replace("_", " ").capitalize()) + f", {contrast}" * bool(contrast)


def _arrows(chain: str, signs: str) -> str:
    first, *others = chain.split(">")
    return first + "".join(f" {'⊣' if sign == '-' else '→'} {gene}" for sign, gene in zip(signs.split(";"), others))


def _readable(table: pd.DataFrame, name: str) -> pd.Series:
    if name == "leading":
        return pd.Series([cell.count(";") + bool(cell) for cell in table["leading_edge"].tolist()], table.index)
    if name == "gene":
        return table["label"] if "label" in table else gene_names(table)
    if name == "chain" and "signs" in table:
        return pd.Series(map(_arrows, table[name], table["signs"]), table.index, object)
    if name.partition(":")[0] == "tier":
        return table[name].astype(float).map(TIERS).astype(object).fillna("")
    if table[name].dtype.kind == "b":
        return table[name].map({True: "yes", False: "no"})
    return table[name].map(_set_name) if name in {"name", "best_set_name"} else table[name]


def shown(result: Result, listing: Listing, share: float) -> Shown:
    name, table = listing.table, result[listing.table]
    if name == "ranking":
        table = gene_table(result).assign(place=range(len(table)), id=table["gene"])
        table = table.sort_values("score", key=abs, ascending=False, kind="stable")
    declared = catalog.TABLES.get("de" if name == "ranking" else name)
    headings = listing.columns or {
        column: _heading(column) for column in table if column != "symbol" and (column != "set" or "name" not in table)
    }
    rows = listing.rows if name in _WHOLE else max(min(int(listing.rows * share), MOST_CELLS // len(headings)), 100)
    top = table.groupby("length").head(rows // table["length"].nunique()) if name == "chains" else table.head(rows)
    wanted = dict.fromkeys([*headings, "set", *_FOR_VIEWS.get(name, ())])
    cells = pd.DataFrame({column: _readable(top, column) for column in wanted if column in top or column == "leading"})
    columns = []
    for column, heading in headings.items():
        if column in cells and (cells[column].any() or column in {"tier", "change"}):
            is_text, meaning = cells[column].dtype.kind not in "iuf", declared and declared.meaning(column)
            opens = "pathway" if column == "name" and "set" in cells else _OPENS.get(column, "") * is_text
            about = _MEANINGS[column] if column in {"gene", "tier"} else meaning or _MEANINGS.get(column, "")
            is_list = is_text and column.endswith(("s", "_by", "_in"))
            columns.append(
                {
                    "name": column,
                    "heading": heading,
                    "about": about,
                    "number": not is_text,
                    "opens": opens,
                    "list": is_list,
                    "share": column in _SHARES,
                }
            )
    return Shown(name, listing.title or (declared.about if declared else _heading(name)), columns, cells, len(table))
