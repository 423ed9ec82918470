"""Ports, and the addresses that they ask for."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from ...clouds import CloudObject, InDescription, ObjectKind, Rest, Status
from ...clouds.assumptions import assumed_id
from ...model.errors import CloudError
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import (
    Consequence,
    Diagnostic,
    PlanContext,
    PlannedStep,
    Properties,
    PropertyError,
)
from ...resources.interactions import AddressChange, Claim, IdOf, Turn, as_given
from ...resources.normalising import canonical_address, normalise
from ...resources.object_type import ObjectType
from ...resources.property_values import is_text, map_entries
from ...resources.step import Existing, Step
from . import claims, floating_ip_binding, subnet_choice
from .qos import policy_turns

_ADDRESSING = frozenset(("fixed_ips", "no_fixed_ips"))


def fixed_ip_request(entry: Properties) -> dict[str, str]:
    """Convert an entry of Heat's `fixed_ips` to Neutron's form, without its empty values."""
    named = {"subnet_id": entry.get("subnet"), "ip_address": entry.get("ip_address")}
    return {key: value for key, value in named.items() if value}


def read_network_and_subnets(
    existing: Existing, port: CloudObject
) -> tuple[CloudObject | None, list[CloudObject | None]]:
    """Read a port's network, and the subnet of each of its addresses, for an attribute."""
    read = existing.read_cached
    network = read("network", port["network_id"], "subnet", "segment", "neutron.rbac_policy")
    return network, [read("subnet", entry["subnet_id"]) for entry in port["fixed_ips"]]


def _addresses(properties: Properties) -> set[str]:
    """Return the known fixed addresses that a port asks for."""
    given = (entry.get("ip_address") for entry in map_entries(properties.get("fixed_ips")))
    return {canonical_address(address) for address in given if is_text(address)}


def _is_always_replaced(properties: Properties) -> bool:
    return bool(reveal(properties.get("replacement_policy")) == "REPLACE_ALWAYS")


class Port(ObjectType):
    """`OS::Neutron::Port`. It gives up its fixed addresses to a replacement."""

    name = "OS::Neutron::Port"
    kind = ObjectKind(
        "neutron.port",
        Rest("/ports", mark=InDescription(), deletes_at_once=True),
        Status(pending=["BUILD"], failed=["ERROR"]),
        quota="ports",
        addresses=["fixed_ips.ip_address", "mac_address"],
        also_uses=["device_id"],
        references={
            "network_id": "neutron.network",
            "fixed_ips.subnet_id": "neutron.subnet",
            "security_groups": "neutron.security_group",
            "qos_policy_id": "neutron.qos_policy",
        },
        assumed=lambda name: {
            "network_id": assumed_id("network", name),
            "fixed_ips": [],
            "device_id": "",
            "mac_address": None,
        },
    ).key
    deletes_by_id = True
    null_is_empty = ("security_groups",)
    references = {"security_groups": "security_group"}
    sent = (
        *("name", "network", "admin_state_up", "allowed_address_pairs", "binding:vnic_type"),
        *("device_id", "device_owner", "dns_name", "fixed_ips", "mac_address", "qos_policy"),
        *("port_security_enabled", "propagate_uplink_status", "security_groups", "tags"),
    )
    rename = {"network": "network_id", "qos_policy": "qos_policy_id"}
    when_removed = {
        "tags": [],
        "allowed_address_pairs": [],
        "dns_name": "",
        "qos_policy": None,
        "port_security_enabled": True,
    }
    features = {
        "allowed_address_pairs": "allowed-address-pairs",
        "binding:vnic_type": "binding",
        "dns_name": "dns-integration",
        "port_security_enabled": "port-security",
        "propagate_uplink_status": "uplink-status-propagation",
        "qos_policy": "qos",
        "tags": "standard-attr-tag",
    }
    attribute_sources = {
        "fixed_ips": ["no_fixed_ips"],
        "subnets": ["fixed_ips", "no_fixed_ips"],
        "dns_assignment": ["dns_name", "fixed_ips", "no_fixed_ips"],
        "security_groups": ["port_security_enabled"],
        "status": ["admin_state_up", "device_id"],
    }

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        if planned_step.action == "CREATE" and _is_always_replaced(planned_step.properties):
            text = "this port is replaced whenever it changes, but not by an update that keeps it"
            yield Diagnostic("warning", text, ["replacement_policy"])

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if reveal(properties.get("port_security_enabled")) is False:
            for name in ("security_groups", "allowed_address_pairs"):
                if isinstance(listed := reveal(properties.get(name)), list) and listed:
                    yield [name], f"'{name}' needs port security"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if _is_always_replaced(after):
            return Consequence(replace=True)
        if name in _ADDRESSING:
            return Consequence(effects=("address-change",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        old, new = _addresses(before), _addresses(after)
        maybe_same = old and has_unknown(after.get("fixed_ips"))
        if old and old == new and len(old) == len(before["fixed_ips"]) and not maybe_same:
            return Consequence(True, ("downtime",))
        return Consequence(
            True, ("downtime", "address-change") if old & new or maybe_same else ("address-change",)
        )

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["network"], str):
            yield from (
                f"the address {a} on network {properties['network']}"
                for a in _addresses(properties)
            )

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        for entry in map_entries(properties.get("fixed_ips")):
            request = properties["network"], entry.get("subnet"), entry.get("ip_address")
            yield from claims.on_address(*request, id_of)

    def cloud_chosen_claims(
        self, existing: Existing, attributes: Properties, successor: Properties | None
    ) -> Iterable[Claim]:
        if successor is not None and successor.get("no_fixed_ips") is not True:
            requests = map_entries(successor.get("fixed_ips")) or [{}]
            if not all(is_text(request.get("ip_address")) for request in requests):
                return
        for entry in map_entries(attributes.get("fixed_ips")):
            address = entry.get("ip_address")
            yield from claims.on_address(attributes.get("network_id"), None, address, as_given)

    def former_claims(
        self, data: Mapping[str, Value], operation: int, id_of: IdOf
    ) -> Iterable[Claim]:
        return claims.on_former_addresses(data, operation, id_of)

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        yield from policy_turns(properties.get("qos_policy"))
        if properties.get("no_fixed_ips") is not True:
            for entry in map_entries(properties.get("fixed_ips")) or [{}]:
                request = properties.get("network"), entry.get("subnet"), entry.get("ip_address")
                yield claims.address_turn(*request, context)

    def outgoing_in_use(
        self, existing: Existing, attributes: Properties, outgoing: Collection[str]
    ) -> Properties:
        subnet = subnet_choice.outgoing_subnet(reveal(attributes.get("subnets")) or (), outgoing)
        is_chosen = subnet and not existing.properties.get("fixed_ips")
        return {"fixed_ips": [{"subnet": subnet}]} if is_chosen else {}

    def address_changes(
        self, properties: Properties, id: Value, changed: Collection[str] | None
    ) -> Iterable[AddressChange]:
        if id and (changed is None or _ADDRESSING.intersection(changed)):
            yield AddressChange("port", id, floating=False)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return ", ".join(entry["ip_address"] for entry in reveal(attributes.get("fixed_ips")) or ())

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        names, given = set(names), existing.properties
        fields = super().to_fields(existing, names)
        if "fixed_ips" in fields:
            requested = [fixed_ip_request(entry) for entry in fields.pop("fixed_ips")]
            # As in Heat, an empty list leaves the choice to Neutron.
            fields |= {"fixed_ips": requested} if requested else {}
        if "no_fixed_ips" in names and given["no_fixed_ips"]:
            fields["fixed_ips"] = []
        elif "no_fixed_ips" in names and existing.id:
            fields["fixed_ips"] = self._requested_fixed_ips(existing)
        if "security_groups" in names and "security_groups" not in given:
            secured = given.get("port_security_enabled", True)
            fields["security_groups"] = (
                [existing.id_of("security_group", "default")] if secured else []
            )
        return fields

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        # Nova sets these on the ports that it is given.
        for name in ("device_id", "device_owner"):
            if not existing.properties[name]:
                found.pop(name, None)
        if "fixed_ips" in found and self._differs_only_by_slaac(existing, item):
            del found["fixed_ips"]
        if "fixed_ips" in found:
            found["fixed_ips"] = [
                {"subnet": entry["subnet_id"], "ip_address": entry["ip_address"]}
                for entry in item["fixed_ips"]
            ]
        return found

    def _differs_only_by_slaac(self, existing: Existing, item: CloudObject) -> bool:
        """Say whether the port's only extra addresses are those that SLAAC subnets add."""
        requested = normalise("fixed_ips", self.to_fields(existing, ["fixed_ips"])["fixed_ips"])

        def was_added(entry: Properties) -> bool:
            if any(request.items() <= entry.items() for request in requested):
                return False
            subnet = existing.cloud.read("subnet", entry["subnet_id"]) or {}
            return subnet.get("ipv6_address_mode") in ("slaac", "dhcpv6-stateless")

        held = normalise("fixed_ips", item["fixed_ips"])
        return self.values_match(
            "fixed_ips", requested, [entry for entry in held if not was_added(entry)]
        )

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name in ("fixed_ips", "allowed_address_pairs"):
            # The cloud fills in what an entry leaves open.
            met = all(any(request.items() <= has.items() for has in actual) for request in wanted)
            return met and len(wanted) == len(actual)
        return super().values_match(name, wanted, actual)

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        network, subnets = read_network_and_subnets(existing, item)
        return {"network": network, "subnets": subnets}

    async def create_object(self, step: Step) -> CloudObject:
        fields = await step.call(self.creation_fields, step)
        return await subnet_choice.create_port(step, fields, partial(step.create_own, self.kind))

    async def release(self, step: Step, successor: Properties) -> bool:
        if not step.id or not _addresses(step.properties) & _addresses(successor):
            return False
        if await self._prepare_readdressing(step):
            await step.call(step.cloud.update, "port", step.id, {"fixed_ips": []})
        return True

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        if item := await self._prepare_readdressing(step):
            kept = [ip for ip in item["fixed_ips"] if not claims.is_wanted(item, ip, {*wanted})]
            await step.call(step.cloud.update, "port", item["id"], {"fixed_ips": kept})

    async def _prepare_readdressing(self, step: Step) -> CloudObject | None:
        """Note the port's addresses for a rollback, unbind its floating IPs, and return it.

        Neutron does not change the addresses of a port that a floating IP leads to.
        """
        if item := await step.call(self.read_own, step):
            claims.remember_addresses(step, "", item)
            await step.save()
            await floating_ip_binding.unbind_temporarily(step, [item["id"]])
        return item

    async def restore(self, step: Step) -> None:
        assert step.id
        if not await claims.restore_addresses(step, "", step.id):
            requested = await step.call(self._requested_fixed_ips, step)
            await step.call(step.cloud.update, "port", step.id, {"fixed_ips": requested})
        await floating_ip_binding.rebind(step)

    async def update(self, step: Step) -> None:
        # An update that failed may have changed the address within what both templates allow.
        readdressing = step.changed & _ADDRESSING or (step.undoing and claims.has_former(step))
        if readdressing:
            await self._prepare_readdressing(step)
        try:
            if readdressing:
                await claims.restore_addresses(step, "", str(step.id))
            await super().update(step)
            if "no_fixed_ips" in step.changed:  # That asks for the network's first subnet.
                await claims.restore_addresses(step, "", str(step.id))
            if readdressing and not step.properties.get("fixed_ips"):
                await subnet_choice.move_port(step, str(step.id))
        except CloudError:
            await floating_ip_binding.rebind(step)
            raise
        await floating_ip_binding.rebind(step)

    def _requested_fixed_ips(self, existing: Existing) -> list[dict[str, str]]:
        """Return the port's `fixed_ips` or, if it has none, a request for a subnet that stays."""
        if requested := self.to_fields(existing, ["fixed_ips"]).get("fixed_ips"):
            return list(requested)
        network = existing.id_of("network", existing.properties["network"])
        found = existing.cloud.search("subnet", network_id=network)
        outgoing = existing.outgoing if isinstance(existing, Step) else ()
        found.sort(key=lambda subnet: subnet["id"] in outgoing)
        return [{"subnet_id": subnet["id"]} for subnet in found[:1]]
