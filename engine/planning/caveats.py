"""What the types have to say about the steps of a plan."""

from collections.abc import Callable, Sequence

from ..clouds import Cloud
from ..model.errors import InvalidInput, Location, Problem, ResourceError
from ..model.plan import Basis
from ..model.records import Record
from ..model.values import reveal
from ..resources.contract import Prospect, ResourceType
from ..resources.registry import Types
from ..resources.step import Guests
from .checking import Evaluated
from .decision import Decision, compare
from .peers import Peers
from .tree import Node


class Caveats:
    def __init__(self, stack: str, basis: Basis, cloud: Cloud, types: Types) -> None:
        self._stack, self._basis, self._types = stack, basis, types
        self._guests = Guests(cloud.simulated, cloud.simulated and basis.rehearse, basis.signal_url)
        # As keys, since the members of a group all say the same.
        self.warnings: dict[Problem, None] = {}
        self.refusals: dict[str, None] = {}

    def of_change(
        self, node: Node, inputs: Evaluated, record: Record | None, decision: Decision, peers: Peers
    ) -> list[Problem]:
        """Returns the errors."""
        assert node.kind
        existing = node.spec.external_id is not None or node.path in self._basis.adopted
        if decision.action == "keep" or existing:
            return []
        stays = record if decision.action == "update" else None
        prospect = Prospect(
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
        return self._ask(node.kind, prospect, lambda at: spec.locate(at) if at else spec.location)

    def enforce(
        self, node: Node, inputs: Evaluated, record: Record | None, decision: Decision, peers: Peers
    ) -> None:
        """For a step that no preview has seen."""
        if errors := self.of_change(node, inputs, record, decision, peers):
            raise InvalidInput(errors)
        if self.refusals:
            raise ResourceError(next(iter(self.refusals)))

    def of_record(self, record: Record, action: str) -> None:
        kind = self._types.implemented(record.type)
        if kind and record.built and not record.external:
            prospect = Prospect(
                stack=self._stack,
                path=record.path,
                action=action,
                properties=record.properties,
                metadata=record.metadata,
                data=record.data,
                guests=self._guests,
                peer=lambda _: None,
            )
            errors = self._ask(kind, prospect, lambda _: Location())
            self.refusals |= dict.fromkeys(map(str, errors))

    def _ask(
        self, kind: ResourceType, prospect: Prospect, locate: Callable[[Sequence[object]], Location]
    ) -> list[Problem]:
        errors = []
        # Nothing may stand in the way of a rollback.
        for caveat in kind.caveats(prospect) if self._basis.undoes is None else ():
            problem = locate(caveat.keys).problem(caveat.text)
            if caveat.weight == "error":
                errors.append(problem)
            elif caveat.weight == "refusal":
                self.refusals[str(problem)] = None
            else:
                self.warnings[problem] = None
        return errors
