"""Starts operations in this process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..clouds import Cloud
from ..model.drift import FindAdditions
from ..model.errors import Refused
from ..model.plan import Plan, check_applicable
from ..model.records import Record
from ..model.values import Value
from ..planning.history import remember_rollback
from ..planning.previews import check_unowned
from ..planning.scaling_guard import remember_skipped
from ..resources.containers import ScalingPolicyType
from ..resources.registry import TypeRegistry
from ..store import StackRow, Store, Writer, fence_cloud
from . import maintenance
from .apply import apply, record_pending_steps
from .operation import Operation, OperationBody
from .run import Run, RunOptions
from .signals import SignalListeners, validate_signal


def changes_definition(plan: Plan) -> bool:
    """Return whether the plan creates, updates or deletes, as opposed to a suspend or a resume."""
    return plan.action not in ("suspend", "resume")


def operation_body(plan: Plan, previous: str | None) -> OperationBody:
    """Return the coroutine function that carries out the plan. `previous` is for its rollback."""
    if changes_definition(plan):
        return partial(apply, plan=plan, previous=previous)
    return partial(maintenance.suspend_or_resume, action=plan.action.upper())


def options_for_plan(options: RunOptions, plan: Plan) -> RunOptions:
    """Return the options with the plan's signal URL, and without rollback for a delete."""
    rollback = options.rollback and plan.action != "delete"
    return replace(options, rollback=rollback, signal_url=plan.inputs.signal_url)


@dataclass(frozen=True, slots=True)
class Launcher:
    """Takes a stack's lease, records a new operation, and starts that on a thread of its own."""

    store: Store
    types: TypeRegistry
    webhooks: Sequence[str]
    signals: SignalListeners

    def apply(self, plan: Plan, cloud: Cloud, options: RunOptions, force: bool) -> Operation:
        """Start to carry out a plan. If this raises `Refused`, nothing has been changed."""
        stop_listening = self.signals.listen_for(plan)
        try:
            writer, previous = self.begin(plan, force, options.rollback)
            body, options = operation_body(plan, previous), options_for_plan(options, plan)
            return self.start(writer, cloud, options, body, at_end=stop_listening)
        except BaseException:
            stop_listening()
            raise

    def begin(self, plan: Plan, force: bool, rollback: bool) -> tuple[Writer, str | None]:
        """Record the plan's operation in the store, without running it.

        Returns the operation's writer, and the id of the definition that was in force before.
        """
        inputs, previous = plan.inputs, None
        check_unowned(self.store, self.types, plan)

        def prepare(writer: Writer) -> None:
            nonlocal previous
            # This is checked here, so that a plan that is also stale is refused for being stale.
            check_applicable(plan, force)
            stack = writer.stack
            previous, stack.failure = stack.definition, None
            stack.protected += inputs.protected_paths
            writer.set_status(stack.latest.status)
            stack.latest.operator = inputs.sender or stack.latest.operator
            writer.acknowledge(inputs.queued_signal)
            if scaling := inputs.scaling:
                writer.event(scaling.policy, "SIGNAL_COMPLETE", scaling.reason)
            if inputs.skipped:
                remember_skipped(stack, inputs.skipped)
            if changes_definition(plan):
                record_pending_steps(writer, plan)
                if plan.action != "delete":
                    stack.definition = stack.latest.definition
                    remember_rollback(stack, rollback)

        writer = Writer.begin(
            self.store,
            plan.action,
            inputs.stack_id,
            inputs.revision,
            prepare,
            new=None if inputs.revision else (plan.stack, inputs.cloud),
            definition=inputs.definition,
            rehearse=inputs.rehearse,
            message=inputs.message,
            commit=inputs.commit,
        )
        return writer, previous

    def check(self, stack: StackRow, cloud: Cloud, find_additions: FindAdditions) -> Operation:
        """Start an operation that compares each of the stack's resources with the cloud."""
        sets_status = maintenance.check_may_overwrite(stack.status)

        def prepare(writer: Writer) -> None:
            if sets_status:
                writer.stack.failure = None
                writer.set_status("CHECK_IN_PROGRESS")
            else:
                writer.event(None, "CHECK_IN_PROGRESS")

        writer = Writer.begin(self.store, "check", stack.id, stack.latest.number, prepare)
        body = partial(maintenance.check, find_additions=find_additions)
        return self.start(writer, cloud, RunOptions(), body, sets_status)

    def signal(self, stack: StackRow, record: Record, data: Value, cloud: Cloud) -> None:
        """Send a signal to a resource, or raise `Refused`.

        If an operation is running, the signal is queued for it. Otherwise it is handled before this
        returns.
        """
        kind = self.types.implemented(record.type)
        if kind and kind.only_waits:
            # The resource that waits at this path may be a predecessor that is being deleted.
            at_path = self.store.records(stack, record.path)
            record = next((other for other in at_path if other.in_progress), record)
        if kind is None or not kind.schema.signal:
            raise Refused(f"{record.path} ({record.label}) takes no signals")
        if isinstance(kind, ScalingPolicyType):
            raise Refused(f"{record.path} scales its group, which takes a plan: `preview_signal`")
        inactive = record.status.startswith(("SUSPEND", "DELETE")) and not kind.only_waits
        if record.is_placeholder or inactive:
            raise Refused(f"{record.path} cannot take a signal while it is {record.status}")
        if error := validate_signal(kind, data):
            raise Refused(f"{record.path} did not accept the signal: {error}")
        message = {"signal": record.token, "data": data}
        if stack.latest.lease and self.store.send(stack.latest.lease, message, stack.id):
            return

        async def body(run: Run) -> str:
            run.receive(message)
            await run.deliver_signals()
            return "SIGNAL_FAILED" if run.failure else "SIGNAL_COMPLETE"

        writer = Writer.begin(self.store, "signal", stack.id, stack.latest.number, lambda _: None)
        operation = self.start(writer, cloud, RunOptions(), body, sets_status=False)
        operation.wait()
        if operation.failure:
            raise Refused(f"{record.path} did not accept the signal: {operation.failure.reason}")

    def start(
        self,
        writer: Writer,
        cloud: Cloud,
        options: RunOptions,
        body: OperationBody,
        sets_status: bool = True,
        at_end: Callable[[], None] = lambda: None,
    ) -> Operation:
        """Run `body` as the operation that `writer` has begun, and call `at_end` when it ends.

        Without `sets_status`, the result goes into the history but does not become the stack's
        status.
        """
        run = partial(Run.on_cloud, writer, self.types, fence_cloud(cloud, writer), options)
        return Operation(writer, run, body, sets_status, self.webhooks, at_end)
