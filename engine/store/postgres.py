"""The state in PostgreSQL, which a team can share.

Writers queue on advisory locks, one for each subject such as a stack's id, so that different stacks
do not wait for each other. Opening a transaction takes one round trip to the server, and so does
committing it.
"""

import hashlib
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors, sql
from sqlalchemy import ClauseElement, Connection, create_engine
from sqlalchemy import exc as alchemy

from ..model.errors import StateError
from . import prepared, schema
from .cipher import key_for_new_state
from .database import Database, Disconnected, Rows, Topic
from .leases import Lease, LeaseLost
from .plain_sql import query_on
from .postgres_leases import NOW, TimedLeases, lease_seconds
from .postgres_notifications import CHANNEL, NotificationListener
from .postgres_server import BatchingCursor, PostgresServer

_CONNECTIONS = 6
_RETRY_SECONDS = 0.2
# A large plan keeps the client busy for seconds between two statements.
_LEAST_IDLE_SECONDS = 5
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
_BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
_FAILURES = (alchemy.DBAPIError, psycopg.Error)
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
_HAS_SCHEMA = "SELECT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = %s"


@dataclass(slots=True)
class _CommitBatch:
    """The statements and notifications that are sent in one message together with the commit."""

    statements: list[str] = field(default_factory=list)
    journal: list[str] = field(default_factory=list)
    topics: set[Topic] = field(default_factory=set)


def _cursor(connection: Connection) -> BatchingCursor:
    cursor: Any = connection.connection.cursor()
    assert isinstance(cursor, BatchingCursor)
    return cursor


def _table_names(connection: Connection) -> set[str]:
    return set(connection.exec_driver_sql(_TABLES).scalars())


class Postgres(Database):
    """A state in one schema of a PostgreSQL database, with leases that expire."""

    shared = True

    def __init__(self, url: str, key_file: Path | None = None) -> None:
        seconds = lease_seconds()
        self._server = PostgresServer(url, max(seconds, _LEAST_IDLE_SECONDS))
        self.label = self._server.label
        self.leases = TimedLeases(self._server, seconds, self._run, self._run_and_notify)
        self._listener = NotificationListener(self._server)
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._server.connect,
            pool_size=_CONNECTIONS,
            max_overflow=_CONNECTIONS,
            pool_timeout=120,
            pool_use_lifo=True,
            use_native_hstore=False,
            hide_parameters=True,
        )
        # Threads that write to the local cloud queue here, so that each does not hold a connection.
        self._simulator_lock = threading.Lock()
        # How long a server that has answered before is waited for.
        self._outage_seconds = 0.0
        try:
            self._open(key_file)
        except BaseException:
            self.close()
            raise
        # The local cloud takes the cipher from the connection's options.
        self._engine.update_execution_options(cipher=self.cipher)
        self._outage_seconds = seconds

    def _open(self, key_file: Path | None) -> None:
        with self.reading() as connection:
            if self._state_exists(connection):
                current = self._is_current(connection)
                self._load_cipher(query_on(connection), key_file)
                if current:
                    return
        with self.exclusive() as connection:
            if not self._state_exists(connection):
                self._create_state(connection, key_for_new_state(key_file, self.label).fingerprint)
            elif not self._is_current(connection):
                schema.migrate(connection)
            self._load_cipher(query_on(connection), key_file)

    def _is_current(self, connection: Connection) -> bool:
        return schema.is_current(query_on(connection), _table_names(connection), self.label)

    def _may_use_schema(self, connection: Connection) -> bool | None:
        """Return whether this user may use the state's schema, or None if it does not exist."""
        return connection.exec_driver_sql(_HAS_SCHEMA, (self._server.schema,)).scalar()

    def _state_exists(self, connection: Connection) -> bool:
        usable = self._may_use_schema(connection)
        if usable is False:
            raise self._denied(f"permission denied for schema {self._server.schema}")
        return bool(usable and _table_names(connection))

    def _create_state(self, connection: Connection, fingerprint: str) -> None:
        if not self._may_use_schema(connection):
            name = sql.Identifier(self._server.schema)
            _cursor(connection).execute(sql.SQL("CREATE SCHEMA {}").format(name))
        schema.create(connection, fingerprint)

    def _denied(self, reason: str) -> StateError:
        return StateError(
            f"cannot use the state in {self.label}: {reason}. This user must own the database or "
            f"its schema {self._server.schema}, or be a member of the role that does"
        )

    def _translate_error(self, failure: Exception) -> StateError:
        error = getattr(failure, "orig", None) or failure
        reason = self._server.describe_error(error)
        if isinstance(error, errors.UndefinedTable | errors.UndefinedColumn | errors.DataCorrupted):
            return self._damaged(reason)
        if isinstance(error, errors.InsufficientPrivilege):
            return self._denied(reason)
        code = getattr(error, "sqlstate", None)
        # A lost connection, a shutdown, a deadlock, or the timeout of an idle transaction.
        if (code or "").startswith(("08", "57P", "40", "25P03")) or (
            code is None and isinstance(error, psycopg.OperationalError)
        ):
            return Disconnected(f"cannot reach the state in {self.label}: {reason}")
        return StateError(f"cannot use the state in {self.label}: {reason}")

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self._reporting_damage(), self._engine.connect() as connection:
                connection.begin()
                try:
                    yield connection
                except BaseException:
                    # Asking a broken connection to roll back would hide what broke it.
                    if connection.invalidated or connection.connection.closed:
                        connection.invalidate()
                    raise
        except _FAILURES as error:
            raise self._translate_error(error) from None
        except alchemy.TimeoutError:
            raise StateError(f"no connection to {self.label} came free") from None

    @contextmanager
    def _transaction(
        self, script: str, lease: Lease | None = None, seconds: float | None = None
    ) -> Iterator[tuple[Connection, int]]:
        """Open a transaction with the SQL `script`. Yield the connection and the last row count.

        While the server is down, the script is retried, so it must be safe to repeat. Retries go on
        until the `lease` is lost or, without one, for `seconds` (by default `_outage_seconds`).
        """
        deadline = time.monotonic() + (self._outage_seconds if seconds is None else seconds)
        # Each connection that has lain in the pool may turn out to be broken.
        stale = self._outage_seconds and _CONNECTIONS
        while True:
            if lease and lease.lost:
                raise LeaseLost
            begun = connected = False
            try:
                with self._connected() as connection:
                    connected = True
                    cursor = _cursor(connection).execute(script)
                    while cursor.nextset():
                        pass
                    begun = True
                    yield connection, cursor.rowcount
                return
            except Disconnected as error:
                error.midway = begun
                if connected and stale and not begun:
                    stale -= 1
                    continue
                if begun or (not lease and time.monotonic() >= deadline):
                    raise
            time.sleep(_RETRY_SECONDS)

    def _run(self, script: str) -> int:
        with self._transaction(script) as (_, rows):
            return rows

    def _run_and_notify(self, script: str) -> None:
        with self._transaction(f"{script}; {self._notify_sql('stacks')}", seconds=0):
            self._listener.increment("stacks")

    def _notify_sql(self, topic: Topic) -> str:
        return f"NOTIFY {CHANNEL}, {sql.quote(f'{topic} {self._server.schema}')}"

    def _lock_sql(self, subject: str, mode: str = "") -> str:
        name = f"stackview {self._server.schema} {subject}".encode(errors="replace")
        number = int.from_bytes(hashlib.sha256(name).digest()[:7])
        return f"SELECT pg_advisory_xact_lock{mode}({number})"

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction(_BEGIN_READING) as (connection, _):
            yield connection
            connection.commit()

    @contextmanager
    def writing(self, *subjects: str, lease: Lease | None = None) -> Iterator[Connection]:
        # "books" is the local cloud's lock. Every release that shares the state must use that name.
        locks = [self._lock_sql("all", "_shared"), *map(self._lock_sql, subjects or ["books"])]
        with (
            nullcontext() if subjects else self._simulator_lock,
            self._write_transaction(locks, lease) as connection,
        ):
            yield connection

    def exclusive(self) -> AbstractContextManager[Connection]:
        return self._write_transaction(
            ["SET LOCAL idle_in_transaction_session_timeout = '2min'", self._lock_sql("all")], None
        )

    @contextmanager
    def _write_transaction(self, locks: list[str], lease: Lease | None) -> Iterator[Connection]:
        """Yield a connection that holds these locks, and commit only while the lease is held."""
        opening, receipt = "; ".join([_BEGIN, *locks]), uuid.uuid4().hex
        fence = (
            f"; INSERT INTO receipts (lease, id) SELECT id, '{receipt}' FROM leases"
            f" WHERE id = '{lease.id}' AND expires > {NOW} FOR KEY SHARE"
            if lease
            else ""
        )
        batch, sent = _CommitBatch(), False
        try:
            with self._transaction(opening + fence, lease) as (connection, rows):
                if lease and not rows:
                    raise LeaseLost
                connection.info["batch"] = batch
                yield connection
                if lease and lease.lost:
                    raise LeaseLost
                sent = True
                _cursor(connection).execute(self._commit_sql(batch))
        except Disconnected as error:
            if not sent:
                raise
            if not lease:
                raise StateError(f"{error}; the change may or may not have been made") from None
            if not self._was_committed(opening, lease, receipt):
                raise
        self._listener.increment(*batch.topics)

    def _commit_sql(self, batch: _CommitBatch) -> str:
        # The journal's lock is held from the numbering of its rows to the commit. As both are in
        # this message, a client that is paused or far away cannot hold it.
        journal = [self._lock_sql("journal"), *batch.journal] if batch.journal else []
        return ";".join(
            [*batch.statements, *journal, *map(self._notify_sql, batch.topics), "COMMIT"]
        )

    def _was_committed(self, opening: str, lease: Lease, receipt: str) -> bool:
        """Return whether a transaction committed before its connection broke.

        It did if its `receipt` is in the `receipts` table. `opening` takes the same locks as that
        transaction, and so waits for it to end first.
        """
        asked = f"SELECT FROM receipts WHERE lease = '{lease.id}' AND id = '{receipt}'"
        while True:
            try:
                with self._transaction(f"{opening}; {asked}", lease) as (_, rows):
                    return rows > 0
            except Disconnected:
                continue

    def _script(self, connection: Connection, statement: ClauseElement, rows: Rows) -> list[str]:
        cursor, (text, given) = _cursor(connection), prepared.bind(connection, statement, rows)
        return [cursor.mogrify(text, row) for row in given]

    def run_before_commit(
        self, connection: Connection, statement: ClauseElement, rows: Rows
    ) -> None:
        connection.info["batch"].statements += self._script(connection, statement, rows)

    def run_pending(self, connection: Connection) -> None:
        statements = connection.info["batch"].statements
        if statements:
            _cursor(connection).execute(";".join(statements))
            statements.clear()

    def lock(self, connection: Connection, subject: str, shared: bool = False) -> None:
        _cursor(connection).execute(self._lock_sql(subject, "_shared" * shared))

    def append_events(self, connection: Connection, statement: ClauseElement, rows: Rows) -> None:
        connection.info["batch"].journal += self._script(connection, statement, rows)

    def notify(self, connection: Connection, topic: Topic) -> None:
        connection.info["batch"].topics.add(topic)

    def notification_count(self, topic: Topic) -> int | None:
        return self._listener.count(topic)

    def wait_for_notification(self, seen: int | None, seconds: float) -> None:
        self._listener.wait("stacks", seen, seconds)

    def prepare_full_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '1h'")

    def advance_sequence(self, connection: Connection, table: str) -> None:
        counter = f"pg_get_serial_sequence('{table}', 'seq')::regclass"
        last = f"greatest(pg_sequence_last_value({counter}), max(seq))"
        connection.exec_driver_sql(f"SELECT setval({counter}, {last}) FROM {table}")

    def close(self) -> None:
        self._listener.close()
        self._engine.dispose()
