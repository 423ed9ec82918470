"""Following the store. Reading blocks, so it is done on a thread, one read at a time."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from stackview.engine import Engine, Event, Freshness, Stack, StackSummary

from .look import is_broken

_KEPT_EVENTS = 2000
_Summary = TypeVar("_Summary", bound=StackSummary)


@dataclass(frozen=True, slots=True)
class Snapshot:
    stacks: list[StackSummary]
    # The one that is watched, and its latest events.
    stack: Stack | None = None
    events: tuple[Event, ...] = ()
    heat: Freshness = field(default_factory=Freshness)


class Feed:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: object = None
        self._last = Snapshot([])

    def read(self, wanted: str | None, deleted: bool) -> Snapshot | None:
        """None if nothing has changed. `wanted` is an id or a name; failing that, the first."""
        engine = self._engine
        seen = (engine.pulse(), wanted, deleted)
        if seen == self._seen:
            return None
        stacks = sorted(map(_addressed, engine.stacks(deleted=deleted, wait=False)), key=_urgency)
        chosen = next(
            (s for s in stacks if wanted in (s.id, s.name)), stacks[0] if stacks else None
        )
        if chosen is None:
            self._last = Snapshot([], heat=engine.heat_freshness())
        else:
            same = self._last.stack and self._last.stack.id == chosen.id
            known = self._last.events if same else ()
            new = engine.events(
                chosen.id, after=known[-1].seq if known else 0, last=_KEPT_EVENTS, wait=False
            )
            # Read last, and used for its row too, so that no pane is ahead of the tree.
            stack = _addressed(engine.show(chosen.id, deleted=True, wait=False))
            stacks = [stack if other is chosen else other for other in stacks]
            self._last = Snapshot(
                stacks, stack, (*known, *new)[-_KEPT_EVENTS:], engine.heat_freshness()
            )
        self._seen = seen
        return self._last


def _addressed(stack: _Summary) -> _Summary:
    """Heat's go by `heat:NAME`, which marks them and sends each action to the right one."""
    return replace(stack, name=stack.address) if stack.in_heat else stack


def is_live(stack: StackSummary) -> bool:
    return stack.status not in ("DELETE_COMPLETE", "ABANDON_COMPLETE")


def _urgency(stack: StackSummary) -> tuple[bool, bool, bool, str]:
    return not is_live(stack), not is_broken(stack), stack.in_heat, stack.name
