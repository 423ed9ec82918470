"""Elastic IPs, which Heat maps onto Neutron's floating IPs."""

from ...clouds import CloudObject
from ...model.values import Value
from ...resources.contract import Consequence, Properties
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing
from ..neutron import floating_ip_binding
from ..neutron.floating_ips import (
    SERVER_INTERFACES,
    FloatingIPAssociationBase,
    FloatingIPBase,
    FollowsServer,
)

_INSTANCE = Example(
    "AWS::EC2::Instance",
    ImageId="cirros",
    InstanceType="m1.tiny",
    SubnetId="private-subnet",
    SecurityGroups=[Example("AWS::EC2::SecurityGroup", GroupDescription="web")],
)


class ElasticIP(FollowsServer, FloatingIPBase):
    """A floating IP from the cloud's only external network, bound to `InstanceId` if given."""

    reference_attribute = "address"
    server_property = "InstanceId"
    target_properties = ("InstanceId", SERVER_INTERFACES)

    def target(self, existing: Existing) -> tuple[str | None, str | None]:
        server = existing.properties.get("InstanceId")
        return floating_ip_binding.first_port(existing, server) if server else None, None

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        unbound = existing.properties.get("InstanceId") and not item["port_id"]
        return {"InstanceId": None} if unbound else {}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        return {"AllocationId": item["id"], "address": item.get("floating_ip_address")}


ResourceSpec(
    "AWS::EC2::EIP",
    kind="neutron.floatingip",
    not_sent=["Domain", "InstanceId"],
    hooks=ElasticIP,
    example={},
    update_example={"InstanceId": _INSTANCE},
)


class ElasticIPAssociation(FloatingIPAssociationBase):
    """Binds a floating IP, named by its address or its id, to a port or to a server."""

    floating_properties = ("EIP", "AllocationId")
    port_property = "NetworkInterfaceId"
    server_property = "InstanceId"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        # As in Heat, it is replaced when both of its ends change.
        sides = (self.floating_properties, (self.port_property, self.server_property))
        moves = [[after.get(n) for n in side if before.get(n) != after.get(n)] for side in sides]
        if all(moves):
            sure = all(getattr(value, "fresh", True) for side in moves for value in side)
            return Consequence(True, ("downtime",), certain=sure)
        return super().consequence(name, before, after)


ResourceSpec(
    "AWS::EC2::EIPAssociation",
    kind="neutron.floatingip",
    references={
        "EIP": "neutron.floatingip",
        "AllocationId": "neutron.floatingip",
        "NetworkInterfaceId": "neutron.port",
    },
    hooks=ElasticIPAssociation,
    example={"AllocationId": Example("AWS::EC2::EIP"), "NetworkInterfaceId": "interface"},
    update_example={"AllocationId": Example("AWS::EC2::EIP")},
    example_needs=[Example("OS::Neutron::Port", name="interface", network="private")],
)
