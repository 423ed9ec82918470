"""Steps that would race are put in order, in any group or nested template."""

from itertools import groupby

import pytest
from bench import actions, attr, change_of, eventually, group, hot, probe, ref, resource, server

NETWORK = {
    "net": resource("Neutron::Net"),
    "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
}
AUTOMATIC = resource("Neutron::Port", network=ref("net"))


def fixed(address="10.9.0.2", **more):
    return resource(
        "Neutron::Port", network=ref("net"), fixed_ips=[{"ip_address": address}], **more
    )


def history(bench, action):
    """Return the path and the state of each event of this action, in order."""
    events = (e for e in bench.engine.events("s") if e.resource and e.status.startswith(action))
    return [(event.resource, event.status.removeprefix(f"{action}_")) for event in events]


def ends_before(events, first, second):
    return events.index((first, "COMPLETE")) < events.index((second, "IN_PROGRESS"))


@pytest.mark.parametrize("member", [AUTOMATIC, server(networks=[{"network": ref("net")}])])
def test_a_subnet_comes_first_then_fixed_addresses_and_it_goes_last(bench, member):
    slow = {"slow": resource("Cinder::Volume", size=1), "vip": fixed(_depends_on="slow")}
    bench.apply(hot({"many": group(2, member), **NETWORK, **slow}))
    events = history(bench, "CREATE")
    assert ends_before(events, "subnet", "vip") and ends_before(events, "vip", "many/0")
    bench.apply(hot())
    assert ends_before(history(bench, "DELETE"), "many/1", "subnet")


def test_a_network_is_replaced_under_a_nested_template_s_ports(bench):
    port = resource("Neutron::Port", network={"get_param": "net"})
    bench.write("ports.yaml", hot({"port": port}, parameters={"net": {"type": "string"}}))

    def template(version):
        net = resource("Neutron::Net", value_specs={}, tenant_id=f"project{version}")
        return hot({**NETWORK, "net": net, "inner": resource("ports.yaml", net=ref("net"))})

    bench.apply(template(1))
    plan = bench.preview(template(2))
    assert actions(plan)["subnet"] == "replace"
    bench.complete(plan)
    assert ends_before(history(bench, "DELETE"), "inner/port", "subnet")


def test_a_fixed_address_that_depends_on_an_automatic_one_still_gets_its_turn(bench):
    late = fixed("10.9.0.9", _depends_on="first")
    bench.apply(
        hot({**NETWORK, "first": AUTOMATIC, "last": AUTOMATIC, "late": late, "vip": fixed()})
    )
    events = history(bench, "CREATE")
    assert ends_before(events, "vip", "first") and ends_before(events, "late", "last")


def test_no_server_is_held_back_behind_a_signal_that_it_may_have_to_send(bench):
    waiting = {
        "wait": resource("Heat::Delay", min_wait=0),
        "vip": fixed("10.9.0.9", _depends_on="wait"),
    }
    hooked = {"resource_registry": {"resources": {"wait": {"hooks": "pre-create"}}}}
    template = hot({**NETWORK, "sender": AUTOMATIC, **waiting})
    operation = bench.engine.apply(bench.preview(template, environment=hooked))
    eventually(lambda: ("sender", "COMPLETE") in history(bench, "CREATE"))
    bench.engine.clear_hook("s", "wait")
    assert operation.wait(60) and operation.succeeded


@pytest.mark.parametrize(
    ("policy", "in_turn"), [("anti-affinity", True), ("affinity", True), ("soft-affinity", False)]
)
def test_the_servers_of_a_strict_group_boot_one_at_a_time(bench, policy, in_turn):
    member = server(scheduler_hints={"group": ref("spread")})
    spread = resource("Nova::ServerGroup", policies=[policy])
    bench.apply(hot({"spread": spread, "one": member, "more": group(1, member)}))
    events = history(bench, "CREATE")
    assert (ends_before(events, "one", "more/0") or ends_before(events, "more/0", "one")) == in_turn


def test_a_failure_ahead_of_an_awaited_step_is_foreseen(bench):
    twins = {"a": fixed(), "b": fixed(), "vip": fixed("10.9.0.9", _depends_on=["a", "b"])}
    fit = bench.preview(hot({**NETWORK, **twins, "any": AUTOMATIC})).fit
    assert fit.verdict == "no-fit" and "10.9.0.2" in fit.reasons[0]


def test_a_group_s_ports_and_servers_move_to_the_replacement_of_their_subnet(bench):
    def template(cidr):
        port = resource("Neutron::Port", network=ref("net"), fixed_ips=[{"subnet": ref("subnet")}])
        subnet = resource("Neutron::Subnet", network=ref("net"), cidr=cidr)
        servers = group(2, server(networks=[{"subnet": ref("subnet")}]))
        return hot({**NETWORK, "subnet": subnet, "ports": group(2, port), "servers": servers})

    bench.apply(template("10.9.0.0/24"))
    assert bench.apply(template("10.8.0.0/24")).resources["ports/1"].summary.startswith("10.8.0.")


def test_a_floating_ip_leaves_a_port_only_once_that_has_its_new_address(bench):
    def template(address, target):
        ends = {"floatingip_id": ref("fip"), "port_id": ref(target)}
        resources = {
            "a": resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": address}]),
            "b": resource("Neutron::Port", network="private"),
            "fip": resource("Neutron::FloatingIP", floating_network="public"),
            "link": resource("Neutron::FloatingIPAssociation", **ends),
        }
        return hot(resources)

    bench.apply(template("10.0.0.50", "a"))
    bench.apply(template("10.0.0.60", "b"))
    assert ends_before(history(bench, "UPDATE"), "a", "link") and bench.run_check().succeeded


def test_a_group_grows_only_once_its_subnet_s_pool_has(bench):
    def template(size):
        pools = [{"start": "10.9.0.2", "end": f"10.9.0.{1 + size}"}]
        given = {"network": ref("net"), "cidr": "10.9.0.0/24", "allocation_pools": pools}
        subnet = resource("Neutron::Subnet", **given, enable_dhcp=False)
        return hot({"many": group(size, AUTOMATIC), **NETWORK, "subnet": subnet})

    bench.apply(template(1))
    assert bench.preview(template(2)).inputs.awaited_steps == {"many/1": ["subnet"]}
    bench.apply(template(2))


@pytest.mark.parametrize("name", ["subnet", "renamed"])
def test_a_new_port_avoids_a_subnet_that_the_update_deletes(bench, name):
    bench.apply(hot(NETWORK))
    subnet = resource("Neutron::Subnet", network=ref("net"), cidr="10.8.0.0/24")
    users = {"many": group(1, AUTOMATIC), "srv": server(networks=[{"network": ref("net")}])}
    template = hot({"net": NETWORK["net"], name: subnet, **users})
    plan = bench.preview(template)
    assert plan.fit.verdict == "fits"
    assert bench.complete(plan).resources["many/0"].summary.startswith("10.8.0.")
    assert actions(bench.preview(template, refresh=True)) == {}


def block(cidr, **more):
    return resource("Neutron::Subnet", network=ref("net"), cidr=cidr, **more)


def test_what_names_only_its_network_fills_the_subnets_that_stay(bench):
    net = resource("Neutron::Net", value_specs={"router:external": True})
    staying = {"net": net, "small": block("10.6.0.0/30"), "large": block("10.7.0.0/24")}
    bench.apply(hot({"net": net, "first": block("10.9.0.0/24")}))
    bench.apply(hot(staying | {"first": block("10.9.0.0/24")}))
    users = {
        "many": group(2, AUTOMATIC),
        "floating": resource("Neutron::FloatingIP", floating_network=ref("net")),
        "router": resource("Neutron::Router", external_gateway_info={"network": ref("net")}),
    }
    plan = bench.preview(hot(staying | users))
    assert plan.fit.verdict == "fits"
    stack = bench.complete(plan)
    taken = (stack.resources[path].summary for path in ("many/0", "many/1", "floating", "router"))
    assert sorted(address[:4] for address in taken) == ["10.6", "10.7", "10.7", "10.7"]


def test_a_port_that_names_a_small_subnet_goes_before_one_that_can_take_any(bench):
    subnets = {"net": NETWORK["net"], "small": block("10.8.0.0/30")}
    subnets["large"] = block("10.7.0.0/24", _depends_on="small")
    named = resource("Neutron::Port", network=ref("net"), fixed_ips=[{"subnet": ref("small")}])
    slow = resource("Cinder::Volume", size=1, _depends_on="large")
    users = {"any": AUTOMATIC, "slow": slow, "named": named | {"depends_on": "slow"}}
    assert bench.apply(hot(subnets | users)).resources["named"].summary == "10.8.0.2"


def test_where_the_cloud_chooses_among_segments_the_fit_is_unknown(bench):
    def on(segment, cidr):
        return block(cidr, value_specs={"segment_id": segment})

    staying = {"net": NETWORK["net"], "b": on("two", "10.8.0.0/24") | {"depends_on": "net"}}
    bench.apply(hot(staying | {"a": on("one", "10.9.0.0/24")}))
    fit = bench.preview(hot(staying | {"port": AUTOMATIC})).fit
    assert fit.verdict == "unknown"
    assert (
        "port: the cloud may put it on" in fit.reasons[-1] and "a of stack 's'" in fit.reasons[-1]
    )


def deferred(member, count=2):
    """Return resources that make a group whose size is known only in the apply."""
    size = resource("Cinder::Volume", size=count)
    return {"size": size, "many": group(attr("size", "size"), member)}


def test_the_members_of_a_deferred_strict_group_boot_one_at_a_time(bench):
    member = server(scheduler_hints={"group": ref("spread")})
    spread = resource("Nova::ServerGroup", policies=["anti-affinity"])
    plan = bench.preview(hot({"spread": spread, "one": member, **deferred(member)}))
    assert any(change.deferred for change in plan.changes)
    bench.complete(plan)
    events = history(bench, "CREATE")
    states = [state for path, state in events if path in ("one", "many/0", "many/1")]
    assert [state for state, _ in groupby(states)] == ["IN_PROGRESS", "COMPLETE"] * 3


def test_fixed_addresses_go_first_within_and_around_a_deferred_group(bench):
    inner = {
        "any": resource("Neutron::Port", network={"get_param": "net"}),
        "slow": resource("Cinder::Volume", size=1),
        "fixed": resource(
            "Neutron::Port",
            network={"get_param": "net"},
            fixed_ips=[{"ip_address": {"get_param": "address"}}],
            _depends_on="slow",
        ),
    }
    given = {name: {"type": "string"} for name in ("net", "address")}
    bench.write("pair.yaml", hot(inner, parameters=given))
    member = resource("pair.yaml", net=ref("net"), address="10.9.0.1%index%")
    pools = [{"start": "10.9.0.10", "end": "10.9.0.20"}]
    subnet = {"subnet": block("10.9.0.0/24", allocation_pools=pools)}
    outside = {"any": AUTOMATIC, "vip": fixed("10.9.0.12", _depends_on="size")}
    stack = bench.apply(hot(NETWORK | subnet | outside | deferred(member)))
    taken = [stack.resources[path].summary for path in ("many/0/fixed", "many/1/fixed", "vip")]
    assert taken == ["10.9.0.10", "10.9.0.11", "10.9.0.12"]


def test_nothing_waits_for_a_deferred_group_that_waits_for_a_signal(bench):
    given = {"net": {"type": "string"}}
    vip = fixed("10.9.0.9") | {"depends_on": "wait"}
    vip["properties"]["network"] = {"get_param": "net"}
    inner = {"wait": resource("Heat::Delay", min_wait=0), "vip": vip}
    bench.write("late.yaml", hot(inner, parameters=given))
    member = resource("late.yaml", net=ref("net"))
    plan = bench.preview(hot({**NETWORK, "sender": AUTOMATIC, **deferred(member, 1)}))
    assert "many" not in plan.inputs.awaited_steps.get("sender", ())
    bench.complete(plan)


def test_a_name_is_given_before_it_is_looked_up(bench):
    def named(name):
        return {"sg": resource("Neutron::SecurityGroup", name=name)}

    def user(name):
        return {"port": resource("Neutron::Port", network="private", security_groups=[name])}

    namesake = {"net": resource("Neutron::Net", name="private")}
    bench.force(bench.preview(hot(user("default") | namesake), name="t"), "are named 'private'")
    bench.delete("t")
    bench.apply(hot(named("web") | user("web")))
    assert ends_before(history(bench, "CREATE"), "sg", "port")
    plan = bench.preview(hot(named("web") | user("web") | {"twin": named("web")["sg"]}))
    [warning] = plan.warnings
    assert "twin will be a second security group named 'web'" in warning.message
    assert "a later change of port" in warning.message
    assert bench.engine.preview_delete("s").fit.verdict == "fits"
    bench.apply(hot())
    assert ends_before(history(bench, "DELETE"), "port", "sg")


def test_a_server_that_names_no_network_waits_for_those_that_the_plan_makes(bench):
    [warning] = bench.preview(hot({"web": server(), **NETWORK})).warnings
    assert "names no network, and there are several" in warning.message


def test_a_named_device_is_attached_before_the_others(bench):
    def link(volume, **more):
        ends = {"instance_uuid": ref("web"), "volume_id": ref(volume)}
        return resource("Cinder::VolumeAttachment", **ends, **more)

    volumes = {name: resource("Cinder::Volume", size=1) for name in "ab"}
    links = {"any": link("a"), "named": link("b", mountpoint="/dev/vdb")}
    plan = bench.preview(hot({"web": server(), **volumes, **links}))
    assert (plan.warnings, plan.inputs.awaited_steps) == ((), {"any": ["named"]})


def test_an_ipv6_address_is_handed_over_however_it_is_spelt(bench):
    def template(port, guest, **more):
        web = server(networks=[{"subnet": ref("subnet"), "fixed_ip": guest}], **more)
        subnet = block("fd00::/64", ip_version=6)
        return hot({**NETWORK, "subnet": subnet, "port": fixed(port), "web": web})

    bench.apply(template("fd00::0010", "FD00::11"))
    bench.apply(template("fd00::11", "fd00:0::10"))
    bench.apply(template("fd00::11", "FD00::10", user_data="new"))


@pytest.mark.parametrize("name", ["subnet", "renamed"])
def test_what_names_only_its_network_moves_off_a_subnet_that_goes(bench, name):
    users = {"ports": group(2, AUTOMATIC), "srv": server(networks=[{"network": ref("net")}])}
    outputs = {"srv": {"value": attr("srv", "first_address")}}
    first = bench.apply(hot({**NETWORK, **users}, outputs=outputs))
    subnet = resource("Neutron::Subnet", network=ref("net"), cidr="10.8.0.0/24")
    moved = {"net": NETWORK["net"], name: subnet, **users}

    late = probe(fail=True, _depends_on=["ports", "srv"])
    bench.run(bench.preview(hot(moved | {"late": late}, outputs=outputs)), rollback=True)
    back = bench.engine.show("s")
    assert (back.status, back.outputs) == ("ROLLBACK_COMPLETE", first.outputs)
    assert back.resources["ports/1"].summary == first.resources["ports/1"].summary

    plan = bench.preview(template := hot(moved, outputs=outputs))
    for change in (change_of(plan, "ports/1"), change_of(plan, "srv")):
        assert (change.action, change.effects) == ("update", ("address-change",))
        assert change.cause.name == "subnet"
    assert [diff.property for diff in plan.outputs] == ["srv"]
    after = bench.complete(plan)
    assert after.outputs["srv"].startswith("10.8.0.")
    assert after.resources["ports/1"].id == first.resources["ports/1"].id
    assert actions(bench.preview(template, refresh=True)) == {}


def test_equal_rules_are_sent_one_at_a_time_so_that_neutron_refuses_the_second(bench):
    def rule(protocol):
        return resource("Neutron::SecurityGroupRule", security_group=ref("sg"), protocol=protocol)

    rules = {"a": rule("tcp"), "b": rule("6"), "c": rule("udp")}
    plan = bench.preview(hot({"sg": resource("Neutron::SecurityGroup"), **rules}))
    assert (plan.fit.verdict, plan.inputs.awaited_steps) == ("no-fit", {"b": ["a"]})
