"""Runs the statements that every commit needs directly on the database driver, for speed.

SQLAlchemy only compiles each statement, once. Executing one through SQLAlchemy takes several times
as long as the database itself does.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlalchemy import ClauseElement, Connection, Dialect


@lru_cache(maxsize=256)
def _compiled(
    statement: ClauseElement, dialect: Dialect, names: tuple[str, ...]
) -> tuple[str, list[str] | None]:
    compiled: Any = statement.compile(dialect=dialect, column_keys=list(names))
    return str(compiled), compiled.positiontup


def bind(
    connection: Connection, statement: ClauseElement, rows: Iterable[Mapping[str, Any]]
) -> tuple[str, list[Any]]:
    """Return a statement's SQL and its rows in the driver's form. There must be at least one row.

    The values must be those that the driver takes as they are: text, numbers and None.
    """
    given: list[Any] = list(rows)
    text, order = _compiled(statement, connection.dialect, tuple(given[0]))
    return text, [[row[name] for name in order] for row in given] if order else given


def run(connection: Connection, statement: ClauseElement, rows: Iterable[Mapping[str, Any]]) -> int:
    """Run a statement once for each row. For a single row, return how many rows it changed."""
    cursor = connection.connection.cursor()
    try:
        cursor.executemany(*bind(connection, statement, rows))
        return cursor.rowcount
    finally:
        cursor.close()
