"""Finds what a template gives to the properties that are always secret, such as a payload."""

from collections.abc import Iterable, Iterator, Mapping

from ..model.values import Value

# A test checks that this agrees with the texts among the `secret` properties of the types.
SECRET_PROPERTIES = {
    "OS::Barbican::Order": "pass_phrase",
    "OS::Barbican::Secret": "payload",
    "OS::Manila::SecurityService": "password",
    "OS::Neutron::IPsecSiteConnection": "psk",
}


def may_have_secret_property(text: str, by_type: Mapping[str, str] = SECRET_PROPERTIES) -> bool:
    """Return whether a file may give such a property. It is quick, and a yes can be wrong."""
    return any(type_name in text for type_name in by_type)


def secret_properties_by_type(registries: Iterable[Value]) -> dict[str, str]:
    """Return `SECRET_PROPERTIES`, with the other names that the registries give to those types."""
    return SECRET_PROPERTIES | {
        str(alias): SECRET_PROPERTIES[target]
        for entries in maps_in([*registries])
        for alias, target in entries.items()
        if isinstance(target, str) and target in SECRET_PROPERTIES
    }


def maps_in(value: Value) -> Iterator[dict[str, Value]]:
    """Yield a value, if it is a map, and every map within it."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from maps_in(part)


def secret_values(resources: Value, by_type: Mapping[str, str]) -> Iterator[tuple[str, Value]]:
    """Yield the name and the written value of each secret property, also in a group's member."""
    for resource in maps_in(resources):
        type_name = resource.get("type", resource.get("Type"))
        name = by_type.get(type_name) if isinstance(type_name, str) else None
        given = resource.get("properties", resource.get("Properties"))
        if name and isinstance(given, dict) and name in given:
            yield name, given[name]


def parameters_read_by(value: Value) -> Iterator[str]:
    """Yield the names of the parameters that the functions in a written value read."""
    for call in maps_in(value):
        argument = call.get("get_param", call.get("Ref"))
        name = argument[0] if isinstance(argument, list) and argument else argument
        if isinstance(name, str):
            yield name
