"""The entries of the type catalog, as screens and commands show them."""

from dataclasses import dataclass, field
from typing import Literal

from .values import Value


@dataclass(frozen=True, slots=True)
class TypeSummary:
    """One name in the list of resource types."""

    name: str
    # Heat's supported, deprecated, unsupported or hidden, or else `removed` if the global
    # environment removes the type.
    status: str
    creatable: bool
    source: Literal["heat", "plugin", "template", "unknown"]
    # The type or the template that the name stands for, if it is an alias or is mapped.
    mapped_to: str | None
    # What stackview's own tests run it against: the real service, or only the simulator. It is None
    # for a type that needs no service, cannot be created, or is not built in.
    tested_on: Literal["real", "simulator"] | None = field(default=None, kw_only=True)
    # Why it is tested only on the simulator.
    untested_reason: str = field(default="", kw_only=True)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What happens to a resource when one property changes.

    It holds only if the policy property, such as `flavor_update_policy`, has the value `when`. If
    `when` is None, it always holds.
    """

    when: str | None
    action: Literal["update", "replace", "refuse"]
    effects: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TypeProperty:
    """One property of a resource type, as the catalog shows it."""

    name: str
    type: str
    required: bool
    default: Value
    description: str
    rules: list[str]
    status: str
    # The property that has replaced it, if this is an old name.
    successor: str | None
    # False if a template that sets it cannot be applied.
    supported: bool
    # The name of the property that decides what a change does, such as `flavor_update_policy`.
    policy: str | None
    # What a change of it does. This is empty for a key within another property.
    changes: list[Outcome]
    # The keys of a map, or of the maps in a list.
    parts: list["TypeProperty"]


@dataclass(frozen=True, slots=True)
class TypeDetail(TypeSummary):
    """The full description of one resource type in the catalog."""

    description: str
    substitute: str | None
    # It takes any properties, and creates nothing.
    inert: bool
    properties: list[TypeProperty]
    # By name: each attribute's type, if that is declared.
    attributes: dict[str, str | None]
    # It also has attributes that its schema does not list, such as a nested template's outputs.
    open_attributes: bool
    update_policy: list[TypeProperty]
    deletion_policies: list[str]
    takes_signals: bool
    # The properties that a resource of this type needs, with values to start from.
    example: dict[str, Value]
    # What an operator should know: limits, what deleting it does, and differences from Heat.
    notes: list[str]
