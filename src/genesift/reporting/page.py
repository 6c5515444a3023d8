"""The report: one file that needs no network. All its words are plain HTML, and its script adds the rest."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

import jinja2

from genesift.compute import progress
from genesift.model import Result
from genesift.reporting.manuscript import file_name, methods_paragraph, release
from genesift.reporting.outline import outline
from genesift.reporting.payload import payload
from genesift.reporting.words import joined

ASSETS = files("genesift.reporting") / "assets"
LIBRARIES = ("fflate", "d3", "plot", "tabulator")
SCRIPTS = (
    "elements",
    "data",
    "exports",
    "labels",
    "charts",
    "figures",
    "tables",
    "pictures",
    "views",
    "search",
    "start",
)
FULL_CONTRASTS = 4  # with more than these, the lesser tables are cut short


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _holds(results: list[Result]) -> str:
    """What a reader should know before sending the page on."""
    if not any(
        name in result for result in results for name in ("sample_checks", "scores", "nmf_samples", "qpcr_samples")
    ):
        return "This file holds no values of single samples."
    sheets = [result[name] for result in results for name in ("sample_design", "nmf_tracks") if name in result]
    columns = joined(dict.fromkeys(column for sheet in sheets for column in sheet if column != "sample")) or "group"
    return f"This file holds per-sample values: each sample's name and measurements, and its {columns}."


def write_pointer(path: Path, number: int) -> None:
    """Write a page, for the folder of one contrast, that leads to its part of the report in the folder above."""
    target = f"../{path.name}#{number}/summary"
    path.write_text(
        f'<!doctype html><title>genesift</title><meta http-equiv="refresh" content="0; url={target}">\n'
        f'<p>This comparison is part of <a href="{target}">the report in the folder above</a>. Send that file.\n',
        "utf-8",
    )


def write_page(path: Path, result: Result) -> None:
    """Write the report of `result`, with all its contrasts, to the file `path`."""
    outlines, share = [outline(result)], min(FULL_CONTRASTS / max(len(result.contrasts), 1), 1)
    for done, (name, part) in enumerate(result.contrasts.items(), 1):
        outlines.append(outline(part, name, share))
        progress.get()("Writing the report", done, len(result.contrasts))
    scripts = {
        "head": 'document.documentElement.className = "live";',
        "libraries": "\n".join(_asset(f"vendor/{name}.js") for name in LIBRARIES),
        "own": "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in SCRIPTS)]),
    }
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"file_name": file_name, "release": release}
    page = environment.from_string(_asset("report.html")).render(
        result=result,
        outlines=outlines,
        all_previews=share == 1,
        methods=methods_paragraph,
        holds=_holds([part.result for part in outlines]),
        packs=payload(outlines),
        style=_asset("vendor/tabulator.css") + _asset("report.css"),
        licences=_asset("vendor/LICENSES.txt"),
        scripts=scripts,
        hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts.values()],
    )
    path.write_text(page, "utf-8", "replace", newline="\n")
