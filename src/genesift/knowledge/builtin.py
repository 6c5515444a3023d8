"""The human gene names and Gene Ontology that ship with genesift. See data/CREDITS.md."""

import gzip
import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy import sparse

from genesift.compute import Array
from genesift.io.ontology import Ontology
from genesift.knowledge.gene_table import GeneTable
from genesift.model import GeneSets
from genesift.model.expression import texts

DATA = files("genesift.knowledge") / "data"


def _columns(name: str) -> list[list[str]]:
    """These files hold a column on each line, which is the quickest layout to split."""
    return [line.split("\t") for line in gzip.decompress((DATA / name).read_bytes()).decode().split("\n")]


def _matrix(name: str, width: int) -> sparse.csr_array:
    """Rows are stored as the gaps between their sorted entries, which pack well."""
    with (DATA / "go.npz").open("rb") as file, np.load(file) as stored:
        sizes, steps = stored[f"{name}_sizes"], stored[f"{name}_steps"]
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    entries: Array = np.cumsum(steps, dtype=np.int32)
    return sparse.csr_array((np.ones(len(entries), dtype=bool), entries, starts), shape=(len(sizes), width))


@cache
def provenance() -> dict[str, Any]:
    return json.loads((DATA / "provenance.json").read_text("utf-8"))


@cache
def human_genes() -> GeneTable:
    symbols, entrez, other_ids, aliases = _columns("human_genes.txt.gz")
    return GeneTable(symbols, entrez, other_ids, [""] * len(symbols), aliases)


@cache
def ontology() -> Ontology:
    ids, names, branches = map(texts, _columns("go_terms.txt.gz"))
    return Ontology(ids, names, branches, _matrix("parents", len(ids)), {})


@cache
def human_go() -> GeneSets:
    terms, symbols = ontology(), texts(human_genes().symbols)
    members = _matrix("members", provenance()["annotated_genes"])
    sets = GeneSets(terms.ids, terms.names, terms.branches, symbols[: members.shape[1]], members)
    return sets.take(np.flatnonzero(sets.sizes))
