"""The integer program that chooses which guests leave their hosts, and which hosts take them.

It looks only at where all are in the end, and may choose any cell. So no plan among its hosts and
guests costs less than its answer, but that answer may have no order in which Nova would make it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .control import SearchControl
from .demands import Amounts, Demand, Source, amount_in, is_shared, taken_from
from .problem import Cost, GroupRule, Kind, MovableGuest, MoveProblem
from .program import Program


class Proposal(NamedTuple):
    """The guests that leave, and how many of each kind arrive on each host."""

    leaving: list[MovableGuest]
    arriving: Counter[tuple[Kind, str]]


class Solution(NamedTuple):
    """The best proposal found, and a cost that none beats. `finished` is as in `SolverResult`."""

    proposal: Proposal | None
    bound: Cost
    finished: bool


class _Arrival(NamedTuple):
    """The variable that counts the guests of a kind that arrive on a host with one demand."""

    variable: int
    kind: Kind
    demand: Demand


class Assignment:
    """The program for some `hosts` and the `movers` on them. The problem's evacuees move too."""

    def __init__(
        self,
        problem: MoveProblem,
        hosts: Sequence[str],
        movers: Sequence[MovableGuest],
        control: SearchControl,
    ) -> None:
        self._problem, self._control = problem, control
        self._program = program = Program()
        self._leaves = {each: program.variable() for each in (*problem.evacuees, *movers)}
        self._moves = dict.fromkeys(self._leaves.values(), 1)
        self._memory = {at: each.holding.memory for each, at in self._leaves.items()}
        self._on: dict[str, list[MovableGuest]] = defaultdict(list)
        self._of: dict[Kind, list[MovableGuest]] = defaultdict(list)
        for each in self._leaves:
            self._on[each.host].append(each)
            self._of[each.kind].append(each)
        for evacuee in problem.evacuees:
            program.equal({self._leaves[evacuee]: 1}, 1)
        self._counts = problem.wanted + Counter(each.kind for each in movers)
        self._arrivals: dict[str, list[_Arrival]] = {}
        for host in hosts:
            control.check()
            self._arrivals[host] = self._possible_arrivals(host)
            self._limit_room(host)
            self._limit_groups(host)
        self._limit_shared_room()
        self._place_everyone()

    def _possible_arrivals(self, host: str) -> list[_Arrival]:
        free = self._problem.free(host)
        most = Counter({resource: max(amount, 0) for resource, amount in free.items()})
        for each in self._on[host]:
            most.update(each.holding.amounts)
        found = []
        for kind, count in self._counts.items():
            for demand in self._problem.demands(kind.shape, host):
                fitting = (amount_in(s, most) // n for s, n in demand.items() if not is_shared(s))
                if upper := min([count, *fitting]):
                    found.append(_Arrival(self._program.variable(upper), kind, demand))
        return found

    def _limit_room(self, host: str) -> None:
        arrivals = self._arrivals[host]
        for source in dict.fromkeys(s for each in arrivals for s in each.demand):
            if not is_shared(source):
                self._limit(source, arrivals, self._on[host], self._problem.free(host))

    def _limit_shared_room(self) -> None:
        """Limit what comes from sharing providers alone, whichever hosts draw on them."""
        everyone = [each for arrivals in self._arrivals.values() for each in arrivals]
        sources = {s: h for h, each in self._arrivals.items() for a in each for s in a.demand}
        for source, host in sources.items():
            if source and all(resource.record == "shared" for resource in source):
                self._limit(source, everyone, list(self._leaves), self._problem.free(host))

    def _limit(
        self, source: Source, arrivals: list[_Arrival], movers: list[MovableGuest], free: Amounts
    ) -> None:
        """Let no more arrive than is free or is freed."""
        taken = {each.variable: taken_from(source, each.demand) for each in arrivals}
        freed = {self._leaves[each]: -amount_in(source, each.holding.amounts) for each in movers}
        if len(source) == 1 and (excess := -free[min(source)]) > 0:
            # A host may stay over its capacity as long as nothing arrives.
            used = self._program.variable()
            takers = {at: 1 for at, amount in taken.items() if amount}
            self._program.at_most(takers | {used: -self._counts.total()}, 0)
            freed[used] = excess
        self._program.at_most(taken | freed, amount_in(source, free))

    def _limit_groups(self, host: str) -> None:
        """Keep an anti-affinity group within its limit on a host, if a member arrives there."""
        arriving: dict[GroupRule, dict[int, int]] = defaultdict(dict)
        for each in self._arrivals[host]:
            if each.kind.group and each.kind.group.policy == "anti-affinity":
                arriving[each.kind.group][each.variable] = 1
        for group, terms in arriving.items():
            leaving = {self._leaves[r]: -1 for r in self._on[host] if r.kind.group == group}
            spare = group.most_per_host - self._problem.members[group.id][host]
            self._program.at_most(terms | leaving, max(spare, 0))

    def _place_everyone(self) -> None:
        program = self._program
        arrivals: dict[Kind, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
        for host, possible in self._arrivals.items():
            for each in possible:
                arrivals[each.kind][host][each.variable] = 1
        gathering: dict[GroupRule | None, dict[str, int]] = defaultdict(dict)
        for kind, count in self._counts.items():
            placed = {at: 1 for terms in arrivals[kind].values() for at in terms}
            if kind.is_new:
                program.equal(placed, count)
            else:
                total = program.variable(count)
                program.equal({self._leaves[each]: 1 for each in self._of[kind]} | {total: -1}, 0)
                program.equal(placed | {total: -1}, 0)
                self._charge_returns(kind, total, arrivals[kind])
            for host, terms in arrivals[kind].items() if self._problem.must_gather(kind) else ():
                chosen = gathering[kind.group]
                chosen[host] = chosen[host] if host in chosen else program.variable()
                program.at_most(terms | {chosen[host]: -count}, 0)
        for chosen in gathering.values():
            program.at_most(dict.fromkeys(chosen.values(), 1), 1)

    def _charge_returns(self, kind: Kind, total: int, arrivals: dict[str, dict[int, int]]) -> None:
        """Count a second move for each guest that comes back to its own host, for another cell."""
        for host, terms in arrivals.items():
            if own := [each for each in self._on[host] if each.kind == kind]:
                returns = self._program.variable(len(own))
                self._moves[returns] = 1
                self._memory[returns] = min(each.holding.memory for each in own)
                leaving = {self._leaves[each]: 1 for each in own}
                self._program.at_most(terms | leaving | {total: -1, returns: -1}, 0)

    def limit_moves(self, most: int) -> None:
        self._program.at_most(self._moves, most)

    def rule_out(self, proposal: Proposal, host: str) -> None:
        """Let a host take fewer than a proposal gave it, unless another of its guests leaves.

        This may also rule out plans that work, so later bounds prove nothing.
        """
        counts = {kind: n for (kind, there), n in proposal.arriving.items() if there == host}
        others = (each for each in self._on[host] if each not in proposal.leaving)
        ways = {self._leaves[each]: 1 for each in others}
        for kind, count in counts.items():
            fewer, most = self._program.variable(), self._counts[kind]
            terms = {each.variable: 1 for each in self._arrivals[host] if each.kind == kind}
            self._program.at_most(terms | {fewer: most - count + 1}, most)
            ways[fewer] = 1
        self._program.at_least(ways, 1)

    def solve(self, floor: Cost) -> Solution:
        """Find the cheapest proposal. The solver stops at one that costs no more than `floor`."""
        outcome = self._program.minimise([self._moves, self._memory], self._control, floor)
        if (values := outcome.values) is None:
            return Solution(None, Cost(*outcome.bound), outcome.finished)
        arriving: Counter[tuple[Kind, str]] = Counter()
        for host, possible in self._arrivals.items():
            for each in possible:
                arriving[each.kind, host] += values[each.variable]
        leaving = [each for each, at in self._leaves.items() if values[at]]
        return Solution(Proposal(leaving, +arriving), Cost(*outcome.bound), outcome.finished)
