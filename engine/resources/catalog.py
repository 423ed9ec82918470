"""The schema of every type in Heat's registry, converted from the shipped data when asked for."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..model.constraints import AllowedValues, Constraint, Custom, Length, Pattern, Range
from ..model.schema import Property, Schema
from ..model.values import Value

# Heat has retired the types of Neutron's LBaaS v2. Octavia serves that API, so they run as its own.
_LBAAS = "OS::Neutron::LBaaS::"


def implementation_of(name: str) -> str:
    """Return the name of the type that carries one of Heat's out. Most carry out themselves."""
    return name.replace(_LBAAS, "OS::Octavia::") if name.startswith(_LBAAS) else name


@cache
def _data() -> Value:
    return json.loads(Path(__file__).with_name("schemas.json").read_bytes())


def type_names() -> list[str]:
    """List the names of all of Heat's types, hidden ones included."""
    return sorted(_data()["types"])


def default_aliases() -> dict[str, str]:
    """Map old type names to current ones. A final `*` matches the rest of a name."""
    return dict(_data()["aliases"])


def schema_of(name: str) -> Schema | None:
    """Return the schema of one of Heat's types, or None for any other name."""
    return _schema(name) if name in _data()["types"] else None


@cache
def _schema(name: str) -> Schema:
    if (successor := implementation_of(name)) != name:
        return replace(_schema(successor), status="hidden", substitute=successor)
    fields = dict(_data()["types"][name])
    attributes = fields.pop("attributes", {})
    return Schema(
        properties=_properties(fields.pop("properties", {})),
        attributes={key: attribute.get("type") for key, attribute in attributes.items()},
        update_policy=_properties(fields.pop("update_policy", {})),
        **fields,
    )


def _properties(entries: Value) -> dict[str, Property]:
    return {name: _property(entry) for name, entry in entries.items()}


def _property(entry: Value) -> Property:
    fields = dict(entry)
    constraints: list[Constraint] = []
    if "allowed_values" in fields:
        constraints.append(AllowedValues(tuple(fields.pop("allowed_values"))))
    if "range" in fields:
        constraints.append(Range(**fields.pop("range")))
    if "length" in fields:
        constraints.append(Length(**fields.pop("length")))
    if "pattern" in fields:
        constraints.append(Pattern(fields.pop("pattern")))
    # 'test_constr' only makes Heat's own tests wait.
    if (custom := fields.pop("custom_constraint", None)) not in (None, "test_constr"):
        constraints.append(Custom(custom))
    if "properties" in fields:
        fields["properties"] = _properties(fields["properties"])
    if "items" in fields:
        fields["items"] = _property(fields["items"])
    return Property(constraints=tuple(constraints), **fields)
