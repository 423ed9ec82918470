"""Turns the signals that scaling policies have received into operations, with nobody to ask."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from ..model.cloud_binding import CloudBinding
from ..model.errors import (
    Busy,
    NotFound,
    Refused,
    StackviewError,
    StalePlan,
    StateError,
    blank_unprintable,
    join_names,
)
from ..model.log import log_crash
from ..model.plan import Plan
from ..model.plan_inputs import Scaling
from ..model.records import Record
from ..model.skipped_changes import SkippedChanges
from ..model.values import Scrubber
from ..planning import scaling_guard
from ..planning.previews import Previews
from ..resources.containers import ScalingPolicyType
from ..running.operation import Operation
from ..running.run import describe_failure
from ..running.signals import SignalListeners
from ..store import StackRow, Store
from ..store.leases import Lease
from ..store.scaling_signals import QueuedSignal, announce_listener, drop_signal, queued_signals
from .repeat_filter import RepeatFilter
from .stored import TemplateBackend

# The history shows this, and an address, in place of an operator's `user@host`.
_SENDER = "signal from "
_POLL_SECONDS = 0.1
_SWEEP_SECONDS = 60
_EXPIRY_MINUTES = 10
_STACKS_AT_ONCE = 4
_TEXT_LENGTH = 400


def _is_interrupted_resize(stack: StackRow) -> bool:
    return stack.interrupted and stack.latest.operator.startswith(_SENDER)


def _one_line(text: str) -> str:
    line = blank_unprintable(text)
    return line if len(line) <= _TEXT_LENGTH else line[: _TEXT_LENGTH - 1] + "…"


def _error_text(error: Exception) -> str:
    if isinstance(error, StackviewError):
        return " ".join(str(error).splitlines())
    log_crash(error)
    return f"unexpected {type(error).__name__}"


class Autoscaler:
    """Listens at the signal URL, and carries out the signals of all the state's stacks.

    Several may share a state: a signal leaves the queue in the commit that begins its operation.
    """

    def __init__(
        self,
        previews: Previews,
        listeners: SignalListeners,
        backend: Callable[[str, StackRow | None], TemplateBackend],
        cloud: str | None,
        concurrency: int,
        tell: Callable[[str], None],
    ) -> None:
        """With `cloud`, the stacks of other clouds are left to others. `tell` gets the log."""
        self._previews, self._listeners, self._backend = previews, listeners, backend
        self._cloud, self._concurrency, self._tell = cloud, concurrency, tell
        self._store: Store = previews.store
        self._repeats = RepeatFilter()
        self._operations: list[Operation] = []
        # By a stack's id: the thread that is planning for it.
        self._planning: dict[str, Future[None]] = {}
        # By a policy's id: when its next signal may be looked at, by `time.monotonic`.
        self._not_before: dict[str, float] = {}
        # By a policy's id: the `seq` of the signal that waits for the stack to be free.
        self._waiting: dict[str, int] = {}
        self._next_sweep = 0.0

    @contextmanager
    def running(self, stop: threading.Event) -> Iterator[None]:
        """Listen and scale in the background, until `stop` is set or the block ends.

        Leaving the block waits for the resizes that run in this process. Raises `Refused` if the
        address cannot be used.
        """
        if not (url := self._previews.signal_url):
            raise Refused("give --signal-url, or signal_url in config.yaml: the address to serve")
        stop_listening, left = self._listeners.listen(url), threading.Event()
        try:
            lease = announce_listener(self._store, url)
            arguments = (url, lease, lambda: stop.is_set() or left.wait(_POLL_SECONDS))
            thread = threading.Thread(target=self._serve, args=arguments, daemon=True)
            self._tell(f"listening at {url}")
            thread.start()
            try:
                yield
            finally:
                left.set()
                thread.join()
        finally:
            stop_listening()

    @contextmanager
    def running_if_possible(self, stop: threading.Event) -> Iterator[None]:
        """Like `running`, for a worker. That has other work, so it goes on without an address."""
        with ExitStack() as running:
            try:
                if self._previews.signal_url:
                    running.enter_context(self.running(stop))
            except Refused as error:
                self._tell(f"warning: this worker receives no alarms: {error}")
            yield

    def _serve(self, url: str, lease: Lease, should_stop: Callable[[], bool]) -> None:
        with ThreadPoolExecutor(_STACKS_AT_ONCE) as threads:
            while not should_stop():
                with self._reporting_errors():
                    if lease.lost:
                        lease, lost = announce_listener(self._store, url), lease
                        lost.release()
                    self._hand_out(threads)
                    self._report_ended()
            lease.release()
            threads.shutdown(cancel_futures=True)
        with self._reporting_errors():
            for operation in self._operations:
                if not operation.detached:
                    operation.wait()
            self._report_ended()

    @contextmanager
    def _reporting_errors(self, stack: str = "") -> Iterator[None]:
        """Log an error, such as an outage of the database, and go on."""
        try:
            yield
        except Exception as error:
            if self._repeats.is_news(stack, 0, text := _error_text(error)):
                self._tell(f"{stack}: {text}" if stack else text)

    def _hand_out(self, threads: ThreadPoolExecutor) -> None:
        """Give a thread to each stack that has a signal or an interrupted resize."""
        now = time.monotonic()
        self._planning = {id: work for id, work in self._planning.items() if not work.done()}
        due: dict[str, list[QueuedSignal]] = {}
        for signal in queued_signals(self._store):
            if self._not_before.get(signal.policy_id, 0) <= now:
                due.setdefault(signal.stack_id, []).append(signal)
        if now >= self._next_sweep:
            for stack in filter(_is_interrupted_resize, self._store.stacks()):
                due.setdefault(stack.id, [])
            self._next_sweep = now + _SWEEP_SECONDS
        for id, signals in due.items():
            if id not in self._planning:
                self._planning[id] = threads.submit(self._attend, id, signals)

    def _report_ended(self) -> None:
        for operation in [operation for operation in self._operations if operation.done]:
            self._operations.remove(operation)
            why = f": {describe_failure(operation.failure)}" if operation.failure else ""
            for line in (*operation.warnings, f"{operation.status}{why}"):
                self._tell(f"{operation.stack}: operation {operation.number}: {line}")

    def _attend(self, stack_id: str, signals: list[QueuedSignal]) -> None:
        """Finish a stack's interrupted resize, and deal with its signals in their order."""
        with self._reporting_errors():
            try:
                stack = self._store.stack(stack_id)
            except NotFound:
                for signal in signals:
                    drop_signal(self._store, signal)
                return
            if _is_interrupted_resize(stack) and self._serves(stack):
                with self._reporting_errors(f"{stack.name} needs `stackview retry`"):
                    self._finish_interrupted(stack)
                    return
            for signal in signals:
                with suppress(Busy, StalePlan):  # It stays queued.
                    self._handle(self._store.stack(stack_id), signal)

    def _serves(self, stack: StackRow) -> bool:
        return self._cloud in (None, CloudBinding.parse(stack.cloud).name)

    def _handle(self, stack: StackRow, signal: QueuedSignal) -> None:
        """Start a signal's operation, or refuse it, or leave it until the stack is free."""
        started, expired = time.monotonic(), signal.age > _EXPIRY_MINUTES * 60
        is_waiting = stack.running and self._waiting.get(signal.policy_id) == signal.seq
        if not expired and (is_waiting or not self._serves(stack)):
            return
        records = self._store.records(stack)
        current = (record for record in records if record.retired_by is None)
        policy = next((record for record in current if record.id == signal.policy_id), None)
        kind = self._previews.types.get(policy.type) if policy else None
        if policy is None or not isinstance(kind, ScalingPolicyType):
            drop_signal(self._store, signal)
            return
        try:
            if expired:
                raise Refused(f"it could not be acted on within {_EXPIRY_MINUTES} minutes")
            # This may refuse it even while the stack is busy.
            scaling = kind.plan_scaling(policy, records)
            self._waiting[signal.policy_id] = signal.seq
            if not stack.running:
                self._resize(stack, policy, signal, self._unscaled(stack, records, scaling))
        except (Busy, StalePlan, StateError):
            raise
        except Exception as error:
            self._refuse(stack, policy, signal, _error_text(error))
            # A flood of signals that take long to refuse gets a fifth of one thread at most.
            now = time.monotonic()
            self._not_before[signal.policy_id] = now + 4 * (now - started)

    def _unscaled(self, stack: StackRow, records: Sequence[Record], scaling: Scaling) -> Plan:
        """Return the stack's plan without the signal. If the group grows, it skips all changes."""
        group = next(r for r in records if r.path == scaling.group and r.retired_by is None)
        if scaling.size < len(group.data["members"]):
            return self._previews.revision(stack, None)
        failed = stack.status.endswith("_FAILED") and not stack.status.startswith("CHECK")
        failed = failed or any(record.step_failed for record in records)
        skipped = SkippedChanges(after_failure=failed, find_all=True)
        plan = self._previews.revision(stack, None, skipped=skipped)
        scaling_guard.check_group_is_settled(scaling.group, plan)
        return plan

    def _resize(
        self, stack: StackRow, policy: Record, signal: QueuedSignal, unscaled: Plan
    ) -> None:
        sender, backend = _SENDER + signal.client, self._backend(stack.name, stack)
        found = unscaled.inputs.skipped
        skipped = found if found and found.paths else None
        plan = self._previews.signal(
            stack, policy, sender=sender, queued_signal=signal.seq, skipped=skipped
        )
        assert plan and plan.inputs.scaling
        scaling_guard.check_only_resizes(plan, unscaled)
        tried = self._dry_run(backend, plan)
        scaling_guard.check_only_resizes(tried, unscaled)
        # If another process takes the signal after this, the plan is stale.
        if signal in queued_signals(self._store):
            what = f"{policy.path}: {plan.inputs.scaling.reason}"
            if skipped:
                what += f", and what is pending for {join_names(sorted(skipped.paths))} is skipped"
            why = self._masked(stack, signal.why)
            self._start(backend, tried, f"{what}; {why}" if why else what, rollback=True)

    def _finish_interrupted(self, stack: StackRow) -> None:
        """Retry a resize whose process was killed, since its group takes no signals until then."""
        backend, skipped = self._backend(stack.name, stack), scaling_guard.skipped_by_latest(stack)
        plan = self._previews.revision(stack, None, sender=stack.latest.operator, skipped=skipped)
        tried = self._dry_run(backend, plan)
        scaling_guard.check_only_finishes(tried, self._store.records(stack))
        message = f"finishes operation {stack.latest.number}, which was interrupted"
        with suppress(Busy, StalePlan):  # Another process was quicker.
            self._start(backend, tried, message, rollback=False)

    def _dry_run(self, backend: TemplateBackend, plan: Plan) -> Plan:
        tried = plan if plan.refusals else backend.dry_run(plan)
        scaling_guard.check_no_side_losses(plan, tried)
        return tried

    def _start(self, backend: TemplateBackend, plan: Plan, message: str, rollback: bool) -> None:
        plan = replace(plan, inputs=replace(plan.inputs, message=message))
        operation = backend.apply(plan, False, rollback, None, self._concurrency)
        self._tell(f"{plan.stack}: operation {operation.number}, {plan.inputs.sender}: {message}")
        self._operations.append(operation)

    def _refuse(self, stack: StackRow, policy: Record, signal: QueuedSignal, cause: str) -> None:
        """Drop a signal, and say why in the journal and the log unless that was said lately."""
        if not self._repeats.is_news(signal.policy_id, stack.latest.number, cause):
            drop_signal(self._store, signal)
            return
        parts = (self._masked(stack, text) for text in (cause, signal.why))
        reason = f"the {_SENDER}{signal.client} was refused: {'; '.join(filter(None, parts))}"
        if drop_signal(self._store, signal, policy.path, reason):
            self._tell(f"{stack.name}: {policy.path}: {reason}")

    def _masked(self, stack: StackRow, text: str) -> str:
        """Return a text as one short line, without the stack's secrets."""
        secrets = self._backend(stack.name, stack).secrets() if text else None
        return _one_line(Scrubber([secrets]).scrub(text))
