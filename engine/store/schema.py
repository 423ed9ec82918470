"""Creating a state's tables, checking their version and migrating them."""

import uuid
from pathlib import Path

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    String,
    Table,
    delete,
    func,
    insert,
    inspect,
    select,
)

from ..model.errors import StateError, join_names
from . import tables
from .damage import UnreadableRow
from .tables import about

HEAD = "0006"
# A setting that a migration leaves, to ask for the work that needs the state's key.
UPGRADED = "upgraded"

_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def all_tables() -> list[Table]:
    from ..clouds.simulated import ledger_tables  # noqa: F401
    from ..clouds.simulated import tables as local_tables

    return [*tables.metadata.sorted_tables, *local_tables.metadata.sorted_tables]


def table_names(connection: Connection) -> set[str]:
    # Unless it is given the schema, PostgreSQL looks into every table of the database.
    own = None if connection.dialect.name == "sqlite" else connection.scalar(func.current_schema())
    return set(inspect(connection).get_table_names(own))


def is_current(connection: Connection, label: str) -> bool:
    """Return False if the state needs migrating. Raise an error if it cannot be used at all."""
    names = table_names(connection)
    found = connection.scalar(select(_version)) if _version.name in names else None
    if found is None or not (len(found) == len(HEAD) and found.isdecimal()):
        raise StateError(
            f"{label} is not a stackview state, and was left as it is; name another with --state"
        )
    if found > HEAD:
        raise StateError(
            f"{label} was written by a newer stackview, and was left as it is; upgrade to open it"
        )
    # Importing the local cloud to learn its tables' names would slow every start.
    missing = sorted({*tables.metadata.tables, *tables.LOCAL_CLOUD_TABLES} - names)
    if found == HEAD and missing:
        raise UnreadableRow(f"it lacks the table {join_names(missing)}")
    return bool(found == HEAD)


def create(connection: Connection, fingerprint: str | None = None) -> None:
    """Create the tables of a new state, which are those that the migrations give an old one."""
    for table in (*all_tables(), _version):
        table.create(connection)
    connection.execute(insert(_version), {"version_num": HEAD})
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


def read_setting(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(select(about.c.value).where(about.c.key == key))
    return value


def delete_setting(connection: Connection, key: str) -> None:
    connection.execute(delete(about).where(about.c.key == key))


def write_setting(connection: Connection, key: str, value: str) -> None:
    delete_setting(connection, key)
    connection.execute(insert(about), {"key": key, "value": value})
