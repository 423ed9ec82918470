"""Carrying out a manifest's plan, one task after another."""

import asyncio
import json
import os
import time
from functools import partial

from ...language.manifest.secret_names import is_secret_name
from ...language.manifest.walk import Turn
from ...model import limits
from ...model.errors import InvalidInput, Refused, StalePlan
from ...model.plan import Plan
from ...model.records import Record, is_within
from ...model.values import Secret, Value, reveal
from ...planning.tasks import RAN, begin_walk, recall, summary_of
from ...store import Writer
from ..run import Run, new_token
from . import processes
from .call import Call, CutShort, TaskFailed
from .modules import Modules
from .previewed_files import FileGuard, refuse_if_changed
from .watchdog import Watchdog

_RUNNING = "RUN_IN_PROGRESS"
_PROCESSES = {"shell": processes.shell, "python": processes.python}


def lay_out(writer: Writer, plan: Plan) -> None:
    """Record every task as waiting, so that the whole chain can be watched from the start."""
    assert plan._basis.tasks
    stacks, kept = plan._basis.tasks.stacks, set(plan._basis.tasks.kept)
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


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


class Runner:
    def __init__(self, run: Run, plan: Plan, modules: Modules) -> None:
        basis = plan._basis
        assert basis.definition and basis.tasks
        self._run, self._modules, self._definition = run, modules, basis.definition
        host = {**os.environ, **basis.tasks.environment}
        self._host = {name: value for name, value in host.items() if value is not None}
        self._inherited = self._host == dict(os.environ)
        self._manifest, self._walk = begin_walk(basis.definition, self._host)
        run.scrubber = self._secrets = self._walk.scope.secrets
        for secret in basis.tasks.secrets:
            self._secrets.add(secret)
        self._planned = {change.resource: change.action for change in plan.changes}
        self._records = {record.path: record for record in run.writer.records.values()}
        self._open: list[Record] = []
        self._lines = 0
        self._watchdog = Watchdog()
        # A worker may take over after some tasks have run, and have written files.
        ran = {path for path, r in self._records.items() if r.status == RAN and not r.container}
        self._guard = FileGuard(basis.tasks, time.time() if ran <= {*basis.tasks.kept} else None)

    async def run(self) -> str:
        run, stack = self._run, self._run.writer.stack
        variables = self._manifest.written_variables()
        stack.contents = {
            "template": self._definition.template,
            "parameters": self._secrets.marked(variables),
        }
        try:
            if self._guard.started:
                # The plan may have waited for a worker, whose files may also be other ones.
                refuse_if_changed(self._guard.tasks)
            for turn in self._walk:
                if not run.stopped:
                    await self._take(turn)
                if run.stopped:
                    break
        except (InvalidInput, StalePlan) as error:
            run.stop(self._secrets.scrub(str(error)))
        finally:
            self._watchdog.close()
            self._modules.close()
        for record in reversed(self._open):
            run.fail_container(record, "RUN")
        return "RUN_FAILED" if run.stopped else RAN

    def _record(self, turn: Turn) -> Record:
        if turn.path not in self._records:
            # A member of a loop whose items the preview could not know.
            record = Record(new_token(), turn.path, "task", self._secrets.scrub(turn.label))
            record.position = self._open[-1].position if self._open else len(self._records)
            record.requires = [turn.after] if turn.after else []
            self._records[turn.path] = record
            self._run.writer.stack.latest.total += 1
        return self._records[turn.path]

    async def _take(self, turn: Turn) -> None:
        run, record, planned = self._run, self._record(turn), self._planned.get(turn.path)
        if planned == "keep" and turn.kind == "call":
            return recall(turn, record, self._secrets)
        record.file, record.line = turn.at.file, turn.at.line
        record.summary = _storable(summary_of(turn, self._secrets))
        if turn.kind == "fault":
            return run.fail(record, "RUN", InvalidInput(turn.problems))
        if planned == "skip" and turn.kind != "skip":
            return run.fail(record, "RUN", "the preview showed it as skipped; preview it again")
        if turn.kind == "open":
            record.container = True
            self._open.append(record)
            return run.mark(record, _RUNNING)
        if turn.kind == "close":
            run.mark(self._open.pop(), RAN)
        elif turn.kind == "skip":
            self._skip(turn, record)
        else:
            await self._call(turn, record)
        return None if record.failed else run.advance()

    def _skip(self, turn: Turn, record: Record) -> None:
        record.properties = {"if": self._secrets.scrub(turn.condition)}
        record.summary = f"not true: {record.properties['if']}"
        self._run.mark(record, "SKIP_COMPLETE", record.summary)
        for member in self._records.values() if record.container else ():
            if member.untouched and is_within(member.path, record.path):
                self._run.mark(member, "SKIP_COMPLETE", f"{record.path} is skipped")
                self._run.advance()

    def _keep(self, record: Record, name: str, value: Value) -> Value:
        """What is shown of a value. The record keeps it whole, if that is more."""
        shown = self._secrets.shown(value)
        if shown != value:
            record.data[name] = value
            record.data[f"{name} secrets"] = self._secrets.within(value)
        return shown

    async def _call(self, turn: Turn, record: Record) -> None:
        run = self._run
        record.properties = self._keep(record, "spec", turn.spec)
        run.mark(record, _RUNNING)
        self._lines = 0
        output, error = await self._attempt(turn, record)
        if is_secret_name(turn.id) and turn.module in _PROCESSES:
            given = output["result"] if turn.module == "shell" and output else output
            self._secrets.notice(Secret(given))
        self._secrets.notice(output)
        turn.output = output = reveal(output)
        if error is None or output is not None:
            record.attributes = {"output": self._keep(record, "output", output)}
        if error is None:
            if turn.debug:
                self._say(
                    record, json.dumps(record.attributes["output"], indent=2, ensure_ascii=False)
                )
            return run.mark(record, RAN)
        if isinstance(error, CutShort) and run.failure:
            run.mark(record, "RUN_FAILED", run.failure.reason)
        else:
            known = isinstance(error, Refused | TaskFailed)
            run.fail(record, "RUN", _storable(str(error)) if known else error)
        record.cut_short = isinstance(error, CutShort)
        return None

    async def _attempt(self, turn: Turn, record: Record) -> tuple[Value, Exception | None]:
        run, say = self._run, partial(self._say, record)
        host, folder = self._host, self._manifest.folder
        call = Call(turn, folder, host, self._secrets, lambda: run.stopped, say, self._inherited)
        call.check_files, call.watchdog = self._guard.check, self._watchdog
        try:
            if turn.module in _PROCESSES:
                return await _PROCESSES[turn.module](call, run.commit), None
            await run.commit()
            call.watch()()
            loop = asyncio.get_running_loop()

            def say_from_thread(text: str) -> None:
                loop.call_soon_threadsafe(say, text)

            call.say = say_from_thread
            return await loop.run_in_executor(None, self._modules.run, call), None
        except Exception as error:
            return error.output if isinstance(error, TaskFailed) else None, error

    def _say(self, record: Record, text: str) -> None:
        if self._lines > limits.TASK_EVENT_LINES:
            return
        for line in self._secrets.scrub(text).splitlines():
            self._lines += 1
            if self._lines > limits.TASK_EVENT_LINES:
                line = f"… only {limits.TASK_EVENT_LINES:,} lines are shown here; describe the task"
            record.reason = _storable(line[: limits.TASK_EVENT_CHARACTERS])
            if line.strip():
                self._run.writer.event(record.path, _RUNNING, record.reason)
            if self._lines > limits.TASK_EVENT_LINES:
                break
        self._run.writer.put(record)
