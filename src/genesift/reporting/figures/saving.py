"""Figures as files whose text can be edited."""

import logging
import os
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from genesift.reporting.figures.style import styled

_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}

# The PDF's built-in Helvetica calls its regular weight "medium", and matplotlib would say so for every label.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "for Helvetica" not in record.getMessage())


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write a figure in the format of each path, with its text kept as text. The same figure gives the same bytes."""
    with styled():
        if engine := figure.get_layout_engine():  # lay it out once, not twice for each format
            engine.execute(figure)
            figure.set_layout_engine("none")
            figure.set_layout_engine(None)
        # A PDF's built-in Helvetica spares embedding a font, which is most of the time, but has only Western letters.
        words = "".join(text.get_text() for text in figure.findobj(Text))
        western = words.encode("cp1252", "replace").decode("cp1252") == words
        built_in: Any = {"pdf.use14corefonts": True, "font.sans-serif": ["Helvetica"]}
        for path in map(Path, paths):
            with matplotlib.rc_context(built_in if western and path.suffix == ".pdf" else {}):
                figure.savefig(path, metadata=_UNDATED.get(path.suffix))
