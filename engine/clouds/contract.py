"""The contract between resource types and a cloud.

Objects are plain maps with the field names of OpenStack's APIs.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from ..model.errors import CloudError

if TYPE_CHECKING:
    from ..model.fit import Allocation, Placement
    from ..placement import Fleet, Policy

CloudObject: TypeAlias = dict[str, Any]
# Some of an object's fields, or an action's arguments.
Fields: TypeAlias = Mapping[str, Any]

# The field that marks a stand-in for an object which `--rehearse` assumes to exist.
ASSUMED = "assumed"
# The kind under which availability zones are looked up.
ZONE = "availability_zone"


class ObjectBusy(CloudError):
    """The cloud refused a change because another is still under way."""


def description_too_long(most: int) -> str:
    """Return the error message for a description too long to hold the mark (see `marks.py`)."""
    return f"a description has at most {most} characters, beside stackview's mark"


def poll_pause(waited: float, longest: float) -> float:
    """Return how long to wait before reading an object again that has been pending for a while.

    The pause grows to an eighth of the time `waited`, so a quick change is seen soon and a slow
    one costs few calls. It is the `longest`, or half or a quarter of that.
    """
    return next((pause for pause in (longest, longest / 2) if pause <= waited / 8), longest / 4)


@dataclass(frozen=True, slots=True)
class Quota:
    """The limit of one quota, and how much of it is used."""

    limit: int
    used: int


@dataclass(frozen=True, slots=True)
class CapacitySnapshot:
    """A cloud's capacity at one moment. The fleet is a private copy, or None if it is not known."""

    fleet: Fleet | None
    policy: Policy
    quotas: Mapping[str, Quota]
    # By quota: why it could not be read.
    unread: Mapping[str, str] = field(default_factory=dict)
    why_no_fleet: str = "the cloud does not show its capacity"
    # The cloud has a scheduler of its own, and ignores the preview's placements.
    chooses_hosts: bool = False


class Cloud(Protocol):
    """The calls that work alike on the local cloud and on a real one.

    Every call blocks, may be made from any thread, and raises `CloudError` if it fails. `kind` is
    a kind's full name (`neutron.port`) or its stored one (`port`); see `kinds.py`.
    """

    @property
    def name(self) -> str:
        """Return the text that a stack records in order to stay bound to this cloud."""

    @property
    def project_id(self) -> str:
        """Return the id of the project that the user works in."""

    @property
    def is_admin(self) -> bool:
        """Say whether the user has the role of an administrator."""

    @property
    def simulated(self) -> bool:
        """Say whether this cloud is only a model, on which no guest boots."""

    @property
    def poll_seconds(self) -> float:
        """Return the longest wait between two reads of a pending object."""

    def for_rehearsal(self) -> Cloud:
        """Return a view of this cloud in which a missing object is assumed to exist (`--rehearse`).

        A real cloud raises `Refused`.
        """

    def unavailable_reason(self, kind: str) -> str | None:
        """Return why this cloud lacks a kind, or None if it has it.

        A colon may follow the kind, and then a feature, an extension or a microversion of its
        service: `server:reimage`, `port:qos` or `volume:3.42`.
        """

    def supports_tokens(self, kind: str) -> bool:
        """Say whether objects of a kind can carry a token. If not, `find` finds nothing."""

    def max_description_length(self, kind: str) -> int | None:
        """Return how long a description may be and still leave room for the token's mark.

        Return None if this kind does not carry the mark in its description.
        """

    def read(self, kind: str, id: str) -> CloudObject | None:
        """Return the object with this id, or None if there is none."""

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        """Return the object with this id or exact name, or None. An ambiguous name is an error."""

    def find(self, kind: str, token: str) -> CloudObject | None:
        """Return the object that `create` made with this token, or None."""

    def search(self, kind: str, **fields: str) -> list[CloudObject]:
        """Return all objects of a kind whose fields have the given values."""

    def create(
        self, kind: str, fields: Fields, token: str, placement: Placement | None = None
    ) -> CloudObject:
        """Create an object and return it, perhaps while it is still pending.

        `token` lets `find` return it later. `placement` is where the preview expects it to go,
        which a cloud may ignore. Raises `OutcomeUnknown` if the object may have been made.
        """

    def update(self, kind: str, id: str, fields: Fields) -> CloudObject:
        """Change the given fields and return the object. A missing object is an error."""

    def act(self, kind: str, id: str, action: str, arguments: Fields) -> None:
        """Start an action that is not a change of fields, such as a server's `resize`.

        The object may be pending afterwards. An unknown action or a missing object is an error.
        """

    def delete(self, kind: str, id: str) -> None:
        """Start deleting an object. One that is gone counts as deleted; one in use is an error."""

    def outside_claims(self, stack_id: str) -> Callable[[str], str | None]:
        """Return a check of whether an id's object belongs to a Heat stack other than `stack_id`.

        The check gives None if it does not. If it does, or if Heat cannot say, it gives the reason
        as the end of a sentence. It reads Heat's stacks once, when it is first used.
        """

    def zones(self) -> list[str]:
        """Return the names of the availability zones."""

    def allocation(self, id: str) -> Allocation:
        """Return what a server or a volume holds, by provider. It is empty if that is not known."""

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        """Return the fleet and the quotas. What cannot be read is noted there, and is no error.

        A cloud may leave out all but the named `quotas`, and may merge the allocations of all
        but the given `servers` into one consumer.
        """

    def capacity_revision(self) -> str:
        """Return a text that changes whenever the result of `read_capacity` might."""
