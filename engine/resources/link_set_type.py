"""The generic type for a resource that makes several links, such as a user's role assignments."""

from functools import partial

from ..model.errors import CloudError
from ..model.plan_inputs import Observation
from .association_type import AssociationType, Ends
from .contract import Consequence, Properties, ResourceType
from .step import Existing, Step


class LinkSetType(AssociationType):
    """Makes a set of links. An update touches only those that come or go.

    A link that existed before is never undone, unless another resource of the stack made it. One
    that several resources give is undone by the last of them.
    """

    def resolve_links(self, existing: Existing) -> list[Ends]:
        """Return the ids of what each link joins. It blocks."""
        raise NotImplementedError

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return ResourceType.consequence(self, name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(replace=True)

    def _joined_ends(self, existing: Existing) -> list[Ends]:
        if "joined" in existing.data or not existing.id:
            return list(existing.data.get("joined", []))
        try:
            return self.resolve_links(existing)  # It was adopted from Heat.
        except CloudError:
            return []

    def observe(self, existing: Existing) -> Observation:
        links = [*self._joined_ends(existing), *existing.data.get("found", ())]
        if all(self.is_joined(existing.cloud, ends) is not False for ends in links):
            return Observation("sound")
        return Observation("absent", reason=self.absent_reason)

    def _made_by_others(self, step: Step) -> list[Ends]:
        """Return the links that the stack's other resources have made, and that they keep."""
        own = step.default_name
        peers = (p for p in step.runtime.remaining_peers() if p.data.get("default_name") != own)
        return [ends for peer in peers for ends in peer.data.get("joined", ())]

    async def update(self, step: Step) -> None:
        wanted = await step.call(self.resolve_links, step)
        earlier = step.with_properties(step.before or step.properties)
        ours = await step.call(self._joined_ends, earlier)
        missing = [e for e in wanted if not await step.call(self.is_joined, step.cloud, e)]
        taken = [*missing, *self._made_by_others(step)]
        ours += [ends for ends in wanted if ends in taken and ends not in ours]
        step.data |= {"joined": ours, "found": [ends for ends in wanted if ends not in ours]}
        await step.save()
        for ends in missing:
            await self.join(step, ends)
        await self._separate(step, [ends for ends in ours if ends not in wanted])

    async def delete(self, step: Step) -> None:
        step.data["joined"] = await step.call(self._joined_ends, step)
        await self._separate(step, step.data["joined"])

    async def _separate(self, step: Step, links: list[Ends]) -> None:
        """Give up some links, and undo those that no other resource keeps."""
        kept = self._made_by_others(step)
        for ends in (ends for ends in links if ends not in kept):
            if await step.call(self.is_joined, step.cloud, ends):
                await self.separate(step, ends)
        step.data["joined"] = [ends for ends in step.data["joined"] if ends not in links]

    async def release(self, step: Step, successor: Properties) -> bool:
        wanted = await step.call(self.resolve_links, step.with_properties(successor))
        ours = step.data["joined"] = await step.call(self._joined_ends, step)
        collides = partial(self.collides, step.cloud)
        in_the_way = [ends for ends in ours if any(collides(ends, other) for other in wanted)]
        await self._separate(step, in_the_way)
        return bool(in_the_way)
