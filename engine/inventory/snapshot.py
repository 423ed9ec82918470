"""The inventory: one snapshot of a project's objects."""

import time
from collections.abc import Mapping, Sequence

from .items import InventoryItem
from .owners import ObjectOwner, OwnerFinder


class ProjectInventory:
    """The objects of some kinds, as they were when they were listed."""

    def __init__(
        self,
        items: Sequence[InventoryItem],
        unread: Mapping[str, str],
        began: float,
        owners: OwnerFinder,
    ) -> None:
        """Index the objects. `began` is when the first listing started, by `time.monotonic`."""
        self.items = items
        # By kind: why its objects could not be read.
        self.unread = unread
        self._began, self._owners = began, owners
        self._by_id = {item.fields["id"]: item for item in items}
        self._users: dict[str, list[InventoryItem]] = {}
        for item in items:
            for id in item.links:
                self._users.setdefault(id, []).append(item)

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self._began

    def get(self, id: str) -> InventoryItem | None:
        return self._by_id.get(id)

    def users_of(self, id: str, kind: str | None = None) -> list[InventoryItem]:
        """Return the objects that use the one with this id, or only those of one kind."""
        return [user for user in self._users.get(id, ()) if kind in (None, user.kind)]

    def owner(self, id: str) -> ObjectOwner | None:
        """Return the resource that has this object, or None if no stack does.

        The first question about an object that none of stackview's stacks has reads Heat's stacks.
        """
        return self._owners.find(id)
