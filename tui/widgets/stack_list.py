"""The list of stacks, and the list of one stack's events."""

from collections.abc import Sequence

from rich.text import Text

from stackview.engine import Event, StackSummary

from .. import render, stack_status
from ..actions import no_match_text, shared
from ..host_names import HostNames
from ..stack_reader import is_live
from ..wording import clean, phase
from .drawing import align_ends, cell_width, set_title
from .row_list import RowList

_WORDS = {"failed": "failed", "undone": "rolled back", "suspended": "suspended", "gone": "deleted"}
_WORD_ROOM, _QUEUE_ROOM, _ROLLBACK_ROOM = 13, 24, 5


class StackList(RowList[str]):
    """The list of stacks. Its keys are ids, since a deleted stack's name may be used again."""

    def __init__(self, cloud_name: str) -> None:
        super().__init__(id="stacks")
        self.stacks: dict[str, StackSummary] = {}
        self._cloud_name = cloud_name
        self._words: list[str] = []

    def show(self, stacks: Sequence[StackSummary]) -> None:
        self.stacks = {stack.id: stack for stack in stacks}
        self.filter_by_words(self._words)
        # The width ignores progress counts, which come and go and would make the page jump.
        widths = (
            self._label(s).cell_len
            + _QUEUE_ROOM * s.queued
            + _ROLLBACK_ROOM * (phase(s.status) == "undone")
            for s in stacks
        )
        self.styles.width = max([10, *widths]) + _WORD_ROOM

    def filter_by_words(self, words: list[str]) -> None:
        self._words, self.empty_text = words, no_match_text() if words else ""
        texts = {
            id: f"{s.name} {s.status} {'drifted' * s.drifted}".lower()
            for id, s in self.stacks.items()
        }
        self.set_rows([id for id, text in texts.items() if all(word in text for word in words)])
        title = Text.assemble("Stacks ", (str(len(self.keys)), "muted"))
        set_title(self, title, f"/{' '.join(words)}" if words else "")

    def _label(self, stack: StackSummary) -> Text:
        name = Text(clean(stack.name), "" if is_live(stack) else "muted")
        name.highlight_regex("^heat:", "muted")
        if stack.drifted and not stack_status.has_only_drifted(stack):
            name.append(f" {stack_status.DRIFT_GLYPH}", "warn")
        if cloud := stack_status.other_cloud(stack, self._cloud_name):
            name.append(f" @{cloud}", "warn")
        return name

    def draw_row(self, key: str, width: int) -> Text:
        stack = self.stacks[key]
        left = Text.assemble(stack_status.stack_glyph(stack), " ", self._label(stack))
        only_drifted = stack_status.has_only_drifted(stack)
        if stack.queued:
            return Text.assemble(left, "  ", (clean(stack.reason), "warn"))
        if stack.latest.running:
            done, total = stack.latest.done, stack.latest.total
            words = [f"{done}/{total}", f"{100 * done // total}%"] if total else []
        elif only_drifted:
            words = ["drifted"]
        else:
            words = ["interrupted"] * stack.interrupted + [_WORDS.get(phase(stack.status), "")]
        # The glyph already shows the status, so the word is dropped if the name is long.
        word = next((word for word in words if left.cell_len + len(word) + 2 <= width), "")
        right = Text(word, "warn" if only_drifted else render.status_style(stack.status))
        return align_ends(left, right, width - 1) if word else left


class EventList(RowList[Event]):
    """The list of events, which follows the newest unless the user has moved the cursor off it."""

    ALWAYS_SHOWS_CURSOR = False
    ACTIONS = (shared("copy", "Copy the selected event", footer=40),)

    def __init__(self) -> None:
        super().__init__(id="events", empty="Events appear here as an operation runs.")
        self.host_names = HostNames()
        self._name_width = 0

    def show(self, events: Sequence[Event]) -> None:
        if events is self.keys:
            return
        following = self.cursor >= len(self.keys) - 1 or not self.has_focus
        names = (event.resource or event.stack for event in events[-200:])
        self._name_width = max(map(cell_width, names), default=0)
        self.set_rows(events)
        if following:
            self.action_last()

    def draw_row(self, key: Event, width: int) -> Text:
        name = clean(key.resource or key.stack)
        return Text.assemble(
            (f"{render.clock(key.time)}  ", "muted"),
            render.column(name, min(self._name_width, width // 4), "" if key.resource else "bold"),
            "  ",
            render.status_column(key.status),
            clean(self.host_names.shorten(key.reason)),
        )

    def action_copy(self) -> None:
        if event := self.selected:
            words = (event.time.isoformat(), event.resource or event.stack, event.status)
            self.app.copy_to_clipboard(clean(" ".join((*words, event.reason)).strip()))
