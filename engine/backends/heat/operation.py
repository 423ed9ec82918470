"""Following an operation that Heat carries out."""

import threading
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from ...clouds.openstack.errors import ApiError
from ...clouds.openstack.heat_api import HeatApi
from ...model.errors import StackviewError
from ...model.views import Event, Failure
from ...running.operation import Operation
from . import polling
from .stack_cache import HeatStackCache
from .views import OPERATION, clean_reason, is_running

_OUTAGE_SECONDS = 300
_START_SECONDS = 120
# Heat writes a state a little before its event, and fails a little before it rolls back.
_SETTLING_READS = 3


def follow_events(
    mirror: HeatStackCache, api: HeatApi, after: int, *, awaited: bool = False
) -> Iterator[Event]:
    """Until the stack is at rest. An `awaited` operation was accepted, but may not show yet."""
    start = answered = time.monotonic()
    last = next((e for e in reversed(mirror.events[:after]) if e.resource is None), None)
    settled, worked = 0, False
    while True:
        asked = time.monotonic()
        try:
            stack = mirror.read(api).stack
        except ApiError as error:
            if not (error.transient or not error.reached) or asked - answered > _OUTAGE_SECONDS:
                raise
            api.pause(max(3 * polling.BUSY_SECONDS, error.retry_after))
            continue
        answered, status, running = time.monotonic(), stack["stack_status"], is_running(stack)
        for event in mirror.events[after:]:
            after = event.seq
            if event.resource is None:
                last, worked = event, True
            yield event
        worked = worked or running
        if not (worked or awaited):
            return
        if not worked and answered - start > _START_SECONDS:
            raise ApiError(f"Heat accepted it, but has not begun in {_START_SECONDS} s")
        settled = 0 if running or not worked else settled + 1
        told = last is not None and last.status == status
        may_undo = status in ("CREATE_FAILED", "UPDATE_FAILED") and not stack["disable_rollback"]
        if settled >= _SETTLING_READS or (settled and told and not may_undo):
            if not told or mirror.events[after - 1] is not last:
                reason = clean_reason(stack.get("stack_status_reason"))
                now = datetime.now(UTC)
                yield Event(after, now, mirror.ref.name, OPERATION, None, status, reason)
            return
        api.pause(max(polling.BUSY_SECONDS, answered - asked))


class HeatOperation(Operation):
    """It goes on in Heat whether or not this process does."""

    runner, detached = "Heat", True

    def __init__(
        self,
        address: str,
        mirror: HeatStackCache,
        api: HeatApi,
        after: int,
        cancel: Callable[[bool | None], None],
    ) -> None:
        self.stack, self.number = address, OPERATION
        self.status, self.failure, self.warnings = None, None, []
        self._cancel = cancel
        self._events: list[Event] = []
        self._changed = threading.Condition()
        self._threads = [
            threading.Thread(target=self._watch, args=(mirror, api, after), daemon=True)
        ]
        self._threads[0].start()

    def _watch(self, mirror: HeatStackCache, api: HeatApi, after: int) -> None:
        try:
            for event in follow_events(mirror, api, after, awaited=True):
                with self._changed:
                    self._events.append(event)
                    self._changed.notify_all()
            assert mirror.latest
            stack = mirror.latest.view(api.connection.name)
            status, self.failure = stack.status, stack.failure
        except Exception as error:
            words = f"{polling.describe_error(error)}; Heat may still be carrying it out"
            status, self.failure = "UNKNOWN", Failure(None, words)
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
        told = 0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.done or len(self._events) > told)  # noqa: B023
                new, ended = self._events[told:], self.done
            told += len(new)
            yield from new
            if ended:
                return
