"""Rebuild the human gene names and Gene Ontology that ship with genesift.

    apt-get install r-bioc-org.hs.eg.db r-bioc-go.db
    python scripts/build_builtin_data.py "$(Rscript -e 'cat(dirname(find.package("GO.db")))')"

Both packages are SQLite files. Update data/CREDITS.md when their dates change.
"""

import argparse
import gzip
import json
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd

from genesift.model.resources import incidence

DATA = Path(__file__).resolve().parent.parent / "src/genesift/knowledge/data"


def write_columns(name, columns):
    text = "\n".join("\t".join(column) for column in columns)
    (DATA / name).write_bytes(gzip.compress(text.encode(), mtime=0))


def packed(name, matrix):
    return {
        f"{name}_sizes": np.diff(matrix.indptr),
        f"{name}_steps": np.diff(matrix.indices, prepend=0).astype(np.int16),
    }


def joined(pairs, genes):
    return pairs.sort_values("name").groupby("_id")["name"].agg("|".join).reindex(genes["_id"], fill_value="")


def read_genes(database, annotations):
    """Annotated genes come first, so that the ontology needs only the start of the list."""
    query = "select _id, gene_id, symbol, gene_type from genes join gene_info using (_id) join genetype using (_id)"
    genes = pd.read_sql(query, database).query("gene_type != 'biological-region'")
    # NCBI drops the MT- of mitochondrial genes, which makes names such as ND1 and CYTB unlike everyone else's.
    on_mitochondrion = pd.read_sql("select _id from chromosomes where chromosome = 'MT'", database)["_id"]
    aliases = pd.read_sql("select _id, alias_symbol as name from alias", database)
    genes = genes.assign(unannotated=~genes["_id"].isin(annotations["_id"]), number=genes["gene_id"].astype(int))
    mitochondrial = genes["_id"].isin(on_mitochondrion)
    usual = (
        genes["symbol"].replace({"COX1": "CO1", "COX2": "CO2", "COX3": "CO3", "CYTB": "CYB"}).str.replace("TRN", "T")
    )
    genes.loc[mitochondrial, "symbol"] = "MT-" + usual[mitochondrial]
    genes = genes.sort_values(["unannotated", "number"], ignore_index=True)
    aliases = aliases.merge(genes[["_id", "symbol"]]).query("name != symbol")
    return genes, aliases[~aliases["name"].str.contains(r"[|\t]")]


def read_ensembl(database, genes):
    """One gene for each Ensembl id: the one that most sources name, then a coding one, then the oldest."""
    query = " union all ".join(
        f"select _id, ensembl_id as name from {t}" for t in ("ensembl", "ensembl2ncbi", "ncbi2ensembl")
    )
    votes = pd.read_sql(query, database).value_counts().reset_index().merge(genes)
    votes = votes.assign(against=-votes["count"], noncoding=votes["gene_type"] != "protein-coding")
    votes["placeholder"] = votes["symbol"].str.match(r"LOC\d")
    return votes.sort_values(["placeholder", "against", "noncoding", "number"]).drop_duplicates("name")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the R library that holds org.Hs.eg.db and GO.db")
    library = parser.parse_args().library
    human = sqlite3.connect(library / "org.Hs.eg.db/extdata/org.Hs.eg.sqlite")
    ontology = sqlite3.connect(library / "GO.db/extdata/GO.sqlite")
    branches = ("bp", "cc", "mf")

    annotations = pd.read_sql(" union ".join(f"select _id, go_id from go_{b}_all" for b in branches), human)
    genes, aliases = read_genes(human, annotations)
    columns = [genes["symbol"], genes["gene_id"], joined(read_ensembl(human, genes), genes), joined(aliases, genes)]
    write_columns("human_genes.txt.gz", columns)

    terms = pd.read_sql("select _id, go_id, term, ontology from go_term where go_id != 'all' order by go_id", ontology)
    write_columns("go_terms.txt.gz", [terms["go_id"], terms["term"], "GO " + terms["ontology"]])
    query = " union ".join(
        f"select * from go_{b}_parents where relationship_type not like '%regulates'" for b in branches
    )
    edges, places = pd.read_sql(query, ontology), pd.Index(terms["_id"])
    parents = incidence(places.get_indexer(edges["_id"]), places.get_indexer(edges["_parent_id"]), (len(terms),) * 2)
    annotated = int((~genes["unannotated"]).sum())
    rows = pd.Index(terms["go_id"]).get_indexer(annotations["go_id"])
    members = incidence(rows, pd.Index(genes["_id"]).get_indexer(annotations["_id"]), (len(terms), annotated))
    steps = packed("parents", parents) | packed("members", members)
    steps["parents_steps"] = np.diff(parents.indices, prepend=0).astype(np.int32)
    np.savez_compressed(DATA / "go.npz", **steps)

    dates = dict(human.execute("select name, value from metadata"))
    provenance = {
        "annotated_genes": annotated,
        "go": {"name": "built-in GO", "version": dates["GOSOURCEDATE"], "licence": "CC BY 4.0"},
        "genes": {
            "name": "built-in human genes",
            "version": dates["EGSOURCEDATE"],
            "licence": "no restriction from NCBI",
        },
    }
    (DATA / "provenance.json").write_text(json.dumps(provenance, indent=1) + "\n")


if __name__ == "__main__":
    main()
