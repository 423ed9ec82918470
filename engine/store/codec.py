"""Values and records as stored text. Secrets keep their marks."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from operator import attrgetter
from typing import Any

from ..model.records import Record
from ..model.values import Secret, Value
from ..model.views import Failure

_SECRET = "\0secret"
_COLUMNS = ("token", "path", "id")
_CONTENTS = ("properties", "attempted", "former", "metadata", "attributes", "data")
_BLANK = Record("", "", "", "")
_FACTS = tuple(f.name for f in fields(Record) if f.name not in _COLUMNS + _CONTENTS)


def _mark(value: object) -> Value:
    if isinstance(value, Secret):
        return {_SECRET: value.value}
    raise TypeError(f"a value of type {type(value).__name__} cannot be stored")


def _unmark(entries: dict[str, Value]) -> Value:
    return Secret(entries[_SECRET]) if _SECRET in entries and len(entries) == 1 else entries


encode = json.JSONEncoder(default=_mark, separators=(",", ":")).encode
MARK_AS_STORED = json.dumps(_SECRET)


def decode(text: str) -> Value:
    return json.loads(text, object_hook=_unmark) if MARK_AS_STORED in text else json.loads(text)


def _set_fields(names: tuple[str, ...]) -> Callable[[Record], str]:
    values = attrgetter(*names)
    blanks = values(_BLANK)

    def text(record: Record) -> str:
        fields = zip(names, values(record), blanks, strict=True)
        return encode({name: value for name, value, blank in fields if value != blank})

    return text


_facts_text, _contents_text = _set_fields(_FACTS), _set_fields(_CONTENTS)


def record_row(record: Record) -> dict[str, Any]:
    return {
        "token": record.token,
        "path": record.path,
        "object": record.id,
        "facts": _facts_text(record),
        "contents": _contents_text(record),
    }


def read_record(row: Iterable[Any]) -> Record:
    """The row's contents may be left out."""
    token, path, id, facts, *contents = row
    return Record(
        token, path, id=id, **json.loads(facts), **(decode(*contents) if contents else {})
    )


def failure_text(failure: Failure | None) -> str | None:
    return json.dumps(asdict(failure)) if failure else None


def read_failure(text: str | None) -> Failure | None:
    return Failure(**json.loads(text)) if text else None
