"""Reading the state, beyond `StackQueries`. Every write to a stack goes through a `Writer`."""

import json
import time
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select

from ..model.definition import Definition
from ..model.records import Record
from ..model.storable import to_storable_text
from ..model.values import Secret, Value, leaves, reveal
from ..model.views import Owner
from . import codec, secret_objects
from .damage import UnreadableRow
from .database import Database, retry_on_disconnect
from .plain_sql import query_on
from .rows import OperationRow, StackRow, interrupt_record
from .schema import read_setting
from .stack_queries import OPERATION_COLUMNS, StackQueries, operation_row
from .tables import definitions, messages, operations, plans, resources, stacks

_MAX_MESSAGE_READERS = 1000
_PLAN_DAYS, _DAY_SECONDS = 30, 24 * 3600
_OPERATION = [operations.c[name] for name in OPERATION_COLUMNS]
_RECORD = [resources.c[name] for name in ("token", "path", "object", "facts")]
_MESSAGES = (
    select(messages.c.seq, messages.c.contents)
    .where(messages.c.lease.in_(bindparam("addresses")) & (messages.c.seq > bindparam("after")))
    .order_by("seq")
)


class Store(StackQueries):
    """Reads stacks, records, events and plans, and passes messages to running operations."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By lease, the notification count at which its operation last read its messages.
        self._messages_read_at: dict[str, int | None] = {}

    @property
    def identity(self) -> str:
        """The state's random id. It is made with the state, and kept by its copies and backups."""
        with self.database.querying() as query:
            return str(read_setting(query, "identity"))

    def is_held(self, connection: Connection, lease: str) -> bool:
        return bool(self.leases.seconds_left(query_on(connection), [lease]))

    def select_stack(
        self, connection: Connection, id: str, live_name: str | None = None
    ) -> StackRow | None:
        """Return the newest stack with this id or live name, without checking its lease."""
        which = "id = :id OR live_name = :name"
        return next(self._select(query_on(connection), which, id=id, name=live_name), None)

    def select_records(
        self, connection: Connection, stack: StackRow, path: str | None = None
    ) -> list[Record]:
        query = select(*_RECORD, resources.c.contents).where(resources.c.stack == stack.id)
        if path is not None:
            query = query.where(resources.c.path == to_storable_text(path))
        found = [codec.read_record(row, self.cipher) for row in connection.execute(query)]
        if stack.lost_lease:
            for record in found:
                interrupt_record(record)
        return sorted(found, key=lambda record: (record.position, record.created_by))

    @retry_on_disconnect
    def records(self, stack: StackRow, path: str | None = None) -> list[Record]:
        with self.database.reading() as connection:
            return self.select_records(connection, stack, path)

    @retry_on_disconnect
    def definition(self, id: str) -> Definition:
        with self.database.reading() as connection:
            query = select(definitions.c.contents).where(definitions.c.id == id)
            stored = connection.scalar(query)
            if stored is None:
                raise UnreadableRow("a stack's template is missing")
            return codec.read_definition(self.cipher.open(stored))

    @retry_on_disconnect
    def history(self, stack: StackRow) -> list[OperationRow]:
        earlier = (operations.c.stack == stack.id) & (operations.c.number < stack.latest.number)
        with self.database.reading() as connection:
            rows = connection.execute(select(*_OPERATION).where(earlier).order_by("number"))
            return [*map(operation_row, rows), stack.latest]

    @retry_on_disconnect
    def owners(self) -> dict[str, Owner]:
        """Return the resource that owns each cloud object, by id.

        An external resource owns nothing.
        """
        query = select(resources.c.object, stacks.c.name, resources.c.path, resources.c.facts)
        query = query.join_from(resources, stacks, resources.c.stack == stacks.c.id)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(resources.c.object.is_not(None)))
            return {
                codec.read_id(id, facts, self.cipher): Owner(stack, path)
                for id, stack, path, facts in rows
                if not json.loads(facts).get("external")
            }

    @retry_on_disconnect
    def ids_with_secret_names(self) -> set[str]:
        """Return the ids of the objects whose names were made from a secret."""
        marked = resources.c.contents.contains(codec.MARK_AS_STORED, autoescape=True)
        # An external resource has only attributes, whose marks a shared state encrypts.
        marked |= resources.c.facts.contains(codec.EXTERNAL_AS_STORED)
        query = select(resources.c.object, resources.c.facts, resources.c.contents).where(marked)
        with self.database.reading() as connection:
            found: set[str] = set()
            for id, facts, contents in connection.execute(query):
                held = codec.decode_map(self.cipher.peek(contents))
                properties = held.get("properties", {}) | (held.get("attempted") or {})
                if secret_objects.has_secret_name(properties, held.get("attributes", {})):
                    own = codec.read_id(id, facts, self.cipher)
                    found.update(secret_objects.ids_sharing_name(own, held.get("data", {})))
            return found | secret_objects.ids(self.database, connection, "name")

    @retry_on_disconnect
    def secret_texts(self) -> set[str]:
        """Return every text that is marked as secret in a resource's properties."""
        marked = resources.c.contents.contains(codec.MARK_AS_STORED, autoescape=True)
        with self.database.reading() as connection:
            stored = connection.scalars(select(resources.c.contents).where(marked))
            held = [codec.decode_map(self.cipher.peek(contents)) for contents in stored]
        given = leaves([[each.get("properties"), each.get("attempted")] for each in held])
        secrets = reveal([value for value in given if isinstance(value, Secret)])
        return {text for text in leaves(secrets) if isinstance(text, str)}

    @retry_on_disconnect
    def orphaned_secret_names(self) -> list[str]:
        """Return the secret names of the local cloud's objects that no stack owns any more."""
        with self.database.reading() as connection:
            return secret_objects.local_names(self.database, connection)

    @retry_on_disconnect
    def secret_ids(self) -> set[str]:
        """Return the ids of cloud objects that were themselves made from a secret."""
        marked = resources.c.facts.contains(codec.SECRET_ID_AS_STORED, autoescape=True)
        with self.database.reading() as connection:
            stored = connection.scalars(select(resources.c.object).where(marked))
            found = {self.cipher.peek(id) for id in stored if id}
            return found | secret_objects.ids(self.database, connection, "id")

    @retry_on_disconnect
    def find_resource(self, id: str) -> tuple[StackRow, Record] | None:
        """Find the resource that has this cloud object's id, or return None.

        Return its stack, without `contents`, and its record.
        """
        query = select(resources.c.stack, *_RECORD, resources.c.contents)
        query = query.where(resources.c.object == to_storable_text(id))
        with self.database.reading() as connection:
            row = connection.execute(query).first()
            record = codec.read_record(row[1:], self.cipher) if row else None
        found = self._read("id = :id", contents=False, id=row[0]) if row else []
        return (found[0], record) if record and found else None

    @retry_on_disconnect
    def send(self, lease: str, message: dict[str, Value], stack: str | None = None) -> bool:
        """Send a message to the operation that holds the lease. Return False if it has ended.

        With a `stack` id, the message outlives the operation until some operation acknowledges it.
        """
        holder = select(operations.c.stack).where(operations.c.lease == lease)
        row = {"lease": stack or lease, "contents": self.cipher.seal(codec.encode(message))}
        with self.database.reading() as connection:
            subject = connection.scalar(holder)
        if subject is None:
            return False
        with self.database.writing(subject) as connection:
            if running := connection.scalar(holder):
                connection.execute(insert(messages), row)
                self.database.notify(connection, "messages")
            return bool(running)

    @retry_on_disconnect
    def messages(self, addresses: Sequence[str], after: int) -> list[tuple[int, dict[str, Value]]]:
        """Return the messages to these leases or stack ids whose `seq` is above `after`.

        The query is skipped if no notification has come since the last call for `addresses[0]`. So
        only one caller may use that address, and it must pass the last `seq` that it was given.
        """
        notified = self.database.notification_count("messages")
        if notified is not None and self._messages_read_at.get(addresses[0]) == notified:
            return []
        with self.database.reading() as connection:
            rows = connection.execute(_MESSAGES, {"addresses": list(addresses), "after": after})
            found = [(seq, codec.decode_map(self.cipher.open(text))) for seq, text in rows]
        if len(self._messages_read_at) > _MAX_MESSAGE_READERS:
            self._messages_read_at.clear()
        self._messages_read_at[addresses[0]] = notified
        return found

    @retry_on_disconnect
    def save_plan(self, id: str, contents: str, stack: str = "") -> None:
        """Store a plan's text under its id, and delete expired plans.

        `stack` names the stack whose deletion erases the plan.
        """
        now, contents = time.time(), self.cipher.seal(contents)
        with self.database.writing("plans") as connection:
            awaited = select(operations.c.job).where(
                operations.c.lease.is_not(None) & plans.c.id.startswith(operations.c.job)
            )
            expired = (plans.c.created < _plans_kept_since(connection, now)) & ~awaited.exists()
            old = expired | (plans.c.id == id)
            connection.execute(delete(plans).where(old))
            row = {"id": id, "created": now, "contents": contents, "stack": to_storable_text(stack)}
            connection.execute(insert(plans), row)

    @retry_on_disconnect
    def plan(self, id: str) -> str | None:
        query = select(plans.c.contents).where(plans.c.id == to_storable_text(id))
        with self.database.reading() as connection:
            stored = connection.scalar(query)
            return None if stored is None else self.cipher.open(stored)


def _plans_kept_since(connection: Connection, now: float) -> float:
    """Return the cut-off time for saved plans: those saved earlier have expired.

    Plans are kept for 30 days, counting only days on which a plan was saved. A jump of the clock
    therefore ages them by just one day.
    """
    saved = connection.scalars(select(plans.c.created).where(plans.c.created <= now))
    days = sorted({created // _DAY_SECONDS for created in (now, *saved)}, reverse=True)
    return float(days[_PLAN_DAYS] * _DAY_SECONDS) if len(days) > _PLAN_DAYS else 0
