"""Finds the errors and the resource references in expressions, before any resource exists."""

from collections.abc import Iterable, Sequence

from ..model.errors import InvalidInput, Problem
from ..model.time_limit import OutOfTime
from ..model.values import Unknown, Value, reveal
from .calls import FunctionCall
from .context import StackContext, Undecided, UnknownContext
from .evaluator import Evaluator, TemplateNames
from .function_arguments import FunctionError, UnknownArgument


class BeforeCreationContext(UnknownContext):
    """A context with a stack's real name, id and region, in which every resource is unknown."""

    def __init__(self, context: StackContext) -> None:
        self.stack_name = context.stack_name
        self.stack_id = context.stack_id
        self.project_id = context.project_id
        self.region = context.region


class HeatValidationContext(BeforeCreationContext):
    """A context that answers as Heat does while it validates: every attribute is null."""

    def reference(self, resource: str) -> Value:
        return resource

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        return None

    def attributes(self, resource: str) -> Value:
        return None


class CallInspector:
    """Walks function calls, and collects their errors and the resources that they name.

    The branch that an `if` does not take is skipped. By default, calls only have to be well formed,
    as in a resource whose condition is false. With `checked`, each function's `check` runs too.
    With `resolved`, the resources that the calls name are looked up.
    """

    def __init__(self, evaluator: Evaluator, checked: bool = False, resolved: bool = False) -> None:
        self._evaluator = evaluator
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
            except FunctionError as error:
                self.problems.append(call.problem(error.text()))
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
        elif self._resolved and self._evaluator.refers_to_resource(call):
            self._record_reference(call)

    def _visit_branches(self, call: FunctionCall, branches: list[list[FunctionCall]]) -> None:
        self.walk(branches[0])
        holds = reveal(self._evaluator.evaluate_condition(self._evaluator.evaluate(call.args[0])))
        if not isinstance(holds, Unknown):
            for taken in branches[1:2] if holds else branches[2:]:
                self.walk(taken)
            return
        # Either branch may be taken: depend on what both need, and report errors in neither yet.
        either = CallInspector(self._evaluator, resolved=self._resolved)
        for branch in branches[1:]:
            self.resources |= either.walk(branch).resources
        self.places += either.places

    def _record_reference(self, call: FunctionCall) -> None:
        is_attribute = call.function.kind == "attribute"
        in_output = call.keys[0] in ("outputs", "Outputs")
        if in_output and not is_attribute:
            # Heat does not check this reference. If it is wrong, the stack completes and only the
            # output fails.
            return
        try:
            name, _ = self._evaluator.referenced_resource(call)
        except UnknownArgument as error:
            if in_output:
                return
            raise Undecided(error.unknown, call.location) from None
        self.resources[name] = None
        self.places.append(call.keys)
        if is_attribute:
            self.attribute_calls.append(call)


def null_attribute_problems(
    names: TemplateNames, context: StackContext, properties: Value
) -> list[Problem]:
    """Return the errors that occur in properties only because attributes are null.

    Heat meets these, since it evaluates properties before the resources that they read exist.
    """
    _, on_null = Evaluator(names, HeatValidationContext(context)).evaluate_members(properties)
    if not on_null:
        return []
    if Evaluator(names, BeforeCreationContext(context)).evaluate_members(properties)[1]:
        return []
    note = " (attributes are null when a template is checked; the function must allow for that)"
    return [p.location.problem(p.message + note) for error in on_null for p in error.problems]
