"""The local cloud, behind the `Cloud` contract."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import replace
from hashlib import sha256
from typing import TYPE_CHECKING, Literal, Protocol
from urllib.parse import quote

from sqlalchemy import Connection

from ...model.cloud_binding import LOCAL
from ...model.errors import CloudError
from ...model.fit import Allocation
from ...model.log import log_call
from ...model.values import MASK
from ...placement import Flavor, Fleet
from ...placement.consumers import ConsumerInfo, declared_consumer
from ...placement.server_requests import parse_flavor
from ..contract import CapacitySnapshot, CloudObject, Quota
from ..kinds import find_kind
from .calls import SimulatedCloud, public_view
from .copies import CloudCopy
from .faults import take_fault
from .ledger import AllocationLedger
from .objects import TakenRuns
from .simulator import simulator_for
from .sql_objects import SqlObjectStore
from .stack_aggregates import with_stack_aggregates
from .stored_fleet import StoredFleet

if TYPE_CHECKING:
    from .cloud_file import CloudFile

Writing = Callable[[], AbstractContextManager[Connection]]


class Transactions(Protocol):
    """Opens transactions on the database in which the local cloud lives."""

    def reading(self) -> AbstractContextManager[Connection]: ...

    def writing(self) -> AbstractContextManager[Connection]:
        """Open a transaction that excludes all other writers, across threads and processes."""


class LocalCloud(SimulatedCloud):
    """Implements `Cloud` on database tables, with one transaction for each call."""

    name = LOCAL

    def __init__(
        self,
        database: Transactions,
        secretly_named: Callable[[], set[str]] = set,
        stored_fleet: StoredFleet | None = None,
    ) -> None:
        self._secretly_named = secretly_named
        self.reading = database.reading
        # Looked up at each call, so that whatever watches the database's writes sees these too.
        self.writing: Writing = lambda: database.writing()
        self.ledger = AllocationLedger(stored_fleet or StoredFleet())
        self._rehearsing = False
        self._taken_runs: TakenRuns = {}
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
    def _read(self) -> Iterator[SqlObjectStore]:
        with self.reading() as connection:
            store = SqlObjectStore(connection, self.ledger)
            store.rehearsing = self._rehearsing
            yield store

    @contextmanager
    def _write(
        self, call: str, kind: str, id: str | None, name: str = ""
    ) -> Iterator[SqlObjectStore]:
        """Open the transaction for a call that changes something, log it, and apply any fault."""
        began, outcome = time.monotonic(), "failed"
        try:
            with self.writing() as connection:
                store = SqlObjectStore(connection, self.ledger, self._taken_runs)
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
            if outcome != "done":
                self._taken_runs.clear()  # The addresses that the call took are free again.
            address = f"local/{kind}/{quote(id, safe='')}" if id else f"local/{kind}"
            log_call(call, address, outcome, time.monotonic() - began)

    def load(self, cloud_file: "CloudFile | None", dry_run: bool = False) -> None:
        """Load a cloud file, or the built-in cloud if it is None, keeping all that stacks made."""
        from .loading import load_cloud_file

        with self.writing() as connection:
            load_cloud_file(SqlObjectStore(connection, self.ledger), cloud_file)
            if dry_run:
                connection.rollback()

    def copy_to_memory(self) -> CloudCopy:
        """Return a throw-away copy of the cloud as it is now."""
        with self._read() as store:
            copied = store.copy_to_memory(store.fleet())
        copied.rehearsing = self._rehearsing
        return CloudCopy(copied)

    def allocation(self, id: str) -> Allocation:
        with self.reading() as connection:
            return dict(self.ledger.snapshot(connection).allocations.get(id, {}))

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        with self._read() as store:
            fleet = with_stack_aggregates(store.fleet(), store.all("aggregate"))
            return CapacitySnapshot(fleet, store.settings["policy"], store.quotas())

    def capacity_revision(self) -> str:
        with self._read() as store:
            revision = f"{self.ledger.revision(store.connection)} {store.quotas()}"
            aggregates = [item for item in store.all("aggregate") if item.get("metadata")]
        digest = sha256(repr(aggregates).encode()).hexdigest()
        return f"{revision} {digest}" if aggregates else revision

    def fleet_for_display(self, has_secrets: Callable[[str], bool]) -> Fleet:
        """Return the fleet with the stacks' aggregates, except those whose id `has_secrets`."""
        with self._read() as store:
            fleet, aggregates = store.fleet(), store.all("aggregate")
        hidden = [item["id"] for item in aggregates if has_secrets(item["id"])]
        return with_stack_aggregates(fleet, aggregates, hidden)

    def objects(self) -> list[CloudObject]:
        """Return everything that the cloud holds, as an API would show it. Nothing is masked."""
        with self._read() as store:
            copied = store.copy_to_memory(None)
        items = copied.everything()
        return [public_view(copied, item) if find_kind(item["kind"]) else item for item in items]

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
