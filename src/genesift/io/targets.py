"""miRNA targets from TargetScan, miRTarBase, miRDB or a table of pairs, and miRBase's names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genesift.io.gene_tables import TRANSCRIPT_KEYS, has_value, rows_where
from genesift.io.roles import Recogniser, share
from genesift.io.source import Text, is_path
from genesift.io.table import MAX_PAIRS, Column, Table, read_table
from genesift.messages import InputError, counted, note
from genesift.model import Targets

MIRNA_KEYS = ("mirna", "mirbaseid", "maturemirna", "mirnaid", "mirnaname", "mir", "mirbaseaccession", "accession")
FAMILY_KEYS = ("seedm8", "mirnafamily", "mirfamily", "seed", "family")
TARGET_KEYS = (
    *("targetgene", "symbol", "genesymbol", "hgncsymbol", "genename", "targetsymbol"),
    *("target", "gene", "geneid", "entrez"),
)
CONTEXT_KEYS = ("cumulativeweightedcontextscore", "totalcontextscore", "weightedcontextscore")
HEADER_KEYS = {*MIRNA_KEYS, *FAMILY_KEYS, *TARGET_KEYS, *TRANSCRIPT_KEYS, "maturename"}
MIRNA_NAME = re.compile(r"([a-z]{3,4}-)?(mir|let|lin|lsy|bantam)-?[\w.*/-]*|MI(MAT)?\d{7}", re.I)
_REFSEQ = re.compile(r"[NX][MR]_\d+")


class TargetFiles(NamedTuple):
    targets: Targets
    accessions: dict[str, list[str]]  # of each miRNA name, in lower case
    mature: dict[str, list[str]]  # the mature names of each hairpin name or accession, in lower case


def _open(source: Any) -> Table:
    if is_path(source):
        source = Text.open(source, max_lines=MAX_PAIRS)
        if source.head(1, 1)[:1] and source.head(1, 1)[0].startswith(">"):  # miRBase's mature.fa
            rows = [line[1:].split()[:2] for line in source.read().split("\n") if line.startswith(">")]
            source = pd.DataFrame([row for row in rows if len(row) == 2], columns=["name", "accession"])
    return read_table(source, HEADER_KEYS, name="the targets", max_rows=MAX_PAIRS)


def _holding(table: Table, pattern: str | re.Pattern[str]) -> list[Column]:
    """The columns whose first cells mostly fit a pattern."""
    return [column for column in table.columns if share(pattern, table.sample(column)) > 0.7]


def _of_species(table: Table, columns: list[Column], taxon: str) -> pd.DataFrame:
    """Text of these columns, in the rows that are of this taxon and not marked as refuted."""
    species, support = table.find("speciesid"), table.find("supporttype")
    refuted = {"Non-Functional MTI", "Non-Functional MTI (Weak)"}

    def wanted(part: Table) -> Any:
        keep = has_value(part, species, {taxon}) if species else np.ones(len(part.frame), dtype=bool)
        return keep & ~has_value(part, support, refuted) if support else keep

    return rows_where(table, [*columns, *filter(None, (species, support))], wanted)


def _pairs(table: Table, taxon: str) -> pd.DataFrame | None:
    """Columns mirna, gene and weight, or None if the table lists no targets."""
    named = _holding(table, MIRNA_NAME)
    gene = table.find(*TARGET_KEYS)
    if gene:
        mirna = table.find(*MIRNA_KEYS, *FAMILY_KEYS) or next(iter(named), None)
    else:
        others = [column for column in table.columns if column not in named]
        plain = not table.has_header and len(named) == 1 and 1 <= len(others) <= 2
        mirna, gene = (named[0], others[0]) if plain else (None, None)
    if mirna is None or gene is None:
        return None
    last = table.columns[-1]
    weight = table.find(*CONTEXT_KEYS, "weight", "score") or (last if not table.has_header and last != gene else None)
    weight = weight if weight and weight.numeric else None
    rows = _of_species(table, [mirna, gene, *filter(None, [weight])], taxon)
    weights = pd.to_numeric(rows[2].str.replace(",", "."), errors="coerce").abs() if weight else 1.0
    return pd.DataFrame({"mirna": rows[0], "gene": rows[1], "weight": weights})


def read_targets(sources: Sequence[Any], *, taxon: str, prefix: str, known: Recogniser | None = None) -> TargetFiles:
    """Join tables of targets with those that name families' members, transcripts' genes and miRBase's entries.

    Only rows of the taxon, and miRNAs with its prefix, are kept. Accessions are kept whatever their species.
    """
    lists, members = [], []
    gene_of: dict[str, str] = {}
    accessions: dict[str, list[str]] = defaultdict(list)
    mature: dict[str, list[str]] = defaultdict(list)
    for table in map(_open, sources):
        ids, names = _holding(table, r"MI(MAT)?\d{7}"), _holding(table, r"(?i)([a-z]{3,4}-)(mir|let|lin|lsy)")
        families, transcripts = [c for c in table.columns if c.key in FAMILY_KEYS], _holding(table, _REFSEQ)
        if transcripts and not names and len(table.columns) > 1:
            genes = table.find(*TARGET_KEYS) or next(c for c in table.columns if c != transcripts[0])
            gene_of |= {name.split(".")[0]: gene for name, gene in zip(table.text(transcripts[0]), table.text(genes))}
        elif (pairs := _pairs(table, taxon)) is not None:
            lists.append(pairs)
        elif hairpin := table.find("hairpinname"):
            for column in filter(None, (hairpin, table.find("hairpinaccession"))):
                for name, product in zip(table.text(column), table.text(table.need("mature names", "maturename"))):
                    mature[name.casefold()].append(product.casefold())
        elif names and (families or ids):
            members += [_of_species(table, [family, names[0]], taxon)[[0, 1]] for family in families]
            for column in names if ids else ():
                for accession, cell in zip(table.text(ids[0]), table.text(column)):
                    for name in filter(None, cell.casefold().split(";")) if accession.startswith("MI") else ():
                        accessions[name].append(accession)
        else:
            raise table.error("this is no table of miRNA targets. It needs the columns mirna and gene.")
    if not lists:
        raise InputError(
            "--targets: these files name miRNAs but no targets. Add a table of targets as a further --targets."
        )
    pairs = _by_member(pd.concat(lists, ignore_index=True), members)
    return TargetFiles(_as_targets(_with_genes(pairs, gene_of, known), prefix), accessions, mature)


def _by_member(pairs: pd.DataFrame, members: list[pd.DataFrame]) -> pd.DataFrame:
    if not members:
        return pairs
    table = pd.concat(members).drop_duplicates().set_axis(["mirna", "member"], axis=1)
    joined = pairs.drop_duplicates().merge(table, on="mirna", how="left")
    return joined.assign(mirna=joined["member"].where(joined["member"].notna(), joined["mirna"]))


def _with_genes(pairs: pd.DataFrame, gene_of: dict[str, str], known: Recogniser | None) -> pd.DataFrame:
    if not len(pairs) or not _REFSEQ.match(pairs["gene"].iloc[0]):
        return pairs
    if not gene_of and known:
        names = pairs["gene"].unique().tolist()
        gene_of = {name: gene for name, gene in zip(names, known(names)) if gene}
    if not gene_of:
        raise InputError(
            "--targets: miRDB names RefSeq transcripts. Add a table of refseq and gene as a further --targets."
        )
    genes = pairs["gene"].map(gene_of)
    note(f"{counted(genes.isna().sum(), 'target transcript')} without a gene dropped.")
    return pairs.assign(gene=genes)[genes.notna()]


def _as_targets(pairs: pd.DataFrame, prefix: str) -> Targets:
    prefixes = {
        name: found[1]
        for name in pairs["mirna"].unique()
        if (found := re.match(r"(?!mir|let|lin|lsy)([a-z]{3,4})-", name))
    }
    foreign = pairs["mirna"].map(prefixes).fillna(prefix).ne(prefix) if prefix and prefixes else pairs["mirna"].eq("")
    if foreign.all():
        theirs = f" (its miRNAs start with {', '.join(sorted(set(prefixes.values()))[:4])})" if prefixes else ""
        raise InputError(
            f"--targets: no row is of the data's species, {prefix}{theirs}. Check the table and --species."
        )
    if foreign.any():
        note(f"{counted(foreign.sum(), 'target pair')} of other species dropped.")
    pairs = pairs[~foreign & pairs["gene"].ne("") & pairs["mirna"].ne("")]
    (rows, mirnas), (columns, genes) = (pd.factorize(pairs[name].to_numpy(dtype=object)) for name in ("mirna", "gene"))
    weights = pairs["weight"].to_numpy(float)
    # A target without a score still is one, so it gets the smallest score that any has.
    weights = np.where(weights > 0, weights, weights[weights > 0].min(initial=1.0))
    return Targets.from_pairs(mirnas, genes, rows, columns, weights)
