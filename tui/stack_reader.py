"""Following the store. Reading blocks, so it is done on a thread, one read at a time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from stackview.engine import (
    Engine,
    Event,
    HeatReadStatus,
    Resource,
    Stack,
    StackSummary,
)

from .render import is_broken
from .tree_layout import TreeLayout, container_path

# Those of one resource may lie far back among a large stack's.
_KEPT_EVENTS, _SEARCHED_EVENTS = 2000, 50_000
_Summary = TypeVar("_Summary", bound=StackSummary)


@dataclass(frozen=True, slots=True)
class StacksQuery:
    # An id or a name. Failing that, the first stack.
    stack: str | None = None
    deleted: bool = False
    flipped: bool = False
    # The events of only this resource and its members.
    events_of: str | None = None


@dataclass(frozen=True, slots=True)
class StacksSnapshot:
    """It holds all that takes a pass over the resources, so that no key waits for one."""

    stacks: list[StackSummary]
    # The one that is watched, and its latest events.
    stack: Stack | None = None
    events: tuple[Event, ...] = ()
    events_of: str | None = None
    heat: HeatReadStatus = field(default_factory=HeatReadStatus)
    # The same object while the graph is the same.
    outline: TreeLayout = field(default_factory=lambda: TreeLayout({}))
    # By container: how many of its members are yet to finish.
    unfinished: Mapping[str, int] = field(default_factory=dict)


class StackReader:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: object = None
        self._outline = TreeLayout({})
        self._events: tuple[Event, ...] = ()
        self._events_key: object = None

    def read(self, wanted: StacksQuery) -> StacksSnapshot | None:
        """None if nothing has changed."""
        before, self._seen = self._seen, None
        seen = (self._engine.change_token(), wanted)
        snapshot = None if seen == before else self._snapshot(wanted)
        # After an error all is read again, changed or not.
        self._seen = seen
        return snapshot

    def _snapshot(self, wanted: StacksQuery) -> StacksSnapshot:
        engine = self._engine
        listed = engine.stacks(deleted=wanted.deleted, wait=False)
        stacks = sorted(map(_addressed, listed), key=_urgency)
        if not stacks:
            return StacksSnapshot([], heat=engine.heat_read_status())
        chosen = next((s for s in stacks if wanted.stack in (s.id, s.name)), stacks[0])
        events = self._events_of(chosen, wanted.events_of)
        # Read last, and used for its row too, so that no pane is ahead of the tree.
        stack = _addressed(engine.show(chosen.id, deleted=True, wait=False))
        # A chain of tasks reads better as a list than as a staircase.
        flat = stack.kind.sequential
        needs = {path: () if flat else r.requires for path, r in stack.resources.items()}
        if (wanted.flipped, needs) != (self._outline.flipped, self._outline.needs):
            self._outline = TreeLayout(needs, wanted.flipped)
        return StacksSnapshot(
            [stack if other is chosen else other for other in stacks],
            stack,
            events,
            wanted.events_of,
            engine.heat_read_status(),
            self._outline,
            Counter(container_path(r.path) for r in stack.resources.values() if is_unfinished(r)),
        )

    def _events_of(self, stack: StackSummary, path: str | None) -> tuple[Event, ...]:
        kept = _KEPT_EVENTS if path is None else _SEARCHED_EVENTS
        known = self._events if self._events_key == (stack.id, kept) else ()
        read = partial(self._engine.events, stack.id, last=kept, wait=False)
        # The last known one is read again, since a restored state may no longer have it.
        new = read(after=known[-1].seq - 1 if known else 0)
        if known and len(new) < kept and new[:1] != [known[-1]]:
            known, new = (), read()
        self._events, self._events_key = (known[:-1] + tuple(new))[-kept:], (stack.id, kept)
        if path is None:
            return self._events
        members = f"{path}/"
        return tuple(
            e for e in self._events if e.resource == path or (e.resource or "").startswith(members)
        )


def _addressed(stack: _Summary) -> _Summary:
    """Heat's go by `heat:NAME`, which marks them and sends each action to the right one."""
    return replace(stack, name=stack.address) if stack.address != stack.name else stack


def is_live(stack: StackSummary) -> bool:
    return stack.status not in ("DELETE_COMPLETE", "ABANDON_COMPLETE")


def is_unfinished(resource: Resource) -> bool:
    return bool(resource.pending) or resource.status.endswith("_IN_PROGRESS")


def _urgency(stack: StackSummary) -> tuple[bool, bool, bool, str]:
    return not is_live(stack), not is_broken(stack), stack.kind.remote, stack.name
