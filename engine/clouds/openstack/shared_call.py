"""Lets many threads that want the same listing share one call."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class SharedCall(Generic[_Result]):
    """Calls a function on behalf of several threads, and caches its latest result."""

    def __init__(self, fetch: Callable[[], _Result]) -> None:
        self._fetch = fetch
        self._lock = threading.Lock()
        self._latest: tuple[float, _Result] | None = None

    def get(self, max_age: float = 0) -> _Result:
        """Return the result of a call that began at most `max_age` seconds ago, making one if
        needed.
        """
        oldest = time.monotonic() - max_age
        with self._lock:
            if self._latest is None or self._latest[0] < oldest:
                began = time.monotonic()
                self._latest = began, self._fetch()
            return self._latest[1]

    def invalidate(self) -> None:
        with self._lock:
            self._latest = None
