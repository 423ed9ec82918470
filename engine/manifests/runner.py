"""Carries out a manifest's plan, one task after another."""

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
from .errors import TaskFailed, TaskInterrupted
from .host_environment import host_environment
from .language.secret_names import is_secret_name
from .language.steps import TaskStep
from .modules import processes
from .modules.context import TaskContext
from .modules.dispatch import ModuleDispatcher
from .modules.watchdog import Watchdog
from .preview import RUN_COMPLETE, completed_tasks, restore_result, start_walk, summarize_step
from .previewed_files import FileGuard, refuse_if_changed

_RUNNING = "RUN_IN_PROGRESS"
_PROCESSES = {"shell": processes.run_shell, "python": processes.run_python}


def record_pending_tasks(writer: Writer, plan: Plan) -> None:
    """Record every task as waiting, so that the whole chain can be watched from the start."""
    assert plan.inputs.tasks
    stacks, kept = plan.inputs.tasks.stacks, set(plan.inputs.tasks.kept)
    # Leave out the resources of stack tasks: their own stacks record them.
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
    """Return text without the NULs and lone surrogates that a database would refuse."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


class ManifestRunner:
    """Runs the tasks of one plan in order, and records their states, outputs and events."""

    def __init__(self, run: Run, plan: Plan, modules: ModuleDispatcher) -> None:
        inputs = plan.inputs
        assert inputs.definition and inputs.tasks
        self._run, self._modules, self._definition = run, modules, inputs.definition
        host = {**host_environment(), **inputs.tasks.environment}
        self._host = {name: value for name, value in host.items() if value is not None}
        self._inherited = self._host == dict(os.environ)
        self._manifest, self._walk = start_walk(inputs.definition, self._host)
        run.scrubber = self._secrets = self._walk.scope.secrets
        for secret in inputs.tasks.secrets:
            self._secrets.add(secret)
        self._planned = {change.resource: change.action for change in plan.changes}
        self._records = {record.path: record for record in run.writer.records.values()}
        self._open: list[Record] = []
        self._lines = 0
        self._watchdog = Watchdog()
        # A worker may take over after some tasks have run, and have written files.
        fresh = completed_tasks(self._records.values()) <= {*inputs.tasks.kept}
        self._guard = FileGuard(inputs.tasks, time.time() if fresh else None)

    async def run(self) -> str:
        """Run the tasks until one fails or the run is cancelled, and return the final status."""
        run, stack = self._run, self._run.writer.stack
        variables = self._manifest.written_variables()
        stack.contents = {
            "template": self._definition.template,
            "parameters": self._secrets.mark_entries(variables),
        }
        try:
            if self._guard.started:
                # The plan may have waited in a queue, and a worker may have different files.
                refuse_if_changed(self._guard.tasks)
            for step in self._walk:
                if not run.stopped:
                    await self._run_step(step)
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

    def _record_for(self, step: TaskStep) -> Record:
        if step.path not in self._records:
            # A member of a loop whose items the preview could not know.
            record = Record(new_token(), step.path, "task", self._secrets.scrub(step.label))
            record.position = self._open[-1].position if self._open else len(self._records)
            record.requires = [step.after] if step.after else []
            self._records[step.path] = record
            self._run.writer.stack.latest.total += 1
        return self._records[step.path]

    async def _run_step(self, step: TaskStep) -> None:
        run, record, planned = self._run, self._record_for(step), self._planned.get(step.path)
        if planned == "keep" and step.kind == "call":
            return restore_result(step, record, self._secrets)
        record.file, record.line = step.location.file, step.location.line
        record.summary = _storable_text(summarize_step(step, self._secrets))
        if step.kind == "error":
            return run.fail(record, "RUN", InvalidInput(step.problems))
        if planned == "skip" and step.kind != "skip":
            return run.fail(record, "RUN", "the preview showed it as skipped; preview it again")
        if step.kind == "open":
            record.container = True
            self._open.append(record)
            return run.set_status(record, _RUNNING)
        if step.kind == "close":
            run.set_status(self._open.pop(), RUN_COMPLETE)
        elif step.kind == "skip":
            self._skip(step, record)
        else:
            await self._run_task(step, record)
        return None if record.failed else run.count_step_done()

    def _skip(self, step: TaskStep, record: Record) -> None:
        record.properties = {"if": self._secrets.scrub(step.condition)}
        record.summary = f"not true: {record.properties['if']}"
        self._run.set_status(record, "SKIP_COMPLETE", record.summary)
        for member in self._records.values() if record.container else ():
            if member.is_placeholder and is_within(member.path, record.path):
                self._run.set_status(member, "SKIP_COMPLETE", f"{record.path} is skipped")
                self._run.count_step_done()

    def _store_and_mask(self, record: Record, name: str, value: Value) -> Value:
        """Return `value` with its secrets masked.

        If it had any, store the unmasked value in `record.data[name]`, and the secrets beside it.
        """
        shown = self._secrets.mask_value(value)
        if shown != value:
            record.data[name] = value
            record.data[f"{name} secrets"] = self._secrets.find_in(value)
        return shown

    async def _run_task(self, step: TaskStep, record: Record) -> None:
        run = self._run
        record.properties = self._store_and_mask(record, "spec", step.spec)
        run.set_status(record, _RUNNING)
        self._lines = 0
        output, error = await self._call_module(step, record)
        if is_secret_name(step.id) and step.module in _PROCESSES:
            given = output["result"] if step.module == "shell" and output else output
            self._secrets.collect(Secret(given))
        self._secrets.collect(output)
        step.output = output = reveal(output)
        if error is None or output is not None:
            record.attributes = {"output": self._store_and_mask(record, "output", output)}
        if error is None:
            if step.debug:
                shown = record.attributes["output"]
                self._log_output(record, json.dumps(shown, indent=2, ensure_ascii=False))
            return run.set_status(record, RUN_COMPLETE)
        if isinstance(error, TaskInterrupted) and run.failure:
            run.set_status(record, "RUN_FAILED", run.failure.reason)
        else:
            known = isinstance(error, Refused | TaskFailed)
            run.fail(record, "RUN", _storable_text(str(error)) if known else error)
        record.cut_short = isinstance(error, TaskInterrupted)
        return None

    async def _call_module(self, step: TaskStep, record: Record) -> tuple[Value, Exception | None]:
        """Run a task's module, and return its output and the error that it raised, if any."""
        run, log = self._run, partial(self._log_output, record)
        host, folder = self._host, self._manifest.folder
        call = TaskContext(
            step, folder, host, self._secrets, lambda: run.stopped, log, self._inherited
        )
        call.check_files, call.watchdog = self._guard.check, self._watchdog
        try:
            if step.module in _PROCESSES:
                return await _PROCESSES[step.module](call, run.commit), None
            await run.commit()
            call.stop_check()()
            loop = asyncio.get_running_loop()

            def log_from_thread(text: str) -> None:
                loop.call_soon_threadsafe(log, text)

            call.log = log_from_thread
            return await loop.run_in_executor(None, self._modules.run, call), None
        except Exception as error:
            return error.output if isinstance(error, TaskFailed) else None, error

    def _log_output(self, record: Record, text: str) -> None:
        """Add a task's output to its events, masked, line by line, up to the limit."""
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
