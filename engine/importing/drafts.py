"""A resource as it was read from the cloud, before it has a name in a template."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..model.values import Value, leaves
from ..resources.contract import Properties, ResourceType


@dataclass(frozen=True, slots=True)
class ObjectRef:
    """A place in a draft that names an object. `kind` is the stored name of its kind."""

    kind: str
    id: str
    # Whether Heat also takes the object's name there.
    takes_name: bool = field(default=False, compare=False)


def replace_refs(value: Value, convert: Callable[[ObjectRef], Value]) -> Value:
    """Return a copy of a value with each `ObjectRef` converted."""
    if isinstance(value, dict):
        return {key: replace_refs(part, convert) for key, part in value.items()}
    if isinstance(value, list):
        return [replace_refs(part, convert) for part in value]
    return convert(value) if isinstance(value, ObjectRef) else value


def refs_in(value: Value) -> Iterator[ObjectRef]:
    return (leaf for leaf in leaves(value) if isinstance(leaf, ObjectRef))


def with_ids(value: Value) -> Value:
    return replace_refs(value, lambda ref: ref.id)


@dataclass(eq=False, kw_only=True)
class Draft:
    """One resource of an import. A property that is in neither map could not be read."""

    type_name: str
    type: ResourceType
    # Its object, or None for a link between objects.
    own: ObjectRef | None = None
    # The id of a link, where Heat gives it a certain one.
    link_id: str | None = None
    # The properties to write, and the cloud's values of those that need not be written.
    properties: Properties = field(default_factory=dict, repr=False)
    omitted: Properties = field(default_factory=dict, repr=False)
    # The written properties that are incomplete, or only stand in for the true value.
    stand_ins: set[str] = field(default_factory=set)
    # The properties that the object has, and that are not written, such as secrets.
    withheld: set[str] = field(default_factory=set)
    # What the type would have noted if it had made the object.
    data: Properties = field(default_factory=dict, repr=False)
    # The objects that its properties describe, and that get no resource of their own.
    parts: list[ObjectRef] = field(default_factory=list)
    # The objects that the cloud has made for it, each with the attribute that gives its id.
    exposes: dict[ObjectRef, str] = field(default_factory=dict)
    # The ids of the subnets whose router interfaces it needs.
    routed_subnets: list[str] = field(default_factory=list)
    # If its object has no name: the words, and the objects, that its resource is named after.
    named_after: list[ObjectRef | str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What a reader of the template must know. It becomes the resource's description.
    remarks: list[str] = field(default_factory=list)

    def omit(self, *names: str) -> None:
        """Leave properties that were read out of the template."""
        self.omitted |= {n: self.properties.pop(n) for n in names if n in self.properties}

    def write(self, name: str, value: Value, default: Value = None) -> None:
        """Set a property that was read. It is written unless it is None or the `default`."""
        self.omitted.pop(name, None)
        self.properties[name] = value
        if value is None or value == default:
            self.omit(name)

    def substitute(self, name: str, value: Value, why: str) -> None:
        """Write a value that is not the object's own, and say `why` in the template too."""
        self.write(name, value)
        self.notes.append(why)
        self.remarks.append(why)

    def withhold(self, name: str, why: str) -> None:
        """Treat a property as one that cannot be read, and note `why`."""
        self.properties.pop(name, None)
        self.omitted.pop(name, None)
        self.withheld.add(name)
        self.notes.append(f"'{name}' is left out: {why}")
