"""Finding the fewest moves that reach a goal.

A greedy pass gives a first plan. On a large fleet, the hosts' offers then give a bound and a
shortlist. The solver assigns guests among the shortlisted hosts, and then among more and more of
them, until a plan meets the bound. A plan counts only once the scheduler has replayed it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

from ..capacity.view import FleetView
from ..model.errors import join_names
from ..model.gc_pause import gc_paused
from ..placement.names import PCPU
from ..placement.provider_fit import total_free
from ..placement.providers import describe_amount
from .all_orders import try_all_orders
from .assignment import Assignment
from .control import SearchControl, SearchStopped
from .goal import Goal
from .greedy import greedy_plan, nearest_misses
from .host_states import HostStates
from .mobility import locked_in_guests
from .moves import MovePlan, PlanVerdict
from .ordering import Ordering
from .problem import Cost, MovableGuest, MoveProblem
from .replay import Replay, Schedule, replay
from .shortlist import Shortlist, shortlists

_FEW_HOSTS = 12
_MOST_VARIABLES = 100_000
_FIRST_PROPOSALS, _MORE_PROPOSALS = 4, 30
_NO_ROOM = "no migrations make enough room"


def find_moves(
    view: FleetView, goal: Goal, control: SearchControl, *, any_plan: bool = False
) -> MovePlan:
    """Return the plan with the fewest moves, and then the least memory, that reaches a goal.

    With `any_plan`, the first plan that works will do. Nothing is changed, and volumes never move.
    Raises `FlavorError` if Nova would refuse a new server.
    """
    with gc_paused():
        sure = last = _MoveSearch(MoveProblem(view, goal), control, any_plan).run()
        settled = sure.best and (any_plan or sure.best.cost == sure.problem.least_cost)
        if sure.problem.met_doubts and not settled:
            # What could not be checked might allow a better plan, so the proof has to count on it.
            last = _MoveSearch(
                MoveProblem(view, goal, certain=False), control, any_plan, sure.best
            ).run()
    found = last.best if last.best and not last.best.doubts else sure.best or last.best
    plan = MovePlan("unknown", bound=last.bound.moves)
    if not last.is_done and (control.cancelled or control.ran_out):
        how = "was cancelled" if control.cancelled else "ran out of time"
        plan = replace(plan, notes=(f"the search {how}",))
    if found is None and last.impossible:
        return MovePlan("no-fit", optimal=True, reasons=(last.impossible,))
    if found is None:
        why = last.open_question or "no plan was found, but one could not be ruled out"
        return replace(plan, reasons=(why,))
    plan = replace(plan, moves=tuple(found.moves), boots=tuple(found.boots))
    if found.doubts:
        return replace(plan, reasons=found.doubts)
    if last.best and last.best is not found:
        note = f"a plan that migrates less depends on an unknown: {'; '.join(last.best.doubts)}"
        plan = replace(plan, notes=(*plan.notes, note))
    verdict: PlanVerdict = "after-moves" if found.moves else "fits"
    return replace(plan, verdict=verdict, optimal=found.cost <= last.bound)


class _MoveSearch:
    """One search: its `best` plan, and the `bound` below which no plan's cost can be."""

    def __init__(
        self,
        problem: MoveProblem,
        control: SearchControl,
        any_plan: bool,
        best: Replay | None = None,
    ) -> None:
        self.problem, self._control, self._any_plan = problem, control, any_plan
        self.best, self.bound = best, problem.least_cost
        self.impossible = ""
        """Why there is no plan, once that is proved."""
        self.open_question = ""
        """Why finding that there is no plan proves nothing."""

    @property
    def is_done(self) -> bool:
        reached = self.best and (self._any_plan or self.best.cost <= self.bound)
        return bool(self.impossible or self.open_question or reached)

    @property
    def _ceiling(self) -> Cost | None:
        return self.best.cost if self.best else None

    def run(self) -> "_MoveSearch":
        self._note(None)
        with suppress(SearchStopped):
            for stage in self._stages():
                self._control.stage = stage
                if self.is_done:
                    break
                self._control.check()
        return self

    def _stages(self) -> Iterator[str]:
        """Do the work, and before each stage yield its name."""
        problem, control = self.problem, self._control
        if kept := [
            problem.info(e.id).label for e in problem.evacuees if e.id in problem.goal.keep
        ]:
            self.impossible = f"{join_names(kept)} may not be migrated"
        yield "placing the guests one by one"
        with control.share(0.5):
            self._note(greedy_plan(problem, control))
        yield "checking the totals"
        self.impossible = _lack_of_room(problem)
        yield "finding the guests that can be migrated"
        problem.leave_in_place(locked_in_guests(problem, control))
        if len(problem.hosts) > _FEW_HOSTS:
            yield from self._search_parts()
        yield "solving for all hosts"
        movers = self._movers(problem.hosts)
        if self._is_too_large(problem.hosts, movers):
            return
        whole = self._assignment(problem.hosts, movers)
        with control.share(0.5 if len(problem.hosts) <= _FEW_HOSTS else 1):
            self._propose(whole, _FIRST_PROPOSALS, proves=True)
        if len(problem.hosts) <= _FEW_HOSTS:
            yield "trying every order of migrations"
            with control.share(0.7):
                schedule, bound = try_all_orders(problem, self._ceiling, control)
                self._replay(schedule)
                self._raise_bound(bound)
        yield "solving for all hosts"
        self._propose(whole, _MORE_PROPOSALS)

    def _search_parts(self) -> Iterator[str]:
        """Look for a plan among the hosts that are the most likely to be in the best one."""
        problem, control = self.problem, self._control
        chosen, lists = Shortlist(None, [], []), shortlists(problem, self._ceiling, control)
        while True:
            yield "estimating the migrations for each host"
            found = None
            with control.share(0.7):
                found = next(lists, None)
            if found is None:
                break
            self._raise_bound((chosen := found).bound)
            yield "solving for the most promising hosts"
            with control.share(0.2):
                hosts = self._with_receivers(chosen.hosts, chosen.leaving)
                if not self._is_too_large(hosts, chosen.leaving):
                    self._propose(self._assignment(hosts, chosen.leaving), _MORE_PROPOSALS)
        yield "ranking the hosts"
        misses = (sorted(nearest_misses(problem, kind, control)) for kind in problem.wanted)
        nearest = (miss[1] for miss in chain.from_iterable(zip_longest(*misses)) if miss)
        used = [move.source for move in self.best.moves] if self.best else []
        in_order = dict.fromkeys(chain(chosen.hosts, used, nearest))
        ranked = [host for host in in_order if host not in problem.goal.empty]
        size = max(len(chosen.hosts), _FEW_HOSTS // 2)
        while 2 * size <= len(problem.hosts):
            yield f"solving for {min(size, len(ranked))} hosts"
            movers = self._movers(ranked[:size])
            if self._is_too_large(hosts := self._with_receivers(ranked[:size], movers), movers):
                return
            with control.share(0.4):
                self._propose(self._assignment(hosts, movers), _FIRST_PROPOSALS)
            if size >= len(ranked):
                return
            size *= 2

    def _movers(self, hosts: Sequence[str]) -> list[MovableGuest]:
        return [resident for host in hosts for resident in self.problem.residents(host)]

    def _with_receivers(self, hosts: Sequence[str], movers: Sequence[MovableGuest]) -> list[str]:
        """Return these hosts, and others that have room now for the guests that might need it."""
        problem, found = self.problem, dict.fromkeys(hosts)
        kinds = problem.wanted + Counter(each.kind for each in movers)
        likely = min(kinds.total(), 3 * problem.wanted.total())
        for kind in kinds:
            self._control.check()
            members = len(problem.members[kind.group.id]) if kind.group else 0
            found |= dict.fromkeys(problem.room(kind.shape, likely + members + _FEW_HOSTS))
        return list(found)

    def _is_too_large(self, hosts: Sequence[str], movers: Sequence[MovableGuest]) -> bool:
        kinds = {*self.problem.wanted, *(each.kind for each in movers)}
        arrivals = sum(min(len(hosts), len(kind.shape.hosts)) for kind in kinds)
        return len(movers) + 2 * arrivals > _MOST_VARIABLES

    def _assignment(self, hosts: Sequence[str], movers: Sequence[MovableGuest]) -> Assignment:
        return Assignment(self.problem, hosts, movers, self._control)

    def _propose(self, assignment: Assignment, attempts: int, proves: bool = False) -> None:
        """Have the solver propose plans until one has an order that works.

        With `proves`, the assignment has all hosts and guests, so its first bound holds for all.
        """
        states, floor = HostStates(self.problem), self.bound
        if self.best:
            assignment.limit_moves(self.best.cost.moves)
        for attempt in range(attempts):
            # The solver may use all the time that it gets, and its answer has yet to be replayed.
            with self._control.share(0.9):
                proposal, least, finished = assignment.solve(floor)
            if proves and not attempt:
                self._raise_bound(None if finished and proposal is None else least)
            if proposal is None or (self.best and least >= self.best.cost):
                return
            floor, ordering = max(floor, least), Ordering(states, proposal, self._control)
            if self._replay(ordering.find()):
                return
            for host in ordering.blamed or [host for _, host in proposal.arriving][:1]:
                assignment.rule_out(proposal, host)

    def _replay(self, schedule: Schedule | None) -> bool:
        self._note(found := schedule and replay(self.problem, schedule))
        return found is not None

    def _note(self, found: Replay | None) -> None:
        if found and (self.best is None or found.cost < self.best.cost):
            self.best = found
        self._control.best = self.best.cost.moves if self.best else None
        self._control.bound = self.bound.moves

    def _raise_bound(self, bound: Cost | None) -> None:
        """Note a cost that no plan beats, or with None that there is no plan to be found."""
        if bound is not None:
            self.bound = max(self.bound, bound)
        elif self.best is None and self.problem.has_guessed:
            self.open_question = "no plan was found, but some guests' flavors are not known"
        elif self.best is None:
            goal = self.problem.goal
            self.impossible = _NO_ROOM if goal.others_may_move else "they do not all fit"
        self._note(None)


def _lack_of_room(problem: MoveProblem) -> str:
    """Say why no moves can help, if totals or the empty hosts show that. Else return nothing."""
    fleet, needed = problem.fleet, Counter[str]()
    for kind, count in problem.wanted.items():
        shape = kind.shape
        able = (host for host in shape.hosts if problem.demands(shape, host))
        if next(able, None) is None and (kind.is_new or not problem.has_guessed):
            evacuees = (problem.info(e.id).label for e in problem.evacuees if e.kind == kind)
            name = problem.new[kind][0].name if kind.is_new else next(evacuees)
            return f"no host could take {name}, even if it were empty"
        needed.update({cls: count * n for cls, n in shape.fitter.request.totals.items()})
    trees = [fleet.layout.hosts[host] for host in problem.hosts]
    providers = list({p.name: p for tree in trees for p in tree.pool}.values())
    pinning = any(kind.shape.fitter.request.fallback for kind in problem.wanted)
    for cls, amount in needed.items():
        # Some hosts count pinned CPUs as VCPU, and evacuees give back what they hold of storage.
        if cls == PCPU and pinning and not _all_count_pins(problem):
            continue
        shared = any(cls in fleet.providers[name].inventories for name in fleet.layout.sharing)
        free = total_free(fleet.available, providers, cls)
        if amount > free and not (shared and problem.evacuees):
            lack = f"{describe_amount(cls, amount)} is needed"
            return f"{lack}, and {describe_amount(cls, free)} is free in all"
    return ""


def _all_count_pins(problem: MoveProblem) -> bool:
    """Say whether every host takes a pinned guest only if it has the PCPU free for it."""
    fleet = problem.fleet
    for tree in map(fleet.layout.hosts.__getitem__, problem.hosts):
        if tree.is_described:
            pins = sum(state.free_dedicated for state in fleet.cells(tree.root.name))
            if pins > total_free(fleet.available, tree.members, PCPU):
                return False
        elif tree.has_nova_record and not any(PCPU in p.inventories for p in tree.members):
            return False
    return True
