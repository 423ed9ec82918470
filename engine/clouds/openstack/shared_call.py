"""Many threads that want the same listing get it with one call."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class SharedCall(Generic[_Result]):
    def __init__(self, fetch: Callable[[], _Result]) -> None:
        self._fetch = fetch
        self._lock = threading.Lock()
        self._latest: tuple[float, _Result] | None = None

    def get(self, max_age: float = 0) -> _Result:
        """The answer to a call that began no earlier than `max_age` seconds before this one."""
        oldest = time.monotonic() - max_age
        with self._lock:
            if self._latest is None or self._latest[0] < oldest:
                began = time.monotonic()
                self._latest = began, self._fetch()
            return self._latest[1]

    def invalidate(self) -> None:
        with self._lock:
            self._latest = None
