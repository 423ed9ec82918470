"""Turns a CSV file's columns of text into numbers and booleans, where that changes no cell."""

import re
from collections.abc import Iterable

from ...model.values import Value

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)
# In `1.234` or `1,234`, the separator marks decimals in some countries and thousands in others.
_AMBIGUOUS_NUMBER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_DECIMAL_POINT = re.compile(r"[-+]?(\d+|\d{1,3}(,\d{3})+)\.\d+", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}([. \xa0]\d{3})+),\d+", re.ASCII)
# A price or a percentage shows the decimal mark too.
_UNITS = " \xa0%€$£"
_THOUSANDS_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3}){2,}", re.ASCII)


def convert_columns(
    rows: list[dict[str, Value]], comma_separated: bool, booleans: bool
) -> list[tuple[int, str]]:
    """Convert to numbers, in place, each column whose cells are all plainly numbers.

    With `booleans`, columns of `true` and `false` are converted too. Returns a row's index and a
    reason for each column that stays text because it is ambiguous.
    """
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    everything = {cell.strip(_UNITS) for cells in columns.values() for cell in cells}
    commas = any(_any_certain(form, everything) for form in (_DECIMAL_COMMA, _THOUSANDS_POINTS))
    points = not commas and (comma_separated or _any_certain(_DECIMAL_POINT, everything))
    ambiguous = []
    for name, cells in columns.items():
        filled = set(cells) - {""}
        values: dict[str, Value] = {cell: _exact_number(cell) for cell in filled}
        if booleans and all(cell.lower() in ("true", "false") for cell in filled):
            values = {cell: cell.lower() == "true" for cell in filled}
        elif not all(_looks_numeric(cell) for cell in filled):
            continue
        elif found := _find_ambiguous(cells, points or _any_certain(_DECIMAL_POINT, filled)):
            ambiguous.append((found[0], f"the column '{name}' stays text, since {found[1]}"))
            continue
        if None not in values.values():
            for row in rows:
                row[name] = values.get(row[name], "")
    return ambiguous


def _exact_number(text: str) -> int | float | None:
    """Return the number that prints exactly as `text`, or None, as for 007 and 1.10."""
    number = (float if "." in text else int)(text) if _NUMBER.fullmatch(text) else None
    return number if str(number) == text else None


def _looks_numeric(cell: str) -> bool:
    forms = (_NUMBER, _DECIMAL_POINT, _DECIMAL_COMMA, _THOUSANDS_POINTS)
    return any(form.fullmatch(cell) for form in forms)


def _any_certain(form: re.Pattern[str], cells: Iterable[str]) -> bool:
    """Return whether some cell matches `form`, apart from ambiguous numbers.

    In a number such as `1,234`, the separator could mark decimals or thousands.
    """
    return any(form.fullmatch(cell) and not _AMBIGUOUS_NUMBER.fullmatch(cell) for cell in cells)


def _find_ambiguous(cells: list[str], decimal_points: bool) -> tuple[int, str] | None:
    """Return the index of the first cell that has two readings, and why.

    The reason does not quote the cell, which may be a secret.
    """
    for index, cell in enumerate(cells):
        if "," in cell:
            return index, "this cell's comma may mark decimals, thousands or a list"
        if not decimal_points and _AMBIGUOUS_NUMBER.fullmatch(cell):
            return index, "this cell's point may mark decimals or thousands"
        if "." in cell and cell.endswith("0") and _exact_number(cell) is None:
            return index, "this cell would lose its last zero as a number"
    return None
