"""Warns of what a plan takes out of service all at once, and of what a rollback cannot undo."""

from collections.abc import Collection, Iterator, Sequence

from ..model.changes import Change
from ..model.errors import Problem, join_names
from ..model.records import Record, parent_path
from ..model.values import Value, leaves, reveal
from ..resources.contract import PlanContext
from ..resources.demand import Demand
from ..resources.registry import TypeRegistry
from .resource_plan import ResourcePlan
from .scopes import ResourceScope
from .step_graph import StepGraph


def outage_warnings(
    changes: Sequence[Change],
    scopes: Collection[ResourceScope],
    records: Collection[Record],
    types: TypeRegistry,
    graph: StepGraph,
) -> Iterator[Problem]:
    """Yield a warning for each group or pool whose members all go down at the same time."""
    # A resource that has failed is out of service already.
    down = {
        change.resource
        for change in changes
        if change.action in ("update", "replace")
        and {"reboot", "downtime"} & {*change.effects}
        and not (change.cause and change.cause.kind == "state" and change.cause.name != "restart")
    }
    if len(down) < 2:
        return
    affected: set[str] = set()
    for path in down:
        while path and path not in affected:
            affected.add(path)
            path = parent_path(path)
    serving = {c.resource for c in changes if c.action not in ("create", "delete")}
    for scope in scopes:
        members = [node.path for node in scope.nodes.values() if node.path in serving]
        all_down = scope.instance is None and len(members) > 1 and affected.issuperset(members)
        if all_down and graph.are_concurrent(members):
            yield Problem(
                f"all {len(members)} members of {scope.path} may be out of service at once; "
                "a rolling update policy changes a few at a time"
            )
    current = [r for r in records if r.built and r.retired_by is None and r.path in serving]
    for name, backends in _pools(current, down, types):
        steps = {step for step in backends if step}
        if len(steps) > 1 and all(backends) and graph.are_concurrent(steps):
            yield Problem(
                f"all {len(backends)} members of the pool {name} may be out of service at once"
            )


def _pools(
    records: Sequence[Record], down: Collection[str], types: TypeRegistry
) -> Iterator[tuple[str, list[str | None]]]:
    """Yield each pool's name and, for each member, the step that takes it down, or None."""
    servers: dict[Value, str] = {}
    members: list[tuple[Record, tuple[Value, Value]]] = []
    for record in records:
        kind = None if record.external or record.container else types.implemented(record.type)
        if kind and record.path in down:
            shown = [reveal(record.attributes.get(name)) for name in kind.address_attributes]
            servers |= {leaf: record.path for leaf in leaves(shown) if isinstance(leaf, str)}
        if kind and (place := kind.pool_member(reveal(record.properties))):
            members.append((record, (place[0], place[1])))
    pools: dict[Value, list[str | None]] = {}
    for record, (pool, address) in members:
        own = record.path if record.path in down else None
        pools.setdefault(pool, []).append(servers.get(address, own))
    paths = {record.id: record.path for record in records}
    for pool, backends in pools.items():
        first = next(record.path for record, place in members if place[0] == pool)
        yield f"'{paths[pool]}'" if pool in paths else f"of {first}", backends


def growth_warnings(changing: Sequence[ResourcePlan], context: PlanContext) -> Iterator[Problem]:
    """Yield one warning that names the disks which grow in place, since none can shrink again."""
    grown = []
    for planned in changing:
        kind, decision = planned.desired.kind, planned.decision
        if decision.action == "update" and decision.changed and not planned.node.container:
            before, after = (
                _disk_size(kind.demand(properties, context))
                for properties in (decision.before, reveal(planned.desired.properties))
            )
            if before and after > before:
                grown.append(planned.node.path)
    if grown:
        message = f"a rollback would have to shrink the disk of {join_names(grown)}"
        yield Problem(f"{message}, and a disk cannot shrink", code="only-with-rollback")


def _disk_size(demand: Demand | None) -> int:
    """Return the GB of a server's local root disk or of a volume, or 0."""
    if demand and demand.guest:
        return 0 if demand.guest.boots_from_volume else demand.guest.flavor.disk
    return demand.volumes[0][0] if demand and demand.volumes and not demand.unknown else 0
