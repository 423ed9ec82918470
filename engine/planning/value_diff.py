"""How an update changes what a stack stores beside its resources: parameters and outputs."""

from collections.abc import Collection, Mapping

from ..model.errors import InvalidInput
from ..model.plan import Diff
from ..model.values import Unknown, Value, has_unknown, reveal
from .decision import compare, masked_diff
from .scopes import ResourceScope


def _changed_names(before: Mapping[str, Value], after: Mapping[str, Value]) -> list[str]:
    return [
        name
        for name in {**after, **before}
        if name not in before
        or name not in after
        or compare(reveal(before[name]), reveal(after[name]))
    ]


def parameter_diff(before: Mapping[str, Value], after: Mapping[str, Value]) -> tuple[Diff, ...]:
    return masked_diff(dict(before), dict(after), _changed_names(before, after))


def _outputs(root: ResourceScope) -> dict[str, Value]:
    assert root.instance
    values: dict[str, Value] = {}
    for name in root.instance.outputs:
        try:
            values[name] = root.output(name)
        except InvalidInput:
            values[name] = None  # The plan warns of it.
    return values


def output_diff(
    before: Mapping[str, Value],
    root: ResourceScope,
    scopes: Collection[ResourceScope],
    edited: bool,
) -> tuple[Diff, ...]:
    """It forgets the scopes' attributes, so it comes last."""
    names = _changed_names(before, _outputs(root))
    if not names:
        return ()
    # An apply ends by reading attributes from the cloud again, so the recorded ones may not hold.
    for scope in scopes:
        scope.outputs.clear()
        for node in scope.nodes.values():
            if node.kind and not node.kind.pure and not node.container:
                node.attributes = dict.fromkeys(node.attributes, Unknown(node.path))
    after = _outputs(root)
    names = [name for name in names if edited or not has_unknown(after.get(name))]
    return masked_diff(dict(before), after, names)
