"""Reads typed text, such as `networks.0.port=web_port`, as the schema says that it is meant."""

import re
from contextlib import suppress

from ..editing.formatting import flow_text
from ..language.reader import parse, written_key, written_text
from ..model.constraints import violations
from ..model.errors import InvalidInput, Refused, did_you_mean
from ..model.properties import to_type
from ..model.schema import Property
from ..model.values import MASK, Value
from ..resources.placeholders import PLACEHOLDER
from .template_view import MEMBER_PROPERTY, Reference, TemplateView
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
    """Return the path that a dotted key means. `networks.port` is short for `networks.0.port`.

    A property's old name, such as `network_id`, gives its current one.
    """
    path: ValuePath = ()
    while key:
        spec, (first, _, rest) = spec_at(facts, path), key.partition(".")
        if spec.type == "list":
            path, key = ((*path, int(first)), rest) if first.isdecimal() else ((*path, 0), key)
        elif path and spec.properties is None:
            # A key of the user's choice may hold dots.
            path, key = (*path, key), ""
        else:
            old = spec_at(facts, (*path, first))
            successor = (old.translated_to or "").rpartition(".")[2] if old.type != "map" else ""
            path, key = (*path, successor or first), rest
    spec_at(facts, path)
    return path


def parse_value(view: TemplateView, facts: TypeFacts, path: ValuePath, text: str) -> Value:
    """Return the value that a typed text means at a path. Raises `Refused` if it is not valid.

    A function call is written as in a template. Where an object is named, the name of a resource or
    of a parameter refers to that. Any other text for a string stays exactly as it is.
    """
    spec, written = spec_at(facts, path), None
    has_brackets = text.lstrip().startswith(("{", "["))
    if has_brackets:
        with suppress(InvalidInput):
            written = _as_spelt(parse(text, "", []))
    if spec.type == "list" and not has_brackets:
        written = [item.strip() for item in text.split(",") if item.strip()]
    if written is None or (spec.type == "string" and not view.is_call(written)):
        written = text
    if path == (MEMBER_PROPERTY.get(facts.implementation),):
        facts = view.facts_for(facts.implementation, {path[0]: written})
    return _checked(view, facts, path, written)


def _as_spelt(parsed: Value) -> Value:
    """Return a copy in which what YAML would misread, such as `1.10` or `no`, stays text."""

    def item(key: str | int) -> Value:
        value, text = parsed[key], written_text(parsed, key)
        is_plain = value is None or text is None or text.lower() == flow_text(value)
        return _as_spelt(value) if is_plain else text

    if isinstance(parsed, dict):
        return {written_key(parsed, key) or key: item(key) for key in parsed}
    return [*map(item, range(len(parsed)))] if isinstance(parsed, list) else parsed


def _checked(view: TemplateView, facts: TypeFacts, path: ValuePath, value: Value) -> Value:
    """Return a value and its parts as the schema's types, with references in place of names."""
    spec, secret = spec_at(facts, path), is_secret(facts, path)
    if view.is_call(value):
        _check_targets(view, value)
        return value
    if value in (None, PLACEHOLDER):
        return value
    if secret and value == MASK:
        raise Refused(f"'{dotted(path)}' is masked here, so change only the part that you mean.")
    if isinstance(value, str) and spec.type == "map":
        value = _as_entry(view, facts, path, value)
    elif isinstance(value, str) and schema_path(path) in facts.references:
        if spec.type != "list" and (value in view.resources or value in view.parameters):
            is_resource = value in view.resources
            return view.call(Reference("resource" if is_resource else "parameter", value))
    elif spec.type == "string" and isinstance(value, int | float):
        value = flow_text(value)
    try:
        value = to_type(spec.type, value)
    except ValueError as expected:
        example = ", such as {key: value}" * (spec.type == "map")
        raise Refused(f"'{dotted(path)}' must be {expected}{example}") from None
    if isinstance(value, dict):
        value = {key: _checked(view, facts, (*path, key), item) for key, item in value.items()}
    elif isinstance(value, list):
        value = [_checked(view, facts, (*path, n), item) for n, item in enumerate(value)]
    if not any(view.references(value)):
        for broken in violations(spec.constraints, value, secret=secret):
            raise Refused(f"'{dotted(path)}': {broken.message}")
    return value


def _check_targets(view: TemplateView, call: Value) -> None:
    """Raise `Refused` if a call reads a resource or a parameter that the template lacks."""
    for _, found in view.references(call):
        known = view.resources if found.target == "resource" else view.parameters
        if found.name not in known and not found.name.startswith(("OS::", "AWS::")):
            hint = did_you_mean(found.name, known)
            raise Refused(f"The template has no {found.target} '{found.name}'{hint}")


def _as_entry(view: TemplateView, facts: TypeFacts, path: ValuePath, name: str) -> Value:
    """Return the map that a bare name stands for, as in `networks=net`, or else the name."""
    kind = view.facts_of(name).makes if name in view.resources else "network"
    for key, spec in (spec_at(facts, path).properties or {}).items():
        inner = (*path, key)
        fits = kind and facts.references.get(schema_path(inner)) == kind
        if fits and facts.is_offered(inner, spec) and not name.lstrip().startswith(("{", "[")):
            return {key: name}
    return name


def as_typed(value: Value) -> str:
    """Return a value as it would be typed."""
    return "" if value is None else value if isinstance(value, str) else flow_text(value)
