"""The Stacks screen: the list, the live tree, the selection's details and cells, and events."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.timer import Timer

from stackview.engine import InvalidInput, Resource, StackSummary

from .. import crash, render, stack_status
from ..actions import Action, declare, shared
from ..debouncer import Debouncer, tidy_up
from ..stack_reader import StackReader, StacksQuery, StacksSnapshot, is_live
from ..widgets.cached_border import Frame
from ..widgets.drawing import set_title
from ..widgets.placement_bars import PlacementBars, PlacementReader
from ..widgets.resource_tree import ResourceTree
from ..widgets.row_list import RowList
from ..widgets.stack_list import EventList, StackList
from ..widgets.text_viewer import TextViewer
from ..wording import clean
from . import details
from .dialogs import Notice, Option, Pick
from .lifecycle import Lifecycle
from .side import Side

# Between readings of the state: while it changes, while it does not, and while the cursor runs or
# another page is in front.
_BUSY_SECONDS, _IDLE_SECONDS, _ASIDE_SECONDS = 0.2, 0.5, 1
_CHECK_SECONDS, _SILENT_SECONDS = 2, 5
# The actions that need the selected stack's tree even while the list has the focus.
_NEED_THE_TREE = (
    *("pane.choose", "pane.describe", "page.next_pane", "page.previous_pane", "page.palette"),
    *("stack.outputs", "stack.only_events", "stack.root_cause"),
)


class StacksPage(Lifecycle):
    FILTERS = True
    AUTO_FOCUS = "#stacks"
    ACTIONS = declare(
        "stack",
        Action("root_cause", "r", "root cause", "Go to the root cause", 1, command="cause"),
        shared("describe", "Show the details at full size", 30, "describe"),
        Action("outputs", "o", "outputs", "Show the stack's outputs", command="outputs"),
        Action("host", "H", "host", "Go to its host and cell in Capacity", 42, command="host"),
        Action("only_events", "E", "events", "Show only the selection's events, or all again"),
        shared("copy", "Copy the stack's name or the resource's id", command="copy"),
        Action("go", "", "stack", "Go to a stack", command="stack", argument="NAME"),
        Action("deleted", "", "deleted", "Show or hide deleted stacks", command="deleted"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._list = StackList(self.engine.cloud_name)
        self._tree, self._events = ResourceTree("tree"), EventList()
        self._frame = Frame("frame")
        self._cause = TextViewer(id="cause", classes=None)
        self._cause.can_focus = False
        self._side = Side(self.engine, self._tree)
        self._feed = StackReader(self.engine)
        self._snapshot: StacksSnapshot | None = None
        # When the state was last read, and what has kept it from being read since.
        self._read_at: datetime | None = None
        self._fault = ""
        self._timer: Timer | None = None
        self._settling = Debouncer(self, self._settled)
        self._asked_at: float | None = None
        self._with_deleted = self._only_selection = False
        # Whether the selection, and the filter, concern the resources rather than the stacks.
        self._in_tree = self._filters_tree = False
        # A stack's name and a path, to go to as soon as they have been read.
        self._heading_for: tuple[str, str | None] | None = None
        # The reading that the selection depends on, and the holds that end when it arrives.
        self._awaited: StacksQuery | None = None
        self._releases: list[Callable[[], object]] = []
        self._unreadable = False

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="panes"):
            yield self._list
            with self._frame:
                yield self._cause
                yield self._tree
            yield self._side
        yield self._events

    def on_mount(self) -> None:
        self.look_again()
        self.set_interval(_CHECK_SECONDS, self._check)

    def _check(self) -> None:
        if self._asked_at and time.monotonic() - self._asked_at > _SILENT_SECONDS:
            self._fault = self._fault or "The state cannot be read: it does not answer"
            self._show_cause()
        # A real cloud's capacity changes without the store's knowing.
        if self._side.placement is None or self._side.placement.source:
            self._side.read_placement()

    def on_resize(self) -> None:
        self.on_screen_resume()
        self._show_title()

    def on_screen_resume(self) -> None:
        # The capacity may have been changed on another tab.
        if self._snapshot:
            self._show_selection()

    @property
    def stack(self) -> StackSummary | None:
        return self._list.stacks.get(self._list.selected or "")

    @property
    def _tree_is_current(self) -> bool:
        return bool(self._tree.stack and self._tree.stack.id == self._list.selected)

    @property
    def resource(self) -> Resource | None:
        shown = self._in_tree and self._tree_is_current
        return self._tree.resources.get(self._tree.selected or "") if shown else None

    # Keys that are typed ahead

    def is_loading(self, action: Action | None) -> bool:
        if self._unreadable:
            return False
        if self._snapshot is None:
            return True
        behind = self._awaited is not None or (self.stack is not None and not self._tree_is_current)
        needs_tree = self._in_tree or self._events.has_focus or self._side.has_focus_within
        return behind and (needs_tree or (action is not None and action.id in _NEED_THE_TREE))

    def look_again_first(self) -> None:
        self._releases.append(self.hold.block())
        self.look_again()

    def stop_waiting(self) -> None:
        super().stop_waiting()
        self._releases.clear()
        if self._heading_for or not self._tree_is_current:
            self._heading_for = None
            self._enter(False)

    # Following the store

    def look_again(self) -> None:
        only = self.resource if self._only_selection else None
        wanted = StacksQuery(
            self._heading_for[0] if self._heading_for else self._list.selected,
            self._with_deleted,
            self._tree.flipped,
            only.path if only else None,
        )
        if self._awaited or self._releases or (self.stack and not self._tree_is_current):
            self._awaited = wanted
        self._asked_at = self._asked_at or time.monotonic()
        read, arrived = partial(self._feed.read, wanted), partial(self._arrived, wanted)
        self.ask(read, arrived, failed=self._cannot_read, queue="feed")

    def _look_again_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.stop()
        self._asked_at, self._timer = None, self.set_timer(seconds, self.look_again)

    def _cannot_read(self, error: Exception) -> None:
        # The configuration may name the state, so nothing is read until that is mended.
        what = "The configuration" if isinstance(error, InvalidInput) else "The state"
        self._fault = f"{what} cannot be read: {crash.format_error(error)}"
        if self._releases or (self._awaited and not self._unreadable):
            self.shell.key_queue.drop()
            self.stop_waiting()
        self._unreadable = True
        self._show_cause()
        self._look_again_in(_ASIDE_SECONDS)

    def _arrived(self, wanted: StacksQuery, snapshot: StacksSnapshot | None) -> None:
        self._unreadable = False
        self.shell.show_new_warnings()
        was_at_fault, self._fault, self._read_at = self._fault, "", datetime.now(UTC)
        if snapshot:
            self._show(snapshot)
        elif was_at_fault or (self._snapshot and self._snapshot.heat.error):
            self._show_cause()
        if self._heading_for and self._heading_for[0] == wanted.stack:
            self._arrive_at(*self._heading_for)
        if wanted == self._awaited:
            self._awaited = None
            while self._releases:
                self._releases.pop()()
        if not snapshot and self.is_current and self.stack and self.stack.latest.running:
            # The elapsed times go on.
            self._show_title()
            self._tree.refresh()
        aside = self._settling.was_just_triggered or not self.is_current
        rest = _ASIDE_SECONDS if aside else _BUSY_SECONDS if snapshot else _IDLE_SECONDS
        # A large stack is read less often, which leaves time for keys and for its operation.
        cost = min(time.monotonic() - self._asked_at, 0.5) if self._asked_at else 0
        self._look_again_in(max(rest, 3 * cost))

    def _show(self, snapshot: StacksSnapshot) -> None:
        before, self._snapshot, stack = self._snapshot, snapshot, snapshot.stack
        for words, failed in (
            stack_status.completion_notices(before.stacks, snapshot.stacks) if before else ()
        ):
            self.shell.show_toast(words, "warning" if failed else "information")
            self.ask(tidy_up, queue="tidy")
        self._list.show(snapshot.stacks)
        self.shell.set_headline(details.headline(snapshot.stacks))
        if stack and self._tree.stack and stack.id != self._tree.stack.id and self._filters_tree:
            self.set_filter("")
        unread = stack and stack.kind.remote and not snapshot.events
        self._tree.empty_text = (
            "Reading from Heat…" if unread else "No resources to show." * bool(stack)
        )
        self._tree.show(snapshot)
        if self.has_class("-empty") != (stack is None):
            self.unzoom()
            self.set_class(stack is None, "-empty")
            self.focus_unless_typing(self._list if stack else None)
        only = snapshot.events_of
        set_title(self._events, f"Events of {clean(only)}" if only else "Events")
        self._events.show(snapshot.events)
        self._show_cause()
        self._show_title()
        self._show_selection()

    def _show_cause(self) -> None:
        words = details.read_error_lines(self._fault, self._read_at) if self._fault else []
        if self._snapshot:
            stack = self._snapshot.stack
            words += details.heat_error_lines(self._snapshot.heat, stack is None)
            words += (
                details.cause_lines(stack)
                if stack
                else details.welcome_lines(self.engine.read_only)
            )
        else:
            self.add_class("-empty")
        self._cause.display = bool(words)
        self._cause.show(words)

    def _show_title(self) -> None:
        stack, legend, width = self._tree.stack, Text(), self._frame.size.width
        if self._filters_tree and self.filter_text:
            legend = Text(f"/{self.filter_text} · {len(self._tree.keys):,} shown", "accent")
        elif self.has_class("-narrow") and self._side.placement and self._side.placement.used:
            legend = self._side.placement.summary_line(width - 4)
        elif self._in_tree and stack:
            legend = Text.assemble(("↑ it needs", "needs"), "  ", ("↓ needs it", "needed"))
        title = details.stack_title(stack, width > 72, self.engine.cloud_name) if stack else ""
        set_title(self._frame, title or "Welcome" * bool(self._snapshot), legend)

    # The selection

    def _show_selection(self) -> None:
        self.update_footer()
        if self.is_current and not self._settling.is_pending:
            self._side.show(self.resource)

    def on_side_placed(self) -> None:
        self._show_title()
        self.update_footer()

    @on(RowList.Highlighted, "#stacks")
    def _stack_highlighted(self) -> None:
        self.look_again()
        self.update_footer()

    @on(RowList.Highlighted, "#tree")
    def _resource_highlighted(self) -> None:
        # The cursor is painted first, and a held key does not wait for the other panes.
        self._side.detail.action_first()
        self._settling.trigger()

    def _settled(self) -> None:
        self._show_selection()
        if self._only_selection:
            self.look_again()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.focused and event.widget in (self._list, self._tree):
            self._enter(event.widget is self._tree)

    def _enter(self, in_tree: bool) -> None:
        self.set_focus(self._tree if in_tree else self._list)
        if in_tree != self._in_tree:
            self._in_tree = in_tree
            self._show_title()
            self._resource_highlighted()

    @on(RowList.Chosen)
    def _chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self._list:
            self.unzoom()
            self._enter(True)
        elif event.rows is self._tree:
            self.action_describe()
        else:
            seen = event.key
            lines = [render.status_text(seen.status), Text(clean(seen.reason, lines=True))]
            self.app.push_screen(Notice(clean(seen.resource or seen.stack), lines))

    def show_resource(self, stack: str, path: str | None = None) -> None:
        self.unzoom()
        self.set_filter("")
        if stack not in (names := self.complete_go()) and f"heat:{stack}" in names:
            stack = f"heat:{stack}"
        self._heading_for = (stack, path)
        listed = (one for one in self._list.stacks.values() if one.name == stack and is_live(one))
        # The row is selected at once, so the earlier stack is not acted on if the reading fails.
        selected = any(self._list.select(one.id) for one in listed)
        if selected and self._tree_is_current and not self._awaited:
            self._arrive_at(stack, path)
            self.look_again()
        else:
            self.look_again_first()

    def _arrive_at(self, name: str, path: str | None) -> None:
        self._heading_for, stack = None, self._tree.stack
        if stack is None or stack.name != name:
            self.shell.key_queue.drop()
            return
        self._list.select(stack.id)
        self._enter(path is not None and self._tree.reveal(path))
        if path is not None and not self._in_tree:
            self.shell.key_queue.drop()
        self._show_selection()

    def filter_changed(self) -> None:
        words = self.filter_text.lower().split()
        if self._filters_tree:
            self._tree.filter_by_words(words)
        else:
            self._list.filter_by_words(words)
        self._show_title()

    def action_filter(self) -> None:
        if self._filters_tree != self._in_tree:
            self.set_filter("")
            self._filters_tree = self._in_tree
        super().action_filter()

    def unzoom(self) -> bool:
        described = self._side.detail.has_focus and self._side.has_class("-zoomed")
        was = super().unzoom()
        if described:
            self._enter(self._in_tree)
        return was

    def go_back(self) -> None:
        if self.stack:
            self._enter(self._in_tree and not self._tree.has_focus)

    # Actions

    def can_root_cause(self) -> bool:
        return bool(self.stack and self.stack.failure)

    def action_root_cause(self) -> None:
        stack = self.stack
        if stack and stack.failure:
            shown = self._tree.stack and self._tree.stack.id == stack.id
            if shown and stack.failure.resource not in self._tree.resources:
                lines = render.failure_lines(stack.failure)
                self.app.push_screen(Notice("Root cause", lines, "bad"))
            else:
                self.show_resource(stack.name, stack.failure.resource)

    def can_describe(self) -> bool:
        """A key waits for a tree that is being read, but not for one that cannot be read."""
        return self.stack is not None and (self._tree_is_current or not self._unreadable)

    can_outputs = can_only_events = can_describe

    def can_copy(self) -> bool:
        return self.stack is not None

    def action_describe(self) -> None:
        if not self.unzoom():
            self.zoom(self._side)
            self.set_focus(self._side.detail)

    def action_outputs(self) -> None:
        if (stack := self._tree.stack) and self._tree_is_current:
            lines = [*render.value_lines(stack.outputs), *details.output_errors(stack)]
            ended_well = not (stack.latest.running or render.is_broken(stack))
            none = "It has no outputs." if ended_well else "No output has a value yet."
            lines = lines or [Text(none, "muted")]
            self.app.push_screen(Notice(f"Outputs of {stack.name}", lines))

    def can_host(self) -> bool:
        return bool(self.resource and self._side.placement and self._side.placement.provider)

    def action_host(self) -> None:
        def go(placement: PlacementBars) -> None:
            if placement.provider:
                self.app.call_later(self.shell.show_provider, placement.provider)

        if self.resource:
            read = PlacementReader(self.engine).read
            self.ask_first(partial(read, self._tree.stack, self.resource.path), go)

    def action_only_events(self) -> None:
        self._only_selection = not self._only_selection
        if self._only_selection and not self._in_tree:
            self._enter(True)
        self.look_again()

    def action_copy(self) -> None:
        if self.resource:
            self.app.copy_to_clipboard(self.resource.id or self.resource.path)
        elif self.stack:
            self.app.copy_to_clipboard(self.stack.name)

    def complete_go(self) -> list[str]:
        return [stack.name for stack in self._list.stacks.values()]

    def action_go(self, name: str) -> None:
        if {name, f"heat:{name}"} & {*self.complete_go()}:
            self.show_resource(name)
        else:
            options = [Option(s.name, s.name, s.status) for s in self._list.stacks.values()]
            missing = f"There is no stack '{name}'." if name else ""
            if name:
                self.shell.key_queue.drop()
            pick = Pick("Go to a stack", options, missing)
            self.app.push_screen(
                pick, lambda chosen: self.show_resource(chosen) if chosen else None
            )

    def action_deleted(self) -> None:
        self._with_deleted = not self._with_deleted
        self.shell.show_toast(f"Deleted stacks are {'shown' if self._with_deleted else 'hidden'}.")
        self.look_again_first()
