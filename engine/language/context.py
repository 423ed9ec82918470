"""What a template asks of the stack that it runs in."""

from collections.abc import Sequence
from typing import Protocol

from ..model.errors import Location, StackviewError
from ..model.values import Unknown, Value


class NoSuchAttribute(StackviewError):
    """Raised by a context for an attribute that the resource does not have."""


class NoParent(StackviewError):
    """Raised by a context when a stack that is not nested is asked for its facade."""


class Undecided(StackviewError):
    """Which resources exist, or how they are tied, waits for `unknown`."""

    def __init__(self, unknown: Unknown, at: Location) -> None:
        self.problem = at.problem("this must be known before anything is created, and it is not")
        super().__init__(str(self.problem))
        self.unknown = Unknown(unknown.origin)


class StackContext(Protocol):
    @property
    def stack_name(self) -> str: ...

    @property
    def stack_id(self) -> Value: ...

    @property
    def project_id(self) -> Value: ...

    @property
    def region(self) -> str: ...

    def reference(self, resource: str) -> Value: ...

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value: ...

    def attributes(self, resource: str) -> Value: ...

    def facade(self, field: str) -> Value:
        """The parent resource's 'metadata', 'deletion_policy' or 'update_policy'."""

    def availability_zones(self) -> Value: ...


class UnknownContext:
    """A stack of which nothing is known."""

    stack_name = "stack"
    stack_id = project_id = Unknown()
    region = ""

    def reference(self, resource: str) -> Value:
        return Unknown(resource)

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        return Unknown(resource)

    def attributes(self, resource: str) -> Value:
        return Unknown(resource)

    def facade(self, field: str) -> Value:
        return Unknown()

    def availability_zones(self) -> Value:
        return Unknown()
