"""Gene sets: GMT, tables of pairs or columns, Reactome's mappings, and KEGG's lists."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genesift.io import brite, layout, ontology
from genesift.io.gene_tables import has_value, rows_where
from genesift.io.gmt import read_gmt
from genesift.io.names import key, names_genes
from genesift.io.network import END_KEYS
from genesift.io.roles import Recogniser, blanked, known_share, role_of, share
from genesift.io.source import Text, is_path, stem
from genesift.io.table import MAX_PAIRS, Column, Table, read_table
from genesift.messages import InputError, counted, listing, note
from genesift.model import GeneSets
from genesift.model.expression import texts
from genesift.model.resources import incidence

MAX_SETS = 500_000
SET_KEYS = (
    *("set", "geneset", "term", "termid", "pathway", "pathwayid", "gsname", "setid", "gotermaccession", "goid"),
    *("source", "category", "ont"),
)
NAME_KEYS = ("setname", "termname", "pathwayname", "gotermname", "description", "name")
_TERM = re.compile(r"GO:\d{7}|R-[A-Z]{3}-\d+|\b(?:ko|map|hsa|mmu|PF)\d{5}\b|\bIPR\d{6}|\bWP\d+\b")
_KEGG_PATHWAY = r"(path:)?[a-z]{2,4}\d{5}"
_SIGNATURES = {
    "obo": r"(format-version|data-version|ontology|default-namespace):[^\t]*$|\[(Term|Typedef)\]\s*$",
    "gaf": r"!gaf-version|([^\t]*\t){4}GO:\d{7}\t[^\t]*\t[A-Z]{2,3}\t",
    "gene2go": r"#tax_id\tGeneID\tGO_ID",
    "keg": r"\+[A-E]\t|A(\d{5} |<b>)",
    "json": r"\s*\{",
    "kegg links": rf"{_KEGG_PATHWAY}\t[a-z]{{2,4}}:\S+$|[a-z]{{2,4}}:\S+\t{_KEGG_PATHWAY}$",
    "kegg names": rf"{_KEGG_PATHWAY}\t[^\t]* - [^\t]*\)$",
    "reactome": r"[^\t]+\tR-[A-Z]{3}-\d+\thttp",
    "reactome index": r"R-[A-Z]{3}-\d+\t(R-[A-Z]{3}-\d+|[^\t]+\t[A-Z][a-z]+ [a-z]+)$",
}


def _kind(text: Text) -> str:
    first = next((line for line in text.head(2**14) if line.strip() and not re.match("!(?!gaf-version)", line)), "")
    return next((kind for kind, pattern in _SIGNATURES.items() if re.match(pattern, first)), "other")


def read_sets(
    sources: Sequence[Any],
    *,
    species: str,
    taxon: str,
    skip_categories: Sequence[str],
    default_ontology: Any,
    known: Recogniser | None = None,
) -> list[GeneSets]:
    """A collection for each source that holds sets. An OBO file or KEGG's pathway list serves the others.

    `species` is a Latin name and `taxon` its number, for files that mix species.
    """
    given = [Text.open(source, max_lines=MAX_PAIRS) if is_path(source) else source for source in sources]
    opened = [(source, _kind(source) if isinstance(source, Text) else "memory") for source in given]
    helpers = {kind: text for text, kind in opened if kind in {"obo", "kegg names"}}
    collections = []
    for text, kind in opened:
        if kind in {"gaf", "gene2go"}:
            terms = ontology.read_obo(helpers["obo"]) if "obo" in helpers else default_ontology()
            collections.append(ontology.annotated_sets(text, kind, terms, taxon))
        elif kind in {"keg", "json"}:
            collections.append(brite.read_tree(text, kind, skip_categories))
        elif kind == "kegg links":
            collections.append(_kegg_links(text, helpers.get("kegg names")))
        elif kind == "reactome":
            collections.append(_reactome(text, species))
        elif kind == "reactome index":
            raise InputError(f"{text.path}: this lists pathways without genes. Use ReactomePathways.gmt instead.")
        elif kind not in helpers:
            collections.append(_from_memory(text, known) if kind == "memory" else _from_text(text, known))
    if not collections:
        raise InputError(
            f"{opened[0][0].path}: this names sets but no genes. Add their annotations with a further --sets."
        )
    for (text, _), sets in zip([pair for pair in opened if pair[1] not in helpers], collections):
        if not len(sets):
            raise InputError(f"{getattr(text, 'path', '--sets')}: no set with genes was found. Check the separators.")
    if sum(map(len, collections)) > MAX_SETS:
        raise InputError(f"--sets: over the limit of {MAX_SETS:,} sets. Use fewer.")
    return collections


def from_mapping(source: Mapping[Any, Any], option: str) -> GeneSets:
    for kind in set(map(type, source.values())):
        if issubclass(kind, str | pd.DataFrame) or not issubclass(kind, Collection):
            raise InputError(f"{option}: each value of the dictionary must be a list of genes, not a {kind.__name__}.")
    sets = GeneSets.from_lists(ids := list(map(str, source)), ids, list(source.values()), option)
    return replace(sets, genes=texts(map(str.strip, sets.genes)))


def _from_memory(source: Any, known: Recogniser | None) -> GeneSets:
    if isinstance(source, GeneSets):
        return source
    if isinstance(source, Mapping):
        return from_mapping(source, "sets")
    return _from_table(read_table(source, name="the gene sets", max_rows=MAX_PAIRS), "sets", known)


def _from_text(text: Text, known: Recogniser | None) -> GeneSets:
    head = [line for line in text.head(2**16) if line.strip(layout.INVISIBLE + ",;") and not line.startswith("#")]
    if not head:
        raise InputError(f"{text.path}: the file is empty.")
    separator = max("\t,;", key=lambda mark: sum(mark in line for line in head))
    rows = [layout.split(line, separator) for line in head[:200]]
    later = [cell for row in rows for cell in row[1:] if cell]
    if len(later) > len(rows) and share(f"({_TERM.pattern})$", later) > 0.9:  # WEGO: a gene, then its terms
        cut = (line.partition(separator) for line in text.read().split("\n"))
        joined = text.holding("".join(f"{gene}\t{terms.replace(separator, ';')}\n" for gene, _, terms in cut))
        return _from_table(read_table(joined, SET_KEYS, separator="\t"), stem(text.path), known)
    headed = any(
        len(row) < 30 and {*map(key, row)} & {*SET_KEYS} and any(map(names_genes, row)) for row in rows[:5]
    ) or (len(rows[0]) < 30 and any(share(f".*({_TERM.pattern})", column) > 0.3 for column in list(zip(*rows))[1:]))
    firsts = [row[0] for row in rows]
    repeats = len(set(firsts)) < 0.8 * len(firsts) and ".gmt" not in text.path.suffixes
    in_pairs = repeats or np.median([layout.filled_width(row) for row in rows]) <= 2
    if ".gmx" not in text.path.suffixes and ((headed and ".gmt" not in text.path.suffixes) or in_pairs):
        return _from_table(read_table(text, {*SET_KEYS, "go"}), stem(text.path), known)
    if text.lines > MAX_SETS + 1000:
        raise InputError(f"{text.path}: over the limit of {MAX_SETS:,} sets. Use fewer.")
    return read_gmt(text, separator)


def from_pairs(ids: Any, genes: Any, names: Mapping[str, str], source: str) -> GeneSets:
    rows, unique = pd.factorize(np.where(ids == "", None, ids))
    columns, vocabulary = pd.factorize(np.where(genes == "", None, genes))
    members = incidence(rows, columns, (len(unique), len(vocabulary)))
    titles = texts(names.get(name) or name for name in unique)
    return GeneSets(unique, titles, np.full(len(unique), source, dtype=object), vocabulary, members)


def _from_table(table: Table, source: str, known: Recogniser | None) -> GeneSets:
    if len(table.columns) < 2:
        raise table.error("gene sets come as a GMT file, or as a table with the columns set and gene.")
    if any(table.find(first) and table.find(second) for first, second in END_KEYS if second not in {"target", "to"}):
        raise table.error("these are pairs of genes, not sets. Give the file as --network.")
    cells = {column: table.thinned.text(column)[:: 1 + len(table.thinned.frame) // 100] for column in table.columns}

    def of_sets(column: Column) -> tuple[float, ...]:
        """Sets have the ids of terms, or a usual title, or else are no genes."""
        terms = share(f".*({_TERM.pattern})", list(filter(None, cells[column]))) > 0.5
        title = len(SET_KEYS) - SET_KEYS.index(column.key) if column.key in SET_KEYS else 0
        unnamed = not terms and not table.has_header
        return terms, title, -of_genes(column)[0], -round(known_share(cells[column].tolist(), known) * unnamed)

    def of_genes(column: Column) -> tuple[float, ...]:
        titled = column.key == "target" or (names_genes(column.name) and column.key not in {"name", "id"})
        return titled, role_of(column).role == "symbol"

    sets = max(table.columns, key=of_sets)
    genes = max((column for column in table.columns if column != sets), key=of_genes)
    ids, members = table.text(sets), blanked(table.text(genes))
    pairs, name = pd.DataFrame({"set": blanked(ids), "gene": members}), table.find(*NAME_KEYS)
    names = dict(zip(ids, table.text(name))) if name and name != genes else {}
    if any(len(set(_TERM.findall(cell))) > 1 for cell in set(ids)):  # a row per gene, with its terms in one cell
        pairs["set"], names = pairs["set"].str.findall(_TERM), {}
    elif len(set(ids)) == len(ids):  # a row per set, with its genes in one cell
        pairs["gene"] = pd.Series(table.text(genes)).str.split(r"\s*[,;|/ ]\s*")
    elif len(set(members)) == len(members):
        pairs["set"] = pairs["set"].str.split(r"\s*[;|]\s*|,(?=[^\s\d])")
    pairs = pairs.explode("set").explode("gene").fillna("")
    return from_pairs(pairs["set"].to_numpy(), blanked(pairs["gene"].to_numpy()), names, source)


def _kegg_links(links: Text, names: Text | None) -> GeneSets:
    pairs = [
        sorted(line.split(), key=lambda cell: not re.fullmatch(_KEGG_PATHWAY, cell))
        for line in links.read().split("\n")
    ]
    pairs = [pair for pair in pairs if len(pair) == 2]
    listed = [line.removeprefix("path:").partition("\t") for line in (names.read().split("\n") if names else [])]
    titles = {pathway: title.rsplit(" - ", 1)[0] for pathway, _, title in listed}
    pathways = texts(pathway.removeprefix("path:") for pathway, _ in pairs)
    return from_pairs(pathways, texts(gene.split(":")[-1] for _, gene in pairs), titles, "KEGG")


def _reactome(text: Text, species: str) -> GeneSets:
    table = read_table(text, separator="\t")
    if len(table.columns) < 6:
        raise table.error("Reactome's mapping files have six columns. Download it again.")
    columns = [table.columns[place] for place in (0, 1, 3, 5)]
    rows = rows_where(table, columns, lambda part: has_value(part, columns[3], {species}))
    if rows.empty:
        raise table.error(f"it has no pathways of {species}. Check --species.")
    return from_pairs(rows[1].to_numpy(), rows[0].to_numpy(), dict(zip(rows[1], rows[2])), "Reactome")


def with_unique_ids(sets: GeneSets) -> GeneSets:
    """Drop exact repeats of a set, and number different sets that share a name."""
    if len(set(sets.ids)) == len(sets):
        return sets
    contents = pd.Series([(name, sets.of(row).tobytes()) for row, name in enumerate(sets.ids)])
    if (repeats := contents.duplicated().to_numpy()).any():
        note(f"{counted(repeats.sum(), 'set')} listed twice, with the same genes, counted once.")
        sets = sets.take(np.flatnonzero(~repeats))
    ids, names, taken, seen = sets.ids.copy(), sets.names.copy(), set(sets.ids), Counter[str]()
    for row, name in enumerate(sets.ids):
        seen[name] += 1
        while seen[name] > 1 and ids[row] in taken:
            ids[row], names[row] = f"{name} ({seen[name]})", f"{sets.names[row]} ({seen[name]})"
            seen[name] += ids[row] in taken
        taken.add(ids[row])
    if renamed := list(ids[ids != sets.ids]):
        note(f"Different sets have the same name; the later ones were renamed: {listing(renamed)}.")
    return replace(sets, ids=ids, names=names)
