"""Finds a sheet's header, and converts between lists of cells and rows keyed by that header."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...model import limits
from ...model.errors import did_you_mean
from ...model.values import Value
from ..errors import TaskFailed

# A row's number in its file, and its cells. An empty cell is empty text.
NumberedRow = tuple[int, list[Value]]
_HEADER_SEARCH_ROWS = 30


def is_blank(cell: Value) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _count_filled(cells: Sequence[Value]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def non_blank_rows(path: Path, numbered: Iterable[NumberedRow]) -> list[NumberedRow]:
    """Return the rows that are not blank, without empty cells at their ends.

    Raises TaskFailed if the table is too large.
    """
    lines, widest, passed = [], 0, 0
    for number, cells in numbered:
        passed += len(cells) or 1
        while cells and cells[-1] == "":
            cells.pop()
        if cells and _count_filled(cells):
            lines.append((number, cells))
            widest = max(widest, len(cells))
        # A short row is filled out to the header's width.
        if len(lines) * widest > limits.TABLE_CELLS:
            raise too_many_cells(path)
        if passed > limits.TABLE_PLACES:
            most = f"{limits.TABLE_PLACES:,} cells, the empty ones included"
            raise TaskFailed(f"{path}: the table is over the limit of {most}")
    return lines


def too_many_cells(path: Path) -> TaskFailed:
    return TaskFailed(f"{path}: the table is over the limit of {limits.TABLE_CELLS:,} cells")


def _header_index(lines: list[NumberedRow]) -> int:
    """Return the index of the header, skipping any title rows above it.

    A title is a row that is much narrower than the table, or narrower and set apart from it.
    """
    widths = [_count_filled(cells) for _, cells in lines[:_HEADER_SEARCH_ROWS]]
    widest = max(widths)
    for index, width in enumerate(widths):
        full = widths.index(widest, index)
        apart = lines[full][0] - lines[index][0] > full - index and full > index
        if width == widest or not (width == 1 or width * 2 < widest or (apart and width == 2)):
            return index
    return 0


def _refuse_title_over_one_column(path: Path, lines: list[NumberedRow]) -> None:
    """Raise TaskFailed if a one-column table's first row could be either a title or the header.

    That is so if more blank rows follow it than follow the second row.
    """
    if len(lines) < 3 or any(_count_filled(cells) > 1 for _, cells in lines):
        return
    first, second, third = (number for number, _ in lines[:3])
    if second - first > third - second:
        raise TaskFailed(
            f"{path}:{first}: this row is either the header of the only column, or a title; "
            f"give 'header_row: {first}' or 'header_row: {second}'"
        )


@dataclass(frozen=True, slots=True)
class HeadedTable:
    """A table's column names, and the numbered rows below them."""

    # By position. A column without a name has empty text.
    header: list[str]
    lines: list[NumberedRow]

    @classmethod
    def from_lines(
        cls, path: Path, lines: list[NumberedRow], header_row: int | None
    ) -> "HeadedTable":
        """Split rows into a header and a body. Without `header_row`, the header is detected."""
        lines = [line for line in lines if line[0] >= (header_row or 0)]
        if not lines:
            return cls([], [])
        if not header_row:
            _refuse_title_over_one_column(path, lines)
        (number, cells), *rest = lines[0 if header_row else _header_index(lines) :]
        header = [str(cell).strip() for cell in cells]
        names = [name for name in header if name]
        if len(set(names)) < len(names):
            raise TaskFailed(
                f"{path}:{number}: the header has a name twice; "
                "rename one, or give 'header_row' if this row is not the header"
            )
        for at, row in rest:
            if _count_filled(row[len(header) :]):
                raise TaskFailed(
                    f"{path}:{at}: this row has more cells than the header on row {number}; quote "
                    "a cell that holds the separator, or give 'header_row' or 'delimiter'"
                )
        return cls(header, rest)

    def rows(self) -> list[dict[str, Value]]:
        """Return each row as a map by column name. A column without a name is `column_N`."""
        names = {
            index: name or f"column_{index + 1}"
            for index, name in enumerate(self.header)
            if name or any(_count_filled(cells[index : index + 1]) for _, cells in self.lines)
        }
        return [
            {name: cells[index] if index < len(cells) else "" for index, name in names.items()}
            for _, cells in self.lines
        ]


def as_rows(data: Value) -> list[Value]:
    """Return `data` as a list of rows. A map, or a list with a plain value in it, is one row."""
    lone = isinstance(data, dict) or not all(isinstance(row, dict | list) for row in data)
    return [data] if lone else list(data)


def to_cells(rows: Value, header: Sequence[str] = (), missing: Value = "") -> list[list[Value]]:
    """Return rows as lists of cells in the order of `header`, with `missing` for null.

    Without a header, maps give one from their keys, and it is the first row returned.
    """
    rows = as_rows(rows)
    names = list(dict.fromkeys(name for row in rows if isinstance(row, dict) for name in row))
    for name in names if header else ():
        if name not in header:
            raise TaskFailed(f"the table has no column '{name}'{did_you_mean(name, header)}")
    columns = header or names
    if columns and any(isinstance(row, list) and len(row) > len(columns) for row in rows):
        raise TaskFailed(f"a row has more cells than the table's {len(columns)} columns")
    cells = [[row.get(name) for name in columns] if isinstance(row, dict) else row for row in rows]
    return [names] * bool(names and not header) + [[_to_cell(c, missing) for c in r] for r in cells]


def _to_cell(value: Value, missing: Value) -> Value:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return missing if value is None else value
