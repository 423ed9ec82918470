"""A server that is to be placed: its flavor, image and ports, and the hosts that it may use."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .flavors import Flavor, HostRequest, flavor_request
from .layout import HostTree, Layout

# The older names of image properties, which Nova still reads.
_OLDER_NAMES = {
    "architecture": "hw_architecture",
    "hypervisor_type": "img_hv_type",
    "hypervisor_version_requires": "img_hv_requested_version",
    "vm_mode": "hw_vm_mode",
}
_SCHEDULING_PREFIXES = ("hw_", "img_hv_", "trait:", "os_secure_boot")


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
class GuestPort:
    """One of a server's ports. `physnet` is the physical network that its network is on."""

    physnet: str | None = None
    vnic_type: str = "normal"
    tunneled: bool = False
    physnet_known: bool = True
    numa_policy: str | None = None
    """The port's own policy for how near its device must be to the guest's cells."""
    trusted: bool = False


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
    """The request to use in place of the flavor's, where only an allocation is known."""
    image: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Its image's properties, as `scheduling_properties` returns them."""
    ports: tuple[GuestPort, ...] = ()
    unknown: tuple[str, ...] = ()
    """Why its needs are not fully known. With any reason, it is never certain to fit."""

    def request(self, layout: Layout) -> HostRequest:
        """Return what the guest needs from a host of this fleet, or raise `FlavorError`."""
        return self.shape or flavor_request(
            self.flavor, self.boots_from_volume, layout.counts_disk, layout.page_sizes
        )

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
