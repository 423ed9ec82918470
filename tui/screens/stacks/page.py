"""The Stacks page: lays out its panes, and wires them to the selection and the watcher."""

from functools import partial

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal

from ... import render, stack_status
from ...actions import Action, declare, key_hint, no_match_text, shared
from ...debouncer import Debouncer
from ...latency import collect_garbage
from ...stack_reader import StacksQuery, StacksSnapshot, is_live
from ...widgets.cached_border import Frame
from ...widgets.drawing import set_title
from ...widgets.placement_bars import PlacementBars, PlacementReader
from ...widgets.resource_tree import ResourceTree
from ...widgets.row_list import RowList
from ...widgets.stack_list import EventList, StackList
from ...widgets.text_viewer import TextViewer
from ...wording import clean
from ..dialogs import Notice, Option, Pick
from ..help import STATE_MARKS, TREE_MARKS
from ..page import Page
from . import details
from .audit_actions import AuditActions
from .import_actions import ImportActions
from .project_actions import ProjectActions
from .resource_actions import ResourceActions
from .selection import Selection
from .server_actions import ServerActions
from .side import SidePanel
from .stack_actions import StackActions
from .watcher import StackWatcher

_CHECK_SECONDS = 2
# The actions that need the selected stack's tree even while the list has the focus.
_NEED_THE_TREE = (
    *("pane.choose", "pane.describe", "page.next_pane", "page.previous_pane", "page.palette"),
    *("stack.outputs", "stack.only_events", "stack.root_cause"),
)


class StacksPage(Page):
    """The tab that shows the stacks, and the selected one's tree, details and events."""

    FILTERS = True
    AUTO_FOCUS = "#stacks"
    MARKS = (*STATE_MARKS, *details.MARKS, *TREE_MARKS)
    ACTIONS = declare(
        "stack",
        Action("root_cause", "r", "root cause", "Go to what failed first", 1, "root-cause"),
        shared("describe", "Show the details at full size", 30, "describe"),
        Action("outputs", "o", "outputs", "Show the stack's outputs", command="outputs"),
        Action("host", "H", "host", "Go to its host in Capacity", 42, command="host"),
        Action("only_events", "E", "events", "Show only the selection's events, or all"),
        shared("copy", "Copy the stack's name or the resource's id", command="copy"),
        Action("go", "", "stack", "Go to a stack", command="stack", argument="NAME"),
        Action("deleted", "", "deleted", "Show or hide deleted stacks", command="deleted"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._list = StackList(self.engine.cloud_name)
        self._tree, self._events = ResourceTree("tree"), EventList()
        self._cause = TextViewer(id="cause", classes=None)
        self._cause.can_focus = False
        self._frame = Frame("frame", self._cause, self._tree)
        self._side = SidePanel(self.jobs, self._tree)
        self._selection = selection = Selection(self._list, self._tree)
        self._watcher = StackWatcher(
            self, self.jobs, selection, self._show_read, self._show_read_error, self._is_unwatched
        )
        self.delegates = (
            StackActions(self.jobs, selection, self._watcher.read_first),
            ProjectActions(self.jobs, selection, self._watcher.read_first),
            ResourceActions(self.jobs, selection, self._watcher.read_first),
            ServerActions(self.jobs, selection, self._watcher.read_first),
            ImportActions(self.jobs, self.show_resource),
            AuditActions(self.jobs, selection, self._watcher.read_first),
        )
        self._cursor_pause = Debouncer(self, self._cursor_stopped)
        self._snapshot: StacksSnapshot | None = None
        # Whether the filter applies to the resources, and not to the stacks.
        self._filters_tree = False
        self._shows_error = False

    @property
    def selection(self) -> Selection | None:
        """The stacks and what is selected, or None until the state has been read."""
        return self._selection if self._snapshot else None

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._list, self._frame, self._side, id="panes")
        yield self._events

    def on_mount(self) -> None:
        self.hold_painting()
        self._watcher.read()
        self.set_interval(_CHECK_SECONDS, self._check)

    def _check(self) -> None:
        """Report a read that hangs, and reread placement bars that are missing or remote."""
        self._watcher.check_timeout()
        # A real cloud's capacity changes without any change to the state.
        if self._side.placement is None or self._side.placement.source:
            self._side.read_placement()

    def on_resize(self) -> None:
        self.on_screen_resume()
        self._show_title()

    def on_screen_resume(self) -> None:
        # The capacity may have been changed on another tab.
        if self._snapshot:
            self._show_selection()

    # Keys that are typed ahead

    def is_loading(self, action: Action | None) -> bool:
        if self._watcher.has_failed or self._snapshot is None:
            return not self._watcher.has_failed
        selection = self._selection
        behind = bool(self._watcher.awaited or (selection.stack and not selection.tree_is_current))
        needs_tree = selection.in_tree or self._events.has_focus or self._side.has_focus_within
        return behind and (needs_tree or (action is not None and action.id in _NEED_THE_TREE))

    def stop_waiting(self) -> None:
        super().stop_waiting()
        self._watcher.releases.clear()
        if self._selection.destination or not self._selection.tree_is_current:
            self._selection.destination = None
            self._focus_tree(False)

    # Showing what the watcher reads

    def _is_unwatched(self) -> bool:
        return self._cursor_pause.was_just_triggered or not self.is_current

    def _show_read_error(self, keys_were_waiting: bool) -> None:
        if keys_were_waiting:
            self.shell.key_queue.drop()
            self.stop_waiting()
        self._show_cause()

    def _show_read(self, query: StacksQuery, snapshot: StacksSnapshot | None) -> None:
        self.release_painting()
        self.shell.show_new_warnings()
        if snapshot:
            self._show(snapshot)
        elif self._shows_error:
            self._show_cause()
        if (destination := self._selection.destination) and destination[0] == query.stack:
            self._arrive_at(*destination)
        stack = self._selection.stack
        if not snapshot and self.is_current and stack and stack.latest.running:
            # Nothing has changed but the elapsed times.
            self._show_title()
            self._tree.refresh()

    def _show(self, snapshot: StacksSnapshot) -> None:
        before, self._snapshot, stack = self._snapshot, snapshot, snapshot.stack
        notices = stack_status.completion_notices(before.stacks, snapshot.stacks) if before else ()
        for words, failed in notices:
            self.shell.show_toast(words, "warning" if failed else "information")
            self.ask(collect_garbage, queue="gc")
        self._list.show(snapshot.stacks)
        self._side.anything_runs = any(one.latest.running for one in snapshot.stacks)
        self.shell.set_headline(details.headline(snapshot.stacks))
        if stack and self._tree.stack and stack.id != self._tree.stack.id and self._filters_tree:
            self.set_filter("")
        unread = stack and stack.kind.remote and not snapshot.events
        empty = f"It has no resources. {key_hint('stack.history')} shows its history."
        empty = "Reading from Heat…" if unread else empty
        self._tree.empty_text = empty if stack else no_match_text()
        self._tree.show(snapshot)
        if self.has_class("-empty") != (not snapshot.stacks):
            self.unzoom()
            self.set_class(not snapshot.stacks, "-empty")
            self.focus_unless_typing(self._list if snapshot.stacks else None)
        only = snapshot.events_of
        set_title(self._events, f"Events of {clean(only)}" if only else "Events")
        self._events.show(snapshot.events)
        self._show_cause()
        self._show_title()
        self._show_selection()

    def _show_cause(self) -> None:
        """Show above the tree why the stack failed or cannot be read.

        With no stack, show the welcome.
        """
        error, snapshot = self._watcher.error, self._snapshot
        self._shows_error = bool(error or (snapshot and snapshot.heat.error))
        words = details.read_error_lines(error, self._watcher.read_at) if error else []
        if snapshot:
            stack, read_only = snapshot.stack, self.engine.read_only
            words += details.heat_error_lines(snapshot.heat, not snapshot.stacks)
            if stack:
                words += details.cause_lines(stack, read_only)
            elif not snapshot.stacks:
                words += details.welcome_lines(read_only)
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
        elif self._selection.in_tree and stack:
            legend = details.ARROW_LEGEND
        title = details.stack_title(stack, width > 72, self.engine.cloud_name) if stack else ""
        set_title(
            self._frame,
            title or "Welcome" * bool(self._snapshot and self.has_class("-empty")),
            legend,
        )

    # The selection

    def _show_selection(self) -> None:
        self.update_footer()
        if self._selection.hides_all_stacks or self._selection.hides_all_resources:
            self._side.clear()
        elif self.is_current and not self._cursor_pause.is_pending:
            self._side.show(self._selection.resource)

    def on_side_panel_placement_changed(self) -> None:
        if self._events.host_names is not self._tree.host_names:
            self._events.host_names = self._tree.host_names
            self._events.refresh()
        self._show_title()
        self.update_footer()

    def on_side_panel_users_changed(self) -> None:
        if self._filters_tree and self.filter_text:
            self.filter_changed()

    @on(RowList.Highlighted, "#stacks")
    def _stack_highlighted(self) -> None:
        self._watcher.read()
        self.update_footer()

    @on(RowList.Highlighted, "#tree")
    def _resource_highlighted(self) -> None:
        # The cursor is painted first, and a held key does not wait for the other panes.
        self._side.detail.action_first()
        self._cursor_pause.trigger()

    def _cursor_stopped(self) -> None:
        self._show_selection()
        if self._selection.only_its_events:
            self._watcher.read()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.focused and event.widget in (self._list, self._tree):
            self._focus_tree(event.widget is self._tree)

    def _focus_tree(self, in_tree: bool) -> None:
        """Put the focus, and with it the selection, in the tree or else in the stack list."""
        self.set_focus(self._tree if in_tree else self._list)
        if in_tree != self._selection.in_tree:
            self._selection.in_tree = in_tree
            self._show_title()
            self._resource_highlighted()

    @on(RowList.Chosen)
    def _chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self._list:
            self.unzoom()
            self._focus_tree(True)
        elif event.rows is self._tree:
            self.action_describe()
        else:
            seen = event.key
            lines = [render.status_text(seen.status), Text(clean(seen.reason, lines=True))]
            Notice(clean(seen.resource or seen.stack), lines).open()

    def show_resource(self, stack: str, path: str | None = None) -> None:
        """Select a stack, and optionally a resource. Keys wait until it has been read."""
        self.unzoom()
        self.set_filter("")
        if stack not in (names := self.complete_go()) and f"heat:{stack}" in names:
            stack = f"heat:{stack}"
        self._selection.destination = (stack, path)
        listed = (one for one in self._list.stacks.values() if one.name == stack and is_live(one))
        # The row is selected at once, so the earlier stack is not acted on if the reading fails.
        selected = any(self._list.select(one.id) for one in listed)
        if selected and self._selection.tree_is_current and not self._watcher.awaited:
            self._arrive_at(stack, path)
            self._watcher.read()
        else:
            self._watcher.read_first()

    def _arrive_at(self, name: str, path: str | None) -> None:
        """Finish `show_resource`.

        If the stack or resource is missing, drop the keys typed ahead.
        """
        self._selection.destination, stack = None, self._tree.stack
        if stack is None or stack.name != name:
            self.shell.key_queue.drop()
            return
        self._list.select(stack.id)
        self._focus_tree(path is not None and self._tree.reveal(path))
        if path is not None and not self._selection.in_tree:
            self.shell.key_queue.drop()
        self._show_selection()

    def filter_changed(self) -> None:
        words = self.filter_text.lower().split()
        if self._filters_tree:
            self._tree.addresses = self._side.addresses()
            self._tree.filter_by_words(words)
        else:
            self._list.filter_by_words(words)
        self._show_title()
        if not self._selection.has_target:
            self._show_selection()

    def action_filter(self) -> None:
        if self._filters_tree != self._selection.in_tree:
            self.set_filter("")
            self._filters_tree = self._selection.in_tree
        super().action_filter()

    def unzoom(self) -> bool:
        described = self._side.detail.has_focus and self._side.has_class("-zoomed")
        was = super().unzoom()
        if described:
            self._focus_tree(self._selection.in_tree)
        return was

    def go_back(self) -> None:
        if self._selection.stack:
            self._focus_tree(self._selection.in_tree and not self._tree.has_focus)

    # Actions

    def can_root_cause(self) -> bool:
        return bool(self.can_copy() and self._selection.stack and self._selection.stack.failure)

    def action_root_cause(self) -> None:
        stack = self._selection.stack
        assert stack and stack.failure
        if self._selection.tree_is_current and stack.failure.resource not in self._tree.resources:
            Notice("Root cause", render.failure_lines(stack.failure), "bad").open()
        else:
            self.show_resource(stack.name, stack.failure.resource)

    def can_describe(self) -> bool:
        """Return whether a stack is selected whose tree is shown or may still be read."""
        return self.can_copy() and (self._selection.tree_is_current or not self._watcher.has_failed)

    can_outputs = can_only_events = can_describe

    def can_copy(self) -> bool:
        return self._selection.has_target

    def action_describe(self) -> None:
        if not self.unzoom():
            self.zoom(self._side)
            self.set_focus(self._side.detail)

    def action_outputs(self) -> None:
        if (stack := self._tree.stack) and self._selection.tree_is_current:
            lines = [*render.value_lines(stack.outputs), *details.output_errors(stack)]
            ended_well = not (stack.latest.running or render.is_broken(stack))
            none = "It has no outputs." if ended_well else "No output has a value yet."
            lines = lines or [Text(none, "muted")]
            self.app.push_screen(Notice(f"Outputs of {stack.name}", lines))

    def can_host(self) -> bool:
        placement = self._side.placement
        return bool(self._selection.resource and placement and placement.provider)

    def action_host(self) -> None:
        def go(placement: PlacementBars) -> None:
            if placement.provider:
                # A server's id is its consumer's. For anything else, only the provider is shown.
                guest = (
                    resource.id if resource and placement.used and not resource.container else None
                )
                self.app.call_later(self.shell.show_provider, placement.provider, guest)

        if resource := self._selection.resource:
            read = PlacementReader(self.engine).read
            self.ask_first(partial(read, self._tree.stack, resource.path), go)

    def action_only_events(self) -> None:
        self._selection.only_its_events = not self._selection.only_its_events
        if self._selection.only_its_events and not self._selection.in_tree:
            self._focus_tree(True)
        self._watcher.read()

    def action_copy(self) -> None:
        if resource := self._selection.resource:
            self.app.copy_to_clipboard(resource.id or resource.path)
        elif stack := self._selection.stack:
            self.app.copy_to_clipboard(stack.name)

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
            Pick("Go to a stack", options, missing).open(self.show_resource)

    def action_deleted(self) -> None:
        self._selection.with_deleted = shown = not self._selection.with_deleted
        self.shell.show_toast(f"Deleted stacks are {'shown' if shown else 'hidden'}.")
        self._watcher.read_first()
