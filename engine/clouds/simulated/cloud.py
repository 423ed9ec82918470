"""The local cloud, behind the `Cloud` contract."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Protocol
from urllib.parse import quote

from sqlalchemy import Connection

from ...model.cloud_binding import LOCAL
from ...model.errors import CloudError
from ...model.log import log_call
from ...model.plan import Allocation, Placement
from ...model.values import MASK
from ...placement import Flavor, zones
from ...placement.consumers import ConsumerInfo, declared_consumer
from ...placement.server_requests import parse_flavor
from ..assumptions import assumed_id
from ..contract import ASSUMED, CapacitySnapshot, CloudObject, Fields, Quota
from ..kinds import display_name, kind_key, only_match
from .faults import take_fault
from .ledger import AllocationLedger
from .objects import ObjectStore
from .sealing import OUTLINE
from .simulator import simulator_for

if TYPE_CHECKING:
    from .cloud_file import CloudFile

_ZONE = "availability_zone"
_RESERVED = ("id", "declared", ASSUMED, OUTLINE)

Writing = Callable[[], AbstractContextManager[Connection]]


class Transactions(Protocol):
    """Opens transactions on the database in which the local cloud lives."""

    def reading(self) -> AbstractContextManager[Connection]: ...

    def writing(self) -> AbstractContextManager[Connection]:
        """Open a transaction that excludes all other writers, across threads and processes."""


class LocalCloud:
    """Implements `Cloud` on database tables, with one transaction for each call."""

    name = LOCAL
    simulated = True
    poll_seconds = 0.1

    def __init__(
        self, database: Transactions, secretly_named: Callable[[], set[str]] = set
    ) -> None:
        self._secretly_named = secretly_named
        self.reading = database.reading
        # Looked up at each call, so that whatever watches the database's writes sees these too.
        self.writing: Writing = lambda: database.writing()
        self.ledger = AllocationLedger()
        self._rehearsing = False
        with self._read() as store:
            loaded = bool(store.settings)
        if not loaded:
            self.load(None)

    def for_rehearsal(self) -> "LocalCloud":
        view = copy(self)
        view._rehearsing = True
        return view

    def writing_through(self, writing: Writing) -> "LocalCloud":
        """Return a view of this cloud that opens its write transactions with `writing`."""
        view = copy(self)
        view.writing = writing
        return view

    @contextmanager
    def _read(self) -> Iterator[ObjectStore]:
        with self.reading() as connection:
            yield ObjectStore(connection, self.ledger)

    @contextmanager
    def _write(self, call: str, kind: str, id: str | None, name: str = "") -> Iterator[ObjectStore]:
        """Open the transaction for a call that changes something, log it, and apply any fault."""
        began, outcome = time.monotonic(), "failed"
        try:
            with self.writing() as connection:
                store = ObjectStore(connection, self.ledger)
                store.rehearsing = self._rehearsing
                if id and store.settings["faults"]:
                    name = (store.get(kind, id) or {}).get("name", "")
                failure = take_fault(store, call, kind, name)
                if not failure:
                    yield store
            # Raised after the commit, which counts the fault as used.
            if failure:
                raise CloudError(failure)
            outcome = "done"
        finally:
            address = f"local/{kind}/{quote(id, safe='')}" if id else f"local/{kind}"
            log_call(call, address, outcome, time.monotonic() - began)

    def load(self, cloud_file: "CloudFile | None", dry_run: bool = False) -> None:
        """Load a cloud file, or the built-in cloud if it is None, keeping all that stacks made."""
        from .loading import load_cloud_file

        with self.writing() as connection:
            load_cloud_file(ObjectStore(connection, self.ledger), cloud_file)
            if dry_run:
                connection.rollback()

    def unavailable_reason(self, kind: str) -> str | None:
        return None

    def supports_tokens(self, kind: str) -> bool:
        return True

    def max_description_length(self, kind: str) -> int | None:
        return None

    def read(self, kind: str, id: str) -> CloudObject | None:
        with self._read() as store:
            item = store.get(kind, id)
            return item and _public_view(store, item)

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        with self._read() as store:
            if kind_key(kind) in ("host", _ZONE) and _in_fleet(store, kind_key(kind), name_or_id):
                return {"id": name_or_id, "name": name_or_id}
            item = store.get(kind, name_or_id)
            item = item or only_match(store.find_by_name(kind, name_or_id), kind, name_or_id)
            if not item and self._rehearsing:
                return store.require(kind, assumed_id(kind, name_or_id))
            return item and _public_view(store, item)

    def find(self, kind: str, token: str) -> CloudObject | None:
        with self._read() as store:
            item = store.find_by_token(kind, token)
            return item and _public_view(store, item)

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        with self._read() as store:
            if kind_key(kind) == "host":
                hosts = self.ledger.snapshot(store.connection).layout.hosts
                return [{"id": name, "name": name} for name in hosts]
            target = next((value for key, value in fields.items() if key.endswith("_id")), None)
            items = store.users_of(kind, target) if target else store.all(kind)
            return [_public_view(store, item) for item in items if fields.items() <= item.items()]

    def create(
        self, kind: str, fields: Fields, token: str, placement: Placement | None = None
    ) -> CloudObject:
        simulator = simulator_for(kind)
        with self._write("create", kind, None, fields.get("name", "")) as store:
            given = {key: value for key, value in fields.items() if key not in _RESERVED}
            if id := simulator.choose_id(store, fields):
                given["id"] = id
            zone = given.get(_ZONE) if simulator.kind.key in ("server", "volume") else None
            if zone and self._rehearsing and not _in_fleet(store, _ZONE, zone):
                given["zone_assumed"] = True
            return _public_view(store, simulator.add(store, given, token, placement))

    def update(self, kind: str, id: str, fields: Fields) -> CloudObject:
        with self._write("update", kind, id) as store:
            item = store.require(kind, id)
            if not item.get(ASSUMED):
                simulator_for(kind).update(store, item, fields)
                store.save(item)
            return _public_view(store, item)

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

    def outside_claim(self, id: str, stack_id: str) -> str | None:
        return None

    def zones(self) -> list[str]:
        with self.reading() as connection:
            return zones(self.ledger.snapshot(connection))

    def allocation(self, id: str) -> Allocation:
        with self.reading() as connection:
            return dict(self.ledger.snapshot(connection).allocations.get(id, {}))

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        with self._read() as store:
            fleet = self.ledger.snapshot(store.connection)
            return CapacitySnapshot(fleet, store.settings["policy"], store.quotas())

    def capacity_revision(self) -> str:
        with self._read() as store:
            return f"{self.ledger.revision(store.connection)} {store.quotas()}"

    def inventory(self) -> list[tuple[str, str, str]]:
        """List the kind, id and name of everything that the cloud holds."""
        hidden = self._secretly_named()
        with self._read() as store:
            return [
                (display_name(kind), id, MASK if id in hidden else name)
                for kind, id, name in store.listing()
            ]

    def flavors(self) -> dict[str, Flavor]:
        return {item["name"]: parse_flavor(item) for item in self.search("flavor")}

    def policy(self) -> Literal["spread", "pack"]:
        with self._read() as store:
            return "pack" if store.settings["policy"] == "pack" else "spread"

    def quotas(self) -> dict[str, Quota]:
        with self._read() as store:
            return store.quotas()

    def consumers(self) -> dict[str, ConsumerInfo]:
        """Return, by id, everything that holds an allocation."""
        with self._read() as store:
            details = store.consumer_facts()
            found = {
                id: declared_consumer(id, details.get(id)) for id in store.settings["consumers"]
            }
            for kind in ("volume", "server"):
                found |= {each.id: each for each in simulator_for(kind).consumers(store)}
        for id in self._secretly_named() & found.keys():
            found[id] = replace(found[id], name=MASK)
        return found


def _in_fleet(store: ObjectStore, kind: str, name: str) -> bool:
    """Say whether the fleet has this host or zone. A zone may name a host too, as `zone:host`."""
    fleet = store.ledger.snapshot(store.connection)
    if kind == "host":
        return name in fleet.layout.hosts
    named = {provider.zone for provider in fleet.providers.values()}
    return name.partition(":")[0] in {"", *named, *zones(fleet)}


def _public_view(store: ObjectStore, item: CloudObject) -> CloudObject:
    """Return a stored object as an API would show it, with its derived fields and its status."""
    if item.get(ASSUMED) or item.get(OUTLINE):
        return item
    simulator = simulator_for(item["kind"])
    view = {**item, **simulator.derived_fields(store, item)}
    view.pop("ready_at", None)
    if store.is_building(item):
        view[simulator.kind.status.field] = simulator.kind.status.pending[0]
    return view
