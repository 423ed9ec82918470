"""Stores and queries the local cloud's objects, their links and their quota charges."""

import json
import time
import uuid
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from ...model.clock import is_due_within
from ...model.errors import CloudError
from ...model.storable import to_storable_text
from ...placement import Scheduler
from ..assumptions import assumed_object
from ..contract import CloudObject, Fields, Quota
from ..kinds import describe, in_words, kind_key
from .ledger import AllocationLedger
from .sealing import cipher_of, to_row
from .tables import charges, links, objects, settings

_FIELDS = select(objects.c.fields).order_by(objects.c.seq)
_OF_KIND = _FIELDS.where(objects.c.kind == bindparam("kind"))
_BY_ID = _OF_KIND.where(objects.c.id.in_([bindparam("value"), bindparam("blinded")]))
_BY_NAME = _OF_KIND.where(objects.c.name.in_([bindparam("value"), bindparam("blinded")]))
_BY_TOKEN = _OF_KIND.where(objects.c.token == bindparam("value"))
_HOLDERS = _FIELDS.where(
    objects.c.id.in_(select(links.c.holder).where(links.c.target == bindparam("value")))
)
_USING = _HOLDERS.where(objects.c.kind == bindparam("kind"))

CONSUMER_FACTS = "consumer_facts"
_SALT = "id_salt"


class ObjectStore:
    """The local cloud's objects and settings, as one transaction sees them."""

    # Whether an id that names no object is taken to exist elsewhere.
    rehearsing = False

    def __init__(self, connection: Connection, ledger: AllocationLedger) -> None:
        self.connection = connection
        self.ledger = ledger
        self._cipher = cipher_of(connection)

    @cached_property
    def settings(self) -> dict[str, Any]:
        rows = self.connection.execute(select(settings).where(settings.c.key != CONSUMER_FACTS))
        return {row.key: json.loads(row.value) for row in rows}

    def consumer_facts(self) -> dict[str, Any]:
        """Return the cloud file's description of its consumers.

        It is kept out of `settings`, which every call reads, because it can take megabytes.
        """
        query = select(settings.c.value).where(settings.c.key == CONSUMER_FACTS)
        return dict(json.loads(self.connection.scalar(query) or "{}"))

    def set(self, key: str, value: Any) -> None:
        """Store one of the cloud's settings."""
        self.connection.execute(delete(settings).where(settings.c.key == key))
        self.connection.execute(insert(settings), {"key": key, "value": json.dumps(value)})
        self.settings[key] = value

    def scheduler(self) -> Scheduler:
        return self.ledger.scheduler(self.connection, self.settings["policy"])

    def _select(self, query: Any, kind: str, value: object = None) -> list[CloudObject]:
        # PostgreSQL would not compare text with a number, which a template may give.
        text = None if value is None else to_storable_text(str(value))
        blinded = self._cipher.blind(text or "") if query is _BY_ID or query is _BY_NAME else None
        given = {"kind": kind_key(kind), "value": text, "blinded": blinded}
        rows = self.connection.scalars(query, given)
        return [json.loads(self._cipher.peek(fields)) for fields in rows]

    def listing(self) -> list[tuple[str, str, str]]:
        """List the kind, id and name of every object."""
        items = (json.loads(self._cipher.peek(text)) for text in self.connection.scalars(_FIELDS))
        return [(item["kind"], item["id"], item["name"] or "") for item in items]

    def all(self, kind: str) -> list[CloudObject]:
        return self._select(_OF_KIND, kind)

    def get(self, kind: str, id: str) -> CloudObject | None:
        """Return the stored or assumed object with this id, or None."""
        return next(iter(self._select(_BY_ID, kind, id)), None) or assumed_object(kind, id)

    def _row_of(self, item: CloudObject) -> ColumnElement[bool]:
        return objects.c.id.in_([item["id"], self._cipher.blind(item["id"])])

    def id_for_name(self, kind: str, name: str) -> str:
        """Derive a stable id from a name. It is a salted digest, so it does not reveal the name."""
        if _SALT not in self.settings:
            self.set(_SALT, uuid.uuid4().hex)
        salted = self._cipher.blind(f"{self.settings[_SALT]}:{kind}:{to_storable_text(name)}")
        return str(uuid.uuid5(uuid.NAMESPACE_URL, salted))

    def require(self, kind: str, id: str) -> CloudObject:
        """Return the object with this id. Raise `CloudError` if there is none."""
        item = self.get(kind, id)
        if item is None:
            raise CloudError(f"{in_words(kind)} {id} does not exist")
        return item

    def find_by_name(self, kind: str, name: str) -> list[CloudObject]:
        return self._select(_BY_NAME, kind, name)

    def find_by_token(self, kind: str, token: str) -> CloudObject | None:
        return next(iter(self._select(_BY_TOKEN, kind, token)), None)

    def users_of(self, kind: str, target: str) -> list[CloudObject]:
        """Return the objects of a kind that are linked to the object with the id `target`."""
        return self._select(_USING, kind, target)

    def holders_of(self, target: str) -> list[CloudObject]:
        """Return the objects of any kind that use the object with this id."""
        return self._select(_HOLDERS, "", target)

    def add(
        self, kind: str, fields: Fields, token: str | None = None, declared: bool = False
    ) -> CloudObject:
        item = {"id": str(uuid.uuid4()), "name": "", **fields, "kind": kind}
        if "id" in fields and self.connection.scalar(_FIELDS.where(self._row_of(item))):
            raise CloudError(f"{describe(item)} already exists, or its id is taken")
        if not declared:
            self.start_building(item)
        row = {"kind": kind, **to_row(item, self._cipher)}
        self.connection.execute(insert(objects), row | {"token": token, "declared": declared})
        return item

    def start_building(self, item: CloudObject) -> None:
        """Make an object pending for as many seconds as the cloud's `latency` setting says."""
        if self.settings["latency"]:
            item["ready_at"] = time.time() + self.settings["latency"]

    def is_building(self, item: CloudObject) -> bool:
        """Say whether an object is still pending.

        It never is for longer than `latency`, even if the system clock is set back.
        """
        return "ready_at" in item and is_due_within(item["ready_at"], self.settings["latency"])

    def save(self, item: CloudObject) -> None:
        row = to_row(item, self._cipher)
        self.connection.execute(update(objects).where(self._row_of(item)), row)

    def remove(self, item: CloudObject) -> None:
        self.link(item, ())
        self.connection.execute(delete(charges).where(charges.c.object == item["id"]))
        self.connection.execute(delete(objects).where(self._row_of(item)))

    def link(self, item: CloudObject, targets: Iterable[str | None]) -> None:
        """Record the ids of all the objects that `item` now uses."""
        self.connection.execute(delete(links).where(links.c.holder == item["id"]))
        rows = [{"holder": item["id"], "target": target} for target in {*targets} if target]
        if rows:
            self.connection.execute(insert(links), rows)

    def refuse_duplicate_name(self, item: CloudObject, *scope: str) -> None:
        """Raise `CloudError` if another object has the same name, and the same `scope` fields."""
        for other in self.find_by_name(item["kind"], item["name"]):
            if other["id"] != item["id"] and all(other[field] == item[field] for field in scope):
                raise CloudError(f"{describe(other)} already exists")

    def _charged(self, *conditions: ColumnElement[bool]) -> Counter[str]:
        """Return, by quota, the sum of the charges that meet the conditions."""
        totals = select(charges.c.quota, func.sum(charges.c.amount)).where(*conditions)
        rows = self.connection.execute(totals.group_by(charges.c.quota))
        return Counter({quota: int(amount) for quota, amount in rows})

    def quotas(self) -> dict[str, Quota]:
        limits = self.settings["quotas"]
        if not limits:
            return {}
        used = self._charged()
        used.update(self.settings.get("used_elsewhere", {}))
        return {name: Quota(limit, used[name]) for name, limit in limits.items()}

    def set_initial_usage(self, used: dict[str, int]) -> None:
        """Set how much of each quota is in use before any stack is created.

        `used` includes the objects that the cloud file declares, so they are not counted twice.
        """
        declared = charges.c.object.in_(select(objects.c.id).where(objects.c.declared))
        charged = self._charged(declared)
        self.set("used_elsewhere", {name: n - charged[name] for name, n in used.items()})

    def charge(self, item: CloudObject, **amounts: int) -> None:
        """Set what `item` counts against the quotas. Raise `CloudError` if it grows beyond one."""
        own = charges.c.object == item["id"]
        if quotas := self.quotas():
            held = self._charged(own)
            for name, amount in amounts.items():
                more, quota = amount - held[name], quotas.get(name)
                if quota and more > 0 and quota.used + more > quota.limit:
                    raise CloudError(
                        f"quota exceeded for {name}: {more} more requested, "
                        f"{quota.used} of {quota.limit} used"
                    )
        self.connection.execute(delete(charges).where(own))
        rows = [{"object": item["id"], "quota": name, "amount": n} for name, n in amounts.items()]
        self.connection.execute(insert(charges), rows)
