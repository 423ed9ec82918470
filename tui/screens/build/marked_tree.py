"""The template's graph, in which resources can be marked for an edit of several."""

from dataclasses import replace

from rich.text import Text

from ...widgets.graph_tree import RowCells
from .panes import TemplateTree


class MarkedTree(TemplateTree):
    """A `TemplateTree` that draws a dot in place of the glyph of each marked resource."""

    def __init__(self) -> None:
        super().__init__()
        self._marked: set[str] = set()

    def marked_paths(self) -> list[str]:
        return [path for path in self.tree_layout.order if path in self._marked]

    def toggle_mark(self, path: str) -> None:
        self._marked ^= {path}
        self.refresh()

    def clear_marks(self) -> None:
        self._marked.clear()
        self.refresh()

    def row_cells(self, path: str) -> RowCells:
        cells = super().row_cells(path)
        return replace(cells, glyph=Text("●", "accent.bold")) if path in self._marked else cells
