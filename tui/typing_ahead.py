"""Keys that come faster than the screen follows still mean what they would have meant."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress

from textual import events
from textual._xterm_parser import XTermParser
from textual.widget import Widget

from .actions import is_given

_PATIENCE_SECONDS = 2
_as_textual_reads = XTermParser._sequence_to_key_events


class Hold:
    """Keeps keys back for what is about to open, unless that takes long."""

    def __init__(self) -> None:
        self._until = 0.0

    def __bool__(self) -> bool:
        return time.monotonic() < self._until

    def begin(self) -> None:
        self._until = time.monotonic() + _PATIENCE_SECONDS

    def end(self) -> None:
        self._until = 0.0

    async def wait(self) -> None:
        while self:
            await asyncio.sleep(0.01)


async def caught_up(widget: Widget) -> None:
    """Wait until it has handled all that was sent to it."""
    done = asyncio.Event()
    if widget.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), timeout=_PATIENCE_SECONDS)


def keep_quick_escapes() -> None:
    """A terminal sends alt+j just as escape, then j. Textual takes any key soon after an escape
    for the first, and loses the escape. As in vim, it is two keys unless the chord has a use."""

    def read(self: XTermParser, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        keys = list(_as_textual_reads(self, sequence, alt))
        # With `[` begins the code of some key that Textual does not know.
        if not alt or sequence == "[" or any("alt+" in k.key and is_given(k.key) for k in keys):
            return keys
        return [events.Key("escape", "\x1b"), *_as_textual_reads(self, sequence)]

    XTermParser._sequence_to_key_events = read  # type: ignore[method-assign]
