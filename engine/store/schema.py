"""Which version of the tables a state has, and moving it to the current one."""

import uuid
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, insert, inspect, select

from ..model.errors import StateError
from .tables import about

HEAD = "0001"

_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def all_metadata() -> list[MetaData]:
    from ..clouds.local import ledger_tables  # noqa: F401
    from ..clouds.local import tables as local_tables
    from . import tables

    return [tables.metadata, local_tables.metadata]


def _stored_version(connection: Connection, path: Path) -> str | None:
    """None for an empty database."""
    names = inspect(connection).get_table_names()
    if not names:
        return None
    found = connection.scalar(select(_version)) if _version.name in names else None
    if found is None:
        raise StateError(f"{path} is not a stackview state; set STACKVIEW_HOME to another folder")
    if found > HEAD:
        raise StateError(f"{path} was written by a newer stackview; upgrade to open it")
    return str(found)


def is_current(connection: Connection, path: Path) -> bool:
    return _stored_version(connection, path) == HEAD


def bring_up_to_date(connection: Connection, path: Path) -> None:
    found = _stored_version(connection, path)
    if found is None:
        # The same tables as the migrations make, without the wait for importing Alembic.
        for metadata in (*all_metadata(), _version.metadata):
            metadata.create_all(connection, checkfirst=False)
        connection.execute(insert(_version), {"version_num": HEAD})
        connection.execute(insert(about), {"key": "identity", "value": uuid.uuid4().hex})
    elif found != HEAD:
        migrate(connection)


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")
