"""NMF, its validation, and co-expression."""

from genesift.model import Result
from genesift.reporting import figures
from genesift.reporting.sections.enrichment import ORA_COLUMNS
from genesift.reporting.sections.genes import RATIOS
from genesift.reporting.sections.parts import TIER_WORDS, Listing, Part, Plot, Section


def nmf(result: Result) -> Section | None:
    if not (facts := result.facts.get("nmf")):
        return None
    text = [f"Rank {facts['recommended']} is recommended: {facts['reason']}. Genes are scored at rank {facts['rank']}."]
    if "case_cluster" in facts:
        text.append(
            f"Cluster {facts['case_cluster']} is the case cluster; {facts['precision']:.0%} of its samples are cases. "
            "The contrast is a gene's weight there less its weight elsewhere. The paper's score mostly follows mean "
            "expression."
        )
    else:
        text.append(
            "With no labels, a gene's contrast is how far its highest metagene stands above the rest: it marks that "
            "cluster."
        )
    if copy := result.facts.get("replicate"):
        text.append(
            f"In the independent study the contrasts of {copy['genes']:,} shared genes correlate at "
            f"{copy['correlation']:.2f}, and {copy['top_agreeing']:.0%} of the top genes have the same sign."
        )
    columns = {
        "gene": "Gene",
        "contrast": "Contrast",
        "cluster": "Highest in",
        "score_paper": "Paper's score",
        "kim_park": "Kim-Park",
        "kim_park_selected": "Selected by it",
    }
    parts: list[Part] = [Plot(figures.rank_survey), Plot(figures.consensus), Plot(figures.basis_and_coefficients)]
    parts += [
        Listing("nmf_genes", "Gene scores", columns, opens="gene"),
        Listing("nmf_samples", "Clusters", {"sample": "Sample", "cluster": "Cluster", "group": "Group"}, page=5),
    ]
    return Section("nmf", "Clusters (NMF)", text, parts)


def validation(result: Result) -> Section | None:
    if "validation" not in result:
        return None
    text = (
        "Each NMF list is as long as the DE list at that threshold. Known genes tend to be highly expressed, so a "
        "ratio means something only where it is above the matched baseline. The lists are nested, so the paper's "
        "t-test across them overstates the evidence."
    )
    summary = {
        "method": "Method",
        "mean_ratio": "Mean ratio",
        "mean_matched_ratio": "Matched baseline",
        "p_against_de": "p against DE",
    }
    summary |= {"top_mean_abs_r": "Mean |r| of top 30", "top_share_redundant": "Share above 0.75"}
    parts: list[Part] = [
        Plot(figures.enrichment_ratios) if len(result["validation"]) else None,
        Listing("validation_summary", "Summary", summary),
        Listing("validation", "By threshold", RATIOS, page=6),
        Listing("replicate_validation_summary", "In the independent study", summary),
        Listing("known_ora", "What the known genes are enriched in", ORA_COLUMNS, page=5),
    ]
    return Section("validation", "NMF against known genes", [text], parts)


def coexpression(result: Result) -> Section | None:
    if "dedc_genes" not in result:
        return None
    text = [
        "For each gene, the question is whether the partners whose correlation with it changed (high DC) are also the "
        "genes whose expression changed (high DE). A positive residual says that they are.",
        TIER_WORDS,
    ]
    genes = {
        "gene": "Gene",
        "tier": "Evidence",
        "chi2": "Chi-squared",
        "residual": "Residual",
        "hdc_hde": "Both high",
        "padj": "FDR",
        "best_set_name": "Best set",
    }
    partners = {
        "gene": "Gene",
        "partner": "Partner",
        "partition": "Partition",
        "z": "z",
        "r_case": "r in cases",
        "r_control": "r in controls",
        "t": "t",
    }
    has_sets = len(result.tables.get("dedc_sets", ())) > 0
    parts: list[Part] = [Plot(figures.de_against_dc), Plot(figures.chi2_surface), Plot(figures.correlations)]
    parts += [
        Listing("dedc_genes", "Genes", genes, opens="gene"),
        Listing("dedc_partners", "Partners of the top genes, most changed first", partners, 6000, page=5),
    ]
    parts.append(Plot(figures.functional_information) if (result["dedc_genes"]["best_set"] != "").any() else None)
    parts += [Plot(figures.set_gains), Plot(figures.genes_and_sets)] * has_sets
    parts.append(
        Listing(
            "dedc_sets",
            "Sets by gain",
            {
                "name": "Set",
                "genes": "Genes",
                "fi_hdc_hde": "Information",
                "min_gain": "Gain",
                "chosen_by": "Chosen by",
            },
            page=5,
        )
    )
    return Section("dedc", "Co-expression", text, parts)
