"""The values that pass between a check and the search for what was added to a stack's objects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .records import Record
from .values import format_value


@dataclass(frozen=True, slots=True)
class Additions:
    """What was added to a resource's object by hand, such as a rule or an attached volume.

    A security group that was taken off a port counts too, since a refresh does not undo it.
    """

    # Each in words that start with a verb, such as `added`, and masked.
    found: tuple[str, ...] = ()
    # Why it is not known whether anything was added.
    doubt: str = ""


# Given a stack's cloud binding, its address and its records, this returns the additions by path.
FindAdditions: TypeAlias = Callable[[str, str, Sequence[Record]], Mapping[str, Additions]]


def describe_drift(record: Record) -> str:
    """Return what the last check found of a resource, in one line. It is empty if all is well."""
    changed = (
        f"{name} is {format_value(now)}, not {format_value(was)}" for name, was, now in record.drift
    )
    return record.damage or "; ".join([*changed, *record.additions])
