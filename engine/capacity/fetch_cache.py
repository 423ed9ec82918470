"""A cache of what has been read from a cloud, and the background threads that fill it."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..clouds.openstack.api_settings import SERVICES
from ..clouds.openstack.errors import ApiError, MissingService
from ..model.errors import CloudError, StackviewError

Key: TypeAlias = tuple[str, str]
"""A cache key: the kind of data, and the id of its subject, which is empty for the whole cloud."""

FIRST_RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 15
_RETRY_SECONDS_WHEN_REFUSED = 30


@dataclass(frozen=True, slots=True)
class CacheEntry:
    """A cached value, with the time at which its fetch began and the seconds that this took.

    `version` is the version that the cloud's data had just before the fetch, such as a provider's
    generation.
    """

    value: Any
    at: float
    took: float
    version: object = None


@dataclass(frozen=True, slots=True)
class FetchJob:
    """One fetch from one service, to be run in the background.

    `read` returns the value for `key`, and any other values that came with it. A value of None
    removes its key from the cache.
    """

    key: Key
    service: str
    read: Callable[[], Mapping[Key, Any]]
    version: object = None


@dataclass(frozen=True, slots=True)
class FetchFailure:
    """The error of a failed fetch, and the time after which it may be retried."""

    error: StackviewError
    service: str
    retry_at: float
    pause: float

    def is_backing_off(self, now: float) -> bool:
        """Say whether it is too early to retry.

        The wait never exceeds `pause`, even if the system clock is set back.
        """
        return now < self.retry_at <= now + self.pause


class FetchCache:
    """A cache that runs fetch jobs in background threads and keeps their results.

    Each service has threads of its own, so that a slow service holds up no other.
    """

    def __init__(self, threads_per_service: int, closed: threading.Event) -> None:
        self._max_threads, self._closed = threads_per_service, closed
        self._changed = threading.Condition()
        self._entries: dict[Key, CacheEntry] = {}
        # Failures are kept by kind: after one, no job of that kind runs for a while.
        self._failures: dict[str, FetchFailure] = {}
        self._queues: dict[str, deque[FetchJob]] = {}
        self._running: dict[Key, float] = {}
        self._threads: Counter[str] = Counter()
        self.revision = 0

    def contents(self) -> tuple[dict[Key, CacheEntry], dict[str, FetchFailure]]:
        """Return copies of the cached entries, and of the current failures by kind of data."""
        with self._changed:
            return dict(self._entries), dict(self._failures)

    def seconds_running(self, key: Key) -> float:
        """Return for how many seconds the fetch of `key` has run.

        If none runs, return 0 or less.
        """
        return time.time() - self._running.get(key, time.time())

    def start(self, jobs: Iterable[FetchJob], as_of: Mapping[Key, CacheEntry]) -> None:
        """Start these jobs in the background, in place of any queued jobs that have not begun.

        `as_of` is the cache's content when the jobs were chosen. A job is skipped if its key has
        been fetched since or is being fetched, or if its kind has failed too recently.
        """
        due = {job.key: job for job in jobs}
        with self._changed:
            now, kinds = time.time(), {kind for kind, _ in (*due, *self._running)}
            backing_off = {kind for kind, f in self._failures.items() if f.is_backing_off(now)}
            for kind in self._failures.keys() - kinds - backing_off:
                del self._failures[kind]
                self.revision += 1
            self._queues = {}
            for key, job in due.items():
                fetched_since = self._entries.get(key) is not as_of.get(key)
                if not (key[0] in backing_off or fetched_since or key in self._running):
                    self._queues.setdefault(job.service, deque()).append(job)
            for service, queue in self._queues.items():
                for _ in range(min(len(queue), self._max_threads - self._threads[service])):
                    self._threads[service] += 1
                    # A call that hangs must not keep the program from ending.
                    threading.Thread(target=self._work, args=(service,), daemon=True).start()

    def wait(self, seconds: float | None = None) -> None:
        """Block until every job has finished, or for at most `seconds`."""
        with self._changed:
            self._changed.wait_for(lambda: not self._threads.total(), seconds)

    def evict(self, before: float) -> None:
        """Remove the entries that were fetched earlier than the time `before`."""
        with self._changed:
            self._entries = {key: e for key, e in self._entries.items() if e.at >= before}

    def _work(self, service: str) -> None:
        while job := self._next_job(service):
            outcome: Mapping[Key, Any] | StackviewError
            try:
                outcome = job.read()
            except StackviewError as error:
                outcome = error
            except Exception:
                title = SERVICES[service].title if service in SERVICES else service
                outcome = CloudError(f"{title} gave an answer that is not understood")
            self._finish(job, outcome)

    def _next_job(self, service: str) -> FetchJob | None:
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
                pause = _retry_pause(outcome, self._failures.get(kind))
                self._failures[kind] = FetchFailure(outcome, job.service, now + pause, pause)
                waiting = self._queues.get(job.service, ())
                self._queues[job.service] = deque(j for j in waiting if j.key[0] != kind)
                return
            if kind in self._failures and not self._failures[kind].is_backing_off(now):
                del self._failures[kind]
            for key, value in outcome.items():
                if value is None:
                    self._entries.pop(key, None)
                else:
                    self._entries[key] = CacheEntry(value, began, now - began, job.version)


def _retry_pause(error: StackviewError, last: FetchFailure | None) -> float:
    if isinstance(error, MissingService) or getattr(error, "status", None) in (401, 403):
        return _RETRY_SECONDS_WHEN_REFUSED
    pause = min(2 * last.pause, _LONGEST_RETRY_SECONDS) if last else FIRST_RETRY_SECONDS
    return max(pause, error.retry_after) if isinstance(error, ApiError) else pause
