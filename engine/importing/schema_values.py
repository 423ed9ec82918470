"""Converts the fields of a cloud's object to the properties of a schema."""

import re
from collections.abc import Mapping
from contextlib import suppress

from ..model.constraints import AllowedValues, Range
from ..model.properties import to_type
from ..model.schema import Property
from ..model.values import Value
from ..resources.contract import ResourceType
from ..resources.references import reference_paths
from .drafts import ObjectRef

# Heat passes the value of such a property on as it is, unless its schema says otherwise.
_ID_ONLY = re.compile(r"(_id|_ids|uuid|_volid|_ref|_refs)$")
_UNKNOWN = "unknown"


def is_current(spec: Property) -> bool:
    """Say whether a property is one that a new template would use."""
    return spec.status != "hidden" and not (spec.translated_to or spec.added_to or spec.dropped)


def is_empty(value: Value) -> bool:
    return value is None or value in ("", [], {})


def to_property(kind: ResourceType, path: str, spec: Property, value: Value) -> Value:
    """Return a field's value in the form of the property at a dotted path.

    Ids become `ObjectRef`s. A map loses the keys that its schema lacks, or gives by default.
    """
    renamed: Mapping[str, str] = getattr(kind, "rename", {})
    named = reference_paths(kind).get(path)
    if isinstance(value, list) and spec.type in ("list", "any"):
        item = spec.items or Property("any", constraints=spec.constraints)
        entries = [to_property(kind, path, item, entry) for entry in value]
        if named and spec.name_or_id:
            return [ObjectRef(e.kind, e.id, True) for e in entries if isinstance(e, ObjectRef)]
        return entries
    if named and isinstance(value, dict) and "id" in value:
        value = value["id"]
    if named and isinstance(value, str) and value:
        takes_name = spec.name_or_id or bool(spec.lookup and not _ID_ONLY.search(path))
        return ObjectRef(named, value, takes_name)
    if isinstance(value, dict) and spec.properties:
        found = {}
        for name, inner in spec.properties.items():
            field = renamed.get(f"{path}.{name}", name)
            part = value.get(field, value.get(f"{field}_id"))
            part = to_property(kind, f"{path}.{name}", inner, part)
            if is_current(inner) and not is_empty(part) and part != inner.default:
                found[name] = part
        return found
    with suppress(ValueError):
        return None if is_empty(value) and spec.type != "list" else to_type(spec.type, value)
    return value


def stand_in(spec: Property) -> Value:
    """Return a value that fits a required property, for when the true one cannot be read."""
    for rule in spec.constraints:
        if isinstance(rule, AllowedValues):
            return next(iter(rule.values))
        if isinstance(rule, Range) and rule.min is not None:
            return to_type(spec.type, rule.min)
    inner = (spec.properties or {}).items()
    if spec.type == "map":
        return {name: stand_in(part) for name, part in inner if part.required}
    return _UNKNOWN if spec.type in ("string", "any") else to_type(spec.type, None)
