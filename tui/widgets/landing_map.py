"""The preview's map of the host on which a new guest would land."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from stackview.engine import Capacity, FleetView, HostMap, Plan, planned_key

from ..actions import key_hint
from ..background import JobRunner
from ..host_map import lay_out, legend
from ..host_names import HostNames
from ..wording import clean, why_no_cells
from .drawing import set_title
from .host_grid import line_text
from .text_viewer import TextViewer


class LandingMap(TextViewer):
    """Shows the host that a plan's selected server would get, or else that of its first."""

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(id="landing")
        self.can_focus = False
        self._jobs, self._capacity = jobs, jobs.app.engine.capacity
        self._plan: Plan | None = None
        # The server whose host is shown.
        self.path: str | None = None
        # The views that were read for the plan: one for each host of a real cloud, or else one.
        self._views: dict[str | None, FleetView] = {}

    def follow(self, plan: Plan, selected: str | None) -> None:
        """Read the map for the selected change in the background, and show it."""
        claims = plan.fit.claims
        if self._plan is None or self._plan.id != plan.id:
            self._views, self.path = {}, None
        self._plan = plan
        path = selected if selected in claims else self.path or next(iter(claims), None)
        if path not in claims:
            self._hide()
        elif path and path != self.path:
            self.path, read = path, partial(_read, self._capacity, self._views, plan, path)
            self._jobs.ask(read, partial(self._show, path), failed=self._hide, queue="landing")

    def _hide(self, _: object = None) -> None:
        self.remove_class("-shown")

    def _show(self, path: str, found: tuple[HostMap, HostNames] | None) -> None:
        self.set_class(found is not None, "-shown")
        if found:
            host, names = found
            # A real cloud makes its own choice.
            verb = "has room on" if self._capacity.is_remote else "would land on"
            title = f"{path} {verb} {names.shorten(host.host)}"
            hint = (f"  {key_hint('preview.host')} opens it", "accent")
            set_title(self, clean(title), Text.assemble(line_text(legend(host)), hint))
            self.show(partial(_lines, host, planned_key(path), self.app.size.height // 3))


def _read(
    capacity: Capacity, views: dict[str | None, FleetView], plan: Plan, path: str
) -> tuple[HostMap, HostNames] | None:
    """Return the map of a server's host and the hosts' names, unless the plan is out of date."""
    host = plan.fit.claims[path].host
    focus = host if capacity.is_remote else None
    if focus not in views:
        views[focus] = capacity.view("usage", focus)
    view = views[focus]
    if planned := view.planned_by(plan):
        return view.host_map(host, planned), HostNames.of(view.fleet.layout.hosts)
    return None


def _lines(host: HostMap, guest: str, height: int, width: int) -> Iterator[Text]:
    if why := why_no_cells(host):
        yield Text(why, "warn")
    yield from (line_text(line, guest) for line in lay_out(host, width, height))
