"""Modal dialogs. Each stays until it is answered, and escape answers None."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from inspect import iscoroutine
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from ..actions import SHELL, Action, declare
from ..job_control import go_to_shell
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
    """The base of all dialogs: a title, a text, and a frame whose `tone` is accent, warn or bad."""

    ALLOW_SELECT = False
    ACTIONS = declare(
        "dialog", Action("close", "escape ctrl+c", "close", "Close", footer=ALWAYS_SHOWN), SHELL
    )

    def __init__(self, title: str, text: str | Lines = (), tone: str = "accent") -> None:
        super().__init__()
        self._title, self._tone = title, tone
        self.viewer = TextViewer([Text(text)] if isinstance(text, str) else text, classes=None)

    def compose(self) -> ComposeResult:
        yield from cast("Stackview", self.app).compose_guide()
        with Vertical(classes=f"frame -{self._tone}") as frame:
            set_title(frame, Text(self._title, f"{self._tone}.bold"))
            yield from self.compose_body()
            yield Footer()

    def compose_body(self) -> ComposeResult:
        yield self.viewer

    def on_screen_resume(self) -> None:
        cast("Stackview", self.app).check_key_conflicts(self)

    def on_resize(self) -> None:
        self.viewer.styles.max_height = max(3, self.size.height - 8)

    def open(self, then: Callable[[_Answer], object] = lambda _: None) -> None:
        """Show the dialog, and call `then` with the answer unless it is closed without one."""

        async def answered(answer: _Answer | None) -> None:
            if answer is not None and iscoroutine(result := then(answer)):
                await result

        self.app.push_screen(self, answered)

    def answer(self, answer: _Answer | None) -> None:
        if self.is_active:
            self.dismiss(answer)

    def action_close(self) -> None:
        self.answer(None)

    def action_shell(self) -> None:
        go_to_shell(cast("Stackview", self.app))


class Notice(Dialog[None]):
    """A dialog that only shows a text, such as an error."""

    ACTIONS = declare("dialog", Action("done", "enter q question_mark", "close", "Close a notice"))

    action_done = Dialog.action_close


class Confirm(Dialog[bool]):
    """A yes-or-no question. Yes answers True, and no answers None, as escape does."""

    ACTIONS = declare(
        "dialog",
        Action("yes", "y", "yes", "Answer yes", footer=1),
        Action("no", "n", "no", "Answer no", footer=2),
    )

    action_no = Dialog.action_close

    def action_yes(self) -> None:
        self.answer(True)


class Prompt(Dialog[str]):
    """A dialog that asks for a line of text. With `expected`, it accepts nothing else."""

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
        self._error = TextViewer(classes="fault")
        self.viewer.can_focus = self._error.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield from (self.viewer, self._input, self._error)

    def action_accept(self) -> None:
        typed = self._input.value.strip()
        if self._expected in (None, typed):
            self.answer(typed)
        else:
            self._error.show([Text(f"✖ That is not '{self._expected}'.", "bad")])


@dataclass(frozen=True, slots=True)
class Option(Generic[_Answer]):
    """One choice in a `Pick`: the value that it answers, its label, and a note beside that."""

    value: _Answer
    label: str
    note: str = ""


class Pick(Dialog[_Answer]):
    """A dialog for choosing one option from a list, which typing filters."""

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
        self._rows = RowList(self._draw_option, empty="No match. Try fewer letters.", classes=None)
        self.viewer.can_focus = self._rows.can_focus = False
        self.viewer.display = bool(text)

    def compose_body(self) -> ComposeResult:
        yield from (self.viewer, self._input, self._rows)

    def on_mount(self) -> None:
        self._rows.styles.height = max(1, min(len(self._options), self.app.size.height - 12))
        self._filter_options()

    def _draw_option(self, number: int, width: int) -> Text:
        option = self._options[number]
        return align_ends(Text(option.label), Text(f"{option.note} ", "muted"), width)

    def _matching(self) -> list[int]:
        words = self._input.value.lower().split()
        texts = (f"{option.label} {option.note}".lower() for option in self._options)
        return [n for n, text in enumerate(texts) if all(word in text for word in words)]

    def _filter_options(self) -> None:
        if (found := self._matching()) != self._rows.keys:
            self._rows.set_rows(found)
            self._rows.action_first()

    def on_input_changed(self) -> None:
        self._filter_options()

    def on_row_list_chosen(self) -> None:
        self.action_accept()

    def action_down(self) -> None:
        self._rows.action_down()

    def action_up(self) -> None:
        self._rows.action_up()

    def action_accept(self) -> None:
        self._filter_options()
        if self._rows.selected is not None:
            self.answer(self._options[self._rows.selected].value)
