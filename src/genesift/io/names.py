"""What tools and vendors call their columns. A name only speaks for a role: the values have the first word."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_P = "p(val(ue)?s?)?"
# Patterns for names as `key` spells them. Of the roles that a longer name fits, the first counts.
OF_TEXT = {
    "annotation": "chr|chrom(osome)?|seqnames|strand|(gene)?(bio)?type|(gene)?(description|title)|alias(es)?|synonyms",
    "symbol": "(gene|hgnc|mgi|hugo|approved|prgene)?symbols?|(external)?genenames?|identifier|geneassignment",
    "probe": "probe(set)?(id|name)?|idref|transcriptclusterid",
    "id": "(ens(embl)?)?(gene|mirna|feature|transcript|tracking|protein)s?(stable)?(ids?)?|ensembl(id)?|ids?|tx|"
    "(row)?names?|accession|locus(tag)?|entrez(gene)?(id)?|ncbigeneid",
    "comparison": "comparisons?|contrasts?|cluster|sample[12]",
}
OF_NUMBERS = {
    "adjusted": f"((neg|minus)?log(10)?)?({_P}(adj|corr)(usted|ected)?|(adj(usted)?|corrected|bh|fdr){_P}|fdr|"
    "q(val(ue)?s?)?)",
    "p": f"((neg|minus)?log(10)?)?(raw)?{_P}",
    "error": "(lfc|logfc)?se|sd|stderr(or)?|ci[lr]?",
    "change": "(avg)?(log(2|10)?|ln)(fc|foldchanges?|fold|ratio)|lfc|l2fc|difference|estimate|beta|coef(ficient)?",
    "ratio": "fc|foldchanges?|ratio",
    "statistic": "(t|z|wald|test)?stat(istic)?|[tz](value|score)?|scores",
    "score": "score|ranking(index)?|(rank)?metric",
    "length": "(gene|exon|transcript|eff|effective)?length|width",
    "id": "entrez(gene)?(id)?|(ncbi)?geneid",
    "annotation": "(gene|tx)?(start|end|stop)(position)?|tss|pos(ition)?|chr|chrom(osome)?|strand|gc(content)?|rank|"
    "total|sum|(base)?mean|average|aveexpr|logcpm|readcount|pct[12]|lr|f",
}
# What was measured, where a table has several columns for each sample. The first is the best to analyse.
MEASURES = {
    "counts": "(raw|read|expected|est)?counts?|raw|(num)?reads",
    "intensity": "(lfq|maxlfq)intensity|lfq|(avg)?signal",
    "amount": "tpm|[fr]pkm|[cr]pm|norm(ali[sz]ed)?(counts?)?|intensity|ibaq|abundance|quantity|vst|rlog",
    "quality": f"(detection)?{_P}|detection|(unique)?peptides|(sequence)?coverage|msmscount|call",
}
_USUAL = "|".join([OF_TEXT["symbol"], OF_TEXT["probe"], OF_TEXT["id"], *OF_NUMBERS.values()])


class Named(NamedTuple):
    role: str = ""
    strength: int = 0  # 2 for the whole name, 1 for some of its words
    rest: str = ""  # the name without those words


def key(name: str) -> str:
    """A column name without its case and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=4096)
def _named(name: str, roles: tuple[tuple[str, str], ...]) -> Named:
    if role := next((role for role, pattern in roles if re.fullmatch(pattern, key(name))), None):
        return Named(role, 2)
    words = list(re.finditer(r"[^\W_](?:[^\W_A-Z]|(?<![a-z])[A-Z])*", name))[:16]
    runs = [(a.start(), b.end()) for n, a in enumerate(words) for b in words[n : n + 4]]
    fits = [
        (end - start == 1, order, start - end, start, end, role)  # a lone letter is the weakest hint
        for start, end in runs
        for order, (role, pattern) in enumerate(roles)
        if re.fullmatch(pattern, key(name[start:end]))
    ]
    if not fits:
        return Named()
    *_, start, end, role = min(fits)
    return Named(role, 1, (name[:start] + name[end:]).strip(" ._-:()[]"))


def named(name: str, roles: dict[str, str]) -> Named:
    """The role that a column's name speaks for, among those of one of the tables above."""
    return _named(name, tuple(roles.items()))


def names_genes(name: str, strength: int = 2) -> bool:
    found = named(name, OF_TEXT)
    return found.role in {"symbol", "probe", "id"} and found.strength >= strength


def is_usual_name(cell: str) -> bool:
    """Whether a cell marks its row as a header. Short names, such as T or GC, are genes too."""
    spelled = key(cell)
    return re.fullmatch(_USUAL, spelled) is not None and (len(spelled) > 3 or spelled == "id")
