"""`Writer`, which buffers and commits one operation's changes. A stack has one writer at a time."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, update

from ..model.cloud_binding import LOCAL
from ..model.definition import Definition
from ..model.errors import Busy, StalePlan, StateError
from ..model.git_commit import GitCommit
from ..model.log import log_step
from ..model.records import Record
from ..model.storable import to_storable_text
from . import codec, prepared, secret_objects
from .database import Disconnected
from .definitions import lock_definitions, save_definition
from .leases import Lease
from .operator_name import current_operator
from .rows import INTERRUPTED, OperationRow, ReasonCode, StackRow, interrupt_record, to_datetime
from .store import Store
from .tables import events, messages, operations, resources, stacks

_Rows = tuple[dict[str, Any], dict[str, Any]]

_DELETE_MESSAGE = delete(messages).where(messages.c.seq == bindparam("gone"))
_DELETE_MESSAGES = delete(messages).where(messages.c.lease == bindparam("to"))
_DELETE_RECORD = delete(resources).where(resources.c.token == bindparam("gone"))
# Built once: building a statement costs more than running it.
_UPDATE_STACK = update(stacks).where(stacks.c.id == bindparam("own"))
_UPDATE_OPERATION = update(operations).where(
    (operations.c.stack == bindparam("own")) & (operations.c.number == bindparam("latest"))
)
_UPDATE_HELD_OPERATION = update(operations).where(operations.c.lease == bindparam("held"))
_INSERT_RECORD, _INSERT_EVENT = insert(resources), insert(events).inline()


def describe_operation(operation: OperationRow) -> str:
    started = f"{to_datetime(operation.started).astimezone():%Y-%m-%d %H:%M:%S}"
    return (
        f"operation {operation.number} ({operation.action}, by {operation.operator} at {started})"
    )


def busy_error(stack: StackRow) -> Busy:
    return Busy(f"stack '{stack.name}' is busy with {describe_operation(stack.latest)}")


class Writer:
    """Writes one operation's changes to a stack, while it holds the stack's lease.

    Changes to `stack`, records and events are buffered, and reach the store at `flush`.
    """

    def __init__(self, store: Store, lease: Lease, stack: StackRow, records: list[Record]) -> None:
        self.store = store
        self.lease = lease
        self.stack = stack
        self.records = {record.token: record for record in records}
        self._stored = set(self.records)
        self._changed: dict[str, Record] = {}
        self._removed: set[str] = set()
        self._orphans: list[dict[str, Any]] = []
        self._events: list[dict[str, Any]] = []
        self._acknowledged: list[int] = []
        self._stored_contents: object = None
        self._stored_rows: _Rows = ({}, {})

    @classmethod
    def begin(
        cls,
        store: Store,
        action: str,
        stack_id: str,
        revision: int,
        prepare: Callable[["Writer"], None],
        *,
        new: tuple[str, str] | None = None,
        definition: Definition | None = None,
        rehearse: bool = False,
        message: str = "",
        commit: GitCommit | None = None,
    ) -> "Writer":
        """Record the start of an operation, in one transaction, and return its writer.

        The stack must still be at `revision`. To create a stack, give its name and cloud as `new`.
        `prepare` is called within the transaction, and if it raises, nothing is stored.
        """
        store.require_key(f"the {action} of a stack")

        def start(connection: Connection, lease: Lease) -> "Writer":
            stack = find_stack_for_plan(store, connection, stack_id, revision, new and new[0])
            digest = None
            if definition:
                lock_definitions(store.database, connection)
                digest = save_definition(store.database, connection, definition)
            status, now = f"{action.upper()}_IN_PROGRESS", time.time()
            operation = OperationRow(
                revision + 1, action, status, current_operator(), lease.id, digest, rehearse, now
            )
            operation.message = message or None
            if commit:
                operation.git_commit, operation.git_dirty = commit.id, commit.dirty
            if stack is None:
                assert new
                stack = StackRow(stack_id, *new, status, "", now, operation)
                writer = cls(store, lease, stack, [])
                row = {"id": stack_id, "name": stack.name, "cloud": stack.cloud, "created": now}
                connection.execute(insert(stacks), row | writer._stack_row())
            else:
                writer = cls(store, lease, stack, store.select_records(connection, stack))
                writer._record_interruption(connection)
                stack.latest = operation
            connection.execute(insert(operations), writer._operation_row())
            prepare(writer)
            writer._write(connection)
            return writer

        subjects = [stack_id, f"name {new[0]}"] if new else [stack_id]
        # An import checks that no other stack has its objects, so only one may commit at a time.
        subjects += ["imports"] if action == "import" else []
        writer = _under_new_lease(store, subjects, start)
        assert writer
        writer._purge()
        return writer

    @classmethod
    def take_over(cls, store: Store, stack_id: str, job: str) -> "Writer | None":
        """Return a writer that resumes this job's operation.

        Return None if the operation has ended, or if another process still holds its lease.
        """
        store.require_key("running an operation")

        def claim(connection: Connection, lease: Lease) -> "Writer | None":
            stack = store.select_stack(connection, stack_id)
            former = stack.latest.lease if stack and stack.latest.job == job else None
            if not stack or not former or store.is_held(connection, former):
                return None
            stack.latest.lease = lease.id
            writer = cls(store, lease, stack, store.select_records(connection, stack))
            writer._inherit(connection, former)
            return writer

        return _under_new_lease(store, [stack_id], claim)

    def _inherit(self, connection: Connection, former: str) -> None:
        """Take over the records and the unread messages of the `former` lease."""
        for record in self.records.values():
            if record.in_progress:
                interrupt_record(record)
                self.put(record)
        self._write(connection)
        waiting = update(messages).where(messages.c.lease == former)
        connection.execute(waiting.values(lease=self.lease.id))
        self.store.leases.discard(connection, former)

    def _record_interruption(self, connection: Connection) -> None:
        """Store that the previous operation was interrupted, if its process died."""
        lost = self.stack.lost_lease
        if lost is None:
            return
        for record in self.records.values():
            self.put(record)
        self.event(None, self.stack.latest.status, INTERRUPTED)
        self._write(connection)
        self._stored_rows = ({}, {})
        connection.execute(delete(messages).where(messages.c.lease == lost))
        self.store.leases.discard(connection, lost)
        self.stack.lost_lease = None

    def put(self, record: Record) -> None:
        self.records[record.token] = self._changed[record.token] = record

    def remove(self, record: Record) -> None:
        self.records.pop(record.token, None)
        self._changed.pop(record.token, None)
        self._removed.add(record.token)
        self._orphans += secret_objects.rows_for(record, self.stack.cloud == LOCAL)

    def event(self, resource: str | None, status: str, reason: str = "") -> None:
        log_step(self.stack.name, resource, status, reason)
        self._events.append(
            {
                "time": time.time(),
                "stack": self.stack.id,
                "operation": self.stack.latest.number,
                "resource": resource,
                "status": status,
                "reason": to_storable_text(reason),
            }
        )

    def acknowledge(self, seq: int | None) -> None:
        """Mark the message `seq` as handled.

        It is deleted in the commit that stores its effects.
        """
        if seq is not None:
            self._acknowledged.append(seq)

    def set_status(self, status: str, reason: str = "", code: ReasonCode | None = None) -> None:
        self.stack.status = self.stack.latest.status = status
        self.stack.reason, self.stack.reason_code = reason, code
        self.event(None, status, reason)

    @property
    def needs_flush(self) -> bool:
        """Whether changes are buffered, or the lease is lost, which a flush would then report."""
        return bool(self._changed or self._removed or self._events) or self.lease.lost

    def flush(self) -> None:
        self._commit()

    def finish(self) -> None:
        """Write what is left and give up the lease."""
        try:
            self.close_operation()
            self._commit(last=True)
        finally:
            self.lease.release()
        self._purge()

    @property
    def _ends_the_stack(self) -> bool:
        return not (self.stack.live or self.stack.running)

    def _purge(self) -> None:
        if self._ends_the_stack:
            self.store.database.purge(hurried=True)

    def _commit(self, last: bool = False) -> None:
        """Commit the buffered changes. If the database is down, retry while the lease is held.

        With `last`, also delete the messages to this operation.
        """
        database = self.store.database
        while True:
            with suppress(Disconnected):
                with database.writing(self.stack.id, lease=self.lease) as connection:
                    rows = self._execute_changes(connection, leased=True)
                    if last:
                        database.run_before_commit(
                            connection, _DELETE_MESSAGES, [{"to": self.lease.id}]
                        )
                return self._mark_written(rows)

    def close_operation(self) -> None:
        """Mark the operation as ended. The next write stores that."""
        self.stack.latest.lease = None
        self.stack.latest.finished = time.time()

    def _stack_row(self) -> dict[str, Any]:
        stack = self.stack
        row = {
            "live_name": stack.name if stack.live else None,
            "status": stack.status,
            "reason": to_storable_text(stack.reason),
            "reason_code": stack.reason_code,
            "revision": stack.latest.number,
            "stamp": stack.stamp,
            "definition": stack.definition,
            "protected": json.dumps(stack.protected),
            "failure": codec.failure_text(stack.failure),
        }
        # `contents` can be large, so it is written only when it is a new object. Callers replace
        # it, and never change it in place.
        if stack.contents is not self._stored_contents:
            row["contents"] = codec.stack_contents(stack.contents, self.store.cipher)
        return row

    def _operation_row(self) -> dict[str, Any]:
        failure = codec.failure_text(self.stack.latest.failure)
        row = {name: getattr(self.stack.latest, name) for name in OperationRow.__slots__}
        return row | {"stack": self.stack.id, "failure": failure}

    def _write(self, connection: Connection) -> None:
        self._mark_written(self._execute_changes(connection))

    def _execute_changes(self, connection: Connection, leased: bool = False) -> _Rows:
        """Run the statements for the buffered changes, and return the rows for `_mark_written`.

        With `leased`, raise `StateError` if the operation's row no longer has this writer's lease.
        The call may be repeated until `_mark_written` has been called.
        """
        stack, database = self.stack, self.store.database
        stack.stamp += 1
        whole = self._stack_row(), self._operation_row()
        # Setting a column rewrites its index even if the value is the same.
        stack_changes, operation_changes = map(_changed_columns, whole, self._stored_rows)
        operation_changes["done"] = stack.latest.done
        if not leased:
            own = {"own": stack.id, "latest": stack.latest.number}
            prepared.run(connection, _UPDATE_OPERATION, [operation_changes | own])
        elif not prepared.run(
            connection, _UPDATE_HELD_OPERATION, [operation_changes | {"held": self.lease.id}]
        ):
            raise StateError(f"the lease on stack '{stack.name}' was lost to another writer")
        run = partial(database.run_before_commit, connection)
        run(_UPDATE_STACK, [stack_changes | {"own": stack.id}])
        if stale := (self._removed | self._changed.keys()) & self._stored:
            run(_DELETE_RECORD, [{"gone": token} for token in stale])
        if self._changed:
            shared, cipher = {"stack": stack.id, "stamp": stack.stamp}, self.store.cipher
            changed = self._changed.values()
            run(_INSERT_RECORD, [codec.record_row(record, cipher) | shared for record in changed])
        if self._acknowledged:
            run(_DELETE_MESSAGE, [{"gone": seq} for seq in self._acknowledged])
        if self._events:
            database.append_events(connection, _INSERT_EVENT, self._events)
        if self._orphans:
            secret_objects.remember(database, connection, self._orphans)
        if self._ends_the_stack:
            from .erasure import erase

            database.run_pending(connection)
            erase(database, connection, stack.id)
        database.notify(connection, "stacks")
        return whole

    def _mark_written(self, rows: _Rows) -> None:
        self._stored -= self._removed
        self._stored |= self._changed.keys()
        self._stored_contents, self._stored_rows = self.stack.contents, rows
        self._changed, self._removed, self._events, self._acknowledged = {}, set(), [], []
        self._orphans = []


def _under_new_lease(
    store: Store, subjects: list[str], start: Callable[[Connection, Lease], Writer | None]
) -> Writer | None:
    """Take a lease, call `start` in a transaction that locks `subjects`, and return its writer.

    The lease is released if `start` returns None or the transaction fails.
    """
    lease, writer = store.leases.take(), None
    try:
        with store.database.writing(*subjects, lease=lease) as connection:
            started = start(connection, lease)
        writer = started
    finally:
        if writer is None:
            lease.release()
    return writer


def _changed_columns(row: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if stored.get(name, stored) != value}


def find_stack_for_plan(
    store: Store, connection: Connection, stack_id: str, revision: int, new_name: str | None
) -> StackRow | None:
    """Return the stack that a plan is for, or None if the plan creates it.

    Raises `Busy` if an operation is running on it, or `StalePlan` if it has changed since the plan.
    """
    stack = store.select_stack(connection, stack_id, new_name)
    if stack is None:
        if new_name:
            return None
        raise StalePlan("the plan is for a stack that this state does not have")
    if stack.latest.lease:
        if store.is_held(connection, stack.latest.lease):
            raise busy_error(stack)
        stack.interrupt()
        if stack.running:
            raise busy_error(stack)
    if new_name or stack.latest.number != revision:
        raise StalePlan(
            f"stack '{stack.name}' has changed since the plan was made: "
            f"{describe_operation(stack.latest)}. Preview it again."
        )
    return stack
