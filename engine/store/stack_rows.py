"""Reading the stacks' rows, each with its latest operation, in plain SQL."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from . import codec
from .cipher import Cipher
from .database import Database, retry_on_disconnect
from .plain_sql import Query
from .rows import OperationRow, StackRow

OPERATION_COLUMNS = tuple(field.name for field in fields(OperationRow))
_STACK_COLUMNS = (
    *("id", "name", "live_name", "cloud", "status", "reason", "reason_code", "created", "stamp"),
    *("definition", "protected", "failure"),
)
_SELECT = """
SELECT {columns} FROM stacks
JOIN operations ON operations.stack = stacks.id AND operations.number = stacks.revision
WHERE {which} ORDER BY stacks.created DESC
"""


def operation_row(values: Sequence[Any]) -> OperationRow:
    """Return the operation that has these values in `OPERATION_COLUMNS`."""
    own = dict(zip(OPERATION_COLUMNS, values, strict=True))
    # SQLite gives a boolean as a number.
    own |= {name: bool(own[name]) for name in ("rehearse", "git_dirty") if own[name] is not None}
    return OperationRow(failure=codec.read_failure(own.pop("failure")), **own)


def select_stacks(
    query: Query, cipher: Cipher, which: str, *, contents: bool = True, **values: str | None
) -> Iterator[StackRow]:
    """Yield the stacks that meet the SQL condition `which`, newest first, as they are stored.

    Their leases are not checked. `values` are those that the condition names.
    """
    names = (*_STACK_COLUMNS, "contents") if contents else _STACK_COLUMNS
    columns = [f"operations.{name}" for name in OPERATION_COLUMNS]
    columns += [f"stacks.{name}" for name in names]
    for row in query(_SELECT.format(columns=", ".join(columns), which=which), **values):
        own = dict(zip(names, row[len(OPERATION_COLUMNS) :], strict=True))
        yield StackRow(
            latest=operation_row(row[: len(OPERATION_COLUMNS)]),
            live=own.pop("live_name") is not None,
            protected=json.loads(own.pop("protected")),
            failure=codec.read_failure(own.pop("failure")),
            contents=codec.decode_map(cipher.peek(own.pop("contents", "{}"))),
            **own,
        )


@retry_on_disconnect
def read_stacks(
    database: Database, which: str, *, contents: bool = True, **values: str
) -> list[StackRow]:
    """Return what `select_stacks` finds. A stack that has lost its lease shows as interrupted."""
    dead: set[str] = set()
    while True:
        with database.querying() as query:
            found = list(select_stacks(query, database.cipher, which, contents=contents, **values))
            leases = {stack.latest.lease for stack in found if stack.latest.lease} - dead
            gone = leases - database.leases.seconds_left(query, leases).keys()
        if not gone:
            break
        # The operation may have ended normally since the read, so look again.
        dead |= gone
    for stack in found:
        if stack.latest.lease in dead:
            stack.interrupt()
    return found


def list_stacks(database: Database, deleted: bool) -> list[StackRow]:
    """List the stacks by name, without their `contents`."""
    which = "id IS NOT NULL" if deleted else "live_name IS NOT NULL"
    return sorted(read_stacks(database, which, contents=False), key=lambda s: (s.name, s.created))
