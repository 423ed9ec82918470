"""Limits the total processor time of all the expressions and patterns in one input.

The limit holds while an input is checked or planned, inside `time_limit()`. An operation runs
outside it, so the limit never fails a planned stack half-way.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import limits
from .errors import InvalidInput, Location


class OutOfTime(Exception):
    """The time limit was passed.

    This ends the whole check at once. It is no `InvalidInput`, because those are collected while
    the check goes on.
    """

    location: Location | None = None

    def with_location(self, location: Location) -> "OutOfTime":
        """Record where the time ran out, unless that is known already, and return self."""
        self.location = self.location or location
        return self


class _Meter:
    def __init__(self) -> None:
        self.seconds = 0.0
        self.counted: set[Hashable] = set()


_meter: ContextVar[_Meter | None] = ContextVar("time_limit", default=None)


@contextmanager
def time_limit() -> Iterator[None]:
    """Apply the time limit to a block or a decorated function.

    Raises `InvalidInput` past the limit.
    """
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
    """Lift the time limit for a block that works on input that was accepted before."""
    token = _meter.set(None)
    try:
        yield
    finally:
        _meter.reset(token)


def charge_time(seconds: float, key: Hashable = None, cached: bool = False) -> None:
    """Count `seconds` of work against the time limit, and raise `OutOfTime` past it.

    A result that came from a cache is counted once for its `key`, so that the verdict does not
    depend on what was checked before.
    """
    if meter := _meter.get():
        if not (cached and key in meter.counted):
            meter.seconds += seconds
            meter.counted.add(key)
        if meter.seconds > limits.TOTAL_SECONDS:
            raise OutOfTime


@contextmanager
def measure_time() -> Iterator[None]:
    """Count this thread's processor time in the block against the limit. Raises `OutOfTime`."""
    start = time.thread_time()
    try:
        yield
    finally:
        charge_time(time.thread_time() - start)


def refund_member_time() -> None:
    """Subtract `limits.MEMBER_SECONDS` from the time used, for one group member or loop turn.

    The time used never goes below zero, so a large group cannot save up time for later.
    """
    if meter := _meter.get():
        meter.seconds = max(meter.seconds - limits.MEMBER_SECONDS, 0)
