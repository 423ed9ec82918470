"""The schema of a resource type: its properties and its attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .constraints import Constraint, Custom
from .formats import LOOKUPS
from .values import Value

PROPERTY_TYPES = ("string", "integer", "number", "boolean", "list", "map", "any")


@dataclass(frozen=True, slots=True)
class Property:
    """The schema of one property.

    A change replaces the resource, unless the property is `update_allowed` or `immutable`.
    `properties` describes a map's keys, and `items` a list's items. A deprecated property is
    `translated_to` its successor, `added_to` a list beside it, or `dropped`.
    """

    type: str
    required: bool = False
    default: Value = None
    update_allowed: bool = False
    immutable: bool = False
    properties: "Mapping[str, Property] | None" = None
    items: "Property | None" = None
    constraints: Sequence[Constraint] = ()
    description: str = ""
    status: str = "supported"
    implemented: bool = True
    translated_to: str | None = None
    added_to: str | None = None
    dropped: bool = False
    name_or_id: bool = False

    def __post_init__(self) -> None:
        if self.type not in PROPERTY_TYPES:
            raise ValueError(f"a property's type is one of {PROPERTY_TYPES}, not {self.type!r}")

    @property
    def lookup(self) -> str | None:
        """Return the kind of existing object that the value names, such as 'nova.flavor'."""
        names = (rule.name for rule in self.constraints if isinstance(rule, Custom))
        return next((name for name in names if name in LOOKUPS), None)


@dataclass(frozen=True, slots=True)
class Schema:
    """A type's properties, and its attributes with their types where those are declared.

    An `inert` type takes any properties, creates nothing and gives null for any attribute.
    """

    properties: Mapping[str, Property] = field(default_factory=dict)
    attributes: Mapping[str, str | None] = field(default_factory=dict)
    update_policy: Mapping[str, Property] = field(default_factory=dict)
    status: str = "supported"
    service: str | None = None
    inert: bool = False
    template_backed: bool = False
    signal: bool = False
    snapshot_policy: bool = False
    substitute: str | None = None
    description: str = ""
