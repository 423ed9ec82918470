"""The provider tree, with a column of bars for each class."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.message import Message

from stackview.engine import Gauge

from ...widgets.drawing import align_ends, fit_width
from ...widgets.row_list import RowList
from .display import FleetDisplay, row_label, row_notes
from .gauges import gauge_cell, overcommit, short_label

_NARROWEST, _WIDEST = 12, 38
# The width of the names, and each class with its width and that of its ratio.
_Columns = tuple[int, Sequence[tuple[str, int, int]]]


class ProviderTree(RowList[str]):
    class Resized(Message):
        """Its columns have moved."""

    def __init__(self, is_remote: bool) -> None:
        super().__init__(id="providers", classes=None, empty="Reading…")
        self.picture: FleetDisplay | None = None
        self.marked: frozenset[str] = frozenset()
        self._is_remote = is_remote
        self._first_class = 0
        self._laid_out: tuple[object, _Columns] | None = None

    def show(self, picture: FleetDisplay) -> None:
        self.picture, self._laid_out = picture, None
        self.empty_text = (
            "No provider matches."
            if picture.by_name
            else "There are no providers."
            + " `stackview cloud load FILE` loads a fleet." * (not self._is_remote)
        )
        self.set_rows(picture.names)

    def set_empty_text(self, words: str) -> None:
        if words != self.empty_text:
            self.empty_text = words
            self.refresh()

    @property
    def visible_names(self) -> Sequence[str]:
        top = self.scroll_offset.y
        return self.picture.names[top : top + self.size.height] if self.picture else ()

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def next_classes(self) -> None:
        """Turn to the classes that had no room, and from the last ones back to the first."""
        self._first_class += len(self._columns[1])
        if self.picture and self._first_class >= len(self.picture.classes):
            self._first_class = 0
        self.refresh()

    @property
    def classes_left_out(self) -> int:
        shown = self._columns[1]
        return len(self.picture.classes) - len(shown) if self.picture else 0

    @property
    def abbreviates(self) -> bool:
        """Whether a long name may have left only `?` of "cells unknown"."""
        width = self._columns[0]
        return bool(
            self.picture and self.picture.cells_unknown and self.picture.label_width + 4 > width
        )

    @property
    def _columns(self) -> _Columns:
        # It has no border, and its outer size is the quick one to ask for.
        view = (self.outer_size.width, self._first_class)
        if self._laid_out is None or self._laid_out[0] != view:
            self._laid_out = view, self._columns_in(self.outer_size.width - 2)
        return self._laid_out[1]

    def _columns_in(self, width: int) -> _Columns:
        if not self.picture:
            return width, ()
        label = min(max(self.picture.label_width + 4, 13), width * 2 // 5)
        classes = self.picture.classes[self._first_class :] or self.picture.classes
        ratios = [6 * bool(overcommit(self.picture.totals[cls])) for cls in classes]
        if self.picture.view.coverage.unread.get("inventories"):
            ratios = [6] * len(classes)
        while len(ratios) > 1 and label + sum(ratios) + _NARROWEST * len(ratios) > width:
            ratios.pop()
        each = min((width - label - sum(ratios)) // (len(ratios) or 1), _WIDEST)
        return label, [(cls, each + r, r) for cls, r in zip(classes, ratios, strict=False)]

    def _line(self, label: Text, note: Text, gauges: Mapping[str, Gauge]) -> Text:
        label_width, columns = self._columns
        if note:
            label = align_ends(label, note, label_width - 1)
        cells = (gauge_cell(cls, gauges.get(cls), *widths) for cls, *widths in columns)
        return Text.assemble(fit_width(label, label_width - 1), " ", *cells, no_wrap=True)

    def heading(self) -> list[Text]:
        """The names of the classes, and the whole fleet's totals."""
        if not (self.picture and self.picture.by_name):
            return []
        label_width, columns = self._columns
        names = [fit_width(Text(short_label(cls)), width - 1) + " " for cls, width, _ in columns]
        totals, unread = self.picture.totals, self.picture.view.coverage.unread
        if unread.get("inventories"):
            # The reserves and ratios of only some would add up to figures that mean nothing.
            totals = {cls: g._replace(total=g.capacity, reserved=0) for cls, g in totals.items()}
        label = "  so far" if unread.get("usage") else "  in all"
        return [
            Text.assemble(" " * label_width, *names, style="muted.bold", no_wrap=True),
            self._line(Text(label, "muted"), Text(), totals),
        ]

    def draw_row(self, key: str, width: int) -> Text:
        assert self.picture
        row = self.picture.by_name[key]
        mark = ("✱ ", "warn.bold") if key in self.marked else ("  ", "")
        if key in self.picture.folded and key not in self.marked:
            mark = ("▸ ", "muted")
        branch = (self.picture.branches.get(key, ""), "border")
        label = Text.assemble(mark, branch, (row_label(row), "" if row.depth else "bold"))
        note = row_notes(row, self.picture.view)
        if label.cell_len + len(note) + 2 > self._columns[0]:
            note = note.replace("cells unknown", "?").replace("disabled", "off")
            note = note.replace("not read yet", "…")
        return self._line(label, Text(note, "muted"), row.usage)

    def row_state(self, key: str) -> str:
        return key
