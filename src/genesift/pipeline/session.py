"""Work that is done once: what several steps and contrasts share, and what an earlier run finished."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from genesift.messages import Note, logger, note, notes_into
from genesift.outcome import Outcome
from genesift.pipeline.options import Options, taken_by

if TYPE_CHECKING:
    from genesift.pipeline.store.steps import StepStore

Own = TypeVar("Own")
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


@dataclass
class Log:
    """What a piece of work said and drew on. Whoever reuses the work inherits it."""

    notes: list[Note] = field(default_factory=list)
    resources: dict[str, Any] = field(default_factory=dict)
    steps: set[str] = field(default_factory=set)  # their keys in the store

    def add(self, other: "Log") -> None:
        self.notes += [said for said in other.notes if said not in self.notes]
        self.resources |= other.resources
        self.steps |= other.steps


_session: ContextVar["Session"] = ContextVar("session")
_log: ContextVar[Log] = ContextVar("log")


@contextmanager
def logged() -> Iterator[Log]:
    """Gather what the enclosed work says, apart from the log of its caller."""
    log = Log()
    token = _log.set(log)
    try:
        with notes_into(log.notes):
            yield log
    finally:
        _log.reset(token)


def used(resource: Mapping[str, Any]) -> None:
    """Record a resource that the results rest on."""
    _log.get().resources[resource["name"]] = dict(resource)


def _same(first: Any, second: Any) -> bool:
    """Tables are compared by identity, since comparing their contents would cost as much as the work."""
    if first is second:
        return True
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    return isinstance(first, str | int | float | os.PathLike) and type(first) is type(second) and first == second


@dataclass
class Session:
    """The finished work of one run. It can draw on that of an `earlier` session, and never adds to it."""

    store: "StepStore | None" = None
    earlier: "Session | None" = None
    _finished: dict[str, list[tuple[tuple[Any, ...], Any, Log]]] = field(default_factory=dict)

    @contextmanager
    def active(self) -> Iterator[Log]:
        token = _session.set(self)
        try:
            with logged() as log:
                yield log
        finally:
            _session.reset(token)

    def _find(self, name: str, given: tuple[Any, ...]) -> tuple[Any, Log] | None:
        found = next(((value, log) for then, value, log in self._finished.get(name, ()) if _same(then, given)), None)
        return found or (self.earlier._find(name, given) if self.earlier else None)

    def _once(self, work: Callable[..., Any], given: tuple[Any, ...], compute: Callable[[], Value]) -> Value:
        name = f"{work.__module__}.{work.__name__}"
        if (found := self._find(name, given)) is None:
            with logged() as log:
                found = compute(), log
            self._finished.setdefault(name, []).append((given, *found))
        _log.get().add(found[1])
        return found[0]

    def value(self, work: Callable[..., Value], options: Options, *arguments: Any, **keywords: Any) -> Value:
        given = (*vars(options).values(), arguments, *keywords.items())
        return self._once(work, given, lambda: work(options, *arguments, **keywords))

    def outcome(self, work: Callable[..., Outcome], options: Options, *, stored: bool) -> Outcome:
        if not stored or (store := self.store) is None:
            return self.value(work, options)
        return self._once(work, tuple(vars(options).values()), lambda: _resumed(store, work, options))


def _resumed(store: "StepStore", work: Callable[..., Outcome], options: Options) -> Outcome:
    key, log = store.key(work.__name__, options), _log.get()
    log.steps.add(key)
    if (found := store.load(key)) is None:
        outcome = work(options)
        store.save(key, outcome, {"notes": log.notes, "resources": log.resources, "steps": sorted(log.steps)})
        return outcome
    outcome, record = found
    logger.info(f"Reusing the finished step {work.__name__}.")
    log.add(Log([], record["resources"], set(record["steps"])))
    for text, warning in record["notes"]:
        note(text, warning=warning)
    return outcome


def current() -> Session:
    return _session.get()


def shared(work: Callable[Concatenate[Own, Arguments], Value]) -> Callable[Concatenate[Own, Arguments], Value]:
    """Work a function out once for each value of its arguments, and of the options that its first parameter has."""
    own = taken_by(work)

    @wraps(work)
    def sharing(options: Own, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        return current().value(work, own.of(options), *arguments, **keywords)

    return sharing


def _variant(held: tuple[Session, Callable[[Any], Value], Sequence[Any], bool], number: int) -> Value:
    session, work, variants, stored = held
    with Session(session.store if stored else None, earlier=session).active():
        return work(variants[number])


def each(work: Callable[[Own], Value], variants: Sequence[Own], label: str, *, stored: bool = False) -> list[Value]:
    """Do the same work for several variants of the options, side by side on threads or Dask.

    Parameters
    ----------
    work
        A function at the top of a module. It may call steps; what they say is dropped.
    variants
        The options of each call. They share what the session has finished by now.
    label
        Names the work while its progress is shown.
    stored
        Whether their steps are kept in the result folder. All else that a call works out ends with it.
    """
    from genesift.compute import spread

    return spread(_variant, (current(), work, variants, stored), range(len(variants)), label)
