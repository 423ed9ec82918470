"""Stand-ins for the objects, such as images, that `--rehearse` assumes to exist.

The id of a stand-in holds its kind and its name, so nothing is stored.
"""

from .contract import ASSUMED, CloudObject
from .kinds import find_kind, kind_key

_PREFIX = "assumed:"


def assumed_id(kind: str, name: str) -> str:
    """Return the id of the object that a rehearsal assumes for a name."""
    prefix = f"{_PREFIX}{kind_key(kind)}:"
    return name if name.startswith(prefix) else prefix + name


def assumed_object(kind: str, id: str) -> CloudObject | None:
    """Return the assumed object with this id, or None if the id is an ordinary one."""
    name = id.removeprefix(assumed_id(kind, ""))
    if name == id:
        return None
    item = {"id": id, "kind": kind_key(kind), "name": name, "status": "ACTIVE", ASSUMED: True}
    declared = find_kind(kind)
    return item | declared.assumed(name) if declared else item
