"""Moving about in Build: the cursor, the graph and the problems follow each other."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.text import Text

from ...actions import Action, declare
from ...widgets.row_list import RowList
from .file_sync import Keeping
from .panes import ProblemList, TemplateTree


class Moving(Keeping):
    ACTIONS = declare(
        "build",
        Action("next_problem", "right_square_bracket", "problem", "Go to the next problem", 5),
        Action("previous_problem", "left_square_bracket", "problem", "Go to the one before"),
        Action("next_match", "n", "next match", "Go to the next match of the search", 6),
        Action("previous_match", "N", "previous match", "Go to the match before"),
        Action("line", "", "line", "Go to a line", command="line", argument="NUMBER"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.graph, self.problems = TemplateTree(), ProblemList()
        self.search_note = Text()

    def follow(self, file: Path, line: int | None) -> None:
        """Open a file that this one leads to."""
        raise NotImplementedError

    def on_text_area_selection_changed(self) -> None:
        self.follow_cursor()

    def follow_cursor(self) -> None:
        line = self.area.row + 1
        path = self.graph.at_line(line)
        if path and path != self.graph.selected and self.focused is not self.graph:
            self.graph.reveal(path)
        here = (one for one in self.problems.found if one.here and one.problem.line == line)
        if self.focused is not self.problems and (finding := next(here, None)):
            self.problems.select((finding, 0))

    def _place_of_row(self, rows: RowList[Any]) -> tuple[str | None, int | None]:
        """The other file that the selected row stands for, if any, and its line."""
        if rows is self.graph and (path := self.graph.selected):
            return self.graph.template_of(path), self.graph.line_of(path)
        if rows is self.problems and self.problems.selected:
            finding = self.problems.selected[0]
            return None if finding.here else finding.problem.file, finding.problem.line
        return None, None

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        file, line = self._place_of_row(event.rows)
        if event.rows is self.focused and line and (event.rows is self.graph or not file):
            self.area.go_to(line - 1)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        file, line = self._place_of_row(event.rows)
        if file and Path(file).is_absolute():
            self.follow(Path(file), None if event.rows is self.graph else line)
            return
        self.unzoom()
        self.set_focus(self.editor)
        if line:
            self.area.go_to(line - 1)

    def _step(self, places: Iterable[tuple[int, int]], forward: bool, stay: bool = False) -> None:
        """To the nearest of these, going round at the end."""
        here, ordered = self.area.cursor_location, sorted(places, reverse=not forward)
        onward = (
            place for place in ordered if (stay if place == here else (place > here) == forward)
        )
        if ordered:
            self.area.go_to(*next(onward, ordered[0]))

    def can_next_problem(self) -> bool:
        return self.editing and bool(self.problems.found)

    can_previous_problem = can_next_problem

    def action_next_problem(self, forward: bool = True) -> None:
        rows = {(one.problem.line or 1) - 1 for one in self.problems.found if one.here}
        self._step(map(self.area.text_start, rows), forward)
        if not rows:
            self.set_focus(self.problems)

    def action_previous_problem(self) -> None:
        self.action_next_problem(forward=False)

    def filter_changed(self) -> None:
        self.area.set_search(self.filter_text)
        found = self.area.find_matches()
        self._step(found, forward=True, stay=True)
        self.search_note = Text(f"/{self.filter_text}" + ": no match" * (not found), "warn")

    def can_next_match(self) -> bool:
        return self.editing and bool(self.filter_text)

    can_previous_match = can_next_match

    def action_next_match(self) -> None:
        self._step(self.area.find_matches(), forward=True)

    def action_previous_match(self) -> None:
        self._step(self.area.find_matches(), forward=False)

    def can_line(self) -> bool:
        return self.editing

    def action_line(self, typed: str) -> None:
        if typed.isascii() and typed.isdigit() and len(typed) < 10:
            self.area.go_to(int(typed) - 1)
        else:
            self.shell.show_error("A line is named by its number.")
