"""Finds the stack that owns an object: one of stackview's, or one of Heat's."""

from functools import cached_property

from ..clouds import Cloud
from ..model.errors import CloudError
from ..store import Store
from .snapshot import ObjectOwner


class OwnerFinder:
    """Looks an object up in the state, and then in Heat, whose stacks are read only once."""

    def __init__(self, cloud: Cloud, store: Store) -> None:
        self._cloud, self._store = cloud, store

    def find(self, id: str) -> ObjectOwner | None:
        """Return the resource that has this id. Return None too if Heat cannot be asked."""
        if found := self._store.find_resource(id):
            return ObjectOwner(found[0].name, found[1].path)
        return self._in_heat.get(id)

    @cached_property
    def _in_heat(self) -> dict[str, ObjectOwner]:
        try:
            resources = self._cloud.search("heat_resource")
        except CloudError:
            return {}
        return {r["id"]: ObjectOwner(r["stack_name"], r["path"], in_heat=True) for r in resources}
