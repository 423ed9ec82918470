"""Looks ahead at the members of a deferred container, to find the steps that would race."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field

from ..model.errors import InvalidInput
from ..model.values import reveal
from ..resources.containers import PriorExpansion
from ..resources.contract import Properties
from ..resources.interactions import Turn
from .context import CloudPlanContext
from .resource_checks import ResourceInputs
from .scopes import Node, ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree

# Takes a container's path and its properties, and returns what it held before.
FindEarlier = Callable[[str, Properties], PriorExpansion | None]


@dataclass(slots=True)
class MemberOutline:
    """What a container holds at any depth, evaluated as if none of it existed yet."""

    scopes: list[ResourceScope] = field(default_factory=list)
    # The members that act on the cloud, each with its revealed properties.
    resources: list[tuple[Node, Properties]] = field(default_factory=list)
    # The paths of the containers whose members cannot be known yet.
    unopened: list[str] = field(default_factory=list)

    @property
    def may_await_signal(self) -> bool:
        return bool(self.unopened) or any(n.kind and n.kind.only_waits for n, _ in self.resources)

    def turns(self, context: CloudPlanContext) -> Iterator[tuple[str, Turn]]:
        """Yield each member's path with each of its turns. It may block."""
        for node, properties in self.resources:
            assert node.kind
            there = context.at(node.scope.site)
            there.add_planned(node, properties, made=False)
            yield from ((node.path, turn) for turn in node.kind.turns(properties, there))


def outline_members(
    tree: StackTree, container: Node, given: ResourceInputs, earlier: FindEarlier | None = None
) -> MemberOutline:
    """Return a container's members or, without `earlier`, a sample of them. `tree` is not changed.

    Errors are left for whoever plans or makes the members.
    """
    outline = MemberOutline()

    def add_members(node: Node, inputs: ResourceInputs) -> None:
        before = earlier(node.path, inputs.properties) if earlier else None
        scope = scratch.open_container(node, inputs, before, sample=earlier is None)
        if scope is None:
            outline.unopened.append(node.path)
            return
        outline.scopes.append(scope)
        for member in scope.nodes.values():
            kind = member.kind if member.spec.external_id is None else None
            member.mark_unknown(fresh=True)
            with suppress(InvalidInput):
                if kind and member.container:
                    add_members(member, scratch.evaluate(member))
                elif kind and (kind.only_waits or not kind.pure):
                    outline.resources.append((member, reveal(scratch.evaluate(member).properties)))

    try:
        with tree.scratch_copy() as scratch:
            add_members(copy(container), given)
    except (InvalidInput, TooLarge):
        return MemberOutline(unopened=[container.path])
    return outline
