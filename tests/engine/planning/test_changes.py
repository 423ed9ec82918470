"""A preview describes each change correctly, and the apply then does exactly that."""

import pytest
from bench import actions, attr, change_of, group, hot, linked, probe, ref, resource, server

from stackview.engine import Cause, Diff, InvalidInput


@pytest.mark.parametrize(
    ("changed", "effects"),
    [
        ({"image": "ubuntu"}, ("data-loss", "reboot")),
        ({"flavor": "m1.large"}, ("reboot",)),
        ({"metadata": {"role": "web"}}, ()),
    ],
)
def test_an_update_in_place_says_what_it_does(bench, changed, effects):
    bench.cloud(images=["cirros", "ubuntu"])
    before = bench.apply(hot({"web": server()}))
    plan = bench.preview(hot({"web": server(**changed)}))
    (change,) = plan.changes
    assert (change.action, change.certain, change.effects) == ("update", True, effects)
    assert change.cause == Cause("property", *changed)
    assert plan.loses_data == plan.destructive == ("image" in changed)
    assert bench.complete(plan).resources["web"].id == before.resources["web"].id
    assert bench.run_check().succeeded


@pytest.mark.parametrize("name", ["image", "flavor"])
def test_a_policy_turns_an_update_into_a_replacement(bench, name):
    bench.cloud(images=["cirros", "m1.large"])
    bench.apply(hot({"web": server()}))
    plan = bench.preview(
        hot({"web": server(**{name: "m1.large", f"{name}_update_policy": "REPLACE"})})
    )
    assert (plan.changes[0].action, plan.changes[0].cause) == ("replace", Cause("property", name))
    assert plan.loses_data


def test_a_resize_to_a_smaller_disk_is_warned_of(bench):
    bench.apply(hot({"web": server()}))
    (warning,) = bench.preview(hot({"web": server(flavor="m1.tiny")})).warnings
    assert "smaller disk" in warning.message


def test_an_unchanged_template_plans_nothing(bench):
    bench.apply(linked())
    assert actions(bench.preview(linked())) == {}
    respelt = linked(flavor_update_policy="RESIZE", metadata={})
    respelt["resources"] = dict(reversed(respelt["resources"].items()))
    respelt["resources"]["volume"]["properties"]["size"] = "10"
    subnet = respelt["resources"]["subnet"]["properties"]
    subnet["network_id"] = subnet.pop("network")
    assert actions(bench.preview(respelt)) == {}


def test_a_name_and_its_id_are_the_same_value(bench):
    bench.apply(hot({"port": resource("Neutron::Port", network="private")}))
    id = next(o.id for o in bench.engine.cloud_objects() if o.name == "private")
    plan = bench.preview(hot({"port": resource("Neutron::Port", network=id)}))
    assert actions(plan) == {}
    bench.complete(plan)


def test_a_replaced_server_keeps_its_volume_and_its_port(bench):
    before = bench.apply(linked())
    plan = bench.preview(linked("v2"))
    assert actions(plan) == {"server": "replace", "attachment": "update"}
    assert change_of(plan, "server").cause == Cause("property", "user_data")
    assert change_of(plan, "server").effects == ("data-loss", "downtime")
    attachment = change_of(plan, "attachment")
    assert (attachment.certain, attachment.cause) == (True, Cause("resource", "server"))
    old_id = before.resources["server"].id
    assert attachment.diff == (Diff("instance_uuid", old_id, {"unknown": True}),)

    after = bench.complete(plan)
    assert {p for p, r in after.resources.items() if r.id != before.resources[p].id} == {"server"}
    assert bench.objects("server") == {("server", after.resources["server"].id)}
    volume = bench.behind_its_back.read("volume", after.resources["volume"].id)
    assert [entry["server_id"] for entry in volume["attachments"]] == [after.resources["server"].id]
    assert after.outputs == before.outputs == {"address": "10.1.0.2"}


def test_a_dependent_fed_by_an_unknown_may_be_replaced(bench):
    def template(user_data):
        made = linked(user_data)
        made["resources"]["dns"] = probe(update_replace_value=attr("server", "first_address"))
        return made

    before = bench.apply(template("v1"))
    plan = bench.preview(template("v2"))
    dns = change_of(plan, "dns")
    assert (dns.action, dns.certain, dns.cause) == ("replace", False, Cause("resource", "server"))
    # The port kept its address, so the apply does less than it was allowed to.
    assert bench.complete(plan).resources["dns"].id == before.resources["dns"].id


def test_an_attribute_that_an_update_leaves_alone_raises_no_alarm(bench):
    def template(flavor):
        return hot(
            {
                "web": server(flavor=flavor),
                "dns": probe(update_replace_value=attr("web", "first_address")),
            }
        )

    bench.apply(template("m1.small"))
    assert actions(bench.preview(template("m1.large"))) == {"web": "update"}


def test_a_port_gives_its_address_to_its_replacement(bench):
    def template(mac):
        fixed = [{"ip_address": "10.0.0.50"}]
        port = resource("Neutron::Port", network="private", fixed_ips=fixed, mac_address=mac)
        return hot(
            {"port": port, "web": server(networks=[{"port": ref("port")}])},
            outputs={"ip": {"value": attr("web", "first_address")}},
        )

    bench.apply(template("fa:16:3e:00:00:01"))
    plan = bench.preview(template("fa:16:3e:00:00:02"))
    assert actions(plan) == {"port": "replace", "web": "update"}
    assert change_of(plan, "port").effects == ("downtime",)
    assert bench.complete(plan).outputs == {"ip": "10.0.0.50"}
    assert len(bench.objects("port")) == 1


def test_a_server_gives_its_fixed_address_to_its_replacement(bench):
    def template(user_data):
        web = server(networks=[{"network": "private", "fixed_ip": "10.0.0.9"}], user_data=user_data)
        return hot({"web": web}, outputs={"ip": {"value": attr("web", "networks", "private", 0)}})

    bench.apply(template("a"))
    plan = bench.preview(template("b"))
    assert plan.changes[0].effects == ("data-loss", "downtime")
    assert bench.complete(plan).outputs == {"ip": "10.0.0.9"}
    assert len(bench.objects("port")) == 1


def test_adding_an_interface_leaves_the_others_alone(bench):
    def template(*networks):
        web = server(networks=[{"network": name} for name in networks])
        return hot({"web": web}, outputs={"all": {"value": attr("web", "networks")}})

    bench.apply(template("private"))
    ports = bench.objects("port")
    plan = bench.preview(template("private", "public"))
    assert (plan.changes[0].action, plan.changes[0].effects) == ("update", ())
    assert bench.complete(plan).outputs["all"]["public"] == ["203.0.113.2"]
    assert ports < bench.objects("port")
    plan = bench.preview(template("public"))
    assert plan.changes[0].effects == ("address-change",)
    assert "private" not in bench.complete(plan).outputs["all"]
    assert len(bench.objects("port")) == 1 and not ports & bench.objects("port")


def subnet_with(cidr):
    return hot(
        {
            "net": resource("Neutron::Net"),
            "sub": resource("Neutron::Subnet", network=ref("net"), cidr=cidr),
        }
    )


def renamed_server(name):
    port = resource("Neutron::Port", network="private")
    return hot({"port": port, name: server(networks=[{"port": ref("port")}])})


@pytest.mark.parametrize(
    ("first", "second", "says"),
    [
        (subnet_with("10.9.0.0/24"), subnet_with("10.9.0.0/23"), "would overlap"),
        (renamed_server("web"), renamed_server("app"), "`stackview move s web app`"),
        (*(hot({"v": resource("Cinder::Volume", size=n)}) for n in (5, 4)), "cannot shrink"),
    ],
)
def test_what_cannot_work_is_refused_at_preview(bench, first, second, says):
    bench.apply(first)
    with pytest.raises(InvalidInput) as refusal:
        bench.preview(second)
    assert says in str(refusal.value)
    assert refusal.value.problems[0].line


def test_what_is_not_implemented_is_refused_by_name(bench):
    template = hot({"queue": resource("Zaqar::Queue"), "web": server(reservation_id="r-1")})
    assert bench.engine.validate(bench.inputs(template)).valid
    with pytest.raises(InvalidInput) as refusal:
        bench.preview(template)
    assert [
        "OS::Zaqar::Queue" in str(p) or "reservation_id" in str(p) for p in refusal.value.problems
    ] == [True, True]


def test_names_that_the_cloud_lacks_are_refused_unless_rehearsed(bench):
    template = hot({"web": server(flavor="m1.smal", image="fedora", networks=[{"network": "lan"}])})
    with pytest.raises(InvalidInput) as refusal:
        bench.preview(template)
    assert "no flavor 'm1.smal'; did you mean 'm1.small'?" in str(refusal.value)
    assert len(refusal.value.problems) == 3

    held = bench.objects()
    plan = bench.preview(template, rehearse=True)
    assert len(plan.warnings) == 3 and plan.fit.verdict == "unknown"
    bench.complete(plan)
    assert actions(bench.preview(template, rehearse=True)) == {}
    assert bench.run_check().succeeded
    bench.delete()
    assert bench.objects() == held


def test_a_name_may_be_one_that_the_plan_makes(bench):
    template = subnet_with("10.9.0.0/24")
    template["resources"]["net"]["properties"]["name"] = "lan"
    template["resources"]["port"] = resource("Neutron::Port", network="lan", _depends_on="sub")
    assert bench.apply(template).resources["port"].summary == "10.9.0.2"


def group_with_random_count(salt, digit):
    """Return a group whose count comes from a generated string, which no preview can know."""
    sequences = [{"sequence": digit}]
    dice = resource(
        "Heat::RandomString",
        length=1,
        salt=salt,
        character_classes=[],
        character_sequences=sequences,
    )
    return hot({"dice": dice, "pool": group(attr("dice", "value"), probe())})


def test_a_deferred_group_creates_but_stops_before_deleting(bench):
    plan = bench.preview(group_with_random_count("a", "3"))
    assert [(c.resource, c.deferred) for c in plan.changes] == [("dice", False), ("pool", True)]
    assert plan.fit.verdict == "unknown"
    assert list(bench.complete(plan).resources) == ["dice", "pool", "pool/0", "pool/1", "pool/2"]
    assert actions(bench.preview(group_with_random_count("a", "3"))) == {}

    operation = bench.run(bench.preview(group_with_random_count("b", "1")))
    assert operation.status == "UPDATE_FAILED" and "pool/1, pool/2" in operation.failure.reason
    assert "pool/2" in bench.ids()
    plan = bench.engine.preview_retry("s")
    assert actions(plan) == {
        "pool": "update",
        "pool/1": "delete",
        "pool/2": "delete",
        "dice": "delete",
    }
    assert list(bench.complete(plan).resources) == ["dice", "pool", "pool/0"]


def test_a_replaced_group_replaces_its_members(bench):
    before = bench.apply(hot({"pool": group(2, probe())}))
    plan = bench.preview(hot({"pool": group(2, probe(), index_var="%n%")}))
    assert actions(plan) == dict.fromkeys(["pool", "pool/0", "pool/1"], "replace")
    assert change_of(plan, "pool/1").cause == Cause("resource", "pool")
    after = bench.complete(plan)
    assert all(after.resources[path].id != item.id for path, item in before.resources.items())
    assert all(not item.predecessors for item in after.resources.values())


def test_shrinking_removes_the_named_member(bench):
    def workers(count, *removed):
        return hot(
            {"workers": group(count, server(), removal_policies=[{"resource_list": list(removed)}])}
        )

    stack = bench.apply(workers(5))
    typo = bench.preview(workers(4, 11))
    assert [w.message for w in typo.warnings] == ["11 matches no member; member 4 goes instead"]
    assert actions(typo) == {"workers": "update", "workers/4": "delete"}

    for name in (1, stack.resources["workers/1"].id):
        plan = bench.preview(workers(4, name))
        assert actions(plan) == {"workers": "update", "workers/1": "delete"}
        assert change_of(plan, "workers/1").note == stack.resources["workers/1"].summary
        assert change_of(plan, "workers/1").note.startswith("cn-")
    bench.complete(plan)
    again = bench.preview(workers(4, name))
    assert (actions(again), again.warnings) == ({}, ())


def test_an_immutable_parameter_holds_in_a_nested_template_too(bench):
    bench.write("inner.yaml", hot(parameters={"zone": {"type": "string", "immutable": True}}))
    bench.apply(hot({"site": resource("inner.yaml", zone="east")}))
    with pytest.raises(InvalidInput, match="'zone' is immutable"):
        bench.preview(hot({"site": resource("inner.yaml", zone="west")}))
