"""What has been read from a cloud, and the threads that read more."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..clouds.openstack.api import SERVICES
from ..clouds.openstack.errors import ApiError, MissingService
from ..model.errors import CloudError, StackviewError

Key: TypeAlias = tuple[str, str]
"""A kind of fact, and the id of what it is about, or nothing if it is about the whole cloud."""

FIRST_RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 15
_RETRY_SECONDS_WHEN_REFUSED = 30


@dataclass(frozen=True, slots=True)
class CacheEntry:
    value: Any
    # When its reading began.
    at: float
    took: float
    # What its subject's version was just before, such as a provider's generation.
    version: object = None


@dataclass(frozen=True, slots=True)
class FetchJob:
    """`read` gives the fact of `key`, and any others that came with it. None forgets one."""

    key: Key
    service: str
    read: Callable[[], Mapping[Key, Any]]
    version: object = None


@dataclass(frozen=True, slots=True)
class FetchFailure:
    error: StackviewError
    service: str
    retry_at: float
    pause: float

    def rests_at(self, now: float) -> bool:
        """Whether it is too early to retry. A clock that was set back does not prolong that."""
        return now < self.retry_at <= now + self.pause


class FetchCache:
    """Each service has threads of its own, so a slow one holds up no other."""

    def __init__(self, at_once: int, closed: threading.Event) -> None:
        self._at_once, self._closed = at_once, closed
        self._changed = threading.Condition()
        self._known: dict[Key, CacheEntry] = {}
        # By kind: when one call fails, its like are not made for a while.
        self._faults: dict[str, FetchFailure] = {}
        self._queues: dict[str, deque[FetchJob]] = {}
        self._running: dict[Key, float] = {}
        self._threads: Counter[str] = Counter()
        self.revision = 0

    def snapshot(self) -> tuple[dict[Key, CacheEntry], dict[str, FetchFailure], int]:
        with self._changed:
            return dict(self._known), dict(self._faults), self.revision

    def waited_for(self, key: Key) -> float:
        """For how many seconds it has been being read."""
        return time.time() - self._running.get(key, time.time())

    def start(self, jobs: Iterable[FetchJob], as_of: Mapping[Key, CacheEntry]) -> None:
        """These take the place of the jobs that have not begun. `as_of` is what called for them."""
        due = {job.key: job for job in jobs}
        with self._changed:
            now, kinds = time.time(), {kind for kind, _ in (*due, *self._running)}
            for kind, fault in list(self._faults.items()):
                if kind not in kinds and not fault.rests_at(now):
                    del self._faults[kind]
                    self.revision += 1
            self._queues = {}
            for key, job in due.items():
                resting = key[0] in self._faults and self._faults[key[0]].rests_at(now)
                read_since = self._known.get(key) is not as_of.get(key)
                if not (resting or read_since or key in self._running):
                    self._queues.setdefault(job.service, deque()).append(job)
            for service, queue in self._queues.items():
                for _ in range(min(len(queue), self._at_once - self._threads[service])):
                    self._threads[service] += 1
                    # A call that hangs must not keep the program from ending.
                    threading.Thread(target=self._work, args=(service,), daemon=True).start()

    def wait(self, seconds: float | None = None) -> None:
        """Until there is nothing left to do."""
        with self._changed:
            self._changed.wait_for(lambda: not self._threads.total(), seconds)

    def forget(self, unwanted: Callable[[Key, CacheEntry], bool]) -> None:
        with self._changed:
            self._known = {key: f for key, f in self._known.items() if not unwanted(key, f)}

    def _work(self, service: str) -> None:
        while job := self._next(service):
            outcome: Mapping[Key, Any] | StackviewError
            try:
                outcome = job.read()
            except StackviewError as error:
                outcome = error
            except Exception:
                title = SERVICES[service].title
                outcome = CloudError(f"{title} gave an answer that is not understood")
            self._finish(job, outcome)

    def _next(self, service: str) -> FetchJob | None:
        with self._changed:
            if self._queues.get(service) and not self._closed.is_set():
                job = self._queues[service].popleft()
                self._running[job.key] = time.time()
                return job
            self._threads[service] -= 1
            self._changed.notify_all()
            return None

    def _finish(self, job: FetchJob, outcome: Mapping[Key, Any] | StackviewError) -> None:
        kind, now = job.key[0], time.time()
        with self._changed:
            began = self._running.pop(job.key)
            self.revision += 1
            if isinstance(outcome, StackviewError):
                pause = _pause(outcome, self._faults.get(kind))
                self._faults[kind] = FetchFailure(outcome, job.service, now + pause, pause)
                waiting = self._queues.get(job.service, ())
                self._queues[job.service] = deque(j for j in waiting if j.key[0] != kind)
                return
            if kind in self._faults and not self._faults[kind].rests_at(now):
                del self._faults[kind]
            for key, value in outcome.items():
                if value is None:
                    self._known.pop(key, None)
                else:
                    self._known[key] = CacheEntry(value, began, now - began, job.version)


def _pause(error: StackviewError, last: FetchFailure | None) -> float:
    if isinstance(error, MissingService) or getattr(error, "status", None) in (401, 403):
        return _RETRY_SECONDS_WHEN_REFUSED
    pause = min(2 * last.pause, _LONGEST_RETRY_SECONDS) if last else FIRST_RETRY_SECONDS
    return max(pause, error.retry_after) if isinstance(error, ApiError) else pause
