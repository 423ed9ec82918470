"""Reading the state. Every write to a stack goes through a `Writer`."""

import json
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from ..model.definition import Definition
from ..model.errors import NotFound, did_you_mean
from ..model.records import Record
from ..model.values import Value, has_secret
from ..model.views import Event, Owner
from . import codec
from .database import Database
from .leases import Leases
from .rows import OperationRow, StackRow, interrupt_record
from .tables import about, definitions, events, messages, operations, plans, resources, stacks

_PLAN_LIFE_SECONDS = 30 * 24 * 3600
_LATEST = (operations.c.stack == stacks.c.id) & (operations.c.number == stacks.c.revision)
_OPERATION = [column for column in operations.c if column.name != "stack"]
_RECORD = [resources.c[name] for name in ("token", "path", "object", "facts")]
_MESSAGES = (
    select(messages.c.seq, messages.c.contents)
    .where(messages.c.lease.in_(bindparam("addresses")) & (messages.c.seq > bindparam("after")))
    .order_by("seq")
)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _operation(values: Any) -> OperationRow:
    own = dict(zip((column.name for column in _OPERATION), values, strict=True))
    return OperationRow(failure=codec.read_failure(own.pop("failure")), **own)


class Store:
    def __init__(
        self, home: Path, address: str | None = None, key_file: Path | None = None
    ) -> None:
        """`address` is a PostgreSQL URL or a folder, and takes the place of `home`."""
        folder = Path(address).expanduser().absolute() if address else home
        self.database = Database(folder)
        self.leases = Leases(folder)

    @property
    def identity(self) -> str:
        """Made with the state, and kept by its copies and backups."""
        with self.database.reading() as connection:
            return str(connection.scalar(select(about.c.value).where(about.c.key == "identity")))

    def select_stacks(
        self, connection: Connection, which: ColumnElement[bool], contents: bool = True
    ) -> Iterator[StackRow]:
        """As they are stored, whether or not their owners live. The newest comes first."""
        columns = [column for column in stacks.c if contents or column.name != "contents"]
        query = select(*_OPERATION, *columns).join_from(stacks, operations, _LATEST).where(which)
        for row in connection.execute(query.order_by(stacks.c.created.desc())):
            own = dict(zip((c.name for c in columns), row[len(_OPERATION) :], strict=True))
            del own["revision"]
            yield StackRow(
                latest=_operation(row[: len(_OPERATION)]),
                live=own.pop("live_name") is not None,
                protected=json.loads(own.pop("protected")),
                failure=codec.read_failure(own.pop("failure")),
                contents=codec.decode(own.pop("contents", "{}")),
                **own,
            )

    def _stacks(self, which: ColumnElement[bool], contents: bool = True) -> list[StackRow]:
        dead: set[str] = set()
        while True:
            with self.database.reading() as connection:
                found = list(self.select_stacks(connection, which, contents))
            leases = {stack.latest.lease for stack in found if stack.latest.lease}
            gone = {lease for lease in leases - dead if not self.leases.is_held(lease)}
            if not gone:
                break
            # It may have ended in good order since the read, so look again.
            dead |= gone
        for stack in found:
            if stack.latest.lease in dead:
                stack.interrupt()
        return found

    def stacks(self, deleted: bool = False) -> list[StackRow]:
        """Without their contents."""
        which = stacks.c.id.is_not(None) if deleted else stacks.c.live_name.is_not(None)
        return sorted(self._stacks(which, contents=False), key=lambda s: (s.name, s.created))

    def find(self, name: str) -> StackRow | None:
        return next(iter(self._stacks(stacks.c.live_name == name)), None)

    def stack(self, name_or_id: str, deleted: bool = False) -> StackRow:
        """With `deleted`, the latest stack of that name will do when none is left."""
        found = self._stacks((stacks.c.name == name_or_id) | (stacks.c.id == name_or_id))
        stack = next((s for s in found if s.live), found[0] if found and deleted else None)
        if stack is None:
            hint = did_you_mean(name_or_id, (stack.name for stack in self.stacks()))
            raise NotFound(f"there is no stack named '{name_or_id}'{hint}")
        return stack

    def select_records(
        self, connection: Connection, stack: StackRow, path: str | None = None
    ) -> list[Record]:
        query = select(*_RECORD, resources.c.contents).where(resources.c.stack == stack.id)
        if path is not None:
            query = query.where(resources.c.path == path)
        found = [codec.read_record(row) for row in connection.execute(query)]
        if stack.lost_lease:
            for record in found:
                interrupt_record(record)
        return sorted(found, key=lambda record: (record.position, record.created_by))

    def records(self, stack: StackRow, path: str | None = None) -> list[Record]:
        with self.database.reading() as connection:
            return self.select_records(connection, stack, path)

    def facts_since(self, stack: StackRow, stamp: int, known: dict[str, Record]) -> list[Record]:
        """Bring `known` up to date, without contents. Returns what was changed or removed."""
        own = resources.c.stack == stack.id
        with self.database.reading() as connection:
            rows = connection.execute(select(*_RECORD).where(own & (resources.c.stamp > stamp)))
            changed = [codec.read_record(row) for row in rows]
            earlier = [known[record.token] for record in changed if record.token in known]
            known |= {record.token: record for record in changed}
            if connection.scalar(select(func.count()).where(own)) != len(known):
                left = set(connection.scalars(select(resources.c.token).where(own)))
                earlier += [known.pop(token) for token in known.keys() - left]
        return earlier + changed

    def definition(self, id: str) -> Definition:
        with self.database.reading() as connection:
            query = select(definitions.c.contents).where(definitions.c.id == id)
            return Definition(**codec.decode(connection.execute(query).scalar_one()))

    def history(self, stack: StackRow) -> list[OperationRow]:
        earlier = (operations.c.stack == stack.id) & (operations.c.number < stack.latest.number)
        with self.database.reading() as connection:
            rows = connection.execute(select(*_OPERATION).where(earlier).order_by("number"))
            return [*map(_operation, rows), stack.latest]

    def events(
        self,
        stack: StackRow | None,
        after: int = 0,
        operation: int | None = None,
        last: int | None = None,
    ) -> list[Event]:
        shown = (events.c[name] for name in ("operation", "resource", "status", "reason"))
        query = select(events.c.seq, events.c.time, stacks.c.name, *shown)
        query = query.join_from(events, stacks, events.c.stack == stacks.c.id)
        query = query.where(events.c.seq > after).order_by(events.c.seq.desc()).limit(last)
        if stack:
            query = query.where(events.c.stack == stack.id)
        if operation:
            query = query.where(events.c.operation == operation)
        with self.database.reading() as connection:
            rows = connection.execute(query).all()
        return [Event(seq, moment(at), *rest) for seq, at, *rest in reversed(rows)]

    def pulse(self) -> object:
        running = select(operations.c.lease).where(operations.c.lease.is_not(None))
        with self.database.reading() as connection:
            stamps = connection.scalar(select(func.sum(stacks.c.stamp)))
            leases = connection.scalars(running).all()
        return stamps, tuple(lease for lease in leases if self.leases.is_held(lease))

    def owners(self) -> dict[str, Owner]:
        """By the id of the cloud's object. Whoever only refers to an object does not own it."""
        query = select(resources.c.object, stacks.c.name, resources.c.path, resources.c.facts)
        query = query.join_from(resources, stacks, resources.c.stack == stacks.c.id)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(resources.c.object.is_not(None)))
            return {
                id: Owner(stack, path)
                for id, stack, path, facts in rows
                if not json.loads(facts).get("external")
            }

    def secretly_named(self) -> set[str]:
        """Ids of the objects whose names were made from a secret."""
        marked = resources.c.contents.contains(codec.MARK_AS_STORED, autoescape=True)
        with self.database.reading() as connection:
            rows = connection.execute(
                select(resources.c.object, resources.c.contents).where(marked)
            )
            return {
                id
                for id, contents in rows
                if has_secret(codec.decode(contents).get("properties", {}).get("name"))
            }

    def holder_of(self, id: str) -> tuple[StackRow, Record] | None:
        """The resource with this id, and its stack without contents."""
        query = select(resources.c.stack, *_RECORD, resources.c.contents)
        with self.database.reading() as connection:
            row = connection.execute(query.where(resources.c.object == id)).first()
        found = self._stacks(stacks.c.id == row[0], contents=False) if row else []
        return (found[0], codec.read_record(row[1:])) if row and found else None

    def send(self, lease: str, message: dict[str, Value], stack: str | None = None) -> bool:
        """False if the operation has ended. With a stack's id, the message outlives the operation
        until some operation acknowledges it."""
        with self.database.writing() as connection:
            running = connection.scalar(
                select(operations.c.number).where(operations.c.lease == lease)
            )
            if running:
                row = {"lease": stack or lease, "contents": codec.encode(message)}
                connection.execute(insert(messages), row)
            return bool(running)

    def messages(self, addresses: Sequence[str], after: int) -> list[tuple[int, dict[str, Value]]]:
        with self.database.reading() as connection:
            rows = connection.execute(_MESSAGES, {"addresses": list(addresses), "after": after})
            return [(seq, codec.decode(text)) for seq, text in rows]

    def save_plan(self, id: str, contents: str) -> None:
        now = time.time()
        with self.database.writing() as connection:
            awaited = select(operations.c.job).where(
                operations.c.lease.is_not(None) & plans.c.id.startswith(operations.c.job)
            )
            expired = (plans.c.created < now - _PLAN_LIFE_SECONDS) & ~awaited.exists()
            old = expired | (plans.c.id == id)
            connection.execute(delete(plans).where(old))
            connection.execute(insert(plans), {"id": id, "created": now, "contents": contents})

    def plan(self, id: str) -> str | None:
        with self.database.reading() as connection:
            contents: str | None = connection.scalar(
                select(plans.c.contents).where(plans.c.id == id)
            )
            return contents
