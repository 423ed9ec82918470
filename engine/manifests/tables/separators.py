"""Finds the separator of a CSV file, or that it has only one column."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from ...model import limits
from ...model.values import Value
from ..errors import TaskFailed
from .grid import NumberedRow

SEPARATORS = ",;\t|"
# ASCII's unit separator. Reading with it keeps each line as one cell, and still removes quotes.
ONE_COLUMN = "\x1f"
_SAMPLE_CHARACTERS = 2**16
_SAMPLE_ROWS = 50
# A number, a date or a time.
_FIGURE = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")


def csv_reader(text: str, delimiter: str, strict: bool = False) -> Value:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    # Typed by hand, with a space after every separator.
    first = text[:2000].lstrip().partition("\n")[0]
    spaced = 0 < first.count(delimiter) == first.count(delimiter + " ")
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=delimiter, skipinitialspace=spaced, strict=strict)


def find_separator(path: Path, text: str, header_row: int | None) -> str:
    """Return the separator that gives the most rows the same number of cells, or `ONE_COLUMN`.

    Raises TaskFailed if the first row could be either a title or the header of a single column.
    """
    skipped = (header_row or 1) - 1
    sample = "".join(islice(io.StringIO(text, newline=""), skipped, None))[:_SAMPLE_CHARACTERS]
    samples = {separator: _sample_rows(sample, separator) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda mark: _separator_score(samples[mark], sample, mark))
    rows = samples[separator]
    if not rows or len(rows[0][1]) > 1:
        return separator
    if header_row or all(len(cells) == 1 for _, cells in rows):
        return ONE_COLUMN
    start = next(index for index, (_, cells) in enumerate(rows) if len(cells) > 1)
    title, column = _signs_of_title(rows, start, separator), _signs_of_one_column(rows[start:])
    if title == column:
        raise TaskFailed(
            f"{path}:{rows[0][0]}: this row is either the header of one column whose cells hold "
            f"{separator!r}, or a title above a header on row {rows[start][0]}; "
            f"give 'header_row: {rows[0][0]}' or 'header_row: {rows[start][0]}'"
        )
    return separator if title > column else ONE_COLUMN


def _sample_rows(sample: str, separator: str) -> list[NumberedRow]:
    """Return the first rows that are not blank, with their numbers."""
    numbered = enumerate(csv_reader(sample, separator), 1)
    return list(islice((row for row in numbered if "".join(row[1]).strip()), _SAMPLE_ROWS))


def _separator_score(
    rows: list[NumberedRow], sample: str, separator: str
) -> tuple[bool, int, bool, int]:
    # A mark that a space always follows, as the comma in `Lee, Ann;42`, is more likely text.
    bare = bool(re.search(rf"{re.escape(separator)}\S", sample))
    widths = [len(cells) for _, cells in rows]
    counts = Counter(width for width in widths if width > 1)
    width, count = max(counts.items(), key=lambda pair: pair[::-1], default=(0, 0))
    return count * 2 > len(widths) or widths[:1] == [width], count, bare, width


def _signs_of_title(rows: list[NumberedRow], start: int, separator: str) -> int:
    """Count the signs that `rows[start]` is a header, and that the rows above it are a title."""
    (number, header), body = rows[start], rows[start + 1 :]
    gap_below = body[0][0] - number if body else 1
    set_apart = number - rows[start - 1][0] > gap_below
    names_figures = any(
        not _FIGURE.fullmatch(name)
        and 2 * sum(bool(_FIGURE.fullmatch("".join(c[n : n + 1]))) for _, c in body) > len(body)
        for n, name in enumerate(header)
    )
    wide = len(header) > 2 and all(len(cells) == len(header) for _, cells in body)
    hardly_text = separator == "\t" or (separator == "," and wide)
    comments = all(cells[0].startswith("# ") for _, cells in rows[:start])
    return set_apart + names_figures + hardly_text + comments


def _signs_of_one_column(rows: list[NumberedRow]) -> int:
    """Count the signs that the separator in these rows is only part of their text."""
    punctuation = all(cell.startswith(" ") for _, cells in rows for cell in cells[1:])
    often_absent = 2 * sum(len(cells) == 1 for _, cells in rows) >= len(rows)
    no_names = all(_FIGURE.fullmatch(cell) for cell in rows[0][1])
    return punctuation + often_absent + 2 * no_names
