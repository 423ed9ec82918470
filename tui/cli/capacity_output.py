"""What the capacity commands share: their source, and how they print."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import click
from rich.cells import cell_len

from stackview.engine import Capacity, Engine, FleetView, Gauge, describe_amount

_BAR_WIDTH = 10
_SHADES = "·░▒▓█"

fleet_option = click.option(
    "--fleet",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read a fleet or cloud file instead of the local cloud.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
zone_option = click.option("--zone", metavar="NAME", help="Only the hosts of one zone.")


def open_capacity() -> Capacity:
    return click.get_current_context().with_resource(Engine()).capacity


def open_view(fleet: Path | None) -> FleetView:
    capacity = open_capacity()
    view = (capacity if fleet is None else capacity.of_file(fleet)).view()
    for warning in view.warnings:
        say(f"warning: {warning}", err=True)
    return view


def _plain(value: object) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(type(value))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_plain))


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)


def say(text: str = "", *, bold: bool = False, err: bool = False) -> None:
    styled = bold and not os.environ.get("NO_COLOR")
    click.secho(_printable(text), bold=styled or None, err=err)


def say_source(view: FleetView) -> None:
    say(f"{view.source}, as of {view.read_at.astimezone():%Y-%m-%d %H:%M:%S}")


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rich's tables take seconds over the rows of a large fleet."""
    lines = [[_printable(str(cell)) for cell in row] for row in (heading, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    first, *rest = (
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
    say(first, bold=True)
    if rest:
        click.echo("\n".join(rest))


def bar(usage: Gauge) -> str:
    """Never empty while anything is allocated, nor full while anything is free."""
    filled = min(max(round(usage.share * _BAR_WIDTH), int(usage.allocated > 0)), _BAR_WIDTH)
    filled = min(filled, _BAR_WIDTH - (usage.free > 0))
    return f"{'█' * filled}{'░' * (_BAR_WIDTH - filled)} {usage.share:4.0%}"


def shade(share: float | None) -> str:
    if share is None or share > 1:
        return " " if share is None else "!"
    return _SHADES[-1 if share == 1 else 0 if share == 0 else 1 + int(share * 3)]


def amounts(held: dict[str, int]) -> str:
    return ", ".join(describe_amount(cls, amount) for cls, amount in held.items())


def place(host: str | None, cells: Sequence[int | None]) -> str:
    numbers = [str(cell) for cell in cells if cell is not None]
    return (host or "-") + (f" cell {'+'.join(numbers)}" if numbers else "")
