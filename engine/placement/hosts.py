"""What Nova knows of a host beside its cells, and how its scheduler is configured.

Throughout, None means that something is not known, and an empty value that there is none.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

PLAIN_DEVICE, PHYSICAL_FUNCTION, VIRTUAL_FUNCTION, VDPA = "type-PCI", "type-PF", "type-VF", "vdpa"
NUMA_POLICIES = ("legacy", "required", "preferred", "socket")


@dataclass(frozen=True, slots=True)
class DevicePool:
    """Interchangeable PCI devices on one host. `count` includes those that are in use."""

    name: str
    count: int
    cell: int | None = None
    vendor_id: str = ""
    product_id: str = ""
    type: str = PLAIN_DEVICE
    address: str = ""
    """The card's address. A physical function and its virtual functions exclude each other."""
    tags: Mapping[str, str] = field(default_factory=dict, hash=False)
    used: int = 0
    """How many are taken by guests that have no `HostClaim`."""


@dataclass(frozen=True, slots=True)
class HostFacts:
    """A host's devices, and the facts that Nova's filters ask about."""

    devices: tuple[DevicePool, ...] | None = None
    capabilities: Mapping[str, Any] | None = field(default=None, hash=False)
    """What `capabilities:` extra specs are matched against, such as `cpu_info`."""
    supported: tuple[tuple[str, ...], ...] | None = None
    """Each architecture, hypervisor type and machine mode that it can run together."""
    cpu_ratio: float | None = None
    """The overcommit of each cell's shared CPUs. None takes that of the host's inventory."""
    ram_ratio: float | None = None
    has_numa: bool = True
    """False if the host reports no NUMA topology, and so takes no guest that has one."""
    cells_unknown: str = ""
    """Why the host's cells are not known, if they are not."""


@dataclass(frozen=True, slots=True)
class DeviceAlias:
    """A name that flavors use for PCI devices. A device must match one of the `specs`."""

    specs: tuple[Mapping[str, str], ...] = field(hash=False)
    numa_policy: str = "legacy"


@dataclass(frozen=True, slots=True)
class SchedulerConfig:
    """The settings of Nova that decide where a guest fits, and the metadata of its aggregates."""

    filters: tuple[str, ...] | None = None
    aliases: Mapping[str, DeviceAlias] | None = field(default=None, hash=False)
    pack_cells: bool = False
    """Whether the fullest cells of a host are tried first."""
    aggregates: Mapping[str, Mapping[str, str]] | None = field(default=None, hash=False)
    default_architecture: str | None = None
    pcpu_fallback: bool = True
    """Whether a host that has no dedicated CPU set may take pinned guests."""
    unread: str = ""
    """Why a real cloud's settings are not known, if they are not."""
    unmodelled: tuple[str, ...] = ()
    """Settings that change where guests fit, and that stackview does not model."""
