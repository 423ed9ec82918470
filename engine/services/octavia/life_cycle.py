"""The life cycle that Octavia's types share.

Octavia takes one change at a time for each load balancer. While a balancer or a pool is in ERROR,
it takes no change at all to their children, which can then only be deleted along with them.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from weakref import WeakValueDictionary

from ...clouds import Cloud, CloudObject, ObjectBusy, Status
from ...clouds.kinds import noun_of
from ...model.errors import CloudError, join_names
from ...resources.object_type import ObjectType
from ...resources.step import Existing, Step

BALANCER = "loadbalancer"
# The action that deletes a load balancer or a pool together with all that it holds.
CASCADE = "delete_with_children"
STATUS = Status(
    pending=["PENDING_CREATE", "PENDING_UPDATE", "PENDING_DELETE"],
    failed=["ERROR"],
    deleting=["PENDING_DELETE"],
    field="provisioning_status",
)
# A kind of object, and an id.
KindAndId = tuple[str, str]

_KINDS = {
    "OS::Octavia::LoadBalancer": BALANCER,
    "OS::Octavia::Listener": "listener",
    "OS::Octavia::Pool": "pool",
    "OS::Octavia::PoolMember": "member",
    "OS::Octavia::HealthMonitor": "healthmonitor",
}
# For each kind: the fields that list its children, and their kinds.
_CHILDREN = {
    BALANCER: {"listeners": "listener", "pools": "pool"},
    "listener": {"l7policies": "l7policy"},
    "pool": {"members": "member"},
}
# By event loop and balancer. An operation's steps queue here, rather than all polling Octavia.
_queues: WeakValueDictionary[tuple[object, str], asyncio.Lock] = WeakValueDictionary()


def _status(item: CloudObject | None) -> str:
    return str(item.get("provisioning_status", "ACTIVE")) if item else "DELETED"


async def _wait_while_pending(step: Step, kind: str, id: str) -> str:
    while (status := _status(await step.call(step.cloud.read, kind, id))).startswith("PENDING"):
        await step.sleep(step.cloud.poll_seconds)
    return status


def find_balancer(existing: Existing, kind: str, id: str) -> list[KindAndId]:
    """Return the balancer of a listener or a pool, or nothing if that has gone."""
    balancers = (existing.cloud.read(kind, id) or {}).get("loadbalancers")
    return [(BALANCER, balancers[0]["id"])] if balancers else []


def _with_descendants(cloud: Cloud, kind: str, id: str) -> Iterator[KindAndId]:
    """Yield an object and all that would be deleted with it."""
    yield kind, id
    item = (cloud.read(kind, id) if kind in _CHILDREN else None) or {}
    if monitor := item.get("healthmonitor_id"):
        yield "healthmonitor", monitor
    for field, child_kind in _CHILDREN.get(kind, {}).items():
        for child in item.get(field) or ():
            yield from _with_descendants(cloud, child_kind, child["id"])


def _describe(refs: list[KindAndId]) -> str:
    return join_names([f"{noun_of(kind)} {id}" for kind, id in refs])


class ParentInError(CloudError):
    def __init__(self, parent: KindAndId) -> None:
        super().__init__(
            f"{_describe([parent])} is in ERROR, so Octavia changes nothing in it; "
            "an update with --refresh of the stack that has it replaces it"
        )
        self.parent = parent


async def _delete_with_parent(step: Step, error: ParentInError) -> None:
    """Delete a parent in ERROR, but only if this operation deletes it and all its children."""
    leaving = [
        (_KINDS[name], other) for name, other in step.runtime.pending_deletes() if name in _KINDS
    ]

    def find_staying() -> list[KindAndId]:
        # A resource whose creation was cut short has no id yet, and is found by its token.
        ids = {other.id or (other.find_own(kind) or {}).get("id") for kind, other in leaving}
        return [ref for ref in _with_descendants(step.cloud, *error.parent) if ref[1] not in ids]

    staying = await step.call(find_staying)
    if error.parent in staying:
        raise error
    if staying:
        raise CloudError(
            f"{_describe([error.parent])} is in ERROR, so Octavia deletes it only with all that it "
            f"holds, and this plan does not delete {_describe(staying)}"
        )
    await step.call(step.cloud.act, *error.parent, CASCADE, {})


class OctaviaType(ObjectType):
    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        """Return what it is part of, the balancer first. `item` is its object, if it has one."""
        raise NotImplementedError

    def read_own(self, existing: Existing) -> CloudObject | None:
        item = super().read_own(existing)
        return None if _status(item) == "DELETED" else item

    async def change_when_idle(
        self,
        step: Step,
        item: CloudObject | None,
        change: Callable[[], Awaitable[object]],
        *,
        deleting: bool = False,
    ) -> None:
        """Make a change once the balancer is free, and wait until it is free again."""
        parents = await step.call(self.parents, step, item)
        if not parents:
            await change()
            return
        queue = _queues.setdefault((asyncio.get_running_loop(), parents[0][1]), asyncio.Lock())
        queued = queue.locked()
        async with queue:
            if queued:
                await step.sleep(0)  # The operation may have been cancelled in the meantime.
            while not await self._attempt(step, parents, change, deleting):
                await step.sleep(step.cloud.poll_seconds)
            await _wait_while_pending(step, *parents[0])

    async def _attempt(
        self,
        step: Step,
        parents: list[KindAndId],
        change: Callable[[], Awaitable[object]],
        deleting: bool,
    ) -> bool:
        """Return False if somebody else's change got there first."""
        broken = [
            parent for parent in parents if await _wait_while_pending(step, *parent) == "ERROR"
        ]
        try:
            if not broken or (deleting and self.kind == BALANCER):
                await change()
            elif deleting:
                await _delete_with_parent(step, ParentInError(broken[0]))
            else:
                raise ParentInError(broken[0])
        except ObjectBusy:
            return False
        return True

    async def _expect(self, step: Step, id: str, wanted: str) -> None:
        if (status := await _wait_while_pending(step, self.kind, id)) != wanted:
            raise CloudError(f"{self.noun} {id} went to {status}, and Octavia gives no reason")

    async def create(self, step: Step) -> None:
        await self.change_when_idle(step, None, partial(self.create_object, step))
        await self._expect(step, str(step.id), "ACTIVE")

    async def update(self, step: Step) -> None:
        await self.change_when_idle(
            step, await step.call(self.read_own, step), partial(super().update, step)
        )
        await self._expect(step, str(step.id), "ACTIVE")

    async def delete(self, step: Step) -> None:
        item = await step.call(self.read_own, step)
        if item is None:
            return
        if _status(item) != "PENDING_DELETE":
            remove = partial(step.call, step.cloud.delete, self.kind, item["id"])
            await self.change_when_idle(step, item, remove, deleting=True)
        await self._expect(step, item["id"], "DELETED")
