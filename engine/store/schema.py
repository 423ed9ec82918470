"""Creating a state's tables, checking their version and migrating them."""

from __future__ import annotations

import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.errors import StateError, join_names
from .damage import UnreadableRow
from .plain_sql import SqlQuery

if TYPE_CHECKING:
    from sqlalchemy import Connection, Table

HEAD = "0006"
# A setting that a migration leaves, to ask for the work that needs the state's key.
UPGRADED = "upgraded"
# The names of `all_tables`. Importing the tables to learn them would slow every start.
TABLE_NAMES = {
    *("about", "definitions", "events", "heat_drift", "heat_secrets", "leases", "messages"),
    *("operations", "plans", "receipts", "resources", "secret_objects", "stacks"),
    *("local_addresses", "local_allocations", "local_charges", "local_claims"),
    *("local_ledger_revision", "local_links", "local_objects", "local_providers"),
    *("local_scheduler", "local_settings"),
}


def all_tables() -> list[Table]:
    from ..clouds.simulated import ledger_tables  # noqa: F401
    from ..clouds.simulated import tables as local_tables
    from . import tables

    return [*tables.metadata.sorted_tables, *local_tables.metadata.sorted_tables]


def is_current(query: SqlQuery, names: set[str], label: str) -> bool:
    """Return False if the state, whose tables have these names, needs migrating.

    Raise an error if it cannot be used at all.
    """
    rows = query("SELECT version_num FROM alembic_version") if "alembic_version" in names else ()
    found = rows[0][0] if rows else None
    if found is None or not (len(found) == len(HEAD) and found.isdecimal()):
        raise StateError(
            f"{label} is not a stackview state, and was left as it is; name another with --state"
        )
    if found > HEAD:
        raise StateError(
            f"{label} was written by a newer stackview, and was left as it is; upgrade to open it"
        )
    missing = sorted(TABLE_NAMES - names)
    if found == HEAD and missing:
        raise UnreadableRow(f"it lacks the table {join_names(missing)}")
    return bool(found == HEAD)


def create(connection: Connection, fingerprint: str | None = None) -> None:
    """Create the tables of a new state, which are those that the migrations give an old one."""
    from .tables import version

    for table in (*all_tables(), version):
        table.create(connection)
    connection.execute(version.insert(), {"version_num": HEAD})
    write_setting(connection, "identity", uuid.uuid4().hex)
    if fingerprint:
        write_setting(connection, "key", fingerprint)


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")


def read_setting(query: SqlQuery, key: str) -> str | None:
    rows = query("SELECT value FROM about WHERE key = :key", key=key)
    return rows[0][0] if rows else None


def delete_setting(connection: Connection, key: str) -> None:
    from .tables import about

    connection.execute(about.delete().where(about.c.key == key))


def write_setting(connection: Connection, key: str, value: str) -> None:
    from .tables import about

    delete_setting(connection, key)
    connection.execute(about.insert(), {"key": key, "value": value})
