"""The Engine: one short method per use case. Every method blocks, and any thread may call it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from .backends import StackBackend, find_heat_backend, keeper_of
from .model.errors import InvalidInput, Problem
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
    from .capacity.service import Capacity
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
        given = EngineOptions(
            home, config, cloud, signal_url, read_only, state, temporal, region, ask_password
        )
        self._wiring = Wiring(self, given, lambda other: Engine(**vars(other))._wiring)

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
        return self._wiring.read_only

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
            return self._validate(inputs)
        except InvalidInput as error:
            return Validation(error.problems, [])

    @time_limit()
    def _validate(self, inputs: Inputs | ManifestInputs) -> Validation:
        if isinstance(inputs, ManifestInputs):
            from .manifests.language.loading import load_manifest
            from .manifests.preview import validate_manifest

            return validate_manifest(load_manifest(inputs), self)[0]
        from .planning.validation import validate

        return validate(self._wiring.definition(inputs), self._wiring.types)

    @time_limit()
    def graph(self, source: Inputs | str) -> Graph:
        """Of a template, or of the template that a stack was last given."""
        from .planning.validation import graph

        if isinstance(source, str):
            return self._keeper(source).graph()
        return graph(self._wiring.definition(source), self._wiring.types)

    def sketch(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Sketch:
        """For an editor: the problems, and as much of the graph as can be told despite them."""
        from .model.sketch import Sketch

        try:
            return self._sketch(inputs, stack)
        except InvalidInput as error:
            return Sketch(error.problems, [])

    @time_limit()
    def _sketch(self, inputs: Inputs | ManifestInputs, stack: str | None) -> Sketch:
        from .planning.sketch import sketch_template

        parts = self._wiring
        if isinstance(inputs, ManifestInputs):
            from .manifests.language.loading import load_manifest
            from .manifests.preview import validate_manifest
            from .manifests.sketch import sketch_manifest

            found, manifest, _ = validate_manifest(definition := load_manifest(inputs), self)
            return sketch_manifest(definition, found, manifest)
        if stack and inputs.existing:
            return sketch_template(lambda: self._keeper(stack).given(inputs), parts.types)
        return sketch_template(lambda: parts.definition(inputs), parts.types)

    def is_manifest(self, file: Path, text: str | None = None) -> bool:
        from .manifests.language.loading import is_manifest

        return is_manifest(file, text)

    @time_limit()
    def form(self, inputs: Inputs | ManifestInputs, stack: str | None = None) -> Form:
        from .planning.forms import build_form

        parts = self._wiring
        if isinstance(inputs, ManifestInputs):
            return parts.manifests.form(inputs, stack)
        if stack and (keeper := self._keeper_if_any(stack, inputs.existing)):
            return keeper.form(inputs)
        return build_form(
            parts.definition(inputs), parts.types, parts.clouds.get(parts.clouds.current_binding())
        )

    @time_limit()
    def parameter_errors(self, inputs: Inputs, stack: str | None = None) -> dict[str, str]:
        """What is wrong with each of `inputs.parameters`, by name."""
        from .planning.forms import check_parameter_values

        parts = self._wiring
        if stack and inputs.existing:
            return self._keeper(stack).parameter_faults(inputs)
        return check_parameter_values(parts.definition(inputs), parts.types, inputs.parameters)

    # Types

    @time_limit()
    def types(self, environments: Sequence[Path | str] = ()) -> list[TypeSummary]:
        """Every name that a template may give as a type, hidden ones and aliases included."""
        return self._wiring.type_catalog(environments).summaries()

    @time_limit()
    def describe_type(self, name: str, environments: Sequence[Path | str] = ()) -> TypeDetail:
        """`name` may be a template's path."""
        return self._wiring.type_catalog(environments, name).detail(name)

    @time_limit()
    def type_template(
        self, name: str, environments: Sequence[Path | str] = (), *, cfn: bool = False
    ) -> str:
        """A valid template with one resource of the type, as HOT or in CloudFormation's style."""
        return self._wiring.type_catalog(environments, name).template(name, cfn)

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
        parts = self._wiring
        if isinstance(inputs, ManifestInputs):
            parts.store.require_key("a preview")
            return parts.manifests.preview(name, inputs)
        must_exist = only == "update" or inputs.existing
        if keeper := self._keeper_if_any(name, must_exist, must_know=only is None):
            return keeper.preview(inputs, only, refresh)
        from .planning.ambiguous_values import plan_with_ambiguity_check

        definition, cloud = parts.definition(inputs), parts.clouds.current_binding()
        create = partial(parts.previews.create, name, cloud, rehearse=inputs.rehearse)
        return plan_with_ambiguity_check(create, definition, parts.types, rehearse=inputs.rehearse)

    def preview_revision(self, name: str, revision: int, *, refresh: bool = False) -> Plan:
        """Going back to the template and parameters of an earlier operation."""
        return self._keeper(name).preview_revision(revision, refresh)

    @time_limit()
    def preview_reapply(self, name: str) -> Plan:
        return self._keeper(name).preview_reapply()

    def preview_delete(self, name: str) -> Plan:
        return self._keeper(name).preview_delete()

    def preview_retry(self, name: str) -> Plan:
        """What is left of the operation that failed. It needs no files."""
        return self._keeper(name).preview_retry()

    def preview_restart(self, name: str, resource: str) -> Plan:
        return self._keeper(name).preview_restart(resource)

    def preview_signal(self, name: str, resource: str) -> Plan | None:
        """What a signal to a scaling policy would do. None for others: `signal` tells those."""
        return self._keeper(name).preview_signal(resource)

    def preview_suspend(self, name: str) -> Plan:
        return self._keeper(name).preview_suspend_or_resume("suspend")

    def preview_resume(self, name: str) -> Plan:
        return self._keeper(name).preview_suspend_or_resume("resume")

    @time_limit()
    def preview_adopt(self, name: str, file: Path, inputs: Inputs | None = None) -> Plan:
        """`inputs` are laid over the template and parameters that the file holds."""
        from .planning.ambiguous_values import plan_with_ambiguity_check
        from .running.abandon import AdoptFile

        parts, handed, inputs = self._wiring, AdoptFile(file, self.warnings), inputs or Inputs()
        held = handed.definition()
        definition = parts.definition(inputs, held)
        adopt = partial(
            parts.previews.create,
            name,
            parts.clouds.current_binding(),
            rehearse=inputs.rehearse,
            adopted=handed.adoptions,
            protected=handed.protected,
        )
        return plan_with_ambiguity_check(
            adopt, definition, parts.types, [held] if held else [], inputs.rehearse
        )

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
        from .running.run import RunOptions

        parts = self._wiring
        parts.require_writable(f"the {plan.action} of '{plan.stack}'")
        if plan.in_heat:
            return parts.heat.apply(plan, force, rollback, timeout)
        at_once = parts.settings.concurrency if concurrency is None else concurrency
        options = RunOptions(rollback, concurrency=at_once)
        if timeout is not None:
            options = replace(options, timeout_minutes=timeout)
        if parts.temporal_address:
            from .team.dispatch import hand_over

            return hand_over(parts, plan, options, force)
        if plan.is_manifest:
            return parts.manifests.apply(plan, options, force)
        cloud = parts.cloud(plan.inputs.cloud, plan.inputs.rehearse)
        return parts.launcher.apply(parts.previews.recheck_fit(plan), cloud, options, force)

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
        from .team.worker import work

        work(self._wiring, stop, capacity, allow_local_tasks, tell)

    def check(self, name: str) -> Operation:
        """Compare each resource with the cloud. The operation fails if any has drifted."""
        return self._changer(name, "check, which records what it finds,").check()

    def cancel(self, name: str, *, rollback: bool | None = None) -> None:
        """Ask the running operation to stop, in whichever process it runs."""
        self._changer(name, "cancel").cancel(rollback)

    def clear_hook(self, name: str, resource: str, hook: str | None = None) -> None:
        self._changer(name, "clearing a hook").clear_hook(resource, hook)

    def signal(self, name: str, resource: str, data: Value = None) -> None:
        self._changer(name, "signal").signal(resource, data)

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
        self._changer(name, "abandon").abandon(file)

    # Reading

    def change_token(self) -> object:
        """A cheap value that differs whenever any stack has changed, in any process."""
        heat = self._wiring.heat_in_use
        return self._wiring.store.change_token(), heat and heat.pulse()

    def heat_read_status(self) -> HeatReadStatus:
        """Of what is read from Heat in the background, for the calls that do not `wait`."""
        heat = self._wiring.heat_in_use
        return heat.freshness() if heat else HeatReadStatus()

    def stacks(self, *, deleted: bool = False, wait: bool = True) -> list[StackSummary]:
        """Ours, then Heat's. Without `wait`, Heat's are as last read, and `pulse` keeps reading."""
        from .store.view_reader import summary_view

        parts = self._wiring
        theirs = [] if parts.clouds.is_local else parts.heat.stacks(wait, parts.warn)
        return [*map(summary_view, parts.store.stacks(deleted)), *theirs]

    def show(
        self, name: str, *, reveal: bool = False, deleted: bool = False, wait: bool = True
    ) -> Stack:
        """Asking again costs only what has changed since."""
        return self._reader(name, reveal, deleted).show(reveal, wait)

    def describe(self, name: str, resource: str, *, reveal: bool = False) -> ResourceDetail:
        return self._reader(name, reveal).describe(resource, reveal)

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
            return self._keeper(name, deleted=True).events(after, operation, last, wait)
        return self._wiring.store.events(None, after, operation, last)

    def follow(self, name: str, *, after: int = 0, operation: int | None = None) -> Iterator[Event]:
        """Like `events`, but goes on until the operation that is running has ended."""
        return self._keeper(name, deleted=True).follow(after, operation)

    def history(self, name: str) -> list[Revision]:
        return self._keeper(name, deleted=True).history()

    def parameter_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """Between two revisions that set a template. Secrets are masked."""
        return self._keeper(name, deleted=True).parameter_changes(earlier, later)

    def file_changes(self, name: str, earlier: int, later: int) -> tuple[Diff, ...]:
        """The nested templates and other files that differ between two revisions, masked."""
        return self._keeper(name, deleted=True).file_changes(earlier, later)

    def template(self, name: str, revision: int | None = None, *, reveal: bool = False) -> str:
        """The text as it was given. The defaults of hidden parameters are masked."""
        return self._keeper(name, deleted=True).template(revision, reveal)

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
        self._wiring.local_only("a cloud file").load(described, dry_run)
        return described.warnings

    def cloud_objects(self) -> list[CloudItem]:
        owners, secret = self._wiring.store.owners(), self._wiring.store.secret_ids()
        return [
            CloudItem(kind, MASK if id in secret else id, name, owners.get(id))
            for kind, id, name in self._wiring.local_only("the list of objects").inventory()
        ]

    @property
    def state(self) -> StateAdmin:
        """Its key, copies and backups."""
        return self._wiring.state

    def stack_names(self) -> list[str]:
        """Of our own stacks, quickly. It makes no state, and may raise anything."""
        return self.state.stack_names()

    @cached_property
    def capacity(self) -> Capacity:
        from .capacity.service import Capacity

        parts = self._wiring
        return Capacity(
            lambda: parts.local, lambda: parts.store, parts.clouds, parts.require_writable
        )

    def _keeper(self, name: str, deleted: bool = False) -> StackBackend:
        return keeper_of(self._wiring, name, deleted)

    def _keeper_if_any(
        self, name: str, must_exist: bool, must_know: bool = False
    ) -> StackBackend | None:
        if must_exist or self._wiring.store.find(name):
            return self._keeper(name)
        return find_heat_backend(self._wiring, name, must_know)

    def _reader(self, name: str, reveal: bool, deleted: bool = False) -> StackBackend:
        if reveal:
            self._wiring.store.require_key("revealing secrets")
        return self._keeper(name, deleted)

    def _changer(self, name: str, what: str) -> StackBackend:
        self._wiring.require_writable(what)
        return self._keeper(name)

    def _edit(self, name: str, action: str, **arguments: Any) -> None:
        self._changer(name, action).edit(action, **arguments)
