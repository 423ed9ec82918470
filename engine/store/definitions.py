"""Stored definitions. Stacks that were given the same files and values share one row."""

from sqlalchemy import Connection, delete, select, text, update

from ..model.definition import Definition
from . import codec
from .database import Database
from .tables import definitions, operations, stacks

# Two stacks may be given the same one at once.
_INSERT = text(
    "INSERT INTO definitions (id, contents) VALUES (:id, :contents) ON CONFLICT DO NOTHING"
)
_LOCK = "definitions"


def save_definition(database: Database, connection: Connection, definition: Definition) -> str:
    """Store a definition unless it is stored already, and return its id."""
    contents = codec.encode({name: getattr(definition, name) for name in Definition.__slots__})
    digest = database.cipher.digest(contents)
    if not connection.scalar(select(definitions.c.id).where(definitions.c.id == digest)):
        row = {"id": digest, "contents": database.cipher.seal(contents)}
        database.run_before_commit(connection, _INSERT, [row])
    return digest


def replace_definition(
    database: Database, connection: Connection, stack: str, old: str, new: Definition
) -> None:
    """Make one stack and its operations refer to `new` in place of the definition `old`."""
    id = save_definition(database, connection, new)
    for table, key in ((operations, operations.c.stack), (stacks, stacks.c.id)):
        used = (key == stack) & (table.c.definition == old)
        connection.execute(update(table).where(used).values(definition=id))


def lock_definitions(database: Database, connection: Connection) -> None:
    """Keep other transactions from deleting a definition that this one is about to use."""
    database.lock(connection, _LOCK, shared=True)


def delete_unused(database: Database, connection: Connection) -> None:
    """Delete the definitions that no stack and no operation refers to."""
    database.lock(connection, _LOCK)
    statement = delete(definitions)
    for column in (operations.c.definition, stacks.c.definition):
        statement = statement.where(
            definitions.c.id.not_in(select(column).where(column.is_not(None)))
        )
    connection.execute(statement)
