"""Plain SQL, for the few statements that open a state and those of `StackQueries`.

Importing SQLAlchemy takes longer than all the rest of `stackview list`, and a fifth of the screen's
start. So these statements are text that SQLite and PostgreSQL both accept, and need no SQLAlchemy
on SQLite. All other statements are built with SQLAlchemy.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from sqlalchemy import Connection


class SqlQuery(Protocol):
    """Runs a SELECT in a transaction, and returns its rows. `:name` stands for one of `values`."""

    def __call__(self, sql: str, /, **values: object) -> Sequence[Sequence[Any]]: ...


def query_on(connection: "Connection") -> SqlQuery:
    """Return a `SqlQuery` that runs in a connection's transaction."""
    from sqlalchemy import text

    return lambda sql, /, **values: connection.execute(text(sql), values).all()
