"""Turning rows of Nova's tables into hosts' cells and devices, and into what guests hold.

Nova stores these as versioned objects in JSON. Within one major version it only adds fields, so
older objects load with defaults. A newer one may mean something else, and is not guessed at.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from sys import intern
from typing import Any, TypeAlias, TypeVar

from ..model import limits
from ..placement import Cell, CellClaim, CellUsage, DevicePool, HostFacts, PagePool, cpu_mask

Row: TypeAlias = Mapping[Any, Any]
_Value = TypeVar("_Value")

# The newest version 1.x of each object, as of OpenStack 2026.1.
_NEWEST_MINOR = {
    "NUMATopology": 2,
    "NUMACell": 5,
    "NUMAPagesTopology": 1,
    "NetworkMetadata": 0,
    "PciDevicePoolList": 1,
    "PciDevicePool": 1,
    "InstanceNUMATopology": 3,
    "InstanceNUMACell": 6,
    "MigrationContext": 2,
}
_CAPABILITY_COLUMNS = ("host", "hypervisor_hostname", "hypervisor_type", "hypervisor_version")


class UnreadableNovaObject(Exception):
    """A stored object is damaged or too new."""


@dataclass(frozen=True, slots=True)
class ComputeNode:
    """A row of `compute_nodes`. Its cells count every guest, and its pools only free devices.

    `memory_used` and `cpus_used` are Nova's totals for the host, which include its reserves.
    """

    cells: Mapping[int, Cell]
    facts: HostFacts
    memory: int = 0
    memory_used: int = 0
    cpus_used: int = 0


@dataclass(frozen=True, slots=True)
class StoredTopology:
    """What a guest holds in a host's cells, less the threads that it keeps idle."""

    cells: tuple[CellClaim, ...] = ()
    thread_policy: str | None = None


@dataclass(frozen=True, slots=True)
class StoredGuest:
    """A row of `instance_extra`. `error` says why it could not be read, if it could not.

    `source` and `target` are its topologies on the two sides of its last move, if Nova has them.
    `physnets` has the physical network of each SR-IOV port, by the id of the request for it.
    """

    current: StoredTopology = StoredTopology()
    source: StoredTopology | None = None
    target: StoredTopology | None = None
    physnets: Mapping[str, str] | None = None
    error: str = ""


@dataclass(frozen=True, slots=True)
class HeldDevice:
    """A row of `pci_devices` that a server holds. `address` is its card's: a VF's parent."""

    server: str
    request: str | None
    vendor_id: str
    product_id: str
    type: str
    cell: int | None
    address: str


def parse_compute_node(row: Row) -> ComputeNode:
    """Convert a row. If it cannot be read, the result has no cells and says why."""
    try:
        with _reading("a compute node"):
            topology = json_column(row["numa_topology"])
            stored = _fields(topology, "NUMATopology")["cells"] if topology else ()
            cells = dict(map(_cell, stored))
            facts = HostFacts(
                _pools(json_column(row["pci_stats"])),
                _capabilities(row),
                _shared(tuple(map(tuple, json_column(row.get("supported_instances")) or ()))),
                # Old releases store 0 for a ratio that was never set.
                float(row.get("cpu_allocation_ratio") or 0) or None,
                float(row.get("ram_allocation_ratio") or 0) or None,
                has_numa=bool(cells),
            )
            totals = (
                int(row.get(key) or 0) for key in ("memory_mb", "memory_mb_used", "vcpus_used")
            )
            return ComputeNode(cells, facts, *totals)
    except UnreadableNovaObject as error:
        return ComputeNode({}, HostFacts(cells_unknown=str(error)))


def parse_guest(row: Row) -> StoredGuest:
    """Convert a row of `instance_extra`. If it cannot be read, the result says why."""
    try:
        with _reading("a server's topology"):
            sides: list[StoredTopology | None] = [None, None]
            if context := json_column(row.get("migration_context")):
                move = _fields(context, "MigrationContext")
                sides = [_guest_topology(move.get(f"{s}_numa_topology")) for s in ("old", "new")]
            physnets = {
                request["request_id"]: intern(physnet)
                for request in json_column(row.get("pci_requests")) or ()
                for spec in request["spec"]
                if (physnet := spec.get("physical_network"))
            }
            current = _guest_topology(json_column(row.get("numa_topology")))
            return StoredGuest(current, sides[0], sides[1], physnets or None)
    except UnreadableNovaObject as error:
        return StoredGuest(error=str(error))


def parse_held_device(row: Row) -> HeldDevice:
    """Convert a row of `pci_devices`."""
    return HeldDevice(
        intern(row["instance_uuid"]),
        row.get("request_id"),
        intern(row["vendor_id"]),
        intern(row["product_id"]),
        intern(row["dev_type"]),
        row.get("numa_node"),
        intern(row.get("parent_addr") or row["address"]),
    )


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
        raise UnreadableNovaObject(f"Nova's database has {what} that cannot be read") from None


def json_column(value: Any) -> Any:
    """Return the content of a column that holds JSON as text."""
    return json.loads(value) if value and isinstance(value, str | bytes) else value


def _fields(stored: Any, name: str) -> Any:
    """Return the fields of a versioned object, after checking that its version is known."""
    major, minor = map(int, stored["nova_object.version"].split(".")[:2])
    if stored["nova_object.name"] != name:
        raise ValueError
    if major != 1 or minor > _NEWEST_MINOR[name]:
        raise UnreadableNovaObject(
            f"Nova's database has version {major}.{minor} of {name}, "
            f"and stackview knows only up to 1.{_NEWEST_MINOR[name]}"
        )
    return stored["nova_object.data"]


@lru_cache(maxsize=4096, typed=True)
def _shared_value(value: object) -> Any:
    return value


def _shared(value: _Value) -> _Value:
    """Return one object for all equal values, since a fleet has few kinds of hardware."""
    shared: _Value = _shared_value(value)
    return shared


def _cpus(numbers: Iterable[int]) -> int:
    """Return the mask of some CPUs. A huge number would make it fill the memory, and is refused."""
    if max(listed := list(numbers), default=0) >= limits.CPUS:
        raise ValueError
    return cpu_mask(listed)


def _cell(stored: Any) -> tuple[int, Cell]:
    cell = _fields(stored, "NUMACell")
    pages = sorted(
        (_fields(pool, "NUMAPagesTopology") for pool in cell["mempages"]),
        key=lambda pool: int(pool["size_kb"]),
    )
    if pages and pages[0]["size_kb"] < 1:
        raise ValueError
    networks = cell.get("network_metadata")
    networks = _fields(networks, "NetworkMetadata") if networks else {}
    return int(cell["id"]), Cell(
        _cpus(cell["cpuset"]),
        # A host that is older than the dedicated set can pin any of its CPUs.
        _cpus(cell.get("pcpuset", cell["cpuset"])),
        int(cell["memory"]),
        _shared(tuple(map(_cpus, cell["siblings"]))),
        _shared(
            tuple(PagePool(p["size_kb"], int(p["total"]), p.get("reserved", 0)) for p in pages)
        ),
        cell.get("socket"),
        _shared(frozenset(networks.get("physnets", ()))),
        bool(networks.get("tunneled")),
        CellUsage(
            _cpus(cell["pinned_cpus"]),
            int(cell.get("cpu_usage", 0)),
            int(cell.get("memory_usage", 0)),
            {pool["size_kb"]: int(pool["used"]) for pool in pages if pool.get("used")},
        ),
    )


def _pools(stored: Any) -> tuple[DevicePool, ...]:
    """Return a host's pools of free devices, in the order in which Nova tries them."""
    listed = _fields(stored, "PciDevicePoolList")["objects"] if stored else ()
    pools: list[DevicePool] = []
    for pool in sorted((_fields(p, "PciDevicePool") for p in listed), key=lambda p: len(p["tags"])):
        tags = {key: str(value) for key, value in pool["tags"].items() if value is not None}
        kind, address = tags.pop("dev_type", "type-PCI"), tags.pop("address", "")
        pools.append(
            DevicePool(
                pool_name(pools, address, pool["vendor_id"], pool["product_id"]),
                int(pool["count"]),
                pool.get("numa_node"),
                intern(pool["vendor_id"]),
                intern(pool["product_id"]),
                intern(kind),
                intern(address),
                _tags(tuple(tags.items())),
            )
        )
    return tuple(pools)


def pool_name(others: list[DevicePool], address: str, vendor_id: str, product_id: str) -> str:
    """Return a name that none of `others` has: the card's address, or else its model."""
    name = base = address or f"{vendor_id}:{product_id}"
    taken, number = {pool.name for pool in others}, 1
    while name in taken:
        number += 1
        name = f"{base}-{number}"
    return intern(name)


@lru_cache(maxsize=1024)
def _tags(pairs: tuple[tuple[str, str], ...]) -> Mapping[str, str]:
    return dict(pairs)


@lru_cache(maxsize=256)
def _cpu_info(text: str) -> Any:
    """Parse a CPU's description. Some drivers store plain words, not JSON."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _capabilities(row: Row) -> dict[str, Any]:
    """Return what an extra spec of the scope `capabilities` can ask of a host."""
    stats = json_column(row.get("stats")) or {}
    found = {intern(k): v for k, v in stats.items() if not k.startswith("num_proj_")}
    found |= {key: row[key] for key in _CAPABILITY_COLUMNS if row.get(key) is not None}
    if described := row.get("cpu_info"):
        found["cpu_info"] = _cpu_info(described) if isinstance(described, str) else described
    return found


def _guest_topology(stored: Any) -> StoredTopology:
    if not stored:
        return StoredTopology()
    cells, policy = [], None
    for entry in _fields(stored, "InstanceNUMATopology")["cells"]:
        cell = _fields(entry, "InstanceNUMACell")
        pins, policy = cell.get("cpu_pinning_raw") or {}, cell.get("cpu_thread_policy")
        # Until Victoria a pinned guest's CPUs were in `cpuset`. They have since been in `pcpuset`.
        cpus = {*cell["cpuset"], *(cell.get("pcpuset") or ())}
        cells.append(
            CellClaim(
                int(cell["id"]),
                int(cell["memory"]),
                cpus=len(cpus) - len(pins),
                pinned=_cpus(pins.values()),
                emulator=_cpus(cell.get("cpuset_reserved") or ()),
                page_kib=max(cell.get("pagesize") or 0, 0),
            )
        )
    return StoredTopology(tuple(cells), policy and intern(policy))
