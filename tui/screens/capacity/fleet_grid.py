"""The fleet grid, which shows how full every host is at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from stackview.engine import Tile

from ...actions import MOVES, shared
from ...host_names import HostNames
from ...widgets.cached_border import CachedBorder
from ...widgets.drawing import fit_width, to_strip
from ...widgets.movable import Movable
from ...wording import SHADE_LEGEND, clean, grid_glyph, usage_tone

_MOST_NAMED, _LONGEST_NAME, _MOST_CELLS = 48, 20, 8


def _mark(share: float | None, width: int) -> tuple[str, str]:
    tone = usage_tone(share) + ".badge" * (share > 1) if share else "border"
    return grid_glyph(share) * width, tone


def legend() -> Text:
    """Return the meaning of each mark, with the marks in their colours."""
    text = Text(SHADE_LEGEND)
    for share in (0.2, 0.5, 0.8, 1, 2):
        mark, tone = _mark(share, 1)
        text.highlight_words([mark], tone)
    return text


class FleetGrid(ScrollView, CachedBorder, Movable, can_focus=True, inherit_bindings=False):
    """A grid with a tile for each host. The more hosts there are, the less each tile shows."""

    ACTIONS = (
        shared("left", "Previous host"),
        shared("right", "Next host"),
        *MOVES,
        shared("choose", "Show this host in the tree"),
    )

    @dataclass
    class Moved(Message):
        """Posted when the user moves to a host. `chosen` is set for enter or a double click."""

        host: str
        chosen: bool = False

    def __init__(self) -> None:
        super().__init__(id="fleet-grid", classes="pane")
        self.marked: frozenset[str] = frozenset()
        self._tiles: Sequence[Tile] = ()
        self._names = HostNames()
        self._indexes: dict[str, int] = {}
        self._cursor: int | None = None
        self._name_width = self._cell_count = self._kept_height = 0
        self._is_filtered = False
        self._drawn: dict[object, Strip] = {}

    @property
    def selected(self) -> Tile | None:
        return None if self._cursor is None else self._tiles[self._cursor]

    @property
    def _tile_width(self) -> int:
        return self._name_width + 2 * self._cell_count + 2 if self._cell_count else 1

    def _per_line(self, width: int | None = None) -> int:
        return max(((width or self.size.width) - 2) // self._tile_width, 1)

    def show(self, tiles: Sequence[Tile], names: HostNames, is_filtered: bool) -> None:
        """Replace the tiles.

        If `is_filtered` the grid does not shrink, so that it stays put while a filter is typed.
        """
        if tiles == self._tiles:
            return
        was, height = self.selected, self.virtual_size.height
        self._kept_height = (self._kept_height or height) * is_filtered
        self._is_filtered = is_filtered
        self._tiles, self._names = tiles, names
        self._indexes = {tile.host: index for index, tile in enumerate(tiles)}
        self._cursor = self._indexes.get(was.host) if was else None
        self._name_width = self._cell_count = 0
        if tiles and tiles[0].cells is not None:
            self._cell_count = min(max(len(tile.cells or ()) or 1 for tile in tiles), _MOST_CELLS)
        if 0 < len(tiles) <= _MOST_NAMED:
            longest = max(len(names.shorten(tile.host)) for tile in tiles)
            self._name_width = min(longest, _LONGEST_NAME) + 1
        self.on_resize()
        self.refresh(layout=height != self.virtual_size.height)

    def redraw(self) -> None:
        """Drop the cached lines and repaint, as is needed after `marked` has changed."""
        self._drawn.clear()
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(-(-len(self._tiles) // self._per_line(width)), self._kept_height, 1)

    def on_resize(self) -> None:
        if self.size.width:
            self.virtual_size = Size(0, -(-len(self._tiles) // self._per_line()))
            self._show_cursor()
        self.redraw()

    def select(self, host: str | None) -> None:
        """Put the cursor on a host, or on none, without posting `Moved`."""
        if (index := self._indexes.get(host or "")) != self._cursor:
            was, self._cursor = self._cursor, index
            self._show_cursor()
            for changed in {was, index} - {None}:
                self.refresh_line((changed or 0) // self._per_line())

    def _show_cursor(self) -> None:
        if self._cursor is not None and self.size.height:
            line = self._cursor // self._per_line()
            top = max(line - self.size.height + 1, min(self.scroll_offset.y, line))
            self.scroll_to(y=top, animate=False, force=True, immediate=True)

    def content_lines(self, lines: range) -> list[Strip]:
        per_line, width = self._per_line(), self.scrollable_content_region.width
        return [
            self._line_from((self.scroll_offset.y + y) * per_line, per_line, width) for y in lines
        ]

    def _line_from(self, start: int, per_line: int, width: int) -> Strip:
        """Draw the line of tiles that begins at index `start`.

        Lines without the cursor are cached.
        """
        indexes = range(start, min(start + per_line, len(self._tiles)))
        key = (start, width, self._cursor if self._cursor in indexes else None)
        if key not in self._drawn:
            parts = [part for index in indexes for part in self._parts(index)]
            runs = groupby(parts, lambda part: part[1])
            line = Text.assemble(" ", *(("".join(p[0] for p in run), t) for t, run in runs))
            if not (self._tiles or start):
                line = Text(
                    " No host matches." if self._is_filtered else " There are no hosts.", "muted"
                )
            if key[-1] is not None:
                return to_strip(self, line, width)
            self._drawn[key] = to_strip(self, line, width)
        return self._drawn[key]

    def _parts(self, index: int) -> list[tuple[str, str]]:
        """Return the text and style of each part of one tile."""
        tile = self._tiles[index]
        here, marked = index == self._cursor, tile.host in self.marked
        if not self._cell_count:
            if here or marked:
                return [("◆" if here else "✱", "accent.badge" if here else "warn.bold")]
            return [_mark(tile.share, 1)]
        shares = tile.cells if tile.cells and len(tile.cells) <= self._cell_count else ()
        if not any(share is not None for share in shares):
            shares = (tile.share,) * self._cell_count
        shares += (None,) * (self._cell_count - len(shares))
        name = clean(self._names.shorten(tile.host))
        name = fit_width(Text(name), self._name_width - 1).plain + " "
        return [
            ("✱", "warn.bold") if marked else ("[" if here else " ", "accent.bold"),
            (name if self._name_width else "", "accent.bold" if here else "muted"),
            *(_mark(share, 2) for share in shares),
            ("]" if here else " ", "accent.bold"),
        ]

    def _move(self, by: int, chosen: bool = False) -> None:
        if self._tiles:
            index = max(0, min((self._cursor or 0) + by, len(self._tiles) - 1))
            self.select(self._tiles[index].host)
            self.post_message(self.Moved(self._tiles[index].host, chosen))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            column = (offset.x - 1) // self._tile_width
            index = (self.scroll_offset.y + offset.y) * self._per_line() + column
            if 0 <= column < self._per_line() and index < len(self._tiles):
                self._move(index - (self._cursor or 0), event.chain == 2)

    def action_left(self) -> None:
        self._move(-1)

    def action_right(self) -> None:
        self._move(1)

    def move_by(self, rows: int) -> None:
        self._move(rows * self._per_line())

    def action_choose(self) -> None:
        self._move(0, chosen=True)
