"""The one table reader."""

import csv
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genesift.compute import Array, slices
from genesift.io import layout
from genesift.io.names import key
from genesift.io.numbers import MISSING, Style, is_missing, is_number, style_of
from genesift.io.source import Text, is_path
from genesift.messages import InputError, counted, note
from genesift.model.expression import texts

MAX_ROWS = 500_000
MAX_COLUMNS = 50_000
MAX_CELLS = 500_000_000
MAX_PAIRS = 50_000_000
CHUNK_ROWS = 500_000
JUDGED_ROWS = 500


class Column(NamedTuple):
    place: int
    name: str
    numeric: bool

    @property
    def key(self) -> str:
        return key(self.name)


class Table:
    """Cells under named columns, wherever they came from."""

    name: str
    columns: list[Column]
    head: list[layout.Row]
    has_header = True
    preamble: Sequence[layout.Row] = ()
    style = Style()

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The rows that hold something, with a column for each place."""
        raise NotImplementedError

    def chunks(self, columns: Sequence[Column]) -> Iterator["Table"]:
        """The table in parts that hold these columns, so that a very long one need not fit in memory."""
        yield self

    def take(self, rows: Array) -> "Table":
        return self._holding(self.frame.iloc[rows].reset_index(drop=True))

    def _holding(self, frame: pd.DataFrame) -> "Table":
        part = Table()
        part.name, part.columns, part.head, part.style = self.name, self.columns, self.head, self.style
        part.frame = frame
        return part

    @cached_property
    def thinned(self) -> "Table":
        """Rows from all through the table, enough to judge its columns by."""
        return self.take(np.unique(np.linspace(0, len(self.frame) - 1, JUDGED_ROWS).astype(int)))

    def error(self, text: str) -> InputError:
        return InputError(f"{self.name}: {text}")

    def find(self, *keys: str) -> Column | None:
        """The column with the first of these keys that the table has."""
        return next((column for key in keys for column in self.columns if column.key == key), None)

    def need(self, what: str, *keys: str) -> Column:
        if found := self.find(*keys):
            return found
        raise self.error(f"there is no column with {what}. Name it {keys[0]!r} in the header.")

    def sample(self, column: Column) -> list[str]:
        return [row[column.place] for row in self.head if column.place < len(row) and row[column.place]]

    def codes(self, column: Column) -> tuple[Array, Array]:
        """A column as places in a list of its trimmed values, which may repeat."""
        codes, values = pd.factorize(self.frame[column.place], use_na_sentinel=False)
        cells = values.tolist()
        if set(map(type, cells)) == {str} and layout.is_plain("".join(cells)):
            return codes, texts(cells)
        return codes, texts(layout.unquote(cell) if isinstance(cell, str) else _spelled(cell) for cell in cells)

    def text(self, column: Column) -> Array:
        codes, values = self.codes(column)
        return values[codes]

    def as_text(self) -> pd.DataFrame:
        frame = pd.DataFrame({c.name or f"column {c.place + 1}": self.text(c) for c in self.columns}, dtype=object)
        frame.attrs |= {"name": self.name, "style": self.style}
        return frame

    def mapped(self, column: Column, meaning: Callable[[str], Any], kind: type) -> Array:
        """The meaning of each row's cell, worked out once for each different cell."""
        codes, values = self.codes(column)
        return np.array([meaning(value) for value in values], dtype=kind)[codes]

    def number(self, column: Column, *, strict: bool = True) -> Array:
        """Unless `strict`, text counts as missing."""
        cells = self.frame[column.place]
        if cells.dtype.kind in "iuf":
            return cells.to_numpy(float, na_value=np.nan)
        if self.style == Style() and not isinstance(cells.dtype, pd.CategoricalDtype):
            plain = pd.to_numeric(cells, errors="coerce")
            if plain.dtype.kind in "iuf" and not plain.hasnans:
                return cells.to_numpy(dtype=object).astype(float)
        codes, values = self.codes(column)
        numbers = np.full(len(values), np.nan)
        for code, value in enumerate(values):
            try:
                numbers[code] = self.style.parse(value)
            except ValueError:
                if not strict:
                    continue
                row = self.frame.iloc[int(np.argmax(codes == code)), 0]
                where = f"column {column.name or column.place + 1!r} of the row that starts with {str(row)[:40]!r}"
                raise self.error(f"{value[:40]!r} in {where} is not a number. Correct it or remove the row.") from None
        return numbers[codes]

    def numbers(self, columns: Sequence[Column]) -> Array:
        values = np.empty((len(self.frame), len(columns)))
        for some in slices(len(columns), 32):
            part = self.frame[[column.place for column in columns[some]]]
            plain = all(kind.kind in "iuf" and isinstance(kind, np.dtype) for kind in part.dtypes)
            values[:, some] = part.to_numpy() if plain else np.array(list(map(self.number, columns[some]))).T
        return values


def _spelled(value: Any) -> str:
    if value is None or value is pd.NA or value != value:
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).removesuffix(" 00:00:00")


class FrameTable(Table):
    """A table that the user holds in memory. An index that is more than a row count becomes the first column."""

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        counts_rows = frame.index.name is None and frame.index.dtype.kind == "i"
        has_ids = frame.shape[1] and frame.dtypes.iloc[0].kind not in "iuf"
        if not (counts_rows and (has_ids or frame.index.equals(pd.RangeIndex(len(frame))))):
            frame = frame.reset_index(names=[n or "" for n in frame.index.names], allow_duplicates=True)
        if frame.empty:
            raise InputError(f"{name}: the table is empty.")
        self.name = name
        self.frame = frame.set_axis(range(frame.shape[1]), axis=1)
        self.head = [[_spelled(cell).strip() for cell in row] for row in frame.head(50).to_numpy(dtype=object)]
        words = [place for place, kind in enumerate(frame.dtypes[: layout.PROBED_COLUMNS]) if kind.kind not in "iuf"]
        spelled_numbers = set(layout.numeric_places(self.head, words))
        self.columns = [
            Column(place, _spelled(title).strip(), kind.kind in "iuf" or place in spelled_numbers)
            for place, (title, kind) in enumerate(frame.dtypes.items())
        ]


class TextTable(Table):
    def __init__(
        self,
        text: Text,
        known: Collection[str],
        *,
        header: bool = False,
        bulk: bool = False,
        separator: str | None = None,
    ) -> None:
        """`header` says that there must be one. `bulk` parses numbers at once, which loses their spelling."""
        self.name, self._text, self._bulk = str(text.path), text, bulk
        lines = text.head()
        while all(not line.strip() or layout.is_comment(line) for line in lines[-5:]) and len(lines) < text.lines:
            lines = text.head(lines=4 * len(lines))
        if max((max(map(line.count, "\t,;")) for line in lines[:20]), default=0) > MAX_COLUMNS + 100:
            raise self.error(f"over the limit of {MAX_COLUMNS:,} columns. Put genes in rows, or keep fewer samples.")
        self._layout = found = layout.find_layout(lines, known, separator)
        self.preamble, names, self.head, self._start = found.preamble, found.header, found.body, found.start
        if names is None and header and self.head:
            names, self.head, self._start = self.head[0], self.head[1:], self._start + 1
        if not self.head:
            raise self.error(
                "there are no rows of data." if any(map(any, self.preamble)) or names else "the file is empty."
            )
        self.has_header = names is not None
        self._describe_columns(names or [], known)
        if text.lines * len(self.columns) > MAX_CELLS * 1.02:
            raise self.error(f"over the limit of {MAX_CELLS:,} cells. Keep fewer genes or samples.")
        titles = [row for row in self.preamble if any(row) and not layout.is_comment(next(filter(None, row)))]
        if titles and not all(is_number(cell) for row in titles for cell in row if cell):
            first = " ".join(filter(None, titles[0]))[:50]
            note(f"{text.path.name}: skipped {counted(len(titles), 'row')} above the data, from {first!r}.")

    def _describe_columns(self, names: layout.Row, known: Collection[str]) -> None:
        widths = Counter(map(layout.filled_width, self.head))
        usual = widths.most_common(1)[0][0]
        if names and layout.lacks_first_name(names, usual, self.head, known):
            names = ["", *names]
        self._width = max(len(names), *map(len, self.head))
        last = max(usual, layout.filled_width(names)) if names else max(widths)
        names = [*names, *[""] * self._width]
        probed = self.head[: max(20, 6000 // last)] if self._bulk else self.head
        numeric = set(layout.numeric_places(probed, range(last)))
        self.columns = [
            Column(place, names[place], place in numeric)
            for place in range(last)
            if names[place] or any(row[place] for row in self.head if place < len(row))
        ]
        cells = [row[place] for row in probed for place in numeric if 0 < place < len(row) and is_number(row[place])]
        style = style_of(cells, self._layout.separator)
        if isinstance(style, str):
            raise self.error(
                f"in numbers such as {style!r}, the comma could mark decimals or thousands. Save the file with "
                "decimal points and without thousands separators."
            )
        self.style = (
            Style() if self._text.from_workbook and style.thousands == "." and "," not in "".join(cells) else style
        )
        if self.style != Style():
            marks = "a decimal comma" if self.style.decimal == "," else "commas between thousands"
            note(f"{self._text.path.name}: numbers were read with {marks}.")

    @contextmanager
    def _parser(self, **options: Any) -> Iterator[Any]:
        separator = self._layout.separator
        with self._text.stream() as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            for _ in range(self._start):
                stream.readline()
            try:
                yield pd.read_csv(
                    stream,
                    sep=r"\s+" if separator == " " else separator,
                    header=None,
                    names=range(self._width),
                    index_col=False,
                    keep_default_na=False,
                    skipinitialspace=True,
                    quoting=csv.QUOTE_MINIMAL if self._layout.quoted else csv.QUOTE_NONE,
                    **options,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning, OverflowError) as error:
                cause = str(error).split("error: ")[-1].strip()
                raise self.error(
                    f"the rows do not line up ({cause}, counting from the first row of data). Look there for a stray "
                    "separator or quotation mark."
                ) from None

    @cached_property
    def frame(self) -> pd.DataFrame:
        numeric = {c.place for c in self.columns[1:] if c.numeric and self._bulk}
        words = [place for place in range(self._width) if place not in numeric]
        missing = dict.fromkeys(numeric, MISSING)
        with self._parser(dtype=dict.fromkeys(words, object), na_values=missing, decimal=self.style.decimal) as frame:
            for place in set(words) - {column.place for column in self.columns}:
                if (extra := frame[place].str.strip().ne("")).any() and not layout.is_comment(frame[0][extra.idxmax()]):
                    row = frame[0][extra.idxmax()][:40]
                    raise self.error(f"the row that starts with {row!r} has more cells than the header. Correct it.")
            if len(frame) < self._text.lines - self._start and self._layout.quoted:
                self._require_closed_quotes(frame[words])
            return self._without_filler(frame)

    def _require_closed_quotes(self, words: pd.DataFrame) -> None:
        for cell in words.to_numpy().ravel():
            if "\n" in cell and cell.count(self._layout.separator) >= self._width - 1:
                raise self.error(f"the quotation mark before {cell[:30]!r} is not closed on its line. Remove it.")

    def _without_filler(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Drop empty rows, comments and repeats of the header."""
        first = frame[self.columns[0].place].to_numpy(dtype=object)
        names = [column.name for column in self.columns]
        marks = {"", "#", "!", "^", '"', *layout.INVISIBLE}
        suspects = [row for row, cell in enumerate(first) if cell[:1] in marks or cell == names[0]]
        filler = []
        for row, cells in zip(suspects, frame.iloc[suspects, [c.place for c in self.columns]].to_numpy(dtype=object)):
            cells = [layout.unquote(_spelled(cell)) for cell in cells]
            comment = layout.is_comment(cells[0]) and not any(map(is_number, cells[1:]))
            if cells == names and row and sum(map(bool, map(_spelled, frame.iloc[row - 1]))) == 1 < len(names):
                raise self.error(f"it holds several tables: another starts at {first[row - 1][:40]!r}. Keep one.")
            if comment or cells == names or all(map(is_missing, cells)):
                filler.append(row)
        if len(filler) == len(frame):
            raise self.error("there are no rows of data.")
        return frame.drop(index=filler).reset_index(drop=True) if filler else frame

    def chunks(self, columns: Sequence[Column]) -> Iterator[Table]:
        if self._text.lines <= CHUNK_ROWS:
            yield self
            return
        places = sorted({column.place for column in columns})
        with self._parser(
            usecols=places, dtype="category", chunksize=CHUNK_ROWS, na_filter=False, low_memory=False
        ) as parts:
            for frame in parts:
                yield self._holding(frame)


def read_table(
    source: Any, known: Collection[str] = (), *, name: str = "the table", max_rows: int = MAX_ROWS, **options: Any
) -> Table:
    """A table from a path, an opened text, a DataFrame or a Series."""
    if isinstance(source, pd.Series | pd.DataFrame):
        if len(source) > max_rows:
            raise InputError(f"{name}: over the limit of {max_rows:,} rows.")
        return FrameTable(source.to_frame(source.name or "") if source.ndim == 1 else source, name)
    if is_path(source):
        source = Text.open(source, max_lines=max_rows)
    if not isinstance(source, Text):
        raise InputError(f"{name}: give a path, a DataFrame or a Series, not {type(source).__name__}.")
    return TextTable(source, known, **options)
