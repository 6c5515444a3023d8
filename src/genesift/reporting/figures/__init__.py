"""Every figure of the report, as a function from a result to a matplotlib figure."""

from genesift.reporting.figures.chains import chain_flow
from genesift.reporting.figures.coexpression import (
    chi2_surface,
    correlations,
    de_against_dc,
    functional_information,
    genes_and_sets,
    set_gains,
)
from genesift.reporting.figures.expression import (
    de_heatmap,
    leading_edge_heatmap,
    library_sizes,
    pca,
    qpcr_bars,
    volcano,
)
from genesift.reporting.figures.mirna import mirna_path, mirna_sets, mirna_studies, study_correlation, target_shift
from genesift.reporting.figures.nmf import basis_and_coefficients, consensus, enrichment_ratios, rank_survey
from genesift.reporting.figures.pathways import over_representation, pathways_by_contrast, running_sums, top_pathways
from genesift.reporting.figures.saving import save
from genesift.reporting.figures.terms import candidate_network, cutoff_curve, gene_term_map, top_terms

__all__ = [
    "basis_and_coefficients",
    "candidate_network",
    "chain_flow",
    "chi2_surface",
    "consensus",
    "correlations",
    "cutoff_curve",
    "de_against_dc",
    "de_heatmap",
    "enrichment_ratios",
    "functional_information",
    "gene_term_map",
    "genes_and_sets",
    "leading_edge_heatmap",
    "library_sizes",
    "mirna_path",
    "mirna_sets",
    "mirna_studies",
    "over_representation",
    "pathways_by_contrast",
    "pca",
    "qpcr_bars",
    "rank_survey",
    "running_sums",
    "save",
    "set_gains",
    "study_correlation",
    "target_shift",
    "top_pathways",
    "top_terms",
    "volcano",
]
