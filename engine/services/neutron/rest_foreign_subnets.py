"""Tells a dry run which addresses are left on the subnets that other projects share with this one.

The project's own listings show only its own ports there. Neutron's count of used addresses is
cheap, and is read first. An admin's listing of the ports is exact but may be long, so it is read
only where the count does not settle the question. By default a member may read neither.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial

from ...clouds import ASSUMED, CloudObject
from ...inventory.copying import CopyFiller
from ...inventory.items import InventoryItem
from ...model.errors import CloudError
from .subnet_ranges import count_in_pools, pool_size

# More ids than this would make a URL too long for most servers.
IDS_PER_CALL = 100


def guard_foreign_subnets(filler: CopyFiller) -> None:
    """Make the copy heed what other projects use of their subnets. Nothing is read until then."""
    networks = [item for item in filler.listings.items("network") if item.foreign]
    counts = cache(partial(_read_counts, filler, [network.id for network in networks]))
    for item in networks:
        network = _ForeignNetwork(filler, item, counts)
        for id in item.fields.get("subnets", ()):
            if subnet := filler.store.find_any(id):
                filler.store.address_guards[id] = _ForeignSubnet(network, subnet).may_allocate


def _read_counts(filler: CopyFiller, network_ids: list[str]) -> dict[str, CloudObject]:
    """Return, by subnet, Neutron's `used_ips` and `total_ips`, as far as the user may read them."""
    api = filler.cloud.connection.api("network")
    found: dict[str, CloudObject] = {}
    with suppress(CloudError):
        for start in range(0, len(network_ids), IDS_PER_CALL):
            ids = network_ids[start : start + IDS_PER_CALL]
            answer = api.get("/network-ip-availabilities", network_id=ids)
            for network in answer.get("network_ip_availabilities", ()):
                found |= {each["subnet_id"]: each for each in network["subnet_ip_availability"]}
    return found


class _ForeignNetwork:
    """What can be read about the use of another project's network, each part at most once."""

    def __init__(
        self, filler: CopyFiller, item: InventoryItem, counts: Callable[[], dict[str, CloudObject]]
    ) -> None:
        self.item, self.counts, self.store, self._cloud = item, counts, filler.store, filler.cloud

    @cached_property
    def taken(self) -> dict[str, set[str]] | None:
        """The addresses in use by subnet, or None if the user cannot list every port."""
        if not self._cloud.connection.is_admin:
            return None
        found: dict[str, set[str]] = {}
        query = {"network_id": self.item.id, "fields": ["id", "fixed_ips"]}
        try:
            for port in self._cloud.driver("port").list_raw(**query):
                for entry in port["fixed_ips"]:
                    found.setdefault(entry["subnet_id"], set()).add(entry["ip_address"])
        except CloudError:
            return None
        return found

    @property
    def has_ipv4(self) -> bool:
        counted = (self.counts().get(id) for id in self.item.fields["subnets"])
        return any(count and count["ip_version"] == 4 for count in counted)


class _ForeignSubnet:
    """Decides whether a step of the dry run may take an address of another project's subnet."""

    def __init__(self, network: _ForeignNetwork, subnet: CloudObject) -> None:
        self._network, self._subnet, self._id = network, subnet, subnet["id"]
        self._store = network.store
        # The addresses that the project had before the dry run.
        self._held_before = {*self._store.taken_addresses(self._id)}

    def may_allocate(self, port: CloudObject, address: str | None) -> bool:
        """Say whether a port may have this address or, given None, any. Note it if unsure."""
        if address is None:
            return self._serves(port) and self._has_room()
        if address in self._held_before:
            return True
        if (taken := self._network.taken) is None:
            return self._doubt("whether an address is free")
        return address not in taken.get(self._id, ())

    def _serves(self, port: CloudObject) -> bool:
        """Say whether the subnet is for such a port. Some are only for gateways, for example."""
        kept_for, owner = self._subnet.get("service_types"), port["device_owner"]
        return not (kept_for and owner.startswith("network:")) or owner in kept_for

    def _has_room(self) -> bool:
        network, held = self._network, self._store.taken_addresses(self._id)
        count, is_hidden = network.counts().get(self._id), self._subnet.get(ASSUMED)
        if count and is_hidden and count["ip_version"] == 6 and network.has_ipv4:
            return False  # Its stand-in has IPv4 addresses, and must not add to those that exist.
        if count and len(held) - len(self._held_before) < count["total_ips"] - count["used_ips"]:
            return True
        if not is_hidden and (taken := network.taken) is not None:
            others = taken.get(self._id, set()) - self._held_before
            used = count_in_pools(self._subnet, others) + count_in_pools(self._subnet, held)
            return used < pool_size(self._subnet)
        # The count includes addresses outside the pools. On any but an external network, a
        # router's interface normally has one.
        if count and network.item.fields.get("router:external"):
            return False
        return self._doubt("whether an address is left")

    def _doubt(self, question: str) -> bool:
        """Note that the answer is not known, and let the step go on."""
        why = f"only an admin can see {question} on the network '{self._network.item.name}'"
        self._store.doubts.setdefault(self._store.actor(), why)
        return True
