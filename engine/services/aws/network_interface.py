"""EC2's network interfaces, which Heat maps onto Neutron's ports."""

from collections.abc import Iterable, Mapping

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...model.values import Value, reveal
from ...resources.contract import Properties
from ...resources.property_values import is_text
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing
from ...resources.translated_type import TranslatedType
from ..neutron.ports import Port
from .vpc import EXAMPLE_SUBNET


class _SubnetPort(Port):
    """A port that names one subnet, and is on that subnet's network."""

    def holds(self, properties: Properties) -> Iterable[str]:
        [request] = properties["fixed_ips"]
        if is_text(request["subnet"]) and is_text(request.get("ip_address")):
            yield f"the address {request['ip_address']} on subnet {request['subnet']}"

    def creation_fields(self, existing: Existing) -> CloudObject:
        fields = super().creation_fields(existing)
        subnet_id = fields["fixed_ips"][0]["subnet_id"]
        if subnet := existing.cloud.read("subnet", subnet_id):
            return fields | {"network_id": subnet["network_id"]}
        raise CloudError(f"there is no subnet '{subnet_id}'")


class NetworkInterface(TranslatedType):
    """A port. As in Heat, its `Description` is not sent."""

    original = _SubnetPort
    property_map = {
        "GroupSet": "security_groups",
        "SubnetId": "fixed_ips",
        "PrivateIpAddress": "fixed_ips",
    }

    def __init__(self, name: str) -> None:
        self.name = name
        super().__init__()

    def convert(self, properties: Properties) -> Properties:
        request = {"subnet": properties.get("SubnetId")}
        if address := properties.get("PrivateIpAddress"):
            request["ip_address"] = address
        return {"network": "", "fixed_ips": [request]}

    def convert_back(self, name: str, value: Value) -> Value:
        return next((entry["subnet"] for entry in value), None) if name == "SubnetId" else value

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes.get("PrivateIpAddress")) or "")

    def attributes(self, existing: Existing) -> dict[str, Value]:
        port = super().attributes(existing)["show"]
        address = next((entry["ip_address"] for entry in port["fixed_ips"]), None)
        return {"PrivateIpAddress": address, "show": port}


ResourceSpec(
    "AWS::EC2::NetworkInterface",
    kind="neutron.port",
    references={"GroupSet": "neutron.security_group"},
    hooks=NetworkInterface,
    example={"SubnetId": EXAMPLE_SUBNET, "PrivateIpAddress": "10.7.0.20"},
    update_example={"GroupSet": [Example("AWS::EC2::SecurityGroup", GroupDescription="web")]},
)
