"""Adding to a plan the volumes and disks that its deletions and rebuilds destroy on the side."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from ..model.errors import join_names
from ..model.plan import Change, Effect, PlanInputs
from ..model.records import Record
from ..model.values import Scrubber, Value
from ..resources.contract import Collateral, Properties, ResourceType
from ..resources.references import reference_paths, values_at
from ..resources.step import Existing
from .context import CloudPlanContext
from .volume_safeguards import VolumeSafeguards, data_loss_refusal, why_loss_is_unavoidable

if TYPE_CHECKING:
    from .builder import PriorState

_READS_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class _DestructiveChange:
    """A deletion or an update that may destroy more than its own resource."""

    # Its place among the plan's changes.
    index: int
    read_collateral: Callable[[], Sequence[Collateral]]
    # The resource never worked, so what its own creation made holds no data.
    unused: bool


class DataLossAnalysis:
    """Collects a plan's deletions and updates, and then works out what else they destroy."""

    def __init__(
        self, prior: "PriorState", plan_inputs: PlanInputs, context: CloudPlanContext
    ) -> None:
        self._prior, self._plan_inputs, self._context = prior, plan_inputs, context
        self._destructive: list[_DestructiveChange] = []
        self._planned: list[tuple[ResourceType, Properties]] = []
        # The new template's external resources: the cloud's kind, and the external_id.
        self._external: list[tuple[object, str]] = []
        # By token: records with the deletion policy that the template now gives them.
        self._records = {record.token: record for record in prior.records}
        self._named_ids = cache(self._find_named_ids)
        self.refusals: list[str] = []
        # By a change's place: what to add to its note.
        self.notes: dict[int, str] = {}
        # Ids of the volumes that are shown as lost, and of those that must be left in place.
        self.lost: set[str] = set()
        self.spared: set[str] = set()

    def note_resource(self, kind: ResourceType, properties: Properties) -> None:
        """Note a resource of the new template, which may name volumes."""
        self._planned.append((kind, properties))

    def note_external(self, kind: ResourceType, external_id: str) -> None:
        """Note an external resource of the new template, which may be a volume."""
        self._external.append((getattr(kind, "kind", None), external_id))

    def note_policy(self, record: Record, policy: str) -> None:
        if policy != record.deletion_policy:
            self._records[record.token] = replace(record, deletion_policy=policy)

    def note_destructive_change(
        self,
        index: int,
        kind: ResourceType,
        existing: Existing,
        changed: Collection[str] | None,
        after: Properties,
        unused: bool,
    ) -> None:
        """Note that the change at `index` updates a resource or, without `changed`, deletes it."""
        read = partial(kind.collateral, existing, changed, after)
        self._destructive.append(_DestructiveChange(index, read, unused))

    def annotate(self, changes: list[Change], going: Mapping[str, Record]) -> list[Change]:
        """Read the cloud, and return the changes with their losses. `going` is what is deleted."""
        if not self._destructive:
            return changes
        prior, cloud, changes = self._prior, self._context.cloud, list(changes)
        records = self._records.values()
        stack = prior.name, self._plan_inputs.stack_id
        guards = VolumeSafeguards(
            stack, records, prior.protected, going, prior.find_other_stack, cloud
        )
        scrubber = Scrubber([dict(prior.parameters), [r.properties for r in records]])
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            each = map if cloud.simulated else pool.map
            found = list(each(lambda threat: threat.read_collateral(), self._destructive))
        staying = {c.resource: index for index, c in enumerate(changes) if c.action != "delete"}
        for threat, items in zip(self._destructive, found, strict=True):
            change, left = changes[threat.index], []
            for item in items:
                what, reason = (
                    scrubber.scrub(guards.describe(item)),
                    self._reason_to_keep(item, guards),
                )
                obstacle = why_loss_is_unavoidable(item)
                if self._plan_inputs.heat and not obstacle:
                    obstacle = "Heat would not leave it in place"
                if item.id:
                    (self.spared if reason else self.lost).add(item.id)
                if reason and not obstacle:
                    left.append(what)
                    continue
                if reason and obstacle:
                    text = data_loss_refusal(change.resource, what, item, reason, obstacle)
                    self.refusals.append(scrubber.scrub(text))
                if not (item.built_in and threat.unused):
                    change = _with_data_loss(change, what)
                if item.wiped and (record := guards.record_of(item)) and record.path in staying:
                    index = staying[record.path]
                    changes[index] = _mark_wiped(changes[index], change)
            if left:
                self.notes[threat.index] = f"leaves {join_names(left)} in place"
            changes[threat.index] = change
        return changes

    def _reason_to_keep(self, item: Collateral, guards: VolumeSafeguards) -> str | None:
        """Add to the safeguards what only the planner knows about a volume of no resource."""
        external = (name for kind, name in self._external if kind == item.kind)
        if any(item.id == self._context.id_of(item.kind, name) for name in external):
            return "it is external to the stack"
        if item.id and not (item.wiped or item.built_in or guards.record_of(item)):
            if self._plan_inputs.is_rollback:
                return "a rollback deletes only what its operation made"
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
    others = (effect for effect in change.effects if effect != "data-loss")
    effects: tuple[Effect, ...] = ("data-loss", *others)
    return replace(change, effects=effects, losses=tuple(dict.fromkeys(change.losses + losses)))


def _mark_wiped(volume: Change, rebuild: Change) -> Change:
    """Return the change of a volume that a server's rebuild overwrites."""
    if volume.action == "keep":
        note = f"overwritten when {rebuild.resource} is rebuilt"
        volume = replace(volume, action="update", certain=rebuild.certain, note=note)
    return _with_data_loss(volume)
