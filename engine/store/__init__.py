"""What is remembered: stacks, resources, plans, the journal and leases."""

from .fenced import fenced
from .rows import OperationRow, StackRow
from .store import Store, moment
from .writer import Writer, busy, operator

__all__ = ["OperationRow", "StackRow", "Store", "Writer", "busy", "fenced", "moment", "operator"]
