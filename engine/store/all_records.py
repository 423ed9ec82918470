"""Reads the records of every stack in one pass."""

from collections.abc import Iterator

from sqlalchemy import select

from ..model.records import Record
from . import codec
from .store import Store
from .tables import resources, stacks


def all_records(store: Store) -> Iterator[tuple[str, str, Record]]:
    """Yield each record after its stack's name and cloud. They are decoded one at a time."""
    own = (resources.c[name] for name in ("token", "path", "object", "facts", "contents"))
    query = select(stacks.c.name, stacks.c.cloud, *own).where(stacks.c.live_name.is_not(None))
    query = query.join_from(resources, stacks, resources.c.stack == stacks.c.id)
    with store.database.reading() as connection:
        for name, cloud, *row in connection.execute(query):
            yield name, cloud, codec.read_record(row, store.cipher)
