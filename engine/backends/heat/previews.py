"""Planning, with stackview's planner, an update or a delete that Heat will carry out."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from ...clouds import Cloud
from ...clouds.openstack.heat_api import HeatApi
from ...language.context import Undecided
from ...model.changes import Cause, Change
from ...model.definition import Definition
from ...model.errors import Busy, InvalidInput, Problem, Refused, join_names
from ...model.plan import Plan
from ...model.plan_inputs import HeatRequest, PlanInputs
from ...model.records import Record
from ...model.values import Value, conceal, reveal
from ...planning.context import PriorState
from ...planning.planner import make_plan
from .definitions import TEMPLATE, request_body, to_definition, to_documents
from .records import ReconstructedRecords
from .types import GROUPS, HeatTypes, SchemaOnlyHeatType
from .views import HeatSnapshot, is_running, update_failed

# For these types, Heat asks the cloud whether a failed resource is healthy before it replaces it.
_REPAIRABLE = ("OS::Nova::Server", "OS::Neutron::", "OS::Cinder::Volume", "OS::Mistral::Workflow")


def stack_digest(snapshot: HeatSnapshot, newest_event: str) -> str:
    """Return a digest that changes whenever Heat's stack does, for detecting a stale plan.

    It includes `newest_event`, because Heat's timestamps are in whole seconds and Heat hides some
    values.
    """
    stack, documents = snapshot.stack, snapshot.documents
    contents = [
        [stack["id"], stack["stack_status"], stack.get("updated_time"), newest_event],
        [documents.template, documents.environment, documents.files],
        {path: [row.id, row.status] for path, row in snapshot.rows.items()},
    ]
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def _without_remedies(plan: Plan) -> Plan:
    """Take out of a plan the advice to forget a resource, which Heat cannot do.

    That advice would act on a stack of stackview's own that has the same name.
    """
    refusals, instead = plan.refusals, "an update that first sets its deletion_policy to Retain"
    for remedy in plan.remedies:
        refusals = tuple(text.replace(str(remedy), instead) for text in refusals)
    return replace(plan, refusals=refusals, remedies=())


@dataclass(frozen=True, slots=True)
class HeatPlanner:
    """Makes plans for one of Heat's stacks from a snapshot of it."""

    snapshot: HeatSnapshot
    digest: str
    api: HeatApi
    types: HeatTypes
    cloud: Cloud
    # Returns the name of stackview's stack that has the object with this id.
    other_stack: Callable[[str], str | None]
    # The state that each plan was made from, which its dry run need not read from Heat again.
    prior_states: dict[HeatRequest | None, PriorState] = field(default_factory=dict)

    def _plan_inputs(
        self, definition: Definition | None, method: str, body: object = None
    ) -> PlanInputs:
        stack = self.snapshot.stack
        if is_running(stack):
            raise Busy(f"Heat's stack '{stack['stack_name']}' is {stack['stack_status']}")
        request = HeatRequest(self.digest, method, json.dumps(body))
        return PlanInputs(stack["id"], 0, self.cloud.name, definition, heat=request)

    def reconstruct(self, target: Definition | None) -> tuple[PriorState, ReconstructedRecords]:
        """Work out the stack's state, for an update to `target` or, with None, for a delete."""
        text = "\n".join(target.files.values()) if target else ""
        rebuilt = ReconstructedRecords(self.snapshot, self.api, self.types, self.cloud.zones, text)
        name, records = self.snapshot.stack["stack_name"], rebuilt.all(hidden_members=not target)
        prior = PriorState(name, records, find_other_stack=self.other_stack)
        if target:
            prior = replace(prior, parameters=rebuilt.parameters, outputs=self._outputs())
        return prior, rebuilt

    def _outputs(self) -> dict[str, Value]:
        """Return the outputs that Heat gives, with their secrets marked."""
        is_secret, found = self.snapshot.documents.secret_flow.is_secret_output, {}
        for output in self.snapshot.stack.get("outputs") or ():
            key, value = output["output_key"], output.get("output_value")
            if "output_value" in output and not output.get("output_error"):
                found[key] = (
                    conceal(value) if is_secret(key) else self.snapshot.scrubber.mark(value)
                )
        return found

    def delete(self) -> Plan:
        plan_inputs = self._plan_inputs(None, "DELETE")
        prior = self.prior_states[plan_inputs.heat] = self.reconstruct(None)[0]
        records = prior.records
        plan = _without_remedies(make_plan("delete", prior, plan_inputs, self.types, self.cloud))
        unknown = {r.path for r in records if not (r.container or self.types.has(r.label))}
        unknown -= {r.path for r in records if r.type != "OS::Heat::None"}
        message = (
            f"stackview does not know the type of {join_names(sorted(unknown))}: data may be lost"
        )
        return replace(plan, warnings=(*plan.warnings, *[Problem(message)] * bool(unknown)))

    def update(self, written: Definition, existing: bool) -> Plan:
        """Plan an update to the definition `written`.

        With `existing`, the request is a PATCH, so Heat keeps the values that are not sent.
        """
        stack = self.snapshot.stack
        name, status = stack["stack_name"], stack["stack_status"]
        if status.startswith(("SUSPEND", "DELETE")):
            raise Refused(f"Heat's stack '{name}' is {status}, and Heat will not update it")
        # The plan is made from what will be sent, so that the two cannot differ.
        documents = to_documents(written, self.types, self.snapshot.documents.files)
        documents = replace(documents, remembered=self.snapshot.documents.remembered)
        body = request_body(documents) | {"tags": ",".join(stack.get("tags") or ()) or None}
        plan_inputs = self._plan_inputs(
            to_definition(documents), "PATCH" if existing else "PUT", body
        )
        prior, rebuilt = self.reconstruct(written)
        self.prior_states[plan_inputs.heat] = prior
        plan_inputs = replace(plan_inputs, forced_replacements=_always_replaced(prior.records))
        try:
            try:
                plan = make_plan("update", prior, plan_inputs, self.types, self.cloud)
            except InvalidInput:
                # The files as the user wrote them give the same errors, with their line numbers.
                own = replace(
                    plan_inputs, definition=replace(written, secrets=documents.secret_texts)
                )
                make_plan("update", prior, own, self.types, self.cloud)
                raise
        except Undecided:
            raise Refused(
                "a condition depends on a hidden parameter, whose value Heat does not give; "
                "give that parameter again"
            ) from None
        return self._with_heat_warnings(_without_remedies(plan), rebuilt)

    def _with_heat_warnings(self, plan: Plan, rebuilt: ReconstructedRecords) -> Plan:
        """Adjust the plan for what only Heat knows or decides, and warn of it."""
        changes = tuple(self._adjust_change(change, rebuilt) for change in plan.changes)
        schema_only = sorted(
            {
                change.type
                for change in changes
                if change.action in ("update", "replace")
                and isinstance(self.types.get(change.type), SchemaOnlyHeatType)
            }
        )
        notes = [
            f"stackview knows only the schema of {join_names(schema_only)}: Heat may replace "
            "where this says update, and other effects are not shown"
        ] * bool(schema_only)
        if update_failed(self.snapshot.stack):
            notes.append("Heat does not say what the failed update left undone, so more may change")
        if any(change.action in ("delete", "replace") for change in changes):
            notes.append("Heat deletes while it updates, so a rollback may not bring things back")
        warnings = [
            Problem(w.message, path=w.path) if w.file == TEMPLATE else w for w in plan.warnings
        ]
        return replace(plan, changes=changes, warnings=(*warnings, *map(Problem, notes)))

    def _adjust_change(self, change: Change, rebuilt: ReconstructedRecords) -> Change:
        """Mark a change as uncertain where Heat decides during the update what it does."""
        record = rebuilt.records.get(change.resource)
        if change.action == "update" and record and change.resource in rebuilt.opaque:
            kind = self.types.get(record.type)
            loses = GROUPS.fullmatch(record.type) and kind and kind.keeps_data({})
            return replace(
                change,
                certain=False,
                effects=("data-loss",) if loses else change.effects,
                note="Heat decides which of its members change",
            )
        state = change.cause and change.cause.kind == "state" and change.cause.name
        unsure = state and state != "CHECK_FAILED" and change.type.startswith(_REPAIRABLE)
        if change.action == "replace" and unsure:
            return replace(change, certain=False, note="Heat keeps it if the cloud finds it sound")
        return change


def _always_replaced(records: Iterable[Record]) -> dict[str, Cause]:
    return {
        record.path: Cause("property", "replacement_policy")
        for record in records
        if reveal(record.properties.get("replacement_policy")) == "REPLACE_ALWAYS"
    }
