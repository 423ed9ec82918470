"""The page that follows a server's console log."""

from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult

from ..actions import declare, key_hint, no_match_text
from ..widgets.drawing import set_title
from ..widgets.text_viewer import TextViewer
from ..wording import clean
from .page import BACK, Page

if TYPE_CHECKING:
    from stackview.engine import ConsoleLog, ConsoleText

_KEPT_LINES = 5000
# A longer line is broken, so that a log without line ends is bounded too.
_LONGEST_LINE = 2000


class _LogViewer(TextViewer):
    """A text viewer that stays at its end as lines are added, and wraps each line only once."""

    def __init__(self) -> None:
        super().__init__(id="console")
        self._parts: dict[tuple[str, object, int], list[Text]] = {}

    def _lay_out(self) -> None:
        # The first lines may come before the viewer has a size, and are laid out only once it has.
        at_end = self.scroll_offset.y >= self.max_scroll_y
        super()._lay_out()
        if at_end:
            self.scroll_end(animate=False, force=True, immediate=True)

    def _wrap(self, line: Text, room: int) -> list[Text]:
        if line.cell_len <= room:
            return [line]
        if len(self._parts) > 2 * _KEPT_LINES:
            self._parts.clear()
        if (key := (line.plain, line.style, room)) not in self._parts:
            self._parts[key] = list(super()._wrap(line, room))
        return self._parts[key]


class ConsoleLogPage(Page):
    """Shows a server's console log as it grows. It stays at the end unless the user scrolls up."""

    FILTERS = True
    DEFAULT_CSS = "ConsoleLogPage #console { height: 1fr; }"
    ACTIONS = declare("console", BACK)

    def __init__(self, stack: str, path: str, title: str) -> None:
        super().__init__()
        self._target, self._title = (stack, path), title
        self._viewer = _LogViewer()
        self._lines: deque[Text] = deque(maxlen=_KEPT_LINES)
        # The last line, as long as its end has not come.
        self._unfinished = ""
        self._state = "◐ reading"

    def compose_body(self) -> ComposeResult:
        yield self._viewer

    def on_mount(self) -> None:
        self._show_title()
        find = partial(self.engine.servers.console_log, *self._target)
        self.ask(find, self._read, failed=self.close_with_error)

    def _read(self, log: "ConsoleLog") -> None:
        if not self.is_current:
            self.set_timer(log.pause, partial(self._read, log))
            return
        self.ask(partial(log.read, follow=True), partial(self._add, log), failed=self._stop)

    def _add(self, log: "ConsoleLog", piece: "ConsoleText") -> None:
        self._state = (
            "ended" if log.ended else f"following; {key_hint('move.last')} goes to the end"
        )
        if piece.notice:
            self._add_notice(piece.notice)
        *whole, last = (self._unfinished + clean(piece.text, lines=True)).split("\n")
        if len(last) > _LONGEST_LINE:
            whole, last = [*whole, last], ""
        self._unfinished = last
        for line in whole:
            starts = range(0, len(line) or 1, _LONGEST_LINE)
            self._lines += (Text(line[start : start + _LONGEST_LINE]) for start in starts)
        if piece.text or piece.notice or not self._lines:
            self.filter_changed()
        if not log.ended:
            self.set_timer(log.pause, partial(self._read, log))

    def _add_notice(self, notice: str) -> None:
        self._lines += [Text(self._unfinished)] if self._unfinished else []
        self._lines.append(Text(f"! {clean(notice)}", "warn"))
        self._unfinished = ""

    def _stop(self, error: Exception) -> None:
        self._state = "stopped"
        self._show_title()
        (self.shell.show_error if self._lines else self.close_with_error)(error)

    def filter_changed(self) -> None:
        viewer, words = self._viewer, self.filter_text.lower().split()
        lines = [*self._lines, *[Text(self._unfinished)] * bool(self._unfinished)]
        shown = [line for line in lines if all(word in line.plain.lower() for word in words)]
        viewer.show(
            shown
            or [Text(no_match_text() if lines else "The server has printed nothing yet.", "muted")]
        )
        self._show_title()

    def _show_title(self) -> None:
        note = f"/{self.filter_text}" if self.filter_text else self._state
        set_title(self._viewer, f"Logs of {clean(self._title)}", note)
