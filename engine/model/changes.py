"""What a plan does to one resource, and why."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .errors import Location

Action: TypeAlias = Literal["create", "update", "replace", "delete", "keep", "run", "skip"]
Effect: TypeAlias = Literal["reboot", "downtime", "data-loss", "address-change"]


@dataclass(frozen=True, slots=True)
class Diff:
    """The change of one property.

    A secret is shown as `******`, and an unknown as `{"unknown": true}`.
    """

    property: str
    before: Any
    after: Any


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a resource changes: one of its properties, another resource, or its own state."""

    kind: Literal["property", "resource", "state"]
    name: str


@dataclass(frozen=True, slots=True)
class Change:
    """What a plan does to one resource."""

    # The resource's path, such as `site/web/2`.
    resource: str
    type: str
    action: Action
    # False if the action depends on a value that is not known yet. It is then the worst case.
    certain: bool = True
    effects: tuple[Effect, ...] = ()
    cause: Cause | None = None
    diff: tuple[Diff, ...] = ()
    # The paths of the resources in the same container that it depends on.
    requires: tuple[str, ...] = ()
    # It is a nested stack or a group, whose members have changes of their own.
    container: bool = False
    # It is a container whose members cannot be known before the apply.
    deferred: bool = False
    # What happens to the old object, for a delete or a replacement.
    deletion_policy: str | None = None
    # A few words on where the resource is or will be placed, or on anything else worth knowing.
    note: str = ""
    # The volumes and disks, other than the resource itself, whose data it destroys.
    losses: tuple[str, ...] = ()
    # Where its template defines it.
    location: Location = field(default=Location(), compare=False)
