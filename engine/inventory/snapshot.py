"""The inventory: one snapshot of a project's objects."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..clouds import CloudObject


@dataclass(frozen=True, slots=True)
class InventoryItem:
    """One object of the project, or one that another project shares with it."""

    # The kind's stored name, such as `port`.
    kind: str
    id: str
    # It is masked if a secret was used to name the object.
    name: str
    # Its IP addresses, MAC address or range.
    addresses: tuple[str, ...]
    # The ids of the objects that it uses.
    references: tuple[str, ...]
    # Whether it belongs to another project.
    foreign: bool
    # The digest of the token of the step that made it, if stackview did.
    mark: str | None
    # The object as the cloud shows it. Nothing in it is masked, so it must never be shown.
    fields: CloudObject = field(repr=False)


@dataclass(frozen=True, slots=True)
class ObjectOwner:
    """The resource that an object belongs to."""

    stack: str
    resource: str
    in_heat: bool = False

    def __str__(self) -> str:
        whose = "Heat's stack" if self.in_heat else "stack"
        return f"{self.resource} of {whose} '{self.stack}'"


class ProjectInventory:
    """The objects of some kinds, as they were when they were listed."""

    def __init__(
        self,
        by_kind: Mapping[str, Sequence[InventoryItem]],
        unread: Mapping[str, str],
        began: float,
        find_owner: Callable[[str], ObjectOwner | None],
    ) -> None:
        """Index the objects. `began` is when the first listing started, by `time.monotonic`."""
        self.by_kind = by_kind
        # By kind: why it could not be listed.
        self.unread = unread
        self._began, self._find_owner = began, find_owner
        self._by_id = {item.id: item for items in by_kind.values() for item in items}
        self._users: dict[str, list[InventoryItem]] = {}
        for item in self._by_id.values():
            for id in item.references:
                self._users.setdefault(id, []).append(item)

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self._began

    def get(self, id: str) -> InventoryItem | None:
        return self._by_id.get(id)

    def all(self, kind: str) -> Iterable[InventoryItem]:
        """Return the objects of a kind. There are none if the kind was not read."""
        return self.by_kind.get(kind, ())

    def users_of(self, id: str, kind: str | None = None) -> list[InventoryItem]:
        """Return the objects that use the one with this id, or only those of one kind."""
        return [user for user in self._users.get(id, ()) if kind in (None, user.kind)]

    def owner(self, id: str) -> ObjectOwner | None:
        """Return the resource that has this object, or None if no stack does.

        The first question about an object that none of stackview's stacks has reads Heat's stacks.
        """
        return self._find_owner(id)
