"""The state: stacks, resources, plans, the journal and leases, in SQLite or PostgreSQL."""

from .fencing import fence_cloud
from .rows import OperationRow, StackRow
from .store import Store, to_datetime
from .writer import Writer, busy_error, current_operator

__all__ = [
    "OperationRow",
    "StackRow",
    "Store",
    "Writer",
    "busy_error",
    "current_operator",
    "fence_cloud",
    "to_datetime",
]
