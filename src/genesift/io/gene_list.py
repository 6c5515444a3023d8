"""Lists of genes: pasted, in columns, the findings of a DE table, or a disease-gene table's by keyword and score."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io import layout
from genesift.io.cells import is_anndata
from genesift.io.gene_tables import read_gene_info
from genesift.io.names import names_genes
from genesift.io.ranking import log2_changes, p_values, require_one_comparison, statistics
from genesift.io.roles import (
    KNOWN_SHARE,
    Recogniser,
    blanked,
    direction_of,
    directions,
    flagged,
    gene_names,
    known_share,
    share,
)
from genesift.io.source import Text, is_path
from genesift.io.table import Table, read_table
from genesift.messages import InputError, counted, listing, note, notes_into
from genesift.model.expression import texts

DISEASE_KEYS = ("diseasename", "disease", "trait", "phenotype", "diseasetrait")
EVIDENCE_KEYS = ("score", "confidence", "relevancescore", "globalscore", "overallassociationscore", "scoregda")
MAX_GENE_ROWS = 5_000_000
ALPHA = 0.05
LOOSEST_CUT = 0.25  # a table with larger p-values than this has not been filtered


class NoSuchDiseaseError(InputError):
    """A disease-gene table has none of the diseases that were asked for."""


def _opened(source: Any, known: Recogniser | None) -> Table:
    """A table, in which names that were written next to each other stand one under the other."""
    if not is_path(source) and not isinstance(source, pd.DataFrame | Text):
        source = Text.of("the gene list", "".join(f"{name}\n" for name in source))
    if not isinstance(source, pd.DataFrame):
        source = Text.open(source, max_lines=MAX_GENE_ROWS) if is_path(source) else source
        lines = [line for line in source.head() if _words(line) and not layout.is_comment(line)]
        if lines and _only_genes([_words(line) for line in lines[:100]], known):
            source = source.holding(_stacked(source, known))
    return read_table(source, {*DISEASE_KEYS, "x", "genelist", "taxid"}, name="the gene list", max_rows=MAX_GENE_ROWS)


def _words(line: str) -> list[str]:
    """Without the numbers that R prints before each line."""
    return re.findall(r"[^\s,;\"'\[\]\u3001\uff0c]+", re.sub(r"^\s*\[\d+\](?= )", "", line))


def _only_genes(rows: list[list[str]], known: Recogniser | None) -> bool:
    """Whether the words behind the first of each line are further genes: of the same kind, and all different."""
    if len(rows) == 1 or 2 * sum(len(row) > 1 for row in rows) < min(len(rows), 6):
        return len(rows) == 1
    if len(rows[0]) > 1 and any(map(names_genes, rows[0])) and not any(map(direction_of, rows[0])):
        return False
    firsts, others = [row[0] for row in rows[1:]], [word for row in rows[1:] for word in row[1:]][:200]
    alike = all(abs(share(kind, firsts) - share(kind, others)) < 0.3 for kind in (r"[-+.]?\d", r"\d+$", r"\D+\d{6}"))
    if not alike or len({word.upper() for word in others} - {word.upper() for word in firsts}) < 0.6 * len(others):
        return False
    return known_share(others, known) >= 0.6 * known_share(firsts, known)


def _stacked(text: Text, known: Recogniser | None) -> str:
    lines = [line for line in text.read().split("\n") if _words(line) and not layout.is_comment(line)]
    separator = max("\t;, ", key=lines[0].__contains__)
    titles = layout.split(lines[0], separator)
    if len(titles) > 1 and len(lines) > 1 and all(map(direction_of, titles)):
        pairs = (pair for line in lines[1:] for pair in zip(layout.split(line, separator), titles))
        return "gene\tchange\n" + "".join(f"{gene}\t{'up' if direction_of(t) > 0 else 'down'}\n" for gene, t in pairs)
    words = [word for line in lines for word in _words(line)]
    if len(titles) > 1 and not known_share(titles, known) and known_share(words[:100], known) > 2 * KNOWN_SHARE:
        raise InputError(f"{text.path}: its columns ({listing(titles)}) are several lists. Give one list at a time.")
    return "\n".join(re.split("[|/]", words[0]) if len(words) == 1 else words)


def _holds(name: str, keyword: str) -> bool:
    """As a piece of text, or as whole words in any order, since MeSH writes "Carcinoma, Renal Cell"."""
    name, keyword = name.casefold(), keyword.casefold()
    words = set(re.findall(r"\w+", keyword))
    return keyword in name or (bool(words) and words <= set(re.findall(r"\w+", name)))


def _of_disease(table: Table, diseases: Array, keywords: Sequence[str]) -> Array:
    names = pd.unique(diseases)
    if not keywords and len(names) > 1:
        raise table.error(f"it lists {len(names):,} diseases. Choose among them with --keyword.")
    chosen = [name for name in names if not keywords or any(_holds(name, words) for words in keywords)]
    if not chosen:
        raise NoSuchDiseaseError(
            f"{table.name}: no disease name holds {listing(keywords)}. Take --keyword from names such as: "
            f"{listing(map(repr, names), 8)}."
        )
    note(f"Known genes were taken from: {listing(chosen)}.")
    return pd.Series(diseases).isin(chosen).to_numpy()


def _findings(table: Table, ids: Array) -> tuple[Array, Array | None]:
    """Which rows of a DE table are findings, and which way each gene went. A filtered table stays whole."""
    found, keep = statistics(table), np.ones(len(ids), dtype=bool)
    effect = found.get("change") or found.get("statistic") or found.get("score")
    changes = log2_changes(table, effect) if effect else np.zeros(1)
    signs = directions(table) if not (changes < 0).any() else np.sign(changes)
    if test := found.get("p") or found.get("adjusted"):
        require_one_comparison(table, ids, "Keep the rows of one")
        if (p_values(table, test) > LOOSEST_CUT).any():
            if "adjusted" not in found:
                raise table.error("this table is unfiltered, and has no FDR. Keep the significant rows, or use gsea.")
            cautious = table.find("padjcautious")
            adjusted = cautious if cautious and cautious.numeric else found["adjusted"]
            if not (keep := p_values(table, adjusted) < ALPHA).any():
                raise table.error(f"no gene is significant at {adjusted.name} < {ALPHA}. Use genesift gsea.")
            note(f"The list is the {counted(keep.sum(), 'row')} of {len(keep):,} with {adjusted.name} < {ALPHA}.")
    elif (verdicts := flagged(table)) is not None:
        keep = verdicts
    elif (changes < 0).any() and len(changes) > 100 and np.divide(*np.nanquantile(abs(changes), [0.05, 0.5])) < 0.2:
        # A cut-off would have left a gap around 0.
        raise table.error("this ranks all genes, and has no FDR. Keep the significant rows, or use genesift gsea.")
    return keep, signs


def _unique(table: Table, names: Array) -> Array:
    unique = pd.unique(names[names != ""])
    if not len(unique):
        raise table.error("the list is empty. Give one gene per line.")
    if repeats := (names != "").sum() - len(unique):
        note(f"{counted(repeats, 'repeat')} in a gene list counted once.")
    return unique


def _listed(source: Any, keywords: Sequence[str], least: float | None, known: Recogniser | None) -> tuple[Array, Array]:
    """The genes in the order given, and 1, -1 or 0 for the way that each went."""
    table = _opened(source, known)
    columns, disease, score = table.columns, table.find(*DISEASE_KEYS), table.find(*EVIDENCE_KEYS)
    if not table.has_header and len(columns) > 5 and re.match(r"DOID:|ICD10:", table.head[0][columns[2].place]):
        genes = blanked(table.text(columns[1]))  # DISEASES has no header
        disease, score = columns[3], next((column for column in reversed(columns) if column.numeric), None)
    else:
        names = gene_names(table, known)
        genes = names.symbols if disease and names.symbols.any() else names.genes
    keep, signs = (_of_disease(table, table.text(disease), keywords), None) if disease else _findings(table, names.ids)
    if keywords and not disease:
        note(f"{table.name}: it has no column of diseases, so --keyword does not apply to it.")
    if score and least is not None:
        keep = keep & (table.number(score) >= least)
    elif least is not None:
        note(f"{table.name}: it has no column named score, so --min-evidence does not apply to it.", warning=True)
    unique = _unique(table, genes[keep])
    ways = pd.Series(0 if signs is None else signs[keep], genes[keep])
    return unique, ways[~ways.index.duplicated()].reindex(unique).to_numpy()


def read_gene_list(
    source: Any, keywords: Sequence[str] = (), min_score: float | None = None, *, known: Recogniser | None = None
) -> Array:
    """Unique ids, in the order given. `keywords` and `min_score` choose rows of a disease-gene table."""
    return _listed(source, keywords, min_score, known)[0]


def read_gene_lists(
    source: Any, keywords: Sequence[str] = (), min_score: float | None = None, *, known: Recogniser | None = None
) -> dict[str, Array]:
    """The genes under "up" and "down" where the source says which way they went, and all others under ""."""
    genes, signs = _listed(source, keywords, min_score, known)
    ways = {"up": signs > 0, "down": signs < 0, "": ~(np.abs(signs) > 0)}
    return {way: genes[rows] for way, rows in ways.items() if rows.any()}


def read_background(source: Any, *, known: Recogniser | None = None) -> Array:
    """Every gene of a list, a matrix, a DE table, or NCBI's or HGNC's table of genes."""
    table = _opened(source, known)
    if table.find("taxid") and table.find("symbol"):
        return _unique(table, texts(read_gene_info(source)[0]["symbol"]))
    return _unique(table, gene_names(table, known).genes)


def is_gene_list(source: Any) -> bool:
    """Whether a source names genes and gives no numbers for them."""
    if isinstance(source, list | tuple | set):
        return True
    if is_anndata(source) or isinstance(source, pd.Series) or (is_path(source) and Path(source).is_dir()):
        return isinstance(source, pd.Series) and source.dtype.kind not in "iuf"
    with notes_into(None):
        table = _opened(source, None)
        ids = gene_names(table).column
    return not any(c.numeric and c != ids and not names_genes(c.name) for c in table.columns)
