"""What the types have to say about the steps of a plan."""

from collections.abc import Callable, Sequence

from ..clouds import Cloud
from ..model.errors import InvalidInput, Location, Problem, ResourceError
from ..model.plan import PlanInputs
from ..model.records import Record
from ..model.values import reveal
from ..resources.contract import PlannedStep, ResourceType
from ..resources.registry import TypeRegistry
from ..resources.step import GuestExpectations
from .decision import Decision, compare
from .peers import PeerIndex
from .resource_checks import ResourceInputs
from .scopes import Node


class DiagnosticCollector:
    def __init__(
        self, stack: str, plan_inputs: PlanInputs, cloud: Cloud, types: TypeRegistry
    ) -> None:
        self._stack, self._plan_inputs, self._types = stack, plan_inputs, types
        self._guests = GuestExpectations(
            cloud.simulated, cloud.simulated and plan_inputs.rehearse, plan_inputs.signal_url
        )
        # As keys, since the members of a group all say the same.
        self.warnings: dict[Problem, None] = {}
        self.refusals: dict[str, None] = {}

    def check_change(
        self,
        node: Node,
        inputs: ResourceInputs,
        record: Record | None,
        decision: Decision,
        peers: PeerIndex,
    ) -> list[Problem]:
        """Returns the errors."""
        assert node.kind
        existing = node.spec.external_id is not None or node.path in self._plan_inputs.adopted
        if decision.action == "keep" or existing:
            return []
        stays = record if decision.action == "update" else None
        planned_step = PlannedStep(
            stack=self._stack,
            path=node.path,
            action="UPDATE" if stays else "CREATE",
            properties=inputs.properties,
            metadata=inputs.metadata,
            changed=decision.changed,
            metadata_changed=bool(
                stays and compare(reveal(stays.metadata), reveal(inputs.metadata))
            ),
            data=stays.data if stays else {},
            guests=self._guests,
            peer=peers.find,
        )
        spec = node.spec
        return self._collect(
            node.kind, planned_step, lambda at: spec.locate(at) if at else spec.location
        )

    def check_unpreviewed_change(
        self,
        node: Node,
        inputs: ResourceInputs,
        record: Record | None,
        decision: Decision,
        peers: PeerIndex,
    ) -> None:
        """For a step that no preview has seen."""
        if errors := self.check_change(node, inputs, record, decision, peers):
            raise InvalidInput(errors)
        if self.refusals:
            raise ResourceError(next(iter(self.refusals)))

    def check_record(self, record: Record, action: str) -> None:
        kind = self._types.implemented(record.type)
        if kind and record.built and not record.external:
            planned_step = PlannedStep(
                stack=self._stack,
                path=record.path,
                action=action,
                properties=record.properties,
                metadata=record.metadata,
                data=record.data,
                guests=self._guests,
                peer=lambda _: None,
            )
            errors = self._collect(kind, planned_step, lambda _: Location())
            self.refusals |= dict.fromkeys(map(str, errors))

    def _collect(
        self,
        kind: ResourceType,
        planned_step: PlannedStep,
        locate: Callable[[Sequence[object]], Location],
    ) -> list[Problem]:
        errors = []
        # Nothing may stand in the way of a rollback.
        for caveat in kind.diagnostics(planned_step) if not self._plan_inputs.is_rollback else ():
            problem = locate(caveat.keys).problem(caveat.text)
            if caveat.severity == "error":
                errors.append(problem)
            elif caveat.severity == "refusal":
                self.refusals[str(problem)] = None
            else:
                self.warnings[problem] = None
        return errors
