"""A quick first plan: each guest in turn takes the scheduler's choice, or the nearest miss."""

from collections.abc import Iterator, Mapping
from functools import partial
from heapq import heapify, heappop, heappush

from .control import SearchControl
from .demands import Amounts, Demand, Source, amount_in, free_amounts
from .problem import Kind, MovableGuest, MoveProblem
from .replay import Replay, Schedule, replay

_HOSTS_TRIED = 200


def largest_first(kind: Kind) -> tuple[int, int]:
    """Return a sort key that puts the guests first that are the hardest to place."""
    flavor = kind.shape.guest.flavor
    return -flavor.ram, -flavor.vcpus


def shortfall(demand: Demand, free: Amounts) -> dict[Source, int]:
    """Return how much a host lacks of each part of a demand."""
    lacks = ((source, amount - amount_in(source, free)) for source, amount in demand.items())
    return {source: lack for source, lack in lacks if lack > 0}


def nearest_misses(
    problem: MoveProblem, kind: Kind, control: SearchControl
) -> list[tuple[float, str]]:
    """Return the hosts that could take a guest, each after the share of its needs that it lacks."""
    found = []
    for host in kind.shape.hosts:
        control.check()
        if demands := problem.demands(kind.shape, host):
            found.append((min(_distance(d, problem.free(host)) for d in demands), host))
    return found


def _distance(demand: Demand, free: Amounts) -> float:
    return max((n / demand[source] for source, n in shortfall(demand, free).items()), default=0.0)


def greedy_plan(problem: MoveProblem, control: SearchControl) -> Replay | None:
    """Return a plan that reaches the goal, if this simple way finds one."""
    greedy = _Greedy(problem, control)
    run, order = greedy.run, Schedule([], [])
    for evacuee in sorted(problem.evacuees, key=lambda evacuee: largest_first(evacuee.kind)):
        if not (greedy.move(evacuee) or (greedy.free_up(evacuee.kind) and greedy.move(evacuee))):
            return None
    for kind in sorted(problem.new, key=largest_first):
        for _ in problem.new[kind]:
            control.check()
            if not (run.boot(kind) or (greedy.free_up(kind) and run.boot(kind))):
                return None
            order.boots.append((kind, run.boots[-1].after.host))
    if not (run.moves and run.boots):
        return run
    # The new servers boot only after the last move, which may change the cells that guests get.
    return replay(problem, order._replace(moves=greedy.moves))


class _Greedy:
    """Makes room for one guest at a time."""

    def __init__(self, problem: MoveProblem, control: SearchControl) -> None:
        self._problem, self._control = problem, control
        self.run = Replay(problem)
        self.moves: list[tuple[MovableGuest, str]] = []
        self._misses: dict[Kind, list[tuple[float, str]]] = {}

    def move(self, resident: MovableGuest) -> bool:
        self._control.check()
        if moved := self.run.move(resident):
            self.moves.append((resident, self.run.moves[-1].target))
        return moved

    def free_up(self, kind: Kind) -> bool:
        """Move guests off the nearest miss until a guest of this kind fits. Say whether it does."""
        if not self._problem.goal.others_may_move:
            return False
        if kind not in self._misses:
            self._misses[kind] = nearest_misses(self._problem, kind, self._control)
            heapify(self._misses[kind])
        misses = self._misses[kind]
        for _ in range(min(len(misses), _HOSTS_TRIED)):
            distance, host = heappop(misses)
            self._control.check()
            leaving = min(self._evictions(kind, host), key=len, default=[])
            if leaving and all(map(self.move, leaving)) and self.run.find(kind):
                heappush(misses, (distance + 1, host))
                return True
        return False

    def _evictions(self, kind: Kind, host: str) -> Iterator[list[MovableGuest]]:
        """Yield guests whose leaving makes room on a host, for each choice of cells."""
        problem, run = self._problem, self.run
        free = free_amounts(run.fleet, run.fleet.layout.hosts[host])
        here = [each for each in problem.residents(host) if run.host_of(each) == host]
        able = {k for k in {each.kind for each in here} if run.find(k, source=host)}
        for demand in problem.demands(kind.shape, host):
            lacks, leaving = shortfall(demand, free), []
            staying = [each for each in here if each.kind in able]
            while lacks and staying:
                leaving.append(chosen := max(staying, key=partial(_usefulness, lacks)))
                staying.remove(chosen)
                left = ((s, n - amount_in(s, chosen.holding.amounts)) for s, n in lacks.items())
                lacks = {source: lack for source, lack in left if lack > 0}
            if not lacks:
                yield leaving


def _usefulness(lacks: Mapping[Source, int], resident: MovableGuest) -> tuple[float, int]:
    held = resident.holding
    return sum(min(amount_in(s, held.amounts) / n, 1) for s, n in lacks.items()), -held.memory
