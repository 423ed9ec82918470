"""Previews a manifest's tasks, giving its stack tasks the known outputs of the stacks before them.

Only stack tasks get them. To any other task an output stays unknown, since nothing could stop that
task from doing more than was shown if the output turned out otherwise.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..model.errors import InvalidInput
from ..model.plan import Plan
from ..model.values import Unknown, Value, has_unknown, reveal
from .language.steps import TaskStep
from .modules.context import TaskContext, TaskPreview
from .modules.dispatch import ModuleDispatcher
from .modules.stack import spec_digest

# Given a stack's name, this returns its stored outputs, with their secrets marked.
StoredOutputs = Callable[[str], Mapping[str, Value]]
# The modules that may change a cloud. The name is empty while it is not known.
_MAY_ACT = ("", "stack", "shell", "python", "web", "resource")


def _outputs_after(plan: Plan, stored: StoredOutputs) -> Value:
    """Return the outputs that a stack has after its plan, with those that change unknown."""
    if plan.action != "update":
        return Unknown()
    return {**stored(plan.stack), **{diff.property: Unknown() for diff in plan.outputs}}


def _with_doubts(found: TaskPreview, assumed: bool) -> TaskPreview:
    """Turn a dry run's obstacles into `unknown`, since an earlier task may yet remove them.

    For a stack that is planned from `assumed` outputs, that goes for a lack of capacity too. The
    stack is tried again when its turn comes.
    """
    plan, untried = found.plan, found.before_dry_run
    if not (plan and untried) or (untried.fit.verdict == "no-fit" and not assumed):
        return found
    obstacles = [refusal for refusal in plan.refusals if refusal not in untried.refusals]
    if not obstacles and plan.fit.verdict != "no-fit":
        return found
    reasons = (*obstacles, *plan.fit.reasons, "an earlier task may yet change this")
    fit = replace(plan.fit, verdict="unknown", reasons=reasons)
    return replace(found, plan=replace(plan, fit=fit, refusals=untried.refusals))


class TaskPreviewer:
    """Asks each task's module what it would do."""

    def __init__(
        self,
        modules: ModuleDispatcher,
        context: Callable[[TaskStep], TaskContext],
        stored: StoredOutputs,
        second_walk: Iterable[TaskStep],
    ) -> None:
        """`second_walk` is another walk of the manifest. It is taken only as far as is needed."""
        self._modules, self._context, self._stored = modules, context, stored
        self._walk = self._with_outputs(second_walk)
        self._reached: TaskStep | None = None
        self._previews: dict[str, TaskPreview] = {}
        # By task: the digest of a spec that is known only from the outputs of earlier stacks.
        self.assumed_specs: dict[str, str] = {}

    def preview(self, steps: Sequence[TaskStep], kept: set[str]) -> dict[str, TaskPreview]:
        """Return the previews by path. A stack task's `spec` is filled in where it can be."""
        positions = {step.path: position for position, step in enumerate(steps)}
        first, cloud_changes = True, False
        for step in steps:
            if step.kind == "call" and step.path not in kept:
                waits = step.module == "stack" and has_unknown(step.spec)
                assumed = waits and self._fill_in(step, positions)
                found = self._modules.preview(self._context(step), first)
                if assumed and found.plan:
                    self.assumed_specs[step.path] = spec_digest(step.spec)
                found = _with_doubts(found, assumed) if cloud_changes else found
                self._previews[step.path], first = found, False
                acts = found.plan.changes_something if found.plan else step.module in _MAY_ACT
                cloud_changes |= acts
            elif step.kind == "defer":
                first, cloud_changes = False, True
        return self._previews

    def _fill_in(self, step: TaskStep, positions: Mapping[str, int]) -> bool:
        """Give a step the spec that it has in the second walk, and say whether all was known."""
        # With the outputs, that walk may skip some tasks, and find the members of more loops.
        while not self._reached or positions.get(self._reached.path, -1) < positions[step.path]:
            if not (following := next(self._walk, None)):
                return False
            self._reached = following
        again = self._reached
        if (again.path, again.kind) != (step.path, "call") or has_unknown(again.spec):
            return False
        step.spec = again.spec
        self._modules.record_files(self._context(step))
        return True

    def _with_outputs(self, walk: Iterable[TaskStep]) -> Iterator[TaskStep]:
        """Yield the steps of a walk, and give each planned stack its outputs before going on."""
        with suppress(InvalidInput):  # The run will meet the same limit, and report it.
            for step in walk:
                yield step
                found = self._previews.get(step.path) if step.kind == "call" else None
                if found and found.plan:
                    outputs = _outputs_after(found.plan, self._stored)
                    self._context(step).secrets.collect(outputs)
                    step.output = reveal(outputs)
