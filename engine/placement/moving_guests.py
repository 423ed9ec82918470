"""Working out what a consumer that is already on a host needs of the host that it moves to."""

from collections import Counter, defaultdict
from dataclasses import replace

from .cells import HostClaim
from .consumers import DECLARED, GONE, ConsumerInfo
from .devices import GuestPort, request_like
from .flavors import Flavor, FlavorError
from .fleet import Fleet
from .guest_settings import GuestSettings
from .guests import Guest
from .names import CELL_CLASSES, DISK, MEMORY, PCPU, VCPU, page_size_of
from .providers import Allocation
from .requests import HostRequest
from .search import RequestGroup
from .topology import GuestCell, GuestTopology

_NEEDS_UNKNOWN = "its flavor, image and ports are not known"
_AFFINITY_STAYS = "Nova migrates no server of an affinity group unless it is forced to"


def guest_to_move(fleet: Fleet, info: ConsumerInfo) -> Guest:
    """Return a consumer as a guest that keeps its cells' sizes, its pages and its devices."""
    guest = info.guest or _guest_from_allocation(fleet, info)
    try:
        request = guest.request(fleet)
    except FlavorError as error:
        # Nova accepted it once, so only what it holds can be gone by.
        held = _guest_from_allocation(fleet, info, f"its flavor is no longer valid: {error}")
        request = held.request(fleet)
    if claim := fleet.claims.get(info.id):
        request = _with_cells(request, claim) if claim.cells else request
        request = _with_devices(fleet, guest, request, claim)
    if info.guest:
        request = _with_other_classes(request, fleet.allocations[info.id])
    tree = fleet.layout.hosts.get(fleet.location(info.id)[0] or "")
    if info.group_policy == "affinity" and tree and tree.has_nova_record:
        request = replace(request, unknown=(*request.unknown, _AFFINITY_STAYS))
    return replace(guest.for_move(), shape=request)


def _guest_from_allocation(fleet: Fleet, info: ConsumerInfo, doubt: str = "") -> Guest:
    """Build a guest that needs what a consumer holds now, in the same zone.

    That is all there is to a consumer that a file declares on a host with only inventories. Of any
    other, it is only a part.
    """
    tree = fleet.layout.hosts.get(fleet.location(info.id)[0] or "")
    amounts, cells, totals = [], [], Counter[str]()
    parts: dict[str, list[int]] = defaultdict(list)
    for provider, held in fleet.allocations[info.id].items():
        totals.update(held)
        rest = dict(held)
        if tree and provider in tree.cell_numbers and not rest.keys().isdisjoint(CELL_CLASSES):
            local = {cls: rest.pop(cls) for cls in CELL_CLASSES if cls in rest}
            pages = max(map(page_size_of, rest), default=0) if MEMORY in local else 0
            rest = {cls: n for cls, n in rest.items() if not pages or page_size_of(cls) != pages}
            amounts.append(tuple(local.items()))
            shared, pinned, memory = (local.get(cls, 0) for cls in CELL_CLASSES)
            cells.append(GuestCell(shared, pinned, memory, pages))
        for cls, amount in rest.items():
            parts[cls].append(amount)
    # Devices on several providers, such as two GPUs, need not come from a single one elsewhere.
    apart = [
        cls
        for cls, each in parts.items()
        if len(each) > 1 and cls not in (*CELL_CLASSES, DISK) and not page_size_of(cls)
    ]
    devices = ((cls, amount) for cls in apart for amount in parts[cls])
    groups = tuple(RequestGroup(str(n), (device,)) for n, device in enumerate(devices, 1))
    anywhere = tuple((cls, sum(each)) for cls, each in parts.items() if cls not in apart)
    topology = None
    # Amounts on cells are kept apart in any case. Without pins or pages, they may be those of a
    # guest that floats, to which no rule about cells applies.
    if any(cell.pinned or cell.pages for cell in cells):
        topology = GuestTopology(tuple(cells), _cpu_policy(cells))
    declared = info.kind in (DECLARED, GONE) and not (tree and tree.has_nova_record)
    unknown = (doubt or _NEEDS_UNKNOWN,) if doubt or not declared else ()
    shape = HostRequest(tuple(amounts), anywhere, groups, topology=topology, unknown=unknown)
    flavor = Flavor(info.name, totals[VCPU] + totals[PCPU], totals[MEMORY], totals[DISK])
    return Guest(flavor, tree.zone if tree else None, shape=shape, unknown=unknown)


def _with_other_classes(request: HostRequest, allocation: Allocation) -> HostRequest:
    """Add to a request the classes that its guest holds and does not ask for, such as bandwidth.

    What else goes with them, such as a trait or a cell, is not known.
    """
    explained = {VCPU, MEMORY, DISK, *request.totals}
    has_pages = request.topology and request.topology.cells[0].pages
    others: Counter[str] = Counter()
    for held in allocation.values():
        for cls, amount in held.items():
            if cls not in explained and not (has_pages and page_size_of(cls)):
                others[cls] += amount
    if not others:
        return request
    doubt = f"it holds {', '.join(others)}, which its flavor does not ask for"
    more = tuple((cls, n) for cls, n in others.items() if cls != PCPU and not page_size_of(cls))
    return replace(request, anywhere=request.anywhere + more, unknown=(*request.unknown, doubt))


def _cpu_policy(cells: list[GuestCell]) -> str:
    pinned, shared = any(cell.pinned for cell in cells), any(cell.shared for cell in cells)
    return "mixed" if pinned and shared else "dedicated" if pinned else "shared"


def _with_cells(request: HostRequest, claim: HostClaim) -> HostRequest:
    """Give a request the cells that its guest has. A page size, once chosen, is kept."""
    cells = [
        GuestCell(p.cpus, p.pinned.bit_count(), p.memory, p.page_kib, p.emulator.bit_count())
        for p in claim.cells
    ]
    own = request.topology
    threads = claim.thread_policy or (own.thread_policy if own else None)
    topology = GuestTopology(tuple(cells), _cpu_policy(cells), threads)
    if own and [c._replace(pages=0) for c in own.cells] == [c._replace(pages=0) for c in cells]:
        return replace(request, topology=topology)
    return request.with_topology(topology)


def _with_devices(
    fleet: Fleet, guest: Guest, request: HostRequest, claim: HostClaim
) -> HostRequest:
    """Add to a request the devices that its guest holds and that it does not ask for already."""
    pools = [
        p for p in fleet.layout.trees[claim.host].facts.devices or () if p.name in claim.devices
    ]
    unexplained = dict(claim.devices)
    for wanted in request.devices:
        left = wanted.count
        for pool in filter(wanted.matches, pools):
            count = min(left, unexplained[pool.name])
            unexplained[pool.name], left = unexplained[pool.name] - count, left - count
    if not (pools := [pool for pool in pools if unexplained[pool.name]]):
        return request
    policy = GuestSettings(guest.flavor, guest.image).agreed("hw:pci_numa_affinity_policy")
    more = (request_like(pool, unexplained[pool.name], policy or "legacy") for pool in pools)
    physnets = filter(None, (pool.tags.get("physical_network") for pool in pools))
    ports = (*request.ports, *map(GuestPort, physnets))
    return replace(request, devices=(*request.devices, *more), ports=ports)
