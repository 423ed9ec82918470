"""The Engine: one short method per use case. Every method blocks, and any thread may call it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from .model.changes import Diff
from .model.errors import InvalidInput, Problem, Refused
from .model.inputs import Inputs, ManifestInputs
from .model.time_limit import time_limit
from .model.values import Value
from .model.views import (
    CloudItem,
    Event,
    Form,
    Graph,
    HeatReadStatus,
    Owner,
    ResourceDetail,
    Revision,
    Stack,
    StackSummary,
    Validation,
)
from .settings import Preferences, read_preferences
from .wiring import EngineOptions, Wiring

if TYPE_CHECKING:
    from .advice.moves import Move
    from .backends.audit import Audit
    from .backends.contract import StackBackend
    from .backends.servers import Servers
    from .building.forecast import Forecaster
    from .building.service import Editing
    from .capacity.service import Capacity
    from .capacity.view import FleetView
    from .clouds.simulated.cloud import LocalCloud
    from .importing.service import Imports
    from .model.definition import Definition
    from .model.plan import Plan
    from .model.sketch import Sketch
    from .model.type_views import TypeDetail, TypeSummary
    from .project.drift import Drift
    from .project.hand_edits import HandEdits
    from .project.service import ProjectReader
    from .running.operation import Operation
    from .state import StateAdmin


class Engine:
    """The entry point for everything that stackview can do. Nothing is opened until it is needed.

    `heat:NAME` is a stack of the named cloud's own Heat, and so is a NAME that is not stackview's.
    A resource is named by its path or its id. A method that raises `Refused` has changed nothing.
    `StackBackend` documents the arguments and errors of the methods that take a stack's name.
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
        """Make an engine whose state is in the folder `home`, and its configuration in `config`.

        If `home` is given, `state` and `temporal` from the environment and the config file are
        ignored.

        - `cloud` is a name in clouds.yaml, or `local`. New stacks go there, and a stack on any
          other is refused. Without it, new stacks are local and each stack's own cloud is used.
        - `signal_url` is where guests reach this machine. Operations listen there for signals.
        - `read_only` refuses all that would change a stack, a cloud or its capacity.
        - `state` is a `postgresql://` URL or a folder, and takes the place of `home`.
        - `temporal` is the address of a server whose workers carry out the plans, or `none`.
        - `region` takes the place of OS_REGION_NAME.
        - `ask_password` is called with a question when neither a cloud's entry nor OS_PASSWORD has
          its password, and may answer None.
        """
        options = EngineOptions(
            home, config, cloud, signal_url, read_only, state, temporal, region, ask_password
        )
        self._wiring = Wiring(self, options, lambda other: Engine(**vars(other))._wiring)

    def on_cloud(
        self, cloud: str, ask_password: Callable[[str], str | None] | None = None
    ) -> Engine:
        """Return a new engine with the same options, but for another cloud."""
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
        """The address of the Temporal server through which plans go to workers, if there is one."""
        return self._wiring.temporal_address

    @property
    def warnings(self) -> list[Problem]:
        """The warnings so far about the configuration, the plugins and the clouds."""
        return self._wiring.warnings

    # Templates

    def validate(self, inputs: Inputs | ManifestInputs) -> Validation:
        """Check a template or a manifest without asking any cloud. Mistakes are not raised."""
        try:
            with time_limit():
                return self._wiring.sources.validate(inputs)
        except InvalidInput as error:
            return Validation(error.problems, [])

    @time_limit()
    def graph(self, source: Inputs | str) -> Graph:
        """Return the dependency graph of a template, or of the stack that has this name."""
        if isinstance(source, str):
            return self._backend(source).graph()
        return self._wiring.sources.graph(self._load(source))

    def sketch(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Sketch:
        """Return, for an editor, a file's problems and as much of its graph as is known."""
        from .model.sketch import Sketch

        try:
            with time_limit():
                return self._wiring.sources.sketch(inputs, lambda given: self._load(given, stack))
        except InvalidInput as error:
            return Sketch(error.problems, [])

    def is_manifest(self, file: Path, text: str | None = None) -> bool:
        """Return whether a file is a manifest rather than a template.

        `text` replaces its contents.
        """
        from .manifests.language.loading import is_manifest

        return is_manifest(file, text)

    @time_limit()
    def form(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Form:
        """Return a field for each parameter or variable, for a new stack or for `stack`."""
        return self._wiring.backends.for_inputs(stack or "", inputs).form(inputs)

    @time_limit()
    def parameter_errors(self, inputs: Inputs, stack: str | None = None) -> dict[str, str]:
        """Return by name what is wrong with each of `inputs.parameters`."""
        from .planning.forms import check_parameter_values

        definition = self._load(inputs, stack)
        return check_parameter_values(definition, self._wiring.types, inputs.parameters)

    @property
    def editing(self) -> Editing:
        """The edits that build a template: adding, forms, edits on the graph and blueprints."""
        return self._wiring.editing

    @property
    def forecaster(self) -> Forecaster:
        """The quick previews of a text that is being edited."""
        return self._wiring.forecaster

    # Types

    @time_limit()
    def types(self, environments: Sequence[Path | str] = ()) -> list[TypeSummary]:
        """List every name that a template may give as a type, with hidden ones and aliases."""
        return self._wiring.sources.type_catalog(environments).summaries()

    @time_limit()
    def describe_type(self, name: str, environments: Sequence[Path | str] = ()) -> TypeDetail:
        """Return a type's properties and attributes. `name` may be a template's path."""
        return self._wiring.sources.type_catalog(environments, name).detail(name)

    @time_limit()
    def type_template(
        self, name: str, environments: Sequence[Path | str] = (), *, cfn: bool = False
    ) -> str:
        """Return a valid template with one resource of the type, as HOT or as CloudFormation."""
        return self._wiring.sources.type_catalog(environments, name).template(name, cfn)

    # Previews

    def preview(
        self,
        name: str,
        inputs: Inputs | ManifestInputs,
        *,
        only: Literal["create", "update"] | None = None,
        refresh: bool = False,
        wait: bool = True,
    ) -> Plan:
        """Plan a create or an update, whichever applies, unless `only` demands one of them.

        `refresh` also plans the repair of drift. Without `wait`, here and in the other previews,
        the plan is returned before its dry run, and `verdict` must complete it.
        """
        with time_limit():
            backend = self._wiring.backends.for_inputs(name, inputs, only == "update", only is None)
            plan = backend.preview(inputs, only, refresh)
        return self._previewed(plan, wait)

    def verdict(self, plan: Plan) -> Plan:
        """Try a plan whose verdict is pending on a copy of the cloud, and return it complete.

        Any other plan is returned as it is. Raises `StalePlan` if the stack has changed.
        """
        if not plan.verdict_pending:
            return plan
        plan = replace(plan, inputs=replace(plan.inputs, dry_run_pending=False))
        return self._wiring.backends.for_plan(plan).verdict(plan, self._wiring.name_blocking_stacks)

    def _previewed(self, plan: Plan, wait: bool) -> Plan:
        """Mark a new plan as in need of a dry run, if it is, and with `wait` make that run."""
        if plan.changes_something and not (plan.refusals or plan.is_manifest):
            plan = replace(plan, inputs=replace(plan.inputs, dry_run_pending=True))
        return self.verdict(plan) if wait else plan

    def preview_revision(
        self, name: str, revision: int, *, refresh: bool = False, wait: bool = True
    ) -> Plan:
        """Plan to go back to the template and parameters of an earlier operation."""
        return self._previewed(self._backend(name).preview_revision(revision, refresh), wait)

    def preview_reapply(self, name: str, *, wait: bool = True) -> Plan:
        """Plan to apply the stack's own file as it is now, with the values that it has."""
        with time_limit():
            plan = self._backend(name).preview_reapply()
        return self._previewed(plan, wait)

    def preview_delete(self, name: str, *, wait: bool = True) -> Plan:
        return self._previewed(self._backend(name).preview_delete(), wait)

    def preview_retry(self, name: str, *, wait: bool = True) -> Plan:
        """Plan what is left of the operation that failed. It needs no files."""
        return self._previewed(self._backend(name).preview_retry(), wait)

    def preview_restart(self, name: str, resource: str, *, wait: bool = True) -> Plan:
        """Plan to replace a resource and those that depend on it."""
        return self._previewed(self._backend(name).preview_restart(resource), wait)

    def preview_signal(self, name: str, resource: str, *, wait: bool = True) -> Plan | None:
        """Plan what a signal to a scaling policy does.

        Return None for any other resource, whose signal is sent with `signal`.
        """
        plan = self._backend(name).preview_signal(resource)
        return plan and self._previewed(plan, wait)

    def preview_suspend(self, name: str) -> Plan:
        return self._backend(name).preview_suspend_or_resume("suspend")

    def preview_resume(self, name: str) -> Plan:
        return self._backend(name).preview_suspend_or_resume("resume")

    @time_limit()
    def preview_adopt(self, name: str, file: Path, inputs: Inputs | None = None) -> Plan:
        """Plan a new stack that takes over the objects in a file that `abandon` wrote.

        `inputs` override the template and parameters that the file holds.
        """
        backend = self._wiring.backends.template_backend(name, None)
        return backend.preview_adopt(file, inputs or Inputs())

    def save_plan(self, plan: Plan, file: Path) -> None:
        """Keep the plan in the state, and write a file with its secrets masked that names it."""
        from .store import saved_plans

        plan.require_verdict()
        saved_plans.save(self._wiring.store, plan, file)

    def load_plan(self, file: Path) -> Plan:
        """Return the plan that a saved file names. An edited file or a stale plan is refused.

        The plan is tried again on a copy of the cloud, which may have changed since it was saved.
        """
        from .store import saved_plans

        plan = saved_plans.load(self._wiring.store, file)
        if plan.refusals or plan.is_manifest or not plan.changes_something:
            return plan
        return self._wiring.backends.for_plan(plan).recheck_saved(plan)

    # Operations

    def apply(
        self,
        plan: Plan,
        *,
        force: bool = False,
        rollback: bool | None = None,
        timeout: float | None = None,
        concurrency: int | None = None,
        message: str | None = None,
    ) -> Operation:
        """Start to carry out a plan, and return the running operation. `force` overrides no-fit.

        `rollback` is off by default, but for the retry of an operation that it undid.
        `timeout` is in minutes. By default it is 60, but a stack of Heat's keeps its own.
        `message` goes into the history, in place of any that the plan has.
        """
        self._wiring.require_writable(f"the {plan.action} of '{plan.stack}'")
        plan.require_verdict()
        plan = self.audit.with_message(plan, message)
        rollback = plan.rollback_by_default if rollback is None else rollback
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
        """Run up to `capacity` queued operations at once, reporting through `tell`.

        Once `stop` is set, it takes no more, and returns when those that it has are finished. With
        a signal URL, it also does what `listen` does.
        """
        self._wiring.require_writable("a worker")
        worker = self._wiring.worker(capacity, allow_local_tasks, tell)
        with self._wiring.autoscaler(tell).running_if_possible(stop):
            worker.work(stop, self.warnings)

    def listen(
        self, stop: threading.Event, *, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        """Serve the signal URL for all stacks, and scale their groups, until `stop` is set."""
        self._wiring.require_writable("listening for signals")
        with self._wiring.autoscaler(tell).running(stop):
            stop.wait()

    def check(self, name: str) -> Operation:
        """Compare each resource with the cloud. The operation fails if any has drifted."""
        return self.drift.check(name)

    def cancel(self, name: str, *, rollback: bool | None = None) -> None:
        """Ask the running operation to stop, in whichever process it runs."""
        self._writable(name, "cancel").cancel(rollback)

    def clear_hook(self, name: str, resource: str, hook: str | None = None) -> None:
        self._writable(name, "clearing a hook").clear_hook(resource, hook)

    def signal(self, name: str, resource: str, data: Value = None) -> None:
        self._writable(name, "signal").signal(resource, data)

    # Changes to the records alone

    def protect(self, name: str, resource: str, *, message: str = "") -> None:
        """Make every plan that would delete or replace the resource a refusal."""
        self._edit(name, "protect", message, resource=resource)

    def unprotect(self, name: str, resource: str, *, message: str = "") -> None:
        self._edit(name, "unprotect", message, resource=resource)

    def move(self, name: str, resource: str, destination: str, *, message: str = "") -> None:
        """Give a resource another path in the records, without touching its object."""
        self._edit(name, "move", message, resource=resource, destination=destination)

    def mark_unhealthy(
        self, name: str, resource: str, reason: str = "", *, reset: bool = False, message: str = ""
    ) -> None:
        """Have the next update replace the resource. `reset` takes the mark away."""
        self._edit(name, "mark", message, resource=resource, reason=reason, reset=reset)

    def forget(self, name: str, resource: str | None = None, *, message: str = "") -> None:
        """Stop tracking a resource or, after a failed delete, all that is left."""
        self._edit(name, "forget", message, resource=resource)

    def abandon(self, name: str, file: Path, *, message: str = "") -> None:
        """End the stack and leave its objects. The new file holds secrets, and can be adopted."""
        self._writable(name, "abandon").abandon(file, self.audit.checked_message(name, message))

    # Reading

    def change_token(self) -> object:
        """Return a cheap value that differs whenever any stack has changed, in any process.

        Calling it also starts the background reads from Heat that are due.
        """
        heat = self._wiring.heat_in_use()
        return self._wiring.queries.change_token(), heat and heat.change_token()

    def heat_read_status(self) -> HeatReadStatus:
        """Return how the background reads from Heat, for calls that do not `wait`, are going."""
        heat = self._wiring.heat_in_use()
        return heat.read_status() if heat else HeatReadStatus()

    def stacks(self, *, deleted: bool = False, wait: bool = True) -> list[StackSummary]:
        """List stackview's stacks, then Heat's.

        Without `wait`, Heat's are as they were last read, and `change_token` keeps reading them.
        """
        wiring = self._wiring
        of_heat = [] if wiring.clouds.is_local else wiring.heat.stacks(wait, wiring.warn)
        return [*wiring.summaries.all(deleted), *of_heat]

    def show(
        self, name: str, *, reveal: bool = False, deleted: bool = False, wait: bool = True
    ) -> Stack:
        """Return a stack with its resources. Asking again reads only what has changed since."""
        self._check_reveal(reveal)
        return self._wiring.backends.show(name, deleted, reveal, wait)

    def outputs(
        self, name: str, *, deleted: bool = False
    ) -> tuple[Mapping[str, Value], Mapping[str, str]]:
        """Return a stack's masked outputs and their errors, without reading its resources."""
        return self._backend(name, deleted).outputs()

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
        """Return the events of one stack, which may be deleted, or of all of stackview's.

        `after` is the `seq` last seen, and `last` keeps only that many of the newest.
        """
        if name:
            return self._backend(name, deleted=True).events(after, operation, last, wait)
        return self._wiring.queries.events(None, after, operation, last)

    def follow(self, name: str, *, after: int = 0, operation: int | None = None) -> Iterator[Event]:
        """Yield a stack's events as they happen, until the running operation has ended."""
        return self._backend(name, deleted=True).follow(after, operation)

    def history(self, name: str) -> list[Revision]:
        return self._backend(name, deleted=True).history()

    def parameter_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """Return the parameters that differ between two revisions that set a template, masked."""
        return self._backend(name, deleted=True).parameter_changes(earlier, later)

    def file_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """Return the nested templates and other files that differ between two revisions, masked."""
        return self._backend(name, deleted=True).file_changes(earlier, later)

    def template(self, name: str, revision: int | None = None, *, reveal: bool = False) -> str:
        """Return a stack's template as it was given, with hidden parameters' defaults masked."""
        return self._backend(name, deleted=True).template(revision, reveal)

    # The cloud

    @property
    def cloud_name(self) -> str:
        """The name of the cloud on which new stacks are made."""
        return self._wiring.clouds.name

    @property
    def cloud_label(self) -> str:
        """The cloud and project in which new stacks are made. The cloud is not asked."""
        return self._wiring.clouds.label

    def binding_for(self, name: str | None) -> str:
        """Return the cloud binding of stackview's stack of this name, or else of a new stack."""
        stack = self._wiring.queries.find(name) if name else None
        return stack.cloud if stack else self._wiring.clouds.current_binding()

    def cloud_names(self) -> list[str]:
        from .clouds.openstack.configuration import cloud_names

        return list(dict.fromkeys(["local", *cloud_names()]))

    def load_cloud(self, file: Path, *, dry_run: bool = False) -> list[Problem]:
        """Load a cloud file into the local cloud, and return its warnings.

        `dry_run` only checks.
        """
        from .clouds.simulated.cloud_file import read_cloud_file

        if not dry_run:
            self._wiring.require_writable("loading a cloud file")
        described = read_cloud_file(file)
        self._local_cloud("a cloud file").load(described, dry_run)
        return described.warnings

    def cloud_objects(self) -> list[CloudItem]:
        """List all that the local cloud holds, each object with the resource that owns it."""
        self._local_cloud("the list of objects")
        objects = []
        for item in self.project.read(fresh=True).objects:
            owner = item.owner if item.owner and not item.owner.is_part else None
            shown = Owner(owner.stack, owner.resource) if owner else None
            objects.append(CloudItem(item.kind, item.id, item.name, shown))
        return objects

    def edit_cloud(self) -> HandEdits:
        """Return the means to change the local cloud's objects by hand, to try out drift."""
        from .project.hand_edits import HandEdits

        self._wiring.require_writable("changing an object by hand")
        return HandEdits(self._local_cloud("a change by hand"), self.project, self._wiring.store)

    @property
    def drift(self) -> Drift:
        """The check of all stacks, and the findings of a stack's last check."""
        return self._wiring.drift

    @property
    def project(self) -> ProjectReader:
        """The inventory of the whole project, with each object's owner and users."""
        return self._wiring.project

    @property
    def state(self) -> StateAdmin:
        """The commands that make a key for the state, copy it, back it up and restore it."""
        return self._wiring.state

    def stack_names(self) -> list[str]:
        """List the names of stackview's stacks quickly, for the shell's completion.

        It creates no state, and may raise any exception.
        """
        return self.state.stack_names()

    def heat_stack_names(self, seconds: float) -> list[str]:
        """List Heat's stacks as `heat:NAME` within `seconds`, for the shell's completion too."""
        from .backends.heat.stack_names import quick_stack_names

        return quick_stack_names(self._wiring.clouds, seconds)

    @property
    def capacity(self) -> Capacity:
        return self._wiring.capacity

    def migrate(self, view: FleetView, moves: Sequence[Move]) -> None:
        """Make migrations that were planned on `view`, all or none, on the local cloud only."""
        from .backends.migrations import migrate_guests

        migrate_guests(self.capacity, self._wiring.store, view, moves)

    @property
    def imports(self) -> Imports:
        """The import of objects that no stack owns."""
        return self._wiring.imports

    @property
    def audit(self) -> Audit:
        """The comparison of stacks and revisions, and the messages of the history."""
        return self._wiring.audit

    @property
    def servers(self) -> Servers:
        """The console logs and the `ssh` commands of the stacks' servers."""
        return self._wiring.servers

    def _backend(self, name: str, deleted: bool = False) -> StackBackend[Any]:
        return self._wiring.backends.find(name, deleted)

    def _writable(self, name: str, what: str) -> StackBackend[Any]:
        """Return the stack's backend, or refuse `what` if this engine may not change anything."""
        self._wiring.require_writable(what)
        return self._backend(name)

    def _edit(self, name: str, action: str, message: str, **arguments: Any) -> None:
        backend = self._writable(name, action)
        backend.edit(action, self.audit.checked_message(name, message), **arguments)

    def _check_reveal(self, reveal: bool) -> None:
        if reveal:
            self._wiring.queries.require_key("revealing secrets")

    def _load(self, inputs: Inputs, stack: str | None = None) -> Definition:
        if stack and inputs.existing:
            return self._backend(stack).load(inputs)
        return self._wiring.sources.load(inputs)

    def _local_cloud(self, what: str) -> LocalCloud:
        """Return the local cloud, or refuse `what` if a real cloud was named."""
        if not self._wiring.clouds.is_local:
            raise Refused(f"{what} is only for the local cloud, not for '{self.cloud_name}'")
        return self._wiring.local
