"""What the capacity commands share: their source, and how they print."""

from collections.abc import Sequence
from pathlib import Path

import click

from stackview.engine import Capacity, FleetView, Gauge, describe_amount

from .options import open_engine
from .output import moment, say, warn

_BAR_WIDTH = 10
_SHADES = "·░▒▓█"

fleet_option = click.option(
    "--fleet",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read a fleet or cloud file instead of the local cloud.",
)
zone_option = click.option("--zone", metavar="NAME", help="Only the hosts of one zone.")


def open_capacity() -> Capacity:
    return open_engine().capacity


def open_view(fleet: Path | None) -> FleetView:
    capacity = open_capacity()
    view = (capacity if fleet is None else capacity.of_file(fleet)).view()
    warn(view.warnings)
    return view


def say_source(view: FleetView) -> None:
    say(f"{view.source}, as of {moment(view.read_at)}")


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
