"""Resource types adapted for previews of changes that Heat, not stackview, will carry out."""

import re
from collections.abc import Iterable

from ...model.plan_inputs import Observation
from ...model.values import has_unknown
from ...resources.containers import ContainerType, RemoteStackType
from ...resources.contract import (
    Consequence,
    Diagnostic,
    PlanContext,
    PlannedStep,
    Properties,
    PropertyError,
    ResourceType,
)
from ...resources.demand import Demand
from ...resources.registry import SchemaOnlyType, TypeRegistry
from ...resources.step import Existing
from ...services.heat.groups import ResourceChain, ResourceGroup
from .lenient_cloud import knows_only_heat

_UNEXPECTED_SHAPE = (TypeError, AttributeError, KeyError)
# Heat alone knows which members these will have.
GROUPS = re.compile(r".*(ScalingGroup|InstanceGroup|DeploymentGroup|Deployments|Heat::Stack)")
_HOLDING_DATA = re.compile(
    r"OS::(Trove|Sahara|Magnum|Barbican|Zaqar|Zun|Glance|Senlin|Swift|Designate)::.*"
    r"|.*::(Share|Volume|Bucket|Instance|DBInstance|Stack|\w*ScalingGroup|InstanceGroup)"
)


class SchemaOnlyHeatType(SchemaOnlyType):
    """A type that stackview does not implement. Its schema alone decides what an update does."""

    def __init__(self, name: str, kind: ResourceType) -> None:
        super().__init__(kind.schema)
        self.open_attributes = kind.open_attributes
        self._holds_data = bool(_HOLDING_DATA.fullmatch(name))

    def keeps_data(self, properties: Properties) -> bool:
        return self._holds_data


class _RunByHeat(ResourceType):
    """A mixin that removes from a type the limits and checks that only stackview's runner has."""

    unsupported = ()

    def unsupported_values(self, properties: Properties) -> Iterable[PropertyError]:
        return ()

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        return ()

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        if knows_only_heat(context.cloud) or has_unknown(before):
            return ()
        return super().check_in_cloud(properties, before, context)

    def holds(self, properties: Properties) -> Iterable[str]:
        return ()

    def observe(self, existing: Existing) -> Observation:
        return Observation("sound" if existing.id else "absent")

    # A type's own rules expect known old properties, which Heat does not always give.

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        known, spec = _fill_unknowns(before, after), self.schema.properties.get(name)
        if spec and not (spec.update_allowed or spec.immutable):
            # Heat replaces it even where stackview's type could change it in place.
            return Consequence(True, certain=not has_unknown(before.get(name)))
        if not has_unknown(before.get(name)):
            return super().consequence(name, known, after)
        try:
            outcome = super().consequence(name, {k: known[k] for k in known if k != name}, after)
        except _UNEXPECTED_SHAPE:
            outcome = Consequence(not self.schema.properties[name].update_allowed)
        return Consequence(outcome.replace, outcome.effects, certain=False)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        try:
            return super().replacement(_fill_unknowns(before, after), after)
        except _UNEXPECTED_SHAPE:
            return Consequence(replace=True)

    def keeps_data(self, properties: Properties) -> bool:
        known = {name: value for name, value in properties.items() if not has_unknown(value)}
        try:
            # A server keeps data unless it is known to boot from a volume.
            return super().keeps_data(known) or super().keeps_data(properties)
        except _UNEXPECTED_SHAPE:
            return True

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        try:
            return super().demand(properties, context)
        except _UNEXPECTED_SHAPE:
            return Demand(unknown="Heat does not give its properties")


def _fill_unknowns(before: Properties, after: Properties) -> Properties:
    """Return `before`, with each unknown value taken from `after`, or dropped if absent there."""
    known = {name: value for name, value in before.items() if not has_unknown(value)}
    return {name: after[name] for name in before if name in after} | known


class HeatTypes(TypeRegistry):
    """A registry that gives each type adapted for a plan that Heat will carry out."""

    def __init__(self, types: TypeRegistry) -> None:
        super().__init__()
        self.custom_checks, self._ours = types.custom_checks, types
        self._seen: dict[str, ResourceType | None] = {}

    def get(self, name: str) -> ResourceType | None:
        if name not in self._seen:
            self._seen[name] = self._adapt(name)
        return self._seen[name]

    def _adapt(self, name: str) -> ResourceType | None:
        kind = self._ours.get(name)
        if kind is None:
            return None
        expands = isinstance(kind, ResourceGroup | ResourceChain)
        if isinstance(kind, SchemaOnlyType | ContainerType | RemoteStackType) and not expands:
            kind = SchemaOnlyHeatType(name, kind)
        adapted: ResourceType = object.__new__(
            type(type(kind).__name__, (_RunByHeat, type(kind)), {})
        )
        vars(adapted).update(vars(kind))
        return adapted

    implemented = get
