"""Counting how many more hosts of each kind would make room for some new servers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil

from ..capacity.view import FleetView
from ..placement import Fleet
from ..placement.layout import HostTree
from ..placement.names import MEMORY, PCPU, VCPU, ZONE_PREFIX
from ..placement.scheduler import Scheduler
from .control import SearchControl, SearchStopped
from .demands import amount_in, free_amounts
from .goal import Goal, NewServer
from .greedy import largest_first
from .host_kinds import describe_hardware, hosts_by_kind, unused_copy
from .moves import HostsToAdd, MovePlan
from .problem import Kind, MoveProblem
from .replay import Replay
from .search import find_moves


def hosts_to_add(view: FleetView, goal: Goal, control: SearchControl) -> tuple[HostsToAdd, ...]:
    """Return how many hosts to add of each kind of hardware in the fleet, the fewest first.

    A new host is empty and enabled, and is put in the zone and the aggregate that its guests need.
    Each kind gets a count however little time is left. The time goes into lowering those counts.
    """
    problem = MoveProblem(view, replace(goal, others_may_move=False))
    run = Replay(problem)
    for kind in sorted(problem.new, key=largest_first):
        while not problem.must_gather(kind) and run.booted[kind] < len(problem.new[kind]):
            if not run.boot(kind):
                break
    left = {kind: servers[run.booted[kind] :] for kind, servers in problem.new.items()}
    left = {kind: servers for kind, servers in left.items() if servers}
    kinds, found = hosts_by_kind(view.fleet), []
    for number, alike in enumerate(kinds if left else ()):
        if control.cancelled:
            break
        # Hosts of one kind may differ in aggregates, by which Nova's filters go.
        examples: dict[frozenset[str], HostTree] = {}
        for tree in alike:
            examples.setdefault(tree.root.aggregates, tree)
        tried = (_Purchase(view, goal, tree, len(alike), left) for tree in examples.values())
        purchase = first = next(tried)
        if first.answer.count is None:
            purchase = next((each for each in tried if each.answer.count), first)
        with control.share(1 / (len(kinds) - number)):
            if purchase.answer.count is None:
                purchase = purchase.for_the_others(problem.new, control)
            purchase.lower(control)
        found.append(purchase.answer)
    return tuple(sorted(found, key=lambda each: (each.count is None, each.count or 0)))


class _Purchase:
    """The count for hosts like one `example`, given the servers that are `left` without room."""

    def __init__(
        self,
        view: FleetView,
        goal: Goal,
        example: HostTree,
        in_fleet: int,
        left: dict[Kind, list[NewServer]],
    ) -> None:
        self._view, self._goal, self._example = view, goal, example
        self.answer = HostsToAdd(example.root.name, describe_hardware(example), in_fleet, None)
        self._hosts: list[frozenset[str]] = []
        """The aggregates of each host to add."""
        most, runs_out, doubts = 0, None, dict[str, None]()
        for kind, servers in left.items():
            aggregates = self._aggregates_for(servers[0])
            run, problem = self._fill_one(aggregates, servers)
            if not _can_take(kind, len(servers), run):
                note, limit = _why_not(kind, servers[0], problem, run)
                self.answer = replace(self.answer, runs_out=limit, note=note)
                return
            count = ceil(len(servers) / len(run.boots))
            self._hosts += [aggregates] * count
            doubts |= dict.fromkeys(run.doubts)
            if count > most:
                most, runs_out = count, _first_to_run_out(problem, run)
        note = f"unknown: {'; '.join(doubts)}" if doubts else ""
        count = len(self._hosts)
        self.answer = replace(self.answer, count=count, runs_out=runs_out, optimal=False, note=note)

    def for_the_others(
        self, new: dict[Kind, list[NewServer]], control: SearchControl
    ) -> "_Purchase":
        """Return the purchase if the fleet takes the servers that such a host cannot, or else this.

        The first packing may have given the room that only those can use to others.
        """
        able = {
            kind: servers
            for kind, servers in new.items()
            if _can_take(
                kind, len(servers), self._fill_one(self._aggregates_for(servers[0]), servers)[0]
            )
        }
        if not able:
            return self
        rest = tuple(server for kind in new if kind not in able for server in new[kind])
        goal = replace(self._goal, new=rest, others_may_move=False)
        if (plan := find_moves(self._view, goal, control, any_plan=True)).works:
            return _Purchase(self._view, self._goal, self._example, self.answer.in_fleet, able)
        self.answer = replace(self.answer, optimal=plan.optimal)
        return self

    def _aggregates_for(self, server: NewServer) -> frozenset[str]:
        names = set(self._example.root.aggregates)
        if server.guest.zone is not None:
            names = {name for name in names if not name.startswith(ZONE_PREFIX)}
            names.add(ZONE_PREFIX + server.guest.zone)
        return frozenset(names | set(filter(None, [server.aggregate])))

    def _fill_one(
        self, aggregates: frozenset[str], servers: Sequence[NewServer]
    ) -> tuple[Replay, MoveProblem]:
        """Boot as many of some servers of one kind as fit on one new host."""
        fleet, example = self._view.fleet, self._example
        shared = (
            p._replace(parent=None, root=p.name) for p in example.pool[len(example.members) :]
        )
        alone = Fleet([*unused_copy(example, "\0new", aggregates), *shared], config=fleet.config)
        view = FleetView(alone, "", policy=self._view.policy)
        # The request is that of the whole fleet, in which disks may count though it has none.
        guest = replace(servers[0].guest, shape=servers[0].guest.request(fleet))
        wanted = (replace(servers[0], guest=guest),) * len(servers)
        run = Replay(problem := MoveProblem(view, Goal(wanted), certain=False))
        (kind,) = problem.new
        while len(run.boots) < len(servers) and run.boot(kind):
            pass
        return run, problem

    def lower(self, control: SearchControl) -> None:
        """Check the count on the whole fleet, and look for smaller ones, without moves and with."""
        if (count := self.answer.count) is None or self.answer.note:
            return
        if (whole := self._plan(count, False, control)).verdict == "no-fit":
            note = f"more hosts are not enough: {whole.reasons[0]}"
            self.answer = replace(self.answer, count=None, runs_out=None, optimal=True, note=note)
            return
        one_place = len(set(self._hosts)) == 1
        for count, proved in self._smaller_counts(len(self._hosts), False, control):
            self.answer = replace(self.answer, count=count, optimal=proved and one_place)
        if self._goal.others_may_move:
            for fewer, _ in self._smaller_counts(count, True, control):
                self.answer = replace(
                    self.answer, count_with_moves=fewer if fewer < count else None
                )

    def _smaller_counts(
        self, enough: int, moves: bool, control: SearchControl
    ) -> Iterator[tuple[int, bool]]:
        """Yield ever smaller counts that work, each with whether the next is proved not to."""
        too_few, proved, count = 0, True, enough - 1
        while count > too_few:
            if (plan := self._plan(count, moves, control)).works:
                yield (enough := count), False
            else:
                too_few, proved = count, plan.verdict == "no-fit"
            count = (too_few + enough) // 2
        yield enough, proved

    def _plan(self, count: int, moves: bool, control: SearchControl) -> MovePlan:
        control.check()
        old = self._view.fleet
        copies = (
            unused_copy(self._example, f"\0{n}", a) for n, a in enumerate(self._hosts[:count])
        )
        providers = [*old.providers.values(), *(provider for copy in copies for provider in copy)]
        view = replace(self._view, fleet=Fleet(providers, old.allocations, old.claims, old.config))
        with control.share(0.5):
            return find_moves(
                view, replace(self._goal, others_may_move=moves), control, any_plan=True
            )
        raise SearchStopped


def _can_take(kind: Kind, count: int, run: Replay) -> bool:
    """Say whether new hosts are of use to `count` servers, given the `run` that fills one."""
    if kind.group and kind.group.policy == "affinity":
        return kind.shape.guest.only_hosts is None and len(run.boots) == count
    return bool(run.boots)


def _why_not(
    kind: Kind, server: NewServer, problem: MoveProblem, run: Replay
) -> tuple[str, str | None]:
    """Return why a new host cannot take a server, and what it has too little of, if anything."""
    note = f"such a host cannot take {server.guest.flavor.name}"
    if kind.group and kind.group.policy == "affinity":
        anchored = kind.shape.guest.only_hosts is not None
        limit = None if anchored else _first_to_run_out(problem, run)
        return f"{note} with the affinity group of {server.name}", limit
    (own,) = problem.new
    if not (miss := Scheduler(run.fleet).closest_rejection(own.shape.guest)):
        return note, None
    lacking = chain((part.resource_class for part in miss.shortfalls), _too_small(own, run.fleet))
    return f"{note}: {miss.reason}", next(lacking, None)


def _too_small(kind: Kind, fleet: Fleet) -> Iterator[str]:
    """Yield what a fleet's only host, or every cell of it, has too little of for one guest."""
    request, (tree,) = kind.shape.fitter.request, fleet.layout.hosts.values()
    cells = [state.cell for state in fleet.cells(tree.root.name)]
    for part in request.topology.cells if request.topology and cells else ():
        if all(part.pinned + part.emulator > cell.dedicated.bit_count() for cell in cells):
            yield PCPU
        if all(part.shared > cell.shared.bit_count() for cell in cells):
            yield VCPU
        if all(part.memory > cell.memory for cell in cells):
            yield MEMORY
    for wanted in request.devices:
        if wanted.count > sum(p.count for p in tree.facts.devices or () if wanted.matches(p)):
            yield "PCI devices"
    if not cells:
        stocked = {cls for provider in tree.pool for cls in provider.inventories}
        yield from (cls for cls in request.totals if cls not in stocked)


def _first_to_run_out(problem: MoveProblem, run: Replay) -> str | None:
    """Name the resource of which a new host has enough for the fewest more guests."""
    (kind,), ((host, tree),) = problem.new, run.fleet.layout.hosts.items()
    if kind.group and kind.group.policy == "anti-affinity" and run.boots:
        return "hosts, by anti-affinity"
    free = free_amounts(run.fleet, tree)
    per_choice = [
        min((amount_in(source, free) / n, min(source).name) for source, n in demand.items())
        for demand in problem.demands(kind.shape, host)
        if demand and all(demand)
    ]
    return max(per_choice)[1] if per_choice else None
