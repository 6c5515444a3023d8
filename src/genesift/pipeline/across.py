"""From the results of several contrasts or studies to the tables that set them side by side."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from genesift.io.source import is_path, stem
from genesift.messages import InputError, UnsuitableError, notes_into, prefixed
from genesift.methods.contrasts import RULE, Across, pathways_by_contrast
from genesift.methods.de import differential_expression
from genesift.methods.themes import FIRST
from genesift.model import Outcome, Ranking, Result
from genesift.pipeline.data import has_matrix
from genesift.pipeline.fitting import fitted
from genesift.pipeline.options.design import DriverOptions, QuestionOptions
from genesift.pipeline.steps.compare import CompareOptions
from genesift.pipeline.steps.de import ranked
from genesift.pipeline.steps.drivers import drivers
from genesift.pipeline.steps.gsea import GseaOptions, gsea
from genesift.pipeline.steps.themes import themes
from genesift.pipeline.store.formats import RECORD, read_result

MOST_FITTED_TOGETHER = 8  # contrasts; their pairs grow with the square
DRIVERS_EACH = 15


def _differences(parts: list[QuestionOptions]) -> dict[tuple[int, int], Ranking]:
    """Contrasts of one column may share samples, so their difference is asked of one fit."""
    differences = {}
    for (one, first), (other, second) in combinations(enumerate(parts), 2):
        alike = first.data is second.data and first.level == second.level
        if not (alike and has_matrix(first) and first.contrast and second.contrast):
            continue
        held = tuple(dict.fromkeys(text for part in parts for text in part.contrast))
        both = (replace(part, fitted_contrasts=() if part.design else held) for part in (first, second))
        try:
            with notes_into(None):
                (fit, asked), (same, against) = map(fitted, both)
                if fit is same:
                    differences[one, other] = differential_expression(fit, asked.minus(against)).ranking()
        except InputError:  # the two are one question, or fit no model together
            continue
    return differences


def _carried(frames: list[pd.DataFrame], key: str) -> pd.DataFrame:
    """Each contrast's groups, its best first, and each group once."""
    every = pd.concat([frame.reset_index(drop=True).assign(home=home) for home, frame in enumerate(frames)])
    return every.sort_index(kind="stable").drop_duplicates(key).reset_index(drop=True)


def _with_best_genes(found: Outcome) -> pd.DataFrame:
    return found.tables["drivers"].query("support != ''").head(DRIVERS_EACH).merge(found.details["driver_genes"])


def side_by_side(results: Mapping[str, Outcome], parts: Mapping[str, Any] | None = None) -> Outcome:
    """`parts` holds the options of each result, where they are contrasts of one run."""
    sets = {name: found.tables["gsea"] for name, found in results.items() if "gsea" in found.tables}
    tables = {"pathways_by_contrast": pathways_by_contrast(sets)} if len(sets) > 1 else {}
    results = {
        name: found
        for name, found in results.items()
        if "ranking" in found.details and found.facts.get("de", {}).get("signed", True)
    }
    if len(results) < 2:
        return Outcome(tables)
    across = Across({name: Ranking.of_table(found.details["ranking"]) for name, found in results.items()})
    if parts and len(results) <= MOST_FITTED_TOGETHER:
        across.tested_together(_differences([QuestionOptions.of(parts[name]) for name in results]))
    tables["genes_by_contrast"], each = across.genes(), list(results.values())
    if all("themes" in found.tables and "gsea" in found.tables for found in each):
        groups = _carried([found.tables["themes"].head(FIRST)[["theme", "set", "genes"]] for found in each], "set")
        if len(groups):
            tables["themes_by_contrast"] = across.groups(groups, [sets[name] for name in results], "set", "nes")
    if all("drivers" in found.tables for found in each):
        groups = _carried([_with_best_genes(found)[["driver", "kind", "genes"]] for found in each], "driver")
        if len(groups):
            tested = [found.tables["drivers"] for found in each]
            tables["drivers_by_contrast"] = across.groups(groups, tested, "driver", "stat")
    return Outcome(tables, facts={"compare": {"rule": RULE, "names": list(results)}})


def _analysed(options: CompareOptions, source: Any) -> Outcome:
    """A DE table gets the pathways and drivers that a result folder has already."""

    def own(wanted: Any) -> Any:
        return wanted(data=source, **{k: v for k, v in vars(options).items() if k in wanted.__dataclass_fields__})

    found = ranked(own(GseaOptions))
    for step, wanted in ((gsea, GseaOptions), (drivers, DriverOptions)):
        with suppress(UnsuitableError):
            found |= step(own(wanted))
    return found | themes.work(options, found)


def compared(options: CompareOptions) -> Outcome:
    results: dict[str, Outcome] = {}
    for number, source in enumerate(options.results, 1):
        name = stem(Path(source).resolve()) if is_path(source) else f"study {number}"
        name = f"{name} {number}" if name in results else name
        source = read_result(Path(source)) if is_path(source) and (Path(source) / RECORD).is_file() else source
        if not isinstance(source, Result):
            with prefixed(f"{name}: "):
                results[name] = _analysed(options, source)
        else:
            results |= {f"{name}, {title}": part for title, part in source.contrasts.items()} or {name: source}
    if "genes_by_contrast" not in (found := side_by_side(results)).tables:
        raise InputError("compare needs two results or DE tables or more, each of a comparison that has a direction.")
    return found
