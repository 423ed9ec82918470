"""Deleting resources, each before what it needs."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial

from ..model.errors import ResourceError
from ..model.records import Record
from ..planning.record_index import deletion_policy
from ..resources.contract import ResourceType
from ..resources.step import Step
from . import data_loss_guard
from .run import Run
from .traversal import visit_records


async def delete_all(run: Run, going: Collection[Record]) -> bool:
    """Removes all that it can: a failure holds back only what the failed resource needs."""
    by_token = {record.token: record for record in going}
    run.deleting = {r.token for r in going if deletion_policy(r, by_token) != "Retain"}
    by_path: dict[str, list[Record]] = {}
    for record in going:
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
        plain = (record for record in records if not record.container)
        done = [
            await delete_resource(run, r, deletion_policy(r, by_token), by_token) for r in plain
        ]
        return emptied and all(done)

    run.keep_going = True
    try:
        return await visit_records(list(run.writer.records.values()), going, visit, backwards=True)
    finally:
        run.keep_going = False


async def delete_resource(
    run: Run, record: Record, policy: str, going: Mapping[str, Record]
) -> bool:
    """Delete one resource. `going` has all the records that are deleted with it, by token."""
    if not await run.wait_at_hook(record, "pre-delete"):
        return False
    kind = run.types.implemented(record.type)
    which = f"predecessor {record.shown_id}" if record.retired_by and record.id else ""
    work = partial(_delete_object, run, kind, "Retain" if record.hollow else policy, going)
    if not await run.run_step(
        record, "DELETE", kind or ResourceType(), partial(run.make_step, record), work, which
    ):
        return False
    retained = policy == "Retain" and record.id
    return await _finish_deletion(
        run, record, f"retained: {record.shown_id} is left as it is" if retained else which
    )


async def _delete_object(
    run: Run, kind: ResourceType | None, policy: str, going: Mapping[str, Record], step: Step
) -> None:
    if policy == "Retain":
        return
    if kind is None:
        raise ResourceError("the plugin for its type is not loaded")
    if policy == "Snapshot":
        await kind.snapshot(step)
    await data_loss_guard.guard_against_data_loss(run, kind, step, going)
    await kind.delete(step)


async def _finish_deletion(run: Run, record: Record, reason: str) -> bool:
    cleared = await run.wait_at_hook(record, "post-delete")
    run.set_status(record, "DELETE_COMPLETE", reason)
    run.writer.remove(record)
    run.count_step_done()
    return cleared
