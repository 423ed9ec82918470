"""A model of Placement's providers and allocations, and of how Nova fits servers on them."""

from .fitting import Guest as Guest
from .fitting import HostFit as HostFit
from .fitting import Policy as Policy
from .flavors import Flavor as Flavor
from .flavors import check_flavor as check_flavor
from .flavors import unmodelled_specs as unmodelled_specs
from .fleet import Fleet as Fleet
from .fleet import host_and_cells as host_and_cells
from .fleet import zones as zones
from .packing import could_pack as could_pack
from .providers import Allocation as Allocation
from .providers import Inventory as Inventory
from .providers import Provider as Provider
from .providers import describe_amount as describe_amount
from .providers import describe_amounts as describe_amounts
from .rejections import NoHost as NoHost
from .scheduler import Scheduler as Scheduler
