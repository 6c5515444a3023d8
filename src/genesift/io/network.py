"""Networks: Reactome FI, STRING, OmniPath, SIGNOR, SIF and plain edge lists."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genesift.compute import Array
from genesift.io.cache import file_digest, remembered
from genesift.io.layout import split
from genesift.io.roles import NO_NAME
from genesift.io.source import Text, is_path, split_sheet
from genesift.io.table import MAX_PAIRS, Column, Table, read_table
from genesift.messages import InputError, Note, counted, listing, note, notes_into
from genesift.model import Network
from genesift.model.expression import texts

END_KEYS = (
    *(("sourcegenesymbol", "targetgenesymbol"), ("preferrednamea", "preferrednameb"), ("entitya", "entityb")),
    *(("gene1", "gene2"), ("protein1", "protein2"), ("node1", "node2"), ("source", "target"), ("from", "to")),
    *(("regulator", "target"), ("tf", "target"), ("genea", "geneb"), ("sourcegene", "targetgene")),
    ("officialsymbolinteractora", "officialsymbolinteractorb"),
)
SIGN_KEYS = ("sign", "interaction", "effect", "mor", "mode", "regulation", "direction", "type", "relation")
WEIGHT_KEYS = ("combinedscore", "weight", "score", "likelihood", "confidence", "mor")
HEADER_KEYS = {*(key for pair in END_KEYS for key in pair), *SIGN_KEYS, *WEIGHT_KEYS, "stringproteinid"}
CACHED_FROM_BYTES = 4 * 2**20
_RAISES = re.compile(
    r"\b(up|upreg\w*|pos|positive(ly)?|(activat|stimulat|induc|increas|promot|enhanc|stabili[sz]es)\w*)\b|^\+1?$"
)
_LOWERS = re.compile(
    r"\b(down|downreg\w*|neg|negative(ly)?|(inhib|repress|decreas|suppress|(in|de)activat|reduces|blocks|degrades|silenc"
    r"|destabili[sz]es)\w*)\b|^-1?$"
)
_ACTS, _IS_ACTED_ON = "source|regulator|^tf|upstream|kinase", "target|regulated|downstream|substrate"
_MARKS = str.maketrans({"\u2212": "-", "\u2013": "-", "→": "->", "⊣": "-|", "←": "<-"})
_ARROW = re.compile(r"([<|]?)-+([>|]?)")
_FI_FORWARD = re.compile(r"\b(activate|activation|inhibite?|inhibition|repression)\b|expression(?! by| regulated)")
_FI_BACKWARD = re.compile(r"\b(activated|inhibited|repressed)\b|expression (by|regulated)")
# The names of SIGNOR's other entities can be aliases of genes: ATP is one of ATP8A2, and ROS of ROS1.
_SIGNOR_GENE = re.compile(r"(^|;)(protein|mirna|ncrna)($|;)", re.I)
_SIGNOR_COLUMNS = ("ENTITYA", "TYPEA", "IDA", "DATABASEA", "ENTITYB", "TYPEB", "IDB", "DATABASEB", "EFFECT")


def relation(label: str) -> tuple[int, int, bool]:
    """The first gene's effect on the second, the second's on the first, and whether the two are named backwards."""
    label = label.casefold().translate(_MARKS).lstrip("'")
    if label != "-" and (marks := _ARROW.fullmatch(label)):
        backward, forward = ({"": 0, "|": -1}.get(mark, 1) for mark in marks.groups())
        return forward, backward, False
    words = label if len(label) < 3 else re.sub(r"[\W_]+", " ", label).strip()
    sign = bool(_RAISES.search(words) or words == "expression") - bool(_LOWERS.search(words))  # KEGG's "expression"
    backwards = re.search(r"\bby$|\b(downstream|target) of$", words) is not None
    return 0 if re.search(r"\b(no|not|non)\b", words) else sign, 0, backwards


def _columns(table: Table) -> tuple[Column, Column, Column | None, Column | None]:
    """Source, target, signs and weights. Of the columns that could hold signs, the one with most of them does."""
    ends = next((pair for keys in END_KEYS if all(pair := [table.find(key) for key in keys])), [])

    def signed(column: Column) -> float:
        cells = table.sample(column)
        if column.numeric:
            return 1 if column.key in SIGN_KEYS or (not table.has_header and {*cells} <= {"1", "+1", "-1", "0"}) else 0
        share = np.mean([any(relation(cell)) for cell in cells] or [False])
        middle = column.place == 1 and not ends and all(map(str.islower, cells)) and not table.head[0][0].islower()
        return (share if column.key in SIGN_KEYS or share > 0.3 else 0) + 0.1 * (column.key in SIGN_KEYS or middle)

    others = [column for column in table.columns if column not in ends] if len(table.columns) > 2 else []
    sign = max(others, key=lambda column: signed(column) + (column.key == "direction") * signed(column), default=None)
    sign = sign if sign and signed(sign) else None
    source, target, *rest = [*filter(None, ends), *(c for c in table.columns if c not in ends and c != sign)]
    passive = re.search(_IS_ACTED_ON, source.key) or (source.key == "gene" and re.search(_ACTS, target.key))
    if not ends and passive and not re.search(_IS_ACTED_ON, target.key):
        source, target = target, source
    weights = [table.find(key) for key in WEIGHT_KEYS] if table.has_header else rest[:1]
    weight = next((column for column in weights if column and column.numeric), None)
    if weight and not table.has_header and all(cell.isdecimal() and len(cell) > 4 for cell in table.sample(weight)):
        weight = None  # the number of a publication
    return source, target, sign, weight


def _relations(table: Table, sign: Column | None, weights: Array) -> Array:
    """A row for each of the three parts of `relation`."""
    relations = np.zeros((3, len(weights)), dtype=np.int8)

    def flag(key: str) -> Array:
        column = table.find(key)
        return table.mapped(column, lambda v: v.casefold() in {"true", "1", "1.0"}, np.int8) if column else relations[1]

    if table.find("consensusstimulation", "isstimulation"):
        # OmniPath gives no consensus to the less cited arm of a reciprocal pair.
        agreed = flag("consensusstimulation") - flag("consensusinhibition")
        relations[0] = np.where(agreed, agreed, flag("isstimulation") - flag("isinhibition"))
    elif sign and sign.numeric:
        if {"1", "2"} <= set(table.sample(sign)) <= {"0", "1", "2", "3"}:
            raise table.error(f"column {sign.name!r} holds codes, not signs. Write 1 to activate and -1 to inhibit.")
        relations[0] = np.sign(np.nan_to_num(table.number(sign, strict=False)))
    elif sign:
        arrows = sign.key == "direction" and (table.find("annotation") or ">" in "".join(table.sample(sign)))
        relations = table.mapped(sign, lambda v: relation("" if arrows and v.lstrip("'") == "-" else v), np.int8).T
    return relations


def _parse(table: Table, min_score: float) -> Network:
    if len(table.columns) < 2:
        raise table.error("a network needs the columns source and target, and sign for chains.")
    source, target, sign, weight = _columns(table)
    of_string = weight and (weight.key == "combinedscore" or table.find("preferrednamea"))
    kinds = [c for c in table.columns if c.key in {"typea", "typeb"} and source.key == "entitya"]
    annotation = table.find("annotation") if sign and sign.key == "direction" else None
    vocabulary: dict[str, int] = {}

    def place(name: str) -> int:
        return -1 if name in NO_NAME else vocabulary.setdefault(name, len(vocabulary))

    parts, rows, not_genes = [], 0, 0
    for part in table.chunks([source, target, weight] if weight and of_string and not sign else table.columns):
        for kind in kinds:
            is_gene = part.mapped(kind, _SIGNOR_GENE.search, bool)
            part, not_genes = part.take(is_gene), not_genes + (~is_gene).sum()
        ends = np.array([part.mapped(source, place, np.int32), part.mapped(target, place, np.int32)])
        weights = np.nan_to_num(part.number(weight, strict=False), nan=1) if weight else np.ones(ends.shape[1])
        weights, rows = weights / (1000 if of_string and (weights > 1).any() else 1), rows + len(weights)
        keep = np.round(weights * 1000, 6) >= min_score if of_string else np.ones(len(weights), dtype=bool)
        forward, backward, backwards = _relations(part, sign, weights)
        ends = np.where(backwards, ends[::-1], ends)
        for pair, signs, words, used in (
            (ends, forward, _FI_FORWARD, keep),
            (ends[::-1], backward, _FI_BACKWARD, backward != 0),
        ):
            regulatory = part.mapped(annotation, words.search, bool) if annotation else keep
            parts.append([array[used] for array in (*pair, signs, regulatory, weights.astype(np.float32))])
    first, second, signs, regulatory, weights = map(np.concatenate, zip(*parts))
    if not signs.any() and (weights < 0).any():
        signs = np.sign(weights).astype(np.int8)
    named = (first >= 0) & (second >= 0)
    if of_string and len(first) < rows:
        note(
            f"STRING: {rows - len(first):,} of {rows:,} rows score below {min_score:g} and were dropped (--min-score)."
        )
    if not_genes:
        note(f"SIGNOR: {counted(not_genes, 'edge')} of chemicals, complexes, families and the like dropped.")
    if not named.all():
        note(f"{counted((~named).sum(), 'edge')} without two gene names dropped.")
    if not named.any():
        raise table.error("no edge is left. Check the file, and --min-score.")
    if sign and not sign.numeric and not annotation and signs.any() and not signs.all():
        odd = listing(dict.fromkeys(repr(cell) for cell in table.sample(sign) if not any(relation(cell)[:2])), 3)
        note(f"{counted((signs == 0).sum(), 'edge')} with no sign{f' ({odd})' if odd else ''} stay out of chains.")
    return Network(texts(vocabulary), *(array[named] for array in (first, second, signs, regulatory, np.abs(weights))))


def _prepared(text: Text) -> Text | pd.DataFrame:
    """A SIF line may name several targets, or none. SIGNOR's web service sends its table without the header."""
    if ".sif" in text.path.suffixes:
        content = text.read()
        rows = [list(filter(None, split(line, "\t" if "\t" in content else " "))) for line in content.split("\n")]
        edges = [(*row[:2], target) for row in rows for target in row[2:] if not re.match("#|source$", row[0], re.I)]
        return pd.DataFrame(edges, columns=["source", "interaction", "target"])
    cells = next(iter(text.head(1, 1)), "").split("\t")
    if len(cells) < 27 or not re.fullmatch(r"SIGNOR-\d+", cells[26]):
        return text
    names = [*_SIGNOR_COLUMNS, *(f"column {place + 1}" for place in range(len(_SIGNOR_COLUMNS), len(cells)))]
    return text.holding("\t".join(names) + "\n" + text.read())


def _read_one(source: Any, min_score: float) -> dict[str, Array]:
    """The fields of a network, or the names of STRING's proteins, with what was said while reading them."""
    notes: list[Note] = []
    with notes_into(notes):
        source = _prepared(Text.open(source, max_lines=MAX_PAIRS, rows="edges")) if is_path(source) else source
        table = read_table(source, HEADER_KEYS, name="the network", max_rows=MAX_PAIRS)
        if (protein := table.find("stringproteinid", "proteinexternalid")) and (name := table.find("preferredname")):
            return {"names": np.column_stack([table.text(protein), table.text(name)]).astype(str)}
        fields = vars(_parse(table, min_score))
    return fields | {"genes": fields["genes"].astype(str), "notes": np.array([n.text for n in notes], dtype=str)}


def _read_cached(source: Any, min_score: float) -> dict[str, Array]:
    path, sheet = split_sheet(source) if is_path(source) else (Path(), None)
    if not path.is_file() or path.stat().st_size < CACHED_FROM_BYTES:
        return _read_one(source, min_score)
    return remembered(("weighted network", file_digest(path), sheet, min_score), lambda: _read_one(source, min_score))


def read_networks(sources: Sequence[Any], min_score: float) -> list[Network]:
    """A network for each source. STRING's protein.info file names the proteins of the others."""
    read = [_read_cached(source, min_score * (1000 if min_score <= 1 else 1)) for source in sources]
    names = {protein: name for arrays in read if "names" in arrays for protein, name in arrays["names"].tolist()}
    networks = []
    for arrays in (arrays for arrays in read if "names" not in arrays):
        for text in arrays.pop("notes").tolist():
            note(text)
        networks.append(Network(texts(names.get(gene, gene) for gene in arrays.pop("genes").tolist()), **arrays))
    if not networks or (not names and any(re.match(r"\d+\.ENS[A-Z]*P\d", network.genes[0]) for network in networks)):
        raise InputError("--network: STRING needs both its protein.links and its protein.info file. Give each.")
    return networks
