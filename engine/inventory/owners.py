"""Finds the stack that owns an object: one of stackview's, or one of Heat's."""

from dataclasses import dataclass
from functools import cached_property

from ..clouds import Cloud
from ..model.errors import CloudError
from ..model.views import Owner
from ..store import Store


@dataclass(frozen=True, slots=True)
class ObjectOwner:
    """The resource that an object belongs to."""

    stack: str
    resource: str
    in_heat: bool = False

    def __str__(self) -> str:
        whose = "Heat's stack" if self.in_heat else "stack"
        return f"{self.resource} of {whose} '{self.stack}'"


class OwnerFinder:
    """Looks an object up in the state, and then in Heat. Each of them is read at most once."""

    def __init__(self, cloud: Cloud, store: Store) -> None:
        self._cloud, self._store = cloud, store

    def find(self, id: str) -> ObjectOwner | None:
        """Return the resource that has this id. Return None too if Heat cannot be asked."""
        if found := self._in_state.get(id):
            return ObjectOwner(found.stack, found.resource)
        return None if self._cloud.simulated else self._in_heat.get(id)

    @cached_property
    def _in_state(self) -> dict[str, Owner]:
        return self._store.owners()

    @cached_property
    def _in_heat(self) -> dict[str, ObjectOwner]:
        try:
            resources = self._cloud.search("heat_resource")
        except CloudError:
            return {}
        return {r["id"]: ObjectOwner(r["stack_name"], r["path"], in_heat=True) for r in resources}
