"""A plan in the making: changes are added one by one, then deletions, guards and the fit."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..clouds import Cloud
from ..model.errors import InvalidInput, Problem
from ..model.plan import Cause, Change, Fit, Observation, Plan, PlanInputs, StackAction
from ..model.records import Record, is_within, parent_path
from ..model.values import Scrubber, Value, reveal
from ..placement import Guest, server_requests
from ..resources.contract import Demand, Properties, ResourceType, Shareable
from ..resources.registry import TypeRegistry
from ..resources.step import Existing
from . import guards
from .blocked_deletions import blocked_deletion_warnings
from .context import CloudPlanContext
from .data_loss import DataLossAnalysis
from .decision import Decision, DesiredState, decide, deletion_effects
from .diagnostics import DiagnosticCollector
from .fit import CapacityClaim, FitResult, FreedCapacity, check_fit
from .record_index import RecordIndex, deletion_policy
from .resource_checks import ResourceInputs
from .scopes import Node, ResourceScope


@dataclass(frozen=True, slots=True)
class PriorState:
    """The stack as it is recorded."""

    name: str
    records: Sequence[Record] = ()
    protected: Sequence[str] = ()
    parameters: Mapping[str, Value] = field(default_factory=dict, repr=False)
    outputs: Mapping[str, Value] = field(default_factory=dict, repr=False)
    # The plan is toward another definition than the one in force.
    edited: bool = False
    # Names another stack that has the object with this id.
    find_other_stack: Callable[[str], str | None] = lambda id: None


def existing_resource(record: Record, stack: str, cloud: Cloud) -> Existing:
    return Existing(
        stack=stack,
        path=record.path,
        token=record.token,
        id=record.id,
        properties=reveal(record.properties),
        data=dict(record.data),
        cloud=cloud,
    )


class PlanBuilder:
    def __init__(
        self, prior: PriorState, plan_inputs: PlanInputs, types: TypeRegistry, cloud: Cloud
    ) -> None:
        self.prior = prior
        self.plan_inputs = plan_inputs
        self.cloud = cloud
        self.recorded = RecordIndex(prior.records, types)
        self._ids = {record.id for record in prior.records if record.id}
        self.context = CloudPlanContext(cloud, self._ids)
        self.diagnostics = DiagnosticCollector(prior.name, plan_inputs, cloud, types)
        self.scopes: dict[str, ResourceScope] = {}
        self.warnings: list[Problem] = []
        # Containers that change although none of their members does.
        self.changed_containers: set[str] = set()
        self._types = types
        self._changes: list[Change] = []
        self._refusals: list[str] = []
        # A plan whose fit is worked out again starts from what its preview saw.
        self._observations = dict(plan_inputs.observations)
        self._chosen: dict[str, str] = {}
        # Records that stay, and records that a change of the same path already accounts for.
        self._staying: set[str] = set()
        self._superseded: set[str] = set()
        self._deferred: list[str] = []
        self._claims: list[CapacityClaim] = []
        self._created: dict[str, tuple[str, Properties]] = {}
        self._exclusive_users: dict[str, Node] = {}
        # The path of each external resource, by its type and id.
        self._external_paths: dict[tuple[str, str | None], str] = {}
        self._scrubber = Scrubber()
        self._losses = DataLossAnalysis(prior, plan_inputs, self.context)

    def _observe(self, record: Record) -> Observation | None:
        doubtful = record.unhealthy or (record.failed and not record.status.startswith("CHECK"))
        readable = not (record.container or record.external or record.hollow)
        unread = readable and record.token not in self._observations
        wanted = unread and (doubtful or self.plan_inputs.refresh)
        if wanted and (kind := self._types.implemented(record.type)):
            seen = kind.observe(existing_resource(record, self.prior.name, self.cloud))
            deleting = record.status.startswith("DELETE")
            if record.released and seen.health == "absent" and not deleting:
                seen = Observation("sound")  # It let go for its successor's sake.
            self._observations[record.token] = seen
        return self._observations.get(record.token)

    def decide(self, wanted: DesiredState, record: Record | None) -> Decision:
        kind = self._types.implemented(record.type) if record else None
        return decide(
            wanted, record, kind, self._observe(record) if record else None, self.context.id_of
        )

    def add(
        self, node: Node, inputs: ResourceInputs, record: Record | None, decision: Decision
    ) -> int:
        """Returns the change's place in the plan."""
        kind, action, path = node.kind, decision.action, node.path
        assert kind
        stays = action in ("keep", "update") or decision.resume
        if record:
            self._chosen[path] = record.token
            (self._staying if stays else self._superseded).add(record.token)
            if stays:
                self._losses.note_policy(record, node.spec.deletion_policy)
            if action == "update" or (action == "replace" and not decision.certain):
                self._note_destructive_change(
                    len(self._changes), record, decision.changed, inputs.properties
                )
        existing = node.spec.external_id is not None or path in self.plan_inputs.adopted
        if node.spec.external_id is not None and isinstance(node.id, str):
            self._external_paths[node.type, node.id] = path
        if action == "create" and isinstance(external_id := reveal(node.spec.external_id), str):
            self._losses.note_external(kind, external_id)
        note = "existing" if existing and action == "create" else ""
        if kind.takes_guest_signals and not existing:
            note = self.plan_inputs.signal_url or ""
        if record and action != "create" and not (note and action == "replace"):
            note = "back to its predecessor" if stays and record.retired_by else record.summary
        if self.plan_inputs.scaling and self.plan_inputs.scaling.group == path:
            note = f"scaled to {self.plan_inputs.scaling.size}"
        if record and record.drift and action == "keep" and not self.plan_inputs.refresh:
            message = f"{path} has drifted from its template; --refresh plans its repair"
            self.warnings.append(Problem(message))
        self._check_restrictions(node, decision)

        if not kind.pure and not existing:
            self._scrubber.learn(inputs.properties)
            properties = reveal(inputs.properties)
            self._losses.note_resource(kind, properties)
            self.context.add_planned(node, properties, made=action != "keep")
            if action != "keep":
                self._claim_capacity(kind, path, properties, record, decision)
                self._claim_exclusive(node, kind.holds(properties))
        if action == "create" and not record and (node.container or not kind.pure):
            self._created[path] = (node.type, reveal(inputs.properties))
        self._changes.append(
            Change(
                path,
                node.label,
                action,
                decision.certain,
                decision.effects,
                decision.cause,
                decision.diff,
                tuple(node.required_paths),
                node.container,
                deletion_policy=record.deletion_policy if record and action == "replace" else None,
                note=note,
            )
        )
        return len(self._changes) - 1

    def _note_destructive_change(
        self, index: int, record: Record, changed: Collection[str] | None, after: Properties
    ) -> None:
        """Remember to ask what else an update destroys or, if `changed` is None, a deletion."""
        kind = self._types.implemented(record.type)
        if kind and kind.has_collateral:
            existing = existing_resource(record, self.prior.name, self.cloud)
            seen = self._observations.get(record.token)
            unused = not record.built and (seen is None or seen.health != "sound")
            self._losses.note_destructive_change(
                index, kind, existing, changed, reveal(after), unused
            )

    def _claim_exclusive(self, node: Node, holdings: Iterable[str]) -> None:
        for held in holdings:
            first = self._exclusive_users.setdefault(held, node)
            if first is not node and not isinstance(held, Shareable):
                message = f"{first.path} and {node.path} cannot both have {held}"
                self._refusals.append(self._scrubber.scrub(message))

    def _check_restrictions(self, node: Node, decision: Decision) -> None:
        """An uncertain change is judged at its step, when it is known."""
        refusal = restricted_action_refusal(node, decision)
        if refusal and decision.certain and not self.plan_inputs.is_rollback:
            self._refusals.append(refusal)

    def _claim_capacity(
        self,
        kind: ResourceType,
        path: str,
        properties: Properties,
        record: Record | None,
        decision: Decision,
    ) -> None:
        need = kind.demand(properties, self.context)
        if need is None:
            return
        if decision.action == "update":
            assert record
            had = kind.demand(decision.before, self.context)
            if had and had.guest and need.guest and _shrinks_disk(had.guest, need.guest):
                message = f"{path} is resized to a smaller disk, which most hypervisors refuse"
                self.warnings.append(Problem(message))
            if had != need:
                self._claims.append(CapacityClaim(path, need, record.id, had or Demand()))
        elif not (
            record and decision.resume and self._observations[record.token].health == "sound"
        ):
            self._claims.append(CapacityClaim(path, need))

    def defer(self, index: int) -> None:
        change = self._changes[index]
        if change.action == "keep" or (change.action == "update" and not change.certain):
            change = replace(change, action="update", certain=False)
        note = "its members are planned once they are known"
        self._changes[index] = replace(change, deferred=True, note=note)
        self._deferred.append(change.resource)
        self.context.incomplete = True

    def finish(self, id: str, action: StackAction) -> Plan:
        going = self._obsolete_records()
        by_token = {record.token: record for record in going}
        policies = {record.token: deletion_policy(record, by_token) for record in going}
        spare = [r for r in going if r.token not in self._superseded]
        live = {change.resource for change in self._changes}
        removed = [record for record in spare if record.path not in live]
        renames = guards.likely_renames(
            self.prior.name, [r for r in removed if r.built], self._created
        )
        self._check_still_held(removed, renames)
        deletions = [
            self._deletion_change(r, policies[r.token], r.path in live) for r in reversed(spare)
        ]
        deleted = [r for r in going if policies[r.token] != "Retain" and not r.hollow]
        by_path = {change.resource: index for index, change in enumerate(self._changes)}
        places = {r.token: index for index, r in enumerate(reversed(spare), len(self._changes))}
        for record in deleted:
            index = places[record.token] if record.token in places else by_path[record.path]
            self._note_destructive_change(index, record, None, {})
        changes = self._propagate_to_containers(
            self._losses.annotate(self._changes + deletions, by_token)
        )
        self._refusals += self._losses.refusals
        if not self.plan_inputs.is_rollback:
            pairs = zip(deletions, reversed(spare), strict=True)
            guarded = [*self._changes, *(change for change, record in pairs if record.built)]
            self._refusals += guards.protection_refusals(
                self.prior.name, guarded, self.prior.protected
            )
        # Heat adds spare members by itself.
        if not self.plan_inputs.is_rollback and self.plan_inputs.heat is None:
            self._refusals += guards.min_in_service_refusals(self.scopes, self._changes)
        for record in deleted:
            self.diagnostics.check_record(record, "DELETE")
            if user := self._external_paths.get((record.type, record.id)):
                self._refusals.append(
                    f"{record.path} would be deleted, but {user} names it as its external_id; "
                    f"`stackview forget` {record.path} first"
                )
        self._warn_of_blocked_deletions(deleted, changes)
        self.warnings += self.diagnostics.warnings
        self._refusals += self.diagnostics.refusals
        revision = self.cloud.capacity_revision()
        fitting = self._check_fit(deleted)
        for index, change in enumerate(changes):
            if change.action != "delete" and (spot := fitting.placements.get(change.resource)):
                place = server_requests.describe_host_and_cells(spot.host, spot.cells)
                if not self.cloud.simulated:
                    place = f"room on {place}"  # Nova makes its own choice.
                moved = change.note and change.note != place and spot.cells
                changes[index] = replace(
                    change, note=f"{change.note} → {place}" if moved else place
                )
        for index, note in self._losses.notes.items():
            both = "; ".join(filter(None, (changes[index].note, note)))
            changes[index] = replace(changes[index], note=both)
        plan_inputs = replace(
            self.plan_inputs,
            capacity_revision=revision if self._claims else "",
            observations=self._observations,
            starting_records=self._chosen,
            deletable_records=frozenset(record.token for record in going),
            lost_volumes=frozenset(self._losses.lost),
            spared_volumes=frozenset(self._losses.spared),
            placements=fitting.placements,
            awaited_resizes=fitting.waits_for,
        )
        unused = [
            Problem(f"the adopt file's {path} is not in the template, and is left out")
            for path in self.plan_inputs.adopted
            if path not in live
        ]
        warnings = (*self.warnings, *self.context.assumptions.values(), *renames.values(), *unused)
        reasons = tuple(map(self._scrubber.scrub, fitting.fit.reasons))
        return Plan(
            id,
            self.prior.name,
            action,
            tuple(changes),
            replace(fitting.fit, reasons=reasons),
            warnings,
            tuple(self._refusals),
            plan_inputs,
        )

    def _warn_of_blocked_deletions(
        self, deleted: Sequence[Record], changes: Sequence[Change]
    ) -> None:
        updated = {change.resource for change in changes if change.action == "update"}
        changing = (
            record
            for record in self.prior.records
            if record.path in updated or any(is_within(record.path, p) for p in self._deferred)
        )
        moving = {record.id or "" for record in (*deleted, *changing)} if deleted else set()
        # What was cut short may have left objects whose ids were never recorded.
        for record in deleted if all(r.built for r in deleted) else ():
            if (kind := self._types.implemented(record.type)) and not record.external:
                existing = existing_resource(record, self.prior.name, self.cloud)
                self.warnings += blocked_deletion_warnings(kind, existing, self._ids, moving)

    def _obsolete_records(self) -> list[Record]:
        def gone(record: Record) -> bool:
            seen = self._observations.get(record.token)
            return seen is not None and seen.health == "absent"

        undoes = self.plan_inputs.rollback_of
        return [
            record
            for record in self.prior.records
            if record.token not in self._staying
            and not record.is_placeholder
            and (
                undoes is None
                or record.created_by == undoes
                or (record.token in self._superseded and (not record.built or gone(record)))
            )
            and not any(is_within(parent_path(record.path), path) for path in self._deferred)
        ]

    def _deletion_change(self, record: Record, policy: str, left_over: bool) -> Change:
        kind = self._types.implemented(record.type)
        if kind is None and policy != "Retain":
            self._refusals.append(
                f"{record.path} cannot be deleted, because the plugin for {record.label} is not "
                "loaded; load it, or `stackview forget` the resource"
            )
        return Change(
            record.path,
            record.label,
            "delete",
            effects=deletion_effects(record, kind, self._observe(record))
            if policy == "Delete"
            else (),
            cause=Cause("state", record.status) if left_over else None,
            requires=tuple(record.requires),
            container=record.container,
            deletion_policy=policy,
            note="left over from an earlier operation" if left_over else record.summary,
        )

    def _check_still_held(self, removed: Sequence[Record], renames: Mapping[str, Problem]) -> None:
        """Deletions come last, so a new resource cannot have what a removed one still holds."""
        problems = []
        for record in removed if self._exclusive_users and not self.plan_inputs.is_rollback else ():
            kind = self._types.implemented(record.type)
            for held in (
                kind.holds(reveal(record.properties))
                if kind and record.built and not record.released
                else ()
            ):
                if node := self._exclusive_users.get(held):
                    advice = (
                        renames[record.path].message
                        if record.path in renames
                        else (f"remove {record.path} in an update of its own first")
                    )
                    message = (
                        f"{node.path} needs {held}, which {record.path} holds until the end "
                        f"of the update; {advice}"
                    )
                    problems.append(node.spec.location.problem(self._scrubber.scrub(message)))
        if problems:
            raise InvalidInput(problems)

    def _propagate_to_containers(self, changes: list[Change]) -> list[Change]:
        """A container is updated when anything within it changes."""
        within: dict[str, bool] = dict.fromkeys(self.changed_containers, True)
        for change in changes:
            path = change.resource
            while change.action != "keep" and (path := parent_path(path)):
                within[path] = (
                    within.get(path, False) or change.certain or change.action == "create"
                )
        return [
            replace(
                change,
                action="update",
                certain=within[change.resource] or (change.action == "update" and change.certain),
            )
            if change.resource in within and change.action in ("keep", "update")
            else change
            for change in changes
        ]

    def _check_fit(self, going: Sequence[Record]) -> FitResult:
        freed = []
        made = {claim.path for claim in self._claims}
        for record in going:
            kind = self._types.implemented(record.type)
            if kind and not kind.pure:
                observed = self._observations.get(record.token)
                need = kind.demand(reveal(record.properties), self.context)
                if need and not (observed and observed.health == "absent"):
                    freed.append(
                        FreedCapacity(
                            record.id, need.quotas, not record.built and record.path in made
                        )
                    )
        doubts = dict.fromkeys(self._deferred, "its members are not known yet")
        if not (self._claims or freed or doubts):
            return FitResult(Fit())
        holders = [(claim.id, claim.need.quotas) for claim in self._claims]
        holders += [(item.id, item.quotas) for item in freed]
        survey = self.cloud.read_capacity(
            {name for _, quotas in holders for name, amount in quotas.items() if amount},
            [id for id, quotas in holders if id and "instances" in quotas],
        )
        return check_fit(self._claims, freed, doubts, survey, self.context)


def _shrinks_disk(before: Guest, after: Guest) -> bool:
    return not after.boots_from_volume and after.flavor.disk < before.flavor.disk


def restricted_action_refusal(node: Node, decision: Decision) -> str | None:
    """Why the environment's `restricted_actions` forbid this decision, if they do."""
    acts = decision.action == "replace" or (decision.action == "update" and decision.diff)
    if acts and decision.action in node.scope.registry.restricted_actions(node.spec.name):
        return f"{node.path} needs the action '{decision.action}', which the environment restricts"
    return None
