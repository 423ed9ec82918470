"""Our planner's view of an update or a delete that Heat will carry out."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..clouds import Cloud
from ..clouds.openstack.heat import HeatApi, ref_of
from ..language import Undecided
from ..model.definition import Definition
from ..model.errors import Busy, InvalidInput, Problem, Refused, listed
from ..model.plan import Basis, Cause, Change, Fit, HeatRequest, Plan
from ..model.records import Record
from ..model.values import reveal
from ..planning.draft import Situation
from ..planning.planner import make_plan
from .definitions import TEMPLATE, body_of, definition_of, documents_of
from .lenient import knows_only_heat
from .recording import Recording
from .types import GROUPS, HeatTypes, Outlined
from .views import Reading, is_running, update_failed

# Of these, Heat asks the cloud whether a failed one is sound before it replaces it.
_REPAIRABLE = ("OS::Nova::Server", "OS::Neutron::", "OS::Cinder::Volume", "OS::Mistral::Workflow")


def stamp_of(reading: Reading, newest_event: str) -> str:
    """Heat's times are in whole seconds and it hides some values, so its events count as well."""
    stack, documents = reading.stack, reading.documents
    facts = [
        [stack["id"], stack["stack_status"], stack.get("updated_time"), newest_event],
        [documents.template, documents.environment, documents.files],
        {path: [row.id, row.status] for path, row in reading.rows.items()},
    ]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class HeatPreviews:
    reading: Reading
    stamp: str
    api: HeatApi
    types: HeatTypes
    cloud: Cloud
    # Names the stack of our own that has the object with this id.
    other_stack: Callable[[str], str | None]

    def _basis(self, definition: Definition | None, method: str, body: object = None) -> Basis:
        stack = self.reading.stack
        if is_running(stack):
            raise Busy(f"Heat's stack '{stack['stack_name']}' is {stack['stack_status']}")
        request = HeatRequest(self.stamp, method, json.dumps(body))
        return Basis(stack["id"], 0, self.cloud.name, definition, heat=request)

    def _recording(self, text: str = "") -> Recording:
        return Recording(self.reading, self.api, self.types, self.cloud.zones, text)

    def delete(self) -> Plan:
        basis = self._basis(None, "DELETE")
        records = self._recording().all(hidden_members=True)
        situation = Situation(
            ref_of(self.reading.stack).name, records, other_stack=self.other_stack
        )
        plan = make_plan("delete", situation, basis, self.types, self.cloud)
        strange = {r.path for r in records if not (r.container or self.types.has(r.label))}
        strange -= {r.path for r in records if r.type != "OS::Heat::None"}
        words = f"stackview does not know the type of {listed(sorted(strange))}: data may be lost"
        return replace(plan, warnings=(*plan.warnings, *[Problem(words)] * bool(strange)))

    def update(self, written: Definition, existing: bool) -> Plan:
        stack = self.reading.stack
        name, status = stack["stack_name"], stack["stack_status"]
        if status.startswith(("SUSPEND", "DELETE")):
            raise Refused(f"Heat's stack '{name}' is {status}, and Heat will not update it")
        # The plan is made from what will be sent, so that the two cannot differ.
        documents = documents_of(written, self.types, self.reading.documents.files)
        documents = replace(documents, remembered=self.reading.documents.remembered)
        body = body_of(documents) | {"tags": ",".join(stack.get("tags") or ()) or None}
        basis = self._basis(definition_of(documents), "PATCH" if existing else "PUT", body)
        recording = self._recording("\n".join(written.files.values()))
        records = recording.all(hidden_members=False)
        basis = replace(basis, forced=_always_replaced(records))
        situation = Situation(name, records, (), recording.parameters, other_stack=self.other_stack)
        try:
            try:
                plan = make_plan("update", situation, basis, self.types, self.cloud)
            except InvalidInput:
                # The files as they were written give the same faults with their lines.
                own = replace(basis, definition=replace(written, secrets=documents.secret_texts))
                make_plan("update", situation, own, self.types, self.cloud)
                raise
        except Undecided:
            raise Refused(
                "a condition depends on a hidden parameter, whose value Heat does not give; "
                "give it again with -P"
            ) from None
        return self._qualified(plan, recording)

    def _qualified(self, plan: Plan, recording: Recording) -> Plan:
        changes = tuple(self._change(change, recording) for change in plan.changes)
        outlined = sorted(
            {
                change.type
                for change in changes
                if change.action in ("update", "replace")
                and isinstance(self.types.get(change.type), Outlined)
            }
        )
        notes = [
            f"stackview knows only the schema of {listed(outlined)}: Heat may replace where this "
            "says update, and other effects are not shown"
        ] * bool(outlined)
        if update_failed(self.reading.stack):
            notes.append("Heat does not say what the failed update left undone, so more may change")
        if any(change.action in ("delete", "replace") for change in changes):
            notes.append("Heat deletes while it updates, so a rollback may not bring things back")
        # Our advice about renames is for our own records.
        warnings = [
            Problem(w.message, path=w.path) if w.file == TEMPLATE else w
            for w in plan.warnings
            if w.code != "likely-rename"
        ]
        fit = self._fit(plan.fit, changes)
        return replace(plan, changes=changes, fit=fit, warnings=(*warnings, *map(Problem, notes)))

    def _fit(self, fit: Fit, changes: tuple[Change, ...]) -> Fit:
        blind = knows_only_heat(self.cloud)
        unseen = [
            change.resource
            for change in changes
            if change.action in ("create", "update", "replace")
            and (kind := self.types.get(change.type))
            and (
                (isinstance(kind, Outlined) and kind.keeps_data({}))
                or (blind and not kind.pure and not change.type.startswith("OS::Heat::"))
            )
        ]
        if fit.verdict != "fits" or not unseen:
            return fit
        why = "only Heat's address is known" if blind else "stackview cannot tell what that takes"
        return replace(fit, verdict="unknown", reasons=(f"{listed(unseen)}: {why}",))

    def _change(self, change: Change, recording: Recording) -> Change:
        record = recording.records.get(change.resource)
        if change.action == "update" and record and change.resource in recording.opaque:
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


def _always_replaced(records: list[Record]) -> dict[str, Cause]:
    return {
        record.path: Cause("property", "replacement_policy")
        for record in records
        if reveal(record.properties.get("replacement_policy")) == "REPLACE_ALWAYS"
    }
