"""What the store asks of a database. `sqlite.py` and `postgres.py` provide it."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import ClauseElement, Connection, Engine

from ..model.errors import Refused, StateError
from . import prepared
from .cipher import Cipher, cipher_for
from .damage import Damaged, Unreadable
from .leases import Lease, Leases
from .schema import fact

Topic = Literal["stacks", "messages"]
Rows = Iterable[Mapping[str, Any]]

_POLL_SECONDS = 0.1
_SCHEMES = ("postgresql://", "postgres://")


class Disconnected(StateError):
    """The connection broke, and the transaction had no effect. It may be tried again."""

    # Otherwise the server has been waited for already.
    midway = False


class Database(ABC):
    # Whether several machines use it.
    shared = False
    # Its address, without a password.
    label: str
    leases: Leases
    cipher = Cipher()
    _engine: Engine

    def _unlock(self, connection: Connection, key_file: Path | None) -> None:
        self.cipher = cipher_for(fact(connection, "key"), key_file, self.label)
        # The local cloud's books find it there.
        self._engine.update_execution_options(cipher=self.cipher)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees one moment of the state, and keeps no writer waiting."""
        try:
            with self._reading() as connection:
                yield connection
        except (Unreadable, JSONDecodeError) as error:
            raise self._unreadable(error) from None

    @contextmanager
    def writing(self, *subjects: str, lease: Lease | None = None) -> Iterator[Connection]:
        """One writer at a time for each subject, such as a stack's id. With none, it is the books
        of the local cloud. With a lease, it commits only while that stands."""
        try:
            with self._writing(subjects, lease) as connection:
                yield connection
        except (Unreadable, JSONDecodeError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> Damaged:
        return self._damaged(error if isinstance(error, Unreadable) else "a row is not JSON")

    def _damaged(self, how: object) -> Damaged:
        return Damaged(self.label, how)

    @abstractmethod
    def _reading(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def _writing(
        self, subjects: tuple[str, ...], lease: Lease | None
    ) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def exclusive(self) -> AbstractContextManager[Connection]:
        """A write of any length, beside which there is no other."""

    def by_commit(self, connection: Connection, statement: ClauseElement, rows: Rows) -> None:
        """Run a statement that nothing later in the transaction depends on."""
        prepared.run(connection, statement, rows)

    def append(self, connection: Connection, statement: ClauseElement, rows: Rows) -> None:
        """Add to the journal, whose rows must become visible in the order of their numbers."""
        prepared.run(connection, statement, rows)

    def announce(self, connection: Connection, topic: Topic) -> None:  # noqa: B027
        """Have `news` change everywhere at the commit."""

    def news(self, topic: Topic) -> int | None:
        """It stays the same until the topic is announced. None if only a query can tell."""
        return None

    def wait_for_news(self, seen: int | None, seconds: float) -> None:
        """Return when `news` of the stacks is no longer `seen`, or sooner."""
        time.sleep(min(seconds, _POLL_SECONDS))

    @abstractmethod
    def count_on(self, connection: Connection, table: str, last: int = 0) -> int:
        """Have new rows numbered after `last` and all earlier numbers. Gives the greatest."""

    def close(self) -> None:
        self._engine.dispose()


def folder_of(address: str | Path) -> Path | None:
    """None for a PostgreSQL URL."""
    if isinstance(address, Path):
        return address.absolute()
    if address.startswith(_SCHEMES):
        return None
    # It is not quoted, as it may hold a password.
    if re.search(r":/|:.*@|\bpassword\s*=|\0", address):
        raise Refused("the address of a state is a folder, or begins with postgresql://")
    return Path(address).expanduser().absolute()


def open_database(address: str | Path, key_file: Path | None = None) -> Database:
    """It is made if it is not there, and migrated if it is old."""
    if folder := folder_of(address):
        from .sqlite import Sqlite

        return Sqlite(folder, key_file)
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise Refused(
            "a state on PostgreSQL needs psycopg: install stackview with its `team` extra, "
            "as in `pip install '.[team]'` in its source folder"
        ) from None
    from .postgres import Postgres

    return Postgres(str(address), key_file)
