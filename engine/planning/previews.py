"""Makes the plan for each command, such as create, update, retry or restart, from the store."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..clouds import Cloud
from ..clouds.openstack.driver import looks_like_id
from ..model.changes import Cause, Change, Diff
from ..model.cloud_binding import MANIFEST, CloudBinding
from ..model.definition import Definition
from ..model.errors import Problem, Refused
from ..model.fit import Fit, combined_fit
from ..model.names import check_stack_name
from ..model.plan import Plan, StackAction
from ..model.plan_inputs import Adoption, PlanInputs
from ..model.records import Record, parent_path
from ..model.time_limit import no_time_limit
from ..model.values import Value
from ..resources.containers import ScalingPolicyType
from ..resources.registry import TypeRegistry
from ..store import StackRow, Store, busy_error
from ..store.all_records import all_records
from ..store.scaling_signals import listened_urls
from ..store.writer import find_stack_for_plan
from .builder import change_of_record
from .context import PriorState
from .diagnostics import DiagnosticCollector
from .graphs import dependents_of
from .history import APPLYING_ACTIONS, StackHistory, had_rollback_on
from .moves import undone_move_refusals
from .planner import make_plan
from .stack_tree import StackTree
from .unheard_policies import warn_of_unheard_policies
from .value_diff import parameter_diff

_NO_ROLLBACK = Problem(
    "the failed operation had rollback on but was not rolled back, so a retry cannot undo it"
)


def name_taken_error(stack: StackRow) -> Refused:
    """Return the error to raise when a new stack would take the name of this one."""
    return busy_error(stack) if stack.running else Refused(f"stack '{stack.name}' already exists")


def check_unowned(store: Store, types: TypeRegistry, plan: Plan) -> None:
    """Raise `Refused` if an object that the plan adopts already belongs to a stack.

    An object has only one owner, but any stack may refer to it as external.
    """
    paths: dict[str, list[str]] = {}
    for path, adoption in plan.inputs.adopted.items():
        if "external_id" not in adoption.data:
            paths.setdefault(adoption.id, []).append(path)
    if not paths:
        return
    type_names = {change.resource: change.type for change in plan.changes}
    here = CloudBinding.parse(plan.inputs.cloud)
    for stack, cloud, record in all_records(store):
        for path in () if record.external else paths.get(record.id or "", ()):
            # An id such as `1` is unique only among one kind of object, and only in one region.
            both = (types.get(name) for name in (record.type, type_names.get(path, "")))
            kinds = {one.kind for one in both if one and one.kind}
            there = CloudBinding.parse(record.cloud or cloud)
            is_here = (there.endpoint, there.region) == (here.endpoint, here.region)
            if len(kinds) < 2 and (is_here or looks_like_id(str(record.id))):
                raise Refused(f"{path} ({record.shown_id}) is {record.path} of stack '{stack}'")


def other_stack_finder(store: Store, stack_id: str) -> Callable[[str], str | None]:
    """Return a function that names another stack that has the object with a given id."""

    def find(id: str) -> str | None:
        holder = store.find_resource(id)
        return holder[0].name if holder and holder[0].id != stack_id else None

    return find


def _require_idle(stack: StackRow) -> None:
    if stack.running:
        raise busy_error(stack)


def _refuse_if_partly_deleted(stack: StackRow) -> None:
    if stack.status.startswith("DELETE"):
        raise Refused(f"stack '{stack.name}' is partly deleted; retry the delete")


@dataclass(frozen=True, slots=True)
class Previews:
    """Makes the plan for each command. Raises `Refused` if the stack's state forbids one."""

    store: Store
    types: TypeRegistry
    # This opens a cloud, given its binding and whether the plan is a rehearsal.
    cloud: Callable[[str, bool], Cloud]
    signal_url: str | None = None
    # The records that the latest plan was made from, by its stack's id and revision, so that its
    # dry run need not read them again.
    _latest_records: dict[tuple[str, int], Sequence[Record]] = field(default_factory=dict)

    def plan(self, action: StackAction, stack: StackRow, inputs: PlanInputs) -> Plan:
        """Plan an action on an existing stack from its current records, whatever its status."""
        return self._plan(action, StackHistory(self.store, stack), inputs)

    def _plan(self, action: StackAction, history: StackHistory, inputs: PlanInputs) -> Plan:
        stack, records = history.stack, self.store.records(history.stack)
        if inputs.definition:
            inputs = replace(inputs, definition=history.with_secrets(inputs.definition, records))
        current = history.definition() if stack.definition else None
        edited = not current or current != inputs.definition
        if edited and action == "update":
            kinds = ((r.path, self.types.get(r.type)) for r in records if not r.external)
            renewed = [path for path, kind in kinds if kind and kind.replaced_by_every_edit]
            forced = dict.fromkeys(renewed, Cause("state", "renewed by every update"))
            inputs = replace(inputs, forced_replacements=forced | inputs.forced_replacements)
        prior = replace(self._prior_state(stack, records), edited=edited, definition=current)
        cloud = self.cloud(inputs.cloud, inputs.rehearse)
        # The definition in force was accepted once, so it can always be planned again.
        with nullcontext() if edited else no_time_limit():
            plan = make_plan(action, prior, inputs, self.types, cloud)
        self._latest_records.clear()
        if plan.changes_something and not stack.running:
            self._latest_records[stack.id, stack.latest.number] = records
        return self._with_listener_warnings(plan, records)

    def _with_listener_warnings(self, plan: Plan, records: Sequence[Record]) -> Plan:
        listened = partial(listened_urls, self.store)
        return warn_of_unheard_policies(plan, records, self.types, listened)

    def _prior_state(self, stack: StackRow, records: Sequence[Record]) -> PriorState:
        parameters = stack.contents.get("parameters", {}) if stack.definition else {}
        outputs, other = stack.contents.get("outputs", {}), other_stack_finder(self.store, stack.id)
        return PriorState(stack.name, records, stack.protected, parameters, outputs, False, other)

    def starting_state(self, plan: Plan) -> PriorState:
        """Return the state that a plan was made from. Raises `Busy` or `StalePlan`."""
        if not plan.inputs.revision:
            return PriorState(plan.stack)
        store, inputs = self.store, plan.inputs
        with store.database.reading() as connection:
            stack = find_stack_for_plan(store, connection, inputs.stack_id, inputs.revision, None)
            assert stack
            records = self._latest_records.pop((stack.id, inputs.revision), None)
            return self._prior_state(stack, records or store.select_records(connection, stack))

    def _new_inputs(self, stack: StackRow, **fields: Any) -> PlanInputs:
        """Return the inputs of a plan for the stack as it is now. Raises `Busy`."""
        _require_idle(stack)
        fields["signal_url"] = self.signal_url
        return PlanInputs(stack.id, stack.latest.number, stack.cloud, **fields)

    def create(
        self,
        name: str,
        cloud: str,
        definition: Definition,
        rehearse: bool,
        adopted: Mapping[str, Adoption] | None = None,
        protected: Sequence[str] = (),
    ) -> Plan:
        """Plan a new stack. With `adopted`, it takes over those objects instead of creating any."""
        check_stack_name(name)
        if existing := self.store.find(name):
            raise name_taken_error(existing)
        id = str(uuid.uuid4())
        inputs = PlanInputs(id, 0, cloud, definition, rehearse, signal_url=self.signal_url)
        inputs = replace(inputs, adopted=dict(adopted or {}), protected_paths=tuple(protected))
        action: StackAction = "create" if adopted is None else "adopt"
        plan = self._plan_new(action, name, inputs)
        check_unowned(self.store, self.types, plan)
        return plan

    def _plan_new(self, action: StackAction, name: str, inputs: PlanInputs) -> Plan:
        """Plan an action on a stack that has no records yet."""
        prior = PriorState(name, find_other_stack=other_stack_finder(self.store, inputs.stack_id))
        cloud = self.cloud(inputs.cloud, inputs.rehearse)
        return self._with_listener_warnings(make_plan(action, prior, inputs, self.types, cloud), ())

    def update(
        self, stack: StackRow, definition: Definition | None, rehearse: bool, refresh: bool = False
    ) -> Plan:
        """Plan an update of the stack to a new definition."""
        inputs = self._new_inputs(stack, definition=definition, rehearse=rehearse, refresh=refresh)
        return self._update(StackHistory(self.store, stack), inputs, None)

    def revision(
        self, stack: StackRow, number: int | None, refresh: bool = False, **fields: Any
    ) -> Plan:
        """Plan an update to an earlier operation's definition, by default the one in force.

        `fields` are further fields of `PlanInputs`.
        """
        return self._reapply(StackHistory(self.store, stack), number, refresh=refresh, **fields)

    def _reapply(self, history: StackHistory, number: int | None = None, **fields: Any) -> Plan:
        """Plan an update to a stored definition. `fields` are further fields of `PlanInputs`."""
        definition = history.definition(number)
        rehearse = history.applied_operation(number).rehearse
        inputs = self._new_inputs(history.stack, definition=definition, rehearse=rehearse, **fields)
        return self._update(history, inputs, number)

    def _update(self, history: StackHistory, inputs: PlanInputs, number: int | None) -> Plan:
        """Plan an update, and refuse it if it would undo a move made since operation `number`."""
        stack, definition = history.stack, inputs.definition
        if stack.status.startswith("SUSPEND"):
            raise Refused(f"stack '{stack.name}' is suspended; resume it first")
        _refuse_if_partly_deleted(stack)
        plan = self._plan("update", history, inputs)
        if not (definition and plan.destructive):
            return plan
        since = history.applied_operation(number).number
        unrecorded = history.has_unrecorded_moves(since)
        # Guess at unrecorded moves only if the files are unchanged. A new template is trusted.
        unrecorded = unrecorded and history.definition(number).files == definition.files
        undone = dict(undone_move_refusals(stack, since, unrecorded, plan.changes))
        remedies = (*plan.remedies, *undone.values())
        return replace(plan, refusals=(*plan.refusals, *undone), remedies=remedies)

    def delete(self, stack: StackRow) -> Plan:
        return self.plan("delete", stack, self._new_inputs(stack))

    def parameter_changes(self, stack: StackRow, earlier: int, later: int) -> tuple[Diff, ...]:
        """Return the masked differences between the parameters of two operations."""
        history = StackHistory(self.store, stack)

        def parameters(number: int) -> Mapping[str, Value]:
            definition = history.with_secrets(history.as_given(number))
            _, template = StackTree(definition, self.types, stack.name, stack.id).require_root()
            return template.parameters

        return () if stack.cloud == MANIFEST else parameter_diff(*map(parameters, (earlier, later)))

    def retry(self, stack: StackRow) -> Plan:
        """Plan what is left of the operation that failed or was rolled back."""
        _require_idle(stack)
        history = StackHistory(self.store, stack)
        action, _, outcome = stack.status.partition("_")
        rollback = action != "CHECK" and had_rollback_on(stack)
        if stack.status == "ROLLBACK_COMPLETE":
            failed = [op for op in history.operations if op.action in APPLYING_ACTIONS][-1]
            return self._reapply(history, failed.number, rollback_by_default=rollback)
        if outcome != "FAILED":
            raise Refused(f"stack '{stack.name}' is {stack.status}: there is nothing to retry")
        if action == "DELETE":
            return self.delete(stack)
        if action in ("SUSPEND", "RESUME"):
            return self.suspend_or_resume(stack, "suspend" if action == "SUSPEND" else "resume")
        if action == "ADOPT":
            raise Refused(f"the adoption of '{stack.name}' failed; abandon it and adopt it again")
        if stack.definition is None:
            return self.update(stack, None, False)  # What failed is the rollback of a create.
        forced = self._unfinished_replacements(history)
        plan = self._reapply(history, refresh=action == "CHECK", forced_replacements=forced)
        # The template in force is the one that failed. Rolling back to it would try the failed step
        # again and, if that worked, make the plan's deletions and report them as rolled back.
        return replace(plan, warnings=(*plan.warnings, *[_NO_ROLLBACK] * rollback))

    def _unfinished_replacements(self, history: StackHistory) -> dict[str, Cause]:
        """Return the failed replacements that a restart or a repair began, by path.

        The template does not call for them, so a retry must force them again.
        """
        done = [op.definition for op in history.operations if op.definition and not op.failure]
        # Ids cannot be compared: the same definition is stored again when its secrets have grown.
        if history.load(history.stack.definition or "") not in map(history.load, reversed(done)):
            return {}
        records = self.store.records(history.stack)
        replaced = {r.path for r in records if r.built and r.retired_by is not None}
        return {
            r.path: Cause("state", r.status)
            for r in records
            if r.path in replaced and r.failed and not (r.built or r.cut_short or r.retired_by)
        }

    def restart(self, stack: StackRow, record: Record) -> Plan:
        """Plan to replace a resource, and those in the same container that depend on it."""
        path = record.path
        if record.external:
            raise Refused(f"{path} is external, so it cannot be replaced")
        current = (r for r in self.store.records(stack) if r.retired_by is None)
        siblings = {r.path: r for r in current if parent_path(r.path) == parent_path(path)}
        requires = {r.path: [p for p in r.requires if p in siblings] for r in siblings.values()}
        forced = dict.fromkeys(dependents_of(requires, [path]), Cause("resource", path))
        forced[path] = Cause("state", "restart")
        plan = self._reapply(StackHistory(self.store, stack), forced_replacements=forced)
        if {change.action for change in plan.changes if change.resource == path} == {"delete"}:
            raise Refused(f"the stack's template does not have {path}; update it first")
        return plan

    def signal(self, stack: StackRow, record: Record, **fields: Any) -> Plan | None:
        """Plan what a signal to a scaling policy does. Return None for any other resource.

        `fields` are further fields of `PlanInputs`.
        """
        kind = self.types.get(record.type)
        if not isinstance(kind, ScalingPolicyType):
            return None
        _require_idle(stack)
        scaling = kind.plan_scaling(record, self.store.records(stack))
        return self._reapply(StackHistory(self.store, stack), scaling=scaling, **fields)

    def suspend_or_resume(self, stack: StackRow, action: StackAction) -> Plan:
        """Plan a suspend or a resume, which updates each resource that is not in that state yet."""
        inputs, either = self._new_inputs(stack), ("SUSPEND", "RESUME")
        _refuse_if_partly_deleted(stack)
        current = (r for r in self.store.records(stack) if r.retired_by is None)
        records = [record for record in current if not record.is_placeholder]
        # The stack's own status does not tell: an update may have followed a resume that failed.
        suspended = any(r.status.startswith(("SUSPEND", "RESUME_FAILED")) for r in records)
        if action == "resume" and records and not (suspended or stack.status.startswith(either)):
            paths = ", ".join(record.path for record in records[:5])
            raise Refused(f"stack '{stack.name}' is not suspended, nor is any of {paths}")
        if failed := [r for r in records if r.failed and not r.status.startswith(either)]:
            states = ", ".join(f"{record.path} is {record.status}" for record in failed[:5])
            raise Refused(f"stack '{stack.name}' cannot be {action.rstrip('e')}ed while {states}")
        found = DiagnosticCollector(stack.name, inputs, self.cloud(stack.cloud, False), self.types)
        changes = tuple(self._suspend_or_resume_change(r, action, found) for r in records)
        id, warnings, refusals = str(uuid.uuid4()), tuple(found.warnings), tuple(found.refusals)
        return Plan(id, stack.name, action, changes, Fit(), warnings, refusals, inputs)

    def _suspend_or_resume_change(
        self, record: Record, action: str, diagnostics: DiagnosticCollector
    ) -> Change:
        change = change_of_record(record, "keep")
        if record.status == f"{action.upper()}_COMPLETE":
            return change
        diagnostics.check_record(record, action.upper())
        kind = None if record.external else self.types.implemented(record.type)
        if action == "suspend" and kind and kind.stops_on_suspend:
            change = replace(change, effects=("downtime",))
        return replace(change, action="update", cause=Cause("state", action))

    def replan(self, plan: Plan) -> Plan:
        """Make a plan again from its inputs, and from its stack and its cloud as they are now."""
        stack = self.store.find(plan.stack) if plan.inputs.revision else None
        if stack:
            return self.plan(plan.action, stack, plan.inputs)
        return self._plan_new(plan.action, plan.stack, plan.inputs)

    def recheck_fit(self, plan: Plan) -> Plan:
        """Return the plan with a new fit and new placements, if the cloud's capacity has changed.

        A preview reserves nothing, so this is called just before the apply.
        """
        inputs = plan.inputs
        cloud = self.cloud(inputs.cloud, inputs.rehearse)
        if not inputs.capacity_revision or inputs.capacity_revision == cloud.capacity_revision():
            return plan
        stack = self.store.find(plan.stack)
        if (stack.latest.number if stack else 0) != inputs.revision:
            return plan  # The plan is stale, and will be refused for that.
        again = self.replan(plan)
        self._latest_records.clear()
        new = again.inputs
        inputs = replace(inputs, placements=new.placements, awaited_steps=new.awaited_steps)
        return replace(plan, fit=combined_fit(again.fit, inputs.dry_run_fit), inputs=inputs)
