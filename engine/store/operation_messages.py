"""Adds to the message of an operation that has already begun."""

from sqlalchemy import func, update

from ..model.errors import NotFound
from .store import Store
from .tables import operations


def append_message(store: Store, stack_id: str, number: int, text: str) -> None:
    """Add a line to an operation's message. Raises `NotFound` if there is no such operation.

    It takes no lease, since a running operation writes only the columns that it changes.
    """
    own = (operations.c.stack == stack_id) & (operations.c.number == number)
    joined = func.coalesce(operations.c.message + "\n", "") + text
    with store.database.writing(stack_id) as connection:
        if not connection.execute(update(operations).where(own).values(message=joined)).rowcount:
            raise NotFound(f"the stack has no operation {number}")
