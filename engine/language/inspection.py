"""What can be learnt from expressions before anything exists: their faults and their references."""

from collections.abc import Iterable, Sequence

from ..model.errors import InvalidInput, Problem
from ..model.time_limit import OutOfTime
from ..model.values import Unknown, Value, reveal
from .arguments import Fault, Waiting
from .calls import Call
from .context import Context, Undecided, UnknownContext
from .scope import Names, Scope


class BeforeCreation(UnknownContext):
    """The stack's own facts, with every resource unknown."""

    def __init__(self, context: Context) -> None:
        self.stack_name = context.stack_name
        self.stack_id = context.stack_id
        self.project_id = context.project_id
        self.region = context.region


class AsHeatValidates(BeforeCreation):
    """Heat has no unknowns: until a resource exists its attributes are null."""

    def reference(self, resource: str) -> Value:
        return resource

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        return None

    def attributes(self, resource: str) -> Value:
        return None


class Inspection:
    """A walk over the calls that count, leaving out the branch that an `if` does not take.

    The calls of a resource that is switched off only have to be well formed. Those of one that
    exists are also `checked`, and the resources that they name are `resolved`.
    """

    def __init__(self, scope: Scope, checked: bool = False, resolved: bool = False) -> None:
        self._scope = scope
        self._checked = checked
        self._resolved = resolved
        self.problems: list[Problem] = []
        self.resources: dict[str, None] = {}
        # The keys of each call that names a resource.
        self.places: list[tuple[object, ...]] = []
        self.attribute_calls: list[Call] = []
        self.file_calls: list[Call] = []
        self.computes = False

    def walk(self, calls: Iterable[Call]) -> "Inspection":
        for call in calls:
            try:
                self._visit(call)
            except OutOfTime as error:
                raise error.at(call.location) from None
            except Fault as fault:
                self.problems.append(call.problem(fault.text()))
            except InvalidInput as error:
                self.problems += error.problems
        return self

    def _visit(self, call: Call) -> None:
        self.walk(call.inner)
        if call.malformed:
            raise Fault(call.malformed)
        if call.branches:
            self._choose(call, call.branches)
        elif call.function.run:
            self.computes = True
            if self._checked and call.function.check:
                call.function.check(call.args)
        elif call.function.kind == "file":
            self.file_calls.append(call)
        elif self._resolved and self._scope.refers_to_resource(call):
            self._refer(call)

    def _choose(self, call: Call, branches: list[list[Call]]) -> None:
        self.walk(branches[0])
        holds = reveal(self._scope.holds(self._scope.evaluate(call.args[0])))
        if not isinstance(holds, Unknown):
            for taken in branches[1:2] if holds else branches[2:]:
                self.walk(taken)
            return
        # Either may be taken: wait for what both need, and blame neither yet.
        either = Inspection(self._scope, resolved=self._resolved)
        for branch in branches[1:]:
            self.resources |= either.walk(branch).resources
        self.places += either.places

    def _refer(self, call: Call) -> None:
        is_attribute = call.function.kind == "attribute"
        in_output = call.keys[0] in ("outputs", "Outputs")
        if in_output and not is_attribute:
            # Heat lets such an output fail on a complete stack.
            return
        try:
            name, _ = self._scope.resource_named(call)
        except Waiting as waiting:
            if in_output:
                return
            raise Undecided(waiting.unknown, call.location) from None
        self.resources[name] = None
        self.places.append(call.keys)
        if is_attribute:
            self.attribute_calls.append(call)


def failures_on_null(names: Names, context: Context, properties: Value) -> list[Problem]:
    """Faults that Heat meets only because it evaluates properties before their inputs exist."""
    _, on_null = Scope(names, AsHeatValidates(context)).members(properties)
    if not on_null or Scope(names, BeforeCreation(context)).members(properties)[1]:
        return []
    note = " (attributes are null when a template is checked; the function must allow for that)"
    return [p.location.problem(p.message + note) for error in on_null for p in error.problems]
