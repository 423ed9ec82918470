"""Following an operation that Heat carries out."""

import threading
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from ...clouds.openstack.errors import ApiError
from ...clouds.openstack.heat_api import HeatApi
from ...model.errors import StackviewError
from ...model.views import HEAT_PREFIX, Event, Failure
from ...running.operation import Operation
from . import polling
from .stack_cache import HeatStackCache
from .views import OPERATION, clean_reason, is_running

_OUTAGE_SECONDS = 300
_START_SECONDS = 120
# How many reads must find the stack idle. Heat changes a status a little before it writes the
# event, and shows a failure a little before it starts the rollback.
_SETTLING_READS = 3


def follow_events(
    cache: HeatStackCache, api: HeatApi, after: int, *, awaited: bool = False
) -> Iterator[Event]:
    """Yield the stack's events whose `seq` is above `after`, until Heat's operation has ended.

    `awaited` means that Heat has accepted an operation, which may not show in the status yet.
    """
    start = answered = time.monotonic()
    last = next((e for e in reversed(cache.events[:after]) if e.resource is None), None)
    settled, started = 0, False
    while True:
        asked = time.monotonic()
        try:
            stack = cache.read(api).stack
        except ApiError as error:
            if not (error.transient or not error.reached) or asked - answered > _OUTAGE_SECONDS:
                raise
            api.pause(max(3 * polling.BUSY_SECONDS, error.retry_after))
            continue
        answered, status, running = time.monotonic(), stack["stack_status"], is_running(stack)
        for event in cache.events[after:]:
            after = event.seq
            if event.resource is None:
                last, started = event, True
            yield event
        started = started or running
        if not (started or awaited):
            return
        if not started and answered - start > _START_SECONDS:
            raise ApiError(f"Heat accepted it, but has not begun in {_START_SECONDS} s")
        settled = 0 if running or not started else settled + 1
        announced = last is not None and last.status == status
        may_undo = status in ("CREATE_FAILED", "UPDATE_FAILED") and not stack["disable_rollback"]
        if settled >= _SETTLING_READS or (settled and announced and not may_undo):
            if not announced or cache.events[after - 1] is not last:
                reason = clean_reason(stack.get("stack_status_reason"))
                now = datetime.now(UTC)
                yield Event(after, now, cache.ref.name, OPERATION, None, status, reason)
            return
        api.pause(max(polling.BUSY_SECONDS, answered - asked))


class HeatOperation(Operation):
    """An operation that Heat runs, and this process only follows. It outlives this process."""

    runner, detached = "Heat", True

    def __init__(
        self, cache: HeatStackCache, api: HeatApi, after: int, cancel: Callable[[bool | None], None]
    ) -> None:
        self.stack, self.number = HEAT_PREFIX + cache.ref.name, OPERATION
        self.status, self.failure, self.warnings = None, None, []
        self._cancel = cancel
        self._events: list[Event] = []
        self._changed = threading.Condition()
        self._threads = [
            threading.Thread(target=self._watch, args=(cache, api, after), daemon=True)
        ]
        self._threads[0].start()

    def _watch(self, cache: HeatStackCache, api: HeatApi, after: int) -> None:
        try:
            for event in follow_events(cache, api, after, awaited=True):
                with self._changed:
                    self._events.append(event)
                    self._changed.notify_all()
            assert cache.latest
            stack = cache.latest.view(api.connection.name)
            status, self.failure = stack.status, stack.failure
        except Exception as error:
            message = f"{polling.describe_error(error)}; Heat may still be carrying it out"
            status, self.failure = "UNKNOWN", Failure(None, message)
        with self._changed:
            self.status = status
            self._changed.notify_all()

    def cancel(self, rollback: bool | None = None) -> None:
        try:
            if not self.done:
                self._cancel(rollback)
        except StackviewError as error:
            self.warnings.append(f"it was not cancelled: {error}")

    def events(self) -> Iterator[Event]:
        yielded = 0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.done or len(self._events) > yielded)  # noqa: B023
                new, ended = self._events[yielded:], self.done
            yielded += len(new)
            yield from new
            if ended:
                return
