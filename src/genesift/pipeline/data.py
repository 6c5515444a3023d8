"""The user's measurements: from files to a matrix with named genes, and its sample sheet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.io.cells import is_anndata, read_anndata
from genesift.io.gene_list import is_gene_list
from genesift.io.gene_tables import read_id_map, read_lengths
from genesift.io.levels import column_of, select
from genesift.io.matrix import genes_only, read_matrix
from genesift.io.quantifiers import read_folder
from genesift.io.ranking import is_ranking
from genesift.io.sheet import align_sheet, best_match, read_sheet, short_names
from genesift.io.source import is_path, stem
from genesift.knowledge.gene_table import bare
from genesift.knowledge.species import UNKNOWN
from genesift.messages import InputError, counted, listing, note
from genesift.methods.merge import merge
from genesift.methods.rows import collapsed, length_scaled, require_distinct_samples
from genesift.methods.scale import with_scale
from genesift.model import Expression, Genes
from genesift.model.expression import Matrix, texts
from genesift.pipeline.identifiers import Universe, named, recogniser
from genesift.pipeline.options.data import DataOptions, MatrixOptions, SheetOptions
from genesift.pipeline.pooling import cells_by, summed
from genesift.pipeline.session import shared

STUDY_COLUMN = "study"


class Dataset(NamedTuple):
    expression: Expression
    sheet: pd.DataFrame | None  # a row for each sample, in their order
    universe: Universe


@shared
def has_matrix(options: MatrixOptions) -> bool:
    """Whether the data are a matrix, and not a ranking or a DE table."""
    data = options.data
    if options.samples or is_anndata(data) or (is_path(data) and Path(data).is_dir()):
        return True
    return bool(options.sheet_columns) and not is_ranking(data)


@shared
def is_list(options: MatrixOptions) -> bool:
    """Whether the data name genes, and give no numbers for them."""
    return not has_matrix(options) and is_gene_list(options.data)


@shared
def sheets(options: SheetOptions) -> list[pd.DataFrame]:
    return [read_sheet(source, options.sheet_columns) for source in options.samples]


def _read(options: MatrixOptions, source: Any) -> Matrix:
    if is_anndata(source):
        return read_anndata(source)
    known = recogniser(options)
    if is_path(source) and Path(source).is_dir():
        return read_folder(Path(source), options.strand, known)
    given = sheets(options)
    return read_matrix(source, given[0] if len(given) == 1 else None, keep_probes=bool(options.probes), known=known)


def _sheet_of(options: MatrixOptions, matrix: Matrix, number: int) -> pd.DataFrame | None:
    given, samples = sheets(options), list(matrix.samples)
    if not given:
        own = matrix.sheet
        return own if own is None or own.attrs.get("aligned") else align_sheet(own, samples)
    if given[min(number, len(given) - 1)].attrs.get("positional") or len(given) == 1:
        return align_sheet(given[min(number, len(given) - 1)], samples)

    def fit(sheet: pd.DataFrame) -> tuple[int, int]:
        return int(np.isin(samples, sheet.to_numpy()).sum()), len(best_match(sheet, samples)[1])

    return align_sheet(max(given, key=fit), samples)


@shared
def _id_map(options: MatrixOptions, what: str) -> dict[str, str]:
    sources = options.probes if what == "probe" else [options.transcripts]
    maps = (
        read_id_map(source, f"the {what} map", probes=what == "probe", known=recogniser(options)) for source in sources
    )
    return {bare(name): gene for mapping in maps for name, gene in mapping.items()}


def _by_gene(options: MatrixOptions, matrix: Matrix, *, optional: bool) -> Matrix:
    """`optional` lets a matrix that already has genes pass a map that is meant for another."""
    what = "probe" if options.probes else "transcript"
    if options.probes or options.transcripts is not None:
        mapping = _id_map(options, what)
        genes = texts(mapping.get(bare(name.split("|")[0]), "") for name in matrix.ids)
        fault = f"none of its ids ({listing(matrix.ids[:3])}) is in the {what} map. Check the platform."
    else:
        genes, optional = matrix.symbols, matrix.kind != "transcript"
        fault = "its rows are transcripts. Give a table of transcript and gene as --transcripts."
        if optional:
            return collapsed(matrix)
    if not genes.any():
        if optional:
            return collapsed(matrix)
        raise InputError(f"{matrix.name}: {fault}")
    if not genes.all():
        note(f"{counted((genes == '').sum(), what)} of {len(genes):,} have no known gene, and were dropped.")
    return collapsed(replace(matrix, ids=genes, symbols=np.full(len(genes), "", object), kind=what).take(genes != ""))


def _lengths(options: MatrixOptions, matrix: Matrix) -> Any:
    if options.lengths is None:
        return matrix.lengths
    known = read_lengths(options.lengths).groupby(bare).max()
    lengths = known.reindex([bare(name) for name in matrix.ids]).to_numpy()
    if not (lengths > 0).any():
        raise InputError(
            f"--lengths: none of the matrix's ids ({listing(matrix.ids[:3])}) has a length there. Use the same ids."
        )
    if not (lengths > 0).all():
        note(f"{counted((~(lengths > 0)).sum(), 'gene')} have no length, and so no TPM.")
    return lengths


def _samples(options: MatrixOptions, source: Any, number: int) -> tuple[Matrix, pd.DataFrame | None]:
    """The matrix with a column for each row of its sheet, and cells or lanes added up."""
    matrix = _read(options, source)
    sheet = _sheet_of(options, matrix, number)
    short = dict(zip(matrix.samples, short_names(list(matrix.samples))))
    matrix = replace(matrix, samples=texts(map(short.get, matrix.samples)))
    if sheet is None:
        if options.sum_by:
            raise InputError("--sum-by names a column of the sample sheet. Give that with --samples.")
        return matrix, None
    sheet = sheet.rename(index=short)
    if len(sheet) < len(matrix.samples):
        matrix = matrix.take_samples(np.flatnonzero(pd.Index(matrix.samples).isin(sheet.index)))
    if sum_by := options.sum_by or cells_by(matrix, sheet, options.sheet_columns, of_anndata=is_anndata(source)):
        matrix, sheet = summed(matrix, sheet, sum_by, options.where, options.sheet_columns)
    if sheet.index.has_duplicates:
        raise InputError(f"{matrix.name}: sample names repeat. Call obs_names_make_unique(), or use --sum-by.")
    values = matrix.values.toarray() if sparse.issparse(matrix.values) else matrix.values
    return replace(matrix, values=np.ascontiguousarray(values, dtype=float)), sheet


def _load(options: MatrixOptions, source: Any, number: int) -> Dataset:
    matrix, sheet = _samples(options, source, number)
    matrix = with_scale(genes_only(matrix) if is_anndata(source) else matrix, options.scale)
    require_distinct_samples(matrix.values, matrix.samples, matrix.name)
    matrix = length_scaled(_by_gene(options, matrix, optional=bool(options.merge)))
    if options.kind == "mirna":
        universe = Universe(Genes(matrix.ids, matrix.symbols, matrix.ids), UNKNOWN)
    else:
        universe = named(options, matrix.ids, matrix.symbols, np.nansum(matrix.values, axis=1))
    assert matrix.scale
    return Dataset(
        Expression(matrix.values, universe.genes, matrix.samples, matrix.scale, _lengths(options, matrix)),
        sheet,
        universe,
    )


def _merged(options: MatrixOptions, parts: list[Dataset]) -> Dataset:
    expression = merge([part.expression for part in parts], centre=options.centre_studies, quantile=options.quantile)
    sources = [options.data, *options.merge]
    names = [f"{number}: {stem(source) if is_path(source) else 'matrix'}" for number, source in enumerate(sources, 1)]
    sheets = [pd.DataFrame(index=p.expression.samples) if p.sheet is None else p.sheet.copy() for p in parts]
    order = [name for sheet in sheets for name in sheet.attrs.get("sheet_order", sheet.index)]
    for sheet, name in zip(sheets, names):
        sheet[STUDY_COLUMN], sheet.attrs = name, {}
    sheet = pd.concat(sheets).fillna("")
    sheet.attrs["sheet_order"] = order
    return Dataset(expression, sheet, Universe(expression.genes, parts[0].universe.species))


@shared
def _selected(options: MatrixOptions) -> Dataset:
    parts = [_load(options, source, number) for number, source in enumerate([options.data, *options.merge])]
    data = parts[0] if len(parts) == 1 else _merged(options, parts)
    return _where(data, options.where) if options.where else data


def _where(data: Dataset, conditions: Sequence[str]) -> Dataset:
    sheet = require_sheet(data)[select(require_sheet(data), conditions)]
    return Dataset(data.expression.take_samples(texts(sheet.index)), sheet, data.universe)


@shared
def dataset(options: DataOptions) -> Dataset:
    """The matrix and its sheet, cut to --where and to one level of --by."""
    data = _selected(options)
    return data if options.level is None else _where(data, [f"{options.by}={options.level}"])


def levels_of(options: MatrixOptions) -> list[str]:
    """The levels of --by, in the order of the sheet."""
    return [level for level in column_of(require_sheet(_selected(options)), options.by or "").unique() if level]


def require_sheet(data: Dataset) -> pd.DataFrame:
    if data.sheet is None:
        raise InputError("Nothing says which sample is in which group. Give a sample sheet with --samples.")
    return data.sheet
