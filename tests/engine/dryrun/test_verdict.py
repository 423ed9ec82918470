"""What a preview learns by carrying its plan out on a copy of the cloud."""

import asyncio
import re
from functools import partial

import pytest
from bench import attr, change_of, group, hot, linked, probe, ref, resource, server

from stackview.engine import NoFit, Refused, StalePlan
from stackview.engine.dryrun.event_loop import Stalled


def crowded(count, **more):
    """Return a template of `count` ports on a subnet that has five addresses for them."""
    member = resource("Neutron::Port", network=ref("net"), fixed_ips=[{"subnet": ref("subnet")}])
    return hot(
        {
            "net": resource("Neutron::Net"),
            "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/29"),
            "ports": group(count, member),
        }
        | more
    )


def fixed_port(address="10.0.0.50", **more):
    return resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": address}], **more)


def rule(security_group, **more):
    ports = {"port_range_min": 22, "port_range_max": 22}
    return resource("Neutron::SecurityGroupRule", security_group=security_group, **ports, **more)


def test_a_failing_step_is_named_without_made_up_ids_and_the_same_each_time(bench):
    assert bench.preview(crowded(2)).fit.verdict == "fits"
    plan = bench.preview(crowded(7))
    [reason] = plan.fit.reasons
    assert re.match(r"ports/\d, ports/\d.*: no address is left in subnet subnet \(new\)", reason)
    assert not re.search(r"[0-9a-f]{8}", reason)
    assert bench.preview(crowded(7)).fit == plan.fit
    assert "no address is left" in bench.force(plan, "no address is left").reason


def test_a_preview_writes_nothing_and_uses_up_no_fault(bench):
    bench.apply(linked())
    bench.cloud(faults=[{"call": "create", "kind": "server", "times": 1}], latency=3600)
    before = bench.objects(), bench.engine.events(), bench.engine.change_token()
    plan = bench.preview(linked("v2"))
    assert (plan.fit.verdict, bench.engine.preview_delete("s").fit.verdict) == ("fits", "fits")
    assert (bench.objects(), bench.engine.events(), bench.engine.change_token()) == before
    assert "the cloud file makes" in bench.run(plan).failure.reason


def test_the_holder_is_named_by_stack_and_resource_and_secrets_are_masked(bench):
    def template(port):
        return hot({"port": port}, parameters={"secret": {"type": "string", "hidden": True}})

    secret = {"get_param": "secret"}
    bench.apply(template(fixed_port(name=secret)), {"secret": "their-name"}, name="other")
    [reason] = bench.preview(template(fixed_port(secret)), {"secret": "10.0.0.50"}).fit.reasons
    assert "port of stack 'other'" in reason and "10.0.0.50" not in reason

    bench.apply(hot({"net": resource("Neutron::Net", name="shared")}))
    port = resource("Neutron::Port", network="shared", name=secret)
    bench.apply(template(port), {"secret": "hidden-name"}, name="third")
    [reason] = bench.engine.preview_delete("s").fit.reasons
    assert "port of stack 'third'" in reason and "hidden-name" not in reason


def test_another_stacks_hidden_range_is_in_no_plan_and_no_failure(bench):
    cidr, name = {"get_param": "cidr"}, {"get_param": "name"}
    theirs = {
        "net": resource("Neutron::Net", name="shared"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr=cidr, name=name),
        "port": resource("Neutron::Port", network=ref("net"), _depends_on="subnet"),
    }
    secrets = {"cidr": "172.29.77.0/30", "name": "their-name"}
    hidden = {key: {"type": "string", "hidden": True} for key in secrets}
    bench.apply(hot(theirs, parameters=hidden), secrets, name="other")
    plan = bench.preview(hot({"port": resource("Neutron::Port", network="shared")}))
    bench.engine.save_plan(plan, bench.folder / "plan.json")
    failure = bench.force(plan, "subnet of stack 'other'")
    for text in (*plan.fit.reasons, (bench.folder / "plan.json").read_text(), failure.reason):
        assert "172.29.77" not in text and "their-name" not in text


def test_a_reason_masks_the_secrets_of_the_stack_that_owns_what_it_names(bench):
    bench.apply(hot({"port": fixed_port()}))
    link = {"floating_network": "public", "port_id": bench.ids()["port"]}
    floating = resource("Neutron::FloatingIP", floating_ip_address={"get_param": "ip"}, **link)
    hidden = {"ip": {"type": "string", "hidden": True}}
    bench.apply(
        hot({"floating": floating}, parameters=hidden), {"ip": "203.0.113.77"}, name="other"
    )
    plan = bench.preview(hot({"again": resource("Neutron::FloatingIP", **link)}), name="t")
    assert "10.0.0.50 of port" in plan.fit.reasons[0]
    assert "already has a floating IP, ******" in plan.fit.reasons[0]
    assert "203.0.113.77" not in bench.force(plan, "already has").reason


def test_addresses_that_the_dry_run_chose_are_not_shown(bench):
    floating = resource("Neutron::FloatingIP", floating_network="public", port_id=ref("port"))
    port = resource("Neutron::Port", network="private")
    [reason] = bench.preview(hot({"port": port, "a": floating, "b": floating})).fit.reasons
    assert "(new address) of port port (new) already has a floating IP, (new address)" in reason


def test_a_dry_run_that_stalls_between_steps_is_unknown(bench, monkeypatch):
    async def stall(*_):
        raise Stalled

    monkeypatch.setattr("stackview.engine.dryrun.verdict.delete_obsolete", stall)
    fit = bench.preview(crowded(1)).fit
    assert (fit.verdict, fit.reasons) == (
        "unknown",
        ("it waits for something that the dry run lacks",),
    )


def test_a_retry_and_a_restart_are_tried_too(bench):
    bench.apply(hot({"port": fixed_port()}), name="other")
    bench.force(bench.preview(hot({"port": fixed_port()})), "port of stack 'other'")
    assert bench.engine.preview_retry("s").fit.verdict == "no-fit"
    bench.delete("other")
    bench.complete(bench.engine.preview_retry("s"))
    bench.apply(crowded(1), name="t")
    assert bench.engine.preview_restart("t", "ports/0").fit.verdict == "fits"
    bench.apply(hot({"port": resource("Neutron::Port", network=bench.ids("t")["net"])}), name="u")
    assert "port of stack 'u'" in bench.engine.preview_restart("t", "net").fit.reasons[0]


def test_scaling_is_tried_too(bench):
    template = crowded(0)
    member = template["resources"].pop("ports")["properties"]["resource_def"]
    pool = resource("Heat::AutoScalingGroup", resource=member, min_size=3, max_size=9)
    step = {"adjustment_type": "change_in_capacity", "scaling_adjustment": 2}
    up = resource("Heat::ScalingPolicy", auto_scaling_group_id=ref("pool"), **step)
    template["resources"] |= {"pool": pool, "up": up}
    bench.apply(template)
    bench.complete(bench.engine.preview_signal("s", "up"))
    plan = bench.engine.preview_signal("s", "up")
    assert "held by pool/" in plan.fit.reasons[0]
    assert bench.force(plan, "no address is left").resource in ("pool/5", "pool/6")


def test_no_fit_outlasts_a_change_of_capacity_and_a_saved_plan(bench):
    bench.engine.save_plan(bench.preview(crowded(7)), bench.folder / "plan.json")
    bench.apply(hot({"web": server()}), name="other")
    with pytest.raises(NoFit, match="no address is left"):
        bench.engine.apply(bench.engine.load_plan(bench.folder / "plan.json"))


def test_a_saved_plan_is_tried_again_when_it_is_loaded(bench):
    file, engine = bench.folder / "plan.json", bench.engine
    port = resource("Neutron::Port", network="private", fixed_ips=[{"ip_address": "10.0.0.9"}])
    bench.apply(hot({"group": resource("Neutron::SecurityGroup", name="shared")}))
    engine.save_plan(bench.preview(hot({"port": port}), name="new"), file)
    assert engine.load_plan(file).fit.verdict == "fits"
    engine.save_plan(engine.preview_delete("s"), bench.folder / "delete.json")
    bench.apply(hot({"ssh": rule("shared"), "port": port}), name="other")
    engine.protect("other", "ssh")
    with pytest.raises(NoFit, match="held by port of stack 'other'"):
        engine.apply(engine.load_plan(file))
    with pytest.raises(Refused, match="stackview unprotect other ssh"):
        engine.apply(engine.load_plan(bench.folder / "delete.json"), force=True)


def test_a_plan_whose_verdict_is_pending_cannot_be_applied_or_saved(bench):
    early = bench.engine.preview("s", bench.inputs(crowded(7)), wait=False)
    assert early.verdict_pending and early.changes
    with pytest.raises(Refused, match="verdict has not arrived"):
        bench.engine.apply(early, force=True)
    with pytest.raises(Refused, match="verdict has not arrived"):
        bench.engine.save_plan(early, bench.folder / "plan.json")
    plan = bench.engine.verdict(early)
    assert (plan.id, plan.verdict_pending, plan.fit.verdict) == (early.id, False, "no-fit")
    bench.apply(crowded(1))
    early = bench.engine.preview_delete("s", wait=False)
    bench.apply(crowded(2))
    with pytest.raises(StalePlan):
        bench.engine.verdict(early)


def test_a_preview_works_within_a_running_event_loop(bench):
    async def preview():
        return bench.preview(crowded(7))

    assert asyncio.run(preview()).fit.verdict == "no-fit"


def test_waits_hooks_and_test_resources_are_left_out_but_what_follows_them_is_tried(bench):
    others = {
        "handle": resource("Heat::WaitConditionHandle"),
        "wait": resource("Heat::WaitCondition", handle=ref("handle"), timeout=3600),
        "delay": resource("Heat::Delay", min_wait=3600),
        "probe": probe(fail=True, wait_secs=-1),
        "web": server(user_data=attr("wait", "data"), _depends_on=["delay", "probe"]),
    }
    hooks = {"resource_registry": {"resources": {"*": {"hooks": "pre-create"}}}}
    assert bench.preview(crowded(2, **others), environment=hooks).fit.verdict == "fits"
    template = crowded(7, **others)
    template["resources"]["ports"]["depends_on"] = "web"
    assert bench.preview(template).fit.verdict == "no-fit"


def test_a_step_that_needs_a_value_that_is_left_out_is_unknown(bench):
    handle = resource("Heat::WaitConditionHandle")
    wait = resource("Heat::WaitCondition", handle=ref("handle"), timeout=60)
    port = resource("Neutron::Port", network=attr("wait", "data"))
    fit = bench.preview(hot({"handle": handle, "wait": wait, "port": port})).fit
    assert fit.verdict == "unknown" and "port: it needs a value of wait" in fit.reasons[0]
    # Such a value in mere text hides no other mistake.
    networks = [{"network": "private", "fixed_ip": "10.9.0.4"}]
    late = {"user_data": attr("wait", "data"), "metadata": {"token": attr("wait", "data")}}
    for given, verdict in (({"networks": networks}, "no-fit"), ({}, "fits")):
        resources = {"handle": handle, "wait": wait, "web": server(**given, **late)}
        assert bench.preview(hot(resources)).fit.verdict == verdict


def own_network(cidr, address, **more):
    """Return the resources of a network, its subnet and a port."""
    return {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr=cidr, **more),
        "port": resource(
            "Neutron::Port",
            network=ref("net"),
            fixed_ips=[{"subnet": ref("subnet"), "ip_address": address}],
            mac_address="fa:16:3e:00:00:01",
        ),
    }


def test_a_reason_gives_its_resource_s_place_but_not_in_json(bench):
    plan = bench.preview(hot(own_network("10.1.0.0/24", "10.9.0.4")))
    lines = (bench.folder / "main.yaml").read_text().splitlines()
    place = f"main.yaml:{lines.index('  port:') + 1}"
    with pytest.raises(NoFit, match=place):
        bench.engine.apply(plan)
    assert "main.yaml" not in str(plan.to_json())


def test_a_hidden_address_is_masked_however_the_cloud_spells_it(bench):
    hidden = {"ip": {"type": "string", "hidden": True, "default": "FD00:0:0::0BAD"}}
    outputs = {"ip": {"value": attr("port", "fixed_ips", 0, "ip_address")}}
    wrong, right = (
        hot(
            own_network(cidr, {"get_param": "ip"}, ip_version=6), parameters=hidden, outputs=outputs
        )
        for cidr in ("fd01::/64", "fd00::/64")
    )
    (reason,) = bench.preview(wrong).fit.reasons
    assert "****** is not an address" in reason
    assert bench.apply(right).outputs == {"ip": "******"}


def test_a_slaac_subnet_gives_only_the_address_that_follows_from_the_mac(bench):
    slaac = {"ip_version": 6, "ipv6_address_mode": "slaac", "ipv6_ra_mode": "slaac"}
    for address, refused in (("fd00::5", True), ("fd00::f816:3eff:fe00:1", False)):
        plan = bench.preview(hot(own_network("fd00::/64", address, **slaac)))
        assert any("a real cloud would refuse" in w.message for w in plan.warnings) == refused


def test_a_rehearsed_floating_ip_still_needs_a_router(bench):
    floating = resource("Neutron::FloatingIP", floating_network="ext", port_id=ref("port"))
    resources = own_network("10.1.0.0/24", "10.1.0.4") | {"floating": floating}
    assert "is not reachable" in bench.preview(hot(resources), rehearse=True).fit.reasons[0]
    resources["router"] = resource("Neutron::Router", external_gateway_info={"network": "public"})
    ends = {"router": ref("router"), "subnet": ref("subnet")}
    resources["link"] = resource("Neutron::RouterInterface", **ends)
    assert bench.preview(hot(resources), rehearse=True).fit.verdict == "fits"


@pytest.mark.parametrize("how", ["other stack", "protected", "retained"])
def test_what_must_survive_is_not_deleted_along_with_something_else(bench, how):
    resources = {"group": resource("Neutron::SecurityGroup", name="shared")}
    if how == "other stack":
        bench.apply(hot(resources))
        bench.apply(hot({"ssh": rule("shared")}), name="other")
        bench.engine.protect("other", "ssh")
        plan, expected = bench.engine.preview_delete("s"), "`stackview unprotect other ssh`"
    elif how == "retained":
        bench.apply(hot(resources | {"ssh": rule(ref("group"), _deletion_policy="Retain")}))
        plan, expected = bench.engine.preview_delete("s"), "Retain (`stackview forget s ssh`"
    else:
        bench.apply(hot(resources))
        ssh = {"ssh": rule(bench.ids()["group"])}
        bench.apply(hot(resources | ssh))
        bench.engine.protect("s", "ssh")
        plan, expected = (
            bench.preview(hot(ssh)),
            "ssh would be deleted with it, but it is protected",
        )
    [refusal] = plan.refusals
    assert refusal.startswith("group: ") and expected in refusal
    if how == "retained":
        bench.engine.forget("s", "ssh")
        bench.delete()


def test_stacks_whose_rules_name_each_others_groups_can_be_deleted_by_force(bench):
    def template(name, **more):
        return hot({"group": resource("Neutron::SecurityGroup", name=name)} | more)

    bench.apply(template("web"), name="web")
    for name, other in (("db", "web"), ("web", "db")):
        bench.apply(template(name, ssh=rule(ref("group"), remote_group=other)), name=name)
    plan = bench.engine.preview_delete("web")
    assert (plan.refusals, plan.fit.verdict) == ((), "no-fit")
    assert "ssh of stack 'db'" in plan.fit.reasons[0]
    bench.complete(plan, force=True)
    bench.delete("db")


def test_a_rule_that_another_stack_lists_in_its_group_is_not_lost_unannounced(bench):
    bench.apply(hot({"group": resource("Neutron::SecurityGroup", name="web")}))
    listed = [{"remote_mode": "remote_group_id", "remote_group_id": "web"}]
    bench.apply(hot({"firewall": resource("Neutron::SecurityGroup", rules=listed)}), name="db")
    plan = bench.engine.preview_delete("s")
    assert plan.fit.verdict == "no-fit"
    assert "firewall of stack 'db') would lose security group rule" in plan.fit.reasons[0]

    bench.apply(hot({"firewall": resource("Neutron::SecurityGroup")}), name="db")
    ends = {
        "security_group_id": bench.ids("db")["firewall"],
        "remote_group_id": bench.ids()["group"],
    }
    bench.behind_its_back.create("security_group_rule", ends | {"direction": "ingress"}, "by hand")
    plan = bench.engine.preview_delete("s")
    assert plan.fit.verdict == "fits" and "firewall of stack 'db'" in change_of(plan, "group").note


def test_a_rule_that_made_way_in_a_failed_update_comes_back_as_a_replacement(bench):
    ssh = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
    apart = hot({"group": resource("Neutron::SecurityGroup"), "ssh": rule(ref("group"))})
    bench.apply(apart)
    inline = resource("Neutron::SecurityGroup", rules=[ssh])
    moved = hot({"group": inline, "probe": probe(fail=True, _depends_on="group")})
    assert not bench.run(bench.preview(moved)).succeeded
    plan = bench.preview(apart)
    assert (change_of(plan, "ssh").action, plan.fit.verdict) == ("replace", "fits")
    bench.complete(plan)
    assert bench.run_check().succeeded


def test_another_stacks_floating_ip_is_not_unbound_but_nobodys_is_only_downtime(bench):
    bench.apply(hot({"port": fixed_port()}))
    port = bench.ids()["port"]
    floating = resource("Neutron::FloatingIP", floating_network="public", port_id=port)
    bench.apply(hot({"floating": floating | {"deletion_policy": "Retain"}}), name="other")
    [refusal] = bench.engine.preview_delete("s").refusals
    assert "floating of stack 'other'" in refusal and "would lose its port" in refusal
    assert "first change stack 'other'" in refusal
    bench.delete("other")
    plan = bench.engine.preview_delete("s")
    assert not plan.refusals and "downtime" in change_of(plan, "port").effects


def test_a_plan_that_would_leave_a_kept_resource_drifted_is_refused(bench):
    port = fixed_port(device_owner="mine")
    bench.apply(hot({"port": port}))
    plan = bench.preview(hot({"port": port, "web": server(networks=[{"port": ref("port")}])}))
    [refusal] = plan.refusals
    assert refusal.startswith("port: ") and "device_owner" in refusal
    assert "change the template" in refusal


def test_an_output_that_changes_on_the_side_is_listed_as_unknown(bench):
    template = linked()
    template["outputs"] |= {name: {"value": attr("volume", name)} for name in ("status", "size")}
    bench.apply(template)
    del template["resources"]["attachment"]
    plan = bench.preview(template)
    assert [(d.property, d.before, d.after) for d in plan.outputs] == [
        ("status", "in-use", {"unknown": True})
    ]
    assert "downtime" in change_of(plan, "attachment").effects
    assert bench.complete(plan).outputs["status"] == "available"


def test_an_output_that_a_failed_update_has_changed_is_listed_by_the_next_plan(bench):
    def template(**more):
        volume = resource("Cinder::Volume", size=1)
        outputs = {"status": {"value": attr("volume", "status")}}
        return hot({"volume": volume, "web": server()} | more, outputs=outputs)

    link = resource("Cinder::VolumeAttachment", instance_uuid=ref("web"), volume_id=ref("volume"))
    bench.apply(template())
    failing = template(link=link, probe=probe(fail=True, _depends_on="link"))
    assert not bench.run(bench.preview(failing)).succeeded
    plan = bench.preview(template(link=link, port=fixed_port()))
    assert [(diff.property, diff.before) for diff in plan.outputs] == [("status", "available")]
    assert bench.complete(plan).outputs == {"status": "in-use"}


def test_a_rule_that_is_part_of_a_group_is_traced_to_the_groups_owner(bench):
    ssh = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
    bench.apply(hot({"firewall": resource("Neutron::SecurityGroup", name="shared", rules=[ssh])}))
    [reason] = bench.preview(hot({"again": rule("shared")}), name="t").fit.reasons
    assert reason.endswith(" in firewall of stack 's'")


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_a_real_clouds_copy_has_the_flavor_that_the_plan_makes_and_counts_addresses(real):
    flavor = resource("Nova::Flavor", name="made-by-the-plan", vcpus=1, ram=64, disk=1)
    networks = [{"subnet": ref("subnet")}]
    web = server(flavor="made-by-the-plan", networks=networks, _depends_on="flavor")
    assert real.preview(crowded(2, flavor=flavor, web=web)).fit.verdict == "fits"
    assert "no address is left" in real.preview(crowded(7)).fit.reasons[0]


def test_a_real_clouds_choice_among_routed_and_other_subnets_is_unknown(mock, mocked):
    mock.add("network", name="public", **{"router:external": True})
    public = mocked.id_of("network", "public")
    mock.add("subnet", network_id=public, cidr="203.0.113.0/24", gateway_ip=None)

    def template(*routed):
        gateway = {"network": "public"}
        resources = {
            "net": resource("Neutron::Net"),
            "a": resource("Neutron::Subnet", network=ref("net"), cidr="10.8.0.0/24"),
            "b": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
            "router": resource("Neutron::Router", external_gateway_info=gateway),
            "port": resource("Neutron::Port", network=ref("net")),
            "ip": resource("Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
        }
        link = partial(resource, "Neutron::RouterInterface", router=ref("router"))
        return hot(resources | {f"to_{name}": link(subnet=ref(name)) for name in routed})

    fits = [mocked.preview(template(*routed)).fit for routed in ("", "a", "b", "ab")]
    assert [fit.verdict for fit in fits] == ["no-fit", "unknown", "unknown", "fits"], fits
    assert all("ip: port port (new) names no subnet" in fit.reasons[0] for fit in fits[1:3])
