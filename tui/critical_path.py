"""When each step of an operation ran, and the chain of steps that decided how long it took."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from stackview.engine import Event

from .tree_layout import container_paths
from .wording import phase


@dataclass(eq=False, slots=True)
class TimedStep:
    """A resource may have several, such as its replacement and then its predecessor's delete."""

    path: str
    first: Event
    last: Event
    # The container's step that it ran within.
    within: "TimedStep | None"
    # A rollback, and the deletes after an update, each begin when all before them has ended.
    stage: tuple[int, bool]
    has_members: bool = False

    @property
    def action(self) -> str:
        return self.first.status.partition("_")[0].lower()

    @property
    def is_open(self) -> bool:
        return phase(self.last.status) == "running"

    def seconds(self, now: datetime) -> float:
        return max(((now if self.is_open else self.last.time) - self.first.time).total_seconds(), 0)


def split_operations(events: Iterable[Event]) -> list[list[Event]]:
    """Heat numbers no operations, so the stack's own events must tell them apart."""
    found: list[list[Event]] = []
    resting = True
    for event in events:
        begins = event.resource is None and phase(event.status) == "running"
        if not found or (begins and resting and not event.status.startswith("ROLLBACK")):
            found.append([])
        if event.resource is None:
            resting = not begins
        found[-1].append(event)
    return found


class OperationTiming:
    """Of one operation, whose events may come in several parts."""

    def __init__(self) -> None:
        self.steps: list[TimedStep] = []
        self.first: Event | None = None
        self.last: Event | None = None
        self._open: dict[str, TimedStep] = {}
        self._by_path: dict[str, list[TimedStep]] = defaultdict(list)
        # By the step that they ran within, in the order in which they ended.
        self._ended: dict[TimedStep | None, list[TimedStep]] = defaultdict(list)
        self._rollbacks = 0

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            self.first, self.last = self.first or event, event
            if event.resource is None:
                self._rollbacks += event.status == "ROLLBACK_IN_PROGRESS"
            elif self._is_of_a_step(event):
                self._note(event.resource, event)

    def _is_of_a_step(self, event: Event) -> bool:
        """A signal is not, nor is a remark on a resource at rest, such as that a hook pauses it."""
        if event.status.startswith("SIGNAL"):
            return False
        settled = event.status.endswith("_COMPLETE") and not event.status.startswith("SKIP")
        return event.resource in self._open or not settled

    def _note(self, path: str, event: Event) -> None:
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
        """From the first step to the last, each with whether the graph made it wait.

        It is traced back from the end, through what each step waited for last. `needs` is today's
        graph, so it is believed only where the times agree with it to within `slack` seconds.
        """
        needed_by: dict[str, list[str]] = defaultdict(list)
        for path, needed in needs.items():
            for other in needed:
                needed_by[other].append(path)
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
            before, by_graph = self._awaited(step, graph, step.path in needs, slack)
            chain[step] = by_graph
            step = innermost(before) if before else step.within
        return dict(sorted(chain.items(), key=lambda entry: entry[0].first.seq))

    def _last_within(self, container: TimedStep | None, root_cause: str | None) -> TimedStep | None:
        """Of a failure, the step that caused it and not one that was cancelled for it."""
        ended = self._ended.get(container)
        if not ended:
            return None
        if root_cause and phase(ended[-1].last.status) == "failed":
            for path in (root_cause, *container_paths(root_cause)):
                for step in self._by_path.get(path, ()):
                    if (step.within, step.stage) == (container, ended[-1].stage):
                        return step
        return ended[-1]

    def _awaited(
        self, step: TimedStep, graph: Mapping[str, Sequence[str]], in_graph: bool, slack: float
    ) -> tuple[TimedStep | None, bool]:
        ended = self._ended.get(step.within, [])
        count = bisect_left(ended, step.first.seq, key=lambda one: one.last.seq)
        if not count or self.first is None:
            return None, False
        latest = ended[count - 1]
        needed = max(self._needed(step, graph), key=lambda one: one.last.seq, default=None)
        if needed and (latest.last.time - needed.last.time).total_seconds() <= slack:
            return needed, True
        could_start = step.within.first if step.within else self.first
        late = (step.first.time - could_start.time).total_seconds() > slack
        return (latest if late or ended[0].stage != step.stage or not in_graph else None), False

    def _needed(self, step: TimedStep, graph: Mapping[str, Sequence[str]]) -> Iterator[TimedStep]:
        """Also through the resources that the operation left alone."""
        seen, ahead = {step.path}, [step.path]
        while ahead:
            for path in set(graph.get(ahead.pop(), ())) - seen:
                seen.add(path)
                peers = [
                    one
                    for one in self._by_path.get(path, ())
                    if (one.stage, one.within) == (step.stage, step.within)
                ]
                yield from (p for p in peers if not p.is_open and p.last.seq < step.first.seq)
                if not peers:
                    ahead.append(path)
