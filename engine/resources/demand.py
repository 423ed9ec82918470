"""What a resource asks of a cloud's capacity and quotas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

from ..model.values import Value
from ..placement import Guest, GuestPort
from ..placement.fleet_additions import Aggregate


@dataclass(frozen=True, slots=True)
class HostNeeds:
    """What one step of a server asks of the hosts. Each guest has its image and its ports."""

    # The server, if it is new or is resized.
    placed: Guest | None = None
    # The server before and after a rebuild from an image with other properties.
    rebuilt: tuple[Guest, Guest] | None = None
    # The server with only the ports that are attached to it while it runs.
    attaching: Guest | None = None
    # The ports that a replacement takes over from its predecessor.
    handed_over: tuple[GuestPort, ...] = ()


class GuestDetails(Protocol):
    """Completes a demand's guest with its image and its ports, which may read the cloud."""

    def for_create(self, guest: Guest, predecessor: Self | None) -> HostNeeds: ...

    def for_update(self, guest: Guest, id: str, earlier: Self, resized: bool) -> HostNeeds: ...


@dataclass(frozen=True, slots=True)
class NewLimits:
    """The limits that a resource sets in one service, for the project that the plan runs in."""

    service: str
    # By quota: the limit, which is -1 for none, or None if it is not known yet.
    counted: Mapping[str, int | None]
    # It also limits something whose use a preview does not count.
    has_others: bool
    # The service refuses a limit that is below what is in use.
    must_cover_use: bool


@dataclass(frozen=True, slots=True)
class Demand:
    """The capacity and the quotas that one resource needs."""

    quotas: Mapping[str, int] = field(default_factory=dict)
    guest: Guest | None = None
    # Its scheduler hints, with ids in place of names.
    hints: Mapping[str, Value] = field(default_factory=dict)
    # Each volume's size in GB, and its zone. Without a `guest`, the first is the resource itself.
    volumes: Sequence[tuple[int, str | None]] = ()
    # Why a part of the demand cannot be known.
    unknown: str | None = None
    details: GuestDetails | None = field(default=None, compare=False)
    # For a host aggregate, one entry: its hosts and metadata, or None if they are not known yet.
    aggregates: Sequence[Aggregate | None] = ()
    limits: NewLimits | None = None
