"""Collects the warnings, refusals and errors that resource types report for planned steps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..clouds import Cloud
from ..clouds.sites import Sites
from ..model.errors import Location, Problem, join_names
from ..model.plan_inputs import PlanInputs
from ..model.records import Record
from ..model.remedies import Remedy
from ..model.sites import Site
from ..model.values import Value, reveal
from ..resources.contract import FindPeer, PlannedStep, ResourceType
from ..resources.imported import still_missed
from ..resources.registry import TypeRegistry
from ..resources.step import GuestExpectations, Peer
from .decision import compare
from .resource_plan import ResourcePlan
from .scopes import NodeSpec


class DiagnosticCollector:
    """Asks each resource's type about its planned step, and keeps the warnings and refusals."""

    def __init__(
        self,
        stack: str,
        inputs: PlanInputs,
        cloud: Cloud,
        types: TypeRegistry,
        cloud_at: Callable[[Site], Cloud] | None = None,
    ) -> None:
        self._stack, self._inputs, self._types = stack, inputs, types
        rehearsal = cloud.simulated and inputs.rehearse
        self._guests = GuestExpectations(cloud.simulated, rehearsal, inputs.signal_url)
        self._cloud_at = cloud_at or Sites(cloud).cloud
        self._planned: dict[str, ResourcePlan] = {}
        # These are ordered sets, since all the members of a group report the same.
        self.warnings: dict[Problem, None] = {}
        self.refusals: dict[str, None] = {}
        self.remedies: list[Remedy] = []

    def check_change(self, planned: ResourcePlan, find_peer: FindPeer) -> list[Problem]:
        """Collect the diagnostics of a create, update or replacement, and return its errors."""
        desired, decision = planned.desired, planned.decision
        self._planned[planned.node.path] = planned
        if decision.action == "keep" or planned.uses_existing_object:
            return []
        if decision.action == "replace" and planned.record:
            self._warn_of_unread(planned.record, planned)
        old = planned.record if decision.action == "update" else None
        step = PlannedStep(
            stack=self._stack,
            path=planned.node.path,
            action="UPDATE" if old else "CREATE",
            properties=desired.properties,
            metadata=desired.metadata,
            changed=decision.changed,
            metadata_changed=bool(old and compare(reveal(old.metadata), reveal(desired.metadata))),
            data=old.data if old else {},
            guests=self._guests,
            cloud=self._cloud_at(desired.site),
            peer=partial(self._planned_peer, find_peer),
        )
        return self._collect(desired.kind, step, planned.node.spec)

    def _warn_of_unread(self, old: Record, planned: ResourcePlan) -> None:
        """Warn that an imported object's successor lacks what the import could not read."""
        if missed := still_missed(old.data, planned.desired.properties):
            text = (
                "its replacement gets only what the template says, "
                f"and its import could not read {join_names(missed, 8)}"
            )
            self.warnings[planned.node.spec.location.problem(text)] = None

    def _planned_peer(self, find_peer: FindPeer, reference: Value) -> Peer | None:
        """Find a resource, and add what is planned for it and the data of a record that stays."""
        peer = find_peer(reference)
        if peer is None or (planned := self._planned.get(peer.path)) is None:
            return peer
        record, decision = planned.continued_record, planned.decision
        data = record.data if record else planned.adoption.data if planned.adoption else {}
        return replace(peer, data=dict(data), action=decision.action, changed=decision.changed)

    def check_record(self, record: Record, action: str) -> None:
        """Collect the diagnostics of a DELETE, SUSPEND or RESUME. Errors count as refusals."""
        kind = self._types.implemented(record.type)
        if kind and record.built and not record.external:
            step = PlannedStep(
                stack=self._stack,
                path=record.path,
                action=action,
                properties=record.properties,
                metadata=record.metadata,
                data=record.data,
                guests=self._guests,
                cloud=self._cloud_at(record.site),
                peer=lambda _: None,
            )
            self.refusals |= dict.fromkeys(map(str, self._collect(kind, step, None)))

    def _collect(
        self, kind: ResourceType, step: PlannedStep, spec: NodeSpec | None
    ) -> list[Problem]:
        errors = []
        # Nothing may stand in the way of a rollback.
        for found in () if self._inputs.is_rollback else kind.diagnostics(step):
            at = (spec.locate(found.keys) if found.keys else spec.location) if spec else Location()
            problem = replace(at.problem(found.text), remedies=found.remedies)
            if found.severity == "error":
                errors.append(problem)
            elif found.severity == "refusal":
                self.refusals[str(problem)] = None
                self.remedies += found.remedies
            else:
                self.warnings[problem] = None
        return errors
