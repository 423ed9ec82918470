"""Opening the state, and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from ..model.errors import StateError
from .schema import bring_up_to_date, is_current

_LOCK_WAIT_SECONDS = 120


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / "state.db"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                # SQLite gives its side files the mode of this one.
                os.close(os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600))
        except OSError as error:
            raise StateError(f"cannot keep the state in {home}: {error.strerror}") from None
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS},
            max_overflow=-1,
            # A statement's values may be secret.
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        # Threads queue here, which is quicker and fairer than SQLite's sleeping and retrying.
        self._writer = threading.Lock()
        with self.reading() as connection:
            current = is_current(connection, self.path)
        if not current:
            self._use_write_ahead_log()
            with self.writing() as connection:
                bring_up_to_date(connection, self.path)

    def _use_write_ahead_log(self) -> None:
        import fcntl

        # Changing the journal mode does not wait for other processes, so they queue here.
        with (self.path.parent / "setup.lock").open("w") as turn, self._connected() as connection:
            fcntl.flock(turn, fcntl.LOCK_EX)
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise StateError(f"cannot use the state in {self.path}: {error.orig}") from None
        except sqlite3.Error as error:
            raise StateError(f"cannot use the state in {self.path}: {error}") from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees one moment of the state, and keeps no writer waiting."""
        with self._connected() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer, self._connected() as connection:
            connection.begin()
            # Straight to the driver, like the statements that follow: see `prepared`.
            connection.connection.cursor().execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # The driver would begin transactions late, and never for reads.
    connection.isolation_level = None
    # An intent must be on disk before its effect.
    connection.execute("PRAGMA synchronous=FULL")
