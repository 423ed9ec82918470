"""The operations that change no definition: suspend, resume and check."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from ..model.drift import Additions, FindAdditions, describe_drift
from ..model.errors import StackviewError
from ..model.records import Record, parent_path
from ..model.values import conceal, has_secret, mask
from ..model.views import Failure
from ..resources.contract import ResourceType
from .run import Run
from .traversal import visit_records


def _current_records(run: Run) -> dict[str, Record]:
    return {r.path: r for r in run.writer.records.values() if r.built and r.retired_by is None}


async def suspend_or_resume(run: Run, action: str) -> str:
    """Carry out `action`, SUSPEND or RESUME, on every resource. Return the stack's final status."""
    records = _current_records(run)
    run.writer.stack.latest.total = len(records)
    if not await run.wait_for_late_calls():
        return f"{action}_FAILED"

    async def visit(path: str, members: Callable[[], Awaitable[bool]]) -> bool:
        record = records.get(path)
        if record is None:
            return await members()
        if record.container:
            run.set_status(record, f"{action}_IN_PROGRESS")
            if not await members():
                run.fail_container(record, action)
                return False
        else:
            own_kind = None if record.external else run.types.implemented(record.type)
            kind = own_kind or ResourceType()
            work = kind.suspend if action == "SUSPEND" else kind.resume
            if not await run.run_step(record, action, kind, partial(run.make_step, record), work):
                return False
        run.set_status(record, f"{action}_COMPLETE")
        run.count_step_done()
        return True

    done = await visit_records(records.values(), records.values(), visit, action == "SUSPEND")
    return f"{action}_{'COMPLETE' if done else 'FAILED'}"


async def check(run: Run, find_additions: FindAdditions) -> str:
    """Read every resource from the cloud, record how it differs, and return the final status."""
    records = _current_records(run)
    run.writer.stack.latest.total = len(records)
    findings: dict[str, str] = {}
    stack, listed = run.writer.stack, list(records.values())
    additions = await asyncio.to_thread(find_additions, stack.cloud, stack.name, listed)

    async def examine(record: Record) -> None:
        if not run.stopped:
            added = additions.get(record.path, Additions())
            if finding := await _check_resource(run, record, added):
                findings[record.path] = run.scrubber.scrub(finding)
            _record_check_result(run, record, findings.get(record.path))

    await asyncio.gather(*(examine(record) for record in records.values() if not record.container))
    affected: set[str] = set()
    for path in findings:
        while path := parent_path(path):
            affected.add(path)
    for record in records.values():
        if record.container:
            finding = "a member differs" if record.path in affected else None
            _record_check_result(run, record, finding)
    if findings:
        first = min((records[path] for path in findings), key=lambda record: record.position)
        more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
        run.failure = Failure(first.path, findings[first.path] + more, first.file, first.line)
    return "CHECK_FAILED" if run.failure else "CHECK_COMPLETE"


async def _check_resource(run: Run, record: Record, added: Additions) -> str | None:
    """Compare one resource with the cloud and record its drift.

    Return what is wrong, if anything.
    """
    kind = run.types.implemented(record.type)
    if kind is None:
        return "the plugin for its type is not loaded"
    step = run.make_step(record)
    try:
        if record.external:
            there = await step.call(kind.find_external, step.cloud, str(record.id))
            record.damage = "" if there else "it is gone from the cloud"
            return record.damage
        seen = kind.observe(step) if kind.pure else await step.call(kind.observe, step)
    except StackviewError as error:
        return f"it could not be read: {error}"
    record.unhealthy = seen.health != "sound"
    record.drift = []
    for name, actual in seen.properties.items():
        recorded = record.properties.get(name)
        marked = conceal(actual) if has_secret(recorded) else run.scrubber.mark(actual)
        record.drift.append([name, mask(recorded), mask(marked)])
    record.damage = run.scrubber.scrub(seen.reason or f"it is {seen.health}") * record.unhealthy
    if added.doubt:
        return describe_drift(record) or f"it could not be read in full: {added.doubt}"
    record.additions = [run.scrubber.scrub(text) for text in added.found]
    return describe_drift(record)


def _record_check_result(run: Run, record: Record, finding: str | None) -> None:
    status = "CHECK_FAILED" if finding else "CHECK_COMPLETE"
    if check_may_overwrite(record.status):
        # A check has no IN_PROGRESS status, so its result would count from the last step's start.
        record.started = time.time()
        run.set_status(record, status, finding or "")
    else:
        run.writer.put(record)
        run.writer.event(record.path, status, finding or "")
    run.count_step_done()


def check_may_overwrite(status: str) -> bool:
    """Return whether the result of a check may replace this status.

    A status that says what is still to be done, such as a failure or a suspension, must stay.
    """
    return status.startswith("CHECK") or (
        status.endswith("_COMPLETE") and not status.startswith(("SUSPEND", "ROLLBACK"))
    )
