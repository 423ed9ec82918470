"""The state: stacks, resources, plans, the journal and leases, in SQLite or PostgreSQL."""

from .fencing import fence_cloud as fence_cloud
from .rows import OperationRow as OperationRow
from .rows import StackRow as StackRow
from .store import Store as Store
from .store import to_datetime as to_datetime
from .writer import Writer as Writer
from .writer import busy_error as busy_error
from .writer import current_operator as current_operator
