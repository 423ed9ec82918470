"""Printing. Whatever goes through here is made safe, and coloured only on a terminal."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import IO, Any, NamedTuple

import click

from stackview.engine import Problem

from ..wording import clean, phase, state_glyph
from .ascii_option import to_ascii_if_needed

_IGNORE_CLOSED = "stackview.outlive_readers"
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
_PHASE_STYLES = {
    "waiting": "dim",
    "running": "cyan",
    "complete": "green",
    "failed": "red",
    "suspended": "yellow",
    "undone": "yellow",
    "gone": "",
}


class Styled(NamedTuple):
    text: str
    # Such as `bold red`.
    style: str


# Text, or a list of pieces of text.
Line = str | Styled | list[Any]


def is_terminal(stream: IO[str] | None) -> bool:
    return stream is not None and stream.isatty()


def can_redraw(err: bool = False) -> bool:
    return is_terminal(sys.stderr if err else sys.stdout) and os.environ.get("TERM") != "dumb"


def terminal_width() -> int:
    return max(shutil.get_terminal_size((100, 24)).columns, 40)


def ignore_closed_output() -> None:
    """From now on, a closed pipe or terminal does not end this command."""
    click.get_current_context().meta[_IGNORE_CLOSED] = True


def write(text: str, *, err: bool = False) -> None:
    """Print and flush text that is already safe."""
    try:
        click.echo(text, nl=False, err=err, color=True)
    except OSError:
        if not click.get_current_context().meta.get(_IGNORE_CLOSED):
            raise
        # Otherwise the flush at exit would fail too, and change the exit status.
        with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())


def _render(line: object, colour: bool) -> str:
    if isinstance(line, list):
        return "".join(_render(part, colour) for part in line)
    if not isinstance(line, Styled):
        return clean(line)
    if not (colour and line.style and line.text):
        return clean(line.text)
    codes = ";".join(str(_CODES[word]) for word in line.style.split())
    return f"\x1b[{codes}m{clean(line.text)}\x1b[0m"


def display_width(line: object) -> int:
    text = _render(line, False)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_lines(lines: Iterable[Line], *, err: bool = False) -> None:
    colour = can_redraw(err) and not os.environ.get("NO_COLOR")
    write(
        to_ascii_if_needed("".join(_render(line, colour).rstrip() + "\n" for line in lines)),
        err=err,
    )


def print_line(line: Line = "", *, bold: bool = False, err: bool = False) -> None:
    print_lines([Styled(line, "bold") if bold and isinstance(line, str) else line], err=err)


def _print_labelled(label: Styled, message: object) -> None:
    lines = (label.text + clean(message, lines=True).replace("\n", "\n  ")).split("\n")
    if is_terminal(sys.stderr):
        lines = [part for line in lines for part in _wrap(line, terminal_width(), "  ")]
    print_lines([[label, lines[0][len(label.text) :]], *lines[1:]], err=True)


def warn(warnings: Iterable[object]) -> None:
    for warning in warnings:
        _print_labelled(Styled("warning: ", "yellow"), warning)


def print_error(message: object) -> None:
    _print_labelled(Styled("error: ", "bold red"), message)


def _json_default(value: object) -> Any:
    if isinstance(value, Problem):
        return value.to_json()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    raise TypeError(type(value))


def print_json(*values: object) -> None:
    """One line for each value."""
    write("".join(json.dumps(value, default=_json_default) + "\n" for value in values))


def table(rows: Iterable[Sequence[object]], indent: str = "") -> list[Line]:
    """Rows in aligned columns. Rich's tables take seconds over the rows of a large fleet."""
    measured = [[(cell, display_width(cell)) for cell in row] for row in rows]
    widths = [max(width for _, width in column) for column in zip(*measured, strict=True)]
    return [
        [indent]
        + [
            [cell, " " * (most - width + 2)]
            for (cell, width), most in zip(row, widths, strict=True)
            if most
        ]
        for row in measured
    ]


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print_lines(table([[Styled(title, "bold") for title in heading], *rows]))


def _wrap(text: str, width: int, hanging: str = "") -> list[str]:
    """Only between words, so that ids and paths stay whole."""
    return textwrap.wrap(
        text, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )


def wrap_lines(text: str, indent: str = "", style: str = "") -> list[Line]:
    return [
        [indent, Styled(line, style)]
        for paragraph in clean(text, lines=True).splitlines()
        for line in _wrap(paragraph, max(terminal_width() - len(indent), 20))
    ]


def styled_status(status: str, text: str | None = None) -> Styled:
    """The state's glyph and colour, on its name or on other text."""
    label = f"{state_glyph(status)} {status if text is None else text}"
    return Styled(label, _PHASE_STYLES[phase(status)])


def format_time(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M:%S}"


def command_line(*words: str) -> str:
    """A command to suggest, quoted so that it can be pasted."""
    from shlex import join

    return join(("stackview", *words))
