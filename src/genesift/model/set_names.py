"""Names of gene sets, as they read in a sentence."""

_COLLECTIONS = {"HALLMARK", "KEGG", "REACTOME", "BIOCARTA", "WP", "GOBP", "GOCC", "GOMF", "PID"}
# Other short words are taken to be abbreviations.
_WORDS = {"VIA", "OF", "AND", "TO", "BY", "IN", "UP", "THE", "ACID", "BILE", "CELL", "BETA", "LATE", "HEME", "WITH"}


def set_name(name: str) -> str:
    """MSigDB's capitals and underscores as words."""
    collection, _, rest = name.partition("_")
    if collection not in _COLLECTIONS or not rest.isupper():
        return name
    text = " ".join(
        word if any(map(str.isdigit, word)) or (len(word) <= 4 and word not in _WORDS) else word.lower()
        for word in rest.split("_")
    )
    return f"{text[0].upper()}{text[1:]} ({collection.title() if len(collection) > 4 else collection})"
