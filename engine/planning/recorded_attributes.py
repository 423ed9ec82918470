"""Finds the recorded attributes that will still hold after an apply.

A resource's attributes are recorded at its own step, but outputs are stored from a reading at the
end of the apply. The two may differ: a volume, for example, is attached after it is created.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..language.context import Undecided
from ..model.errors import InvalidInput
from ..model.plan_inputs import PlanInputs
from ..model.records import Record
from ..model.values import Value, leaves, reveal
from ..resources.registry import TypeRegistry
from .context import PriorState
from .decision import compare
from .record_index import RecordIndex
from .resource_plan import ResourcePlan
from .scopes import ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree

# Each is a resource's path and the name of one of its attributes.
AttributeNames = set[tuple[str, str]]


class _LoggedAttributes(dict[str, Value]):
    """A record's attributes, which adds each one that is read to `reads`."""

    def __init__(self, record: Record, reads: AttributeNames) -> None:
        super().__init__(record.attributes)
        self._path, self._reads = record.path, reads

    def get(self, name: str, default: Value = None, /) -> Value:
        self._reads.add((self._path, name))
        return super().get(name, default)


def confirmed_attributes(prior: PriorState, inputs: PlanInputs, tree: StackTree) -> AttributeNames:
    """Return the attributes whose recorded values give the outputs that the stack has stored.

    `tree` is that of the plan. The outputs are evaluated in the definition that is in force.
    """
    if not (prior.definition and prior.outputs):
        return set()
    old = StackTree(prior.definition, tree.types, prior.name, inputs.stack_id, tree.zones)
    recorded, unscaled = RecordIndex(prior.records, tree.types), replace(inputs, scaling=None)
    reads: AttributeNames = set()

    def fill(scope: ResourceScope) -> Iterator[ResourceScope]:
        yield scope
        for node in scope.nodes.values():
            record = next(iter(recorded.at_path(node.path)), None)
            if not (node.kind and record and record.built):
                continue
            node.set_known(record.id, _LoggedAttributes(record, reads))
            if node.container:
                given = old.evaluate(node)
                earlier = recorded.prior_expansion(record, unscaled, node.path, given.properties)
                if inner := old.open_container(node, given, earlier):
                    yield from fill(inner)

    confirmed, stale = AttributeNames(), AttributeNames()
    try:
        root, template = old.require_root()
        scopes = list(fill(root))
        for name in prior.outputs.keys() & set(template.outputs):
            reads.clear()
            for scope in scopes:
                scope.outputs.clear()
            try:
                differs = bool(compare(reveal(prior.outputs[name]), reveal(root.output(name))))
            except InvalidInput:
                differs = True
            (stale if differs else confirmed).update(reads)
    except (InvalidInput, TooLarge, Undecided):
        return set()
    # `show` has the object's timestamps and counters, which may change at any time.
    return {(path, name) for path, name in confirmed - stale if name != "show"}


def _texts(values: Iterable[Value]) -> set[str]:
    return {leaf for leaf in leaves(reveal(list(values))) if isinstance(leaf, str) and leaf}


def affected_paths(
    records: Sequence[Record],
    changing: Sequence[ResourcePlan],
    inputs: PlanInputs,
    types: TypeRegistry,
) -> set[str]:
    """Return the resources that a plan changes, and those that refer to or are named by one."""

    def has_object(record: Record) -> bool:
        kind = types.get(record.type)
        return not (record.container or (kind and kind.pure))

    tokens = inputs.deletable_records | {p.record.token for p in changing if p.record}
    old = [record for record in records if record.token in tokens and has_object(record)]
    new = [planned.desired for planned in changing if planned.node.has_cloud_object]
    named = _texts([*(r.properties for r in old), *(desired.properties for desired in new)])
    ids = {record.id for record in old}
    return {planned.node.path for planned in changing} | {
        record.path
        for record in records
        if not named.isdisjoint(_texts([record.id, record.attributes.get("name")]))
        or not ids.isdisjoint(_texts([record.properties]))
    }
