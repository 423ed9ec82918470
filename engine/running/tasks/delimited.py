"""CSV files as people and spreadsheets save them."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...model import limits
from ...model.values import Value
from .call import TaskFailed
from .grid import Line, Table, laid_out, lines_of

_DELIMITERS = ",;\t|"
# UTF-32's little-endian mark starts with UTF-16's.
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_HINT = re.compile(r'"?sep=(.)"?[,;]*\r?\n')
# A spreadsheet takes such a cell for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)
_EXACT_CHARACTERS = 16
_AS_TEXT = re.compile(r'="(\d+)"')


def _is_korean(data: bytes) -> bool:
    """Accented Latin letters can pass for CP949, but only as syllables that are hardly used."""
    try:
        text = data.decode("cp949")
    except UnicodeError:
        return False
    foreign = [character for character in text if not character.isascii()]
    usual = sum("가" <= c <= "힣" and len(c.encode("euc_kr")) == 2 for c in foreign)
    return usual >= 0.7 * len(foreign)


def _encoding(path: Path, data: bytes) -> str:
    for name in _MARKED:
        if data.startswith("\ufeff".encode(name)):
            return name
    if data[:200].count(0) * 8 > len(data[:200]):
        return "utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"
    with suppress(UnicodeError):
        data.decode()
        return "utf-8"
    if _is_korean(data):
        return "cp949"
    with suppress(UnicodeError):
        # Western text has few such letters in a row, unlike Cyrillic, Japanese or damaged UTF-8.
        if not re.search(r"[^\0-\x7f]{4}|[ÂÃ][\x80-\xbf]", data.decode("cp1252")):
            return "cp1252"
    raise TaskFailed(f"{path}: cannot tell its encoding; save it as UTF-8, or give 'encoding'")


def _reader(text: str, delimiter: str, strict: bool = False) -> Value:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    # Typed by hand, with a space after every separator.
    first = text[:2000].lstrip().partition("\n")[0]
    spaced = 0 < first.count(delimiter) == first.count(delimiter + " ")
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=delimiter, skipinitialspace=spaced, strict=strict)


def _delimiter(text: str) -> str:
    """The one that gives the most rows the same number of cells, the first row above all."""

    def merit(delimiter: str) -> tuple[bool, int, int]:
        widths = [len(row) for row in islice(_reader(text[: 2**16], delimiter), 50) if row]
        counts = Counter(width for width in widths if width > 1)
        width, rows = max(counts.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return rows * 2 > len(widths) or widths[:1] == [width], rows, width

    return max(_DELIMITERS, key=merit)


def _number(text: str) -> Value:
    """Only where nothing is lost: 007 and 1.10 are not numbers."""
    number = (float if "." in text else int)(text) if _NUMBER.fullmatch(text) else None
    return number if str(number) == text else None


def _kind_of(cells: list[str]) -> Callable[[str], Value]:
    if all(cell.lower() in ("true", "false") for cell in cells):
        return lambda cell: cell.lower() == "true"
    if all(_NUMBER.fullmatch(cell) and len(cell) <= _EXACT_CHARACTERS for cell in cells):
        return float if any("." in cell for cell in cells) else int
    return str


def _read_cell(cell: str) -> str:
    if found := _AS_TEXT.fullmatch(cell):
        return found[1]
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_text(cells: list[list[Value]], delimiter: str = ",", ending: str = "\n") -> str:
    lines = []
    for row in cells:
        stream = io.StringIO()
        safe = ["'" + c if isinstance(c, str) and _FORMULA.match(c) else c for c in row]
        # With both line ends named, a cell that holds either is quoted.
        csv.writer(stream, delimiter=delimiter, lineterminator="\r\n").writerow(safe)
        lines.append(stream.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


class Delimited:
    def __init__(self, path: Path, data: bytes, options: Mapping[str, Value]) -> None:
        self._path, self._data = path, data
        try:
            self._encoding = codecs.lookup(options.get("encoding") or _encoding(path, data)).name
            if self._encoding in ("utf-8-sig", "utf-16", "utf-32"):  # These write a mark each time.
                self._encoding = _encoding(path, data)
            text = data.decode(self._encoding).lstrip("\ufeff").removesuffix("\x1a")
        except (LookupError, UnicodeError):
            raise TaskFailed(f"{path}: it is not in that encoding; save it as UTF-8") from None
        if "\0" in text:
            raise TaskFailed(f"{path}: it holds a NUL character, so it is not a CSV file")
        hint = _HINT.match(text)
        self._text = "\n" + text[hint.end() :] if hint else text
        tabs = "\t" if path.suffix.lower() == ".tsv" and not text else None
        self._delimiter = options.get("delimiter") or (hint and hint[1]) or tabs or _delimiter(text)
        if len(self._delimiter) != 1:
            raise TaskFailed("'delimiter' must be one character")
        self._table = Table.of(path, lines_of(path, self._lines()), options.get("header_row"))

    def _lines(self) -> Iterator[Line]:
        reader, start = _reader(self._text, self._delimiter, strict=True), 1
        try:
            for cells in reader:
                yield start, [_read_cell(cell) for cell in cells]
                start = reader.line_num + 1
        except csv.Error:
            raise TaskFailed(f"{self._path}:{start}: a quoted cell does not end properly") from None

    def rows(self) -> list[dict[str, Value]]:
        """A column is of numbers only if all of its cells are."""
        rows = self._table.rows()
        for name in rows[0] if rows else ():
            if all(not row[name] or _number(row[name]) is not None for row in rows):
                for row in rows:
                    row[name] = row[name] and _number(row[name])
        return rows

    def typed_rows(self) -> list[dict[str, Value]]:
        """With columns of decimals and of booleans too, as manifests for spacectl expect."""
        rows = self._table.rows()
        for name in rows[0] if rows else ():
            kind = _kind_of([row[name] for row in rows if row[name]])
            for row in rows:
                row[name] = row[name] and kind(row[name])
        return rows

    def with_rows(self, rows: Value) -> bytes:
        """The file's own bytes stay as they are, and what is added is in the same style."""
        ending = next((end for end in ("\r\n", "\n", "\r") if end in self._text), "\n")
        text = as_text(laid_out(rows, self._table.header), self._delimiter, ending)
        if self._text and not self._text.endswith(("\n", "\r")):
            text = ending + text
        try:
            return self._data.removesuffix(b"\x1a") + text.encode(self._encoding)
        except UnicodeError:
            raise TaskFailed(
                f"{self._path}: its encoding, {self._encoding}, lacks a character of the new rows; "
                "save it as UTF-8"
            ) from None
