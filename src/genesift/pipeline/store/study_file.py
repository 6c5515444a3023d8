"""study.toml: a command and its options, with paths relative to the file."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from genesift.io.cells import is_anndata
from genesift.io.exports import write_gmt
from genesift.io.source import Text, is_path
from genesift.io.table import FrameTable
from genesift.io.writer import write_table
from genesift.messages import InputError
from genesift.model import Result
from genesift.pipeline.catalog import COMMANDS, OPTIONS
from genesift.pipeline.fingerprints import sources_in
from genesift.pipeline.sources import resource_name
from genesift.pipeline.store.formats import Writer
from genesift.version import FORMAT_VERSION

STUDY_FILE = "study.toml"
INPUTS = "inputs"


def is_study_file(source: Any) -> bool:
    return is_path(source) and Path(source).suffix.lower() == ".toml"


def read_study(path: Path) -> tuple[str, list[Any], dict[str, Any]]:
    """The command, its data, and its options."""
    try:
        content = {name.replace("-", "_"): value for name, value in tomllib.loads(Text.open(path).read()).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: this is not valid TOML ({error}). Put text in quotes; for Windows paths, single ones."
        ) from None
    if (version := content.pop("format", FORMAT_VERSION)) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path}: this genesift reads formats 1 to {FORMAT_VERSION}, and it has another. Upgrade genesift."
        )
    if "data" not in content:
        raise InputError(f'{path}: it names no data. Add a line such as: data = "counts.tsv"')

    def placed(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [placed(name, item) for item in value]
        if not isinstance(value, str):
            raise InputError(f"{path}: {name} must be a path in quotes, not {value!r}.")
        beside = Path(os.path.normpath(path.resolve().parent / Path(value).expanduser()))
        return value if resource_name(value) and name != "out" and not beside.is_file() else beside

    paths = {"out", *(name for name, about in OPTIONS.items() if about.is_input)}
    options = {name: placed(name, value) if name in paths else value for name, value in content.items()}
    command, data = str(options.pop("command", "run")), options.pop("data")
    if version == 1 and command in COMMANDS and "sets" in COMMANDS[command].options:
        options.setdefault("sets", ["go"])  # the default of that format
    return command, data if isinstance(data, list) else [data], options


def _save(source: Any, stem: Path) -> Path:
    """Write an input that was given in memory."""
    stem.parent.mkdir(exist_ok=True)
    if is_anndata(source):
        copy = source.to_memory(copy=True)
        for table in (copy.obs, copy.var):  # h5ad cannot hold a column of mixed types
            for name in table.columns[table.dtypes == "object"]:
                table[name] = table[name].map(str, na_action="ignore").astype("category")
        copy.write_h5ad(path := stem.with_suffix(".h5ad"))
    elif isinstance(source, Result):
        Writer().result(path := stem, source)
    elif isinstance(source, Text):
        (path := stem.with_suffix(".txt")).write_text(source.read(), "utf-8")
    elif isinstance(source, Mapping):
        write_gmt(
            path := stem.with_suffix(".gmt"), ((str(name), "", list(map(str, genes))) for name, genes in source.items())
        )
    else:
        is_list = not isinstance(source, pd.Series | pd.DataFrame) or (
            isinstance(source, pd.Series) and source.dtype.kind not in "iuf"
        )
        table = FrameTable(
            pd.DataFrame({"gene": list(map(str, source))}) if is_list else pd.DataFrame(source), stem.name
        )
        write_table(
            path := stem.with_suffix(".tsv"), table.frame.set_axis([column.name for column in table.columns], axis=1)
        )
    return path


def _relative(source: Any, out: Path) -> str:
    """How a path or resource name is recorded: relative to the result folder, so that the two can move together."""
    if resource_name(source):
        return os.fspath(source)
    path = Path(source).expanduser().resolve()
    with suppress(ValueError):  # on another drive
        if len(Path(os.path.commonpath([path, out.resolve()])).parts) > 1:
            return Path(os.path.relpath(path, out.resolve())).as_posix()
    return path.as_posix()


def write_study(staging: Path, out: Path, command: str, data: list[Any], chosen: Mapping[str, Any]) -> None:
    """Write the file that repeats a run. Inputs that were given in memory are saved beside it."""
    import tomli_w

    def recorded(name: str, sources: list[Any]) -> list[str]:
        paths = []
        for number, source in enumerate(sources, 1):
            if not is_path(source):
                saved = _save(source, staging / INPUTS / (f"{name}_{number}" if len(sources) > 1 else name))
                paths.append(saved.relative_to(staging).as_posix())
            else:
                paths.append(_relative(source, out))
        return paths

    content: dict[str, Any] = {"format": FORMAT_VERSION, "command": command, "data": recorded("data", data)}
    content["data"] = content["data"] if len(data) > 1 else content["data"][0]
    for name, value in ({"seed": OPTIONS["seed"].default} | dict(chosen)).items():
        if (about := OPTIONS[name]).is_input:
            paths = recorded(name, list(sources_in(about, value)))
            content[name] = paths if about.repeats else paths[0]
        elif about.recorded:
            content[name] = value
    (staging / STUDY_FILE).write_text(tomli_w.dumps(content | {"out": "."}), "utf-8", "replace", newline="\n")
