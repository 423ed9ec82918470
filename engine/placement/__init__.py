"""Capacity as OpenStack Placement models it, and the answers that Placement cannot give."""

from collections.abc import Callable, Sequence

from ..model.errors import Location
from ..model.values import Value
from .fitting import Guest, HostFit, Policy
from .flavors import Flavor, check_flavor, unmodelled_specs
from .fleet import Fleet, host_and_cells, zones
from .packing import could_pack
from .providers import Allocation, Inventory, Provider, describe_amount
from .rejections import NoHost
from .scheduler import Scheduler

__all__ = [
    "Allocation",
    "Flavor",
    "Fleet",
    "Guest",
    "HostFit",
    "Inventory",
    "NoHost",
    "Policy",
    "Provider",
    "Scheduler",
    "check_flavor",
    "could_pack",
    "describe_amount",
    "host_and_cells",
    "read_fleet",
    "unmodelled_specs",
    "zones",
]


def read_fleet(document: Value, locate: Callable[[Sequence[object]], Location]) -> Fleet:
    """The `providers` and `allocations` of a parsed file. `InvalidInput` lists every error."""
    from . import fleet_file  # pydantic is slow to import

    return fleet_file.read_fleet(document, locate)
