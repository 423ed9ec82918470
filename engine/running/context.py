"""What the steps of one operation share: the journal, the stop signal, and the first failure."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from ..model.cloud_binding import LOCAL
from ..model.errors import InvalidInput, Location, StackviewError, StateError
from ..model.log import log_crash
from ..model.records import Record
from ..model.values import Scrubber
from ..model.views import Failure
from ..store import Writer

# How long a step that does not pause is given to end by itself, once the operation has stopped.
_GRACE_SECONDS = 30


class Stopped(BaseException):
    """Raised in a waiting step. Like a cancellation, it passes a type's `except Exception`."""


class OperationContext:
    def __init__(self, writer: Writer, timeout_minutes: float) -> None:
        self.writer = writer
        self.scrubber = stack_scrubber(writer)
        self.failure: Failure | None = None
        # While deleting, a failure holds back only what depends on it.
        self.keep_going = False
        self.on_write: Callable[[], None] = lambda: None
        self._minutes = timeout_minutes
        self._commit: asyncio.Future[None] | None = None
        self._write_error: StateError | None = None
        self.reset_stop_and_deadline()

    def reset_stop_and_deadline(self) -> None:
        """Make ready for a pass, with its own stop signal and its own time."""
        self._stop = asyncio.Event()
        self._stop_reason = ""
        self._deadline = time.monotonic() + self._minutes * 60

    @cached_property
    def ids_with_secret_names(self) -> set[str]:
        """The ids of the objects to which any stack has given a secret name."""
        return self.writer.store.ids_with_secret_names()

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def stop(self, reason: str, failure: Failure | None = None) -> None:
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
        at = Location(record.file, record.line)
        if isinstance(error, InvalidInput):
            at = error.problems[0].location if error.problems[0].line else at
            reason = "; ".join(problem.message for problem in error.problems)
        elif isinstance(error, StackviewError | str):
            reason = str(error)
        else:
            log_crash(error)
            reason = f"unexpected {type(error).__name__}: {error}"
        reason = self.scrubber.scrub(reason)
        self.set_status(record, f"{action}_FAILED", reason)
        failure = Failure(record.path, reason, at.file, at.line)
        if self.keep_going:
            self._record_first_failure(failure)
        else:
            self.stop(f"cancelled because {record.path} failed", failure)

    def fail_container(self, record: Record, action: str) -> None:
        """It did not fail itself: something within it did, or the operation stopped."""
        cause = self.failure.resource if self.failure else None
        within = cause and cause.startswith(record.path + "/")
        self.set_status(
            record,
            f"{action}_FAILED",
            f"{cause} failed" if within else self._stop_reason or "a member failed",
        )

    def set_status(self, record: Record, status: str, reason: str = "") -> None:
        """A change of state and its event, which reach the store together."""
        now = time.time()
        if status.endswith("_IN_PROGRESS"):
            record.started, record.finished = now, None
            # While it has no id, what an earlier attempt may have made is still to be found.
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
        """Make all changes so far durable. Steps that ask together share one transaction."""
        if self._commit is None:
            self._commit = asyncio.get_running_loop().create_future()
            asyncio.get_running_loop().call_soon(self._flush)
        await asyncio.shield(self._commit)
        if self._write_error:
            raise self._write_error

    def _flush(self) -> None:
        waiting, self._commit = self._commit, None
        try:
            if not self._write_error:
                self.writer.flush()
                self.on_write()
        except Exception as error:
            # Nothing more is written, so what is stored stays true and shows as interrupted.
            self._write_error = (
                error
                if isinstance(error, StateError)
                else StateError(f"cannot record the operation: {self.scrubber.scrub(str(error))}")
            )
            self.stop(str(self._write_error))
        if waiting:
            waiting.set_result(None)

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stop.wait()
            raise Stopped

    async def wait_for(self, event: asyncio.Event) -> bool:
        """False if the operation stopped first."""
        if not event.is_set():
            waits = [asyncio.create_task(either.wait()) for either in (event, self._stop)]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            for task in waits:
                task.cancel()
        return not self.stopped

    async def pause(self, seconds: float) -> bool:
        with suppress(Stopped):
            await self.sleep(seconds)
        return not self.stopped


def stack_scrubber(writer: Writer) -> Scrubber:
    """Return a scrubber for the stack's recorded secrets, and for those that name left objects."""
    held = ([r.properties, r.attempted, r.attributes] for r in writer.records.values())
    scrubber = Scrubber([writer.stack.contents.get("parameters"), *held])
    if writer.stack.cloud == LOCAL:
        scrubber.learn_names(writer.store.orphaned_secret_names())
    return scrubber
