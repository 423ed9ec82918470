"""The resource registry: maps type names to types or templates, and holds hooks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ..model.definition import Definition
from ..model.errors import InvalidInput, Location
from .file_keys import TEMPLATE_SUFFIXES, file_key, without_credentials

_LONGEST_CHAIN = 50


@dataclass(frozen=True, slots=True)
class RegistryEntry:
    """What a type is mapped to: a type's name or a glob, or a file's key if `is_template`."""

    target: str
    is_template: bool = False
    location: Location = field(default_factory=Location)


@dataclass(frozen=True, slots=True)
class ResourceOverrides:
    """The registry's settings for one resource under `resources`, and for its members."""

    entries: Mapping[str, RegistryEntry] = field(default_factory=dict)
    hooks: frozenset[str] = frozenset()
    restricted_actions: frozenset[str] = frozenset()
    members: Mapping[str, "ResourceOverrides"] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ResolvedType:
    """The result of a registry lookup: a final type, or a template and the name that led to it.

    `mapped` says that the registry's top level maps that name to the template.
    """

    name: str
    template: str | None = None
    mapped: bool = False


@dataclass(frozen=True, slots=True)
class Registry:
    """The `resource_registry` in force for one stack or nested stack.

    If `is_type` is given, a mapping that leads to no existing type is skipped for the next one, as
    in Heat.
    """

    entries: Mapping[str, RegistryEntry]
    resources: Mapping[str, ResourceOverrides]
    aliases: Mapping[str, str]
    definition: Definition = field(repr=False)
    is_type: Callable[[str], bool] | None = None
    # Names and globs of the types that the global environment takes away.
    removed: Sequence[str] = ()
    # Shared with the registries inside this one, as long as they map types in the same way.
    _resolved: dict[tuple[str, str], ResolvedType] = field(
        default_factory=dict, repr=False, compare=False
    )

    def is_removed(self, resolved: ResolvedType) -> bool:
        """Return whether the global environment has removed this type."""
        may_be = bool(self.removed) and not resolved.template
        return may_be and matches_any(resolved.name, self.removed)

    def resolve(self, type_name: str, resource_name: str, named_in: str) -> ResolvedType:
        """Follow the mappings for a resource's type, as written in the file `named_in`.

        Raises InvalidInput for a loop, or for a template that was not read.
        """
        known = {} if resource_name in self.resources else self._resolved
        found = known.get((type_name, named_in))
        if found is None:
            found = self._follow((type_name,), resource_name, named_in, [_LONGEST_CHAIN * 20])
            if found.template:
                found = replace(found, template=self.definition.real_key(found.template))
            known[type_name, named_in] = found
        if found.template is not None and found.template not in self.definition.files:
            name = without_credentials(found.template)
            message = f"the template '{name}' is not among the files that were read"
            raise InvalidInput(Location(named_in).problem(message))
        return found

    def _follow(
        self, chain: tuple[str, ...], resource: str, named_in: str, steps: list[int]
    ) -> ResolvedType:
        name = chain[-1]
        if name.endswith(TEMPLATE_SUFFIXES):
            return ResolvedType(name, file_key(name, named_in))
        dead_end = None
        for entry, top_level in self._candidates(name, resource):
            if entry.is_template:
                return ResolvedType(name, entry.target, top_level)
            steps[0] -= 1
            if entry.target in chain or len(chain) > _LONGEST_CHAIN or steps[0] < 0:
                loop = " -> ".join([*chain, entry.target][:6])
                message = f"the resource registry maps types in a loop: {loop}"
                raise InvalidInput(entry.location.problem(message))
            found = self._follow((*chain, entry.target), resource, named_in, steps)
            if found.template or self.is_type is None or self.is_type(found.name):
                return found
            dead_end = dead_end or found
        if dead_end and self.is_type and not self.is_type(name):
            return dead_end
        return ResolvedType(name)

    def _candidates(self, name: str, resource: str) -> Iterator[tuple[RegistryEntry, bool]]:
        """Yield the entries that map the type `name`, each with whether it is top-level.

        The resource's own entry comes first, then the operator's by name, then the built-in ones.
        """
        own = self.resources.get(resource)
        if own and name in own.entries:
            yield own.entries[name], False
        for key in _matching_keys(self.entries, name):
            entry = self.entries[key]
            if key == name:
                yield entry, True
            elif not entry.is_template and entry.target != name:
                yield replace(entry, target=_expand_glob(key, entry.target, name)), True
        for key in _matching_keys(self.aliases, name):
            yield RegistryEntry(_expand_glob(key, self.aliases[key], name)), True

    def child(self, resource_name: str, via: ResolvedType | None = None) -> "Registry":
        """Return the registry that applies inside a resource's nested stack or group."""
        entries = self.entries
        if via and via.mapped:
            # A template may wrap the very type that it stands in for.
            entries = {name: entry for name, entry in entries.items() if name != via.name}
        members: dict[str, ResourceOverrides] = {}
        for overrides in self._overrides(resource_name):
            members.update(overrides.members)
        if resource_name in self.resources:
            members.update(self.resources[resource_name].members)
        resolved = self._resolved if entries is self.entries else {}
        return replace(self, entries=entries, resources=members, _resolved=resolved)

    def _overrides(self, name: str) -> list[ResourceOverrides]:
        return [found for glob, found in self.resources.items() if fnmatchcase(name, glob)]

    def hooks(self, resource_name: str) -> frozenset[str]:
        return frozenset(hook for found in self._overrides(resource_name) for hook in found.hooks)

    def restricted_actions(self, resource_name: str) -> frozenset[str]:
        overrides = self._overrides(resource_name)
        return frozenset(action for found in overrides for action in found.restricted_actions)


def matches_any(name: str, names_and_globs: Iterable[str]) -> bool:
    """Return whether `name` equals one of the names, or matches one that ends in `*`."""
    return bool(_matching_keys(names_and_globs, name))


def _matching_keys(keys: Iterable[str], name: str) -> list[str]:
    return sorted(k for k in keys if k == name or (k.endswith("*") and name.startswith(k[:-1])))


def _expand_glob(key: str, target: str, name: str) -> str:
    if key.endswith("*") and target.endswith("*"):
        return target[:-1] + name[len(key) - 1 :]
    return target
