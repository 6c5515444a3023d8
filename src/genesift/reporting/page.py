"""The report: one file that needs no network, with its figures also saved beside it."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import jinja2

from genesift.compute import progress
from genesift.model import Result
from genesift.reporting import figures
from genesift.reporting.findings import findings
from genesift.reporting.manuscript import methods_paragraph
from genesift.reporting.payload import payload, shown_rows
from genesift.reporting.sections import sections
from genesift.reporting.sections.parts import Listing, Plot
from genesift.reporting.words import groups

ASSETS = files("genesift.reporting") / "assets"
FIGURES = "figures"
PIXELS_PER_INCH = 104
TITLES = {
    "ora": "Over-represented gene sets",
    "nmf": "Clusters of samples",
    "terms": "Terms and candidates for known genes",
    "mirna": "Inhibition by miRNAs",
}


def _title(result: Result) -> str:
    if result.contrasts:
        return f"{len(result.contrasts)} comparisons"
    if result.facts.keys() & {"de", "qpcr"}:
        return "{} against {}".format(*groups(result))
    return TITLES.get(result.record["command"], "A ranking of genes")


def _draw(folder: Path, result: Result, plots: list[Plot]) -> dict[str, dict[str, object]]:
    drawn = {}
    (folder / FIGURES).mkdir(exist_ok=True)
    for done, plot in enumerate(plots, 1):
        figure, path = plot.draw(result, **plot.options), folder / FIGURES / f"{plot.name}.svg"
        figures.save(figure, path, path.with_suffix(".pdf"))
        width, height = (round(inches * PIXELS_PER_INCH) for inches in figure.get_size_inches())
        # As an image, an SVG can run no script, whatever text is in it.
        drawn[plot.name] = {"data": base64.b64encode(path.read_bytes()).decode(), "width": width, "height": height}
        progress.get()("Drawing figures", done, len(plots))
    return drawn


def write_page(path: Path, result: Result, links: Mapping[str, str]) -> None:
    """`links` gives the address of each contrast's own report."""
    found = sections(result)
    parts = [part for section in found for part in section.parts]
    listings = [
        part for part in parts if isinstance(part, Listing) and part.table in result and len(result[part.table])
    ]
    script = "\n".join(
        (ASSETS / name).read_text("utf-8") for name in ("elements.js", "tables.js", "panels.js", "start.js")
    )
    paragraph, references = methods_paragraph(next(iter(result.contrasts.values()), result))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string((ASSETS / "report.html").read_text("utf-8")).render(
        title=_title(result),
        result=result,
        findings=findings(result),
        contrasts={name: findings(part)[:3] for name, part in result.contrasts.items()},
        links=links,
        sections=found,
        anchors={section.anchor for section in found},
        drawn=_draw(path.parent, result, [part for part in parts if isinstance(part, Plot)]),
        listings=listings,
        row_counts=[(len(shown_rows(result, listing)), len(result[listing.table])) for listing in listings],
        paragraph=paragraph,
        references=references,
        payload=payload(result, listings),
        style=(ASSETS / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, "utf-8", "replace", newline="\n")
