"""Enforces the limits on a stack's size, before the stack is expanded wherever that is possible."""

from contextlib import suppress

from ..language.function_arguments import FunctionLimitError, check_size
from ..language.registry import Registry
from ..language.sources import StackSources
from ..model import limits
from ..model.errors import InvalidInput, Location, Problem
from ..model.time_limit import refund_member_time
from ..model.values import Value
from ..resources.containers import ContainerType
from ..resources.registry import TypeRegistry
from .scopes import Node, ResourceScope


class TooLarge(Exception):
    """A stack is over a size limit.

    This ends the walk at once. It is no `InvalidInput`, because those are collected while the walk
    goes on.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class SizeLimiter:
    """Counts a stack's resources and values as the tree grows, and raises an error past a limit.

    With `sampling`, the walk looks at only one member of each group, which then counts for all.
    """

    def __init__(self, sources: StackSources, types: TypeRegistry, sampling: bool) -> None:
        self.resources = 0
        self.budget = sources.budget
        self._minimum = _MinimumCounter(sources, types)
        self._sampling = sampling

    def count_resources(self, scope: ResourceScope, resources: int, alike: bool = False) -> None:
        """Add a new scope's resources to the total, and raise `TooLarge` if it is over the limit.

        `alike` says that they are a group's identical members, which `scope.copies` already counts.
        """
        foreseen = (1 if alike else resources) * scope.copies
        self.resources += foreseen if self._sampling else resources
        if max(self.resources, foreseen) > limits.TOTAL_RESOURCES:
            at = scope.owner.spec.location if scope.owner else Location(scope.file)
            raise TooLarge(at.problem(limits.TOO_MANY))

    def check_nested_minimum(self, scope: ResourceScope) -> None:
        """Raise `TooLarge` if the scope's nested templates are sure to add too many resources."""
        least = self.resources
        for node in scope.nodes.values():
            if node.resolved and node.resolved.template and node.container:
                spec, count = node.spec, self._minimum.count_type
                least += count(spec.type, scope.registry, scope.file, scope.depth)
                if least > limits.TOTAL_RESOURCES:
                    raise TooLarge(spec.location.problem(limits.TOO_MANY))

    def count_values(self, node: Node, inputs: Value) -> None:
        """Count the size of a resource's evaluated inputs against the stack's limit."""
        if node.scope.copies > 1:
            refund_member_time()
        try:
            size = check_size(inputs)
            if self._sampling:
                self.budget.check_room(size, node.scope.copies)
            self.budget.spend(size)
        except FunctionLimitError as excess:
            raise self.budget.exhaust(node.spec.location.problem(excess.text())) from None

    def check_group_size(self, group: Node, member: Value, copies: int) -> None:
        """Raise an error if this many copies of a member's definition would be over the limit."""
        try:
            self.budget.check_room(check_size(member), copies * group.scope.copies)
        except FunctionLimitError as excess:
            raise self.budget.exhaust(group.spec.location.problem(excess.text())) from None


class _MinimumCounter:
    """Finds the least number of resources in a nested template, without evaluating it.

    Whatever depends on a condition, a parameter or a resource's own mapping is left out.
    """

    def __init__(self, sources: StackSources, types: TypeRegistry) -> None:
        self._sources, self._types = sources, types
        self._known: dict[tuple[str, int, tuple[str, ...]], int] = {}
        self._within: set[str] = set()

    def count_type(self, name: str, registry: Registry, named_in: str, depth: int) -> int:
        """Return the least number of resources nested in a resource of the type `name`.

        `depth` is the nesting depth of the scope that the resource is in.
        """
        if depth >= limits.NESTING_DEPTH or registry.resources:
            return 0
        with suppress(InvalidInput):
            resolved = registry.resolve(name, "", named_in)
            # A template that includes itself is left to the limit on depth.
            if (file := resolved.template) and file not in self._within:
                inner = registry.child("", resolved)
                key = (file, depth, tuple(inner.entries))
                if key not in self._known:
                    self._within.add(file)
                    try:
                        self._known[key] = self._count_template(file, inner, depth + 1)
                    finally:
                        self._within.remove(file)
                return self._known[key]
        return 0

    def _count_template(self, file: str, registry: Registry, depth: int) -> int:
        total = 0
        for fields in self._sources.template(file).definitions.values():
            if fields and not fields.keys() & {"condition", "external_id"}:
                name = fields["type"].tree
                total += 1 + self.count_type(name, registry, file, depth)
                if "properties" in fields and name not in registry.entries:
                    match self._identical_members(name, fields["properties"].tree):
                        case int(count), {"type": str(member)} if count > 0:
                            inner = self.count_type(member, registry, file, depth + 1)
                            total += count * (1 + inner)
        return total

    def _identical_members(self, type_name: str, written: Value) -> tuple[int, Value] | None:
        kind = self._types.get(type_name)
        if isinstance(kind, ContainerType) and isinstance(written, dict):
            return kind.identical_members(written)
        return None
