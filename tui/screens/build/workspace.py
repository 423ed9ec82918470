"""The editor, the form, the graph and the list of problems, side by side."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.containers import Container, Horizontal, Vertical

from ...widgets.drawing import set_title
from ...widgets.row_list import RowList
from ...widgets.text_viewer import TextViewer
from ...wording import clean
from .completing import CompletingTextArea
from .editor import Editor
from .marked_tree import MarkedTree
from .panes import EditorProblem, ProblemList
from .resource_form import FormPane
from .verdict import VerdictPane


class Workspace(Container):
    """Holds Build's panes, and makes their cursors follow each other.

    `open_file` is called with a file and a line when the user chooses a row that stands for
    another file. `unzoom` is called before the focus is moved to the editor.
    """

    def __init__(
        self, open_file: Callable[[Path, int | None], None], unzoom: Callable[[], object]
    ) -> None:
        self.area, self.verdict = CompletingTextArea(), VerdictPane()
        self.editor, self.graph, self.problems = Editor(self.area), MarkedTree(), ProblemList()
        self.form, self._note = FormPane(), TextViewer(id="note", classes=None)
        self._note.can_focus = False
        beside = Vertical(self.graph, self.verdict, id="beside")
        panes = Horizontal(Vertical(self.form, self.editor), beside)
        super().__init__(panes, self.area.explanation, self._note, self.problems, id="body")
        self._open_file, self._unzoom = open_file, unzoom

    def show_form(self, shown: bool) -> None:
        """Show the form and focus it, or hide it. On a short screen it takes the editor's place."""
        self.form.display = shown
        self.set_class(shown, "-with-form")
        self._unzoom()
        self.screen.set_focus(self.form.rows if shown else self.editor)
        if shown:
            self.call_after_refresh(lambda: self.area.go_to(*self.area.cursor_location))

    def show_note(self, note: str) -> None:
        """Show a line or two below the panes, such as what an edit did. An empty one hides them."""
        self._note.display = bool(note)
        self._note.show([Text(clean(note), "muted")], from_top=True)

    def show_problems(self, found: list[EditorProblem]) -> None:
        """List the problems, and mark those of the open file at their lines."""
        self.problems.show(found)
        if not found and self.screen.focused is self.problems:
            self.show_form(False)
        self.problems.display = bool(found)
        set_title(self.problems, "Problems")
        self.area.set_marks({one.row: one.mark for one in reversed(found) if one.here})

    def follow_cursor(self, in_graph_too: bool = False) -> None:
        """Select the resource and the problem that are at the editor's cursor.

        A focused graph keeps its own selection, unless `in_graph_too` is set.
        """
        line, focused = self.area.row + 1, self.screen.focused
        path = self.graph.at_line(line)
        if path and path != self.graph.selected and (in_graph_too or focused is not self.graph):
            self.graph.reveal(path)
        here = (one for one in self.problems.found if one.here and one.problem.line == line)
        if focused is not self.problems and (problem := next(here, None)):
            self.problems.select((problem, 0))

    def on_text_area_selection_changed(self) -> None:
        self.follow_cursor()

    def _selected_location(self, rows: RowList[Any]) -> tuple[str | None, int | None]:
        """Return the other file that a pane's selected row stands for, if any, and its line."""
        if rows is self.graph and (path := self.graph.selected):
            return self.graph.part(path).template, self.graph.part(path).line
        if rows is self.problems and self.problems.selected:
            selected = self.problems.selected[0]
            return None if selected.here else selected.problem.file, selected.problem.line
        return None, None

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        file, line = self._selected_location(event.rows)
        if event.rows is self.screen.focused and line and (event.rows is self.graph or not file):
            self.area.go_to(line - 1)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self.form.rows:
            return
        file, line = self._selected_location(event.rows)
        if file and Path(file).is_absolute():
            self._open_file(Path(file), None if event.rows is self.graph else line)
            return
        self.show_form(False)
        if line:
            self.area.go_to(line - 1)
