"""An event loop that never waits and starts no thread, which makes a dry run repeatable."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, TypeVarTuple

from ..model.interruption import stop_if_unwanted

_Result = TypeVar("_Result")
_Ts = TypeVarTuple("_Ts")
# How often the clock may jump ahead with no sign of progress, before the loop gives up.
_MOST_IDLE_JUMPS = 500


class Stalled(Exception):
    """Every task waits for something that will not happen."""


class _Clock(selectors.SelectSelector):
    """Jumps ahead to the next timer, where a real selector would wait for it."""

    def __init__(self, progress: Callable[[], object]) -> None:
        super().__init__()
        self.now, self._progress, self._last, self._idle_jumps = 0.0, progress, progress(), 0
        self.is_closing = False

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if not self.is_closing:
            stop_if_unwanted()
        if timeout != 0:
            last, self._last = self._last, self._progress()
            self._idle_jumps = self._idle_jumps + 1 if last == self._last else 0
            if timeout is None or self._idle_jumps > _MOST_IDLE_JUMPS:
                self._idle_jumps = 0
                raise Stalled
            self.now += timeout
        return []


class _InstantLoop(asyncio.SelectorEventLoop):
    def __init__(self, progress: Callable[[], object]) -> None:
        self.clock = _Clock(progress)
        super().__init__(self.clock)

    def time(self) -> float:
        return self.clock.now

    def run_in_executor(
        self, executor: Any, func: Callable[[*_Ts], _Result], *args: *_Ts
    ) -> "asyncio.Future[_Result]":
        """Make the call at once, in this thread."""
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future


def run_instantly(work: Coroutine[Any, Any, _Result], progress: Callable[[], object]) -> _Result:
    """Run a coroutine with a simulated clock, and return its result.

    `progress` returns a value that changes as work gets done. Raises `Stalled` if none does.
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:  # One thread cannot run two loops.
            return pool.submit(lambda: run_instantly(work, progress)).result()
    loop = _InstantLoop(progress)
    try:
        return loop.run_until_complete(work)
    finally:
        loop.clock.is_closing = True
        if left := asyncio.all_tasks(loop):
            for task in left:
                task.cancel()
            loop.run_until_complete(asyncio.gather(*left, return_exceptions=True))
        loop.close()
