"""The Capacity page: the fleet on one side, and the answer to a question on the other."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widget import Widget
from textual.widgets import Input

from ...actions import Action
from ...widgets.host_grid import HostGrid
from ...widgets.row_list import RowList
from ..page import Page
from .fleet_grid import FleetGrid
from .fleet_pane import FleetPane
from .migrate import MigrateKey
from .questions import Questions
from .upkeep import PlanKeys, UpkeepQuestions

if TYPE_CHECKING:
    from stackview.engine import Plan

# The actions that need neither the selected provider nor the answer that is shown.
_NEED_NO_SELECTION = (
    *("capacity.fit", "capacity.headroom", "capacity.stranded", "capacity.audit"),
    *("capacity.plan", "capacity.resilience", "capacity.consolidate", "capacity.stop"),
    *("capacity.export", "capacity.go", "page.filter", "page.back"),
)


class CapacityPage(Page):
    """Lays out the widgets of `FleetPane` and `Questions`, and routes messages and focus."""

    FILTERS = True
    AUTO_FOCUS = "#providers"
    MARKS = (
        ("cell 0", "A NUMA cell of the host above"),
        ("■ ·", "Allocated, and free"),
        ("□", "What a plan would allocate or free"),
        ("×", "Reserved for the host itself"),
        ("→60%", "How much would be allocated after the plan"),
        ("!130%", "More is allocated than the capacity"),
        ("N:1", "The overcommit (allocation ratio)"),
        ("off", "The host is disabled"),
        ("✱", "Marked for a drain"),
        ("▸", "Folded, or on a host map the cursor"),
        ("◆", "The selected host in a large fleet grid"),
        ("A B", "On a host map, held by the guest with this letter"),
        ("•", "On a host map, also held by the selected guest"),
        ("~", "On a host map, a CPU that unpinned guests share"),
        ("+", "On a host map, a CPU or device that a plan would take"),
    )
    DEFAULT_CSS = """
    CapacityPage #halves { height: 1fr; layout: horizontal; }
    CapacityPage #left, CapacityPage #fleet, CapacityPage #providers { width: 1fr; height: 1fr; }
    CapacityPage #host { width: 1fr; height: 1fr; }
    CapacityPage #grid { height: 1fr; overflow-x: hidden; background: $background; }
    CapacityPage #why { height: auto; max-height: 50%; }
    CapacityPage #spot { height: 2; border-top: solid $border-blurred; }
    CapacityPage.-short #spot { height: 1; border-top: none; }
    CapacityPage #heading { height: 2; }
    CapacityPage #fleet-grid { height: auto; max-height: 30%; overflow-x: hidden; }
    CapacityPage #answer { width: 35%; min-width: 48; max-width: 80; height: 1fr; }
    CapacityPage #answer Input { margin: 0 1 1 1; background: $surface; }
    CapacityPage #text { height: auto; max-height: 50%; }
    CapacityPage #columns { height: 1; margin-top: 1; }
    CapacityPage #entries { height: 1fr; }
    CapacityPage #note { height: auto; max-height: 35%; border-top: solid $border-blurred; }
    CapacityPage .-text-only #text { height: 1fr; max-height: 100%; }
    CapacityPage .-text-only #columns, CapacityPage .-text-only #entries { display: none; }
    CapacityPage #status { height: auto; max-height: 3; }
    CapacityPage #status.-blank { display: none; }
    CapacityPage #note.-blank, CapacityPage.-short #fleet-grid { display: none; }
    CapacityPage.-short #columns { margin-top: 0; }
    CapacityPage.-narrow #halves { layout: vertical; }
    CapacityPage.-narrow #answer { width: 1fr; max-width: 100%; height: 40%; }
    CapacityPage.-narrow.-short.-asking #left { display: none; }
    CapacityPage.-narrow.-short.-asking #answer { height: 1fr; }
    CapacityPage.-narrow.-short #answer { height: 7; }
    CapacityPage.-narrow.-short.-asking.-planning #left { display: block; }
    CapacityPage.-narrow.-short.-asking.-planning #answer { height: 12; }
    CapacityPage.-narrow.-short.-asking.-planning #answer.-zoomed { height: 1fr; }
    CapacityPage.-narrow.-short.-planning #answer Input { margin: 0 1; }
    CapacityPage.-narrow.-short.-planning #note { border-top: none; max-height: 2; }
    CapacityPage.-narrow.-short #answer.-brief #note { display: none; }
    CapacityPage.-narrow.-short #answer.-brief #text { display: none; }
    CapacityPage.-narrow.-short #answer.-brief.-text-only #text { display: block; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._fleet = FleetPane(self)
        self._questions = Questions(self, self._fleet)
        self._tree, self._answer = self._fleet.tree, self._questions.pane
        self._host = self._questions.host
        self._upkeep = UpkeepQuestions(self, self._fleet, self._questions)
        steps = PlanKeys(self, self._fleet, self._questions)
        migrate = MigrateKey(self, self._questions)
        self.delegates = (self._host, migrate, steps, self._questions, self._upkeep, self._fleet)

    @property
    def questions(self) -> Questions:
        return self._questions

    def compose_body(self) -> ComposeResult:
        left = Vertical(self._fleet.frame, self._host.frame, self._fleet.grid, id="left")
        yield Container(left, self._answer, id="halves")

    def on_mount(self) -> None:
        self.hold_painting()
        # A real cloud's figures arrive piece by piece, so they are looked at more often.
        self.set_interval(0.5 if self.engine.capacity.is_remote else 1, self._fleet.poll)

    def on_unmount(self) -> None:
        if search := self._questions.search:
            search.cancel()

    def on_screen_resume(self) -> None:
        self._fleet.resume()

    def is_loading(self, action: Action | None) -> bool:
        id = action.id if action else ""
        if id in _NEED_NO_SELECTION or (self._answer.box.has_focus and not id):
            return False
        if self._fleet.has_failed:
            return False
        # A filter may name an aggregate that a stack made, which is read after the hosts.
        if self.filter_text and not self._fleet.view and id.startswith("capacity."):
            return True
        if self._host.is_pending and not id.startswith("host_map."):
            return True
        return self._fleet.rows_are_pending or self._questions.is_pending_for(id)

    def stop_waiting(self) -> None:
        super().stop_waiting()
        self._fleet.jump_target = None

    def show_provider(self, name: str, guest: str | None = None) -> None:
        """Select a provider, or show a guest on its host's map. Other pages jump here."""
        self._fleet.show_provider(name, guest)

    def make_room_for(self, plan: Plan) -> None:
        """Look for the moves or hosts that a preview's servers need. Other pages jump here."""
        self._upkeep.make_room_for(plan)

    def action_filter(self) -> None:
        self._host.close()
        super().action_filter()

    def filter_changed(self) -> None:
        self._fleet.apply_filter()

    def on_provider_tree_resized(self) -> None:
        self._fleet.redraw()

    def on_fleet_grid_moved(self, event: FleetGrid.Moved) -> None:
        self._tree.select(event.host)
        self._fleet.show_titles()
        if event.chosen:
            self.unzoom()
            self.set_focus(self._tree)

    def on_host_grid_moved(self, event: HostGrid.Moved) -> None:
        self._host.follow_grid()
        if event.chosen:
            self._host.choose()

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        if event.rows is self._tree:
            self._fleet.cursor_pause.trigger(typing=isinstance(self.focused, Input))
        else:
            self._host.follow_list()
            self._questions.follow_step()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self._tree:
            self._questions.open_map()
        else:
            self._questions.follow_selected_row()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._answer.box and event.input.display:
            self._questions.answer_typed_text()

    def set_focus(
        self, widget: Widget | None, scroll_visible: bool = True, from_app_focus: bool = False
    ) -> None:
        # The map follows the tree only while it lacks the focus, so it must catch up first.
        if widget is self._fleet.grid and self.focused is not widget:
            self._fleet.follow_cursor()
        super().set_focus(widget, scroll_visible, from_app_focus)
        self._host.follow_list()

    def zoom(self, pane: Widget) -> None:
        """Zoom the whole frame that a widget is in, so that a table keeps its heading."""
        frames = (self._answer, self._fleet.frame, self._host.frame)
        super().zoom(next((one for one in frames if one in pane.ancestors_with_self), pane))
        self._questions.resize_pane()
        self.set_focus(pane)

    def unzoom(self) -> bool:
        described = self._answer.has_class("-zoomed") and not self._questions.is_open
        from_grid = self._fleet.grid.has_class("-zoomed")
        was_zoomed = super().unzoom()
        self._questions.resize_pane()
        if described or from_grid:
            self._questions.focus_fleet()
        return was_zoomed

    def action_back(self) -> None:
        if self.unzoom():
            return
        if self._questions.is_open:
            self._questions.close()
        elif self.focused is self._host.grid:
            self._host.close()
        elif self.focused is not self._tree:
            self._questions.focus_fleet()
        elif self._tree.marked and not self.filter_text:
            self._fleet.set_marks(frozenset())
        else:
            super().action_back()
