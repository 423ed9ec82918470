"""Names the resource that owns an object, and finds that for the objects of Heat's stacks."""

from dataclasses import dataclass
from functools import cached_property

from ..clouds import Cloud
from ..model.errors import CloudError
from ..model.views import HEAT_PREFIX


@dataclass(frozen=True, slots=True)
class ObjectOwner:
    """The resource that an object belongs to."""

    stack: str
    resource: str
    in_heat: bool = False
    # The object is not the resource's own but comes with it, as a server's port or a group's rule.
    is_part: bool = False

    @property
    def address(self) -> str:
        """Return the stack's name, with the prefix `heat:` if it is Heat's."""
        return HEAT_PREFIX * self.in_heat + self.stack

    def __str__(self) -> str:
        whose = "Heat's stack" if self.in_heat else "stack"
        return f"{self.resource} of {whose} '{self.stack}'"


class HeatOwners:
    """Looks objects up in Heat's stacks for a dry run. It reads them at the first question."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud

    def in_words(self, id: str) -> str | None:
        """Name the resource that has this id. Return None too if Heat cannot be asked."""
        return str(self._by_id[id]) if id in self._by_id else None

    @cached_property
    def _by_id(self) -> dict[str, ObjectOwner]:
        try:
            resources = self._cloud.search("heat_resource")
        except CloudError:
            return {}
        return {r["id"]: ObjectOwner(r["stack_name"], r["path"], in_heat=True) for r in resources}
