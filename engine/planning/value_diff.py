"""Shows how an update changes a stack's parameters and outputs."""

from collections.abc import Iterable, Mapping, Sequence

from ..model.changes import Diff
from ..model.plan import Plan
from ..model.values import Unknown, Value, has_unknown, reveal, unknowns_in
from .context import PriorState
from .decision import compare, masked_diff
from .recorded_attributes import affected_paths, confirmed_attributes
from .resource_plan import ResourcePlan
from .scopes import ResourceScope
from .stack_tree import StackTree


def _changed_names(before: Mapping[str, Value], after: Mapping[str, Value]) -> list[str]:
    shared = before.keys() & after.keys()
    same = {name for name in shared if not compare(reveal(before[name]), reveal(after[name]))}
    return [name for name in {**after, **before} if name not in same]


def parameter_diff(before: Mapping[str, Value], after: Mapping[str, Value]) -> tuple[Diff, ...]:
    """Return the masked old and new value of each parameter that was added, changed or removed."""
    return masked_diff(dict(before), dict(after), _changed_names(before, after))


def output_diff(
    plan: Plan,
    prior: PriorState,
    tree: StackTree,
    scopes: Iterable[ResourceScope],
    changing: Sequence[ResourcePlan],
) -> tuple[Diff, ...]:
    """Return the masked old and new value of each output that the update changes.

    An output that is absent counts as one that has no value. An unknown value is listed only if the
    definition was edited, or if it waits for one of the plan's changes. Call this last, because it
    makes attributes in `scopes` unknown.
    """
    root, before = tree.root, prior.outputs
    assert root
    planned = root.evaluate_outputs()[0]
    names = [
        name
        for name in _changed_names(before, planned)
        if before.get(name) is not None or planned.get(name) is not None
    ]
    if not names:
        return ()
    # An apply ends by reading attributes from the cloud again, so a recorded one may not hold.
    acts = prior.edited or plan.changes_something
    confirmed = confirmed_attributes(prior, plan.inputs, tree) if acts else set()
    affected = affected_paths(prior.records, changing, plan.inputs, tree.types) if confirmed else ()
    for scope in scopes:
        for node in (node for node in scope.nodes.values() if node.has_cloud_object):
            path, holds = node.path, node.path not in affected
            node.attributes = {
                name: value if holds and (path, name) in confirmed else Unknown(path)
                for name, value in node.attributes.items()
            }
    after = root.reevaluate_outputs()[0]
    changed = {change.resource for change in plan.changes if change.action != "keep"}

    def is_listed(name: str) -> bool:
        waits = any(unknown.origin in changed for unknown in unknowns_in(planned.get(name)))
        return prior.edited or waits or not has_unknown(after.get(name))

    return masked_diff(dict(before), after, filter(is_listed, names))
