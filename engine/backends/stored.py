"""The stacks and the manifests that are in the store."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ..model.definition import Definition
from ..model.errors import Refused
from ..model.inputs import Inputs, ManifestInputs
from ..model.plan import Diff, Plan
from ..model.records import Record
from ..model.values import Value
from ..model.views import Event, Form, Graph, ResourceDetail, Revision, Stack
from ..wiring import Wiring
from .contract import StackBackend

if TYPE_CHECKING:
    from ..clouds import Cloud
    from ..running.operation import Operation
    from ..store import StackRow


class StoredBackend(StackBackend):
    def __init__(self, parts: Wiring, stack: "StackRow") -> None:
        self._parts, self._store, self._stack = parts, parts.store, stack

    def refuse(self, command: str) -> NoReturn:
        raise Refused(f"'{self._stack.name}' is a manifest, and {command} is only for stacks")

    def _definition(self, revision: int | None = None) -> Definition:
        """Return a revision's definition as it was given, or the one in force as moved since."""
        if revision is None:
            return self._parts.previews.definition(self._stack)
        id = self._parts.previews.applied_operation(self._stack, revision).definition
        assert id
        return self._store.definition(id)

    def _source_path(self) -> str:
        if path := self._stack.contents.get("template"):
            return str(path)
        raise Refused(f"{self._stack.name} has no template yet; name one with :edit FILE")

    def _record(self, path_or_id: str) -> Record:
        from ..running.record_edits import find_record

        # Reading one path is much quicker than reading a large stack.
        records = self._store.records(self._stack, path_or_id) or self._store.records(self._stack)
        return find_record(records, self._stack.name, path_or_id)

    def show(self, reveal: bool, wait: bool) -> Stack:
        if not wait and (heat := self._parts.heat_in_use):
            heat.look_away()
        return self._parts.reader.stack(self._stack, reveal)

    def events(
        self, after: int, operation: int | None, last: int | None, wait: bool
    ) -> list[Event]:
        return self._store.events(self._stack, after, operation, last)

    def follow(self, after: int, operation: int | None) -> Iterator[Event]:
        return self._parts.reader.follow(self._stack, after, operation)

    def history(self) -> list[Revision]:
        from ..store.view_reader import revision_view

        return [revision_view(row) for row in self._store.history(self._stack)]

    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        return self._parts.previews.parameter_changes(self._stack, earlier, later)

    def cancel(self, rollback: bool | None) -> None:
        from ..team.cancelling import cancel

        stack = self._stack
        if not cancel(self._parts, stack, rollback):
            raise Refused(f"stack '{stack.name}' is {stack.status}: there is nothing to cancel")


class ManifestBackend(StoredBackend):
    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.revision_diff import variable_diff

        return variable_diff(self._definition(earlier), self._definition(later))

    def file_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.revision_diff import file_diff

        return file_diff(self._definition(earlier), self._definition(later), {})

    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        record = self._record(resource)
        view = self._parts.reader.stack(self._stack).resources[record.path]
        return self._parts.manifests.detail(view, record, reveal)

    def template(self, revision: int | None, reveal: bool) -> str:
        definition = self._definition(revision)
        if reveal:
            return definition.files[definition.template]
        return self._parts.manifests.masked_text(definition)

    def graph(self) -> Graph:
        return self._parts.manifests.graph(self._stack)

    def preview_reapply(self) -> Plan:
        self._store.require_key("a preview")
        inputs = ManifestInputs(self._source_path(), existing=True)
        return self._parts.manifests.preview(self._stack.name, inputs)

    def preview_delete(self) -> Plan:
        return self._parts.manifests.delete(self._stack)

    def preview_retry(self) -> Plan:
        return self._parts.manifests.retry(self._stack)

    def preview_revision(self, revision: int, refresh: bool) -> Plan:
        return self._parts.manifests.replan(self._stack, self._definition(revision))


class TemplateBackend(StoredBackend):
    def _cloud(self) -> "Cloud":
        return self._parts.clouds.get(self._stack.cloud)

    def given(self, inputs: Inputs) -> Definition:
        return self._given(inputs, self._held())

    def _given(self, inputs: Inputs, held: list[Definition]) -> Definition:
        base = self._definition() if inputs.existing else None
        return self._with_secrets(self._parts.definition(inputs, base, held))

    def _held(self) -> list[Definition]:
        from ..planning.history import definitions_in_use

        self._store.require_key("working with a stack's template")
        return definitions_in_use(self._store, self._stack)

    def _with_secrets(self, definition: Definition) -> Definition:
        from ..planning.history import with_stack_secrets

        return with_stack_secrets(definition, self._store, self._stack)

    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        record = self._record(resource)
        try:
            held = self._cloud().allocation(record.id) if record.id and not record.container else {}
        except Refused:
            held = {}  # What is recorded can be read even while its cloud is out of reach.
        return self._parts.reader.detail(self._stack, record, held, reveal)

    def template(self, revision: int | None, reveal: bool) -> str:
        from ..language.masking import mask_template
        from ..language.secrecy import secret_defaults

        definition = self._definition(revision)
        text = definition.files[definition.template]
        if reveal:
            return text
        definition = self._with_secrets(definition)
        return mask_template(text, secret_defaults(definition), definition.secrets)

    def file_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.revision_diff import file_diff

        before, after = self._definition(earlier), self._definition(later)
        return file_diff(before, after, self._with_secrets(after).secrets or {})

    def graph(self) -> Graph:
        from ..planning.validation import graph

        return graph(self._definition(), self._parts.types)

    def form(self, inputs: Inputs) -> Form:
        from ..planning.forms import build_form

        return build_form(self.given(inputs), self._parts.types, self._cloud())

    def parameter_faults(self, inputs: Inputs) -> dict[str, str]:
        from ..planning.forms import check_parameter_values

        return check_parameter_values(self.given(inputs), self._parts.types, inputs.parameters)

    def preview(self, inputs: Inputs, only: str | None, refresh: bool) -> Plan:
        from ..planning.ambiguous_values import plan_with_ambiguity_check
        from ..planning.previews import name_taken_error

        stack, previews = self._stack, self._parts.previews
        if only == "create":
            raise name_taken_error(stack)
        rehearse = inputs.rehearse or (
            inputs.existing and previews.applied_operation(stack).rehearse
        )
        update = partial(previews.update, stack, rehearse=rehearse, refresh=refresh)
        held = self._held()
        return plan_with_ambiguity_check(
            update, self._given(inputs, held), self._parts.types, held, rehearse
        )

    def preview_revision(self, revision: int, refresh: bool) -> Plan:
        from ..planning.ambiguous_values import add_ambiguity_warnings

        plan = self._parts.previews.revision(self._stack, revision, refresh)
        return add_ambiguity_warnings(plan, self._parts.types)

    def preview_reapply(self) -> Plan:
        return self.preview(Inputs(self._source_path(), existing=True, reread=True), None, False)

    def preview_delete(self) -> Plan:
        return self._parts.previews.delete(self._stack)

    def preview_retry(self) -> Plan:
        from ..planning.ambiguous_values import add_ambiguity_warnings

        return add_ambiguity_warnings(self._parts.previews.retry(self._stack), self._parts.types)

    def preview_restart(self, resource: str) -> Plan:
        return self._parts.previews.restart(self._stack, self._record(resource))

    def preview_signal(self, resource: str) -> Plan | None:
        return self._parts.previews.signal(self._stack, self._record(resource))

    def preview_suspend_or_resume(self, action: Literal["suspend", "resume"]) -> Plan:
        return self._parts.previews.suspend_or_resume(self._stack, action)

    def check(self) -> "Operation":
        return self._parts.launcher.check(self._stack, self._cloud())

    def clear_hook(self, resource: str, hook: str | None) -> None:
        path, lease = self._record(resource).path, self._stack.latest.lease
        paused = [record for record in self._store.records(self._stack, path) if record.paused_at]
        if not paused or not lease or hook not in (None, paused[0].paused_at):
            raise Refused(f"{path} is not paused at {hook or 'a hook'}")
        if self._stack.queued:
            raise Refused(f"{path} has no worker now; clear its hook once one has taken it up")
        self._store.send(lease, {"clear_hook": paused[0].token})

    def signal(self, resource: str, data: Value) -> None:
        if isinstance(data, dict) and "unset_hook" in data:
            self.clear_hook(resource, data["unset_hook"])
        else:
            self._parts.launcher.signal(self._stack, self._record(resource), data, self._cloud())

    def edit(self, action: str, **arguments: Any) -> None:
        from ..running import record_edits

        record_edits.run_edit(
            self._store, self._stack, action, partial(record_edits.EDITS[action], **arguments)
        )

    def abandon(self, file: Path) -> None:
        from ..running import abandon, record_edits

        definition = self._with_secrets(self._definition())
        change = partial(abandon.abandon, definition=definition, out=file)
        record_edits.run_edit(self._store, self._stack, "abandon", change)
