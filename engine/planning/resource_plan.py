"""What the preview and the runner both work out for one resource before they act on it."""

from dataclasses import dataclass

from ..model.changes import Cause
from ..model.plan_inputs import Adoption, PlanInputs
from ..model.records import Record
from ..model.values import reveal
from ..resources.contract import Properties
from .decision import Decision, DesiredState
from .record_index import belongs_to
from .resource_checks import ResourceInputs
from .scopes import Node


@dataclass(frozen=True, slots=True)
class ResourcePlan:
    """One resource of the template, with the record that it starts from and the decision for it."""

    node: Node
    desired: DesiredState
    # None if the resource is new.
    record: Record | None
    decision: Decision
    # The existing object that the resource takes over, in an adoption.
    adoption: Adoption | None

    @property
    def uses_existing_object(self) -> bool:
        """Return whether the resource is external or adopted, so that nothing is created for it."""
        return self.desired.external_id is not None or self.adoption is not None

    @property
    def continued_record(self) -> Record | None:
        """Return the record if the resource is kept, updated or resumed, or else None."""
        decision = self.decision
        return self.record if decision.action in ("keep", "update") or decision.resume else None

    @property
    def sent_properties(self) -> Properties:
        """Return the properties that the step acts on: for an update, only those that change."""
        given, decision = self.desired.properties, self.decision
        if decision.action != "update":
            return given
        return {name: value for name, value in given.items() if name in decision.changed}

    def restriction_refusal(self) -> str | None:
        """Return why the environment's `restricted_actions` forbid the decision, if they do."""
        node, action = self.node, self.decision.action
        acts = action == "replace" or (action == "update" and self.decision.diff)
        if acts and action in node.scope.registry.restricted_actions(node.spec.name):
            return f"{node.path} needs the action '{action}', which the environment restricts"
        return None

    def changing_attributes(self) -> list[str]:
        """Return the names of the attributes that an update of the resource may change."""
        assert self.record
        kind = self.desired.kind
        if kind.open_attributes:
            return ["show", *self.record.attributes]
        if self.record.released:
            return ["show", *kind.schema.attributes]
        return ["show", *kind.affected_attributes(self.decision.changed)]


def desired_state(
    node: Node, given: ResourceInputs, inputs: PlanInputs, record: Record | None, parent: str | None
) -> DesiredState:
    """Return what the template asks of a resource, in the form that `decide` takes.

    `parent` is the token of its container's record. If `record` was made in another container, then
    the container was replaced, and that forces the resource's replacement too.
    """
    assert node.kind
    orphaned = record is not None and not belongs_to(record, parent)
    external, forced = node.spec.external_id, inputs.forced_replacements.get(node.path)
    return DesiredState(
        node.type,
        node.kind,
        given.properties,
        given.metadata,
        node.spec.deletion_policy,
        None if external is None else str(reveal(external)),
        Cause("resource", node.scope.path) if orphaned else forced,
        is_rollback=inputs.is_rollback and not orphaned,
        site=node.scope.site,
    )
