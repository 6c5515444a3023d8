"""The data behind the page's tables and panels, packed small. As base64 it also cannot be taken for markup."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.model import Result
from genesift.model.set_names import set_name
from genesift.reporting.sections.parts import Listing
from genesift.reporting.words import TIERS, gene_names, groups

MOST_MEMBERS = 1_500_000
LONGEST_CELL = 400
MISSING_LEVEL = 255
PARTITIONS = {"hdc_hde": "both high", "hdc_lde": "high DC", "ldc_hde": "high DE", "ldc_lde": "both low"}


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 4, mtime=0)).decode()


def _rounded(values: Any) -> list[float | None]:
    return [
        float(f"{value:.5g}") if abs(value) < np.inf else None for value in np.asarray(values, dtype=float).tolist()
    ]


def _column(table: pd.DataFrame, name: str) -> tuple[str, list[Any]]:
    """How the page should show a column, and its cells."""
    column = table[name]
    if name.startswith("tier"):
        return "tier", column.to_numpy(float, na_value=3).astype(int).tolist()
    if column.dtype.kind == "b":
        return "text", np.where(column, "yes", "").tolist()
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        whole = np.array_equal(numbers, np.round(numbers), equal_nan=True) or name.startswith(("rank_", "mean_rank"))
        kind = "share" if name in {"stability", "sign_agreement", "recall_top100"} else "count" if whole else "number"
        return kind, [None if n != n else round(n) for n in numbers.tolist()] if kind == "count" else _rounded(numbers)
    cells = (
        gene_names(table) if name == "gene" else column.map(set_name) if name in {"name", "best_set_name"} else column
    )
    if name == "partition":
        return "text", column.map(PARTITIONS).tolist()
    if name == "chain":
        return "text", [_arrows(chain, signs) for chain, signs in zip(column, table["signs"])]
    is_list = name in {"genes", "mirnas", "chosen_by", "targets"}
    return "text", [
        cell[:LONGEST_CELL].replace(";", ", ") + "…" * (len(cell) > LONGEST_CELL) if is_list else cell for cell in cells
    ]


def _arrows(chain: str, signs: str) -> str:
    first, *others = chain.split(">")
    return first + "".join(f" {'→' if sign == '+' else '⊣'} {gene}" for sign, gene in zip(signs.split(";"), others))


def shown_rows(result: Result, listing: Listing) -> pd.DataFrame:
    table = result[listing.table]
    if listing.table == "chains":  # some of every length
        return table.groupby("length").head(listing.most_rows // max(table["length"].nunique(), 1))
    if listing.table == "ranking" and len(table) > listing.most_rows:  # both ends
        return pd.concat([table.head(listing.most_rows // 2), table.tail(listing.most_rows // 2)])
    return table.head(listing.most_rows)


def _table(result: Result, listing: Listing) -> dict[str, Any]:
    table = shown_rows(result, listing)
    names = [
        name for name in listing.columns if name in table and (table[name].notna().any() or name.startswith("tier"))
    ]
    kinds, cells = zip(*(_column(table, name) for name in names))
    content = {
        "name": listing.table,
        "headings": [listing.columns[name] for name in names],
        "kinds": kinds,
        "cells": cells,
    }
    content["page"] = listing.page
    if "representative" in table:
        content["under"] = pd.Index(table["set"]).get_indexer(table["representative"]).tolist()
        content["ids"] = table["set"].tolist()
    if listing.opens == "gene" and "ranking" in result:
        content["genes"] = pd.Index(result["ranking"]["gene"]).get_indexer(table["gene"]).tolist()
    return content | {"opens": listing.opens}


def _levels(values: Array) -> tuple[bytes, list[Any], list[Any]]:
    """Each gene's expression in 255 steps from its lowest to its highest."""
    values = values.astype(np.float32)
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    steps = (values - low[:, None]) / np.maximum(high - low, 1e-6)[:, None] * (MISSING_LEVEL - 1)
    return np.nan_to_num(np.round(steps), nan=MISSING_LEVEL).astype(np.uint8).tobytes(), _rounded(low), _rounded(high)


def payload(result: Result, listings: list[Listing]) -> dict[str, str]:
    content: dict[str, Any] = {"tables": [_table(result, listing) for listing in listings], "tiers": TIERS}
    blobs = {"members": b"", "expression": b""}
    if "ranking" in result:
        ranking = result["ranking"]
        content["genes"] = {name: _rounded(ranking[name]) for name in ("score", "log2fc", "padj") if name in ranking}
        content["genes"] |= {
            "label": ranking["label"].tolist(),
            "id": ranking["gene"].where(ranking["gene"] != ranking["label"], "").tolist(),
        }
    if "gsea" in result:
        starts = result.arrays["set_starts"]
        starts = starts[starts <= MOST_MEMBERS]
        gaps = np.diff(result.arrays["set_members"][: starts[-1]], prepend=0).astype("<i4")
        blobs["members"] = gaps.view(np.uint8).reshape(-1, 4).T.tobytes()  # the high bytes together pack to nothing
        table = result["gsea"].head(len(starts) - 1)
        content["sets"] = {
            "starts": starts.tolist(),
            "leading": (table["leading_edge"].str.count(";") + 1).tolist(),
            "es": _rounded(table["es"]),
        }
        content["sets"]["exponent"] = result.record["options"]["exponent"]
    if "expression" in result.arrays:
        blobs["expression"], low, high = _levels(result.arrays["expression"])
        samples = result["sample_checks"]
        content["expression"] = {
            "rows": result.arrays["expression_rows"].tolist(),
            "low": low,
            "high": high,
            "groups": groups(result),
        }
        content["expression"] |= {
            "samples": samples["sample"].tolist(),
            "isCase": (samples["group"] == groups(result)[0]).tolist(),
        }
    return {"content": _packed(json.dumps(content, separators=(",", ":")).encode())} | {
        name: _packed(b) for name, b in blobs.items()
    }
