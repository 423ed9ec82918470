"""VPCs and their parts, made of the same Neutron objects as in Heat.

A VPC is a network and a router of the same name. A route table is a further router.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from ...clouds import ASSUMED, Cloud, CloudObject
from ...model.errors import CloudError
from ...model.formats import has_format
from ...model.records import parent_path
from ...model.values import Value, reveal
from ...resources.association_type import Ends, retry_on_conflict
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.demand import Demand
from ...resources.interactions import Claim, IdOf, Rank, Turn
from ...resources.object_type import BuiltInType, ObjectType
from ...resources.references import resolve_references
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Peer, Step
from ..neutron.claims import network_queue
from ..neutron.floating_ips import only_external_network
from ..neutron.links import LinkSet
from ..neutron.networks import subnet_replacement
from ..neutron.routers import GATEWAY, RouterGateway, RouterInterface, has_interface

_TABLE, _ATTACHMENT = "AWS::EC2::RouteTable", "AWS::EC2::VPCGatewayAttachment"
_VPC, _OTHER_VPC = Example("AWS::EC2::VPC"), Example("AWS::EC2::VPC")
EXAMPLE_SUBNET = Example("AWS::EC2::Subnet", VpcId=_VPC, CidrBlock="10.7.0.0/24")
_IN_VPC = {"VpcId": "neutron.network"}


def _main_router(cloud: Cloud, network_id: str) -> CloudObject | None:
    """Return the router that has a network's name, or None. It blocks."""
    network = cloud.read("network", network_id)
    if not network or not network["name"] or network.get(ASSUMED):
        return None
    # An admin also sees the routers of other projects, which are no part of this VPC.
    named = cloud.search("router", name=network["name"])
    found = [router for router in named if router.get("tenant_id") == network.get("tenant_id")]
    if len(found) > 1:
        raise CloudError(f"{len(found)} routers have the name of the VPC {network_id}")
    return found[0] if found else None


async def _set_on_main_router(step: Step, subnet_id: str, joined: bool) -> None:
    """Attach a subnet to its VPC's own router or detach it, unless that is so already."""
    subnet = await step.call(step.cloud.read, "subnet", subnet_id)
    router = subnet and await step.call(_main_router, step.cloud, subnet["network_id"])
    if not router:
        return
    ends = {"router": router["id"], "subnet_id": subnet_id}
    if await step.call(has_interface, step.cloud, ends) != joined:
        action = "add_router_interface" if joined else "remove_router_interface"
        change = partial(step.run_action, "router", router["id"], action, subnet_id=subnet_id)
        await retry_on_conflict(step, change)


class _Unnamed(ObjectType):
    """An object that always has a generated name."""

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"name": existing.default_name}


class Vpc(_Unnamed):
    """A network with a router, to which each of its subnets is attached."""

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({"networks": 1, "routers": 1})

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties.get("CidrBlock", ""))

    async def create(self, step: Step) -> None:
        await super().create(step)
        await step.create_part("router", "router", {"name": step.default_name})

    async def delete(self, step: Step) -> None:
        router = await step.call(step.find_part, "router", "router")
        if step.id and "parts" not in step.data:  # It was adopted, or its creation failed.
            router = await step.call(_main_router, step.cloud, step.id)
            step.data["parts"] = {"router": router["id"]} if router else {}
            await step.save()
        # The network goes first, so that the VPC stays whole if somebody still uses that.
        await super().delete(step)
        if router:
            await step.delete_and_wait("router", router["id"])


ResourceSpec(
    "AWS::EC2::VPC",
    kind="neutron.network",
    features={"": "router"},
    not_sent=["CidrBlock", "InstanceTenancy", "Tags"],
    hooks=Vpc,
    example={"CidrBlock": "10.7.0.0/16"},
    update_example={"CidrBlock": "10.8.0.0/16"},
)


class VpcSubnet(_Unnamed):
    """An IPv4 subnet, which is on its VPC's router until a route table takes it."""

    supplies_others = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        cidr = reveal(properties["CidrBlock"])
        if isinstance(cidr, str) and (":" in cidr or not has_format("net_cidr", cidr)):
            yield ["CidrBlock"], "expected an IPv4 CIDR"

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        yield Turn(network_queue(properties.get("VpcId"), None, context), Rank.SUPPLIES)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return subnet_replacement(*((p["VpcId"], p["CidrBlock"]) for p in (before, after)))

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({"subnets": 1, "ports": 1})

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["CidrBlock"])

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"AvailabilityZone": properties.get("AvailabilityZone")}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        return self.foresee(existing.properties)

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"ip_version": 4}

    async def create(self, step: Step) -> None:
        await super().create(step)
        await _set_on_main_router(step, str(step.id), joined=True)

    async def delete(self, step: Step) -> None:
        if subnet := await step.call(self.read_own, step):
            await _set_on_main_router(step, subnet["id"], joined=False)
            await step.delete_and_wait(self.kind, subnet["id"])


ResourceSpec(
    "AWS::EC2::Subnet",
    kind="neutron.subnet",
    rename={"VpcId": "network_id", "CidrBlock": "cidr"},
    references=_IN_VPC,
    not_sent=["AvailabilityZone", "Tags"],
    hooks=VpcSubnet,
    example={"VpcId": _VPC, "CidrBlock": "10.7.1.0/24", "AvailabilityZone": "nova"},
    update_example={"CidrBlock": "10.7.2.0/24"},
)


def _in_same_vpc(step: Step, type_name: str) -> Iterator[Peer]:
    """Yield the resources of a type that stay in the step's template, and have its `VpcId`."""
    for peer in step.runtime.remaining_peers():
        is_sibling = peer.type == type_name and parent_path(peer.path) == parent_path(step.path)
        if is_sibling and reveal(peer.properties.get("VpcId")) == step.properties["VpcId"]:
            yield peer


class RouteTable(_Unnamed):
    """A router. It gets a gateway if its VPC has one already."""

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        return Consequence(True, ("downtime", "address-change"))

    def creation_fields(self, existing: Existing) -> CloudObject:
        fields = super().creation_fields(existing)
        main = _main_router(existing.cloud, existing.id_of("network", existing.properties["VpcId"]))
        networks = [((main or {}).get(GATEWAY) or {}).get("network_id")]
        if isinstance(existing, Step):
            networks += (peer.data.get("network") for peer in _in_same_vpc(existing, _ATTACHMENT))
        network = next(filter(None, networks), None)
        return fields | ({GATEWAY: {"network_id": network}} if network else {})


ResourceSpec(
    _TABLE,
    kind="neutron.router",
    references=_IN_VPC,
    not_sent=["VpcId", "Tags"],
    hooks=RouteTable,
    example={"VpcId": _VPC},
    update_example={"VpcId": _OTHER_VPC},
)


def _is_gateway_taken(cloud: Cloud, subnet_id: str) -> bool:
    """Say whether a port, such as another route table's, has a subnet's gateway address."""
    subnet = cloud.read("subnet", subnet_id)
    return subnet is not None and any(
        (entry["subnet_id"], entry["ip_address"]) == (subnet_id, subnet["gateway_ip"])
        for port in cloud.search("port", network_id=subnet["network_id"])
        for entry in port["fixed_ips"]
    )


class RouteTableAssociation(RouterInterface):
    """Moves a subnet from its VPC's router to a route table, and back when it is deleted."""

    absent_reason = "the route table does not have the subnet"
    exists_error = "the route table already has this subnet, through another association"

    def holds(self, properties: Properties) -> Iterable[str]:
        return super().holds({"subnet": properties["SubnetId"]})

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        return map(Claim, self.holds(resolve_references(self, properties, id_of)))

    def resolve_ends(self, existing: Existing) -> Ends:
        return {
            "router": existing.id_of("router", existing.properties["RouteTableId"]),
            "subnet_id": existing.id_of("subnet", existing.properties["SubnetId"]),
        }

    async def join(self, step: Step, ends: Ends) -> None:
        await _set_on_main_router(step, ends["subnet_id"], joined=False)
        await super().join(step, ends)

    async def delete(self, step: Step) -> None:
        # An association that has made way for another lists none.
        subnets = [ends["subnet_id"] for ends in await step.call(self._joined_ends, step)]
        await super().delete(step)
        for id in subnets:
            if not await step.call(_is_gateway_taken, step.cloud, id):
                await _set_on_main_router(step, id, joined=True)


_TABLES = [Example(_TABLE, VpcId=vpc) for vpc in (_VPC, _VPC, _OTHER_VPC)]

ResourceSpec(
    "AWS::EC2::SubnetRouteTableAssociation",
    kind="neutron.router",
    references={"RouteTableId": "neutron.router"},
    hooks=RouteTableAssociation,
    example={"SubnetId": EXAMPLE_SUBNET, "RouteTableId": _TABLES[0]},
    update_example={"RouteTableId": _TABLES[1]},
)


class InternetGateway(BuiltInType):
    """Makes nothing. An attachment uses the cloud's one external network."""

    name = "AWS::EC2::InternetGateway"
    pure = True

    async def create(self, step: Step) -> None:
        step.id = step.default_name


class GatewayAttachment(LinkSet, RouterGateway):
    """Gives a gateway to each route table of its VPC that is in the same template."""

    absent_reason = "a route table has lost its gateway"

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        return ()

    def holds(self, properties: Properties) -> Iterable[str]:
        return ()

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        # A table that has been replaced or deleted needs no gateway.
        return super().is_joined(cloud, ends) if cloud.read("router", ends["router"]) else None

    def wanted_links(self, step: Step) -> list[Ends]:
        network = step.data.get("network") or only_external_network(step.cloud, "Router")["id"]
        shown = (reveal(peer.attributes.get("show")) for peer in _in_same_vpc(step, _TABLE))
        return [{"router": router["id"], "network": network} for router in shown if router]

    async def update(self, step: Step) -> None:
        # A route table that is made later reads this.
        step.data["network"] = (await step.call(only_external_network, step.cloud, "Router"))["id"]
        await super().update(step)

    async def release(self, step: Step, successor: Properties) -> bool:
        return False

    async def delete(self, step: Step) -> None:
        if any(peer.data.get("network") for peer in _in_same_vpc(step, _ATTACHMENT)):
            return  # Its replacement has taken the gateways over.
        ours = step.data.get("joined", [])
        # Tables may have been added since, and one that was adopted from Heat lists none.
        with suppress(CloudError):
            ours = ours + [e for e in await step.call(self.wanted_links, step) if e not in ours]
        step.data["joined"] = ours
        await super().delete(step)


ResourceSpec(
    _ATTACHMENT,
    kind="neutron.router",
    references=_IN_VPC,
    hooks=GatewayAttachment,
    example={"VpcId": _VPC, "InternetGatewayId": Example("AWS::EC2::InternetGateway")},
    update_example={"VpcId": _OTHER_VPC},
    example_needs=_TABLES[1:],
)
