"""Splitting a run into parts: one for each data set, level of --by, and question."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from types import SimpleNamespace
from typing import Any

from genesift.io.source import is_path, stem
from genesift.pipeline.data import levels_of
from genesift.pipeline.spec import Command

Choices = dict[str, dict[str, Any]]  # by title, the options that set one part apart
_IN_FORMULA = r"`[^`]+`|(?<![\w=])[^\W\d][\w. ]*(?![\w. (=])"
NAMING_COLUMNS = {"contrast": "^[^:]+", "test": _IN_FORMULA, "design": _IN_FORMULA, "where": "^[^!=]+"}
NAMING_COLUMNS |= dict.fromkeys(["block", "covariate", "subject", "by", "sum_by"], ".+")


def _data_sets(command: Command, data: Sequence[Any]) -> Choices:
    if command.data_option:
        return {"": {command.data_option: tuple(data)}}
    names = [stem(source) if is_path(source) else f"study {number}" for number, source in enumerate(data, 1)]
    return {
        name if names.count(name) == 1 else f"{name} {number}": {"data": source}
        for number, (name, source) in enumerate(zip(names, data), 1)
    }


def _questions(values: Mapping[str, Any]) -> Choices:
    contrasts, tests = (tuple(dict.fromkeys(values.get(name, ()))) for name in ("contrast", "test"))
    asked = [{"contrast": (text,), "test": ()} for text in contrasts]
    asked += [{"contrast": (), "test": (text,)} for text in tests]
    titles = [*(" vs ".join(word.strip() for word in text.rsplit(":", 2)[1:]) for text in contrasts), *tests]
    titles = titles if len(set(titles)) == len(titles) else [*contrasts, *tests]

    def model(question: dict[str, Any]) -> dict[str, Any]:
        """With a formula or a --test, one fit serves all questions. A plain contrast is fitted on its own samples."""
        if values.get("design"):
            return {}
        return {"fitted_contrasts": contrasts if tests else question["contrast"], "fitted_tests": tests}

    return {title: question | model(question) for title, question in zip(titles, asked)} or {"": {}}


def sheet_columns(values: Mapping[str, Any]) -> tuple[str, ...]:
    """The columns of the sample sheet that the options name."""
    names = []
    for option, pattern in NAMING_COLUMNS.items():
        for text in [given] if isinstance(given := values.get(option) or (), str) else given:
            names += [name.strip("~` ") for name in re.findall(pattern, text)]
    return tuple(filter(None, dict.fromkeys(names)))


def split(command: Command, data: Sequence[Any], values: Mapping[str, Any]) -> dict[str, SimpleNamespace]:
    """The options of each part, by its title. Only what differs among the parts is in a title."""
    values = dict(values) | {"sheet_columns": values["sheet_columns"] or sheet_columns(values)}
    data_sets, questions, parts = _data_sets(command, data), _questions(values), {}
    for name, source in data_sets.items():
        levels: Sequence[str | None] = [None]
        if values["by"]:
            levels = levels_of(SimpleNamespace(**values | source))  # type: ignore[arg-type]
        for level, (title, question) in product(levels, questions.items()):
            words = [name] * (len(data_sets) > 1) + [level] * (level is not None) + [title] * (len(questions) > 1)
            parts[", ".join(words)] = SimpleNamespace(**values | source | question | {"level": level})  # type: ignore[arg-type]
    return parts
