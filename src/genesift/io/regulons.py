"""Regulators and their targets: a table of edges, a GMT file, or a matrix of genes by signals."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.compute import Array
from genesift.io.gene_sets import from_mapping
from genesift.io.gmt import read_gmt
from genesift.io.network import HEADER_KEYS, read_networks
from genesift.io.source import Text, is_path, stem
from genesift.io.table import MAX_PAIRS, Table, read_table
from genesift.io.targets import MIRNA_NAME
from genesift.messages import InputError
from genesift.model import GeneSets
from genesift.model.expression import texts
from genesift.model.regulons import Form, Regulons

STRONGEST = 500  # the genes that are kept of a response that has a value for all
_HALF = re.compile(r"[_ ](UP|DN|DOWN)$", re.I)
_REMOVED = re.compile(r"[_ ](KO|KD|K/O|knock-?(out|down)|s[ih]RNA|CRISPRi?|deletion|inhibit\w+)[_ ]", re.I)


def _library(source: str, form: Form, regulators: Array, rows: Array, genes: Array, weights: Array) -> Regulons:
    """The last three hold an entry for each pair. Regulators join the vocabulary, so that their genes are found."""
    columns, vocabulary = pd.factorize(np.concatenate([genes, regulators]))
    places = rows.astype(np.int32), columns[: len(genes)].astype(np.int32)
    matrix = sparse.csr_array((weights.astype(np.float32), places), (len(regulators), len(vocabulary)))
    if form != "response":
        matrix.data = np.clip(matrix.data, -1, 1)  # a pair counts once, however many papers list it
    if 2 * sum(bool(MIRNA_NAME.match(name)) for name in regulators) > len(regulators):
        raise InputError(f"--regulons {source}: these are the targets of miRNAs. Give them as --targets.")
    return Regulons(source, form, regulators, vocabulary, matrix)


def _from_sets(source: str, sets: GeneSets) -> Regulons:
    """A set's id starts with its regulator. One that ends in UP or DN is half of a response."""
    if not len(sets):
        raise InputError("regulons: the dictionary is empty.")
    halves = [_HALF.search(title) for title in sets.ids]
    paired = 2 * sum(map(bool, halves)) > len(sets)
    signs = [
        (1 if half[1].upper() == "UP" else -1) * (-1 if _REMOVED.search(title) else 1) if half and paired else 1
        for title, half in zip(sets.ids, halves)
    ]
    rows, experiments = pd.factorize(texts(_HALF.sub("", title.strip()) for title in sets.ids))
    regulators, genes = texts(re.split("[_ ]", title)[0] for title in experiments), sets.genes[sets.members.indices]
    unsigned: Form = "coexpression" if re.search("co.?expr", source + sets.ids[0], re.I) else "list"
    form: Form = "response" if paired else unsigned
    return _library(source, form, regulators, np.repeat(rows, sets.sizes), genes, np.repeat(signs, sets.sizes))


def _from_matrix(source: str, table: Table) -> Regulons:
    if not table.has_header:
        raise table.error("a matrix of genes by signals needs a header that names the signals.")
    genes, values = table.text(table.columns[0]), np.nan_to_num(table.numbers(table.columns[1:]).T, posinf=0, neginf=0)
    strongest = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :STRONGEST]
    rows = np.repeat(np.arange(len(values)), strongest.shape[1])
    weights, names = values[rows, strongest.ravel()], texts(column.name for column in table.columns[1:])
    return _library(source, _form(weights), names, rows, genes[strongest.ravel()], weights)


def _from_annotations(table: Table) -> pd.DataFrame:
    """OmniPath sends PROGENy with a row for each field of each record. The surest genes of each pathway are kept."""
    long = table.as_text().drop_duplicates(["genesymbol", "record_id", "label"])
    wide = long.pivot(index=["genesymbol", "record_id"], columns="label", values="value").reset_index()
    if not {"pathway", "weight", "p_value"} <= set(wide):
        raise table.error("these annotations have no pathway, weight and p_value, as PROGENy's do.")
    wide = wide.astype({"weight": float, "p_value": float}).sort_values("p_value", kind="stable")
    return wide.groupby("pathway").head(STRONGEST)[["pathway", "genesymbol", "weight"]]


def _form(weights: Array) -> Form:
    """Effects of many sizes were measured in experiments; mere signs were curated."""
    return "response" if len(np.unique(np.abs(weights))) > 20 else "regulon" if (weights < 0).any() else "list"


def read_regulons(source: Any) -> Regulons:
    """A library from a path, a DataFrame, or a dictionary of each regulator's targets."""
    name = stem(source) if is_path(source) else "your regulons"
    if isinstance(source, Mapping):
        return _from_sets(name, from_mapping(source, "regulons"))
    if is_path(source) and ".gmt" in (text := Text.open(source, max_lines=MAX_PAIRS)).path.suffixes:
        return _from_sets(name, read_gmt(text))
    table = read_table(source, HEADER_KEYS, name="the regulons", max_rows=MAX_PAIRS)
    if table.find("recordid") and table.find("label"):
        return replace(read_regulons(_from_annotations(table)), source=name)
    if not (others := table.columns[1:]):
        raise table.error("regulons need the columns source and target, and may have a sign or weight.")
    if all(column.numeric for column in others) and not table.find("target"):
        return _from_matrix(name, table)
    edges = read_networks([source], 0)[0]
    weights = np.where(edges.sign < 0, -edges.weight, edges.weight)
    regulators, rows = np.unique(edges.source, return_inverse=True)
    return _library(name, _form(weights), edges.genes[regulators], rows, edges.genes[edges.target], weights)
