"""Encoding values and records as the JSON that is stored. Secrets stay marked as secrets."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from operator import attrgetter
from typing import Any

from ..model.definition import Definition
from ..model.records import Record
from ..model.storable import to_storable_text
from ..model.values import MASK, Secret, Value
from ..model.views import Failure
from .cipher import Cipher
from .damage import UnreadableRow

_SECRET = "\0secret"
_COLUMNS = ("token", "path", "id")
_CONTENTS = ("properties", "attempted", "former", "metadata", "attributes", "data", "route")
_PUBLIC_STACK_KEYS = ("description", "template", "parameters", "outputs", "output_errors")
_BLANK = Record("", "", "", "")
_FACTS = tuple(f.name for f in fields(Record) if f.name not in _COLUMNS + _CONTENTS)


def _mark(value: object) -> Value:
    if isinstance(value, Secret):
        return {_SECRET: value.value}
    raise TypeError(f"a value of type {type(value).__name__} cannot be stored")


def _unmark(entries: dict[str, Value]) -> Value:
    return Secret(entries[_SECRET]) if _SECRET in entries and len(entries) == 1 else entries


encode = json.JSONEncoder(default=_mark, separators=(",", ":")).encode
_masked = json.JSONEncoder(default=lambda _: {_SECRET: MASK}, separators=(",", ":")).encode
MARK_AS_STORED = json.dumps(_SECRET)
EXTERNAL_AS_STORED = '"external":true'
SECRET_ID_AS_STORED = '"secret_id":true'


def decode(text: str) -> Value:
    return json.loads(text, object_hook=_unmark) if MARK_AS_STORED in text else json.loads(text)


def _field_encoder(names: tuple[str, ...]) -> Callable[[Record], str]:
    """Return a function that encodes these fields of a record, except those left at default."""
    values = attrgetter(*names)
    blanks = values(_BLANK)

    def text(record: Record) -> str:
        fields = zip(names, values(record), blanks, strict=True)
        changed = {name: value for name, value, blank in fields if value != blank}
        return encode(changed) if changed else "{}"

    return text


_facts_text, _contents_text = _field_encoder(_FACTS), _field_encoder(_CONTENTS)


def decode_map(text: str) -> dict[str, Value]:
    if not isinstance(found := decode(text), dict):
        raise UnreadableRow("a row is not a JSON object")
    return found


def public_stack_contents(contents: dict[str, Value]) -> str:
    """Return what someone without the key may see of a stack: its contents, masked."""
    return _masked({name: contents[name] for name in _PUBLIC_STACK_KEYS if name in contents})


def public_record_contents(record: Record) -> str:
    """Return what someone without the key may see of a record: its properties, masked.

    Only the names of attributes are given, as a cloud may answer with another resource's secret.
    """
    names = () if record.container else record.attributes
    attributes = dict.fromkeys(names, MASK)
    return _masked({"properties": record.properties, "attributes": attributes})


def stack_contents(contents: dict[str, Value], cipher: Cipher) -> str:
    return cipher.seal(encode(contents), lambda: public_stack_contents(contents))


def stored_id(record: Record, cipher: Cipher) -> str | None:
    id = record.id and to_storable_text(record.id)
    return cipher.seal(id, lambda: MASK) if id and record.secret_id else id


def read_id(stored: str, facts: str, cipher: Cipher) -> str:
    return cipher.peek(stored) if stored and SECRET_ID_AS_STORED in facts else stored


def record_row(record: Record, cipher: Cipher) -> dict[str, Any]:
    return {
        "token": record.token,
        "path": record.path,
        "object": stored_id(record, cipher),
        "facts": _facts_text(record),
        "contents": cipher.seal(_contents_text(record), lambda: public_record_contents(record)),
    }


def read_record(row: Iterable[Any], cipher: Cipher) -> Record:
    """Decode a row of token, path, object, facts and, optionally, contents into a record."""
    token, path, id, facts, *contents = row
    try:
        more = decode(cipher.peek(*contents)) if contents else {}
        return Record(token, path, id=read_id(id, facts, cipher), **json.loads(facts), **more)
    except TypeError:
        raise UnreadableRow(f"the record of {path} is not one that stackview wrote") from None


def failure_text(failure: Failure | None) -> str | None:
    return json.dumps(asdict(failure)) if failure else None


def read_failure(text: str | None) -> Failure | None:
    try:
        return Failure(**json.loads(text)) if text else None
    except TypeError:
        raise UnreadableRow("a failure is not one that stackview wrote") from None


def read_definition(text: str) -> Definition:
    try:
        return Definition(**decode(text))
    except TypeError:
        raise UnreadableRow("a template is not stored as stackview stores it") from None
