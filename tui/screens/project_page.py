"""The base of the pages that show the whole project: it reads the inventory and tells its age."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from stackview.engine import Refused

from .. import crash
from ..actions import Action, declare
from ..project_wording import unread_notes
from ..widgets.text_viewer import TextViewer
from ..wording import clean, format_duration
from .page import Page

if TYPE_CHECKING:
    from stackview.engine import ProjectSnapshot

# A snapshot that is older than this is shown at once, and read again meanwhile.
_STALE_SECONDS = 15


class ProjectPage(Page):
    """A page on the project's snapshot. A subclass defines `show_snapshot` and yields `notes`."""

    DEFAULT_CSS = "ProjectPage #notes { height: auto; max-height: 30%; }"
    ACTIONS = declare(
        "project", Action("reread", "ctrl+r", "read again", "Read the project again", footer=20)
    )

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: ProjectSnapshot | None = None
        self.notes = TextViewer(id="notes", classes=None)
        self.notes.can_focus = False
        self._is_reading, self._error = False, ""

    def on_mount(self) -> None:
        self._read(fresh=False)
        self.set_interval(1, self._show_notes)

    def show_snapshot(self, snapshot: "ProjectSnapshot") -> None:
        raise NotImplementedError

    def is_loading(self, action: Action | None) -> bool:
        chooses = action is not None and action.name in ("open", "choose")
        return chooses and self.snapshot is None and self._is_reading

    def action_reread(self) -> None:
        self._read(fresh=True)

    def _read(self, fresh: bool) -> None:
        self._is_reading, engine = True, self.engine
        self._show_notes()
        arrived = partial(self._arrived, fresh)
        self.ask(
            lambda: engine.project.read(fresh=fresh).prepare(),
            arrived,
            failed=self._failed,
            queue="project",
        )

    def _arrived(self, was_fresh: bool, snapshot: "ProjectSnapshot") -> None:
        self.snapshot, self._is_reading, self._error = snapshot, False, ""
        self.show_snapshot(snapshot)
        if not was_fresh and snapshot.age_seconds > _STALE_SECONDS:
            self._read(fresh=True)
        self._show_notes()

    def _failed(self, error: Exception) -> None:
        self._is_reading, self._error = False, crash.format_error(error)
        self._show_notes()

    def _show_notes(self) -> None:
        snapshot, words = self.snapshot, ["Reading the project…"] * self._is_reading
        if snapshot:
            seconds = snapshot.age_seconds
            # A coarse age spares the keys a repaint every second.
            age = f"{format_duration(seconds // 10 * 10)} ago" if seconds >= 10 else "a moment ago"
            words.insert(0, f"{len(snapshot.inventory.items):,} objects, as of {age}.")
        lines = [
            Text(f"! {clean(note)}", "warn")
            for note in (unread_notes(snapshot) if snapshot else ())
        ]
        lines += [Text(f"✖ The project cannot be read: {clean(self._error)}", "bad")] * bool(
            self._error
        )
        self.notes.show([*lines, Text(" ".join(words), "muted")])

    def go_to(self, stack: str, path: str | None = None) -> None:
        """Select a stack, or one of its resources, on the Stacks tab."""
        engine, shell = self.engine, self.shell

        def read_ahead() -> None:
            # Heat's stacks are read only as deep as they have been looked at.
            if path and stack.startswith("heat:"):
                with suppress(Refused):
                    engine.describe(stack, path)

        self.ask_first(read_ahead, lambda _: shell.call_later(shell.show_resource, stack, path))
