"""Starting operations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..clouds import Cloud
from ..model.errors import Refused
from ..model.plan import Plan, check_applicable
from ..model.records import Record
from ..model.values import Value
from ..planning.previews import check_unowned
from ..resources.containers import ScalingPolicyType
from ..resources.registry import TypeRegistry
from ..store import StackRow, Store, Writer, fence_cloud
from . import maintenance
from .apply import apply, record_pending_steps
from .operation import Operation, OperationBody
from .run import Run, RunOptions
from .signals import SignalListeners, validate_signal


def changes_definition(plan: Plan) -> bool:
    return plan.action not in ("suspend", "resume")


def operation_body(plan: Plan, previous: str | None) -> OperationBody:
    if changes_definition(plan):
        return partial(apply, plan=plan, previous=previous)
    return partial(maintenance.suspend_or_resume, action=plan.action.upper())


def options_for_plan(options: RunOptions, plan: Plan) -> RunOptions:
    rollback = options.rollback and plan.action != "delete"
    return replace(options, rollback=rollback, signal_url=plan.inputs.signal_url)


@dataclass(frozen=True, slots=True)
class Launcher:
    store: Store
    types: TypeRegistry
    webhooks: Sequence[str]
    signals: SignalListeners

    def apply(self, plan: Plan, cloud: Cloud, options: RunOptions, force: bool) -> Operation:
        """Raises `Refused`, with nothing changed."""
        stop_listening = self.signals.listen_for(plan)
        try:
            writer, previous = self.begin(plan, force)
            body = operation_body(plan, previous)
            return self.start(
                writer, cloud, options_for_plan(options, plan), body, at_end=stop_listening
            )
        except BaseException:
            stop_listening()
            raise

    def begin(self, plan: Plan, force: bool) -> tuple[Writer, str | None]:
        """Record the operation, and run nothing. Also gives the definition that was in force."""
        plan_inputs, previous = plan.inputs, None
        check_unowned(self.store, plan_inputs.adopted)

        def prepare(writer: Writer) -> None:
            nonlocal previous
            # Here, so that a plan that is stale as well is refused for that.
            check_applicable(plan, force)
            stack = writer.stack
            previous, stack.failure = stack.definition, None
            stack.protected += plan_inputs.protected_paths
            writer.set_status(stack.latest.status)
            if plan_inputs.scaling:
                writer.event(
                    plan_inputs.scaling.policy, "SIGNAL_COMPLETE", plan_inputs.scaling.reason
                )
            if changes_definition(plan):
                record_pending_steps(writer, plan)
            if changes_definition(plan) and plan.action != "delete":
                stack.definition = stack.latest.definition

        writer = Writer.begin(
            self.store,
            plan.action,
            plan_inputs.stack_id,
            plan_inputs.revision,
            prepare,
            new=None if plan_inputs.revision else (plan.stack, plan_inputs.cloud),
            definition=plan_inputs.definition,
            rehearse=plan_inputs.rehearse,
        )
        return writer, previous

    def check(self, stack: StackRow, cloud: Cloud) -> Operation:
        sets_status = maintenance.check_may_overwrite(stack.status)

        def prepare(writer: Writer) -> None:
            if sets_status:
                writer.stack.failure = None
                writer.set_status("CHECK_IN_PROGRESS")
            else:
                writer.event(None, "CHECK_IN_PROGRESS")

        writer = Writer.begin(self.store, "check", stack.id, stack.latest.number, prepare)
        return self.start(writer, cloud, RunOptions(), maintenance.check, sets_status)

    def signal(self, stack: StackRow, record: Record, data: Value, cloud: Cloud) -> None:
        """A running operation is handed the signal. Otherwise it is handled before this returns."""
        kind = self.types.implemented(record.type)
        if kind and kind.only_waits:
            # The one that waits at this path may be a predecessor, on its way out.
            at_path = self.store.records(stack, record.path)
            record = next((other for other in at_path if other.in_progress), record)
        if kind is None or not kind.schema.signal:
            raise Refused(f"{record.path} ({record.label}) takes no signals")
        if isinstance(kind, ScalingPolicyType):
            raise Refused(f"{record.path} scales its group, which takes a plan: `preview_signal`")
        if record.is_placeholder or (
            record.status.startswith(("SUSPEND", "DELETE")) and not kind.only_waits
        ):
            raise Refused(f"{record.path} cannot take a signal while it is {record.status}")
        if fault := validate_signal(kind, data):
            raise Refused(f"{record.path} did not accept the signal: {fault}")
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
        run = partial(Run.on_cloud, writer, self.types, fence_cloud(cloud, writer), options)
        return Operation(
            writer, run, body, sets_status=sets_status, notify=self.webhooks, at_end=at_end
        )
