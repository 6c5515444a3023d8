"""What a section is made of."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from genesift.reporting.words import TIERS

TIER_WORDS = (
    f"“{TIERS[1]}” (tier 1) passes a test that holds its error rate on noise. “{TIERS[2]}” (tier 2) passes only the "
    "published test, which also passes noise."
)


@dataclass(frozen=True)
class Plot:
    draw: Callable[..., Any]
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "_".join([self.draw.__name__, *self.options.values()])

    @property
    def caption(self) -> str:
        return " ".join((inspect.getdoc(self.draw) or "").split())


@dataclass(frozen=True)
class Listing:
    """A table of the result, as the page shows it. `columns` maps names to headings; absent ones are skipped."""

    table: str
    title: str
    columns: dict[str, str]
    most_rows: int = 2000
    opens: str = ""  # "gene" or "set": what a click on the first column shows
    page: int = 10


Part = Plot | Listing | None  # None stands for a part that this result cannot fill


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    text: list[str]
    parts: list[Part]
