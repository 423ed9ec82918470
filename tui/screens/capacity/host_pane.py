"""The map of the selected host, which takes the place of the tree while it is open."""

from dataclasses import replace
from functools import partial

from rich.text import Text

from stackview.engine import HostMap, counted

from ...actions import Action, declare, key_hint
from ...host_map import legend
from ...widgets.cached_border import Frame
from ...widgets.drawing import set_title
from ...widgets.host_grid import HostGrid, line_text
from ...widgets.text_viewer import TextViewer
from ...wording import clean, why_no_cells
from ..page import Page
from .answer_pane import AnswerPane
from .display import FleetDisplay
from .fleet_pane import FleetPane


class HostPane:
    """Draws the map of the tree's selected host, and keeps it and the list of guests in step."""

    ACTIONS = declare(
        "host_map",
        Action(
            "previous", "left_square_bracket", "previous host", "Show the previous host's map", 5
        ),
        Action("next", "right_square_bracket", "next host", "Show the next host's map", 4),
        # This repeats the page's `back` action, so that the footer shows it while the map is open.
        *(replace(one, footer=3) for one in Page.ACTIONS if one.name == "back"),
    )

    def __init__(self, page: Page, fleet: FleetPane, answer: AnswerPane) -> None:
        self._page, self._fleet, self._answer = page, fleet, answer
        self.grid = HostGrid()
        self._why, self._spot = (TextViewer(id=id, classes=None) for id in ("why", "spot"))
        self._why.can_focus = self._spot.can_focus = False
        self.frame = Frame("host", self._why, self.grid, self._spot)
        self._is_open = self.frame.display = False
        # The guest to select once its host's map has been drawn.
        self._wanted: str | None = None
        # The provider that the tree had selected when the map was last drawn.
        self._drawn_for: str | None = None

    @property
    def enabled(self) -> bool:
        """Whether the map is open."""
        return self._is_open

    @property
    def is_pending(self) -> bool:
        """Whether the map is open, but does not show the selected host yet."""
        return self.enabled and self._drawn_for != self._fleet.tree.selected

    def open(self, guest: str | None = None) -> bool:
        """Show the selected provider's host, with a guest selected. Say whether there is a host."""
        if self._selected_host() is None:
            return False
        self._wanted, self._drawn_for = guest, None
        self._page.unzoom()
        self._swap(True)
        self._page.set_focus(self.grid)
        return True

    def close(self) -> None:
        if self.enabled:
            self._swap(False)
            self._page.set_focus(self._fleet.tree)
            self._fleet.follow_cursor()

    def _swap(self, is_open: bool) -> None:
        """Show the map or the tree. A class on the page would be slow, as it restyles all panes."""
        self._is_open = self.frame.display = is_open
        for pane in (self._fleet.frame, self._fleet.grid):
            pane.styles.display = "none" if is_open else None

    def _selected_host(self) -> str | None:
        display, row = self._fleet.display, self._fleet.selected
        return row.root if display and row and display.by_name[row.root].kind == "host" else None

    def update(self) -> None:
        """Work the map out again in the background, and draw it."""
        display, row = self._fleet.display, self._fleet.selected
        if not (display and row and self._selected_host()):
            self.close()
        elif self.enabled and display.is_complete:
            show = partial(self._show, display, row.name, row.cell)
            self._page.ask(partial(display.host_map, row.root), show, queue="host")

    def _show(self, display: FleetDisplay, provider: str, cell: int | None, host: HostMap) -> None:
        self.grid.show(host)
        if provider != self._drawn_for:
            self.grid.select_cell(cell)
        # On a real cloud, the guests are read after the host.
        if self._wanted in host.guests:
            self.grid.select_guest(self._wanted)
            self._wanted = None
        self._drawn_for = provider
        why = why_no_cells(host)
        self._why.display = bool(why)
        self._why.show([Text(why, "warn")])
        cells = f" · {counted(len(host.cells), 'NUMA cell')}" * bool(host.cells)
        source = f" · {clean(display.view.source)}"
        title = Text.assemble("Host map of ", (clean(host.host), "bold"), cells, source)
        set_title(self.frame, title, line_text(legend(host)))
        self.follow_grid()

    def follow_grid(self) -> None:
        """Say what the cursor is on, and select its guest in the list."""
        spot = self.grid.selected
        self._spot.display = spot is not None
        hint = f"  {key_hint('pane.choose')} goes to its stack" * bool(self._owner())
        line = Text.assemble(spot.words if spot else "", (hint, "muted"), no_wrap=True)
        self._spot.show([line])
        if self.enabled and self.grid.guest:
            self._answer.rows.select(self.grid.guest)

    def follow_list(self) -> None:
        """Mark the CPUs and devices of the guest that is selected in the list."""
        if self.enabled and self._page.focused is self._answer.rows:
            self.grid.select_guest(self._answer.rows.selected)
            self.follow_grid()

    def _owner(self) -> tuple[str, str | None] | None:
        """Return the stack and the resource of the guest under the cursor, if a stack owns it."""
        display, spot = self._fleet.display, self.grid.selected
        info = display.view.consumers.get(spot.guest or "") if display and spot else None
        return (info.stack, info.resource) if info and info.stack else None

    def choose(self) -> None:
        """Go to the stack that holds what the cursor is on, or to the list if nobody holds it."""
        app, spot = self._page.shell, self.grid.selected
        if owner := self._owner():
            app.call_later(app.show_resource, *owner)
        elif spot and spot.guest and self.grid.host:
            planned = self.grid.host.guests[spot.guest].planned
            app.show_toast("It is only planned." if planned else "It belongs to no stack.")
        else:
            self._answer.take_focus()

    def action_back(self) -> None:
        self._page.action_back()

    def action_next(self, step: int = 1) -> None:
        hosts = [tile.host for tile in self._fleet.display.tiles] if self._fleet.display else []
        if (host := self._selected_host()) in hosts:
            self._wanted = None
            self._fleet.tree.select(hosts[(hosts.index(host) + step) % len(hosts)])

    def action_previous(self) -> None:
        self.action_next(-1)
