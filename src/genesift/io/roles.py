"""Which column plays which part: each is scored by its values first, and by its name second."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.names import OF_NUMBERS, OF_TEXT, Named, key, named, names_genes
from genesift.io.table import Column, Table
from genesift.messages import listing, note
from genesift.model.expression import texts

# The gene that each name stands for, or empty text.
Recogniser = Callable[[Sequence[str]], Sequence[str]]
NO_NAME = frozenset({"", "NA", "N/A", "#N/A", "na", "nan", "NaN", "---", "-", "?", "NULL", "null"})
TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}|[NX][MR]_\d+")
KNOWN_SHARE = 0.25  # words that are no genes hit a symbol far more rarely
_PROBE = re.compile(r".*_(at|st)$|ILMN_\d+|A_\d+_P\d+")
# The prefixes of GFF files and KEGG, and Affymetrix's "transcript // symbol // title".
_WRAPPED = re.compile(r"(?:(?:gene|rna|transcript)[-:]|GeneID:|[a-z]{3}:(?=\d))(\S+)|\S+ // (\S+)(?: //.*)?")
_JOINTS = re.compile(r"(?:[\s/|:;,()\[\]=]|(?<!\b[NX][MRP])_)+")  # RefSeq's underscore joins nothing
_NO_GENE = re.compile(
    r"__.*|n_(unmapped|multimapping|nofeature|ambiguous)|no_feature|ambiguous|too_low_aqual|not_aligned|"
    r"alignment_not_unique|(grand )?totals?([ _.].*)?|sum|mean|median|average|lib(rary)?[ _.]?size|unassigned.*|"
    r"group|condition|batch|dose|age|sex"
)


_SUMMARY = re.compile(r"(?<![a-z])(mean|average|avg|median)(?![a-z]|.?\d)|^(max|min)(imum)?$", re.I)
_VERDICT = re.compile(r"(is)?(deg?|sig|signif\w*|diff\w*expr\w*|changed?|regulation|direction)")
_UNCHANGED = re.compile(r"0|no|false|ns|none|stable|normal|(un|in|no[nt]?)(sig.*|change.*|de|deg|diff.*|reg.*)|not")


class Names(NamedTuple):
    column: Column
    ids: Array  # as the file spells them
    symbols: Array  # the genes that the file gives for them, or empty text
    kind: str  # "gene"; or "probe", "transcript" or "private", for ids that only their symbols make sense of

    @property
    def genes(self) -> Array:
        """A name for each row that resources can know. A probe without a gene has none."""
        if self.kind == "gene" or not self.symbols.any():
            return self.ids
        return self.symbols if self.kind == "probe" else np.where(self.symbols == "", self.ids, self.symbols)


def blanked(names: Array) -> Array:
    return texts(names if NO_NAME.isdisjoint(names) else ("" if name in NO_NAME else name for name in names))


def role_of(column: Column) -> Named:
    return named(column.name, OF_NUMBERS if column.numeric else OF_TEXT)


def share(pattern: re.Pattern[str] | str, cells: Sequence[str]) -> float:
    return sum(bool(re.match(pattern, cell)) for cell in cells) / max(len(cells), 1)


def known_share(cells: Sequence[str], known: Recogniser | None) -> float:
    """How many different genes these cells name, for each different cell. A label that only repeats names few."""
    return len(set(known(cells)) - {""}) / max(len(set(cells)), len(cells) / 5) if known and any(cells) else 0.0


def _cells(table: Table, column: Column) -> list[str]:
    return [cell for cell in table.thinned.text(column)[:: 1 + len(table.thinned.frame) // 100] if cell not in NO_NAME]


def _id_score(table: Table, column: Column) -> float:
    """Ids fill their column, are single words or whole numbers, and mostly differ."""
    first, name = column == table.columns[0], named(column.name, OF_TEXT)
    if column.numeric and not first and not names_genes(column.name):
        return 0.0
    cells = [cell for cell in table.thinned.text(column) if cell not in NO_NAME]
    if not cells or (column.numeric and share(r"\d+([.,]0)?$", cells) < 0.9):
        return 0.0
    values = len(cells) / len(table.thinned.frame) * min(1, 3 * len(set(cells)) / len(cells))
    values *= (0.6 if column.numeric else 1) * (1 - 0.3 * share(r"\S+ ", cells))
    if name.role in {"annotation", "comparison"}:
        return 0.2 * values
    leads = first and (names_genes(column.name) or not (column.name or column.numeric))
    return values * (1 + name.strength / 2 + 2 * leads)


def id_column(table: Table) -> Column:
    """The column that tells the rows apart."""
    scores = {column: _id_score(table, column) for column in table.columns}
    ranked = sorted(table.columns, key=lambda column: -scores[column])
    for genes in ranked[1:3] if not ranked[0].name else ():
        # R numbers repeated genes to get row names. TXN becomes TXN2, which is another gene.
        pairs = zip(table.thinned.text(genes), table.thinned.text(ranked[0]))
        if names_genes(genes.name) and all(re.fullmatch(re.escape(a) + r"\.?\d*", b) for a, b in pairs):
            return genes
    return ranked[0]


def _piece(cell: str, place: int | None) -> str:
    """One of the names that are joined in a cell or, for None, the cell without its wrapping."""
    if place is None:
        return (found[1] or found[2]) if (found := _WRAPPED.fullmatch(cell)) else cell
    piece = "".join(_JOINTS.split(cell.strip("|)]"))[place:][:1])
    return "" if piece.isdecimal() else piece  # a serial number would pass for an Entrez id


def _symbol_source(table: Table, ids: Column, known: Recogniser | None) -> tuple[Column, int | None, bool]:
    """The column and piece that best name the genes, and whether the ids themselves are known."""
    readings: dict[tuple[Column, int | None], list[str]] = {}
    hints = {}
    for column in [ids, *(c for c in table.columns if c != ids and (not c.numeric or role_of(c)[:2] == ("id", 2)))]:
        cells, name = _cells(table, column), role_of(column)
        whole = [_piece(cell, None) for cell in cells]
        if column != ids and column.numeric and (np.diff(table.number(column, strict=False)) == 1).all():
            continue  # row numbers would pass for Entrez ids
        if column == ids or (3 * len(set(cells)) > len(cells) and share(r"\S+ \S+ \S+ ", whole) < 0.5):
            places = [*range(6), -1] if share(r".*\w[\s|:;,(=_]", whole) > 0.5 else []
            pieces = {n: [_piece(cell, n) for cell in cells] for n in places}
            pieces = {n: own for n, own in pieces.items() if 10 * len(set(own) - {""}) > len(own)}  # not a fixed prefix
            readings |= {(column, n): own for n, own in ({None: whole} | pieces).items()}
            hints[column] = 0.02 * (column == ids) + 0.01 * name.strength * (name.role == "id")
            hints[column] += 0.1 * name.strength * (name.role == "symbol") - 0.5 * (name.role == "annotation")
    plain = len(readings) == 1 or (len(readings) == 2 and max(hints.values()) >= 0.2 and names_genes(ids.name))
    shares = {reading: 0.0 if plain else known_share(cells, known) for reading, cells in readings.items()}
    shares = {reading: value * (value >= KNOWN_SHARE) for reading, value in shares.items()}
    if share(TRANSCRIPT, readings[ids, None]) > 0.5:  # any name of the gene is better than its transcript's
        shares[ids, None] = -0.02
    of_pieces = {reading: 0.005 * (reading[1] is not None and shares[reading] > 0) for reading in shares}
    best = max(shares, key=lambda reading: shares[reading] + hints[reading[0]] + of_pieces[reading])
    return *best, not known or plain or shares[ids, None] > 0 or shares[best] <= 0


def gene_names(table: Table, known: Recogniser | None = None, column: Column | None = None) -> Names:
    """The ids of the rows, and the genes in them or beside them. `column` has the ids, if that is settled."""
    column = column or id_column(table)
    ids, cells = blanked(table.text(column)), _cells(table, column)
    source, place, ids_known = _symbol_source(table, column, known)
    symbols = np.full(len(ids), "", dtype=object)
    if (source, place) != (column, None) or share(_WRAPPED, cells) > 0.5:
        symbols, ids_known = table.text(source), ids_known and source != column
        if place is not None or share(_WRAPPED, _cells(table, source)):
            symbols = texts(_piece(cell, place) for cell in symbols)
        symbols = blanked(symbols)
        if place is not None or role_of(source)[:2] != ("symbol", 2):
            examples = listing(symbols[symbols != ""][:3])
            note(f"Gene names ({examples}) were taken from column {source.name or source.place + 1!r}.")
    serial = column.numeric and column.key == "id"
    if serial or named(column.name, OF_TEXT).role == "probe" or share(_PROBE, cells) > 0.5:
        return Names(column, ids, symbols, "probe")
    if share(TRANSCRIPT, [_piece(cell, None) for cell in cells]) > 0.5:
        return Names(column, ids, genes_of_transcripts(ids, symbols, known), "transcript")
    return Names(column, ids, symbols, "gene" if ids_known else "private")


def genes_of_transcripts(ids: Array, symbols: Array, known: Recogniser | None) -> Array:
    """The file's own genes, else those that are known."""
    if known and (not symbols.any() or share(TRANSCRIPT, symbols[:100].tolist()) > 0.5):
        symbols = texts(known([_piece(name, None) for name in ids]))
    return texts("" if TRANSCRIPT.match(name) else name for name in symbols)


def no_genes(ids: Array, values: Array | None = None) -> Array:
    """Which rows are the totals and labels that counting tools and people add, whatever a total is called."""
    found = np.array(
        [not name[-1:].isdigit() and bool(_NO_GENE.fullmatch(name.casefold())) for name in ids.tolist()], bool
    )
    if values is not None and len(values) > 20:
        largest = np.argmax(np.nan_to_num(values[:, 0]))
        found[largest] |= np.allclose(2 * values[largest, :8], np.nansum(values[:, :8], axis=0), rtol=1e-4)
    if found.any():
        note(f"Summary rows are no genes, and were dropped: {listing(ids[found])}.")
    return found


def columns_for(table: Table, role: str) -> list[Column]:
    """The numeric columns whose values allow a role that their names speak for, the likeliest first."""

    def allows(column: Column) -> bool:
        values = table.thinned.number(column, strict=False)
        values = values[np.isfinite(values)]
        if role in {"p", "adjusted"} and "log" not in column.key and role_of(column).strength < 2:
            return len(values) > 0 and 0 <= values.min() <= values.max() <= 1
        return len(values) > 0 and (column.key != "ranking" or values.min() < 0)  # else these are places

    found = [column for column in table.columns if column.numeric and role_of(column).role == role and allows(column)]
    return sorted(found, key=lambda column: -role_of(column).strength)


def direction_of(label: str) -> int:
    found = re.search(
        r"(?<![a-z])(?:(up|increased?|induced)|down|dn|decreased?|repressed)(reg\w*)?(?![a-z])", label.lower()
    )
    return 0 if not found else 1 if found[1] else -1


def directions(table: Table) -> Array | None:
    """1, -1 or 0 for each row, where a column of a few labels says up and down."""
    for column in table.columns:
        labels = set() if column.numeric else set(table.thinned.text(column))
        if 0 < len(labels) <= min(5, 2 * sum(bool(direction_of(label)) for label in labels)):
            return table.mapped(column, direction_of, np.int8)
    return None


def flagged(table: Table) -> Array | None:
    """Which rows changed, where a column of verdicts says of others that they did not."""
    for column in table.columns:
        cells = [cell for cell in table.thinned.text(column) if cell not in NO_NAME]
        changed = {label for label in set(cells) if not _UNCHANGED.fullmatch(key(label))}
        signed = changed == {"1", "-1"} or set(map(direction_of, changed)) == {1, -1}
        unfiltered = len(cells) >= 100 and 2 * sum(cell in changed for cell in cells) < len(cells)
        if 0 < len(changed) < len(set(cells)) <= 4 and (_VERDICT.fullmatch(column.key) or (signed and unfiltered)):
            keep = table.mapped(column, changed.__contains__, bool)
            note(f"The list is the {keep.sum():,} of {len(keep):,} rows that column {column.name!r} marks as changed.")
            return keep
    return None


def sample_columns(table: Table, columns: list[Column]) -> list[Column]:
    """Those of the numeric columns that are samples. These agree on which genes are high; annotation does not."""
    columns = [c for c in columns if not (role_of(c).strength == 2 and len(c.key) > 1) and not names_genes(c.name)]
    if 2 * len(summaries := [column for column in columns if _SUMMARY.search(column.name)]) < len(columns):
        columns = [column for column in columns if column not in summaries]
    if len(columns) < 3 or len(table.frame) < 50:
        return columns
    ranks = pd.DataFrame({c: table.thinned.number(c, strict=False) for c in columns}).rank(pct=True).fillna(0.5)
    ranks = ranks.to_numpy() - ranks.to_numpy().mean(axis=0)
    usual = np.median(ranks, axis=1)
    likeness = usual @ ranks / np.maximum(np.linalg.norm(ranks, axis=0) * np.linalg.norm(usual), 1e-12)
    typical = np.median(likeness)
    shapes = [re.sub(r"\d+", "0", column.name) for column in columns]
    usual_shapes = {shape for shape, like in zip(shapes, likeness) if like >= typical - 0.2}
    unlike = typical - likeness > [0.2 if role_of(c).role else 0.55 if typical > 0.7 else 2 for c in columns]
    unlike &= [shape not in usual_shapes for shape in shapes]  # AML_24 is a sample like AML_23, however it failed
    # Annotation stands before the samples or behind them. An odd column among them is a bad sample.
    edge = np.logical_and.accumulate(unlike) | np.logical_and.accumulate(unlike[::-1])[::-1]
    return [column for column, aside in zip(columns, edge) if not aside]
