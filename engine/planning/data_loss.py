"""Finds the volumes and disks that a plan's deletions and rebuilds destroy as a side effect."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial

from ..model.changes import Change, Effect
from ..model.errors import join_names
from ..model.plan_inputs import Observation, PlanInputs
from ..model.records import Record
from ..model.remedies import Remedy
from ..model.values import Scrubber, Value
from ..resources.contract import Collateral, Properties, ResourceType
from ..resources.references import reference_paths, values_at
from ..resources.registry import TypeRegistry
from .context import CloudPlanContext
from .resource_plan import ResourcePlan
from .volume_safeguards import VolumeSafeguards, data_loss_refusal, why_unavoidable

_READS_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class _DestructiveChange:
    """A deletion or an update that may destroy more than its own resource."""

    # The index of its change in the plan.
    index: int
    read_collateral: Callable[[], Sequence[Collateral]]
    # The resource never worked, so what its own creation made holds no data.
    unused: bool


class DataLossAnalysis:
    """Collects a plan's deletions and updates, and then works out what else they destroy."""

    def __init__(
        self,
        context: CloudPlanContext,
        inputs: PlanInputs,
        types: TypeRegistry,
        observations: Mapping[str, Observation],
    ) -> None:
        self._context, self._inputs, self._types = context, inputs, types
        self._observations = observations
        self._destructive: list[_DestructiveChange] = []
        self._planned: list[tuple[ResourceType, Properties]] = []
        # The new template's external resources: the cloud's kind, and the external_id.
        self._external: list[tuple[object, str]] = []
        # By token: the records, each with the deletion policy that the new template gives it.
        self._records = {record.token: record for record in context.prior.records}
        self._named_ids = cache(self._find_named_ids)
        self.refusals: list[str] = []
        self.remedies: list[Remedy] = []
        # By a change's index: the words to add to its note.
        self.notes: dict[int, str] = {}
        # The ids of the volumes that are shown as lost, and of those that must be left in place.
        self.lost: set[str] = set()
        self.spared: set[str] = set()

    def add(self, index: int, planned: ResourcePlan, properties: Properties) -> None:
        """Register a resource of the new template, whose change is at `index` in the plan.

        If it may be updated, `annotate` will check what the update destroys.
        """
        desired, record, decision = planned.desired, planned.record, planned.decision
        if desired.external_id is not None and decision.action == "create":
            self._external.append((desired.kind.kind, desired.external_id))
        if not (desired.kind.pure or planned.uses_existing_object):
            self._planned.append((desired.kind, properties))
        if (kept := planned.continued_record) and kept.deletion_policy != desired.deletion_policy:
            self._records[kept.token] = replace(kept, deletion_policy=desired.deletion_policy)
        # An uncertain replacement may turn out to be an update.
        may_update = decision.action == "replace" and not decision.certain
        if record and (decision.action == "update" or may_update):
            self.watch(index, record, decision.changed, properties)

    def watch(
        self, index: int, record: Record, changed: Collection[str] | None, after: Properties
    ) -> None:
        """Note that the change at `index` updates a record, or deletes it if `changed` is None."""
        kind = self._types.implemented(record.type)
        if kind and kind.has_collateral:
            read = partial(kind.collateral, self._context.existing(record), changed, after)
            seen = self._observations.get(record.token)
            unused = not record.built and (seen is None or seen.health != "sound")
            self._destructive.append(_DestructiveChange(index, read, unused))

    def annotate(self, changes: list[Change], deleted: Mapping[str, Record]) -> list[Change]:
        """Read from the cloud what else the changes destroy, and add that to them in place.

        `deleted` has the records that the plan removes, by token. A volume that must survive is
        left in place if that is possible. If not, `refusals` says why the plan cannot be applied.
        """
        if not self._destructive:
            return changes
        prior, cloud = self._context.prior, self._context.cloud
        state = replace(prior, records=list(self._records.values()))
        guards = VolumeSafeguards(state, self._inputs.stack_id, deleted, cloud)
        scrub = Scrubber([dict(prior.parameters), [r.properties for r in prior.records]]).scrub
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            each = map if cloud.simulated else pool.map
            found = list(each(lambda watched: watched.read_collateral(), self._destructive))
        staying = {c.resource: index for index, c in enumerate(changes) if c.action != "delete"}
        for watched, items in zip(self._destructive, found, strict=True):
            change, left = changes[watched.index], []
            for item in items:
                what, reason = scrub(guards.describe(item)), self._reason_to_keep(item, guards)
                obstacle = why_unavoidable(item)
                if self._inputs.heat and not obstacle:
                    obstacle = "Heat would not leave it in place"
                if item.id:
                    (self.spared if reason else self.lost).add(item.id)
                if reason and not obstacle:
                    left.append(what)
                    continue
                if reason and obstacle:
                    text = data_loss_refusal(change.resource, what, item, reason, obstacle)
                    self.refusals.append(scrub(text))
                    self.remedies += filter(None, [guards.unprotecting(item)])
                if not (item.built_in and watched.unused):
                    change = _with_data_loss(change, what)
                if item.wiped and (record := guards.record_of(item)) and record.path in staying:
                    index = staying[record.path]
                    changes[index] = _mark_wiped(changes[index], change)
            if left:
                self.notes[watched.index] = f"leaves {join_names(left)} in place"
            changes[watched.index] = change
        return changes

    def _reason_to_keep(self, item: Collateral, guards: VolumeSafeguards) -> str | None:
        """Return why a volume must survive, or None if it may go.

        This adds to the runner's safeguards the reasons that only the planner can know.
        """
        external = (name for kind, name in self._external if kind == item.kind)
        if any(item.id == self._context.id_of(item.kind, name) for name in external):
            return "it is external to the stack"
        if item.id and not (item.wiped or item.built_in or guards.record_of(item)):
            if self._inputs.is_rollback:
                return "a rollback deletes only what its operation made"
            if self._inputs.sender:
                return "a signal deletes only the members that it removes"
            if item.id in self._named_ids(item.kind):
                return "the template still uses it"
        return guards.reason_to_keep(item)

    def _find_named_ids(self, cloud_kind: str) -> set[Value]:
        """Return the ids of the cloud's objects of this kind that the new template names."""
        return {
            self._context.id_of(cloud_kind, name)
            for kind, properties in self._planned
            for path, named in reference_paths(kind).items()
            for _, name in (values_at(properties, path.split(".")) if named == cloud_kind else ())
            if isinstance(name, str)
        }


def _with_data_loss(change: Change, *losses: str) -> Change:
    """Return the change with the effect `data-loss`, and with these further losses listed."""
    others = (effect for effect in change.effects if effect != "data-loss")
    effects: tuple[Effect, ...] = ("data-loss", *others)
    return replace(change, effects=effects, losses=tuple(dict.fromkeys(change.losses + losses)))


def _mark_wiped(volume: Change, rebuild: Change) -> Change:
    """Return the change of a volume that a server's rebuild overwrites."""
    if volume.action == "keep":
        note = f"overwritten when {rebuild.resource} is rebuilt"
        volume = replace(volume, action="update", certain=rebuild.certain, note=note)
    return _with_data_loss(volume)
