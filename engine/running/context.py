"""The state that all the steps of one operation share."""

import asyncio
import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cached_property

from ..model.cloud_binding import LOCAL
from ..model.errors import (
    CloudError,
    InvalidInput,
    Location,
    StackviewError,
    StateError,
    join_names,
)
from ..model.log import log_crash
from ..model.records import Record
from ..model.values import Scrubber, Value
from ..model.views import Failure, Owner
from ..store import StackRow, Store, Writer

# How long a busy step is given to end by itself, once the operation has stopped.
_GRACE_SECONDS = 30
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Stopped(BaseException):
    """Raised in a sleeping step when its operation stops.

    Like a cancellation, it is not caught by a type's `except Exception`.
    """


class OperationContext:
    """Records an operation's progress, keeps its first failure, and lets its steps be stopped."""

    def __init__(self, writer: Writer, timeout_minutes: float) -> None:
        self.writer = writer
        self.scrubber = self._initial_scrubber()
        self.failure: Failure | None = None
        # While this is set, as in deletions, a failure holds back only the steps that wait for it.
        self.keep_going = False
        self.on_write: Callable[[], None] = lambda: None
        self._minutes = timeout_minutes
        self._commit: asyncio.Future[None] | None = None
        self._write_error: StateError | None = None
        self.reset_stop_and_deadline()

    def _initial_scrubber(self) -> Scrubber:
        return stack_scrubber(self.writer)

    def reset_stop_and_deadline(self) -> None:
        """Clear the stop signal and restart the timeout, for a new pass such as a rollback."""
        self._stop = asyncio.Event()
        self._stop_reason = ""
        self._deadline = time.monotonic() + self._minutes * 60

    @cached_property
    def ids_with_secret_names(self) -> set[str]:
        """Return the ids of the objects to which any stack has given a secret name."""
        return self.writer.store.ids_with_secret_names()

    @cached_property
    def object_owners(self) -> dict[str, Owner]:
        """Return the resource, of any stack, that owns each cloud object, by id."""
        return self.writer.store.owners()

    def _scrub_cloud_error(self, text: str, holders: Sequence[str]) -> str:
        """Name an error's holders, and mask the secrets of this stack and of those it is about."""
        scrubber, ids = self.scrubber, [*UUID.findall(text), *holders]
        try:
            text += self._name_holders(text, holders)
            names = {owner.stack for id in ids if (owner := self.object_owners.get(id))}
            others = values_of_stacks(self.writer.store, names - {self.writer.stack.name})
        except StateError:
            return "the cloud refused; its reason may hold secrets, which could not be read"
        if others:
            # The stack's own scrubber also marks its records, so it must not learn these.
            scrubber = deepcopy(scrubber)
            scrubber.learn(others)
        return scrubber.scrub(text)

    def _name_holders(self, text: str, holders: Sequence[str]) -> str:
        """Return an ending for an error that names the resources in the way, unless it does."""
        owners = (self.object_owners.get(id) for id in holders if id not in text)
        names = [f"{owner.resource} of stack '{owner.stack}'" for owner in owners if owner]
        return f"; held by {join_names(names)}" if names else ""

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def stop(self, reason: str, failure: Failure | None = None) -> None:
        """Stop the operation: no new step starts, and sleeping steps fail with `reason`."""
        self._record_first_failure(failure or Failure(None, reason))
        if not self.stopped:
            self._stop_reason = reason
            self._deadline = time.monotonic() + _GRACE_SECONDS
            self._stop.set()

    def _record_first_failure(self, failure: Failure) -> None:
        if self.failure is None:
            self.failure = failure
            stack = self.writer.stack
            stack.latest.failure = stack.failure = stack.latest.failure or failure

    def fail(self, record: Record, action: str, error: BaseException | str) -> None:
        """Mark a resource's step as failed and, unless `keep_going` is set, stop the operation."""
        at = Location(record.file, record.line)
        if isinstance(error, InvalidInput):
            at = error.problems[0].location if error.problems[0].line else at
            reason = "; ".join(problem.message for problem in error.problems)
        else:
            reason = error if isinstance(error, str) else describe_error(error)
        if isinstance(error, CloudError):
            reason = self._scrub_cloud_error(reason, error.holders)
        else:
            reason = self.scrubber.scrub(reason)
        self.set_status(record, f"{action}_FAILED", reason)
        failure = Failure(record.path, reason, at.file, at.line)
        if self.keep_going:
            self._record_first_failure(failure)
        else:
            self.stop(f"cancelled because {record.path} failed", failure)

    def fail_container(self, record: Record, action: str) -> None:
        """Mark a container as failed, because a member failed or because the operation stopped."""
        cause = self.failure.resource if self.failure else None
        within = cause and cause.startswith(record.path + "/")
        reason = f"{cause} failed" if within else self._stop_reason or "a member failed"
        self.set_status(record, f"{action}_FAILED", reason)

    def set_status(self, record: Record, status: str, reason: str = "") -> None:
        """Change a record's status and add its event. Both are stored by the next commit."""
        now = time.time()
        if status.endswith("_IN_PROGRESS"):
            record.started, record.finished = now, None
            # Until the record has an id, an object from an earlier attempt may still turn up.
            record.cut_short = record.cut_short and not record.id
        else:
            record.finished = now
            record.cut_short = record.cut_short and status.endswith("_FAILED")
        record.status, record.reason, record.pending = status, reason, None
        record.interrupted = False
        self.writer.put(record)
        self.writer.event(record.path, status, reason)

    def count_step_done(self) -> None:
        operation = self.writer.stack.latest
        operation.done += 1
        operation.total = max(operation.total, operation.done)

    async def commit(self) -> None:
        """Wait until all changes so far are stored.

        Steps that ask together share one transaction.
        """
        if self._commit is None:
            self._commit = asyncio.get_running_loop().create_future()
            asyncio.get_running_loop().call_soon(self._flush)
        await asyncio.shield(self._commit)
        if self._write_error:
            raise self._write_error

    def _flush(self) -> None:
        """Write all changes to the store, and wake the steps that wait in `commit`."""
        waiting, self._commit = self._commit, None
        try:
            if not self._write_error:
                self.writer.flush()
                self.on_write()
        except Exception as error:
            # After a failed write nothing more is written, so the stack shows as interrupted.
            wrapped = StateError(f"cannot record the operation: {self.scrubber.scrub(str(error))}")
            self._write_error = error if isinstance(error, StateError) else wrapped
            self.stop(str(self._write_error))
        if waiting:
            waiting.set_result(None)

    async def sleep(self, seconds: float) -> None:
        """Sleep for some seconds, but raise `Stopped` as soon as the operation stops."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stop.wait()
            raise Stopped

    async def wait_for(self, event: asyncio.Event) -> bool:
        """Wait until the event is set or the operation stops. Return False if it has stopped."""
        if not event.is_set():
            waits = [asyncio.create_task(either.wait()) for either in (event, self._stop)]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            for task in waits:
                task.cancel()
        return not self.stopped

    async def pause(self, seconds: float) -> bool:
        """Sleep for some seconds, or until the operation stops. Return False if it has stopped."""
        with suppress(Stopped):
            await self.sleep(seconds)
        return not self.stopped


def describe_error(error: BaseException) -> str:
    """Return the reason to show for an error, not yet masked. An unexpected one is also logged."""
    if isinstance(error, StackviewError):
        return str(error)
    log_crash(error)
    return f"unexpected {type(error).__name__}: {error}"


def _stack_values(stack: StackRow, records: Iterable[Record]) -> Value:
    """Return the values of a stack's parameters and records, among which are its secrets."""
    held = ([r.properties, r.attempted, r.attributes] for r in records)
    return [stack.contents.get("parameters"), *held]


def values_of_stacks(store: Store, names: Iterable[str]) -> list[Value]:
    """Return the stored values of the stacks with these names, for a scrubber to learn."""
    stacks = filter(None, map(store.find, names))
    return [_stack_values(stack, store.records(stack)) for stack in stacks]


def stack_scrubber(writer: Writer) -> Scrubber:
    """Return a scrubber that masks the secrets in a stack's parameters and records."""
    learn_stack_secrets(scrubber := Scrubber(), writer, writer.records.values())
    return scrubber


def learn_stack_secrets(scrubber: Scrubber, writer: Writer, records: Iterable[Record]) -> None:
    """Teach a scrubber the secrets in a stack's parameters and in these records.

    On the local cloud, it also learns the secret names of objects that no stack owns any more.
    """
    scrubber.learn(_stack_values(writer.stack, records))
    if writer.stack.cloud == LOCAL:
        scrubber.learn_names(writer.store.orphaned_secret_names())
