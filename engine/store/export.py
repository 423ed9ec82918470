"""Reading all the rows of a state at one moment, checked and encrypted for another state."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Table, func, select

from ..clouds.simulated import sealing
from ..clouds.simulated import tables as local
from . import codec, tables
from .cipher import Cipher
from .damage import UnreadableRow
from .database import Database
from .plain_sql import query_on
from .schema import all_tables, read_setting

Row = dict[str, Any]

_BATCH = 500
# These tables belong to one database, and not to the state that it holds.
_NOT_EXPORTED = (tables.about, tables.leases, tables.receipts)


def exported_tables() -> list[Table]:
    """Return the tables that a copy carries. Those whose ids depend on the key come first."""
    carried = (table for table in all_tables() if table not in _NOT_EXPORTED)
    return sorted(carried, key=lambda table: table not in (tables.definitions, local.objects))


@dataclass(slots=True)
class StateSummary:
    """The counts, the unfinished operations and the identity of a state."""

    stacks: int = 0
    events: int = 0
    # The stacks whose operation runs or is queued, and those whose operation has not ended.
    running: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    identity: str = ""
    fingerprint: str | None = None


def summarize(database: Database, connection: Connection) -> StateSummary:
    stacks, operations = tables.stacks, tables.operations
    unended = select(stacks.c.name, operations.c.lease, operations.c.job).where(
        (operations.c.stack == stacks.c.id) & operations.c.lease.is_not(None)
    )
    rows = sorted(connection.execute(unended), key=lambda row: row.name)
    query = query_on(connection)
    held = database.leases.seconds_left(query, [row.lease for row in rows])
    return StateSummary(
        connection.scalar(select(func.count(stacks.c.live_name))) or 0,
        connection.scalar(select(func.count()).select_from(tables.events)) or 0,
        [row.name for row in rows if row.job or row.lease in held],
        [row.name for row in rows],
        str(read_setting(query, "identity")),
        read_setting(query, "key"),
    )


Batches = Iterator[tuple[Table, list[Row]]]


@contextmanager
def export_rows(
    source: Database, sealed_for: Cipher | None = None, checked: bool = True
) -> Iterator[tuple[StateSummary, Batches]]:
    """Yield a state's summary and its rows in batches, encrypted with `sealed_for`.

    Without that cipher, the rows stay encrypted as they are, which needs no key. If `checked` is
    false, the rows are neither checked nor converted, and `sealed_for` is ignored.
    """
    # A generator, so that the source is blamed for its own errors and not for the caller's.
    reader: Any = _read(source, _RowConverter(source.cipher, sealed_for) if checked else None)
    try:
        yield next(reader), reader
    finally:
        reader.close()


def _read(source: Database, converter: "_RowConverter | None") -> Iterator[object]:
    with source.reading() as connection:
        source.prepare_full_read(connection)
        yield summarize(source, connection)
        for table in exported_tables():
            for found in connection.execute(select(table)).mappings().partitions(_BATCH):
                rows = [dict(row) for row in found]
                yield table, [converter.convert(table, row) for row in rows] if converter else rows


class _RowConverter:
    """Checks that each row can be read and, given a target cipher, encrypts it with that."""

    def __init__(self, source: Cipher, target: Cipher | None) -> None:
        self._open = source.open if target else source.peek
        self._source, self._target = source, target
        self._definitions: dict[str, str] = {}
        self._objects: dict[str, str] = {}

    def convert(self, table: Table, row: Row) -> Row:
        try:
            changes = self._changes(table, row, self._target or Cipher())
            if row.get("definition"):
                changes["definition"] = self._definitions[row["definition"]]
        except (KeyError, TypeError, AttributeError):
            raise UnreadableRow(f"a row of {table.name} is not one that stackview wrote") from None
        return row | changes if self._target else row

    def _changes(self, table: Table, row: Row, target: Cipher) -> Row:
        codec.read_failure(row.get("failure"))
        if table is local.objects:
            stored = sealing.to_row(codec.decode_map(self._open(row["fields"])), target)
            self._objects[row["id"]] = stored["id"]
            return dict(stored)
        if table is tables.secret_objects:
            return {"id": self._objects.get(row["id"], row["id"])}
        if table is tables.resources:
            columns = (row["token"], row["path"], row["object"], row["facts"], row["contents"])
            return codec.record_row(codec.read_record(columns, self._source), target)
        if table is local.settings:
            json.loads(row["value"])
        if "contents" not in row:
            return {}
        # It is empty where all of it is secret and there is no key.
        text, changes = self._open(row["contents"]), {}
        contents = codec.decode_map(text or ("" if text == row["contents"] else "{}"))
        if table is tables.stacks:
            json.loads(row["protected"])
            return {"contents": codec.stack_contents(contents, target)}
        if table is tables.definitions:
            changes["id"] = self._definitions[row["id"]] = target.digest(text)
        return changes | {"contents": target.seal(text)}
