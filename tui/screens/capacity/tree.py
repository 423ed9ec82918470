"""The provider tree, with a column of usage bars for each resource class."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.message import Message

from stackview.engine import Gauge

from ...actions import no_match_text
from ...widgets.drawing import align_ends, fit_width
from ...widgets.row_list import RowList
from .display import FleetDisplay, row_label, row_notes
from .gauges import Column, column_heading, free_amount, free_unit, gauge_cell, overcommit

_NARROWEST_BAR, _WIDEST_BAR = 4, 20
_CPUS = ("VCPU", "PCPU")
_ABBREVIATIONS = {"cells unknown": "?", "disabled": "off", "not read yet": "…"}
# The width of the names' column, and the columns of the classes.
_Columns = tuple[int, Sequence[Column]]


def _width_of_first(columns: Sequence[Column]) -> int:
    """Return the width of the columns of CPUs and memory."""
    return sum(one.width for one in columns if one.resource_class in (*_CPUS, "MEMORY_MB"))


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
        no_hosts = "This cloud has no hosts. :cloud NAME shows another cloud."
        if not self._is_remote:
            no_hosts += " In a shell, `stackview cloud load FILE` loads a fleet."
        self.empty_text = no_match_text() if fleet.by_name else no_hosts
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
    def classes_left_out(self) -> list[str]:
        """The resource classes that are not shown at the moment."""
        shown = {column.resource_class for column in self._columns[1]}
        return [cls for cls in self._fleet.classes if cls not in shown] if self._fleet else []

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
        columns = [self._narrowest_column(self._fleet, cls) for cls in classes]
        # The notes and then the CPUs' units give way, if they would push out the column of memory.
        # The last column needs only a part of its gap.
        least, width = min(label, self._fleet.name_width + 5), width + 1
        if least + _width_of_first(columns) > width:
            columns = [c._replace(unit=0) if c.resource_class in _CPUS else c for c in columns]
        label = max(least, min(label, width - _width_of_first(columns)))
        room = width - label
        while len(columns) > 1 and sum(one.width for one in columns) > room:
            columns.pop()
        spare = max(room - sum(one.width for one in columns), 0) // (len(columns) or 1)
        return label, [one._replace(bar=min(one.bar + spare, _WIDEST_BAR)) for one in columns]

    @staticmethod
    def _narrowest_column(fleet: FleetDisplay, cls: str) -> Column:
        total, ratio = fleet.totals[cls], overcommit(fleet.totals[cls])
        ratio_width = max(len(ratio) + bool(ratio), fleet.ratio_widths[cls])
        if fleet.view.coverage.unread.get("inventories"):
            ratio_width = 6
        # The width follows the capacity, so that the columns stay put while allocations change.
        most = free_amount(cls, total._replace(free=total.capacity, planned=0))
        free_width = max(len(most), 3 * (cls == "MEMORY_MB")) + 1
        unit = free_unit(cls)
        # Beside a column of cores, that of VCPU has no room to repeat its heading.
        unit *= not (cls == "VCPU" and "PCPU" in fleet.classes)
        return Column(cls, _NARROWEST_BAR, ratio_width, free_width, len(unit))

    def _line(self, label: Text, note: Text, gauges: Mapping[str, Gauge]) -> Text:
        label_width, columns = self._columns
        if note:
            label = align_ends(label, note, label_width - 1)
        cells = (gauge_cell(one, gauges.get(one.resource_class)) for one in columns)
        line = Text.assemble(fit_width(label, label_width - 1), " ", *cells, no_wrap=True)
        line.rstrip()
        return line

    def heading(self) -> list[Text]:
        """Return the two lines above the tree: the classes' names, and the whole fleet's totals."""
        if not (self._fleet and self._fleet.by_name):
            return []
        label_width, columns = self._columns
        totals, unread = self._fleet.totals, self._fleet.view.coverage.unread
        if unread.get("inventories"):
            # Reserves and ratios that were read for only some providers would add up to nonsense.
            totals = {cls: g._replace(total=g.capacity, reserved=0) for cls, g in totals.items()}
        label = "  so far" if unread.get("usage") else "  all hosts"
        names = map(column_heading, columns)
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
        branch = (self._fleet.branch(row), "border")
        name = row_label(row, self._fleet.host_names)
        label = Text.assemble(mark, branch, (name, "" if row.depth else "bold"))
        note = row_notes(row, self._fleet.view)
        if label.cell_len + len(note) + 2 > self._columns[0]:
            note = row_notes(row, self._fleet.view, _ABBREVIATIONS)
        return self._line(label, Text(note, "muted"), row.usage)

    def row_state(self, key: str) -> str:
        return key
