"""From what an option was given to files: a path as it is, and a resource name by the manifest."""

from pathlib import Path
from typing import Any

from genesift.knowledge import builtin, downloads
from genesift.knowledge.providers import GO_BRANCHES, PROVIDERS, built_in_record, recommended
from genesift.knowledge.species import Species
from genesift.messages import InputError, warn
from genesift.pipeline.options import flag
from genesift.pipeline.options.resources import Recommended
from genesift.pipeline.session import shared, used


def resource_name(source: Any) -> str | None:
    name = source.casefold().replace(":", "-") if isinstance(source, str) and not Path(source).is_file() else None
    return name if name in PROVIDERS or name in GO_BRANCHES else None


def _provider(source: Any, option: str) -> str | None:
    name = "go" if (name := resource_name(source)) in GO_BRANCHES else name
    if name and PROVIDERS[name].option != option:
        raise InputError(f"{flag(option)} {source}: that resource is for {flag(PROVIDERS[name].option)}.")
    return name


def files_of(source: Any, option: str, species: Species) -> list[Any]:
    """A source as it is or, for a resource name, its files. Only here can a run open a connection."""
    if (name := _provider(source, option)) is None:
        return [source]
    resource = downloads.fetch(name, species.or_human)
    used(resource.record)
    return list(resource.paths)


def fetched(species: Species, *names: str) -> list[Path]:
    """The files of the first of these resources that the user has fetched."""
    for name in names:
        if resource := downloads.cached(name, species):
            used(resource.record)
            return resource.paths
    return []


def takes_built_in(source: Any, option: str, species: Species, *, named: bool = True) -> bool:
    """Whether a source is a name that its built-in release must serve: none was fetched, and the species fits.

    One that the user has not `named` is never fetched.
    """
    name, species = _provider(source, option), species.or_human
    if not name or not PROVIDERS[name].built_in or downloads.cached(name, species):
        return False
    if named and PROVIDERS[name].urls and not PROVIDERS[name].human_only and builtin.genes_of(species) is None:
        return False
    used(built_in_record(name))
    return True


@shared
def recommended_for(options: Recommended, option: str, species: Species) -> tuple[str, ...]:
    """The names that --recommended adds to an option. A provider that fails costs only its own."""
    names = []
    for name in recommended(species.or_human, option) if options.recommended else ():
        try:
            downloads.fetch(name, species.or_human)
            names.append(name)
        except InputError as error:
            warn(f"{PROVIDERS[name].title} could not be fetched, and was left out. {error}")
    return tuple(names)
