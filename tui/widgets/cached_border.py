"""Caches the lines of bordered panes, since Textual redraws them all when any has changed."""

from typing import Self

from rich.segment import Segment
from textual.containers import Vertical
from textual.geometry import Region, Spacing
from textual.strip import Strip
from textual.widget import Widget

_BORDER_GUTTER = Spacing.all(1)


class CachedBorder(Widget):
    """A mixin that reuses the strips of unchanged lines, and with them Textual's work on each.

    A subclass defines `content_lines`. Put this class after the widget's main base, since Textual
    takes default CSS from the first base alone.
    """

    _painted: tuple[object, list[Strip]] | None = None
    _last_strips: dict[tuple[Segment, ...], Strip] | None = None

    def refresh(self, *regions: Region, **how: bool) -> Self:
        self._painted = None
        return super().refresh(*regions, **how)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painted = None

    def render_lines(self, crop: Region) -> list[Strip]:
        filters = self.get_line_filters()
        view = (crop, self.outer_size, self.scroll_offset, self.scrollbars_enabled, filters)
        if self._painted is None or self._painted[0] != view:
            self._painted = view, self._paint(crop)
        return self._painted[1]

    def render_line(self, y: int) -> Strip:
        return self.content_lines(range(y, y + 1))[0]

    def content_lines(self, lines: range) -> list[Strip]:
        """Return the strips for these lines of content, drawn together so that they share work."""
        raise NotImplementedError

    def _paint(self, crop: Region) -> list[Strip]:
        styles = self.styles
        if crop != self.outer_size.region or not self.size or any(styles.padding):
            return super().render_lines(crop)
        if any(styles.gutter) and styles.gutter != _BORDER_GUTTER:
            return super().render_lines(crop)
        width, height, blank = *self.size, self.visual_style.rich_style
        inside = [one.adjust_cell_length(width, blank) for one in self.content_lines(range(height))]
        if not any(styles.gutter):
            return self._filtered(inside)
        top, first = super().render_lines(Region(0, 0, crop.width, 2))
        bottom = super().render_lines(Region(0, crop.height - 1, crop.width, 1))
        left, *_, right = first
        lines = self._reuse_strips([(left, *line, right) for line in inside], crop.width)
        return [top, *self._filtered(lines), *bottom]

    def _reuse_strips(self, lines: list[tuple[Segment, ...]], width: int) -> list[Strip]:
        """Return strips for the lines, reusing the last frame's.

        Older ones would take much memory.
        """
        before, self._last_strips = self._last_strips or {}, {}
        return [
            self._last_strips.setdefault(one, before.get(one) or Strip(one, width)) for one in lines
        ]

    def _filtered(self, strips: list[Strip]) -> list[Strip]:
        background = self.background_colors[1]
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
        return strips


class Frame(Vertical, CachedBorder):
    """A bordered pane that holds other widgets."""

    def __init__(self, id: str, *children: Widget) -> None:
        super().__init__(*children, id=id, classes="pane")

    def content_lines(self, lines: range) -> list[Strip]:
        return [Strip.blank(self.size.width, self.visual_style.rich_style)] * len(lines)
