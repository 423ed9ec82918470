"""The widget that draws a host's map, with a cursor on its CPUs and devices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from stackview.engine import HostMap

from ..actions import MOVES, shared
from ..host_map import Line, Spot, lay_out
from .cached_border import CachedBorder
from .drawing import to_strip
from .movable import Movable


class _Place(NamedTuple):
    y: int
    x: int
    end: int
    spot: Spot


def line_text(line: Line, guest: str | None = None, cursor: Spot | None = None) -> Text:
    """Return a line of a map as text, with `▸` at the cursor and `•` at all that `guest` holds."""
    text = Text(no_wrap=True)
    for words, style, spot in line:
        if spot and spot == cursor:
            text.append("▸", "text.bold").append(words, "text.badge")
        elif spot:
            text.append("•" if guest and spot.guest == guest else " ", "text.bold")
            text.append(words, style)
        else:
            text.append(words, style)
    return text


class HostGrid(ScrollView, CachedBorder, Movable, can_focus=True, inherit_bindings=False):
    """Draws a `HostMap` in as much detail as has room, and marks all that `guest` holds."""

    ACTIONS = (
        shared("left", "Previous core"),
        shared("right", "Next core"),
        *MOVES,
        replace(shared("choose", "Go to the stack of its guest", footer=0), label="go there"),
    )

    @dataclass
    class Moved(Message):
        """Posted when the user moves the cursor. `chosen` is set for enter or a double click."""

        chosen: bool = False

    def __init__(self) -> None:
        super().__init__(id="grid")
        self.host: HostMap | None = None
        self.guest: str | None = None
        self._lines: list[Line] = []
        self._places: list[_Place] = []
        self._cursor = 0

    @property
    def selected(self) -> Spot | None:
        return self._places[self._cursor].spot if self._places else None

    def show(self, host: HostMap) -> None:
        """Replace the map. On the same host, the cursor stays where it is."""
        if host != self.host:
            if self.host is None or self.host.host != host.host:
                self._places = []
            self.host = host
            self.on_resize()

    def on_resize(self) -> None:
        if self.host is None:
            return
        # The cursor can be placed before the widget has been given its size.
        was, (width, height) = self.selected, self.size or self.app.size
        self._lines = lay_out(self.host, max(width - 2, 20), height)
        self._places = list(self._find_places())
        keys = (n for n, place in enumerate(self._places) if was and place.spot.key == was.key)
        self.virtual_size = Size(0, len(self._lines))
        self._put_cursor(next(keys, 0))

    def _find_places(self) -> Iterator[_Place]:
        for y, line in enumerate(self._lines):
            x = 1
            for piece in line:
                end = x + cell_len(piece.text) + bool(piece.spot)
                if piece.spot:
                    yield _Place(y, x, end, piece.spot)
                x = end

    def select_guest(self, guest: str | None) -> None:
        """Mark all that a guest holds, and put the cursor there unless it is there already."""
        self.guest = guest
        held = [n for n, place in enumerate(self._places) if guest and place.spot.guest == guest]
        self._put_cursor(held[0] if held and self._cursor not in held else self._cursor)

    def select_cell(self, cell: int | None) -> None:
        """Put the cursor on the first CPU of a cell that a guest holds, or else on its first."""
        inside = [n for n, place in enumerate(self._places) if cell in (None, place.spot.cell)]
        self._put_cursor(min(inside, key=lambda n: not self._places[n].spot.guest, default=0))
        self.guest = self.selected.guest if self.selected else None

    def _put_cursor(self, index: int) -> None:
        self._cursor = index
        if self._places and (height := self.size.height):
            y, margin = self._places[index].y, min(3, (height - 1) // 2)
            top = max(y - height + 1 + margin, min(self.scroll_offset.y, y - margin))
            self.scroll_to(y=max(top, 0), animate=False, force=True, immediate=True)
        self.refresh()

    def content_lines(self, lines: range) -> list[Strip]:
        top, width = self.scroll_offset.y, self.scrollable_content_region.width
        cursor = self.selected if self.has_focus else None
        shown = self._lines[top + lines.start : top + lines.stop]
        texts = [Text.assemble(" ", line_text(line, self.guest, cursor)) for line in shown]
        texts += [Text(" ")] * (len(lines) - len(texts))
        return [to_strip(self, text, width) for text in texts]

    def _move_to(self, index: int, chosen: bool = False) -> None:
        if self._places:
            self._put_cursor(max(0, min(index, len(self._places) - 1)))
            self.guest = self._places[self._cursor].spot.guest
        self.post_message(self.Moved(chosen))

    def action_left(self) -> None:
        self._move_to(self._cursor - 1)

    def action_right(self) -> None:
        self._move_to(self._cursor + 1)

    def move_by(self, rows: int) -> None:
        here = self._places[self._cursor] if self._places else None
        ahead = [place for place in self._places if here and (place.y - here.y) * rows > 0]
        if not (here and ahead):
            self.scroll_to(y=self.scroll_offset.y + rows, animate=False, immediate=True)
            return
        # Where cells are side by side, the cursor stays in its own column of them.
        ahead = [place for place in ahead if place.x <= here.end] or ahead
        y = min(ahead, key=lambda place: abs(place.y - here.y - rows)).y
        nearest = min((p for p in ahead if p.y == y), key=lambda place: abs(place.x - here.x))
        self._move_to(self._places.index(nearest))

    def action_choose(self) -> None:
        self.post_message(self.Moved(chosen=True))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            for index, place in enumerate(self._places):
                if place.y == offset.y + self.scroll_offset.y and place.x <= offset.x < place.end:
                    self._move_to(index, event.chain == 2)
