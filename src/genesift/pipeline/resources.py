"""The gene sets, networks and miRNA targets of a study, in the terms of its genes."""

from typing import Any

import numpy as np

from genesift.compute import Array
from genesift.io.gene_sets import read_sets, with_unique_ids
from genesift.io.network import read_networks
from genesift.io.targets import TargetFiles, read_targets
from genesift.knowledge import builtin
from genesift.knowledge.providers import GO_BRANCHES
from genesift.knowledge.species import HUMAN, UNKNOWN, Species
from genesift.messages import InputError, UnsuitableError
from genesift.model import GeneSets, Network, Targets
from genesift.pipeline.identifiers import Universe, built_in_places, recogniser, require_built_in, translated
from genesift.pipeline.options.resources import CollectionOptions, IdOptions, NetworkOptions, SetOptions, TargetOptions
from genesift.pipeline.session import shared
from genesift.pipeline.sources import fetched, files_of, recommended_for, resource_name, takes_built_in

DEFAULT_SETS = ("hallmark", "reactome", "go-bp")
USUAL_SIZES = (15, 500)
USUAL_EVERY, FEWEST_USUAL = 5, 100


def _read_sets(options: CollectionOptions, sources: list[Any], species: Species) -> list[GeneSets]:
    return read_sets(
        sources,
        species=species.or_human.latin,
        taxon=species.or_human.taxon,
        skip_categories=options.skip_category,
        default_ontology=builtin.ontology,
        known=recogniser(options),
    )


@shared
def _sets_on(options: CollectionOptions, universe: Universe) -> GeneSets:
    species, names, given, files = universe.species, [], [], []
    for source in options.sets or DEFAULT_SETS:
        name = resource_name(source) or ""
        if takes_built_in(source, "sets", species, named=bool(options.sets)):
            names.append(name)
        elif name in GO_BRANCHES:
            sets = _read_sets(options, files_of(source, "sets", species), species)[0]
            given.append(sets.take(np.flatnonzero(sets.sources == GO_BRANCHES[name])))
        else:
            files += files_of(source, "sets", species)
    given += _read_sets(options, files, species) if files else []
    titles = [f"The collection {'GO' if sets.sources[0][:3] == 'GO ' else sets.sources[0]}" for sets in given]
    given = [translated(options, sets, universe, title) for sets, title in zip(given, titles)]
    if names and (options.sets or not given or (built_in_places(options, universe) >= 0).any()):
        places = require_built_in(options, universe, "--sets")
        given = [builtin.collection(name).on(universe.genes.labels, places) for name in names] + given
    return with_unique_ids(GeneSets.stacked(given))


def sets_for(options: SetOptions, universe: Universe, labels: Array, least: int, most: int | None) -> GeneSets:
    """The sets over some of a universe's genes, within the user's size limits or else these."""
    low, high = options.min_size, options.max_size
    least = low or min(least, high or least)
    try:
        return _sets_on(options, universe).sized(labels, least, high or (most if (most or 0) >= least else None))
    except InputError as error:
        raise (error if options.sets else UnsuitableError(str(error))) from None


@shared
def usual_sets(options: IdOptions, universe: Universe) -> GeneSets | None:
    """A fixed sample of the built-in sets, if they fit these genes."""
    places, parts = built_in_places(options, universe), [builtin.collection(name) for name in DEFAULT_SETS]
    sets = GeneSets.stacked([part.take(np.arange(0, len(part), USUAL_EVERY)) for part in parts])
    sets = sets.on(universe.genes.labels, places)
    fitting = np.flatnonzero((sets.sizes >= USUAL_SIZES[0]) & (sets.sizes <= USUAL_SIZES[1]))
    return sets.take(fitting) if len(fitting) >= FEWEST_USUAL else None


def network_sources(options: NetworkOptions, species: Species) -> tuple[Any, ...]:
    return options.network or recommended_for(options, "network", species)


@shared
def networks(options: NetworkOptions, species: Species) -> list[Network]:
    if not (sources := network_sources(options, species)):
        raise InputError("This needs a network. Give --network a file, or a name such as reactome-fi or string.")
    files = [file for source in sources for file in files_of(source, "network", species)]
    return read_networks(files, options.min_score)


@shared
def network_on(options: NetworkOptions, universe: Universe) -> Network:
    given = networks(options, universe.species)
    return Network.stacked([translated(options, network, universe, "The network") for network in given])


def target_sources(options: TargetOptions, species: Species) -> tuple[Any, ...]:
    return options.targets or recommended_for(options, "targets", species) or ("mirdb",)


def _built_in_targets(options: TargetOptions, species: Species) -> bool:
    sources = target_sources(options, species)
    return len(sources) == 1 and takes_built_in(sources[0], "targets", species, named=False)


@shared
def target_files(options: TargetOptions, species: Species) -> TargetFiles:
    if _built_in_targets(options, species):
        return TargetFiles(builtin.mirdb(), {}, {})
    files = [file for source in target_sources(options, species) for file in files_of(source, "targets", species)]
    files += [path for path in fetched(species, "mirbase") if path not in files]
    return read_targets(files, taxon=species.taxon or HUMAN.taxon, prefix=species.code, known=recogniser(options))


@shared
def targets_on(options: TargetOptions, universe: Universe) -> Targets:
    targets = target_files(options, universe.species).targets
    if not _built_in_targets(options, universe.species):
        return translated(options, targets, universe, "The target table")
    if universe.species != UNKNOWN and not universe.species.is_mammal:
        raise UnsuitableError("The built-in miRNA targets are human, and serve only mammals. Give --targets.")
    return targets.on(universe.genes.labels, require_built_in(options, universe, "--targets"))
