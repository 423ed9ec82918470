"""Turns Rich text into lines and titles for the screen, with unprintable characters replaced."""

import re
from functools import lru_cache
from weakref import WeakKeyDictionary

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style, StyleType
from rich.text import Span, Text
from textual.color import Color
from textual.content import Content
from textual.filter import LineFilter
from textual.strip import Strip
from textual.widget import Widget

from ..ascii_mode import to_ascii

# Control characters, and those that reorder or break a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_titles: WeakKeyDictionary[Widget, tuple[Text | str, Text | str]] = WeakKeyDictionary()


def replace_unprintable(line: Text) -> Text:
    """Return the line with tabs and newlines as spaces, and other control characters as `�`."""
    if _UNPRINTABLE.search(line.plain):
        line = line.copy()
        line.plain = _UNPRINTABLE.sub(lambda m: " " if m[0] in "\t\n" else "�", line.plain)
    return line


def cell_width(name: str) -> int:
    """Return how many terminal cells a text takes. A Chinese character, for one, takes two."""
    return len(name) if name.isascii() else cell_len(name)


def fit_width(line: Text, width: int) -> Text:
    """Return the line at exactly `width` cells: padded, or cut with an ellipsis."""
    if width <= 0:
        return Text()
    line = replace_unprintable(line).copy()
    line.truncate(width, overflow="ellipsis", pad=True)
    return line


def align_ends(left: Text, right: Text, width: int) -> Text:
    """Return a line with one text at each end. The left one is cut if room is short."""
    return Text.assemble(fit_width(left, width - right.cell_len - 1), " ", right)


def to_strip(widget: Widget, line: Text, width: int, under: str | None = None) -> Strip:
    """Render a line for a widget at exactly `width` cells. `under` names a background style."""
    app, base = widget.app, widget.visual_style.rich_style
    return _cached_strip(
        app.console, app.theme, base, under, line.plain, line.style, (*line.spans,), width
    )


@lru_cache(maxsize=512)
def _cached_strip(
    console: Console,
    theme: str,
    base: Style,
    under: str | None,
    plain: str,
    style: StyleType,
    spans: tuple[Span, ...],
    width: int,
) -> Strip:
    """Render a line. `theme` is only part of the cache's key, as the styles depend on it."""
    base += console.get_style(under) if under else Style()
    # Rendering ignores a text's own style unless it has spans.
    line = Text.assemble(fit_width(Text(plain, style, spans=list(spans)), width))
    return Strip(Segment.apply_style(line.render(console), base)).adjust_cell_length(width, base)


def set_title(widget: Widget, title: Text | str, subtitle: Text | str = "") -> None:
    """Set a pane's border title and subtitle as plain text, which Textual would read as markup."""

    def content(text: Text | str) -> Content:
        return Content.from_rich_text(replace_unprintable(Text.assemble(text)), widget.app.console)

    # Setting a title repaints the whole pane.
    if _titles.get(widget) != (title, subtitle):
        _titles[widget] = (title, subtitle)
        widget.border_title = content(title)
        widget.border_subtitle = content(subtitle) if subtitle else None


def recolour_titles() -> None:
    """Set all titles again after a change of theme, since each keeps its old colours otherwise."""
    for widget in list(_titles):
        titles = _titles.pop(widget)
        if widget.is_attached:
            set_title(widget, *titles)


class AsciiFilter(LineFilter):
    """The line filter of ASCII mode.

    Textual applies it to every line, even borders and scrollbars.
    """

    def __init__(self, enabled: bool, encoding: str) -> None:
        super().__init__(enabled)
        self._encoding = encoding

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [one if one.text.isascii() else self._to_ascii(one) for one in segments]

    def _to_ascii(self, segment: Segment) -> Segment:
        text, style, _ = segment
        # Draw a scrollbar blank, since its block characters mean something else in a bar or a list.
        if style and "@mouse.down" in style.meta:
            return Segment(" " * len(text), style)
        return Segment(to_ascii(text, self._encoding), style)
