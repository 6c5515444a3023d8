"""Running the steps of a command, for each part of a run."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from genesift.messages import InputError, SheetError, UnsuitableError, listing, logger, note, warn
from genesift.model import Outcome
from genesift.pipeline import session
from genesift.pipeline.catalog import COMMANDS, RUN, STEPS
from genesift.pipeline.presets import PAPER_WARNING
from genesift.pipeline.session import Log
from genesift.pipeline.spec import Command, Step

LEFT_OUT = "you left it out"
Show = Callable[[str, Outcome], None]  # takes a part's title, and tables as soon as they are finished


class Finished(NamedTuple):
    outcome: Outcome
    log: Log
    process: int  # a Dask worker's warnings have not reached the terminal


def _chosen(options: Any, which: str) -> set[str]:
    names = {name.strip().casefold() for text in getattr(options, which) for name in text.split(",")}
    known = list(dict.fromkeys(step.choice for step in RUN.steps))
    if unknown := sorted(names - set(known)):
        raise InputError(f"--{which} {listing(unknown)}: there is no such step. Choose from: {listing(known, 20)}.")
    return names


@dataclass
class _Part:
    """One question's way through the steps."""

    options: Any
    asked: set[str]
    skip: set[str]
    show: Callable[[Outcome], None]
    outcome: Outcome = field(default_factory=Outcome)
    reasons: dict[Step[Any], str | None] = field(default_factory=dict)  # why a step did not run; None if it did

    def reach(self, step: Step[Any], *, required: bool = False) -> str | None:
        """Run a step after those that it needs. Gives the reason if it cannot run."""
        if step not in self.reasons:
            self.reasons[step] = self._attempt(step, required)
        return self.reasons[step]

    def _attempt(self, step: Step[Any], required: bool) -> str | None:
        options = step.options.of(self.options)
        if step.choice in self.skip:
            return LEFT_OUT
        if lacking := step.lacks(options):
            if required:
                raise InputError(f"{step.choice} needs {lacking}.")
            return f"it needs {lacking}"
        for needed in step.needed(options):
            if self.reach(needed, required=required):
                return f"it needs {needed.choice}"
        if step.choice not in self.asked and (reason := step.unless_asked(options)):
            return reason
        try:
            found = step(options) if step.takes == "inputs" else step.work(options, self.outcome)
        except UnsuitableError as error:
            if required:
                raise
            note(f"{step.choice} was not run: {error}")
            return str(error).rstrip(".")
        self.outcome |= found
        self.show(found)
        return None


def _steps(command: Command, options: Any, show: Callable[[Outcome], None]) -> Outcome:
    only, skip = _chosen(options, "only"), _chosen(options, "skip")
    if "de" in skip:
        raise InputError("--skip de: every other step needs the ranking. Give a DE table as the data instead.")
    steps = [step for step in command.steps if step.takes != "parts"]
    asked = only if command is RUN else {step.choice for step in steps}
    leading = {step.choice: step for step in reversed(steps)}  # the others of its group are extras
    required = [leading[name] for name in only] if command is RUN else steps[:1]
    part = _Part(options, asked, skip, show)
    for step in steps:
        if not only or step.choice in {"de", *only}:
            part.reach(step, required=step in required)
    if command is not RUN:
        return part.outcome
    skipped = {name: why for name, step in reversed(leading.items()) if (why := part.reasons.get(step, LEFT_OUT))}
    return part.outcome | Outcome(facts={"skipped": skipped})


class _Job(NamedTuple):
    command: str
    title: str
    options: Any
    show: Show | None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, (*self[:3], None)  # a Dask worker cannot write the run's own files


def _finish(job: _Job) -> Finished | InputError:
    """One level of --by may be unfit for the question, as a rare cell type is, while the others are sound."""
    with session.logged() as log:
        if job.options.paper:
            warn(PAPER_WARNING)
        try:
            outcome = _steps(COMMANDS[job.command], job.options, lambda found: job.show and job.show(job.title, found))
        except InputError as error:
            if job.options.level is None:
                raise
            if isinstance(error, SheetError):
                raise SheetError(f"{job.title}: {error}") from None
            return error
    return Finished(outcome, log, os.getpid())


def run_parts(command: Command, parts: dict[str, Any], show: Show | None) -> dict[str, Finished]:
    """The first part reads what all share, and the others then run side by side."""
    jobs = [_Job(command.name, title, options, show) for title, options in parts.items()]
    alone = len(jobs) if len(jobs) < 3 else 1
    ends = [*map(_finish, jobs[:alone]), *session.each(_finish, jobs[alone:], "Comparisons", stored=True)]
    failed = {title: end for title, end in zip(parts, ends) if isinstance(end, InputError)}
    if len(failed) == len(parts):
        raise next(iter(failed.values()))
    for title, error in failed.items():
        warn(f"{title} was left out: {error}")
    finished = {title: end for title, end in zip(parts, ends) if isinstance(end, Finished)}
    for text in (
        text for end in finished.values() if end.process != os.getpid() for text, grave in end.log.notes if grave
    ):
        logger.warning(text)
    return finished


def across(command: Command, parts: dict[str, Any], results: dict[str, Any]) -> Outcome:
    """What the parts of a run show side by side. A lone part meets only the steps that its command names."""
    outcome, first = Outcome(), next(iter(parts.values()))
    for step in STEPS.values() if len(parts) > 1 else command.steps:
        if step.takes == "parts" and not step.lacks(options := step.options.of(first)):
            outcome |= step.work(options, parts, results)
    return outcome
