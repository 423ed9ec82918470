"""Simulates address scopes and subnet pools, and takes a subnet's range from its pool.

No error quotes a pool's prefixes, since they may come from another stack's secret.
"""

from collections.abc import Iterable
from ipaddress import ip_network

from ...clouds import ASSUMED, CloudObject, Fields, describe
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .simulator_shared import ShareableSimulator, doubt, is_shared
from .subnet_ranges import Block, free_blocks, merged_ranges, parse_address

# By IP version: the bits of an address, and the shortest prefix that a pool gives by default.
_BITS, _DEFAULT_MINIMUM = {4: 32, 6: 128}, {4: 8, 6: 64}
# A pool's quota counts IPv4 addresses, or IPv6 networks of this length.
_QUOTA_UNIT = {4: 32, 6: 64}
# A pool that is only assumed gives the ranges that are reserved for benchmarks.
_ASSUMED_POOLS: dict[int, CloudObject] = {
    4: {"prefixes": ["198.19.0.0/16"], "default_prefixlen": 24},
    6: {"prefixes": ["2001:2::/48"], "default_prefixlen": 64},
}
_LENGTHS = ("min_prefixlen", "default_prefixlen", "max_prefixlen")


class AddressScopeSimulator(ShareableSimulator, kind="neutron.address_scope"):
    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        if item["shared"] and fields.get("shared") is False:
            raise CloudError(f"{describe(item)} is shared, and Neutron cannot undo that")
        super().update(store, item, fields)


class SubnetPoolSimulator(ShareableSimulator, kind="neutron.subnetpool"):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        self._complete(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        old, new = (merged_ranges(given["prefixes"]) for given in (item, item | dict(fields)))
        if free_blocks(old, new):
            raise CloudError(f"the prefixes of {describe(item)} can only grow")
        super().update(store, item, fields)
        self._complete(store, item)

    def remove(self, store: ObjectStore, item: CloudObject) -> None:
        if is_shared(item):
            doubt(store, f"other projects may have subnets from {describe(item)}")
        super().remove(store, item)

    def _complete(self, store: ObjectStore, pool: CloudObject) -> None:
        """Fill in a pool's version and prefix lengths, and check it against the other pools."""
        blocks = merged_ranges(pool["prefixes"])
        version = pool["ip_version"] = blocks[0].version
        pool["prefixes"] = [*map(str, blocks)]
        pool.setdefault("min_prefixlen", _DEFAULT_MINIMUM[version])
        pool.setdefault("default_prefixlen", pool["min_prefixlen"])
        pool.setdefault("max_prefixlen", _BITS[version])
        lengths = [*(int(pool[name]) for name in _LENGTHS), _BITS[version]]
        if lengths != sorted(lengths):
            raise CloudError(
                "the prefix lengths must be in the order min, default, max, and at most "
                "{3}, but are {0}, {1} and {2}".format(*lengths)
            )
        for other in store.all("subnetpool") if pool.get("is_default") else ():
            if other["id"] != pool["id"] and other["is_default"] and other["ip_version"] == version:
                raise CloudError(f"{describe(other)} is the default for IPv{version} already")
        if pool["address_scope_id"]:
            _check_scope(store, pool, blocks)


def _check_scope(store: ObjectStore, pool: CloudObject, blocks: list[Block]) -> None:
    scope = store.require("neutron.address_scope", pool["address_scope_id"])
    if scope.get(ASSUMED):
        return
    if scope["ip_version"] != pool["ip_version"]:
        raise CloudError(f"{describe(scope)} is for IPv{scope['ip_version']}")
    for other in store.users_of("subnetpool", scope["id"]):
        theirs = merged_ranges(other["prefixes"]) if other["id"] != pool["id"] else []
        if any(a.overlaps(b) for a in blocks for b in theirs):
            raise CloudError(
                f"its prefixes overlap those of {describe(other)} in its address scope"
            )


def take_from_pool(store: ObjectStore, subnet: CloudObject, pool: CloudObject) -> None:
    """Give a new subnet its range from a pool, or check the range that it asks for."""
    version, gateway = subnet["ip_version"], subnet.get("gateway_ip")
    is_assumed = pool.get(ASSUMED)
    if is_assumed:
        pool = pool | _ASSUMED_POOLS[version]
    elif pool["ip_version"] != version:
        raise CloudError(f"{describe(pool)} is for IPv{pool['ip_version']}")
    length = int(subnet.get("prefixlen") or pool["default_prefixlen"])
    if length > _BITS[version]:
        raise CloudError(f"an IPv{version} prefix has at most {_BITS[version]} bits")
    wanted = None
    if subnet.get("cidr"):
        wanted = merged_ranges([subnet["cidr"]])[0]
    elif subnet.get("allocation_pools"):
        raise CloudError("a subnet from a pool cannot have allocation_pools when it is created")
    elif gateway:
        wanted = ip_network((parse_address(gateway), length), strict=False)
    if is_assumed and wanted:
        subnet["cidr"] = str(wanted)
        return
    length = wanted.prefixlen if wanted else length
    others = store.all("subnet") if is_assumed else store.users_of("subnet", pool["id"])
    others = [other for other in others if other.get("cidr") and other["id"] != subnet["id"]]
    if not is_assumed:
        _check_size(pool, length, others)
    free = free_blocks(merged_ranges(pool["prefixes"]), [ip_network(o["cidr"]) for o in others])
    # As in Neutron, the smallest free block that is large enough is split.
    fitting = [b for b in free if b.prefixlen <= length and (not wanted or b.overlaps(wanted))]
    if not fitting:
        what = "does not have that range free" if wanted else f"has no /{length} left"
        holders = [] if is_assumed else [other["id"] for other in others]
        raise CloudError(f"{describe(pool)} {what}", holders=holders)
    if is_shared(pool):
        doubt(store, f"other projects take ranges from {describe(pool)} too")
    smallest = max(fitting, key=lambda block: block.prefixlen)
    block = wanted or ip_network((smallest.network_address, length))
    subnet["cidr"] = str(block)
    if not wanted:
        subnet.pop("gateway_ip", None)  # Neutron gives it one, even if null was asked for.


def _check_size(pool: CloudObject, length: int, others: Iterable[CloudObject]) -> None:
    shortest, longest = int(pool["min_prefixlen"]), int(pool["max_prefixlen"])
    if not shortest <= length <= longest:
        raise CloudError(f"{describe(pool)} gives only /{shortest} to /{longest}, not /{length}")
    # Neutron counts the subnets of the pool's own project, whoever is asking.
    counted = (other for other in others if other["tenant_id"] == pool["tenant_id"])
    lengths = [length, *(ip_network(other["cidr"]).prefixlen for other in counted)]
    used = sum(2.0 ** (_QUOTA_UNIT[pool["ip_version"]] - each) for each in lengths)
    if pool.get("default_quota") and used > int(pool["default_quota"]):
        raise CloudError(f"a /{length} would exceed the default_quota of {describe(pool)}")


def check_same_pool(store: ObjectStore, subnet: CloudObject, other: CloudObject) -> None:
    """Refuse two subnets of one network and version from different pools, outside one scope."""
    ids = [each.get("subnetpool_id") for each in (subnet, other)]
    if ids[0] == ids[1]:
        return
    pools = [store.get("subnetpool", id) for id in ids if id]
    known = [pool for pool in pools if pool and not pool.get(ASSUMED)]
    scopes = [pool["address_scope_id"] for pool in known]
    in_one_scope = len(scopes) == 2 and scopes[0] and scopes[0] == scopes[1]
    if len(known) == len(pools) and not in_one_scope:
        raise CloudError(
            f"it must come from the same subnet pool or address scope as {describe(other)}, "
            "which is on its network"
        )
