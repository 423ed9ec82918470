"""The tree of a stack's resources, with their live statuses."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from stackview.engine import Resource, Stack

from .. import render
from ..host_names import HostNames
from ..stack_reader import StacksSnapshot, is_unfinished
from ..tree_layout import Dependencies, TreeLayout, container_paths
from ..wording import STATE_GLYPHS, clean, phase
from .graph_tree import GraphTree, RowCells

_VERBS = {"CREATE": "creating", "UPDATE": "updating", "DELETE": "deleting", "CHECK": "checking"}
_VERBS |= {"RUN": "running"}


class ResourceTree(GraphTree):
    """Shows the stack of a `StacksSnapshot`, with each resource's status and progress."""

    host_names = HostNames()
    # By path: the addresses and ids of each resource's objects, which the filter matches too.
    addresses: Mapping[str, Sequence[str]] = {}
    _shown = StacksSnapshot([])

    @property
    def stack(self) -> Stack | None:
        return self._shown.stack

    @property
    def resources(self) -> Mapping[str, Resource]:
        return self.stack.resources if self.stack else {}

    def show(self, snapshot: StacksSnapshot) -> None:
        reset = (snapshot.stack and snapshot.stack.id) != (self.stack and self.stack.id)
        self._shown = snapshot
        types = (resource.type for resource in self.resources.values())
        self.set_graph(snapshot.layout.needs, types, reset=reset)

    def _layout_of(self, needs: Dependencies) -> TreeLayout:
        """Return the layout that the reader made on its thread, unless it is out of date."""
        ready = self._shown.layout
        fits = ready.needs is needs and ready.flipped == self.flipped
        return ready if fits else super()._layout_of(needs)

    def filter_by_words(self, words: list[str]) -> None:
        def matches(path: str) -> bool:
            one = self.resources[path]
            more = " ".join(self.addresses.get(path, ())) + " drifted" * one.has_drifted
            text = f"{path} {one.type} {one.status} {one.summary} {one.id or ''} {more}".lower()
            return all(map(text.__contains__, words))

        self.filter_rows(matches if words else None)

    def row_state(self, key: str) -> tuple[str, str]:
        return self._relation(key)

    def row_cells(self, path: str) -> RowCells:
        resource = self.resources[path]
        glyph, style = render.status_glyph(resource.status), ""
        now, note = phase(resource.status), Text(clean(resource.summary))
        timed = now in ("complete", "failed") and resource.finished is not None
        if resource.hook:
            glyph, note = Text("‖", "warn"), Text(f"paused at {clean(resource.hook)}", "warn")
        elif now == "running":
            action = resource.status.partition("_")[0]
            doing = (
                self._member_progress(path)
                if resource.container
                else _VERBS.get(action, action.lower())
            )
            reason = clean(resource.reason)
            if reason and resource.status == "CREATE_IN_PROGRESS" and not resource.container:
                doing, reason = reason, ""  # A report such as where it was placed needs the room.
            note, timed = Text.assemble((doing, "busy"), f" {reason}" * bool(reason)), True
        elif self._is_due(resource):
            glyph, style, timed = Text(STATE_GLYPHS["waiting"], "muted"), "muted", False
            waits = render.short_names(self.pending_dependencies(path))
            obvious = self.stack and resource.pending == self.stack.latest.action != "update"
            plan = "" if obvious else f"to {resource.pending}, "
            note = Text(plan + (f"waiting on {waits}" if waits else "waiting its turn"), "muted")
        elif now == "failed":
            root = self.stack and self.stack.failure and self.stack.failure.resource == path
            note, style = Text(clean(resource.reason), "bad"), "bad.bold" if root else ""
        elif now == "waiting":
            note, style = Text("not started", "muted"), "muted"
        elif resource.status == "SKIP_COMPLETE":
            note, style = Text(f"skipped, {clean(resource.reason)}", "muted"), "muted"
        elif now == "suspended":
            note = Text.assemble(("suspended ", "warn"), note)
        took = render.elapsed(resource.started, None if now == "running" else resource.finished)
        right = Text.assemble(
            ("drifted " * (resource.has_drifted and now != "failed"), "warn"),
            ("protected " * resource.protected, "accent"),
            (took if timed and took != "0.0s" else "", "muted"),
        )
        return RowCells(glyph, resource.type, self.host_names.shorten_styled(note), right, style)

    def _is_due(self, resource: Resource) -> bool:
        """Return whether the running operation has yet to reach this resource."""
        return bool(resource.pending and self.stack and self.stack.latest.running)

    def _is_unfinished(self, path: str) -> bool:
        resource = self.resources.get(path)
        return resource is not None and is_unfinished(resource)

    def _member_progress(self, path: str) -> str:
        members = self.tree_layout.members.get(path, [])
        left = self._shown.unfinished.get(path, 0)
        if self.resources[path].status.startswith("DELETE"):
            return f"{left:,} left"
        return f"{len(members) - left:,}/{len(members):,}"

    def pending_dependencies(self, path: str) -> Iterator[str]:
        """Yield the unfinished resources that a queued resource waits for.

        A deletion waits for what needs it. A member also waits for whatever its containers wait
        for.
        """
        if not self._is_due(self.resources[path]):
            return
        deleting = self.resources[path].pending == "delete"
        edges = self.tree_layout.needed_by if deleting else self.tree_layout.needs
        for within in (path, *container_paths(path)):
            yield from filter(self._is_unfinished, edges.get(within, ()))
