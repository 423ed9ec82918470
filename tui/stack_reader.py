"""Reads what the Stacks page shows from the engine.

It blocks, so run one read at a time on a thread.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from stackview.engine import Engine, Event, HeatReadStatus, Resource, Stack, StackSummary

from .render import is_broken
from .tree_layout import TreeLayout, container_path

# How many events are shown, and how many are searched to find one resource's events, which may lie
# far back in a large stack's history.
_KEPT_EVENTS, _SEARCHED_EVENTS = 2000, 50_000
_Summary = TypeVar("_Summary", bound=StackSummary)


@dataclass(frozen=True, slots=True)
class StacksQuery:
    """The parameters of one read for the Stacks page: which stack, and with which view options."""

    # The id or name of the stack to read in full. If there is no such stack, the first is read.
    stack: str | None = None
    deleted: bool = False
    flipped: bool = False
    # If this path is set, only the events of that resource and its members are returned.
    events_of: str | None = None
    # Whether to read only the list, as when a filter hides every stack.
    only_list: bool = False


@dataclass(frozen=True, slots=True)
class StacksSnapshot:
    """The result of one read: all stacks, and the selected one in full.

    Whatever needs a pass over all resources, such as the layout, is computed in advance, so that no
    key has to wait for it.
    """

    stacks: list[StackSummary]
    # The selected stack, and its latest events.
    stack: Stack | None = None
    events: tuple[Event, ...] = ()
    events_of: str | None = None
    heat: HeatReadStatus = field(default_factory=HeatReadStatus)
    # This stays the same object for as long as the graph does not change.
    layout: TreeLayout = field(default_factory=lambda: TreeLayout({}))
    # For each group or nested stack: how many of its members have yet to finish.
    unfinished: Mapping[str, int] = field(default_factory=dict)


class StackReader:
    """Reads snapshots of the stacks, reusing the events and the layout of the last read."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: object = None
        self._layout = TreeLayout({})
        self._events: tuple[Event, ...] = ()
        self._events_key: object = None

    def read(self, query: StacksQuery) -> StacksSnapshot | None:
        """Return a snapshot, or None if neither the state nor the query has changed."""
        before, self._seen = self._seen, None
        seen = (self._engine.change_token(), query)
        snapshot = None if seen == before else self._snapshot(query)
        # This is reached only on success, so that after an error everything is read again.
        self._seen = seen
        return snapshot

    def _snapshot(self, query: StacksQuery) -> StacksSnapshot:
        engine = self._engine
        listed = engine.stacks(deleted=query.deleted, wait=False)
        stacks = sorted(map(_named_by_address, listed), key=_sort_key)
        if query.only_list or not stacks:
            return StacksSnapshot(stacks, heat=engine.heat_read_status())
        chosen = next((s for s in stacks if query.stack in (s.id, s.name)), stacks[0])
        events = self._events_of(chosen, query.events_of)
        # The stack is read last, and used for its row in the list too, so that no pane is ahead of
        # the tree.
        stack = _named_by_address(engine.show(chosen.id, deleted=True, wait=False))
        # Sequential tasks are shown as a flat list, since a tree would indent each one further.
        flat = stack.kind.sequential
        needs = {path: () if flat else r.requires for path, r in stack.resources.items()}
        if (query.flipped, needs) != (self._layout.flipped, self._layout.needs):
            self._layout = TreeLayout(needs, query.flipped)
        return StacksSnapshot(
            [stack if other is chosen else other for other in stacks],
            stack,
            events,
            query.events_of,
            engine.heat_read_status(),
            self._layout,
            Counter(container_path(r.path) for r in stack.resources.values() if is_unfinished(r)),
        )

    def _events_of(self, stack: StackSummary, path: str | None) -> tuple[Event, ...]:
        """Return the stack's latest events, or those of one resource. Only new ones are fetched."""
        kept = _KEPT_EVENTS if path is None else _SEARCHED_EVENTS
        known = self._events if self._events_key == (stack.id, kept) else ()
        read = partial(self._engine.events, stack.id, last=kept, wait=False)
        # Fetch the last known event again, to notice a restored state that no longer has it.
        new = read(after=known[-1].seq - 1 if known else 0)
        if known and len(new) < kept and new[:1] != [known[-1]]:
            known, new = (), read()
        self._events, self._events_key = (known[:-1] + tuple(new))[-kept:], (stack.id, kept)
        if path is None:
            return self._events
        return tuple(e for e in self._events if f"{e.resource or ''}/".startswith(f"{path}/"))


def _named_by_address(stack: _Summary) -> _Summary:
    """Return the stack named by its address, such as `heat:NAME` for one that Heat owns.

    That marks it on the screen, and sends each action to the right stack.
    """
    return replace(stack, name=stack.address) if stack.address != stack.name else stack


def is_live(stack: StackSummary) -> bool:
    """Return whether the stack has been neither deleted nor abandoned."""
    return stack.status not in ("DELETE_COMPLETE", "ABANDON_COMPLETE")


def is_unfinished(resource: Resource) -> bool:
    """Return whether an operation is working on the resource, or has yet to reach it."""
    return bool(resource.pending) or resource.status.endswith("_IN_PROGRESS")


def _sort_key(stack: StackSummary) -> tuple[bool, bool, bool, bool, str]:
    """Put failed stacks first, then those whose check found drift, and deleted ones last."""
    is_well, was_checked = not is_broken(stack), stack.status == "CHECK_FAILED"
    return not is_live(stack), is_well, was_checked, stack.kind.remote, stack.name
