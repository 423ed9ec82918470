"""The PCI devices that a guest asks for, and which of a host's pools they come from."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..model.errors import did_you_mean
from .cells import CellState
from .guest_settings import GuestSettings
from .host_usage import excludes
from .hosts import PHYSICAL_FUNCTION, PLAIN_DEVICE, VDPA, DevicePool, SchedulerConfig

ALIAS_SPEC = "pci_passthrough:alias"
_ALIAS_AND_COUNT = re.compile(r"\s*([^:]+?)\s*:\s*([0-9]{1,6})\s*")
# The types of port that take a PCI device, with the type of device where it has to be one.
_DEVICE_PORTS = {
    "direct": None,
    "macvtap": None,
    "virtio-forwarder": None,
    "remote-managed": None,
    "direct-physical": PHYSICAL_FUNCTION,
    "vdpa": VDPA,
}
_PLAIN_PORTS = ("normal", "baremetal", "smart-nic")
VNIC_TYPES = (*_PLAIN_PORTS, *_DEVICE_PORTS, "accelerator-direct", "accelerator-direct-physical")
_PLACEMENT_KEYS = ("resource_class", "traits")


@dataclass(frozen=True, slots=True)
class GuestPort:
    """One of a server's ports. `physnet` is the physical network that its network is on."""

    physnet: str | None = None
    vnic_type: str = "normal"
    tunneled: bool = False
    physnet_known: bool = True
    numa_policy: str | None = None
    """The port's own policy for how near its device must be to the guest's cells."""
    trusted: bool = False

    @property
    def takes_device(self) -> bool:
        return self.vnic_type not in _PLAIN_PORTS


@dataclass(frozen=True, slots=True)
class DeviceRequest:
    """A request for `count` devices that each have all the properties of one of the `specs`."""

    label: str
    """What is asked for, in words, such as `device of the alias 'a100'`."""
    count: int
    specs: tuple[tuple[tuple[str, str], ...], ...]
    numa_policy: str = "legacy"

    def matches(self, pool: DevicePool) -> bool:
        return any(all(_property(pool, k) == v for k, v in spec) for spec in self.specs)

    def may_take(self, pool: DevicePool) -> bool:
        """Say whether a matching pool may be used. Special devices go only to those who ask."""
        special = []
        if pool.type in (PHYSICAL_FUNCTION, VDPA):
            special.append(("device_type", pool.type.lower()))
        if _property(pool, "remote_managed") == "true":
            special.append(("remote_managed", "true"))
        return all(any(pair in spec for spec in self.specs) for pair in special)


def _property(pool: DevicePool, key: str) -> str:
    if key == "device_type":
        return pool.type.lower()
    if key in ("vendor_id", "product_id"):
        return (pool.vendor_id if key == "vendor_id" else pool.product_id).lower()
    local = key == "remote_managed" and pool.type != PLAIN_DEVICE
    return pool.tags.get(key, "false" if local else "").lower()


def _spec(properties: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((k, v.lower()) for k, v in properties.items() if k not in _PLACEMENT_KEYS)


def request_like(pool: DevicePool, count: int, numa_policy: str) -> DeviceRequest:
    """Return a request for devices that can stand in for those of a pool."""
    physnet = pool.tags.get("physical_network")
    model = {"vendor_id": pool.vendor_id, "product_id": pool.product_id}
    wanted = {"device_type": pool.type, **({"physical_network": physnet} if physnet else model)}
    return DeviceRequest(f"device like '{pool.name}'", count, (_spec(wanted),), numa_policy)


def alias_requests(
    settings: GuestSettings, config: SchedulerConfig, policy: str | None
) -> Iterator[DeviceRequest]:
    """Yield the requests of a flavor's PCI aliases. `policy` overrides the aliases' own."""
    aliases, why = config.aliases, config.unread or "Nova's PCI aliases are not known"
    for item in settings.specs[ALIAS_SPEC].split(",") if ALIAS_SPEC in settings.specs else ():
        if not (match := _ALIAS_AND_COUNT.fullmatch(item)):
            settings.refusals.append(f"{ALIAS_SPEC} takes NAME:COUNT, not '{item}'")
        elif aliases is None:
            settings.unknown.append(f"{ALIAS_SPEC} is not checked: {why}")
        elif (name := match[1]) not in aliases:
            settings.refusals.append(f"no PCI alias is named '{name}'{did_you_mean(name, aliases)}")
        elif count := int(match[2]):
            alias = aliases[name]
            if any(key in spec for spec in alias.specs for key in _PLACEMENT_KEYS):
                settings.unknown.append(f"the alias '{name}' asks Placement, which is not modelled")
            specs = tuple(map(_spec, alias.specs))
            yield DeviceRequest(
                f"device of the alias '{name}'", count, specs, policy or alias.numa_policy
            )


def port_requests(
    settings: GuestSettings, ports: Sequence[GuestPort], policy: str | None
) -> Iterator[DeviceRequest]:
    """Yield a request for each SR-IOV port. `policy` is for those that have none of their own."""
    for port in ports:
        kind = port.vnic_type
        if kind in _PLAIN_PORTS:
            continue
        if kind not in _DEVICE_PORTS:
            settings.unknown.append(f"a port of type {kind} is not modelled")
            continue
        wanted = {"remote_managed": str(kind == "remote-managed")}
        if port.physnet_known:
            wanted["physical_network"] = port.physnet or ""
        else:
            settings.unknown.append(f"the physical network of its {kind} port is not known")
        if device_type := _DEVICE_PORTS[kind]:
            wanted["device_type"] = device_type
        if port.trusted:
            wanted["trusted"] = "true"
        label = f"device for a {kind} port" + (f" on {port.physnet}" if port.physnet else "")
        yield DeviceRequest(label, 1, (_spec(wanted),), port.numa_policy or policy or "legacy")


class DeviceShortage(NamedTuple):
    """A request that cannot be met, and how many devices it could have had."""

    request: DeviceRequest
    free: int


class DevicePicker:
    """Chooses devices on one host for one guest's requests."""

    def __init__(
        self, requests: Sequence[DeviceRequest], pools: Sequence[DevicePool], free: Sequence[int]
    ) -> None:
        self._pools, self._free = pools, free
        self._matching = [
            (request, [at for at, pool in enumerate(pools) if free[at] and request.matches(pool)])
            for request in requests
        ]

    def free_in(self, cell: int) -> int:
        """Count the free devices of every kind in a cell."""
        return sum(n for pool, n in zip(self._pools, self._free, strict=True) if pool.cell == cell)

    def pick(
        self, chosen: Collection[int] = (), cells: Sequence[CellState] = ()
    ) -> dict[str, int] | DeviceShortage:
        """Return how many devices to take of each pool, for a guest on the `chosen` of `cells`.

        A guest that has no cells of its own may take any device.
        """
        pools, free = self._pools, list(self._free)
        taken: dict[str, int] = {}
        for request, matching in self._matching:
            near = self._near(request, matching, free, chosen, cells) if chosen else matching
            wanted = request.count
            for at in near:
                pool = pools[at]
                if (count := min(wanted, free[at])) and request.may_take(pool):
                    taken[pool.name] = taken.get(pool.name, 0) + count
                    wanted -= count
                    free[at] -= count
                    free = [0 if excludes(pool, p) else n for p, n in zip(pools, free, strict=True)]
            if wanted:
                return DeviceShortage(request, request.count - wanted)
        return taken

    def _near(
        self,
        request: DeviceRequest,
        matching: list[int],
        free: Sequence[int],
        chosen: Collection[int],
        cells: Sequence[CellState],
    ) -> list[int]:
        """Return the matching pools that the request's NUMA policy allows, in order of use.

        The circle widens from the guest's own cells only until it holds enough devices.
        """
        pools, policy = self._pools, request.numa_policy
        circles: list[Collection[int | None]] = [chosen]
        if policy == "socket":
            sockets = {state.number: state.cell.socket for state in cells}
            own = {sockets[number] for number in chosen}
            if None not in sockets.values():
                circles.append([number for number in sockets if sockets[number] in own])
        elif policy != "required":
            circles.append([*chosen, None])
        for circle in circles:
            within = [at for at in matching if pools[at].cell in circle]
            if sum(free[at] for at in within) >= request.count:
                return within
        if policy == "preferred":
            return within + [at for at in matching if at not in within]
        return within
