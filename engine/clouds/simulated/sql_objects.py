"""Stores the local cloud's objects, links, addresses and quota charges in SQL."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from sqlalchemy import (
    Connection,
    Executable,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from ...model.storable import to_storable_text
from ...placement import Allocation, Fleet, HostClaim
from ...placement.scheduler import Scheduler
from ..assumptions import assumed_object
from ..contract import CloudObject
from ..kinds import kind_key
from .ledger import AllocationLedger
from .memory_objects import MemoryObjectStore
from .objects import ObjectStore, TakenRuns
from .sealing import cipher_of, to_row
from .tables import addresses, charges, links, objects, settings

CONSUMER_FACTS = "consumer_facts"

# Building a statement costs more than running it, so those that most calls need are built once.
_SETTINGS = select(settings).where(settings.c.key != CONSUMER_FACTS)
_FIELDS = select(objects.c.fields).order_by(objects.c.seq)
_OF_KIND = _FIELDS.where(objects.c.kind == bindparam("kind"))
# Given the bare column, SQLite would prefer its index, and so read every object of the kind.
_FILTERED = _FIELDS.where(objects.c.kind.concat("") == bindparam("kind"))
_HAS_ID = objects.c.id.in_([bindparam("value"), bindparam("blinded")])
_BY_ID = _FILTERED.where(_HAS_ID)
_BY_NAME = _FILTERED.where(objects.c.name.in_([bindparam("value"), bindparam("blinded")]))
_BY_TOKEN = _FILTERED.where(objects.c.token == bindparam("value"))
_IS_HOLDER = objects.c.id.in_(select(links.c.holder).where(links.c.target == bindparam("value")))
_HOLDERS, _USING = _FIELDS.where(_IS_HOLDER), _FILTERED.where(_IS_HOLDER)
# A network has few subnets among the many ports that link to it, so this starts from the kind.
_SUBNETS_ON = _OF_KIND.where(
    exists().where(links.c.holder == objects.c.id, links.c.target == bindparam("value"))
)
_USER_IDS = _USING.with_only_columns(objects.c.id)
_ADD, _SAVE = insert(objects), update(objects).where(_HAS_ID)
_REMOVE = delete(objects).where(_HAS_ID)
_LINK, _UNLINK = insert(links), delete(links).where(links.c.holder == bindparam("id"))
_TOTALS = select(charges.c.quota, func.sum(charges.c.amount)).group_by(charges.c.quota)
_CHARGES_OF = _TOTALS.where(charges.c.object == bindparam("id"))
_CHARGE, _REFUND = insert(charges), delete(charges).where(charges.c.object == bindparam("id"))
_TAKEN = select(addresses.c.address).where(addresses.c.subnet == bindparam("subnet"))
_PORTS_ON = _TAKEN.with_only_columns(addresses.c.port)
_PORT_AT = _PORTS_ON.where(addresses.c.address == bindparam("at"))
_TAKE, _RELEASE = insert(addresses), delete(addresses).where(addresses.c.port == bindparam("id"))


class SqlObjectStore(ObjectStore):
    """The local cloud's objects and settings, as one transaction sees them."""

    def __init__(
        self, connection: Connection, ledger: AllocationLedger, taken_runs: TakenRuns | None = None
    ) -> None:
        super().__init__(taken_runs)
        self.connection = connection
        self.ledger = ledger
        self._cipher = cipher_of(connection)

    @cached_property
    def settings(self) -> dict[str, Any]:  # type: ignore[override]
        return {key: json.loads(value) for key, value in self.connection.execute(_SETTINGS).all()}

    def consumer_facts(self) -> dict[str, Any]:
        """Return the cloud file's description of its consumers.

        It is kept out of `settings`, which every call reads, because it can take megabytes.
        """
        query = select(settings.c.value).where(settings.c.key == CONSUMER_FACTS)
        return dict(json.loads(self.connection.scalar(query) or "{}"))

    def set(self, key: str, value: Any) -> None:
        self.connection.execute(delete(settings).where(settings.c.key == key))
        self.connection.execute(insert(settings), {"key": key, "value": json.dumps(value)})
        self.settings[key] = value

    def scheduler(self) -> Scheduler:
        return self.ledger.scheduler(self.connection, self.settings["policy"])

    def fleet(self) -> Fleet:
        return self.ledger.snapshot(self.connection)

    def claim(self, consumer: str, allocation: Allocation, claim: HostClaim | None = None) -> None:
        self.ledger.claim(
            self.connection, {consumer: allocation}, {consumer: claim} if claim else {}
        )

    def edit_fleet(self, change: Callable[[Fleet], object]) -> None:
        self.ledger.edit(self.connection, change)

    def blind(self, text: str) -> str:
        return self._cipher.blind(text)

    def _select(self, query: Any, kind: str, value: object = None) -> list[CloudObject]:
        # PostgreSQL would not compare text with a number, which a template may give.
        text = None if value is None else to_storable_text(str(value))
        blinded = self._cipher.blind(text or "") if query is _BY_ID or query is _BY_NAME else None
        given = {"kind": kind_key(kind), "value": text, "blinded": blinded}
        rows = self.connection.execute(query, given).all()
        return [json.loads(self._cipher.peek(fields)) for (fields,) in rows]

    def all(self, kind: str) -> list[CloudObject]:
        return self._select(_OF_KIND, kind)

    def get(self, kind: str, id: str) -> CloudObject | None:
        return next(iter(self._select(_BY_ID, kind, id)), None) or assumed_object(kind, id)

    def _row_of(self, id: str) -> dict[str, str]:
        """Return the parameters with which `_HAS_ID` finds an object."""
        return {"value": id, "blinded": self._cipher.blind(id)}

    def find_by_name(self, kind: str, name: str) -> list[CloudObject]:
        return self._select(_BY_NAME, kind, name)

    def find_by_token(self, kind: str, token: str) -> CloudObject | None:
        return next(iter(self._select(_BY_TOKEN, kind, token)), None)

    def users_of(self, kind: str, target: str) -> list[CloudObject]:
        return self._select(_SUBNETS_ON if kind_key(kind) == "subnet" else _USING, kind, target)

    def user_ids(self, kind: str, target: str) -> list[str]:
        given = {"kind": kind_key(kind), "value": to_storable_text(str(target))}
        return list(self.connection.scalars(_USER_IDS, given).all())

    def holders_of(self, target: str) -> list[CloudObject]:
        return self._select(_HOLDERS, "", target)

    def _has_id(self, kind: str, id: str) -> bool:
        return bool(self.connection.scalar(_FIELDS.where(_HAS_ID), self._row_of(id)))

    def _insert(self, item: CloudObject, token: str | None, declared: bool) -> None:
        row = {"kind": item["kind"], **to_row(item, self._cipher)}
        self.connection.execute(_ADD, row | {"token": token, "declared": declared})

    def save(self, item: CloudObject) -> None:
        self.connection.execute(_SAVE, to_row(item, self._cipher) | self._row_of(item["id"]))

    def remove(self, item: CloudObject) -> None:
        self.link(item, ())
        self._set_charges(item["id"], {})
        self.connection.execute(_REMOVE, self._row_of(item["id"]))

    def link(self, item: CloudObject, targets: Iterable[str | None]) -> None:
        self.connection.execute(_UNLINK, {"id": item["id"]})
        rows = [{"holder": item["id"], "target": target} for target in {*targets} if target]
        if rows:
            self.connection.execute(_LINK, rows)

    def _sum_charges(self, totals: Executable, **given: str) -> Counter[str]:
        rows = self.connection.execute(totals, given).all()
        return Counter({quota: int(amount) for quota, amount in rows})

    def set_initial_usage(self, used: dict[str, int]) -> None:
        """Set how much of each quota is in use before any stack is created.

        `used` includes the objects that the cloud file declares, so they are not counted twice.
        """
        declared = charges.c.object.in_(select(objects.c.id).where(objects.c.declared))
        charged = self._sum_charges(_TOTALS.where(declared))
        self.set("used_elsewhere", {name: n - charged[name] for name, n in used.items()})

    def _charged(self, id: str | None = None) -> Counter[str]:
        return self._sum_charges(_TOTALS) if id is None else self._sum_charges(_CHARGES_OF, id=id)

    def _set_charges(self, id: str, amounts: Mapping[str, int]) -> None:
        self.connection.execute(_REFUND, {"id": id})
        if rows := [{"object": id, "quota": name, "amount": n} for name, n in amounts.items()]:
            self.connection.execute(_CHARGE, rows)

    def address_holder(self, subnet_id: str, address: str) -> str | None:
        port: str | None = self.connection.scalar(_PORT_AT, {"subnet": subnet_id, "at": address})
        return port

    def address_holders(self, subnet_id: str) -> list[str]:
        return sorted({*self.connection.scalars(_PORTS_ON, {"subnet": subnet_id})})

    def taken_addresses(self, subnet_id: str) -> Collection[str]:
        return {*self.connection.scalars(_TAKEN, {"subnet": subnet_id}).all()}

    def take_address(self, subnet_id: str, address: str, port_id: str) -> None:
        row = {"subnet": subnet_id, "address": address, "port": port_id}
        self.connection.execute(_TAKE, row)

    def release_addresses(self, port_id: str) -> None:
        if self.connection.execute(_RELEASE, {"id": port_id}).rowcount:
            self._taken_runs.clear()

    def copy_to_memory(self, fleet: Fleet | None) -> MemoryObjectStore:
        """Return a copy of everything, in which no object is pending and no fault is set."""
        execute = self.connection.execute
        copy = MemoryObjectStore(self.settings, fleet, self._cipher.blind)
        for stored, token in execute(_FIELDS.add_columns(objects.c.token)).all():
            item = json.loads(text := self._cipher.peek(stored))
            copy.put_encoded(item, json.dumps(item) if item.pop("ready_at", 0) else text, token)
        linked: defaultdict[str, list[str]] = defaultdict(list)
        for holder, target in execute(select(links)).all():
            linked[holder].append(target)
        charged: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for id, quota, amount in execute(select(charges)).all():
            charged[id][quota] = amount
        copy.put_relations(linked, charged)
        for subnet_id, address, port_id in execute(select(addresses)).all():
            copy.take_address(subnet_id, address, port_id)
        return copy
