"""Joining Nova's record of a host with Placement's: whether they agree, and who holds what."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..placement import Cell, CellClaim, DevicePool, HostClaim, HostFacts, Provider
from ..placement.names import CELL_TRAIT, MEMORY, PCPU, VCPU
from .nova_rows import ComputeNode, HeldDevice, StoredGuest, StoredTopology, pool_name

OUT_OF_STEP = (
    "Nova's database disagrees with Placement about what is on the host: "
    "it lags, a server is being built or deleted, or an allocation is an orphan"
)
_CELL_TRAITS = frozenset([CELL_TRAIT])


@dataclass(frozen=True, slots=True)
class Resident:
    """The server behind one of a host's consumers.

    While a server moves, its migration is the consumer on the source, and it is itself the consumer
    on the target. `side` is then `source` or `target`.
    """

    server: str
    stored: StoredGuest
    side: str = ""

    @property
    def topologies(self) -> list[StoredTopology]:
        """The topologies that it may have on this host, the most likely first."""
        stored = self.stored
        order = {
            "source": (stored.source, stored.current),
            "target": (stored.target, stored.current),
            "": (stored.current, stored.target),
        }
        return [topology for topology in order[self.side] if topology]


@dataclass(frozen=True, slots=True)
class NovaHost:
    """A host's facts and cells, and the claims of those of its consumers that are known."""

    facts: HostFacts
    cells: Mapping[int, Cell] = field(default_factory=dict)
    claims: Mapping[str, HostClaim] = field(default_factory=dict)

    def providers(self, root: Provider) -> Iterator[Provider]:
        """Yield the host's root provider with its facts, and a child for each cell."""
        yield root._replace(host=self.facts)
        for number, cell in self.cells.items():
            yield Provider(
                f"{root.name}_numa{number}", root.name, root.name, _CELL_TRAITS, cell=cell
            )


def is_compute_node(root: Provider, tree: Collection[Provider]) -> bool:
    """Say whether a tree is as Nova reports a hypervisor: CPUs and memory, and no cells."""
    classes = root.inventories.keys()
    has_cells = any(CELL_TRAIT in member.traits for member in tree)
    return MEMORY in classes and not classes.isdisjoint((VCPU, PCPU)) and not has_cells


def on_several_hosts(held: Iterable[Mapping[str, Mapping[str, int]]]) -> set[str]:
    """Return the consumers with memory on more than one host, given what each holds on each host.

    An evacuated server is one, until its old host comes back. A consumer has only one claim, so
    these get none, and stay in the usage of each of their hosts.
    """
    hosts = Counter(id for one in held for id, amounts in one.items() if MEMORY in amounts)
    return {id for id, count in hosts.items() if count > 1}


def describe_doubts(doubts: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield a warning for each reason why cells are unknown, given the hosts by reason."""
    for why, hosts in doubts.items():
        more = f" and {len(hosts) - 1:,} more" if len(hosts) > 1 else ""
        yield f"cells unknown on {hosts[0]}{more}: {why}"


def doubted(node: ComputeNode, why: str) -> NovaHost:
    """Return a host whose cells can be shown, but on which no answer may rely."""
    return NovaHost(replace(node.facts, devices=None, cells_unknown=why), node.cells)


def is_in_step(node: ComputeNode, root: Provider, used: Mapping[str, int], exact: bool) -> bool:
    """Say whether a compute node's row counts the same guests as its provider's usage does.

    Unless `exact`, the provider's inventories are only capacities, so its reserve is not known.
    """
    if not (node.cells or node.facts.devices):
        return True
    pins = sum(cell.used.pinned.bit_count() for cell in node.cells.values())
    if node.cells and PCPU in root.inventories and pins != used.get(PCPU, 0):
        return False
    if (memory := root.inventories.get(MEMORY)) is None or not node.memory:
        return True
    reserved = node.memory_used - used.get(MEMORY, 0)
    if exact:
        return reserved == memory.reserved
    offered = node.memory - reserved
    ratios = [node.facts.ram_ratio or 1]
    # The ratio may have been set in Placement alone, so any round one will do if the CPUs agree.
    if offered > 0 and node.cpus_used == used.get(VCPU, 0) + used.get(PCPU, 0):
        ratios.append(round(memory.capacity / offered, 2))
    return any(abs(offered * ratio - memory.capacity) < 2 for ratio in ratios)


def share_out(
    name: str, node: ComputeNode, residents: Mapping[str, Resident], devices: Iterable[HeldDevice]
) -> NovaHost:
    """Give each consumer in `residents` its part of what a host's row counts as used.

    The rest stays used by nobody in particular, so what is free is always what Nova says.
    """
    if node.facts.cells_unknown:
        return NovaHost(node.facts)
    cells, held = dict(node.cells), {}
    for consumer, resident in residents.items():
        if resident.stored.error:
            return doubted(node, resident.stored.error)
        # A host without cells ignores a guest's topology.
        for topology in resident.topologies if cells else [StoredTopology()]:
            if (taken := _take(cells, topology)) is not None:
                held[consumer] = HostClaim(name, taken, thread_policy=topology.thread_policy)
                break
        else:
            return doubted(node, OUT_OF_STEP)
    pools, devices_held = _add_held_devices(node.facts.devices or (), residents, devices)
    for consumer, counts in devices_held.items():
        held[consumer] = replace(held[consumer], devices=dict(counts))
    claims = {consumer: claim for consumer, claim in held.items() if claim.cells or claim.devices}
    return NovaHost(replace(node.facts, devices=pools), cells, claims)


def _take(cells: dict[int, Cell], topology: StoredTopology) -> tuple[CellClaim, ...] | None:
    """Take a guest out of the cells' usage and return its claims, or None if it is not in it."""
    claims = []
    for claim in topology.cells:
        if (cell := cells.get(claim.cell)) is None:
            return None
        if topology.thread_policy == "isolate":
            cores = sum(core for core in cell.cores if core & claim.held)
            claim = replace(claim, idle=cores & ~claim.held)
        used = cell.used
        if claim.held & ~used.pinned or claim.memory > used.memory or claim.cpus > used.cpus:
            return None
        claims.append(claim)
    for claim in claims:
        cell = cells[claim.cell]
        cells[claim.cell] = replace(cell, used=cell.used.minus(cell, claim))
    return tuple(claims)


def _add_held_devices(
    free: Iterable[DevicePool], residents: Mapping[str, Resident], devices: Iterable[HeldDevice]
) -> tuple[tuple[DevicePool, ...], dict[str, Counter[str]]]:
    """Return the pools with the held devices added, and how many of each a consumer holds."""
    pools, held = list(free), defaultdict[str, Counter[str]](Counter)
    consumers = {resident.server: consumer for consumer, resident in residents.items()}
    for device in devices:
        consumer = consumers.get(device.server)
        physnets = residents[consumer].stored.physnets if consumer else None
        physnet = (physnets or {}).get(device.request or "")
        index = next((i for i, pool in enumerate(pools) if _belongs(device, physnet, pool)), None)
        if index is None:
            # Nova drops a pool that has no free device, and with it the pool's tags.
            index, model = len(pools), (device.vendor_id, device.product_id)
            name = pool_name(pools, device.address, *model)
            tags = {"physical_network": physnet} if physnet else {}
            pools.append(
                DevicePool(name, 0, device.cell, *model, device.type, device.address, tags)
            )
        pool = pools[index]
        pools[index] = replace(pool, count=pool.count + 1, used=pool.used + (consumer is None))
        if consumer:
            held[consumer][pool.name] += 1
    return tuple(pools), held


def _belongs(device: HeldDevice, physnet: str | None, pool: DevicePool) -> bool:
    return (
        (pool.vendor_id, pool.product_id) == (device.vendor_id, device.product_id)
        and (pool.type, pool.cell) == (device.type, device.cell)
        and pool.address in ("", device.address)
        and physnet in (None, pool.tags.get("physical_network"))
    )
