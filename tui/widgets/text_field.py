"""The one-line input field that every form, dialog, filter and command uses."""

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip

from ..textual_internals import PasswordAwareInput
from .drawing import to_strip


class TextField(PasswordAwareInput):
    """An input whose long value scrolls with the cursor, and is cut with `…` when not focused."""

    def on_mount(self) -> None:
        self.cursor_blink = False
        # The app's style sheet gives every widget a scrollbar, which would cover the only line.
        self.styles.scrollbar_size_horizontal = 0
        self.watch(self, "selection", self._show_cursor_soon, init=False)

    def put(self, text: str) -> None:
        """Replace the text, and put the cursor at its end."""
        self.value = text
        self.cursor_position = len(text)

    def _show_cursor_soon(self) -> None:
        # How far the field can scroll is known only after the layout.
        if self.content_width > self.size.width or self.scroll_offset.x:
            self.call_after_refresh(self._show_cursor)

    on_resize = on_focus = _show_cursor_soon

    def _show_cursor(self) -> None:
        at = self.cursor_position
        under = self._shown_text[at : at + 1]
        cursor = Region(self.cursor_cell(), 0, max(cell_len(under), 1), 1)
        self.scroll_to_region(cursor, force=True, animate=False, immediate=True)

    @property
    def _shown_text(self) -> str:
        return "•" * len(self.value) if self.password else self.value

    def render_line(self, y: int) -> Strip:
        if self.value and not self.has_focus:
            return to_strip(self, Text(self._shown_text), self.size.width)
        return super().render_line(y)
