"""Working out whether a list of servers could all be placed together."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from .arrangements import can_match
from .counting import count_fitting, splits_freely
from .fitting import HostFit, HostFitter
from .flavors import FlavorError
from .fleet import Fleet
from .guests import Guest
from .layout import HostTree
from .names import CELL_CLASSES, PCPU
from .provider_fit import Policy, providers_for_class, total_free
from .scheduler import Scheduler
from .search import SearchCutShort

Groups = Sequence[Collection[int]]
"""Lists of indexes into a list of guests. The guests of one list need different hosts."""

_EXACT_STEPS = 20_000
_EXACT_GUESTS = 200


def could_pack(fleet: Fleet, guests: Sequence[Guest], apart: Groups = ()) -> bool | None:
    """Say whether the guests could all be placed together, or return None if that is not settled.

    Each guest's zone and host rules are taken as fixed, wherever the others go. False is certain.
    True counts on what could not be checked, as a `HostFit` does.
    """
    try:
        return _could_pack(fleet, guests, apart)
    except FlavorError:
        return False
    except SearchCutShort:
        return None


def _could_pack(fleet: Fleet, guests: Sequence[Guest], apart: Groups) -> bool | None:
    kinds = Counter(guests)
    if _exceeds_totals(fleet, kinds):
        return False
    scheduler = Scheduler(fleet)
    if any(not scheduler.find(guest) for guest in kinds):
        return None if scheduler.gave_up else False
    if not all(_has_host_for_each(fleet, [guests[at] for at in group]) for group in apart):
        return False
    for guest, number in kinds.most_common(16):
        found = count_fitting(fleet, guest)
        enough = sum(found.counts.values()) >= number
        if (enough and len(kinds) == 1 and not apart) or (found.exact and not enough):
            return enough
    search = _Arrangement(fleet, guests, apart)
    if search.greedy("pack") or search.greedy("spread") or search.exact():
        return True
    return False if search.is_exhaustive() else None


def _exceeds_totals(fleet: Fleet, kinds: Counter[Guest]) -> bool:
    """Say whether the guests need more of some resource class than the whole fleet has free."""
    totals: Counter[str] = Counter()
    for guest, number in kinds.items():
        totals.update({cls: n * number for cls, n in guest.request(fleet).totals.items()})
    if any(tree.has_nova_record for tree in fleet.layout.hosts.values()):
        del totals[PCPU]  # Some hosts may count pinned CPUs as VCPU.
    providers = list(fleet.providers.values())
    return any(total_free(fleet.available, providers, cls) < n for cls, n in totals.items())


def _has_host_for_each(fleet: Fleet, guests: Sequence[Guest]) -> bool:
    """Say whether each guest can have a host to itself, among those that it fits on alone."""
    hosts = {}
    for guest in set(guests):
        fitter = HostFitter(fleet, guest.request(fleet))
        able = (
            n
            for n, t in fleet.layout.hosts.items()
            if guest.may_use(t) and fitter.check(t) is not None
        )
        hosts[guest] = list(islice(able, len(guests)))
    return can_match([hosts[guest] for guest in guests])


class _Arrangement:
    """Searches for a place for each of a list of guests, starting with the hardest to place."""

    def __init__(self, fleet: Fleet, guests: Sequence[Guest], apart: Groups) -> None:
        self._fleet, self._guests = fleet.copy(), guests
        self._hosts = list(fleet.layout.hosts.values())
        self._fitters = {
            g: HostFitter(self._fleet, g.request(fleet)) for g in dict.fromkeys(guests)
        }
        self._groups = [[set(group) for group in apart if at in group] for at in range(len(guests))]
        # Guests that may be split over cells go last, where any one split is as good as another.
        ranks = {
            g: (
                not fitter.request.cells,
                g.only_hosts is None,
                -g.flavor.ram,
                -g.flavor.vcpus,
                kind,
            )
            for kind, (g, fitter) in enumerate(self._fitters.items())
        }
        self._order = sorted(range(len(guests)), key=lambda index: ranks[guests[index]])
        self.placed: dict[int, HostFit] = {}
        self._steps = 0

    def _barred_hosts(self, index: int, placed: dict[int, HostFit]) -> frozenset[str]:
        members = (other for group in self._groups[index] for other in group)
        return frozenset(placed[other].host for other in members if other in placed)

    def greedy(self, policy: Policy) -> bool:
        """Say whether the guests all fit if each takes the scheduler's first choice."""
        scheduler, placed = Scheduler(self._fleet.copy(), policy), dict[int, HostFit]()
        for index in self._order:
            guest = self._guests[index]
            excluded = guest.excluded_hosts | self._barred_hosts(index, placed)
            if not (found := scheduler.find_and_claim(replace(guest, excluded_hosts=excluded))):
                return False
            placed[index] = found
        return True

    def exact(self, depth: int = 0, first_host: int = 0) -> bool:
        """Try every way to place the guests from `depth` on, or raise `SearchCutShort`.

        The first of them skips the hosts before `first_host`, so that identical guests are tried in
        only one order.
        """
        if len(self._guests) > _EXACT_GUESTS:
            raise SearchCutShort
        if depth == len(self._order):
            return True
        pair = [(self._guests[at], self._groups[at]) for at in self._order[depth : depth + 2]]
        index, consumer = self._order[depth], f"\0search {depth}"
        for position, found in self._options(index, first_host):
            self.placed[index] = found
            self._fleet.claim({consumer: found.allocation}, {consumer: found.claim})
            if self.exact(depth + 1, position if pair[1:] == pair[:1] else 0):
                return True
            self._fleet.claim({consumer: {}})
            del self.placed[index]
        return False

    def _options(self, index: int, first_host: int) -> Iterator[tuple[int, HostFit]]:
        guest, barred, tried = self._guests[index], self._barred_hosts(index, self.placed), set()
        for position, tree in enumerate(self._hosts[first_host:], first_host):
            self._steps += 1
            if self._steps > _EXACT_STEPS:
                raise SearchCutShort
            usable = guest.may_use(tree) and tree.root.name not in barred
            if usable and (state := self._host_signature(tree)) not in tried:
                tried.add(state)
                # Where Nova chooses the cells, only its first choice can be had.
                most = 1 if tree.is_described else None
                for found in list(islice(self._fitters[guest].fits(tree), most)):
                    yield position, found

    def _host_signature(self, tree: HostTree) -> object:
        """Return a value that is equal for hosts that are interchangeable in this search."""
        name, fleet = tree.root.name, self._fleet
        grouped = any(self._groups[at] and fit.host == name for at, fit in self.placed.items())
        if tree.has_nova_record or grouped:
            return name
        providers = tuple(
            (
                provider.name if provider.name in fleet.layout.sharing else None,
                provider.name in tree.cell_numbers,
                provider.traits,
                provider.aggregates if fleet.config.aggregates else None,
                tuple(provider.inventories.items()),
                tuple(fleet.available[provider.name].values()),
            )
            for provider in tree.pool
        )
        return providers, tuple(guest.may_use(tree) for guest in self._fitters)

    def is_exhaustive(self) -> bool:
        """Say whether a failed exact search proves that the guests do not fit.

        It tries neither every order, on which Nova's choice of cells, pages and devices depends,
        nor every split of a guest over cells. So it is a proof only where those cannot matter.
        """
        requests = [fitter.request for fitter in self._fitters.values()]
        selective = any(other.required or other.forbidden or other.groups for other in requests)
        for fitter in self._fitters.values():
            topology = fitter.request.topology
            open_pages = topology and topology.cells[0].pages in ("large", "any")
            for tree in self._hosts:
                request = fitter.asked_of(tree)
                ordered = (topology and tree.is_described) or (
                    request.devices and tree.facts.devices
                )
                if len(requests) > 1 and (ordered or open_pages):
                    return False
                for cls, amount in request.anywhere:
                    providers = providers_for_class(tree, request, cls)
                    split = cls in CELL_CLASSES and len(providers) > 1
                    if split and (selective or not splits_freely(providers, cls, amount)):
                        return False
        return True
