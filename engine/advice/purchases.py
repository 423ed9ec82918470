"""Counting how many more hosts of each kind would make room for some new servers."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from math import ceil

from ..capacity.view import FleetView
from ..placement import CellUsage, Fleet, Provider, describe_amounts
from ..placement.layout import HostTree
from ..placement.names import CELL_CLASSES, DISABLED_TRAIT, DISK, ZONE_PREFIX, page_size_of
from .control import SearchControl, SearchStopped
from .demands import amount_in, free_amounts, hardware
from .goal import Goal, NewServer
from .greedy import largest_first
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
    kinds, found = _hosts_by_kind(view.fleet), []
    for number, alike in enumerate(kinds if left else ()):
        if control.cancelled:
            break
        # Hosts of one kind may differ in aggregates, by which Nova's filters go.
        examples = {tree.root.aggregates: tree for tree in reversed(alike)}.values()
        tried = (_Purchase(view, goal, tree, len(alike), left) for tree in reversed(examples))
        purchase = first = next(tried)
        if first.answer.count is None:
            purchase = next((each for each in tried if each.answer.count), first)
        with control.share(1 / (len(kinds) - number)):
            purchase.lower(control)
        found.append(purchase.answer)
    return tuple(sorted(found, key=lambda each: (each.count is None, each.count or 0)))


def _hosts_by_kind(fleet: Fleet) -> list[list[HostTree]]:
    """Group the hosts by their hardware, whatever is taken of it and whether they are enabled."""
    exact: dict[Hashable, list[HostTree]] = defaultdict(list)
    for tree in fleet.layout.hosts.values():
        exact[hardware(tree)].append(tree)
    kinds: dict[Hashable, list[HostTree]] = defaultdict(list)
    for trees in exact.values():
        blank = Fleet(_unused_copy(trees[0], "new", frozenset()))
        kinds[hardware(blank.layout.hosts["new"])] += trees
    return list(kinds.values())


def _unused_copy(tree: HostTree, name: str, aggregates: frozenset[str]) -> Iterator[Provider]:
    """Yield the providers of a new host like this one, whose root is in `aggregates`."""
    names = {member.name: f"{name}/{member.name}" for member in tree.members[1:]}
    names[tree.root.name] = name
    for member in tree.members:
        facts = member.host
        if facts and facts.devices:
            facts = replace(facts, devices=tuple(replace(pool, used=0) for pool in facts.devices))
        yield replace(
            member,
            name=names[member.name],
            parent=member.parent and names[member.parent],
            root=name,
            traits=member.traits - {DISABLED_TRAIT},
            aggregates=member.aggregates if member.parent else aggregates,
            cell=member.cell and replace(member.cell, used=CellUsage()),
            host=facts,
        )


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
        self.answer = HostsToAdd(example.root.name, _describe(example), in_fleet, None)
        self._hosts: list[frozenset[str]] = []
        """The aggregates of each host to add."""
        most, runs_out, doubts = 0, None, dict[str, None]()
        for kind, servers in left.items():
            aggregates = self._aggregates_for(servers[0])
            run, problem = self._fill_one(aggregates, servers)
            whole = kind.group and kind.group.policy == "affinity"
            anchored = whole and kind.shape.guest.only_hosts is not None
            if anchored or len(run.boots) < (len(servers) if whole else 1):
                note = f"such a host cannot take {servers[0].name}"
                note += " with its affinity group" * bool(whole)
                limit = None if anchored else _first_to_run_out(problem, run)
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
            replace(p, parent=None, root=p.name) for p in example.pool[len(example.members) :]
        )
        alone = Fleet([*_unused_copy(example, "\0new", aggregates), *shared], config=fleet.config)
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
            _unused_copy(self._example, f"\0{n}", a) for n, a in enumerate(self._hosts[:count])
        )
        providers = [*old.providers.values(), *(provider for copy in copies for provider in copy)]
        view = replace(self._view, fleet=Fleet(providers, old.allocations, old.claims, old.config))
        with control.share(0.5):
            return find_moves(
                view, replace(self._goal, others_may_move=moves), control, any_plan=True
            )
        raise SearchStopped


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


def _describe(tree: HostTree) -> str:
    """Describe a host's hardware, such as `32 PCPU, 128 GiB, 2 cells, 4 PCI devices`."""
    totals: Counter[str] = Counter()
    for member in tree.members:
        totals.update({cls: inventory.total for cls, inventory in member.inventories.items()})
    classes = dict.fromkeys((*CELL_CLASSES, DISK, *totals))
    sizes = describe_amounts({c: totals[c] for c in classes if totals[c] and not page_size_of(c)})
    devices = sum(pool.count for pool in tree.facts.devices or ())
    counts = ((len(tree.cells), "cell"), (devices, "PCI device"))
    return ", ".join([sizes, *(f"{n} {noun}{'s' * (n > 1)}" for n, noun in counts if n)])
