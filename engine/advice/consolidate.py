"""Finding the most hosts that can be emptied, and the moves that do it.

Hosts are first emptied one by one. The solver then proposes larger sets of hosts that have room by
their sums, and each set is either emptied or ruled out, until the best plan meets the bound.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..capacity.view import FleetView
from ..model.plurals import counted
from .control import SearchControl, SearchStopped
from .emptying import (
    empty_hosts,
    plan_of,
    smallest_conflict,
    stop_notes,
    view_after,
)
from .evacuator import Evacuator, MoveRules, doubts_of, unlisted_guests
from .moves import Move, MovePlan
from .program import Program
from .room import kept_consumers
from .room_bound import RoomBound

# With more hosts than this, there are too many sets of them to rule out one by one.
_FEW_HOSTS = 60


@dataclass(frozen=True, slots=True)
class Consolidation:
    """The hosts that are `empty` after a `plan`, which is certain to work.

    They include those in `already_empty`. No plan leaves more hosts empty than `bound`. `unknown`
    says what could not be checked, and so may have kept a host from being emptied.
    """

    empty: tuple[str, ...]
    already_empty: tuple[str, ...]
    bound: int
    plan: MovePlan
    unknown: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def optimal(self) -> bool:
        return len(self.empty) >= self.bound

    @property
    def verdict(self) -> str:
        """`after-moves`, or with no move `no-fit` if it is proved that none helps, or `unknown`."""
        return "after-moves" if self.plan.moves else "no-fit" if self.optimal else "unknown"

    @property
    def summary(self) -> str:
        """The outcome in a few words."""
        more, moves = len(self.empty) - len(self.already_empty), len(self.plan.moves)
        words = f"{counted(more, 'host')} can be emptied with {counted(moves, 'migration')}"
        if not moves:
            words = "no host can be emptied" if self.optimal else "no way to empty a host was found"
        if self.already_empty:
            words += f", besides {len(self.already_empty):,} already empty"
        if self.optimal:
            return words + "; no plan empties more" * bool(moves)
        return f"{words}; no more than {self.bound:,} can be empty"


def plan_consolidation(
    view: FleetView, control: SearchControl, keep: Iterable[str] = ()
) -> Consolidation:
    """Find the most hosts that can be emptied. Guests stay in their zones and aggregates.

    `keep` names the guests and stacks that may not move. Nothing is changed.
    """
    view.require("consumers")
    search = _Consolidator(view, MoveRules(kept_consumers(view, list(keep)), nearby=True), control)
    with suppress(SearchStopped):
        search.run()
    empty = tuple(host for host in view.fleet.layout.hosts if host in search.empty)
    proved = len(empty) >= search.bound
    return Consolidation(
        empty,
        tuple(host for host in empty if host in search.idle),
        search.bound,
        plan_of(search.moves),
        () if proved else tuple(search.doubts),
        () if proved else stop_notes(control),
    )


class _Consolidator:
    """One search. `moves` always leave the hosts in `empty` empty."""

    def __init__(self, view: FleetView, rules: MoveRules, control: SearchControl) -> None:
        self._view, self._rules, self._control = view, rules, control
        self._start = start = Evacuator(view, rules, "pack")
        self._guests: dict[str, int] = {}
        """For each host that might be emptied: how many guests it has."""
        self._doubtful: set[str] = set()
        self.doubts: dict[str, None] = {}
        for host in view.fleet.layout.hosts:
            guests = start.guests_on(host)
            if any(each.guest is None or each.info.id in rules.keep for each in guests):
                continue
            self._guests[host] = len(guests)
            doubts = [why for e in guests if e.guest for why in e.guest.request(view.fleet).unknown]
            if doubts := [*doubts, *unlisted_guests(view.fleet, [host])]:
                self._doubtful.add(host)
                self.doubts |= dict.fromkeys(doubts)
        self._hosts = [host for host in self._guests if host not in self._doubtful]
        self._hosts.sort(key=lambda host: (start.memory_on(host), self._guests[host]))
        self.idle = frozenset(host for host in self._hosts if not self._guests[host])
        self.empty, self.moves, self.bound = self.idle, list[Move](), len(self._guests)

    @property
    def _is_done(self) -> bool:
        return len(self.empty) >= self.bound

    def _report(self) -> None:
        self._control.task = f"{len(self.empty):,} hosts can be empty, and at most {self.bound:,}"
        self._control.check()

    def run(self) -> None:
        with self._control.share(0.7):
            self._empty_one_by_one()
        self._move_each_once()
        with self._control.share(0.7):
            self._solve()
        self._extend()

    def _offer(self, hosts: Iterable[str], plan: MovePlan) -> bool:
        """Take a plan that empties these hosts, if it works and is the best so far."""
        self.doubts |= dict.fromkeys(doubts_of(plan.moves))
        empty = frozenset(hosts)
        if plan.works and (len(empty), -len(plan.moves)) > (len(self.empty), -len(self.moves)):
            self.empty, self.moves = empty, list(plan.moves)
        return plan.works

    def _empty_one_by_one(self) -> None:
        """Empty each host whose guests fit on the fullest of the others, from the lightest up."""
        evacuator = Evacuator(self._view, self._rules, "pack")
        for host in self._hosts:
            self._report()
            if host in self.empty:
                continue
            tried = evacuator.attempt([host], self.empty)
            if tried.stuck or doubts_of(tried.moves):
                self.doubts |= dict.fromkeys(() if tried.stuck else doubts_of(tried.moves))
                evacuator.undo()
            else:
                evacuator.commit()
                self.empty |= {host}
                self.moves += tried.moves

    def _move_each_once(self) -> None:
        """Look for shorter moves to the same end, if a guest passes through an emptied host."""
        if any(move.target in self.empty for move in self.moves):
            hosts = [host for host in self._hosts if host in self.empty]
            with self._control.share(0.2):
                self._offer(hosts, empty_hosts(self._view, hosts, self._rules, self._control)[0])

    def _solve(self) -> None:
        """Lower the bound, and on a small fleet try the sets of hosts that the solver proposes."""
        if self._is_done:
            return
        self._report()
        view, control, program = self._view, self._control, Program()
        empty = {host: program.variable() for host in self._guests}
        in_use = program.variable(len(empty))
        program.equal({in_use: 1} | dict.fromkeys(empty.values(), 1), len(empty))
        RoomBound(self._start, self._rules).constrain(program, empty)
        moved = {empty[host]: count for host, count in self._guests.items()}
        is_small, is_proof = len(view.fleet.layout.hosts) <= _FEW_HOSTS, True
        while not self._is_done:
            self._report()
            with control.share(0.3):
                found = program.minimise([{in_use: 1}, moved][: 1 + is_small], control)
            if is_proof:
                self.bound = max(min(self.bound, len(empty) - found.bound[0]), len(self.empty))
            hosts = [host for host, at in empty.items() if found.values and found.values[at]]
            if len(hosts) <= len(self.empty) or not is_small:
                return
            if self._doubtful.intersection(hosts):
                program.equal({empty[host]: 1 for host in self._doubtful}, 0)
                is_proof = False
                continue
            with control.share(0.3):
                plan, _ = empty_hosts(view, hosts, self._rules, control, from_any_state=True)
            if self._offer(hosts, plan):
                continue
            if plan.verdict == "no-fit":
                hosts = smallest_conflict(view, hosts, self._rules, control)
            else:
                is_proof = False
            program.at_most({empty[host]: 1 for host in hosts}, len(hosts) - 1)

    def _extend(self) -> None:
        """Try to empty each further host, with moves of other guests to make room."""
        view = view_after(self._view, self.moves)
        for host in self._hosts:
            if host in self.empty or self._is_done:
                continue
            self._report()
            hosts: Sequence[str] = [*sorted(self.empty), host]
            with self._control.share(0.2):
                plan, _ = empty_hosts(view, hosts, self._rules, self._control, any_plan=True)
                if plan.works and self._offer(hosts, plan_of([*self.moves, *plan.moves])):
                    view = view_after(view, plan.moves)
