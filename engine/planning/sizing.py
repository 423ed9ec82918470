"""How many resources a template has at the least, counted without expanding it."""

from collections.abc import Mapping
from contextlib import suppress

from ..language import Registry, Sources
from ..model import limits
from ..model.errors import InvalidInput
from ..model.values import Value, reveal

_GROUP = "OS::Heat::ResourceGroup"
_COPIED = (("count", "resource_def"), ("desired_capacity", "resource"), ("min_size", "resource"))


def alike_members(properties: Mapping[str, Value]) -> tuple[int | None, Value]:
    """How many copies of one member a group starts with, if that is known, and that member."""
    for size, member in _COPIED:
        count = reveal(properties.get(size))
        if isinstance(count, int) and member in properties and (count or size == "count"):
            return count, properties[member]
    return None, None


class Sizing:
    """What depends on a condition, a parameter or a resource's own mapping is left out."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._known: dict[tuple[str, int, tuple[str, ...]], int] = {}
        self._within: set[str] = set()

    def of_type(self, name: str, registry: Registry, named_in: str, depth: int) -> int:
        """The resources within a resource of that type, in a scope at that depth."""
        if depth >= limits.NESTING_DEPTH or registry.resources:
            return 0
        with suppress(InvalidInput):
            resolved = registry.resolve(name, "", named_in)
            # A template that includes itself is left to the limit on depth.
            if (file := resolved.template) and file not in self._within:
                inner = registry.child("", resolved)
                key = (file, depth, tuple(inner.entries))
                if key not in self._known:
                    self._within.add(file)
                    try:
                        self._known[key] = self._of_template(file, inner, depth + 1)
                    finally:
                        self._within.remove(file)
                return self._known[key]
        return 0

    def _of_template(self, file: str, registry: Registry, depth: int) -> int:
        total = 0
        for fields in self._sources.template(file).definitions.values():
            if fields and not fields.keys() & {"condition", "external_id"}:
                name = fields["type"].tree
                total += 1 + self.of_type(name, registry, file, depth)
                if name == _GROUP and name not in registry.entries and "properties" in fields:
                    total += self._of_group(fields["properties"].tree, registry, file, depth)
        return total

    def _of_group(self, properties: Value, registry: Registry, file: str, depth: int) -> int:
        match properties:
            case {"count": int(count), "resource_def": {"type": str(name)}} if count > 0:
                return count * (1 + self.of_type(name, registry, file, depth + 1))
        return 0
