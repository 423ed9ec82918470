"""Finds and resolves the places in a resource's properties that name an object of the cloud."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from ..clouds.kinds import kind_key
from ..model.schema import Property
from ..model.values import Secret, Value
from .contract import Properties, ResourceType
from .property_values import is_text

Keys = tuple[object, ...]

# Maps Heat's constraint names to kinds of object, where the two names differ.
_CONSTRAINT_KINDS = {
    "cinder.vtype": "cinder.volume_type",
    "neutron.lbaas.listener": "octavia.listener",
    "neutron.lbaas.loadbalancer": "octavia.loadbalancer",
    "neutron.lbaas.pool": "octavia.pool",
    "nova.network": "neutron.network",
    "octavia.availabilityzone": "octavia.loadbalancer_zone",
    "octavia.flavor": "octavia.loadbalancer_flavor",
}


def kind_of_lookup(lookup: str) -> str:
    """Return the kind of object that a constraint such as `nova.flavor` asks for."""
    return kind_key(_CONSTRAINT_KINDS.get(lookup, lookup))


def schema_references(schema: Mapping[str, Property], prefix: str = "") -> dict[str, str]:
    """Map the dotted path of each property that names a cloud object to that object's kind.

    The schema's constraints, such as `nova.flavor`, tell which properties these are.
    """
    found = {}
    for name, spec in schema.items():
        inner = spec.items or spec
        if lookup := spec.lookup or inner.lookup:
            found[prefix + name] = kind_of_lookup(lookup)
        else:
            found |= schema_references(inner.properties or {}, f"{prefix}{name}.")
    return found


@cache
def reference_paths(resource_type: ResourceType) -> dict[str, str]:
    """Return the type's `schema_references`, together with its own `references`."""
    own = {path: kind_key(kind) for path, kind in resource_type.references.items()}
    return schema_references(resource_type.schema.properties) | own


def values_at(value: Value, path: Sequence[str], keys: Keys = ()) -> Iterator[tuple[Keys, Value]]:
    """Yield the keys and the value of everything at a path, through any lists on the way.

    The parts of a secret stay secret.
    """
    if isinstance(value, Secret) and isinstance(value.value, dict | list):
        yield from ((at, Secret(part)) for at, part in values_at(value.value, path, keys))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from values_at(item, path, (*keys, index))
    elif not path:
        yield keys, value
    elif isinstance(value, dict) and path[0] in value:
        yield from values_at(value[path[0]], path[1:], (*keys, path[0]))


def resolve_references(
    resource_type: ResourceType, properties: Properties, id_of: Callable[[str, str], Value]
) -> Properties:
    """Return revealed properties with each name of an object replaced by `id_of(kind, name)`."""
    paths = reference_paths(resource_type)

    def convert(value: Value, path: str) -> Value:
        if isinstance(value, list):
            return [convert(item, path) for item in value]
        if isinstance(value, dict):
            return {key: convert(item, f"{path}.{key}") for key, item in value.items()}
        return id_of(paths[path], value) if path in paths and is_text(value) else value

    return {name: convert(value, name) for name, value in properties.items()}
