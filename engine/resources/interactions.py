"""The values with which a type says how its steps bear on those of other resources."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from ..model.values import Value


class IdOf(Protocol):
    """Returns the id of the object of this kind and name, or else the name.

    With `field`, it returns the id in that field of the object, such as a subnet's `network_id`.
    """

    def __call__(self, kind: str, name: str, field: str = "id", /) -> Value: ...


def as_given(kind: str, name: str, field: str = "id") -> Value:
    """An `IdOf` that looks nothing up."""
    return name


@dataclass(frozen=True, slots=True)
class Claim:
    """Something that a resource has, such as a port, and can hand over to another resource."""

    # Words such as `port 1234`. Two claims on one thing have the same words.
    what: str
    # The resource can give it up only by being deleted, as a server does its boot volume.
    for_life: bool = False
    # Why a rollback could not make the resource again after that deletion, if it could not.
    irreversible: str = field(default="", compare=False)
    # Only a rollback deletes the resource for it, as it does a new load balancer for its address.
    rollback_only: bool = False


class Rank(IntEnum):
    """A step's place in a `Turn`'s queue. Lower ranks go first."""

    # It makes what the others draw on, as a subnet does. It is also deleted after them.
    SUPPLIES = 0
    # It asks for a particular item, such as a fixed address.
    NAMES = 1
    # It takes whichever item is free in the supply that it names.
    NAMES_SUPPLY = 2
    # It takes whichever item is free, in any supply.
    TAKES_ANY = 3
    # The steps of this rank run one at a time.
    ALONE = 4


@dataclass(frozen=True, slots=True)
class Turn:
    """A step's place among others that it would race with, such as those on one network."""

    # What they compete for. None stands for any network, when that is not known.
    queue: Hashable
    rank: Rank
    # What the step asks for. An update takes only the turns that differ from its earlier ones.
    request: Hashable = None
    # The ids of the queue's supplies that exist already, if the step names one.
    supplies: frozenset[str] = field(default=frozenset(), compare=False)


@dataclass(frozen=True, slots=True)
class AddressChange:
    """A change that a step makes to the addresses of a port or a server."""

    # The cloud's kind of that object, and its name or id, which may be unknown.
    kind: str
    target: Value
    # Only floating IPs come or go. The fixed addresses stay.
    floating: bool


@dataclass(frozen=True, slots=True)
class AddressMoves:
    """What the steps of other resources do to the addresses of one server."""

    # The ids of its ports whose fixed addresses change.
    ports: frozenset[str]
    # How many floating IPs may be bound to it.
    bound: int = 0
    # The floating IPs that it loses. None stands for one that is not known, or that may stay.
    unbound: frozenset[str | None] = frozenset()
