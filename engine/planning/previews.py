"""Each kind of preview: what it starts from, and when it is refused outright."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from ..clouds import Cloud
from ..model.definition import Definition
from ..model.errors import NotFound, Refused
from ..model.names import check_stack_name
from ..model.plan import (
    MANIFEST,
    Adoption,
    Cause,
    Change,
    Diff,
    Fit,
    Plan,
    PlanInputs,
    Scaling,
    StackAction,
)
from ..model.records import Record, parent_path
from ..model.time_limit import no_time_limit
from ..model.values import Value
from ..resources.containers import ScalingPolicyType
from ..resources.registry import TypeRegistry
from ..store import OperationRow, StackRow, Store, busy_error
from . import moves
from .builder import PriorState
from .diagnostics import DiagnosticCollector
from .graphs import dependents_of
from .history import with_stack_secrets
from .planner import make_plan
from .stack_tree import StackTree
from .value_diff import parameter_diff

_APPLIES = ("create", "update", "adopt")


def name_taken_error(stack: StackRow) -> Refused:
    return busy_error(stack) if stack.running else Refused(f"stack '{stack.name}' already exists")


def check_unowned(store: Store, adopted: Mapping[str, Adoption]) -> None:
    """An object has one owner, but any stack may refer to it as external."""
    owners = store.owners() if adopted else {}
    for path, adoption in adopted.items():
        if (owner := owners.get(adoption.id)) and "external_id" not in adoption.data:
            raise Refused(f"{path} ({adoption.id}) is {owner.resource} of stack '{owner.stack}'")


def other_stack_finder(store: Store, stack_id: str) -> Callable[[str], str | None]:
    """Return a function that names another stack that has the object with a given id."""

    def find(id: str) -> str | None:
        holder = store.find_resource(id)
        return holder[0].name if holder and holder[0].id != stack_id else None

    return find


@dataclass(frozen=True, slots=True)
class Previews:
    store: Store
    types: TypeRegistry
    # Given the cloud's name, and whether this is a rehearsal.
    cloud: Callable[[str, bool], Cloud]
    signal_url: str | None = None

    def plan(self, action: StackAction, stack: StackRow, plan_inputs: PlanInputs) -> Plan:
        parameters = stack.contents.get("parameters", {}) if stack.definition else {}
        records = self.store.records(stack)
        if plan_inputs.definition:
            definition = with_stack_secrets(plan_inputs.definition, self.store, stack, records)
            plan_inputs = replace(plan_inputs, definition=definition)
        outputs = stack.contents.get("outputs", {})
        edited = not stack.definition or self.definition(stack) != plan_inputs.definition
        others = other_stack_finder(self.store, stack.id)
        prior = PriorState(
            stack.name, records, stack.protected, parameters, outputs, edited, others
        )
        cloud = self.cloud(plan_inputs.cloud, plan_inputs.rehearse)
        # What the stack already has was accepted once, and can always be planned again.
        with nullcontext() if edited else no_time_limit():
            return make_plan(action, prior, plan_inputs, self.types, cloud)

    def _new_inputs(
        self, stack: StackRow, definition: Definition | None, rehearse: bool = False
    ) -> PlanInputs:
        if stack.running:
            raise busy_error(stack)
        return PlanInputs(
            stack.id,
            stack.latest.number,
            stack.cloud,
            definition,
            rehearse,
            signal_url=self.signal_url,
        )

    def create(
        self,
        name: str,
        cloud: str,
        definition: Definition,
        rehearse: bool,
        adopted: Mapping[str, Adoption] | None = None,
        protected: Sequence[str] = (),
    ) -> Plan:
        check_stack_name(name)
        if existing := self.store.find(name):
            raise name_taken_error(existing)
        check_unowned(self.store, adopted or {})
        plan_inputs = PlanInputs(
            str(uuid.uuid4()),
            0,
            cloud,
            definition,
            rehearse,
            adopted=dict(adopted or {}),
            protected_paths=tuple(protected),
            signal_url=self.signal_url,
        )
        action: StackAction = "create" if adopted is None else "adopt"
        return make_plan(
            action, PriorState(name), plan_inputs, self.types, self.cloud(cloud, rehearse)
        )

    def update(
        self,
        stack: StackRow,
        definition: Definition | None,
        rehearse: bool,
        refresh: bool = False,
        forced: Mapping[str, Cause] | None = None,
        scaling: Scaling | None = None,
        revision: int | None = None,
    ) -> Plan:
        """Plan an update. With `revision`, the definition is that earlier operation's."""
        plan_inputs = replace(self._new_inputs(stack, definition, rehearse), scaling=scaling)
        if stack.status.startswith("SUSPEND"):
            raise Refused(f"stack '{stack.name}' is suspended; resume it first")
        if stack.status.startswith("DELETE"):
            raise Refused(f"stack '{stack.name}' is partly deleted; retry the delete")
        plan_inputs = replace(plan_inputs, forced_replacements=dict(forced or {}), refresh=refresh)
        plan = self.plan("update", stack, plan_inputs)
        if definition and plan.destructive:
            applied = self.applied_operation(stack, revision)
            unrecorded = moves.has_unrecorded_moves(self.store, stack, applied.number)
            # Where it is not known what was moved, a new template is taken to be right.
            unrecorded = unrecorded and self.definition(stack, revision).files == definition.files
            undone = moves.undone_move_refusals(stack, applied.number, unrecorded, plan.changes)
            plan = replace(plan, refusals=(*plan.refusals, *undone))
        return plan

    def delete(self, stack: StackRow) -> Plan:
        return self.plan("delete", stack, self._new_inputs(stack, None))

    def applied_operation(self, stack: StackRow, number: int | None = None) -> OperationRow:
        """The operation of that number or, by default, the one whose template is in force."""
        history = [op for op in self.store.history(stack) if op.definition]
        if number is not None:
            found = [op for op in history if op.number == number]
        else:
            found = [op for op in history if op.definition == stack.definition] or history
        if not found:
            numbers = ", ".join(str(op.number) for op in history)
            raise NotFound(
                f"stack '{stack.name}' has no template at revision {number}; it has {numbers}"
            )
        return found[-1]

    def definition(self, stack: StackRow, number: int | None = None) -> Definition:
        """Return the definition of `applied`, with the resources renamed that were moved since."""
        operation = self.applied_operation(stack, number)
        assert operation.definition
        return moves.stored_definition(self.store, stack, operation.definition, operation.number)

    def parameter_changes(self, stack: StackRow, earlier: int, later: int) -> tuple[Diff, ...]:
        def parameters(number: int) -> Mapping[str, Value]:
            id = self.applied_operation(stack, number).definition
            assert id
            definition = with_stack_secrets(self.store.definition(id), self.store, stack)
            tree = StackTree(definition, self.types, stack.name, stack.id)
            root = tree.open_root()
            tree.raise_problems()
            assert root and root.instance
            return root.instance.parameters

        return () if stack.cloud == MANIFEST else parameter_diff(*map(parameters, (earlier, later)))

    def revision(
        self,
        stack: StackRow,
        number: int | None,
        refresh: bool = False,
        forced: Mapping[str, Cause] | None = None,
        scaling: Scaling | None = None,
    ) -> Plan:
        definition, rehearse = (
            self.definition(stack, number),
            self.applied_operation(stack, number).rehearse,
        )
        return self.update(stack, definition, rehearse, refresh, forced, scaling, number)

    def retry(self, stack: StackRow) -> Plan:
        self._new_inputs(stack, None)
        action, _, outcome = stack.status.partition("_")
        if stack.status == "ROLLBACK_COMPLETE":
            failed = [op for op in self.store.history(stack) if op.action in _APPLIES][-1]
            return self.revision(stack, failed.number)
        if outcome != "FAILED":
            raise Refused(f"stack '{stack.name}' is {stack.status}: there is nothing to retry")
        if action == "DELETE":
            return self.delete(stack)
        if action in ("SUSPEND", "RESUME"):
            return self.suspend_or_resume(stack, "suspend" if action == "SUSPEND" else "resume")
        if action == "ADOPT":
            raise Refused(f"the adoption of '{stack.name}' failed; abandon it and adopt it again")
        if stack.definition is None:
            return self.update(stack, None, False)  # The rollback of a create.
        return self.revision(stack, None, action == "CHECK", self._unfinished_replacements(stack))

    def _unfinished_replacements(self, stack: StackRow) -> dict[str, Cause]:
        """Replacements that a restart or a repair began, which the template does not call for."""
        done = [op for op in self.store.history(stack) if op.definition and not op.failure]
        # Not by id: the same definition is stored again when the stack's secrets have grown.
        current = self.store.definition(stack.definition or "")
        if current not in (self.store.definition(op.definition or "") for op in reversed(done)):
            return {}
        records = self.store.records(stack)
        replaced = {r.path for r in records if r.built and r.retired_by is not None}
        return {
            r.path: Cause("state", r.status)
            for r in records
            if r.path in replaced and r.failed and not (r.built or r.cut_short or r.retired_by)
        }

    def restart(self, stack: StackRow, record: Record) -> Plan:
        """Replace a resource, and all of its siblings that need it."""
        if record.external:
            raise Refused(f"{record.path} is external, so it cannot be restarted")
        outer = parent_path(record.path)
        siblings = {
            r.path: r
            for r in self.store.records(stack)
            if parent_path(r.path) == outer and r.retired_by is None
        }
        requires = {path: [p for p in r.requires if p in siblings] for path, r in siblings.items()}
        forced = dict.fromkeys(
            dependents_of(requires, [record.path]), Cause("resource", record.path)
        )
        plan = self.revision(stack, None, forced=forced | {record.path: Cause("state", "restart")})
        if {change.action for change in plan.changes if change.resource == record.path} == {
            "delete"
        }:
            raise Refused(f"the stack's template does not have {record.path}; update it first")
        return plan

    def signal(self, stack: StackRow, record: Record) -> Plan | None:
        kind = self.types.get(record.type)
        if not isinstance(kind, ScalingPolicyType):
            return None
        if stack.running:
            raise busy_error(stack)
        return self.revision(
            stack, None, scaling=kind.plan_scaling(record, self.store.records(stack))
        )

    def suspend_or_resume(self, stack: StackRow, action: StackAction) -> Plan:
        plan_inputs, done = self._new_inputs(stack, None), f"{action.upper()}_COMPLETE"
        records = [
            r for r in self.store.records(stack) if r.retired_by is None and not r.is_placeholder
        ]
        pausing = ("SUSPEND", "RESUME")
        if stack.status.startswith("DELETE"):
            raise Refused(f"stack '{stack.name}' is partly deleted; retry the delete")
        # An update may have followed a resume that failed.
        asleep = any(r.status.startswith(("SUSPEND", "RESUME_FAILED")) for r in records)
        if action == "resume" and records and not (asleep or stack.status.startswith(pausing)):
            paths = ", ".join(record.path for record in records[:5])
            raise Refused(f"stack '{stack.name}' is not suspended, nor is any of {paths}")
        if failed := [r for r in records if r.failed and not r.status.startswith(pausing)]:
            states = ", ".join(f"{record.path} is {record.status}" for record in failed[:5])
            raise Refused(f"stack '{stack.name}' cannot be {action.rstrip('e')}ed while {states}")
        changes = []
        caveats = DiagnosticCollector(
            stack.name, plan_inputs, self.cloud(stack.cloud, False), self.types
        )
        for record in records:
            kind, changing = self.types.implemented(record.type), record.status != done
            if changing:
                caveats.check_record(record, action.upper())
            stops = (
                changing
                and action == "suspend"
                and not record.external
                and kind
                and kind.stops_on_suspend
            )
            changes.append(
                Change(
                    record.path,
                    record.label,
                    "update" if changing else "keep",
                    effects=("downtime",) if stops else (),
                    cause=Cause("state", action) if changing else None,
                    requires=tuple(record.requires),
                    container=record.container,
                    note=record.summary,
                )
            )
        said = tuple(caveats.warnings), tuple(caveats.refusals)
        return Plan(
            str(uuid.uuid4()), stack.name, action, tuple(changes), Fit(), *said, plan_inputs
        )

    def recheck_fit(self, plan: Plan) -> Plan:
        """A preview is not a reservation: if capacity has changed, the fit is worked out anew."""
        plan_inputs = plan.inputs
        cloud = self.cloud(plan_inputs.cloud, plan_inputs.rehearse)
        if (
            not plan_inputs.capacity_revision
            or plan_inputs.capacity_revision == cloud.capacity_revision()
        ):
            return plan
        stack = self.store.find(plan.stack)
        if (stack.latest.number if stack else 0) != plan_inputs.revision:
            return plan  # It is stale, and will be refused for that.
        if stack:
            again = self.plan(plan.action, stack, plan_inputs)
        else:
            again = make_plan(plan.action, PriorState(plan.stack), plan_inputs, self.types, cloud)
        placed = replace(
            plan_inputs,
            placements=again.inputs.placements,
            awaited_resizes=again.inputs.awaited_resizes,
        )
        return replace(plan, fit=again.fit, inputs=placed)
