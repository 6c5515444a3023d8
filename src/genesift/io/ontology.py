"""The Gene Ontology: terms from OBO, and annotations from GAF or gene2go, propagated to ancestors."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.compute import Array
from genesift.io.gene_tables import has_value, rows_where
from genesift.io.source import Text
from genesift.io.table import read_table
from genesift.messages import InputError, counted, note
from genesift.model import GeneSets
from genesift.model.expression import positions, texts
from genesift.model.resources import incidence

BRANCHES = {"biological_process": "GO BP", "cellular_component": "GO CC", "molecular_function": "GO MF"}


class Ontology(NamedTuple):
    ids: Array
    names: Array
    branches: Array
    parents: sparse.csr_array  # terms x terms, by is_a and part_of: a regulator is no member
    former_ids: dict[str, str]


def read_obo(text: Text) -> Ontology:
    import obonet

    try:
        with text.stream() as stream:
            graph = obonet.read_obo(stream)
    except (ValueError, KeyError) as error:
        raise InputError(f"{text.path}: cannot be read as an OBO ontology ({error}). Download it again.") from None
    terms = {term: fields for term, fields in graph.nodes(data=True) if "name" in fields}
    ids = texts(terms)
    edges = [(child, parent) for child, parent, relation in graph.edges(keys=True) if relation in {"is_a", "part_of"}]
    children, parents = (positions(texts(edge[end] for edge in edges), ids) for end in (0, 1))
    return Ontology(
        ids,
        texts(fields["name"] for fields in terms.values()),
        texts(BRANCHES.get(fields.get("namespace"), "GO") for fields in terms.values()),
        incidence(children, parents, (len(ids), len(ids))),
        {former: term for term, fields in terms.items() for former in fields.get("alt_id", [])},
    )


def _annotations(text: Text, kind: str, taxon: str) -> pd.DataFrame:
    """Gene, term and qualifier."""
    if kind == "gaf":
        with text.stream() as stream:
            rows = [line.split("\t", 5)[2:5] for line in stream if not line.startswith("!") and line.count("\t") > 4]
        return pd.DataFrame([(gene, term, qualifier) for gene, qualifier, term in rows], columns=range(3), dtype=object)
    table = read_table(text, {"taxid", "geneid", "goid"}, separator="\t")
    columns = [table.need(key, key) for key in ("geneid", "goid", "qualifier", "taxid")]
    return rows_where(table, columns, lambda part: has_value(part, columns[3], {taxon}))


def annotated_sets(text: Text, kind: str, ontology: Ontology, taxon: str) -> GeneSets:
    rows = _annotations(text, kind, taxon)
    negated = np.array([qualifier.startswith("NOT") for qualifier in rows[2]], dtype=bool)
    rows = rows[~negated]
    terms = positions(texts(ontology.former_ids.get(term, term) for term in rows[1]), ontology.ids)
    if not (terms >= 0).any():
        raise InputError(f"{text.path}: no annotation is of taxon {taxon} and a known term. Check --species.")
    note(
        f"{text.path.name}: {counted(negated.sum(), 'NOT annotation')} and {(terms < 0).sum():,} to terms outside the "
        "ontology dropped; the rest were propagated to their ancestors."
    )
    codes, genes = pd.factorize(rows[0].to_numpy())
    members = incidence(terms, codes, (len(ontology.ids), len(genes)))
    children, fresh = ontology.parents.T.tocsr(), members
    while fresh.nnz:
        fresh = (children @ fresh) > members
        members = members + fresh
    members.sort_indices()
    sets = GeneSets(ontology.ids, ontology.names, ontology.branches, genes, members)
    return sets.take(np.flatnonzero(sets.sizes))
