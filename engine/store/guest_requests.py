"""The signal listener's reads and writes. None of them needs a stack's lease."""

from sqlalchemy import func, insert, select

from ..model.records import Record
from ..model.storable import to_storable_text
from ..model.values import Value
from . import codec
from .store import Store
from .tables import messages, resources, stacks

# How much may wait for a stack's operation to read it.
_QUEUED_SIGNALS, _QUEUED_CHARACTERS = 10_000, 64 * 2**20
_RECORD = [resources.c[name] for name in ("token", "path", "object", "facts", "contents")]


def find_record(store: Store, token: str) -> tuple[str, Record] | None:
    """Return the id of a stack and its record that has this token, or None."""
    query = select(resources.c.stack, *_RECORD).where(resources.c.token == to_storable_text(token))
    with store.database.reading() as connection:
        row = connection.execute(query).first()
    return (row[0], codec.read_record(row[1:], store.cipher)) if row else None


def queue_signal(store: Store, stack_id: str, record: Record, data: Value) -> bool:
    """Store a signal for the stack's running operation or, if there is none, for its next one.

    Return False if too many are waiting already, or if the stack has ended.
    """
    contents = store.cipher.seal(codec.encode({"signal": record.token, "data": data}))
    size = func.coalesce(func.sum(func.length(messages.c.contents)), 0)
    waiting = select(func.count(), size).where(messages.c.lease == stack_id)
    with store.database.writing(stack_id) as connection:
        count, characters = connection.execute(waiting).one()
        is_live = connection.scalar(select(stacks.c.live_name).where(stacks.c.id == stack_id))
        if not is_live or count >= _QUEUED_SIGNALS or characters >= _QUEUED_CHARACTERS:
            return False
        connection.execute(insert(messages), {"lease": stack_id, "contents": contents})
        store.database.notify(connection, "messages")
    return True
