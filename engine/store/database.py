"""What the store asks of a database. `sqlite.py` and `postgres.py` provide it."""

from __future__ import annotations

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import wraps
from json import JSONDecodeError
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeVar

from ..model.errors import Refused, StateError
from . import prepared
from .cipher import Cipher, cipher_for
from .damage import DamagedState, UnreadableRow
from .leases import Lease, Leases
from .manifest_eraser import NewManifestEraser
from .plain_sql import SqlQuery, query_on
from .schema import UPGRADED, read_setting

if TYPE_CHECKING:
    from sqlalchemy import ClauseElement, Connection

Topic = Literal["stacks", "messages"]
Rows = Iterable[Mapping[str, Any]]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_POLL_SECONDS = 0.1
_SCHEMES = ("postgresql://", "postgres://")
_OVERDUE = "SELECT id FROM stacks WHERE live_name IS NULL AND erased IS NULL"


class Disconnected(StateError):
    """The connection broke, and the transaction had no effect. It may be tried again."""

    # Whether the connection broke within a transaction. If not, reconnecting has been tried
    # already.
    midway = False


def retry_on_disconnect(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Make a function run once more if its connection breaks in the middle of a transaction."""

    @wraps(function)
    def tried(*given: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        try:
            return function(*given, **named)
        except Disconnected as error:
            if not error.midway:
                raise
        return function(*given, **named)

    return tried


class Database(ABC):
    """Transactions, locks and notifications on the state. Failures are raised as `StateError`."""

    # Whether several machines use it.
    shared = False
    # Its address, without a password.
    label: str
    leases: Leases
    cipher = Cipher()
    # Set by `finish_erasing`, which precedes any deletion.
    manifest_eraser: NewManifestEraser

    def _load_cipher(self, query: SqlQuery, key_file: Path | None) -> None:
        self.cipher = cipher_for(read_setting(query, "key"), key_file, self.label)

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """Begin a transaction that sees one moment of the state, and keeps no writer waiting."""

    @contextmanager
    def querying(self) -> Iterator[SqlQuery]:
        """Begin a transaction as `reading` does, for plain SQL."""
        with self.reading() as connection:
            yield query_on(connection)

    @abstractmethod
    def writing(
        self, *subjects: str, lease: Lease | None = None
    ) -> AbstractContextManager[Connection]:
        """Begin a transaction that is the only writer of each subject, such as a stack's id.

        With no subject, it locks the local cloud. With a lease, it commits only while that is held.
        """

    @abstractmethod
    def exclusive(self) -> AbstractContextManager[Connection]:
        """Begin a transaction that may take long, and keeps every other writer waiting."""

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        """Raise `DamagedState` if the block meets an unreadable row. Every transaction uses it."""
        try:
            yield
        except UnreadableRow as error:
            raise self._damaged(error) from None
        except JSONDecodeError:
            raise self._damaged("a row is not JSON") from None

    def _damaged(self, how: object) -> DamagedState:
        return DamagedState(self.label, how)

    def run_before_commit(
        self, connection: Connection, statement: ClauseElement, rows: Rows
    ) -> None:
        """Run a statement for these rows, at once or as late as the commit.

        Nothing later in the transaction may depend on it, unless `run_pending` is called first.
        """
        prepared.run(connection, statement, rows)

    def run_pending(self, connection: Connection) -> None:  # noqa: B027
        """Run the statements that `run_before_commit` has put off, as later ones depend on them."""

    def lock(self, connection: Connection, subject: str, shared: bool = False) -> None:  # noqa: B027
        """Take one more lock until the end of a transaction that writes."""

    def note_erasure(self, connection: Connection) -> None:  # noqa: B027
        """Record that secrets were erased, so that a `purge` follows even after a kill."""

    def purge(self, hurried: bool = False) -> None:  # noqa: B027
        """Remove the bytes of erased secrets from the files. If `hurried`, put off slow work."""

    def finish_erasing(self, manifest_eraser: NewManifestEraser) -> None:
        """Erase the secrets that deleted stacks still hold. It is put off if there is no key."""
        self.manifest_eraser = manifest_eraser
        if self.cipher.locked:
            return
        # A state that cannot be written to just now can still be read.
        with suppress(StateError):
            with self.querying() as query:
                overdue = [id for (id,) in query(_OVERDUE)]
                upgraded = read_setting(query, UPGRADED)
            if overdue or upgraded:
                from . import erasure

                if upgraded:
                    erasure.finish_upgrade(self)
                erasure.erase_overdue(self, overdue)
            self.purge(hurried=True)

    def append_events(self, connection: Connection, statement: ClauseElement, rows: Rows) -> None:
        """Add to the journal, whose rows must become visible in the order of their numbers."""
        prepared.run(connection, statement, rows)

    def notify(self, connection: Connection, topic: Topic) -> None:  # noqa: B027
        """Make the topic's `notification_count` change in every process at the commit."""

    def notification_count(self, topic: Topic) -> int | None:
        """Return a number that changes when the topic is notified, or None if only a query can
        tell.
        """
        return None

    def wait_for_notification(self, seen: int | None, seconds: float) -> None:
        """Wait until the "stacks" topic's count is no longer `seen`. It may return sooner."""
        time.sleep(min(seconds, _POLL_SECONDS))

    def prepare_full_read(self, connection: Connection) -> None:  # noqa: B027
        """Prepare a transaction for reading every row, as a backup does."""

    def advance_sequence(self, connection: Connection, table: str) -> None:  # noqa: B027
        """Move a table's `seq` counter past the rows that were copied in. It never goes back."""

    @abstractmethod
    def close(self) -> None:
        """Close the connections. A later transaction opens another."""


def state_folder(address: str | Path) -> Path | None:
    """Return the folder that an address names, or None if it is a PostgreSQL URL."""
    if isinstance(address, Path):
        return address.absolute()
    if address.startswith(_SCHEMES):
        return None
    # It is not quoted, as it may hold a password.
    if re.search(r":/|:.*@|\bpassword\s*=|\0", address):
        raise Refused("the address of a state is a folder, or begins with postgresql://")
    return Path(address).expanduser().absolute()


def state_label(address: str | Path) -> str:
    """Return an address as messages show it, without its password and without opening it."""
    if folder := state_folder(address):
        from .sqlite import FILE

        return str(folder / FILE)
    _require_psycopg()
    from .postgres_server import PostgresServer

    return PostgresServer(str(address), 0).label


def open_database(address: str | Path, key_file: Path | None = None) -> Database:
    """Open a state. It is created if it does not exist, and migrated if it is old."""
    if folder := state_folder(address):
        from .sqlite import Sqlite

        return Sqlite(folder, key_file)
    _require_psycopg()
    from .postgres import Postgres

    return Postgres(str(address), key_file)


def _require_psycopg() -> None:
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise Refused(
            "a state on PostgreSQL needs psycopg: install stackview with its `team` extra, "
            "as in `pip install '.[team]'` in its source folder"
        ) from None
