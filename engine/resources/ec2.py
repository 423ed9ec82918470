"""The EC2 types that Heat maps onto servers, volumes and security groups."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from ..model.values import Unknown, Value, has_unknown, reveal
from . import cinder
from .contract import Caveat, Fault, Properties, Prospect
from .given import entries, is_text
from .neutron import security_groups
from .nova import servers as nova
from .nova import user_data
from .shapes.translated import Translated
from .step import Existing

_ADDRESSES = ("PrivateDnsName", "PrivateIp", "PublicDnsName", "PublicIp")


def _number(value: Value) -> Value:
    """These types take numbers as text. What is no number is left for `check`."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"\s*-?\d+\s*", value) else value


def _networks(properties: Properties) -> Value:
    interfaces = properties.get("NetworkInterfaces")
    if isinstance(interfaces, Unknown):
        return interfaces
    if not interfaces:
        return [{"subnet": properties["SubnetId"]}] if properties.get("SubnetId") else None
    placed = []
    for position, entry in enumerate(interfaces):
        given = entry if isinstance(entry, dict) else {"NetworkInterfaceId": entry}
        index = _number(given.get("DeviceIndex"))
        port = {"port": given.get("NetworkInterfaceId")}
        placed.append((index if isinstance(index, int) else position, port))
    return [port for _, port in sorted(placed, key=lambda pair: pair[0])]


def _devices(properties: Properties) -> list[Properties]:
    devices = [
        {"volume_id": entry["VolumeId"], "device_name": entry["Device"], "boot_index": -1}
        for entry in entries(properties.get("Volumes"))
    ]
    for entry in entries(properties.get("BlockDeviceMappings")):
        disk = entry["Ebs"] if isinstance(entry.get("Ebs"), dict) else {}
        device = {
            "device_name": entry["DeviceName"],
            "boot_index": 0 if entry["DeviceName"] in ("vda", "/dev/vda") else -1,
            "snapshot_id": disk.get("SnapshotId"),
            "volume_size": _number(disk.get("VolumeSize")),
            "delete_on_termination": disk.get("DeleteOnTermination"),
        }
        devices.append({key: value for key, value in device.items() if value not in (None, "")})
    return devices


def _hints(value: Value) -> Value:
    if isinstance(value, Unknown):
        return value
    hints: dict[Value, list[Value]] = {}
    for entry in entries(value):
        hints.setdefault(entry["Key"], []).append(entry["Value"])
    if any(isinstance(key, Unknown) for key in hints):
        return Unknown()
    return {key: values if values[1:] else values[0] for key, values in hints.items()} or None


class _Ec2Server(nova.Server):
    account = "ec2-user"


class _Tagged(Translated):
    """Its `Tags` are the original's metadata."""

    def converted(self, properties: Properties) -> Properties:
        tags = properties.get("Tags")
        if has_unknown(tags):
            return {"metadata": Unknown()}
        return {"metadata": {tag["Key"]: tag["Value"] for tag in entries(tags)}}

    def reverted(self, name: str, value: Value) -> Value:
        if name == "Tags":
            return [{"Key": key, "Value": text} for key, text in value.items()]
        return value


class Instance(_Tagged):
    name = "AWS::EC2::Instance"
    original = _Ec2Server
    zone_property = "AvailabilityZone"
    names = {
        "SecurityGroups": "security_group",
        "SecurityGroupIds": "security_group",
        "SubnetId": "subnet",
        "NetworkInterfaces": "port",
        "NetworkInterfaces.NetworkInterfaceId": "port",
    }
    becomes = {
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

    def converted(self, properties: Properties) -> Properties:
        lists = [properties.get(name) or [] for name in ("SecurityGroups", "SecurityGroupIds")]
        unknown = next((value for value in lists if isinstance(value, Unknown)), None)
        return super().converted(properties) | {
            "scheduler_hints": _hints(properties.get("NovaSchedulerHints")),
            "networks": _networks(properties),
            "security_groups": unknown or lists[0] + lists[1],
            "block_device_mapping_v2": _devices(properties),
        }

    def reverted(self, name: str, value: Value) -> Value:
        if name == "NetworkInterfaces":
            return [entry["port"] for entry in value]
        return super().reverted(name, value)

    def check(self, properties: Properties) -> Iterable[Fault]:
        plain = reveal(properties)
        if plain.get("NetworkInterfaces") and is_text(plain.get("SubnetId")):
            yield ["SubnetId"], "'SubnetId' has no effect beside 'NetworkInterfaces'"
        ports = [entry.get("port", "none") for entry in entries(_networks(plain))]
        if not all(port and isinstance(port, str | Unknown) for port in ports):
            yield ["NetworkInterfaces"], "each entry is a port, or has a NetworkInterfaceId"
        if any(isinstance(device.get("volume_size"), str) for device in _devices(plain)):
            yield ["BlockDeviceMappings"], "VolumeSize must be a whole number"

    def caveats(self, prospect: Prospect) -> Iterable[Caveat]:
        return user_data.caveats(prospect, "UserData", user_data.CFNTOOLS)

    def unsettled(self, changed: Collection[str]) -> Collection[str]:
        return _ADDRESSES if {"NetworkInterfaces", "SubnetId"}.intersection(changed) else ()

    def attributes(self, existing: Existing) -> dict[str, Value]:
        server = super().attributes(existing)
        return dict.fromkeys(_ADDRESSES, server["first_address"] or "0.0.0.0") | {
            "AvailabilityZone": server["show"].get("availability_zone"),
            "show": server["show"],
        }


class Volume(_Tagged):
    name = "AWS::EC2::Volume"
    original = cinder.Volume
    zone_property = "AvailabilityZone"
    becomes = {
        "AvailabilityZone": "availability_zone",
        "Size": "size",
        "SnapshotId": "backup_id",
        "Tags": "metadata",
    }

    def check(self, properties: Properties) -> Iterable[Fault]:
        if not properties.get("Size") and not properties.get("SnapshotId"):
            yield [], "a volume needs a Size or a SnapshotId"


class VolumeAttachment(Translated):
    name = "AWS::EC2::VolumeAttachment"
    original = cinder.VolumeAttachment
    becomes = {"InstanceId": "instance_uuid", "VolumeId": "volume_id", "Device": "mountpoint"}


class SecurityGroup(security_groups.SecurityGroup):
    name = "AWS::EC2::SecurityGroup"
    unsupported = ("VpcId",)
    rule_lists = ("SecurityGroupIngress", "SecurityGroupEgress")
    names = {
        f"{rules}.SourceSecurityGroup{key}": "security_group"
        for rules in rule_lists
        for key in ("Id", "Name")
    }
    sent = ("GroupDescription",)
    renamed = {"GroupDescription": "description"}

    def as_rule(self, listed_in: str, entry: Properties) -> Properties:
        group = entry.get("SourceSecurityGroupId") or entry.get("SourceSecurityGroupName")
        rule = {
            "direction": "ingress" if listed_in == "SecurityGroupIngress" else "egress",
            "ethertype": "IPv4",
            "protocol": entry.get("IpProtocol"),
            "port_range_min": _number(entry.get("FromPort")),
            "port_range_max": _number(entry.get("ToPort")),
            "remote_ip_prefix": entry.get("CidrIp"),
            "remote_group_id": group,
        }
        # To EC2, -1 means any.
        return {key: value for key, value in rule.items() if value not in (None, "", -1, "-1")}

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        return super().creation_fields(existing) | {"name": existing.default_name}
