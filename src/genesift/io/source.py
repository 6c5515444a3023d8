"""From a path to text: unpacking, decoding, and the limits that can be checked without parsing."""

import io
import os
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, TextIO

from genesift.io.workbook import sheet_as_text
from genesift.messages import InputError, listing

MAX_BYTES = 8 * 10**9
MAX_LINE_BYTES = 64 * 2**20
HELD_BYTES = 256 * 2**20
CHUNK_BYTES = 2**20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def split_sheet(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """Take `book.xlsx#Sheet` apart."""
    book, mark, sheet = os.fspath(source).rpartition("#")
    if mark and Path(book).suffix.lower() in {".xlsx", ".xlsm", ".xls", ".ods"}:
        return Path(book).expanduser(), sheet
    return Path(source).expanduser(), None


def stem(path: str | os.PathLike[str]) -> str:
    path = Path(path)
    return Path(path.stem).stem if path.suffix in {".gz", ".zip", ".bz2", ".xz"} else path.stem


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes] | None]:
    """The file's bytes, or None for a workbook."""
    from xopen import xopen

    if not path.is_file():
        raise InputError(f"{path}: {'this is a folder' if path.is_dir() else 'there is no such file'}. Check the path.")
    try:
        with ExitStack() as stack:
            # Opened by its number, so that the content decides and not the name: browsers unpack .gz files.
            raw = stack.enter_context(os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb"))
            if (start := raw.peek(4)[:4]) == b"PK\3\4":
                archive = stack.enter_context(zipfile.ZipFile(raw))
                member = _only_member(path, archive)
                yield stack.enter_context(archive.open(member)) if member else None
            else:
                yield None if start == b"\xd0\xcf\x11\xe0" else stack.enter_context(xopen(raw, "rb", threads=0))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the unpacking libraries share no error type
        raise InputError(f"{path}: cannot be read ({error}). If it is damaged or cut short, copy it again.") from None


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise _too_large(path)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return None
    files = [m for m in archive.infolist() if not m.is_dir() and not Path(m.filename).name.startswith(".")]
    if len(files) != 1:
        names = listing(member.filename for member in files)
        raise InputError(f"{path}: the archive holds {len(files)} files ({names}). Unpack it and name one.")
    if files[0].flag_bits & 1:
        raise InputError(f"{path}: the archive has a password. Unpack it first.")
    return files[0]


def _too_large(path: Path) -> InputError:
    return InputError(f"{path}: over the limit of {MAX_BYTES // 10**9} GB unpacked. Split it, or keep less.")


def _encoding(path: Path, sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # Numbers give its language model nothing to go by: its own best guess misreads a small UTF-8 table with β-actin.
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=10, steps=1, preemptive_behaviour=False)
    if best := max(matches, key=lambda match: match.multi_byte_usage, default=None):
        return best.encoding.replace("utf_8", "utf_8_sig")
    raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text or as xlsx.")


@dataclass(frozen=True)
class Text:
    """Text that can be read more than once."""

    path: Path
    lines: int
    encoding: str = "utf_8"
    held: bytes | None = None  # spares unpacking again
    from_workbook: bool = False

    @classmethod
    def of(cls, name: str | Path, content: str, *, from_workbook: bool = False) -> Self:
        held = content.encode()
        return cls(Path(name), content.count("\n"), held=held, from_workbook=from_workbook)

    @classmethod
    def open(
        cls,
        source: str | os.PathLike[str],
        *,
        max_lines: int | None = None,
        rows: str = "rows",
        is_header: Callable[[list[str]], bool] | None = None,
    ) -> Self:
        """`is_header` tells which sheet of a workbook has the table."""
        path, sheet = split_sheet(source)
        with _unpacked(path) as stream:
            text = None if stream is None else cls._surveyed(path, stream, max_lines)
        text = text or cls.of(path, sheet_as_text(path, sheet, is_header), from_workbook=True)
        if max_lines and text.lines > max_lines + 1000:
            raise InputError(f"{path}: over the limit of {max_lines:,} {rows}. Filter the file, or split it.")
        return text

    @classmethod
    def _surveyed(cls, path: Path, stream: IO[bytes], max_lines: int | None) -> Self:
        chunks: list[bytes] | None = None if isinstance(getattr(stream, "raw", None), io.FileIO) else []
        lines = size = unbroken = 0
        sample = b""
        while (chunk := stream.read(CHUNK_BYTES)) and not (max_lines and lines > max_lines + 1000):
            breaks = chunk.count(b"\n") or chunk.count(b"\r")
            lines, size, unbroken = lines + breaks, size + len(chunk), 0 if breaks else unbroken + len(chunk)
            if max(size, path.stat().st_size) > MAX_BYTES:
                raise _too_large(path)
            if unbroken > MAX_LINE_BYTES:
                raise InputError(f"{path}: a line is over the limit of 64 MB. Check that this file is a table.")
            if not sample and not chunk.isascii():
                sample = chunk if size == len(chunk) else chunk.lstrip(bytes(range(0x80, 0xC0)))
                sample = sample.rstrip(bytes(range(0x80, 0x100))) if len(chunk) == CHUNK_BYTES else sample
            if chunks is not None:
                chunks = [*chunks, chunk] if size <= HELD_BYTES else None
        encoding = _encoding(path, sample) if sample else "utf_8"
        return cls(path, lines, encoding, None if chunks is None else b"".join(chunks))

    @classmethod
    def piped(cls) -> Self:
        """What was piped or pasted in."""
        content = sys.stdin.buffer.read()
        return cls.of("standard input", "\n".join(content.decode(_encoding(Path("-"), content)).splitlines()))

    def holding(self, content: str) -> Self:
        """Other content under the same name, such as one part of the file."""
        return self.of(self.path, content, from_workbook=self.from_workbook)

    @contextmanager
    def stream(self) -> Iterator[TextIO]:
        with ExitStack() as stack:
            raw: Any = io.BytesIO(self.held) if self.held is not None else stack.enter_context(_unpacked(self.path))
            try:
                yield stack.enter_context(io.TextIOWrapper(raw, self.encoding))
            except UnicodeError:
                raise InputError(f"{self.path}: the text mixes encodings. Save it again as UTF-8.") from None

    def head(self, characters: int = 2**18, lines: int = 20) -> list[str]:
        """Whole lines from the start: at least this many characters and lines, where the text has them."""
        with self.stream() as stream:
            found = stream.readlines(characters)
            while len(found) < lines and (line := stream.readline()):
                found.append(line)
        if any("\0" in line for line in found):
            raise InputError(f"{self.path}: this is binary data, not text. Export it as UTF-8 text or as xlsx.")
        return [line.rstrip("\n") for line in found]

    def read(self) -> str:
        with self.stream() as stream:
            return stream.read()
