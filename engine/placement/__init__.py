"""Capacity as OpenStack Placement models it, and the answers that Placement cannot give."""

from collections.abc import Callable, Sequence

from ..model.errors import Location
from ..model.values import Value
from .fitting import Guest, Placed, Policy
from .flavors import Flavor, check_flavor, unmodelled_specs
from .fleet import Fleet, whereabouts, zones
from .misses import NoHost
from .packing import could_pack
from .providers import Allocation, Inventory, Provider, describe_amount
from .scheduler import Scheduler

__all__ = [
    "Allocation",
    "Flavor",
    "Fleet",
    "Guest",
    "Inventory",
    "NoHost",
    "Placed",
    "Policy",
    "Provider",
    "Scheduler",
    "check_flavor",
    "could_pack",
    "describe_amount",
    "read_fleet",
    "unmodelled_specs",
    "whereabouts",
    "zones",
]


def read_fleet(document: Value, locate: Callable[[Sequence[object]], Location]) -> Fleet:
    """The `providers` and `allocations` of a parsed file. `InvalidInput` lists every error."""
    from . import fleet_file  # pydantic is slow to import

    return fleet_file.read_fleet(document, locate)
