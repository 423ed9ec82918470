"""Prints events as they happen: as JSON, as lines, or as lines above a live progress line."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from stackview.engine import Engine, Event, join_names

from ..wording import clean, format_duration, phase
from .output import (
    Line,
    Styled,
    can_redraw,
    display_width,
    print_json,
    print_line,
    print_lines,
    styled_status,
    terminal_width,
    to_ascii_if_needed,
    wrap_lines,
    write,
)

_FRAME_SECONDS = 0.1
_SPINNER = "◐◓◑◒"
_BAR_WIDTH = 20
_STATUS_WIDTH = len("◐ ROLLBACK_IN_PROGRESS")
_WIDEST_NAME = 32


class EventPrinter:
    """Prints events as JSON, or as lines in aligned columns.

    `names` are the resources to expect, so that the columns line up from the start.
    """

    def __init__(self, as_json: bool, names: Sequence[str] = (), clock: str = "%H:%M:%S") -> None:
        self.as_json = as_json
        self._clock = clock
        # The last second that was printed, and its text. Many events fall in one second.
        self._second, self._time = -1, Styled("", "")
        self._width = min(max(map(display_width, names), default=0), _WIDEST_NAME)

    def print(self, events: Sequence[Event]) -> None:
        if self.as_json:
            print_json(*(event.to_json() for event in events))
        else:
            room = terminal_width() if can_redraw() else None
            print_lines(line for event in events for line in self._lines(event, room))

    def _lines(self, event: Event, room: int | None) -> list[Line]:
        name = event.resource or event.stack
        width = display_width(name)
        self._width = max(self._width, min(width, _WIDEST_NAME))
        status = styled_status(event.status)
        if (second := int(event.time.timestamp())) != self._second:
            self._second = second
            self._time = Styled(f"{event.time.astimezone():{self._clock}}  ", "dim")
        line = [
            self._time,
            Styled(name, "" if event.resource else "bold"),
            " " * (max(self._width - width, 0) + 2),
            status,
            " " * (max(_STATUS_WIDTH - len(status.text), 0) + 1),
        ]
        if room and display_width([line, event.reason]) > room:
            return [line, *wrap_lines(event.reason, "    ")]
        return [[line, event.reason]]


class _ProgressLine:
    """The bottom line of a terminal, which shows an operation's progress and running steps."""

    def __init__(self, engine: Engine, stack: str) -> None:
        self._engine, self._stack = engine, stack
        self._running: dict[str, None] = {}
        self._counts = (0, 0)
        self._began = time.time()

    def update(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.resource and phase(event.status) == "running":
                self._running[event.resource] = None
            elif event.resource:
                self._running.pop(event.resource, None)
        if events:
            latest = self._engine.history(self._stack)[-1]
            self._counts, self._began = (latest.done, latest.total), latest.started.timestamp()

    def draw(self) -> None:
        (done, total), elapsed = self._counts, time.time() - self._began
        filled = min(_BAR_WIDTH * done // max(total, 1), _BAR_WIDTH)
        text = clean(
            f"{_SPINNER[int(elapsed * 5) % len(_SPINNER)]} {'━' * filled:─<{_BAR_WIDTH}} "
            f"{done}/{total} · {format_duration(elapsed)}  {join_names(list(self._running))}"
        )[: terminal_width()]
        while display_width(text) >= terminal_width():
            text = text[:-1]
        write(f"\r{to_ascii_if_needed(text)}\x1b[K")

    def erase(self) -> None:
        write("\r\x1b[K")


def follow_events(
    engine: Engine,
    stack: str,
    events: Iterator[Event],
    printer: EventPrinter,
    *,
    brief: bool = False,
    notice: Callable[[], str | None] = lambda: None,
) -> None:
    """Print events until they end, with a progress line if this is a terminal.

    With `brief`, the start of a step is shown only in the progress line, if there is one. `notice`
    is polled for a message to print.
    """
    line = _ProgressLine(engine, stack) if can_redraw() and not printer.as_json else None
    try:
        for batch in _batches(events):
            message = notice()
            if line and (batch or message):
                line.erase()
                line.update(batch)
            if line and brief:
                batch = [e for e in batch if e.reason or phase(e.status) != "running"]
            if batch:
                printer.print(batch)
            if message:
                print_line(message, bold=True, err=True)
            if line:
                line.draw()
    finally:
        if line:
            line.erase()


def _batches(events: Iterator[Event]) -> Iterator[list[Event]]:
    """Yield events in batches as they arrive, or an empty batch after `_FRAME_SECONDS` idle."""
    queue: SimpleQueue[Event | Exception | None] = SimpleQueue()

    def read() -> None:
        try:
            for event in events:
                queue.put(event)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = []
        with suppress(Empty):
            items.append(queue.get(timeout=_FRAME_SECONDS))
            while True:
                items.append(queue.get_nowait())
        yield [item for item in items if isinstance(item, Event)]
        if items and isinstance(items[-1], Exception):
            raise items[-1]
        if items and items[-1] is None:
            return
