"""What an import knows of a project: its inventory, its stacks, and the objects that are chosen."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from ..clouds import Cloud, CloudObject
from ..clouds.kinds import noun_of
from ..inventory.items import InventoryItem, ItemKey
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from ..model.errors import CloudError, Refused
from ..model.values import Value
from ..resources.registry import TypeRegistry
from ..resources.step import Existing
from .claims import Holder, StackClaims
from .drafts import ObjectRef


class _ResourceOfAnyStack(Protocol):
    @property
    def owner(self) -> ObjectOwner: ...
    @property
    def is_link(self) -> bool: ...
    @property
    def mentioned_ids(self) -> Iterable[str]: ...


class _PartIndex(Protocol):
    wholes: dict[ItemKey, InventoryItem]


class _MaskedObject(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def addresses(self) -> tuple[str, ...]: ...


class OwnedInventory(Protocol):
    """What an import needs of a `ProjectSnapshot`, which is made in a higher layer."""

    inventory: ProjectInventory
    owners_unread: Mapping[str, str]

    @property
    def resources(self) -> Sequence[_ResourceOfAnyStack]: ...
    @property
    def ownership(self) -> _PartIndex: ...
    @property
    def unread(self) -> Mapping[str, str]: ...
    def owner(self, kind: str, id: str) -> ObjectOwner | None: ...
    def shown(self, item: InventoryItem) -> _MaskedObject: ...


def ref_to(item: InventoryItem) -> ObjectRef:
    return ObjectRef(item.kind, item.fields["id"])


def describe_item(item: InventoryItem) -> str:
    """Return the words that name an object in a message."""
    noun = noun_of(item.kind)
    return (
        f"{noun} '{item.name}' ({item.id})"
        if item.name not in ("", item.id)
        else f"{noun} {item.id}"
    )


def selector_of(item: InventoryItem) -> str:
    return f"{item.kind}/{item.fields['id']}"


class ProjectView:
    """Answers the questions of the importers. Its cloud can only be read."""

    def __init__(
        self,
        cloud: Cloud,
        snapshot: OwnedInventory,
        types: TypeRegistry,
        claims: StackClaims,
        stack_id: str,
    ) -> None:
        """Raises `Refused` if it is not known which objects belong to Heat's stacks."""
        for what, why in snapshot.owners_unread.items():
            raise Refused(f"an object may belong to {what}, which could not be read: {why}")
        self.cloud, self.snapshot, self.types, self.claims = cloud, snapshot, types, claims
        self._stack_id, self.inventory = stack_id, snapshot.inventory
        self.items = {ref_to(item): self._masked(item) for item in self.inventory.items}
        # The objects to take, and those of them that the operator asked for one by one.
        self.chosen: dict[ObjectRef, InventoryItem] = {}
        self.named: set[ObjectRef] = set()
        for holder in claims.unfinished:
            self._claim_by_token(holder)

    def _masked(self, item: InventoryItem) -> InventoryItem:
        """Mask a name or an id that only the object's owner, such as Heat, knows to be secret."""
        shown = self.snapshot.shown(item)
        is_same = (shown.id, shown.name) == (item.id, item.name)
        return item if is_same else replace(item, id=shown.id, name=shown.name)

    def _claim_by_token(self, holder: Holder) -> None:
        """Find the objects that a step has made, but has not recorded."""
        record, kind = holder.record, self.types.get(holder.record.type)
        parts = (name for name, id in record.data.get("parts", {}).items() if not id)
        wanted = [("port", f"{record.token}-{name}") for name in parts]
        if kind and kind.kind and not (kind.is_link or record.id):
            wanted.append((kind.kind, record.token))
        for cloud_kind, token in wanted:
            with suppress(CloudError):
                if found := self.cloud.find(cloud_kind, token):
                    self.claims.add((cloud_kind, found["id"]), holder)

    def get(self, kind: str, id: Value) -> InventoryItem | None:
        return self.items.get(ObjectRef(kind, id))

    def users(self, id: str, kind: str) -> list[InventoryItem]:
        """Return the objects of a kind that use this one. Raises `Refused` if they are unread."""
        if why := self.inventory.unread.get(kind):
            raise Refused(f"the {noun_of(kind)}s cannot be read: {why}")
        return self.inventory.users_of(id, kind)

    def read(self, item: InventoryItem) -> CloudObject:
        """Return an object with all its fields, as it is now."""
        if found := self.cloud.read(item.kind, item.fields["id"]):
            return found
        raise Refused(f"{describe_item(item)} no longer exists")

    def look_up(self, ref: ObjectRef) -> CloudObject | None:
        """Return the object that a reference names, or None if it is gone or out of sight."""
        if item := self.items.get(ref):
            return item.fields
        with suppress(CloudError):
            return self.cloud.lookup(ref.kind, ref.id)
        return None

    def is_chosen(self, kind: str, id: Value) -> bool:
        return ObjectRef(kind, id) in self.chosen

    def take_along(self, item: InventoryItem) -> None:
        """Choose an object without which a chosen one cannot be described, unless it is owned."""
        if not (item.foreign or self.owner(ref_to(item))):
            self.chosen.setdefault(ref_to(item), item)

    def holder(self, ref: ObjectRef) -> Holder | None:
        """Return the resource of one of stackview's stacks that has an object."""
        return self.claims.holder(ref.kind, ref.id)

    def heat_owner(self, ref: ObjectRef) -> str | None:
        found = self.snapshot.owner(ref.kind, ref.id)
        return str(found) if found and found.in_heat else None

    def is_heats_link(self, ends: Iterable[ObjectRef]) -> bool:
        """Say whether a link of Heat's names these objects, or some of them, and no other."""
        ids = {end.id for end in ends}
        return any(named and named <= ids for named in self._heat_links)

    @cached_property
    def _heat_links(self) -> list[set[str]]:
        links = (one for one in self.snapshot.resources if one.is_link and one.owner.in_heat)
        return [{id for id in link.mentioned_ids if self.inventory.get(id)} for link in links]

    def owner(self, ref: ObjectRef) -> str | None:
        """Return the words that name the resource which has an object, or None if none has."""
        if holder := self.holder(ref):
            return str(holder)
        found = self.snapshot.owner(ref.kind, ref.id)
        # A rule that was added by hand to the group of one of our stacks is not that stack's.
        if found is None or (ref.kind == "security_group_rule" and not found.in_heat):
            return None
        return f"a part of {found}" if found.is_part else str(found)

    def other_owner(self, ref: ObjectRef) -> str | None:
        """Return the `owner`, unless that is in the stack which is imported into."""
        holder = self.holder(ref)
        return None if holder and holder.stack.id == self._stack_id else self.owner(ref)

    def existing(self, id: str | None, properties: Mapping[str, Value]) -> Existing:
        """Return a resource that has no record, so that a type's methods can be asked about it."""
        return Existing(
            stack="", path="", token="", id=id, properties={**properties}, data={}, cloud=self.cloud
        )
