"""What a resource type may ask of a cloud.

Objects are plain maps with the field names of OpenStack's APIs. A kind is the API's singular
name, such as `network`, `port`, `server` or `volume`. Every call blocks.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from ..model.errors import CloudError
from ..model.plan import Allocation, Placement

if TYPE_CHECKING:
    from ..placement import Fleet, Policy

CloudObject: TypeAlias = dict[str, Any]

# An object with this field does not exist: a rehearsal takes it to.
ASSUMED = "assumed"
# The kind under which availability zones are looked up.
ZONE = "availability_zone"


class ObjectBusy(CloudError):
    """The cloud refused a change because another is still under way."""


def description_too_long(most: int) -> str:
    return f"a description has at most {most} characters, beside stackview's mark"


@dataclass(frozen=True, slots=True)
class Quota:
    limit: int
    used: int


@dataclass(frozen=True, slots=True)
class CapacitySnapshot:
    """A cloud's capacity at one moment. The fleet is a private copy, or None if it is not known."""

    fleet: "Fleet | None"
    policy: "Policy"
    quotas: Mapping[str, Quota]
    # By quota: why it could not be read.
    unread: Mapping[str, str] = field(default_factory=dict)
    why_no_fleet: str = "the cloud does not show its capacity"
    # The cloud has a scheduler of its own, and ignores the preview's placements.
    chooses_hosts: bool = False


class Cloud(Protocol):
    """Failures are raised as `CloudError`."""

    @property
    def name(self) -> str:
        """What a stack records to be bound to it."""

    @property
    def simulated(self) -> bool:
        """Whether it is only a model, on which no guest boots."""

    @property
    def poll_seconds(self) -> float:
        """How long to wait between looks at an object that is being built."""

    def for_rehearsal(self) -> "Cloud":
        """This cloud, but taking every name that it lacks to exist."""

    def unavailable_reason(self, kind: str) -> str | None:
        """Return why a kind of object, or one of the `features`, cannot be had here, or None."""

    def supports_tokens(self, kind: str) -> bool:
        """Whether objects of this kind can carry a token. If not, `find` finds nothing."""

    def max_description_length(self, kind: str) -> int | None:
        """What the token leaves of the description, where it is carried there."""

    def read(self, kind: str, id: str) -> CloudObject | None: ...

    def lookup(self, kind: str, name_or_id: str) -> CloudObject | None:
        """An ambiguous name is an error."""

    def find(self, kind: str, token: str) -> CloudObject | None:
        """The object that was created with this token."""

    def search(self, kind: str, **fields: str) -> list[CloudObject]: ...

    def create(
        self, kind: str, fields: Mapping[str, Any], token: str, placement: Placement | None = None
    ) -> CloudObject:
        """May return before the object is ready. A cloud is free to ignore `placement`."""

    def update(self, kind: str, id: str, fields: Mapping[str, Any]) -> CloudObject: ...

    def act(self, kind: str, id: str, action: str, arguments: Mapping[str, Any]) -> None:
        """An action that is not a change of fields, such as a server's `resize`.

        The object may still be busy with it afterwards. A resize may then await `confirm_resize`.
        """

    def delete(self, kind: str, id: str) -> None:
        """An object that is already gone counts as deleted."""

    def zones(self) -> list[str]: ...

    def allocation(self, id: str) -> Allocation: ...

    def read_capacity(
        self, quotas: Collection[str] | None = None, servers: Collection[str] = ()
    ) -> CapacitySnapshot:
        """It may leave out all but these quotas, and count all but these servers as one holder."""

    def capacity_revision(self) -> str:
        """Changes whenever a survey would."""
