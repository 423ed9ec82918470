"""The list of stacks, and the events of one."""

from collections.abc import Sequence

from rich.text import Text

from stackview.engine import Event, StackSummary

from .. import look
from ..actions import Action, declare
from ..feed import is_live
from ..wording import phase, safe
from .drawing import set_title, spread
from .rows import RowList

_WORDS = {"failed": "failed", "undone": "undone", "suspended": "suspended", "gone": "deleted"}


class StackList(RowList[str]):
    """Keyed by id, since a deleted stack's name may be used again."""

    def __init__(self) -> None:
        super().__init__(id="stacks", empty="Nothing matches.")
        self.stacks: dict[str, StackSummary] = {}
        self._words: list[str] = []

    def show(self, stacks: Sequence[StackSummary]) -> None:
        self.stacks = {stack.id: stack for stack in stacks}
        self.narrow(self._words)

    def narrow(self, words: list[str]) -> None:
        self._words = words
        texts = {id: f"{s.name} {s.status}".lower() for id, s in self.stacks.items()}
        self.set_rows([id for id, text in texts.items() if all(word in text for word in words)])
        title = Text.assemble("Stacks ", (str(len(self.keys)), "muted"))
        set_title(self, title, f"/{' '.join(words)}" if words else "")

    def draw_row(self, key: str, width: int) -> Text:
        stack = self.stacks[key]
        if stack.latest.running:
            word = f"{stack.latest.done}/{stack.latest.total}" if stack.latest.total else ""
        else:
            word = "interrupted" if stack.interrupted else _WORDS.get(phase(stack.status), "")
        name = Text(safe(stack.name), "" if is_live(stack) else "muted")
        name.highlight_regex("^heat:", "muted")
        left = Text.assemble(look.glyph(stack.status), " ", name)
        # The glyph tells the state, so the word gives way to a long name.
        if not word or left.cell_len + len(word) + 2 > width:
            return left
        return spread(left, Text(word, look.tone(stack.status)), width - 1)


class EventList(RowList[Event]):
    """It follows the newest event unless the cursor has been moved off it."""

    ACTIONS = declare(
        "events",
        Action("copy", "c", "copy", "Copy the selected event", footer=40),
    )

    def __init__(self) -> None:
        super().__init__(id="events", empty="No events.")
        self._name_width = 0

    def show(self, events: Sequence[Event]) -> None:
        if events is self.keys:
            return
        following = self.cursor >= len(self.keys) - 1 or not self.has_focus
        self._name_width = max((len(e.resource or e.stack) for e in events[-200:]), default=0)
        self.set_rows(events)
        if following:
            self.action_last()

    @property
    def shows_cursor(self) -> bool:
        return self.has_focus

    def draw_row(self, key: Event, width: int) -> Text:
        name = safe(key.resource or key.stack)
        return Text.assemble(
            (f"{look.clock(key.time)}  ", "muted"),
            look.column(name, min(self._name_width, width // 4), "" if key.resource else "bold"),
            "  ",
            look.state(key.status).append(" " * max(1, 20 - len(key.status))),
            safe(key.reason),
        )

    def action_copy(self) -> None:
        if event := self.selected:
            words = (event.time.isoformat(), event.resource or event.stack, event.status)
            self.app.copy_to_clipboard(safe(" ".join((*words, event.reason)).strip()))
