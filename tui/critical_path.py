"""Finds when each step of an operation ran, and the chain of steps that decided its duration."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from stackview.engine import Event

from .tree_layout import container_paths, reverse_edges
from .wording import phase


@dataclass(eq=False, slots=True)
class TimedStep:
    """One action on one resource, from its first event to its last.

    A resource may have several steps, such as creating its replacement and deleting the old one.
    """

    path: str
    first: Event
    last: Event
    # The step of the group or nested stack that this one ran within.
    within: "TimedStep | None"
    # The number of rollbacks so far, and whether this is a delete. Each such stage begins only when
    # the one before has ended.
    stage: tuple[int, bool]
    has_members: bool = False

    @property
    def action(self) -> str:
        return self.first.status.partition("_")[0].lower()

    @property
    def is_open(self) -> bool:
        return phase(self.last.status) == "running"

    def seconds(self, now: datetime) -> float:
        """Return how long the step took or, if it has not ended, has taken until `now`."""
        return max(((now if self.is_open else self.last.time) - self.first.time).total_seconds(), 0)


def split_operations(events: Iterable[Event]) -> list[list[Event]]:
    """Split a stack's events into one list for each operation, its rollback included.

    Heat does not number its operations, so they are told apart by the stack's own events.
    """
    found: list[list[Event]] = []
    idle = True
    for event in events:
        begins = event.resource is None and phase(event.status) == "running"
        if not found or (begins and idle and not event.status.startswith("ROLLBACK")):
            found.append([])
        if event.resource is None:
            idle = not begins
        found[-1].append(event)
    return found


class OperationTiming:
    """Collects one operation's steps from its events, which may be added in several batches."""

    def __init__(self) -> None:
        self.steps: list[TimedStep] = []
        self.first: Event | None = None
        self.last: Event | None = None
        self._open: dict[str, TimedStep] = {}
        self._by_path: dict[str, list[TimedStep]] = defaultdict(list)
        # The ended steps, in the order in which they ended, by the step that they ran within.
        self._ended: dict[TimedStep | None, list[TimedStep]] = defaultdict(list)
        self._rollbacks = 0

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            self.first, self.last = self.first or event, event
            if event.resource is None:
                self._rollbacks += event.status == "ROLLBACK_IN_PROGRESS"
            elif self._belongs_to_step(event):
                self._record(event.resource, event)

    def _belongs_to_step(self, event: Event) -> bool:
        """Return False for a signal, and for a note on an idle resource, such as a hook's pause."""
        if event.status.startswith("SIGNAL"):
            return False
        settled = event.status.endswith("_COMPLETE") and not event.status.startswith("SKIP")
        return event.resource in self._open or not settled

    def _record(self, path: str, event: Event) -> None:
        step = self._open.get(path) or self._begin(path, event)
        step.last = event
        if not step.is_open:
            self._ended[step.within].append(self._open.pop(path))

    def _begin(self, path: str, event: Event) -> TimedStep:
        within = next(filter(None, map(self._open.get, container_paths(path))), None)
        if within:
            within.has_members = True
        stage = (self._rollbacks, event.status.startswith("DELETE"))
        step = self._open[path] = TimedStep(path, event, event, within, stage)
        self.steps.append(step)
        self._by_path[path].append(step)
        return step

    def critical_path(
        self, needs: Mapping[str, Sequence[str]], slack: float, root_cause: str | None = None
    ) -> dict[TimedStep, bool]:
        """Return the steps that decided the operation's duration, from the first to the last.

        Each maps to whether it waited for the one before because of a dependency. The path is
        traced back from the end, through what each step waited for last. `needs` is today's graph,
        so it is trusted only where the times agree with it to within `slack` seconds.
        """
        needed_by = reverse_edges(needs)
        unfinished: dict[TimedStep | None, TimedStep] = {}
        for one in self._open.values():
            unfinished.setdefault(one.within, one)

        def innermost(step: TimedStep | None) -> TimedStep | None:
            while inner := unfinished.get(step) or self._last_within(step, root_cause):
                step = inner
            return step

        chain: dict[TimedStep, bool] = {}
        step = innermost(None)
        while step and step not in chain:
            graph = needed_by if step.action == "delete" else needs
            before, by_graph = self._predecessor(step, graph, step.path in needs, slack)
            chain[step] = by_graph
            step = innermost(before) if before else step.within
        return dict(sorted(chain.items(), key=lambda entry: entry[0].first.seq))

    def _last_within(self, container: TimedStep | None, root_cause: str | None) -> TimedStep | None:
        """Return the last step to end in a container or, after a failure, its root cause."""
        ended = self._ended.get(container)
        if not ended:
            return None
        if root_cause and phase(ended[-1].last.status) == "failed":
            for path in (root_cause, *container_paths(root_cause)):
                for step in self._by_path.get(path, ()):
                    if (step.within, step.stage) == (container, ended[-1].stage):
                        return step
        return ended[-1]

    def _predecessor(
        self, step: TimedStep, graph: Mapping[str, Sequence[str]], in_graph: bool, slack: float
    ) -> tuple[TimedStep | None, bool]:
        """Return the step that `step` waited for last, if any, and whether it is a dependency."""
        ended = self._ended.get(step.within, [])
        count = bisect_left(ended, step.first.seq, key=lambda one: one.last.seq)
        if not count or self.first is None:
            return None, False
        latest = ended[count - 1]
        needed = max(
            self._finished_dependencies(step, graph), key=lambda one: one.last.seq, default=None
        )
        if needed and (latest.last.time - needed.last.time).total_seconds() <= slack:
            return needed, True
        could_start = step.within.first if step.within else self.first
        late = (step.first.time - could_start.time).total_seconds() > slack
        return (latest if late or ended[0].stage != step.stage or not in_graph else None), False

    def _finished_dependencies(
        self, step: TimedStep, graph: Mapping[str, Sequence[str]]
    ) -> Iterator[TimedStep]:
        """Yield the steps that `step` depends on and that ended before it began.

        Dependencies are also followed through resources that the operation did not touch.
        """
        seen, pending = {step.path}, [step.path]
        while pending:
            for path in set(graph.get(pending.pop(), ())) - seen:
                seen.add(path)
                steps = self._by_path.get(path, ())
                peers = [p for p in steps if (p.stage, p.within) == (step.stage, step.within)]
                yield from (p for p in peers if not p.is_open and p.last.seq < step.first.seq)
                if not peers:
                    pending.append(path)
