"""Tunes Python's thread switching and garbage collector, so that keys are answered quickly."""

import asyncio
import gc
import selectors
import sys
import threading
import time

# Textual holds a repaint until its next frame, and a key may need several frames. Short frames
# cost nothing while the screen does not change.
FRAME_SECONDS = 0.004
_START_SECONDS, _LONGEST_GC_PAUSE_SECONDS = 2, 0.5
# These thresholds make full collections rare, since each one holds up the keys.
_GC_THRESHOLDS = (1500, 0, 2000)


class _GcPausingSelector(selectors.DefaultSelector):
    """Pauses garbage collection from when the event loop wakes until it is idle again."""

    _woke_at = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        # Waiting for the next frame does not count as being idle.
        brief = timeout is not None and timeout <= FRAME_SECONDS
        ready = super().select(timeout if brief else FRAME_SECONDS)
        if not (ready or brief):
            gc.enable()
            ready = super().select(timeout and timeout - FRAME_SECONDS)
            self._woke_at = time.monotonic()
            gc.disable()
        elif time.monotonic() > self._woke_at + _LONGEST_GC_PAUSE_SECONDS:
            gc.enable()
        return ready

    def close(self) -> None:
        gc.enable()
        super().close()


def event_loop() -> asyncio.AbstractEventLoop:
    """Return an event loop that pauses garbage collection while it is busy.

    Call `gc.enable` before anything that blocks this loop for long, such as another program.
    """
    return asyncio.SelectorEventLoop(_GcPausingSelector())


def tune_interpreter() -> None:
    """Make threads take short turns, and put off garbage collection until after the start."""
    sys.setswitchinterval(0.001)
    # What the start allocates lives to the end, and one pass over it would delay the first frame.
    gc.set_threshold(1_000_000)
    timer = threading.Timer(_START_SECONDS, _start_collecting)
    timer.daemon = True
    timer.start()


def _start_collecting() -> None:
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)


def collect_garbage() -> None:
    """Run a full collection if the collector was tuned, to free what an ended operation left."""
    if gc.get_threshold() == _GC_THRESHOLDS:
        gc.collect()
