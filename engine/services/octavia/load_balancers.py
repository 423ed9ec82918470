"""Load balancers, with their listeners, pools, members and health monitors."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...clouds import CloudObject, InTags, Rest
from ...model.values import Value, reveal
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.demand import Demand
from ...resources.interactions import Claim, IdOf, Turn
from ...resources.normalising import canonical_address
from ...resources.object_type import refuse_replacement
from ...resources.property_values import is_text, may_equal
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType
from ..neutron.claims import address_turn, on_address_for_life
from .life_cycle import BALANCER, CASCADE, STATUS, KindAndId, OctaviaType, find_balancer

_HTTP_ONLY = ("expected_codes", "http_method", "url_path")
_BALANCER = Example("OS::Octavia::LoadBalancer", vip_subnet="private-subnet")
_POOL = Example(
    "OS::Octavia::Pool", loadbalancer=_BALANCER, protocol="HTTP", lb_algorithm="ROUND_ROBIN"
)


class LoadBalancer(OctaviaType):
    """A load balancer, which takes an address and a port on its subnet."""

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        return [(BALANCER, item["id"])] if item else []

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self.conflicts(before, after):
            return refuse_replacement("its replacement needs its vip_address")
        return Consequence(True, ("address-change",))

    def holds(self, properties: Properties) -> Iterable[str]:
        address, subnet = properties.get("vip_address"), properties["vip_subnet"]
        if is_text(address) and isinstance(subnet, str):
            yield f"the address {canonical_address(address)} on subnet {subnet}"

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        request = properties.get("vip_subnet"), properties.get("vip_address")
        return on_address_for_life(None, *request, id_of)

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        """Delete a balancer that is being rolled back, with the listeners and pools in it."""
        if item := await step.call(self.read_own, step):
            remove = partial(step.call, step.cloud.act, BALANCER, item["id"], CASCADE, {})
            await self.change_when_idle(step, item, remove, deleting=True)
            await self._require_status(step, item["id"], "DELETED")

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        request = properties.get("vip_subnet"), properties.get("vip_address")
        yield address_turn(None, *request, context)

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({"load_balancers": 1, "ports": 1})

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes["vip_address"]) or "")


ResourceSpec(
    "OS::Octavia::LoadBalancer",
    kind="octavia.loadbalancer",
    api=Rest("/lbaas/loadbalancers", mark=InTags()),
    status=replace(STATUS, listable=["PENDING_CREATE", "PENDING_DELETE"]),
    noun="load balancer",
    quota="load_balancers",
    addresses=["vip_address"],
    also_uses=["vip_port_id"],
    defaults={"flavor_id": None, "provider": "amphora"},
    rename={"flavor": "flavor_id", "tenant_id": "project_id", "vip_subnet": "vip_subnet_id"},
    hooks=LoadBalancer,
    example=_BALANCER.properties,
    update_example={"name": "front", "description": "changed"},
)


class OctaviaListener(DeleteFirstType, OctaviaType):
    """A listener, which has one TCP or UDP port of its load balancer to itself."""

    unordered = ("allowed_cidrs", "sni_container_refs")
    attribute_sources = {"default_pool_id": ["default_pool"]}

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        # A failed listener is replaced unchanged. It is deleted first, as nothing else repairs it.
        if self.conflicts(before, after) and before != after:
            return refuse_replacement("its replacement needs its port")
        return Consequence(True, ("downtime",))

    def collides(self, before: Properties, after: Properties) -> bool:
        return before == after

    def holds(self, properties: Properties) -> Iterable[str]:
        balancer, port = properties["loadbalancer"], properties["protocol_port"]
        if isinstance(balancer, str) and isinstance(port, int):
            transport = "UDP" if properties["protocol"] == "UDP" else "TCP"
            yield f"{transport} port {port} of load balancer {balancer}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['protocol']} {properties['protocol_port']}"


ResourceSpec(
    "OS::Octavia::Listener",
    kind="octavia.listener",
    api=Rest("/lbaas/listeners", mark=InTags()),
    status=STATUS,
    defaults={"default_pool_id": None},
    rename={
        "default_pool": "default_pool_id",
        "loadbalancer": "loadbalancer_id",
        "tenant_id": "project_id",
    },
    weak=["default_pool"],
    also_uses=["loadbalancers.id"],
    when_removed={
        "allowed_cidrs": [],
        "sni_container_refs": [],
        "default_pool": None,
        "default_tls_container_ref": None,
    },
    hooks=OctaviaListener,
    example={"loadbalancer": _BALANCER, "protocol": "HTTP", "protocol_port": 80},
    update_example={"default_pool": _POOL, "allowed_cidrs": ["192.0.2.0/24"]},
)


class Pool(OctaviaType):
    """A pool. If it names a listener, it becomes that listener's one default pool."""

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime",))

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("listener")):
            yield f"listener {properties['listener']}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['protocol']} {properties['lb_algorithm']}"

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "session_persistence" and wanted and actual:
            return bool(wanted.items() <= actual.items())
        return super().values_match(name, wanted, actual)

    async def release(self, step: Step, successor: Properties) -> bool:
        """Stop being the listener's default pool, if the successor is to take that place."""
        if not self.conflicts(step.properties, successor):
            return False
        await self._swap_default_pool(step, step.id, None)
        return True

    async def restore(self, step: Step) -> None:
        await self._swap_default_pool(step, None, step.id)

    async def _swap_default_pool(self, step: Step, old: str | None, new: str | None) -> None:
        """Set the listener's default pool to `new`, but only if it is `old` now."""
        id = await step.call(step.id_of, "listener", step.properties["listener"])
        listener = await step.call(step.cloud.read, "listener", id)
        if listener and listener.get("default_pool_id") == old:
            change = partial(step.call, step.cloud.update, "listener", id, {"default_pool_id": new})
            await self.change_when_idle(step, None, change)


ResourceSpec(
    "OS::Octavia::Pool",
    kind="octavia.pool",
    api=Rest("/lbaas/pools", mark=InTags()),
    status=STATUS,
    defaults={"loadbalancer_id": None, "session_persistence": None},
    rename={"listener": "listener_id", "loadbalancer": "loadbalancer_id"},
    weak=["listener"],
    also_uses=["loadbalancers.id"],
    when_removed={"session_persistence": None},
    hooks=Pool,
    example=_POOL.properties,
    update_example={"lb_algorithm": "SOURCE_IP", "session_persistence": {"type": "HTTP_COOKIE"}},
)


class _PoolChild(DeleteFirstType, OctaviaType):
    """The base of members and monitors, which wait for their pool as well as for its balancer."""

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        # A member has its pool's id in one field, and a monitor has it in a list.
        own = item and (item.get("pool_id") or (item.get("pools") or [{}])[0].get("id"))
        pool = own or existing.id_of("pool", existing.properties["pool"])
        return [*find_balancer(existing, "pool", pool), ("pool", pool)]

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        pool = properties["pool"]
        by_id = properties | {"pool": id_of("pool", pool)} if is_text(pool) else properties
        return map(Claim, self.holds(by_id))


class PoolMember(_PoolChild):
    """A member of a pool. No two members of one pool have the same address and port."""

    def collides(self, before: Properties, after: Properties) -> bool:
        return all(may_equal(before[n], after[n]) for n in ("pool", "address", "protocol_port"))

    def holds(self, properties: Properties) -> Iterable[str]:
        pool, address, port = (properties[name] for name in ("pool", "address", "protocol_port"))
        if isinstance(pool, str) and isinstance(address, str):
            yield f"the place of {canonical_address(address)} port {port} in pool {pool}"

    def pool_member(self, properties: Properties) -> Sequence[Value]:
        return properties.get("pool"), properties.get("address")

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['address']} port {properties['protocol_port']}"


ResourceSpec(
    "OS::Octavia::PoolMember",
    kind="octavia.member",
    api=Rest("/lbaas/pools/{pool_id}/members", mark=InTags(), parent=("octavia.pool", "members")),
    status=STATUS,
    rename={"pool": "pool_id", "subnet": "subnet_id"},
    addresses=["address"],
    when_removed={"tags": []},
    hooks=PoolMember,
    example={"pool": _POOL, "address": "10.0.0.7", "protocol_port": 80, "tags": ["blue"]},
    update_example={"weight": 0, "tags": ["green"]},
)


class HealthMonitor(_PoolChild):
    """A health monitor. A pool has at most one."""

    # A monitor that is switched off stops no traffic.
    enabled_property = None

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if reveal(properties["type"]) in ("PING", "TCP", "UDP-CONNECT"):
            for name in properties.keys() & _HTTP_ONLY:
                yield [name], f"Octavia takes '{name}' only for an HTTP or HTTPS monitor"

    def collides(self, before: Properties, after: Properties) -> bool:
        return may_equal(before["pool"], after["pool"])

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["pool"], str):
            yield f"the monitoring of pool {properties['pool']}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['type']} every {properties['delay']}s"

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"name": existing.default_name}


ResourceSpec(
    "OS::Octavia::HealthMonitor",
    kind="octavia.healthmonitor",
    also_uses=["pools.id"],
    api=Rest("/lbaas/healthmonitors", mark=InTags()),
    status=STATUS,
    rename={"pool": "pool_id", "tenant_id": "project_id"},
    when_removed=dict.fromkeys(_HTTP_ONLY),  # Given null, Octavia puts its defaults back.
    hooks=HealthMonitor,
    example={"pool": _POOL, "type": "HTTP", "delay": 5, "max_retries": 3, "timeout": 2},
    update_example={"delay": 10, "url_path": "/health"},
)
