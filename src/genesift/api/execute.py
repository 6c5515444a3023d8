"""From a command and its options to a result, and to files."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from genesift import model
from genesift.api.commands import DEMO_OPTIONS
from genesift.api.fitted import Fitted
from genesift.api.publish import REPORT, publish
from genesift.api.request import Request
from genesift.api.result import Result, for_user
from genesift.compute import workers
from genesift.io.source import Text, is_path
from genesift.io.writer import safe_names
from genesift.messages import InputError, Note, listing
from genesift.outcome import Outcome
from genesift.pipeline import runner
from genesift.pipeline.catalog import COMMANDS, OPTIONS, RUN
from genesift.pipeline.parts import split
from genesift.pipeline.session import Log, Session
from genesift.pipeline.spec import Command
from genesift.pipeline.store.folder import Folder, opened
from genesift.pipeline.store.formats import RECORD
from genesift.pipeline.store.steps import StepStore
from genesift.pipeline.store.study_file import INPUTS, STUDY_FILE, is_study_file, read_study, write_study
from genesift.pipeline.values import checked

DEFAULT_OUT = "default_out"  # the command line's folder, for when neither it nor a study file names one


def _result(request: Request, outcome: Outcome, log: Log, record: dict[str, Any]) -> model.Result:
    tables = dict(sorted(outcome.tables.items(), key=lambda item: item[0] != record["main_table"]))
    notes = list(dict.fromkeys(Note(*said) for said in request.shareable(log.notes)))
    record = record | {"resources": request.shareable(list(log.resources.values()))}
    return model.Result(tables, outcome.details, outcome.arrays, request.shareable(outcome.facts), notes, record)


def _analyse(request: Request, held: Mapping[str, Any], folder: Folder | None, log: Log) -> model.Result:
    """`log` is the run's own, and ends with the steps of every part."""
    values = {name: value for name, value in request.values.items() if OPTIONS[name].recorded}
    parts = split(request.command, request.data, values | dict(held))
    places = safe_names(parts) if list(parts) != [""] else {"": ""}
    fresh = folder is not None and not folder.record()
    show = (lambda title, found: folder.show(places[title], found)) if folder and fresh else None
    finished, record = runner.run_parts(request.command, parts, show), request.record(stored=folder is not None)
    results = {}
    for title, (outcome, own, _) in finished.items():
        asked = {name: list(getattr(parts[title], name)) for name in {"contrast", "test"} & record["options"].keys()}
        results[title] = _result(request, outcome, own, record | {"options": record["options"] | asked})
        log.add(Log([], own.resources, own.steps))
    together = runner.across(request.command, {title: parts[title] for title in results}, results)
    if "" in results:
        return results[""]
    first, *others = (end.log.notes for end in finished.values())
    log.add(Log([said for said in first if all(said in notes for notes in others)]))
    return replace(_result(request, together, log, record), contrasts=results)


def _own_inputs(folder: Folder, request: Request) -> list[str]:
    """Inputs that an earlier run saved in this folder, and that stay. Its results would not."""
    paths = {path.resolve() for path in request.files}
    own = [name for name in folder.written() if (folder.path / name).resolve() in paths]
    whole = ["it"] * (folder.path.resolve() in paths and bool(folder.written()))
    if replaced := [name for name in own if not name.startswith(f"{INPUTS}/")] + whole:
        raise InputError(
            f"{folder.path}: this run reads {listing(replaced)} there, and would replace it. Choose another --out."
        )
    return own


def _request(command: Command, data: list[Any], given: Mapping[str, Any]) -> Request:
    """A study file or a fit brings options of its own, under those that were given."""
    if command is RUN and is_study_file(data[0]):
        name, stored_data, stored = read_study(path := Path(data[0]).expanduser())
        if name not in COMMANDS:
            raise InputError(f"{path}: there is no command {name!r}. Choose from: {listing(COMMANDS, 20)}.")
        if not stored_data or (len(stored_data) > 1 and not COMMANDS[name].many):
            raise InputError(f"{path}: {name} takes one data file, not {len(stored_data)}.")
        command, data, given = COMMANDS[name], stored_data, stored | dict(given)
    elif isinstance(fitted := data[0], Fitted):
        data = [fitted.data]
        given = {name: value for name, value in fitted.chosen.items() if name in command.options} | dict(given)
    data = [Text.piped() if is_path(one) and str(one) == "-" else one for one in data]
    request = Request(command, data, checked(command.options, given))
    request.require_inputs()
    return request


def execute(command: Command, data: list[Any], given: Mapping[str, Any], extra: Outcome | None = None) -> Result:
    request = _request(command, data, {name: value for name, value in given.items() if name != DEFAULT_OUT})
    values, fitted = request.values, data[0] if isinstance(data[0], Fitted) else None
    with ExitStack() as stack:
        out = values["out"] or given.get(DEFAULT_OUT)
        folder = stack.enter_context(opened(Path(out).expanduser())) if out else None
        if folder:
            kept = _own_inputs(folder, request)
            repeated = is_study_file(data[0]) and Path(data[0]).resolve() == (folder.path / STUDY_FILE).resolve()
            spare = [*kept, *[STUDY_FILE] * repeated]
            names = [RECORD, STUDY_FILE, f"{request.command.main_table}.tsv", *[REPORT] * values["report"]]
            folder.require_replaceable(names, spare)
        store = StepStore(folder, request.hashes, resume=values["resume"]) if folder else None
        stack.enter_context(workers(values["threads"], values["scheduler"]))
        log = stack.enter_context(Session(store, fitted.session if fitted else None).active())
        result = _analyse(request, fitted.held if fitted else {}, folder, log)
        result = for_user(replace(result, **vars(result | extra)) if extra else result, request)
        if folder and store:

            def study(staging: Path) -> None:
                folder.copy(kept, staging)
                write_study(staging, folder.path, request.command.name, request.data, request.chosen)

            publish(folder, result, study, spare, report=values["report"], figures=values["figures"])
            store.keep_only(log.steps)
            result.record["folder"] = str(folder.path)
    return result


def execute_demo(given: Mapping[str, Any]) -> Result:
    from genesift.pipeline.simulation import simulate

    chosen = checked(DEMO_OPTIONS, {name: value for name, value in given.items() if name != DEFAULT_OUT})
    study = simulate(chosen.get("seed", 0))
    truth = Outcome({"planted": study.truth}, facts={"simulated": True})
    return execute(RUN, [study.counts], study.options | dict(given), truth)
