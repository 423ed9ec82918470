"""An operation under way in this process."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence

from ..model.errors import StackviewError, StateError
from ..model.log import log_crash
from ..model.records import failed_status
from ..model.views import Event, Failure
from ..store import Writer, current_operator
from . import webhooks
from .run import Run, describe_failure

_FRAME_SECONDS = 0.1
# The work of an operation. It gives the final status.
OperationBody = Callable[[Run], Awaitable[str]]


class Operation:
    """It runs on a thread and an event loop of its own, and any thread may watch it."""

    # The service that carries it out, if this process only follows it.
    runner = ""
    # Whether it goes on without this process: in Heat, or on a worker.
    detached = False

    def __init__(
        self,
        writer: Writer,
        make_run: Callable[[], Run],
        body: OperationBody,
        *,
        sets_status: bool = True,
        notify: Sequence[str] = (),
        at_end: Callable[[], None] = lambda: None,
    ) -> None:
        self.stack: str = writer.stack.name
        self.number: int = writer.stack.latest.number
        # Set when it has ended.
        self.status: str | None = None
        self.failure: Failure | None = None
        self.warnings: list[str] = []
        self._writer = writer
        self._sets_status = sets_status
        self._at_end = at_end
        self._changed = threading.Condition()
        self._writes = 0
        self._threads = [threading.Thread(target=self._main, args=(make_run, body), daemon=True)]
        if notify:
            told = (self.events(), notify, self.warnings)
            self._threads.append(threading.Thread(target=webhooks.deliver, args=told, daemon=True))
        for thread in self._threads:
            thread.start()

    @property
    def done(self) -> bool:
        return self.status is not None

    @property
    def succeeded(self) -> bool:
        """A rollback that completed is still a failure of the operation."""
        return self.done and self.failure is None

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has ended."""
        for thread in self._threads:
            thread.join(timeout)
        return self.done

    def cancel(self, rollback: bool | None = None) -> None:
        """Returns at once. By default it rolls back if it would have after a failure."""
        if not self.done:
            message = {"cancel": current_operator(), "rollback": rollback}
            self._writer.store.send(self._writer.lease.id, message)

    def events(self) -> Iterator[Event]:
        """Its events from the first, as they happen. The last is the stack's final state."""
        after, seen = 0, -1
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._writes != seen)  # noqa: B023
                seen, ended = self._writes, self.done
            for event in self._writer.store.events(self._writer.stack, after, self.number):
                after = event.seq
                yield event
            if ended:
                return
            # One read serves all the writes of a frame.
            with self._changed:
                self._changed.wait_for(lambda: self.done, _FRAME_SECONDS)

    def _notify_watchers(self, status: str | None = None) -> None:
        with self._changed:
            self._writes += 1
            self.status = status
            self._changed.notify_all()

    def _main(self, make_run: Callable[[], Run], body: OperationBody) -> None:
        writer, loop = self._writer, asyncio.new_event_loop()
        status = failed_status(writer.stack.latest.status)
        try:
            status = loop.run_until_complete(self._supervise(make_run(), body))
        except Exception as error:
            # It could not be recorded, so the stack shows as interrupted.
            if not (known := isinstance(error, StackviewError)):
                log_crash(error)
            self.failure = Failure(
                None, str(error) if known else f"unexpected {type(error).__name__}"
            )
        finally:
            writer.lease.release()
            loop.close()
            self._at_end()
            self._notify_watchers(status)

    async def _supervise(self, run: Run, body: OperationBody) -> str:
        writer, stack = self._writer, self._writer.stack
        run.on_write = self._notify_watchers
        attendant = asyncio.create_task(run.run_background_loop())
        try:
            # Those that an operation which was killed had accepted.
            await run.process_messages()
            status = await body(run)
        except StateError:
            raise
        except Exception as error:
            if not isinstance(error, StackviewError):
                log_crash(error)
            what = (
                str(error)
                if isinstance(error, StackviewError)
                else f"unexpected {type(error).__name__}: {error}"
            )
            run.stop(run.scrubber.scrub(what))
            status = failed_status(stack.latest.status)
        finally:
            attendant.cancel()
            await asyncio.wait([attendant])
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
