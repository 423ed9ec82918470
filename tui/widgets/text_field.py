"""The one-line input field that every form, dialog, filter and command uses."""

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Input

from .drawing import to_strip


class TextField(Input):
    """With the focus, a long value scrolls with the cursor. Without it, it is cut with `…`."""

    def on_mount(self) -> None:
        self.cursor_blink = False
        # The app's style sheet gives every widget a scrollbar, which would cover the only line.
        self.styles.scrollbar_size_horizontal = 0
        self.watch(self, "selection", self._show_cursor_soon, init=False)

    def on_resize(self) -> None:
        self._show_cursor_soon()

    def on_focus(self) -> None:
        self._show_cursor_soon()

    def _show_cursor_soon(self) -> None:
        # How far it can scroll is known only after the layout.
        if self.content_width > self.size.width or self.scroll_offset.x:
            self.call_after_refresh(self._show_cursor)

    def _show_cursor(self) -> None:
        at = self.cursor_position
        under = self._value.plain[at : at + 1]
        cursor = Region(self._position_to_cell(at), 0, max(cell_len(under), 1), 1)
        self.scroll_to_region(cursor, force=True, animate=False, immediate=True)

    def _position_to_cell(self, position: int) -> int:
        """A secret's dots take one cell each, however wide the characters that they hide."""
        return position if self.password else super()._position_to_cell(position)

    def render_line(self, y: int) -> Strip:
        if self.value and not self.has_focus:
            return to_strip(self, Text(self._value.plain), self.size.width)
        return super().render_line(y)
