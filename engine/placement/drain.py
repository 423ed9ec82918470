"""Working out where the servers and volumes of some hosts could go if those hosts were emptied."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ..model.errors import NoFit, Refused
from .cells import HostClaim
from .consumers import GONE, ConsumerInfo
from .fitting import HostFit
from .flavors import FlavorError
from .fleet import Fleet
from .guests import Guest
from .moving_guests import guest_to_move
from .names import DISK, MEMORY, VOLUME_TRAIT
from .packing import could_pack, exact_packing
from .provider_fit import Policy, total_free
from .providers import Allocation
from .rejections import Explanation, NoHost
from .scheduler import Scheduler

_HOSTS_TRIED_FOR_A_GROUP = 200
# Finding a nearest miss looks at every host, so on a large fleet only the first few get one.
_HOST_CHECKS_FOR_REASONS = 150_000
_COST_OF_EXPLAINING = 5


@dataclass(frozen=True, slots=True)
class DrainMove:
    """Where one consumer would go in a drain. If `target` is None, `reason` says why it cannot.

    `shape_assumed` means that its flavor is not known, so it keeps its zone and its present split
    over cells. `unknown` says what could not be checked. The cells that a guest gets depend on
    the moves before it, so `step` numbers the moves in the order that they were worked out in.
    """

    consumer: str
    name: str
    source: str
    target: str | None
    cells: tuple[int, ...]
    allocation: Allocation
    reason: str | None
    shape_assumed: bool
    claim: HostClaim | None = None
    unknown: tuple[str, ...] = ()
    step: int = 0


@dataclass(frozen=True, slots=True)
class DrainResult:
    """The moves that would empty some hosts.

    `verdict` is `fits`, `no-fit`, or `unknown` for the reasons in `unknown`.
    """

    hosts: tuple[str, ...]
    verdict: str
    moves: tuple[DrainMove, ...]
    unknown: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Evacuee:
    """A consumer that has to leave a drained host."""

    info: ConsumerInfo
    source: str
    guest: Guest | None
    """The server to place, or None if the consumer is a volume."""

    def to_move(self, result: HostFit | NoHost) -> DrainMove:
        start = (self.info.id, self.info.label, self.source)
        assumed = self.guest is not None and self.info.guest is None
        if isinstance(result, NoHost):
            doubts = self.guest.unknown if self.guest and assumed else ()
            return DrainMove(*start, None, (), {}, result.summary, assumed, None, doubts)
        place = (result.host, result.cells, result.allocation)
        return DrainMove(*start, *place, None, assumed, result.claim, result.unknown)


def plan_drain(
    fleet: Fleet,
    hosts: Collection[str],
    consumers: Mapping[str, ConsumerInfo],
    policy: Policy = "spread",
) -> DrainResult:
    """Work out where everything on `hosts` could go. The fleet is not changed.

    Raises `Refused` if one of the names is not the root of a tree.
    """
    for name in hosts:
        if (root := fleet.provider(name).root) != name:
            raise Refused(f"{name} is a part of {root}; only whole hosts can be drained")
    drained = frozenset(hosts)
    evacuees = _evacuees(fleet, drained, consumers)
    attempt = partial(_Evacuation, fleet, drained, consumers)
    verdict, moves = "fits", attempt(policy).run(evacuees)
    if _count_unplaced(moves):
        other_way = attempt("pack" if policy == "spread" else "spread").run(evacuees)
        moves = min(moves, other_way, key=_count_unplaced)
    if _count_unplaced(moves):
        verdict, found = _search_further(fleet, attempt, evacuees)
        moves = found or moves
    doubts = [why for move in moves for why in move.unknown]
    if verdict == "unknown" and any(move.target is None and not move.unknown for move in moves):
        doubts.append("another arrangement might fit")
    doubts += _unlisted_guests(fleet, hosts)
    unknown = () if verdict == "no-fit" else tuple(dict.fromkeys(doubts))
    numbered = (replace(move, step=step) for step, move in enumerate(moves, 1))
    in_order = tuple(sorted(numbered, key=lambda move: (move.source, move.name)))
    verdict = "unknown" if unknown else verdict
    return DrainResult(tuple(dict.fromkeys(hosts)), verdict, in_order, unknown)


def _unlisted_guests(fleet: Fleet, hosts: Collection[str]) -> Iterator[str]:
    """Yield a reason for each host on which pins, pages or devices are held by nobody known."""
    for tree in map(fleet.layout.trees.__getitem__, hosts):
        used = [provider.cell.used for provider in tree.cells if provider.cell]
        if any(u.pinned or u.memory for u in used) or any(p.used for p in tree.facts.devices or ()):
            yield f"it is not known which guests hold the cells and devices of {tree.root.name}"


def _count_unplaced(moves: Sequence[DrainMove]) -> int:
    return sum(move.target is None for move in moves)


def _evacuees(
    fleet: Fleet, drained: frozenset[str], consumers: Mapping[str, ConsumerInfo]
) -> list[_Evacuee]:
    """Return the consumers that hold anything on the drained hosts, largest first."""
    evacuees = []
    for consumer, allocation in fleet.allocations.items():
        on = [fleet.providers[name] for name in allocation]
        if source := next((provider.root for provider in on if provider.root in drained), None):
            info = consumers.get(consumer) or ConsumerInfo(consumer, consumer, GONE)
            guest = None
            if not all(VOLUME_TRAIT in p.traits and set(allocation[p.name]) == {DISK} for p in on):
                guest = replace(guest_to_move(fleet, info), draining_hosts=drained)
            evacuees.append(_Evacuee(info, source, guest))
    # The hardest to place go first.
    evacuees.sort(key=lambda e: (-e.guest.flavor.ram, -e.guest.flavor.vcpus) if e.guest else (0, 0))
    return evacuees


class _Evacuation:
    """One attempt to move the evacuees one by one, on a copy of the fleet."""

    def __init__(
        self,
        fleet: Fleet,
        drained: frozenset[str],
        consumers: Mapping[str, ConsumerInfo],
        policy: Policy,
    ) -> None:
        self._before, self._drained = fleet, drained
        self._scheduler = Scheduler(fleet.copy(), policy)
        self._reasons_left = 1 + _HOST_CHECKS_FOR_REASONS // (len(fleet.layout.hosts) or 1)
        self._group_hosts: dict[str | None, Counter[str]] = defaultdict(Counter)
        for info in consumers.values():
            if info.group and info.id in fleet.allocations:
                host, _ = fleet.location(info.id)
                if host and host not in drained:
                    self._group_hosts[info.group][host] += 1

    def run(self, evacuees: Sequence[_Evacuee]) -> list[DrainMove]:
        batches: dict[object, list[_Evacuee]] = defaultdict(list)
        for evacuee in evacuees:
            together = evacuee.info.group_policy == "affinity"
            batches[(evacuee.info.group,) if together else evacuee.info.id].append(evacuee)
        return [move for batch in batches.values() for move in self._move_together(batch)]

    def apply_group_policy(self, evacuee: _Evacuee, guest: Guest) -> Guest:
        info = evacuee.info
        members = self._group_hosts[info.group]
        full = [host for host, count in members.items() if count >= info.max_server_per_host]
        return guest.with_group_policy(info.group_policy, full)

    def _move_together(self, batch: Sequence[_Evacuee]) -> list[DrainMove]:
        """Move a single evacuee, or all of an affinity group to one host that has room for them."""
        group = batch[0].info.group
        if len(batch) == 1 or self._group_hosts[group]:
            return [self._move(evacuee) for evacuee in batch]
        too_small: frozenset[str] = frozenset()
        for _ in range(_HOSTS_TRIED_FOR_A_GROUP):
            moves = [self._move(evacuee, too_small) for evacuee in batch]
            if not _count_unplaced(moves):
                return moves
            for evacuee in batch:
                self._restore_allocation(evacuee)
            if not (tried := self._group_hosts.pop(group, None)):
                break
            too_small = too_small.union(tried)
        reason = f"no host has room for all {len(batch)} servers of its affinity group"
        return [
            replace(move, target=None, cells=(), allocation={}, claim=None, reason=reason)
            for move in moves
        ]

    def _move(self, evacuee: _Evacuee, avoid: frozenset[str] = frozenset()) -> DrainMove:
        consumer, scheduler = evacuee.info.id, self._scheduler
        scheduler.release(consumer)
        result: HostFit | NoHost | None
        if evacuee.guest is None:
            held = self._before.allocations[consumer]
            zone = self._before.zone_of(self._before.providers[next(iter(held))])
            size = sum(amounts[DISK] for amounts in held.values())
            result = scheduler.place_volume(size, zone, self._drained)
            assert result is not None, "a volume's store is in the fleet"
        else:
            guest = self.apply_group_policy(evacuee, evacuee.guest)
            guest = replace(guest, excluded_hosts=guest.excluded_hosts | avoid)
            try:
                result = scheduler.find(guest) or self._explain_no_host(guest)
            except FlavorError:
                result = scheduler.place(guest)
        if isinstance(result, HostFit):
            scheduler.claim(consumer, result.allocation, result.claim)
            if evacuee.info.group:
                self._group_hosts[evacuee.info.group][result.host] += 1
        else:
            self._restore_allocation(evacuee)
        return evacuee.to_move(result)

    def _explain_no_host(self, guest: Guest) -> HostFit | NoHost:
        """Say why a guest fits on no host.

        That is slow on a large fleet, so once `_reasons_left` runs out, no detail is given.
        """
        self._reasons_left -= 1
        if self._reasons_left < 0:
            return NoHost(f"no host fits {guest.flavor.name}", Explanation(0, 0, {}, ()))
        in_group = guest.excluded_hosts or guest.only_hosts is not None
        if not in_group and (miss := self._scheduler.closest_rejection(guest)):
            return NoHost.of(guest.flavor.name, Explanation(0, 0, {}, (miss,)))
        self._reasons_left -= _COST_OF_EXPLAINING
        return self._scheduler.place(guest)

    def _restore_allocation(self, evacuee: _Evacuee) -> None:
        """Restore the old allocation of an evacuee that cannot move.

        What it holds on shared storage then still counts as used.
        """
        id, before = evacuee.info.id, self._before
        self._scheduler.release(id)
        with suppress(NoFit):
            self._scheduler.claim(id, before.allocations[id], before.claims.get(id))


def _search_further(
    fleet: Fleet, attempt: Callable[[Policy], _Evacuation], evacuees: Sequence[_Evacuee]
) -> tuple[str, list[DrainMove]]:
    """Look for a full arrangement after placing one by one has failed, or prove that none exists.

    Returns the verdict, and the moves if an arrangement was found.
    """
    emptied = fleet.copy()
    emptied.claim({evacuee.info.id: {} for evacuee in evacuees})
    sources = {evacuee.source for evacuee in evacuees}
    others = [provider for provider in fleet.providers.values() if provider.root not in sources]
    held = (fleet.allocations[evacuee.info.id].values() for evacuee in evacuees)
    needed = sum(amounts.get(MEMORY, 0) for parts in held for amounts in parts)
    if needed > total_free(emptied.available, others, MEMORY):
        return "no-fit", []
    start = attempt("spread")
    # A consumer whose needs are not known may be several guests, so it proves no more.
    known = [e for e in evacuees if e.guest and (e.info.guest or not e.guest.unknown)]
    guests = [start.apply_group_policy(e, e.guest) for e in known if e.guest]
    apart: dict[str | None, list[int]] = defaultdict(list)
    for index, evacuee in enumerate(known):
        if evacuee.info.group_policy == "anti-affinity" and evacuee.info.max_server_per_host == 1:
            apart[evacuee.info.group].append(index)
    if could_pack(emptied, guests, list(apart.values())) is False:
        return "no-fit", []
    if len(known) < len(evacuees):
        lone = [attempt("pack").run([e]) for e in evacuees if not e.guest]
        return "no-fit" if any(map(_count_unplaced, lone)) else "unknown", []
    # The exact search knows only of groups that have one server on each host.
    sharing = any(
        e.info.group_policy == "affinity" or e.info.max_server_per_host > 1 for e in known
    )
    if not sharing and (found := exact_packing(emptied, guests, list(apart.values()))):
        return "fits", [known[index].to_move(placed) for index, placed in found.items()]
    return "unknown", []
