"""What genesift tells its user: errors about input, and notes on what it did."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

logger = logging.getLogger("genesift")


class InputError(ValueError):
    """Input that cannot be analysed. The message gives the cause and the fix."""


class UnsuitableError(InputError):
    """Sound input that one method cannot use. A whole study goes on without that method."""


class SheetError(InputError):
    """Findings that depend on how the sample sheet is read. Only the user can settle that."""


class Note(NamedTuple):
    text: str
    warning: bool = False


_notes: ContextVar[list[Note] | None] = ContextVar("notes", default=None)
_prefix: ContextVar[str] = ContextVar("prefix", default="")


def note(text: str, *, warning: bool = False) -> None:
    """Record something that was dropped, merged, mapped or assumed."""
    notes = _notes.get()
    if notes is not None:
        text = text if text.startswith(_prefix.get()) else _prefix.get() + text
        notes.append(Note(text, warning))
        logger.log(logging.WARNING if warning else logging.INFO, text)


def warn(text: str) -> None:
    """Record something that should change how the results are read."""
    note(text, warning=True)


@contextmanager
def notes_into(notes: list[Note] | None) -> Iterator[None]:
    """Gather the notes of the enclosed work in a list, or discard them."""
    token = _notes.set(notes)
    try:
        yield
    finally:
        _notes.reset(token)


@contextmanager
def prefixed(prefix: str) -> Iterator[None]:
    """Say which data set the enclosed notes are about."""
    token = _prefix.set(prefix)
    try:
        yield
    finally:
        _prefix.reset(token)


def listing(items: Iterable[object], limit: int = 5) -> str:
    names = [str(item) for item in items]
    shown = ", ".join(name if len(name) <= 80 else name[:77] + "..." for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def fold(log2_change: float) -> str:
    """The size of a change, to two digits: 1.5-fold, or 1,200-fold."""
    return f"{float(f'{2 ** min(abs(log2_change), 40):.2g}'):,.15g}-fold"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
