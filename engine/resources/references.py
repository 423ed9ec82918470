"""The places in a resource's properties that name another object of the cloud."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from ..model.schema import Property
from ..model.values import Secret, Value
from .contract import Properties, ResourceType
from .property_values import is_text

Keys = tuple[object, ...]

_KINDS = {
    "cinder.vtype": "volume_type",
    "nova.network": "network",
    "octavia.availabilityzone": "loadbalancer_zone",
    "octavia.flavor": "loadbalancer_flavor",
}
_NOUNS = {"floatingip": "floating IP", "keypair": "key pair", "loadbalancer": "load balancer"}


def noun_of(kind: str) -> str:
    return " ".join(_NOUNS.get(word, word) for word in kind.split("_"))


def kind_of_lookup(lookup: str) -> str:
    """The cloud's kind for a constraint such as `nova.flavor`."""
    return _KINDS.get(lookup) or lookup.rpartition(".")[2]


def _from_schema(schema: Mapping[str, Property], prefix: str) -> Iterator[tuple[str, str]]:
    for name, spec in schema.items():
        inner = spec.items or spec
        if lookup := spec.lookup or inner.lookup:
            yield prefix + name, kind_of_lookup(lookup)
        elif inner.properties:
            yield from _from_schema(inner.properties, f"{prefix}{name}.")


@cache
def reference_paths(kind: ResourceType) -> dict[str, str]:
    """Dotted path to the kind of object that is named there."""
    return dict(_from_schema(kind.schema.properties, "")) | dict(kind.references)


def values_at(value: Value, path: Sequence[str], keys: Keys = ()) -> Iterator[tuple[Keys, Value]]:
    """Every value at a path, through any lists on the way. A secret's parts stay secret."""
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
    kind: ResourceType, properties: Properties, id_of: Callable[[str, str], Value]
) -> Properties:
    """Revealed properties with each name of an object passed through `id_of(kind, name)`."""
    paths = reference_paths(kind)

    def convert(value: Value, path: str) -> Value:
        if isinstance(value, list):
            return [convert(item, path) for item in value]
        if isinstance(value, dict):
            return {key: convert(item, f"{path}.{key}") for key, item in value.items()}
        return id_of(paths[path], value) if path in paths and is_text(value) else value

    return {name: convert(value, name) for name, value in properties.items()}
