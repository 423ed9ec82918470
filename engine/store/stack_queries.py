"""The reads that a list of stacks and a stack's tree need, in plain SQL: see `plain_sql`."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from ..model.errors import NotFound, did_you_mean
from ..model.records import Record
from ..model.storable import to_storable_text
from ..model.views import Event
from . import codec
from .database import Database, Disconnected, retry_on_disconnect
from .plain_sql import SqlQuery
from .rows import OperationRow, StackRow, to_datetime

_OUTAGE_SECONDS = 300
_MOST_BY_ID = 20
OPERATION_COLUMNS = tuple(field.name for field in fields(OperationRow))
_STACK_COLUMNS = (
    *("id", "name", "live_name", "cloud", "status", "reason", "reason_code", "created", "stamp"),
    *("definition", "protected", "failure"),
)
_STACKS = """
SELECT {columns} FROM stacks
JOIN operations ON operations.stack = stacks.id AND operations.number = stacks.revision
WHERE {which} ORDER BY stacks.created DESC
"""
_EVENTS = """
SELECT seq, time, name, operation, resource, events.status, events.reason
FROM events JOIN stacks ON events.stack = stacks.id WHERE {which} ORDER BY seq DESC {limit}
"""
_RECORDS = "SELECT token, path, object, facts FROM resources WHERE stack = :id AND stamp > :stamp"
# A record's field is stored only while it differs from its default.
_DRIFTED = """
SELECT DISTINCT stack FROM resources
WHERE (facts LIKE '%"drift":%' OR facts LIKE '%"additions":%' OR facts LIKE '%"damage":%')
AND facts NOT LIKE '%"retired/_by":%' ESCAPE '/'
"""
# The `stamp` setting is read too, because a restore may leave the sum of stack stamps unchanged.
_STAMPS = "SELECT sum(stamp), (SELECT value FROM about WHERE key = 'stamp') FROM stacks"


def operation_row(values: Sequence[Any]) -> OperationRow:
    """Return the operation that has these values in `OPERATION_COLUMNS`."""
    own = dict(zip(OPERATION_COLUMNS, values, strict=True))
    # SQLite gives a boolean as a number.
    own |= {name: bool(own[name]) for name in ("rehearse", "git_dirty") if own[name] is not None}
    return OperationRow(failure=codec.read_failure(own.pop("failure")), **own)


class _CachedToken(NamedTuple):
    """The last change token, with the notification count at which it was read."""

    value: object
    notified: int | None
    # When the first of the running operations' leases would run out.
    good_until: float


class StackQueries:
    """Reads stacks, their events and what is shown of their records, and tells when they change."""

    def __init__(self, database: Database) -> None:
        self.database, self.leases, self.cipher = database, database.leases, database.cipher
        self._cached_token = _CachedToken(None, None, 0)

    def require_key(self, what: str) -> None:
        """Raise `Refused`, naming `what`, if the state is encrypted and its key was not given."""
        self.cipher.require(what)

    def _select(
        self, query: SqlQuery, which: str, *, contents: bool = True, **values: str | None
    ) -> Iterator[StackRow]:
        """Yield the stacks that meet the SQL condition `which`, newest first, as they are stored.

        Their leases are not checked. `values` are those that the condition names.
        """
        names = (*_STACK_COLUMNS, "contents") if contents else _STACK_COLUMNS
        columns = [f"operations.{name}" for name in OPERATION_COLUMNS]
        columns += [f"stacks.{name}" for name in names]
        for row in query(_STACKS.format(columns=", ".join(columns), which=which), **values):
            own = dict(zip(names, row[len(OPERATION_COLUMNS) :], strict=True))
            yield StackRow(
                latest=operation_row(row[: len(OPERATION_COLUMNS)]),
                live=own.pop("live_name") is not None,
                protected=json.loads(own.pop("protected")),
                failure=codec.read_failure(own.pop("failure")),
                contents=codec.decode_map(self.cipher.peek(own.pop("contents", "{}"))),
                **own,
            )

    @retry_on_disconnect
    def _read(self, which: str, *, contents: bool = True, **values: str) -> list[StackRow]:
        """Return what `_select` finds. A stack that has lost its lease shows as interrupted."""
        dead: set[str] = set()
        while True:
            with self.database.querying() as query:
                found = list(self._select(query, which, contents=contents, **values))
                leases = {stack.latest.lease for stack in found if stack.latest.lease} - dead
                gone = leases - self.leases.seconds_left(query, leases).keys()
            if not gone:
                break
            # The operation may have ended normally since the read, so look again.
            dead |= gone
        for stack in found:
            if stack.latest.lease in dead:
                stack.interrupt()
        return found

    def stacks(self, deleted: bool = False) -> list[StackRow]:
        """List the stacks by name, without their `contents`."""
        which = "id IS NOT NULL" if deleted else "live_name IS NOT NULL"
        return sorted(self._read(which, contents=False), key=lambda s: (s.name, s.created))

    def find(self, name: str) -> StackRow | None:
        """Return the live stack that has this name, or None."""
        return next(iter(self._read("live_name = :name", name=to_storable_text(name))), None)

    def stack(self, name_or_id: str, deleted: bool = False) -> StackRow:
        """Return the live stack with this name or id, or raise `NotFound`.

        With `deleted`, the latest deleted one is returned if no live one matches.
        """
        name_or_id = to_storable_text(name_or_id)
        found = self._read("name = :given OR id = :given", given=name_or_id)
        stack = next((s for s in found if s.live), found[0] if found and deleted else None)
        if stack is None:
            hint = did_you_mean(name_or_id, (stack.name for stack in self.stacks()))
            raise NotFound(f"there is no stack named '{name_or_id}'{hint}")
        return stack

    @retry_on_disconnect
    def drifted(self, ids: Sequence[str]) -> set[str]:
        """Return those of these stacks' ids whose last check found drift."""
        named = {f"id{n}": id for n, id in enumerate(ids)} if len(ids) <= _MOST_BY_ID else {}
        among = f"AND stack IN (:{', :'.join(named)})" if named else ""
        with self.database.querying() as query:
            return {id for (id,) in query(_DRIFTED + among, **named)}.intersection(ids)

    @retry_on_disconnect
    def refresh_records(
        self, stack: StackRow, stamp: int, known: dict[str, Record]
    ) -> list[Record]:
        """Update `known` with the records written after `stamp`, read without their contents.

        Return the records that were changed or removed, both as they were and as they are.
        """
        with self.database.querying() as query:
            rows = query(_RECORDS, id=stack.id, stamp=stamp)
            changed = [codec.read_record(row, self.cipher) for row in rows]
            earlier = [known[record.token] for record in changed if record.token in known]
            known |= {record.token: record for record in changed}
            [(count,)] = query("SELECT count(*) FROM resources WHERE stack = :id", id=stack.id)
            if count != len(known):
                left = query("SELECT token FROM resources WHERE stack = :id", id=stack.id)
                earlier += [known.pop(token) for token in known.keys() - {row[0] for row in left}]
        return earlier + changed

    @retry_on_disconnect
    def events(
        self,
        stack: StackRow | None,
        after: int = 0,
        operation: int | None = None,
        last: int | None = None,
    ) -> list[Event]:
        which = "seq > :after"
        if stack:
            which += " AND events.stack = :id"
        if operation:
            which += " AND operation = :operation"
        sql = _EVENTS.format(which=which, limit="" if last is None else "LIMIT :last")
        with self.database.querying() as query:
            rows = query(sql, after=after, id=stack and stack.id, operation=operation, last=last)
        return [Event(seq, to_datetime(at), *rest) for seq, at, *rest in reversed(rows)]

    @retry_on_disconnect
    def change_token(self) -> object:
        """Return a value that differs whenever a stack is written or a lease is lost.

        A database that sends notifications is asked only after one, or when a lease may have run
        out.
        """
        last, now = self._cached_token, time.monotonic()
        notified = self.database.notification_count("stacks")
        if notified is not None and notified == last.notified and now < last.good_until:
            return last.value
        with self.database.querying() as query:
            [stamps] = query(_STAMPS)
            running = query("SELECT lease FROM operations WHERE lease IS NOT NULL")
            held = self.leases.seconds_left(query, [lease for (lease,) in running])
        value = (*stamps, frozenset(held))
        good_until = now + min(held.values(), default=math.inf)
        self._cached_token = _CachedToken(value, notified, good_until)
        return value

    def wait_for_change(self, token: object) -> None:
        """Wait until `change_token` differs from `token`, even through a short database outage."""
        deadline = None
        while True:
            try:
                if self.change_token() != token:
                    return
            except Disconnected:
                deadline = deadline or time.monotonic() + _OUTAGE_SECONDS
                if time.monotonic() > deadline:
                    raise
                continue
            deadline, last = None, self._cached_token
            seconds = min(last.good_until - time.monotonic(), 60)
            self.database.wait_for_notification(last.notified, seconds)
