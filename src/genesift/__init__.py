"""From an expression matrix to a short list of genes and pathways that you can defend.

Each command is a function of the same name and with the same options. It takes paths, pandas objects
or AnnData, returns a `Result`, and writes files only when given `out`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from genesift.messages import InputError
from genesift.study.commands import chains, de, dedc, demo, fetch, gsea, load, mirna, nmf, ora, qpcr, report, run, terms
from genesift.version import __version__

if TYPE_CHECKING:
    from genesift.model import Result
    from genesift.reporting import figures

__all__ = [
    "InputError",
    "Result",
    "__version__",
    "chains",
    "de",
    "dedc",
    "demo",
    "fetch",
    "figures",
    "gsea",
    "load",
    "mirna",
    "nmf",
    "ora",
    "qpcr",
    "report",
    "run",
    "terms",
]


def __getattr__(name: str) -> Any:
    """pandas and matplotlib are slow to import, so they wait until they are needed."""
    if name == "figures":
        return import_module("genesift.reporting.figures")
    if name == "Result":
        return import_module("genesift.model").Result
    raise AttributeError(f"module 'genesift' has no attribute {name!r}")
