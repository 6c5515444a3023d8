"""Tables that describe genes: NCBI and HGNC names, orthologs, probe and transcript maps, lengths."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.names import names_genes
from genesift.io.roles import Recogniser, blanked, columns_for, gene_names, id_column
from genesift.io.table import MAX_PAIRS, Column, Table, read_table
from genesift.messages import counted, note
from genesift.model.expression import texts

ENTREZ_KEYS = ("entrez", "entrezid", "entrezgene", "entrezgeneid", "ncbigeneid")
TRANSCRIPT_KEYS = ("tx", "txname", "txid", "transcript", "transcriptid", "targetid", "ensembltranscriptid", "refseq")
_HUMAN = ("human", "hgnc", "hsapiens")
_OTHER_ENSEMBL = re.compile(r"ENS[A-Z]{3}G\d")
_ACCESSION = re.compile(r"(MGI|HGNC|MP):\d")


def column_text(table: Table, *keys: str) -> Array:
    column = table.find(*keys)
    return blanked(table.text(column)) if column else np.full(len(table.frame), "", dtype=object)


def rows_where(table: Table, columns: list[Column], test: Any) -> pd.DataFrame:
    """These columns as text, numbered from 0, in the rows for which `test(part)` is true."""
    parts = []
    for part in table.chunks([*columns, *table.columns[:1]]):
        keep = test(part)
        coded = map(part.codes, columns)
        parts.append(pd.DataFrame({n: values[codes[keep]] for n, (codes, values) in enumerate(coded)}, dtype=object))
    return pd.concat(parts, ignore_index=True)


def has_value(table: Table, column: Column, wanted: Any) -> Array:
    return table.mapped(column, wanted.__contains__, bool)


def _names(table: Table, *keys: str) -> Array:
    """HGNC's custom downloads separate names by commas, where its complete set has bars."""
    cells = column_text(table, *keys)
    return texts(cell.replace(", ", "|") for cell in cells) if table.find("approvedsymbol") else cells


def read_gene_info(source: Any) -> tuple[pd.DataFrame, str]:
    """Columns symbol, entrez, other_ids, previous and aliases (lists joined by `|`), and the taxon."""
    table = read_table(source, {"taxid", "geneid", "hgncid", "symbol"}, name="the gene table")
    table.need("gene symbols", "symbol", "approvedsymbol")
    cross = pd.Series(
        column_text(table, "dbxrefs") + "|" + column_text(table, "ensemblgeneid", "ensembl"), dtype=object
    )
    locus = column_text(table, "locustag")
    # NCBI's own symbol is not always the official one: it calls MT-CO2 COX2.
    own, official = (
        column_text(table, "symbol", "approvedsymbol"),
        column_text(table, "symbolfromnomenclatureauthority"),
    )
    symbols = np.where(official == "", own, official)
    aliases = _names(table, "synonyms", "aliassymbol", "aliassymbols")
    frame = pd.DataFrame(
        {
            "symbol": symbols,
            "entrez": column_text(table, *ENTREZ_KEYS, "geneid"),
            "other_ids": cross.str.findall(r"ENS[A-Z]*G\d+|WBGene\d+|FBgn\d+").str.join("|") + "|" + locus,
            "previous": _names(table, "prevsymbol", "previoussymbols"),
            "aliases": np.where(symbols == own, aliases, own + "|" + aliases),
        },
        dtype=object,
    )
    # A species' file goes on with its subspecies, whose genes have the same symbols.
    taxa = column_text(table, "taxid")
    taxon = taxa[0]
    if others := (taxa != taxon).sum():
        note(f"The gene table was taken to be of taxon {taxon}, and {counted(others, 'row')} of others left out.")
    # A withdrawn symbol of HGNC's must not pass for a current one: the gene that replaced it lists it as previous.
    current = np.array(["withdrawn" not in status.casefold() for status in column_text(table, "status")], dtype=bool)
    return frame[(symbols != "") & (symbols != "NEWENTRY") & (taxa == taxon) & current], taxon or "9606"


def read_orthologs(source: Any, taxon: str) -> pd.DataFrame:
    """Pairs of ids in the columns `human` and `other`."""
    known = {"humansymbol", "human", "taxid", "dbclasskey", "mouse", "genename", "genestableid", "mousesymbol"}
    table = read_table(source, known, name="the ortholog table", max_rows=MAX_PAIRS)
    if group := table.find("dbclasskey", "homologeneid"):  # MGI
        taxa, symbols = table.need("species", "ncbitaxonid"), table.need("symbols", "symbol")
        rows = pd.DataFrame({"group": table.text(group), "taxon": table.text(taxa), "gene": table.text(symbols)})
        if not (rows["taxon"] == taxon).any():
            note(f"{table.name}: it does not have this species, so the symbols of its mouse genes were used.")
            taxon = "10090"
        pairs = rows[rows["taxon"] == "9606"].merge(rows[rows["taxon"] == taxon], on="group")
        human, other = pairs["gene_x"].to_numpy(), pairs["gene_y"].to_numpy()
    elif table.find("othertaxid"):  # NCBI lists a pair one way round only
        columns = [table.need(key, key) for key in ("taxid", "geneid", "othertaxid", "othergeneid")]
        both = {"9606", taxon}
        rows = rows_where(table, columns, lambda p: has_value(p, columns[0], both) & has_value(p, columns[2], both))
        human, other = np.where(rows[0] == "9606", [rows[1], rows[3]], [rows[3], rows[1]])
    else:
        human, other = map(table.text, _paired_columns(table))
    pairs = pd.DataFrame({"human": blanked(human), "other": blanked(other)}, dtype=object)
    return pairs[pairs.ne("").all(axis=1)].drop_duplicates()


def _paired_columns(table: Table) -> tuple[Column, Column]:
    """The human column and the other. BioMart and HCOP give several for each species, and symbols are preferred."""
    words = [c for c in table.columns if not c.numeric and not any(map(_ACCESSION.match, table.sample(c)))]
    symbols = [c for c in words if c.key.endswith(("symbol", "genename")) or c.key in {"human", "humangene", "mouse"}]
    choices = symbols if len(symbols) > 1 else [c for c in words if c in words[:2] or c.key.startswith(_HUMAN)]
    if len(choices) < 2:
        raise table.error("an ortholog table needs two columns of symbols: human, and the other species.")

    def how_human(column: Column) -> float:
        cells = table.sample(column)
        capitals = sum(cell.isupper() and not _OTHER_ENSEMBL.match(cell) for cell in cells) / max(len(cells), 1)
        return capitals + 2 * column.key.startswith(_HUMAN)

    human = max(choices, key=how_human)
    others = [column for column in choices if column != human and not column.key.startswith(_HUMAN)]
    if how_human(human) < 0.5 or not others:
        raise table.error(
            "it is not clear which column is human and which the other species. Keep those two, and name the one "
            "human_symbol."
        )
    mouse = table.find("mousesymbol", "mouse", "symbol")
    return human, mouse if mouse and mouse != human else others[0]


def read_id_map(source: Any, what: str, *, probes: bool = False, known: Recogniser | None = None) -> dict[str, str]:
    """Probes or transcripts to genes. One that is listed under several genes has them joined by `///`."""
    table = read_table(source, TRANSCRIPT_KEYS, name=what, max_rows=5_000_000)
    if len(table.columns) < 2:
        raise table.error(f"{what} needs two columns: the id in the matrix, then its gene.")
    # GEO's platform tables start with the probe's ID, and many also name its transcript.
    of_transcripts = None if probes and names_genes(table.columns[0].name) else table.find(*TRANSCRIPT_KEYS)
    first, genes = of_transcripts or table.columns[0], None
    if not probes and (stable := table.find("gene", "geneid", "ensemblgeneid", "genestableid")):
        genes = table.text(stable)
    elif len(table.columns) > 2:
        genes = gene_names(table, known, first).symbols
    if genes is None or not genes.any():
        genes = gene_names(table, None, next(column for column in table.columns if column != first)).genes
    mapping: dict[str, str] = {}
    for name, target in zip(table.text(first), blanked(genes)):
        if target and target not in mapping.setdefault(name, target).split(" /// "):
            mapping[name] += " /// " + target
    return mapping


def read_lengths(source: Any) -> pd.Series:
    table = read_table(source, name="the gene lengths")
    ids = id_column(table)
    numeric = columns_for(table, "length")[:1] or [c for c in table.columns if c.numeric and c != ids]
    if len(numeric) != 1:
        raise table.error("there is no column with gene lengths. Name it 'length' in the header.")
    return pd.Series(table.number(numeric[0])).groupby(table.text(ids)).max()


def read_gene_values(source: Any) -> pd.DataFrame:
    """The numeric columns of a table, by gene."""
    table = read_table(source, name="the table of genes")
    ids = id_column(table)
    numeric = [column for column in table.columns if column.numeric and column != ids]
    if not numeric:
        raise table.error("there are no numbers beside the genes. Give a column of genes, then the values.")
    return pd.DataFrame(table.numbers(numeric)).groupby(table.text(ids)).mean()
