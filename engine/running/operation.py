"""The handle on an operation that runs in this process."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence

from ..model.errors import StackviewError, StateError
from ..model.log import log_crash
from ..model.records import failed_status
from ..model.views import Event, Failure
from ..store import Writer, current_operator
from . import webhooks
from .context import describe_error
from .run import Run, describe_failure

_READ_INTERVAL_SECONDS = 0.1
# The coroutine function that does an operation's work, and returns the final status.
OperationBody = Callable[[Run], Awaitable[str]]


class Operation:
    """A running operation, which any thread may watch, wait for or cancel.

    It starts when it is made, on a thread and an event loop of its own.
    """

    # The service that carries it out, if this process only follows it.
    runner = ""
    # Whether it goes on without this process: in Heat, or on a worker.
    detached = False

    def __init__(
        self,
        writer: Writer,
        make_run: Callable[[], Run],
        body: OperationBody,
        sets_status: bool = True,
        notify: Sequence[str] = (),
        at_end: Callable[[], None] = lambda: None,
        delivered: int = 0,  # Events up to this number were sent by an earlier worker.
    ) -> None:
        self.stack: str = writer.stack.name
        self.number: int = writer.stack.latest.number
        # These are set when the operation has ended.
        self.status: str | None = None
        self.failure: Failure | None = None
        self.warnings: list[str] = []
        self._writer = writer
        self._sets_status = sets_status
        self._at_end = at_end
        self._delivered = delivered
        self._changed = threading.Condition()
        self._writes = 0
        self._threads = [threading.Thread(target=self._main, args=(make_run, body), daemon=True)]
        if notify:
            arguments = (self.events(), notify, self.warnings)
            self._threads.append(
                threading.Thread(target=webhooks.deliver, args=arguments, daemon=True)
            )
        for thread in self._threads:
            thread.start()

    @property
    def done(self) -> bool:
        return self.status is not None

    @property
    def succeeded(self) -> bool:
        """Return whether the operation has ended without a failure.

        A rollback counts as a failure.
        """
        return self.done and self.failure is None

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the operation to end, or for `timeout` seconds. Return whether it has ended."""
        for thread in self._threads:
            thread.join(timeout)
        return self.done

    def cancel(self, rollback: bool | None = None) -> None:
        """Ask the operation to stop, and return at once.

        By default it then rolls back only if it would have after a failure.
        """
        if not self.done:
            message = {"cancel": current_operator(), "rollback": rollback}
            self._writer.store.send(self._writer.lease.id, message)

    def events(self) -> Iterator[Event]:
        """Yield the operation's events from the first, as they happen, up to the final status."""
        after, seen = self._delivered, -1
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._writes != seen)  # noqa: B023
                seen, ended = self._writes, self.done
            for event in self._writer.store.events(self._writer.stack, after, self.number):
                after = event.seq
                yield event
            if ended:
                return
            # Pause briefly, so that one read of the store serves many writes.
            with self._changed:
                self._changed.wait_for(lambda: self.done, _READ_INTERVAL_SECONDS)

    def _notify_watchers(self, status: str | None = None) -> None:
        with self._changed:
            self._writes += 1
            self.status = status
            self._changed.notify_all()

    def _main(self, make_run: Callable[[], Run], body: OperationBody) -> None:
        """Run the operation's event loop, and release the stack's lease however that ends."""
        writer, loop = self._writer, asyncio.new_event_loop()
        status = failed_status(writer.stack.latest.status)
        try:
            status = loop.run_until_complete(self._supervise(make_run(), body))
        except Exception as error:
            # The failure could not be recorded, so the stack shows as interrupted.
            if not (known := isinstance(error, StackviewError)):
                log_crash(error)
            reason = str(error) if known else f"unexpected {type(error).__name__}"
            self.failure = Failure(None, reason)
        finally:
            writer.lease.release()
            loop.close()
            self._at_end()
            self._notify_watchers(status)

    async def _supervise(self, run: Run, body: OperationBody) -> str:
        """Run `body` beside the background loop, and then record and return the final status."""
        writer, stack = self._writer, self._writer.stack
        run.on_write = self._notify_watchers
        background = asyncio.create_task(run.run_background_loop())
        try:
            # First deliver the signals that a killed operation had accepted.
            await run.process_messages()
            status = await body(run)
        except StateError:
            raise
        except Exception as error:
            run.stop(run.scrubber.scrub(describe_error(error)))
            status = failed_status(stack.latest.status)
        finally:
            background.cancel()
            await asyncio.wait([background])
        await run.finalize()
        succeeded = status.endswith("_COMPLETE") and not status.startswith("ROLLBACK")
        failure = None if succeeded else run.failure or Failure(None, "it did not complete")
        stack.latest.failure = self.failure = failure and (stack.latest.failure or failure)
        reason = describe_failure(failure) if failure else ""
        if self._sets_status:
            stack.failure, stack.live = self.failure, status != "DELETE_COMPLETE"
            writer.set_status(status, reason)
        else:
            stack.latest.status = status
            writer.event(None, status, reason)
        writer.finish()
        return status
