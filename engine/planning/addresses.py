"""Follows a plan's changes of ports and floating IPs to the servers that show their addresses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.changes import Cause
from ..model.plan import Plan
from ..model.records import Record
from ..model.values import Unknown, Value, reveal
from ..resources.interactions import AddressChange, AddressMoves, IdOf
from ..resources.registry import TypeRegistry
from .annotations import ChangeEditor
from .context import CloudPlanContext
from .resource_plan import ResourcePlan
from .scopes import AttributeRead
from .step_graph import StepGraph


def changes_by_step(planned: ResourcePlan, types: TypeRegistry) -> list[AddressChange]:
    """Return how a resource's creation, update or replacement may change others' addresses."""
    return [change for side in _new_and_old_changes(planned, types) for change in side]


def _new_and_old_changes(
    planned: ResourcePlan, types: TypeRegistry
) -> tuple[list[AddressChange], list[AddressChange]]:
    """Return a step's changes of addresses by its new properties, and by its recorded ones."""
    record, decision = planned.record, planned.decision
    if planned.uses_existing_object or planned.node.container or planned.desired.kind.pure:
        return [], []
    updated = record if decision.action == "update" else None
    # An unfinished step may have changed more than what is now left to change.
    changed = decision.changed if updated and not (updated.released or updated.failed) else None
    properties, id = reveal(planned.desired.properties), updated.id if updated else None
    found = list(planned.desired.kind.address_changes(properties, id, changed))
    return found, changes_by_record(record, types, changed) if record else []


def changes_by_record(
    record: Record, types: TypeRegistry, changed: Collection[str] | None = None
) -> list[AddressChange]:
    """Return how deleting a record, or changing some of its properties, may change addresses."""
    kind = None if record.external or record.container else types.implemented(record.type)
    versions = filter(None, (record.properties, record.attempted)) if kind else ()
    return [
        change
        for given in versions
        if kind
        for change in kind.address_changes(reveal(given), record.id, changed)
    ]


def target_id(change: AddressChange, id_of: IdOf) -> Value:
    """Return the id of the port or server whose addresses change. It may be unknown."""
    return id_of(change.kind, change.target) if isinstance(change.target, str) else change.target


@dataclass(frozen=True, slots=True)
class Readdressing:
    """What a plan does to the addresses of one server."""

    moves: AddressMoves
    # The path of one resource that causes it.
    origin: str

    def exceeds(self, known: "Readdressing | None") -> bool:
        """Say whether this changes more than what is `known` already."""
        if known is None:
            return True
        new, old = self.moves, known.moves
        return new.ports > old.ports or new.bound > old.bound or new.unbound > old.unbound


@dataclass(slots=True)
class AddressForecast:
    """What the earlier passes of the planner have found out about the servers' addresses."""

    # By a server's path.
    changes: dict[str, Readdressing] = field(default_factory=dict)
    # The changes that no reader sees, because one of them cannot wait: a server's path, and whether
    # these are the changes of its floating IPs or of its fixed addresses.
    unseen: set[tuple[str, bool]] = field(default_factory=set)


@dataclass(slots=True)
class _Causes:
    ports: set[str] = field(default_factory=set)
    # The paths of the steps that change its fixed addresses, and its floating IPs.
    fixed: list[str] = field(default_factory=list)
    floating: list[str] = field(default_factory=list)
    # The removed resources that unbind its floating IPs.
    removed: list[Record] = field(default_factory=list)
    # The paths of the steps that may bind a floating IP, and the floating IPs that are unbound.
    binding: set[str] = field(default_factory=set)
    unbound: set[str | None] = field(default_factory=set)


class _Sourced(NamedTuple):
    """A change of an address, and where it comes from."""

    # The path of a step, or a record that the plan removes.
    source: str | Record
    change: AddressChange
    # The record whose link ends, or None if the change makes a link.
    ended: Record | None
    # False if the step may leave that link as it is.
    certain: bool = True


class AddressFlow:
    """Collects who reads each server's addresses, and matches that with who changes them."""

    def __init__(
        self, types: TypeRegistry, context: CloudPlanContext, forecast: AddressForecast
    ) -> None:
        self._context = context
        self._types, self._forecast = types, forecast
        self._servers: dict[str, ResourcePlan] = {}
        # By a server's path: each reader's path, and whether it may read a floating IP. An output
        # has no path.
        self._readers: dict[str, dict[str | None, bool]] = {}
        self._causes: dict[str, _Causes] = {}
        # What `order_readers` has shown in the plan, as in `PlanInputs.address_sources`.
        self.shown_sources: dict[str, list[str]] = {}

    def add(self, planned: ResourcePlan) -> None:
        """Note a resource of the plan, if its attributes show addresses."""
        if planned.desired.kind.address_attributes and not planned.uses_existing_object:
            self._servers[planned.node.path] = planned

    def add_reads(self, reader: str | None, reads: Collection[AttributeRead]) -> None:
        """Note which servers' addresses a resource, or an output, has read."""
        for read in reads:
            if read.is_address:
                readers = self._readers.setdefault(read.path, {})
                readers[reader] = readers.get(reader, False) or read.floating

    def trace(
        self, plan: Plan, changing: Sequence[ResourcePlan], records: Collection[Record]
    ) -> dict[str, Readdressing]:
        """Return, by path, how the addresses change of each server that stays and is read."""
        users: dict[Value, list[str]] = {}
        for path in self._readers.keys() & self._servers.keys():
            planned = self._servers[path]
            data = planned.continued_record.data if planned.continued_record else {}
            ports = planned.desired.kind.address_sources(reveal(planned.desired.properties), data)
            for id in {planned.node.id, *ports}:
                users.setdefault(id, []).append(path)
        if not users:
            return {}
        sites = {planned.node.path: planned.desired.site for planned in changing}
        for source, change, ended, certain in self._all_changes(plan, changing, records):
            site = ended.site if ended else sites[str(source)]
            id = target_id(change, self._context.at(site).own_id_or_lookup)
            for path in users.get(id, ()):
                if change.floating and not any(self._readers[path].values()):
                    continue
                if (path, change.floating) in self._forecast.unseen:
                    continue
                causes = self._causes.setdefault(path, _Causes())
                if change.floating and ended:
                    causes.unbound.add(self._floating_address(ended) if certain else None)
                elif change.floating:
                    causes.binding.add(str(source))
                if isinstance(source, Record):
                    causes.removed.append(source)
                elif change.floating:
                    causes.floating.append(source)
                else:
                    causes.fixed.append(source)
                    causes.ports.add(id)
        return {
            path: Readdressing(
                AddressMoves(
                    frozenset(causes.ports), len(causes.binding), frozenset(causes.unbound)
                ),
                [*causes.fixed, *causes.floating, *(record.path for record in causes.removed)][0],
            )
            for path, causes in self._causes.items()
            if self._servers[path].decision.action in ("keep", "update")
        }

    def _floating_address(self, record: Record) -> Value:
        """Return the floating IP that a record has bound, or None if a failure left that open."""
        kind = self._types.implemented(record.type)
        assert kind
        given, context = reveal(record.properties), self._context.at(record.site)
        return None if record.failed else kind.floating_address(given, record.id, context)

    def _all_changes(
        self, plan: Plan, changing: Sequence[ResourcePlan], records: Collection[Record]
    ) -> Iterator[_Sourced]:
        for planned in changing:
            path, (new, old) = planned.node.path, _new_and_old_changes(planned, self._types)
            certain = not any(isinstance(c.target, Unknown) and not c.target.fresh for c in new)
            yield from (_Sourced(path, change, None) for change in new)
            yield from (_Sourced(path, change, planned.record, certain) for change in old)
        removed = plan.inputs.deletable_records - {*plan.inputs.starting_records.values()}
        for record in records:
            if record.token in removed and record.deletion_policy != "Retain":
                changes = changes_by_record(record, self._types)
                yield from (_Sourced(record, c, record) for c in changes if c.floating)

    def order_readers(self, graph: StepGraph, editor: ChangeEditor) -> set[tuple[str, bool]]:
        """Make the resources that read a server's addresses wait until these have changed.

        Returns the changes for which a reader cannot wait, as in `AddressForecast.unseen`.
        """
        unseen = set()
        for path, causes in self._causes.items():
            readers = {name: sees for name, sees in self._readers[path].items() if name}
            of_floating = [name for name, sees in readers.items() if sees]
            if not graph.put_before(dict.fromkeys(causes.fixed), readers):
                unseen.add((path, False))
            if not graph.put_before(dict.fromkeys(causes.floating), of_floating):
                unseen.add((path, True))
            # This cause tells the runner to unbind it before the server's readers are evaluated.
            for record in causes.removed if of_floating else ():
                editor.edit(record, effect="downtime", cause=Cause("resource", path))
            server = self._servers[path]
            if server.record and server.decision.action in ("keep", "update"):
                sources = [*causes.fixed, *causes.floating, *(r.path for r in causes.removed)]
                self.shown_sources[path] = sources
                for source in sources:
                    editor.edit(server.record, note=f"its address follows {source}")
        return unseen


def order_bindings(graph: StepGraph, changing: Sequence[ResourcePlan], types: TypeRegistry) -> None:
    """Make the steps that move floating IPs wait for those that change a port's fixed addresses.

    Such a port unbinds its floating IPs for a moment, and would bind a moved one back.
    """
    steps: dict[bool, dict[str, None]] = {False: {}, True: {}}
    for planned in changing if any(planned.record for planned in changing) else ():
        for change in changes_by_step(planned, types):
            steps[change.floating][planned.node.path] = None
    graph.put_before(steps[False], steps[True])


def foresee_readdressing(planned: ResourcePlan, forecast: AddressForecast) -> None:
    """Make unknown those of a server's addresses that other steps of the plan change."""
    node = planned.node
    if change := forecast.changes.get(node.path):
        node.attributes = node.attributes | planned.desired.kind.foresee_addresses(
            node.attributes, change.moves, Unknown(change.origin)
        )
