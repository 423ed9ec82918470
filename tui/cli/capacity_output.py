"""What the capacity commands share: their source, and how they print."""

from pathlib import Path

import click

from stackview.engine import Capacity, Detail, FleetView, Gauge, describe_amount

from .options import open_engine
from .output import format_time, print_line, warn

_BAR_WIDTH = 10

fleet_option = click.option(
    "--fleet",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read a fleet or cloud file instead of the cloud.",
)
zone_option = click.option("--zone", metavar="NAME", help="Only the hosts of one zone.")


def open_capacity() -> Capacity:
    return open_engine().capacity


def open_view(
    fleet: Path | None, detail: Detail = "consumers", focus: str | None = None
) -> FleetView:
    capacity = open_capacity()
    view = (capacity if fleet is None else capacity.for_file(fleet)).view(detail, focus)
    warn(view.warnings)
    return view


def print_source(view: FleetView) -> None:
    print_line(f"{view.source}, as of {format_time(view.read_at)}")


def usage_bar(usage: Gauge) -> str:
    """Never empty while anything is allocated, nor full while anything is free."""
    filled = min(max(round(usage.share * _BAR_WIDTH), int(usage.allocated > 0)), _BAR_WIDTH)
    filled = min(filled, _BAR_WIDTH - (usage.free > 0))
    return f"{'█' * filled}{'░' * (_BAR_WIDTH - filled)} {usage.share:4.0%}"


def format_amount(cls: str, amount: int) -> str:
    """An amount in a row that already names its class."""
    return describe_amount(cls, amount).removesuffix(f" {cls}").removesuffix(" disk")


def format_amounts(held: dict[str, int]) -> str:
    return ", ".join(describe_amount(cls, amount) for cls, amount in held.items())
