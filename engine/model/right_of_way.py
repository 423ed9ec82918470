"""Threads share one interpreter, so a busy one would double the time of a screen's repaint."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

_LONGEST_SECONDS = 0.05
_ITEMS_BETWEEN_LOOKS = 32
_Item = TypeVar("_Item")


class _RightOfWay:
    """A screen claims it when a key arrives, and releases it once it has painted."""

    def __init__(self) -> None:
        self._released = threading.Event()
        self._claimed_until = 0.0

    def claim(self) -> None:
        self._released.clear()
        self._claimed_until = time.monotonic() + _LONGEST_SECONDS

    def release(self) -> None:
        self._released.set()

    def give(self) -> None:
        if (left := self._claimed_until - time.monotonic()) > 0:
            self._released.wait(left)

    def given_amid(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for number, item in enumerate(items, 1):
            if not number % _ITEMS_BETWEEN_LOOKS:
                self.give()
            yield item


right_of_way = _RightOfWay()
