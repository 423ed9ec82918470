"""The state: stacks, resources, plans, the journal and leases, in SQLite or PostgreSQL.

Each name is imported when it is first used, so that listing the stacks needs no SQLAlchemy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .database import open_database as open_database
    from .fencing import fence_cloud as fence_cloud
    from .operator_name import current_operator as current_operator
    from .rows import OperationRow as OperationRow
    from .rows import StackRow as StackRow
    from .rows import to_datetime as to_datetime
    from .store import Store as Store
    from .writer import Writer as Writer
    from .writer import busy_error as busy_error

_NAMES = {
    "database": "open_database",
    "fencing": "fence_cloud",
    "operator_name": "current_operator",
    "rows": "OperationRow StackRow to_datetime",
    "store": "Store",
    "writer": "Writer busy_error",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
