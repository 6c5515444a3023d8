"""Sample sheets, and how their rows find the columns of a matrix: by name, never by position."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from genesift.io import geo
from genesift.io.layout import key, split
from genesift.io.source import Text, is_path
from genesift.io.table import read_table
from genesift.messages import InputError, listing, note, notes_into, warn

SAMPLE_KEYS = ("sample", "sampleid", "samplename", "samples", "run", "library", "geoaccession")
BY_POSITION = "class"  # the one column of a CLS file, whose format has no sample names
_PATH = re.compile(r"[~.]*[/\\]|[A-Z]:[/\\]|.*[/\\].*\.[a-z]+$")
_FILE_ENDINGS = re.compile(
    r"([._-]?(aligned|sortedbycoord|sorted|out|readspergene|genes\.results|htseq|counts?)|\.(bam|sam|cram|cel|gz|tab|txt|tsv))+$"
)


def read_sheet(source: Any, columns: Collection[str]) -> pd.DataFrame:
    """The sheet as text. `columns` are names that the options mention, which help to find the header."""
    if is_path(source):
        source = Text.open(source, max_lines=500_000)
        if (classes := _read_cls(source)) is not None:
            return classes
        if source.head(1, 1)[:1] and source.head(1, 1)[0].startswith("!Series_"):
            described = geo.sample_sheet([split(line, "\t") for line in source.head(2**24)])
            if described is not None:
                return described
    wanted = set(map(key, columns))
    with notes_into(None):
        table = read_table(source, SAMPLE_KEYS, name="the sample sheet", header=True)
    down, repeats = (
        set(map(key, table.sample(table.columns[0]))),
        len({c.name for c in table.columns}) < len(table.columns),
    )
    if (not table.find(*wanted) and down & wanted) or (repeats and down.intersection(SAMPLE_KEYS)):
        note(f"{table.name}: samples are in columns, so the sheet was transposed.")
        titles, *rows = ([column.name, *table.text(column)] for column in table.columns)
        source = pd.DataFrame(rows, columns=titles, dtype=object)
    table = read_table(source, {*SAMPLE_KEYS, *wanted}, name=table.name, header=True)
    if twice := [name for name, count in Counter(c.name for c in table.columns if c.name).items() if count > 1]:
        raise table.error(f"the column {twice[0]!r} appears more than once. Rename one.")
    sheet = table.as_text().drop_duplicates()
    sheet.attrs["wanted"] = wanted
    return sheet


def _read_cls(text: Text) -> pd.DataFrame | None:
    lines = [line.strip() for line in text.head() if line.strip()]
    if lines[:1] == ["#numeric"]:
        raise InputError(f"{text.path}: this CLS file holds numbers, not classes. Give each sample's group instead.")
    if len(lines) < 3 or not re.fullmatch(r"\d+\s+\d+\s+1", lines[0]) or not lines[1].startswith("#"):
        return None
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    seen = list(dict.fromkeys(labels))
    if len(labels) != int(lines[0].split()[0]) or len(seen) > len(names):
        raise InputError(f"{text.path}: the labels do not agree with the counts in the first line. Correct the file.")
    if set(seen) <= set(names):
        meaning = dict(zip(seen, seen))
    elif set(seen) == {str(n) for n in range(len(names))}:
        if seen != sorted(seen, key=int):
            raise InputError(
                f"{text.path}: the labels start with {seen[0]}, and tools disagree on whether that is {names[0]}. "
                "Write the class names in place of the numbers."
            )
        meaning = {label: names[int(label)] for label in seen}
    else:
        meaning = dict(zip(seen, names))
    sheet = pd.DataFrame({BY_POSITION: [meaning[label] for label in labels]}, dtype=object)
    sheet.attrs |= {"name": str(text.path), "positional": True}
    return sheet


def _relaxed(name: str) -> str:
    """A name without what R's make.names or a spreadsheet does to it."""
    name = re.sub(r"[\W_]+", ".", name.casefold()).strip(".")
    return re.sub(r"^0+(?=\d)", "", re.sub(r"^x\.?(?=\d)", "", name))


def _file_name(name: str) -> str:
    return _relaxed(_FILE_ENDINGS.sub("", re.split(r"[/\\]", name.casefold())[-1]))


def match_names(wanted: Sequence[str], offered: Sequence[str]) -> dict[int, int]:
    """Pair places in two lists of sample names, wherever the pairing is the only one possible."""
    pairs: dict[int, int] = {}

    def pair_by(left: Callable[[str], Collection[str]], right: Callable[[str], Collection[str]]) -> None:
        taken, index = set(pairs.values()), defaultdict(set)
        for j, name in enumerate(offered):
            for form in right(name) if j not in taken else ():
                index[form].add(j)
        found = {
            i: set().union(*(index[f] for f in left(name) if f)) for i, name in enumerate(wanted) if i not in pairs
        }
        claims = Counter(j for places in found.values() for j in places)
        pairs.update({i: j for i, places in found.items() if len(places) == 1 for j in places if claims[j] == 1})

    def parts(name: str) -> set[str]:
        """Each folder of a path, and each start and end of the file name, such as a shortened barcode."""
        last = _file_name(name)
        starts = {last[: cut.start()] for cut in re.finditer(r"\.|(?<=\d)[a-z]\.", last)}
        ends = {last[cut.end() :] for cut in re.finditer(r"\.(?=\d*[a-z])", last)}
        return starts | ends | set(map(_relaxed, re.split(r"[/\\]", name)))

    forms: list[Callable[[str], str]] = [str, _relaxed, _file_name]
    for form in forms:
        pair_by(lambda name, form=form: [form(name)], lambda name, form=form: [form(name)])  # type: ignore[misc]
    # Where most names agree, a leftover such as "s1" and "s1_redo" is two samples, not one.
    if 2 * len(pairs) < min(len(wanted), len(offered)):
        pair_by(lambda name: [_file_name(name)], parts)
        pair_by(parts, lambda name: [_file_name(name)])
    return pairs


def short_names(names: Sequence[str]) -> list[str]:
    """Of samples that are named by their paths, only as much as tells them apart. Folders can hold a user's name."""
    parts = [re.split(r"[/\\]", name) if _PATH.match(name) else [name] for name in names]
    tails = (["/".join(own[-depth:]) for own in parts] for depth in range(1, max(map(len, parts), default=0)))
    return next((short for short in tails if len(set(short)) == len(set(names))), list(names))


def _firsts(cells: pd.Series) -> list[str]:
    return list(cells.mask(cells.duplicated(), ""))


def best_match(sheet: pd.DataFrame, names: Sequence[str]) -> tuple[str, dict[int, int]]:
    """The column of the sheet that names most of these samples, and which row names which."""
    columns = sorted(sheet.columns, key=lambda column: key(column) not in SAMPLE_KEYS)
    best: tuple[str, dict[int, int]] = (columns[0], {})
    for column in columns:
        if len(best[1]) < min(len(sheet), len(names)):
            best = max(best, (column, match_names(_firsts(sheet[column]), names)), key=lambda found: len(found[1]))
    return best


def _one_row_each(sheet: pd.DataFrame, column: str) -> pd.DataFrame:
    """A pipeline's sheet has a row for each lane or file. What differs between those describes no sample."""
    levels = sheet[sheet[column] != ""].groupby(column).nunique()
    varying = levels.columns[levels.max() > 1]
    for name in (name for name in varying if key(name) in sheet.attrs.get("wanted", ())):
        raise InputError(
            f"{sheet.attrs['name']}: {levels[name].idxmax()} is listed more than once, with different values of "
            f"{name!r}. Keep one row."
        )
    note(
        f"The sheet has several rows for a sample. Columns that differ between them were left out: {listing(varying)}."
    )
    return sheet.drop(columns=varying).drop_duplicates(column)


def align_sheet(sheet: pd.DataFrame, samples: Sequence[str]) -> pd.DataFrame:
    """The rows that describe these samples, in their order and indexed by their names."""
    where = sheet.attrs.get("name", "the sample sheet")
    if sheet.attrs.get("positional"):
        if len(sheet) != len(samples):
            raise InputError(f"{where}: it has {len(sheet)} labels for {len(samples)} samples. Give one per column.")
        return sheet.set_axis(pd.Index(samples, dtype=object))
    column, pairs = best_match(sheet, samples)
    if (sheet[column].duplicated() & sheet[column].ne("")).any():
        sheet = _one_row_each(sheet, column)
        pairs = match_names(list(sheet[column]), samples)
    names = sheet[column].tolist()
    if len(pairs) < 2:
        raise InputError(
            f"{where}: its sample names ({listing(names, 3)}) do not match the matrix's ({listing(samples, 3)}). "
            "Give each row the name of its column."
        )
    given, samples, names = samples, short_names(samples), short_names(names)
    if renamed := [f"{names[i]} = {samples[j]}" for i, j in pairs.items() if names[i] != samples[j]]:
        note(f"Sample names that are spelled differently in sheet and matrix were matched: {listing(renamed, 3)}.")
    absent = [name for i, name in enumerate(names) if i not in pairs and name]
    unlisted = [samples[j] for j in np.setdiff1d(np.arange(len(samples)), list(pairs.values()))]
    tell = warn if absent and unlisted else note
    if absent:
        tell(f"In the sample sheet but not in the matrix, and so left out: {listing(absent)}.")
    if unlisted:
        tell(f"In the matrix but not in the sample sheet, and so left out: {listing(unlisted)}.")
    rows = sorted(pairs, key=pairs.__getitem__)
    aligned = sheet.iloc[rows].set_axis(pd.Index([given[pairs[row]] for row in rows], dtype=object))
    aligned.attrs["sheet_order"] = [samples[pairs[row]] for row in sorted(pairs)]
    return aligned
