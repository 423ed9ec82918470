"""The pane that holds an answer: some text, a table, and a note on the selected row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from typing import TYPE_CHECKING, cast

from rich.cells import cell_len
from rich.text import Text

from stackview.engine import FleetView, PlannedChange

from ...actions import Action, declare, key_hint
from ...host_names import HostNames
from ...render import place_column
from ...widgets.cached_border import Frame
from ...widgets.drawing import fit_width, set_title
from ...widgets.row_list import RowList
from ...widgets.text_field import TextField
from ...widgets.text_viewer import TextViewer
from ..page import Page
from .display import PlanSpan
from .fit_question import ALL_OPTIONS, choices_after

if TYPE_CHECKING:
    from stackview.engine import Batch, MovePlan

_WIDEST_COLUMN = 30


@dataclass(frozen=True, slots=True)
class AnswerRow:
    """One row of an answer's table. `note` is shown below the table while it is selected.

    Choosing it goes to its `resource` (a stack and a path), its `flavor` or its `provider`.
    """

    key: str
    cells: Sequence[str]
    note: str = ""
    tone: str = ""
    provider: str | None = None
    resource: tuple[str, str | None] | None = None
    flavor: str | None = None
    # The guest's letter on the host's map, which is drawn before the cells.
    mark: Text | None = None
    # The steps of a plan to draw on the bars while the row is selected.
    span: PlanSpan | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """The content of the answer pane: a title, some lines of text, and an optional table."""

    title: str
    lines: Sequence[Text] = ()
    heading: Sequence[str] = ()
    entries: Sequence[AnswerRow] = ()
    # What choosing a row does, such as "goes to the host".
    hint: str = ""
    # The change of usage to draw on the bars while this answer is shown.
    planned: PlannedChange | None = None
    # The plan that the rows step through, and its batches if it has any.
    plan: MovePlan | None = None
    batches: Sequence[Batch] = ()
    # Whether the plan leaves some guests on hosts that were to be emptied.
    is_partial: bool = False

    def shortened(self, names: HostNames) -> Answer:
        """Return the answer without the domain that all hosts share."""
        if not names.domain:
            return self
        entries = [
            replace(row, cells=[*map(names.shorten, row.cells)], note=names.shorten(row.note))
            for row in self.entries
        ]
        lines = [*map(names.shorten_styled, self.lines)]
        return replace(self, title=names.shorten(self.title), lines=lines, entries=entries)


def _cut(cell: str, width: int) -> Text:
    """Return a table's cell at exactly `width`. A path keeps its end, and a place its NUMA cell."""
    outer, slash, name = cell.rpartition("/")
    if slash and cell_len(cell) > width > cell_len(name) + 4:
        return fit_width(Text(outer), width - cell_len(name) - 1) + f"/{name}"
    return place_column(cell, width)


class QueryBox(TextField):
    """The text field for a flavor or a Placement query, which completes names."""

    ACTIONS = declare(
        "fit",
        Action(
            "complete",
            "tab",
            "complete",
            "Complete the name of a flavor, image or network",
            footer=1,
        ),
        Action("plan", "enter", "make room", "Find what to migrate or add", 2),
        Action("read", "down", "to answer", "Go to the answer, to scroll or copy it", footer=2),
    )
    view: FleetView | None = None
    on_plan: Callable[[], None]

    def action_complete(self) -> None:
        rest, _, word = self.value.rpartition(" ")
        names = choices_after(rest.rpartition(" ")[2], self.view) if self.view else []
        choices = ALL_OPTIONS if word.startswith("-") else names
        whole = commonprefix([name for name in choices if word in name])  # noqa: RUF071
        if word in whole:
            self.put(self.value.removesuffix(word) + whole)

    def action_plan(self) -> None:
        self.on_plan()

    def action_read(self) -> None:
        self.screen.focus_next()


class AnswerPane(Frame):
    """The pane that shows an `Answer`, below the query box when that is open."""

    # This repeats the page's `back` action, so that the footer shows it while a question is open.
    ACTIONS = tuple(replace(one, footer=1) for one in Page.ACTIONS if one.name == "back")

    def __init__(self) -> None:
        self.box = QueryBox(placeholder="a flavor, a count and a flavor, or a query", compact=True)
        self.box.display = False
        self.text = TextViewer(id="text", classes=None)
        self.rows = RowList(self._draw, id="entries", classes=None)
        self._heading = TextViewer(id="columns", classes=None)
        self._note = TextViewer(id="note", classes=None)
        self._status = TextViewer(id="status", classes="-blank")
        self._heading.can_focus = self._note.can_focus = self._status.can_focus = False
        parts = (self.box, self._status, self.text, self._heading, self.rows, self._note)
        super().__init__("answer", *parts)
        # Setting a class once the pane is mounted costs a pass over its styles.
        self.add_class("-brief")
        self.answer = Answer("")
        self._entries: dict[str, AnswerRow] = {}
        self._widths: list[int] = []
        self._has_marks = False

    @property
    def selected(self) -> AnswerRow | None:
        return self._entries.get(self.rows.selected or "")

    @property
    def as_text(self) -> str:
        """The answer as plain text for the clipboard, with tabs between the table's cells."""
        table = [self.answer.heading, *(entry.cells for entry in self.answer.entries)]
        return "\n".join([self.text.text, *map("\t".join, table if self._entries else ())])

    def show(self, answer: Answer) -> None:
        """Replace the answer. The scroll position and the cursor stay unless its title is new."""
        was, self.answer = self.answer, answer
        had_focus = self.screen.focused in (self.text, self.rows)
        self._entries = {entry.key: entry for entry in answer.entries}
        columns = zip(answer.heading, *(entry.cells for entry in answer.entries), strict=True)
        self._widths = [min(max(map(cell_len, cells)), _WIDEST_COLUMN) for cells in columns]
        self._has_marks = any(entry.mark for entry in answer.entries)
        self.set_class(not answer.entries, "-text-only")
        self.rows.can_focus = bool(answer.entries)
        self.text.show(answer.lines, from_top=answer.title != was.title)
        self._heading.show(lambda width: [self._line(answer.heading, width, "muted.bold")])
        self.rows.set_rows(list(self._entries))
        if answer.title != was.title:
            self.rows.action_first()
        if had_focus and (answer.title != was.title or not answer.entries):
            self.take_focus()
        self.on_row_list_highlighted()

    def show_status(self, line: Text | None) -> None:
        """Show a line above the answer, such as a search's progress, or with None hide it."""
        self._status.set_class(line is None, "-blank")
        self._status.show([line] if line else ())

    def can_back(self) -> bool:
        return self.screen.has_class("-asking")

    def action_back(self) -> None:
        cast(Page, self.screen).action_back()

    def take_focus(self) -> None:
        """Move the focus to the table, or to the text if there is no table."""
        self.screen.set_focus(self.rows if self._entries else self.text)

    def on_row_list_highlighted(self) -> None:
        entry, answer = self.selected, self.answer
        is_link = answer.hint and entry and (entry.resource or entry.flavor or entry.provider)
        set_title(self, answer.title, f"{key_hint('pane.choose')} {answer.hint}" * bool(is_link))
        self._note.set_class(not (entry and entry.note), "-blank")
        self._note.show([Text(entry.note, entry.tone or "muted")] if entry else ())

    def _line(self, cells: Sequence[str], width: int, tone: str, mark: Text | None = None) -> Text:
        line = Text(style=tone, no_wrap=True)
        if self._has_marks:
            line += Text.assemble(mark or " ", " ")
        for cell, room in zip(cells[:-1], self._widths, strict=False):
            line += _cut(cell, min(room, width * 2 // 5)) + "  "
        return line + "".join(cells[-1:])

    def _draw(self, key: str, _width: int) -> Text:
        entry = self._entries[key]
        return self._line(entry.cells, self.size.width - 2, entry.tone, entry.mark)
