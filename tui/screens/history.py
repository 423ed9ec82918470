"""The pages for a stack's past: its operations, what each changed, and its templates."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from stackview.engine import InvalidInput, Revision, StackSummary

from .. import render
from ..actions import Action, declare
from ..difference_wording import commit_label
from ..highlighting import highlight
from ..stack_reader import is_live
from ..widgets.drawing import set_title
from ..widgets.row_list import RowList
from ..widgets.text_viewer import LabelledLine, TextViewer
from ..wording import clean
from .compare import ComparePage, file_lines
from .dialogs import Prompt
from .help import STATE_MARKS
from .page import BACK, Page
from .preview import PreviewPage
from .timeline import TimelinePage

_SHOWN_EVENTS = 200
_ROOM_FOR_ALL = 110


class TemplatePage(Page):
    """Shows a stack's template, as it is now or as it was at a revision."""

    ACTIONS = declare("template", BACK)

    def __init__(self, stack: StackSummary, revision: int | None = None) -> None:
        super().__init__()
        self._stack, self._revision = stack, revision
        self._viewer = TextViewer(id="template")

    def compose_body(self) -> ComposeResult:
        yield self._viewer

    def on_mount(self) -> None:
        of = f" at revision {self._revision}" if self._revision else ""
        set_title(self._viewer, f"Template of {self._stack.name}{of}")
        self.ask(self._read, self._viewer.show)

    def _read(self) -> list[Text]:
        text = self.engine.template(self._stack.id, self._revision)
        return list(highlight(clean(text, lines=True)))


class HistoryPage(Page):
    """Lists a stack's revisions, and shows what the selected one changed."""

    MARKS = (*STATE_MARKS, ("✱", "The revision that the others are compared with"))
    ACTIONS = declare(
        "history",
        Action("go_to", "b", "go back to this", "Preview going back to this revision", footer=1),
        Action("template", "y", "template", "Show this revision's template", footer=2),
        Action("timeline", "t", "timeline", "Show what took this operation's time", footer=3),
        Action("compare", "space", "compare with", "Compare the others with this one", 4),
        Action("diff", "equals_sign", "diff", "Show all that differs", 5),
        Action("message", "m", "message", "Add a message to it", None, "message", "[TEXT]"),
        BACK,
    )

    def __init__(self, stack: StackSummary) -> None:
        super().__init__()
        self._stack = stack
        self._rows: RowList[Revision] = RowList(self._draw, id="revisions")
        self._viewer = TextViewer(id="revision")
        # The revision that the user marked to compare with. Without one, each is compared with the
        # one before it.
        self._base: Revision | None = None
        self._listed = self._has_messages = False

    def compose_body(self) -> ComposeResult:
        yield from (self._rows, self._viewer)

    def on_mount(self) -> None:
        set_title(self._rows, f"History of {self._stack.name}")
        self._reload()

    def _reload(self) -> None:
        history = partial(self.engine.history, self._stack.id)
        self.ask(history, self._list, failed=self.close_with_error)

    def _list(self, revisions: list[Revision]) -> None:
        cursor, again, self._listed = self._rows.cursor, self._listed, True
        self._has_messages = any(revision.message for revision in revisions)
        self._rows.set_rows(sorted(revisions, key=lambda revision: -revision.number))
        if again:
            self._rows.move_to(cursor)
            self.on_row_list_highlighted()

    def _compared_with(self) -> int | None:
        """Return the marked revision, or else the last before the selected one with a template."""
        if self._base and self._base != self._rows.selected:
            return self._base.number
        older = self._rows.keys[self._rows.cursor + 1 :]
        return next((one.number for one in older if one.has_template), None)

    def is_loading(self, action: Action | None) -> bool:
        return not self._listed

    def on_row_list_highlighted(self) -> None:
        if revision := self._rows.selected:
            earlier = self._compared_with()
            set_title(self._viewer, f"Revision {revision.number}")
            show = partial(self._viewer.show, from_top=True)
            self.ask(lambda: list(self._read(revision, earlier)), show, queue="revision")
        self.update_footer()

    def _draw(self, revision: Revision, width: int) -> Text:
        took = render.elapsed(revision.started, revision.finished) if revision.finished else ""
        # Where room is short, a message says more than these do. The user is then named below.
        is_brief = self._has_messages and width < _ROOM_FOR_ALL
        return Text.assemble(
            ("✱" if revision == self._base else " ", "warn.bold"),
            (f"{revision.number:>2}  ", "bold"),
            render.status_glyph(revision.status),
            render.column(f" {revision.status}", 22, render.status_style(revision.status)),
            render.column(render.clock(revision.started), 14),
            "" if is_brief else render.column(took, 8, "muted"),
            (f"{clean(revision.user)}  " * (not is_brief), "muted"),
            (
                f"{commit_label(revision.commit, revision.dirty)}  " * bool(revision.commit),
                "accent",
            ),
            (f"{clean(revision.failure.reason)}  " if revision.failure else "", "bad"),
            clean(revision.message),
        )

    def on_row_list_chosen(self) -> None:
        self.set_focus(self._viewer)

    def _read(self, revision: Revision, earlier: int | None) -> Iterator[Text]:
        engine, id = self.engine, self._stack.id
        yield render.status_text(revision.status)
        if self._has_messages:
            yield from render.field_lines("by", revision.user)
        if revision.commit:
            dirty = ", and files that differed from it" * bool(revision.dirty)
            yield from render.field_lines("commit", revision.commit + dirty)
        for line in revision.message.splitlines():
            yield from render.field_lines("message", line)
        if revision.failure:
            yield from render.failure_lines(revision.failure)
        if revision.has_template and earlier:
            texts = (engine.template(id, number) for number in (earlier, revision.number))
            yield from render.heading(f"Template, against revision {earlier}")
            yield from list(render.text_diff(*texts)) or [Text("The same text.", "muted")]
            for file in engine.file_changes(id, earlier, revision.number):
                yield from render.heading(f"{clean(file.property)}, against revision {earlier}")
                yield from file_lines(file)
            try:
                changes = engine.parameter_changes(id, earlier, revision.number)
                changed = list(render.diff_lines(changes))
            except InvalidInput as error:  # Such as a constraint whose plugin has gone since.
                changed = [Text(clean(str(error)), "warn")]
            if changed:
                yield from render.heading(f"Parameters, against revision {earlier}")
                yield from changed
        yield from render.heading("Events")
        for event in engine.events(id, operation=revision.number, last=_SHOWN_EVENTS):
            what = Text.assemble(
                (f"{render.clock(event.time)}  ", "muted"),
                f"{clean(event.resource or event.stack):<16} ",
                render.status_column(event.status),
            )
            yield LabelledLine(what, clean(event.reason))

    def can_template(self) -> bool:
        return bool(self._rows.selected and self._rows.selected.has_template)

    can_compare = can_template

    def action_compare(self) -> None:
        self._base = None if self._base == self._rows.selected else self._rows.selected
        self._rows.refresh()
        self.on_row_list_highlighted()

    def can_diff(self) -> bool:
        return self.can_template() and self._compared_with() is not None

    def action_diff(self) -> None:
        assert self._rows.selected
        numbers = self._compared_with(), self._rows.selected.number
        self.app.push_screen(ComparePage(*(f"{self._stack.id}@{number}" for number in numbers)))

    def can_message(self) -> bool:
        return bool(self._rows.selected) and not self._stack.kind.remote

    def action_message(self, text: str) -> None:
        assert self._rows.selected
        id, number = self._stack.id, self._rows.selected.number

        def add(typed: str) -> None:
            work = partial(self.engine.audit.add_message, id, typed, number)
            self.ask_first(work, lambda _: self._reload())

        if text:
            add(text)
        else:
            Prompt(f"Add a message to revision {number}", "It cannot be taken back.").open(add)

    def can_go_to(self) -> bool:
        return self.can_template() and is_live(self._stack)

    def action_template(self) -> None:
        assert self._rows.selected
        self.app.push_screen(TemplatePage(self._stack, self._rows.selected.number))

    def action_timeline(self) -> None:
        if self._rows.selected:
            number = None if self._stack.kind.remote else self._rows.selected.number
            self.app.push_screen(TimelinePage(self._stack, number))

    def action_go_to(self) -> None:
        assert self._rows.selected
        name, number = self._stack.name, self._rows.selected.number
        make = partial(self.engine.preview_revision, name, number, wait=False)
        self.app.push_screen(PreviewPage(f"Go back to revision {number} of {name}", make))
