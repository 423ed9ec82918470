"""Lists Octavia's objects for the inventory, and copies them for a dry run."""

from collections.abc import Iterable

from ...clouds import NO_STATUS, CloudObject
from ...inventory.copying import CopyFiller
from ...inventory.items import InventoryItem, texts_at
from ...inventory.listings import Listings
from ...inventory.readers import KindReader
from ...model.records import Record
from ...model.values import has_unknown, reveal

_KINDS = ("loadbalancer", "listener", "pool", "member", "healthmonitor")


def _first_id(fields: CloudObject, name: str) -> str | None:
    """Return the id in one of the lists by which Octavia names a parent, such as `pools`."""
    return next(iter(texts_at(fields, [f"{name}.id"])), None)


class _OctaviaReader(KindReader, service="octavia"):
    needs: tuple[str, ...] = _KINDS
    is_filtered = True

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        # Flavors, zones and their profiles have no status, and belong to no project.
        if self.kind.api.parent or self.kind.status is NO_STATUS:
            return super().list_raw(listings)
        own = {"project_id": listings.project_id} if listings.project_id else {}
        return listings.cloud.driver(self.kind.key).list_raw(**own)


class LoadBalancerReader(_OctaviaReader, kind="octavia.loadbalancer"):
    needs = (*_KINDS, "network", "subnet", "port", "router", "floatingip", "security_group_rule")

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, links=texts_at(item.fields, ["flavor_id", "availability_zone"]))


class ListenerReader(_OctaviaReader, kind="octavia.listener"):
    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, {"loadbalancer_id": _first_id(item.fields, "loadbalancers")})


class PoolReader(_OctaviaReader, kind="octavia.pool"):
    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, {"loadbalancer_id": _first_id(item.fields, "loadbalancers")})


class HealthMonitorReader(_OctaviaReader, kind="octavia.healthmonitor"):
    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        pool_id = item.fields.get("pool_id") or _first_id(item.fields, "pools")
        pool = filler.inventory.get(pool_id or "")
        balancer = pool and _first_id(pool.fields, "loadbalancers")
        filler.put(item, {"pool_id": pool_id, "loadbalancer_id": balancer})


class MemberReader(HealthMonitorReader, kind="octavia.member"):
    """Takes the stack's own members from its records, since Octavia lists them only pool by pool.

    A pool's listing shows that a member still exists, and its address and port can never change.
    """

    def from_record(self, record: Record, parent_id: str, listings: Listings) -> CloudObject | None:
        if not record.built or record.external or has_unknown(record.properties):
            return None
        given: CloudObject = reveal(record.properties)
        fields = {name: value for name, value in given.items() if name not in ("pool", "subnet")}
        fields |= {"id": record.id, "pool_id": parent_id, "subnet_id": None}
        if subnet := given.get("subnet"):
            found = listings.find("subnet", subnet)
            if len(found) != 1:
                return None
            fields["subnet_id"] = found[0].id
        return fields if fields.keys() >= {"address", "protocol_port"} else None
