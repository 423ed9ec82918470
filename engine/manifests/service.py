"""Each use case of a manifest. In the store it is a stack, bound to no cloud."""

import json
import os
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..model.definition import Definition
from ..model.errors import Refused
from ..model.inputs import ManifestInputs
from ..model.names import check_stack_name
from ..model.plan import MANIFEST, Plan, PlanInputs, check_applicable
from ..model.records import Record, parent_path
from ..model.values import Value
from ..model.views import Form, Graph, Resource, ResourceDetail, Validation
from ..running.operation import Operation, OperationBody
from ..running.run import Run, RunOptions
from ..store import StackRow, Store, Writer, busy_error
from .language.loading import Manifest, load_manifest
from .language.scope import ManifestScope
from .language.secrets import ManifestSecrets
from .language.steps import TaskStep
from .modules import stack as stack_module
from .modules.context import TaskContext
from .modules.dispatch import ModuleDispatcher
from .preview import (
    TaskPreview,
    check_manifest,
    manifest_form,
    plan_delete,
    plan_tasks,
    unmasked_result,
)
from .previewed_files import FileRecorder, refuse_if_changed
from .runner import ManifestRunner, record_pending_tasks


@dataclass(frozen=True, slots=True)
class _ModulePreviewer:
    modules: ModuleDispatcher
    folder: Path
    host: dict[str, str] = field(repr=False)
    recorder: FileRecorder = field(default_factory=FileRecorder)

    def read_files(self, turn: TaskStep, secrets: ManifestSecrets) -> None:
        self.modules.record_files(TaskContext(turn, self.folder, self.host, secrets), self.recorder)

    def preview_task(self, turn: TaskStep, secrets: ManifestSecrets, first: bool) -> TaskPreview:
        return self.modules.preview(TaskContext(turn, self.folder, self.host, secrets), first)


def _file_reader(definition: Definition, stacks: stack_module.StackEngine) -> _ModulePreviewer:
    return _ModulePreviewer(ModuleDispatcher(stacks), Path(definition.parameters["folder"]), {})


def validate_manifest(
    definition: Definition, stacks: stack_module.StackEngine
) -> tuple[Validation, Manifest, ManifestScope]:
    """Check it without a state. Its stacks' templates are read to learn which values they hide."""
    return check_manifest(definition, _file_reader(definition, stacks))


def _definition_with_secrets(plan_inputs: PlanInputs) -> Definition | None:
    """Note which of the definition's values the preview found secret, so a delete erases them."""
    if not (plan_inputs.definition and plan_inputs.tasks):
        return plan_inputs.definition
    given = json.dumps(
        [plan_inputs.definition.files, plan_inputs.definition.parameters], default=str
    )
    own = [secret for secret in plan_inputs.tasks.secrets if json.dumps(secret)[1:-1] in given]
    return replace(plan_inputs.definition, secrets={"": sorted(own)})


@dataclass(frozen=True, slots=True)
class ManifestService:
    store: Store
    stacks: stack_module.StackEngine
    webhooks: Callable[[], Sequence[str]]

    def _plan_inputs(self, stack: StackRow, definition: Definition | None) -> PlanInputs:
        if stack.cloud != MANIFEST:
            raise Refused(f"'{stack.name}' is a stack; give the manifest another name with --name")
        if stack.running:
            raise busy_error(stack)
        return PlanInputs(stack.id, stack.latest.number, MANIFEST, definition)

    def _plan(
        self,
        name: str,
        plan_inputs: PlanInputs,
        records: list[Record],
        resume: bool = False,
        stored: Definition | None = None,
    ) -> Plan:
        assert plan_inputs.definition
        folder = Path(plan_inputs.definition.parameters["folder"])
        with closing(ModuleDispatcher(self.stacks)) as modules:
            foresight = _ModulePreviewer(modules, folder, dict(os.environ))
            plan = plan_tasks(name, plan_inputs, records, resume, foresight, stored)
        assert plan.inputs.tasks
        recorder = foresight.recorder
        tasks = replace(plan.inputs.tasks, files=recorder.digests, read_at=recorder.started)
        return replace(plan, inputs=replace(plan.inputs, tasks=tasks))

    def _definition(self, inputs: ManifestInputs, name: str | None) -> Definition:
        if not (inputs.existing and name):
            return load_manifest(inputs)
        stack = self.store.stack(name)
        self._plan_inputs(stack, None)
        return load_manifest(inputs, self.store.definition(stack.definition or ""))

    def form(self, inputs: ManifestInputs, name: str | None) -> Form:
        definition = self._definition(inputs, name)
        return manifest_form(definition, _file_reader(definition, self.stacks))

    def preview(self, name: str, inputs: ManifestInputs) -> Plan:
        check_stack_name(name)
        definition = self._definition(inputs, name)
        if not (stack := self.store.find(name)):
            return self._plan(name, PlanInputs(str(uuid.uuid4()), 0, MANIFEST, definition), [])
        plan_inputs = self._plan_inputs(stack, definition)
        stored = self.store.definition(stack.definition) if stack.definition else None
        return self._plan(stack.name, plan_inputs, self.store.records(stack), stored=stored)

    def replan(self, stack: StackRow, stored: Definition, resume: bool = False) -> Plan:
        """Plan a definition that the manifest has been applied with."""
        plan_inputs = self._plan_inputs(stack, stored)
        return self._plan(stack.name, plan_inputs, self.store.records(stack), resume, stored)

    def retry(self, stack: StackRow) -> Plan:
        self._plan_inputs(stack, None)
        if stack.status == "DELETE_FAILED":
            return self.delete(stack)
        if not (stack.status.endswith("_FAILED") and stack.definition):
            raise Refused(f"manifest '{stack.name}' is {stack.status}: there is nothing to retry")
        return self.replan(stack, self.store.definition(stack.definition), resume=True)

    def delete(self, stack: StackRow) -> Plan:
        return plan_delete(stack.name, self._plan_inputs(stack, None), self.store.records(stack))

    def apply(self, plan: Plan, options: RunOptions, force: bool) -> Operation:
        webhooks = self.webhooks()
        writer, body = self.begin(plan, options, force), self.operation_body(plan, options, force)
        return Operation(writer, lambda: Run(writer, options), body, notify=webhooks)

    def begin(self, plan: Plan, options: RunOptions, force: bool) -> Writer:
        """Record the operation, and run nothing."""
        plan_inputs = plan.inputs
        if plan_inputs.tasks:
            refuse_if_changed(plan_inputs.tasks)

        def prepare(writer: Writer) -> None:
            if options.rollback and plan.action != "delete":
                raise Refused("a manifest cannot be rolled back")
            check_applicable(plan, force)
            writer.stack.failure = None
            writer.set_status(writer.stack.latest.status)
            if plan.action != "delete":
                writer.stack.definition = writer.stack.latest.definition
                record_pending_tasks(writer, plan)

        return Writer.begin(
            self.store,
            plan.action,
            plan_inputs.stack_id,
            plan_inputs.revision,
            prepare,
            new=None if plan_inputs.revision else (plan.stack, MANIFEST),
            definition=_definition_with_secrets(plan_inputs),
        )

    def operation_body(self, plan: Plan, options: RunOptions, force: bool) -> OperationBody:
        def apply_stack(call: TaskContext) -> Value:
            applied = stack_module.apply(call, self.stacks, plan, force, options.timeout_minutes)
            return self.store.stack(applied.stack).contents.get("outputs", {})

        async def body(run: Run) -> str:
            if plan.action != "delete":
                return await ManifestRunner(
                    run, plan, ModuleDispatcher(self.stacks, apply_stack)
                ).run()
            from ..running.record_edits import close_stack

            close_stack(run.writer)
            return "DELETE_COMPLETE"

        return body

    def masked_text(self, definition: Definition) -> str:
        _, _, scope = validate_manifest(definition, self.stacks)
        return scope.secrets.mask_source(definition.files[definition.template])

    def detail(self, resource: Resource, record: Record, revealed: bool) -> ResourceDetail:
        spec, attributes = record.properties, record.attributes
        if revealed:
            spec, output = unmasked_result(record)
            attributes = {"output": output} if attributes else {}
        return ResourceDetail(resource, spec, attributes, "", {})

    def graph(self, stack: StackRow) -> Graph:
        top = [record for record in self.store.records(stack) if not parent_path(record.path)]
        edges = [(record.path, before) for record in top for before in record.requires]
        return Graph({record.path: record.label for record in top}, edges)
