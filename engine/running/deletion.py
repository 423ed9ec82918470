"""Deletes resources, each before those that it depends on."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial

from ..model.errors import ResourceError
from ..model.records import Record
from ..model.sites import HOME
from ..planning.addresses import changes_by_record
from ..planning.context import CloudPlanContext, PriorState
from ..planning.given_names import named_by
from ..planning.races import suppliers_of
from ..planning.record_index import deletion_policy
from ..resources.contract import ResourceType
from ..resources.step import Step
from .addresses import AddressRefresher
from .data_loss_guard import guard_against_data_loss
from .run import Run
from .traversal import visit_records


async def delete_all(
    run: Run, deleted: Collection[Record], addresses: AddressRefresher | None
) -> bool:
    """Delete these records' resources, and return whether all of them were deleted.

    A failure does not stop the rest. It holds back only what the failed resource depends on.
    `addresses` is None if no template was applied.
    """
    by_token = {record.token: record for record in deleted}
    run.deleting = {r.token for r in deleted if deletion_policy(r, by_token) != "Retain"}
    by_path: dict[str, list[Record]] = {}
    for record in deleted:
        by_path.setdefault(record.path, []).append(record)

    async def visit(path: str, members: Callable[[], Awaitable[bool]]) -> bool:
        records = by_path.get(path, [])
        containers = [record for record in records if record.container]
        for record in containers:
            if not await run.wait_at_hook(record, "pre-delete"):
                return False
            run.set_status(record, "DELETE_IN_PROGRESS")
        emptied = await members()
        for record in containers:
            if emptied:
                await _finish_deletion(run, record, "")
            else:
                run.fail_container(record, "DELETE")
        plain = ((r, deletion_policy(r, by_token)) for r in records if not r.container)
        done = [await delete_resource(run, record, policy, by_token) for record, policy in plain]
        return emptied and all(done)

    prior = PriorState(run.writer.stack.name)
    context = CloudPlanContext(run.cloud_at(HOME), prior, cloud_at=run.cloud_at)
    implied = named_by(deleted, run.types)
    kinds = (run.types.implemented(name) for name in {record.type for record in deleted})
    if any(kind and kind.supplies_others for kind in kinds):
        suppliers = await asyncio.to_thread(suppliers_of, deleted, run.types, context)
        implied |= {path: found | implied.get(path, set()) for path, found in suppliers.items()}
    run.keep_going = True
    try:
        records = run.writer.records.values()
        finished = await visit_records(records, deleted, visit, backwards=True, implied=implied)
    finally:
        run.keep_going = False
    if addresses:
        for record in (record for record in deleted if record.token not in run.writer.records):
            unbound = [change for change in changes_by_record(record, run.types) if change.floating]
            await addresses.follow(record, unbound)
        await addresses.finish()
    return finished


async def delete_resource(
    run: Run, record: Record, policy: str, deleted: Mapping[str, Record]
) -> bool:
    """Delete one resource and its record, and return whether that succeeded.

    `deleted` has all the records that are deleted with it, by token.
    """
    if not await run.wait_at_hook(record, "pre-delete"):
        return False
    kind = run.types.implemented(record.type)
    reason = f"the old object {record.shown_id}" if record.retired_by and record.id else ""
    work = partial(_delete_object, run, kind, "Retain" if record.hollow else policy, deleted)
    prepare = partial(run.make_step, record)
    if not await run.run_step(record, "DELETE", kind or ResourceType(), prepare, work, reason):
        return False
    if policy == "Retain" and record.id:
        reason = f"retained: {record.shown_id} is left as it is"
    return await _finish_deletion(run, record, reason)


async def _delete_object(
    run: Run, kind: ResourceType | None, policy: str, deleted: Mapping[str, Record], step: Step
) -> None:
    if policy == "Retain":
        return
    if kind is None:
        raise ResourceError("the plugin for its type is not loaded")
    if policy == "Snapshot":
        await kind.snapshot(step)
    await guard_against_data_loss(run, kind, step, deleted)
    await kind.delete(step)


async def _finish_deletion(run: Run, record: Record, reason: str) -> bool:
    """Wait at the post-delete hook and remove the record. Return False if the operation stopped."""
    cleared = await run.wait_at_hook(record, "post-delete")
    run.set_status(record, "DELETE_COMPLETE", reason)
    run.writer.remove(record)
    run.count_step_done()
    return cleared
