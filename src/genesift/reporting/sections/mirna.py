"""miRNA activity in mRNA data, and inhibition from miRNA data."""

from genesift.model import Result
from genesift.reporting import figures
from genesift.reporting.sections.parts import TIER_WORDS, Listing, Part, Plot, Section

_TWO_INDEX = Listing(
    "mirna_two_index",
    "Two indices at once (compares genes only)",
    {
        "name": "Set",
        "pattern": "Pattern",
        "size": "Size",
        "lor_x": "Inhibition",
        "lor_y": "Second index",
        "lor_xy": "Product",
    },
)


def activity(result: Result) -> Section | None:
    if "mirna_activity" not in result:
        return None
    text = (
        "A negative statistic means that a family's targets went down, as they do when the miRNA rises. In the tables, "
        f"predicted targets of {result.facts['activity']['family']} are marked direct, and other responders indirect."
    )
    columns = {
        "family": "Family",
        "tier": "Evidence",
        "targets": "Targets",
        "stat": "Statistic",
        "padj": "FDR",
        "mirnas": "miRNAs",
    }
    return Section(
        "activity",
        "miRNA activity",
        [text],
        [Plot(figures.target_shift), Listing("mirna_activity", "Families", columns, page=5)],
    )


def inhibition(result: Result) -> Section | None:
    if "mirna_sets" not in result:
        return None
    text = (
        f"A set is more inhibited in {result.facts['mirna']['case']} when the miRNAs that target its genes are higher "
        "there. Genes share miRNAs, so a valid test shuffles whole miRNA families, and few sets survive it. Read the "
        "ranking together with the miRNAs behind each set."
    )
    columns = {
        "name": "Set",
        "direction": "Direction",
        "tier": "Evidence",
        "lor": "Log odds",
        "pvalue": "p",
        "padj": "FDR",
        "mirnas": "Driven by",
    }
    counts = {"counted": "Counted", "in_cases": f"Up, or more inhibited, in {result.facts['mirna']['case']}"}
    counts |= {"in_controls": f"In {result.facts['mirna']['control']}", "both": "Both", "neither": "Neither"}
    parts: list[Part] = [
        Plot(figures.mirna_sets),
        Listing("mirna_sets", "All tested", columns),
        Plot(figures.mirna_path) if len(result["mirna_path"]) else None,
        Listing(
            "mirna_index",
            "miRNAs",
            {"mirna": "miRNA", "index": "Index", "log2fc": "log2 FC", "padj": "FDR", "targets": "Targets"},
            5000,
            page=5,
        ),
        Listing("mirna_counts", "By direction", counts),
        _TWO_INDEX,
        Listing(
            "mirna_level_sets",
            "The model on miRNAs",
            {"name": "Set", "tier": "Evidence", "size": "miRNAs", "lor": "Log odds", "padj": "FDR"},
        ),
        Listing(
            "mirna_known",
            "Known genes among the hits",
            {"counted": "Counted", "hits": "Hits", "known": "Known", "expected": "Expected", "pvalue": "p"},
        ),
        Listing(
            "mirna_type1_check",
            "The paper's test on shuffled targets",
            {"run": "Run", "share_p_below_alpha": "Share with p < 0.05", "sets_passing": "Sets passing"},
        ),
    ]
    return Section("mirna", "Inhibition by miRNAs", [text, TIER_WORDS], parts)


def studies(result: Result) -> Section | None:
    if "mirna_studies" not in result:
        return None
    listing = Listing(
        "mirna_studies", "All sets", {"name": "Set", "mean_lor": "Mean log odds (above 0: more inhibited in cases)"}
    )
    text = "Each study was analysed alone, and its slopes are compared here."
    return Section(
        "studies",
        "Across studies",
        [text],
        [Plot(figures.mirna_studies), Plot(figures.study_correlation), listing, _TWO_INDEX],
    )
