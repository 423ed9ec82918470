"""Forwards one port of a floating IP to a port of a fixed address."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from ...clouds import NO_STATUS, Rest
from ...model.values import Value
from ...resources.association_type import retry_on_conflict
from ...resources.contract import Consequence, Properties, PropertyError
from ...resources.property_values import may_equal
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Step
from .examples import INTERFACE, NETWORK
from .keyed_type import KeyedType

_INSIDE = ("internal_port", "internal_ip_address", "internal_port_number", "protocol")


class PortForward(KeyedType):
    """A forwarding. No two have the same outer port, or the same inner one."""

    key = ("floating_ip", "protocol", "external_port")
    deletion_is_downtime = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if "internal_port_number" not in properties:
            yield [], "a port forwarding needs an internal_port_number"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return replace(super().consequence(name, before, after), effects=("downtime",))

    def collides(self, before: Properties, after: Properties) -> bool:
        same_inside = all(may_equal(before.get(name), after.get(name)) for name in _INSIDE)
        return same_inside or super().collides(before, after)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        inside = f"{properties['internal_ip_address']}:{properties.get('internal_port_number')}"
        return f"{properties['protocol']} {properties['external_port']} to {inside}"

    async def create(self, step: Step) -> None:
        await retry_on_conflict(step, partial(super().create, step))

    async def update(self, step: Step) -> None:
        # Neutron checks a change against the fields of the request, so all are sent.
        fields = await step.call(self.to_fields, step, [*_INSIDE, "external_port"])
        send = partial(step.call, step.cloud.update, self.kind, str(step.id), fields)
        await retry_on_conflict(step, send)


def _target(address: str) -> dict[str, Value]:
    fixed_ips = [{"ip_address": address}]
    port = Example("OS::Neutron::Port", INTERFACE, network=NETWORK, fixed_ips=fixed_ips)
    return {"internal_port": port, "internal_ip_address": address}


ResourceSpec(
    "OS::Neutron::FloatingIPPortForward",
    kind="neutron.port_forwarding",
    api=Rest(
        "/floatingips/{floatingip_id}/port_forwardings",
        parent=("neutron.floatingip", "port_forwardings"),
        needs="floating-ip-port-forwarding",
        identity=["floatingip_id", "protocol", "external_port"],
    ),
    status=NO_STATUS,
    addresses=["internal_ip_address"],
    rename={
        "floating_ip": "floatingip_id",
        "internal_port": "internal_port_id",
        "internal_port_number": "internal_port",
    },
    references={"floating_ip": "neutron.floatingip"},
    deleted_with=["floating_ip", "internal_port"],
    hooks=PortForward,
    example={
        "floating_ip": Example("OS::Neutron::FloatingIP", floating_network="public"),
        "protocol": "tcp",
        "external_port": 2222,
        "internal_port_number": 22,
        **_target("10.7.0.21"),
    },
    update_example={"external_port": 2223, **_target("10.7.0.22")},
)
