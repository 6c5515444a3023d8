"""The names of one species' genes, and how any id finds its current symbol."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress, count, repeat
from typing import NamedTuple

import numpy as np

from genesift.compute import Array
from genesift.knowledge.dates import renamed, symbols_behind
from genesift.model.expression import texts

_DECORATED = re.compile(
    r"(ENS[A-Z]*[GTP]\d+|[NXY][MRP]_\d+)\.\d+|(\d+)[.,]0+|(?!.*(?:mi[rR]|let)-)'?(\w[^*†]*?)(?:-mRNA|[*†.]*)"
)
# RefSeq's and UniProt's, before a version, an isoform's number or the other proteins of a group.
_ACCESSION = re.compile(r"([NXY][MRP]_\d+|[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:[-.;, ]|$)")
_ALL_ENSEMBL = re.compile(r"(?:(?:ENS[A-Z]*\d+(?:\.\d+)?|LRG_\d+)\n)*+")
_MONTH_FIRST = re.compile(r"[A-Za-zä]{3,9}\.?[-./ ]+\d")
_SEVERAL = re.compile(r"\s*(?:///|\||;|,)\s*")


def bare(name: str) -> str:
    """An id without its version, a full stop, a footnote's mark, NanoString's ending, or what a spreadsheet added."""
    marked = "." in name or "," in name or name[:1] == "'" or name.endswith(("*", "†", "-mRNA"))
    found = _DECORATED.fullmatch(name) if marked else None
    return (found[1] or found[2] or found[3]) if found else name


class Resolved(NamedTuple):
    symbols: list[str]  # empty where unknown or ambiguous
    indirect: dict[int, str]  # how each place was resolved, unless by its current symbol or a stable id
    ambiguous: list[str]


def _spread(lists: Sequence[str], symbols: Sequence[str]) -> tuple[list[str], Array]:
    """Each name of the lists, in capitals, and the gene that lists it."""
    if not lists:
        return [], texts(())
    text = "\t".join(lists).upper()
    marks = np.frombuffer(text.encode(), np.uint8)
    rows = np.cumsum(marks[(marks == ord("\t")) | (marks == ord("|"))] == ord("\t"))
    return text.replace("\t", "|").split("|"), texts(symbols)[np.append(0, rows)]


def _owners(lists: Sequence[str], symbols: Sequence[str]) -> dict[str, str]:
    """The first gene that lists each id."""
    names, owners = _spread(lists, symbols)
    return dict(zip(reversed(names), owners[::-1].tolist())) | {"": ""}


class GeneTable:
    """Parallel columns, by name: symbols, entrez, and other_ids, accessions, previous and aliases joined by `|`.

    A column that a table lacks is empty. Each is read and indexed only if the ids at hand need it.
    """

    def __init__(self, *columns: Sequence[str], read: Callable[[str], Sequence[str]] | None = None) -> None:
        given = dict(zip(("symbols", "entrez", "other_ids", "previous", "aliases"), columns))
        self.column = read or defaultdict(list, given).__getitem__

    @property
    def symbols(self) -> Sequence[str]:
        return self.column("symbols")

    @property
    def entrez(self) -> Sequence[str]:
        return self.column("entrez")

    @cached_property
    def spelled(self) -> frozenset[str]:
        return frozenset(self.symbols)

    @cached_property
    def _by_symbol(self) -> dict[str, str]:
        backwards = self.symbols[::-1]
        return dict(zip(map(str.upper, backwards), backwards))

    @cached_property
    def _by_entrez(self) -> dict[str, str]:
        return dict(zip(self.entrez, self.symbols))

    @cached_property
    def _by_other_id(self) -> dict[str, str]:
        return _owners(self.column("other_ids"), self.symbols)

    @cached_property
    def _by_accession(self) -> dict[str, str]:
        return _owners(self.column("accessions"), self.symbols)

    @cached_property
    def _former_names(self) -> list[tuple[list[str], Array]]:
        return [_spread(self.column(column), self.symbols) for column in ("aliases", "previous")]

    def _once_called(self, names: set[str]) -> dict[str, list[str]]:
        """The genes that had each of these names. A previous symbol outweighs an alias."""
        found: dict[str, list[str]] = {}
        for former, owners in self._former_names if names else ():
            genes = defaultdict(list)
            for place in compress(count(), map(names.__contains__, former)):
                genes[former[place]].append(owners[place])
            found |= genes
        return found

    def exact(self, name: str) -> str:
        """The symbol for a stable id, or for a current symbol as it is spelled."""
        if name in self.spelled or (name := bare(name)) in self.spelled:
            return name
        if name.isdecimal():
            return self._by_entrez.get(name, "")
        return self._by_other_id.get(name.upper(), "") if len(name) > 4 else ""

    def holds(self, names: set[str]) -> int:
        """How many of these it has as they are spelled. Nothing is indexed for it."""
        ids = ["entrez"] if all(map(str.isdecimal, names)) else ["symbols", "other_ids"]
        return len(names.intersection("|".join(name for column in ids for name in self.column(column)).split("|")))

    def of_accessions(self, names: Sequence[str]) -> list[str] | None:
        """The symbols for RefSeq and UniProt ids, or None where no more look like them than symbols do by chance."""
        sample = names[:: max(1, len(names) // 500)]
        if sum(name not in self.spelled and bool(_ACCESSION.match(name)) for name in sample) <= 0.01 * len(sample):
            return None
        return [self._by_accession.get(found[1], "") if (found := _ACCESSION.match(name)) else "" for name in names]

    def current(self, name: str) -> str:
        """The same, for a symbol in any case."""
        return self.exact(name) or ("" if name[:4] == "ENSG" else self._by_symbol.get(bare(name).upper(), ""))

    def _candidates(self, name: str, serials: bool) -> tuple[str, list[str]] | None:
        """How a name that is not current may stand for genes, unless as a former name."""
        if name.isalnum() and not name.isdecimal() and not name.startswith("ENS"):
            return ("alias", [symbol]) if (new := renamed(name)) and (symbol := self.current(new)) else None
        if name[:1].isdigit() or _MONTH_FIRST.match(name):
            dates = [symbol for former in symbols_behind(name, serials=serials) if (symbol := self.current(former))]
            if dates or name.isdecimal():
                return "date", dates
        if len(parts := _SEVERAL.split(name)) > 1:
            return "several", [symbol for part in parts if (symbol := self.current(part))]
        if len(name) > 12 and (stable := re.match(r"ENS[A-Z]*G\d+", name)):
            return "several", list(filter(None, [self.current(stable[0])]))
        return None

    def _plainly(self, names: Sequence[str]) -> tuple[list[str], bool]:
        """The symbols of those ids that need one look-up, and whether that is all that the others could get."""
        lines = "\n".join(names)
        if _ALL_ENSEMBL.fullmatch(lines + "\n"):
            unversioned = [name.partition(".")[0] for name in names] if "." in lines else names
            return list(map(self._by_other_id.get, unversioned, repeat(""))), True
        others = self.of_accessions(names) or repeat("")
        return [name if name in self.spelled else other for name, other in zip(names, others)], False

    def resolve(self, names: Sequence[str]) -> Resolved:
        """A name that fits several genes is settled only when all but one of them are in the list by another."""
        symbols, done = self._plainly(names)
        if done:
            return Resolved(symbols, {}, [])
        # A few numbers among symbols are dates before they are ids.
        serials = sum(map(str.isdecimal, names)) < 0.05 * len(names)
        readings = {}
        for place in [place for place, symbol in enumerate(symbols) if not symbol]:
            name = names[place]
            date = self._candidates(name, True) if serials and name.isdecimal() else None
            symbols[place] = "" if date and date[1] else self.current(name)
            if not symbols[place] and not _ALL_ENSEMBL.fullmatch(name + "\n"):
                readings[place] = self._candidates(name, serials)
        former = self._once_called({names[place].upper() for place, read in readings.items() if not read} - {""})
        pending = {
            place: read or ("alias", list(dict.fromkeys(former[names[place].upper()])))
            for place, read in readings.items()
            if read or names[place].upper() in former
        }
        claimed, indirect, ambiguous = set(symbols), {}, []
        claimed |= {candidates[0] for _, candidates in pending.values() if len(candidates) == 1}
        for place, (how, candidates) in pending.items():
            free = [candidate for candidate in candidates if candidate not in claimed]
            if len(candidates) == 1 or len(free) == 1 or (candidates and how == "several"):
                symbols[place], indirect[place] = (free or candidates)[0], how
            elif candidates:
                ambiguous.append(f"{names[place]} ({' or '.join(candidates[:3])})")
        return Resolved(symbols, indirect, ambiguous)


def tally(resolved: Resolved) -> list[str]:
    counts = Counter(resolved.indirect.values())
    wording = {
        "alias": "by a previous symbol or alias",
        "date": "restored from a spreadsheet's date",
        "several": "as one of the several genes that they name",
    }
    return [f"{counts[how]:,} {words}" for how, words in wording.items() if counts[how]]
