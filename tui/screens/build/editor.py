"""Build's text editor: a pane that takes command keys, around a text area that takes typing."""

import re
from collections.abc import Mapping
from os.path import commonprefix
from typing import Self

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.containers import Container
from textual.geometry import Offset, Region, Size
from textual.strip import Strip
from textual.widgets import TextArea, text_area

from ...actions import MOVES, Action, declare, shared
from ...highlighting import highlight_spans, indent_width, is_in_block_scalar
from ...widgets.drawing import replace_unprintable, to_strip
from ...widgets.movable import Movable

# Textual would treat these characters as line ends, so the editor holds Unicode noncharacters in
# their place.
_LINE_BREAKS = "\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"
_PLACEHOLDERS = "".join(chr(0xFDD0 + number) for number in range(len(_LINE_BREAKS)))
_ESCAPE = str.maketrans(_LINE_BREAKS, _PLACEHOLDERS)
_UNESCAPE = str.maketrans(_PLACEHOLDERS, _LINE_BREAKS)
_ANY_LINE_BREAK = re.compile(f"[{_LINE_BREAKS}]")
_ANY_PLACEHOLDER = re.compile(f"[{_PLACEHOLDERS}]")
_INDENT = 2
_MOVE_KEYS = "up down left right home end pageup pagedown"


def _escape(text: str) -> str:
    return text.translate(_ESCAPE) if _ANY_LINE_BREAK.search(text) else text


def _unescape(text: str) -> str:
    escaped = not text.isascii() and _ANY_PLACEHOLDER.search(text)
    return text.translate(_UNESCAPE) if escaped else text


class _QuickDocument(text_area.Document):
    def get_size(self, tab_width: int) -> Size:
        """Return the text's size. Unlike Textual's, this skips measuring plain ASCII lines."""
        odd = (line for line in self.lines if "\t" in line or not line.isascii())
        widths = [cell_len(line.expandtabs(tab_width)) for line in odd]
        return Size(max([*widths, max(map(len, self.lines))]), self.line_count)


class _UnwrappedDocument(text_area.WrappedDocument):
    @property
    def height(self) -> int:
        """The number of lines.

        Textual's own version counts them again for each line that it draws.
        """
        return self.document.line_count


class YamlTextArea(TextArea):
    """A text area with YAML highlighting and indenting, search matches and problem marks."""

    ACTIONS = declare(
        "typing",
        Action("stop", "escape", "stop typing", "Stop typing, so that letters are keys again", 0),
        Action("new_line", "enter", "new line", "Start a line, as deep as YAML needs it"),
        Action("indent", "tab", "indent", "Indent, or move the selected lines right", 20),
        Action("dedent", "shift+tab", "unindent", "Move the line or the selection left", 21),
        Action("undo", "ctrl+z", "undo", "Undo", 22),
        Action("redo", "ctrl+y", "redo", "Redo"),
        Action("copy", "ctrl+c", "copy", "Copy the selection", 23),
    )

    def __init__(self) -> None:
        self._in_one_line = False
        self._drawn: LRUCache[object, Strip] = LRUCache(512)
        super().__init__(soft_wrap=False, show_line_numbers=True, max_checkpoints=500)
        self.can_focus = self.cursor_blink = False
        self.indent_width = _INDENT
        # For each row with a problem: the text to show after the line, starting with its glyph.
        self._marks: Mapping[int, Text] = {}
        self._search: re.Pattern[str] | None = None

    @property
    def content(self) -> str:
        """The text as it belongs in the file.

        Use this and not `text`, which may hold placeholders.
        """
        return _unescape(self.text)

    @property
    def row(self) -> int:
        return self.cursor_location[0]

    def load(self, text: str) -> None:
        """Replace the text with another file's, and clear the marks and the undo history."""
        self._marks = {}
        self.load_text(_escape(text))
        self.document = _QuickDocument(self.text)
        self.wrapped_document = _UnwrappedDocument(self.document, tab_width=self.indent_width)
        self.navigator = text_area.DocumentNavigator(self.wrapped_document)

    def replace_text(self, text: str) -> None:
        """Replace the whole text in one edit that can be undone, keeping the cursor where it is."""
        old, new = self.document.lines, _escape(text).split("\n")
        if old == new:
            return
        same = min(len(commonprefix([old, new])), len(old) - 1, len(new) - 1)  # noqa: RUF071
        cursor = self.cursor_location
        self.replace_as_one_edit("\n".join(new[same:]), (same, 0), self.document.end)
        self.move_cursor(cursor)

    def replace_as_one_edit(self, text: str, start: tuple[int, int], end: tuple[int, int]) -> int:
        """Replace a range in a single undo step, and return the row on which the new text ends."""
        self.history.checkpoint()
        result = self.replace(text, start, end)
        self.history.checkpoint()
        return result.end_location[0]

    def text_start(self, row: int) -> tuple[int, int]:
        """Return the position of the first non-blank in a row, or in the nearest existing row."""
        row = max(0, min(row, self.document.line_count - 1))
        return row, indent_width(self.document[row])

    def go_to(self, row: int, column: int | None = None) -> None:
        """Move the cursor to a row. If that is out of sight, scroll it to the upper third."""
        row, indent = self.text_start(row)
        top, height = self.scroll_offset.y, self.size.height
        self.move_cursor((row, indent if column is None else column))
        if not top <= row < top + height - 3:
            self.scroll_to(y=max(0, row - height // 3), animate=False, immediate=True)

    def set_marks(self, marks: Mapping[int, Text]) -> None:
        self._marks = marks
        self.refresh()

    def set_search(self, words: str) -> None:
        self._search = re.compile(re.escape(words), re.IGNORECASE) if words else None
        self.notify_style_update()
        self.refresh()

    def find_matches(self) -> list[tuple[int, int]]:
        search, lines = self._search, self.document.lines
        if search is None:
            return []
        return [(row, m.start()) for row, line in enumerate(lines) for m in search.finditer(line)]

    def edit(self, edit: text_area.Edit) -> text_area.EditResult:
        """Apply an edit. If it stays within the cursor's line, as most do, redraw only that."""

        def view() -> object:
            return self.scroll_offset, self.virtual_size, self.row, self.selection.is_empty

        edit.text, before = _escape(edit.text), view()
        self._in_one_line = self.selection.is_empty and edit.top[0] == edit.bottom[0] == self.row
        try:
            return super().edit(edit)
        finally:
            one_line, self._in_one_line = self._in_one_line and view() == before, False
            if one_line:
                self.refresh_line(self.row)
            else:
                self.refresh()

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        repaint = repaint and not self._in_one_line
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def find_matching_bracket(self, bracket: str, search_from: tuple[int, int]) -> None:
        """Do not match brackets, since for an open one Textual reads the whole text at each key."""

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key in _MOVE_KEYS.split() or super().check_consume_key(key, character)

    def get_line(self, line_index: int) -> Text:
        lines, style = self.document.lines, self.app.console.get_style
        line = replace_unprintable(Text(_unescape(lines[line_index]), end="", no_wrap=True))
        for role, start, end in highlight_spans(lines, line_index):
            line.stylize(style(role), start, end)
        for found in self._search.finditer(line.plain) if self._search else ():
            line.stylize(style("warn.badge") + style("underline"), *found.span())
        return line

    def _cached_line(self, y: int, row: int) -> Strip:
        """Draw a line without its problem mark, from a cache of our own that survives edits."""
        lines = self.document.lines
        if row >= len(lines) or self.selection.contains_line(row):
            return super().render_line(y)
        layout = self.scroll_offset.x, self.size.width, self.virtual_size.width, self.gutter_width
        key = row, lines[row], is_in_block_scalar(lines, row), layout, self._search, self.app.theme
        if (strip := self._drawn.get(key)) is None:
            strip = self._drawn[key] = super().render_line(y)
        return strip

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        strip = self._cached_line(y, row)
        mark = self._marks.get(row)
        if mark is None or row >= self.document.line_count:
            return strip
        gutter, width = self.gutter_width, self.scrollable_content_region.width
        under = "cursor.blurred" if row == self.row else None
        used = Text(self.document[row].replace("\t", " ")).cell_len - self.scroll_offset.x
        end = min(gutter + max(used, 0) + 2, width)
        return Strip.join(
            [
                strip.crop(0, gutter - 2),
                to_strip(self, mark[:1], 2, under),
                strip.crop(gutter, end),
                to_strip(self, mark if width - end > 8 else Text(), width - end, under),
            ]
        )

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        # YAML is read by its indentation, so scroll back to the left edge as soon as possible.
        if self.scroll_offset.x and self.cursor_location[1] < self.size.width - self.gutter_width:
            self.scroll_to(x=0, animate=False, immediate=True)
        return super().scroll_cursor_visible(center, animate)

    def on_resize(self) -> None:
        self.scroll_cursor_visible()

    def on_blur(self) -> None:
        # The area also loses the focus when the terminal's window does, and must then get it back.
        if self.app.app_focus and self.screen.focused is not self:
            self.can_focus = False

    def action_stop(self) -> None:
        assert isinstance(self.parent, Editor)
        self.screen.set_focus(self.parent)
        self.can_focus = False

    def action_new_line(self) -> None:
        start, end = sorted(self.selection)
        before = self.document[start[0]][: start[1]]
        indent = indent_width(before)
        if item := re.match(r" *(?:- +)+(?=\S+:(?: |$))", before):
            indent = item.end()
        indent += _INDENT * bool(re.search(r"(?::|: +[|>][+-]?|[\[{]) *$", before))
        if not before.strip():
            start = (start[0], 0)
        self.replace("\n" + " " * indent, start, end, maintain_selection_offset=False)

    def action_indent(self) -> None:
        if self.selection.is_empty:
            self.insert(" " * (_INDENT - self.cursor_location[1] % _INDENT))
        else:
            self._shift(_INDENT)

    def action_dedent(self) -> None:
        self._shift(-_INDENT)

    def _shift(self, by: int) -> None:
        """Indent the selected lines by `by` spaces, or unindent them if it is negative."""
        selection = self.selection
        (first, _), (last, column) = sorted(selection)
        last -= last > first and not column
        old = self.document.lines[first : last + 1]
        new = [line and " " * max(0, indent_width(line) + by) + line.lstrip(" ") for line in old]
        self.replace("\n".join(new), (first, 0), (last, len(old[-1])))
        moved = {row: len(new[row - first]) - len(line) for row, line in enumerate(old, first)}
        start, end = ((row, at and max(0, at + moved.get(row, 0))) for row, at in selection)
        self.selection = text_area.Selection(start, end)

    def can_copy(self) -> bool:
        return not self.selection.is_empty

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(_unescape(self.selected_text))


class Editor(Container, Movable, can_focus=True):
    """The pane around the text area. While the pane has the focus, letters are commands."""

    ACTIONS = (
        *declare(
            "editor",
            Action("type", "i enter", "type", "Type in the text", footer=1),
            Action("undo", "u", "undo", "Undo the last edit", command="undo"),
            Action("redo", "ctrl+r", "redo", "Redo it", command="redo"),
            shared("left", "Scroll left"),
            shared("right", "Scroll right"),
        ),
        *MOVES,
        shared("copy", "Copy the selection, or all of the text"),
    )

    def __init__(self, area: YamlTextArea) -> None:
        self.area = area
        super().__init__(self.area, id="editor", classes="pane")

    @property
    def typing(self) -> bool:
        return self.screen.focused is self.area

    def _is_reading(self) -> bool:
        return not self.typing

    can_type = can_undo = can_redo = can_next_page = can_previous_page = _is_reading

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2:
            self.action_type()

    def action_type(self) -> None:
        self.area.can_focus = True
        self.screen.set_focus(self.area)

    def action_undo(self) -> None:
        self.area.undo()

    def action_redo(self) -> None:
        self.area.redo()

    def move_by(self, rows: int) -> None:
        self.area.move_cursor(self.area.text_start(self.area.row + rows))

    def action_next_page(self) -> None:
        self.area.action_cursor_page_down()

    def action_previous_page(self) -> None:
        self.area.action_cursor_page_up()

    def action_left(self) -> None:
        self.area.scroll_relative(x=-8, animate=False, immediate=True)

    def action_right(self) -> None:
        self.area.scroll_relative(x=8, animate=False, immediate=True)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(_unescape(self.area.selected_text) or self.area.content)
