"""The state in a SQLite file, in a folder of this machine."""

from __future__ import annotations

import fcntl
import os
import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.errors import StateError
from . import schema
from .damage import DamagedState
from .database import Database
from .leases import FileLeases, Lease
from .plain_sql import SqlQuery, query_on

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

FILE = "state.db"
_LOCK_WAIT_SECONDS = 120
# Up to this size, checking every page before the first write takes too little time to notice.
_CHECKED_BYTES = 8 * 2**20
# Up to this size, rewriting the whole file after a stack is deleted is just as quick.
_QUICKLY_REWRITTEN_BYTES = 2 * 2**20
# How long a purge waits for readers. If they take longer, it is tried again later.
_PURGE_WAIT_MILLISECONDS = 1000
_PURGE_DUE = "purge"
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
_SIGNS_OF_DAMAGE = ("malformed", "not a database", "no such", "has no column", "decode to UTF-8")


def _connect(path: Path) -> sqlite3.Connection:
    """Open a database file that exists."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(address, _LOCK_WAIT_SECONDS, check_same_thread=False, uri=True)
    # The driver would begin transactions late, and never for reads.
    connection.isolation_level = None
    try:
        # The record of a step must be on disk before the step changes the cloud.
        connection.execute("PRAGMA synchronous=FULL")
        # What is deleted is overwritten with zeros, and no copy of it goes to a temporary file.
        connection.execute("PRAGMA secure_delete=ON")
        connection.execute("PRAGMA temp_store=MEMORY")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _new_engine(path: Path) -> Engine:
    from .sqlite_engine import engine_for

    return engine_for(path, _connect)


def wal_file(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def database_files(path: Path) -> list[Path]:
    """Return the paths of a database's side files, and then its own."""
    return [wal_file(path), path.with_name(f"{path.name}-shm"), path]


def make_private(path: Path) -> None:
    """Remove the group's and others' permissions from a database file and its side files."""
    for file in database_files(path):
        # It may be missing, or on a read-only disk.
        with suppress(OSError):
            if file.is_file() and (mode := file.stat().st_mode) & 0o077:
                file.chmod(mode & 0o600)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def sync(path: Path) -> None:
    """Flush a file or a folder to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _truncate_wal(connection: Connection) -> bool:
    """Empty the write-ahead log. Return False if a reader prevented that."""
    connection.exec_driver_sql(f"PRAGMA busy_timeout={_PURGE_WAIT_MILLISECONDS}")
    try:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout={_LOCK_WAIT_SECONDS * 1000}")


class Sqlite(Database):
    """A state in one SQLite file, with file locks as leases."""

    def __init__(self, home: Path, key_file: Path | None = None, label: str = "") -> None:
        self.path = home / FILE
        self.label = label or str(self.path)
        self.leases = FileLeases(home)
        # It is made on first use, since opening the state and listing its stacks do without it.
        self._made_engine: Engine | None = None
        self._engine_lock = threading.Lock()
        # The connections for `querying` that are not in use.
        self._idle: list[sqlite3.Connection] = []
        # Threads queue here, which is quicker and fairer than SQLite's sleeping and retrying.
        self._writer = threading.Lock()
        self._checked = self._unusable = False
        try:
            if not self.path.exists():
                self._create_state()
            self._check_file()
        except OSError as error:
            raise StateError(f"cannot keep the state in {home}: {error.strerror}") from None
        try:
            with self.querying() as query:
                names = {name for (name,) in query(_TABLES)}
                current = schema.is_current(query, names, self.label)
                self._load_cipher(query, key_file)
            make_private(self.path)
            if not current:
                with self.writing() as connection:
                    schema.migrate(connection)
        except BaseException:
            self._unusable = True
            self.close()
            raise

    def _create_state(self) -> None:
        """Create the database under another name and rename it, so that none is seen half made."""
        home = self.path.parent
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (home / "setup.lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            if self.path.exists():
                return
            if _size(wal_file(self.path)):
                raise self._damaged(f"it is missing, though {wal_file(self.path).name} is there")
            draft = home / f"{FILE}.new"
            draft.unlink(missing_ok=True)
            # SQLite gives its side files the mode of this one.
            draft.touch(0o600)
            engine = _new_engine(draft)
            with ExitStack() as stack:
                stack.callback(engine.dispose)
                connection = stack.enter_context(self._connected(engine))
                connection.exec_driver_sql("PRAGMA journal_mode=MEMORY")
                connection.exec_driver_sql("BEGIN")
                schema.create(connection)
                connection.commit()
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            draft.rename(self.path)
            sync(home)
            self._checked = True

    def _check_file(self) -> None:
        if not self.path.is_file():
            raise self._damaged("it is a folder" if self.path.is_dir() else "it is not a file")
        # SQLite would take an empty file for a new database, and fill a short page with zeros.
        size = _size(self.path)
        if not size or (size % 4096 and not _size(wal_file(self.path))):
            raise self._damaged("it is cut short, or not a database" if size else "it is empty")

    def _damaged(self, how: object) -> DamagedState:
        self._unusable = True
        return super()._damaged(how)

    def _translate_error(self, error: Exception) -> StateError:
        reason = str(getattr(error, "orig", error))
        if any(sign in reason for sign in _SIGNS_OF_DAMAGE):
            # The rest of the message quotes the text that could not be decoded, so drop it.
            return self._damaged(reason.partition(" with text")[0])
        return StateError(f"cannot use the state in {self.label}: {reason}")

    @property
    def _engine(self) -> Engine:
        with self._engine_lock:
            if not self._made_engine:
                self._made_engine = _new_engine(self.path)
                # The local cloud takes the cipher from the connection's options.
                self._made_engine.update_execution_options(cipher=self.cipher)
            return self._made_engine

    @contextmanager
    def _connected(self, engine: Engine) -> Iterator[Connection]:
        from sqlalchemy.exc import DBAPIError

        try:
            with self._reporting_damage(), engine.connect() as connection:
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            raise self._translate_error(error) from None

    @contextmanager
    def querying(self) -> Iterator[SqlQuery]:
        try:
            with self._reporting_damage(), ExitStack() as stack:
                try:
                    connection = self._idle.pop()
                except IndexError:
                    connection = _connect(self.path)
                stack.callback(self._idle.append, connection)
                stack.callback(connection.rollback)
                connection.execute("BEGIN")
                yield lambda sql, /, **values: connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._translate_error(error) from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connected(self._engine) as connection:
            connection.begin()
            connection.connection.cursor().execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self, *subjects: str, lease: Lease | None = None) -> Iterator[Connection]:
        with self._writer, self._connected(self._engine) as connection:
            if not self._checked and _size(self.path) <= _CHECKED_BYTES:
                self._check_pages(connection)
                connection.rollback()
            connection.begin()
            # Straight to the driver, like the statements that follow: see `prepared`.
            connection.connection.cursor().execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def _check_pages(self, connection: Connection) -> None:
        found = str(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())
        if found != "ok":
            raise self._damaged(found.splitlines()[-1])
        self._checked = True

    def prepare_full_read(self, connection: Connection) -> None:
        self._check_pages(connection)

    def exclusive(self) -> AbstractContextManager[Connection]:
        return self.writing()

    def note_erasure(self, connection: Connection) -> None:
        schema.write_setting(connection, _PURGE_DUE, uuid.uuid4().hex)

    def purge(self, hurried: bool = False) -> None:
        """Remove the bytes of erased secrets: empty the log, and rewrite the file.

        The log holds earlier versions of pages, and `secure_delete` can leave a copy of a row that
        once moved between pages. If `hurried`, the rewrite of a large file is left to `close`.
        """
        with suppress(StateError):
            with self.querying() as query:
                due = schema.read_setting(query, _PURGE_DUE)
            if not due:
                return
            rewrite = not hurried or _size(self.path) <= _QUICKLY_REWRITTEN_BYTES
            with self._connected(self._engine) as connection:
                if rewrite:
                    with self._writer:
                        connection.exec_driver_sql("VACUUM")
                emptied = _truncate_wal(connection)
            if rewrite and emptied:
                with self.writing() as connection:
                    if schema.read_setting(query_on(connection), _PURGE_DUE) == due:
                        schema.delete_setting(connection, _PURGE_DUE)

    def close(self) -> None:
        if not self._unusable:
            self.purge()
        with ExitStack() as stack:
            if self._unusable and _size(wal_file(self.path)):
                # The last connection to close moves the log into the file, unless it is read-only.
                with suppress(sqlite3.Error):
                    last = sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)
                    stack.enter_context(closing(last)).execute("PRAGMA schema_version")
            idle, self._idle = self._idle, []
            for connection in idle:
                connection.close()
            if self._made_engine:
                self._made_engine.dispose()
