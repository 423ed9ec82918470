"""Each use case of a manifest. In the store it is a stack, bound to no cloud."""

import json
import os
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...language.manifest.loading import Manifest, load_manifest
from ...language.manifest.scope import Scope
from ...language.manifest.secrets import Secrets
from ...language.manifest.walk import Turn
from ...model.definition import Definition
from ...model.errors import Refused
from ...model.inputs import ManifestInputs
from ...model.names import check_stack_name
from ...model.plan import MANIFEST, Basis, Plan, refuse_if_barred
from ...model.records import Record, parent_path
from ...model.values import Value
from ...model.views import Form, Graph, Resource, ResourceDetail, Validation
from ...planning.tasks import (
    Outlook,
    examine,
    manifest_form,
    plan_forgetting,
    plan_tasks,
    whole_result,
)
from ...store import StackRow, Store, Writer, busy
from ..operation import Body, Operation
from ..run import Options, Run
from . import stack as stack_module
from .call import Call
from .modules import Modules
from .previewed_files import FileRecorder, refuse_if_changed
from .runner import Runner, lay_out


@dataclass(frozen=True, slots=True)
class _Foresight:
    modules: Modules
    folder: Path
    host: dict[str, str] = field(repr=False)
    recorder: FileRecorder = field(default_factory=FileRecorder)

    def read_files(self, turn: Turn, secrets: Secrets) -> None:
        self.modules.record_files(Call(turn, self.folder, self.host, secrets), self.recorder)

    def foresee(self, turn: Turn, secrets: Secrets, first: bool) -> Outlook:
        return self.modules.foresee(Call(turn, self.folder, self.host, secrets), first)


def _file_reader(definition: Definition, stacks: stack_module.Stacks) -> _Foresight:
    return _Foresight(Modules(stacks), Path(definition.parameters["folder"]), {})


def examine_manifest(
    definition: Definition, stacks: stack_module.Stacks
) -> tuple[Validation, Manifest, Scope]:
    """Check it without a state. Its stacks' templates are read to learn which values they hide."""
    return examine(definition, _file_reader(definition, stacks))


def _with_secrets(basis: Basis) -> Definition | None:
    """Note which of the definition's values the preview found secret, so a delete erases them."""
    if not (basis.definition and basis.tasks):
        return basis.definition
    given = json.dumps([basis.definition.files, basis.definition.parameters], default=str)
    own = [secret for secret in basis.tasks.secrets if json.dumps(secret)[1:-1] in given]
    return replace(basis.definition, secrets={"": sorted(own)})


@dataclass(frozen=True, slots=True)
class Manifests:
    store: Store
    stacks: stack_module.Stacks
    webhooks: Callable[[], Sequence[str]]

    def _basis(self, stack: StackRow, definition: Definition | None) -> Basis:
        if stack.cloud != MANIFEST:
            raise Refused(f"'{stack.name}' is a stack; give the manifest another name with --name")
        if stack.running:
            raise busy(stack)
        return Basis(stack.id, stack.latest.number, MANIFEST, definition)

    def _plan(
        self,
        name: str,
        basis: Basis,
        records: list[Record],
        resume: bool = False,
        stored: Definition | None = None,
    ) -> Plan:
        assert basis.definition
        folder = Path(basis.definition.parameters["folder"])
        with closing(Modules(self.stacks)) as modules:
            foresight = _Foresight(modules, folder, dict(os.environ))
            plan = plan_tasks(name, basis, records, resume, foresight, stored)
        assert plan._basis.tasks
        recorder = foresight.recorder
        tasks = replace(plan._basis.tasks, files=recorder.digests, read_at=recorder.started)
        return replace(plan, _basis=replace(plan._basis, tasks=tasks))

    def _definition(self, inputs: ManifestInputs, name: str | None) -> Definition:
        if not (inputs.existing and name):
            return load_manifest(inputs)
        stack = self.store.stack(name)
        self._basis(stack, None)
        return load_manifest(inputs, self.store.definition(stack.definition or ""))

    def form(self, inputs: ManifestInputs, name: str | None) -> Form:
        definition = self._definition(inputs, name)
        return manifest_form(definition, _file_reader(definition, self.stacks))

    def preview(self, name: str, inputs: ManifestInputs) -> Plan:
        check_stack_name(name)
        definition = self._definition(inputs, name)
        if not (stack := self.store.find(name)):
            return self._plan(name, Basis(str(uuid.uuid4()), 0, MANIFEST, definition), [])
        basis = self._basis(stack, definition)
        stored = self.store.definition(stack.definition) if stack.definition else None
        return self._plan(stack.name, basis, self.store.records(stack), stored=stored)

    def again(self, stack: StackRow, stored: Definition, resume: bool = False) -> Plan:
        """Plan a definition that the manifest has been applied with."""
        basis = self._basis(stack, stored)
        return self._plan(stack.name, basis, self.store.records(stack), resume, stored)

    def retry(self, stack: StackRow) -> Plan:
        self._basis(stack, None)
        if stack.status == "DELETE_FAILED":
            return self.delete(stack)
        if not (stack.status.endswith("_FAILED") and stack.definition):
            raise Refused(f"manifest '{stack.name}' is {stack.status}: there is nothing to retry")
        return self.again(stack, self.store.definition(stack.definition), resume=True)

    def delete(self, stack: StackRow) -> Plan:
        return plan_forgetting(stack.name, self._basis(stack, None), self.store.records(stack))

    def apply(self, plan: Plan, options: Options, force: bool) -> Operation:
        webhooks = self.webhooks()
        writer, body = self.begin(plan, options, force), self.body_of(plan, options, force)
        return Operation(writer, lambda: Run(writer, options), body, notify=webhooks)

    def begin(self, plan: Plan, options: Options, force: bool) -> Writer:
        """Record the operation, and run nothing."""
        basis = plan._basis
        if basis.tasks:
            refuse_if_changed(basis.tasks)

        def prepare(writer: Writer) -> None:
            if options.rollback and plan.action != "delete":
                raise Refused("a manifest cannot be rolled back")
            refuse_if_barred(plan, force)
            writer.stack.failure = None
            writer.set_status(writer.stack.latest.status)
            if plan.action != "delete":
                writer.stack.definition = writer.stack.latest.definition
                lay_out(writer, plan)

        return Writer.begin(
            self.store,
            plan.action,
            basis.stack_id,
            basis.revision,
            prepare,
            new=None if basis.revision else (plan.stack, MANIFEST),
            definition=_with_secrets(basis),
        )

    def body_of(self, plan: Plan, options: Options, force: bool) -> Body:
        def apply_stack(call: Call) -> Value:
            applied = stack_module.apply(call, self.stacks, plan, force, options.timeout_minutes)
            return self.store.stack(applied.stack).contents.get("outputs", {})

        async def body(run: Run) -> str:
            if plan.action != "delete":
                return await Runner(run, plan, Modules(self.stacks, apply_stack)).run()
            from ..edits import drop

            drop(run.writer)
            return "DELETE_COMPLETE"

        return body

    def masked_text(self, definition: Definition) -> str:
        _, _, scope = examine_manifest(definition, self.stacks)
        return scope.secrets.masked_source(definition.files[definition.template])

    def detail(self, resource: Resource, record: Record, revealed: bool) -> ResourceDetail:
        spec, attributes = record.properties, record.attributes
        if revealed:
            spec, output = whole_result(record)
            attributes = {"output": output} if attributes else {}
        return ResourceDetail(resource, spec, attributes, "", {})

    def chain(self, stack: StackRow) -> Graph:
        top = [record for record in self.store.records(stack) if not parent_path(record.path)]
        edges = [(record.path, before) for record in top for before in record.requires]
        return Graph({record.path: record.label for record in top}, edges)
