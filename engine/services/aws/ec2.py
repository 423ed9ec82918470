"""The EC2 types that Heat maps onto servers, volumes and security groups."""

import re
from collections.abc import Collection, Iterable

from ...clouds import CloudObject
from ...model.values import Unknown, Value, has_unknown, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties, PropertyError
from ...resources.property_values import map_entries
from ...resources.spec import ResourceSpec
from ...resources.step import Existing
from ...resources.translated_type import TranslatedType
from ..cinder.attachments import VOLUME_ATTACHMENT
from ..cinder.volume import Volume
from ..neutron import security_groups
from ..nova import user_data
from ..nova.server import Server

_ADDRESSES = ("PrivateDnsName", "PrivateIp", "PublicDnsName", "PublicIp")


def _parse_number(value: Value) -> Value:
    """Convert text to an integer if it is one. Other values are left for `check` to refuse."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"\s*-?\d+\s*", value) else value


def _nova_networks(properties: Properties) -> Value:
    """Convert an instance's `NetworkInterfaces` or `SubnetId` to a server's `networks`."""
    interfaces = properties.get("NetworkInterfaces")
    if isinstance(interfaces, Unknown):
        return interfaces
    if not interfaces:
        return [{"subnet": properties["SubnetId"]}] if properties.get("SubnetId") else None
    placed = []
    for position, entry in enumerate(interfaces):
        given = entry if isinstance(entry, dict) else {"NetworkInterfaceId": entry}
        index = _parse_number(given.get("DeviceIndex"))
        port = {"port": given.get("NetworkInterfaceId")}
        placed.append((index if isinstance(index, int) else position, port))
    return [port for _, port in sorted(placed, key=lambda pair: pair[0])]


def _nova_block_devices(properties: Properties) -> list[Properties]:
    """Convert an instance's `Volumes` and `BlockDeviceMappings` to a server's block devices."""
    devices = [
        {"volume_id": entry["VolumeId"], "device_name": entry["Device"], "boot_index": -1}
        for entry in map_entries(properties.get("Volumes"))
    ]
    for entry in map_entries(properties.get("BlockDeviceMappings")):
        disk = entry["Ebs"] if isinstance(entry.get("Ebs"), dict) else {}
        device = {
            "device_name": entry["DeviceName"],
            "boot_index": 0 if entry["DeviceName"] in ("vda", "/dev/vda") else -1,
            "snapshot_id": disk.get("SnapshotId"),
            "volume_size": _parse_number(disk.get("VolumeSize")),
            "delete_on_termination": disk.get("DeleteOnTermination"),
        }
        devices.append({key: value for key, value in device.items() if value not in (None, "")})
    return devices


def _nova_scheduler_hints(value: Value) -> Value:
    """Convert a list of `Key` and `Value` pairs to a map, in which a repeated key has a list."""
    if isinstance(value, Unknown):
        return value
    hints: dict[Value, list[Value]] = {}
    for entry in map_entries(value):
        hints.setdefault(entry["Key"], []).append(entry["Value"])
    if any(isinstance(key, Unknown) for key in hints):
        return Unknown()
    return {key: values if values[1:] else values[0] for key, values in hints.items()} or None


class _Ec2Server(Server):
    """A server whose default account is named as on EC2."""

    account = "ec2-user"


class _TaggedType(TranslatedType):
    """An EC2 type whose `Tags` become the `metadata` of the OpenStack type that it stands for."""

    def convert(self, properties: Properties) -> Properties:
        tags = properties.get("Tags")
        if has_unknown(tags):
            return {"metadata": Unknown()}
        return {"metadata": {tag["Key"]: tag["Value"] for tag in map_entries(tags)}}

    def convert_back(self, name: str, value: Value) -> Value:
        if name == "Tags":
            return [{"Key": key, "Value": text} for key, text in value.items()]
        return value


class Ec2Instance(_TaggedType):
    """An EC2 instance, which is a Nova server."""

    name = "AWS::EC2::Instance"
    original = _Ec2Server
    zone_property = "AvailabilityZone"
    address_attributes = _ADDRESSES
    references = {
        "SecurityGroups": "security_group",
        "SecurityGroupIds": "security_group",
        "SubnetId": "subnet",
        "NetworkInterfaces": "port",
        "NetworkInterfaces.NetworkInterfaceId": "port",
    }
    property_map = {
        "AvailabilityZone": "availability_zone",
        "ImageId": "image",
        "InstanceType": "flavor",
        "KeyName": "key_name",
        "UserData": "user_data",
        "Tags": "metadata",
        "NovaSchedulerHints": "scheduler_hints",
        "NetworkInterfaces": "networks",
        "SubnetId": "networks",
        "SecurityGroups": "security_groups",
        "SecurityGroupIds": "security_groups",
        "Volumes": "block_device_mapping_v2",
        "BlockDeviceMappings": "block_device_mapping_v2",
    }

    def convert(self, properties: Properties) -> Properties:
        lists = [properties.get(name) or [] for name in ("SecurityGroups", "SecurityGroupIds")]
        unknown = next((value for value in lists if isinstance(value, Unknown)), None)
        return super().convert(properties) | {
            "scheduler_hints": _nova_scheduler_hints(properties.get("NovaSchedulerHints")),
            "networks": _nova_networks(properties),
            "security_groups": unknown or lists[0] + lists[1],
            "block_device_mapping_v2": _nova_block_devices(properties),
        }

    def convert_back(self, name: str, value: Value) -> Value:
        if name == "NetworkInterfaces":
            return [entry["port"] for entry in value]
        return super().convert_back(name, value)

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        plain = reveal(properties)
        ports = [entry.get("port", "none") for entry in map_entries(_nova_networks(plain))]
        if not all(port and isinstance(port, str | Unknown) for port in ports):
            yield ["NetworkInterfaces"], "each entry is a port, or has a NetworkInterfaceId"
        if any(isinstance(device.get("volume_size"), str) for device in _nova_block_devices(plain)):
            yield ["BlockDeviceMappings"], "VolumeSize must be a whole number"

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        yield from user_data.check_user_data(planned_step, "UserData", user_data.CFNTOOLS)
        given = reveal(planned_step.properties)
        is_new = planned_step.action == "CREATE" or "SubnetId" in planned_step.changed
        if is_new and given.get("NetworkInterfaces") and given.get("SubnetId"):
            text = "'SubnetId' has no effect beside 'NetworkInterfaces'"
            yield Diagnostic("warning", text, ["SubnetId"])

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return _ADDRESSES if {"NetworkInterfaces", "SubnetId"}.intersection(changed) else ()

    def attributes(self, existing: Existing) -> dict[str, Value]:
        server = super().attributes(existing)
        return dict.fromkeys(_ADDRESSES, server["first_address"] or "0.0.0.0") | {
            "AvailabilityZone": server["show"].get("availability_zone"),
            "show": server["show"],
        }


class Ec2Volume(_TaggedType):
    """An EC2 volume, which is a Cinder volume. As in Heat, its `SnapshotId` names a backup."""

    name = "AWS::EC2::Volume"
    original = Volume
    zone_property = "AvailabilityZone"
    property_map = {
        "AvailabilityZone": "availability_zone",
        "Size": "size",
        "SnapshotId": "backup_id",
        "Tags": "metadata",
    }

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if not properties.get("Size") and not properties.get("SnapshotId"):
            yield [], "a volume needs a Size or a SnapshotId"


class Ec2VolumeAttachment(TranslatedType):
    """Cinder's volume attachment, with EC2's names for its properties."""

    name = "AWS::EC2::VolumeAttachment"
    original = VOLUME_ATTACHMENT
    property_map = {"InstanceId": "instance_uuid", "VolumeId": "volume_id", "Device": "mountpoint"}


class Ec2SecurityGroup(security_groups.SecurityGroup):
    """A Neutron security group whose rules are written in EC2's form."""

    rule_lists = ("SecurityGroupIngress", "SecurityGroupEgress")

    def as_rule(self, listed_in: str, entry: Properties) -> Properties:
        group = entry.get("SourceSecurityGroupId") or entry.get("SourceSecurityGroupName")
        rule = {
            "direction": "ingress" if listed_in == "SecurityGroupIngress" else "egress",
            "ethertype": "IPv4",
            "protocol": entry.get("IpProtocol"),
            "port_range_min": _parse_number(entry.get("FromPort")),
            "port_range_max": _parse_number(entry.get("ToPort")),
            "remote_ip_prefix": entry.get("CidrIp"),
            "remote_group_id": group,
        }
        # To EC2, -1 means any.
        return {key: value for key, value in rule.items() if value not in (None, "", -1, "-1")}

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"name": existing.default_name}


ResourceSpec(
    "AWS::EC2::SecurityGroup",
    kind="neutron.security_group",
    rename={"GroupDescription": "description"},
    references={
        f"{rules}.SourceSecurityGroup{key}": "neutron.security_group"
        for rules in Ec2SecurityGroup.rule_lists
        for key in ("Id", "Name")
    },
    # Neutron's groups belong to no network, so Heat ignores `VpcId` too.
    not_sent=[*Ec2SecurityGroup.rule_lists, "VpcId"],
    hooks=Ec2SecurityGroup,
    example={"GroupDescription": "web", "SecurityGroupIngress": [{"IpProtocol": "icmp"}]},
    update_example={"SecurityGroupIngress": [{"IpProtocol": "tcp", "FromPort": 80, "ToPort": 80}]},
)
