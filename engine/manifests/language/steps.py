"""Walks a manifest's tasks in order, rendering each only when it is reached.

A preview and a run take the same walk. The run sets each call's `output` before it asks for the
next step, and the preview leaves it unknown.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import quote

from ...model import limits
from ...model.errors import InvalidInput, Location, Problem
from ...model.records import child_path
from ...model.time_limit import refund_member_time
from ...model.values import Unknown, Value
from . import specs
from .loading import Manifest, TaskDefinition, too_many_tasks
from .pieces import InsertedValue, Piece, inline_raw_values
from .scope import ManifestScope, TaskNotRun, TemplatedMap, TemplatedText, as_written, join_pieces
from .secrets import ManifestSecrets
from .shell_scripts import ShellScript, build_script

_LONE_REFERENCE = re.compile(r"\$\{\{((?!\}\}).)*\}\}", re.DOTALL)


@dataclass(slots=True)
class TaskStep:
    """One step through a manifest. Its `kind` says what it is:

    - `call` or `skip`: a rendered task to run or to skip.
    - `open` or `close`: the start or the end of a loop or a group.
    - `defer`: a loop over a list that is not known yet.
    - `error`: a task that cannot be rendered. Only a preview goes on after it.
    """

    kind: Literal["call", "skip", "open", "close", "defer", "error"]
    path: str
    # The task's `uses`, or `loop` or `group`.
    label: str
    location: Location
    # The path of the sibling before it.
    after: str | None
    certain: bool = True
    name: str = ""
    condition: str = ""
    id: str = ""
    debug: bool = False
    module: str = ""
    uses: str = field(default="", repr=False)
    spec: Value = field(default_factory=dict, repr=False)
    script: ShellScript | None = None
    # The script before any value is put in.
    source: str = field(default="", repr=False)
    # The manifest's `env`, for a task that starts a process.
    environment: dict[str, str] = field(default_factory=dict, repr=False)
    # The output of the last task that had this id.
    earlier_output: Value = field(default=None, repr=False)
    output: Value = field(default=Unknown(), repr=False)
    problems: Sequence[Problem] = ()
    # For `defer`: the calls that one item would lead to.
    calls: "Sequence[TaskStep]" = field(default=(), repr=False)

    @property
    def container(self) -> bool:
        return self.label in ("loop", "group")

    def module_calls(self) -> "Sequence[TaskStep]":
        """Return this step if it is a call, or the calls of a loop whose items are unknown."""
        return [self] if self.kind == "call" else self.calls


class TaskWalker:
    """Iterates over a manifest's steps, keeping the scope that later tasks are rendered in."""

    def __init__(
        self, manifest: Manifest, host: Mapping[str, str], secrets: ManifestSecrets
    ) -> None:
        self.scope = ManifestScope(manifest.variables, manifest.environment, host, secrets)
        self._manifest = manifest
        self._count = 0
        secrets.collect([manifest.variables, manifest.environment])

    def __iter__(self) -> Iterator[TaskStep]:
        """Yield the steps. Raises InvalidInput past the limit on the number of tasks."""
        return self._walk_tasks(self._manifest.tasks, "", True)

    def _count_tasks(self, count: int, at: Location) -> None:
        self._count += count
        if self._count > limits.TOTAL_TASKS:
            raise InvalidInput(too_many_tasks(at))

    def _walk_tasks(
        self, tasks: list[TaskDefinition], parent: str, certain: bool
    ) -> Iterator[TaskStep]:
        after = None
        for task in tasks:
            self._count_tasks(1, task.location)
            path = child_path(parent, task.key)
            step = TaskStep("call", path, _task_label(task), task.location, after, certain)
            self.scope.roots["self"] = TemplatedMap({"name": task.key, "id": None} | task.fields)
            self.scope.roots.pop("item", None)
            walk = self._walk_loop if "loop" in task.fields else self._walk_task
            yield from walk(task, step)
            after = path

    def _walk_loop(self, task: TaskDefinition, step: TaskStep) -> Iterator[TaskStep]:
        scope, whole = self.scope, replace(step, kind="open", label="loop")
        try:
            items = scope.render(task.fields["loop"])
            if not isinstance(items, list | Unknown | None):
                raise InvalidInput(task.locate("loop").problem("'loop' must come to a list"))
            if isinstance(items, list) and len(items) > limits.LOOP_ITEMS:
                message = f"the loop is over the limit of {limits.LOOP_ITEMS:,} items"
                raise InvalidInput(task.locate("loop").problem(message))
        except InvalidInput as error:
            yield self._error_step(task, whole, error)
            return
        id, own = as_written(task.fields.get("id")), scope.roots["self"]
        results: list[Value] = []
        if isinstance(items, Unknown):
            # One round with an unknown item finds the errors that any item would meet.
            scope.roots["item"] = items
            rounds = list(self._walk_task(task, replace(step, certain=False)))
            problems = [problem for one in rounds for problem in one.problems]
            calls = [call for one in rounds for call in one.module_calls()]
            yield replace(whole, kind="defer", problems=problems, calls=calls)
            return
        self._count_tasks(len(items or []), task.location)
        scope.secrets.collect(items)
        yield whole
        for index, item in enumerate(items or []):
            scope.roots |= {"self": own, "item": item}
            after = f"{step.path}/{index - 1}" if index else None
            member = replace(step, path=f"{step.path}/{index}", after=after)
            yield from self._walk_task(task, member, results)
            refund_member_time()
        if id and not (results or task.members or isinstance(task.fields["id"], TemplatedText)):
            scope.tasks.setdefault(str(id), results)
        yield replace(whole, kind="close")

    def _walk_task(
        self, task: TaskDefinition, step: TaskStep, results: list[Value] | None = None
    ) -> Iterator[TaskStep]:
        scope = self.scope
        try:
            variables = scope.render(task.fields.get("var") or {})
            scope.secrets.collect(variables)
            if isinstance(variables, dict):
                scope.variables |= (
                    variables if step.certain else dict.fromkeys(variables, Unknown())
                )
            step.condition = str(as_written(task.fields.get("if", "")))
            verdict = self._evaluate_if(task)
            step.certain &= not isinstance(verdict, Unknown)
            step.name = self._render_name(task)
            if verdict and not task.members:
                self._render_call(task, step)
        except InvalidInput as error:
            yield self._error_step(task, step, error)
            return
        if not verdict:
            yield replace(step, kind="skip")
        elif task.members:
            yield replace(step, kind="open")
            yield from self._walk_tasks(task.members, step.path, step.certain)
            yield replace(step, kind="close")
        else:
            yield step
            self._store_result(step, results)

    def _store_result(self, step: TaskStep, results: list[Value] | None) -> None:
        """Make a task's result readable as `tasks.ID`. In a loop, it is added to `results`."""
        if not step.id:
            return
        result = {"name": step.name or step.id, "id": step.id, "uses": step.uses}
        result |= {"state": "COMPLETE", "spec": step.spec, "output": step.output}
        if results is not None:
            results.append(result if step.certain else Unknown())
        sure = step.certain and not (results and Unknown in map(type, results[:1]))
        if results and not sure:
            results[0] = Unknown()  # The indexes of later results are unknown too.
        self.scope.tasks[step.id] = (results or result) if sure else Unknown()

    def _error_step(self, task: TaskDefinition, step: TaskStep, error: InvalidInput) -> TaskStep:
        """Return the step for a task that cannot be rendered.

        All that the task would have set becomes unknown, so that one error is reported once.
        """
        self.scope.tasks[str(as_written(task.fields.get("id")))] = Unknown()
        self.scope.variables |= dict.fromkeys(as_written(task.fields.get("var") or {}), Unknown())
        for member in task.members or ():
            self._error_step(member, step, error)
        return replace(step, kind="error", problems=error.problems)

    def _evaluate_if(self, task: TaskDefinition) -> bool | Unknown:
        condition = task.fields.get("if", True)
        if isinstance(condition, bool):
            return condition
        if not isinstance(condition, str | TemplatedText):
            raise InvalidInput(task.locate("if").problem("'if' must be true, false or a condition"))
        from .conditions import evaluate_condition

        pieces = self._render_pieces(condition)
        with self.scope.evaluating(TemplatedText("", task.locate("if"))):
            return evaluate_condition(pieces, self.scope)

    def _render_pieces(self, text: Value) -> list[Piece]:
        return self.scope.render_pieces(text) if isinstance(text, TemplatedText) else [text]

    def _render_name(self, task: TaskDefinition) -> str:
        """Return a task's rendered name, or the name as written if that fails.

        A failure is only a warning, since the name of a skipped task may refer to anything.
        """
        name = task.fields.get("name") or ""
        try:
            rendered = self.scope.render(name)
        except InvalidInput as error:
            self.scope.warnings += error.problems
            rendered = Unknown()
        return str(as_written(name) if isinstance(rendered, Unknown) else rendered)

    def _render_call(self, task: TaskDefinition, step: TaskStep) -> None:
        """Render a task's id, spec, module and script into `step`. Raises InvalidInput."""
        scope, fields = self.scope, task.fields
        id = scope.render(fields.get("id") or "")
        step.id = "" if isinstance(id, Unknown) else str(id)
        step.debug = scope.render(fields.get("debug")) is True
        earlier = scope.tasks.get(step.id)
        step.earlier_output = earlier.get("output") if isinstance(earlier, dict) else None
        step.spec = spec = scope.render(fields.get("spec") or {})
        scope.secrets.collect(spec)
        uses = _build_uses(self._render_pieces(fields["uses"]))
        if isinstance(uses, Unknown):
            return
        with scope.evaluating(TemplatedText("", task.locate("uses"))):
            step.uses, step.module = uses, specs.module_name(uses)
        scope.secrets.collect(uses)
        if isinstance(spec, Unknown):
            return
        at = task.locate("spec")
        if not isinstance(spec, dict):
            raise InvalidInput(at.problem("'spec' must be a map"))
        step.spec = spec = dict(spec)
        specs.convert_text_values(step.module, spec)
        if errors := list(specs.spec_errors(step.module, spec)):
            raise InvalidInput(map(at.problem, errors))
        scope.warnings += map(at.problem, specs.unused_key_warnings(step.module, spec))
        if step.module in ("shell", "python"):
            step.environment = dict(self._render_environment())
            scope.secrets.collect(step.environment)
        if step.module == "shell":
            self._render_script(fields["spec"], step, at)

    def _render_environment(self) -> Iterator[tuple[str, str]]:
        for name, value in self._manifest.environment.items():
            # A variable that comes from a task is set only once that task has run.
            with suppress(TaskNotRun):
                yield name, str(self.scope.render(value))

    def _render_script(self, spec: Value, step: TaskStep, at: Location) -> None:
        run = spec.get("run") if isinstance(spec, dict) else None
        if run is None:
            raise InvalidInput(at.problem("a script must be written under 'run', not be a value"))
        # Reuse the pieces of the text that is shown, if it has any: a second rendering could
        # differ.
        rendered = step.spec["run"]
        lone = isinstance(run, TemplatedText) and _LONE_REFERENCE.fullmatch(run.source)
        pieces = (not lone and getattr(rendered, "pieces", None)) or self._render_pieces(run)
        at = run.location if isinstance(run, TemplatedText) else at
        with self.scope.evaluating(TemplatedText("", at)):
            step.script, step.source = build_script(pieces), as_written(run)


def _task_label(task: TaskDefinition) -> str:
    if task.members:
        return "group"
    uses: str = as_written(task.fields["uses"])
    # An address may carry a password or a key.
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", uses)


def _build_uses(pieces: Sequence[Piece]) -> str | Unknown:
    """Join the pieces of a `uses`. After a URL's host, each value is percent-encoded."""
    if isinstance(join_pieces(pieces), Unknown):
        return Unknown()
    text = ""
    for piece in inline_raw_values(pieces):
        if not isinstance(piece, InsertedValue):
            text += piece
        elif not re.match(r"https?://[^/?]*[/?]", text):
            text += str(piece.value)
        else:
            step = quote(str(piece.value), safe="", errors="replace")
            text += step if step.strip(".") else step.replace(".", "%2E")
    return text
