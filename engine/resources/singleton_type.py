"""The generic type for a resource that sets fields of an object which always exists."""

from collections.abc import Iterable

from ..clouds import CloudObject
from ..clouds.kinds import require_kind
from ..model.errors import CloudError
from .contract import Properties
from .object_type import ObjectType
from .step import Existing, Step

# The key in a resource's data for the fields that it has set.
_SET = "fields_set"
# The key for the singleton's id, by which other resources know that they share it.
_OF = "singleton"


class SingletonType(ObjectType):
    """Sets some fields of an owner's singleton, such as the limits in a project's quota set.

    As in Heat, a field that leaves the template keeps its value until the resource is deleted. The
    delete resets the fields that the resource has set, except those that another one sets too.
    """

    @property
    def _owner_field(self) -> str:
        return require_kind(self.kind).api.owner_field

    def provided_name(self, properties: Properties) -> None:
        return None

    def _own_fields(self, properties: Iterable[str]) -> set[str]:
        sent = {self.rename.get(name, name) for name in properties if name in self.sent}
        return sent - {self._owner_field}

    def creation_fields(self, existing: Existing) -> CloudObject:
        return self.to_fields(existing, existing.properties)

    def read_own(self, existing: Existing) -> CloudObject | None:
        return existing.cloud.read(self.kind, existing.id) if existing.id else None

    async def create(self, step: Step) -> None:
        fields = await step.call(self.creation_fields, step)
        step.id = require_kind(self.kind).singleton_id(fields[self._owner_field])
        earlier = [*step.data.get(_SET, self._own_fields(step.before))]
        step.data[_SET] = sorted({*earlier, *self._own_fields(step.properties)})
        step.data[_OF] = step.id
        await step.save()
        try:
            await step.call(step.cloud.create, self.kind, fields, step.token)
        except CloudError as error:
            if getattr(error, "without_effect", step.cloud.simulated):
                step.data[_SET] = earlier  # A limit that was refused is not ours to reset.
            raise

    async def update(self, step: Step) -> None:
        await self.create(step)

    async def delete(self, step: Step) -> None:
        ours = {*step.data.get(_SET, self._own_fields(step.properties))}
        if await step.call(self.read_own, step) is None:
            return
        for peer in step.runtime.remaining_peers():
            if peer.data.get(_OF) == step.id:
                ours.difference_update(peer.data[_SET])
        if ours:
            await step.call(
                step.cloud.act, self.kind, str(step.id), "reset", {"names": sorted(ours)}
            )
