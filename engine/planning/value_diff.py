"""Shows how an update changes a stack's parameters and outputs."""

from collections.abc import Iterable, Mapping

from ..model.plan import Diff
from ..model.values import Unknown, Value, has_unknown, reveal
from .decision import compare, masked_diff
from .scopes import ResourceScope


def _changed_names(before: Mapping[str, Value], after: Mapping[str, Value]) -> list[str]:
    shared = before.keys() & after.keys()
    same = {name for name in shared if not compare(reveal(before[name]), reveal(after[name]))}
    return [name for name in {**after, **before} if name not in same]


def parameter_diff(before: Mapping[str, Value], after: Mapping[str, Value]) -> tuple[Diff, ...]:
    """Return the masked old and new value of each parameter that was added, changed or removed."""
    return masked_diff(dict(before), dict(after), _changed_names(before, after))


def output_diff(
    before: Mapping[str, Value], root: ResourceScope, scopes: Iterable[ResourceScope], edited: bool
) -> tuple[Diff, ...]:
    """Return the masked old and new value of each output that the update changes.

    An output whose new value is unknown is listed only if the definition was `edited`. Call this
    last, because it makes the attributes in `scopes` unknown.
    """
    names = _changed_names(before, root.evaluate_outputs()[0])
    if not names:
        return ()
    # An apply ends by reading attributes from the cloud again, so the recorded ones may not hold.
    for scope in scopes:
        scope.outputs.clear()
        for node in scope.nodes.values():
            if node.has_cloud_object:
                node.attributes = dict.fromkeys(node.attributes, Unknown(node.path))
    after = root.evaluate_outputs()[0]
    names = [name for name in names if edited or not has_unknown(after.get(name))]
    return masked_diff(dict(before), after, names)
