"""Phrases that the findings, the sections and the figures share."""

import pandas as pd

from genesift.model import Result

TIERS = {1: "Supported", 2: "Suggestive"}
UNTIERED = "Not significant"


def set_name(name: str) -> str:
    """MSigDB's capitals and underscores as words."""
    collection, _, rest = name.partition("_")
    if (
        collection in {"HALLMARK", "KEGG", "REACTOME", "BIOCARTA", "WP", "GOBP", "GOCC", "GOMF", "PID"}
        and rest.isupper()
    ):
        small = (
            word if any(map(str.isdigit, word)) or (len(word) <= 4 and word not in _SHORT_WORDS) else word.lower()
            for word in rest.split("_")
        )
        text = " ".join(small)
        return f"{text[0].upper()}{text[1:]} ({collection.title() if len(collection) > 4 else collection})"
    return name


_SHORT_WORDS = {
    "VIA",
    "OF",
    "AND",
    "TO",
    "BY",
    "IN",
    "UP",
    "THE",
    "ACID",
    "BILE",
    "CELL",
    "BETA",
    "LATE",
    "HEME",
    "WITH",
}


def shortened(text: object, length: int = 48) -> str:
    text = " ".join(str(text).split())
    return text if len(text) <= length else text[: length - 1] + "…"


def gene_names(table: pd.DataFrame) -> pd.Series:
    return table["symbol"].where(table["symbol"] != "", table["gene"]) if "symbol" in table else table["gene"]


def groups(result: Result) -> tuple[str, str]:
    """What the two sides of the comparison are called."""
    facts = next((result.facts[name] for name in ("de", "qpcr", "mirna") if name in result.facts), None)
    return (facts["case"], facts["control"]) if facts else ("the top of the ranking", "the bottom")


def directions(result: Result) -> tuple[str, str]:
    case, _ = groups(result)
    return (
        (f"Up in {case}", f"Down in {case}")
        if "de" in result.facts
        else ("Top of the ranking", "Bottom of the ranking")
    )


def distinct(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["set"] == table["representative"]] if "representative" in table else table


def joined_with_and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
