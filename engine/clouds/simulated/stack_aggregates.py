"""Adds to the local cloud's fleet the host aggregates that stacks have made.

Their metadata may hold secrets, so it stays with their objects and out of the stored fleet.
"""

from collections.abc import Container, Iterable

from ...placement import Fleet
from ...placement.fleet_additions import Aggregate, with_aggregates
from ..contract import CloudObject
from .sealing import OUTLINE


def with_stack_aggregates(
    fleet: Fleet, aggregates: Iterable[CloudObject], hidden: Container[str] = ()
) -> Fleet:
    """Return the fleet with these aggregates. Those with `hidden` ids count as not known."""
    found: dict[str, Aggregate | None] = {}
    for item in aggregates:
        if item.get(OUTLINE) or (item["id"] in hidden and item["metadata"]):
            found[item["id"]] = None
        else:
            found[item["name"]] = Aggregate(frozenset(item["hosts"]), item["metadata"])
    return with_aggregates(fleet, found)
