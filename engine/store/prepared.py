"""The statements of every commit, given straight to the driver.

SQLAlchemy writes each once. Its way of running one costs several times what the database does.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from sqlalchemy import ClauseElement, Connection, Dialect


@lru_cache(maxsize=256)
def _compiled(
    statement: ClauseElement, dialect: Dialect, names: tuple[str, ...]
) -> tuple[str, list[str] | None]:
    compiled: Any = statement.compile(dialect=dialect, column_keys=list(names))
    return str(compiled), compiled.positiontup


def run(connection: Connection, statement: ClauseElement, rows: Iterable[Mapping[str, Any]]) -> int:
    """Once for each row, of which there is at least one. Gives the number of rows it changed.

    The values must be those that the driver takes as they are: text, numbers and None.
    """
    given: list[Any] = list(rows)
    text, order = _compiled(statement, connection.dialect, tuple(given[0]))
    if order:
        given = [[row[name] for name in order] for row in given]
    cursor = connection.connection.cursor()
    try:
        cursor.executemany(text, given)
        return cursor.rowcount
    finally:
        cursor.close()
