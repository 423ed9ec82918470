"""The threads on which an operation's blocking calls run."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from ..model.errors import OutcomeUnknown

_THREADS = 32


class CallPool(ThreadPoolExecutor):
    """A thread pool that can give up on its calls, and that does not keep the process alive.

    It inherits from the standard pool only because asyncio insists on that class. Only the event
    loop may use it.
    """

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._workers: list[threading.Thread] = []
        self.pending: set[Future[Any]] = set()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self.pending.add(future)
        self._queue.put((future, partial(fn, *args, **kwargs)))
        if len(self._workers) < min(len(self.pending), _THREADS):
            self._workers.append(threading.Thread(target=self._work, daemon=True))
            self._workers[-1].start()
        return future

    def _work(self) -> None:
        while item := self._queue.get():
            future, call = item
            try:
                answer = partial(future.set_result, None if future.done() else call())
            except BaseException as error:
                answer = partial(future.set_exception, error)
            self.pending.discard(future)
            with suppress(InvalidStateError):  # It was cancelled, or given up.
                answer()

    def shutdown(self, wait: bool = False, *, cancel_futures: bool = True) -> None:
        """Fail every pending call with `OutcomeUnknown`, and let the threads end.

        This never waits.
        """
        for future in self.pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(OutcomeUnknown("the cloud did not answer"))
        for _ in self._workers:
            self._queue.put(None)

    def on_drained(self, then: Callable[[], None]) -> None:
        """Call `then` from another thread once the last call has returned after a shutdown."""

        def wait() -> None:
            for worker in self._workers:
                worker.join()
            then()

        threading.Thread(target=wait, daemon=True).start()
