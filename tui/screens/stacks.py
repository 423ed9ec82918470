"""The Stacks screen: the list, the live tree, the selection's details and cells, and events."""

import time
from functools import partial

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from stackview.engine import Refused, Resource, ResourceDetail, StackSummary

from .. import crash, look
from ..actions import Action, declare
from ..feed import Feed, Snapshot, is_live
from ..tabs import TABS
from ..widgets.drawing import set_title
from ..widgets.paper import Paper
from ..widgets.placement import Placement, PlacementReader
from ..widgets.resource_tree import ResourceTree
from ..widgets.rows import RowList
from ..widgets.stack_list import EventList, StackList
from ..wording import safe
from . import details
from .dialogs import Notice, Option, Pick
from .lifecycle import Lifecycle

_SETTLE_SECONDS, _BUSY_SECONDS, _IDLE_SECONDS = 0.05, 0.1, 0.5
_PLACEMENT_SECONDS = 2
_NAME_ROOM = 13


class StacksPage(Lifecycle):
    FILTERS = True
    AUTO_FOCUS = "#stacks"
    ACTIONS = declare(
        "watching",
        Action("root_cause", "r", "root cause", "Go to the root cause", 1, command="cause"),
        Action(
            "describe", "d", "describe", "Show the details at full size", 30, command="describe"
        ),
        Action("outputs", "o", "outputs", "Show the stack's outputs", command="outputs"),
        Action("host", "H", "host", "Go to its host and cell in Capacity", 42, command="host"),
        Action("only_events", "E", "events", "Show only the selection's events, or all again"),
        Action("copy", "c", "copy", "Copy the stack's name or the resource's id", command="copy"),
        Action("go", "", "stack", "Go to a stack", command="stack", argument="NAME"),
        Action("deleted", "", "deleted", "Show or hide deleted stacks", command="deleted"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._list, self._tree, self._events = StackList(), ResourceTree("tree"), EventList()
        self._frame = Vertical(id="frame", classes="pane")
        self._cause = Paper(id="cause", classes=None)
        self._detail, self._cells = Paper(id="detail"), Paper(id="placement")
        self._cause.can_focus = self._cells.can_focus = False
        self._feed, self._placements = Feed(self.engine), PlacementReader(self.engine)
        self._snapshot: Snapshot | None = None
        self._timer: Timer | None = None
        self._settling: Timer | None = None
        self._asked_at = 0.0
        self._with_deleted = self._only_selection = False
        # Whether the selection, and the filter, concern the resources rather than the stacks.
        self._in_tree = self._filters_tree = False
        # A stack's name and a path, to go to as soon as they have been read.
        self._heading_for: tuple[str, str | None] | None = None
        self._described: ResourceDetail | None = None
        self._placement: Placement | None = None

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="panes"):
            yield self._list
            with self._frame:
                yield self._cause
                yield self._tree
            with Vertical(id="side"):
                yield self._detail
                yield self._cells
        yield self._events

    def on_mount(self) -> None:
        self.look_again()
        self.set_interval(_PLACEMENT_SECONDS, self._follow_placement)

    def _follow_placement(self) -> None:
        """A real cloud's capacity changes without the store's knowing."""
        if self.is_current and self._cells.region and self.engine.capacity.is_remote:
            self._show_placement()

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
    def resource(self) -> Resource | None:
        shown = self._tree.stack and self._tree.stack.id == self._list.selected
        return (
            self._tree.resources.get(self._tree.selected or "") if self._in_tree and shown else None
        )

    # Following the store

    def look_again(self) -> None:
        wanted = self._heading_for[0] if self._heading_for else self._list.selected
        read = partial(self._feed.read, wanted, self._with_deleted)
        self._asked_at = time.monotonic()
        self.ask(read, partial(self._arrived, wanted), failed=self._cannot_read, lane="feed")

    def _look_again_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(seconds, self.look_again)

    def _cannot_read(self, error: Exception) -> None:
        self._feed = Feed(self.engine)
        self._cause.display = True
        self._cause.show([Text(f"✖ The state cannot be read. {crash.report(error)}", "bad")])
        self._look_again_in(4 * _IDLE_SECONDS)

    def _arrived(self, wanted: str | None, snapshot: Snapshot | None) -> None:
        self.shell.tell_new_warnings()
        if snapshot:
            self._show(snapshot)
        elif self._snapshot and self._snapshot.heat.trouble:
            self._show_cause(self._snapshot)  # The age of its data.
        if self._heading_for and self._heading_for[0] == wanted:
            self._arrive_at(*self._heading_for)
        if self._tree.stack and self._tree.stack.latest.running:
            self._show_title()
            self._tree.refresh()
        busy = snapshot or any(stack.latest.running for stack in self._list.stacks.values())
        # A large stack is read less often, which leaves time for keys and for its operation.
        cost = min(time.monotonic() - self._asked_at, 1)
        self._look_again_in(max(_BUSY_SECONDS if busy else _IDLE_SECONDS, 2 * cost))

    def _show(self, snapshot: Snapshot) -> None:
        before, self._snapshot, stack = self._snapshot, snapshot, snapshot.stack
        if before:
            self._announce(before, snapshot)
        self._list.show(snapshot.stacks)
        longest = max((len(one.name) for one in snapshot.stacks), default=0)
        self._list.styles.width = max(longest, 10) + _NAME_ROOM
        self.shell.set_headline(details.headline(snapshot.stacks))
        if stack and self._tree.stack and stack.id != self._tree.stack.id and self._filters_tree:
            self.set_filter("")
        unread = stack and stack.in_heat and not snapshot.events
        self._tree.empty = "Reading from Heat…" if unread else "No resources to show." * bool(stack)
        self._tree.show(stack)
        if self.has_class("-empty") != (stack is None):
            self.unzoom()
            self.set_class(stack is None, "-empty")
            self.set_focus(self._list if stack else None)
        self._show_cause(snapshot)
        self._show_title()
        self._show_selection()

    def _show_cause(self, snapshot: Snapshot) -> None:
        stack = snapshot.stack
        words = details.heat_trouble(snapshot.heat, stack is None)
        words += details.trouble(stack) if stack else details.welcome(self.engine.read_only)
        self._cause.display = bool(words)
        self._cause.show(words)

    def _announce(self, before: Snapshot, now: Snapshot) -> None:
        was = {s.id: (s.latest.number, s.latest.running) for s in before.stacks if is_live(s)}
        for stack in now.stacks:
            known, latest = was.pop(stack.id, None), stack.latest
            if known and not latest.running and known != (latest.number, False):
                words = f"{look.glyph(latest.status).plain} {stack.name}: {latest.status}"
                self.shell.tell(words, "warning" if latest.failure else "information")
        for stack in before.stacks:
            if stack.id in was:
                self.shell.tell(f"{stack.name} is gone. :deleted shows its history.")

    def _show_title(self) -> None:
        stack, legend = self._tree.stack, Text()
        if self._filters_tree and self.filter_text:
            legend = Text(f"/{self.filter_text} · {len(self._tree.keys):,} shown", "accent")
        elif self._in_tree and stack:
            legend = Text.assemble(("↑ it needs", "needs"), "  ", ("↓ needs it", "needed"))
        roomy = self._frame.size.width > 72
        set_title(self._frame, details.title(stack, roomy) if stack else "Welcome", legend)

    # The selection

    def _show_selection(self) -> None:
        stack, resource = self._tree.stack, self.resource
        name = stack.name if stack and is_live(stack) else None
        self._show_events()
        self.update_footer()
        if name and resource and (self._described and self._described.resource) != resource:
            # It may be deleted in the meantime, and is then shown without its values.
            describe = partial(self.engine.describe, name, resource.path)
            lane = "heat" if stack and stack.in_heat else "detail"
            self.ask(describe, self._take_detail, failed=lambda _: self._show_detail(), lane=lane)
            if lane == "heat":  # It may be long in answering.
                self._show_detail()
        else:
            self._show_detail()
        self._show_placement()

    def _show_placement(self) -> None:
        stack, resource = self._tree.stack, self.resource
        name = stack.name if stack and is_live(stack) else None
        room = max(self.app.size.height // 4 - 2, 5)
        read = partial(self._placements.read, name, resource.path if resource else None, room)
        self.ask(read, self._take_placement, failed=self._cannot_place, lane="placement")

    def _take_detail(self, detail: ResourceDetail) -> None:
        self._described = detail
        self._show_detail()

    def _show_detail(self) -> None:
        stack, resource, known = self._tree.stack, self.resource, self._described
        if resource:
            same = known and (known.resource.path, known.resource.id) == (
                resource.path,
                resource.id,
            )
            lines = details.resource_lines(resource, self._tree, known if same else None)
        else:
            lines = details.stack_lines(stack) if stack else iter(())
        set_title(self._detail, safe(resource.path if resource else stack.name if stack else ""))
        self._detail.show(lines)
        # A manifest places nothing, and a task's output needs the room.
        self._cells.set_class(bool(stack and stack.is_manifest), "-unused")

    def _take_placement(self, placement: Placement) -> None:
        if placement != self._placement:
            self._placement = placement
            legend = Text.assemble(("▓", "accent"), " selection  ", ("█", "ok"), " others")
            set_title(self._cells, "Placement", legend if placement.own else "allocated")
            self._cells.show(placement.lines)
            self.update_footer()

    def _cannot_place(self, error: Exception) -> None:
        self._placement = None
        if isinstance(error, Refused):
            self._cells.show([Text(str(error), "muted")])
        else:
            self._cells.show([Text(f"✖ {crash.report(error)}", "bad")])

    def _show_events(self) -> None:
        shown = self._snapshot.events if self._snapshot else ()
        resource = self.resource if self._only_selection else None
        if resource:
            shown = tuple(e for e in shown if f"{e.resource}/".startswith(f"{resource.path}/"))
        set_title(self._events, f"Events of {safe(resource.path)}" if resource else "Events")
        self._events.show(shown)

    @on(RowList.Highlighted, "#stacks")
    def _stack_highlighted(self) -> None:
        self.look_again()
        self.update_footer()

    @on(RowList.Highlighted, "#tree")
    def _resource_highlighted(self) -> None:
        # The cursor is painted first, and a held key does not wait for the other panes.
        self._detail.action_first()
        if self._settling is None:
            self._settling = self.set_timer(_SETTLE_SECONDS, self._settled)

    def _settled(self) -> None:
        self._settling = None
        self._show_selection()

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
            lines = [look.state(seen.status), Text(safe(seen.reason, lines=True))]
            self.app.push_screen(Notice(safe(seen.resource or seen.stack), lines))

    def show_resource(self, stack: str, path: str | None = None) -> None:
        self.unzoom()
        self.set_filter("")
        if stack not in (names := self.complete_go()) and f"heat:{stack}" in names:
            stack = f"heat:{stack}"
        self._heading_for, shown = (stack, path), self._tree.stack
        if shown and shown.name == stack and is_live(shown):
            self._arrive_at(stack, path)
        self.look_again()

    def _arrive_at(self, name: str, path: str | None) -> None:
        self._heading_for, stack = None, self._tree.stack
        if stack is None or stack.name != name:
            return
        self._list.select(stack.id)
        self._enter(path is not None and self._tree.reveal(path))
        self._show_selection()

    def filter_changed(self) -> None:
        words = self.filter_text.lower().split()
        if self._filters_tree:
            self._tree.narrow(partial(self._tree.matches, words=words) if words else None)
        else:
            self._list.narrow(words)
        self._show_title()

    def action_filter(self) -> None:
        if self._filters_tree != self._in_tree:
            self.set_filter("")
            self._filters_tree = self._in_tree
        super().action_filter()

    def unzoom(self) -> bool:
        described = self._detail.has_focus and self.query_one("#side").has_class("-zoomed")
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
                lines = look.failure_lines(stack.failure)
                self.app.push_screen(Notice("Root cause", lines, "bad"))
            else:
                self.show_resource(stack.name, stack.failure.resource)

    def can_describe(self) -> bool:
        return self.stack is not None

    can_outputs = can_only_events = can_copy = can_describe

    def action_describe(self) -> None:
        if not self.unzoom():
            self.zoom(self.query_one("#side"))
            self.set_focus(self._detail)

    def action_outputs(self) -> None:
        if stack := self._tree.stack:
            lines = list(look.value_lines(stack.outputs)) or [Text("It has no outputs.", "muted")]
            self.app.push_screen(Notice(f"Outputs of {stack.name}", lines))

    def can_host(self) -> bool:
        placed = self.resource and self._placement and self._placement.provider
        return bool(placed) and any(tab.name == "capacity" for tab in TABS)

    def action_host(self) -> None:
        def go(placement: Placement) -> None:
            if placement.provider:
                self.app.call_later(self.shell.show_provider, placement.provider)

        if self.stack and self.resource:
            read = PlacementReader(self.engine).read
            self.ask(partial(read, self.stack.name, self.resource.path), go)

    def action_only_events(self) -> None:
        self._only_selection = not self._only_selection
        self._show_events()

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
            pick = Pick("Go to a stack", options, missing)
            self.app.push_screen(
                pick, lambda chosen: self.show_resource(chosen) if chosen else None
            )

    def action_deleted(self) -> None:
        self._with_deleted = not self._with_deleted
        self.shell.tell(f"Deleted stacks are {'shown' if self._with_deleted else 'hidden'}.")
        self.look_again()
