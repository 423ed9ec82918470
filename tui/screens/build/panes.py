"""The panes beside Build's editor: the template's graph and the list of its problems."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import wrap

from rich.text import Text

from stackview.engine import Problem, Sketch, SketchNode, counted

from ... import render
from ...actions import key_hint, shared
from ...widgets.drawing import set_title
from ...widgets.graph_tree import GraphTree, RowCells
from ...widgets.row_list import RowList
from ...wording import STATE_GLYPHS, clean

_ROOM_FOR_TYPES = 30


@dataclass(frozen=True, slots=True)
class EditorProblem:
    """An error or a warning that the check found, as the editor shows it."""

    problem: Problem
    is_error: bool
    # Whether the problem is in the open file, and not in one that it refers to.
    here: bool

    @property
    def row(self) -> int:
        return (self.problem.line or 1) - 1

    @property
    def tone(self) -> str:
        return "bad" if self.is_error else "warn"

    @property
    def glyph(self) -> Text:
        return Text(STATE_GLYPHS["failed"] if self.is_error else "!", self.tone)

    @property
    def mark(self) -> Text:
        return Text.assemble(self.glyph, (f" {clean(self.problem.message)}", self.tone))

    @property
    def place(self) -> str:
        file, line = self.problem.file, self.problem.line
        if self.here or not file:
            return str(line or "")
        return f"{clean(Path(file).name)}{f':{line}' if line else ''}"


def list_problems(sketch: Sketch, file: Path) -> list[EditorProblem]:
    """Return a sketch's errors and then its warnings, without duplicates.

    `file` is the open file.
    """
    return [
        EditorProblem(problem, is_error, problem.file == str(file))
        for problems, is_error in ((sketch.errors, True), (sketch.warnings, False))
        for problem in dict.fromkeys(problems)
    ]


def summarize_problems(found: Sequence[EditorProblem]) -> Text:
    errors = sum(item.is_error for item in found)
    words = Text(f"{STATE_GLYPHS['complete']} valid", "ok")
    if errors:
        words = Text(f"{STATE_GLYPHS['failed']} {counted(errors, 'error')}", "bad")
    if warnings := len(found) - errors:
        return Text.assemble(words, (f"  ! {counted(warnings, 'warning')}", "warn"))
    return words


class ProblemList(RowList[tuple[EditorProblem, int]]):
    """The list of problems. A long message takes several rows, keyed by problem and row number."""

    ACTIONS = (
        replace(shared("choose", "Go to its line, also in another file", 1), label="go there"),
        shared("copy", "Copy the problems", footer=50),
    )

    def __init__(self) -> None:
        super().__init__(id="problems")
        self.found: Sequence[EditorProblem] = ()
        self._parts: dict[EditorProblem, list[str]] = {}
        self._widest = 0

    def show(self, found: Sequence[EditorProblem]) -> None:
        self.found = found
        self._widest = max((len(item.place) for item in found), default=0)
        room = max((self.size.width or 80) - self._widest - 6, 20)
        self._parts = {one: wrap(clean(one.problem.message), room) or [""] for one in found}
        self.set_rows([(one, n) for one in found for n in range(len(self._parts[one]))])

    def on_resize(self) -> None:
        self.show(self.found)

    def draw_row(self, key: tuple[EditorProblem, int], width: int) -> Text:
        item, number = key
        parts = self._parts[item]
        start = Text.assemble(item.glyph, (f" {item.place:>{self._widest}}  ", "muted"))
        row = Text.assemble(" " * start.cell_len if number else start, parts[number])
        path = Text(f"  {clean(item.problem.path or '')}", "muted")
        fits = number == len(parts) - 1 and row.cell_len + path.cell_len <= width
        return row + path if fits else row

    def action_copy(self) -> None:
        self.app.copy_to_clipboard("\n".join(clean(item.problem) for item in self.found))


class TemplateTree(GraphTree):
    """The graph of the text being edited. While the text is too broken, the last graph stays."""

    ALWAYS_MARKS_RELATED = True
    ACTIONS = (replace(shared("choose", "Go to its text, or its own file", 1), label="go there"),)

    def __init__(self) -> None:
        super().__init__("graph", "pane")
        self._sketch = Sketch([], [])
        self._problems: dict[str | None, EditorProblem] = {}
        self._starts: list[tuple[int, str]] = []

    def clear(self) -> None:
        self._sketch, self._starts, self.empty_text = Sketch([], []), [], ""
        self.set_graph({}, (), reset=True)
        set_title(self, "Graph")

    def show(self, sketch: Sketch, found: Sequence[EditorProblem], noun: str) -> None:
        """Draw a sketch and mark its resources' problems. `noun` is `resource` or `task`."""
        if sketch.parts is not None:
            self._sketch = sketch
            parts = sketch.parts
            self._starts = sorted((p.line, path) for path, p in parts.items() if p.line)
            self.set_graph({path: part.requires for path, part in parts.items()}, ())
        self._problems = {self._resource_of(one): one for one in reversed(found) if one.here}
        drawn = self._sketch.parts is not None
        how = "build.add" if noun == "resource" else "editor.type"
        waiting = "The graph appears once the errors are fixed." if sketch.errors else ""
        self.empty_text = f"No {noun}s yet. {key_hint(how)} adds one." if drawn else waiting
        stale = Text("out of date" if drawn and sketch.parts is None else "", "warn")
        set_title(self, counted(len(self.tree_layout.order), noun) if drawn else "Graph", stale)
        self.refresh()

    def _resource_of(self, item: EditorProblem) -> str | None:
        section = (item.problem.path or "").partition(".")[0].lower()
        inside = section in ("resources", "tasks") and item.problem.line
        return self.at_line(item.problem.line or 0) if inside else None

    def at_line(self, line: int) -> str | None:
        """Return the path of the last resource that starts at or above a line."""
        place = bisect_right(self._starts, line, key=lambda start: start[0])
        return self._starts[place - 1][1] if place else None

    def part(self, path: str) -> SketchNode:
        return (self._sketch.parts or {})[path]

    def draw_row(self, key: str, width: int) -> Text:
        row = super().draw_row(key, width)
        # With no room for the types, an ellipsis on every row would say nothing.
        name = clean(key.rpartition("/")[2])
        end = row.plain.find(f" {name} ", 2) + len(name) + 1
        return row[:end] if width < _ROOM_FOR_TYPES and end > len(name) else row

    def row_cells(self, path: str) -> RowCells:
        problem = self._problems.get(path)
        glyph = problem.glyph if problem else Text(STATE_GLYPHS["waiting"], "muted")
        # The pane is too narrow for the tree's own column of types.
        return RowCells(glyph, "", Text(render.short_type(self.part(path).type, False), "muted"))
