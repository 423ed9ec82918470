"""Load balancers and their parts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from ...clouds import ASSUMED, CloudObject, InTags, ObjectKind, Rest
from ...model.values import Value, reveal
from ...resources.contract import Consequence, Demand, PlanContext, Properties, PropertyError
from ...resources.object_type import refuse_replacement
from ...resources.property_values import is_text, may_equal
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType
from .life_cycle import BALANCER, STATUS, KindAndId, OctaviaType, find_balancer
from .protocols import monitor_error, protocol_error

ObjectKind(
    "octavia.loadbalancer_flavor", Rest("/lbaas/flavors", key="flavor"), noun="load balancer flavor"
)
ObjectKind(
    "octavia.loadbalancer_zone",
    Rest("/lbaas/availabilityzones", key="availability_zone"),
    noun="load balancer zone",
)


def _protocol_of(kind: str, reference: Value, context: PlanContext) -> Value:
    found = context.planned_by_id(reference) or context.find(kind, reference) or {}
    return None if found.get(ASSUMED) else found.get("protocol")


class LoadBalancer(OctaviaType):
    name = "OS::Octavia::LoadBalancer"
    kind = ObjectKind(
        "octavia.loadbalancer",
        Rest("/lbaas/loadbalancers", mark=InTags()),
        replace(STATUS, listable=["PENDING_CREATE", "PENDING_DELETE"]),
        noun="load balancer",
        quota="load_balancers",
    ).key
    sent = (
        *("name", "description", "admin_state_up", "availability_zone", "flavor", "provider"),
        *("tenant_id", "vip_address", "vip_subnet"),
    )
    rename = {"flavor": "flavor_id", "tenant_id": "project_id", "vip_subnet": "vip_subnet_id"}

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        return [(BALANCER, item["id"])] if item else []

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self.conflicts(before, after):
            return refuse_replacement("its replacement needs its vip_address")
        return Consequence(True, ("address-change",))

    def holds(self, properties: Properties) -> Iterable[str]:
        address, subnet = properties.get("vip_address"), properties["vip_subnet"]
        if is_text(address) and isinstance(subnet, str):
            yield f"the address {address} on subnet {subnet}"

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({"load_balancers": 1, "ports": 1})

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes["vip_address"]) or "")


class OctaviaListener(DeleteFirstType, OctaviaType):
    name = "OS::Octavia::Listener"
    kind = ObjectKind("octavia.listener", Rest("/lbaas/listeners", mark=InTags()), STATUS).key
    sent = (
        *("name", "description", "admin_state_up", "allowed_cidrs", "connection_limit"),
        *("default_pool", "default_tls_container_ref", "loadbalancer", "protocol"),
        *("protocol_port", "sni_container_refs", "tenant_id"),
    )
    rename = {
        "default_pool": "default_pool_id",
        "loadbalancer": "loadbalancer_id",
        "tenant_id": "project_id",
    }
    when_removed = {
        "allowed_cidrs": [],
        "sni_container_refs": [],
        "default_pool": None,
        "default_tls_container_ref": None,
    }
    unordered = ("allowed_cidrs", "sni_container_refs")
    attribute_sources = {"default_pool_id": ["default_pool"]}

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        if item:
            return find_balancer(existing, self.kind, item["id"])
        return [(BALANCER, existing.id_of(BALANCER, existing.properties["loadbalancer"]))]

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        # One that has failed is deleted first, since nothing else would ever mend it.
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

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        pool = _protocol_of("pool", properties.get("default_pool"), context)
        if why := protocol_error(properties["protocol"], pool):
            yield ["default_pool"], why

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['protocol']} {properties['protocol_port']}"


class Pool(OctaviaType):
    name = "OS::Octavia::Pool"
    kind = ObjectKind("octavia.pool", Rest("/lbaas/pools", mark=InTags()), STATUS).key
    sent = (
        *("name", "description", "admin_state_up", "lb_algorithm", "listener", "loadbalancer"),
        *("protocol", "session_persistence", "tls_enabled"),
    )
    rename = {"listener": "listener_id", "loadbalancer": "loadbalancer_id"}
    when_removed = {"session_persistence": None}

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        given = existing.properties
        if item:
            return find_balancer(existing, self.kind, item["id"])
        if given.get("loadbalancer"):
            return [(BALANCER, existing.id_of(BALANCER, given["loadbalancer"]))]
        return find_balancer(existing, "listener", existing.id_of("listener", given["listener"]))

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime",))

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("listener")):
            yield f"listener {properties['listener']}"

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        listener = _protocol_of("listener", properties.get("listener"), context)
        if why := protocol_error(listener, properties["protocol"]):
            yield ["protocol"], why

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['protocol']} {properties['lb_algorithm']}"

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "session_persistence" and wanted and actual:
            return bool(wanted.items() <= actual.items())
        return super().values_match(name, wanted, actual)

    async def release(self, step: Step, successor: Properties) -> bool:
        """A listener has one default pool."""
        if not self.conflicts(step.properties, successor):
            return False
        await self._serve(step, step.id, None)
        return True

    async def restore(self, step: Step) -> None:
        await self._serve(step, None, step.id)

    async def _serve(self, step: Step, now: str | None, then: str | None) -> None:
        id = await step.call(step.id_of, "listener", step.properties["listener"])
        listener = await step.call(step.cloud.read, "listener", id)
        if listener and listener.get("default_pool_id") == now:
            change = partial(
                step.call, step.cloud.update, "listener", id, {"default_pool_id": then}
            )
            await self.change_when_idle(step, None, change)


class _PoolChild(DeleteFirstType, OctaviaType):
    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        pools = (
            [{"id": item["pool_id"]}] if item and "pool_id" in item else (item or {}).get("pools")
        )
        pool = pools[0]["id"] if pools else existing.id_of("pool", existing.properties["pool"])
        return [*find_balancer(existing, "pool", pool), ("pool", pool)]


class PoolMember(_PoolChild):
    name = "OS::Octavia::PoolMember"
    kind = ObjectKind(
        "octavia.member",
        Rest("/lbaas/pools/{pool_id}/members", mark=InTags(), parent=("octavia.pool", "members")),
        STATUS,
    ).key
    sent = (
        *("address", "admin_state_up", "monitor_address", "monitor_port", "pool"),
        *("protocol_port", "subnet", "tags", "weight"),
    )
    rename = {"pool": "pool_id", "subnet": "subnet_id"}
    when_removed = {"tags": []}

    def collides(self, before: Properties, after: Properties) -> bool:
        return all(may_equal(before[n], after[n]) for n in ("pool", "address", "protocol_port"))

    def holds(self, properties: Properties) -> Iterable[str]:
        pool, address, port = (properties[name] for name in ("pool", "address", "protocol_port"))
        if isinstance(pool, str) and isinstance(address, str):
            yield f"the place of {address} port {port} in pool {pool}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['address']} port {properties['protocol_port']}"


class HealthMonitor(_PoolChild):
    name = "OS::Octavia::HealthMonitor"
    kind = ObjectKind(
        "octavia.healthmonitor", Rest("/lbaas/healthmonitors", mark=InTags()), STATUS
    ).key
    sent = (
        *("admin_state_up", "delay", "expected_codes", "http_method", "max_retries", "pool"),
        *("tenant_id", "timeout", "type", "url_path"),
    )
    rename = {"pool": "pool_id", "tenant_id": "project_id"}
    # Octavia puts its defaults back for these.
    when_removed = dict.fromkeys(("expected_codes", "http_method", "url_path"))
    # A monitor that is switched off stops no traffic.
    enabled_property = None

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if reveal(properties["type"]) in ("PING", "TCP", "UDP-CONNECT"):
            for name in self.when_removed.keys() & properties.keys():
                yield [name], f"Octavia takes '{name}' only for an HTTP or HTTPS monitor"

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        pool = _protocol_of("pool", properties["pool"], context)
        if why := monitor_error(properties["type"], pool):
            yield ["type"], why

    def collides(self, before: Properties, after: Properties) -> bool:
        return may_equal(before["pool"], after["pool"])

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["pool"], str):
            yield f"the monitoring of pool {properties['pool']}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['type']} every {properties['delay']}s"

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"name": existing.default_name}
