"""Every cloud type is created, changed, rolled back, repaired and deleted."""

import pytest
from bench import actions, change_of, probe, ref
from sample_stacks import KEY, SSH, STACKS, WEB, cloud_object, count_by_kind, stack

from stackview.engine import InvalidInput

DOWN, MOVED = ("downtime",), ("address-change",)
PINNED = {"hw:cpu_policy": "dedicated"}

# The stack, the resource, its new properties, their effects, and fields of its object afterwards.
UPDATES = [
    ("routing", "router", {"name": "r", "tags": ["a"]}, (), {"name": "r", "tags": ["a"]}),
    (
        *("routing", "router", {"external_gateway_info": None}, DOWN + MOVED),
        {"external_gateway_info": None},
    ),
    ("routing", "physical", {"segmentation_id": "8"}, DOWN, {"provider:segmentation_id": "8"}),
    ("access", "group", {"description": "d", "rules": [{"direction": "egress"}]}, (), {}),
    ("access", "bound", {"port_id": None}, DOWN, {"port_id": None}),
    ("access", "port", {"fixed_ips": [{"ip_address": "10.0.0.51"}]}, MOVED, {}),
    ("access", "association", {"fixed_ip_address": "10.0.0.2"}, DOWN, {}),
    ("compute", "flavor", {"extra_specs": PINNED}, (), {"extra_specs": PINNED}),
    (
        *("compute", "rack", {"hosts": ["cn-2"], "availability_zone": "b", "metadata": {"n": 1}}),
        *((), {"hosts": ["cn-2"], "metadata": {"n": "1", "availability_zone": "b"}}),
    ),
    # The server gives up its floating IP too.
    ("compute", "server", {"networks": [{"subnet": "private-subnet"}]}, DOWN + MOVED, {}),
    ("balancing", "balancer", {"admin_state_up": False}, DOWN, {"admin_state_up": False}),
    ("balancing", "listener", {"connection_limit": 9}, (), {"connection_limit": 9}),
    ("balancing", "pool", {"lb_algorithm": "SOURCE_IP"}, (), {"lb_algorithm": "SOURCE_IP"}),
    ("balancing", "member", {"weight": 5}, (), {"weight": 5}),
    ("balancing", "monitor", {"delay": 9}, (), {"delay": 9}),
    ("identity", "project", {"name": "store", "enabled": False}, DOWN, {"name": "store"}),
    ("identity", "role", {"name": "viewer"}, (), {"name": "viewer"}),
    ("identity", "team", {"roles": None}, (), {"roles": []}),
    ("identity", "user", {"groups": [], "password": "another"}, (), {"groups": []}),
    ("identity", "files", {"X-Container-Read": None, "X-Container-Meta": {"a": "b"}}, (), {}),
    ("ec2", "group", {"SecurityGroupIngress": [WEB | {"ToPort": "81"}]}, (), {}),
    ("ec2", "instance", {"InstanceType": "m1.small", "Tags": None}, ("reboot",), {"metadata": {}}),
    ("attaching", "attachment", {"mountpoint": "/dev/vdx"}, DOWN, {}),
]
# The stack, the resource, its new properties, and their effects.
REPLACEMENTS = [
    ("routing", "router", {"ha": True}, DOWN + MOVED),
    ("routing", "net", {"availability_zone_hints": ["nova"]}, ()),
    ("routing", "route", {"nexthop": "10.1.0.8"}, DOWN),
    ("routing", "edge", {"distributed": True}, DOWN + MOVED),
    ("routing", "physical", {"tenant_id": "t", "segmentation_id": "8"}, ()),
    ("access", "rule", {"description": "the same rule"}, DOWN),
    ("access", "rule", {"protocol": "icmp"}, ()),
    ("access", "port", {"mac_address": "fa:16:3e:00:00:01"}, DOWN),
    ("access", "other", {"mac_address": "fa:16:3e:00:00:01"}, MOVED),
    ("access", "bound", {"floating_subnet": "public-subnet"}, DOWN + MOVED),
    ("access", "floating", {"floating_ip_address": "203.0.113.99"}, MOVED),
    ("compute", "key", {"public_key": KEY + "2"}, DOWN),
    ("compute", "flavor", {"ram": 2048}, DOWN),
    ("compute", "server", {"user_data": "new"}, ("data-loss", *DOWN, *MOVED)),
    ("balancing", "balancer", {"provider": "ovn"}, MOVED),
    ("balancing", "listener", {"protocol_port": 81}, DOWN),
    ("balancing", "pool", {"protocol": "HTTP"}, DOWN),
    ("balancing", "member", {"monitor_port": 81}, DOWN),
    ("balancing", "monitor", {"type": "HTTP"}, DOWN),
    ("identity", "project", {"parent": "local"}, DOWN),
    ("identity", "role", {"domain": "default"}, DOWN),
    ("identity", "files", {"name": "others"}, ()),
    ("attaching", "server", {"user_data": "new"}, ("data-loss", *MOVED)),
]
# These are deleted to make way for their successors, so a rollback gives them new ids.
REMADE = ("rule", "member", "monitor")


def named(cases):
    return [pytest.param(*case, id=f"{case[0]}-{case[1]}-{next(iter(case[2]))}") for case in cases]


def assert_matches(bench, template):
    assert actions(bench.preview(template, refresh=True)) == {}


def roll_back(bench, family, changed):
    before, ids = count_by_kind(bench), bench.ids()
    changed["resources"]["last"] = probe(fail=True, _depends_on=list(STACKS[family]))
    failed = bench.run(bench.preview(changed), rollback=True)
    assert (failed.failure.resource, bench.engine.show("s").status) == ("last", "ROLLBACK_COMPLETE")
    assert count_by_kind(bench) == before
    assert {path for path, id in bench.ids().items() if ids[path] != id} <= {*REMADE}
    assert_matches(bench, stack(family))


@pytest.mark.parametrize("family", STACKS)
def test_a_stack_plans_nothing_once_made_and_leaves_nothing_once_deleted(built, family):
    with built(family) as bench:
        assert bench.objects() > built.empty
        assert actions(bench.preview(stack(family))) == {}
        assert bench.run_check().succeeded
        bench.delete()
        assert bench.objects() == built.empty
        assert bench.behind_its_back.zones() == ["nova"]


@pytest.mark.parametrize(("family", "path", "properties", "effects", "fields"), named(UPDATES))
def test_an_update_in_place(built, family, path, properties, effects, fields):
    with built(family) as bench:
        ids, template = bench.ids(), stack(family, **{path: properties})
        plan = bench.preview(template)
        assert (change_of(plan, path).action, change_of(plan, path).effects) == ("update", effects)
        bench.complete(plan)
        assert bench.ids() == ids
        assert not fields or fields.items() <= cloud_object(bench, path).items()
        assert_matches(bench, template)


@pytest.mark.parametrize(("family", "path", "properties", "effects"), named(REPLACEMENTS))
def test_a_replacement_is_rolled_back_and_then_made(built, family, path, properties, effects):
    with built(family) as bench:
        before = count_by_kind(bench)
        roll_back(bench, family, stack(family, **{path: properties}))
        template = stack(family, **{path: properties})
        plan = bench.preview(template)
        assert (change_of(plan, path).action, change_of(plan, path).effects) == ("replace", effects)
        bench.complete(plan)
        assert count_by_kind(bench) == before
        assert_matches(bench, template)


@pytest.mark.parametrize(
    ("family", "path", "properties", "why"),
    named(
        [
            ("routing", "physical", {"tenant_id": "t"}, "needs its segment"),
            ("routing", "router", {"availability_zone_hints": ["a"]}, "cannot change the avail"),
            ("routing", "route", {"nexthop": "there"}, "expected an IP address"),
            ("access", "floating", {"dns_name": "www"}, "cannot change the dns_name"),
            ("access", "group", {"rules": [SSH | {"protocol": "gre"}]}, "protocol that has ports"),
            ("access", "rule", {"remote_ip_prefix": "::/0"}, "not an IPv4 range"),
            ("compute", "key", {"name": "default"}, "already has a key pair of this name"),
            ("compute", "flavor", {"name": "m1.small"}, "already has a flavor of this name"),
            ("compute", "rack", {"hosts": ["cn-9"]}, "has no host 'cn-9'"),
            ("balancing", "listener", {"protocol": "HTTP"}, "needs its port"),
            ("balancing", "monitor", {"url_path": "/"}, "only for an HTTP or HTTPS monitor"),
            ("identity", "role", {"name": "admin"}, "already has a role of this name"),
            ("identity", "files", {"X-Account-Meta": {"a b": 1}}, "an HTTP header's name"),
            ("ec2", "volume", {"Size": 2}, "'Size' cannot be changed"),
            ("ec2", "group", {"SecurityGroupIngress": [WEB | {"ToPort": "x"}]}, "must be a number"),
        ]
    ),
)
def test_what_cannot_work_is_refused_at_preview(built, family, path, properties, why):
    with built(family) as bench, pytest.raises(InvalidInput, match=why):
        bench.preview(stack(family, **{path: properties}))


@pytest.mark.parametrize(
    ("family", "path", "name"),
    [("routing", "gateway", "network"), ("access", "floating", "floating_network")],
)
def test_an_internal_network_does_not_do_for_an_external_one(built, family, path, name):
    with built(family) as bench:
        fit = bench.preview(stack(family, **{path: {name: "private"}})).fit
    assert fit.verdict == "no-fit" and fit.reasons[0].startswith(f"{path}: network 'private'")
    assert "is not an external network" in fit.reasons[0]


def tamper_routing(cloud, ids):
    route = {"destination": "10.9.0.0/16", "nexthop": "10.1.0.9"}
    cloud.act("router", ids["router"], "remove_extraroutes", {"routes": [route]})
    cloud.act("router", ids["router"], "remove_router_interface", {"subnet_id": ids["subnet"]})
    for router in ("router", "edge"):
        cloud.update("router", ids[router], {"external_gateway_info": {}})
    cloud.update("network", ids["physical"], {"provider:segmentation_id": 9})
    return {"router", "interface", "route", "gateway", "physical"}


def tamper_access(cloud, ids):
    for rule in cloud.read("security_group", ids["group"])["security_group_rules"]:
        cloud.delete("security_group_rule", rule["id"])
    for path in ("bound", "floating"):
        cloud.update("floatingip", ids[path], {"port_id": None})
    return {"group", "rule", "bound", "association"}


def tamper_compute(cloud, ids):
    cloud.delete("keypair", ids["key"])
    cloud.update("flavor", ids["flavor"], {"extra_specs": {"a": "b"}})
    cloud.act("aggregate", ids["rack"], "remove_host", {"host": "cn-1"})
    cloud.update("floatingip", ids["floating"], {"port_id": None})
    return {"key", "flavor", "rack", "server"}


def tamper_balancing(cloud, ids):
    cloud.update("loadbalancer", ids["balancer"], {"admin_state_up": False})
    cloud.update("listener", ids["listener"], {"connection_limit": 1})
    cloud.update("pool", ids["pool"], {"lb_algorithm": "SOURCE_IP"})
    cloud.delete("member", ids["member"])
    cloud.update("healthmonitor", ids["monitor"], {"provisioning_status": "ERROR"})
    return {*STACKS["balancing"]}


def tamper_identity(cloud, ids):
    cloud.update("project", ids["project"], {"enabled": False})
    cloud.update("role", ids["role"], {"name": "other"})
    cloud.act("group", ids["team"], "revoke", cloud.read("group", ids["team"])["roles"][0])
    cloud.act("user", ids["user"], "leave_group", {"group_id": ids["team"]})
    cloud.update("container", ids["files"], {"headers": {"X-Container-Read": ""}})
    return {*STACKS["identity"]}


def tamper_ec2(cloud, ids):
    rules = cloud.read("security_group", ids["group"])["security_group_rules"]
    cloud.delete("security_group_rule", rules[0]["id"])
    cloud.update("server", ids["instance"], {"metadata": {}})
    cloud.act("server", ids["instance"], "detach_volume", {"volume_id": ids["volume"]})
    cloud.delete("floatingip", ids["address"])
    return {"group", "instance", "attachment", "address", "association"}


@pytest.mark.parametrize("family", sorted(STACKS.keys() - {"attaching"}))
def test_drift_is_found_and_repaired(built, family):
    with built(family) as bench:
        before = count_by_kind(bench)
        touched = globals()[f"tamper_{family}"](bench.behind_its_back, bench.ids())
        assert not bench.run_check().succeeded
        plan = bench.preview(stack(family), refresh=True)
        assert {c.resource for c in plan.changes if c.action != "keep" and c.certain} == touched
        bench.complete(plan)
        assert bench.run_check().succeeded
        assert count_by_kind(bench) == before


def test_a_floating_ip_follows_an_association_to_another_port(built):
    with built("access") as bench:
        bench.apply(stack("access", bound={"port_id": None}))
        moved = stack(
            "access", bound={"port_id": ref("other")}, association={"port_id": ref("port")}
        )
        bench.apply(moved)
        assert cloud_object(bench, "floating")["fixed_ip_address"] == "10.0.0.50"
        assert cloud_object(bench, "bound")["port_id"] == bench.ids()["other"]
