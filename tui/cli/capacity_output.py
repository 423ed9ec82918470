"""The options and helpers that the capacity commands share."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from stackview.engine import Detail, FleetView, claim_document, describe_amount

from .options import combine_options, open_engine
from .output import format_time, print_line, warn

fleet_option = click.option(
    "--fleet",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read a fleet or cloud file instead of the cloud.",
)
zone_option = click.option(
    "--zone", metavar="NAME", help="Look only at the hosts of this availability zone."
)
guest_options = combine_options(
    click.option("--image", metavar="NAME", help="The image that the servers boot."),
    click.option(
        "--port",
        "ports",
        multiple=True,
        metavar="NETWORK[:VNIC_TYPE]",
        help="A port that each server has, such as core:direct. Repeatable.",
    ),
)


def open_view(
    fleet: Path | None, detail: Detail = "consumers", focus: str | None = None
) -> FleetView:
    """Return a view of the fleet file if given, or else of the cloud, and print its warnings.

    `detail` and `focus` say how much of a real cloud to read, as in `Capacity.view`.
    """
    capacity = open_engine().capacity
    view = (capacity if fleet is None else capacity.for_file(fleet)).view(detail, focus)
    warn(view.warnings)
    return view


def print_source(view: FleetView) -> None:
    """Print where a view's figures come from, and when they were read."""
    print_line(f"{view.source}, as of {format_time(view.read_at)}")


def with_readable_claim(answer: Any) -> dict[str, Any]:
    """Return an answer's fields for JSON, with its `claim` as a fleet file has it."""
    return asdict(answer) | {"claim": answer.claim and claim_document(answer.claim)}


def format_amount(cls: str, amount: int) -> str:
    """Format an amount for a row that already names its resource class."""
    return describe_amount(cls, amount, named=False)
