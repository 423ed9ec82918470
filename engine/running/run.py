"""Runs the steps of one operation, and handles its hooks, signals and cancel requests."""

from __future__ import annotations

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from ..model.errors import OutcomeUnknown, StackviewError, StateError
from ..model.records import Record, failed_status
from ..model.sites import Site
from ..model.values import Scrubber, Value, has_secret, reveal
from ..model.views import Failure
from ..store import Writer, fence_cloud
from .context import OperationContext, Stopped
from .late_creates import wait_for_late_creates
from .thread_pool import CallPool

if TYPE_CHECKING:
    from ..clouds import Cloud
    from ..clouds.sites import Sites
    from ..model.plan_inputs import PlanInputs
    from ..resources.contract import ResourceType
    from ..resources.registry import TypeRegistry
    from ..resources.step import GuestExpectations, Peer, Step

_TICK_SECONDS = 0.05
# The key, in a stack's contents, of the lease that is held until abandoned calls have returned.
_LATE_CALLS = "late_calls"


@dataclass(frozen=True, slots=True)
class RunOptions:
    """The operator's settings for one operation."""

    rollback: bool = False
    timeout_minutes: float = 60
    # How many steps may run at once. 0 is no limit.
    concurrency: int = 32
    signal_url: str | None = None


class Run(OperationContext):
    """Runs the steps of one operation. Resource types see it as their step's `runtime`."""

    # A manifest's run has none of these, so they are not imported until they are needed.
    types: TypeRegistry
    cloud: Cloud
    sites: Sites
    guests: GuestExpectations
    # The inputs of the plan that is being carried out. During a rollback, that is the rollback's.
    inputs: PlanInputs

    def __init__(self, writer: Writer, options: RunOptions) -> None:
        super().__init__(writer, options.timeout_minutes)
        self.rollback = options.rollback
        self.number, self.stack_id = writer.stack.latest.number, writer.stack.id
        # The tokens of the records whose objects the clean-up deletes.
        self.deleting: set[str] = set()
        # The attributes that other resources' steps have changed, each with its earlier value.
        self.attributes_to_restore: list[tuple[Record, str, Value]] = []
        self._slots = asyncio.Semaphore(options.concurrency or 2**30)
        self._working: set[asyncio.Task[Any]] = set()
        self._calls = CallPool()
        self._cleared: dict[str, asyncio.Event] = {}
        self._last_message = 0
        self._signals: list[dict[str, Value]] = []
        self._steps: dict[str, Step] = {}
        self._referenced: dict[str, Record] = {}
        self._all_referenced = False
        # By token: the keys of a record's data that other resources' steps have set.
        self._peer_values: dict[str, dict[str, Value]] = {}

    @classmethod
    def on_cloud(
        cls, writer: Writer, types: TypeRegistry, cloud: Cloud, options: RunOptions
    ) -> Run:
        """Return a run for a stack that is made from a template, and so needs types and a cloud."""
        from ..clouds.operation_cloud import OperationCloud
        from ..clouds.sites import Sites
        from ..resources.step import GuestExpectations

        run, assumed = cls(writer, options), cloud.simulated and writer.stack.latest.rehearse
        run.types, run.cloud, run.sites = types, cloud, Sites(cloud)
        if not cloud.simulated:
            run.cloud = cast("Cloud", OperationCloud(cloud))
        run.guests = GuestExpectations(cloud.simulated, assumed, options.signal_url)
        return run

    def cloud_at(self, site: Site) -> Cloud:
        """Return the cloud for the resources that live in a site."""
        return fence_cloud(self.sites.cloud(site), self.writer) if site.cloud else self.cloud

    def id_of(self, site: Site, kind: str, name: str, field: str = "id") -> Value:
        """Return the id, or another field, of a site's named object, or else the name."""
        try:
            return (self.cloud_at(site).lookup(kind, name) or {}).get(field, name)
        except StackviewError:
            return name

    @contextmanager
    def time_limit(self, path: str, minutes: int | None) -> Iterator[None]:
        """Stop the operation if the block takes longer than a container's `timeout`."""
        why, loop = f"{path} timed out after {minutes} minutes", asyncio.get_running_loop()
        timer = loop.call_later(minutes * 60, self.stop, why) if minutes and minutes > 0 else None
        try:
            yield
        finally:
            if timer:
                timer.cancel()

    async def run_background_loop(self) -> None:
        """Flush events, poll for messages and enforce the timeout, until this task is cancelled."""
        asyncio.get_running_loop().set_default_executor(self._calls)
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if self.writer.needs_flush:
                self._flush()
            with suppress(StateError):
                self._read_messages()
            if time.monotonic() > self._deadline:
                if self.stopped:
                    self._abandon_overdue_steps()
                self.stop(f"timed out after {self._minutes:g} minutes")
            await self.deliver_signals()

    def _abandon_overdue_steps(self) -> None:
        """Cancel the steps, and give up on the cloud calls, that outlast the grace period."""
        for task in self._working:
            task.cancel()
        if not self._calls.pending:
            return
        late, self._calls = self._calls, CallPool()
        asyncio.get_running_loop().set_default_executor(self._calls)
        late.shutdown()
        if self._working:
            with suppress(StateError):
                lease = self.writer.store.leases.take()
                self.writer.stack.contents = self.writer.stack.contents | {_LATE_CALLS: lease.id}
                late.on_drained(lease.release)

    async def wait_for_late_calls(self) -> bool:
        """Wait for the cloud calls that an earlier operation gave up on, or was killed during.

        Such a call may still create an object, which a step would otherwise miss. Returns False if
        the operation was stopped meanwhile.
        """
        stack, is_held = self.writer.stack, self.writer.store.leases.is_held
        if lease := stack.contents.get(_LATE_CALLS):
            if is_held(lease):
                self.writer.event(None, stack.status, "waiting for the cloud to answer a late call")
            while is_held(lease):
                if not await self.pause(_TICK_SECONDS):
                    return False
            stack.contents = stack.contents | {_LATE_CALLS: None}
        return await wait_for_late_creates(self)

    async def process_messages(self) -> None:
        """Read the new messages for this operation from the store, and act on them."""
        self._read_messages()
        await self.deliver_signals()

    async def finalize(self) -> None:
        """Deliver the last signals, and leave no record in progress, pending or paused."""
        if self._write_error:
            raise self._write_error
        await self.process_messages()
        for record in self.writer.records.values():
            if record.in_progress:
                self.set_status(record, failed_status(record.status), self._stop_reason)
                record.cut_short = True
            elif record.pending or record.paused_at:
                record.pending = record.paused_at = None
                self.writer.put(record)

    def _read_messages(self) -> None:
        addresses = (self.writer.lease.id, self.writer.stack.id)
        for seq, message in self.writer.store.messages(addresses, self._last_message):
            self._last_message = seq
            self.receive(message | {"seq": seq})

    def receive(self, message: dict[str, Value]) -> None:
        """Act on one message: a cancel, a cleared hook, or a signal, which is queued."""
        if "cancel" in message:
            self.rollback = self.rollback if message["rollback"] is None else message["rollback"]
            self.stop(f"cancelled by {message['cancel']}")
        elif "clear_hook" in message and message["clear_hook"] in self._cleared:
            self._cleared[message["clear_hook"]].set()
        elif "signal" in message:
            self._signals.append(message)

    async def deliver_signals(self) -> None:
        """Give each queued signal to its resource's type, and record the result as an event."""
        while self._signals:
            message = self._signals.pop(0)
            record = self.writer.records.get(message["signal"])
            kind = record and self.types.implemented(record.type)
            if not record or not kind:
                self.writer.acknowledge(message.get("seq"))
                continue
            # A running step is given the signal, so that a step which waits for one sees it in its
            # data.
            step = self._steps.get(record.token) or self.make_step(record)
            try:
                status, reason = "SIGNAL_COMPLETE", await kind.signal(step, message["data"])
            except Exception as error:
                status, reason = "SIGNAL_FAILED", str(error)
                if self.writer.stack.latest.action == "signal":
                    self.failure = Failure(record.path, self.scrubber.scrub(reason))
            self._copy_to_record(step)
            self.writer.acknowledge(message.get("seq"))
            self.writer.event(record.path, status, self.scrubber.scrub(reason))

    async def wait_at_hook(self, record: Record, name: str) -> bool:
        """Pause until the operator clears the hook `name`, if the resource has it.

        Returns False if the operation has stopped. A rollback never pauses.
        """
        rolling_back = self.writer.stack.status.startswith("ROLLBACK")
        if name not in record.hooks or self.stopped or rolling_back:
            return not self.stopped
        record.paused_at = name
        self.writer.put(record)
        self.writer.event(record.path, record.status, f"paused until the hook {name} is cleared")
        cleared = await self.wait_for(self._cleared.setdefault(record.token, asyncio.Event()))
        del self._cleared[record.token]
        record.paused_at = None
        self.writer.put(record)
        if cleared:
            self.writer.event(record.path, record.status, f"the hook {name} is cleared")
        return cleared

    def make_step(
        self,
        record: Record,
        properties: dict[str, Value] | None = None,
        metadata: Value = None,
        **more: Any,
    ) -> Step:
        """Return the `Step` for a resource's type, by default with the recorded properties."""
        from ..resources.step import Step

        if properties is None:
            properties, metadata = record.properties, record.metadata
        return Step(
            stack=self.writer.stack.name,
            path=record.path,
            token=record.token,
            id=record.id,
            properties=reveal(properties),
            marked=properties,
            metadata=metadata,
            # A copy, since a thread may change it while the record is being written.
            data=deepcopy(record.data) if record.data else {},
            cloud=self.cloud_at(record.site),
            runtime=self,
            **more,
        )

    def peer(self, reference: str) -> Peer | None:
        """Return the stack's resource that has this id or `get_resource` value, if there is one."""
        if reference not in self._referenced and not self._all_referenced:
            self._all_referenced = bool(self.deleting)  # The clean-up makes no new ids.
            for record in list(self.writer.records.values()):
                kind = self.types.get(record.type)
                if name := kind and kind.reference_attribute:
                    self._referenced[str(reveal(record.attributes.get(name)))] = record
                if record.id:
                    self._referenced[record.id] = record
        return _as_peer(self._referenced[reference]) if reference in self._referenced else None

    def remaining_peers(self) -> list[Peer]:
        """Return the stack's resources that the clean-up does not delete."""
        return [_as_peer(r) for r in self.writer.records.values() if r.token not in self.deleting]

    def pending_deletes(self) -> list[tuple[str, Step]]:
        """Return the type's name and a step for each object that the clean-up has yet to delete."""
        deleted = (r for r in self.writer.records.values() if r.token in self.deleting)
        return [(r.type, self.make_step(r)) for r in deleted if not (r.container or r.hollow)]

    def set_peer_data(self, reference: str, data: dict[str, Value]) -> None:
        """Replace the recorded data of a resource that `peer` has found by this reference."""
        record = self._referenced[reference]
        record.data = data
        self.writer.put(record)

    def set_peer_value(self, reference: str, key: str, value: Value) -> None:
        """Set one key in the recorded data of a resource that `peer` has found."""
        record = self._referenced[reference]
        self._peer_values.setdefault(record.token, {})[key] = value
        if record.token in self.writer.records:
            self.set_peer_data(reference, record.data | {key: value})
        else:
            record.data = record.data | {key: value}

    def leave_to_cloud(self, step: Step, ids: Collection[str]) -> None:
        """Do nothing. Only a dry run needs to know which choices are the cloud's."""

    def _copy_to_record(self, step: Step) -> None:
        if record := self.writer.records.get(step.token):
            if step.id != record.id and has_secret(step.marked):
                record.secret_id |= has_secret(Scrubber([step.marked]).mark(step.id))
            record.id, record.data = step.id, deepcopy(step.data) if step.data else {}
            record.data |= self._peer_values.get(step.token, {})
            self.writer.put(record)

    async def save(self, step: Step) -> None:
        """Store the step's id and data durably, before the type goes on."""
        self._copy_to_record(step)
        await self.commit()

    def report(self, step: Step, text: str) -> None:
        """Add an event that tells of a step's progress, without changing its status."""
        record = self.writer.records[step.token]
        record.reason = self.scrubber.scrub(text)
        self._copy_to_record(step)
        self.writer.event(record.path, record.status, record.reason)

    async def run_step(
        self,
        record: Record,
        action: str,
        kind: ResourceType,
        prepare: Callable[[], Step],
        work: Callable[[Step], Awaitable[None]],
        reason: str = "",
    ) -> bool:
        """Record that a step is in progress, run its `work`, and return whether that succeeded.

        `prepare` is called once there is a free slot. Unless the type is pure, the record is
        committed before the work starts. A failure is recorded here, but the caller marks the step
        as complete.
        """
        async with nullcontext() if kind.only_waits else self._slots:
            if self.stopped:
                return False
            step = self._steps[record.token] = prepare()
            self.set_status(record, f"{action}_IN_PROGRESS", reason)
            task = asyncio.current_task()
            assert task
            self._working.add(task)
            try:
                if not kind.pure:
                    await self.commit()
                await work(step)
            except (Stopped, asyncio.CancelledError):
                if not self.stopped:
                    raise
                task.uncancel()
                self.set_status(record, f"{action}_FAILED", self._stop_reason)
                record.cut_short = True
                return False
            except Exception as error:
                self.fail(record, action, error)
                record.cut_short |= isinstance(error, OutcomeUnknown)
                return False
            finally:
                self._working.discard(task)
                del self._steps[record.token]
                self._copy_to_record(step)
        return True


def _as_peer(r: Record) -> Peer:
    from ..resources.step import Peer

    return Peer(r.path, r.type, r.properties, r.metadata, r.attributes, r.data)


def describe_failure(failure: Failure) -> str:
    return f"{failure.resource}: {failure.reason}" if failure.resource else failure.reason


def new_token() -> str:
    """Return a token for a new record."""
    return uuid.uuid4().hex
