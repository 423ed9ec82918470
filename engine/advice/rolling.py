"""Planning a rolling maintenance: emptying hosts in the fewest batches, one after another.

The hosts of a batch are emptied and maintained together, and then take guests again.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

from ..capacity.view import FleetView
from ..model.plurals import counted
from ..placement.names import MEMORY
from ..placement.provider_fit import total_free
from .control import SearchControl, SearchStopped
from .emptying import (
    empty_hosts,
    plan_of,
    smallest_conflict,
    stop_notes,
    view_after,
)
from .evacuator import Evacuator, MoveRules, doubts_of, unlisted_guests
from .moves import Batch, Move, MovePlan
from .places import named_hosts
from .program import Program
from .room import kept_consumers
from .room_bound import RoomBound
from .staying_near import held_to_zones, leaving_notes, places_left

# With more hosts or variables than this, there are too many batches to rule out one by one.
_FEW_HOSTS, _MOST_VARIABLES = 40, 20_000
_FAILURES_THAT_END_A_BATCH = 100
_MOST_HOSTS_PLANNED_AGAIN = 200


@dataclass(frozen=True, slots=True)
class RollingPlan:
    """The batches in which some hosts can be maintained. No plan has fewer than `bound`.

    `verdict` is `fits`, `no-fit` or `unknown`. `left_out` has each host that is in no batch, with
    the reason, and `unknown` says what could not be checked.
    """

    hosts: tuple[str, ...]
    verdict: str
    batches: tuple[Batch, ...]
    bound: int
    left_out: dict[str, str]
    unknown: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def optimal(self) -> bool:
        """Whether it is proved that there is no plan with fewer batches, or none at all."""
        is_least = self.verdict == "fits" and len(self.batches) <= self.bound
        return is_least or self.verdict == "no-fit"

    @property
    def summary(self) -> str:
        """The outcome in a few words."""
        hosts = counted(len(self.hosts), "host")
        if self.left_out:
            hosts = f"{len(self.hosts) - len(self.left_out):,} of {hosts}"
        moves = counted(len(_moves_in(self.batches)), "migration")
        words = f"{hosts} in {counted(len(self.batches), 'batch')}, with {moves}"
        if self.left_out:
            return words
        is_least = len(self.batches) <= self.bound
        return f"{words}; " + (
            "no plan has fewer batches" if is_least else f"no plan has fewer than {self.bound}"
        )

    @property
    def plan(self) -> MovePlan:
        """All the moves, batch after batch."""
        return plan_of(_moves_in(self.batches))


def plan_rolling(
    view: FleetView,
    places: Iterable[str],
    control: SearchControl,
    keep: Iterable[str] = (),
    batch_size: int | None = None,
) -> RollingPlan:
    """Put the hosts of some places, or all hosts, into the fewest batches. Nothing is changed.

    `keep` names the guests and stacks that may not move. A batch has `batch_size` hosts at most.
    """
    view.require("consumers")
    hosts = named_hosts(view.fleet, places) or tuple(view.fleet.layout.hosts)
    rules = MoveRules(kept_consumers(view, list(keep)))
    search = _Batcher(view, hosts, rules, batch_size or len(hosts) or 1, control)
    with suppress(SearchStopped):
        search.run()
    done = {host for batch in search.batches for host in batch.hosts}
    unsettled = "no way to empty it was found"
    left_out = {h: search.impossible.get(h, unsettled) for h in hosts if h not in done}
    doubts = (*doubts_of(_moves_in(search.batches)), *unlisted_guests(view.fleet, hosts))
    doubts += ("no way was found to empty every host, but there might be one",) * bool(left_out)
    verdict = "no-fit" if search.impossible else "unknown" if doubts else "fits"
    unknown = doubts if verdict == "unknown" else ()
    plan = RollingPlan(hosts, verdict, tuple(search.batches), search.bound, left_out, unknown, ())
    notes = () if plan.optimal else stop_notes(control)
    if verdict == "fits" and len(hosts) <= _MOST_HOSTS_PLANNED_AGAIN:
        plan = replace(plan, batches=tuple(search.staying_near()))
    leaving = leaving_notes(places_left(view.fleet, _moves_in(plan.batches)))
    return replace(plan, notes=(*notes, *leaving))


def _moves_in(batches: Iterable[Batch]) -> list[Move]:
    return [move for batch in batches for move in batch.moves]


class _Batcher:
    """One search. `batches` can always be carried out, but may not have every host yet."""

    def __init__(
        self,
        view: FleetView,
        hosts: Sequence[str],
        rules: MoveRules,
        most: int,
        control: SearchControl,
    ) -> None:
        self._view, self._hosts, self._rules, self._most = view, hosts, rules, most
        self._control = control
        self.batches: list[Batch] = []
        self.bound = ceil(len(hosts) / most)
        self.impossible: dict[str, str] = {}
        """For each host that cannot be emptied even by itself: why not."""

    def run(self) -> None:
        if not self._fill_batches() or len(self.batches) <= self.bound:
            return
        room = RoomBound(Evacuator(self._view, self._rules), self._rules)
        with self._control.share(0.3):
            self._raise_bound(room)
        if len(self._hosts) <= _FEW_HOSTS and room.size * len(self.batches) <= _MOST_VARIABLES:
            self._solve(room)

    def staying_near(self) -> list[Batch]:
        """Return as few batches in which guests keep their zones and aggregates.

        Failing that, they keep only their zones, or else the batches stay as they are.
        """
        view, rules = self._view, self._rules
        left = places_left(view.fleet, _moves_in(self.batches))
        stricter = [(view, replace(rules, nearby=True))] if left else []
        if any(place.kind == "zone" for place in left):
            stricter.append((held_to_zones(view), rules))
        for held_view, held_rules in stricter:
            near = _Batcher(held_view, self._hosts, held_rules, self._most, self._control)
            with self._control.share(0.2):
                if near._fill_batches(len(self.batches)) and not doubts_of(_moves_in(near.batches)):
                    return near.batches
        return self.batches

    def _fill_batches(self, limit: int | None = None) -> bool:
        """Make one batch after another as large as it gets. Say whether all hosts are in one.

        With a `limit`, it makes no more batches than that, and does not ask the solver.
        """
        view, left = self._view, list(self._hosts)
        while left and len(self.batches) != limit:
            done = len(self._hosts) - len(left)
            self._control.task = f"{done:,} of {len(self._hosts):,} hosts are in a batch"
            batch = self._grow(view, left) or (None if limit else self._single(view, left))
            if not batch:
                return False
            self.batches.append(batch)
            view, taken = view_after(view, batch.moves), set(batch.hosts)
            left = [host for host in left if host not in taken]
        return not left

    def _grow(self, view: FleetView, left: Sequence[str]) -> Batch | None:
        """Return a batch of the hosts that can be emptied one after another, the fullest first."""
        # The emptiest hosts are those of the last batch, from which no guest has to move again.
        evacuator, trees = Evacuator(view, self._rules, "spread"), view.fleet.layout.trees
        taken, moves, failures = frozenset[str](), list[Move](), 0
        in_doubt = bool(doubts_of(_moves_in(self.batches)))
        free = total_free(view.fleet.available, list(view.fleet.providers.values()), MEMORY)
        for host in sorted(left, key=evacuator.memory_on, reverse=True):
            self._control.check()
            if len(taken) == self._most or (taken and failures > _FAILURES_THAT_END_A_BATCH):
                break
            own = total_free(evacuator.fleet.available, trees[host].members, MEMORY)
            if (lost := own + evacuator.memory_on(host)) > free:
                continue
            tried = evacuator.attempt([host], taken)
            doubts = doubts_of(tried.moves)
            # A larger batch is not worth turning a certain plan into an uncertain one.
            if tried.stuck or (doubts and taken and not in_doubt):
                evacuator.undo()
                failures += 1
                continue
            evacuator.commit()
            taken, free, failures = taken | {host}, free - lost, 0
            in_doubt |= bool(doubts)
            moves += tried.moves
        hosts = tuple(host for host in left if host in taken)
        if any(move.target in taken for move in moves):
            direct = Evacuator(view, self._rules, "spread").attempt(hosts)
            if not direct.stuck and (in_doubt or not doubts_of(direct.moves)):
                moves = direct.moves
        return Batch(hosts, tuple(moves)) if hosts else None

    def _single(self, view: FleetView, left: Sequence[str]) -> Batch | None:
        """Return a batch of the first host that the solver can empty, or note why it can none."""
        for host in left:
            self._control.check()
            with self._control.share(0.3):
                plan, partial = empty_hosts(
                    view, [host], self._rules, self._control, explain=True, from_any_state=True
                )
            if partial is None:
                self.impossible.clear()
                return Batch((host,), plan.moves)
            if plan.verdict == "no-fit":
                stuck = partial.stuck[0]
                self.impossible[host] = f"{stuck.evacuee.info.label}: {stuck.reason}"
        return None

    def _report(self) -> None:
        self._control.task = f"{len(self.batches)} batches will do, and {self.bound} are needed"
        self._control.check()

    def _raise_bound(self, room: RoomBound) -> None:
        """Bound the batches by the most of the hosts that can be empty at once."""
        self._report()
        program, count = Program(), len(self._hosts)
        empty, in_use = {host: program.variable() for host in self._hosts}, program.variable(count)
        program.equal({in_use: 1} | dict.fromkeys(empty.values(), 1), count)
        room.constrain(program, empty)
        if most := count - program.minimise([{in_use: 1}], self._control).bound[0]:
            self.bound = min(max(self.bound, ceil(count / most)), len(self.batches))

    def _solve(self, room: RoomBound) -> None:
        """Have the solver propose one batch fewer, until that is proved not to work."""
        conflicts, is_proof = list[Sequence[str]](), True
        while len(self.batches) > self.bound:
            self._report()
            proposal, finished = self._propose(room, len(self.batches) - 1, conflicts)
            if proposal is None:
                self.bound = len(self.batches) if finished and is_proof else self.bound
                return
            if (failed := self._carry_out(proposal)) is None:
                continue
            with self._control.share(0.3):
                plan, _ = empty_hosts(
                    self._view,
                    failed,
                    self._rules,
                    self._control,
                    any_plan=True,
                    from_any_state=True,
                )
            if plan.verdict == "no-fit":
                failed = smallest_conflict(self._view, failed, self._rules, self._control)
            else:
                is_proof = False
            conflicts.append(failed)

    def _propose(
        self, room: RoomBound, count: int, conflicts: Sequence[Sequence[str]]
    ) -> tuple[list[list[str]] | None, bool]:
        """Return up to `count` batches that have room in sum, and whether the solver ended."""
        program = Program()
        # Batches have no order here, so the nth host need only be tried in the first n of them.
        batches = [{host: program.variable() for host in self._hosts[n:]} for n in range(count)]
        for host in self._hosts:
            program.equal({empty[host]: 1 for empty in batches if host in empty}, 1)
        for empty in batches:
            room.constrain(program, empty)
            program.at_most(dict.fromkeys(empty.values(), 1), self._most)
            for hosts in conflicts:
                program.at_most({empty[host]: 1 for host in hosts if host in empty}, len(hosts) - 1)
        with self._control.share(0.5):
            values, _, finished = program.minimise([{}], self._control)
        if values is None:
            return None, finished
        chosen = ([host for host, at in empty.items() if values[at]] for empty in batches)
        return [hosts for hosts in chosen if hosts], finished

    def _carry_out(self, proposal: Sequence[Sequence[str]]) -> Sequence[str] | None:
        """Make the proposed batches the best ones, or else return the first that fails."""
        view, batches = self._view, []
        in_doubt = doubts_of(_moves_in(self.batches))
        for hosts in proposal:
            with self._control.share(0.3):
                plan, partial = empty_hosts(view, hosts, self._rules, self._control)
            if partial or (doubts_of(plan.moves) and not in_doubt):
                return hosts
            batches.append(Batch(tuple(hosts), plan.moves))
            view = view_after(view, plan.moves)
        self.batches = batches
        return None
