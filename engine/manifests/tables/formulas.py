"""Keeps the saved results of a workbook's formulas, which openpyxl drops when it saves."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.sax.saxutils import escape

from openpyxl.formula.tokenizer import Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import to_excel

from ...model.values import Value

# A formula's cell as openpyxl writes it: its place, its style and its formula, with no value.
_FORMULA_CELL = re.compile(
    r'<c r="(\w+)"( s="\d+")?[^<>]*>(<f\b[^<>]*/>|<f\b[^<>]*>[^<]*</f>)(?:<v ?/>|<v></v>)</c>'
)
_AREA = re.compile(r"[A-Z]{1,3}\d+(:[A-Z]{1,3}\d+)?|[A-Z]{1,3}:[A-Z]{1,3}|\d+:\d+")
_COMPUTED_REFERENCE = re.compile(r"\b(INDIRECT|OFFSET)\(", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class FormulaResult:
    """The result that a spreadsheet program last saved for one formula."""

    sheet: str
    cell: str
    formula: str
    # The cell's type and its value, as xlsx spells them.
    kind: str
    text: str


def saved_results(book: Value, values: Value) -> Iterator[FormulaResult]:
    """Yield the saved result of each formula in a workbook.

    `book` is the workbook as opened for writing, and `values` as opened for its results.
    """
    for sheet in book.worksheets:
        # Not `iter_rows`, which would create every empty cell of the sheet.
        formulas = {at: cell for at, cell in sheet._cells.items() if cell.data_type == "f"}
        if not formulas:
            continue
        values[sheet.title].reset_dimensions()
        for found in (cell for row in values[sheet.title].iter_rows() for cell in row):
            has_result = found.value is not None or found.data_type != "n"
            if has_result and (cell := formulas.get((found.row, found.column))):
                formula = getattr(cell.value, "text", cell.value)
                yield FormulaResult(
                    sheet.title, cell.coordinate, str(formula), *_encode_result(found, book)
                )


def _encode_result(cell: Value, book: Value) -> tuple[str, str]:
    value = cell.value
    if isinstance(value, bool):
        return "b", str(int(value))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        value = to_excel(value, book.epoch)  # type: ignore[no-untyped-call]
    if isinstance(value, int | float):
        return "n", repr(value)
    return "e" if cell.data_type == "e" else "str", escape(value or "")


def may_refer_to(result: FormulaResult, sheet: str, rows: range) -> bool:
    """Return whether a formula may refer to these rows of `sheet`. In doubt, return True."""
    if _COMPUTED_REFERENCE.search(result.formula):
        return True
    try:
        tokens = Tokenizer(result.formula).items
    except (TokenizerError, IndexError):
        return True
    for reference in (token.value for token in tokens if token.subtype == "RANGE"):
        named, _, area = reference.replace("$", "").rpartition("!")
        if "[#This Row]" in area or "[@" in area:
            continue
        # A name, a table's column, or a run of sheets.
        if ":" in named or not _AREA.fullmatch(area.upper()):
            return True
        own = (named.strip("'").replace("''", "'") or result.sheet).replace("$", "")
        _, top, _, bottom = range_boundaries(area.upper())
        overlaps = top is None or bottom is None or (top < rows.stop and bottom >= rows.start)
        if overlaps and own.lower() == sheet.replace("$", "").lower():
            return True
    return False


def restore_results(saved: bytes, book: Value, results: list[FormulaResult]) -> bytes:
    """Return the bytes that openpyxl `saved` of `book`, with the formulas' results put back."""
    if not results:
        return saved
    by_part: dict[str, dict[str, FormulaResult]] = {}
    for result in results:
        by_part.setdefault(book[result.sheet].path.lstrip("/"), {})[result.cell] = result
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(saved)) as source,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, _insert_results(part, by_part[name]) if name in by_part else part)
    return stream.getvalue()


def _insert_results(sheet: bytes, results: dict[str, FormulaResult]) -> bytes:
    def fill(found: re.Match[str]) -> str:
        cell, style, formula = found.groups("")
        if not (result := results.get(cell)):
            return found[0]
        return f'<c r="{cell}"{style} t="{result.kind}">{formula}<v>{result.text}</v></c>'

    return _FORMULA_CELL.sub(fill, sheet.decode()).encode()
