"""The page that searches the whole project as the operator types."""

from itertools import accumulate
from typing import TYPE_CHECKING

from rich.text import Span, Text
from textual.app import ComposeResult

from .. import render
from ..actions import Action, declare
from ..project_wording import HIDDEN_HOSTS, owner_in_words
from ..widgets.drawing import set_title
from ..widgets.row_list import RowList
from ..widgets.text_field import TextField
from ..wording import clean
from .dialogs import Notice
from .page import BACK
from .project_page import ProjectPage

if TYPE_CHECKING:
    from stackview.engine import ProjectObject, ProjectSnapshot

_PLACEHOLDER = "an IP or MAC address, an id, a name, a host, an image or a flavor"
_KIND_WIDTH, _ROOM_FOR_IDS = 19, 130


def _cell(text: str, width: int) -> str:
    """Return a text padded or cut to a column's width, with the gap after it."""
    text = clean(text)
    if text.isascii():  # This is much quicker, and every key draws all the rows anew.
        return (text if len(text) <= width else f"{text[: width - 1]}…").ljust(width + 2)
    return f"{render.column(text, width).plain}  "


def _join_cells(*cells: tuple[str, str]) -> Text:
    """Join texts, each with its style. It is `Text.assemble` at a fraction of the cost."""
    starts = [0, *accumulate(len(text) for text, _ in cells)]
    spans = [
        Span(starts[n], starts[n + 1], style)
        for n, (text, style) in enumerate(cells)
        if text and style
    ]
    return Text("".join(text for text, _ in cells), spans=spans)


class SearchPage(ProjectPage):
    """Lists the objects that match the typed text. Enter goes to the resource that owns one."""

    AUTO_FOCUS = "Input"
    DEFAULT_CSS = """
    SearchPage Input, SearchPage Input:focus { padding: 0 2; background: $surface; }
    SearchPage #matches { height: 1fr; }
    """
    ACTIONS = declare(
        "search",
        Action("open", "enter", "go there", "Go to the resource that owns the match", footer=1),
        Action("down", "down tab", "next", "Next match"),
        Action("up", "up shift+tab", "previous", "Previous match"),
        Action("next_page", "pagedown", "page down", "Next page of matches"),
        Action("previous_page", "pageup", "page up", "Previous page of matches"),
        BACK,
    )

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self._input = TextField(text, placeholder=_PLACEHOLDER, compact=True, select_on_focus=False)
        self._rows: RowList[ProjectObject] = RowList(self._draw, id="matches")
        self._rows.can_focus = False
        # Painting a scrollbar anew for each key would cost more than the search does.
        self._rows.styles.scrollbar_size_vertical = 0
        self._searched: tuple[str, object] = "", None
        self.action_down, self.action_up = self._rows.action_down, self._rows.action_up
        self.action_next_page = self._rows.action_next_page
        self.action_previous_page = self._rows.action_previous_page
        set_title(self._rows, "Find")

    def compose_body(self) -> ComposeResult:
        yield from (self._input, self._rows, self.notes)

    def show_snapshot(self, snapshot: "ProjectSnapshot") -> None:
        was = self._rows.selected
        self._search()
        if was:  # The project was read again, and the cursor stays on its object.
            same = (one for one in self._rows.keys if (one.kind, one.id) == (was.kind, was.id))
            self._rows.select(next(same, was))

    def on_input_changed(self) -> None:
        self._search()

    def _search(self) -> None:
        text, snapshot = self._input.value.strip(), self.snapshot
        if snapshot is None or self._searched == (text, snapshot):
            return
        self._searched, found = (text, snapshot), snapshot.find(text, unfinished=True)
        if not text:
            self._rows.empty_text = "Type to search every stack, and all that no stack owns."
        elif snapshot.unread:
            self._rows.empty_text = "No match among what could be read. Try fewer letters."
        else:
            hosts = f"; {HIDDEN_HOSTS}" * snapshot.hides_hosts
            self._rows.empty_text = f"No match{hosts}. Try fewer letters."
        self._rows.keys = ()
        self._rows.set_rows(found)
        self._rows.action_first()
        set_title(self._rows, Text.assemble("Find", (f" {len(found):,}" * bool(text), "muted")))

    def _draw(self, item: "ProjectObject", width: int) -> Text:
        assert self.snapshot
        label, value = self.snapshot.matched_by(item, self._searched[0])
        if label in ("name", "resource") or (label == "id" and width >= _ROOM_FOR_IDS):
            label, value = "", next(iter(item.addresses), "")
        room = min((width - _KIND_WIDTH) * 3 // 10, 34)
        kind_room = _KIND_WIDTH if width >= 100 else 10
        return _join_cells(
            (_cell(owner_in_words(item), room), "" if item.owner else "muted"),
            (_cell(item.kind, kind_room), "muted"),
            (
                _cell(item.name or item.id * (width < _ROOM_FOR_IDS), room),
                "" if item.name else "muted",
            ),
            (_cell(item.id, 36) if width >= _ROOM_FOR_IDS else "", "muted"),
            (f"{label} " * (label not in ("", "address")), "muted"),
            (clean(value), "accent"),
        )

    def on_row_list_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        self._search()
        if (item := self._rows.selected) and item.owner:
            self.go_to(item.owner.address, item.owner.resource)
        elif item:
            fields = [("id", item.id), ("address", ", ".join(item.addresses)), *item.details]
            lines = [line for pair in fields for line in render.field_lines(*pair)]
            is_sure = self.snapshot and not self.snapshot.owners_unread
            note = "No stack owns it." if is_sure else "No stack that could be read owns it."
            Notice(clean(f"{item.kind} {item.name}"), [*lines, Text(), Text(note, "muted")]).open()
