"""How the objects of one kind behave in the local cloud."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from typing import Any, ClassVar

from ...model.errors import CloudError
from ...model.fit import Placement
from ...placement.consumers import ConsumerInfo
from ..contract import CloudObject, Fields
from ..discovery import load_service
from ..kinds import ObjectKind, describe, in_use_error, require_kind
from .objects import ObjectStore
from .sealing import OUTLINE

PROJECT = "local"
_simulators: dict[str, type["Simulator"]] = {}


def own_project(store: ObjectStore) -> str:
    """Return the id of the project that the user works in."""
    return str(store.settings.get("project", PROJECT))


def _ids_at(value: Any, path: str) -> list[str]:
    """List the ids at a dotted path of an object, through any lists on the way."""
    if isinstance(value, list):
        return [id for entry in value for id in _ids_at(entry, path)]
    name, _, rest = path.partition(".")
    return (_ids_at(value.get(name), rest) if name else [value]) if value else []


def _refers_to(holder: CloudObject, paths: Iterable[str], id: str) -> bool:
    """Say whether `holder` has this id at one of the dotted paths.

    If its fields are encrypted and cannot be read, assume that it does.
    """
    return any(holder.get(OUTLINE) or id in _ids_at(holder, path) for path in paths)


class Simulator:
    """Stores the fields that it is given, and enforces what the `ObjectKind` declares.

    A subclass adds a service's other rules, and names its kind: `class X(Simulator, kind=...)`.
    Its method `do_NAME` carries out the action NAME. Every method refuses with `CloudError`.
    """

    kind: ClassVar[ObjectKind]
    # Further default fields, beside the kind's own.
    defaults: Fields = {}
    # The kinds whose objects block a delete once `store.link` has tied them to this one.
    held_by: tuple[str, ...] = ()
    # The actions that also run on a stand-in of `--rehearse`. Any other does nothing there.
    actions_on_assumed: tuple[str, ...] = ()

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = require_kind(kind)
            _simulators[cls.kind.key] = cls

    def choose_id(self, store: ObjectStore, fields: Fields) -> str | None:
        """Return the id for a new object, or None for a random one."""
        api = self.kind.api
        if api.href_ids:
            return f"https://{self.kind.service}.invalid{api.path}/{store.new_id()}"
        return self.kind.singleton_id(fields[api.owner_field]) if api.owner_field else None

    def find_by_other_name(self, store: ObjectStore, text: str) -> list[CloudObject]:
        """Return the objects that a text stands for, if it is neither an id nor a name."""
        return []

    def add(
        self,
        store: ObjectStore,
        fields: Fields,
        token: str | None = None,
        placement: Placement | None = None,
    ) -> CloudObject:
        """Create and store an object. `placement` is where the preview expects it to go."""
        complete = deepcopy({**self.kind.defaults, **self.defaults, **fields})
        item = store.add(self.kind.key, complete, token, bool(fields.get("declared")))
        self.create(store, item)
        self.allocate(store, item, placement)
        store.save(item)
        return item

    def remove(self, store: ObjectStore, item: CloudObject) -> None:
        """Delete an object and those that go with it, unless something else uses it."""
        blockers = []
        for holder in store.holders_of(item["id"]):
            kind = require_kind(holder["kind"])
            same_service = kind.service == self.kind.service
            enforced = kind.references.keys() - kind.weak if same_service else ()
            if _refers_to(holder, kind.deleted_with, item["id"]):
                simulator_for(kind.key).remove(store, holder)
            elif kind.key in self.held_by or _refers_to(holder, enforced, item["id"]):
                blockers.append(holder)
        if blockers:
            raise in_use_error(item, sorted(blockers, key=lambda holder: holder["kind"]))
        self.delete(store, item)
        store.remove(item)

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        """Complete the new `item` in place: check its references, and charge its quota."""
        self._link_references(store, item, item)
        if self.kind.quota:
            store.charge(item, **{self.kind.quota: 1})

    def allocate(self, store: ObjectStore, item: CloudObject, where: Placement | None) -> None:
        """Claim capacity for the new `item`. This is called after `create`.

        `where` is the placement that the preview expects, if any.
        """

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        """Change `item` in place. The caller stores it."""
        item.update(fields)
        self._link_references(store, item, fields)

    def _link_references(self, store: ObjectStore, item: CloudObject, given: Fields) -> None:
        """Check the references in the `given` fields, and link `item` to all that it uses."""
        kind = self.kind
        used = [(path, id) for path in kind.references for id in _ids_at(item, path)]
        taken = [id for path, id in used if path in kind.exclusive]
        for path, id in used:
            other = require_kind(kind.references[path])
            on_trust = (store.rehearsing or not other.simulated) and not store.get(other.key, id)
            if on_trust or path.partition(".")[0] not in given:
                continue
            target = store.require(other.key, id)
            if path in kind.exclusive:
                users = store.users_of(kind.key, id)
                others = [u for u in users if u["id"] != item["id"]]
                others = [user for user in others if _refers_to(user, kind.exclusive, id)]
                if others or taken.count(id) > 1:
                    raise in_use_error(target, others or [item])
        if kind.references:
            store.link(item, [id for _, id in used])

    def act(self, store: ObjectStore, item: CloudObject, action: str, arguments: Fields) -> None:
        """Carry out an action on `item`, in place."""
        if handler := getattr(self, f"do_{action}", None):
            handler(store, item, **arguments)
        elif name := self.kind.collection_of(action):
            kept = [entry for entry in item.get(name, ()) if entry not in arguments[name]]
            added = arguments[name] if action == self.kind.collections[name].add else ()
            self.update(store, item, {name: [*kept, *added]})
        else:
            raise CloudError(f"the local cloud cannot {action} {describe(item)}")

    def do_reset(self, store: ObjectStore, item: CloudObject, names: list[str]) -> None:
        """Give some fields of a singleton their defaults. Once it has no others, it is dropped."""
        for name in names:
            item.pop(name, None)
        self.update(store, item, {})
        if item.keys() <= {"id", "name", "kind", "ready_at", self.kind.api.owner_field}:
            self.remove(store, item)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        """Free what `item` holds before it is removed, or refuse."""

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        """Return the fields that are computed from other objects at each read."""
        return {}

    def consumers(self, store: ObjectStore) -> Iterable[ConsumerInfo]:
        """List the objects of this kind that hold allocations."""
        return ()

    def after_migration(
        self, store: ObjectStore, item: CloudObject, host: str | None, cells: Iterable[int]
    ) -> None:
        """Store that the allocation of `item` is now on another host or cell, or on none."""

    def after_fleet_change(self, store: ObjectStore) -> None:
        """Redo this kind's effects on the fleet after a cloud file has replaced the fleet.

        For example, aggregates put their hosts back in their zones.
        """


class NameKeyedSimulator(Simulator):
    """Simulates a kind that is known by its name alone. The id is a digest of the name."""

    def choose_id(self, store: ObjectStore, fields: Fields) -> str | None:
        return store.id_for_name(self.kind.key, str(fields["name"]))

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)
        super().create(store, item)


@cache
def simulator_for(kind: str) -> Simulator:
    """Return the service's simulator for a kind or, if it has none, the generic one."""
    declared = require_kind(kind)
    load_service(declared.service, "simulator")
    if declared.key not in _simulators:
        type(kind, (Simulator,), {}, kind=kind)  # A subclass registers itself.
    return _simulators[declared.key]()
