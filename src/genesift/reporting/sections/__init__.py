"""The sections of the report, in their order. Each gives nothing when the result lacks its tables."""

from genesift.model import Result
from genesift.reporting.sections import enrichment, genes, mirna, structure, terms
from genesift.reporting.sections.parts import Section

_BUILDERS = (
    genes.shortlist,
    genes.qpcr,
    enrichment.contrasts,
    mirna.studies,
    genes.samples,
    genes.changes,
    enrichment.pathways,
    enrichment.over_representation,
    enrichment.chains,
    mirna.activity,
    mirna.inhibition,
    structure.nmf,
    structure.validation,
    structure.coexpression,
    terms.terms,
    terms.candidates,
)


def sections(result: Result) -> list[Section]:
    return [section for build in _BUILDERS if (section := build(result))]
