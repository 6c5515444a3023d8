"""The names of one species' genes, and how any id finds its current symbol."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from genesift.knowledge.dates import renamed, symbols_behind

_DECORATED = re.compile(r"(ENS[A-Z]*[GTP]\d+|[NX][MR]_\d+)\.\d+|(\d+)[.,]0+")
_SEVERAL = re.compile(r"\s*(?:///|\||;|,)\s*")


def bare(name: str) -> str:
    """An id without its version, or the decimals that a spreadsheet added."""
    found = _DECORATED.fullmatch(name) if "." in name or "," in name else None
    return (found[1] or found[2]) if found else name


class Resolved(NamedTuple):
    symbols: list[str]  # empty where unknown or ambiguous
    indirect: dict[int, str]  # how each place was resolved, unless by its current symbol or a stable id
    ambiguous: list[str]


def _index(lists: Sequence[str], symbols: Sequence[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for names, symbol in zip(lists, symbols):
        for name in filter(None, names.upper().split("|")) if names else ():
            index[name].append(symbol)
    return dict(index)


@dataclass(frozen=True, eq=False)
class GeneTable:
    """Parallel columns. The last three hold lists joined by `|`."""

    symbols: Sequence[str]
    entrez: Sequence[str]
    other_ids: Sequence[str]
    previous: Sequence[str]
    aliases: Sequence[str]

    @cached_property
    def _by_symbol(self) -> dict[str, str]:
        backwards = self.symbols[::-1]
        return dict(zip(map(str.upper, backwards), backwards)) | dict(zip(backwards, backwards))

    @cached_property
    def _by_entrez(self) -> dict[str, str]:
        return dict(zip(self.entrez, self.symbols))

    @cached_property
    def _by_other_id(self) -> dict[str, str]:
        pairs = zip(self.other_ids[::-1], self.symbols[::-1])
        return {name: symbol for names, symbol in pairs if names for name in names.upper().split("|") if name}

    @cached_property
    def _by_former_name(self) -> dict[str, list[str]]:
        return _index(self.aliases, self.symbols) | _index(self.previous, self.symbols)

    def current(self, name: str) -> str:
        """The symbol for a current symbol, in any case, or a stable id."""
        name = bare(name)
        if name.isdecimal():
            return self._by_entrez.get(name, "")
        found = self._by_symbol.get(name) or self._by_symbol.get(name.upper())
        return found or (self._by_other_id.get(name.upper(), "") if len(name) > 5 else "")

    def _candidates(self, name: str, serials: bool) -> tuple[str, list[str]]:
        if name.startswith("ENS") and name[4:].replace(".", "").isdecimal():
            return "alias", []
        if name[:1].isdigit() or re.match(r"[A-Za-zä]{3,9}\.?[-./ ]+\d", name):
            dates = [symbol for former in symbols_behind(name, serials=serials) if (symbol := self.current(former))]
            if dates or name.isdecimal():
                return "date", dates
        if len(parts := _SEVERAL.split(name)) > 1:
            return "several", [symbol for part in parts if (symbol := self.current(part))]
        if len(name) > 12 and (stable := re.match(r"ENS[A-Z]*G\d+", name)):
            return "several", list(filter(None, [self.current(stable[0])]))
        if symbol := self.current(renamed(name)):
            return "alias", [symbol]
        return "alias", list(dict.fromkeys(self._by_former_name.get(name.upper(), [])))

    def resolve(self, names: Sequence[str]) -> Resolved:
        """A name that fits several genes is settled only when all but one of them are in the list by another."""
        numbers = [name.isdecimal() for name in names]
        serials = sum(numbers) < 0.05 * len(names)  # a few numbers among symbols are dates before they are ids
        symbols = [
            "" if serials and number and self._candidates(name, True)[1] else self.current(name)
            for name, number in zip(names, numbers)
        ]
        claimed, indirect, ambiguous = set(symbols), {}, []
        pending = {place: self._candidates(names[place], serials) for place, s in enumerate(symbols) if not s}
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
