"""Floating IPs and their associations. Nova's and AWS's names for them build on these."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from ...clouds import Cloud, CloudObject, InDescription, Rest, Status
from ...model.errors import CloudError
from ...model.plan_inputs import Observation
from ...model.values import Value, reveal
from ...resources.association_type import AssociationType, Ends, retry_on_conflict
from ...resources.contract import Consequence, FindPeer, PlanContext, Properties
from ...resources.interactions import AddressChange, Claim, IdOf, Turn, as_given
from ...resources.object_type import BuiltInType, ObjectType, refuse_replacement
from ...resources.property_values import is_text, only_appends
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from . import claims, floating_ip_binding, subnet_choice
from .examples import ROUTED_PORTS

# A derived property, so that a floating IP follows when its server's ports are exchanged.
SERVER_INTERFACES = "server's interfaces"


class Binder(BuiltInType):
    """Binds a floating IP to a port or to a server."""

    # The property that names the server, and one that names a port to use instead.
    server_property = ""
    port_property = ""

    def floating_id(self, properties: Properties, id: Value, id_of: IdOf) -> Value:
        """Return the id of the floating IP, which by default is the resource's own."""
        return id

    def _bound_to(self, properties: Properties) -> tuple[str, Value]:
        """Return `port` or `server`, and its name or id, which is None if there is none."""
        if port := properties.get(self.port_property):
            return "port", port
        return "server", properties.get(self.server_property)

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        kind, target = self._bound_to(properties)
        if is_text(target):
            yield claims.on_binding(kind, id_of(kind, target))
        if target and is_text(floating := self.floating_id(properties, id, id_of)):
            yield claims.on_floating_ip(floating)

    def floating_address(self, properties: Properties, id: Value, context: PlanContext) -> Value:
        given = self.floating_id(properties, id, as_given)
        return (context.find(floating_ip_binding.KIND, given) or {}).get("floating_ip_address")

    def address_changes(
        self, properties: Properties, id: Value, changed: Collection[str] | None
    ) -> Iterable[AddressChange]:
        kind, target = self._bound_to(properties)
        if target and (changed is None or changed):
            yield AddressChange(kind, target, floating=True)


class FollowsServer(Binder):
    """Binds a floating IP to a server, and is updated when that server's interfaces change."""

    def derived_properties(
        self, properties: Properties, metadata: Value, peer: FindPeer
    ) -> Properties:
        server = properties.get(self.server_property)
        found = peer(server) if server and not properties.get(self.port_property) else None
        given = found.properties if found else {}
        names = [name for name in ("networks", "NetworkInterfaces", "SubnetId") if given.get(name)]
        return {SERVER_INTERFACES: given[names[0]]} if names else {}

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == SERVER_INTERFACES:
            kept = only_appends(before.get(name), after.get(name))
            return Consequence(effects=() if kept else ("downtime",))
        return super().consequence(name, before, after)


class FloatingIPBase(Binder, ObjectType):
    """A floating IP that may be bound to a port through its own properties."""

    kind = floating_ip_binding.KIND
    deletes_by_id = True
    # The property that names the external network, and those that name what to bind to.
    network_property = ""
    target_properties: tuple[str, ...] = ()

    def target(self, existing: Existing) -> tuple[str | None, str | None]:
        """Return the port and the fixed address to bind the floating IP to. It blocks."""
        return None, None

    def _is_bound(self, properties: Properties) -> bool:
        return any(properties.get(name) for name in self.target_properties)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in self.target_properties:
            return Consequence(effects=("downtime",) if self._is_bound(before) else ())
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self._is_bound(before):
            return Consequence(True, ("downtime", "address-change"))
        return Consequence(True, ("address-change",))

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        if network := properties.get(self.network_property):
            request = properties.get("floating_subnet"), properties.get("floating_ip_address")
            yield claims.address_turn(network, *request, context)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes["show"]).get("floating_ip_address", ""))

    def creation_fields(self, existing: Existing) -> CloudObject:
        fields = super().creation_fields(existing)
        if not fields.get("floating_network_id"):
            fields["floating_network_id"] = only_external_network(existing.cloud)["id"]
        return fields

    async def create_object(self, step: Step) -> CloudObject:
        fields = await step.call(self.creation_fields, step)
        create = partial(step.create_own, self.kind)
        return await subnet_choice.create_floating_ip(step, fields, create)

    async def create(self, step: Step) -> None:
        await super().create(step)
        if self._is_bound(step.properties):
            await self.restore(step)

    async def update(self, step: Step) -> None:
        if step.changed.intersection(self.target_properties):
            await self.restore(step)

    async def release(self, step: Step, successor: Properties) -> bool:
        """Unbind the floating IP, so that its replacement can be bound.

        A fixed address can have only one floating IP from each external network.
        """
        if not (self._is_bound(step.properties) and self._is_bound(successor)):
            return False
        await self.give_up(step, ())
        return True

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        if item := await step.call(self.read_own, step):
            await floating_ip_binding.set_target(step, item["id"], None)

    async def restore(self, step: Step) -> None:
        port, address = await step.call(self.target, step)
        await retry_on_conflict(
            step, partial(floating_ip_binding.set_target, step, str(step.id), port, address)
        )


def only_external_network(cloud: Cloud, instead: str = "FloatingIP") -> CloudObject:
    """Return the cloud's one external network, or raise `CloudError`. It blocks.

    `instead` is the Neutron type that the error recommends if there are several.
    """
    found = [network for network in cloud.search("network") if network.get("router:external")]
    if len(found) != 1:
        advice = f"; OS::Neutron::{instead} can name one" if found else ""
        raise CloudError(f"it needs one external network, and the cloud has {len(found)}{advice}")
    return found[0]


class FloatingIP(FloatingIPBase):
    """A floating IP that is bound through `port_id`."""

    network_property = "floating_network"
    port_property = "port_id"
    target_properties = ("port_id", "fixed_ip_address")
    attribute_sources = dict.fromkeys(("router_id", *target_properties), target_properties)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        address = before.get("floating_ip_address")
        if address and address == after.get("floating_ip_address"):
            return refuse_replacement("its replacement needs the address that it has")
        return super().replacement(before, after)

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("floating_ip_address")):
            yield f"the external address {properties['floating_ip_address']}"
        port, network = properties.get("port_id"), properties["floating_network"]
        if is_text(port) and isinstance(network, str):
            address = properties.get("fixed_ip_address", "the address")
            yield f"the binding of {address} of port {port} to network {network}"

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        yield from super().claims(properties, id, id_of)
        network, address = properties["floating_network"], properties.get("floating_ip_address")
        yield from claims.on_address_for_life(network, None, address, id_of)

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        item = await step.call(self.read_own, step) or {}
        network, address = item.get("floating_network_id"), item.get("floating_ip_address")
        if any(c.what in wanted for c in claims.on_address(network, None, address, as_given)):
            await self.delete(step)
        else:
            await super().give_up(step, wanted)

    def target(self, existing: Existing) -> tuple[str | None, str | None]:
        given = existing.properties
        port = existing.id_of("port", given["port_id"]) if given.get("port_id") else None
        return port, given.get("fixed_ip_address")

    async def create(self, step: Step) -> None:
        if step.resumed or step.cloud.simulated or not await self._create_bound(step):
            await super().create(step)

    async def _create_bound(self, step: Step) -> bool:
        """Create the floating IP with its port in one call, and say whether that was done.

        If Neutron refuses, nothing is left. Two calls can then wait for a router's interface.
        """
        if not step.properties.get("port_id") or step.outgoing:
            return False
        try:
            target = floating_ip_binding.target_fields(*await step.call(self.target, step))
            fields = await step.call(self.creation_fields, step)
            if fields.get("tags"):  # They take a second call, whose refusal leaves the floating IP.
                return False
            item = await step.create_own(self.kind, fields | target)
        except CloudError as error:
            if not getattr(error, "without_effect", False):
                raise
            return False
        await step.wait_ready(self.kind, item)
        return True

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        given = existing.properties
        port = existing.cloud.read("port", item["port_id"]) if item["port_id"] else None
        known_as = {
            "port_id": (item["port_id"], port and port["name"]),
            "fixed_ip_address": (item["fixed_ip_address"],),
        }
        return {
            n: item[n]
            for n in self.target_properties
            if given.get(n) and given[n] not in known_as[n]
        }


ResourceSpec(
    "OS::Neutron::FloatingIP",
    kind="neutron.floatingip",
    api=Rest(
        "/floatingips",
        needs="router",
        mark=InDescription(),
        name_field="floating_ip_address",
        deletes_at_once=True,
    ),
    status=Status(pending=["BUILD"], failed=["ERROR"]),
    noun="floating IP",
    quota="floating_ips",
    addresses=["floating_ip_address"],
    also_uses=["router_id", "qos_policy_id"],
    assumed=lambda _: {"port_id": None, "floating_ip_address": "198.18.0.1"},
    rename={"floating_network": "floating_network_id", "floating_subnet": "subnet_id"},
    not_sent=FloatingIP.target_properties,
    weak=["port_id"],
    unchangeable=["dns_name", "dns_domain"],
    features={"dns_name": "dns-integration", "dns_domain": "dns-integration"},
    hooks=FloatingIP,
    example={"floating_network": "public", "port_id": ROUTED_PORTS[0]},
    update_example={"port_id": ROUTED_PORTS[1]},
)


def _is_bound_by_itself(step: Step, ends: Ends) -> bool:
    """Say whether an association's floating IP is a resource that names the same port."""
    own = step.runtime.peer(ends["floating"])
    return bool(own and reveal(own.properties.get("port_id")) == ends["port"])


class FloatingIPAssociationBase(FollowsServer, AssociationType):
    """Binds an existing floating IP to a port, or to a server's first port."""

    absent_reason = "the floating IP is not bound to the port"
    # The properties that may name the floating IP.
    floating_properties: tuple[str, ...]

    def _floating(self, properties: Properties) -> Value:
        return next(
            (properties[name] for name in self.floating_properties if properties.get(name)), ""
        )

    def floating_id(self, properties: Properties, id: Value, id_of: IdOf) -> Value:
        given = self._floating(properties)
        return id_of(floating_ip_binding.KIND, given) if is_text(given) else None

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(given := self._floating(properties), str):
            yield f"floating IP {given}"

    def resolve_ends(self, existing: Existing) -> Ends:
        given = existing.properties
        port = given.get(self.port_property)
        return {
            "floating": existing.id_of(floating_ip_binding.KIND, self._floating(given)),
            "port": existing.id_of("port", port)
            if port
            else floating_ip_binding.first_port(existing, given.get(self.server_property, "")),
            "address": given.get("fixed_ip_address") or None,
        }

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        return floating_ip_binding.is_bound(cloud, ends["floating"], ends["port"])

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        return any(ends[end] == other[end] for end in ("floating", "port"))

    async def join(self, step: Step, ends: Ends) -> None:
        await floating_ip_binding.bind(step, ends["floating"], ends["port"], ends["address"])

    async def delete(self, step: Step) -> None:
        # The binding stays if the floating IP's own `port_id` has come to ask for it.
        joined = step.data.get("joined", ())
        if taken := [ends for ends in joined if _is_bound_by_itself(step, ends)]:
            step.data["joined"] = [ends for ends in joined if ends not in taken]
        await super().delete(step)

    async def separate(self, step: Step, ends: Ends) -> None:
        await floating_ip_binding.unbind(step, ends["floating"], ends["port"])


class FloatingIPAssociation(FloatingIPAssociationBase):
    floating_properties = ("floatingip_id",)
    port_property = "port_id"

    async def update(self, step: Step) -> None:
        # A rehearsal may go without the port of a retired load balancer, and then binds nothing.
        is_portless = step.runtime.guests.assumed and not step.properties["port_id"]
        await (self.delete(step) if is_portless else super().update(step))

    def observe(self, existing: Existing) -> Observation:
        return super().observe(existing) if existing.properties["port_id"] else Observation("sound")


ResourceSpec(
    "OS::Neutron::FloatingIPAssociation",
    kind="neutron.floatingip",
    references={"floatingip_id": "neutron.floatingip"},
    hooks=FloatingIPAssociation,
    example={
        "floatingip_id": Example("OS::Neutron::FloatingIP", floating_network="public"),
        "port_id": ROUTED_PORTS[0],
    },
    update_example={"port_id": ROUTED_PORTS[1]},
)
