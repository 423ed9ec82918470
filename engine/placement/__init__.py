"""A model of Placement's providers and allocations, and of how Nova fits servers on them.

Import the scheduler from its own modules, so that code which needs only the model does not load it.
"""

from ..model.cpu_sets import CpuMask as CpuMask
from ..model.cpu_sets import cpu_mask as cpu_mask
from ..model.cpu_sets import cpu_numbers as cpu_numbers
from ..model.cpu_sets import format_cpus as format_cpus
from ..model.cpu_sets import parse_cpu_set as parse_cpu_set
from .cells import Cell as Cell
from .cells import CellClaim as CellClaim
from .cells import CellState as CellState
from .cells import CellUsage as CellUsage
from .cells import HostClaim as HostClaim
from .cells import PagePool as PagePool
from .devices import GuestPort as GuestPort
from .flavors import Flavor as Flavor
from .fleet import Fleet as Fleet
from .fleet import host_and_cells as host_and_cells
from .fleet import zones as zones
from .guests import Guest as Guest
from .guests import check_guest as check_guest
from .guests import same_topology as same_topology
from .guests import scheduling_properties as scheduling_properties
from .guests import wants_cells as wants_cells
from .hosts import DeviceAlias as DeviceAlias
from .hosts import DevicePool as DevicePool
from .hosts import HostFacts as HostFacts
from .hosts import SchedulerConfig as SchedulerConfig
from .provider_fit import Policy as Policy
from .providers import Allocation as Allocation
from .providers import Inventory as Inventory
from .providers import Provider as Provider
from .providers import describe_amount as describe_amount
from .providers import describe_amounts as describe_amounts
from .requests import check_flavor as check_flavor
