"""No property is dropped: its value reaches the cloud, or decides something, or is refused.

For each property in each cloud type's schema, a resource is created with two values of it, against
a cloud that agrees to everything. The two must not make the same calls.
"""

import asyncio
from copy import deepcopy

import pytest
from sample_stacks import SPECS, STACKS

from stackview.engine.model.constraints import AllowedValues, Custom
from stackview.engine.model.errors import Location
from stackview.engine.model.properties import check_properties
from stackview.engine.model.values import Scrubber
from stackview.engine.resources.catalog import implementation_of
from stackview.engine.resources.references import values_at
from stackview.engine.resources.registry import TypeRegistry
from stackview.engine.resources.spec import Example
from stackview.engine.resources.step import GuestExpectations, Peer, Step

TYPES = TypeRegistry()
FAMILIES = (
    *("Neutron", "Nova", "Cinder", "Octavia", "Keystone", "Swift", "EC2"),
    *("Glance", "Designate", "Barbican"),
)
CLOUD_TYPES = [n for n in TYPES.names() if n.split("::")[1] in FAMILIES and TYPES.implemented(n)]
CLOUD_TYPES = [name for name in CLOUD_TYPES if not TYPES.get(name).schema.inert]
CLOUD_TYPES.remove("AWS::EC2::InternetGateway")  # As in Heat, it makes nothing.
CLOUD_TYPES = [name for name in CLOUD_TYPES if implementation_of(name) == name]

# These say how a later change, deployment or deletion is made, and have tests of their own.
POLICIES = {
    "replacement_policy",
    *("flavor_update_policy", "image_update_policy", "user_data_update_policy"),
    *("PurgeOnDelete", "save_private_key", "software_config_transport", "deployment_swift_data"),
    "admin_user",  # Heat ignores it too, and the preview warns of that.
}
# What else a resource needs for a property to mean anything, by the start of its path.
BESIDE = {
    "networks.fixed_ip": {"networks": [{"network": "n"}]},
    "networks.port": {"networks": [{"network": "n"}]},
    "networks.": {"networks": [{"network": "n"}]},
    "security_groups": {"networks": [{"network": "n"}]},
    "block_device_mapping.": {"block_device_mapping": [{"device_name": "vdb", "snapshot_id": "s"}]},
    "block_device_mapping_v2.ephemeral": {"block_device_mapping_v2": [{}]},
    "block_device_mapping_v2.swap": {"block_device_mapping_v2": [{}]},
    "block_device_mapping_v2.": {"block_device_mapping_v2": [{"image": "i"}]},
    "BlockDeviceMappings.": {
        "BlockDeviceMappings": [{"DeviceName": "d", "Ebs": {"SnapshotId": "s"}}]
    },
    "external_gateway_info.": {"external_gateway_info": {"network": "n"}},
    "rules.port_range": {"rules": [{"protocol": "icmp", "port_range_min": 1}]},
    "user_data_format": {"user_data": "#cloud-config"},
    "InstanceId": {"EIP": "192.0.2.1"},
    "NetworkInterfaceId": {"EIP": "192.0.2.1"},
    "tenants": {"is_public": False},
    "AllocationId": {"EIP": None},
    "port": {"subnet": None},
    "router": {"routes": [{"destination": "10.1.0.0/16", "nexthop": "10.0.0.1"}]},
    "user": {"roles": [{"role": "r", "project": "p"}]},
    "group": {"roles": [{"role": "r", "project": "p"}]},
    "fixed_ip_address": {"port_id": "p"},
}
FORMATS = {
    "ip_addr": "10.0.0.{}",
    "ip_or_cidr": "10.0.0.{}",
    "net_cidr": "10.{}.0.0/16",
    "remote_ip_prefix": "10.{}.0.0/16",
    "CidrIp": "10.{}.0.0/16",
    "mac_addr": "fa:16:3e:00:00:0{}",
    "dns_domain": "example{}.org.",
    "expiration": "210{}-01-01T00:00:00",
    "kernel_id": "00000000-0000-0000-0000-00000000000{}",
    "ramdisk_id": "00000000-0000-0000-0000-00000000000{}",
    "Device": "/dev/vd{}",
}


class RecordingCloud:
    """A cloud that has whatever is asked for by id, and records each change."""

    simulated = True
    poll_seconds = 0

    def __init__(self):
        self.calls = []

    def supports_tokens(self, kind):
        return True

    def read(self, kind, id):
        lists = ("attachments", "security_group_rules", "roles", "groups", "hosts", "fixed_ips")
        plain = {"id": id, "name": id, "network_id": id, "availability_zone": None, "metadata": {}}
        if kind == "image":  # It has no data until it is told to download some.
            plain["status"] = "active" if "download" in repr(self.calls) else "queued"
        return plain | {name: [] for name in lists}

    def lookup(self, kind, name):
        return self.read(kind, name) | {"assumed": True}

    def find(self, kind, token):
        return None

    def search(self, kind, **fields):
        address = {"ip_address": "10.0.0.1", "subnet_id": "other"}
        port = {"id": str(fields), "device_owner": "", "fixed_ips": [address]}
        found = {"network": [{"id": "n", "router:external": True}], "port": [port]}
        return found.get(kind, [])

    def create(self, kind, fields, token, placement=None):
        self.calls.append((kind, deepcopy(fields)))
        return self.read(kind, "new")

    def update(self, kind, id, *rest):
        self.calls.append((kind, id, deepcopy(rest)))
        return self.read(kind, id)

    act = update


class IdleRuntime:
    guests = GuestExpectations()
    scrubber = Scrubber()

    def peer(self, reference):
        return None

    def remaining_peers(self):
        """Return a route table in the VPC of the first sample value."""
        shown = {"show": {"id": "table"}}
        return [Peer("t", "AWS::EC2::RouteTable", {"VpcId": "1"}, None, shown, {})]

    async def sleep(self, seconds):
        pass

    async def save(self, step):
        pass

    def report(self, step, text):
        pass


def leaves(schema, path=()):
    for name, spec in schema.items():
        inner = (spec.items or spec).properties
        if inner:
            yield from leaves(inner, (*path, name))
        elif spec.implemented and not (spec.translated_to or spec.added_to):
            yield (*path, name)


def sample(name, spec, n):
    """Return the first or the second of two different values for a property."""
    if spec.type == "list":
        rules = spec.items.constraints if spec.items else ()
        return [text(name, (*spec.constraints, *rules), n)]
    simple = {"boolean": bool(n), "integer": n + 1, "number": n + 1, "map": {"k": f"v{n}"}}
    listed = any(isinstance(rule, AllowedValues) for rule in spec.constraints)
    return (
        simple[spec.type] if spec.type in simple and not listed else text(name, spec.constraints, n)
    )


def text(name, constraints, n):
    for rule in constraints:
        if isinstance(rule, AllowedValues):
            return list(rule.values)[-n]
        if isinstance(rule, Custom) and rule.name in FORMATS:
            return FORMATS[rule.name].format(n + 1)
    return FORMATS.get(name, "{}").format("bc"[n] if name == "Device" else n + 1)


def put(schema, values, path, n):
    """Set the property at `path`, and whatever is required on the way to it."""
    for name, spec in schema.items():
        if spec.required and name not in values:
            values[name] = sample(name, spec, 0)
    name, spec = path[0], schema[path[0]]
    if len(path) == 1:
        values[name] = sample(name, spec, n)
    elif spec.items:
        put(spec.items.properties, (values.setdefault(name, [{}]))[0], path[1:], n)
    else:
        put(spec.properties, values.setdefault(name, {}), path[1:], n)


def example(type_name):
    """Return example properties for a type, from a sample stack or else from its spec.

    Lists, extra specs and scheduler hints are left out, and each reference becomes the text
    `named`.
    """
    listed = (r for resources in STACKS.values() for r in resources.values())
    given = next((r["properties"] for r in listed if r["type"] == type_name), None)
    if given is None:
        given = {
            k: "named" if isinstance(v, Example) else v for k, v in SPECS[type_name].example.items()
        }
    plain = {k: v for k, v in given.items() if not isinstance(v, list) and k != "extra_specs"}
    return {k: "named" if "get_" in str(v) else v for k, v in plain.items() if k[:8] != "schedule"}


def outcome(type_name, path, n):
    kind, dotted = TYPES.get(type_name), ".".join(path)
    beside = next((v for start, v in BESIDE.items() if dotted.startswith(start)), {})
    given = example(type_name) | {k: v for k, v in beside.items() if k in kind.schema.properties}
    given = deepcopy({name: value for name, value in given.items() if value is not None})
    put(kind.schema.properties, given, path, n)
    properties, problems = check_properties(kind.schema.properties, given, lambda _: Location())
    assert not problems, dotted
    cloud = RecordingCloud()
    identity = {"stack": "s", "path": "r", "token": "t", "id": None, "data": {}}
    step = Step(
        **identity, properties=properties, marked=properties, cloud=cloud, runtime=IdleRuntime()
    )
    asyncio.run(kind.create(step))
    faults = [*kind.unsupported_values(properties), *kind.check(properties)]
    return properties, cloud.calls, [keys for keys, _ in faults if [*keys] == [*path]]


def is_dropped(type_name, path):
    (first, *effect), (second, *other_effect) = (outcome(type_name, path, n) for n in (0, 1))
    if first == second:  # The property has only one possible value, so look for that in the calls.
        return not all(repr(value) in repr(effect) for _, value in values_at(first, path))
    return effect == other_effect


@pytest.mark.parametrize("type_name", CLOUD_TYPES)
def test_every_property_is_honoured_or_refused(type_name):
    kind = TYPES.get(type_name)
    dropped = [
        ".".join(path)
        for path in leaves(kind.schema.properties)
        if path[0] not in {*POLICIES, *kind.unsupported} and is_dropped(type_name, path)
    ]
    # Heat gives these no meaning either. Domain has one possible value, and the preview warns
    # that a volume's type decides on multiattach.
    meaningless = {"AWS::EC2::EIP": ["Domain"], "OS::Cinder::Volume": ["multiattach"]}
    tags = ["Tags.Key", "Tags.Value"]
    meaningless |= {
        "AWS::EC2::NetworkInterface": ["Description", *tags],
        "AWS::EC2::RouteTable": ["VpcId", *tags],  # It decides which attachment gives a gateway.
        "AWS::EC2::SecurityGroup": ["VpcId"],
        "AWS::EC2::Subnet": ["AvailabilityZone", *tags],
        "AWS::EC2::VPC": ["CidrBlock", *tags],
        "AWS::EC2::VPCGatewayAttachment": ["InternetGatewayId"],
    }
    assert sorted(dropped) == sorted(meaningless.get(type_name, []))
