"""`ResourceSpec`: a resource type written as one value. CONTRIBUTING.md has a worked example."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ..clouds.kinds import AddRemove, ObjectKind, Rest, Status, is_declared, kind_key, require_kind
from ..model.schema import Property
from .catalog import schema_of
from .contract import Properties
from .object_type import BuiltInType, ObjectType
from .references import schema_references
from .registry import register_type
from .rules import Rule
from .singleton_type import SingletonType
from .unique_types import DeleteFirstType

# The fields of a spec that become attributes of its type.
_TYPE_FIELDS = (
    *("rename", "references", "unsupported", "write_only", "unchangeable", "when_removed"),
    *("null_is_empty", "collections", "exclusive", "features", "secret", "admin_only"),
)
_EXAMPLES = ("example", "update_example")


class Example:
    """Another resource that a spec's example refers to. The test adds it to the template."""

    def __init__(self, type_name: str, *needs: "Example", **properties: Any) -> None:
        """Describe a resource by its type and properties.

        `needs` are the resources that must exist first, though no property refers to them.
        """
        self.type_name, self.needs, self.properties = type_name, needs, properties


@dataclass(frozen=True, eq=False)
class ResourceSpec:
    """A type of Heat's, and how its properties map to a cloud's object. Making one registers it.

    Properties are named as in Heat's schema, nested ones by a dotted path. Each is sent under its
    own name unless a field here says otherwise. Raises `TypeError` if it is incomplete.
    """

    name: str
    _: KW_ONLY
    # The kind of object that it makes or, for an association, that holds the link.
    kind: str
    # These declare the kind; see `ObjectKind`. Without `api`, another module must have done so.
    api: Rest | None = None
    status: Status | None = None
    noun: str = ""
    quota: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    deleted_with: Sequence[str] = ()
    weak: Sequence[str] = ()
    addresses: Sequence[str] = ()
    also_uses: Sequence[str] = ()
    assumed: Callable[[str], Properties] = lambda name: {}
    # These are explained on `ResourceType` and `ObjectType`.
    rename: Mapping[str, str] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    unsupported: Sequence[str] = ()
    write_only: Sequence[str] = ()
    unchangeable: Sequence[str] = ()
    when_removed: Mapping[str, Any] = field(default_factory=dict)
    null_is_empty: Sequence[str] = ()
    collections: Mapping[str, AddRemove] = field(default_factory=dict)
    exclusive: Sequence[str] = ()
    features: Mapping[str, str] = field(default_factory=dict)
    secret: Sequence[str] = ()
    admin_only: Sequence[str] = ()
    # Properties that are no field of the object, and that `hooks` deals with.
    not_sent: Sequence[str] = ()
    rules: Sequence[Rule] = ()
    # A subclass of `ObjectType` for quirks, or of `AssociationType` for a link between objects.
    hooks: type[BuiltInType] | None = None
    # The properties that the life-cycle test creates it with, and those that it then changes. If
    # none changes in place, that is a replacement.
    example: Properties
    update_example: Properties
    # What must exist first, though no property refers to it.
    example_needs: Sequence[Example] = ()
    # Why the tests cannot run it against the real service, if they cannot.
    untested: str = ""

    def __post_init__(self) -> None:
        for problem in self._problems():
            raise TypeError(f"the spec of {self.name} {problem}")
        if self.api and self.status:
            self._declare_kind(self.api, self.status)
        # The caller of the generated `__init__` is the module that declares the spec.
        register_type(self.name, self, sys._getframe(2).f_globals["__name__"])

    def _problems(self) -> Iterator[str]:
        if schema_of(self.name) is None:
            yield "names no type of Heat's"
        if self.api and not self.status:
            yield "needs a status; give NO_STATUS if the API shows none"
        if not (self.api or is_declared(self.kind)):
            yield f"needs an api, since nothing has declared the kind '{self.kind}'"
        api = self.api
        if api and not (api.mark or api.identity or api.owner_field or "name" in self.sent):
            yield "needs a mark or an identity in its api, since its object has no name"
        if not self.update_example:
            yield "needs an update_example"
        paths = {"", *_paths(self._properties)}
        for name in (*_TYPE_FIELDS, "deleted_with", "weak", "not_sent", *_EXAMPLES):
            for path in {entry.partition("=")[0] for entry in getattr(self, name)} - paths:
                yield f"has '{path}' in {name}, which is not one of its properties"

    def _declare_kind(self, api: Rest, status: Status) -> None:
        named = schema_references(self._properties) | dict(self.references)
        ObjectKind(
            self.kind,
            api,
            status,
            noun=self.noun,
            quota=self.quota,
            defaults=self.defaults,
            references={
                self.field_path(path): kind_key(kind)
                for path, kind in named.items()
                if path.partition(".")[0] in (*self.sent, *self.weak)
            },
            deleted_with=[*map(self.field_path, self.deleted_with)],
            weak=[*map(self.field_path, self.weak)],
            exclusive=[*map(self.field_path, self.exclusive)],
            collections={self.field_path(name): pair for name, pair in self.collections.items()},
            addresses=self.addresses,
            also_uses=self.also_uses,
            assumed=self.assumed,
        )

    @property
    def _properties(self) -> Mapping[str, Property]:
        schema = schema_of(self.name)
        return schema.properties if schema else {}

    @property
    def sent(self) -> list[str]:
        """List the properties that are fields of the object."""
        skipped = {"value_specs", *self.unsupported, *self.not_sent}
        current = (n for n, p in self._properties.items() if not (p.translated_to or p.added_to))
        return [name for name in current if name not in skipped]

    def field_path(self, path: str) -> str:
        """Return the dotted path of the API field that a property is sent as."""
        names = path.split(".")
        return ".".join(self.rename.get(".".join(names[: n + 1]), x) for n, x in enumerate(names))

    def __call__(self) -> BuiltInType:
        """Make the resource type, as calling a hand-written type's class does."""
        api = require_kind(self.kind).api
        plain = DeleteFirstType if self.exclusive else ObjectType
        base = self.hooks or (SingletonType if api.owner_field else plain)
        attributes = {name: getattr(self, name) for name in (*_TYPE_FIELDS, "untested")}
        if issubclass(base, ObjectType):
            attributes |= {"kind": kind_key(self.kind), "sent": self.sent}
            if api.update is None:
                updatable = (name for name in self.sent if self._properties[name].update_allowed)
                attributes["unchangeable"] = [*updatable]
        elif base.kind is None:
            attributes["kind"] = kind_key(self.kind)
        # They go on a class, as a hand-written type's do, so that a subclass can override them.
        built: BuiltInType = type(base.__name__, (base,), attributes)(self.name)
        return built


def _paths(properties: Mapping[str, Property]) -> Iterator[str]:
    for name, spec in properties.items():
        yield name
        yield from (f"{name}.{path}" for path in _paths((spec.items or spec).properties or {}))
