"""Turns a CSV file's columns of text into numbers and booleans, where that changes no cell."""

import re
from collections.abc import Iterable

from ...model.values import Value

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)
# The mark is a decimal mark in some countries, and separates thousands in others.
_AMBIGUOUS_NUMBER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_DECIMAL_POINT = re.compile(r"[-+]?(\d+|\d{1,3}(,\d{3})+)\.\d+", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}([. \xa0]\d{3})+),\d+", re.ASCII)
# A price or a percentage shows the decimal mark too.
_UNITS = " \xa0%€$£"
_THOUSANDS_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3}){2,}", re.ASCII)


def convert_columns(
    rows: list[dict[str, Value]], comma_separated: bool, booleans: bool
) -> list[tuple[int, str]]:
    """Converts `rows` in place. Returns a row's index and a reason for each ambiguous column."""
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    everything = {cell.strip(_UNITS) for cells in columns.values() for cell in cells}
    commas = _has_unambiguous(_DECIMAL_COMMA, everything) or _has_unambiguous(
        _THOUSANDS_POINTS, everything
    )
    points = not commas and (comma_separated or _has_unambiguous(_DECIMAL_POINT, everything))
    doubts = []
    for name, cells in columns.items():
        filled = set(cells) - {""}
        values: dict[str, Value] = {cell: _exact_number(cell) for cell in filled}
        if booleans and all(cell.lower() in ("true", "false") for cell in filled):
            values = {cell: cell.lower() == "true" for cell in filled}
        elif not all(_looks_numeric(cell) for cell in filled):
            continue
        elif doubt := _first_ambiguous_cell(
            cells, points or _has_unambiguous(_DECIMAL_POINT, filled)
        ):
            doubts.append((doubt[0], f"the column '{name}' stays text, since {doubt[1]}"))
            continue
        if None not in values.values():
            for row in rows:
                row[name] = values.get(row[name], "")
    return doubts


def _exact_number(text: str) -> int | float | None:
    """The number, if it is spelled just as `text` is. So 007 and 1.10 give None."""
    number = (float if "." in text else int)(text) if _NUMBER.fullmatch(text) else None
    return number if str(number) == text else None


def _looks_numeric(cell: str) -> bool:
    forms = (_NUMBER, _DECIMAL_POINT, _DECIMAL_COMMA, _THOUSANDS_POINTS)
    return any(form.fullmatch(cell) for form in forms)


def _has_unambiguous(form: re.Pattern[str], cells: Iterable[str]) -> bool:
    """Whether some cell has this form, and can be read in no other way."""
    return any(form.fullmatch(cell) and not _AMBIGUOUS_NUMBER.fullmatch(cell) for cell in cells)


def _first_ambiguous_cell(cells: list[str], decimal_points: bool) -> tuple[int, str] | None:
    """The first cell with two readings. It is not quoted, since it may be a secret."""
    for index, cell in enumerate(cells):
        if "," in cell:
            return index, "this cell's comma may mark decimals, thousands or a list"
        if not decimal_points and _AMBIGUOUS_NUMBER.fullmatch(cell):
            return index, "this cell's point may mark decimals or thousands"
        if "." in cell and cell.endswith("0") and _exact_number(cell) is None:
            return index, "this cell would lose its last zero as a number"
    return None
