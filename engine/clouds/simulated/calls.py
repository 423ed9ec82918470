"""The calls of the `Cloud` contract that the local cloud and a copy of any cloud answer alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager

from ...model.fit import Placement
from ...placement import zones
from ..assumptions import assumed_id
from ..contract import ASSUMED, CloudObject, Fields
from ..kinds import find_kind, kind_key, only_match
from .objects import ObjectStore
from .sealing import OUTLINE
from .simulator import own_project, simulator_for

_ZONE = "availability_zone"
_RESERVED = ("id", "declared", ASSUMED, OUTLINE)


class SimulatedCloud(ABC):
    """Hands each call to its kind's simulator, within one transaction of an `ObjectStore`."""

    simulated = True
    poll_seconds = 0.1

    @abstractmethod
    def _read(self) -> AbstractContextManager[ObjectStore]: ...

    @abstractmethod
    def _write(
        self, call: str, kind: str, id: str | None, name: str = ""
    ) -> AbstractContextManager[ObjectStore]:
        """Open the transaction for a call that changes something."""

    @property
    def project_id(self) -> str:
        with self._read() as store:
            return own_project(store)

    @property
    def is_admin(self) -> bool:
        with self._read() as store:
            return store.is_admin

    def unavailable_reason(self, kind: str) -> str | None:
        return None

    def supports_tokens(self, kind: str) -> bool:
        return True

    def max_description_length(self, kind: str) -> int | None:
        return None

    def read(self, kind: str, id: str) -> CloudObject | None:
        with self._read() as store:
            item = store.get(kind, id)
            return item and public_view(store, item)

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        with self._read() as store:
            if kind_key(kind) in ("host", _ZONE) and _in_fleet(store, kind_key(kind), name_or_id):
                return {"id": name_or_id, "name": name_or_id}
            item = store.get(kind, name_or_id)
            item = item or only_match(store.find_by_name(kind, name_or_id), kind, name_or_id)
            if not item and find_kind(kind):
                others = simulator_for(kind).find_by_other_name(store, name_or_id)
                item = only_match(others, kind, name_or_id)
            if not item and store.rehearsing:
                return store.require(kind, assumed_id(kind, name_or_id))
            return item and public_view(store, item)

    def find(self, kind: str, token: str) -> CloudObject | None:
        with self._read() as store:
            item = store.find_by_token(kind, token)
            return item and public_view(store, item)

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        with self._read() as store:
            if kind_key(kind) == "host":
                hosts = fleet.layout.hosts if (fleet := store.fleet()) else ()
                return [{"id": name, "name": name} for name in hosts]
            target = next((value for key, value in fields.items() if key.endswith("_id")), None)
            items = store.users_of(kind, target) if target else store.all(kind)
            return [public_view(store, item) for item in items if fields.items() <= item.items()]

    def create(
        self, kind: str, fields: Fields, token: str, placement: Placement | None = None
    ) -> CloudObject:
        simulator = simulator_for(kind)
        with self._write("create", kind, None, fields.get("name", "")) as store:
            given = {key: value for key, value in fields.items() if key not in _RESERVED}
            if id := simulator.choose_id(store, fields):
                given["id"] = id
                if simulator.kind.api.owner_field and (item := store.get(kind, id)):
                    simulator.update(store, item, given)
                    store.save(item)
                    return public_view(store, item)
            zone = given.get(_ZONE) if simulator.kind.key in ("server", "volume") else None
            if zone and store.rehearsing and not _in_fleet(store, _ZONE, zone):
                given["zone_assumed"] = True
            return public_view(store, simulator.add(store, given, token, placement))

    def update(self, kind: str, id: str, fields: Fields) -> CloudObject:
        with self._write("update", kind, id) as store:
            item = store.require(kind, id)
            if not item.get(ASSUMED):
                simulator_for(kind).update(store, item, fields)
                store.save(item)
            return public_view(store, item)

    def act(self, kind: str, id: str, action: str, arguments: Fields) -> None:
        with self._write(action, kind, id) as store:
            item = store.require(kind, id)
            if not item.get(ASSUMED) or action in simulator_for(kind).actions_on_assumed:
                simulator_for(kind).act(store, item, action, arguments)
                store.save(item)

    def delete(self, kind: str, id: str) -> None:
        with self._write("delete", kind, id) as store:
            item = store.get(kind, id)
            if item and not item.get(ASSUMED):
                simulator_for(kind).remove(store, item)

    def outside_claims(self, stack_id: str) -> Callable[[str], str | None]:
        return lambda id: None

    def zones(self) -> list[str]:
        with self._read() as store:
            return zones(fleet) if (fleet := store.fleet()) else []


def _in_fleet(store: ObjectStore, kind: str, name: str) -> bool:
    """Say whether the fleet has this host or zone. A zone may name a host too, as `zone:host`.

    A copy that has no fleet takes any name to exist.
    """
    if (fleet := store.fleet()) is None:
        return True
    if kind == "host":
        return name in fleet.layout.hosts
    named = {provider.zone for provider in fleet.providers.values()}
    return name.partition(":")[0] in {"", *named, *zones(fleet)}


def public_view(store: ObjectStore, item: CloudObject) -> CloudObject:
    """Return a stored object as an API would show it, with its derived fields and its status."""
    if item.get(ASSUMED) or item.get(OUTLINE):
        return item
    simulator = simulator_for(item["kind"])
    view = {**item, **simulator.derived_fields(store, item)}
    view.pop("ready_at", None)
    if store.is_building(item):
        view[simulator.kind.status.field] = simulator.kind.status.pending[0]
    return view
