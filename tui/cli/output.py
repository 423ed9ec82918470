"""Prints text and JSON. Text loses its control characters, and has colour only on a terminal."""

import json
import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import datetime
from functools import lru_cache
from typing import IO, Any, NamedTuple

import click

from stackview.engine import Engine, Problem

from ..ascii_mode import terminal_encoding, to_ascii
from ..wording import clean, phase, state_glyph
from .common_options import has_flag

# Keys of Click's `meta`, which lasts for one command.
_IGNORE_CLOSED, _ASCII_ENCODING = "stackview.ignore_closed_output", "stackview.ascii_encoding"
# Text is not wrapped to fewer columns than this.
_NARROWEST_TEXT = 20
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
    """A piece of text with a style."""

    text: str
    # Such as `bold red`.
    style: str


# Text, or a list of pieces of text.
Line = str | Styled | list[Any]


def is_terminal(stream: IO[str] | None) -> bool:
    return stream is not None and stream.isatty()


def can_redraw(err: bool = False) -> bool:
    """Return whether standard output, or with `err` standard error, takes escape sequences."""
    return is_terminal(sys.stderr if err else sys.stdout) and os.environ.get("TERM") != "dumb"


def terminal_width() -> int:
    return max(shutil.get_terminal_size((100, 24)).columns, 40)


def ignore_closed_output() -> None:
    """Keep a closed pipe or terminal from ending this command, from now on."""
    click.get_current_context().meta[_IGNORE_CLOSED] = True


def write(text: str, *, err: bool = False) -> None:
    """Print and flush text as it is. The caller must have removed control characters."""
    try:
        click.echo(text, nl=False, err=err, color=True)
    except OSError:
        if not click.get_current_context().meta.get(_IGNORE_CLOSED):
            raise
        # Otherwise the flush at exit would fail too, and change the exit status.
        with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())


def to_ascii_if_needed(text: str) -> str:
    """Return text for people in ASCII, if --ascii, the settings or the terminal call for that."""
    if text.isascii():
        return text
    # A worker prints from threads, which have no context.
    context = click.get_current_context(silent=True)
    meta = context.meta if context else {}
    if _ASCII_ENCODING not in meta:
        encoding = terminal_encoding()
        chosen = (context and has_flag(context, "ascii")) or Engine().preferences.ascii
        needed = chosen or (chosen is None and encoding != "utf-8")
        meta[_ASCII_ENCODING] = encoding if needed else ""
    encoding = meta[_ASCII_ENCODING]
    return to_ascii(text, encoding) if encoding else text


def _join_texts(parts: list[Any]) -> str:
    """Return the text of a line's pieces, without their styles and not yet cleaned."""
    text = ""
    for part in parts:
        if type(part) is str:
            text += part
        elif isinstance(part, list):
            text += _join_texts(part)
        else:
            text += str(part.text if isinstance(part, Styled) else part)
    return text


def _render(line: object, colour: bool) -> str:
    if isinstance(line, list):
        # Most lines have no control character, which one look at the whole line shows.
        if not colour and (plain := _join_texts(line)).isprintable():
            return plain
        return "".join([_render(part, colour) for part in line])
    if not isinstance(line, Styled):
        return clean(line)
    if not (colour and line.style and line.text):
        return clean(line.text)
    codes = ";".join(str(_CODES[word]) for word in line.style.split())
    return f"\x1b[{codes}m{clean(line.text)}\x1b[0m"


def display_width(line: object) -> int:
    """Return the number of terminal columns that a line or a piece of one takes."""
    text = _render(line, False)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_lines(lines: Iterable[Line], *, err: bool = False) -> None:
    colour = can_redraw(err) and not os.environ.get("NO_COLOR")
    text = "".join(_render(line, colour).rstrip() + "\n" for line in lines)
    write(to_ascii_if_needed(text), err=err)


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
    """Print each value as one line of JSON."""
    write("".join(json.dumps(value, default=_json_default) + "\n" for value in values))


def print_result(as_json: bool, value: object, lines: Iterable[Line]) -> None:
    """Print a command's result: `value` as JSON, or else `lines` for people."""
    if as_json:
        print_json(value)
    else:
        print_lines(lines)


def table(rows: Iterable[Sequence[object]], indent: str = "") -> list[Line]:
    """Return rows as lines with aligned columns. A column that is empty throughout is left out.

    Rich's tables are not used, as they take seconds over the rows of a large fleet.
    """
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


def titled_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[Line]:
    yield from table([[Styled(title, "bold") for title in heading], *rows])


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. On a terminal, a last column of long text is wrapped within that column."""
    if is_terminal(sys.stdout):
        rows = _wrap_last_column(heading, list(rows))
    print_lines(titled_table(heading, rows))


def _wrap_last_column(
    heading: Sequence[str], rows: Sequence[Sequence[object]]
) -> Iterator[Sequence[object]]:
    """Yield the rows, each followed by further rows for what does not fit in its last column."""
    others = list(zip(heading, *rows, strict=True))[:-1]
    room = terminal_width() - sum(max(map(display_width, column)) + 2 for column in others)
    for *first, last in rows:
        if room < _NARROWEST_TEXT or not isinstance(last, str) or len(last) <= room:
            yield (*first, last)
            continue
        for number, part in enumerate(_wrap(clean(last), room) or [""]):
            yield (*([""] * len(first) if number else first), part)


def print_verdict(text: str) -> None:
    """Print an answer's closing sentence in bold. On a terminal, it is wrapped between words."""
    lines = _wrap(clean(text), terminal_width(), "  ") if is_terminal(sys.stdout) else [text]
    print_lines(Styled(line, "bold") for line in lines)


def _wrap(text: str, width: int, hanging: str = "") -> list[str]:
    """Wrap text only between words, so that ids and paths stay whole."""
    return textwrap.wrap(
        text, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )


def wrap_lines(text: str, indent: str = "", style: str = "") -> list[Line]:
    """Return text as indented, styled lines that fit the terminal."""
    return [
        [indent, Styled(line, style)]
        for paragraph in clean(text, lines=True).splitlines()
        for line in _wrap(paragraph, max(terminal_width() - len(indent), _NARROWEST_TEXT))
    ]


@lru_cache
def styled_status(status: str, text: str | None = None) -> Styled:
    """Return a status, or `text` in its place, with that status's glyph and colour."""
    label = f"{state_glyph(status)} {status if text is None else text}"
    return Styled(label, _PHASE_STYLES[phase(status)])


def format_time(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M:%S}"


def command_line(*words: str) -> str:
    """Return a stackview command to suggest, quoted so that it can be pasted."""
    return shlex.join(("stackview", *words))


def retry_hint(stack: str) -> str:
    return f"Once the cause is fixed, run: {command_line('retry', stack)}"
