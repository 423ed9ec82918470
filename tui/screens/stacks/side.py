"""The panel beside the tree: the selection's details, and the hosts and cells that it is on."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text
from textual.containers import Vertical
from textual.message import Message

from stackview.engine import Refused, Resource, ResourceDetail, Stack

from ... import crash
from ...background import JobRunner
from ...stack_reader import is_live
from ...widgets.drawing import set_title
from ...widgets.placement_bars import PlacementBars, PlacementReader
from ...widgets.resource_tree import ResourceTree
from ...widgets.text_viewer import TextViewer
from ...wording import clean
from . import details
from .outside_users import OutsideUsers

_PLACEMENT = "Placement on hosts and NUMA cells"


class SidePanel(Vertical):
    """Reads and shows the details and the placement of the selected stack or resource."""

    class PlacementChanged(Message):
        """Posted when the panel's `placement` has changed."""

    class UsersChanged(Message):
        """Posted when the project has been read anew, so that `addresses` may give others."""

    def __init__(self, jobs: JobRunner, tree: ResourceTree) -> None:
        self.detail, self._cells = TextViewer(id="detail"), TextViewer(id="placement")
        self._cells.can_focus = False
        super().__init__(self.detail, self._cells, id="side")
        self.placement: PlacementBars | None = None
        self._jobs, self._engine, self._tree = jobs, jobs.app.engine, tree
        self._placements = PlacementReader(self._engine)
        self._users = OutsideUsers(jobs, self._users_changed)
        # Whether an operation is running on any stack.
        self.anything_runs = False
        self._resource: Resource | None = None
        self._is_blank = False
        # The resource that was last described, with its details or the reason why there are none.
        self._described: tuple[Resource, ResourceDetail | str] | None = None

    @property
    def _live_stack(self) -> Stack | None:
        return stack if (stack := self._tree.stack) and is_live(stack) else None

    def show(self, resource: Resource | None) -> None:
        """Show a resource of the tree's stack, or the stack itself if `resource` is None."""
        self._resource, self._is_blank, stack = resource, False, self._live_stack
        asked, answer = self._described or (None, "")
        if stack and resource and (asked != resource or isinstance(answer, str)):
            self._jobs.ask(
                partial(self._engine.describe, stack.name, resource.path),
                partial(self._store_detail, resource),
                # The resource may be gone, or its values be encrypted with a key that we lack.
                failed=lambda error: self._store_detail(resource, crash.format_error(error)),
                queue="heat" if stack.kind.remote else "detail",
            )
            if stack.kind.remote:  # Heat may be slow, so show what is known meanwhile.
                self._show_detail()
        else:
            self._show_detail()
        if stack and resource:
            self._users.read(stack, anything_runs=self.anything_runs)
        # The first read of the placement imports much, and the first frame must not wait for it.
        self.call_after_refresh(self.read_placement)

    def clear(self) -> None:
        """Show nothing, since no row is selected."""
        self._resource, self._is_blank, self.placement = None, True, None
        self._show_detail()
        set_title(self._cells, _PLACEMENT)
        self._cells.show(())

    def addresses(self) -> dict[str, list[str]]:
        """Return, by path, the addresses and ids of the stack's objects, once they are read."""
        return self._users.addresses(stack) if (stack := self._live_stack) else {}

    def _users_changed(self) -> None:
        self._show_detail()
        self.post_message(self.UsersChanged())

    def _store_detail(self, resource: Resource, answer: ResourceDetail | str) -> None:
        self._described = resource, answer
        self._show_detail()

    def _show_detail(self) -> None:
        stack, resource = None if self._is_blank else self._tree.stack, self._resource
        set_title(self.detail, clean(resource.path if resource else stack.name if stack else ""))
        self.detail.show(self._lines(stack, resource) if stack else ())
        # A manifest places nothing, and a task's output needs the room.
        self._cells.set_class(bool(stack and not stack.kind.on_cloud), "-unused")

    def _lines(self, stack: Stack, resource: Resource | None) -> Iterator[Text]:
        if resource is None or resource.path not in stack.resources:
            yield from details.stack_lines(stack, self._engine.cloud_name, self._users.lines(stack))
            return
        asked, answer = self._described or (None, None)
        if not asked or (asked.path, asked.id) != (resource.path, resource.id):
            answer = None
        known = None if isinstance(answer, str) else answer
        yield from details.resource_lines(
            resource, self._tree, known, self._users.lines(stack, resource.path)
        )
        if isinstance(answer, str):
            yield from (Text(), Text(f"Its values are not shown: {clean(answer)}", "muted"))

    def read_placement(self) -> None:
        """Read the selection's placement again, in the background, and show it."""
        if self._tree.stack and not self._is_blank and self.is_attached and self.screen.is_current:
            room = max(self.app.size.height // 4 - 2, 5)
            path = self._resource.path if self._resource else None
            read = partial(self._placements.read, self._live_stack, path, room)
            failed = self._show_placement_error
            self._jobs.ask(read, self._show_placement, failed=failed, queue="placement")

    def _show_placement(self, placement: PlacementBars) -> None:
        if placement != self.placement and not self._is_blank:
            self.placement = placement
            if placement.host_names != self._tree.host_names:
                self._jobs.app.host_names = self._tree.host_names = placement.host_names
                self._tree.refresh()
                self._show_detail()
            legend = Text.assemble(("◆", "accent"), " selection  ", ("■", "ok"), " others")
            set_title(self._cells, _PLACEMENT, legend if placement.own else "allocated")
            self._cells.show(placement.lines)
            self.post_message(self.PlacementChanged())

    def _show_placement_error(self, error: Exception) -> None:
        self.placement = None
        text, refused = crash.format_error(error), isinstance(error, Refused)
        self._cells.show([Text(text, "muted") if refused else Text(f"✖ {text}", "bad")])
        self.post_message(self.PlacementChanged())
