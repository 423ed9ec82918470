"""Dialogs. Each stays until it is answered, and escape answers None."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from ..actions import Action, declare
from ..widgets.drawing import align_ends, set_title
from ..widgets.header_footer import ALWAYS_SHOWN, Footer
from ..widgets.row_list import RowList
from ..widgets.text_field import TextField
from ..widgets.text_viewer import Lines, TextViewer

if TYPE_CHECKING:
    from ..app import Stackview

_Answer = TypeVar("_Answer")
(_ACCEPT,) = declare(
    "dialog", Action("accept", "enter", "confirm", "Take what is typed or selected", footer=1)
)


class Dialog(ModalScreen[_Answer | None]):
    """`tone` colours its frame: `accent`, `warn` or `bad`."""

    ALLOW_SELECT = False
    ACTIONS = declare(
        "dialog", Action("close", "escape ctrl+c", "close", "Close", footer=ALWAYS_SHOWN)
    )

    def __init__(self, title: str, text: str | Lines = (), tone: str = "accent") -> None:
        super().__init__()
        self._title, self._tone = title, tone
        self.paper = TextViewer([Text(text)] if isinstance(text, str) else text, classes=None)

    def compose(self) -> ComposeResult:
        with Vertical(classes=f"frame -{self._tone}") as frame:
            set_title(frame, Text(self._title, f"{self._tone}.bold"))
            yield from self.compose_body()
            yield Footer()

    def compose_body(self) -> ComposeResult:
        yield self.paper

    def on_screen_resume(self) -> None:
        cast("Stackview", self.app).check_key_conflicts(self)

    def on_resize(self) -> None:
        self.paper.styles.max_height = max(3, self.size.height - 8)

    def answer(self, answer: _Answer | None) -> None:
        if self.is_active:
            self.dismiss(answer)

    def action_close(self) -> None:
        self.answer(None)


class Notice(Dialog[None]):
    """Something to read, such as an error."""

    ACTIONS = declare("dialog", Action("done", "enter q question_mark", "close", "Close a notice"))

    def action_done(self) -> None:
        self.action_close()


class Confirm(Dialog[bool]):
    ACTIONS = declare(
        "dialog",
        Action("yes", "y", "yes", "Answer yes", footer=1),
        Action("no", "n", "no", "Answer no", footer=2),
    )

    def action_no(self) -> None:
        self.action_close()

    def action_yes(self) -> None:
        self.answer(True)


class Prompt(Dialog[str]):
    """Asks for a line of text. With `expected`, nothing else is accepted."""

    AUTO_FOCUS = "Input"
    ACTIONS = (_ACCEPT,)

    def __init__(
        self,
        title: str,
        text: str | Lines,
        tone: str = "accent",
        *,
        value: str = "",
        expected: str | None = None,
    ) -> None:
        super().__init__(title, text, tone)
        self._expected = expected
        self._input = TextField(value, placeholder="type here", compact=True)
        self._fault = TextViewer(classes="fault")
        self.paper.can_focus = self._fault.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield from (self.paper, self._input, self._fault)

    def action_accept(self) -> None:
        typed = self._input.value.strip()
        if self._expected in (None, typed):
            self.answer(typed)
        else:
            self._fault.show([Text(f"✖ That is not '{self._expected}'.", "bad")])


@dataclass(frozen=True, slots=True)
class Option(Generic[_Answer]):
    value: _Answer
    label: str
    note: str = ""


class Pick(Dialog[_Answer]):
    """One of a list, which typing narrows."""

    AUTO_FOCUS = "Input"
    ACTIONS = declare(
        "dialog",
        Action("down", "down tab", "next", "Next choice"),
        Action("up", "up shift+tab", "previous", "Previous choice"),
        replace(_ACCEPT, label="choose"),
    )

    def __init__(
        self, title: str, options: Sequence[Option[_Answer]], text: str = "", tone: str = "accent"
    ) -> None:
        super().__init__(title, text, tone)
        self._options = options
        self._input = TextField(placeholder="type to search", compact=True)
        self._rows = RowList(self._draw_option, empty="Nothing matches.", classes=None)
        self.paper.can_focus = self._rows.can_focus = False
        self.paper.display = bool(text)

    def compose_body(self) -> ComposeResult:
        yield from (self.paper, self._input, self._rows)

    def on_mount(self) -> None:
        self._rows.styles.height = max(1, min(len(self._options), self.app.size.height - 12))
        self._narrow()

    def _draw_option(self, number: int, width: int) -> Text:
        option = self._options[number]
        return align_ends(Text(option.label), Text(f"{option.note} ", "muted"), width)

    def _narrow(self) -> None:
        words = self._input.value.lower().split()
        texts = (f"{option.label} {option.note}".lower() for option in self._options)
        found = [n for n, text in enumerate(texts) if all(word in text for word in words)]
        if found != self._rows.keys:
            self._rows.set_rows(found)
            self._rows.action_first()

    def on_input_changed(self) -> None:
        self._narrow()

    def on_row_list_chosen(self) -> None:
        self.action_accept()

    def action_down(self) -> None:
        self._rows.action_down()

    def action_up(self) -> None:
        self._rows.action_up()

    def action_accept(self) -> None:
        self._narrow()
        if self._rows.selected is not None:
            self.answer(self._options[self._rows.selected].value)
