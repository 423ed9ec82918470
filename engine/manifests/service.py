"""The use cases of manifests. A manifest is stored as a stack that is bound to no cloud."""

import json
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ..model.cloud_binding import MANIFEST
from ..model.definition import Definition
from ..model.errors import Refused
from ..model.inputs import ManifestInputs
from ..model.names import check_stack_name
from ..model.plan import Plan, check_applicable
from ..model.plan_inputs import PlanInputs
from ..model.records import Record, parent_path
from ..model.values import Value
from ..model.views import Form, Graph, Resource, ResourceDetail
from ..running.operation import Operation, OperationBody
from ..running.run import Run, RunOptions
from ..store import StackRow, Store, Writer, busy_error
from .language.loading import load_manifest
from .modules import stack as stack_module
from .modules.context import TaskContext
from .modules.dispatch import ModuleDispatcher
from .preview import manifest_form, plan_delete, plan_tasks, unmasked_result, validate_manifest
from .previewed_files import refuse_if_changed
from .runner import ManifestRunner, record_pending_tasks


def _definition_with_secrets(inputs: PlanInputs) -> Definition | None:
    """Return the definition with the secrets that the preview found in it, for later erasure."""
    if not (inputs.definition and inputs.tasks):
        return inputs.definition
    given = json.dumps([inputs.definition.files, inputs.definition.parameters], default=str)
    own = [secret for secret in inputs.tasks.secrets if json.dumps(secret)[1:-1] in given]
    return replace(inputs.definition, secrets={"": sorted(own)})


@dataclass(frozen=True, slots=True)
class ManifestService:
    """Previews, applies, retries and deletes manifests."""

    store: Store
    stacks: stack_module.StackEngine
    webhooks: Callable[[], Sequence[str]]

    def _plan_inputs(self, stack: StackRow, definition: Definition | None) -> PlanInputs:
        """Return the inputs of a plan for a stored manifest.

        Raises Refused if `stack` was made from a template, and Busy if an operation is running.
        """
        if stack.cloud != MANIFEST:
            raise Refused(
                f"'{stack.name}' is a stack; give the manifest another name (--name in a shell)"
            )
        if stack.running:
            raise busy_error(stack)
        return PlanInputs(stack.id, stack.latest.number, MANIFEST, definition)

    def _plan(
        self,
        name: str,
        inputs: PlanInputs,
        stack: StackRow | None,
        stored: Definition | None,
        resume: bool = False,
    ) -> Plan:
        records = self.store.records(stack) if stack else []
        with closing(ModuleDispatcher(self.stacks)) as modules:
            return plan_tasks(name, inputs, records, resume, modules, stored, self._stack_outputs)

    def _stack_outputs(self, name: str) -> dict[str, Value]:
        return dict(self.store.stack(name).contents.get("outputs", {}))

    def _definition(self, inputs: ManifestInputs, name: str | None) -> Definition:
        if not (inputs.existing and name):
            return load_manifest(inputs)
        stack = self.store.stack(name)
        self._plan_inputs(stack, None)
        return load_manifest(inputs, self.store.definition(stack.definition or ""))

    def form(self, inputs: ManifestInputs, name: str | None) -> Form:
        return manifest_form(self._definition(inputs, name), self.stacks)

    def preview(self, name: str, inputs: ManifestInputs) -> Plan:
        """Plan a run of the manifest in `inputs`. `name` must be unused, or name a manifest."""
        check_stack_name(name)
        definition = self._definition(inputs, name)
        if not (stack := self.store.find(name)):
            return self._plan(
                name, PlanInputs(str(uuid.uuid4()), 0, MANIFEST, definition), None, None
            )
        stored = self.store.definition(stack.definition) if stack.definition else None
        return self._plan(stack.name, self._plan_inputs(stack, definition), stack, stored)

    def replan(self, stack: StackRow, stored: Definition, resume: bool = False) -> Plan:
        """Plan a run of a stored definition. With `resume`, completed tasks are not run again."""
        return self._plan(stack.name, self._plan_inputs(stack, stored), stack, stored, resume)

    def retry(self, stack: StackRow) -> Plan:
        """Plan what is left of a run or a delete that failed."""
        self._plan_inputs(stack, None)
        if stack.status == "DELETE_FAILED":
            return self.delete(stack)
        if not (stack.status.endswith("_FAILED") and stack.definition):
            raise Refused(f"manifest '{stack.name}' is {stack.status}: there is nothing to retry")
        return self.replan(stack, self.store.definition(stack.definition), resume=True)

    def delete(self, stack: StackRow) -> Plan:
        """Plan forgetting the manifest. Nothing that its tasks made is undone."""
        return plan_delete(stack.name, self._plan_inputs(stack, None), self.store.records(stack))

    def apply(self, plan: Plan, options: RunOptions, force: bool) -> Operation:
        """Start carrying out a plan in this process."""
        webhooks = self.webhooks()
        writer, body = self.begin(plan, options, force), self.operation_body(plan, options, force)
        return Operation(writer, lambda: Run(writer, options), body, notify=webhooks)

    def begin(self, plan: Plan, options: RunOptions, force: bool) -> Writer:
        """Record the start of a plan's operation and take the stack's lease, but run nothing."""
        inputs = plan.inputs
        if inputs.tasks:
            refuse_if_changed(inputs.tasks)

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
            inputs.stack_id,
            inputs.revision,
            prepare,
            new=None if inputs.revision else (plan.stack, MANIFEST),
            definition=_definition_with_secrets(inputs),
            message=inputs.message,
            commit=inputs.commit,
        )

    def operation_body(self, plan: Plan, options: RunOptions, force: bool) -> OperationBody:
        """Return the coroutine function that carries out a plan, once `begin` has recorded it."""

        def apply_stack(call: TaskContext) -> Value:
            applied = stack_module.apply(call, self.stacks, plan, force, options.timeout_minutes)
            return self._stack_outputs(applied.stack)

        async def body(run: Run) -> str:
            if plan.action != "delete":
                modules = ModuleDispatcher(self.stacks, apply_stack)
                return await ManifestRunner(run, plan, modules).run()
            from ..running.record_edits import close_stack

            close_stack(run.writer)
            return "DELETE_COMPLETE"

        return body

    def masked_text(self, definition: Definition) -> str:
        """Return the text of a manifest's main file, with its secrets masked."""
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
