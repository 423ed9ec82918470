"""Builds a plan from the changes, and adds deletions, refusals and the capacity check."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from ..model.changes import Action, Cause, Change
from ..model.errors import Location, Problem
from ..model.fit import FitReason
from ..model.plan import Plan, StackAction
from ..model.plan_inputs import Observation, PlanInputs
from ..model.records import Record, is_within_any, parent_path
from ..model.remedies import Remedy
from ..model.sites import HOME, Site
from ..model.values import Scrubber, reveal
from ..placement.server_requests import describe_host_and_cells
from ..resources.containers import LOCATION, RemoteStackType
from ..resources.contract import Properties
from ..resources.registry import TypeRegistry
from . import guards
from .context import CloudPlanContext
from .data_loss import DataLossAnalysis
from .decision import deletion_effects
from .diagnostics import DiagnosticCollector
from .fit import FitCheck
from .record_index import deletion_policy
from .resource_plan import ResourcePlan
from .scopes import Node, ResourceScope
from .site_checks import ChecksBySite, SiteChecks


class PlanBuilder:
    """Collects the planner's decisions. Call `add` for each resource, and then `finish` once."""

    def __init__(self, context: CloudPlanContext, inputs: PlanInputs, types: TypeRegistry) -> None:
        self._context, self._prior = context, context.prior
        self._inputs, self._types = inputs, types
        self.diagnostics = DiagnosticCollector(
            self._prior.name, inputs, context.cloud, types, context.cloud_at
        )
        self.scopes: dict[str, ResourceScope] = {}
        self.warnings: list[Problem] = []
        # The paths of containers that change although none of their members does.
        self.changed_containers: set[str] = set()
        self._changes: list[Change] = []
        self._refusals: list[str] = []
        self._remedies: list[Remedy] = []
        # When a plan's fit is checked again, this starts with what the first preview observed.
        self._observations = dict(inputs.observations)
        self._starting_records: dict[str, str] = {}
        # The tokens of the records that stay, and of those that a replacement will delete.
        self._staying: set[str] = set()
        self._replaced: set[str] = set()
        self._deferred: list[str] = []
        self._skipped: set[str] = set()
        # The steps that may need capacity. That is worked out once all are planned, since a server
        # can name an image or a flavor that a later resource makes.
        self._claiming: list[tuple[ResourcePlan, Properties]] = []
        # The paths of the remote stacks for whose region or cloud the local cloud stands in.
        self._assumed: set[str] = set()
        # By path: the type and the properties of each new resource.
        self._created: dict[str, tuple[str, Properties]] = {}
        # By type and id: the path of each external resource.
        self._external_paths: dict[tuple[str, str | None], str] = {}
        self._scrubber = Scrubber()
        self._sites: dict[str, Site] = {}
        self.checks = ChecksBySite(self._new_checks)

    def _new_checks(self, site: Site) -> SiteChecks:
        context, inputs = self._context.at(site), self._inputs
        return SiteChecks(
            context,
            FitCheck(context, self.warnings, in_heat=inputs.heat is not None),
            guards.ExclusiveHoldings(self._scrubber),
            DataLossAnalysis(context, inputs, self._types, self._observations),
        )

    def observe(self, record: Record) -> Observation | None:
        """Return the cloud's state of a resource, or None if its record can be trusted.

        The cloud is read once, and only for a refresh or a resource that failed or is unhealthy.
        """
        doubtful = record.unhealthy or record.step_failed or self._inputs.refresh
        readable = not (record.container or record.external or record.hollow)
        unread = doubtful and readable and record.token not in self._observations
        if unread and (kind := self._types.implemented(record.type)):
            seen = kind.observe(self._context.existing(record))
            deleting = record.status.startswith("DELETE")
            if record.released and seen.health == "absent" and not deleting:
                seen = Observation("sound")  # It was removed only to make way for its replacement.
            self._observations[record.token] = seen
        return self._observations.get(record.token)

    def _observed_health(self, record: Record | None) -> str | None:
        seen = self._observations.get(record.token) if record else None
        return seen.health if seen else None

    def add(self, planned: ResourcePlan) -> int:
        """Add the change of one resource of the template, and return its index in the plan."""
        node, record, decision = planned.node, planned.record, planned.decision
        kind, action, path = planned.desired.kind, decision.action, node.path
        index, properties = len(self._changes), reveal(planned.desired.properties)
        if record:
            self._starting_records[path] = record.token
            (self._staying if planned.continued_record else self._replaced).add(record.token)
            if record.drift and action == "keep" and not self._inputs.refresh:
                refresh = Remedy("refresh", self._prior.name)
                message = f"{path} has drifted from its template; {refresh} plans its repair"
                self.warnings.append(Problem(message, remedies=(refresh,)))
        elif action == "create" and (node.container or not kind.pure):
            self._created[path] = (node.type, properties)
        if node.spec.external_id is not None and isinstance(node.id, str):
            self._external_paths[node.type, node.id] = path
        if node.inner_site:
            self._sites[path] = node.inner_site
            if LOCATION in properties and self._context.cloud.simulated:
                self._assumed.add(path)
        here = self.checks[node.scope.site]
        here.losses.add(index, planned, properties)
        # An uncertain change is checked against the restrictions at its step, when it is known.
        refusal = planned.restriction_refusal()
        if refusal and decision.certain and not self._inputs.is_rollback:
            self._refusals.append(refusal)
        if not (kind.pure or planned.uses_existing_object):
            self._scrubber.learn(planned.desired.properties)
            here.context.add_planned(node, properties, made=action != "keep")
            if action != "keep":
                if not (decision.resume and self._observed_health(record) == "sound"):
                    self._claiming.append((planned, properties))
                self._refusals += here.holdings.claim(node, kind.holds(properties))
        place = node.spec.location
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
                note=self._note(planned),
                location=Location(place.file, place.line),
            )
        )
        return index

    def skip(self, node: Node, record: Record | None) -> None:
        """Add a resource that stays as it is, although it has a change pending."""
        self._skipped.add(node.path)
        if record and not record.is_placeholder:
            self._starting_records[node.path] = record.token
            if record.built and node.has_cloud_object:
                self._context.at(record.site).add_planned(node, reveal(record.properties), False)
        requires, note = tuple(node.required_paths), "its pending change is skipped"
        change = Change(node.path, node.label, "keep", requires=requires, note=note)
        self._changes.append(replace(change, container=node.container))

    def _note(self, planned: ResourcePlan) -> str:
        """Return the short note that is shown beside a change.

        Its placement may later replace it.
        """
        record, action, scaling = planned.record, planned.decision.action, self._inputs.scaling
        if scaling and scaling.group == planned.node.path:
            return f"scaled to {scaling.size}"
        if planned.uses_existing_object and action == "create":
            return "existing"
        if isinstance(planned.desired.kind, RemoteStackType):
            return planned.desired.kind.summary(planned.desired.properties, {})
        listens = planned.desired.kind.takes_guest_signals and not planned.uses_existing_object
        if listens and self._inputs.signal_url and action in ("create", "replace"):
            return self._inputs.signal_url
        if record is None or action == "create":
            return ""
        restored = planned.continued_record and record.retired_by
        return "back to the object that it had before" if restored else record.summary

    def defer(self, index: int, site: Site) -> None:
        """Mark the change at `index` as a container whose members are planned during the apply."""
        change = self._changes[index]
        if change.action == "keep":
            change = replace(change, action="update", certain=False)
        note = "its members are planned once they are known"
        self._changes[index] = replace(change, deferred=True, note=note)
        self._deferred.append(change.resource)
        self._context.at(site).incomplete = True

    def finish(self, action: StackAction) -> Plan:
        """Add the deletions, run the checks that need the whole plan, and return the plan."""
        for planned, properties in self._claiming:
            self.checks[planned.node.scope.site].fit.claim(planned, properties)
        obsolete = {record.token: record for record in self._obsolete_records()}
        if (skipped := self._inputs.skipped) and not self._inputs.is_rollback:
            if skipped.find_all:
                paths = self._skipped.union(record.path for record in obsolete.values())
                skipped = replace(skipped, paths=frozenset(paths), find_all=False)
            obsolete = {}
        policies = {token: deletion_policy(r, obsolete) for token, r in obsolete.items()}
        # The deletion of a replaced record is shown by its replacement, and needs no change.
        unwanted = [record for record in obsolete.values() if record.token not in self._replaced]
        by_path = {change.resource: index for index, change in enumerate(self._changes)}
        removed = [record for record in unwanted if record.built and record.path not in by_path]
        renames = guards.likely_renames(self._prior.name, removed, self._created)
        # Only stackview's own records can be moved, and one of its stacks may have the same name.
        moves = {} if self._inputs.heat else renames
        for checks in () if self._inputs.is_rollback else self.checks:
            there = [r for r in removed if r.site.place == checks.context.site.place]
            checks.holdings.check_released(there, self._types, renames, moves)
        deletions = {
            r.token: self._deletion(r, policies[r.token], left_over=r.path in by_path)
            for r in reversed(unwanted)
        }
        deleted = [r for r in obsolete.values() if policies[r.token] != "Retain" and not r.hollow]
        by_token = {token: index for index, token in enumerate(deletions, len(self._changes))}
        for record in deleted:
            index = by_token[record.token] if record.token in by_token else by_path[record.path]
            self.checks[record.site].losses.watch(index, record, None, {})
        changes, losses = [*self._changes, *deletions.values()], [c.losses for c in self.checks]
        for found in losses:
            changes = found.annotate(changes, obsolete)
            self._refusals += found.refusals
            self._remedies += found.remedies
        changes = self._propagate_to_containers(changes)
        self._check_guards([change for token, change in deletions.items() if obsolete[token].built])
        self._check_deletions(deleted)
        capacity_revision = self._context.cloud.capacity_revision()
        for record in deleted:
            if self._observed_health(record) != "absent":
                self.checks[record.site].fit.free(record, self._types.implemented(record.type))
        doubts = dict.fromkeys(self._deferred, "its members are not known yet")
        changed = (c.resource for c in changes if c.action != "keep")
        assumed = filter(self._assumed.__contains__, changed)
        doubts |= dict.fromkeys(assumed, "its region or cloud is only assumed")
        fit, placements, awaited_resizes = self.checks.check_fit(doubts)
        for checks in () if self._inputs.is_rollback else self.checks:
            self._refusals += map(self._scrubber.scrub, checks.fit.refusals)
        inputs = replace(
            self._inputs,
            observations=self._observations,
            starting_records=self._starting_records,
            deletable_records=frozenset(obsolete),
            lost_volumes=frozenset(id for found in losses for id in found.lost),
            spared_volumes=frozenset(id for found in losses for id in found.spared),
            sites=self._sites,
            skipped=skipped,
            placements=placements,
            awaited_steps=awaited_resizes,
            room_needs=self.checks[HOME].fit.room_needs(self._scrubber.scrub),
            capacity_revision=capacity_revision if any(c.fit.claims for c in self.checks) else "",
        )
        self.warnings += self.diagnostics.warnings
        self.warnings += [*self._context.assumptions.values(), *moves.values()]
        self.warnings += [
            Problem(f"the adopt file's {path} is not in the template, and is left out")
            for path in inputs.adopted
            if path not in by_path
        ]
        return Plan(
            str(uuid.uuid4()),
            self._prior.name,
            action,
            tuple(self._with_notes(n, change, inputs) for n, change in enumerate(changes)),
            fit.with_reasons(map(self._scrubbed, fit.reason_parts)),
            tuple(self.warnings),
            (*self._refusals, *self.diagnostics.refusals),
            inputs,
            remedies=(*self._remedies, *self.diagnostics.remedies),
        )

    def _scrubbed(self, reason: FitReason) -> FitReason:
        scrub = self._scrubber.scrub
        return FitReason(scrub(reason.cause), tuple(map(scrub, reason.paths)))

    def _with_notes(self, index: int, change: Change, inputs: PlanInputs) -> Change:
        """Add to a change's note where the resource is placed, and which volumes it leaves."""
        note = change.note
        if change.action != "delete" and (placement := inputs.placements.get(change.resource)):
            place = describe_host_and_cells(placement.host, placement.cells)
            if not self._context.cloud.simulated:
                place = f"room on {place}"  # The cloud makes its own choice.
            note = f"{note} → {place}" if note and note != place and placement.cells else place
        spared = (checks.losses.notes.get(index) for checks in self.checks)
        note = "; ".join(filter(None, (note, *spared)))
        return change if note == change.note else replace(change, note=note)

    def _check_guards(self, deletions: Sequence[Change]) -> None:
        """Refuse what would harm a protected resource, or leave a group with too few in service."""
        if not self._inputs.is_rollback:
            for found in guards.protection_refusals(self._prior, [*self._changes, *deletions]):
                self._refusals.append(found[0])
                self._remedies.append(found[1])
            if self._inputs.heat is None:  # Heat adds spare members by itself.
                self._refusals += guards.min_in_service_refusals(self.scopes, self._changes)

    def _check_deletions(self, deleted: Sequence[Record]) -> None:
        """Refuse to delete what the template still uses, or what its type says cannot go."""
        for record in deleted:
            self.diagnostics.check_record(record, "DELETE")
            if user := self._external_paths.get((record.type, record.id)):
                self._refusals.append(
                    f"{record.path} would be deleted, but {user} names it as its external_id; "
                    f"{self._suggest_forgetting(record)} lets it go"
                )

    def _suggest_forgetting(self, record: Record) -> Remedy:
        self._remedies.append(remedy := self._prior.forgetting(record))
        return remedy

    def _obsolete_records(self) -> list[Record]:
        """Return the records that the plan removes.

        A rollback removes only the records that the failed operation created, and those that it
        replaces because their object was never built or no longer exists. The members of a deferred
        container are left alone.
        """

        def may_remove(record: Record) -> bool:
            useless = not record.built or self._observed_health(record) == "absent"
            own = self._inputs.rollback_of in (None, record.created_by)
            return own or (record.token in self._replaced and useless)

        return [
            record
            for record in self._prior.records
            if record.token not in self._staying and not record.is_placeholder
            if may_remove(record) and not is_within_any(parent_path(record.path), self._deferred)
        ]

    def _deletion(self, record: Record, policy: str, left_over: bool) -> Change:
        """Return the change that deletes a record.

        `left_over` says that an earlier operation left it at a path that the template still uses.
        """
        kind = self._types.implemented(record.type)
        if kind is None and policy != "Retain":
            self._refusals.append(
                f"{record.path} cannot be deleted, because the plugin for {record.label} is not "
                f"loaded; load it, or let it go with {self._suggest_forgetting(record)}"
            )
        effects = deletion_effects(record, kind, self.observe(record)) if policy == "Delete" else ()
        change = change_of_record(record, "delete")
        if left_over:
            note = "left over from an earlier operation"
            change = replace(change, cause=Cause("state", record.status), note=note)
        return replace(change, effects=effects, deletion_policy=policy)

    def _propagate_to_containers(self, changes: list[Change]) -> list[Change]:
        """Return the changes, with every container updated if anything within it changes."""
        # By a container's path: whether one of the changes within it is certain.
        certain = dict.fromkeys(self.changed_containers, True)
        for change in changes:
            path, sure = change.resource, change.certain or change.action == "create"
            while change.action != "keep" and (path := parent_path(path)):
                certain[path] = certain.get(path, False) or sure
        for index, change in enumerate(changes):
            if change.resource in certain and change.action in ("keep", "update"):
                sure = certain[change.resource] or (change.action == "update" and change.certain)
                changes[index] = replace(change, action="update", certain=sure)
        return changes


def change_of_record(r: Record, action: Action) -> Change:
    """Return a change that describes a resource from its record, and not from a template."""
    return Change(
        r.path,
        r.label,
        action,
        requires=tuple(r.requires),
        container=r.container,
        note=r.summary,
        location=Location(r.file, r.line),
    )
