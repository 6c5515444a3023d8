"""A methods paragraph with the real parameters of a run, and its references."""

from collections.abc import Iterator
from pathlib import PurePath

from genesift.model import Result
from genesift.reporting.words import joined_with_and

REFERENCES = {
    "tmm": (
        "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis of "
        "RNA-seq data. Genome Biology 11:R25."
    ),
    "voom": (
        "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model analysis tools for "
        "RNA-seq read counts. Genome Biology 15:R29."
    ),
    "limma": (
        "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
        "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3."
    ),
    "edger": (
        "Robinson MD, McCarthy DJ, Smyth GK (2010). edgeR: a Bioconductor package for differential expression "
        "analysis of digital gene expression data. Bioinformatics 26:139-140."
    ),
    "gsea": (
        "Subramanian A et al. (2005). Gene set enrichment analysis: a knowledge-based approach for interpreting "
        "genome-wide expression profiles. PNAS 102:15545-15550."
    ),
    "chains": "An interaction-based method for refining results from gene set enrichment analysis.",
    "mirna": (
        "Garcia-Garcia F et al. (2016). Integrated gene set analysis for microRNA studies. Bioinformatics 32:2809-2816."
    ),
    "brunet": (
        "Brunet JP, Tamayo P, Golub TR, Mesirov JP (2004). Metagenes and molecular pattern discovery using matrix "
        "factorization. PNAS 101:4164-4169."
    ),
    "nmf": (
        "A new gene-scoring method for uncovering novel glaucoma-related genes using non-negative matrix "
        "factorization based on RNA-seq data."
    ),
    "decode": (
        "Lui TW et al. (2015). DECODE: an integrated differential co-expression and differential expression analysis "
        "of gene expression data. BMC Bioinformatics 16:182."
    ),
    "terms": "Computational approach to investigating key GO terms and KEGG pathways associated with CNV.",
    "qpcr": (
        "Livak KJ, Schmittgen TD (2001). Analysis of relative gene expression data using real-time quantitative PCR "
        "and the 2^-ddCt method. Methods 25:402-408."
    ),
    "fdr": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. Journal of the Royal Statistical "
        "Society B 57:289-300."
    ),
}

# A sentence, and the keys of its references.
Sentence = tuple[str, ...]


def _sources(result: Result, option: str) -> str:
    versions = {resource["name"]: resource["version"] for resource in result.record["resources"]}
    names = []
    for source in result.record["inputs"].get(option, [{"resource": "go"}]):
        name = source.get("resource", "").casefold()
        version = versions.get(name) or (
            versions.get("go") or versions.get("built-in GO") if name[:2] == "go" else None
        )
        names.append(
            f"{name.upper() if name[:2] == 'go' else name}, version {version}"
            if name
            else PurePath(source.get("path", "a supplied table")).name
        )
    return joined_with_and(names)


def _sizes(result: Result, table: str) -> str:
    sizes = result[table]["size"]
    return f"{len(sizes):,} gene sets of {sizes.min()} to {sizes.max():,} genes ({_sources(result, 'sets')})"


def _expression(result: Result) -> Iterator[Sentence]:
    if not (facts := result.facts.get("de")):
        return
    adjusted = f", adjusting for {joined_with_and(facts['adjusted'])}" if facts["adjusted"] else ""
    compared = f"{facts['case']} (n = {facts['cases']}) with {facts['control']} (n = {facts['controls']}){adjusted}"
    if facts["ranked_by"] == "ratio":
        yield (
            (
                f"We compared {compared} by the log2 ratio of mean abundance, keeping {len(result['de']):,} genes "
                "whose sign agreed in all replicate pairs"
            ),
            "chains",
        )
        return
    if facts["scale"] == "counts":
        yield (
            (
                f"Low counts were filtered out, leaving {len(result['de']):,} "
                f"{'miRNAs' if facts['kind'] == 'mirna' else 'genes'}, and libraries were normalised by TMM"
            ),
            "tmm",
        )
    elif facts["scale"] == "linear":
        yield ("Genes that were low throughout were removed, and values were transformed to log2(x + 1)",)
    if result.record["options"]["quantile"]:
        yield ("Log values were quantile-normalised",)
    if result["de"]["pvalue"].isna().all():
        yield (f"We compared {compared} by log2 fold change, without a test",)
    elif facts["engine"] == "edger":
        yield (f"We compared {compared} by edgeR's {'likelihood-ratio' if adjusted else 'exact'} test", "edger")
    elif facts["scale"] == "counts":
        yield (
            f"We compared {compared} by a linear model with voom weights and moderated t-statistics",
            "voom",
            "limma",
        )
    else:
        yield (f"We compared {compared} by a linear model with moderated t-statistics", "limma")


def _sets(result: Result) -> Iterator[Sentence]:
    options = result.record["options"]
    if "gsea" in result:
        yield (
            f"We tested {_sizes(result, 'gsea')} by gene set enrichment analysis with exponent {options['exponent']:g}",
            "gsea",
        )
        if options["paper"]:
            yield ("Its p-values came from 1,000 gene permutations, and were not corrected",)
        elif result.facts["gsea"]["sample_test"]:
            yield (
                (
                    "Each set's p-value was the larger of that from random gene sets and that from a moderated "
                    "t-test of its score in each sample"
                ),
            )
        else:
            yield ("Its p-values came from random gene sets, with importance sampling of the tails",)
    if "ora" in result:
        facts = result.facts["ora"]
        yield (
            (
                f"We tested {facts['genes']:,} genes for over-representation in {_sizes(result, 'ora')} by the "
                f"hypergeometric test, against {facts['background']:,} background genes"
            ),
        )
    if "chains" in result:
        among = (
            "a supplied list of genes"
            if "genes" in result.record["inputs"]
            else "the leading edges of "
            + ("the enriched sets" if options["paper"] else f"up to {options['chain_sets']} best distinct sets")
        )
        yield (
            (
                f"Among {among}, we mined chains with a support of at least {options['min_support']} in paths of "
                f"up to {options['max_length']} genes of a signed network ({_sources(result, 'network')}), and "
                "scored each gene by the summed norms of the chains that it heads"
            ),
            "chains",
        )
    if "mirna_activity" in result:
        yield (
            (
                f"miRNA families were ranked by the shift of their targets ({_sources(result, 'targets')}), "
                "adjusted for the number of families on each gene"
            ),
        )
    if "mirna_sets" in result:
        test = (
            "p-values were corrected by the Benjamini-Yekutieli method"
            if options["paper"]
            else "p-values came from at least 1,000 permutations of miRNA families"
        )
        test += " and a test on the samples, whichever was larger" * result.facts["mirna"]["sample_test"]
        yield (
            (
                f"miRNA changes were summed over each gene's miRNAs ({_sources(result, 'targets')}), and "
                f"{_sizes(result, 'mirna_sets')} were related to these sums by logistic regression; {test}"
            ),
            "mirna",
        )


def _others(result: Result) -> Iterator[Sentence]:
    paper = result.record["options"]["paper"]
    if facts := result.facts.get("nmf"):
        ranks = joined_with_and([str(rank) for rank in result["nmf_ranks"]["rank"]])
        yield (
            (
                f"Log expression of {facts['genes']:,} genes was factorised under the Kullback-Leibler "
                f"divergence, with {facts['runs']} restarts at rank {ranks}, and genes were scored at rank "
                f"{facts['rank']}"
            ),
            "brunet",
            "nmf",
        )
    if "dedc_genes" in result:
        test = (
            "the chi-squared tail, with Bonferroni's correction"
            if paper
            else "shuffles of the labels and of each gene's own values"
        )
        yield (
            (
                f"For each of {len(result['dedc_genes']):,} genes we found the thresholds of differential "
                f"expression and co-expression with the largest chi-squared; p-values came from {test}"
            ),
            "decode",
        )
    if facts := result.facts.get("terms"):
        test = "" if paper else ", and tested against degree-matched gene lists"
        yield (
            (
                f"On a network ({_sources(result, 'network')}), {_sizes(result, 'terms')} were ranked by the mutual "
                f"information between their neighbourhood scores and {facts['known']} known genes{test}"
            ),
            "terms",
        )
    if "candidates" in result:
        yield (
            (
                "Candidate genes were ranked by genesift's model of network and annotation features, and assessed by "
                "five-fold cross-validation"
            ),
        )
    if "qpcr" in result:
        yield (
            (
                "qPCR fold changes were calculated as 2^-ddCt relative to "
                f"{joined_with_and(result.record['options']['reference'])}, and tested by a t-test on dCt"
            ),
            "qpcr",
        )
    if "shortlist" in result:
        yield ("Changed genes were shortlisted by the geometric mean of their ranks across methods",)
    if not paper:
        yield ("False discovery rates were controlled at 5%", "fdr")


def methods_paragraph(result: Result) -> tuple[str, list[str]]:
    record, cited = result.record, []
    mode = ", in the mode that reproduces the published methods" * record["options"]["paper"]
    sentences = [f"Data were analysed with genesift {record['version']} (seed {record['seed']}){mode}."]
    for text, *keys in (*_expression(result), *_sets(result), *_others(result)):
        cited += [key for key in keys if key not in cited]
        numbers = ", ".join(str(cited.index(key) + 1) for key in keys)
        sentences.append(f"{text} [{numbers}]." if keys else f"{text}.")
    return " ".join(sentences), [REFERENCES[key] for key in cited]
