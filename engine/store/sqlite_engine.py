"""SQLAlchemy's engine for a SQLite file. It is imported only when a transaction needs it."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine


def engine_for(path: Path, connect: Callable[[Path], sqlite3.Connection]) -> Engine:
    """Return an engine whose connections `connect` opens."""
    return create_engine(
        URL.create("sqlite", database=str(path)),
        creator=lambda: connect(path),
        # A new connection must parse the schema, so keep one for each thread of an operation.
        pool_size=36,
        pool_use_lifo=True,
        max_overflow=-1,
        # A statement's values may be secret.
        hide_parameters=True,
    )
