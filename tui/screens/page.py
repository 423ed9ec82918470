"""The base of every full-screen page: header, footer, `/`, `:`, zoom, help and background jobs."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, cast

from textual import events, on
from textual.app import ComposeResult
from textual.widget import Widget

from stackview.engine import Engine

from .. import keys
from ..actions import SHELL, Action, BoundAction, actions_in_reach, declare, resolve_keys
from ..background import JobRunner
from ..job_control import go_to_shell
from ..textual_internals import CoverableScreen
from ..widgets.command_bar import CommandBar, does_not_apply
from ..widgets.guide_line import GuideLine
from ..widgets.header_footer import ALWAYS_SHOWN, Footer, Header
from ..widgets.row_list import RowList
from .dialogs import Notice, Option, Pick
from .help import Marks, help_lines

if TYPE_CHECKING:
    from ..app import Stackview

# These actions, like those of the app itself, never depend on what is being loaded.
_NEVER_WAIT = ("page.help", "page.command", "command_line.complete", "command_line.leave")
# A page that covers another lists this action, so that `q` closes it and not the program.
(BACK,) = declare(
    "page",
    Action("close", "escape q", "back", "Leave this page", footer=ALWAYS_SHOWN),
)


class Page(CoverableScreen):
    """A full-screen page. A subclass defines `compose_body`, and `filter_changed` if it `FILTERS`.

    The page has the CSS class `-narrow` below 120 columns, and `-short` below 32 lines. `ask` and
    `ask_first` run blocking calls in the background; see `JobRunner`.
    """

    # The parts of the page whose `ACTIONS` are offered as the page's own.
    delegates: tuple[object, ...] = ()
    FILTERS = False
    # The page's own marks with their meanings, which the help lists before the common ones.
    MARKS: Marks = ()
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    ALLOW_SELECT = False
    ACTIONS = declare(
        "page",
        Action("next_pane", "tab", "next pane", "Go to the next pane"),
        Action("previous_pane", "shift+tab", "previous pane", "Go to the previous pane"),
        Action("zoom", "z", "zoom", "Show this pane at full size, or not", command="zoom"),
        Action("filter", "slash", "filter", "Show only the rows that match", footer=60),
        Action("back", "escape", "back", "Leave the zoom, clear the filter, or go back"),
        Action("command", "colon", "command", "Type a command", footer=70),
        Action("palette", "ctrl+p", "palette", "Search all actions"),
        Action(
            "help", "question_mark f1", "help", "Explain the keys and marks", ALWAYS_SHOWN, "help"
        ),
        SHELL,
    )

    def __init__(self) -> None:
        super().__init__()
        self.filter_text = ""
        self.jobs = JobRunner(self, self.shell)
        self.ask, self.ask_first, self.hold = self.jobs.ask, self.jobs.ask_first, self.jobs.hold
        # For each list that the filter has changed: the row to select again when it is cleared.
        self._selected_before: dict[RowList[Any], Hashable] = {}
        self._bar = CommandBar(self._refuse_command, self._keep_matches)
        self._footer = Footer()
        # Textual would add these once the page is mounted, and then style and paint it again.
        breakpoints = (self.HORIZONTAL_BREAKPOINTS, self.VERTICAL_BREAKPOINTS)
        for size, classes in zip(self.app.size, breakpoints, strict=True):
            self.add_class([name for least, name in classes if least <= size][-1])

    @property
    def shell(self) -> "Stackview":
        """The app, typed as `Stackview` for the type checker."""
        return cast("Stackview", self.app)

    @property
    def engine(self) -> Engine:
        """The engine. Its methods block, so call them through `ask`."""
        return self.shell.engine

    def compose(self) -> ComposeResult:
        yield from self.shell.compose_guide()
        yield Header()
        yield from self.compose_body()
        yield self._bar
        yield self._footer

    def compose_body(self) -> ComposeResult:
        """Yield the widgets between the header and the footer."""
        raise NotImplementedError

    def on_screen_resume(self) -> None:
        self.query(Header).refresh()
        self.shell.check_key_conflicts(self)

    @on(events.ScreenResume)
    def _keep_new_styles(self, event: events.ScreenResume) -> None:
        """Keep Textual from applying a new page's styles again, which it would do twice."""
        if not self.has_painted:
            event.refresh_styles = False

    def is_loading(self, action: Action | None) -> bool:
        """Return whether what this action would act on is still being read.

        `action` is None for a key that is bound to nothing so far.
        """
        return False

    def must_wait(self, action: Action | None) -> bool:
        """Return whether the key for this action has to wait in the app's `key_queue`."""
        if action and action.id == "command_line.accept":
            action = self._bar.typed_action
            if action is None:
                return False
        if action and (action.scope == "app" or action.id in _NEVER_WAIT):
            return False
        return self.is_loading(action)

    def stop_waiting(self) -> None:
        """Let keys through again, when a load has failed or the operator gives up on it."""
        self.hold.clear()

    def on_key(self, event: events.Key) -> None:
        """Say why a key does nothing, if it is for another kind of stack or resource."""
        for offer in () if self._bar.display else actions_in_reach(self):
            action = offer.action
            if action.scope in ("stack", "resource") and event.key in action.active_keys:
                self.shell.show_toast(does_not_apply(action.label))
                return

    def _refuse_command(self, why: str) -> None:
        self.shell.key_queue.drop()
        self.shell.show_toast(why, "warning")

    def focus_unless_typing(self, widget: Widget | None) -> None:
        """Focus a widget now or, if a filter or command is being typed, when that line closes."""
        if self._bar.display:
            self._bar.focus_afterwards(widget)
        else:
            self.set_focus(widget)

    def update_footer(self) -> None:
        """Redraw the footer's keys.

        Call this when a `can_...` method may have changed its answer.
        """
        # A page that is closing loses its widgets before it stops getting messages.
        if self._footer.is_attached:
            self._footer.update()

    def filter_changed(self) -> None:
        """React to a new `filter_text`. A page that `FILTERS` overrides this."""

    def go_back(self) -> None:
        """React to escape when there is no zoom or filter to undo. By default, close the page."""
        if len(self.app.screen_stack) > 1:
            self.dismiss()

    def close_with_error(self, error: Exception) -> None:
        """Show an error that leaves the page with nothing to show, and then close the page."""

        def close() -> None:
            if self.is_active:
                self.dismiss()

        self.shell.show_error(error, then=close)

    def set_filter(self, text: str) -> None:
        """Change the filter. Clearing it brings the earlier selection back, unless a match was
        chosen with enter.
        """
        if text == self.filter_text:
            return
        before = [(rows, rows.keys, rows.selected) for rows in self.query(RowList)]
        self.filter_text = text
        self.filter_changed()
        for rows, listed, selected in before if text else ():
            if selected is not None and rows.keys is not listed:
                self._selected_before.setdefault(rows, selected)
        while self._selected_before and not text:
            rows, selected = self._selected_before.popitem()
            rows.reveal(selected)

    def _keep_matches(self) -> None:
        self._selected_before = {r: was for r, was in self._selected_before.items() if not r.keys}

    def can_filter(self) -> bool:
        return self.FILTERS

    def action_filter(self) -> None:
        self._bar.open_filter(self.filter_text, self.set_filter)

    def action_command(self) -> None:
        self._bar.open_command()

    def action_next_pane(self) -> None:
        self.unzoom()
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.unzoom()
        self.focus_previous()

    def zoom(self, pane: Widget) -> None:
        """Show one pane at full size.

        Unlike Textual's maximize, this keeps the header and footer.
        """
        self.unzoom()
        pane.add_class("-zoomed")
        self.set_focus(pane)
        for node in pane.ancestors_with_self:
            if node is self:
                break
            node.add_class("-zoomed")
            for other in cast(Widget, node).siblings:
                if not isinstance(other, Header | Footer | CommandBar | GuideLine):
                    other.add_class("-eclipsed")

    def unzoom(self) -> bool:
        """Show all panes again, and return whether one was zoomed."""
        zoomed = self.query(".-zoomed, .-eclipsed")
        was = bool(zoomed)
        zoomed.remove_class("-zoomed", "-eclipsed")
        return was

    def action_zoom(self) -> None:
        if not self.unzoom() and self.focused:
            self.zoom(self.focused)

    def action_back(self) -> None:
        if self.unzoom():
            return
        if self.filter_text:
            self.set_filter("")
        else:
            self.go_back()

    action_close = action_back

    def action_shell(self) -> None:
        go_to_shell(self.shell)

    def action_help(self) -> None:
        Notice("Keys and marks", help_lines(list(actions_in_reach(self)), self.MARKS)).open()

    def action_palette(self) -> None:
        usable: dict[str, BoundAction] = {}
        for offer in actions_in_reach(self):
            if offer.is_available and offer.action.scope != "move":
                usable.setdefault(offer.action.id, offer)
        keys_of = resolve_keys(offer.action for offer in actions_in_reach(self))
        options = [
            Option(offer, offer.action.help, _key_and_name(offer.action, keys_of[offer.action]))
            for offer in usable.values()
        ]
        Pick("Actions", options).open(BoundAction.run)


def _key_and_name(action: Action, bound: list[str]) -> str:
    return " ".join([*map(keys.label, bound[:1]), action.shown_name])
