"""Reads and extends CSV files, in the many forms in which people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...language.files import DecodedText, decode_file
from ...model.errors import InvalidInput
from ...model.values import Value
from ..errors import TaskFailed
from .cell_types import convert_columns
from .grid import HeadedTable, NumberedRow, non_blank_rows, to_cells
from .separators import ONE_COLUMN, SEPARATORS, csv_reader, find_separator

_HINT = re.compile(r'"?sep=(.)"?[,;]*\r?\n')
# A spreadsheet takes such a cell for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_AS_TEXT = re.compile(r'="(\d+)"')
_ADVICE = "save it as UTF-8, or give 'encoding', such as cp1252, cp1250 or cp949"


def _decode(path: Path, data: bytes, encoding: str | None) -> DecodedText:
    try:
        return decode_file(data, str(path), encoding or "utf-8", _ADVICE)
    except InvalidInput as error:
        raise TaskFailed(str(error)) from None
    except (LookupError, ValueError):
        raise TaskFailed(f"{path}: there is no encoding '{encoding}'; {_ADVICE}") from None


def _read_cell(cell: str) -> str:
    """Return a cell's text without the marks that keep a spreadsheet from interpreting it."""
    if found := _AS_TEXT.fullmatch(cell):
        return found[1]
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def format_csv(cells: list[list[Value]], delimiter: str = ",", ending: str = "\n") -> str:
    """Return rows as CSV text. A cell that looks like a formula gets a leading apostrophe."""
    lines = []
    for row in cells:
        stream = io.StringIO()
        safe = ["'" + c if isinstance(c, str) and _FORMULA.match(c) else c for c in row]
        # In a table of one column, any bare separator could be taken for the table's own.
        alone = len(row) == 1 and any(mark in str(row[0]) for mark in SEPARATORS)
        quoting: Value = csv.QUOTE_ALL if alone else csv.QUOTE_MINIMAL
        # With both line ends named, a cell that holds either is quoted.
        writer = csv.writer(stream, delimiter=delimiter, lineterminator="\r\n", quoting=quoting)
        writer.writerow(safe)
        lines.append(stream.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


class CsvFile:
    """The content of a CSV file, with its encoding, separator and header detected."""

    def __init__(self, path: Path, data: bytes, options: Mapping[str, Value]) -> None:
        self._path, self._data = path, data
        decoded = _decode(path, data, options.get("encoding"))
        self._encoding = decoded.encoding
        text = decoded.text.lstrip("\ufeff").removesuffix("\x1a")
        hint, header_row = _HINT.match(text), options.get("header_row")
        self._text = "\n" + text[hint.end() :] if hint else text
        tabs = "\t" if path.suffix.lower() == ".tsv" and not text else None
        given = options.get("delimiter") or (hint and hint[1]) or tabs
        if given and (len(given) != 1 or given in '"\r\n'):
            raise TaskFailed("'delimiter' must be one character, and not a quote or a line end")
        self._delimiter = given or find_separator(path, text, header_row)
        self._table = HeadedTable.from_lines(path, non_blank_rows(path, self._lines()), header_row)

    @property
    def header(self) -> list[str]:
        return self._table.header

    def _lines(self) -> Iterator[NumberedRow]:
        reader, start = csv_reader(self._text, self._delimiter, strict=True), 1
        try:
            for cells in reader:
                yield start, [_read_cell(cell) for cell in cells]
                start = reader.line_num + 1
        except csv.Error:
            raise TaskFailed(f"{self._path}:{start}: a quoted cell does not end properly") from None

    def rows(self, warn: Callable[[str], None], booleans: bool) -> list[dict[str, Value]]:
        """Return each row as a map by header. `warn` is told of each ambiguous column."""
        rows, numbers = self._table.rows(), [number for number, _ in self._table.lines]
        for index, reason in convert_columns(rows, self._delimiter == ",", booleans):
            warn(f"{self._path}:{numbers[index]}: {reason}")
        return rows

    def append_rows(self, rows: Value) -> bytes:
        """Return the file's bytes with rows added, in its own encoding, separator and line ends."""
        ending = next((end for end in ("\r\n", "\n", "\r") if end in self._text), "\n")
        delimiter = "," if self._delimiter == ONE_COLUMN else self._delimiter
        text = format_csv(to_cells(rows, self._table.header), delimiter, ending)
        if self._text and not self._text.endswith(("\n", "\r")):
            text = ending + text
        try:
            kept = self._data.removesuffix("\x1a".encode(self._encoding))
            return kept + text.encode(self._encoding)
        except UnicodeError:
            raise TaskFailed(
                f"{self._path}: its encoding, {self._encoding}, lacks a character of the new rows; "
                "save it as UTF-8"
            ) from None
