"""Ct tables, long or wide."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genesift.io.layout import key
from genesift.io.levels import level_key
from genesift.io.numbers import is_number
from genesift.io.sheet import SAMPLE_KEYS
from genesift.io.source import Text, is_path
from genesift.io.table import MAX_ROWS, Column, Table, read_table
from genesift.io.workbook import TOP_ROWS
from genesift.messages import counted, note
from genesift.model.expression import texts

CT_KEYS = ("ct", "cq", "cp", "c\u0442", "ctvalue", "cqvalue", "crt", "ctmean", "cqmean")
TARGET_KEYS = ("targetname", "target", "gene", "genename", "detector", "assay", "primer", "symbol")
_UNDETERMINED = re.compile(r"undet\w*\.?|no ?(ct|cq|amp\w*)|n/a|nan|n\.?d\.?|not detected|> ?\d\d", re.I)
LAST_CYCLES = (40, 45, 50)  # which some instruments give to a well that never crossed the threshold
_WELL_KEYS = {"well", "wellposition", "replicate", "rep", "techrep", "technicalreplicate", "plate"}
_UNWANTED = (
    (("omit",), "true", "marked Omit"),
    (("include",), "false", "not marked Include"),
    (("task", "content"), r"(ntc|nrt|negctrl|std|standard)\d*", "of negative controls and standards"),
)


def _ct(table: Table, column: Column) -> tuple[Any, Any]:
    """Ct values, and which wells ran but never crossed the threshold."""
    cells = table.text(column)
    undetermined = np.array([bool(_UNDETERMINED.fullmatch(cell)) for cell in cells], dtype=bool)
    table.frame[column.place] = np.where(undetermined, "", cells)
    values = table.number(column)
    undetermined |= (values <= 0) | (values >= 99)  # how some instruments write "none"
    return np.where(undetermined, np.nan, values), undetermined


def _one_spelling(cells: Any) -> Any:
    """Values that differ only in case or spacing, each as it was first written."""
    first: dict[str, str] = {}
    return texts(first.setdefault(level_key(cell), cell) for cell in cells)


def _holds_cts(table: Table, column: Column) -> bool:
    cells = [cell for cell in table.sample(column) if not _UNDETERMINED.fullmatch(cell)]
    return bool(table.sample(column)) and 2 * sum(map(is_number, cells)) >= len(cells) and column.key not in _WELL_KEYS


def _is_header(cells: list[str]) -> bool:
    keys = set(map(key, cells))
    return not keys.isdisjoint(CT_KEYS) and not keys.isdisjoint((*TARGET_KEYS, *SAMPLE_KEYS))


def _results(source: Any) -> Text:
    """Instruments put dozens of settings above the Cts, and other tables in further sheets or [sections]."""
    text = Text.open(source, max_lines=MAX_ROWS, is_header=_is_header)
    section = re.search(r"^\[Results\]\W*\n(.*?)(?=^\[|\Z)", content := text.read(), re.M | re.S)
    lines = (section[1] if section else content).split("\n")
    top = next((n for n, line in enumerate(lines[:TOP_ROWS]) if _is_header(re.split("[\t,;]", line))), 0)
    return text.holding("\n".join(lines[top:]))


def _drop_unwanted_wells(table: Table) -> None:
    """Controls and standards can carry a sample's name, and would be averaged with its wells."""
    for keys, pattern, what in _UNWANTED:
        if column := table.find(*keys):
            unwanted = np.array([bool(re.fullmatch(pattern, key(cell))) for cell in table.text(column)], dtype=bool)
            if unwanted.any():
                note(f"{counted(unwanted.sum(), 'well')} {what} left out.")
                table.frame = table.frame[~unwanted].reset_index(drop=True)


def read_cts(source: Any, reference: str, annotations: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Wells (sample, gene, ct, undetermined), and what the table says of each sample.

    `annotations` are the keys of columns that describe samples even if they hold numbers.
    """
    source = _results(source) if is_path(source) else source
    table = read_table(source, {*CT_KEYS, *TARGET_KEYS, *SAMPLE_KEYS}, name="the Ct table", header=True)
    _drop_unwanted_wells(table)
    ct, target = table.find(*CT_KEYS), table.find(*TARGET_KEYS)
    names = table.find("samplename", *SAMPLE_KEYS) or table.columns[0]
    replicates = [column for column in table.columns if re.fullmatch(r"(ct|cq|cp)(rep)?\d", column.key)]
    cts = [ct] if ct else replicates * bool(target and table.find(*SAMPLE_KEYS))
    if cts and not table.find(key(reference)):  # a column per gene can include CP
        target, names = table.need("the gene", *TARGET_KEYS), table.need("the sample", "samplename", *SAMPLE_KEYS)
        series = [(_one_spelling(table.text(names)), table.text(target), column) for column in cts]
    else:
        values = [c for c in table.columns if c != names and _holds_cts(table, c) and c.key not in annotations]
        if not values:
            raise table.error("there are no Ct values. Give the columns sample, gene and ct, or a column per gene.")
        if reference.casefold() in {name.casefold() for name in table.text(target or names)}:  # genes in rows
            series = [(column.name, table.text(target or names), column) for column in values]  # type: ignore[misc]
            return _wells(table, series), pd.DataFrame(
                {"sample": [c.name for c in values]}, dtype=object
            ).drop_duplicates()
        series = [(_one_spelling(table.text(names)), column.name, column) for column in values]  # type: ignore[misc]
    used = {names, target, *(column for _, _, column in series)}
    described = pd.DataFrame(
        {c.name: _one_spelling(table.text(c)) for c in table.columns if c not in used and c.name}, dtype=object
    )
    described["sample"] = _one_spelling(table.text(names))
    described = described[described["sample"] != ""]
    constant = [name for name in described if described.groupby("sample")[name].nunique().max() == 1]
    for name in described.columns.difference(constant):
        if key(name) in {*annotations, "group", "condition", "treatment"}:
            sample = described.groupby("sample")[name].nunique().idxmax()
            raise table.error(
                f"the wells of sample {sample!r} differ in column {name!r}. Give each sample its own name."
            )
    sheet = described[constant].drop_duplicates()
    sheet.attrs["name"] = table.name
    return _wells(table, series), sheet


def _wells(table: Table, series: list[Any]) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"sample": sample, "gene": gene, **dict(zip(("ct", "undetermined"), _ct(table, column)))})
        for sample, gene, column in series
    ]
    wells = pd.concat(parts, ignore_index=True)
    wells["gene"] = _one_spelling(wells["gene"])
    if (last := wells["ct"].max()) in LAST_CYCLES:
        wells.loc[wells["ct"] == last, ["ct", "undetermined"]] = np.nan, True
    if blank := (wells["sample"].ne("") & wells["gene"].ne("") & wells["ct"].isna() & ~wells["undetermined"]).sum():
        note(f"{counted(blank, 'well')} with an empty Ct left out.")
    wells = wells[wells["sample"].ne("") & wells["gene"].ne("") & (wells["ct"].notna() | wells["undetermined"])]
    if wells.empty:
        raise table.error("no well has a sample, a gene and a Ct. Name the samples and targets of the plate.")
    return wells
