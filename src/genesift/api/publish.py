"""Putting a result, its report and its exports in a result folder."""

import itertools
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import pandas as pd

from genesift.compute import progress, workers
from genesift.io import exports
from genesift.io.source import is_path
from genesift.io.workbook_writer import write_workbook
from genesift.io.writer import safe_names
from genesift.messages import InputError, logger
from genesift.model import Result
from genesift.pipeline.catalog import OPTIONS
from genesift.pipeline.store.folder import Folder, opened, read_json
from genesift.pipeline.store.formats import RECORD
from genesift.pipeline.store.study_file import INPUTS, STUDY_FILE

REPORT = "report.html"
WORKBOOK = "results.xlsx"
FIGURES = "figures"
EXPORTED_SETS = 2000
SAME_ANSWER = {"seed", "report", "figures"}  # a run that differs in these alone may replace an earlier one


def _export(folder: Path, result: Result) -> None:
    write_workbook(folder / WORKBOOK, result.tables)
    if (name := next((name for name in ("gsea", "ora") if name in result), None)) is not None:
        exports.write_enrichment_map(folder / "enrichment_map.txt", result[name].head(EXPORTED_SETS))
    if "gsea" in result:
        labels, starts = result["ranking"]["label"].to_numpy(object), result.arrays["set_starts"]
        members = (labels[result.arrays["set_members"][start:end]] for start, end in itertools.pairwise(starts))
        top = result["gsea"].head(EXPORTED_SETS)
        exports.write_gmt(folder / "enrichment_map.gmt", zip(top["set"], top["name"], members))  # type: ignore[arg-type]
    if "chain_arrows" in result:
        arrows, ranking = result["chain_arrows"], result["ranking"]
        nodes = ranking[ranking["label"].isin(pd.concat([arrows["source"], arrows["target"]]))]
        key_scores = nodes["gene"].map(result["key_genes"].set_index("gene")["score"]).astype(float)
        nodes = nodes.rename(columns={"label": "name"}).drop(columns="symbol").assign(key_score=key_scores)
        exports.write_graphml(folder / "chains.graphml", nodes, arrows)


def _write_report(folder: Path, result: Result) -> None:
    from genesift.reporting.page import write_page, write_pointer

    write_page(folder / REPORT, result)
    _export(folder, result)
    for number, (title, name) in enumerate(safe_names(result.contrasts).items(), 1):
        write_pointer(folder / name / REPORT, number)
        _export(folder / name, result.contrasts[title])
        progress.get()("Writing the exports", number, len(result.contrasts))


def _question(record: dict[str, Any]) -> tuple[Any, ...]:
    """What a run took and was asked. Options at their defaults are left out, since releases differ in which exist."""
    inputs = {
        option: [source.get("sha256") or source.get("resource") for source in sources]
        for option, sources in record["inputs"].items()
    }
    options = {
        name: value
        for name, value in record["options"].items()
        if name not in SAME_ANSWER
        and value not in (None, [])
        and (name not in OPTIONS or value != OPTIONS[name].default)
    }
    return record["command"], inputs, options


def publish(
    folder: Folder,
    result: Result,
    write_study: Callable[[Path], None],
    spare: Collection[str] = (),
    *,
    report: bool = True,
    figures: bool = False,
) -> None:
    """Replace a folder's results. Any that took another input or question are first moved aside.

    `write_study` adds the study file, and the inputs that belong to it, to the folder that it is given. `spare` names
    files that may be replaced although they were edited.
    """

    def write(staging: Path) -> None:
        folder.writer.result(staging, result)
        write_study(staging)
        if report:
            _write_report(staging, result)
        if figures:
            from genesift.reporting.figures import write_all

            write_all(staging, result)
        if (earlier := folder.record()) and _question(earlier) != _question(read_json(staging / RECORD)):
            folder.require_replaceable((), spare)
            logger.warning(f"{folder.path} held the results of another analysis. They are now in {folder.set_aside()}.")

    folder.publish(write, spare)


def rebuild(source: Any, figures: bool, threads: int | None) -> Any:
    from genesift.api.result import loaded

    if not is_path(source):
        raise InputError("report takes a result folder. To write one, use result.save(FOLDER).")
    path = Path(source).expanduser()
    if path.resolve().name in read_json(path.resolve().parent / RECORD).get("contrasts", {}).values():
        path = path.resolve().parent  # a contrast's folder is part of the one above it
    result = loaded(path)
    with opened(path) as folder, workers(threads):
        kept = [name for name in folder.written() if name == STUDY_FILE or name.startswith(f"{INPUTS}/")]
        drawn = any(FIGURES in Path(name).parts[:-1] for name in folder.written())
        publish(folder, result, lambda staging: folder.copy(kept, staging), kept, figures=figures or drawn)
    return result
