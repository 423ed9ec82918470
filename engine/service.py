"""The Engine: one short method per use case. Every method blocks, and any thread may call it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from .model.errors import InvalidInput, Problem
from .model.inputs import Inputs, ManifestInputs
from .model.plan import MANIFEST, Diff, Plan
from .model.type_views import TypeDetail, TypeSummary
from .model.values import Value
from .model.views import (
    CloudItem,
    Event,
    Form,
    Freshness,
    Graph,
    ResourceDetail,
    Revision,
    Stack,
    StackSummary,
    Validation,
)
from .parts import Parts

if TYPE_CHECKING:
    from .capacity import Capacity
    from .running.operation import Operation


class Engine:
    """`home` holds the state and `config` the configuration. Nothing is opened until it is needed.

    `heat:NAME` is a stack of the named cloud's own Heat, and so is a NAME that is not ours.
    A resource is named by its path or its id. A method that raises `Refused` has changed nothing.
    """

    def __init__(
        self,
        home: Path | None = None,
        config: Path | None = None,
        *,
        cloud: str | None = None,
        signal_url: str | None = None,
        read_only: bool = False,
    ) -> None:
        """`cloud` is a name in clouds.yaml, or `local`. New stacks go there, and a stack on any
        other is refused. Without it, new stacks are local and each stack's own cloud is used.
        `signal_url` is where guests reach this machine: operations listen there for their signals.
        With `read_only`, all that would change a stack, a cloud or its capacity is refused.
        """
        self._parts = Parts(home, config, cloud, signal_url, read_only)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._parts.close()

    @property
    def home(self) -> Path:
        return self._parts.home

    @property
    def config(self) -> Path:
        return self._parts.config

    @property
    def read_only(self) -> bool:
        return self._parts.read_only

    @property
    def warnings(self) -> list[Problem]:
        """About the configuration and the plugins, as far as they have been read."""
        return self._parts.warnings

    # Templates

    def validate(self, inputs: Inputs | ManifestInputs) -> Validation:
        if isinstance(inputs, ManifestInputs):
            from .planning.tasks import validate_manifest

            return validate_manifest(inputs)
        from .planning.validation import validate

        try:
            return validate(self._parts.definition(inputs), self._parts.types)
        except InvalidInput as error:
            return Validation(error.problems, [])

    def graph(self, source: Inputs | str) -> Graph:
        """Of a template, or of the template that a stack was last given."""
        from .planning.validation import graph

        parts = self._parts
        if isinstance(source, str):
            if ref := parts.in_heat(source):
                return parts.heat.graph(ref)
            stack = parts.store.stack(source)
            if stack.cloud == MANIFEST:
                return parts.manifests(self).chain(stack)
            return graph(parts.stored_definition(stack), parts.types)
        return graph(parts.definition(source), parts.types)

    def is_manifest(self, file: Path) -> bool:
        from .language.manifest.loading import is_manifest

        return is_manifest(file)

    def form(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Form:
        if isinstance(inputs, ManifestInputs):
            return self._parts.manifests(self).form(inputs, stack)
        from .planning.forms import form

        parts = self._parts
        if stack and parts.in_heat(stack):
            return form(parts.definition(inputs, stack), parts.types, parts.heat.cloud())
        known = parts.store.find(stack) if stack else None
        cloud = parts.cloud(known.cloud if known else parts.clouds.current(), False)
        return form(parts.definition(inputs, stack), parts.types, cloud)

    def parameter_faults(self, inputs: Inputs, stack: str | None = None) -> dict[str, str]:
        """What is wrong with each of `inputs.parameters`, by name."""
        from .planning.forms import parameter_faults

        definition = self._parts.definition(inputs, stack)
        return parameter_faults(definition, self._parts.types, inputs.parameters)

    # Types

    def types(self, environments: Sequence[Path | str] = ()) -> list[TypeSummary]:
        """Every name that a template may give as a type, hidden ones and aliases included."""
        return self._parts.type_catalog(environments).summaries()

    def describe_type(self, name: str, environments: Sequence[Path | str] = ()) -> TypeDetail:
        """`name` may be a template's path."""
        return self._parts.type_catalog(environments, name).detail(name)

    def type_template(
        self, name: str, environments: Sequence[Path | str] = (), *, cfn: bool = False
    ) -> str:
        """A valid template with one resource of the type, as HOT or in CloudFormation's style."""
        return self._parts.type_catalog(environments, name).template(name, cfn)

    # Previews

    def preview(
        self,
        name: str,
        inputs: Inputs | ManifestInputs,
        *,
        only: Literal["create", "update"] | None = None,
        refresh: bool = False,
    ) -> Plan:
        """A create or an update, whichever applies. `refresh` also plans the repair of drift."""
        parts = self._parts
        if isinstance(inputs, ManifestInputs):
            return parts.manifests(self).preview(name, inputs)
        if ref := parts.in_heat(name):
            load = partial(parts.definition, inputs, None)
            return parts.heat.preview(ref, load, inputs, only, refresh)
        must_exist = only == "update" or inputs.existing
        stack = parts.store.stack(name) if must_exist else parts.store.find(name)
        if stack:
            parts.stack_for(name, "a template")
        definition = parts.definition(inputs, name)
        if stack is None or only == "create":
            return parts.previews.create(name, parts.clouds.current(), definition, inputs.rehearse)
        rehearse = inputs.rehearse or (inputs.existing and parts.previews.applied(stack).rehearse)
        return parts.previews.update(stack, definition, rehearse, refresh)

    def preview_revision(self, name: str, revision: int, *, refresh: bool = False) -> Plan:
        """Going back to the template and parameters of an earlier operation."""
        parts, stack = self._parts, self._parts.ours(name, "--revision")
        if stack.cloud == MANIFEST:
            return parts.manifests(self).again(stack, parts.stored_definition(stack, revision))
        return parts.previews.revision(stack, revision, refresh)

    def preview_delete(self, name: str) -> Plan:
        if ref := self._parts.in_heat(name):
            return self._parts.heat.preview_delete(ref)
        parts, stack = self._parts, self._parts.store.stack(name)
        return (parts.manifests(self) if stack.cloud == MANIFEST else parts.previews).delete(stack)

    def preview_retry(self, name: str) -> Plan:
        """What is left of the operation that failed. It needs no files."""
        if ref := self._parts.in_heat(name):
            return self._parts.heat.preview_retry(ref)
        parts, stack = self._parts, self._parts.store.stack(name)
        return (parts.manifests(self) if stack.cloud == MANIFEST else parts.previews).retry(stack)

    def preview_restart(self, name: str, resource: str) -> Plan:
        self._parts.stack_for(name, "restart")
        return self._parts.previews.restart(*self._parts.resource(name, resource))

    def preview_signal(self, name: str, resource: str) -> Plan | None:
        """What a signal to a scaling policy would do. None for others: `signal` tells those."""
        self._parts.stack_for(name, "signal")
        return self._parts.previews.signal(*self._parts.resource(name, resource))

    def preview_suspend(self, name: str) -> Plan:
        stack = self._parts.stack_for(name, "suspend")
        return self._parts.previews.suspend_or_resume(stack, "suspend")

    def preview_resume(self, name: str) -> Plan:
        stack = self._parts.stack_for(name, "resume")
        return self._parts.previews.suspend_or_resume(stack, "resume")

    def preview_adopt(self, name: str, file: Path, inputs: Inputs | None = None) -> Plan:
        """`inputs` are laid over the template and parameters that the file holds."""
        from .running.handover import AdoptFile

        parts, handed, inputs = self._parts, AdoptFile(file), inputs or Inputs()
        definition = parts.definition(inputs, base=handed.definition())
        return parts.previews.create(
            name,
            parts.clouds.current(),
            definition,
            inputs.rehearse,
            handed.adoptions,
            handed.protected,
        )

    def save_plan(self, plan: Plan, file: Path) -> None:
        from .store import saved_plans

        saved_plans.save(self._parts.store, plan, file)

    def load_plan(self, file: Path) -> Plan:
        from .store import saved_plans

        return saved_plans.load(self._parts.store, file)

    # Operations

    def apply(
        self,
        plan: Plan,
        *,
        force: bool = False,
        rollback: bool = False,
        timeout: float = 60,
        concurrency: int | None = None,
    ) -> "Operation":
        """Returns once it has started. `force` overrides no-fit; `timeout` is in minutes."""
        from .running.run import Options

        parts = self._parts
        parts.may_change(f"the {plan.action} of '{plan.stack}'")
        if plan.in_heat:
            return parts.heat.apply(plan, force, rollback, timeout)
        if plan.is_manifest:
            return parts.manifests(self).apply(plan, Options(rollback, timeout), force)
        at_once = parts.settings.concurrency if concurrency is None else concurrency
        cloud = parts.cloud(plan._basis.cloud, plan._basis.rehearse)
        options = Options(rollback, timeout, at_once)
        return parts.launcher.apply(parts.previews.refitted(plan), cloud, options, force)

    def check(self, name: str) -> "Operation":
        """Compare each resource with the cloud. The operation fails if any has drifted."""
        self._parts.may_change("check, which records what it finds,")
        stack = self._parts.stack_for(name, "check")
        return self._parts.launcher.check(stack, self._parts.cloud(stack.cloud, False))

    def cancel(self, name: str, *, rollback: bool | None = None) -> None:
        """Ask the running operation to stop, in whichever process it runs."""
        self._parts.may_change("cancel")
        if ref := self._parts.in_heat(name):
            return self._parts.heat.cancel(ref, rollback)
        return self._parts.cancel(name, rollback)

    def clear_hook(self, name: str, resource: str, hook: str | None = None) -> None:
        self._parts.may_change("clearing a hook")
        self._parts.clear_hook(name, resource, hook)

    def signal(self, name: str, resource: str, data: Value = None) -> None:
        self._parts.may_change("signal")
        self._parts.stack_for(name, "signal")
        if isinstance(data, dict) and "unset_hook" in data:
            return self.clear_hook(name, resource, data["unset_hook"])
        stack, record = self._parts.resource(name, resource)
        return self._parts.launcher.signal(
            stack, record, data, self._parts.cloud(stack.cloud, False)
        )

    # Changes to the records alone

    def protect(self, name: str, resource: str) -> None:
        self._parts.edit(name, "protect", resource=resource)

    def unprotect(self, name: str, resource: str) -> None:
        self._parts.edit(name, "unprotect", resource=resource)

    def move(self, name: str, resource: str, destination: str) -> None:
        self._parts.edit(name, "move", resource=resource, destination=destination)

    def mark_unhealthy(
        self, name: str, resource: str, reason: str = "", *, reset: bool = False
    ) -> None:
        self._parts.edit(name, "mark", resource=resource, reason=reason, reset=reset)

    def forget(self, name: str, resource: str | None = None) -> None:
        """Stop tracking a resource or, after a failed delete, all that is left."""
        self._parts.edit(name, "forget", resource=resource)

    def abandon(self, name: str, file: Path) -> None:
        """End the stack and leave its objects. The new file holds secrets, and can be adopted."""
        from .running import edits, handover

        self._parts.may_change("abandon")
        stack = self._parts.stack_for(name, "abandon")
        definition = self._parts.stored_definition(stack)
        edits.edit(
            self._parts.store,
            stack,
            "abandon",
            partial(handover.abandon, definition=definition, out=file),
        )

    # Reading

    def pulse(self) -> object:
        """A cheap value that differs whenever any stack has changed, in any process."""
        heat = self._parts.heat_in_use
        return self._parts.store.pulse(), heat and heat.pulse()

    def heat_freshness(self) -> Freshness:
        """Of what is read from Heat in the background, for the calls that do not `wait`."""
        heat = self._parts.heat_in_use
        return heat.freshness() if heat else Freshness()

    def stacks(self, *, deleted: bool = False, wait: bool = True) -> list[StackSummary]:
        """Ours, then Heat's. Without `wait`, Heat's are as last read, and `pulse` keeps reading."""
        from .store.reading import summary_of

        parts = self._parts
        theirs = [] if parts.clouds.is_local else parts.heat.stacks(wait, parts.warn)
        return [*map(summary_of, parts.store.stacks(deleted)), *theirs]

    def show(
        self, name: str, *, reveal: bool = False, deleted: bool = False, wait: bool = True
    ) -> Stack:
        """Asking again costs only what has changed since."""
        if ref := self._parts.in_heat(name):
            return self._parts.heat.show(ref, reveal, wait)
        if not wait and (heat := self._parts.heat_in_use):
            heat.look_away()
        return self._parts.reader.stack(self._parts.store.stack(name, deleted), reveal)

    def describe(self, name: str, resource: str, *, reveal: bool = False) -> ResourceDetail:
        if ref := self._parts.in_heat(name):
            return self._parts.heat.describe(ref, resource, reveal)
        parts = self._parts
        stack, record = parts.resource(name, resource)
        if stack.cloud == MANIFEST:
            resource_view = parts.reader.stack(stack).resources[record.path]
            return parts.manifests(self).detail(resource_view, record, reveal)
        held = parts.allocation(stack, record.id) if record.id and not record.container else {}
        return parts.reader.detail(stack, record, held, reveal)

    def events(
        self,
        name: str | None = None,
        *,
        after: int = 0,
        operation: int | None = None,
        last: int | None = None,
        wait: bool = True,
    ) -> list[Event]:
        """Of one stack, also a deleted one, or of all. `after` is the `seq` last seen."""
        if name and (ref := self._parts.in_heat(name)):
            return self._parts.heat.events(ref, after, last, wait)
        store = self._parts.store
        return store.events(
            store.stack(name, deleted=True) if name else None, after, operation, last
        )

    def follow(self, name: str, *, after: int = 0, operation: int | None = None) -> Iterator[Event]:
        """Like `events`, but goes on until the operation that is running has ended."""
        if ref := self._parts.in_heat(name):
            return self._parts.heat.follow(ref, after)
        stack = self._parts.store.stack(name, deleted=True)
        return self._parts.reader.follow(stack, after, operation)

    def history(self, name: str) -> list[Revision]:
        from .store.reading import revision_of

        if ref := self._parts.in_heat(name):
            return [self._parts.heat.latest(ref).latest]
        store = self._parts.store
        return [revision_of(row) for row in store.history(store.stack(name, deleted=True))]

    def parameter_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """Between two revisions that set a template. Secrets are masked."""
        stack = self._parts.store.stack(name, deleted=True)
        return self._parts.previews.parameter_changes(stack, earlier, later)

    def template(self, name: str, revision: int | None = None, *, reveal: bool = False) -> str:
        """The text as it was given. The defaults of hidden parameters are masked."""
        from .language.masking import masked_template

        if ref := self._parts.in_heat(name):
            return self._parts.heat.template(ref, revision, reveal)
        parts = self._parts
        stack = parts.store.stack(name, deleted=True)
        definition = parts.stored_definition(stack, revision)
        text = definition.files[definition.template]
        if stack.cloud == MANIFEST and not reveal:
            return parts.manifests(self).masked_text(definition)
        return text if reveal else masked_template(text)

    # The cloud

    @property
    def cloud_label(self) -> str:
        """The cloud of new stacks, and its project. It asks the cloud nothing."""
        return self._parts.clouds.label

    def cloud_names(self) -> list[str]:
        from .clouds.openstack.connection import cloud_names

        return list(dict.fromkeys(["local", *cloud_names()]))

    def load_cloud(self, file: Path, *, dry_run: bool = False) -> list[Problem]:
        """Returns the file's warnings. With `dry_run`, it is only checked."""
        from .clouds.local.cloud_file import read_cloud_file

        if not dry_run:
            self._parts.may_change("loading a cloud file")
        described = read_cloud_file(file)
        self._parts.local_only("a cloud file").load(described, dry_run)
        return described.warnings

    def cloud_objects(self) -> list[CloudItem]:
        owners = self._parts.store.owners()
        return [
            CloudItem(kind, id, name, owners.get(id))
            for kind, id, name in self._parts.local_only("the list of objects").inventory()
        ]

    @cached_property
    def capacity(self) -> "Capacity":
        from .capacity import Capacity

        parts = self._parts
        return Capacity(lambda: parts.local, lambda: parts.store, parts.clouds, parts.may_change)
