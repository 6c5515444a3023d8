"""Figures as files whose text can be edited."""

import os
from pathlib import Path

from matplotlib.figure import Figure

from genesift.reporting.figures.style import styled

_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write a figure in the format of each path, with its text kept as text. The same figure gives the same bytes."""
    with styled():
        if engine := figure.get_layout_engine():  # lay it out once, not twice for each format
            engine.execute(figure)
            figure.set_layout_engine("none")
            figure.set_layout_engine(None)
        for path in map(Path, paths):
            figure.savefig(path, metadata=_UNDATED.get(path.suffix))
