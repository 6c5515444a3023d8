"""What a user asked for, and what may be said of it in files that get passed around."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from genesift.io.cache import cache_folder
from genesift.io.source import is_path, split_sheet
from genesift.messages import InputError
from genesift.model import Result
from genesift.pipeline.catalog import OPTIONS
from genesift.pipeline.fingerprints import Hashes, sources_in
from genesift.pipeline.options import flag
from genesift.pipeline.sources import resource_name
from genesift.pipeline.spec import Command
from genesift.pipeline.store.private import without_folders
from genesift.pipeline.values import complete
from genesift.version import FORMAT_VERSION, __version__


@dataclass(frozen=True, eq=False)
class Request:
    command: Command
    data: list[Any]
    chosen: dict[str, Any]  # the options that were given, checked
    hashes: Hashes = field(default_factory=Hashes)

    @cached_property
    def values(self) -> dict[str, Any]:
        return complete(self.command, self.chosen)

    @cached_property
    def inputs(self) -> dict[str, list[Any]]:
        given = {name: list(sources_in(OPTIONS[name], value)) for name, value in self.chosen.items()}
        return {"data": self.data} | {name: sources for name, sources in sorted(given.items()) if sources}

    @cached_property
    def files(self) -> list[Path]:
        sources = (source for sources in self.inputs.values() for source in sources)
        return [split_sheet(source)[0] for source in sources if is_path(source) and not resource_name(source)]

    def require_inputs(self) -> None:
        for name, source in ((name, source) for name, sources in self.inputs.items() for source in sources):
            if source is None or isinstance(source, int | float):
                raise InputError(f"{name}: give a path or a table, not {source!r}.")
            if isinstance(source, Result) and not self.command.takes_results:
                raise InputError(
                    f"{name}: give one of this result's tables, such as result.{next(iter(source.tables))}."
                )
            if is_path(source) and not resource_name(source) and not split_sheet(source)[0].exists():
                named = " For resource names, see genesift fetch --list." * OPTIONS[name].named
                given = source if name == "data" else f"{flag(name)} {source}"
                raise InputError(f"{given}: there is no such file. Check the path.{named}")

    def identities(self, *, in_memory: bool) -> dict[str, list[dict[str, str]]]:
        """Each input's name and hash. Hashing those that are `in_memory` is worth its time only for a folder."""

        def identity(source: Any) -> dict[str, str]:
            if resource_name(source):
                return {"resource": source}
            if is_path(source):
                return {"path": Path(os.path.abspath(source)).name, "sha256": self.hashes.of(source)}  # noqa: PTH100
            return {"in_memory": type(source).__name__} | ({"sha256": self.hashes.of(source)} if in_memory else {})

        return {name: list(map(identity, sources)) for name, sources in self.inputs.items()}

    def record(self, *, stored: bool) -> dict[str, Any]:
        names = [name for name, about in self.command.options.items() if about.recorded and not about.is_input]
        return {
            "product": "genesift",
            "format": FORMAT_VERSION,
            "version": __version__,
            "command": self.command.name,
            "main_table": self.command.main_table,
            "seed": self.values["seed"],
            "options": {name: list(v) if isinstance(v := self.values[name], tuple) else v for name in names},
            "inputs": self.identities(in_memory=stored),
        }

    @cached_property
    def _spellings(self) -> set[str]:
        paths = [*self.files, cache_folder() / "file", Path.home() / "file"]
        return {str(spelled) for path in paths for spelled in (path, path.absolute(), path.resolve())}

    def shareable(self, content: Any) -> Any:
        """Notes or facts without the folders of any input, which can hold the user's name."""
        return without_folders(content, self._spellings)
