"""The generic type for a resource that makes no object, but links others."""

import re
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import TypeAlias

from ..clouds import Cloud
from ..model.errors import CloudError, NotYetPossible
from ..model.plan_inputs import Observation
from ..model.values import Value
from .contract import Consequence, Properties
from .object_type import BuiltInType
from .step import Existing, Step

Ends: TypeAlias = dict[str, Value]

# Neutron's words for refusals that another step may be about to clear. Templates seldom order a
# floating IP and the router interface that it needs, and Heat's implicit edges miss many cases.
_MAY_CLEAR = re.compile(
    "not reachable|required by one or more|already has a floating IP|existing rule of type"
    "|used by VPN|not connected to Router|no external network gateway set"
)
_ATTEMPTS = 40


async def retry_on_conflict(step: Step, attempt: Callable[[], Awaitable[object]]) -> None:
    """Call `attempt`, and retry for a while if it fails in a way that another step may clear."""
    for _ in range(_ATTEMPTS - 1):
        try:
            await attempt()
            return
        except CloudError as error:
            if not (isinstance(error, NotYetPossible) or _MAY_CLEAR.search(str(error))):
                raise
        await step.sleep(step.cloud.poll_seconds)
    await attempt()


def is_claimed(step: Step, **wanted: Value) -> bool:
    """Say whether an association that this operation keeps links the objects in `wanted`."""
    return any(
        isinstance(ends, dict) and all(ends.get(key) == value for key, value in wanted.items())
        for peer in step.runtime.remaining_peers()
        for ends in (*peer.data.get("joined", ()), *peer.data.get("found", ()))
    )


class AssociationType(BuiltInType):
    """Links objects, its "ends", such as a router and a subnet.

    The resource's data lists the ends that it may have joined, and it separates no others.
    """

    is_link = True
    # Why `check` fails when the ends have come apart.
    absent_reason: str
    # The error when somebody else has joined the ends already. If None, that is accepted.
    exists_error: str | None = None

    def resolve_ends(self, existing: Existing) -> Ends:
        """Return the ids of what the properties link. It blocks."""
        raise NotImplementedError

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        """Say whether the ends are linked, or return None if one is only assumed. It blocks."""
        raise NotImplementedError

    async def join(self, step: Step, ends: Ends) -> None:
        """Link the ends in the cloud."""
        raise NotImplementedError

    async def separate(self, step: Step, ends: Ends) -> None:
        """Undo the link between the ends in the cloud."""
        raise NotImplementedError

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        """Say whether two links cannot exist at the same time. It blocks."""
        return ends == other

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if self.schema.properties[name].update_allowed:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime",))

    def _joined_ends(self, existing: Existing) -> list[Ends]:
        """Return the ends that this resource may have linked."""
        if "joined" in existing.data or not existing.id:
            return list(existing.data.get("joined", []))
        # It was adopted from Heat, which keeps no such list.
        try:
            return [self.resolve_ends(existing)]
        except CloudError:
            return []

    def observe(self, existing: Existing) -> Observation:
        known = [*self._joined_ends(existing), *existing.data.get("found", ())]
        if any(self.is_joined(existing.cloud, ends) is not False for ends in known):
            return Observation("sound")
        return Observation("absent", reason=self.absent_reason)

    async def create(self, step: Step) -> None:
        await self.update(step)

    async def update(self, step: Step) -> None:
        ends = await step.call(self.resolve_ends, step)
        await self._separate_all(step, but=ends)
        joined = await step.call(self.is_joined, step.cloud, ends)
        if joined and not step.data["joined"]:
            if self.exists_error:
                raise CloudError(self.exists_error)
            step.data["found"] = [ends]
        elif not joined:
            step.data["joined"] = [ends]
            await step.save()
            await retry_on_conflict(step, partial(self.join, step, ends))
        await self.after_join(step, ends)

    async def after_join(self, step: Step, ends: Ends) -> None:
        """Finish a link, for example by waiting until its ends are ready."""

    async def delete(self, step: Step) -> None:
        await self._separate_all(step)

    async def _separate_all(self, step: Step, but: Ends | None = None) -> None:
        """Undo each link that this resource made, except the one given as `but`."""
        earlier = step.with_properties(step.before or step.properties)
        ours = await step.call(self._joined_ends, earlier)
        for ends in ours:
            joined = await step.call(self.is_joined, step.cloud, ends)
            if joined and ends != but:
                await retry_on_conflict(step, partial(self.separate, step, ends))
        step.data |= {"joined": [ends for ends in ours if ends == but], "found": []}

    async def release(self, step: Step, successor: Properties) -> bool:
        wanted = await step.call(self.resolve_ends, step.with_properties(successor))
        for ends in await step.call(self._joined_ends, step):
            if await step.call(self.collides, step.cloud, ends, wanted):
                await self.before_release(step, ends)
                await self._separate_all(step)
                return True
        return False

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        await self._separate_all(step)

    async def before_release(self, step: Step, ends: Ends) -> None:
        """Temporarily remove whatever blocks unlinking the ends, before a replacement.

        For example, a router interface cannot be removed while floating IPs depend on it.
        """

    async def restore(self, step: Step) -> None:
        await self.update(step)
