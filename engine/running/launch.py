"""Starting operations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..clouds import Cloud
from ..model.errors import Refused
from ..model.plan import Plan, refuse_if_barred
from ..model.records import Record
from ..model.values import Value
from ..planning.requests import check_unowned
from ..planning.scaling import is_policy
from ..resources.registry import Types
from ..store import StackRow, Store, Writer, fenced
from . import passes
from .applying import apply, lay_out
from .operation import Body, Operation
from .run import Options, Run
from .signals import Signals, signal_fault


def converges(plan: Plan) -> bool:
    return plan.action not in ("suspend", "resume")


def body_of(plan: Plan, previous: str | None) -> Body:
    if converges(plan):
        return partial(apply, plan=plan, previous=previous)
    return partial(passes.suspend_or_resume, action=plan.action.upper())


def suited(options: Options, plan: Plan) -> Options:
    rollback = options.rollback and plan.action != "delete"
    return replace(options, rollback=rollback, signal_url=plan._basis.signal_url)


@dataclass(frozen=True, slots=True)
class Launcher:
    store: Store
    types: Types
    webhooks: Sequence[str]
    signals: Signals

    def apply(self, plan: Plan, cloud: Cloud, options: Options, force: bool) -> Operation:
        """Raises `Refused`, with nothing changed."""
        stop_listening = self.signals.listen_for(plan)
        try:
            writer, previous = self.begin(plan, force)
            body = body_of(plan, previous)
            return self.start(writer, cloud, suited(options, plan), body, at_end=stop_listening)
        except BaseException:
            stop_listening()
            raise

    def begin(self, plan: Plan, force: bool) -> tuple[Writer, str | None]:
        """Record the operation, and run nothing. Also gives the definition that was in force."""
        basis, previous = plan._basis, None
        check_unowned(self.store, basis.adopted)

        def prepare(writer: Writer) -> None:
            nonlocal previous
            # Here, so that a plan that is stale as well is refused for that.
            refuse_if_barred(plan, force)
            stack = writer.stack
            previous, stack.failure = stack.definition, None
            stack.protected += basis.protects
            writer.set_status(stack.latest.status)
            if basis.scaling:
                writer.event(basis.scaling.policy, "SIGNAL_COMPLETE", basis.scaling.reason)
            if converges(plan):
                lay_out(writer, plan)
            if converges(plan) and plan.action != "delete":
                stack.definition = stack.latest.definition

        writer = Writer.begin(
            self.store,
            plan.action,
            basis.stack_id,
            basis.revision,
            prepare,
            new=None if basis.revision else (plan.stack, basis.cloud),
            definition=basis.definition,
            rehearse=basis.rehearse,
        )
        return writer, previous

    def check(self, stack: StackRow, cloud: Cloud) -> Operation:
        sets_status = passes.is_settled(stack.status)

        def prepare(writer: Writer) -> None:
            if sets_status:
                writer.stack.failure = None
                writer.set_status("CHECK_IN_PROGRESS")
            else:
                writer.event(None, "CHECK_IN_PROGRESS")

        writer = Writer.begin(self.store, "check", stack.id, stack.latest.number, prepare)
        return self.start(writer, cloud, Options(), passes.check, sets_status)

    def signal(self, stack: StackRow, record: Record, data: Value, cloud: Cloud) -> None:
        """A running operation is handed the signal. Otherwise it is handled before this returns."""
        kind = self.types.implemented(record.type)
        if kind and kind.waits:
            # The one that waits at this path may be a predecessor, on its way out.
            at_path = self.store.records(stack, record.path)
            record = next((other for other in at_path if other.in_progress), record)
        if kind is None or not kind.schema.signal:
            raise Refused(f"{record.path} ({record.label}) takes no signals")
        if is_policy(record):
            raise Refused(f"{record.path} scales its group, which takes a plan: `preview_signal`")
        if record.untouched or (record.status.startswith(("SUSPEND", "DELETE")) and not kind.waits):
            raise Refused(f"{record.path} cannot take a signal while it is {record.status}")
        if fault := signal_fault(kind, data):
            raise Refused(f"{record.path} did not accept the signal: {fault}")
        message = {"signal": record.token, "data": data}
        if stack.latest.lease and self.store.send(stack.latest.lease, message, stack.id):
            return

        async def body(run: Run) -> str:
            run.receive(message)
            await run.deliver_signals()
            return "SIGNAL_FAILED" if run.failure else "SIGNAL_COMPLETE"

        writer = Writer.begin(self.store, "signal", stack.id, stack.latest.number, lambda _: None)
        operation = self.start(writer, cloud, Options(), body, sets_status=False)
        operation.wait()
        if operation.failure:
            raise Refused(f"{record.path} did not accept the signal: {operation.failure.reason}")

    def start(
        self,
        writer: Writer,
        cloud: Cloud,
        options: Options,
        body: Body,
        sets_status: bool = True,
        at_end: Callable[[], None] = lambda: None,
    ) -> Operation:
        run = partial(Run.on_cloud, writer, self.types, fenced(cloud, writer), options)
        return Operation(
            writer, run, body, sets_status=sets_status, notify=self.webhooks, at_end=at_end
        )
