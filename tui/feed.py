"""Following the store. Reading blocks, so it is done on a thread, one read at a time."""

from dataclasses import dataclass

from stackview.engine import Engine, Event, Stack, StackSummary

from .look import is_broken

_KEPT_EVENTS = 2000


@dataclass(frozen=True, slots=True)
class Snapshot:
    stacks: list[StackSummary]
    # The one that is watched, and its latest events.
    stack: Stack | None = None
    events: tuple[Event, ...] = ()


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
        stacks = sorted(engine.stacks(deleted=deleted), key=_urgency)
        chosen = next(
            (s for s in stacks if wanted in (s.id, s.name)), stacks[0] if stacks else None
        )
        if chosen is None:
            self._last = Snapshot([])
        else:
            same = self._last.stack and self._last.stack.id == chosen.id
            known = self._last.events if same else ()
            new = engine.events(chosen.id, after=known[-1].seq if known else 0, last=_KEPT_EVENTS)
            # Read last, and used for its row too, so that no pane is ahead of the tree.
            stack = engine.show(chosen.id, deleted=True)
            stacks = [stack if other is chosen else other for other in stacks]
            self._last = Snapshot(stacks, stack, (*known, *new)[-_KEPT_EVENTS:])
        self._seen = seen
        return self._last


def is_live(stack: StackSummary) -> bool:
    return stack.status not in ("DELETE_COMPLETE", "ABANDON_COMPLETE")


def _urgency(stack: StackSummary) -> tuple[bool, bool, str]:
    return not is_live(stack), not is_broken(stack), stack.name
