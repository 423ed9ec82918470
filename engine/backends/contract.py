"""`StackBackend`: everything that can be done with one stack, whoever runs it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, TypeVar

from ..model.changes import Diff
from ..model.definition import Definition
from ..model.drift import FindAdditions
from ..model.inputs import Inputs, ManifestInputs
from ..model.stack_kinds import StackKind
from ..model.values import Value
from ..model.views import Event, Form, Graph, ResourceDetail, Revision, Stack

if TYPE_CHECKING:
    from ..clouds import Cloud
    from ..model.plan import Plan
    from ..running.operation import Operation

# The kind of inputs that a backend takes.
Source = TypeVar("Source", Inputs, ManifestInputs)


@dataclass(frozen=True, slots=True)
class StackVersion:
    """A stack as it is defined now, or as it was at one revision."""

    # What the operator calls it, such as `shop@3`, and the stack's own name and id.
    label: str
    name: str
    id: str
    kind: StackKind
    definition: Definition
    # As `StackBackend.secrets` gives them.
    secrets: Value = field(repr=False)
    # The masked text of a manifest, whose secrets are not found as a template's are.
    masked_source: str | None = None
    # The stack was deleted, and the secrets in its definitions were replaced by numbers.
    erased: bool = False


@dataclass(frozen=True, slots=True)
class CloudResource:
    """A resource with its cloud and its real id. The type is the one after any mapping."""

    path: str
    type: str
    id: str | None = field(repr=False)
    cloud: Cloud
    properties: Callable[[], dict[str, Value]]
    in_heat: bool = False


class StackBackend(ABC, Generic[Source]):
    """Reads, previews and changes one stack. `BackendDirectory` makes one for each call.

    Every backend has the abstract methods. The others are refused by name unless overridden.

    A `resource` is a path or an id, and a `revision` is the number of an operation. With `reveal`,
    secrets are given in the clear. Without `wait`, a stack that is read over the network is given
    as it was last read, and reading goes on in the background.

    Any method may raise `Refused`, and has then changed nothing. Its subclasses are `NotFound` for
    a stack, resource or revision that does not exist, `InvalidInput` for a mistake in a file, and
    `Busy` if a preview or a change meets a running operation. `StateError` means that the state
    cannot be used. Previews change nothing, and return a plan that `apply` takes.
    """

    @abstractmethod
    def refuse(self, command: str) -> NoReturn:
        """Raise `Refused`, saying that this kind of stack does not offer `command`."""

    def outputs(self) -> tuple[Mapping[str, Value], Mapping[str, str]]:
        """Return the stack's masked outputs, and the reason for each that has no value."""
        stack = self.show(reveal=False, wait=True)
        return stack.outputs, stack.output_errors

    @abstractmethod
    def show(self, reveal: bool, wait: bool) -> Stack:
        """Return the stack with its parameters, outputs and resources.

        Without `wait`, a stack of Heat's is given as it was last read.
        """

    @abstractmethod
    def describe(self, resource: str, reveal: bool) -> ResourceDetail:
        """Return one resource with its properties and attributes."""

    @abstractmethod
    def events(
        self, after: int, operation: int | None, last: int | None, wait: bool
    ) -> list[Event]:
        """Return the events whose `seq` is above `after`, oldest first.

        `operation` keeps only those of one operation, and `last` only that many of the newest.
        """

    @abstractmethod
    def follow(self, after: int, operation: int | None) -> Iterator[Event]:
        """Yield the events whose `seq` is above `after`, until the running operation has ended."""

    @abstractmethod
    def history(self) -> list[Revision]:
        """Return the stack's operations, oldest first. Heat reports only the latest one."""

    @abstractmethod
    def template(self, revision: int | None, reveal: bool) -> str:
        """Return the text of a revision's template or manifest, by default the one in force."""

    @abstractmethod
    def version(self, revision: int | None) -> StackVersion:
        """Return what defines the stack at a revision, by default the one in force."""

    @abstractmethod
    def secrets(self) -> Value:
        """Return a value that holds each of the stack's known secrets, for a `Scrubber`."""

    @abstractmethod
    def graph(self) -> Graph:
        """Return the top-level resources and the dependencies between them."""

    @abstractmethod
    def form(self, inputs: Source) -> Form:
        """Return a field for each parameter or variable of the inputs."""

    @abstractmethod
    def preview(self, inputs: Source, only: str | None, refresh: bool) -> Plan:
        """Plan to apply the inputs, which creates the stack if it does not exist.

        If `only` is "create", an existing stack is refused. `refresh` also plans to repair drift.
        """

    @abstractmethod
    def preview_reapply(self) -> Plan:
        """Plan to apply the stack's file again, as that file is now, with the stack's values."""

    @abstractmethod
    def preview_delete(self) -> Plan:
        """Plan to delete the stack."""

    @abstractmethod
    def preview_retry(self) -> Plan:
        """Plan what is left of the failed operation. It is refused if none has failed."""

    @abstractmethod
    def apply(
        self, plan: Plan, force: bool, rollback: bool, timeout: float | None, concurrency: int
    ) -> Operation:
        """Start to carry out a plan, and return the running operation.

        `force` overrides no-fit, and `rollback` undoes the operation if it fails. `timeout` is in
        minutes, or None for the default. `concurrency` limits the steps that run at once, and 0 is
        no limit. Raises `StalePlan` if the stack has changed since the preview, `NoFit`, or
        `OutcomeUnknown` if another service may have accepted the plan without saying so.
        """

    @abstractmethod
    def cancel(self, rollback: bool | None) -> None:
        """Ask the running operation to stop. It is refused if there is none.

        If `rollback` is None, the operation rolls back only if it would after a failure.
        """

    def plan_secrets(self, plan: Plan) -> Value:
        """Return what `secrets` does, with the secrets of a plan. Its stack may not exist yet."""
        return self.secrets()

    def cloud_resource(self, resource: str) -> CloudResource:
        """Return what is needed to ask the cloud about a resource's object."""
        self.refuse("reaching a server")

    def dry_run(self, plan: Plan) -> Plan:
        """Try a previewed plan on a copy of the cloud, and return it with what that found.

        Raises `StalePlan` if the stack has changed since the preview.
        """
        return plan

    def verdict(self, plan: Plan, name_blocking_stacks: Callable[[Plan], Plan]) -> Plan:
        """Return the plan after its `dry_run`. A blocked delete names each stack in its way."""
        tried = self.dry_run(plan)
        is_troubled = tried.refusals or tried.fit.verdict != "fits"
        return name_blocking_stacks(tried) if tried.action == "delete" and is_troubled else tried

    def recheck_saved(self, plan: Plan) -> Plan:
        """Return a saved plan with the obstacles that the cloud has gained since its dry run."""
        return plan

    def load(self, inputs: Inputs) -> Definition:
        """Read a template's files. With `inputs.existing`, they override the stack's own."""
        self.refuse("a template")

    def preview_revision(self, revision: int, refresh: bool) -> Plan:
        """Plan to go back to the files and the values of an earlier revision."""
        self.refuse("--revision")

    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        """Return the parameters or variables that differ between two revisions, masked."""
        self.refuse("comparing revisions")

    def file_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        """Return the nested templates and other files that differ between two revisions, masked."""
        self.refuse("comparing revisions")

    def preview_restart(self, resource: str) -> Plan:
        """Plan to replace a resource and those that depend on it."""
        self.refuse("replace")

    def preview_signal(self, resource: str) -> Plan | None:
        """Plan what a signal to a scaling policy does. Return None for any other resource."""
        self.refuse("signal")

    def preview_suspend_or_resume(self, action: Literal["suspend", "resume"]) -> Plan:
        self.refuse(action)

    def check(self, find_additions: FindAdditions) -> Operation:
        """Start an operation that compares each resource with the cloud, and fails on drift."""
        self.refuse("check")

    def clear_hook(self, resource: str, hook: str | None) -> None:
        """Let a paused resource go on. If `hook` is given, it must be paused at that one."""
        self.refuse("clearing a hook")

    def signal(self, resource: str, data: Value) -> None:
        """Deliver a signal to a resource. It is refused if the resource does not accept it."""
        self.refuse("signal")

    def edit(self, action: str, message: str, **arguments: Any) -> None:
        """Change the stack's records, but not the cloud, with one of `record_edits.EDITS`."""
        self.refuse(action)

    def abandon(self, file: Path, message: str) -> None:
        """End the stack, leave its objects in the cloud, and write what adopting them needs."""
        self.refuse("abandon")
