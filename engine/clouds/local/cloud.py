"""The Cloud contract, on the local cloud's books."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol
from urllib.parse import quote

from sqlalchemy import Connection

from ...model.binding import LOCAL
from ...model.errors import CloudError
from ...model.log import log_call
from ...model.plan import Allocation, Spot
from ...model.values import MASK
from ...placement import Flavor, Guest, zones
from ...placement.consumers import declared_holder
from ..assumptions import assumed_id
from ..contract import ASSUMED, CloudObject, Quota, Survey
from ..guests import flavor_of
from .books import Books
from .compute import bare_guest
from .faults import due_fault
from .kinds import kind_named
from .ledger import Ledger
from .sealing import OUTLINE

if TYPE_CHECKING:
    from .cloud_file import CloudFile

_ZONE = "availability_zone"
_RESERVED = ("id", "declared", ASSUMED, OUTLINE)

Writing = Callable[[], AbstractContextManager[Connection]]


class Transactions(Protocol):
    def reading(self) -> AbstractContextManager[Connection]: ...

    def writing(self) -> AbstractContextManager[Connection]:
        """One writer at a time, across threads and processes."""


@dataclass(frozen=True, slots=True)
class Consumer:
    """What holds an allocation: a server, a volume, or an entry of the cloud file."""

    name: str
    kind: str
    guest: Guest | None = None
    group: str | None = None
    group_policy: str | None = None


class LocalCloud:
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
        self.ledger = Ledger()
        self._assuming = False
        with self._read() as books:
            described = bool(books.settings)
        if not described:
            self.load(None)

    def rehearsing(self) -> "LocalCloud":
        twin = copy(self)
        twin._assuming = True
        return twin

    def writing_through(self, writing: Writing) -> "LocalCloud":
        twin = copy(self)
        twin.writing = writing
        return twin

    @contextmanager
    def _read(self) -> Iterator[Books]:
        with self.reading() as connection:
            yield Books(connection, self.ledger)

    @contextmanager
    def _write(self, call: str, kind: str, id: str | None, name: str = "") -> Iterator[Books]:
        began, outcome = time.monotonic(), "failed"
        try:
            with self.writing() as connection:
                books = Books(connection, self.ledger)
                if id and books.settings["faults"]:
                    name = (books.get(kind, id) or {}).get("name", "")
                fault = due_fault(books, call, kind, name)
                if not fault:
                    yield books
            # Raised after the commit, which counts the fault as used.
            if fault:
                raise CloudError(fault)
            outcome = "done"
        finally:
            address = f"local/{kind}/{quote(id, safe='')}" if id else f"local/{kind}"
            log_call(call, address, outcome, time.monotonic() - began)

    def load(self, described: "CloudFile | None", dry_run: bool = False) -> None:
        """Take on a cloud file, keeping all that was created. None is the built-in cloud."""
        from .loading import load

        with self.writing() as connection:
            load(Books(connection, self.ledger), described)
            if dry_run:
                connection.rollback()

    def lacks(self, kind: str) -> str | None:
        return None

    def marks(self, kind: str) -> bool:
        return True

    def longest_description(self, kind: str) -> int | None:
        return None

    def read(self, kind: str, id: str) -> CloudObject | None:
        with self._read() as books:
            item = books.get(kind, id)
            return item and _view(books, item)

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        with self._read() as books:
            if kind in ("host", _ZONE) and _in_fleet(books, kind, name_or_id):
                return {"id": name_or_id, "name": name_or_id}
            item = books.get(kind, name_or_id)
            found = [item] if item else books.named(kind, name_or_id)
            if len(found) > 1:
                noun = kind.replace("_", " ")
                raise CloudError(f"{len(found)} {noun}s are named '{name_or_id}'; give the id")
            if not found and self._assuming:
                return books.need(kind, assumed_id(kind, name_or_id))
            return _view(books, found[0]) if found else None

    def find(self, kind: str, token: str) -> CloudObject | None:
        with self._read() as books:
            item = books.with_token(kind, token)
            return item and _view(books, item)

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        with self._read() as books:
            if kind == "host":
                hosts = self.ledger.snapshot(books.connection).layout.hosts
                return [{"id": name, "name": name} for name in hosts]
            target = next((value for key, value in fields.items() if key.endswith("_id")), None)
            items = books.using(kind, target) if target else books.all(kind)
            return [_view(books, item) for item in items if fields.items() <= item.items()]

    def create(
        self, kind: str, fields: Mapping[str, Any], token: str, spot: Spot | None = None
    ) -> CloudObject:
        rules = kind_named(kind)
        with self._write("create", kind, None, fields.get("name", "")) as books:
            given = {key: value for key, value in fields.items() if key not in _RESERVED}
            if id := rules.id_for(books, kind, fields):
                given["id"] = id
            zone = given.get(_ZONE) if kind in ("server", "volume") else None
            if zone and self._assuming and not _in_fleet(books, _ZONE, zone):
                given["zone_assumed"] = True
            return _view(books, rules.add(books, kind, given, token, spot))

    def update(self, kind: str, id: str, fields: Mapping[str, Any]) -> CloudObject:
        with self._write("update", kind, id) as books:
            item = books.need(kind, id)
            if not item.get(ASSUMED):
                kind_named(kind).update(books, item, fields)
                books.save(item)
            return _view(books, item)

    def act(self, kind: str, id: str, action: str, arguments: Mapping[str, Any]) -> None:
        with self._write(action, kind, id) as books:
            item = books.need(kind, id)
            if not item.get(ASSUMED) or action in kind_named(kind).actions_on_assumed:
                kind_named(kind).act(books, item, action, arguments)
                books.save(item)

    def delete(self, kind: str, id: str) -> None:
        with self._write("delete", kind, id) as books:
            item = books.get(kind, id)
            if item and not item.get(ASSUMED):
                kind_named(kind).delete(books, item)
                books.remove(item)

    def zones(self) -> list[str]:
        with self.reading() as connection:
            return zones(self.ledger.snapshot(connection))

    def allocation(self, id: str) -> Allocation:
        with self.reading() as connection:
            return dict(self.ledger.snapshot(connection).allocations.get(id, {}))

    def survey(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> Survey:
        with self._read() as books:
            fleet = self.ledger.snapshot(books.connection)
            return Survey(fleet, books.settings["policy"], books.quotas())

    def capacity_revision(self) -> str:
        with self._read() as books:
            return f"{self.ledger.revision(books.connection)} {books.quotas()}"

    def inventory(self) -> list[tuple[str, str, str]]:
        """The kind, id and name of everything that the cloud holds."""
        hidden = self._secretly_named()
        with self._read() as books:
            return [
                (kind, id, MASK if id in hidden else name) for kind, id, name in books.listing()
            ]

    def flavors(self) -> dict[str, Flavor]:
        return {item["name"]: flavor_of(item) for item in self.search("flavor")}

    def policy(self) -> Literal["spread", "pack"]:
        with self._read() as books:
            return "pack" if books.settings["policy"] == "pack" else "spread"

    def quotas(self) -> dict[str, Quota]:
        with self._read() as books:
            return books.quotas()

    def consumers(self) -> dict[str, Consumer]:
        with self._read() as books:
            facts = books.consumer_facts()
            declared = (declared_holder(id, facts.get(id)) for id in books.settings["consumers"])
            found = {
                h.id: Consumer(h.name, h.kind, h.guest, h.group, h.group_policy) for h in declared
            }
            found |= {item["id"]: Consumer(item["name"], "volume") for item in books.all("volume")}
            policies = {group["id"]: group["policy"] for group in books.all("server_group")}
            for server in books.all("server"):
                guest = None if server["flavor"].get(ASSUMED) else bare_guest(server)
                group = server["scheduler_hints"].get("group")
                policy = policies.get(group)
                found[server["id"]] = Consumer(server["name"], "server", guest, group, policy)
        for id in self._secretly_named() & found.keys():
            found[id] = replace(found[id], name=MASK)
        return found


def _in_fleet(books: Books, kind: str, name: str) -> bool:
    """Whether there is such a host or zone. A zone may go on to name a host, as `zone:host`."""
    fleet = books.ledger.snapshot(books.connection)
    if kind == "host":
        return name in fleet.layout.hosts
    named = {provider.zone for provider in fleet.providers.values()}
    return name.partition(":")[0] in {"", *named, *zones(fleet)}


def _view(books: Books, item: CloudObject) -> CloudObject:
    if item.get(ASSUMED) or item.get(OUTLINE):
        return item
    rules = kind_named(item["kind"])
    view = {**item, **rules.derived(books, item)}
    view.pop("ready_at", None)
    if books.is_building(item):
        view[rules.status_field] = rules.building_status
    return view
