"""Remembers what must stay masked in the stacks that Heat owns.

Heat gives a parameter in the clear as soon as `hidden` is taken off it, and it quotes values in
its events that it hides elsewhere. So the state keeps the names of the hidden parameters, and the
secrets that were sent to Heat, until the stack is found to be deleted.
"""

import json
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, insert, select

from . import codec, plan_rows
from .database import Database
from .tables import heat_secrets


@dataclass(frozen=True, slots=True)
class RememberedSecrets:
    """The names of a Heat stack's secret parameters, and the secret values that were sent."""

    # A nested template's parameter is named `FILE/PARAMETER`.
    parameters: frozenset[str] = frozenset()
    values: frozenset[str] = field(default=frozenset(), repr=False)

    def __or__(self, other: "RememberedSecrets") -> "RememberedSecrets":
        return RememberedSecrets(self.parameters | other.parameters, self.values | other.values)


@dataclass(frozen=True, slots=True)
class HeatSecrets:
    """The stored `RememberedSecrets` of one cloud's Heat stacks, by stack id."""

    database: Database
    # The cloud's binding, as text.
    cloud: str

    def _read(self, connection: Connection, id: str) -> tuple[RememberedSecrets, str]:
        """Return a stack's secrets and its stored `contents`.

        Without the key, there are no values.
        """
        row = connection.execute(select(heat_secrets).where(heat_secrets.c.stack == id)).first()
        if row is None:
            return RememberedSecrets(), "{}"
        values = codec.decode_map(self.database.cipher.peek(row.contents) or "{}").get("values", ())
        parameters = frozenset(json.loads(row.parameters))
        return RememberedSecrets(parameters, frozenset(values)), row.contents

    def load(self, id: str) -> RememberedSecrets:
        with self.database.reading() as connection:
            return self._read(connection, id)[0]

    def add(self, id: str, name: str, more: RememberedSecrets) -> None:
        """Add to what is remembered of a stack. Adding values needs the state's key."""
        with self.database.writing(id) as connection:
            known, contents = self._read(connection, id)
            known |= more
            if more.values:
                contents = self.database.cipher.seal(codec.encode({"values": sorted(known.values)}))
            row = {"stack": id, "name": name, "cloud": self.cloud, "contents": contents}
            connection.execute(delete(heat_secrets).where(heat_secrets.c.stack == id))
            parameters = json.dumps(sorted(known.parameters))
            connection.execute(insert(heat_secrets), row | {"parameters": parameters})

    def stacks(self) -> dict[str, str]:
        """Return the names of this cloud's stacks of which anything is remembered, by id."""
        query = select(heat_secrets.c.stack, heat_secrets.c.name)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(heat_secrets.c.cloud == self.cloud))
            return {row.stack: row.name for row in rows}

    def erase(self, id: str) -> None:
        """Erase what is remembered of a deleted stack, and the plans that were saved for it."""
        database = self.database
        if database.cipher.locked:
            return
        with database.writing(id) as connection:
            connection.execute(delete(heat_secrets).where(heat_secrets.c.stack == id))
            plan_rows.erase(database, connection, plan_rows.plan_owner("", id, in_heat=True))
            database.note_erasure(connection)
        database.purge(hurried=True)
