"""From Rich text to the screen. Everything drawn passes through here, and is made harmless."""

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
    if _UNPRINTABLE.search(line.plain):
        line = line.copy()
        line.plain = _UNPRINTABLE.sub(lambda m: " " if m[0] in "\t\n" else "�", line.plain)
    return line


def cell_width(name: str) -> int:
    """In cells, of which a Chinese letter takes two."""
    return len(name) if name.isascii() else cell_len(name)


def fit_width(line: Text, width: int) -> Text:
    """Exactly that wide: padded, or cut with an ellipsis."""
    if width <= 0:
        return Text()
    line = replace_unprintable(line).copy()
    line.truncate(width, overflow="ellipsis", pad=True)
    return line


def align_ends(left: Text, right: Text, width: int) -> Text:
    """One at each end of the line. The left one gives way."""
    return Text.assemble(fit_width(left, width - right.cell_len - 1), " ", right)


def to_strip(widget: Widget, line: Text, width: int, under: str | None = None) -> Strip:
    app, base = widget.app, widget.visual_style.rich_style
    return _strip(
        app.console, app.theme, base, under, line.plain, line.style, (*line.spans,), width
    )


@lru_cache(maxsize=512)
def _strip(
    console: Console,
    theme: str,
    base: Style,
    under: str | None,
    plain: str,
    style: StyleType,
    spans: tuple[Span, ...],
    width: int,
) -> Strip:
    """Most lines of a frame were in the last one. The console's styles depend on `theme`."""
    base += console.get_style(under) if under else Style()
    # Rendering ignores a text's own style unless it has spans.
    line = Text.assemble(fit_width(Text(plain, style, spans=list(spans)), width))
    return Strip(Segment.apply_style(line.render(console), base)).adjust_cell_length(width, base)


def set_title(widget: Widget, title: Text | str, subtitle: Text | str = "") -> None:
    """Textual would read a plain string as markup."""

    def content(text: Text | str) -> Content:
        return Content.from_rich_text(replace_unprintable(Text.assemble(text)), widget.app.console)

    # Setting a title repaints the whole pane.
    if _titles.get(widget) != (title, subtitle):
        _titles[widget] = (title, subtitle)
        widget.border_title = content(title)
        widget.border_subtitle = content(subtitle) if subtitle else None


def recolour_titles() -> None:
    """Unlike all else, a title keeps the colours of the theme that it was set in."""
    for widget in list(_titles):
        titles = _titles.pop(widget)
        if widget.is_attached:
            set_title(widget, *titles)


class AsciiFilter(LineFilter):
    """Textual passes every line of every widget through it, borders and scrollbars included."""

    def __init__(self, enabled: bool, encoding: str) -> None:
        super().__init__(enabled)
        self._encoding = encoding

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [one if one.text.isascii() else self._redrawn(one) for one in segments]

    def _redrawn(self, segment: Segment) -> Segment:
        text, style, _ = segment
        # A scrollbar's ends are the blocks that mean something else in a bar or a list.
        if style and "@mouse.down" in style.meta:
            return Segment(" " * len(text), style)
        return Segment(to_ascii(text, self._encoding), style)
