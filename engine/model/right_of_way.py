"""Threads share one interpreter, so a busy one would double the time of a screen's repaint."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

# A thread that has waited the longest then runs for a while, claim or no claim.
_LONGEST_SECONDS, _MADE_GOOD_SECONDS = 0.1, 0.05
_Item = TypeVar("_Item")


class RightOfWay:
    """A screen claims it while it has work to do. Loops over a stack's resources give way."""

    def __init__(self) -> None:
        self._claimant: int | None = None
        self._released = threading.Event()
        self._own = threading.local()

    def claim(self) -> None:
        if self._claimant is None:
            self._released.clear()
            self._claimant = threading.get_ident()

    def release(self) -> None:
        self._claimant = None
        self._released.set()

    def give(self) -> None:
        """A claimant that never rests, or needs a lock that this thread holds, only slows it."""
        if self._claimant is None or self._claimant == threading.get_ident():
            return
        owed = time.monotonic() < getattr(self._own, "runs_until", 0)
        if not (owed or self._released.wait(_LONGEST_SECONDS)):
            self._own.runs_until = time.monotonic() + _MADE_GOOD_SECONDS

    def given_amid(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            self.give()
            yield item


right_of_way = RightOfWay()
