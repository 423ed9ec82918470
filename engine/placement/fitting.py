"""Fitting one server on one host. Placement's record and Nova's own must both have room for it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .arrangements import arrangements, ordered_cells, unreachable_network
from .cell_fit import (
    UNLIMITED,
    CellMiss,
    Ratios,
    cell_ratios,
    check_cell,
    claim_cell,
    wants_huge_pages,
)
from .cell_rejections import cells_rejection, devices_rejection, network_rejection
from .cells import CellClaim, CellState, HostClaim
from .devices import DevicePicker, DeviceShortage
from .filters import NUMA_FILTER, HostFilters, is_enabled
from .fleet import Fleet
from .host_doubts import cell_doubts, size_doubts
from .layout import HostTree
from .names import HUGE_PAGES, MEMORY, PCPU, VCPU
from .provider_fit import (
    Policy,
    find_allocations,
    min_cell_shortfall,
    request_for_host,
    root_has_room,
)
from .providers import Allocation
from .rejections import UNFIT_DISTANCE, Rejection, allocation_rejection
from .requests import HostRequest
from .search import providers_that_fit
from .topology import GuestCell, GuestTopology

CELLS_UNKNOWN = "the host has room in total, but its cells are unknown"
_CellResults = dict[GuestCell, list[int | CellMiss]]


@dataclass(frozen=True, slots=True)
class HostFit:
    """One way in which a server fits on a host.

    `unknown` says what could not be checked. The fit is certain only if there is nothing in it.
    """

    allocation: Allocation
    host: str
    cells: tuple[int, ...] = ()
    claim: HostClaim | None = None
    unknown: tuple[str, ...] = ()

    def by_cell(self, fleet: Fleet) -> Allocation:
        """Return the allocation for display, with its CPUs and memory on the cells it takes."""
        tree = fleet.layout.trees.get(self.host)
        if not (self.claim and self.claim.cells and tree) or tree.cell_classes:
            return self.allocation
        shown: dict[str, Counter[str]] = defaultdict(Counter)
        shown.update({name: Counter(amounts) for name, amounts in self.allocation.items()})
        names, host = {n: name for name, n in tree.cell_numbers.items()}, shown[self.host]
        for part in self.claim.cells:
            cpus = Counter({VCPU: part.cpus})
            cpus[PCPU if PCPU in host else VCPU] += (part.pinned | part.emulator).bit_count()
            moved = Counter({**cpus, MEMORY: part.memory}) & host
            shown[names[part.cell]] += moved
            host -= moved
        return {name: dict(amounts) for name, amounts in shown.items() if amounts}


class HostFitter:
    """Fits one request on the hosts of a fleet, as that fleet is at the time of each call.

    Its methods may raise `SearchCutShort`. `unknown` is what cannot be checked on any host.
    """

    def __init__(self, fleet: Fleet, request: HostRequest, policy: Policy = "spread") -> None:
        self.fleet, self.request, self._policy = fleet, request, policy
        self._filters = HostFilters(request, fleet.config)
        self.unknown = (*request.unknown, *self._filters.unknown)
        # Without its filter, Nova checks a guest's cells only on the host, and with no ratios.
        self._has_limits = is_enabled(fleet.config, NUMA_FILTER)
        self._ports = request.ports if self._has_limits else ()
        self._fallback = request.fallback if fleet.config.pcpu_fallback else None
        self._adapted: dict[tuple[bool, frozenset[str]], HostRequest] = {}
        topology = request.topology
        self._unpaged = self._without_pages(topology)
        self._has_ratios = self._has_limits and topology and topology.cpu_policy != "dedicated"
        # For such a guest, any cells will do that each have room.
        is_even = topology and len(set(topology.cells)) == 1
        is_free = not (request.devices or request.groups or self._ports)
        self._even_topology = topology if is_even and is_free else None

    def _without_pages(self, topology: GuestTopology | None) -> GuestTopology | None:
        """Return the topology to use where no pools of huge pages are known, if it wants any."""
        if self.fleet.layout.page_sizes or not topology:
            return None
        cells = tuple(cell._replace(pages=0) for cell in topology.cells)
        return (
            replace(topology, cells=cells) if any(map(wants_huge_pages, topology.cells)) else None
        )

    def topology_on(self, tree: HostTree) -> GuestTopology | None:
        """Return the guest's cells as far as they can be checked on a host, if at all."""
        if not tree.cells or tree.facts.cells_unknown:
            return None
        return (
            self.request.topology if tree.is_described else self._unpaged or self.request.topology
        )

    def ratios(self, tree: HostTree, state: CellState) -> Ratios:
        if not self._has_ratios:
            return UNLIMITED
        return cell_ratios(tree, self.fleet.providers[state.provider])

    def _adapt(self, tree: HostTree, fallback: bool = False) -> HostRequest:
        if (found := self._adapted.get(key := (fallback, tree.cell_classes))) is None:
            request = self._fallback if fallback and self._fallback else self.request
            found = self._adapted[key] = request_for_host(request, tree)
        return found

    def asked_of(self, tree: HostTree) -> HostRequest:
        """Return what the guest needs of Placement on a host.

        A host of Nova's that has no PCPU may have no CPU sets, and then counts pins as VCPU.
        """
        if not (self._fallback and tree.has_nova_record) or PCPU in tree.root.inventories:
            return self._adapt(tree)
        if any(PCPU in member.inventories for member in tree.members):
            return self._adapt(tree)
        unsplit = any(cell.cell and cell.cell.dedicated for cell in tree.cells)
        return self._adapt(tree, unsplit or bool(tree.cells_unknown))

    def doubts_on(self, tree: HostTree) -> tuple[str, ...] | Rejection:
        """Return what cannot be checked on a host, or why it is ruled out whatever its room."""
        request, facts, doubts = self.request, tree.facts, []
        for rule, reason in self._filters.check(tree):
            if rule:
                return Rejection(tree.root.name, rule, reason)
            doubts.append(reason)
        why = f": {facts.cells_unknown}" if facts.cells_unknown else ""
        if request.devices and facts.devices is None:
            doubts.append(f"the host's PCI devices are not known{why}")
        if request.topology and not facts.has_numa and self._has_limits:
            return Rejection(tree.root.name, "no NUMA topology", "it reports no NUMA topology")
        if request.topology and tree.is_described and not why:
            unplaced = any(not port.physnet_known for port in self._ports)
            if unplaced and any(
                p.cell and (p.cell.physnets or p.cell.tunneled) for p in tree.cells
            ):
                doubts.append(
                    "the host ties networks to cells, and its physical network is not known"
                )
        elif request.topology:
            asked = {cls for amounts in request.cells for cls, _ in amounts}
            if why or not tree.cells or not asked <= tree.cell_classes:
                doubts.append(CELLS_UNKNOWN + why)
            elif self._unpaged:
                doubts.append("its memory was checked, but no pools of huge pages are known")
        if request.topology and tree.cells and not why:
            doubts += cell_doubts(self.fleet, tree, request.topology)
        elif not request.topology:
            doubts += size_doubts(tree, request)
        return (*self.unknown, *dict.fromkeys(doubts)) if doubts else self.unknown

    def device_picker(self, tree: HostTree) -> DevicePicker:
        free = self.fleet.free_devices(tree.root.name)
        return DevicePicker(self.request.devices, tree.facts.devices or (), free)

    def _picker_if_needed(self, tree: HostTree) -> DevicePicker | None:
        needed = self.request.devices and tree.facts.devices is not None
        return self.device_picker(tree) if needed else None

    def _allocations(self, tree: HostTree, request: HostRequest) -> Iterator[Allocation]:
        fleet = self.fleet
        return find_allocations(fleet.layout, fleet.available, tree, request, self._policy)

    def fit(self, tree: HostTree, cells: tuple[int, ...] = ()) -> HostFit | None:
        """Return the way in which the guest would be put on a host, and on `cells` if given."""
        for found in self.fits(tree):
            if not cells or sorted(cells) == sorted(found.cells):
                return found
        return None

    def check(self, tree: HostTree) -> tuple[str, ...] | None:
        """Return the `unknown` of the guest's fit on a host, or None if it does not fit there.

        This is quicker than `fit` where it need not choose cells and pins to know.
        """
        topology, request = self._even_topology, self.asked_of(tree)
        if topology and tree.is_flat and tree.is_described and not tree.facts.cells_unknown:
            wanted, missing = topology.cells[0], len(topology.cells)
            for state in self.fleet.cells(tree.root.name):
                ratios = self.ratios(tree, state)
                missing -= isinstance(check_cell(state, wanted, topology, ratios), int)
                if not missing:
                    break
            else:
                return None
            if root_has_room(self.fleet.available, tree, request):
                return None if isinstance(found := self.doubts_on(tree), Rejection) else found
        return fit.unknown if (fit := self.fit(tree)) else None

    def fits(self, tree: HostTree) -> Iterator[HostFit]:
        """Yield the ways in which the guest fits on a host, starting with the one Nova takes."""
        host, request = tree.root.name, self.asked_of(tree)
        if request.cells and min_cell_shortfall(self.fleet.available, tree, request):
            return
        if isinstance(doubts := self.doubts_on(tree), Rejection):
            return
        picker = self._picker_if_needed(tree)
        devices = picker.pick() if picker else {}
        if isinstance(devices, DeviceShortage):
            return
        if topology := self.topology_on(tree):
            yield from self._fits_in_cells(tree, request, topology, picker, doubts)
            return
        claim = HostClaim(host, (), devices) if devices else None
        for allocation in self._allocations(tree, request):
            cells = tuple(n for name, n in tree.cell_numbers.items() if name in allocation)
            yield HostFit(allocation, host, cells, claim, doubts)

    def _host_allocation(self, tree: HostTree, request: HostRequest) -> Allocation | None:
        """Return the allocation on a host whose cells have no inventories, if there is one."""
        found = next(self._allocations(tree, request), None)
        if found is None and self._fallback and tree.is_described:
            return next(self._allocations(tree, self._adapt(tree, fallback=True)), None)
        return found

    def _cell_results(
        self, tree: HostTree, states: Sequence[CellState], topology: GuestTopology
    ) -> _CellResults:
        """Try each kind of the guest's cells on each of the host's."""
        ratios = [self.ratios(tree, state) for state in states]
        return {
            wanted: [
                check_cell(s, wanted, topology, r) for s, r in zip(states, ratios, strict=True)
            ]
            for wanted in set(topology.cells)
        }

    def _fits_in_cells(
        self,
        tree: HostTree,
        request: HostRequest,
        topology: GuestTopology,
        picker: DevicePicker | None,
        doubts: tuple[str, ...],
    ) -> Iterator[HostFit]:
        host, fleet = tree.root.name, self.fleet
        whole = None if request.cells else self._host_allocation(tree, request)
        if whole is None and not request.cells:
            return
        # The policy chooses among hosts. It also chooses cells that are only inventories.
        pack = fleet.config.pack_cells or (self._policy == "pack" and not tree.is_described)
        states = ordered_cells(fleet.cells(host), topology, pack, picker)
        results = self._cell_results(tree, states, topology)
        parts = [
            {at: size for at, size in enumerate(results[wanted]) if isinstance(size, int)}
            for wanted in topology.cells
        ]
        if request.cells:
            providers = {provider.name: provider for provider in tree.cells}
            for able, amounts in zip(parts, request.cells, strict=True):
                for at in list(able):
                    if not providers_that_fit(
                        [providers[states[at].provider]], amounts, fleet.available
                    ):
                        del able[at]

        def finish(picks: tuple[int, ...]) -> Iterator[HostFit]:
            numbers = tuple(states[at].number for at in picks)
            devices = picker.pick(numbers, states) if picker else {}
            if isinstance(devices, DeviceShortage) or unreachable_network(
                self._ports, states, numbers
            ):
                return
            taken = tuple(
                claim_cell(states[at], wanted, topology, able[at])
                for wanted, able, at in zip(topology.cells, parts, picks, strict=True)
            )
            claim = None
            if devices or tree.is_described:
                listed = taken if tree.is_described else ()
                claim = HostClaim(host, listed, devices, topology.thread_policy)
            for allocation in [whole] if whole else self._on_cells(tree, request, taken):
                yield HostFit(allocation, host, numbers, claim, doubts)

        yield from arrangements([list(able) for able in parts], topology.cells, finish)

    def _on_cells(
        self, tree: HostTree, request: HostRequest, taken: Sequence[CellClaim]
    ) -> Iterator[Allocation]:
        """Yield the allocations on cells that have inventories, with their huge pages if listed."""
        by_number = {tree.cell_numbers[provider.name]: provider for provider in tree.cells}
        chosen = [by_number[part.cell] for part in taken]
        if request.cells and any(part.page_kib for part in taken):
            cells = list(request.cells)
            for at, part in enumerate(taken):
                if (cls := HUGE_PAGES.format(part.page_kib)) in chosen[at].inventories:
                    cells[at] += ((cls, part.memory * 1024 // part.page_kib),)
            request = replace(request, cells=tuple(cells))
        fleet = self.fleet
        return find_allocations(fleet.layout, fleet.available, tree, request, self._policy, chosen)

    def rejection(self, tree: HostTree) -> Rejection:
        """Explain why the guest does not fit on a host. Call it only for one where it does not.

        What would rule the host out even if it were empty is named before any lack of room.
        """
        if isinstance(doubts := self.doubts_on(tree), Rejection):
            return doubts
        request, room, picker = (
            self.asked_of(tree),
            self.fleet.available,
            self._picker_if_needed(tree),
        )
        misses = []
        if min_cell_shortfall(room, tree, request) or not self._host_allocation(tree, request):
            misses.append(allocation_rejection(room, tree, request))
        if picker and isinstance(shortage := picker.pick(), DeviceShortage):
            misses.append(devices_rejection(tree, shortage, near=False))
        if (topology := self.topology_on(tree)) and (tree.is_described or not misses):
            states = self.fleet.cells(tree.root.name)
            results = self._cell_results(tree, states, topology)
            misses += filter(None, [cells_rejection(tree.root.name, states, topology, results)])
        lasting = (miss for miss in misses if miss.distance >= UNFIT_DISTANCE)
        return next(lasting, misses[0]) if misses else self._arrangement_rejection(tree, picker)

    def _arrangement_rejection(self, tree: HostTree, picker: DevicePicker | None) -> Rejection:
        """Explain why the cells that have room will not do, by asking again for less."""
        host, without_devices = tree.root.name, replace(self.request, devices=())
        states = self.fleet.cells(host)
        for looser in (without_devices, replace(without_devices, ports=())):
            if fit := HostFitter(self.fleet, looser, self._policy).fit(tree):
                if network := unreachable_network(self._ports, states, fit.cells):
                    return network_rejection(host, network)
                if picker and isinstance(lack := picker.pick(fit.cells, states), DeviceShortage):
                    return devices_rejection(tree, lack, near=True)
        reason = "no cells have its pages together with its CPUs and memory"
        return Rejection(host, "not together in one cell", reason, distance=1.0)

    def image_doubts(self, tree: HostTree) -> list[str]:
        """Return the reasons why it is not known whether a host can run the guest's image."""
        return [reason for rule, reason in self._filters.check_image(tree) if not rule]

    def image_rejection(self, tree: HostTree) -> str | None:
        """Say why a host cannot run the guest's image, whatever room it has, or return None."""
        image = self.request.image
        wanted = {
            k.removeprefix("trait:") for k, v in image if k.startswith("trait:") and v == "required"
        }
        if lacking := wanted.difference(*(provider.traits for provider in tree.members)):
            return f"it lacks the trait {min(lacking)}"
        return next((reason for rule, reason in self._filters.check_image(tree) if rule), None)
