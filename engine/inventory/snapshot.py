"""The inventory: one snapshot of a project's objects."""

import time
from collections.abc import Collection, Mapping, Sequence

from ..clouds.kinds import kind_key
from .items import InventoryItem


class ProjectInventory:
    """The objects of some kinds, as they were when they were listed."""

    def __init__(
        self,
        items: Sequence[InventoryItem],
        unread: Mapping[str, str],
        began: float,
        forbidden: Collection[str] = (),
    ) -> None:
        """Index the objects. `began` is when the first listing started, by `time.monotonic`."""
        self.items = items
        # By kind: why its objects could not be read.
        self.unread = unread
        # Those of the unread kinds that the user may not list.
        self.forbidden = forbidden
        self._began = began
        self._by_id: dict[str, InventoryItem] = {}
        # By kind and id: the objects whose id an earlier object of another kind has too.
        self._sharing_id: dict[tuple[str, str], InventoryItem] = {}
        self._users: dict[str, list[InventoryItem]] = {}
        for item in items:
            if self._by_id.setdefault(item.fields["id"], item) is not item:
                self._sharing_id[item.key] = item
            for id in item.links:
                self._users.setdefault(id, []).append(item)

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self._began

    def get(self, id: str, kind: str | None = None) -> InventoryItem | None:
        """Return the object with this id, or None.

        Give its `kind` unless the id is a UUID: a flavor and an aggregate may both be `1`.
        """
        item = self._by_id.get(id)
        if item and kind and item.kind != kind_key(kind):
            return self._sharing_id.get((kind_key(kind), id))
        return item

    def users_of(self, id: str, kind: str | None = None) -> list[InventoryItem]:
        """Return the objects that use the one with this id, or only those of one kind."""
        return [user for user in self._users.get(id, ()) if kind in (None, user.kind)]
