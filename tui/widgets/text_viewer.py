"""A pane of read-only text, which wraps, scrolls and can be copied."""

from collections.abc import Callable, Iterable, Iterator

from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..actions import MOVES, shared
from .cached_border import CachedBorder
from .drawing import replace_unprintable, to_strip
from .movable import Movable

# Lines, or a function that draws them for a width.
Lines = Iterable[Text] | Callable[[int], Iterable[Text]]
_COPIED_WIDTH = 100


class LabelledLine(Text):
    """A line that wraps under its value, not under its label."""

    def __init__(self, label: Text, value: Text | str) -> None:
        super().__init__()
        self.append(label).append(value)
        self.indent = len(label)


class TextViewer(ScrollView, CachedBorder, Movable, can_focus=True, inherit_bindings=False):
    """Shows lines of styled text, wrapped to its width."""

    ACTIONS = (*MOVES, shared("copy", "Copy this text", footer=50))

    def __init__(
        self, lines: Lines = (), *, id: str | None = None, classes: str | None = "pane"
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._source = lines if callable(lines) else list(lines)
        self._wrapped: list[Text] = []
        self._layouts: dict[int, list[Text]] = {}

    @property
    def text(self) -> str:
        return "\n".join(line.plain.rstrip() for line in self._lines(_COPIED_WIDTH))

    def show(self, lines: Lines, *, from_top: bool = False) -> None:
        """Replace the text. The scroll position stays unless `from_top` is set."""
        source = lines if callable(lines) else list(lines)
        if source == self._source and not from_top:
            return
        self._source = source
        height, self._layouts = len(self._wrapped), {}
        self._lay_out()
        if from_top:
            self.action_first()
        resized = not height or height != len(self._wrapped)
        self.refresh(layout=self.styles.is_auto_height and resized)

    def _lines(self, width: int) -> Iterator[Text]:
        for text in self._source(width) if callable(self._source) else self._source:
            parts = text.split(allow_blank=True) if "\n" in text.plain else [text]
            yield from map(replace_unprintable, parts)

    def _wrapped_for(self, width: int) -> list[Text]:
        if width not in self._layouts:
            # A margin on the left, and room for the scrollbar on the right.
            room = max(width - 2, 8)
            parts = (part for line in self._lines(room) for part in self._wrap(line, room))
            self._layouts = {width: list(parts)}
        return self._layouts[width]

    def _lay_out(self) -> None:
        self._wrapped = self._wrapped_for(self.size.width) if self.size.width else []
        self.virtual_size = Size(0, len(self._wrapped))

    def _wrap(self, line: Text, room: int) -> Iterable[Text]:
        if line.cell_len <= room or line.no_wrap:
            return [line]
        blanks = len(line.plain) - len(line.plain.lstrip())
        indent = min(line.indent if isinstance(line, LabelledLine) else blanks, room * 2 // 3)
        whole = Text.assemble(line)
        parts = whole[indent:].wrap(self.app.console, room - indent, overflow="fold")
        for part in parts:
            part.rstrip()
        return [
            Text.assemble(" " * indent if n else whole[:indent], p) for n, p in enumerate(parts)
        ]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrapped_for(width)) if width else 0

    def on_resize(self) -> None:
        self._lay_out()
        self.refresh()

    def content_lines(self, lines: range) -> list[Strip]:
        top, width = self.scroll_offset.y, self.scrollable_content_region.width
        shown = self._wrapped[top + lines.start : top + lines.stop]
        strips = [to_strip(self, Text.assemble(" ", line), width) for line in shown]
        return strips + [to_strip(self, Text(" "), width)] * (len(lines) - len(strips))

    def move_by(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + rows, animate=False, immediate=True)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.text)
