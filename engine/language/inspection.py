"""What can be learnt from expressions before anything exists: their faults and their references."""

from collections.abc import Iterable, Sequence

from ..model.errors import InvalidInput, Problem
from ..model.time_limit import OutOfTime
from ..model.values import Unknown, Value, reveal
from .calls import FunctionCall
from .context import StackContext, Undecided, UnknownContext
from .evaluator import Evaluator, TemplateNames
from .function_arguments import FunctionError, UnknownArgument


class BeforeCreationContext(UnknownContext):
    """The stack's own facts, with every resource unknown."""

    def __init__(self, context: StackContext) -> None:
        self.stack_name = context.stack_name
        self.stack_id = context.stack_id
        self.project_id = context.project_id
        self.region = context.region


class HeatValidationContext(BeforeCreationContext):
    """Heat has no unknowns: until a resource exists its attributes are null."""

    def reference(self, resource: str) -> Value:
        return resource

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        return None

    def attributes(self, resource: str) -> Value:
        return None


class CallInspector:
    """A walk over the calls that count, leaving out the branch that an `if` does not take.

    The calls of a resource that is switched off only have to be well formed. Those of one that
    exists are also `checked`, and the resources that they name are `resolved`.
    """

    def __init__(self, scope: Evaluator, checked: bool = False, resolved: bool = False) -> None:
        self._scope = scope
        self._checked = checked
        self._resolved = resolved
        self.problems: list[Problem] = []
        self.resources: dict[str, None] = {}
        # The keys of each call that names a resource.
        self.places: list[tuple[object, ...]] = []
        self.attribute_calls: list[FunctionCall] = []
        self.file_calls: list[FunctionCall] = []
        self.computes = False

    def walk(self, calls: Iterable[FunctionCall]) -> "CallInspector":
        for call in calls:
            try:
                self._visit(call)
            except OutOfTime as error:
                raise error.with_location(call.location) from None
            except FunctionError as fault:
                self.problems.append(call.problem(fault.text()))
            except InvalidInput as error:
                self.problems += error.problems
        return self

    def _visit(self, call: FunctionCall) -> None:
        self.walk(call.inner)
        if call.malformed:
            raise FunctionError(call.malformed)
        if call.branches:
            self._visit_branches(call, call.branches)
        elif call.function.run:
            self.computes = True
            if self._checked and call.function.check:
                call.function.check(call.args)
        elif call.function.kind == "file":
            self.file_calls.append(call)
        elif self._resolved and self._scope.refers_to_resource(call):
            self._record_reference(call)

    def _visit_branches(self, call: FunctionCall, branches: list[list[FunctionCall]]) -> None:
        self.walk(branches[0])
        holds = reveal(self._scope.evaluate_condition(self._scope.evaluate(call.args[0])))
        if not isinstance(holds, Unknown):
            for taken in branches[1:2] if holds else branches[2:]:
                self.walk(taken)
            return
        # Either may be taken: wait for what both need, and blame neither yet.
        either = CallInspector(self._scope, resolved=self._resolved)
        for branch in branches[1:]:
            self.resources |= either.walk(branch).resources
        self.places += either.places

    def _record_reference(self, call: FunctionCall) -> None:
        is_attribute = call.function.kind == "attribute"
        in_output = call.keys[0] in ("outputs", "Outputs")
        if in_output and not is_attribute:
            # Heat lets such an output fail on a complete stack.
            return
        try:
            name, _ = self._scope.referenced_resource(call)
        except UnknownArgument as waiting:
            if in_output:
                return
            raise Undecided(waiting.unknown, call.location) from None
        self.resources[name] = None
        self.places.append(call.keys)
        if is_attribute:
            self.attribute_calls.append(call)


def null_attribute_problems(
    names: TemplateNames, context: StackContext, properties: Value
) -> list[Problem]:
    """Faults that Heat meets only because it evaluates properties before their inputs exist."""
    _, on_null = Evaluator(names, HeatValidationContext(context)).evaluate_members(properties)
    if (
        not on_null
        or Evaluator(names, BeforeCreationContext(context)).evaluate_members(properties)[1]
    ):
        return []
    note = " (attributes are null when a template is checked; the function must allow for that)"
    return [p.location.problem(p.message + note) for error in on_null for p in error.problems]
