"""What is scored in each sample, and on which values."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.compute import Array, require_memory
from genesift.io.cells import is_anndata, read_anndata
from genesift.io.levels import select
from genesift.messages import UnsuitableError
from genesift.methods.scores import Method, log_cells, set_scores
from genesift.methods.themes import as_sets
from genesift.model import GeneSets, Outcome
from genesift.model.expression import positions, texts
from genesift.pipeline.data import dataset
from genesift.pipeline.driver_inputs import candidates, judged
from genesift.pipeline.fitting import fitted, is_asked, unmodelled
from genesift.pipeline.identifiers import Universe, named
from genesift.pipeline.resources import USUAL_SIZES, sets_for
from genesift.pipeline.steps.scores import BestScoreOptions, ScoreOptions
from genesift.stats.linear import without_nuisance

MANY_SAMPLES = 5000  # beyond which all built-in sets would fill gigabytes
BEST = 30  # drivers and sets, within a run


class _Values(NamedTuple):
    logs: Any  # genes x samples, perhaps sparse
    labels: Array
    samples: Array
    universe: Universe


def _cells(options: ScoreOptions) -> _Values:
    matrix = read_anndata(options.data)
    rows = select(matrix.sheet, options.where, "cell")
    cells = sparse.csr_array(matrix.values.T)
    cells = cells if rows.all() else cells[rows]
    scale = options.scale or matrix.scale or ("log" if (cells.data[:10_000] % 1).any() else "counts")
    logs, kept = log_cells(cells, are_counts=scale != "log")
    kept_ids = pd.Index(matrix.ids[kept], dtype=object)
    once = np.flatnonzero(~kept_ids.duplicated())
    universe = named(options, matrix.ids[kept][once], matrix.symbols[kept][once])
    logs = logs if len(once) == len(kept_ids) else logs[:, once]
    return _Values(logs.T, universe.genes.labels, matrix.samples[rows], universe)


def _values(options: BestScoreOptions, method: Method) -> _Values:
    universe = dataset(options).universe
    if method != "mean" and dataset(options).expression.scale == "log":
        options = replace(options, normalize=False)  # as the GSVA package takes them
    fit, asked = fitted(options) if is_asked(options) else (unmodelled(options), None)
    logs = without_nuisance(fit.values, asked) if asked and method == "mean" else fit.values
    return _Values(logs, fit.genes.labels, fit.samples, universe)


def _kind(sets: GeneSets, kind: str) -> GeneSets:
    """Themes and drivers say so in their ids, since a theme is named after a set."""
    ids = sets.ids if kind == "pathway" else texts(f"{kind}: {name}" for name in sets.ids)
    return replace(sets, ids=ids, sources=np.full(len(sets), kind, dtype=object))


def _over(sets: GeneSets, labels: Array) -> GeneSets:
    """As `on`, but with the weights kept."""
    places = positions(sets.genes, labels)
    moved = sparse.eye_array(len(labels) + 1, format="csr", dtype=np.float32)[places][:, :-1]
    return replace(sets, genes=labels, members=sets.members.astype(np.float32) @ moved)


def _found(options: BestScoreOptions, found: Outcome, labels: Array) -> list[GeneSets]:
    """The themes, and the best drivers."""
    parts = []
    if len(themes := found.tables.get("themes", ())):
        parts.append(_kind(as_sets(themes.set_index("theme")["genes"]).on(labels), "theme"))
    if "drivers" in found.tables:
        table, targets, genes = judged(options)
        names = texts(table["driver"])
        best = np.flatnonzero(table["support"].ne("") | (table.index < BEST))[: 4 * BEST]
        parts.append(_over(_kind(GeneSets(names, names, names, genes, targets).take(best), "driver"), labels))
    return parts


def _scored(values: _Values, parts: list[GeneSets], method: Method) -> Outcome:
    """Each kind is scored by itself, since ssGSEA scales by the range of all that it is given."""
    parts = [part for part in parts if len(part)]
    count = sum(map(len, parts))
    require_memory(24.0 * count * len(values.samples), "The table of scores", "Give fewer --sets, or use --where.")
    scores = np.vstack([set_scores(values.logs, part.members, method) for part in parts])
    about = pd.concat([part.frame(kind=part.sources) for part in parts], ignore_index=True)
    table = pd.DataFrame(scores, columns=pd.Index(values.samples, dtype=object))
    table.insert(0, "set", about["set"], allow_duplicates=True)
    return Outcome({"scores": table, "scored_sets": about}, facts={"scores": {"method": method}})


def best_scores(options: BestScoreOptions, found: Outcome) -> Outcome:
    values = _values(options, "mean")
    parts = _found(options, found, values.labels)
    if (table := found.tables.get("gsea")) is not None:
        sets = sets_for(options, values.universe, values.labels, *(USUAL_SIZES if options.usual_sizes else (1, None)))
        rows = positions(texts(table["set"].head(BEST)), sets.ids)
        parts.append(_kind(sets.take(rows[rows >= 0]), "pathway"))
    return _scored(values, parts, "mean") if parts else Outcome()


def all_scores(options: ScoreOptions, found: Outcome) -> Outcome:
    by_cell = is_anndata(options.data) and not (options.sum_by or options.samples or is_asked(options))
    values = _cells(options) if by_cell else _values(options, options.method)
    if len(values.samples) > MANY_SAMPLES and not options.sets:
        options = replace(options, sets=("hallmark",))
    sets, parts = sets_for(options, values.universe, values.labels, *USUAL_SIZES), _found(options, found, values.labels)
    if "gsea" in found.tables:
        places = positions(sets.ids, texts(found.tables["gsea"]["set"]))
        sets = sets.take(np.argsort(np.where(places < 0, len(sets), places), kind="stable"))
    elif options.regulons or options.recommended or not options.sets:
        try:
            lists = candidates(options, values.universe, values.labels).signed_lists()
            parts.append(_over(_kind(lists, "driver"), values.labels))
        except UnsuitableError:
            if options.regulons:
                raise
    return _scored(values, [*parts, _kind(sets, "pathway")], options.method)
