"""A model of Placement's providers and allocations, and of how Nova fits servers on them."""

from .fitting import Guest, HostFit, Policy
from .flavors import Flavor, check_flavor, unmodelled_specs
from .fleet import Fleet, host_and_cells, zones
from .packing import could_pack
from .providers import Allocation, Inventory, Provider, describe_amount, describe_amounts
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
    "describe_amounts",
    "host_and_cells",
    "unmodelled_specs",
    "zones",
]
