"""Finds dependencies that a template leaves out but a cloud needs, such as a port's on a subnet.

Each service has its rules in `EDGES`. They find a subset of the edges that Heat adds. Heat compares
values while references are still null, so it adds many more. Here a reference is an `Unknown` that
names its resource.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from ..model.values import Unknown, Value
from .contract import Properties
from .registry import declared_in

_NULL_REFERENCES = (
    "OS::Neutron::",
    "OS::Nova::KeyPair",
    "OS::Heat::Stack",
    "OS::Heat::SwiftSignalHandle",
)


def has_null_reference(type_name: str) -> bool:
    """Say whether Heat's `get_resource` gives null, not the name, before the resource exists."""
    return type_name.startswith(_NULL_REFERENCES)


@dataclass(eq=False)
class Sibling:
    """A resource of the template. Its properties are evaluated only if a rule asks for them."""

    name: str
    path: str
    type: str
    requires: Sequence[str]
    _read: Callable[[], Properties] = field(repr=False)

    @cached_property
    def properties(self) -> Properties:
        return self._read()


_Values: TypeAlias = Callable[["Siblings", Sibling], Iterable[Value]]


class Siblings:
    """The resources of one template, indexed by what they are attached to."""

    def __init__(self, resources: Iterable[Sibling]) -> None:
        self._by_name = {resource.name: resource for resource in resources}
        self._by_path = {resource.path: resource for resource in self._by_name.values()}
        self._indexes: dict[tuple[str, object], dict[Hashable, list[Sibling]]] = {}

    def source_of(self, value: Value, *types: str) -> Sibling | None:
        """Return the resource that an unknown value comes from, if it has one of these types."""
        found = self._by_path.get(value.origin or "") if isinstance(value, Unknown) else None
        return found if found and (not types or found.type in types) else None

    def required(self, resource: Sibling, *types: str) -> list[Sibling]:
        """Return the resources of these types that `resource` explicitly depends on."""
        found = (self._by_name.get(name) for name in resource.requires)
        return [other for other in found if other and other.type in types]

    def _key(self, value: Value) -> Hashable:
        source = self.source_of(value)
        if source and has_null_reference(source.type):
            # Heat sees its id and its attributes alike as null, so they share one key.
            return Unknown(source.path)
        return value if value and isinstance(value, str | Unknown) else None

    def find(self, type_name: str, by: str | _Values, value: Value) -> list[Sibling]:
        """Return the resources of a type that have `value` in the property `by`.

        `by` may also be a function that lists a resource's values.
        """
        if (type_name, by) not in self._indexes:
            index: dict[Hashable, list[Sibling]] = {}
            for other in (r for r in self._by_name.values() if r.type == type_name):
                values = [other.properties.get(by)] if isinstance(by, str) else by(self, other)
                for key in {*map(self._key, values)} - {None}:
                    index.setdefault(key, []).append(other)
            self._indexes[type_name, by] = index
        return self._indexes[type_name, by].get(self._key(value), [])


class EdgeRule(NamedTuple):
    """Finds the siblings that a resource waits for. They are all of the `awaited` types."""

    find: Callable[[Siblings, Sibling], Iterable[Sibling]]
    awaited: Collection[str]


def implied_edges(resources: Sequence[Sibling]) -> Iterator[tuple[str, str]]:
    """Yield `(name, name that it needs)` for each edge that the rules find in one template."""
    types, siblings = {resource.type for resource in resources}, Siblings(resources)
    for resource in resources:
        for rule in declared_in("EDGES", resource.type):
            if not types.isdisjoint(rule.awaited):
                yield from ((resource.name, other.name) for other in rule.find(siblings, resource))
