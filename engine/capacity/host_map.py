"""One host in detail: each cell's CPUs, page pools and devices, and who holds them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ..placement import (
    CellState,
    DevicePool,
    Fleet,
    HostClaim,
    SchedulerConfig,
    cpu_numbers,
    describe_amount,
    format_cpus,
)
from ..placement.consumers import ConsumerInfo
from ..placement.names import CELL_CLASSES, DISK, MEMORY, PCPU, VCPU, page_size_of
from .planned import PlannedChange
from .report import Gauge, UsageReport

UNNAMED = ""
"""The holder of what is taken, where it is not known by whom."""

_MOST_CPUS, _MOST_DEVICES = 1024, 32
_NOT_DESCRIBED = "none is described; add a child with a `cell` for each (docs/reference/files.md)"
_Kind = Literal["dedicated", "shared", "either", "reserved", "device"]
# By whether a CPU is in the shared set, and then by whether it is in the dedicated one.
_CPU_KINDS: tuple[tuple[_Kind, _Kind], ...] = (("reserved", "dedicated"), ("shared", "either"))


class Unit(NamedTuple):
    """One CPU or one device. `holder` and `planned` are keys of the map's `guests`.

    `kind` is what it is set aside for, and `number` is None where it is not known. A PCI device
    has the name of its `pool`. `use` is what a pinned CPU is held for.
    """

    kind: _Kind
    number: int | None = None
    holder: str | None = None
    planned: str | None = None
    pool: str = ""
    use: Literal["guest", "emulator", "idle"] = "guest"


class DeviceGroup(NamedTuple):
    """Devices of one kind. `units` is empty if there are too many to list."""

    name: str
    detail: str
    gauge: Gauge
    units: tuple[Unit, ...]


@dataclass(frozen=True, slots=True)
class CellMap:
    """One NUMA cell. Each of `cores` has its threads. `pages` counts huge pages by size in KiB."""

    number: int
    provider: str
    usage: Mapping[str, Gauge]
    cores: tuple[tuple[Unit, ...], ...]
    pages: Mapping[int, Gauge]
    devices: tuple[DeviceGroup, ...]
    unlisted_pins: int
    """How many CPUs are pinned beyond those that `cores` shows."""


@dataclass(frozen=True, slots=True)
class MapGuest:
    """A guest that is on the host, or `planned` to be.

    `leaving` is set if it would give up its claim. `details` say all that it has claimed.
    """

    name: str
    planned: bool = False
    leaving: bool = False
    cells: tuple[int, ...] = ()
    details: str = ""


@dataclass(frozen=True, slots=True)
class HostMap:
    """A host's cells and devices. `unknown` is the reason why it has no `cells`, if it has none."""

    host: str
    usage: Mapping[str, Gauge]
    cells: tuple[CellMap, ...]
    devices: tuple[DeviceGroup, ...]
    """The devices that belong to no cell."""
    guests: Mapping[str, MapGuest]
    reserved_cpus: str
    """The numbers of the CPUs that no cell offers to guests, where those are known."""
    floating: Mapping[str, int]
    """The CPUs and memory of guests without a NUMA topology, which count in no cell."""
    unknown: str


def describe_page_size(kib: int) -> str:
    """Format the size of a page, such as `4 KiB` or `1 GiB`."""
    for unit, size in (("GiB", 1024 * 1024), ("MiB", 1024)):
        if kib % size == 0:
            return f"{kib // size} {unit}"
    return f"{kib} KiB"


def planned_key(name: str) -> str:
    """Return the key of a planned guest in a map's `guests`. Other guests go by their ids."""
    return f"planned {name}"


class HostMapBuilder:
    """Builds the map of one host. `planned` is what changes on it, and `report` shows that."""

    def __init__(
        self,
        fleet: Fleet,
        report: UsageReport,
        host: str,
        consumers: Mapping[str, ConsumerInfo],
        planned: PlannedChange,
    ) -> None:
        self._fleet, self._rows, self._tree = fleet, report.by_name, fleet.layout.hosts[host]
        self._host, self._consumers, self._leaving = host, consumers, planned.leaving
        self._claims = fleet.claims_on(host)
        self._names = {planned_key(name): name for name in planned.arriving}
        self._arriving = {key: planned.arriving[name] for key, name in self._names.items()}
        self._states = () if self._tree.cells_unknown else fleet.cells(host)

    def build(self) -> HostMap:
        groups = [*self._pci_devices(), *self._other_inventories()]
        numbers = {state.number for state in self._states}
        cells = tuple(
            self._cell(state, tuple(group for cell, group in groups if cell == state.number))
            for state in sorted(self._states, key=lambda state: state.number)
        )
        guests = {
            id: self._guest(info.label, self._claims.get(id), leaving=id in self._leaving)
            for id, info in self._consumers.items()
        }
        for key, name in self._names.items():
            guests[key] = replace(self._guest(name, self._arriving[key]), planned=True)
        elsewhere = tuple(group for cell, group in groups if cell not in numbers)
        usage, facts = self._rows[self._host].usage, self._tree.facts
        unknown = facts.cells_unknown or _NOT_DESCRIBED * bool(self._tree.cells_unknown)
        floating = {
            cls: usage[cls].allocated - sum(c.usage[cls].allocated for c in cells if cls in c.usage)
            for cls in (VCPU, MEMORY)
            if cells and cls in usage
        }
        floating = {cls: amount for cls, amount in floating.items() if amount > 0}
        reserved = self._reserved()
        return HostMap(self._host, usage, cells, elsewhere, guests, reserved, floating, unknown)

    def _guest(self, name: str, claim: HostClaim | None, leaving: bool = False) -> MapGuest:
        if claim is None:
            return MapGuest(name)
        cells = tuple(part.cell for part in claim.cells)
        return MapGuest(name, False, leaving, cells, describe_claim(claim))

    def _reserved(self) -> str:
        """Return the gaps in the numbers of the cells' CPUs, which Nova leaves to the host."""
        listed = 0
        for state in self._states if all(one.cell.numbered for one in self._states) else ():
            listed |= state.cell.shared | state.cell.dedicated | sum(state.cell.cores)
        return format_cpus(~listed & ((1 << listed.bit_length()) - 1))

    def _cell(self, state: CellState, devices: tuple[DeviceGroup, ...]) -> CellMap:
        usage = self._rows[state.provider].usage
        cores = self._cores(state) if state.cell.numbered else self._counted_cpus(state, usage)
        unlisted = state.used.unlisted_pins * state.cell.numbered
        pages = dict(self._pages(state))
        return CellMap(state.number, state.provider, usage, cores, pages, devices, unlisted)

    def _cores(self, state: CellState) -> tuple[tuple[Unit, ...], ...]:
        cell = state.cell
        holders = dict.fromkeys(cpu_numbers(state.used.pinned), UNNAMED)
        holders |= _pins(self._claims, state.number)
        planned = _pins(self._arriving, state.number)
        claims = self._claims.values()
        parts = [part for claim in claims for part in claim.cells if part.cell == state.number]
        emulator, idle = sum(part.emulator for part in parts), sum(part.idle for part in parts)

        def unit(number: int) -> Unit:
            kind = _CPU_KINDS[cell.shared >> number & 1][cell.dedicated >> number & 1]
            found = Unit(kind, number, holders.get(number), planned.get(number))
            if idle >> number & 1:
                return found._replace(use="idle")
            return found._replace(use="emulator") if emulator >> number & 1 else found

        cores = [cpu_numbers(core) for core in cell.cores]
        cores += [[n] for n in cpu_numbers((cell.shared | cell.dedicated) & ~sum(cell.cores))]
        return tuple(tuple(map(unit, core)) for core in sorted(cores))

    def _counted_cpus(
        self, state: CellState, usage: Mapping[str, Gauge]
    ) -> tuple[tuple[Unit, ...], ...]:
        """Return the CPUs of a cell of which only the inventories are known, each as a core."""
        shared = state.cell.shared.bit_count()
        if shared + (usage[PCPU].capacity if PCPU in usage else 0) > _MOST_CPUS:
            return ()
        units = [Unit("shared")] * shared
        if PCPU in self._rows[state.provider].own:
            gauge = self._rows[state.provider].own[PCPU]
            units += _units("dedicated", gauge, self._holders(state.provider, PCPU), [])
        return tuple((unit,) for unit in units)

    def _holders(self, provider: str, resource_class: str) -> list[str]:
        """Return a consumer's id for each unit of an inventory that it holds."""
        held = ((id, self._fleet.allocations[id].get(provider, {})) for id in self._consumers)
        return [id for id, amounts in held for _ in range(amounts.get(resource_class, 0))]

    def _pages(self, state: CellState) -> Iterator[tuple[int, Gauge]]:
        changes = [(claim, 1) for claim in self._arriving.values()]
        changes += [(claim, -1) for id, claim in self._claims.items() if id in self._leaving]
        for pool in state.cell.pages[1:]:
            planned = sum(
                sign * part.memory * 1024 // pool.size_kib
                for claim, sign in changes
                for part in claim.cells
                if (part.cell, part.page_kib) == (state.number, pool.size_kib)
            )
            capacity, free = pool.total - pool.reserved, state.free_pages(pool)
            gauge = Gauge(
                pool.total, pool.reserved, capacity, capacity - free, planned, max(free, 0)
            )
            if pool.total:
                yield pool.size_kib, gauge

    def _pci_devices(self) -> Iterator[tuple[int | None, DeviceGroup]]:
        """Yield Nova's devices with their cells. Pools of one model in one cell go together."""
        alike: dict[tuple[int | None, str, str], list[tuple[Gauge, list[Unit]]]] = defaultdict(list)
        pools = self._tree.facts.devices or ()
        for pool, free in zip(pools, self._fleet.free_devices(self._host), strict=True):
            held, planned = _users(self._claims, pool), _users(self._arriving, pool)
            change = len(planned) - sum(key in self._leaving for key in held)
            gauge = Gauge(pool.count, 0, pool.count, pool.count - free, change, free)
            units = _units("device", gauge, held, planned) if pool.count <= _MOST_DEVICES else ()
            kind = (pool.cell, _name_pool(pool, self._fleet.config), _describe_pool(pool))
            alike[kind].append((gauge, [unit._replace(pool=pool.name) for unit in units]))
        for (cell, name, detail), parts in alike.items():
            gauge = Gauge(*map(sum, zip(*(gauge for gauge, _ in parts), strict=True)))
            units = tuple(unit for _, some in parts for unit in some)
            if gauge.total:
                yield cell, DeviceGroup(name, detail, gauge, units * (gauge.total <= _MOST_DEVICES))

    def _other_inventories(self) -> Iterator[tuple[int | None, DeviceGroup]]:
        """Yield what Placement counts beside CPUs, memory and disk, with the cell that it is in."""
        numbers = self._tree.cell_numbers
        for member in self._tree.members:
            above = (name for name in self._fleet.layout.lineage(member.name) if name in numbers)
            cell = numbers.get(next(above, ""))
            detail = member.name * (member.name != self._host and member.name not in numbers)
            for cls, gauge in self._rows[member.name].own.items():
                if cls not in (*CELL_CLASSES, DISK) and not page_size_of(cls):
                    few = max(gauge.capacity, gauge.allocated) <= _MOST_DEVICES
                    units = (
                        _units("device", gauge, self._holders(member.name, cls), []) if few else ()
                    )
                    yield cell, DeviceGroup(cls.removeprefix("CUSTOM_"), detail, gauge, units)


def _pins(claims: Mapping[str, HostClaim], cell: int) -> dict[int, str]:
    """Return the key of the claim that holds each CPU of a cell."""
    return {
        number: key
        for key, claim in claims.items()
        for part in claim.cells
        if part.cell == cell
        for number in cpu_numbers(part.held)
    }


def _units(kind: _Kind, gauge: Gauge, held: list[str], planned: list[str]) -> tuple[Unit, ...]:
    """Lay out units that are only counted: those that are held, then planned, and then free."""
    held = held + [UNNAMED] * (gauge.allocated - len(held))
    planned = planned + [UNNAMED] * (gauge.planned - len(planned))
    units = [Unit(kind, holder=key) for key in held]
    units += [Unit(kind, planned=key) for key in planned[: gauge.free]]
    units += [Unit(kind)] * (gauge.capacity - len(units))
    return (*units, *[Unit("reserved")] * gauge.reserved)


def _users(claims: Mapping[str, HostClaim], pool: DevicePool) -> list[str]:
    """Return a claim's key for each device of a pool that it holds."""
    return [key for key, claim in claims.items() for _ in range(claim.devices.get(pool.name, 0))]


def _name_pool(pool: DevicePool, config: SchedulerConfig) -> str:
    """Return what guests ask for to get a pool's devices, its physical network or its alias."""
    aliases = (
        name
        for name, alias in (config.aliases or {}).items()
        for spec in alias.specs
        if (spec.get("vendor_id"), spec.get("product_id")) == (pool.vendor_id, pool.product_id)
    )
    # A pool that was read from Nova is named after its address.
    model = f"{pool.vendor_id}:{pool.product_id}" if pool.address and pool.vendor_id else pool.name
    physnet = pool.tags.get("physical_network")
    return f"{physnet} NIC" if physnet else next(aliases, model)


def _describe_pool(pool: DevicePool) -> str:
    kind = pool.type.removeprefix("type-") * (pool.type != "type-PCI")
    model = f"{pool.vendor_id}:{pool.product_id}" * bool(pool.vendor_id)
    return f"{kind} {model}".strip()


def describe_claim(claim: HostClaim) -> str:
    """Say which CPUs, pages and devices a claim holds, such as `CPUs 4-7; 1 of gpu0`."""
    masks = {
        "CPUs {}": sum(part.pinned for part in claim.cells),
        "emulator on {}": sum(part.emulator for part in claim.cells),
        "{} kept idle": sum(part.idle for part in claim.cells),
    }
    parts = [words.format(format_cpus(mask)) for words, mask in masks.items() if mask]
    for size in sorted({part.page_kib for part in claim.cells if part.page_kib >= 1024}):
        memory = sum(part.memory for part in claim.cells if part.page_kib == size)
        parts.append(f"{describe_amount(MEMORY, memory)} in {describe_page_size(size)} pages")
    parts += [f"{count} of {pool}" for pool, count in claim.devices.items()]
    return "; ".join(parts)
