"""The provider tree, with a column of usage bars for each resource class."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.message import Message

from stackview.engine import Gauge

from ...widgets.drawing import align_ends, fit_width
from ...widgets.row_list import RowList
from .display import FleetDisplay, row_label, row_notes
from .gauges import gauge_cell, overcommit, short_label

_NARROWEST, _WIDEST = 12, 38
_ABBREVIATIONS = {"cells unknown": "?", "disabled": "off", "not read yet": "…"}
# The width of the names' column, and for each class its column's width and its ratio's width.
_Columns = tuple[int, Sequence[tuple[str, int, int]]]


class ProviderTree(RowList[str]):
    """The list of providers, keyed by name, which shows as many classes as have room."""

    class Resized(Message):
        """Posted when the tree's size has changed, so that its heading can be drawn again."""

    def __init__(self, is_remote: bool) -> None:
        super().__init__(id="providers", classes=None, empty="Reading…")
        self._fleet: FleetDisplay | None = None
        self.marked: frozenset[str] = frozenset()
        self._is_remote = is_remote
        self._first_class = 0
        self._cached_columns: tuple[object, _Columns] | None = None

    def show(self, fleet: FleetDisplay) -> None:
        self._fleet, self._cached_columns = fleet, None
        hint = "" if self._is_remote else " `stackview cloud load FILE` loads a fleet."
        self.empty_text = (
            "No provider matches." if fleet.by_name else f"There are no providers.{hint}"
        )
        self.set_rows(fleet.names)

    def set_empty_text(self, words: str) -> None:
        if words != self.empty_text:
            self.empty_text = words
            self.refresh()

    @property
    def visible_names(self) -> Sequence[str]:
        """The names of the providers that are scrolled into view."""
        top = self.scroll_offset.y
        return self._fleet.names[top : top + self.size.height] if self._fleet else ()

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def next_classes(self) -> None:
        """Show the next classes that had no room, or the first ones again after the last."""
        self._first_class += len(self._columns[1])
        if self._fleet and self._first_class >= len(self._fleet.classes):
            self._first_class = 0
        self.refresh()

    @property
    def classes_left_out(self) -> int:
        """The number of resource classes that are not shown at the moment."""
        return len(self._fleet.classes) - len(self._columns[1]) if self._fleet else 0

    @property
    def abbreviates(self) -> bool:
        """Whether "cells unknown" may have been shortened to `?` to make room for a long name."""
        fleet, width = self._fleet, self._columns[0]
        return bool(fleet and fleet.cells_unknown and fleet.label_width + 4 > width)

    @property
    def _columns(self) -> _Columns:
        # The tree has no border, and `outer_size` is quicker to ask for than `size`.
        view = (self.outer_size.width, self._first_class)
        if self._cached_columns is None or self._cached_columns[0] != view:
            self._cached_columns = view, self._columns_in(self.outer_size.width - 2)
        return self._cached_columns[1]

    def _columns_in(self, width: int) -> _Columns:
        if not self._fleet:
            return width, ()
        label = min(max(self._fleet.label_width + 4, 13), width * 2 // 5)
        classes = self._fleet.classes[self._first_class :] or self._fleet.classes
        ratios = [6 * bool(overcommit(self._fleet.totals[cls])) for cls in classes]
        if self._fleet.view.coverage.unread.get("inventories"):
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
        """Return the two lines above the tree: the classes' names, and the whole fleet's totals."""
        if not (self._fleet and self._fleet.by_name):
            return []
        label_width, columns = self._columns
        names = [fit_width(Text(short_label(cls)), width - 1) + " " for cls, width, _ in columns]
        totals, unread = self._fleet.totals, self._fleet.view.coverage.unread
        if unread.get("inventories"):
            # Reserves and ratios that were read for only some providers would add up to nonsense.
            totals = {cls: g._replace(total=g.capacity, reserved=0) for cls, g in totals.items()}
        label = "  so far" if unread.get("usage") else "  in all"
        return [
            Text.assemble(" " * label_width, *names, style="muted.bold", no_wrap=True),
            self._line(Text(label, "muted"), Text(), totals),
        ]

    def draw_row(self, key: str, width: int) -> Text:
        assert self._fleet
        row = self._fleet.by_name[key]
        mark = ("✱ ", "warn.bold") if key in self.marked else ("  ", "")
        if key in self._fleet.folded and key not in self.marked:
            mark = ("▸ ", "muted")
        branch = (self._fleet.branches.get(key, ""), "border")
        label = Text.assemble(mark, branch, (row_label(row), "" if row.depth else "bold"))
        note = row_notes(row, self._fleet.view)
        if label.cell_len + len(note) + 2 > self._columns[0]:
            note = row_notes(row, self._fleet.view, _ABBREVIATIONS)
        return self._line(label, Text(note, "muted"), row.usage)

    def row_state(self, key: str) -> str:
        return key
