"""Reads and extends xlsx workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import openpyxl
from openpyxl.utils.exceptions import IllegalCharacterError

from ...model import limits
from ...model.errors import did_you_mean
from ...model.values import Value
from ..errors import TaskFailed
from .formulas import FormulaResult, may_refer_to, restore_results, saved_results
from .grid import HeadedTable, NumberedRow, non_blank_rows, to_cells, too_many_cells

_CELL_CHARACTERS = 32_767
_EXACT = 10**15
_SHEET_NAME = 31
_ENDS_OF_CELLS = (b"</c>", b"</si>", b":c>", b":si>")
_READ_WHOLE = re.compile(r"xl/(styles|workbook)\.xml|\[Content_Types\]\.xml|docProps/.*|.*\.rels")
# openpyxl would save the workbook without these.
_NOT_KEPT = re.compile(r"xl/(charts|media|drawings/drawing|vbaProject|slicer|threadedComments)")


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Raise TaskFailed if a workbook is too large. Tags are counted, as parsing is far slower."""
    if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
        size = limits.WORKBOOK_UNPACKED_BYTES // 2**20
        raise TaskFailed(f"{path}: unpacked, it is over the limit of {size} MiB")
    for part in archive.infolist():
        content = archive.read(part)
        if max(content.count(end) for end in _ENDS_OF_CELLS) > limits.TABLE_CELLS:
            raise too_many_cells(path)
        read_whole = _READ_WHOLE.fullmatch(part.filename)
        most = limits.WORKBOOK_OTHER_TAGS if read_whole else limits.WORKBOOK_TAGS
        if content.count(b"<") > most:
            raise TaskFailed(f"{path}: {part.filename} is over the limit of {most:,} XML tags")


def _open_workbook(path: Path, data: bytes, writing: bool = False, values: bool = False) -> Value:
    if writing and not data:
        book = openpyxl.Workbook()
        book.remove(book.worksheets[0])
        return book
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            _check_size(path, archive)
        if writing and any(_NOT_KEPT.match(part.filename) for part in parts):
            raise TaskFailed(f"{path}: writing would lose its charts, pictures or macros")
        # Its warnings are about styles and extensions, and the engine never prints.
        warnings.filterwarnings("ignore", module=r"openpyxl\.")
        return openpyxl.load_workbook(
            io.BytesIO(data), read_only=not writing, data_only=values, rich_text=writing
        )
    except TaskFailed:
        raise
    except Exception:  # openpyxl raises many kinds, by which part is damaged.
        raise TaskFailed(f"{path}: this is not an xlsx workbook, or it is damaged") from None


def _cell_value(cell: Value) -> Value:
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT:
        value = int(value)
    if type(value) is int and value >= 0 and re.fullmatch(r"0[-0 \\]*0", cell.number_format or ""):
        # A number shown with leading zeros, such as a postal code.
        pattern = cell.number_format.replace("\\", "")
        digits = list(str(value).zfill(pattern.count("0")))
        filled = [digits.pop() if mark == "0" else mark for mark in reversed(pattern)]
        return "".join([*digits, *reversed(filled)])
    return value if isinstance(value, int | float) else str(value)


def _write_cells(sheet: Value, first_row: int, cells: list[list[Value]]) -> None:
    for number, row in enumerate(cells, first_row):
        for column, value in enumerate(row, 1):
            # The comparison is false for infinity and NaN too.
            if isinstance(value, int | float) and not abs(value) < _EXACT:
                value = str(value)
            if isinstance(value, str) and len(value) > _CELL_CHARACTERS:
                raise TaskFailed(f"a cell is over Excel's limit of {_CELL_CHARACTERS:,} characters")
            if value == "":
                continue
            try:
                cell = sheet.cell(number, column, str(value) if isinstance(value, str) else value)
            except IllegalCharacterError:
                raise TaskFailed("a cell holds a control character, which xlsx forbids") from None
            if isinstance(value, str):
                # Keep it as text, even after somebody edits the cell.
                cell.data_type, cell.number_format = "s", "@"


def _extend_ranges(sheet: Value, last: int, added: int) -> None:
    """Extend filters and formatted tables over the added rows, as a spreadsheet would."""
    tables = [table for table in sheet.tables.values() if not table.totalsRowCount]
    for area in (sheet.auto_filter, *tables, *(table.autoFilter for table in tables)):
        found = area and area.ref and re.fullmatch(r"(.*:\$?[A-Z]+\$?)(\d+)", area.ref)
        if found and last <= int(found[2]) < last + added:
            area.ref = f"{found[1]}{last + added}"


def _formula_results(path: Path, data: bytes, book: Value) -> list[FormulaResult]:
    return list(saved_results(book, _open_workbook(path, data, values=True))) if data else []


def _save(book: Value, results: list[FormulaResult]) -> bytes:
    stream = io.BytesIO()
    book.save(stream)
    return restore_results(stream.getvalue(), book, results)


def _sheet_name(name: Value) -> str:
    return re.sub(r"[\\*?:/\[\]]", "_", str(name))[:_SHEET_NAME] or "Sheet1"


def add_sheet(path: Path, data: bytes, name: Value, cells: list[list[Value]]) -> bytes:
    """Return the workbook `data`, or a new one if that is empty, with a sheet of these cells."""
    book, title = _open_workbook(path, data, writing=True), _sheet_name(name)
    if title.lower() in map(str.lower, book.sheetnames):
        raise TaskFailed(f"{path} already has a sheet '{title}'; 'reset: true' starts it afresh")
    results = _formula_results(path, data, book)
    _write_cells(book.create_sheet(title), 1, cells)
    return _save(book, results)


class WorkbookFile:
    """The content of an xlsx file, of which one sheet is used as a table."""

    def __init__(self, path: Path, data: bytes, options: Mapping[str, Value]) -> None:
        self._path, self._data, self._options = path, data, options
        # Known once rows have been added.
        self.header: list[str] = []

    def _sheet(self, book: Value) -> Value:
        """Return the sheet that the options name, or else the first visible one that is a table."""
        name = self._options.get("sheet")
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is None:
            shown = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
            # A cover sheet has a single column.
            return max(shown, key=lambda sheet: min(self._width(sheet), 2), default=None)
        if str(name) not in sheets:
            raise TaskFailed(f"{self._path} has no sheet '{name}'{did_you_mean(name, sheets)}")
        return sheets[str(name)]

    def _width(self, sheet: Value) -> int:
        top = islice(self._lines(sheet), 100)
        return max((sum(cell != "" for cell in cells) for _, cells in top), default=0)

    def _lines(self, sheet: Value) -> Iterator[NumberedRow]:
        # Some programs record a wrong size.
        sheet.reset_dimensions()
        try:
            for number, row in enumerate(sheet.iter_rows(), 1):
                yield number, ["" if cell.value is None else _cell_value(cell) for cell in row]
        except Exception:
            raise TaskFailed(f"{self._path}: the sheet '{sheet.title}' is damaged") from None

    def _table(self, sheet: Value) -> tuple[HeadedTable, int]:
        """Return a sheet's table, and the number of its last row."""
        lines = non_blank_rows(self._path, self._lines(sheet)) if sheet else []
        last = lines[-1][0] if lines else 0
        return HeadedTable.from_lines(self._path, lines, self._options.get("header_row")), last

    def rows(self) -> list[dict[str, Value]]:
        """Return each row as a map by header."""
        sheet = self._sheet(_open_workbook(self._path, self._data, values=True))
        rows = self._table(sheet)[0].rows()
        if any("" in row.values() for row in rows):
            self._check_formulas(sheet)
        return rows

    def _check_formulas(self, sheet: Value) -> None:
        """Raise TaskFailed if a formula has no saved result, as it would read as an empty cell."""
        written = _open_workbook(self._path, self._data)[sheet.title]
        written.reset_dimensions()
        for formulas, results in zip(written.iter_rows(), sheet.iter_rows(), strict=False):
            for formula, result in zip(formulas, results, strict=False):
                if formula.data_type == "f" and result.value is None and result.data_type == "n":
                    raise TaskFailed(
                        f"{self._path}: the formula in {formula.coordinate} has no saved result; "
                        "open the workbook in a spreadsheet and save it"
                    )

    def append_rows(self, rows: Value) -> bytes:
        """Return the file's bytes with rows added below the table."""
        if not self._data:
            return add_sheet(self._path, b"", self._options.get("sheet") or "", to_cells(rows))
        sheet = self._sheet(_open_workbook(self._path, self._data))
        table, last = self._table(sheet)
        book = _open_workbook(self._path, self._data, writing=True)
        self.header, cells = table.header, to_cells(rows, table.header)
        results = self._results_to_keep(book, sheet.title, range(last + 1, last + 1 + len(cells)))
        _write_cells(book[sheet.title], last + 1, cells)
        _extend_ranges(book[sheet.title], last, len(cells))
        return _save(book, results)

    def _results_to_keep(self, book: Value, sheet: str, added: range) -> list[FormulaResult]:
        """Return the formula results to save again. Raises TaskFailed if new rows may change one.

        Only a spreadsheet program can recompute them. With `drop_results`, none is kept instead.
        """
        results = _formula_results(self._path, self._data, book)
        stale = next((result for result in results if may_refer_to(result, sheet, added)), None)
        if stale and not self._options.get("drop_results"):
            raise TaskFailed(
                f"{self._path}: the new rows may change the formula in {stale.sheet}!{stale.cell}, "
                "and only a spreadsheet can work that out; append to another file, or give "
                "'drop_results: true' to leave the formulas without results until one saves it"
            )
        return [] if stale else results
