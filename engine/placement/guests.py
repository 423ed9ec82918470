"""A server that is to be placed: its flavor, image and ports, and the hosts that it may use."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .devices import GuestPort
from .flavors import Flavor, FlavorError
from .fleet import Fleet
from .guest_settings import GuestSettings
from .hosts import SchedulerConfig
from .layout import HostTree
from .requests import HostRequest, build_request
from .topology import GuestTopology, read_topology

# The older names of image properties, which Nova still reads.
_OLDER_NAMES = {
    "architecture": "hw_architecture",
    "hypervisor_type": "img_hv_type",
    "hypervisor_version_requires": "img_hv_requested_version",
    "vm_mode": "hw_vm_mode",
}
_SCHEDULING_PREFIXES = ("hw_", "img_hv_", "trait:", "os_secure_boot", "os_distro", "os_type")


def scheduling_properties(image: Mapping[str, Any]) -> dict[str, str]:
    """Return, as text, those properties of an image that can decide where its servers fit."""
    given = {**image, **(image.get("properties") or {})}
    older = {new: given[old] for old, new in _OLDER_NAMES.items() if old in given}
    return {
        key: str(value)
        for key, value in (older | given).items()
        if key.startswith(_SCHEDULING_PREFIXES) and value is not None
    }


@dataclass(frozen=True, slots=True)
class Guest:
    """A server to be placed: its flavor, and the rules for which hosts it may use.

    `preferred_hosts` and `discouraged_hosts` only change the order among the hosts that fit.
    """

    flavor: Flavor
    zone: str | None = None
    boots_from_volume: bool = False
    only_hosts: frozenset[str] | None = None
    excluded_hosts: frozenset[str] = frozenset()
    preferred_hosts: frozenset[str] = frozenset()
    discouraged_hosts: frozenset[str] = frozenset()
    draining_hosts: frozenset[str] = frozenset()
    """The hosts that are being emptied, which are neither used nor reported as misses."""
    shape: HostRequest | None = None
    """The request to use in place of the flavor's, for a server that must keep what it holds."""
    image: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Its image's properties, as `scheduling_properties` returns them."""
    ports: tuple[GuestPort, ...] = ()
    unknown: tuple[str, ...] = ()
    """Why its needs are not fully known. With any reason, it is never certain to fit."""

    def request(self, fleet: Fleet) -> HostRequest:
        """Return what the guest needs from a host of this fleet, or raise `FlavorError`."""
        return self._request(fleet.config, fleet.layout.counts_disk)

    def _request(self, config: SchedulerConfig, counts_disk: bool = True) -> HostRequest:
        image, on_volume = tuple(self.image.items()), self.boots_from_volume
        return self.shape or build_request(
            self.flavor, image, self.ports, self.unknown, config, on_volume, counts_disk
        )

    def for_move(self) -> "Guest":
        """Return the guest for a resize or a migration, where Nova forgets a `ZONE:HOST`'s host."""
        return replace(self, only_hosts=None)

    def with_group_policy(self, policy: str | None, hosts: Collection[str]) -> "Guest":
        """Return a copy that follows a server group's policy, given the other members' hosts."""
        others = frozenset(hosts)
        match policy if others else None:
            case "affinity":
                only = others if self.only_hosts is None else others & self.only_hosts
                return replace(self, only_hosts=only)
            case "anti-affinity":
                return replace(self, excluded_hosts=self.excluded_hosts | others)
            case "soft-affinity":
                return replace(self, preferred_hosts=self.preferred_hosts | others)
            case "soft-anti-affinity":
                return replace(self, discouraged_hosts=self.discouraged_hosts | others)
        return self

    def may_use(self, tree: HostTree) -> bool:
        """Say whether the guest's zone and host rules allow a host, whatever room it has."""
        name = tree.root.name
        allowed = self.only_hosts is None or name in self.only_hosts
        barred = name in self.excluded_hosts or name in self.draining_hosts
        return allowed and not barred and self.zone in (None, tree.zone)


def check_guest(guest: Guest, config: SchedulerConfig) -> list[str]:
    """Return each reason for which Nova's API would refuse a server, such as a clashing image."""
    try:
        guest._request(config)
    except FlavorError as error:
        return list(error.problems)
    return []


def wants_cells(guest: Guest) -> bool:
    """Say whether a guest has a NUMA topology of its own."""
    return _topology(guest) is not None


def same_topology(one: Guest, other: Guest) -> bool:
    """Say whether two guests ask for the same cells, pins and pages, as a rebuild requires."""
    return _topology(one) == _topology(other)


def _topology(guest: Guest) -> GuestTopology | None:
    return read_topology(GuestSettings(guest.flavor, guest.image))
