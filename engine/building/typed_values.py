"""Reads typed text, such as `networks.0.port=web_port`, as the schema says that it is meant."""

import re
from contextlib import suppress

from ..editing.formatting import flow_text
from ..language.reader import parse
from ..model.constraints import violations
from ..model.errors import InvalidInput, Refused, did_you_mean
from ..model.properties import plain_copy, to_type
from ..model.schema import Property
from ..model.values import Value
from .template_view import Reference, TemplateView
from .type_index import TypeFacts, schema_path
from .views import ValuePath, dotted

_ANY = Property("any")
_SECRET_NAME = re.compile(r"(password|_pass|_token|secret_key)(\.|$)", re.IGNORECASE)


def is_secret(facts: TypeFacts, path: ValuePath) -> bool:
    """Say whether a path is a secret property, or lies within one."""
    key = schema_path(path)
    return bool(_SECRET_NAME.search(key)) or any(
        f"{key}.".startswith(f"{n}.") for n in facts.secret
    )


def child_spec(spec: Property, key: str | int) -> Property | None:
    """Return the schema of a map's key or a list's item, or None if there can be no such one."""
    if isinstance(key, int):
        return (spec.items or _ANY) if spec.type in ("list", "any") else None
    if spec.properties is not None:
        return spec.properties.get(key)
    return _ANY if spec.type in ("map", "any") else None


def spec_at(facts: TypeFacts, path: ValuePath) -> Property:
    """Return the schema of the value at a path. Raises `Refused` if the type has no such path."""
    spec = Property("map", properties=facts.properties or None)
    for depth, key in enumerate(path):
        if (inner := child_spec(spec, key)) is None:
            hint = did_you_mean(key, spec.properties or ())
            raise Refused(f"There is no property '{dotted(path[: depth + 1])}'{hint}")
        spec = inner
    return spec


def parse_path(facts: TypeFacts, key: str) -> ValuePath:
    """Return the path that a dotted key means. `networks.port` is short for `networks.0.port`."""
    path: ValuePath = ()
    while key:
        spec, (first, _, rest) = spec_at(facts, path), key.partition(".")
        if spec.type == "list":
            path, key = ((*path, int(first)), rest) if first.isdecimal() else ((*path, 0), key)
        elif path and spec.properties is None:
            # A key of the user's choice may hold dots.
            path, key = (*path, key), ""
        else:
            path, key = (*path, first), rest
    spec_at(facts, path)
    return path


def parse_value(view: TemplateView, facts: TypeFacts, path: ValuePath, text: str) -> Value:
    """Return the value that a typed text means at a path. Raises `Refused` if it is not valid.

    A function call is written as in a template. Where an object is named, the name of a resource or
    of a parameter refers to that. Any other text for a string stays exactly as it is.
    """
    spec, written = spec_at(facts, path), None
    if text.lstrip().startswith(("{", "[")):
        with suppress(InvalidInput):
            written = plain_copy(parse(text, "", []))
    if view.is_call(written):
        return written
    if spec.type == "list" and written is None and not text.lstrip().startswith("["):
        items = [item.strip() for item in text.split(",") if item.strip()]
        return [parse_value(view, facts, (*path, n), item) for n, item in enumerate(items)]
    if schema_path(path) in facts.references and written is None and spec.type != "map":
        if text in view.resources:
            return view.call(Reference("resource", text))
        if text in view.parameters:
            return view.call(Reference("parameter", text))
    is_text = spec.type == "string" or written is None
    try:
        value = to_type(spec.type, text if is_text else written)
    except ValueError as expected:
        example = ", such as {key: value}" * (spec.type == "map")
        raise Refused(f"'{dotted(path)}' must be {expected}{example}") from None
    if not any(view.references(value)):
        for broken in violations(spec.constraints, value, secret=is_secret(facts, path)):
            raise Refused(f"'{dotted(path)}': {broken.message}")
    return value


def as_typed(value: Value) -> str:
    """Return a value as it would be typed."""
    return "" if value is None else value if isinstance(value, str) else flow_text(value)
