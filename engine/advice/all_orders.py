"""Trying every order of moves on a few hosts, where the solver's answer has none that works.

That happens when guests would have to swap places, or when Nova picks another cell than the
solver. A guest may then have to move twice, or to move only so that Nova picks the right cell.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from math import prod
from typing import NamedTuple

from .control import SearchControl
from .host_states import HostState, HostStates
from .problem import Cost, Kind, MovableGuest, MoveProblem
from .replay import Schedule

_MOST_ARRANGEMENTS = 300_000
_MOST_HOST_STATES = 50_000
_MOST_MIXES = 1_000


class Tried(NamedTuple):
    """The cheapest schedule if one was found, and a cost that no other beats.

    The cost is None if every order was tried, and none reaches the goal.
    """

    schedule: Schedule | None
    bound: Cost | None


class _Position(NamedTuple):
    """Where everyone is after a `move`, which follows the step `earlier`."""

    states: tuple[HostState, ...]
    places: tuple[int, ...]
    """The position of each guest's host, or -1 while it is on a host that is to be emptied."""
    move: tuple[MovableGuest, str] | None = None
    earlier: "_Position | None" = None


def try_all_orders(problem: MoveProblem, ceiling: Cost | None, control: SearchControl) -> Tried:
    """Look for the cheapest schedule that costs less than `ceiling`, cheapest orders first."""
    mixes = prod(len(servers) + 1 for servers in problem.new.values())
    if mixes > _MOST_MIXES or any(map(problem.must_gather, problem.wanted)):
        return Tried(None, Cost())
    orders = _Orders(problem, control)
    found = orders.search(ceiling)
    if orders.states.gave_up or _shared_room_is_short(problem, orders.guests):
        return found._replace(bound=Cost())
    return found


def _shared_room_is_short(problem: MoveProblem, guests: list[MovableGuest]) -> bool:
    """Say whether a sharing provider could run out, which single hosts' states do not show."""
    needed: Counter[str] = Counter()
    for kind in (*problem.wanted.elements(), *(guest.kind for guest in guests)):
        needed.update(kind.shape.fitter.request.totals)
    rooms = (problem.fleet.available[name] for name in problem.fleet.layout.sharing)
    return any(needed[cls] > n for room in rooms for cls, n in room.items())


class _Orders:
    """Walks through the arrangements that moves can reach."""

    def __init__(self, problem: MoveProblem, control: SearchControl) -> None:
        self._problem, self._control = problem, control
        self.states = HostStates(problem)
        self.guests = [*problem.evacuees, *(r for h in problem.hosts for r in problem.residents(h))]
        self._new = Counter({kind: len(servers) for kind, servers in problem.new.items()})
        self._mixes: dict[HostState, dict[tuple[int, ...], tuple[Kind, ...]]] = {}

    def search(self, ceiling: Cost | None) -> Tried:
        positions = {host: at for at, host in enumerate(self._problem.hosts)}
        places = tuple(positions.get(guest.host, -1) for guest in self.guests)
        first = _Position(tuple(map(self.states.first, positions)), places)
        # The moves that must be made are counted from the start.
        costs = {first.states: self._problem.least_cost}
        queue, count = [(costs[first.states], 0, first)], 0
        while queue:
            cost, _, step = heappop(queue)
            if cost > costs[step.states]:
                continue
            too_many = len(costs) > _MOST_ARRANGEMENTS or len(self.states) > _MOST_HOST_STATES
            if too_many or self._control.should_stop():
                return Tried(None, cost)
            if -1 not in step.places and (boots := self._boots(step.states)) is not None:
                return Tried(Schedule(_moves_to(step), boots), cost)
            for later, total in self._next_steps(step, cost, ceiling):
                if later.states not in costs or total < costs[later.states]:
                    costs[later.states], count = total, count - 1
                    heappush(queue, (total, count, later))
        return Tried(None, ceiling)

    def _next_steps(
        self, step: _Position, cost: Cost, ceiling: Cost | None
    ) -> Iterator[tuple[_Position, Cost]]:
        for number, (guest, place) in enumerate(zip(self.guests, step.places, strict=True)):
            total = cost if place < 0 else Cost(cost.moves + 1, cost.memory + guest.holding.memory)
            if ceiling is not None and total >= ceiling:
                continue
            for at, state in enumerate(step.states):
                if at != place and (after := self.states.with_guest(state, guest.kind, guest.id)):
                    states, places = list(step.states), list(step.places)
                    states[at], places[number] = after, at
                    if place >= 0:
                        states[place] = self.states.without(states[place], guest)
                    yield _Position(tuple(states), tuple(places), (guest, state.host), step), total

    def _boots(self, states: tuple[HostState, ...]) -> list[tuple[Kind, str]] | None:
        """Return an order and a host for every new server, if they all fit on these hosts."""
        ways: dict[tuple[int, ...], list[tuple[Kind, str]]] = {tuple(self._new.values()): []}
        for state in states:
            for left, boots in list(ways.items()):
                for mix, order in self._mixes_on(state).items():
                    rest = tuple(n - taken for n, taken in zip(left, mix, strict=True))
                    if rest not in ways and min(rest, default=0) >= 0:
                        ways[rest] = [*boots, *((kind, state.host) for kind in order)]
        return ways.get((0,) * len(self._new))

    def _mixes_on(self, state: HostState) -> dict[tuple[int, ...], tuple[Kind, ...]]:
        """Return an order for each mix of new servers that can boot on a host."""
        if state not in self._mixes:
            mixes = self._mixes.setdefault(state, {})
            for order in self.states.boot_orders(state, self._new):
                self._control.check()
                mixes.setdefault(tuple(map(order.count, self._new)), order)
        return self._mixes[state]


def _moves_to(last: _Position) -> list[tuple[MovableGuest, str]]:
    moves, step = [], last
    while step.move and step.earlier:
        moves.append(step.move)
        step = step.earlier
    return moves[::-1]
