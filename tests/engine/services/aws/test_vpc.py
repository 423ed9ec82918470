"""AWS's VPC family in one stack, on the local cloud and beside what real Heat makes of it."""

import pytest
from bench import actions, attr, hot, ref, resource
from checked_apply import apply_and_check
from heat_stack import HeatStack

from stackview.engine import InvalidInput


def ec2(type_name, **properties):
    return resource(f"AWS::EC2::{type_name}", **properties)


def vpc_stack(**changes):
    in_vpc = {"VpcId": ref("vpc")}
    ssh = {"IpProtocol": "tcp", "FromPort": "22", "ToPort": "22", "CidrIp": "0.0.0.0/0"}
    machine = {"ImageId": "cirros", "InstanceType": "m1.tiny"}
    resources = {
        "vpc": ec2("VPC", CidrBlock="10.7.0.0/16"),
        "public": ec2("Subnet", **in_vpc, CidrBlock="10.7.1.0/24", AvailabilityZone="nova"),
        "inner": ec2("Subnet", **in_vpc, CidrBlock="10.7.2.0/24"),
        "gateway": ec2("InternetGateway"),
        "attachment": ec2("VPCGatewayAttachment", **in_vpc, InternetGatewayId=ref("gateway")),
        "table": ec2("RouteTable", **in_vpc),
        "routed": ec2(
            "SubnetRouteTableAssociation", SubnetId=ref("public"), RouteTableId=ref("table")
        ),
        "group": ec2("SecurityGroup", **in_vpc, GroupDescription="ssh", SecurityGroupIngress=[ssh]),
        "interface": ec2(
            "NetworkInterface",
            SubnetId=ref("public"),
            PrivateIpAddress="10.7.1.20",
            GroupSet=[ref("group")],
            Description="front",
        ),
        "front": ec2(
            "Instance",
            **machine,
            NetworkInterfaces=[{"NetworkInterfaceId": ref("interface"), "DeviceIndex": "0"}],
        ),
        "back": ec2("Instance", **machine, SubnetId=ref("inner"), SecurityGroupIds=[ref("group")]),
        "address": ec2("EIP", Domain="vpc"),
        "binding": ec2(
            "EIPAssociation",
            EIP=ref("address"),
            InstanceId=ref("front"),
            _depends_on=["attachment", "routed"],
        ),
    }
    shown = {
        "zone": attr("public", "AvailabilityZone"),
        "no_zone": attr("inner", "AvailabilityZone"),
        "interface": attr("interface", "PrivateIpAddress"),
        "front": attr("front", "PrivateIp"),
    }
    kept = {name: each for name, each in (resources | changes).items() if each}
    return hot(kept, outputs={name: {"value": value} for name, value in shown.items()})


def topology(cloud, ids):
    """Return the VPC's objects, with resources' names in place of ids and of generated names."""
    network = cloud.read("network", ids["vpc"])
    [main] = cloud.search("router", name=network["name"])
    objects = ("public", "inner", "table", "group", "front", "back")
    names = {ids[name]: name for name in objects} | {main["id"]: "vpc", "": None}

    def pick(item, *fields):
        return {field: item[field] for field in fields}

    ports = {
        (names[port["device_id"]], names[entry["subnet_id"]]): (
            # Neutron chooses the address of the instance that names only a subnet.
            None if port["device_id"] == ids["back"] else entry["ip_address"],
            [names[id] for id in port["security_groups"]],
            len(cloud.search("floatingip", port_id=port["id"])),
        )
        for port in cloud.search("port", network_id=ids["vpc"])
        for entry in port["fixed_ips"]
    }
    ranges = ("cidr", "gateway_ip", "allocation_pools", "enable_dhcp", "dns_nameservers", "tags")
    routers = {"vpc": main, "table": cloud.read("router", ids["table"])}
    rules = cloud.read("security_group", ids["group"])["security_group_rules"]
    matched = ("direction", "ethertype", "protocol", "port_range_min", "remote_ip_prefix")
    return {
        "network": pick(network, "shared", "admin_state_up", "router:external", "tags"),
        "subnets": {
            names[id]: pick(cloud.read("subnet", id), *ranges) for id in network["subnets"]
        },
        "gateways": {name: bool(each["external_gateway_info"]) for name, each in routers.items()},
        "ports": ports,
        "rules": sorted(str(pick(rule, *matched)) for rule in rules),
    }


def test_subnets_and_gateways_follow_the_route_tables(local):
    outputs = apply_and_check(local, vpc_stack()).outputs
    assert outputs == {"zone": "nova", "no_zone": None} | dict.fromkeys(
        ("interface", "front"), "10.7.1.20"
    )
    found = topology(local.behind_its_back, local.ids())
    assert found["gateways"] == {"vpc": False, "table": True}
    assert found["ports"] == {
        ("table", "public"): ("10.7.1.1", [], 0),
        ("vpc", "inner"): ("10.7.2.1", [], 0),
        ("front", "public"): ("10.7.1.20", ["group"], 1),
        ("back", "inner"): (None, ["group"], 0),
    }

    # A new table, and then a new attachment, leave the floating IP with a way out.
    changes = {"table": ec2("RouteTable", VpcId=ref("vpc"), Tags=[])}
    assert actions(local.preview(vpc_stack(**changes))) == {"table": "replace", "routed": "replace"}
    apply_and_check(local, vpc_stack(**changes))
    changes["attachment"] = ec2("VPCGatewayAttachment", VpcId=ref("vpc"))
    apply_and_check(local, vpc_stack(**changes))
    assert topology(local.behind_its_back, local.ids()) == found

    apply_and_check(
        local, vpc_stack(**changes | dict.fromkeys(("routed", "attachment", "binding")))
    )
    found = topology(local.behind_its_back, local.ids())
    assert found["gateways"] == {"vpc": False, "table": False}
    assert ("vpc", "public") in found["ports"] and ("table", "public") not in found["ports"]
    with pytest.raises(InvalidInput, match="Heat does not implement this type's 'Tags'"):
        local.preview(vpc_stack(vpc=ec2("VPC", Tags=[{"Key": "a", "Value": "b"}])))


def test_a_subnet_is_not_attached_to_a_namesake_in_another_project(world):
    router = world.make("router", name="lan", tenant_id="other")
    subnet = ec2("Subnet", VpcId=ref("net"), CidrBlock="10.7.1.0/24")
    world.apply(hot({"net": resource("Neutron::Net", name="lan"), "subnet": subnet}))
    assert not world.behind_its_back.search("port", device_id=router["id"])


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_heat_and_stackview_make_the_same_vpc(real, real_services):
    # Heat's attachment fails if there is a route table, since it cannot see that table's id.
    template = vpc_stack(attachment=None, binding=None)
    with pytest.raises(AssertionError, match="not implemented"):
        HeatStack(real_services, hot({"vpc": ec2("VPC", Tags=[{"Key": "a", "Value": "b"}])}))
    stack = HeatStack(real_services, template)
    try:
        stack.wait_for("CREATE_COMPLETE")
        theirs = topology(real.behind_its_back, stack.ids()), stack.outputs()
    finally:
        stack.delete()
    plan = real.preview(template)
    assert plan.fit.verdict == "fits", plan.fit
    outputs = real.complete(plan).outputs
    assert (topology(real.behind_its_back, real.ids()), outputs) == theirs

    apply_and_check(real, vpc_stack())
    found = topology(real.behind_its_back, real.ids())
    assert found["gateways"] == {"vpc": False, "table": True}
    assert found["ports"]["front", "public"] == ("10.7.1.20", ["group"], 1)
