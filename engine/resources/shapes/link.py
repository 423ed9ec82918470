"""The common shape of a type that is no object of its own, but joins others."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias

from ...clouds import Cloud
from ...model.errors import CloudError
from ...model.plan import Observation
from ...model.values import Value
from ..contract import Consequence, Properties
from ..step import Existing, Step
from .cloud_type import BuiltIn

Ends: TypeAlias = dict[str, Value]

# Refusals that another step of the same operation may be about to clear. Templates seldom order
# a floating IP and the router interface that it needs, and Heat's implicit edges miss many cases.
_MAY_CLEAR = re.compile("not reachable|required by one or more|already has a floating IP|is bound")
_ATTEMPTS = 40


async def patiently(step: Step, attempt: Callable[[], Awaitable[object]]) -> None:
    for _ in range(_ATTEMPTS - 1):
        try:
            await attempt()
            return
        except CloudError as error:
            if not _MAY_CLEAR.search(str(error)):
                raise
        await step.sleep(step.cloud.poll_seconds)
    await attempt()


def is_claimed(step: Step, **wanted: Value) -> bool:
    """Whether a link that stays in the stack has these ends."""
    return any(
        isinstance(ends, dict) and all(ends.get(key) == value for key, value in wanted.items())
        for peer in step.runtime.staying()
        for ends in (*peer.data.get("joined", ()), *peer.data.get("found", ()))
    )


class Link(BuiltIn):
    """Its data lists the ends that it may have joined. It parts no others."""

    # Why `check` fails when the ends have come apart.
    when_absent: str
    # Why it cannot be made when somebody else has joined the ends. If None, it is content.
    when_present: str | None = None

    def ends(self, existing: Existing) -> Ends:
        """What the properties join, by id. It blocks."""
        raise NotImplementedError

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        """None when an end is only assumed to exist. It blocks."""
        raise NotImplementedError

    async def join(self, step: Step, ends: Ends) -> None:
        raise NotImplementedError

    async def part(self, step: Step, ends: Ends) -> None:
        raise NotImplementedError

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        """Whether the two cannot be joined at once. It blocks."""
        return ends == other

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if self.schema.properties[name].update_allowed:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime",))

    def _ours(self, existing: Existing) -> list[Ends]:
        if "joined" in existing.data or not existing.id:
            return list(existing.data.get("joined", []))
        # It was adopted from Heat, which keeps no such list.
        try:
            return [self.ends(existing)]
        except CloudError:
            return []

    def observe(self, existing: Existing) -> Observation:
        known = [*self._ours(existing), *existing.data.get("found", ())]
        if any(self.is_joined(existing.cloud, ends) is not False for ends in known):
            return Observation("sound")
        return Observation("absent", reason=self.when_absent)

    async def create(self, step: Step) -> None:
        await self.update(step)

    async def update(self, step: Step) -> None:
        ends = await step.call(self.ends, step)
        await self._part_all(step, but=ends)
        joined = await step.call(self.is_joined, step.cloud, ends)
        if joined and not step.data["joined"]:
            if self.when_present:
                raise CloudError(self.when_present)
            step.data["found"] = [ends]
        elif not joined:
            step.data["joined"] = [ends]
            await step.save()
            await patiently(step, partial(self.join, step, ends))
        await self.settle(step, ends)

    async def settle(self, step: Step, ends: Ends) -> None:
        """Wait until the joined ends are at rest."""

    async def delete(self, step: Step) -> None:
        await self._part_all(step)

    async def _part_all(self, step: Step, but: Ends | None = None) -> None:
        ours = await step.call(self._ours, step.taking(step.before or step.properties))
        for ends in ours:
            joined = await step.call(self.is_joined, step.cloud, ends)
            if joined and ends != but:
                await patiently(step, partial(self.part, step, ends))
        step.data |= {"joined": [ends for ends in ours if ends == but], "found": []}

    async def release(self, step: Step, successor: Properties) -> bool:
        wanted = await step.call(self.ends, step.taking(successor))
        for ends in await step.call(self._ours, step):
            if await step.call(self.collides, step.cloud, ends, wanted):
                await self.make_way(step, ends)
                await self._part_all(step)
                return True
        return False

    async def make_way(self, step: Step, ends: Ends) -> None:
        """Set aside whatever would keep the ends from being parted for a successor."""

    async def restore(self, step: Step) -> None:
        await self.update(step)
