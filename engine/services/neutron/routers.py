"""Routers, and their interfaces, gateways and routes."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from ipaddress import ip_address, ip_network

from ...clouds import ASSUMED, Cloud, CloudObject, Fields, InDescription, ObjectKind, Rest, Status
from ...model.errors import CloudError
from ...model.values import Value, reveal
from ...resources.association_type import AssociationType, Ends, is_claimed, retry_on_conflict
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.demand import Demand
from ...resources.interactions import Claim, IdOf, Turn
from ...resources.normalising import canonical_address
from ...resources.property_values import is_text, map_entries
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from . import floating_ip_binding, subnet_choice
from .agents import HostedType
from .claims import address_turn, on_address
from .examples import NETWORK, ROUTER, SUBNET
from .networks import interface_id
from .ports import fixed_ip_request

GATEWAY = "external_gateway_info"


def _gateway_addresses(properties: Properties) -> set[Value]:
    gateway = properties.get(GATEWAY)
    requested = map_entries(gateway.get("external_fixed_ips")) if isinstance(gateway, dict) else []
    given = filter(None, (request.get("ip_address") for request in requested))
    return {canonical_address(address) if is_text(address) else address for address in given}


async def _set_gateway(step: Step, router: str, gateway: Fields) -> None:
    await step.call(step.cloud.update, "router", router, {GATEWAY: gateway})


class Router(HostedType):
    """`OS::Neutron::Router`. It gives up its fixed gateway addresses to another resource."""

    name = "OS::Neutron::Router"
    admin_only = ("distributed", "ha", "l3_agent_ids")
    kind = ObjectKind(
        "neutron.router",
        Rest("/routers", needs="router", mark=InDescription(), deletes_at_once=True),
        Status(pending=["BUILD", "ALLOCATING"], failed=["ERROR"]),
        quota="routers",
        addresses=[f"{GATEWAY}.external_fixed_ips.ip_address"],
        references={f"{GATEWAY}.network_id": "neutron.network"},
        assumed=lambda _: {GATEWAY: None, "routes": []},
    ).key
    unchangeable = ("availability_zone_hints",)
    agents_property, agent_type = "l3_agent_ids", "L3 agent"
    deletes_by_id = True
    features = {
        "availability_zone_hints": "router_availability_zone",
        "distributed": "dvr",
        "ha": "l3-ha",
        "l3_agent_ids": "l3_agent_scheduler",
        "tags": "standard-attr-tag",
    }
    references = {f"{GATEWAY}.network": "network"}
    sent = (
        *("name", "admin_state_up", "availability_zone_hints", "distributed", "ha", "tags"),
        *("tenant_id", GATEWAY),
    )
    when_removed = {"tags": [], GATEWAY: {}}

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == GATEWAY and before.get(name):
            return Consequence(effects=("downtime", "address-change"))
        if name == self.agents_property and after.get(name):
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime", "address-change"))

    def holds(self, properties: Properties) -> Iterable[str]:
        return (f"the external address {a}" for a in _gateway_addresses(properties))

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        for address in _gateway_addresses(properties):
            yield from on_address(properties[GATEWAY].get("network"), None, address, id_of)

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        if isinstance(gateway := properties.get(GATEWAY), dict) and gateway.get("network"):
            for address in _gateway_addresses(properties) or [None]:
                yield address_turn(gateway["network"], None, address, context)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        gateway = reveal(attributes.get(GATEWAY)) or {}
        return ", ".join(entry["ip_address"] for entry in gateway.get("external_fixed_ips", ()))

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        if gateway := fields.get(GATEWAY):
            gateway["network_id"] = gateway.pop("network")
            if requested := gateway.pop("external_fixed_ips", None):
                gateway["external_fixed_ips"] = [fixed_ip_request(request) for request in requested]
        return fields

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name != GATEWAY or not (wanted and actual):
            return super().values_match(name, wanted, actual)
        held = actual.get("external_fixed_ips", ())
        return all(
            all(any(request.items() <= has.items() for has in held) for request in value)
            if key == "external_fixed_ips"
            else actual.get(key, value) == value
            for key, value in wanted.items()
        )

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        if gateway := found.get(GATEWAY):
            found[GATEWAY] = {
                "network": gateway["network_id"],
                "enable_snat": gateway.get("enable_snat", True),
                "external_fixed_ips": [
                    {"subnet": entry["subnet_id"], "ip_address": entry["ip_address"]}
                    for entry in gateway.get("external_fixed_ips", ())
                ],
            }
        return found

    async def create_object(self, step: Step) -> CloudObject:
        fields = await step.call(self.creation_fields, step)
        return await subnet_choice.create_router(step, fields, partial(step.create_own, self.kind))

    async def update(self, step: Step) -> None:
        await retry_on_conflict(step, partial(super().update, step))

    async def release(self, step: Step, successor: Properties) -> bool:
        if not _gateway_addresses(step.properties) & _gateway_addresses(successor):
            return False
        await self.give_up(step, ())
        return True

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        if item := await step.call(self.read_own, step):
            await _set_gateway(step, item["id"], {})

    async def restore(self, step: Step) -> None:
        fields = await step.call(self.to_fields, step, [GATEWAY])
        await _set_gateway(step, str(step.id), fields[GATEWAY])


class RouterSetting(AssociationType):
    """An association that is stored in a field of a router."""

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        router = cloud.read("router", ends["router"])
        if router and router.get(ASSUMED):
            return None
        return self.is_set(cloud, router, ends) if router else False

    def is_set(self, cloud: Cloud, router: CloudObject, ends: Ends) -> bool | None:
        """Say whether the router's fields hold this link."""
        raise NotImplementedError


def _subnet_ids(cloud: Cloud, ends: Ends) -> set[str]:
    if "subnet_id" in ends:
        return {ends["subnet_id"]}
    port = cloud.read("port", ends["port_id"]) or {}
    return {entry["subnet_id"] for entry in port.get("fixed_ips", ())}


def _attachment(ends: Ends) -> dict[str, str]:
    """Return the `subnet_id` or the `port_id` of an interface, as Neutron's action takes it."""
    return {key: value for key, value in ends.items() if key != "router"}


def has_interface(cloud: Cloud, ends: Ends) -> bool:
    """Say whether a `router` has an interface with a `subnet_id` or a `port_id`. It blocks."""
    return any(
        port["id"] == ends.get("port_id")
        or any(entry["subnet_id"] == ends.get("subnet_id") for entry in port["fixed_ips"])
        for port in cloud.search("port", device_id=ends["router"])
        if port["device_owner"] != "network:router_gateway"
    )


class RouterInterface(AssociationType):
    """Attaches a router to a subnet or a port."""

    absent_reason = "the router has no such interface"
    exists_error = "the router already has this interface, which is not this stack's"

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("port") and before["port"] == after.get("port"):
            return Consequence(
                refusal="Neutron deletes a port that leaves its router, so it needs a new port"
            )
        return super().replacement(before, after)

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("subnet")):
            yield f"the gateway address of subnet {properties['subnet']}"
        elif isinstance(properties.get("port"), str):
            yield f"port {properties['port']}"

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({"ports": 1}) if properties.get("subnet") else None

    def resolve_ends(self, existing: Existing) -> Ends:
        given = existing.properties
        kind = "subnet" if given.get("subnet") else "port"
        router = existing.id_of("router", given["router"])
        return {"router": router, f"{kind}_id": existing.id_of(kind, given[kind])}

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        if "port_id" in ends and (cloud.read("port", ends["port_id"]) or {}).get(ASSUMED):
            return None
        return has_interface(cloud, ends)

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        old, new = _subnet_ids(cloud, ends), _subnet_ids(cloud, other)
        if old & new or ends["router"] != other["router"]:
            return bool(old & new)
        # One router cannot be on two ranges that overlap.
        found = [[s for id in ids if (s := cloud.read("subnet", id))] for ids in (old, new)]
        ours, theirs = ([ip_network(subnet["cidr"]) for subnet in side] for side in found)
        return any(a.version == b.version and a.overlaps(b) for a in ours for b in theirs)

    async def join(self, step: Step, ends: Ends) -> None:
        await step.run_action("router", ends["router"], "add_router_interface", **_attachment(ends))

    async def separate(self, step: Step, ends: Ends) -> None:
        await step.run_action(
            "router", ends["router"], "remove_router_interface", **_attachment(ends)
        )

    async def after_join(self, step: Step, ends: Ends) -> None:
        step.id = interface_id(ends["router"], *_attachment(ends).popitem())

    async def before_release(self, step: Step, ends: Ends) -> None:
        """Take away the stack's floating IPs and routes that need the interface, and record them.

        Neutron does not remove an interface while they exist.
        """
        for id in await step.call(_subnet_ids, step.cloud, ends):
            subnet = await step.wait_ready("subnet", id)
            ports = await step.call(step.cloud.search, "port", network_id=subnet["network_id"])
            behind = [p["id"] for p in ports if any(ip["subnet_id"] == id for ip in p["fixed_ips"])]
            await floating_ip_binding.unbind_temporarily(step, behind)
            router = await step.wait_ready("router", ends["router"])
            block = ip_network(subnet["cidr"])
            routes = [r for r in router.get("routes", ()) if ip_address(r["nexthop"]) in block]
            if routes and step.runtime.peer(router["id"]):
                step.data.setdefault("routes", {}).setdefault(router["id"], []).extend(routes)
                ours = (r for r in routes if is_claimed(step, router=router["id"], route=r))
                step.data.setdefault("claimed", []).extend(ours)
                await step.save()
                await step.run_action("router", router["id"], "remove_extraroutes", routes=routes)

    async def _restore_dependents(self, step: Step) -> None:
        """Put back the floating IPs and routes that `before_release` took away."""
        await floating_ip_binding.rebind(step)
        for router, routes in step.data.get("routes", {}).items():
            claimed = step.data.get("claimed", ())
            if wanted := [
                r for r in routes if r not in claimed or is_claimed(step, router=router, route=r)
            ]:
                await step.run_action("router", router, "add_extraroutes", routes=wanted)
        step.data.pop("routes", None)
        step.data.pop("claimed", None)

    async def restore(self, step: Step) -> None:
        await super().restore(step)
        await self._restore_dependents(step)

    async def delete(self, step: Step) -> None:
        await super().delete(step)
        # What was taken away now goes through the replacement, unless it went with the old router.
        with suppress(CloudError):
            await self._restore_dependents(step)


ResourceSpec(
    "OS::Neutron::RouterInterface",
    kind="neutron.router",
    hooks=RouterInterface,
    example={"router": ROUTER, "subnet": SUBNET},
    update_example={"subnet": Example("OS::Neutron::Subnet", network=NETWORK, cidr="10.8.0.0/24")},
)


class RouterGateway(RouterSetting):
    """Sets a router's external gateway."""

    absent_reason = "the router has no gateway on that network"

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if not properties.get("network"):
            yield [], "a gateway needs a network"

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["router_id"], str):
            yield f"the gateway of router {properties['router_id']}"

    def resolve_ends(self, existing: Existing) -> Ends:
        return {
            "router": existing.id_of("router", existing.properties["router_id"]),
            "network": existing.id_of("network", existing.properties["network"]),
        }

    def is_set(self, cloud: Cloud, router: CloudObject, ends: Ends) -> bool | None:
        return bool((router.get(GATEWAY) or {}).get("network_id") == ends["network"])

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        return bool(ends["router"] == other["router"])

    async def join(self, step: Step, ends: Ends) -> None:
        if (await step.wait_ready("router", ends["router"])).get(GATEWAY):
            raise CloudError("the router already has a gateway, on another network")
        await _set_gateway(step, ends["router"], {"network_id": ends["network"]})

    async def separate(self, step: Step, ends: Ends) -> None:
        await _set_gateway(step, ends["router"], {})

    async def after_join(self, step: Step, ends: Ends) -> None:
        step.id = f"{ends['router']}:{ends['network']}"


ResourceSpec(
    "OS::Neutron::RouterGateway",
    kind="neutron.router",
    hooks=RouterGateway,
    example={"router_id": Example("OS::Neutron::Router"), "network": "public"},
    update_example={"router_id": Example("OS::Neutron::Router")},
)
