"""Rankings, and the result tables of DESeq2, edgeR, limma, GEO2R, Seurat, scanpy and their like."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.cells import is_anndata
from genesift.io.levels import select
from genesift.io.matrix import refuse_one_sample
from genesift.io.names import key
from genesift.io.roles import Names, Recogniser, columns_for, directions, gene_names, no_genes, role_of
from genesift.io.source import is_path
from genesift.io.table import Column, Table, read_table
from genesift.messages import counted, listing, note, notes_into, warn

CHANGE_KEYS = ("log2fc", "log2foldchange", "logfc", "avglog2fc", "avglogfc", "logfoldchanges", "logfoldchange", "lfc")
SIGNED_P = "signed_p"


def signed_log_p(change: Array, p: Array) -> Array:
    """sign(change) x -ln p. A p of 0 becomes the smallest other p."""
    if (p == 0).any():
        note(f"{counted((p == 0).sum(), 'p-value')} of 0 replaced by the smallest other p-value.")
    return -np.sign(change) * np.log(np.where(p == 0, p[p > 0].min(initial=1.0), p))


def _titles(columns: Sequence[Column]) -> str:
    names = [column.name for column in columns]
    return listing(
        (c.name if c.name and names.count(c.name) == 1 else f"{c.place + 1} {c.name}".strip() for c in columns), 8
    )


def _agree(first: Array, second: Array) -> float:
    product = np.sign(first) * np.sign(second)
    return 1 - (product < 0).sum() / max((np.abs(product) > 0).sum(), 1)


def _nearest(columns: Sequence[Column], effect: Column) -> list[Column]:
    """Those whose names say most of what the effect's does, such as "KO vs WT". The others test something else."""
    own = set(re.findall(r"[^\W_]+", role_of(effect).rest.casefold()))
    shared = [len(own.intersection(re.findall(r"[^\W_]+", column.name.casefold()))) for column in columns]
    return [column for column, count in zip(columns, shared) if count == max(shared)]


def statistics(table: Table, chosen: Column | None = None, fix: str = "Keep the columns of one") -> dict[str, Column]:
    """The column for each statistic of one comparison. Where the table has several, `chosen` belongs to that one."""
    found = {role: columns_for(table, role) for role in ("change", "statistic", "score", "p", "adjusted")}
    found["change"] = found["change"] or columns_for(table, "ratio")
    effects = found["change"] or found["statistic"]
    changes = {column: log2_changes(table.thinned, column) for column in effects}
    for signed in [values for values in changes.values() if (values < 0).any()]:  # its mere size adds nothing
        effects[:] = [c for c in effects if not np.allclose(changes[c], np.abs(signed), 0.01, equal_nan=True)]
    for role in ("p", "adjusted") if effects else ():
        nearest = [column for effect in effects for column in _nearest(found[role], effect)]
        found[role] = [c for c in found[role] if role_of(c).strength == 2 or c in nearest]
    tests = sum("log" not in column.key for column in found["p"])
    # A shrunken fold change has the sign of the raw one, and no test of its own.
    if len(effects) > 1 and (tests > 1 or min(_agree(changes[effects[0]], changes[c]) for c in effects) < 0.98):
        if chosen is None:
            raise table.error(f"it holds several comparisons side by side ({_titles(effects)}). {fix}.")
        found = {role: [c for c in cs if role_of(c).rest == role_of(chosen).rest] for role, cs in found.items()}
        nth = next((columns.index(chosen) for columns in found.values() if chosen in columns), 0)
        found = {role: columns[nth:] for role, columns in found.items()}
    return {role: chosen if chosen and chosen in cs else cs[0] for role, cs in found.items() if cs}


def log2_changes(table: Table, column: Column) -> Array:
    values = table.number(column)
    if role_of(column).role != "ratio":
        base = 10 if "log10" in column.key else np.e if re.search("avglogfc|^ln", column.key) else 2  # Seurat 3
        return values * np.log2(base)
    if (values < 0).any() and (np.abs(values[values != 0]) < 1).any():
        return values  # a log in spite of its name
    with np.errstate(divide="ignore"):  # a fold change of -2 is a halving
        return np.where(values < 0, -1, 1) * np.log2(np.abs(values))


def p_values(table: Table, column: Column) -> Array:
    values = 10 ** -np.abs(table.number(column)) if "log" in column.key else table.number(column)
    if (values < 0).any() or (values > 1).any():
        raise table.error(f"column {column.name!r} has values outside 0 to 1. Correct them, or rename the column.")
    return values


def require_one_comparison(table: Table, ids: Array, fix: str) -> None:
    """Stacked comparisons show as a column of few labels, under each of which the same genes come again."""
    rows, repeats = ids != "", pd.Series(ids[ids != ""]).duplicated().to_numpy()
    for column in table.columns:
        by_name = role_of(column)[:2] == ("comparison", 2) or column.key in {"cluster", "group"}
        if by_name or (repeats.mean() > 0.2 and 2 * len(set(table.thinned.text(column))) < len(table.thinned.frame)):
            labels = table.text(column)[rows]
            left = pd.DataFrame({"id": ids[rows], "label": labels}).duplicated().sum()
            if len(set(labels)) > 1 and (left < 0.1 * repeats.sum() or (by_name and repeats.any())):
                raise table.error(
                    f"it holds several {'clusters' if column.key in {'cluster', 'group'} else 'comparisons'}: column "
                    f"{column.name!r} has {listing(dict.fromkeys(labels))}. {fix.format(column.name, labels[0])}."
                )
    distinct = (~repeats).sum()
    again = repeats.mean() > 0.4 and distinct > 20 and repeats[:distinct].mean() < 0.05
    if again and table.frame.duplicated().sum() < 0.5 * repeats.sum():
        raise table.error(f"after {distinct:,} rows its genes come again, as of a second comparison. Keep one.")


def _lone_score(table: Table, names: Names) -> Column:
    """The one column that can be a score, where no name says so."""
    numeric = [column for column in table.columns if column.numeric and column != names.column]
    if not numeric:
        raise table.error("there is no numeric score beside the genes. For a plain gene list, use genesift ora.")
    free = [column for column in numeric if not role_of(column).role]
    signed = [column for column in free if (table.thinned.number(column, strict=False) < 0).any()]
    if len(signed) == 1 and len(free) <= 3:  # more columns would be a matrix
        return signed[0]
    if len(numeric) == len(free) == 1:
        values = np.unique(table.number(free[0])[names.ids != ""])
        values = values[np.isfinite(values)]
        if len(values) < 2 or 1 < values.max() <= (np.inf if (values % 1).any() else 10 * len(names.ids)):
            return free[0]
    elif len(free) > 1:
        raise table.error(
            f"it is not clear which column to rank by. Choose one of {_titles(numeric)} with --rank-by or, if this is "
            "an expression matrix, give --samples and --contrast."
        )
    raise table.error(
        f"column {_titles(numeric)} has no direction, as p-values, counts and positions have none. Add a column of "
        "fold changes, name a column that is a score with --rank-by, or give the genes as a list to genesift ora."
    )


def _require_direction(table: Table, chosen: Column, values: dict[str, Array]) -> None:
    """A number that has nothing to do with the p-values is no score, and neither is a fold change without its sign."""
    if "log2fc" not in values:
        score = table.number(chosen)
        likeness = pd.DataFrame({"p": values["pvalue"], "size": abs(score), "score": score}).corr("spearman")["p"]
        if likeness["size"] > -0.2 and abs(likeness["score"]) < 0.5:  # the second follows a one-sided p
            raise table.error(
                f"its p-values have no direction, and column {chosen.name!r} does not follow them. Add a column of "
                "fold changes, or name the score with --rank-by."
            )
    elif (side := table.find("higherin", "upin", "upregulatedin", "enrichedin")) and not (values["log2fc"] < 0).any():
        raise table.error(f"its fold changes have no sign. Write up and down in column {side.name!r}.")


def _scored(table: Table, names: Names, rank_by: str | None, prefer_p: bool) -> dict[str, Array]:
    wanted = key(rank_by or "")
    alias = {"log2fc": "change", "stat": "statistic", key(SIGNED_P): "p"}.get(wanted)
    matches = [c for c in table.columns if wanted and c.numeric and wanted in {c.key, str(c.place + 1)}]
    chosen = matches[0] if len(matches) == 1 else None
    found = statistics(table, chosen, "Name a column of one, or its number, with --rank-by")
    values = {"log2fc": log2_changes(table, found["change"])} if "change" in found else {}
    values |= {name: p_values(table, found[r]) for name, r in (("pvalue", "p"), ("padj", "adjusted")) if r in found}
    sign = values.get("log2fc")
    if (sign is None or not (sign < 0).any()) and (labelled := directions(table)) is not None:
        sign = np.where(labelled < 0, -1, 1) * (1 if sign is None else sign)
        values |= {"log2fc": sign} if "change" in found else {}

    def signed(role: str) -> Column | None:
        """A likelihood ratio, or the size of a score, has no sign."""
        if role not in found:
            return None
        own = table.number(found[role])
        if sign is None:
            return found[role] if (own < 0).any() or "p" not in found else None
        return found[role] if _agree(own, sign) > 0.8 and (own < 0).any() == (sign < 0).any() else None

    if rank_by and not (chosen := chosen or found.get(alias or "")):
        numeric = [column for column in table.columns if column.numeric and column != names.column]
        raise table.error(f"there is no single column {rank_by!r}. Choose one of {_titles(numeric)} with --rank-by.")
    by_p = found.get("p") if sign is not None else None
    chosen = chosen or (by_p if prefer_p else None) or signed("statistic") or by_p or signed("score")
    chosen = chosen or found.get("change") or _lone_score(table, names)
    if not rank_by and "pvalue" in values and len(table.frame) >= 100:
        _require_direction(table, chosen, values)
    if chosen in {found.get("p"), found.get("adjusted")}:
        if sign is None:
            raise table.error(f"the p-value {chosen.name!r} has no direction. Add a column of fold changes.")
        note(f"Ranked by the sign of the change times minus the log of {chosen.name}.")
        return {"score": signed_log_p(sign, p_values(table, chosen)) / (1 if prefer_p else np.log(10))} | values
    if sum(column.numeric for column in table.columns if column != names.column) > 1:
        note(f"Ranked by column {chosen.name or chosen.place + 1!r}.")
    return {"score": values["log2fc"] if chosen == found.get("change") else table.number(chosen)} | values


def is_ranking(source: Any) -> bool:
    """Whether a source is a ranking or a DE table, and no matrix."""
    if is_anndata(source) or (is_path(source) and Path(source).is_dir()):
        return False
    with notes_into(None):
        numeric = [role_of(column) for column in read_table(source).columns[1:] if column.numeric]
    return len(numeric) < 2 or any(name.role == "change" or name[:2] == ("p", 2) for name in numeric)


def read_ranking(
    source: Any,
    rank_by: str | None = None,
    *,
    prefer_p: bool = False,
    known: Recogniser | None = None,
    where: Sequence[str] = (),
) -> pd.DataFrame:
    """One row per id: gene, symbol, score, and log2fc, pvalue, padj and padj_cautious where the table has them.

    With `prefer_p` the score is the miRNA index, sign(logFC) x -ln p, wherever that can be had. `where` holds
    conditions `COLUMN=VALUE` on the rows.
    """
    table = read_table(source, name="the ranking")
    refuse_one_sample(table)
    if where:
        table = table.take(select(table.as_text(), where, "row"))
    names = gene_names(table, known)
    if not names.ids.any():
        raise table.error("no row names a gene. Put gene ids in the first column.")
    if (summary := no_genes(names.ids)).any():
        table, names = table.take(~summary), names._replace(ids=names.ids[~summary], symbols=names.symbols[~summary])
    require_one_comparison(table, names.ids, "Choose one, as with --where '{}={}'")
    merged = names.kind in {"probe", "transcript"}
    frame = pd.DataFrame(
        {"gene": names.genes if merged else names.ids, "symbol": "" if merged else names.symbols}
        | _scored(table, names, rank_by, prefer_p)
    )
    if (cautious := table.find("padjcautious")) and not np.isnan(values := table.number(cautious)).all():
        frame["padj_cautious"] = values
    scored, has_name = frame["score"].notna(), frame["gene"].ne("")
    for lacking, what in ((~scored, "score"), (scored & ~has_name, "gene name")):
        if lacking.any():
            note(f"{counted(lacking.sum(), 'row')} without a {what} dropped.")
    frame = frame[scored & has_name]
    if frame.empty:
        raise table.error("no row has both a gene and a score. Give two columns: gene, then a number.")
    frame = _one_row_each(frame.assign(**{name: _finite(frame[name]) for name in ("score", "log2fc") if name in frame}))
    _check_spread(table, frame["score"].to_numpy())
    return frame


def _finite(values: pd.Series) -> pd.Series:
    unbounded = values.abs() > 1e100
    if not unbounded.any():
        return values
    largest = values[~unbounded].abs().max()
    largest = largest if largest > 0 else 1.0
    note(f"{counted(unbounded.sum(), 'infinite value')} of {values.name} capped at the largest other, {largest:g}.")
    return values.clip(-largest, largest)


def _one_row_each(frame: pd.DataFrame) -> pd.DataFrame:
    names, score = frame["gene"][frame["gene"].duplicated()].unique(), frame["score"].to_numpy()
    if not len(names):
        return frame
    note(f"{counted(len(names), 'gene')} had more than one row ({listing(names, 3)}); the strongest score was kept.")
    return frame.iloc[np.lexsort((-score, -np.abs(score)))].drop_duplicates("gene")


def _check_spread(table: Table, score: Array) -> None:
    counts = np.unique(score, return_counts=True)[1]
    if len(counts) < 2:
        raise table.error("every gene has the same score, so there is no order. For a gene list, use genesift ora.")
    if score.min() >= 0 or score.max() <= 0:
        warn("All scores have the same sign, so results mean top or bottom of the list, not up or down.")
