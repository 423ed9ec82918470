"""Remembers which objects have a secret name or id after their stack has stopped owning them."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from sqlalchemy import Connection, column, delete, select, table, text

from ..model.records import Record
from ..model.storable import to_storable_text
from ..model.values import Scrubber, Value, has_secret, reveal
from .database import Database
from .tables import resources, secret_objects

# Importing the local cloud for its own table would slow every start.
_LOCAL = table("local_objects", column("id"), column("declared"), column("fields"))
_INSERT = text(
    "INSERT INTO secret_objects (id, local, secret_name, secret_id)"
    " VALUES (:id, :local, :secret_name, :secret_id) ON CONFLICT (id) DO UPDATE SET"
    " secret_name = secret_objects.secret_name OR excluded.secret_name,"
    " secret_id = secret_objects.secret_id OR excluded.secret_id"
)
_DELETE_GONE = delete(secret_objects).where(
    secret_objects.c.local, ~select(_LOCAL.c.id).where(_LOCAL.c.id == secret_objects.c.id).exists()
)


def has_secret_name(properties: dict[str, Value], attributes: dict[str, Value]) -> bool:
    shown = attributes.get("show")
    name = shown.get("name") if isinstance(shown, dict) else shown
    return has_secret([properties.get("name"), attributes.get("name"), name])


def object_name(attributes: dict[str, Value]) -> str:
    shown = reveal(attributes.get("show"))
    return str((shown.get("name") if isinstance(shown, dict) else None) or "")


def ids_sharing_name(id: str | None, data: dict[str, Value]) -> list[str]:
    """Return a resource's id, and the ids of the extra objects named after it, such as a backup."""
    parts = data.get("parts")
    ids = [id, *(parts.values() if isinstance(parts, dict) else ())]
    return [to_storable_text(id) for id in ids if id and isinstance(id, str)]


def rows_for(record: Record, local: bool) -> list[dict[str, Any]]:
    """Return the rows that keep an object's name or id masked once its record is removed."""
    if record.container or not record.id:
        return []
    named = has_secret_name(record.properties | (record.attempted or {}), record.attributes)
    # A real cloud's objects are listed only as consumers of capacity, whose ids are never secret.
    if not (named or record.secret_id) or (record.secret_id and not local):
        return []
    own, *parts = ids_sharing_name(record.id, record.data)
    common = {"local": local, "secret_name": named}
    rows = [common | {"id": part, "secret_id": False} for part in parts if named]
    return [common | {"id": own, "secret_id": record.secret_id}, *rows]


def remember(database: Database, connection: Connection, rows: Iterable[dict[str, Any]]) -> None:
    """Store the rows, and forget the local cloud's objects that no longer exist."""
    for row in rows:
        id = row["id"]
        if row["local"]:
            # In a shared state, the local cloud stores only a digest of an id that may be secret.
            stored = _LOCAL.c.id.in_([id, database.cipher.blind(id)])
            id = connection.scalar(select(_LOCAL.c.id).where(stored))
        if id:
            connection.execute(_INSERT, row | {"id": id})
    connection.execute(_DELETE_GONE)


def ids(database: Database, connection: Connection, secret: Literal["name", "id"]) -> set[str]:
    """Return the ids of the remembered objects whose name, or whose id, is secret."""
    query = select(secret_objects.c.id, _LOCAL.c.fields).where(secret_objects.c[f"secret_{secret}"])
    query = query.outerjoin_from(secret_objects, _LOCAL, _LOCAL.c.id == secret_objects.c.id)
    return {
        json.loads(database.cipher.peek(fields))["id"] if fields else id
        for id, fields in connection.execute(query)
    }


def local_names(database: Database, connection: Connection) -> list[str]:
    """Return the secret names of the objects that stacks have left in the local cloud."""
    named = select(secret_objects.c.id).where(secret_objects.c.secret_name)
    query = select(_LOCAL.c.fields).where(_LOCAL.c.id.in_(named), ~_LOCAL.c.declared)
    return [json.loads(database.cipher.peek(text))["name"] for text in connection.scalars(query)]


def remember_orphans(database: Database, connection: Connection, scrubber: Scrubber) -> None:
    """Remember each of the local cloud's unowned objects whose name or id holds a known secret."""
    owned = select(resources.c.object).where(resources.c.object.is_not(None))
    query = select(_LOCAL.c.fields).where(~_LOCAL.c.declared, _LOCAL.c.id.not_in(owned))
    rows = []
    for fields in connection.scalars(query).all():
        item = json.loads(database.cipher.open(fields))
        name, id = (has_secret(scrubber.mark(item[key])) for key in ("name", "id"))
        if name or id:
            rows.append({"id": item["id"], "local": True, "secret_name": name, "secret_id": id})
    remember(database, connection, rows)
