"""The type catalog, as screens and commands show it."""

from dataclasses import dataclass
from typing import Literal

from .values import Value


@dataclass(frozen=True, slots=True)
class TypeSummary:
    name: str
    # Heat's: supported, deprecated, unsupported or hidden. Or `removed`, by the global environment.
    status: str
    creatable: bool
    source: Literal["heat", "plugin", "template", "unknown"]
    # The type or the template that the name stands for, if it is an alias or is mapped.
    mapped_to: str | None


@dataclass(frozen=True, slots=True)
class Outcome:
    """What changing a property does while its policy has the value `when`, or always."""

    when: str | None
    action: Literal["update", "replace", "refuse"]
    effects: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TypeProperty:
    name: str
    type: str
    required: bool
    default: Value
    description: str
    rules: list[str]
    status: str
    # The property that has taken over, if this is an old name.
    successor: str | None
    # False if a template that sets it cannot be applied.
    supported: bool
    # The property that governs what a change does.
    policy: str | None
    # Empty for a part of another property.
    changes: list[Outcome]
    # The keys of a map, or of the maps in a list.
    parts: list["TypeProperty"]


@dataclass(frozen=True, slots=True)
class TypeDetail(TypeSummary):
    description: str
    substitute: str | None
    # It takes any properties, and creates nothing.
    inert: bool
    properties: list[TypeProperty]
    # Name to type, where that is declared.
    attributes: dict[str, str | None]
    # It also answers to attributes that depend on its contents.
    open_attributes: bool
    update_policy: list[TypeProperty]
    deletion_policies: list[str]
    takes_signals: bool
    # The properties that a resource of this type needs, with values to start from.
    example: dict[str, Value]
