"""The pane that holds an answer: some text, a table, and a note on the selected row."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os.path import commonprefix
from typing import cast

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult

from ...actions import Action, declare, key_hint
from ...widgets.cached_border import Frame
from ...widgets.drawing import fit_width, set_title
from ...widgets.row_list import RowList
from ...widgets.text_field import TextField
from ...widgets.text_viewer import TextViewer
from ..page import Page
from .display import PlannedAmounts

_WIDEST_COLUMN = 30


@dataclass(frozen=True, slots=True)
class AnswerRow:
    """Enter leads to its `resource` (a stack and a path), its `flavor` or its `provider`."""

    key: str
    cells: Sequence[str]
    note: str = ""
    tone: str = ""
    provider: str | None = None
    resource: tuple[str, str | None] | None = None
    flavor: str | None = None


@dataclass(frozen=True, slots=True)
class AnswerContent:
    title: str
    lines: Sequence[Text] = ()
    heading: Sequence[str] = ()
    entries: Sequence[AnswerRow] = ()
    # What choosing an entry does, as in "goes to the host".
    hint: str = ""
    # What the answer would add to the bars, or take from them.
    planned: PlannedAmounts = field(default_factory=dict)


class QueryBox(TextField):
    ACTIONS = declare(
        "fit",
        Action("complete", "tab", "complete", "Complete the flavor's name", footer=1),
        Action("read", "enter down", "read", "Go to the answer, to scroll or copy it", footer=2),
    )
    flavors: Sequence[str] = ()

    def put(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    def action_complete(self) -> None:
        word = self.value.rpartition(" ")[2]
        whole = commonprefix([name for name in self.flavors if word in name])  # noqa: RUF071
        if word in whole:
            self.put(self.value.removesuffix(word) + whole)

    def action_read(self) -> None:
        self.screen.focus_next()


class AnswerPane(Frame):
    # The page's own way back, which the footer shows while a question is open.
    ACTIONS = tuple(replace(one, footer=3) for one in Page.ACTIONS if one.name == "back")

    def __init__(self) -> None:
        super().__init__("answer")
        self.box = QueryBox(placeholder="12 FLAVOR, or a Placement query", compact=True)
        self.box.display = False
        self.text = TextViewer(id="text", classes=None)
        self.rows = RowList(self._draw, id="entries", classes=None)
        self._heading, self._note = (
            TextViewer(id="columns", classes=None),
            TextViewer(id="note", classes=None),
        )
        self._heading.can_focus = self._note.can_focus = False
        self.sheet = AnswerContent("")
        self._entries: dict[str, AnswerRow] = {}
        self._widths: list[int] = []

    def compose(self) -> ComposeResult:
        yield from (self.box, self.text, self._heading, self.rows, self._note)

    @property
    def selected(self) -> AnswerRow | None:
        return self._entries.get(self.rows.selected or "")

    @property
    def as_text(self) -> str:
        table = [self.sheet.heading, *(entry.cells for entry in self.sheet.entries)]
        return "\n".join([self.text.text, *map("\t".join, table if self._entries else ())])

    def show(self, sheet: AnswerContent) -> None:
        was, self.sheet = self.sheet, sheet
        inside = self.screen.focused in (self.text, self.rows)
        self._entries = {entry.key: entry for entry in sheet.entries}
        columns = zip(sheet.heading, *(entry.cells for entry in sheet.entries), strict=True)
        self._widths = [min(max(map(cell_len, cells)), _WIDEST_COLUMN) for cells in columns]
        self.set_class(not sheet.entries, "-text-only")
        self.rows.can_focus = bool(sheet.entries)
        self.text.show(sheet.lines, from_top=sheet.title != was.title)
        self._heading.show(lambda width: [self._line(sheet.heading, width, "muted.bold")])
        self.rows.set_rows(list(self._entries))
        if sheet.title != was.title:
            self.rows.action_first()
        if inside and (sheet.title != was.title or not sheet.entries):
            self.enter()
        self.on_row_list_highlighted()

    def can_back(self) -> bool:
        return self.screen.has_class("-asking")

    def action_back(self) -> None:
        cast(Page, self.screen).action_back()

    def enter(self) -> None:
        self.screen.set_focus(self.rows if self._entries else self.text)

    def on_row_list_highlighted(self) -> None:
        entry, sheet = self.selected, self.sheet
        leads = sheet.hint and entry and (entry.resource or entry.flavor or entry.provider)
        set_title(self, sheet.title, f"{key_hint('pane.choose')} {sheet.hint}" if leads else "")
        self._note.set_class(not (entry and entry.note), "-blank")
        self._note.show([Text(entry.note, entry.tone or "muted")] if entry else ())

    def _line(self, cells: Sequence[str], width: int, tone: str) -> Text:
        line = Text(style=tone, no_wrap=True)
        for cell, room in zip(cells[:-1], self._widths, strict=False):
            line += fit_width(Text(cell), min(room, width * 2 // 5)) + "  "
        return line + "".join(cells[-1:])

    def _draw(self, key: str, _width: int) -> Text:
        entry = self._entries[key]
        return self._line(entry.cells, self.size.width - 2, entry.tone)
