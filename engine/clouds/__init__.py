"""The `Cloud` contract, and the names that a service needs to declare its kinds of object."""

from .contract import ASSUMED, ZONE, CapacitySnapshot, Cloud, CloudObject, Fields, ObjectBusy, Quota
from .kinds import NO_STATUS, AddRemove, ObjectKind, Rest, Status, describe, in_use_error
from .marks import MARK_KEY, InDescription, InMap, InTags

__all__ = [
    "ASSUMED", "MARK_KEY", "NO_STATUS", "ZONE", "AddRemove", "CapacitySnapshot", "Cloud",
    "CloudObject", "Fields", "InDescription", "InMap", "InTags", "ObjectBusy", "ObjectKind",
    "Quota", "Rest", "Status", "describe", "in_use_error",
]  # fmt: skip
