"""The interface through which a template's functions read the stack that they run in."""

from collections.abc import Sequence
from typing import Protocol

from ..model.errors import Location, StackviewError
from ..model.values import Unknown, Value


class NoSuchAttribute(StackviewError):
    """Raised by a context for an attribute that the resource does not have."""


class NoParent(StackviewError):
    """Raised by a context when a stack that is not nested is asked for its parent resource."""


class Undecided(StackviewError):
    """Raised when an unknown value decides which resources exist, or what they depend on."""

    def __init__(self, unknown: Unknown, at: Location) -> None:
        self.problem = at.problem("this must be known before anything is created, and it is not")
        super().__init__(str(self.problem))
        self.unknown = Unknown(unknown.origin)


class StackContext(Protocol):
    """Gives a template the stack's identity and its resources' ids and attributes.

    Any value may be Unknown, or hold secrets.
    """

    @property
    def stack_name(self) -> str: ...

    @property
    def stack_id(self) -> Value: ...

    @property
    def project_id(self) -> Value: ...

    @property
    def region(self) -> str: ...

    def reference(self, resource: str) -> Value:
        """Return what `get_resource` gives for a resource: usually its id."""

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        """Return the part of an attribute that `path` selects. Raises NoSuchAttribute."""

    def attributes(self, resource: str) -> Value:
        """Return a map of all of a resource's attributes."""

    def facade(self, field: str) -> Value:
        """Return the parent resource's 'metadata', 'deletion_policy' or 'update_policy'.

        Raises NoParent if the stack is not nested.
        """

    def availability_zones(self) -> Value: ...


class UnknownContext:
    """A context that answers every question about the stack with Unknown."""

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
