"""Keys come first: before the side panes, the operations' threads and the cycle collector."""

from __future__ import annotations

import asyncio
import gc
import os
import selectors
import sys
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import textual.screen

if TYPE_CHECKING:
    from textual.timer import Timer
    from textual.widget import Widget

_AFTER_ONE_SECONDS, _AFTER_MANY_SECONDS, _HURRY_SECONDS = 0.03, 0.15, 0.4
_START_SECONDS = 2
_FRAME_SECONDS = 0.004
# A wait this short is for the next frame, and no rest.
_LULL_SECONDS = _FRAME_SECONDS
_UNCOLLECTED_SECONDS = 0.5
_SHORT_PASSES = (1500, 0, 2000)


class Debouncer:
    """Calls `then` just after a single key, and after a run of keys only once it has ended."""

    def __init__(self, owner: Widget, then: Callable[[], object]) -> None:
        self._owner, self._then = owner, then
        self._timer: Timer | None = None
        self._stirred_at = 0.0

    @property
    def is_pending(self) -> bool:
        return self._timer is not None

    @property
    def was_just_triggered(self) -> bool:
        return time.monotonic() - self._stirred_at < _HURRY_SECONDS

    def trigger(self, typing: bool = False) -> None:
        """Letters come further apart than a held key does."""
        if self._timer:
            self._timer.stop()
        seconds = _AFTER_MANY_SECONDS if self.was_just_triggered else _AFTER_ONE_SECONDS
        seconds = _HURRY_SECONDS if typing else seconds
        self._timer = self._owner.set_timer(seconds, self._settle)
        self._stirred_at = time.monotonic()

    def _settle(self) -> None:
        self._timer = None
        self._then()


def rest() -> None:
    """Call it before anything that holds up the event loop for long, such as another program."""
    gc.enable()


class _Claiming(selectors.DefaultSelector):
    """Pauses garbage collection from when the event loop wakes until it is idle again."""

    _woke_at = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        brief = timeout is not None and timeout <= _LULL_SECONDS
        ready = super().select(timeout if brief else _LULL_SECONDS)
        if not (ready or brief):
            rest()
            ready = super().select(timeout and timeout - _LULL_SECONDS)
            self._wake()
        elif time.monotonic() > self._woke_at + _UNCOLLECTED_SECONDS:
            gc.enable()
        return ready

    def _wake(self) -> None:
        self._woke_at = time.monotonic()
        gc.disable()

    def close(self) -> None:
        rest()
        super().close()


def event_loop() -> asyncio.AbstractEventLoop:
    return asyncio.SelectorEventLoop(_Claiming())


def tune_interpreter() -> None:
    # Threads must hand the interpreter back quickly when a key arrives.
    sys.setswitchinterval(0.001)
    # What the start allocates lives to the end, and one pass over it would delay the first frame.
    gc.set_threshold(1_000_000)
    started = threading.Timer(_START_SECONDS, _collect_in_short_passes)
    started.daemon = True
    started.start()


def paint_without_waiting() -> None:
    """Textual holds a repaint until its next frame, and a key may need several. None is drawn
    while nothing changes. Its own setting is a variable, which editors and tasks would inherit."""
    if "TEXTUAL_FPS" not in os.environ:
        vars(textual.screen)["UPDATE_PERIOD"] = _FRAME_SECONDS


def _collect_in_short_passes() -> None:
    gc.freeze()
    # A full one holds up the keys, and so is rare.
    gc.set_threshold(*_SHORT_PASSES)


def tidy_up() -> None:
    """After an operation, whose plan and painted lines have outlived the short passes."""
    if gc.get_threshold() == _SHORT_PASSES:
        gc.collect()
