"""A manifest's tasks in order, each rendered when its turn comes.

A preview and a run take the same walk. The run gives each call's output back; the preview leaves
it unknown.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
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
from .scope import ManifestScope, TemplatedText, as_written, join_pieces, templated_map
from .secrets import ManifestSecrets
from .shell_scripts import ShellScript, build_script


@dataclass(slots=True)
class TaskStep:
    """`open` and `close` stand around the members of a loop or a group.

    `defer` is a loop over a list that is not known yet. After a `fault`, only a preview goes on.
    """

    kind: Literal["call", "skip", "open", "close", "defer", "fault"]
    path: str
    # What it uses, or `loop` or `group`.
    label: str
    location: Location
    # The sibling before it.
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
        """The call itself, or those of a loop whose items are not known yet."""
        return [self] if self.kind == "call" else self.calls


class TaskWalker:
    def __init__(
        self, manifest: Manifest, host: Mapping[str, str], secrets: ManifestSecrets
    ) -> None:
        self.scope = ManifestScope(manifest.variables, manifest.environment, host, secrets)
        self._manifest = manifest
        self._count = 0
        secrets.collect([manifest.variables, manifest.environment])

    def __iter__(self) -> Iterator[TaskStep]:
        """Raises InvalidInput past the limit on tasks."""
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
            turn = TaskStep(
                "call",
                child_path(parent, task.key),
                _task_label(task),
                task.location,
                after,
                certain,
            )
            self.scope.roots["self"] = templated_map({"name": task.key, "id": None} | task.fields)
            self.scope.roots.pop("item", None)
            yield from (
                self._walk_loop(task, turn)
                if "loop" in task.fields
                else self._walk_task(task, turn)
            )
            after = turn.path

    def _walk_loop(self, task: TaskDefinition, turn: TaskStep) -> Iterator[TaskStep]:
        scope, whole = self.scope, replace(turn, kind="open", label="loop")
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
            # One round with an unknown item finds the faults that any item would meet.
            scope.roots["item"] = items
            rounds = list(self._walk_task(task, replace(turn, certain=False)))
            problems = [problem for one in rounds for problem in one.problems]
            calls = [call for one in rounds for call in one.module_calls()]
            yield replace(whole, kind="defer", problems=problems, calls=calls)
            return
        self._count_tasks(len(items or []), task.location)
        scope.secrets.collect(items)
        yield whole
        for index, item in enumerate(items or []):
            scope.roots |= {"self": own, "item": item}
            after = f"{turn.path}/{index - 1}" if index else None
            member = replace(turn, path=f"{turn.path}/{index}", after=after)
            yield from self._walk_task(task, member, results)
            refund_member_time()
        if (
            id
            and not results
            and not task.members
            and not isinstance(task.fields["id"], TemplatedText)
        ):
            scope.tasks.setdefault(str(id), results)
        yield replace(whole, kind="close")

    def _walk_task(
        self, task: TaskDefinition, turn: TaskStep, results: list[Value] | None = None
    ) -> Iterator[TaskStep]:
        scope = self.scope
        try:
            variables = scope.render(task.fields.get("var") or {})
            scope.secrets.collect(variables)
            if isinstance(variables, dict):
                scope.variables |= (
                    variables if turn.certain else dict.fromkeys(variables, Unknown())
                )
            turn.condition = str(as_written(task.fields.get("if", "")))
            verdict = self._evaluate_if(task)
            turn.certain &= not isinstance(verdict, Unknown)
            turn.name = self._render_name(task)
            if verdict and not task.members:
                self._render_call(task, turn)
        except InvalidInput as error:
            yield self._error_step(task, turn, error)
            return
        if not verdict:
            yield replace(turn, kind="skip")
        elif task.members:
            yield replace(turn, kind="open")
            yield from self._walk_tasks(task.members, turn.path, turn.certain)
            yield replace(turn, kind="close")
        else:
            yield turn
            self._store_result(turn, results)

    def _store_result(self, turn: TaskStep, results: list[Value] | None) -> None:
        if not turn.id:
            return
        result = {"name": turn.name or turn.id, "id": turn.id, "uses": turn.uses}
        result |= {"state": "COMPLETE", "spec": turn.spec, "output": turn.output}
        if results is not None:
            results.append(result if turn.certain else Unknown())
        sure = turn.certain and not (results and Unknown in map(type, results[:1]))
        if results and not sure:
            results[0] = Unknown()  # Which place each later result takes is not known either.
        self.scope.tasks[turn.id] = (results or result) if sure else Unknown()

    def _error_step(self, task: TaskDefinition, turn: TaskStep, error: InvalidInput) -> TaskStep:
        """What it would have set is unknown, so that one fault is reported once."""
        self.scope.tasks[str(as_written(task.fields.get("id")))] = Unknown()
        self.scope.variables |= dict.fromkeys(as_written(task.fields.get("var") or {}), Unknown())
        for member in task.members or ():
            self._error_step(member, turn, error)
        return replace(turn, kind="fault", problems=error.problems)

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
        """A label is no reason to stop: that of a skipped task may refer to anything."""
        name = task.fields.get("name") or ""
        try:
            rendered = self.scope.render(name)
        except InvalidInput as error:
            self.scope.warnings += error.problems
            rendered = Unknown()
        return str(as_written(name) if isinstance(rendered, Unknown) else rendered)

    def _render_call(self, task: TaskDefinition, turn: TaskStep) -> None:
        scope, fields = self.scope, task.fields
        id = scope.render(fields.get("id") or "")
        turn.id = "" if isinstance(id, Unknown) else str(id)
        turn.debug = scope.render(fields.get("debug")) is True
        earlier = scope.tasks.get(turn.id)
        turn.earlier_output = earlier.get("output") if isinstance(earlier, dict) else None
        turn.spec = spec = scope.render(fields.get("spec") or {})
        scope.secrets.collect(spec)
        uses = _build_uses(self._render_pieces(fields["uses"]))
        if isinstance(uses, Unknown):
            return
        with scope.evaluating(TemplatedText("", task.locate("uses"))):
            turn.uses, turn.module = uses, specs.module_name(uses)
        scope.secrets.collect(uses)
        if isinstance(spec, Unknown):
            return
        at = task.locate("spec")
        if not isinstance(spec, dict):
            raise InvalidInput(at.problem("'spec' must be a map"))
        turn.spec = spec = dict(spec)
        specs.convert_text_values(turn.module, spec)
        if faults := list(specs.spec_errors(turn.module, spec)):
            raise InvalidInput(map(at.problem, faults))
        scope.warnings += map(at.problem, specs.unused_key_warnings(turn.module, spec))
        if turn.module in ("shell", "python"):
            turn.environment = dict(self._render_environment())
            scope.secrets.collect(turn.environment)
        if turn.module == "shell":
            self._render_script(fields["spec"], turn, at)

    def _render_environment(self) -> Iterator[tuple[str, str]]:
        for name, value in self._manifest.environment.items():
            try:
                yield name, str(self.scope.render(value))
            except InvalidInput as error:
                # One that comes from a task is set only once that task has run.
                if not re.match(r"tasks\.[^.]* is not defined", error.problems[0].message):
                    raise

    def _render_script(self, spec: Value, turn: TaskStep, at: Location) -> None:
        run = spec.get("run") if isinstance(spec, dict) else None
        if run is None:
            raise InvalidInput(at.problem("a script must be written under 'run', not be a value"))
        # The pieces of the text that is shown, if it kept them: a second rendering could differ.
        rendered = turn.spec["run"]
        lone = isinstance(run, TemplatedText) and re.fullmatch(
            r"\$\{\{((?!\}\}).)*\}\}", run.source, re.S
        )
        pieces = (not lone and getattr(rendered, "pieces", None)) or self._render_pieces(run)
        with self.scope.evaluating(
            TemplatedText("", run.location if isinstance(run, TemplatedText) else at)
        ):
            turn.script, turn.source = build_script(pieces), as_written(run)


def _task_label(task: TaskDefinition) -> str:
    if task.members:
        return "group"
    uses: str = as_written(task.fields["uses"])
    # An address may carry a password or a key.
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", uses)


def _build_uses(pieces: Sequence[Piece]) -> str | Unknown:
    """Past a web address's host, a value is one step of the path, or one parameter."""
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
