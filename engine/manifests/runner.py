"""Carrying out a manifest's plan, one task after another."""

import asyncio
import json
import os
import time
from functools import partial

from ..model import limits
from ..model.errors import InvalidInput, Refused, StalePlan
from ..model.plan import Plan
from ..model.records import Record, is_within
from ..model.values import Secret, Value, reveal
from ..running.run import Run, new_token
from ..store import Writer
from .language.secret_names import is_secret_name
from .language.steps import TaskStep
from .modules import processes
from .modules.context import TaskContext, TaskFailed, TaskInterrupted
from .modules.dispatch import ModuleDispatcher
from .modules.watchdog import Watchdog
from .preview import RUN_COMPLETE, restore_result, start_walk, summarize_step
from .previewed_files import FileGuard, refuse_if_changed

_RUNNING = "RUN_IN_PROGRESS"
_PROCESSES = {"shell": processes.run_shell, "python": processes.run_python}


def record_pending_tasks(writer: Writer, plan: Plan) -> None:
    """Record every task as waiting, so that the whole chain can be watched from the start."""
    assert plan.inputs.tasks
    stacks, kept = plan.inputs.tasks.stacks, set(plan.inputs.tasks.kept)
    # A stack's resources are watched in that stack.
    changes = [c for c in plan.changes if not any(c.resource.startswith(f"{p}/") for p in stacks)]
    done = {record.path: record for record in writer.records.values() if record.path in kept}
    for old in list(writer.records.values()):
        writer.remove(old)
    for position, change in enumerate(changes):
        path = change.resource
        container = change.container and path not in stacks
        record = done.pop(path, None) if change.action == "keep" else None
        if record is None:
            record = Record(new_token(), path, "task", change.type, container)
            record.pending, record.summary = change.action, change.note
        record.position, record.requires = position, list(change.requires)
        writer.put(record)
    operation = writer.stack.latest
    operation.done, operation.total = 0, sum(change.action != "keep" for change in changes)


def _storable_text(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


class ManifestRunner:
    def __init__(self, run: Run, plan: Plan, modules: ModuleDispatcher) -> None:
        plan_inputs = plan.inputs
        assert plan_inputs.definition and plan_inputs.tasks
        self._run, self._modules, self._definition = run, modules, plan_inputs.definition
        host = {**os.environ, **plan_inputs.tasks.environment}
        self._host = {name: value for name, value in host.items() if value is not None}
        self._inherited = self._host == dict(os.environ)
        self._manifest, self._walk = start_walk(plan_inputs.definition, self._host)
        run.scrubber = self._secrets = self._walk.scope.secrets
        for secret in plan_inputs.tasks.secrets:
            self._secrets.add(secret)
        self._planned = {change.resource: change.action for change in plan.changes}
        self._records = {record.path: record for record in run.writer.records.values()}
        self._open: list[Record] = []
        self._lines = 0
        self._watchdog = Watchdog()
        # A worker may take over after some tasks have run, and have written files.
        ran = {
            path
            for path, r in self._records.items()
            if r.status == RUN_COMPLETE and not r.container
        }
        self._guard = FileGuard(
            plan_inputs.tasks, time.time() if ran <= {*plan_inputs.tasks.kept} else None
        )

    async def run(self) -> str:
        run, stack = self._run, self._run.writer.stack
        variables = self._manifest.written_variables()
        stack.contents = {
            "template": self._definition.template,
            "parameters": self._secrets.mark_entries(variables),
        }
        try:
            if self._guard.started:
                # The plan may have waited for a worker, whose files may also be other ones.
                refuse_if_changed(self._guard.tasks)
            for turn in self._walk:
                if not run.stopped:
                    await self._run_step(turn)
                if run.stopped:
                    break
        except (InvalidInput, StalePlan) as error:
            run.stop(self._secrets.scrub(str(error)))
        finally:
            self._watchdog.close()
            self._modules.close()
        for record in reversed(self._open):
            run.fail_container(record, "RUN")
        return "RUN_FAILED" if run.stopped else RUN_COMPLETE

    def _record_for(self, turn: TaskStep) -> Record:
        if turn.path not in self._records:
            # A member of a loop whose items the preview could not know.
            record = Record(new_token(), turn.path, "task", self._secrets.scrub(turn.label))
            record.position = self._open[-1].position if self._open else len(self._records)
            record.requires = [turn.after] if turn.after else []
            self._records[turn.path] = record
            self._run.writer.stack.latest.total += 1
        return self._records[turn.path]

    async def _run_step(self, turn: TaskStep) -> None:
        run, record, planned = self._run, self._record_for(turn), self._planned.get(turn.path)
        if planned == "keep" and turn.kind == "call":
            return restore_result(turn, record, self._secrets)
        record.file, record.line = turn.location.file, turn.location.line
        record.summary = _storable_text(summarize_step(turn, self._secrets))
        if turn.kind == "fault":
            return run.fail(record, "RUN", InvalidInput(turn.problems))
        if planned == "skip" and turn.kind != "skip":
            return run.fail(record, "RUN", "the preview showed it as skipped; preview it again")
        if turn.kind == "open":
            record.container = True
            self._open.append(record)
            return run.set_status(record, _RUNNING)
        if turn.kind == "close":
            run.set_status(self._open.pop(), RUN_COMPLETE)
        elif turn.kind == "skip":
            self._skip(turn, record)
        else:
            await self._run_task(turn, record)
        return None if record.failed else run.count_step_done()

    def _skip(self, turn: TaskStep, record: Record) -> None:
        record.properties = {"if": self._secrets.scrub(turn.condition)}
        record.summary = f"not true: {record.properties['if']}"
        self._run.set_status(record, "SKIP_COMPLETE", record.summary)
        for member in self._records.values() if record.container else ():
            if member.is_placeholder and is_within(member.path, record.path):
                self._run.set_status(member, "SKIP_COMPLETE", f"{record.path} is skipped")
                self._run.count_step_done()

    def _store_and_mask(self, record: Record, name: str, value: Value) -> Value:
        """What is shown of a value. The record keeps it whole, if that is more."""
        shown = self._secrets.mask_value(value)
        if shown != value:
            record.data[name] = value
            record.data[f"{name} secrets"] = self._secrets.find_in(value)
        return shown

    async def _run_task(self, turn: TaskStep, record: Record) -> None:
        run = self._run
        record.properties = self._store_and_mask(record, "spec", turn.spec)
        run.set_status(record, _RUNNING)
        self._lines = 0
        output, error = await self._call_module(turn, record)
        if is_secret_name(turn.id) and turn.module in _PROCESSES:
            given = output["result"] if turn.module == "shell" and output else output
            self._secrets.collect(Secret(given))
        self._secrets.collect(output)
        turn.output = output = reveal(output)
        if error is None or output is not None:
            record.attributes = {"output": self._store_and_mask(record, "output", output)}
        if error is None:
            if turn.debug:
                self._log_output(
                    record, json.dumps(record.attributes["output"], indent=2, ensure_ascii=False)
                )
            return run.set_status(record, RUN_COMPLETE)
        if isinstance(error, TaskInterrupted) and run.failure:
            run.set_status(record, "RUN_FAILED", run.failure.reason)
        else:
            known = isinstance(error, Refused | TaskFailed)
            run.fail(record, "RUN", _storable_text(str(error)) if known else error)
        record.cut_short = isinstance(error, TaskInterrupted)
        return None

    async def _call_module(self, turn: TaskStep, record: Record) -> tuple[Value, Exception | None]:
        run, say = self._run, partial(self._log_output, record)
        host, folder = self._host, self._manifest.folder
        call = TaskContext(
            turn, folder, host, self._secrets, lambda: run.stopped, say, self._inherited
        )
        call.check_files, call.watchdog = self._guard.check, self._watchdog
        try:
            if turn.module in _PROCESSES:
                return await _PROCESSES[turn.module](call, run.commit), None
            await run.commit()
            call.stop_check()()
            loop = asyncio.get_running_loop()

            def say_from_thread(text: str) -> None:
                loop.call_soon_threadsafe(say, text)

            call.log = say_from_thread
            return await loop.run_in_executor(None, self._modules.run, call), None
        except Exception as error:
            return error.output if isinstance(error, TaskFailed) else None, error

    def _log_output(self, record: Record, text: str) -> None:
        if self._lines > limits.TASK_EVENT_LINES:
            return
        for line in self._secrets.scrub(text).splitlines():
            self._lines += 1
            if self._lines > limits.TASK_EVENT_LINES:
                line = f"… only {limits.TASK_EVENT_LINES:,} lines are shown here; describe the task"
            record.reason = _storable_text(line[: limits.TASK_EVENT_CHARACTERS])
            if line.strip():
                self._run.writer.event(record.path, _RUNNING, record.reason)
            if self._lines > limits.TASK_EVENT_LINES:
                break
        self._run.writer.put(record)
