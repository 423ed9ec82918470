"""Draws a dependency graph as a tree that can be folded and flipped, and marks related rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from rich.text import Text

from ..actions import Action, declare, no_match_text, shared
from ..render import column, short_names, short_type
from ..tree_layout import Dependencies, TreeLayout, container_path, container_paths
from ..wording import clean
from .drawing import align_ends, cell_width, fit_width
from .row_list import RowList

_STEP = 3
_ROOM_FOR_TYPES, _ROOM_FOR_SERVICES = 78, 110
_LONGEST_TYPE, _SHORTEST_NAME = 24, 3


@dataclass(frozen=True, slots=True)
class RowCells:
    """The parts of a tree's row: glyph, type, note, text at the right, and the name's style."""

    glyph: Text
    type: str
    note: Text
    right: Text = field(default_factory=Text)
    style: str = ""
    # What to show in place of a note that would be cut off, longest first.
    shorter_notes: tuple[Text, ...] = ()


class GraphTree(RowList[str]):
    """A tree of resources, keyed by path. A subclass defines `row_cells`."""

    TINTS_RELATED = True
    # Whether the selection's dependencies are marked even while another pane has the focus.
    ALWAYS_MARKS_RELATED = False
    ACTIONS = declare(
        "tree",
        Action("toggle_fold", "space", "fold", "Fold or unfold the selection", footer=46),
        shared("fold", "Fold, or go to the parent row"),
        shared("unfold", "Unfold"),
        Action("fold_all", "F", "fold all", "Fold or unfold all"),
        Action("flip", "f", "flip", "Turn the tree upside down", footer=47),
    )

    def __init__(self, id: str, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.tree_layout = TreeLayout({})
        self.flipped = False
        # What to say if every row is hidden by something other than the page's filter.
        self.no_match = ""
        self._folded: set[str] = set()
        self._row_filter: Callable[[str], bool] | None = None
        self._related_to: str | None = None
        self._related: tuple[set[str], set[str]] = (set(), set())
        self._widest_name = 0
        self._widest_type = {False: 0, True: 0}

    def row_cells(self, path: str) -> RowCells:
        raise NotImplementedError

    def set_graph(self, needs: Dependencies, types: Iterable[str], *, reset: bool = False) -> None:
        """Show a graph. `types` sizes the type column, and `reset` drops folds and cursor."""
        if reset:
            self._folded, self.keys, self.cursor = set(), (), 0
            self.scroll_to(y=0, animate=False, immediate=True)
        if reset or needs != self.tree_layout.needs:
            kinds = set(types)
            self._widest_type = {
                wide: max((len(short_type(kind, wide)) for kind in kinds), default=0)
                for wide in (False, True)
            }
            self._lay_out(needs)
        elif self._row_filter:
            self._list_rows()
        self.refresh()

    def filter_rows(self, row_filter: Callable[[str], bool] | None) -> None:
        """Show only the paths that pass the filter, as a flat list. None shows the tree again."""
        self._row_filter = row_filter
        self._list_rows()

    @property
    def has_no_match(self) -> bool:
        """Whether a filter hides every row."""
        return bool(self._row_filter and self.tree_layout.order and not self.keys)

    def describe_emptiness(self) -> str:
        return (self.no_match or no_match_text()) if self.has_no_match else self.empty_text

    def reveal(self, path: str) -> bool:
        """Select a path, unfolding whatever hides it. Return False if it has no row."""
        if path in self.tree_layout.needs:
            self._folded -= {one for one in self._folded if self.tree_layout.hides(one, path)}
            self._list_rows()
        return self.select(path)

    def _lay_out(self, needs: Dependencies) -> None:
        self.tree_layout, self._related_to = self._layout_of(needs), None
        self._list_rows()

    def _layout_of(self, needs: Dependencies) -> TreeLayout:
        return TreeLayout(needs, self.flipped)

    def _list_rows(self) -> None:
        layout = self.tree_layout
        if self._row_filter:
            rows = list(filter(self._row_filter, layout.order))
            self._widest_name = max(map(cell_width, rows), default=0)
        else:
            rows = layout.visible_rows(self._folded)
            widths = (layout.depth[path] * _STEP + cell_width(path) for path in layout.order)
            self._widest_name = max(widths, default=0)
        self.set_rows(rows)

    def draw_row(self, key: str, width: int) -> Text:
        cells, (mark, mark_style) = self.row_cells(key), self._relation(key)
        room = min(self._widest_name + 3, max(width * 9 // 20, 28))
        outer, _, name = key.rpartition("/")
        if outer and not self._row_filter:
            outer = outer.rpartition("/")[2]
        label = Text.assemble(
            (f"{clean(outer)}/" if outer else "", "muted"),
            (clean(name), mark_style if mark_style and self.TINTS_RELATED else cells.style),
        )
        guide = "" if self._row_filter else self._guide(key, room - 3 - min(label.cell_len, 16))
        left = Text.assemble(guide, cells.glyph, " ", label)
        row = Text.assemble((f"{mark} ", mark_style), fit_width(left, room), " ")
        if width >= _ROOM_FOR_TYPES:
            wide = width >= _ROOM_FOR_SERVICES
            type_width = min(self._widest_type[wide], _LONGEST_TYPE)
            row += column(short_type(cells.type, wide), type_width, "muted").append("  ")
        if key in self._folded and not self._row_filter:
            row.append(f"▸ {self.tree_layout.count_foldable(key):,} folded  ", "accent")
        notes = (cells.note, *cells.shorter_notes)
        row += next((one for one in notes if row.cell_len + one.cell_len <= width), notes[-1])
        if not self._row_filter and (others := self.tree_layout.other_parents(key)):
            words = "  " * bool(cells.note) + ("also used by " if self.flipped else "also uses ")
            # A stump would say nothing, and the details have the whole list.
            if row.cell_len + len(words) + cells.right.cell_len + _SHORTEST_NAME < width:
                row.append(words + short_names(others), "muted")
        return align_ends(row, cells.right, width - 1) if cells.right else row

    def _guide(self, path: str, room: int) -> Text:
        """Return the tree lines before a row. If they exceed `room`, its depth is named."""
        layout, depth = self.tree_layout, self.tree_layout.depth[path]
        step = _STEP if self._widest_name <= max(self.size.width * 9 // 20, 28) - 3 else 2
        shown = depth if depth * step <= room else max((room - 9) // step, 1)
        parts = []
        for level in range(shown):
            last = path in layout.last_children
            if level:
                parts.append((" " if last else "│").ljust(step))
            else:
                parts.append(("└" if last else "├").ljust(step - 1, "─") + " ")
            path = layout.parent[path]
        label = f"depth {depth:<2} " if shown < depth else ""
        return Text.assemble((label, "muted"), ("".join(reversed(parts)), "border"))

    def _relation(self, path: str) -> tuple[str, str]:
        """Return the arrow and style for a row that the selection needs, or that needs it."""
        selected = self.selected
        if selected is None or not (self.has_focus or self.ALWAYS_MARKS_RELATED):
            return " ", ""
        if self._related_to != selected:
            self._related_to, self._related = selected, self.tree_layout.find_related(selected)
        needs, needed_by = self._related
        for within in (path, *container_paths(path)):
            if within in needs:
                return "↑", "needs"
            if within in needed_by:
                return "↓", "needed"
        return " ", ""

    def action_toggle_fold(self) -> None:
        if self.selected and self.tree_layout.count_foldable(self.selected):
            self._folded ^= {self.selected}
            self._list_rows()

    def action_fold(self) -> None:
        path = self.selected
        if path and path not in self._folded and self.tree_layout.count_foldable(path):
            self.action_toggle_fold()
        elif path:
            self.select(self.tree_layout.parent[path])

    def action_unfold(self) -> None:
        if self.selected in self._folded:
            self.action_toggle_fold()

    def action_fold_all(self) -> None:
        if self._folded:
            self._folded = set()
        elif self.selected:
            self.select(self.selected.partition("/")[0])
            self._folded = {container_path(path) for path in self.tree_layout.order} - {""}
        self._list_rows()

    def action_flip(self) -> None:
        self.flipped = not self.flipped
        self._folded &= self.tree_layout.members.keys()
        self._lay_out(self.tree_layout.needs)
        if self.selected:
            self.reveal(self.selected)
