"""The base of the associations that make several links, such as a set of routes."""

from dataclasses import replace
from functools import partial

from ...model.errors import CloudError
from ...model.plan_inputs import Observation
from ...resources.association_type import AssociationType, Ends, retry_on_conflict
from ...resources.contract import Properties
from ...resources.step import Existing, Step


class LinkSet(AssociationType):
    """Makes any number of links. An update leaves alone those that stay."""

    def wanted_links(self, step: Step) -> list[Ends]:
        """Return the ends of each link that the properties ask for. It blocks."""
        raise NotImplementedError

    def adopted_links(self, existing: Existing) -> list[Ends]:
        """Return the links of a resource adopted from Heat, which lists none. It blocks."""
        return []

    def _joined_ends(self, existing: Existing) -> list[Ends]:
        if "joined" in existing.data or not existing.id:
            return list(existing.data.get("joined", []))
        try:
            return self.adopted_links(existing)
        except CloudError:
            return []

    def observe(self, existing: Existing) -> Observation:
        if any(self.is_joined(existing.cloud, e) is False for e in self._joined_ends(existing)):
            return Observation("broken", reason=self.absent_reason)
        return Observation("sound")

    async def keep_only(self, step: Step, staying: list[Ends]) -> None:
        """Undo each link that this resource made, except those that are `staying`."""
        earlier = step.with_properties(step.before or step.properties)
        ours = await step.call(self._joined_ends, earlier)
        for ends in ours:
            joined = None if ends in staying else await step.call(self.is_joined, step.cloud, ends)
            if joined:
                await retry_on_conflict(step, partial(self.separate, step, ends))
        step.data["joined"] = [ends for ends in ours if ends in staying]

    async def update(self, step: Step) -> None:
        wanted = await step.call(self.wanted_links, step)
        await self.keep_only(step, wanted)
        for ends in wanted:
            joined = await step.call(self.is_joined, step.cloud, ends)
            if ends not in step.data["joined"]:
                if joined and self.exists_error:
                    raise CloudError(self.exists_error)
                step.data["joined"].append(ends)
                await step.save()
            if not joined:
                await retry_on_conflict(step, partial(self.join, step, ends))

    async def release(self, step: Step, successor: Properties) -> bool:
        wanted = await step.call(self.wanted_links, replace(step, properties=successor))
        ours = await step.call(self._joined_ends, step)
        staying = [ends for ends in ours if ends not in wanted]
        await self.keep_only(step, staying)
        return staying != ours
