"""Lists of genes: those that options name, and one that is itself the data."""

from typing import Any, NamedTuple

import numpy as np

from genesift.compute import Array
from genesift.io.gene_list import NoSuchDiseaseError, read_background, read_gene_list, read_gene_lists
from genesift.knowledge import builtin
from genesift.knowledge.species import HUMAN, UNKNOWN
from genesift.messages import InputError, counted, listing, note, notes_into, warn
from genesift.model import Genes
from genesift.model.expression import texts
from genesift.pipeline.identifiers import Universe, catalog, locate, named, recogniser
from genesift.pipeline.options import described, flag
from genesift.pipeline.options.data import ListedOptions
from genesift.pipeline.options.resources import IdOptions, ListOptions
from genesift.pipeline.session import shared


class Listed(NamedTuple):
    background: Universe
    lists: dict[str, Array]  # places in the background, under "up", "down", or "" where no direction was given
    assumed: bool  # whether the protein-coding genes stand in for a background


def gene_list(options: ListOptions, *sources: Any) -> Array:
    """The genes of all sources. It is enough that one of them has the disease."""
    lists, lacking = [], []
    for source in sources:
        try:
            lists.append(read_gene_list(source, options.keyword, options.min_evidence, known=recogniser(options)))
        except NoSuchDiseaseError as error:
            lacking.append(error)
    if lacking and not lists:
        raise lacking[0]
    for reason in lacking:
        warn(str(reason))
    return texts(dict.fromkeys(gene for genes in lists for gene in genes))


def listed_genes(options: IdOptions, names: Array, universe: Universe, what: str) -> Array:
    """The places of a list's genes. Those that are missing are counted and named."""
    places = locate(options, names, universe, what)
    if (places < 0).any():
        note(
            f"{what}: {counted((places < 0).sum(), 'gene')} of {len(names):,} not in the data: "
            f"{listing(names[places < 0], 10)}."
        )
    return np.unique(places[places >= 0])


def genes_of(options: ListOptions, option: str, universe: Universe) -> Genes:
    """Those genes of the data that an option lists."""
    given = getattr(options, option)
    names = gene_list(options, *(given if described(type(options))[option].repeats else [given]))
    return universe.genes.take(listed_genes(options, names, universe, flag(option)))


def _coding_background(options: ListedOptions, names: Array) -> Universe:
    """The listed genes as they were given, and the rest of the protein-coding genes."""
    own = named(options, names)
    coding = builtin.coding_genes(HUMAN if own.species == UNKNOWN and not options.map_ids else own.species)
    with notes_into(None):
        others = coding[catalog(options).locate(coding, *own, "", own.species) < 0]
    if len(others) == len(coding):
        raise InputError(
            f"The listed genes ({listing(names[:3])}) are of no species that is built in. Give --background: every "
            "gene that could have made the list, such as all that were tested."
        )
    known = own.genes.take(np.flatnonzero((own.genes.symbols != "") | (not options.map_ids)))
    return Universe(Genes(*(np.append(column, others) for column in vars(known).values())), own.species)


@shared
def listed(options: ListedOptions) -> Listed:
    known = recogniser(options)
    lists = read_gene_lists(options.data, options.keyword, options.min_evidence, known=known)
    if options.down is not None:
        lists = {"up": np.concatenate(list(lists.values())), "down": gene_list(options, options.down)}
    names = texts(dict.fromkeys(gene for genes in lists.values() for gene in genes))
    tested = None if options.background is None else read_background(options.background, known=known)
    if tested is None and not options.keyword:
        tested = whole if len(whole := read_background(options.data, known=known)) > 1.2 * len(names) else None
    background = _coding_background(options, names) if tested is None else named(options, tested)
    places = {way: listed_genes(options, genes, background, "The gene list") for way, genes in lists.items()}
    if (count := sum(map(len, places.values()))) >= len(background.genes):
        raise InputError("The list holds every gene of the background. Give only the selected genes as the list.")
    note(f"Testing {counted(count, 'gene')} against a background of {len(background.genes):,}.")
    if tested is None:
        warn(
            "The background is all protein-coding genes, so whatever the tissue expresses looks enriched. Give the "
            "genes that were measured as --background to take that out, or the matrix to test between replicates."
        )
    return Listed(background, places, tested is None)
