"""The Engine: one short method per use case. Every method blocks, and any thread may call it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from .model.errors import InvalidInput, Problem, Refused
from .model.inputs import Inputs, ManifestInputs
from .model.plan import Diff, Plan
from .model.time_limit import time_limit
from .model.values import MASK, Value
from .model.views import (
    CloudItem,
    Event,
    Form,
    Graph,
    HeatReadStatus,
    ResourceDetail,
    Revision,
    Stack,
    StackSummary,
    Validation,
)
from .settings import Preferences, read_preferences
from .wiring import EngineOptions, Wiring

if TYPE_CHECKING:
    from .backends.contract import StackBackend
    from .capacity.service import Capacity
    from .clouds.simulated.cloud import LocalCloud
    from .model.definition import Definition
    from .model.sketch import Sketch
    from .model.type_views import TypeDetail, TypeSummary
    from .running.operation import Operation
    from .state import StateAdmin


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
        state: str | None = None,
        temporal: str | None = None,
        region: str | None = None,
        ask_password: Callable[[str], str | None] | None = None,
    ) -> None:
        """`cloud` is a name in clouds.yaml, or `local`. New stacks go there, and a stack on any
        other is refused. Without it, new stacks are local and each stack's own cloud is used.
        `signal_url` is where guests reach this machine: operations listen there for their signals.
        With `read_only`, all that would change a stack, a cloud or its capacity is refused.
        `state` is a `postgresql://` URL or a folder, and takes the place of `home`. With
        `temporal`, a server's address or `none`, workers carry out the plans.
        `region` takes the place of OS_REGION_NAME. `ask_password` is called with a question when
        neither a cloud's entry nor OS_PASSWORD has its password, and may answer None.
        """
        options = EngineOptions(
            home, config, cloud, signal_url, read_only, state, temporal, region, ask_password
        )
        self._wiring = Wiring(self, options, lambda other: Engine(**vars(other))._wiring)

    def on_cloud(
        self, cloud: str, ask_password: Callable[[str], str | None] | None = None
    ) -> Engine:
        """Another engine like this one, for that cloud."""
        return Engine(**vars(replace(self._wiring.options, cloud=cloud, ask_password=ask_password)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._wiring.close()

    @property
    def home(self) -> Path:
        return self._wiring.home

    @property
    def config(self) -> Path:
        return self._wiring.config

    @cached_property
    def preferences(self) -> Preferences:
        return read_preferences(self.config)

    @property
    def read_only(self) -> bool:
        return self._wiring.options.read_only

    @property
    def temporal(self) -> str | None:
        """The address at which plans are handed to workers."""
        return self._wiring.temporal_address

    @property
    def warnings(self) -> list[Problem]:
        """About the configuration and the plugins, as far as they have been read."""
        return self._wiring.warnings

    # Templates

    def validate(self, inputs: Inputs | ManifestInputs) -> Validation:
        try:
            with time_limit():
                return self._wiring.sources.validate(inputs)
        except InvalidInput as error:
            return Validation(error.problems, [])

    @time_limit()
    def graph(self, source: Inputs | str) -> Graph:
        if isinstance(source, str):
            return self._backend(source).graph()
        return self._wiring.sources.graph(self._load(source))

    def sketch(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Sketch:
        from .model.sketch import Sketch

        try:
            with time_limit():
                return self._wiring.sources.sketch(inputs, lambda given: self._load(given, stack))
        except InvalidInput as error:
            return Sketch(error.problems, [])

    def is_manifest(self, file: Path, text: str | None = None) -> bool:
        from .manifests.language.loading import is_manifest

        return is_manifest(file, text)

    @time_limit()
    def form(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Form:
        return self._wiring.backends.for_inputs(stack or "", inputs).form(inputs)

    @time_limit()
    def parameter_errors(self, inputs: Inputs, stack: str | None = None) -> dict[str, str]:
        from .planning.forms import check_parameter_values

        definition = self._load(inputs, stack)
        return check_parameter_values(definition, self._wiring.types, inputs.parameters)

    # Types

    @time_limit()
    def types(self, environments: Sequence[Path | str] = ()) -> list[TypeSummary]:
        """Every name that a template may give as a type, hidden ones and aliases included."""
        return self._wiring.sources.type_catalog(environments).summaries()

    @time_limit()
    def describe_type(self, name: str, environments: Sequence[Path | str] = ()) -> TypeDetail:
        """`name` may be a template's path."""
        return self._wiring.sources.type_catalog(environments, name).detail(name)

    @time_limit()
    def type_template(
        self, name: str, environments: Sequence[Path | str] = (), *, cfn: bool = False
    ) -> str:
        """A valid template with one resource of the type, as HOT or in CloudFormation's style."""
        return self._wiring.sources.type_catalog(environments, name).template(name, cfn)

    # Previews

    @time_limit()
    def preview(
        self,
        name: str,
        inputs: Inputs | ManifestInputs,
        *,
        only: Literal["create", "update"] | None = None,
        refresh: bool = False,
    ) -> Plan:
        """A create or an update, whichever applies. `refresh` also plans the repair of drift."""
        backend = self._wiring.backends.for_inputs(name, inputs, only == "update", only is None)
        return backend.preview(inputs, only, refresh)

    def preview_revision(self, name: str, revision: int, *, refresh: bool = False) -> Plan:
        """Going back to the template and parameters of an earlier operation."""
        return self._backend(name).preview_revision(revision, refresh)

    @time_limit()
    def preview_reapply(self, name: str) -> Plan:
        return self._backend(name).preview_reapply()

    def preview_delete(self, name: str) -> Plan:
        return self._backend(name).preview_delete()

    def preview_retry(self, name: str) -> Plan:
        """What is left of the operation that failed. It needs no files."""
        return self._backend(name).preview_retry()

    def preview_restart(self, name: str, resource: str) -> Plan:
        return self._backend(name).preview_restart(resource)

    def preview_signal(self, name: str, resource: str) -> Plan | None:
        """What a signal to a scaling policy would do. None for others: `signal` tells those."""
        return self._backend(name).preview_signal(resource)

    def preview_suspend(self, name: str) -> Plan:
        return self._backend(name).preview_suspend_or_resume("suspend")

    def preview_resume(self, name: str) -> Plan:
        return self._backend(name).preview_suspend_or_resume("resume")

    @time_limit()
    def preview_adopt(self, name: str, file: Path, inputs: Inputs | None = None) -> Plan:
        """`inputs` are laid over the template and parameters that the file holds."""
        backend = self._wiring.backends.template_backend(name, None)
        return backend.preview_adopt(file, inputs or Inputs())

    def save_plan(self, plan: Plan, file: Path) -> None:
        from .store import saved_plans

        saved_plans.save(self._wiring.store, plan, file)

    def load_plan(self, file: Path) -> Plan:
        from .store import saved_plans

        return saved_plans.load(self._wiring.store, file)

    # Operations

    def apply(
        self,
        plan: Plan,
        *,
        force: bool = False,
        rollback: bool = False,
        timeout: float | None = None,
        concurrency: int | None = None,
    ) -> Operation:
        """Returns once it has started. `force` overrides no-fit.

        `timeout` is in minutes. By default it is 60, but a stack of Heat's keeps its own.
        """
        self._wiring.require_writable(f"the {plan.action} of '{plan.stack}'")
        at_once = self._wiring.settings.concurrency if concurrency is None else concurrency
        return self._wiring.backends.for_plan(plan).apply(plan, force, rollback, timeout, at_once)

    def work(
        self,
        stop: threading.Event,
        *,
        capacity: int = 4,
        allow_local_tasks: bool = False,
        tell: Callable[[str], None] = lambda line: None,
    ) -> None:
        """Be a worker, for up to `capacity` operations at once. After `stop`, it finishes those."""
        self._wiring.require_writable("a worker")
        self._wiring.worker(capacity, allow_local_tasks, tell).work(stop, self.warnings)

    def check(self, name: str) -> Operation:
        """Compare each resource with the cloud. The operation fails if any has drifted."""
        return self._writable(name, "check, which records what it finds,").check()

    def cancel(self, name: str, *, rollback: bool | None = None) -> None:
        """Ask the running operation to stop, in whichever process it runs."""
        self._writable(name, "cancel").cancel(rollback)

    def clear_hook(self, name: str, resource: str, hook: str | None = None) -> None:
        self._writable(name, "clearing a hook").clear_hook(resource, hook)

    def signal(self, name: str, resource: str, data: Value = None) -> None:
        self._writable(name, "signal").signal(resource, data)

    # Changes to the records alone

    def protect(self, name: str, resource: str) -> None:
        self._edit(name, "protect", resource=resource)

    def unprotect(self, name: str, resource: str) -> None:
        self._edit(name, "unprotect", resource=resource)

    def move(self, name: str, resource: str, destination: str) -> None:
        self._edit(name, "move", resource=resource, destination=destination)

    def mark_unhealthy(
        self, name: str, resource: str, reason: str = "", *, reset: bool = False
    ) -> None:
        self._edit(name, "mark", resource=resource, reason=reason, reset=reset)

    def forget(self, name: str, resource: str | None = None) -> None:
        """Stop tracking a resource or, after a failed delete, all that is left."""
        self._edit(name, "forget", resource=resource)

    def abandon(self, name: str, file: Path) -> None:
        """End the stack and leave its objects. The new file holds secrets, and can be adopted."""
        self._writable(name, "abandon").abandon(file)

    # Reading

    def change_token(self) -> object:
        """A cheap value that differs whenever any stack has changed, in any process."""
        heat = self._wiring.heat_in_use()
        return self._wiring.store.change_token(), heat and heat.change_token()

    def heat_read_status(self) -> HeatReadStatus:
        """Of what is read from Heat in the background, for the calls that do not `wait`."""
        heat = self._wiring.heat_in_use()
        return heat.read_status() if heat else HeatReadStatus()

    def stacks(self, *, deleted: bool = False, wait: bool = True) -> list[StackSummary]:
        """Ours, then Heat's. Without `wait`, Heat's are as last read, and `pulse` keeps reading."""
        return self._wiring.backends.stacks(deleted, wait)

    def show(
        self, name: str, *, reveal: bool = False, deleted: bool = False, wait: bool = True
    ) -> Stack:
        """Asking again costs only what has changed since."""
        self._check_reveal(reveal)
        return self._wiring.backends.show(name, deleted, reveal, wait)

    def describe(self, name: str, resource: str, *, reveal: bool = False) -> ResourceDetail:
        self._check_reveal(reveal)
        return self._backend(name).describe(resource, reveal)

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
        if name:
            return self._backend(name, deleted=True).events(after, operation, last, wait)
        return self._wiring.store.events(None, after, operation, last)

    def follow(self, name: str, *, after: int = 0, operation: int | None = None) -> Iterator[Event]:
        """Like `events`, but goes on until the operation that is running has ended."""
        return self._backend(name, deleted=True).follow(after, operation)

    def history(self, name: str) -> list[Revision]:
        return self._backend(name, deleted=True).history()

    def parameter_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """Between two revisions that set a template. Secrets are masked."""
        return self._backend(name, deleted=True).parameter_changes(earlier, later)

    def file_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """The nested templates and other files that differ between two revisions, masked."""
        return self._backend(name, deleted=True).file_changes(earlier, later)

    def template(self, name: str, revision: int | None = None, *, reveal: bool = False) -> str:
        """The text as it was given. The defaults of hidden parameters are masked."""
        return self._backend(name, deleted=True).template(revision, reveal)

    # The cloud

    @property
    def cloud_name(self) -> str:
        """The name of the cloud on which new stacks are made."""
        return self._wiring.clouds.name

    @property
    def cloud_label(self) -> str:
        """The cloud of new stacks, and its project. It asks the cloud nothing."""
        return self._wiring.clouds.label

    def binding_for(self, name: str | None) -> str:
        """Return the binding of our stack of this name or, if there is none, of a new stack."""
        stack = self._wiring.store.find(name) if name else None
        return stack.cloud if stack else self._wiring.clouds.current_binding()

    def cloud_names(self) -> list[str]:
        from .clouds.openstack.configuration import cloud_names

        return list(dict.fromkeys(["local", *cloud_names()]))

    def load_cloud(self, file: Path, *, dry_run: bool = False) -> list[Problem]:
        """Returns the file's warnings. With `dry_run`, it is only checked."""
        from .clouds.simulated.cloud_file import read_cloud_file

        if not dry_run:
            self._wiring.require_writable("loading a cloud file")
        described = read_cloud_file(file)
        self._local_cloud("a cloud file").load(described, dry_run)
        return described.warnings

    def cloud_objects(self) -> list[CloudItem]:
        owners, secret = self._wiring.store.owners(), self._wiring.store.secret_ids()
        return [
            CloudItem(kind, MASK if id in secret else id, name, owners.get(id))
            for kind, id, name in self._local_cloud("the list of objects").inventory()
        ]

    @property
    def state(self) -> StateAdmin:
        """Its key, copies and backups."""
        return self._wiring.state

    def stack_names(self) -> list[str]:
        """Of our own stacks, quickly. It makes no state, and may raise anything."""
        return self.state.stack_names()

    @property
    def capacity(self) -> Capacity:
        return self._wiring.capacity

    def _backend(self, name: str, deleted: bool = False) -> StackBackend[Any]:
        return self._wiring.backends.find(name, deleted)

    def _writable(self, name: str, what: str) -> StackBackend[Any]:
        """Return the stack's backend, or refuse `what` if this engine may not change anything."""
        self._wiring.require_writable(what)
        return self._backend(name)

    def _edit(self, name: str, action: str, **arguments: Any) -> None:
        self._writable(name, action).edit(action, **arguments)

    def _check_reveal(self, reveal: bool) -> None:
        if reveal:
            self._wiring.store.require_key("revealing secrets")

    def _load(self, inputs: Inputs, stack: str | None = None) -> Definition:
        if stack and inputs.existing:
            return self._backend(stack).load(inputs)
        return self._wiring.sources.load(inputs)

    def _local_cloud(self, what: str) -> LocalCloud:
        """Return the local cloud, or refuse `what` if a real cloud was named."""
        if not self._wiring.clouds.is_local:
            raise Refused(f"{what} is only for the local cloud, not for '{self.cloud_name}'")
        return self._wiring.local
