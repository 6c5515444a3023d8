"""Samples that are sums of cells, or of lanes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from genesift.io.levels import column_of, read_column, select
from genesift.io.names import key
from genesift.io.sheet import SAMPLE_KEYS
from genesift.io.table import MAX_COLUMNS
from genesift.messages import InputError, counted, listing, note
from genesift.model.expression import Matrix, texts
from genesift.model.resources import incidence

# Cells, unlike bulk samples, are many, and mostly zeros.
CELLS_FROM = 100
CELL_DENSITY = 0.35
CELLS_OF_A_SUBJECT = 20
MOST_APART = 15  # numbers, such as times, that may split the cells of one sample
_SUBJECT = re.compile("(donor|patient|subject|individual|mouse|animal|participant|sample)(id|name)?|origident")


def cells_by(matrix: Matrix, sheet: pd.DataFrame, modelled: Sequence[str], *, of_anndata: bool) -> list[str]:
    """The column that names each cell's sample, if these are cells. Where none clearly does, they are refused."""
    if len(sheet) < 2 * CELLS_OF_A_SUBJECT:
        return []
    repeating = {c: len(sheet) / sheet[c].nunique() for c in sheet if _SUBJECT.fullmatch(key(c))}
    samples = [c for c, size in repeating.items() if key(c) in {*SAMPLE_KEYS, "origident"} and 1 < size < len(sheet)]
    if samples and of_anndata and len(sheet) >= CELLS_FROM:
        return samples[:1]
    subjects = [c for c, size in repeating.items() if CELLS_OF_A_SUBJECT <= size < len(sheet)]
    unmodelled = bool(subjects) and not {*map(key, subjects)} & {*map(key, modelled)}
    filled = matrix.values.size if sparse.issparse(matrix.values) else np.count_nonzero(matrix.values)
    empty = len(sheet) >= CELLS_FROM and filled < CELL_DENSITY * np.prod(matrix.values.shape)
    if (empty and subjects) or (of_anndata and (empty or unmodelled or len(sheet) > MAX_COLUMNS)):
        raise InputError(
            f"{matrix.name}: these look like single cells, which are not replicates. Add up those of each sample with "
            f"--sum-by {subjects[0] if subjects else f'COLUMN. The columns are: {listing(sheet.columns, 20)}'}."
        )
    return []


def summed(
    matrix: Matrix, sheet: pd.DataFrame, sum_by: Sequence[str], where: Sequence[str], apart: Sequence[str]
) -> tuple[Matrix, pd.DataFrame]:
    """Sums of the columns that meet `where`, and their sheet. Labels in a column of `apart` are not mixed."""
    keep, names = select(sheet, where, "cell"), [column_of(sheet, name).name for name in sum_by]
    chosen = [column_of(sheet, condition.split("=")[0].strip()).name for condition in where]
    rows = sheet[keep]
    for name in (column for column in sheet if key(column) in map(key, apart) and column not in {*names, *chosen}):
        if (levels := rows.groupby(names)[name].nunique().max()) > MOST_APART and read_column(
            rows, name
        ).numbers is not None:
            raise InputError(
                f"Column {name!r} measures each cell or lane, so their sums have no value of it. Leave it out."
            )
        names += [name] * bool(levels > 1)
    codes = rows.groupby(names, sort=False).ngroup().to_numpy()
    groups = rows.groupby(codes)
    # A column that varies within a sample describes its cells, not the sample.
    samples = groups.first().loc[:, (groups.nunique().max() == 1) | sheet.columns.isin(chosen)]
    samples.index = pd.Index(samples[names].agg("_".join, axis=1), dtype=object)
    samples.attrs = {name: value for name, value in sheet.attrs.items() if name != "sheet_order"}
    members = incidence(np.flatnonzero(keep), codes, (len(sheet), len(samples))).astype(float)
    sums = matrix.values @ members
    sums = sums.toarray() if sparse.issparse(sums) else sums
    if not (sums >= 0).all() or (not matrix.scale and np.mean(sums[sums > 0] % 1 == 0) < 0.05):
        raise InputError(f"{matrix.name}: only raw counts can be summed. In AnnData, put those in layers['counts'].")
    note(f"Summed {keep.sum():,} cells or lanes into {counted(len(samples), 'sample')} by {listing(names)}.")
    lengths = matrix.lengths
    if lengths is not None and lengths.ndim == 2:
        lengths = lengths @ members / members.sum(axis=0)
    return replace(matrix, values=sums, samples=texts(samples.index), lengths=lengths, scale="counts"), samples
