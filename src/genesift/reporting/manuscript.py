"""A methods paragraph with the real parameters of a run, and its references."""

from collections.abc import Iterator
from typing import Any

from genesift.model import Result
from genesift.pipeline import catalog
from genesift.reporting.references import REFERENCES
from genesift.reporting.words import joined

Sentence = tuple[str, ...]  # its text, then what it cites: keys of REFERENCES, or whole references


def file_name(source: dict[str, Any]) -> str:
    return source.get("path", "a table in memory")


def release(resource: dict[str, Any]) -> str:
    origin = "built-in" if resource["name"].startswith("built-in") else "fetched"
    name = resource.get("title", resource["name"]).removeprefix("built-in ")
    return f"{name} ({origin} release, {resource['version']})"


def _files(result: Result, option: str) -> str:
    names = [file_name(source) for source in result.record["inputs"].get(option, []) if "resource" not in source]
    return f" (from {joined(names)})" * bool(names)


def _sizes(result: Result, table: str) -> str:
    sizes = result[table]["size"]
    return f"{len(sizes):,} gene sets of {sizes.min()} to {sizes.max():,} genes{_files(result, 'sets')}"


def _expression(result: Result, facts: dict[str, Any]) -> Iterator[Sentence]:
    if facts.get("controls"):
        text = "We compared {case} (n = {cases}) with {control} (n = {controls})".format(**facts)
    else:
        text = "In {samples} samples we tested {title}".format(**facts)
    text += f", adjusting for {joined(facts['adjusted'])}," * bool(facts["adjusted"])
    if counts := facts["scale"] == "counts" and facts["ranked_by"] != "ratio":
        yield ("Low counts were filtered out",)
    if scaling := facts.get("scaling", "TMM" * counts):  # format 1 scaled counts alone
        yield f"Samples were normalised by {scaling}", *["tmm"] * (scaling == "TMM")
    yield from ((text,) for text in facts.get("model", ()))
    if result["de"]["pvalue"].isna().all() or facts["ranked_by"] == "ratio":
        yield (f"{text} by log2 fold change",)
    elif facts["engine"] == "edger":
        yield f"{text} by edgeR's method, as ported in edgepython", "edger", "edgepython"
    else:
        test = f"{'voom weights and ' * counts}moderated {'t' if facts.get('signed', True) else 'F'}-statistics"
        yield f"{text} by {test}", *["voom"] * counts, "limma"


def _sets(result: Result, options: dict[str, Any]) -> Iterator[Sentence]:
    if facts := result.facts.get("gsea"):
        text = f"We tested {_sizes(result, 'gsea')} by gene set enrichment analysis"
        test = "1,000 gene permutations, uncorrected" if options["paper"] else "random gene sets"
        test += " or a moderated test of the set's score in each sample, whichever was larger" * facts["sample_test"]
        yield f"{text} with exponent {options['exponent']:g}; p-values came from {test}", "gsea"
    if facts := result.facts.get("ora"):
        text = f"We tested {facts['genes']:,} genes for over-representation in {_sizes(result, 'ora')}"
        yield (f"{text} by the hypergeometric test, against {facts['background']:,} background genes",)
    if "chains" in result:
        among = "a supplied list of genes" if "genes" in result.record["inputs"] else "the leading edges"
        text = f"Among {among}, we mined chains with a support of at least {options['min_support']} in paths of up to "
        text += f"{options['max_length']} genes of a signed network{_files(result, 'network')}"
        yield f"{text}, and scored each gene by the summed norms of the chains that it heads", "chains"
    if "mirna_activity" in result:
        text = f"miRNA families were ranked by the shift of their targets{_files(result, 'targets')}"
        yield (f"{text}, adjusted for the number of families on each gene",)
    if "mirna_sets" in result:
        test = "the model, with the Benjamini-Yekutieli correction" if options["paper"] else "shuffled miRNA families"
        test += " or a test on the samples, whichever was larger" * result.facts["mirna"]["sample_test"]
        text = f"miRNA changes were summed over each gene's miRNAs{_files(result, 'targets')}, and related to"
        yield f"{text} {_sizes(result, 'mirna_sets')} by logistic regression; p-values came from {test}", "mirna"


def _others(result: Result, options: dict[str, Any]) -> Iterator[Sentence]:
    if facts := result.facts.get("nmf"):
        text = f"Log expression of {facts['genes']:,} genes was factorised under the Kullback-Leibler divergence, with "
        text += f"{facts['runs']} restarts at rank {joined(result['nmf_ranks']['rank'])}"
        yield f"{text}, and genes were scored at rank {facts['rank']}", "brunet", "nmf"
    if "dedc_genes" in result and result["dedc_genes"]["pvalue"].notna().any():
        test = "its tail, with Bonferroni's correction" if options["paper"] else "shuffles of labels and of values"
        text = f"For each of {len(result['dedc_genes']):,} genes we found the thresholds of differential expression"
        yield f"{text} and co-expression with the largest chi-squared; p-values came from {test}", "decode"
    if facts := result.facts.get("terms"):
        text = f"On a network{_files(result, 'network')}, {_sizes(result, 'terms')} were ranked by the mutual "
        text += f"information between their neighbourhood scores and {facts['known']} known genes"
        yield text + ", and tested against degree-matched gene lists" * (not options["paper"]), "terms"
    if "candidates" in result:
        yield ("Candidate genes were ranked by network and annotation features, with five-fold cross-validation",)
    if "qpcr" in result:
        yield f"qPCR fold changes are 2^-ddCt relative to {joined(options['reference'])}, tested on dCt", "qpcr"


def _declared(result: Result) -> Iterator[Sentence]:
    if "mean_rank" in result.tables.get("shortlist", ()):  # format 1, whose methods were not those of today's steps
        yield ("Changed genes were shortlisted by the geometric mean of their ranks across methods",)
        return
    for step in sorted(catalog.STEPS.values(), key=lambda step: step.place or 1000):
        if step.section and step.section.methods and step.tables and step.tables[0].name in result:
            text = step.section.methods
            yield text(result) if callable(text) else text, *step.section.references


def _sentences(result: Result) -> Iterator[Sentence]:
    first = next(iter(result.contrasts.values()), result)
    record, options = first.record, {"paper": False} | first.record["options"]
    mode = ", in the mode that reproduces the published methods" * options["paper"]
    yield (f"Data were analysed with genesift {record['version']} (seed {record['seed']}){mode}",)
    if facts := first.facts.get("de"):
        yield from _expression(first, facts)
    yield from (*_sets(first, options), *_declared(first), *_others(first, options))
    if result.contrasts:
        yield from (("The other comparisons were analysed in the same way",), *_declared(result))
    if not options["paper"]:
        yield "False discovery rates were controlled at 5%", "fdr"


def methods_paragraph(result: Result) -> tuple[str, list[str]]:
    """The paragraph and its references. With several contrasts, the numbers are those of the first."""
    cited: dict[str, int] = {}

    def with_numbers(text: str, *works: str) -> str:
        numbers = [str(cited.setdefault(REFERENCES.get(work, work), len(cited) + 1)) for work in works]
        return f"{text} [{', '.join(numbers)}]" if numbers else text

    texts = [with_numbers(*sentence) for sentence in dict.fromkeys(_sentences(result)) if sentence[0]]
    if used := [with_numbers(release(one), *one.get("citation", ())) for one in result.record["resources"]]:
        texts.append(f"We used {'; '.join(used)}")
    return ". ".join(texts) + ".", list(cited)


def methods_text(result: Result) -> str:
    paragraph, references = methods_paragraph(result)
    return "\n".join([paragraph, "", *(f"{number}. {work}" for number, work in enumerate(references, 1))])
