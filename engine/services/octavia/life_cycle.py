"""The life cycle that Octavia's types share.

Octavia takes one change at a time for each load balancer. While a balancer or a pool is in ERROR,
it takes no change at all to their children, which can then only be deleted along with them.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

from ...clouds import Cloud, CloudObject, ObjectBusy, Status
from ...clouds.kinds import noun_of
from ...model.errors import CloudError, join_names
from ...resources.catalog import schema_of
from ...resources.object_type import ObjectType
from ...resources.registry import built_in_type, service_of
from ...resources.step import Existing, Step

BALANCER, L7_POLICY, L7_RULE = "loadbalancer", "octavia.l7policy", "octavia.l7rule"
# The action that deletes a load balancer or a pool together with all that it holds.
CASCADE = "delete_with_children"
STATUS = Status(
    pending=["PENDING_CREATE", "PENDING_UPDATE", "PENDING_DELETE"],
    failed=["ERROR"],
    deleting=["PENDING_DELETE"],
    field="provisioning_status",
)
KindAndId = tuple[str, str]
# Makes one change in Octavia.
Change = Callable[[], Awaitable[object]]

# For each kind of parent, the kinds of its children and the fields that list them.
_CHILD_FIELDS = {
    BALANCER: {"listener": "listeners", "pool": "pools"},
    "listener": {L7_POLICY: "l7policies"},
    L7_POLICY: {L7_RULE: "rules"},
    "pool": {"member": "members"},
}
# A lock for each event loop and balancer. Steps queue here, so that they do not all poll Octavia.
_queues: WeakValueDictionary[tuple[object, str], asyncio.Lock] = WeakValueDictionary()


def children_of(kind: str, item: CloudObject) -> dict[str, list[CloudObject]]:
    """Return, by kind, the direct children that an object lists. Each has only its id."""
    found = {child: item.get(field) or [] for child, field in _CHILD_FIELDS.get(kind, {}).items()}
    if monitor := item.get("healthmonitor_id"):
        found["healthmonitor"] = [{"id": monitor}]
    return found


def find_balancer(existing: Existing, kind: str, id: str) -> list[KindAndId]:
    """Return a one-item list with the load balancer of a listener or a pool.

    The list is empty if the listener or the pool no longer exists.
    """
    balancers = (existing.cloud.read(kind, id) or {}).get("loadbalancers")
    return [(BALANCER, balancers[0]["id"])] if balancers else []


def _with_descendants(cloud: Cloud, kind: str, id: str) -> Iterator[KindAndId]:
    """Yield an object and all that would be deleted with it."""
    yield kind, id
    item = cloud.read(kind, id) if kind in _CHILD_FIELDS else None
    for child_kind, children in children_of(kind, item or {}).items():
        for child in children:
            yield from _with_descendants(cloud, child_kind, child["id"])


async def _final_status(step: Step, kind: str, id: str) -> str:
    """Wait until an object is no longer pending, and return its status, or DELETED if it goes."""
    pauses = step.pauses()
    while (item := await step.call(step.cloud.read, kind, id)) and STATUS.is_pending(item):
        await step.sleep(next(pauses))
    return str(item.get(STATUS.field, "ACTIVE")) if item else "DELETED"


def _describe(*objects: KindAndId) -> str:
    return join_names([f"{noun_of(kind)} {id}" for kind, id in objects])


def _parent_error(parent: KindAndId) -> CloudError:
    return CloudError(
        f"{_describe(parent)} is in ERROR, so Octavia changes nothing in it; "
        "a refresh (--refresh in a shell) of the stack that has it replaces it"
    )


def _ids_being_deleted(deletes: list[tuple[str, Step]]) -> Iterator[str | None]:
    """Yield the ids of the Octavia objects among an operation's pending deletes. This blocks."""
    for type_name, other in deletes:
        is_octavia = schema_of(type_name) and service_of(type_name) == "octavia"
        if is_octavia and (kind := getattr(built_in_type(type_name), "kind", None)):
            # A resource whose creation was cut short has no id yet, and is found by its token.
            yield other.id or (other.find_own(kind) or {}).get("id")


async def _delete_failed_parent(step: Step, parent: KindAndId) -> None:
    """Delete a parent in ERROR, but only if this operation deletes it and all its children."""
    deletes = step.runtime.pending_deletes()
    leaving = await step.call(lambda: {*_ids_being_deleted(deletes)})
    family = await step.call(lambda: [*_with_descendants(step.cloud, *parent)])
    if parent[1] not in leaving:
        raise _parent_error(parent)
    if staying := [(kind, id) for kind, id in family if id not in leaving]:
        raise CloudError(
            f"{_describe(parent)} is in ERROR, so Octavia deletes it only with all that it "
            f"holds, and this plan does not delete {_describe(*staying)}"
        )
    await step.call(step.cloud.act, *parent, CASCADE, {})


class OctaviaType(ObjectType):
    """The base of Octavia's types. Each step waits for its turn on the load balancer."""

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        """Return the objects that must be idle before this resource changes, the balancer first.

        `item` is the resource's own object, if it has one. This default is for listeners and pools.
        """
        given = existing.properties
        if item:
            return find_balancer(existing, self.kind, item["id"])
        if given.get("loadbalancer"):
            return [(BALANCER, existing.id_of(BALANCER, given["loadbalancer"]))]
        return find_balancer(existing, "listener", existing.id_of("listener", given["listener"]))

    async def change_when_idle(
        self, step: Step, item: CloudObject | None, change: Change, deleting: bool = False
    ) -> None:
        """Make a change once the balancer is idle, and wait until it is idle again."""
        parents = await step.call(self.parents, step, item)
        if not parents:
            await change()
            return
        queue = _queues.setdefault((asyncio.get_running_loop(), parents[0][1]), asyncio.Lock())
        queued = queue.locked()
        async with queue:
            if queued:
                await step.sleep(0)  # The operation may have been cancelled in the meantime.
            while True:
                failed = [p for p in parents if await _final_status(step, *p) == "ERROR"]
                # The balancer is busy again if somebody else's change got there first.
                with suppress(ObjectBusy):
                    if not failed or (deleting and self.kind == BALANCER):
                        await change()
                    elif deleting:
                        await _delete_failed_parent(step, failed[0])
                    else:
                        raise _parent_error(failed[0])
                    break
                await step.sleep(step.cloud.poll_seconds)
            await _final_status(step, *parents[0])

    async def _require_status(self, step: Step, id: str, expected: str) -> None:
        if (status := await _final_status(step, self.kind, id)) != expected:
            raise CloudError(f"{self.noun} {id} went to {status}, and Octavia gives no reason")

    async def create(self, step: Step) -> None:
        await self.change_when_idle(step, None, partial(self.create_object, step))
        await self._require_status(step, str(step.id), "ACTIVE")

    async def update(self, step: Step) -> None:
        item = await step.call(self.read_own, step)
        await self.change_when_idle(step, item, partial(super().update, step))
        await self._require_status(step, str(step.id), "ACTIVE")

    async def delete(self, step: Step) -> None:
        if item := await step.call(self.read_own, step):
            if item.get(STATUS.field) not in STATUS.deleting:
                remove = partial(step.call, step.cloud.delete, self.kind, item["id"])
                await self.change_when_idle(step, item, remove, deleting=True)
            await self._require_status(step, item["id"], "DELETED")
