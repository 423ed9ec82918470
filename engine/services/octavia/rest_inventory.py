"""Lists Octavia's objects for the inventory, and copies them for a dry run."""

from collections.abc import Iterable, Iterator

from ...clouds import CloudObject
from ...inventory.copying import CopyFiller
from ...inventory.listings import Listings
from ...inventory.readers import KindReader, texts_at
from ...inventory.snapshot import InventoryItem

_KINDS = ("loadbalancer", "listener", "pool", "member", "healthmonitor")


def _first_id(fields: CloudObject, name: str) -> str | None:
    """Return the id in one of the lists by which Octavia names a parent, such as `pools`."""
    return next(iter(texts_at(fields, [f"{name}.id"])), None)


class _OctaviaReader(KindReader):
    needs: tuple[str, ...] = _KINDS

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        own = {"project_id": listings.project_id} if listings.project_id else {}
        return listings.cloud.driver(self.kind.key).list_raw(**own)


class LoadBalancerReader(_OctaviaReader, kind="octavia.loadbalancer"):
    needs = (*_KINDS, "network", "subnet", "port", "router", "floatingip", "security_group_rule")
    address_paths = ("vip_address",)
    reference_paths = ("vip_port_id",)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, links=[])


class ListenerReader(_OctaviaReader, kind="octavia.listener"):
    reference_paths = ("loadbalancers.id",)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, {"loadbalancer_id": _first_id(item.fields, "loadbalancers")})


class PoolReader(_OctaviaReader, kind="octavia.pool"):
    reference_paths = ("loadbalancers.id",)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, {"loadbalancer_id": _first_id(item.fields, "loadbalancers")})


class HealthMonitorReader(_OctaviaReader, kind="octavia.healthmonitor"):
    reference_paths = ("pools.id",)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        pool_id = item.fields.get("pool_id") or _first_id(item.fields, "pools")
        pool = filler.inventory.get(pool_id or "")
        balancer = pool and _first_id(pool.fields, "loadbalancers")
        filler.put(item, {"pool_id": pool_id, "loadbalancer_id": balancer})


class MemberReader(HealthMonitorReader, kind="octavia.member"):
    """Lists the members of the pools in focus, since Octavia lists them only pool by pool."""

    address_paths = ("address",)

    def list_raw(self, listings: Listings) -> Iterator[CloudObject]:
        for pool in listings.items("pool"):
            members = texts_at(pool.fields, ["members.id"])
            if members and any(id in listings.focus for id in (pool.id, *members)):
                yield from listings.cloud.driver("member").list_raw(pool_id=pool.id)
