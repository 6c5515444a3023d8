"""Every chart of the report, as a function from a result to a matplotlib figure."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genesift.compute import progress
from genesift.io.writer import safe_names
from genesift.messages import InputError, listing
from genesift.model import Result
from genesift.pipeline import catalog
from genesift.pipeline.views import Chart, Points
from genesift.reporting.charts import NAMED, panels
from genesift.reporting.charts.registry import Named
from genesift.reporting.figures.drawing import DRAWERS, inches, write_labels
from genesift.reporting.words import gene_names, shortened

FOLDER = "figures"
_LOOK = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "genesift",
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}
_PLAIN_TEXT = {"text.usetex": False, "text.parse_math": False, "axes.formatter.use_mathtext": False}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_SHARED_HELP = """
`ax` is the axes to draw on, or one for each panel; without it a new figure is made. `label` lists the genes or
samples to name in a scatter plot. Returns the figure, styled by your matplotlib settings where you changed them."""


@contextmanager
def _styled() -> Iterator[None]:
    """Our look where the user kept matplotlib's. A name is never a formula, whatever the settings."""
    untouched = {
        key for key, value in matplotlib.rcParamsDefault.items() if key in _LOOK and matplotlib.rcParams[key] == value
    }
    look = {key: _LOOK[key] for key in untouched}
    with matplotlib.rc_context(look | _PLAIN_TEXT), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph|constrained_layout not applied|Attempting to set identical")
        yield


def _draw(charts: list[Any], ax: Any = None) -> Figure:
    with _styled():
        if ax is None:
            width, height = np.max([inches(chart) for chart in charts], axis=0)
            columns = min(len(charts), max(int(15 // width), 1), 2 if len(charts) == 4 else 6)
            rows = -(-len(charts) // columns)
            drawing = Figure((width * columns, height * rows), layout="constrained")
            grid = [drawing.add_subplot(rows, columns, number + 1) for number in range(len(charts))]
        elif len(grid := list(np.ravel(ax))) < len(charts):
            raise InputError(f"This figure has {len(charts)} panels. Give as many axes as ax, or none.")
        keys: dict[str, Any] = {}
        drawing = grid[0].figure.figure
        for axes, chart in zip(grid, charts):
            keys |= {shortened(key.get_label()): key for key in DRAWERS[type(chart)](axes, chart)}
            axes.set(xlabel=shortened(chart.x_title, 70), ylabel=shortened(chart.y_title, 70))
            axes.set_title(
                "\n".join(map(shortened, chart.title.split("\n"))), pad=6 + 12 * len(getattr(chart, "tracks", ()))
            )
        if keys:
            place: Any = {"loc": "outside lower center", "ncols": 3} if ax is None else {"fontsize": "small"}
            (drawing if ax is None else grid[0]).legend(keys.values(), keys, **place)
        if labelled := [pair for pair in zip(grid, charts) if len(getattr(pair[1], "named", ()))]:
            drawing.draw_without_rendering()
        for axes, chart in labelled:
            write_labels(axes, chart)
        return drawing


def _with_labels(chart: Any, result: Result, label: Sequence[str]) -> Chart:
    """Genes may be named by symbol or by the user's id."""
    ranking = result["ranking"] if "ranking" in result else pd.DataFrame(columns=["gene", "label"])
    by_id = dict(zip(ranking["gene"], ranking["label"]))
    names = [by_id.get(name, name) for name in ([label] if isinstance(label, str) else label)]
    if not isinstance(chart, Points) or not chart.label:
        raise InputError("label names the dots of a scatter plot, such as volcano or pca. This figure has none.")
    if absent := set(names) - set(chart.table[chart.label]):  # type: ignore[index]
        warnings.warn(f"Not in this figure, and so not labelled: {listing(sorted(absent))}", stacklevel=3)
    return replace(chart, named=names)


def _as_result(source: Any) -> Result:
    """Another tool's DE table, as far as a volcano plot needs it."""
    from genesift.io.ranking import read_ranking

    table = read_ranking(source)
    return Result(details={"ranking": table.assign(label=gene_names(table))})


def _twin(chart: Named) -> Callable[..., Figure]:
    @wraps(chart.build)
    def draw(
        result: Any, /, *arguments: Any, ax: Any = None, label: Sequence[str] | None = None, **options: Any
    ) -> Figure:
        result = result if isinstance(result, Result) else _as_result(result)
        usable = chart.fits(result) or options.get("table", "") in result
        if not (charts := panels(chart.build(result, *arguments, **options), result) if usable else []):
            hint = " Give it one of result.contrasts." * bool(result.contrasts)
            raise InputError(
                f"{draw.__name__} has nothing to draw: it needs {listing(chart.needs)}, with values.{hint}"
            )
        return _draw(charts if label is None else [_with_labels(panel, result, label) for panel in charts], ax)

    own, shared = inspect.signature(chart.build), inspect.signature(draw, follow_wrapped=False).parameters
    parameters = [*own.parameters.values(), shared["ax"], shared["label"]]
    draw.__signature__ = own.replace(parameters=parameters, return_annotation=Figure)  # type: ignore[attr-defined]
    draw.__doc__, draw.__module__ = f"{inspect.getdoc(chart.build)}\n{_SHARED_HELP}", __name__
    return draw


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write `figure` to each of `paths`, with text kept as text. The same figure gives the same bytes."""
    with _styled():
        for path in map(Path, paths):
            figure.savefig(path, metadata=_UNDATED.get(path.suffix))


def write_all(folder: Path, result: Result) -> None:
    """Write every figure that `result` allows under `folder`, as SVG and PDF. Each contrast has its own sub-folder."""
    for name, part in safe_names(result.contrasts).items():
        write_all(folder / part, result.contrasts[name])
    drawn = {name: chart.build(result) for name, chart in NAMED.items() if chart.fits(result)}
    for step in catalog.STEPS.values():
        declared = [part for part in getattr(step.section, "parts", ()) if isinstance(part, Chart)]
        drawn |= {f"{step.name}_{number}": chart for number, chart in enumerate(declared, 1)}
    for done, (name, chart) in enumerate(drawn.items(), 1):
        if charts := panels(chart, result):
            (folder / FOLDER).mkdir(parents=True, exist_ok=True)
            save(_draw(charts), folder / FOLDER / f"{name}.svg", folder / FOLDER / f"{name}.pdf")
        progress.get()("Drawing figures", done, len(drawn))


globals().update({name: _twin(chart) for name, chart in NAMED.items()})
__all__ = ["save", "write_all", *NAMED]
