"""Results in other programs' formats: GraphML for Cytoscape, and EnrichmentMap's generic table with its GMT."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from genesift.io.writer import write_table

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graphml(path: Path, nodes: pd.DataFrame, edges: pd.DataFrame) -> None:
    """`nodes` has a `name`, and `edges` a `source` and a `target`. All other columns become attributes."""
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    kinds = {"node": nodes, "edge": edges.drop(columns=["source", "target"])}
    for kind, table in kinds.items():
        for name, column in table.items():
            described = {"attr.name": name, "attr.type": {"f": "double", "i": "int"}.get(column.dtype.kind, "string")}
            ElementTree.SubElement(root, "key", {"id": name, "for": kind, **described})
    graph = ElementTree.SubElement(root, "graph", id="chains", edgedefault="directed")
    ids = {name: f"n{number}" for number, name in enumerate(nodes["name"])}
    identities = {
        "node": [{"id": identity} for identity in ids.values()],
        "edge": [
            {"source": ids[source], "target": ids[target]} for source, target in zip(edges["source"], edges["target"])
        ],
    }
    for kind, table in kinds.items():
        for identity, row in zip(identities[kind], table.to_dict("records")):
            element = ElementTree.SubElement(graph, kind, identity)
            for name, value in row.items():
                if value == value:
                    ElementTree.SubElement(element, "data", key=name).text = NOT_XML.sub("", str(value))
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def write_enrichment_map(path: Path, table: pd.DataFrame) -> None:
    sign = np.where(table["es"] < 0, "-1", "+1") if "es" in table else "+1"
    genes = table["leading_edge" if "es" in table else "genes"].str.replace(";", ",")
    columns = {"GO.ID": table["set"], "Description": table["name"], "p.Val": table["pvalue"], "FDR": table["padj"]}
    write_table(path, pd.DataFrame(columns | {"Phenotype": sign, "Genes": genes}))


def write_gmt(path: Path, sets: Iterable[tuple[str, str, Sequence[str]]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        for name, description, genes in sets:
            file.write("\t".join([" ".join(name.split()), " ".join(description.split()), *genes]) + "\n")
