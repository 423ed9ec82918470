"""Sample stacks that together use every hand-written type that creates an object in a cloud."""

import os
import sqlite3
from collections import Counter
from contextlib import closing
from copy import deepcopy

import postgres_support
from bench import Bench, attr, hot, ref, resource, server

from stackview.engine.resources.catalog import type_names
from stackview.engine.resources.registry import built_in_type
from stackview.engine.resources.spec import ResourceSpec

SPECS = {s.name: s for s in map(built_in_type, type_names()) if isinstance(s, ResourceSpec)}
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEXAMPLE"
SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
WEB = {"IpProtocol": "tcp", "FromPort": "80", "ToPort": "80", "CidrIp": "0.0.0.0/0"}

STACKS = {
    "routing": {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
        "router": resource("Neutron::Router", external_gateway_info={"network": "public"}),
        "interface": resource(
            "Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "route": resource(
            "Neutron::ExtraRoute",
            router_id=ref("router"),
            destination="10.9.0.0/16",
            nexthop="10.1.0.9",
        ),
        "physical": resource(
            "Neutron::ProviderNet", network_type="vlan", physical_network="p", segmentation_id="7"
        ),
        "edge": resource("Neutron::Router"),
        "gateway": resource("Neutron::RouterGateway", router_id=ref("edge"), network="public"),
    },
    "access": {
        "group": resource("Neutron::SecurityGroup", rules=[SSH]),
        "rule": resource("Neutron::SecurityGroupRule", security_group=ref("group"), protocol="udp"),
        "port": resource(
            "Neutron::Port",
            network="private",
            fixed_ips=[{"ip_address": "10.0.0.50"}],
            security_groups=[ref("group")],
        ),
        "other": resource("Neutron::Port", network="private"),
        "bound": resource("Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
        "floating": resource("Neutron::FloatingIP", floating_network="public"),
        "association": resource(
            "Neutron::FloatingIPAssociation", floatingip_id=ref("floating"), port_id=ref("other")
        ),
    },
    "compute": {
        "key": resource("Nova::KeyPair", name="deploy", public_key=KEY),
        "flavor": resource(
            "Nova::Flavor", name="custom", vcpus=2, ram=1024, disk=5, extra_specs={"n": 1}
        ),
        "rack": resource("Nova::HostAggregate", name="r", availability_zone="a", hosts=["cn-1"]),
        "spread": resource("Nova::ServerGroup"),
        "floating": resource("Nova::FloatingIP", pool="public"),
        "data": resource("Cinder::Volume", size=1),
        "server": server(
            key_name=ref("key"),
            flavor=ref("flavor"),
            user_data_format="RAW",
            scheduler_hints={"group": ref("spread")},
            networks=[{"subnet": "private-subnet", "floating_ip": ref("floating")}],
            block_device_mapping_v2=[{"volume_id": ref("data"), "boot_index": -1}],
        ),
    },
    "balancing": {
        "balancer": resource("Octavia::LoadBalancer", vip_subnet="private-subnet"),
        "listener": resource(
            "Octavia::Listener", loadbalancer=ref("balancer"), protocol="TCP", protocol_port=80
        ),
        "pool": resource(
            "Octavia::Pool", listener=ref("listener"), protocol="TCP", lb_algorithm="ROUND_ROBIN"
        ),
        "member": resource(
            "Octavia::PoolMember", pool=ref("pool"), address="10.0.0.9", protocol_port=80
        ),
        "monitor": resource(
            "Octavia::HealthMonitor",
            pool=ref("pool"),
            type="TCP",
            delay=5,
            timeout=3,
            max_retries=2,
        ),
    },
    "identity": {
        "project": resource("Keystone::Project", name="shop"),
        "role": resource("Keystone::Role", name="auditor"),
        "team": resource("Keystone::Group", roles=[{"role": "reader", "domain": "default"}]),
        "user": resource(
            "Keystone::User",
            name="robot",
            password="first-password",
            groups=[ref("team")],
            roles=[{"role": ref("role"), "project": ref("project")}],
        ),
        "files": resource("Swift::Container", name="files", **{"X-Container-Read": ".r:*"}),
    },
    "ec2": {
        "group": resource(
            "AWS::EC2::SecurityGroup", GroupDescription="web", SecurityGroupIngress=[WEB]
        ),
        "instance": resource(
            "AWS::EC2::Instance",
            ImageId="cirros",
            InstanceType="m1.tiny",
            SecurityGroups=[ref("group")],
            Tags=[{"Key": "tier", "Value": "web"}],
        ),
        "volume": resource(
            "AWS::EC2::Volume", Size=1, AvailabilityZone=attr("instance", "AvailabilityZone")
        ),
        "attachment": resource(
            "AWS::EC2::VolumeAttachment",
            InstanceId=ref("instance"),
            VolumeId=ref("volume"),
            Device="/dev/vdc",
        ),
        "address": resource("AWS::EC2::EIP"),
        "association": resource(
            "AWS::EC2::EIPAssociation", EIP=ref("address"), InstanceId=ref("instance")
        ),
    },
    "attaching": {
        "server": server(),
        "volume": resource("Cinder::Volume", size=1),
        "attachment": resource(
            "Cinder::VolumeAttachment", instance_uuid=ref("server"), volume_id=ref("volume")
        ),
        "floating": resource("Nova::FloatingIP"),
        "association": resource(
            "Nova::FloatingIPAssociation", floating_ip=ref("floating"), server_id=ref("server")
        ),
    },
}

# By stack: changes that force a replacement in which the old object must release something first.
HANDOVERS = {
    "routing": {"router": {"ha": True}},
    "access": {"rule": {"description": "d"}, "port": {"mac_address": "fa:16:3e:00:00:01"}},
    "compute": {"key": {"public_key": KEY + "2"}, "server": {"user_data": "new"}},
    "balancing": {"pool": {"protocol": "HTTP"}},
    "identity": {"project": {"parent": "local"}},
}


def stack(family, **changes):
    """Return the sample template of a family, with changes.

    Each keyword names a resource and gives properties to set on it. None removes a property.
    """
    resources = deepcopy(STACKS[family])
    for name, properties in changes.items():
        merged = resources[name]["properties"] | properties
        resources[name]["properties"] = {key: v for key, v in merged.items() if v is not None}
    return hot(resources)


def count_by_kind(bench):
    return Counter(item.kind for item in bench.engine.cloud_objects())


def cloud_object(bench, path):
    """Return the local cloud's object for the resource at this path."""
    id = bench.ids()[path]
    kind = next(item.kind for item in bench.engine.cloud_objects() if item.id == id)
    return bench.behind_its_back.read(kind, id)


def copy_state(folder, to):
    """Copy a state as a kill would leave it, with committed data and no lease. Return `to`."""
    (to / "state").mkdir(mode=0o700, parents=True)
    if postgres_support.POSTGRES_VARIABLE in os.environ:
        postgres_support.copy_schema(folder / "state", to / "state")
    for file in (folder / "state").glob("*"):
        if file.is_file() and file.suffix in (".db", ".sqlite", ".sqlite3"):
            copy = to / "state" / file.name
            with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
                source.backup(target)
            copy.chmod(0o600)
    return to


class PrebuiltStacks:
    """Creates each stack once, and hands out copies of it."""

    def __init__(self, folders):
        self._folders = folders
        self._made = {}

    def __call__(self, family):
        if family not in self._made:
            with Bench(self._folders.mktemp(family)) as bench:
                self.empty = bench.objects()
                bench.apply(stack(family))
                self._made[family] = bench.folder
        return Bench(copy_state(self._made[family], self._folders.mktemp(family)))
