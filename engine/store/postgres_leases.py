"""Leases that run out by the database's clock, unless their owner renews them."""

import math
import os
import threading
import time
import uuid
from collections.abc import Callable, Collection
from contextlib import suppress

import psycopg
from psycopg.sql import quote
from sqlalchemy import Connection

from ..model.errors import Refused, StateError
from .leases import Lease
from .plain_sql import SqlQuery
from .postgres_server import PostgresServer, Session

NOW = "date_part('epoch', clock_timestamp())"
_DEFAULT_SECONDS = 15.0
_RETRY_SECONDS = 0.2
_TAKE = f"""
INSERT INTO leases (id, expires) VALUES ({{id}}, {NOW} + {{seconds}}) ON CONFLICT DO NOTHING;
DELETE FROM leases WHERE id IN (
    SELECT id FROM leases WHERE expires < {NOW} - 86400 FOR UPDATE SKIP LOCKED
)
"""
# An expired lease is never renewed, because a colleague may have seen that it expired.
_RENEW = f"""
UPDATE leases SET expires = {NOW} + %s WHERE id = ANY(%s) AND expires > {NOW} RETURNING id
"""
_SECONDS_LEFT = f"SELECT id, expires - {NOW} FROM leases WHERE id = ANY(:ids)"


def lease_seconds() -> float:
    """Return how long a lease lasts unless it is renewed."""
    given = os.environ.get("STACKVIEW_LEASE_SECONDS")
    try:
        seconds = float(given) if given else _DEFAULT_SECONDS
    except ValueError:
        seconds = math.nan
    if not 1 <= seconds <= 3600:
        raise Refused("STACKVIEW_LEASE_SECONDS must be a number from 1 to 3600")
    return seconds


def _clock() -> float:
    """Return monotonic seconds, including the time for which the machine was asleep."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class _TimedLease:
    def __init__(self, deadline: float, give_up: Callable[[str], None]) -> None:
        self.id = uuid.uuid4().hex
        # Measured from before the request was sent, so it is never later than the database's own
        # deadline.
        self.deadline = deadline
        self._give_up = give_up
        self._lost = False

    @property
    def lost(self) -> bool:
        self._lost = self._lost or _clock() >= self.deadline
        return self._lost

    def release(self) -> None:
        self._lost = True
        self._give_up(self.id)


class TimedLeases:
    """Leases in a table, which a background thread renews until they are released."""

    def __init__(
        self,
        server: PostgresServer,
        seconds: float,
        run: Callable[[str], int],
        run_and_notify: Callable[[str], None],
    ) -> None:
        """Set up leases that last `seconds` unless they are renewed.

        Both callbacks execute SQL. `run` waits for a database that is down, and returns the row
        count. `run_and_notify` does not wait, and notifies watchers.
        """
        self._server, self._seconds = server, seconds
        self._run, self._run_and_notify = run, run_and_notify
        self._held: dict[str, _TimedLease] = {}
        self._lock = threading.Lock()
        self._renewing = False

    def take(self) -> Lease:
        lease = _TimedLease(_clock() + self._seconds, self._give_up)
        self._run(_TAKE.format(id=quote(lease.id), seconds=self._seconds))
        with self._lock:
            self._held[lease.id] = lease
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._keep_renewing, daemon=True).start()
        return lease

    def _give_up(self, id: str) -> None:
        with self._lock:
            if self._held.pop(id, None) is None:
                return
        # If this fails, the lease expires by itself.
        with suppress(StateError):
            self._run_and_notify(f"DELETE FROM leases WHERE id = {quote(id)}")

    def is_held(self, id: str) -> bool:
        return self._run(f"SELECT FROM leases WHERE id = {quote(id)} AND expires > {NOW}") > 0

    def seconds_left(self, query: SqlQuery, ids: Collection[str]) -> dict[str, float]:
        rows = query(_SECONDS_LEFT, ids=list(ids)) if ids else []
        return {id: left for id, left in rows if left > 0}

    def discard(self, connection: Connection, id: str) -> None:
        # This waits for every transaction under the lease, as each has a receipt that names it.
        connection.exec_driver_sql("DELETE FROM leases WHERE id = %s", (id,))

    def _keep_renewing(self) -> None:
        """Renew the held leases until none is left, on a connection that no operation can block."""
        session: Session | None = None
        pause = self._seconds / 5
        while True:
            time.sleep(pause)
            with self._lock:
                due = [lease for lease in self._held.values() if not lease.lost]
                if not due:
                    self._renewing = False
                    break
            try:
                session = session if session and not session.closed else self._server.connect()
                self._renew(session, due)
                pause = self._seconds / 5
            except psycopg.Error:
                pause = _RETRY_SECONDS
        if session:
            session.close()

    def _renew(self, session: Session, due: list[_TimedLease]) -> None:
        deadline = _clock() + self._seconds
        rows = session.execute(_RENEW, (self._seconds, [lease.id for lease in due]))
        renewed = {id for (id,) in rows}
        for lease in due:
            lease.deadline = deadline if lease.id in renewed else 0
