"""Copying a whole state, backing it up and restoring it. A backup is a SQLite state in one file."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, func, insert, select, update

from ..clouds.simulated.ledger_tables import revision
from ..clouds.simulated.tables import BUILT_IN, settings
from ..model.errors import Busy, Refused, join_names
from . import sqlite
from .cipher import Cipher
from .damage import DamagedState
from .database import Database
from .export import Batches, StateSummary, export_rows, exported_tables, summarize
from .leases import FileLeases
from .manifest_eraser import NewManifestEraser
from .plain_sql import query_on
from .schema import read_setting, write_setting
from .tables import operations, plans, resources, stacks


def refuse_if_running(summary: StateSummary, label: str, what: str) -> None:
    if summary.running:
        raise Busy(
            f"{what} is refused while an operation runs or is queued in {label}: wait for "
            f"{join_names(summary.running)}, or cancel it"
        )


def is_empty(connection: Connection) -> bool:
    """Return whether a state has no stacks, no plans, and no local cloud but the built-in one."""
    if any(connection.scalar(select(table.c.id).limit(1)) for table in (stacks, plans)):
        return False
    now = connection.scalar(select(revision.c.token))
    built_in = connection.scalar(select(settings.c.value).where(settings.c.key == BUILT_IN))
    return now is None or built_in == f'"{now}"'


def _fill(
    target: Database, connection: Connection, summary: StateSummary, batches: Batches
) -> None:
    """Replace all the target's rows with the exported ones."""
    for table in exported_tables():
        connection.execute(delete(table))
    for table, rows in batches:
        connection.execute(insert(table), rows)
    for table in exported_tables():
        if "seq" in table.c:
            target.advance_sequence(connection, table.name)
    # No workflow will come for them here, so they show as interrupted.
    connection.execute(update(operations).where(operations.c.lease.is_not(None)).values(job=None))
    write_setting(connection, "identity", summary.identity)
    target.notify(connection, "stacks")


def copy(source: Database, target: Database) -> StateSummary:
    """Copy a state into an empty one. It is refused while an operation runs in the source."""
    for database in (source, target):
        database.cipher.require("a copy")
    with export_rows(source, target.cipher) as (summary, batches), target.exclusive() as connection:
        refuse_if_running(summary, source.label, "a copy")
        if not is_empty(connection):
            raise Refused(
                f"{target.label} is not empty, and a copy overwrites nothing; name a new folder or "
                "database, or use `state backup` and `state restore`"
            )
        _fill(target, connection, summary, batches)
    return summary


def back_up(source: Database, file: Path, checked: bool = True) -> StateSummary:
    """Write the state to a SQLite file, which appears whole or not at all.

    Without `checked`, rows that cannot be read are copied as they are.
    """
    try:
        with TemporaryDirectory(prefix=".stackview-", dir=file.parent) as folder:
            with (
                export_rows(source, checked=checked) as (summary, batches),
                closing(sqlite.Sqlite(Path(folder), label=str(file))) as backup,
                backup.exclusive() as connection,
            ):
                _fill(backup, connection, summary, batches)
                if summary.fingerprint:
                    write_setting(connection, "key", summary.fingerprint)
            # Closing does not say so if the disk is too full to move the log into the file.
            if sqlite.wal_file(backup.path).exists():
                raise Refused(f"cannot write {file}: is the disk full?")
            backup.path.replace(file)
        sqlite.sync(file.parent)
    except OSError as error:
        raise Refused(f"cannot write {file}: {error.strerror}") from None
    return summary


@contextmanager
def open_backup(
    file: Path, key_file: Path | None, manifest_eraser: NewManifestEraser
) -> Iterator[tuple[Database, StateSummary]]:
    """Yield a private copy of a backup, migrated and with every row checked, and its summary."""
    with TemporaryDirectory(prefix="stackview-") as folder:
        own = Path(folder) / sqlite.FILE
        try:
            shutil.copyfile(file, own)
            with suppress(FileNotFoundError):
                shutil.copyfile(sqlite.wal_file(file), sqlite.wal_file(own))
            sqlite.make_private(own)
        except OSError as error:
            raise Refused(f"cannot read {file}: {error.strerror or 'it is not a file'}") from None
        with _as_bad_backup(file):
            backup = sqlite.Sqlite(own.parent, key_file, str(file))
        with closing(backup):
            backup.cipher.require("a restore")
            with _as_bad_backup(file), export_rows(backup, Cipher()) as (summary, batches):
                for _ in batches:
                    pass
            backup.finish_erasing(manifest_eraser)
            yield backup, summary


@contextmanager
def _as_bad_backup(file: Path) -> Iterator[None]:
    try:
        yield
    except DamagedState as error:
        raise Refused(f"{file} is damaged, or not a backup: {error.how}") from None


def restore(backup: Database, target: Database, keep_in: Path) -> Path | None:
    """Replace the target's contents with the backup's.

    What was there is first backed up in the folder `keep_in`. Return that file, if one was needed.
    """
    target.cipher.require("a restore")
    with target.exclusive() as connection:
        refuse_if_running(summarize(target, connection), target.label, "a restore")
        kept = None if is_empty(connection) else _new_name(keep_in, "replaced")
        if kept:
            back_up(target, kept, checked=False)
        # Watchers ask for what is newer than the stamp that they have, so stamps never go back.
        highest = connection.scalar(select(func.max(stacks.c.stamp))) or 0
        stamp = max(highest, int(read_setting(query_on(connection), "stamp") or 0)) + 1
        with export_rows(backup, target.cipher) as (summary, batches):
            _fill(target, connection, summary, batches)
        for table in (stacks, resources):
            connection.execute(update(table).values(stamp=stamp))
        write_setting(connection, "stamp", str(stamp))
        target.note_erasure(connection)
    return kept


def set_aside(home: Path) -> Path:
    """Rename a damaged state's files, unchanged, and return the new path of the database."""
    path = home / sqlite.FILE
    if any(map(FileLeases(home).is_held, (p.name for p in home.glob("leases/*")))):
        raise Busy(f"a restore is refused while an operation runs in {path}")
    kept = _new_name(home, "damaged")
    for old, new in zip(sqlite.database_files(path), sqlite.database_files(kept), strict=True):
        with suppress(FileNotFoundError):
            old.rename(new)
    sqlite.make_private(kept)
    return kept


def _new_name(home: Path, kind: str) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refused(f"cannot keep what is replaced in {home}: {error.strerror}") from None
    return home / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db"
