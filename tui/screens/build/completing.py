"""The editor's list of completions, and the line that explains the property at the cursor.

The list is drawn over the text area's own lines. The libraries for drop-downs serve only fields of
one line, and a widget that moved with the cursor would cost a layout at every key.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import text_area

from stackview.engine import Completer, CursorHelp, Inputs, log_crash

from ...actions import Action, declare
from ...background import JobRunner
from ...debouncer import Debouncer
from ...widgets.drawing import align_ends, cell_width, to_strip
from ...wording import clean
from .editor import YamlTextArea

if TYPE_CHECKING:
    from ...app import Stackview

_MOST_ROWS, _MOST_COLUMNS = 8, 64
_ROOM_FOR_ONE_LINE = 120


class ExplanationLine(Widget):
    """A line or two on the property at the cursor, or on the selected completion."""

    def __init__(self) -> None:
        super().__init__(id="at-cursor")
        self._line = Text()

    def show(self, subject: str, explanation: str) -> None:
        line = Text.assemble(" ", (clean(subject), "accent"), "  ", (clean(explanation), "muted"))
        if line != self._line:
            self._line = line
            self.refresh()

    def render_line(self, y: int) -> Strip:
        line, width = self._line, self.size.width
        if self.size.height > 1:
            first = line.wrap(self.app.console, max(width, 1))[0]
            line = Text(" ") + line[len(first) :] if y else first
        return to_strip(self, line, width)


class CompletingTextArea(YamlTextArea):
    """A text area that offers completions. Only tab, or a choice from the list, inserts one."""

    ACTIONS = declare(
        "typing",
        Action("complete", "ctrl+n", "suggest", "List what can be typed here; tab takes it", 19),
    )

    def __init__(self) -> None:
        self.explanation = ExplanationLine()
        self._source: tuple[Inputs, str | None] | None = None
        self._completer: Completer | None = None
        # The list that is open, its selected entry, and whether the user has moved to that.
        self._help: CursorHelp | None = None
        self._selected, self._is_chosen = 0, False
        # Where the list was last drawn, in the text's own rows and the screen's columns.
        self._box = Region()
        # Counts edits and moves, so that an answer for an earlier text is dropped.
        self._version = 0
        # Whether an answer that may open the list is awaited, and whether the key asked for it.
        self._is_pending = self._was_asked = False
        self._is_editing = False
        self._pause = Debouncer(self, self._ask)
        super().__init__()

    def on_mount(self) -> None:
        self._jobs = JobRunner(self, cast("Stackview", self.app))

    def set_source(self, inputs: Inputs | None, stack: str | None) -> None:
        """Name the template that the text is, and its stack. Without one, nothing is offered."""
        source = (inputs, stack) if inputs else None
        if source != self._source:
            self._source, self._completer = source, None
            self.explanation.styles.display = None if source else "none"  # The form may hide it.
            self._moved()

    def on_focus(self) -> None:
        """Read the cloud's names, and the files that the text refers to, when typing starts."""
        self.explanation.styles.height = 2 if self.app.size.width < _ROOM_FOR_ONE_LINE else 1
        if self._source:
            self._completer = None
            read = partial(self._jobs.app.engine.editing.cloud_choices, self._source[1])
            self._jobs.ask(read, failed=log_crash, queue="names")

    def on_blur(self) -> None:
        self.explanation.styles.height = 1
        self._moved()

    def on_resize(self) -> None:
        if self._help:
            self.call_after_refresh(lambda: self._select(self._selected))

    # Asking the engine

    def edit(self, edit: text_area.Edit) -> text_area.EditResult:
        """Apply an edit. One typed character opens the list; a paste or a new line closes it."""
        is_typed = len(edit.text) == 1 and edit.text.isprintable()
        is_erased = not edit.text and edit.top[0] == edit.bottom[0] and bool(self._help)
        self._is_editing = True
        try:
            return super().edit(edit)
        finally:
            self._is_editing = False
            if self.has_focus and (is_typed or is_erased):
                self._typed()
            else:
                self._moved()

    def watch_selection(self) -> None:
        if not self._is_editing and self.is_mounted:
            self._moved()

    def _typed(self) -> None:
        self._version += 1
        self._is_pending, self._is_chosen = True, False
        self._ask()

    def _moved(self) -> None:
        self._version += 1
        self._is_pending = self._was_asked = False
        self._open(None)
        self._pause.trigger()

    def _ask(self, then: Callable[[], None] | None = None) -> None:
        """Ask for the help at the cursor. If there is a `then`, keys wait until it has run."""
        if not (source := self._source):
            self._is_pending = False
            return
        engine, version = self._jobs.app.engine, self._version
        lines, (row, column) = [*self.document.lines], self.cursor_location
        known, release = self._completer, self._jobs.app.jobs.hold.block() if then else None

        def work() -> tuple[Completer | None, CursorHelp]:
            try:
                completer = known or engine.editing.completer(*source)
                return completer, completer.at(lines, row, column)
            except Exception as error:  # A dialog would come up again with every key.
                log_crash(error)
                return None, CursorHelp()

        def arrived(result: tuple[Completer | None, CursorHelp]) -> None:
            if source == self._source:
                self._completer = result[0]
            if version == self._version:
                self._show(result[1])
            if then and release:
                self._is_pending = False
                then()
                release()

        self._jobs.ask(work, arrived, queue=None if then else "help")

    def _show(self, found: CursorHelp) -> None:
        if self._help and not self._is_pending:
            return  # The list is up to date, and the user may have moved in it.
        is_wanted = self._is_pending and (found.is_timely or self._was_asked)
        self._is_pending = False
        self._open(found if is_wanted and found.completions else None)
        if not self._help:
            self._was_asked = False
            self.explanation.show(found.subject, found.explanation)

    # The list

    def _open(self, found: CursorHelp | None) -> None:
        if found == self._help and not self._selected:
            return
        self._help, self._is_chosen = found, False
        self._select(0)

    def _select(self, index: int) -> None:
        found, before = self._help, self._box
        self._selected = index % len(found.completions) if found else 0
        self._box = self._place(found) if found else Region()
        for box in {before, self._box}:
            if box.height:
                self.refresh_lines(box.y, box.height)
        if found:
            entry = found.completions[self._selected]
            about = (entry.label, entry.explanation)
            self.explanation.show(*about if all(about) else (found.subject, found.explanation))

    def _place(self, found: CursorHelp) -> Region:
        """Return the list's place: below the word, or above it if there is little room below."""
        view, (left, top) = self.scrollable_content_region, self.scroll_offset
        above, below = self.row - top, top + view.height - self.row - 1
        wanted = min(len(found.completions), _MOST_ROWS)
        is_below = below >= min(wanted, above, _MOST_ROWS // 2)
        height = max(0, min(wanted, below if is_below else above))
        widest = max(cell_width(one.label + one.detail) for one in found.completions)
        width = min(widest + 6, _MOST_COLUMNS, view.width - self.gutter_width)
        x = self.gutter_width + cell_width(self.document[self.row][: found.start]) - left - 2
        y = self.row + 1 if is_below else self.row - height
        return Region(max(0, min(x, view.width - width)), y, width, height)

    def _index_at(self, row: int) -> int:
        return max(0, self._selected - self._box.height + 1) + row - self._box.y

    def render_line(self, y: int) -> Strip:
        strip, box, row = super().render_line(y), self._box, y + self.scroll_offset.y
        if not (self._help and box.y <= row < box.bottom):
            return strip
        entries, index = self._help.completions, self._index_at(row)
        entry, is_selected = entries[index], index == self._selected
        has_more = row == box.bottom - 1 and index < len(entries) - 1
        label = Text.assemble(("▸ " if is_selected else "│ ", "accent"), clean(entry.label))
        detail = Text(clean(entry.detail), "muted")
        detail.truncate(max(box.width - label.cell_len - 3, 0), overflow="crop")
        line = align_ends(label, detail + Text(" ↓" if has_more else "  ", "muted"), box.width)
        drawn = to_strip(self, line, box.width, "cursor" if is_selected else "cursor.blurred")
        return Strip.join([strip.crop(0, box.x), drawn, strip.crop(box.right, strip.cell_length)])

    def _accept(self) -> None:
        assert self._help
        found, row = self._help, self.row
        text = found.completions[self._selected].text
        self.history.checkpoint()
        self.replace(text, (row, found.start), (row, found.end), maintain_selection_offset=False)
        self.history.checkpoint()
        if text.endswith((" ", "[")):
            self._typed()

    def can_complete(self) -> bool:
        return self._source is not None

    def action_complete(self) -> None:
        if self._help and not self._is_pending:
            self.action_cursor_down()
        else:
            self._was_asked = self._is_pending = True
            self._ask(then=lambda: None)

    def action_indent(self) -> None:
        """Take the selected completion if there is one, even if the list has yet to appear."""
        if self._is_pending:
            self._ask(then=self.action_indent)
        elif self._help:
            self._accept()
        else:
            super().action_indent()

    def action_new_line(self) -> None:
        if self._help and self._is_chosen:
            self._accept()
        else:
            super().action_new_line()

    def _step(self, by: int) -> bool:
        """Move in the list, and return whether it is open."""
        is_open = bool(self._help) and not self._is_pending
        if is_open:
            self._select(self._selected + by)
            self._is_chosen = True
        return is_open

    def action_cursor_down(self, select: bool = False) -> None:
        if select or not self._step(1):
            super().action_cursor_down(select)

    def action_cursor_up(self, select: bool = False) -> None:
        # Up from the first entry leaves the list, as someone who only types would expect.
        if select or not (self._selected and self._step(-1)):
            super().action_cursor_up(select)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        row = event.y + self.scroll_offset.y
        if self._help and not self._is_pending and self._box.contains(event.x, row):
            event.prevent_default()
            self._selected = self._index_at(row)
            self._accept()
