"""Generic types whose objects cannot exist beside their own replacement."""

from collections.abc import Collection, Iterable, Mapping

from ..clouds import ASSUMED, CloudObject
from ..model.errors import CloudError, OutcomeUnknown
from ..model.values import Value
from .contract import Consequence, PlanContext, Properties, PropertyError
from .object_type import ObjectType
from .property_values import is_text, may_equal
from .step import Existing, Step

_MADE_WITH = "made_with"


class DeleteFirstType(ObjectType):
    """A type whose object is deleted before a colliding replacement, and remade on a rollback."""

    def collides(self, before: Properties, after: Properties) -> bool:
        """Say whether the old object and its replacement cannot coexist.

        At preview, an override should take an unknown value to collide.
        """
        return self.conflicts(before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime",) if self.collides(before, after) else ())

    def has_lost_its_id(self, data: Mapping[str, Value]) -> bool:
        # A key pair or a flavor comes back under the id that it had.
        return bool(data.get("given_up")) and not isinstance(self, UniqueNameType)

    def read_own(self, existing: Existing) -> CloudObject | None:
        # The replacement may have taken over its id.
        return None if existing.data.get("given_up") else super().read_own(existing)

    async def release(self, step: Step, successor: Properties) -> bool:
        if not self.collides(step.properties, successor):
            return False
        await self.give_up(step, ())
        return True

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        await self.delete(step)
        step.data["given_up"] = True

    async def restore(self, step: Step) -> None:
        if step.data.pop("given_up", False) or not await step.call(self.read_own, step):
            step.id = None
            await step.save()
        step.resumed = True
        await self.create(step)


class UniqueNameType(ObjectType):
    """A type whose object's name must be unique, and which may be unable to carry a token.

    Before creating the object, it records that the name was free, so that a retry knows to look for
    the object.
    """

    # True if the type can tell by content whether an object with the same name is its own.
    recognisable = False

    def name_of(self, existing: Existing) -> str:
        """Return the name that the object is given: the template's, or else a generated one."""
        return str(existing.properties.get("name") or existing.default_name)

    def has_given_id(self, properties: Properties) -> bool:
        """Say whether the template chooses the object's id.

        If so, only its token tells the object from one that somebody else has made with that id.
        """
        return False

    def find_by_name(self, existing: Existing) -> CloudObject | None:
        """Return the existing object that has the resource's name, whoever made it, or None."""
        item = existing.cloud.lookup(self.kind, self.name_of(existing))
        return None if item and item.get(ASSUMED) else item

    def read_own(self, existing: Existing) -> CloudObject | None:
        if existing.id:
            item, token = existing.cloud.read(self.kind, existing.id), existing.data.get(_MADE_WITH)
            return existing.cloud.find(self.kind, token) if item and token else item
        if not existing.data.get("claimed"):
            return None
        if existing.cloud.supports_tokens(self.kind):
            return existing.cloud.find(self.kind, existing.token)
        item = self.find_by_name(existing)
        return item if not item or self.recognisable else existing.confirm_own(self.kind, item)

    def shares_name(self, before: Properties, after: Properties) -> bool:
        """Say whether a replacement may ask for the same name as the old resource."""
        return bool(before.get("name")) and may_equal(before["name"], after.get("name"))

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("name")):
            yield f"the {self.noun} name '{properties['name']}'"

    def in_scope(self, item: CloudObject, properties: Properties, context: PlanContext) -> bool:
        """Say whether `item`, of the same name, is in the same namespace, such as a domain."""
        return True

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        item = context.find(self.kind, properties.get("name"))
        foreign = item and not item.get(ASSUMED) and not context.owns(item["id"])
        if item and foreign and self.in_scope(item, properties, context):
            yield ["name"], self._name_taken_message()

    def _name_taken_message(self) -> str:
        return f"the cloud already has a {self.noun} of this name, which is not this stack's"

    async def create_object(self, step: Step) -> CloudObject:
        if not step.id and self.has_given_id(step.properties):
            step.data[_MADE_WITH] = step.token  # An adoption gives the resource a new token.
        item = await step.call(self.read_own, step)
        if item is None:
            if await step.call(self.find_by_name, step):
                raise CloudError(self._name_taken_message())
            fields = await step.call(self.creation_fields, step)
            step.data["claimed"] = True
            await step.save()
            try:
                item = await step.call(step.cloud.create, self.kind, fields, step.token)
            except CloudError as error:
                if not step.cloud.supports_tokens(self.kind):
                    step.data["claimed"] = isinstance(error, OutcomeUnknown)
                raise
        step.id = str(item["id"])
        return item


class RenameFirstType(UniqueNameType):
    """A type whose object is renamed to make way for a replacement of the same name."""

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime",) if self.shares_name(before, after) else ())

    async def release(self, step: Step, successor: Properties) -> bool:
        if not self.shares_name(step.properties, successor):
            return False
        await self._rename(step, step.default_name)
        return True

    async def restore(self, step: Step) -> None:
        await self._rename(step, self.name_of(step))

    async def _rename(self, step: Step, name: str) -> None:
        if item := await step.call(self.read_own, step):
            await step.call(step.cloud.update, self.kind, item["id"], {"name": name})
