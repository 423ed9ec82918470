"""Behaviour specific to single resource types, such as floating IPs, routes and security groups."""

import json
from pathlib import Path

import pytest
from bench import actions, attr, change_of, hot, probe, ref, resource, server
from cryptography.hazmat.primitives import serialization
from sample_stacks import SSH, STACKS, cloud_object, count_by_kind, stack

from stackview.engine import InvalidInput


def outputs(bench):
    return bench.engine.show("s", reveal=True).outputs


def values(**named):
    return {name: {"value": value} for name, value in named.items()}


def warnings(plan):
    return " ".join(problem.message for problem in plan.warnings)


def obstacle(bench, template, path):
    """Assert that a template does not fit because of one resource, and return the cause."""
    fit = bench.preview(template).fit
    [reason] = fit.reason_parts
    assert (fit.verdict, reason.paths) == ("no-fit", (path,))
    return reason.cause


def reachable(**router):
    """Return a template of a port with a floating IP, behind a router with these properties.

    Nothing makes the association explicitly depend on the router's interface.
    """
    routing = stack("routing", router=router)["resources"]
    return hot(
        {name: routing[name] for name in ("net", "subnet", "router", "interface")}
        | {
            "port": resource("Neutron::Port", network=ref("net")),
            "floating": resource("Neutron::FloatingIP", floating_network="public"),
            "association": resource(
                "Neutron::FloatingIPAssociation", floatingip_id=ref("floating"), port_id=ref("port")
            ),
        }
    )


def test_a_floating_ip_needs_a_router(bench, impatient):
    template = reachable()
    del template["resources"]["interface"]
    assert "needs a router" in obstacle(bench, template, "association")
    template = reachable(external_gateway_info=None)
    assert "needs a router with a gateway" in obstacle(bench, template, "association")
    bench.apply(hot({"router": template["resources"]["router"]}))
    failure = bench.force(bench.preview(template), "is not reachable from subnet")
    assert failure.resource == "association"
    assert "is not reachable from subnet" in failure.reason


def test_a_floating_ip_waits_for_a_late_interface_and_outlives_its_router(bench):
    def template(**router):
        made = reachable(**router)
        made["resources"]["slow"] = probe(wait_secs=0.2)
        made["resources"]["interface"]["depends_on"] = "slow"
        return made

    empty = bench.objects()
    bench.apply(template())
    address = cloud_object(bench, "floating")["floating_ip_address"]
    bench.apply(template(ha=True))
    floating = cloud_object(bench, "floating")
    assert floating["floating_ip_address"] == address
    assert (floating["router_id"], floating["port_id"]) == tuple(
        bench.ids()[path] for path in ("router", "port")
    )
    bench.delete()
    assert bench.objects() == empty


def test_a_floating_ip_goes_through_an_assumed_router(bench):
    empty, template = bench.objects(), reachable()
    template["resources"]["interface"]["properties"]["router"] = "theirs"
    bench.apply(template, rehearse=True)
    assert cloud_object(bench, "floating")["status"] == "ACTIVE"
    bench.delete()
    assert bench.objects() == empty


def subnet(**more):
    return resource("Neutron::Subnet", network="private", **{"cidr": "10.1.0.0/24", **more})


def port(network="private", **wish):
    return resource("Neutron::Port", network=network, fixed_ips=[wish])


WHOLE_RANGE = [{"start": "10.1.0.1", "end": "10.1.0.254"}]


@pytest.mark.parametrize(
    ("made", "why"),
    [
        (subnet(cidr="fd00::/64"), "is not an IPv4 range"),
        (subnet(allocation_pools=WHOLE_RANGE), "holds the gateway 10.1.0.1"),
        (port(""), "the network's name is empty"),
        (server(networks=[{"network": ""}]), "it names no network, subnet or port"),
    ],
)
def test_an_address_that_cannot_be_had_is_refused(bench, made, why):
    with pytest.raises(InvalidInput, match=why):
        bench.preview(hot({"made": made}))


def test_an_address_that_the_cloud_would_refuse_does_not_fit(bench):
    outside = server(networks=[{"subnet": "private-subnet", "fixed_ip": "10.5.0.1"}])
    for made, why in (
        (subnet(cidr="10.0.0.0/16"), "10.0.0.0/16 overlaps subnet 'private-subnet'"),
        (port(ip_address="10.5.0.1"), "10.5.0.1 is not within network 'private'"),
        (port("public", subnet="private-subnet"), "is not on network 'public'"),
        (outside, "10.5.0.1 is not an address of subnet 'private-subnet'"),
    ):
        assert why in obstacle(bench, hot({"made": made}), "made")
    link = resource("Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet"))
    made = {"subnet": subnet(gateway_ip=None), "router": resource("Neutron::Router"), "link": link}
    assert "needs a gateway address to join a router" in obstacle(bench, hot(made), "link")


def test_a_null_gateway_is_no_gateway(bench):
    made = subnet(gateway_ip=None, allocation_pools=WHOLE_RANGE)
    bench.apply(hot({"subnet": made, "port": port(ip_address="10.1.0.1")}))
    assert cloud_object(bench, "subnet")["gateway_ip"] is None


def test_two_resources_cannot_have_one_address(bench):
    plan = bench.preview(hot({name: port(ip_address="10.0.0.9") for name in "ab"}))
    assert plan.refusals == ("a and b cannot both have the address 10.0.0.9 on network private",)


def test_a_floating_ip_is_never_taken_from_somebody_else(built, impatient):
    with built("access") as bench:
        theirs = cloud_object(bench, "bound")
        thief = {
            "port": resource("Neutron::Port", network="private"),
            "take": resource(
                "Neutron::FloatingIPAssociation", floatingip_id=theirs["id"], port_id=ref("port")
            ),
        }
        failure = bench.force(bench.preview(hot(thief), name="t"), "bound of stack 's'")
        assert "is bound to another port" in failure.reason
        bench.delete("t")
        assert cloud_object(bench, "bound") == theirs


def test_a_route_that_was_there_before_stays(built):
    with built("routing") as bench:
        route = stack("routing", route={"router_id": bench.ids()["router"]})["resources"]["route"]
        failure = bench.force(bench.preview(hot({"route": route}), name="t"), "already has this")
        assert "already has this route" in failure.reason
        bench.delete("t")
        assert bench.run_check().succeeded


def test_a_group_keeps_the_rules_that_it_did_not_make(built):
    def rules():
        listed = cloud_object(bench, "group")["security_group_rules"]
        return sorted((r["direction"], r["protocol"] or "", r["remote_group_id"]) for r in listed)

    with built("access") as bench:
        udp, id = ("ingress", "udp", None), bench.ids()["group"]
        inner = SSH | {"remote_mode": "remote_group_id"}
        bench.apply(stack("access", group={"rules": [inner, {"direction": "egress"}]}))
        assert rules() == [("egress", "", None), ("ingress", "tcp", id), udp]
        bench.apply(stack("access", group={"rules": None}))
        assert rules() == [("egress", "", None), ("egress", "", None), udp]


def test_a_deletion_that_will_be_blocked_does_not_fit(built):
    with built("routing") as bench:
        assert bench.engine.preview_delete("s").fit.verdict == "fits"
        port = resource("Neutron::Port", network=bench.ids()["net"])
        bench.apply(hot({"port": port}), name="t")
        plan = bench.engine.preview_delete("s")
        assert (
            bench.force(plan, f"({bench.ids('t')['port']}, port of stack 't')").resource == "subnet"
        )


def test_a_subnet_replaced_under_a_port_that_stays_takes_the_port_along(bench):
    def template(cidr, **port):
        subnet = resource("Neutron::Subnet", network=ref("net"), cidr=cidr)
        port = resource("Neutron::Port", network=ref("net"), **port)
        return hot({"net": resource("Neutron::Net"), "subnet": subnet, "port": port})

    bench.apply(template("10.1.0.0/24"))
    plan = bench.preview(template("10.2.0.0/24"))
    assert (plan.fit.verdict, change_of(plan, "port").effects) == ("fits", ("address-change",))
    moved = bench.preview(template("10.2.0.0/24", fixed_ips=[{"subnet": ref("subnet")}]))
    assert moved.fit.verdict == "fits" and not moved.warnings


def test_a_generated_private_key_is_a_secret_that_fits_its_public_key(bench):
    key = resource("Nova::KeyPair", name="k", save_private_key=True)
    shown = values(name=ref("key"), a=attr("key", "public_key"), b=attr("key", "private_key"))
    assert bench.apply(hot({"key": key}, outputs=shown)).outputs["b"] == "******"
    name, public, private = outputs(bench).values()
    derived = serialization.load_pem_private_key(private.encode(), None).public_key()
    assert (name, derived) == ("k", serialization.load_ssh_public_key(public.encode()))
    assert "PRIVATE" not in repr([bench.engine.describe("s", "key"), bench.engine.events("s")])
    assert change_of(bench.engine.preview_delete("s"), "key").effects == ("data-loss",)


def test_a_name_taken_after_the_preview_fails_and_is_left_alone(bench):
    plan = bench.preview(hot({"files": resource("Swift::Container", name="files")}))
    theirs = bench.behind_its_back.create("container", {"name": "files"}, "theirs")
    assert "already has a container" in bench.run(plan).failure.reason
    bench.delete()
    assert bench.objects("container") == {("container", theirs["id"])}


@pytest.mark.parametrize("flavor", [ref("flavor"), "big"])
@pytest.mark.parametrize(("vcpus", "verdict"), [(16, "fits"), (17, "no-fit")])
def test_a_flavor_of_the_same_plan_gives_a_real_fit(bench, flavor, vcpus, verdict):
    pinned = {"hw:cpu_policy": "dedicated"}
    big = resource("Nova::Flavor", name="big", vcpus=vcpus, ram=512, extra_specs=pinned)
    plan = bench.preview(hot({"flavor": big, "vm": server(flavor=flavor, _depends_on="flavor")}))
    assert plan.fit.verdict == verdict


def test_an_aggregate_cannot_lose_its_zone(bench):
    bench.apply(hot({"rack": resource("Nova::HostAggregate", name="r", availability_zone="edge")}))
    with pytest.raises(InvalidInput, match="cannot take an aggregate's zone away"):
        bench.preview(hot({"rack": resource("Nova::HostAggregate", name="r")}))


def test_an_aggregate_gives_its_hosts_a_zone_that_outlasts_a_reload(bench):
    rack = resource("Nova::HostAggregate", name="r", availability_zone="edge", hosts=["cn-3"])
    vm = server(availability_zone="edge", _depends_on="rack")
    plan = bench.preview(hot({"rack": rack, "vm": vm}))
    assert plan.fit.verdict == "fits"
    bench.complete(plan)
    assert cloud_object(bench, "vm")["host"] == "cn-3"
    bench.cloud(policy="pack")
    assert bench.behind_its_back.zones() == ["edge", "nova"]


def test_a_private_flavor_is_for_its_tenants_or_else_its_maker(bench):
    def tenants(listed):
        flavor = resource("Nova::Flavor", vcpus=1, ram=1, is_public=False, tenants=listed)
        bench.apply(hot({"project": resource("Keystone::Project"), "flavor": flavor}))
        return cloud_object(bench, "flavor")["tenants"]

    assert tenants([]) == ["local"]
    assert tenants([ref("project")]) == [bench.ids()["project"]]
    assert tenants([]) == ["local"]


def test_a_server_lists_its_floating_address(bench):
    vm = server(networks=[{"subnet": "private-subnet", "floating_ip": ref("floating")}])
    floating = resource("Neutron::FloatingIP", floating_network="public")
    shown = values(all=attr("vm", "networks", "private"))
    made = bench.apply(hot({"floating": floating, "vm": vm}, outputs=shown))
    assert made.outputs == {"all": ["10.0.0.2", "203.0.113.2"]}


def test_a_server_on_a_volume_is_rebuilt_and_takes_its_volume_along(bench):
    def template(user_data):
        disk = {"image": "cirros", "volume_size": 2, "delete_on_termination": True}
        more = {"user_data": user_data, "user_data_update_policy": "REBUILD"}
        vm = resource("Nova::Server", flavor="m1.tiny", block_device_mapping_v2=[disk], **more)
        return hot({"vm": vm})

    bench.apply(template("one"))
    plan = bench.preview(template("two"))
    assert change_of(plan, "vm").effects == ("data-loss", "reboot")
    bench.complete(plan)
    assert (cloud_object(bench, "vm")["image"], count_by_kind(bench)["volume"]) == ("", 1)
    bench.delete()
    assert not bench.objects("volume")


def test_an_image_too_large_for_the_flavor_is_refused(bench):
    bench.cloud(images={"cirros": {"min_ram": 4096}})
    why = obstacle(bench, hot({"vm": server()}), "vm")
    assert "needs 4096 MiB of memory, and the flavor has 2048" in why


def test_an_instance_has_the_attributes_of_ec2_and_follows_its_subnet(bench):
    def template(**more):
        resources = {name: STACKS["routing"][name] for name in ("net", "subnet")}
        vm = resource("AWS::EC2::Instance", ImageId="cirros", InstanceType="m1.tiny", **more)
        shown = values(ip=attr("vm", "PublicIp"), zone=attr("vm", "AvailabilityZone"))
        return hot(resources | {"vm": vm}, outputs=shown)

    assert bench.apply(template()).outputs == {"ip": "10.0.0.2", "zone": "nova"}
    id = bench.ids()["vm"]
    assert bench.apply(template(SubnetId=ref("subnet"))).outputs["ip"] == "10.1.0.2"
    assert bench.ids()["vm"] == id


def test_an_elastic_ip_is_referred_to_by_its_address(bench):
    address = resource("AWS::EC2::EIP", InstanceId=ref("vm"))
    shown = values(ref=ref("address"), id=attr("address", "AllocationId"))
    made = bench.apply(hot({"vm": server(), "address": address}, outputs=shown))
    assert made.outputs == {"ref": "203.0.113.2", "id": bench.ids()["address"]}
    assert cloud_object(bench, "address")["fixed_ip_address"] == "10.0.0.2"


def test_a_busy_load_balancer_takes_one_change_at_a_time(bench, impatient):
    bench.cloud(latency=0.03)
    empty, template = bench.objects(), stack("balancing")
    for n in range(3):
        member = stack("balancing", member={"protocol_port": 81 + n})["resources"]["member"]
        template["resources"][f"member{n}"] = member
    bench.apply(template)
    assert len(cloud_object(bench, "pool")["members"]) == 4
    bench.delete()
    assert bench.objects() == empty


def test_a_pool_is_not_deleted_under_a_member_that_is_somebody_elses(bench):
    bench.apply(stack("balancing"))
    theirs = {"pool_id": bench.ids()["pool"], "address": "10.0.0.99", "protocol_port": 80}
    member = bench.behind_its_back.create("member", theirs, "theirs")
    failure = bench.force(bench.engine.preview_delete("s"), f"in use by member {member['id']}")
    assert failure.resource == "pool" and f"in use by member {member['id']}" in failure.reason


def test_a_cloud_file_does_not_drop_one_of_two_namesakes(bench):
    bench.cloud(keypairs=["deploy", "deploy"])
    with pytest.raises(InvalidInput, match=r"cloud.yaml:1: images: 'debian' is listed twice"):
        bench.cloud(images=[{"name": "debian", "id": "1"}, {"name": "debian", "id": "2"}])


def test_a_user_keeps_a_role_that_somebody_else_granted_and_no_password(built):
    with built("identity") as bench:
        theirs = {"role_id": bench.ids()["role"], "domain_id": "default"}
        bench.behind_its_back.act("user", bench.ids()["user"], "grant", theirs)
        bench.apply(stack("identity", user={"roles": None}))
        user = cloud_object(bench, "user")
        assert (user["roles"], "password" in user) == ([theirs], False)


def test_a_container_with_objects_goes_only_when_purged(built):
    with built("identity") as bench:
        bench.behind_its_back.update("container", bench.ids()["files"], {"count": 3})
        bench.apply(stack("identity", files={"PurgeOnDelete": True}))
        assert change_of(bench.engine.preview_delete("s"), "files").effects == ("data-loss",)
        bench.delete()
        assert not bench.objects("container")
    with built("identity") as bench:
        bench.behind_its_back.update("container", bench.ids()["files"], {"count": 3})
        failure = bench.force(bench.engine.preview_delete("s"), "holds 3 objects")
        assert "holds 3 objects" in failure.reason


@pytest.mark.parametrize(
    ("family", "quota", "used"),
    [
        ("routing", "routers", 2),
        ("access", "floating_ips", 2),
        ("access", "security_groups", 2),
        ("access", "security_group_rules", 4),
        ("compute", "key_pairs", 2),
        ("compute", "server_groups", 1),
        ("balancing", "load_balancers", 1),
    ],
)
def test_the_preview_and_the_cloud_agree_on_a_quota(bench, built, family, quota, used):
    for limit, verdict in ((used - 1, "no-fit"), (used, "fits")):
        bench.cloud(quotas={quota: limit})
        assert bench.preview(stack(family)).fit.verdict == verdict
    with built(family) as made:
        made.cloud(quotas={quota: used})
        assert made.behind_its_back.quotas()[quota].used == used


def test_a_rehearsal_assumes_what_is_named_and_leaves_nothing(bench):
    named = {
        "vm": server(availability_zone="far", networks=[{"port": "p", "floating_ip": "f"}]),
        "disk": resource("Cinder::Volume", size=1, availability_zone="far"),
        "attachment": resource(
            "Cinder::VolumeAttachment", instance_uuid="i", volume_id=ref("disk")
        ),
        "subnet": resource("Neutron::Subnet", network="n", subnetpool="sp"),
        "interface": resource("Neutron::RouterInterface", router="r", subnet=ref("subnet")),
        "router": resource("Neutron::Router", external_gateway_info={"network": "ext"}),
        "inward": resource("Neutron::RouterInterface", router=ref("router"), subnet="s"),
        "route": resource("Neutron::ExtraRoute", router_id="r", destination="::/0", nexthop="::1"),
        "rule": resource("Neutron::SecurityGroupRule", security_group="g", remote_group="h"),
        "floating": resource("Neutron::FloatingIP", floating_network="ext", port_id="q"),
        "address": resource("AWS::EC2::EIPAssociation", EIP="192.0.2.1", InstanceId="i"),
        "balancer": resource("Octavia::LoadBalancer", vip_subnet="s", flavor="f"),
        "pool": resource("Octavia::Pool", listener="l", protocol="TCP", lb_algorithm="SOURCE_IP"),
        "member": resource("Octavia::PoolMember", pool="p", address="10.0.0.9", protocol_port=1),
        "rack": resource("Nova::HostAggregate", name="r", availability_zone="z", hosts=["h"]),
        "user": resource(
            "Keystone::User", domain="d", groups=["g"], roles=[{"role": "r", "project": "p"}]
        ),
    }
    empty = bench.objects()
    plan = bench.preview(hot(named), rehearse=True)
    assert plan.fit.verdict == "unknown"
    for assumed in ("zone 'far'", "floating IP 'f'", "host 'h'", "router 'r'", "domain 'd'"):
        assert f"assuming that the {assumed} exists" in warnings(plan)
    bench.complete(plan)
    assert actions(bench.preview(hot(named), rehearse=True, refresh=True)) == {}
    bench.delete()
    assert bench.objects() == empty


def test_the_manuals_cloud_file_loads(bench):
    bench.engine.load_cloud(Path(__file__).parents[3] / "samples/reference/cloud.yaml")
    vm = server(image="debian", flavor="small", availability_zone="east", name="shop-db-1")
    assert "the disk is full" in bench.run(bench.preview(hot({"vm": vm}))).failure.reason


def test_an_attachment_that_heat_made_can_move_to_another_server(bench):
    def attached_to(name):
        link = resource("Cinder::VolumeAttachment", instance_uuid=ref(name), volume_id=ref("disk"))
        disk = resource("Cinder::Volume", size=1)
        return hot({"old": server(), "new": server(), "disk": disk, "link": link})

    bench.apply(attached_to("old"))
    file = bench.folder / "s.json"
    bench.engine.abandon("s", file)
    document = json.loads(file.read_text())
    document["resources"]["link"]["resource_data"] = {}
    file.write_text(json.dumps(document))
    bench.complete(bench.engine.preview_adopt("s", file))

    bench.apply(attached_to("new"))
    (attachment,) = bench.behind_its_back.read("volume", bench.ids()["disk"])["attachments"]
    assert attachment["server_id"] == bench.ids()["new"]


def test_a_delete_that_was_refused_keeps_a_new_copy_the_next_time(bench):
    bench.cloud(faults=[{"call": "delete", "kind": "volume", "times": 1}])
    bench.apply(hot({"disk": resource("Cinder::Volume", size=1, _deletion_policy="Snapshot")}))
    cloud = bench.behind_its_back
    assert not bench.run(bench.engine.preview_delete("s")).succeeded
    cloud.act("volume", bench.ids()["disk"], "extend", {"size": 2})
    bench.complete(bench.engine.preview_retry("s"))
    assert [backup["size"] for backup in cloud.search("backup")] == [1, 2]
