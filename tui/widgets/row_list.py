"""A list of any length, of which only the visible rows are drawn."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any, Generic, Self, TypeVar

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..actions import MOVES, shared
from .cached_border import CachedBorder
from .drawing import to_strip
from .movable import Movable

Key = TypeVar("Key", bound=Hashable)
_CACHED_LINES = 500


@dataclass
class _RowMessage(Message):
    rows: "RowList[Any]"
    key: Any

    @property
    def control(self) -> "RowList[Any]":
        return self.rows


class RowList(
    ScrollView, CachedBorder, Movable, Generic[Key], can_focus=True, inherit_bindings=False
):
    """A list of rows, each known by a key. The cursor stays on its key while others come and go.

    Pass `draw`, or override `draw_row`. Call `refresh` when only the rows' content has changed.
    """

    ALWAYS_SHOWS_CURSOR = True
    ACTIONS = (*MOVES, shared("choose", "Open the selected row"))

    class Highlighted(_RowMessage):
        """Posted when the cursor is on another row. `key` is None if the list is empty."""

    class Chosen(_RowMessage):
        """Posted when the user presses enter on a row, or double-clicks it."""

    def __init__(
        self,
        draw: Callable[[Key, int], Text] | None = None,
        *,
        empty: str = "",
        id: str | None = None,
        classes: str | None = "pane",
    ) -> None:
        self._drawn: dict[Hashable, Strip] = {}
        super().__init__(id=id, classes=classes)
        self.keys: Sequence[Key] = ()
        self.cursor = 0
        self.empty_text = empty
        self._draw = draw

    @property
    def selected(self) -> Key | None:
        return self.keys[self.cursor] if self.keys else None

    def draw_row(self, key: Key, width: int) -> Text:
        return self._draw(key, width) if self._draw else Text(str(key))

    def describe_emptiness(self) -> str:
        """Return the text to show while there are no rows."""
        return self.empty_text

    def row_state(self, key: Key) -> Hashable | None:
        """Return a cache key for how the cursor affects a row's look, or None for no caching.

        The drawn row is cached under that key until the next `refresh`.
        """
        return None

    def refresh(self, *regions: Region, **how: bool) -> Self:
        # Scrolling and moving the cursor pass a region, and keep the cached rows.
        if not regions:
            self._drawn.clear()
        return super().refresh(*regions, **how)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def set_rows(self, keys: Sequence[Key]) -> None:
        """Replace the rows. The cursor stays on its key, or else near where that was."""
        was, line = self.selected, self.cursor - self.scroll_offset.y
        self.keys = keys
        self.virtual_size = Size(0, len(keys))
        if self.cursor >= len(keys) or keys[self.cursor] != was:
            index = self._index_of(was)
            self.cursor = max(0, min(self.cursor, len(keys) - 1)) if index is None else index
            self._scroll(self.cursor - line)
        if self.selected != was:
            self.post_message(self.Highlighted(self, self.selected))
        self.refresh()

    def select(self, key: Key) -> bool:
        """Move the cursor to a key, and return False if there is no such row."""
        index = self._index_of(key)
        if index is not None:
            self.move_to(index)
        return index is not None

    def reveal(self, key: Key, /) -> bool:
        """Select a key as `select` does. A list that can hide rows first shows this one."""
        return self.select(key)

    def move_to(self, index: int) -> None:
        was = self.cursor
        self.cursor = max(0, min(index, len(self.keys) - 1))
        self._show_cursor()
        if self.cursor != was:
            self.post_message(self.Highlighted(self, self.selected))
        self.refresh(self.size.region)

    def _index_of(self, key: Key | None) -> int | None:
        try:
            return self.keys.index(key)
        except ValueError:
            return None

    def _show_cursor(self) -> None:
        if height := self.size.height:
            margin = min(2, (height - 1) // 4)
            lowest, highest = self.cursor - height + 1 + margin, self.cursor - margin
            self._scroll(max(lowest, min(self.scroll_offset.y, highest)))

    def _scroll(self, top: int) -> None:
        self.scroll_to(y=max(0, top), animate=False, force=True, immediate=True)

    def content_lines(self, lines: range) -> list[Strip]:
        top, width = self.scroll_offset.y, self.scrollable_content_region.width
        first, end = top + lines.start, top + lines.stop
        strips = [self._row_at(index, width) for index in range(first, min(end, len(self.keys)))]
        if not self.keys:
            words = wrap(self.describe_emptiness(), max(width - 2, 8))[first:end]
            strips += [to_strip(self, Text(f" {line}", "muted"), width) for line in words]
        return strips + [to_strip(self, Text(" ", "muted"), width)] * (len(lines) - len(strips))

    def _row_at(self, index: int, width: int) -> Strip:
        if (state := self.row_state(self.keys[index])) is None:
            return self._strip_at(index, width)
        known = (index, index == self.cursor, state, width, self.outer_size)
        if known not in self._drawn:
            if len(self._drawn) > _CACHED_LINES:
                self._drawn.clear()
            self._drawn[known] = self._strip_at(index, width)
        return self._drawn[known]

    def _strip_at(self, index: int, width: int) -> Strip:
        row = self.draw_row(self.keys[index], width - 1)
        if index != self.cursor or not (self.has_focus or self.ALWAYS_SHOWS_CURSOR):
            return to_strip(self, Text.assemble(" ", row), width)
        active = self.has_focus or not self.can_focus
        mark, under = ("accent", "cursor") if active else ("border", "cursor.blurred")
        return to_strip(self, Text.assemble(("▌", mark), row), width, under)

    def on_resize(self) -> None:
        self._show_cursor()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := self.scroll_offset.y + offset.y) < len(self.keys):
            self.move_to(index)
            if event.chain == 2:
                self.action_choose()

    def move_by(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_choose(self) -> None:
        if self.keys:
            self.post_message(self.Chosen(self, self.selected))
