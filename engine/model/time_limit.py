"""The one limit on processor time that all of an input's expressions and patterns share.

It holds while an input is checked or planned, inside `time_limit()`. An operation runs outside it,
so a stack that was planned is never failed half-way by it.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import limits
from .errors import InvalidInput, Location


class OutOfTime(Exception):
    """Ends the whole check at once, where an `InvalidInput` would be gathered with others."""

    location: Location | None = None

    def with_location(self, location: Location) -> "OutOfTime":
        """Note where it happened, unless a more exact place is already known."""
        self.location = self.location or location
        return self


class _Meter:
    def __init__(self) -> None:
        self.seconds = 0.0
        self.counted: set[Hashable] = set()


_meter: ContextVar[_Meter | None] = ContextVar("time_limit", default=None)


@contextmanager
def time_limit() -> Iterator[None]:
    """Hold the block, or the decorated function, to the limit. Raises `InvalidInput` past it."""
    token = _meter.set(_meter.get() or _Meter())
    try:
        yield
    except OutOfTime as error:
        message = (
            "together, the expressions and patterns are over the limit of "
            f"{limits.TOTAL_SECONDS:g} s of processor time; it ran out here"
        )
        raise InvalidInput((error.location or Location()).problem(message)) from None
    finally:
        _meter.reset(token)


@contextmanager
def no_time_limit() -> Iterator[None]:
    """Lift the limit for the block, whose input was accepted before."""
    token = _meter.set(None)
    try:
        yield
    finally:
        _meter.reset(token)


def charge_time(seconds: float, key: Hashable = None, cached: bool = False) -> None:
    """Count some work against the limit. Raises `OutOfTime`.

    A result that came from a cache is counted once for its `key`, so the verdict does not depend on
    what was checked before.
    """
    if meter := _meter.get():
        if not (cached and key in meter.counted):
            meter.seconds += seconds
            meter.counted.add(key)
        if meter.seconds > limits.TOTAL_SECONDS:
            raise OutOfTime


@contextmanager
def measure_time() -> Iterator[None]:
    """Count the processor time that this thread spends in the block. Raises `OutOfTime`."""
    start = time.thread_time()
    try:
        yield
    finally:
        charge_time(time.thread_time() - start)


def refund_member_time() -> None:
    """Give back the little time that one resource of a group, or one turn of a loop, may use.

    Only time that was spent is given back, so a large group earns nothing for later.
    """
    if meter := _meter.get():
        meter.seconds = max(meter.seconds - limits.MEMBER_SECONDS, 0)
