"""Operations that change no definition: suspend, resume and check."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from ..model.errors import StackviewError
from ..model.records import Record, parent_path
from ..model.values import conceal, format_value, has_secret, mask
from ..model.views import Failure
from ..resources.contract import ResourceType
from .run import Run
from .traversal import visit_records


def _current_records(run: Run) -> dict[str, Record]:
    return {r.path: r for r in run.writer.records.values() if r.built and r.retired_by is None}


async def suspend_or_resume(run: Run, action: str) -> str:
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
            kind = (
                None if record.external else run.types.implemented(record.type)
            ) or ResourceType()
            work = kind.suspend if action == "SUSPEND" else kind.resume
            if not await run.run_step(record, action, kind, partial(run.make_step, record), work):
                return False
        run.set_status(record, f"{action}_COMPLETE")
        run.count_step_done()
        return True

    done = await visit_records(records.values(), records.values(), visit, action == "SUSPEND")
    return f"{action}_{'COMPLETE' if done else 'FAILED'}"


async def check(run: Run) -> str:
    """Reads every resource from the cloud, and records how it differs."""
    records = _current_records(run)
    run.writer.stack.latest.total = len(records)
    findings: dict[str, str] = {}

    async def examine(record: Record) -> None:
        if not run.stopped:
            finding = await _check_resource(run, record)
            if finding:
                findings[record.path] = run.scrubber.scrub(finding)
            _record_check_result(run, record, findings.get(record.path))

    await asyncio.gather(*(examine(record) for record in records.values() if not record.container))
    troubled: set[str] = set()
    for path in findings:
        while path := parent_path(path):
            troubled.add(path)
    for record in records.values():
        if record.container:
            _record_check_result(
                run, record, "a member differs" if record.path in troubled else None
            )
    if findings:
        first = min(findings, key=lambda path: records[path].position)
        more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
        run.failure = Failure(
            first, findings[first] + more, records[first].file, records[first].line
        )
    return "CHECK_FAILED" if run.failure else "CHECK_COMPLETE"


async def _check_resource(run: Run, record: Record) -> str | None:
    kind = run.types.implemented(record.type)
    if kind is None:
        return "the plugin for its type is not loaded"
    step = run.make_step(record)
    try:
        if record.external:
            there = await step.call(kind.find_external, step.cloud, str(record.id))
            return None if there else "it is gone from the cloud"
        seen = kind.observe(step) if kind.pure else await step.call(kind.observe, step)
    except StackviewError as error:
        return f"it could not be read: {error}"
    record.unhealthy = seen.health != "sound"
    record.drift = []
    for name, actual in seen.properties.items():
        wanted = record.properties.get(name)
        marked = conceal(actual) if has_secret(wanted) else run.scrubber.mark(actual)
        record.drift.append([name, mask(wanted), mask(marked)])
    if record.unhealthy:
        return seen.reason or f"it is {seen.health}"
    return "; ".join(
        f"{name} is {format_value(now)}, not {format_value(was)}" for name, was, now in record.drift
    )


def _record_check_result(run: Run, record: Record, finding: str | None) -> None:
    status = "CHECK_FAILED" if finding else "CHECK_COMPLETE"
    if check_may_overwrite(record.status):
        run.set_status(record, status, finding or "")
    else:
        run.writer.put(record)
        run.writer.event(record.path, status, finding or "")
    run.count_step_done()


def check_may_overwrite(status: str) -> bool:
    """Whether a check may take this status's place. Others say what is still to be done."""
    return status.startswith("CHECK") or (
        status.endswith("_COMPLETE") and not status.startswith(("SUSPEND", "ROLLBACK"))
    )
