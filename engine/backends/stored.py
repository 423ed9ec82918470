"""The backends of the stacks that stackview runs itself: those from templates, and manifests."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ..model.changes import Diff
from ..model.definition import Definition
from ..model.drift import FindAdditions
from ..model.errors import Refused
from ..model.inputs import Inputs, ManifestInputs
from ..model.records import Record
from ..model.values import Value
from ..model.views import Event, Form, Graph, ResourceDetail, Revision, Stack
from ..sources import Sources
from ..store import StackRow
from ..store.stack_queries import StackQueries
from ..store.summaries import revision_view, summary_view
from ..store.view_reader import ViewReader
from .contract import CloudResource, Source, StackBackend, StackVersion
from .plan_commits import with_commit, with_earlier_commit

if TYPE_CHECKING:
    from ..clouds import Cloud
    from ..clouds.directory import CloudDirectory
    from ..manifests.service import ManifestService
    from ..model.plan import Plan
    from ..planning.history import StackHistory
    from ..planning.previews import Previews
    from ..running.launcher import Launcher
    from ..running.operation import Operation
    from ..running.run import RunOptions
    from ..store import Store, Writer
    from ..team.dispatch import Dispatcher


@dataclass
class StoredBackend(StackBackend[Source]):
    """What stacks from templates and manifests share: a journal and a history in the store.

    Parts that are slow to import are given as functions, so that reading does not wait for them.
    """

    name: str
    # None if the stack is new, or if the call does not need it.
    row: StackRow | None
    queries: StackQueries
    reader: ViewReader
    get_store: Callable[[], Store]
    # Takes a stack and whether to roll back, and returns whether an operation was running.
    cancel_operation: Callable[[StackRow, bool | None], bool]
    # Returns None if operations run in this process.
    dispatcher: Callable[[], Dispatcher | None]
    previews: Callable[[], Previews]

    @property
    def store(self) -> Store:
        return self.get_store()

    @property
    def _stack(self) -> StackRow:
        return self.row or self.queries.stack(self.name)

    @cached_property
    def _history(self) -> StackHistory:
        from ..planning.history import StackHistory

        return StackHistory(self.store, self._stack)

    def refuse(self, command: str) -> NoReturn:
        raise Refused(f"'{self.name}' is a manifest, and {command} is only for stacks")

    def _definition(self, revision: int | None = None) -> Definition:
        """Return a revision's definition exactly as it was given, or by default the current one.

        In the current one, resources that have been moved since have their new names.
        """
        return self._history.definition() if revision is None else self._history.as_given(revision)

    def _source_path(self) -> str:
        if path := self._stack.contents.get("template"):
            return str(path)
        raise Refused(f"{self.name} has no template yet; name one with :edit FILE")

    def _record(self, path_or_id: str) -> Record:
        from ..running.record_edits import find_record

        # Reading one path is much quicker than reading a large stack.
        records = self.store.records(self._stack, path_or_id) or self.store.records(self._stack)
        return find_record(records, self.name, path_or_id)

    def show(self, reveal: bool, wait: bool) -> Stack:
        return self.reader.stack(self._stack, reveal)

    def outputs(self) -> tuple[Mapping[str, Value], Mapping[str, str]]:
        stack = self.reader.stack(self._stack, with_resources=False)
        return stack.outputs, stack.output_errors

    def events(
        self, after: int, operation: int | None, last: int | None, wait: bool
    ) -> list[Event]:
        return self.queries.events(self._stack, after, operation, last)

    def follow(self, after: int, operation: int | None) -> Iterator[Event]:
        return self.reader.follow(self._stack, after, operation)

    def history(self) -> list[Revision]:
        return [revision_view(row) for row in self.store.history(self._stack)]

    def template(self, revision: int | None, reveal: bool) -> str:
        definition = self._definition(revision)
        # What is left of a deleted stack's text is masked already.
        if reveal or self._stack.reduced:
            return definition.files[definition.template]
        return self._masked_text(definition)

    def file_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.revision_diff import file_diff, masked_text

        before, after = self._definition(earlier), self._definition(later)
        secret = {} if self._stack.reduced else self._secrets_in(after)
        return file_diff(before, after, partial(masked_text, secret=secret))

    def version(self, revision: int | None) -> StackVersion:
        stack, definition = self._stack, self._definition(revision)
        label = stack.name if revision is None else f"{stack.name}@{revision}"
        kind, erased, secrets = summary_view(stack).kind, stack.reduced, self.secrets()
        source = None if kind.on_cloud else self.template(revision, False)
        if kind.on_cloud and not erased:
            definition = replace(definition, secrets=self._secrets_in(definition))
        return StackVersion(label, stack.name, stack.id, kind, definition, secrets, source, erased)

    def secrets(self) -> Value:
        from . import known_secrets

        self.store.require_key("masking a stack's secrets")
        return known_secrets.of_stack(self.store, self._stack, self._history, self._secrets_in)

    def plan_secrets(self, plan: Plan) -> Value:
        from . import known_secrets

        return [self.secrets() if plan.inputs.revision else None, *known_secrets.of_plan(plan)]

    def apply(
        self, plan: Plan, force: bool, rollback: bool, timeout: float | None, concurrency: int
    ) -> Operation:
        from ..running.run import RunOptions

        plan = with_earlier_commit(plan, lambda: self._history)
        options = RunOptions(rollback, concurrency=concurrency)
        if timeout is not None:
            options = replace(options, timeout_minutes=timeout)
        if dispatcher := self.dispatcher():
            return dispatcher.queue(plan, options, force, self._begin)
        return self._run_here(plan, options, force)

    def cancel(self, rollback: bool | None) -> None:
        if not self.cancel_operation(stack := self._stack, rollback):
            raise Refused(f"stack '{stack.name}' is {stack.status}: there is nothing to cancel")

    def _secrets_in(self, definition: Definition) -> dict[str, list[str]]:
        """Return the definition's secret values by parameter, for masking its other files."""
        return definition.secrets or {}

    @abstractmethod
    def _masked_text(self, definition: Definition) -> str:
        """Return the text of the definition's main file, with its secrets masked."""

    @abstractmethod
    def _run_here(self, plan: Plan, options: RunOptions, force: bool) -> Operation:
        """Start the operation in this process."""

    @abstractmethod
    def _begin(self, plan: Plan, options: RunOptions, force: bool) -> tuple[Writer, str | None]:
        """Record the operation without running it, for a worker to take.

        Return its writer, and the id of the definition to roll back to.
        """


@dataclass
class ManifestBackend(StoredBackend[ManifestInputs]):
    """A manifest, whose tasks run one after the other."""

    manifests: Callable[[], ManifestService]

    def _masked_text(self, definition: Definition) -> str:
        return self.manifests().masked_text(definition)

    def _run_here(self, plan: Plan, options: RunOptions, force: bool) -> Operation:
        return self.manifests().apply(plan, options, force)

    def _begin(self, plan: Plan, options: RunOptions, force: bool) -> tuple[Writer, None]:
        return self.manifests().begin(plan, options, force), None

    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.revision_diff import variable_diff

        return variable_diff(self._definition(earlier), self._definition(later))

    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        record = self._record(resource)
        view = self.reader.stack(self._stack).resources[record.path]
        return self.manifests().detail(view, record, reveal)

    def graph(self) -> Graph:
        return self.manifests().graph(self._stack)

    def form(self, inputs: ManifestInputs) -> Form:
        return self.manifests().form(inputs, self.name)

    def preview(self, inputs: ManifestInputs, only: str | None, refresh: bool) -> Plan:
        self.store.require_key("a preview")
        return with_commit(self.manifests().preview(self.name, inputs), inputs.variable_files)

    def preview_reapply(self) -> Plan:
        return self.preview(ManifestInputs(self._source_path(), existing=True), None, False)

    def preview_delete(self) -> Plan:
        return self.manifests().delete(self._stack)

    def preview_retry(self) -> Plan:
        return with_commit(self.manifests().retry(self._stack))

    def preview_revision(self, revision: int, refresh: bool) -> Plan:
        return with_commit(self.manifests().replan(self._stack, self._definition(revision)))


@dataclass
class TemplateBackend(StoredBackend[Inputs]):
    """A stack that stackview makes from a template."""

    sources: Sources
    clouds: CloudDirectory
    launcher: Callable[[], Launcher]

    def _cloud(self) -> Cloud:
        return self.clouds.get(self.row.cloud if self.row else self.clouds.current_binding())

    def _cloud_of(self, record: Record) -> Cloud:
        from ..clouds.sites import Sites

        return Sites(self._cloud()).cloud(record.site)

    def _definitions_in_use(self) -> list[Definition]:
        self.store.require_key("working with a stack's template")
        return self._history.definitions_in_use()

    def _secrets_in(self, definition: Definition) -> dict[str, list[str]]:
        return self._history.with_secrets(definition).secrets or {}

    def _masked_text(self, definition: Definition) -> str:
        from ..language.masking import mask_template
        from ..language.secrecy import secret_defaults

        text = definition.files[definition.template]
        definition = self._history.with_secrets(definition)
        return mask_template(text, secret_defaults(definition), definition.secrets)

    def _run_here(self, plan: Plan, options: RunOptions, force: bool) -> Operation:
        cloud = self.clouds.get(plan.inputs.cloud, plan.inputs.rehearse)
        return self.launcher().apply(self.previews().recheck_fit(plan), cloud, options, force)

    def _begin(self, plan: Plan, options: RunOptions, force: bool) -> tuple[Writer, str | None]:
        return self.launcher().begin(self.previews().recheck_fit(plan), force, options.rollback)

    def dry_run(self, plan: Plan) -> Plan:
        from ..dryrun.selection import TypeFilter, may_change_cloud

        previews, inputs = self.previews(), plan.inputs
        types = TypeFilter(previews.types)
        if not (inputs.deletable_records or any(may_change_cloud(c, types) for c in plan.changes)):
            return plan
        from ..dryrun.verdict import add_verdict

        prior, cloud = previews.starting_state(plan), self.clouds.get(inputs.cloud, inputs.rehearse)
        return add_verdict(plan, prior, previews.types, cloud, self.store, previews.replan)

    def recheck_saved(self, plan: Plan) -> Plan:
        from ..dryrun.verdict import add_new_obstacles

        previews, inputs = self.previews(), plan.inputs
        placed, prior = previews.recheck_fit(plan), previews.starting_state(plan)
        cloud = self.clouds.get(inputs.cloud, inputs.rehearse)
        return add_new_obstacles(plan, placed, prior, previews.types, cloud, self.store)

    def load(self, inputs: Inputs, in_use: list[Definition] | None = None) -> Definition:
        if self.row is None:
            return self.sources.load(inputs)
        in_use = in_use or self._definitions_in_use()
        base = self._definition() if inputs.existing else None
        return self._history.with_secrets(self.sources.load(inputs, base, in_use))

    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        record = self._record(resource)
        try:
            has_object = record.id and not record.container
            held = self._cloud_of(record).allocation(str(record.id)) if has_object else {}
        except Refused:
            held = {}  # What is recorded can be read even while its cloud is out of reach.
        at_path = self.store.records(self._stack, record.path)
        return self.reader.detail(self._stack, record, at_path, held, reveal)

    def cloud_resource(self, resource: str) -> CloudResource:
        one = self._record(resource)
        return CloudResource(
            one.path, one.type, one.id, self._cloud_of(one), lambda: one.properties
        )

    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.value_diff import parameter_diff

        if self._stack.reduced:
            return parameter_diff(*(self._definition(n).parameters for n in (earlier, later)))
        return self.previews().parameter_changes(self._stack, earlier, later)

    def graph(self) -> Graph:
        return self.sources.graph(self._definition())

    def form(self, inputs: Inputs) -> Form:
        return self.sources.form(self.load(inputs), self._cloud())

    def preview(self, inputs: Inputs, only: str | None, refresh: bool) -> Plan:
        from ..planning.ambiguous_values import plan_with_ambiguity_check
        from ..planning.previews import name_taken_error

        previews, stack, rehearse = self.previews(), self.row, inputs.rehearse
        if stack is None:
            definition, in_use = self.load(inputs), []
            cloud = self.clouds.current_binding()
            plan = partial(previews.create, self.name, cloud, rehearse=rehearse)
        elif only == "create":
            raise name_taken_error(stack)
        else:
            rehearse = rehearse or (inputs.existing and self._history.applied_operation().rehearse)
            definition = self.load(inputs, in_use := self._definitions_in_use())
            plan = partial(previews.update, stack, rehearse=rehearse, refresh=refresh)
        made = plan_with_ambiguity_check(plan, definition, previews.types, in_use, rehearse)
        reads_files = inputs.template or inputs.environments or inputs.parameter_files
        return with_commit(made, inputs.parameter_files.values()) if reads_files else made

    def preview_adopt(self, file: Path, inputs: Inputs) -> Plan:
        """Plan a new stack that takes over the objects in a file that `abandon` wrote."""
        from ..planning.ambiguous_values import plan_with_ambiguity_check
        from ..running.abandon import AdoptFile

        adopted, rehearse = AdoptFile(file, self.sources.warnings), inputs.rehearse
        definition = self.sources.load(inputs, base := adopted.definition())
        previews, cloud = self.previews(), self.clouds.current_binding()
        create = partial(previews.create, self.name, cloud, rehearse=rehearse)
        adopt = partial(create, adopted=adopted.adoptions, protected=adopted.protected)
        in_use = [base] if base else []
        made = plan_with_ambiguity_check(adopt, definition, previews.types, in_use, rehearse)
        return with_commit(made, inputs.parameter_files.values()) if inputs.template else made

    def _with_ambiguity_warnings(self, plan: Plan) -> Plan:
        from ..planning.ambiguous_values import add_ambiguity_warnings

        return add_ambiguity_warnings(plan, self.sources.types())

    def preview_reapply(self) -> Plan:
        return self.preview(Inputs(self._source_path(), existing=True, reread=True), None, False)

    def preview_revision(self, revision: int, refresh: bool) -> Plan:
        plan = self.previews().revision(self._stack, revision, refresh)
        return self._with_ambiguity_warnings(plan)

    def preview_delete(self) -> Plan:
        return self.previews().delete(self._stack)

    def preview_retry(self) -> Plan:
        return self._with_ambiguity_warnings(self.previews().retry(self._stack))

    def preview_restart(self, resource: str) -> Plan:
        return self.previews().restart(self._stack, self._record(resource))

    def preview_signal(self, resource: str) -> Plan | None:
        return self.previews().signal(self._stack, self._record(resource))

    def preview_suspend_or_resume(self, action: Literal["suspend", "resume"]) -> Plan:
        return self.previews().suspend_or_resume(self._stack, action)

    def check(self, find_additions: FindAdditions) -> Operation:
        return self.launcher().check(self._stack, self._cloud(), find_additions)

    def clear_hook(self, resource: str, hook: str | None) -> None:
        path, lease = self._record(resource).path, self._stack.latest.lease
        paused = [record for record in self.store.records(self._stack, path) if record.paused_at]
        if not paused or not lease or hook not in (None, paused[0].paused_at):
            raise Refused(f"{path} is not paused at {hook or 'a hook'}")
        if self._stack.queued:
            raise Refused(f"{path} has no worker now; clear its hook once one has taken it up")
        self.store.send(lease, {"clear_hook": paused[0].token})

    def signal(self, resource: str, data: Value) -> None:
        if isinstance(data, dict) and "unset_hook" in data:
            self.clear_hook(resource, data["unset_hook"])
        else:
            self.launcher().signal(self._stack, self._record(resource), data, self._cloud())

    def edit(self, action: str, message: str, **arguments: Any) -> None:
        from ..running.record_edits import EDITS, run_edit

        run_edit(self.store, self._stack, action, partial(EDITS[action], **arguments), message)

    def abandon(self, file: Path, message: str) -> None:
        from ..running import abandon, record_edits

        definition = self._history.with_secrets(self._definition())
        change = partial(abandon.abandon, definition=definition, out=file)
        record_edits.run_edit(self.store, self._stack, "abandon", change, message)
