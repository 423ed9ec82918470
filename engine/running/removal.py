"""Deleting resources, each before what it needs."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial

from ..model.errors import ResourceError
from ..model.records import Record
from ..planning.recorded import deletion_policy
from ..resources.contract import ResourceType
from ..resources.step import Step
from . import losses
from .run import Run
from .traversal import visit_records


async def remove_all(run: Run, going: Collection[Record]) -> bool:
    """Removes all that it can: a failure holds back only what the failed resource needs."""
    by_token = {record.token: record for record in going}
    run.going = {r.token for r in going if deletion_policy(r, by_token) != "Retain"}
    by_path: dict[str, list[Record]] = {}
    for record in going:
        by_path.setdefault(record.path, []).append(record)

    async def visit(path: str, members: Callable[[], Awaitable[bool]]) -> bool:
        records = by_path.get(path, [])
        containers = [record for record in records if record.container]
        for record in containers:
            if not await run.hook(record, "pre-delete"):
                return False
            run.mark(record, "DELETE_IN_PROGRESS")
        emptied = await members()
        for record in containers:
            if emptied:
                await _finish(run, record, "")
            else:
                run.fail_container(record, "DELETE")
        plain = (record for record in records if not record.container)
        done = [await remove(run, r, deletion_policy(r, by_token), by_token) for r in plain]
        return emptied and all(done)

    run.keep_going = True
    try:
        return await visit_records(list(run.writer.records.values()), going, visit, backwards=True)
    finally:
        run.keep_going = False


async def remove(run: Run, record: Record, policy: str, going: Mapping[str, Record]) -> bool:
    """Delete one resource. `going` has all the records that are deleted with it, by token."""
    if not await run.hook(record, "pre-delete"):
        return False
    kind = run.types.implemented(record.type)
    which = f"predecessor {record.shown_id}" if record.retired_by and record.id else ""
    work = partial(_delete, run, kind, "Retain" if record.hollow else policy, going)
    if not await run.perform(
        record, "DELETE", kind or ResourceType(), partial(run.step, record), work, which
    ):
        return False
    retained = policy == "Retain" and record.id
    return await _finish(
        run, record, f"retained: {record.shown_id} is left as it is" if retained else which
    )


async def _delete(
    run: Run, kind: ResourceType | None, policy: str, going: Mapping[str, Record], step: Step
) -> None:
    if policy == "Retain":
        return
    if kind is None:
        raise ResourceError("the plugin for its type is not loaded")
    if policy == "Snapshot":
        await kind.snapshot(step)
    await losses.guard(run, kind, step, going)
    await kind.delete(step)


async def _finish(run: Run, record: Record, reason: str) -> bool:
    cleared = await run.hook(record, "post-delete")
    run.mark(record, "DELETE_COMPLETE", reason)
    run.writer.remove(record)
    run.advance()
    return cleared
