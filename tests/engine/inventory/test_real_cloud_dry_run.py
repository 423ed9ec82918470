"""The dry run on the real services: what it foresees really fails, and what it lets pass works."""

from contextlib import contextmanager

import pytest
from bench import attr, group, hot, ref, resource, server

from stackview.engine import Inputs
from stackview.engine.clouds.openstack import api
from stackview.engine.inventory.listings import read_inventory
from stackview.tui.samples import sample

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]

NETWORK = {
    "net": resource("Neutron::Net"),
    "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/29"),
}


def port(network, **properties):
    return resource("Neutron::Port", network=network, **properties)


def foreseen(world, plan):
    """Check that a plan does not fit and really fails, and return the preview's reasons."""
    assert plan.fit.verdict == "no-fit", plan.fit
    assert not world.run(plan, force=True, rollback=False).succeeded
    return " ".join(plan.fit.reasons)


def works(world, plan, verdict="fits"):
    assert (plan.fit.verdict, plan.refusals, plan.warnings) == (verdict, (), ()), plan.fit
    return world.complete(plan)


def test_what_neutron_would_refuse_is_foreseen(member, monkeypatch):
    door = resource("Neutron::SecurityGroup", rules=[{"protocol": "icmp"}])
    fixed = {"fixed_ips": [{"ip_address": "10.9.0.5"}]}
    base = NETWORK | {"door": door, "db": port(ref("net"), **fixed)}
    works(member, member.preview(hot(base), name="base"))
    ids = member.ids("base")

    reasons = foreseen(member, member.preview(hot({"web": port(ids["net"], **fixed)})))
    assert "10.9.0.5" in reasons and "db of stack 'base'" in reasons

    rule = resource("Neutron::SecurityGroupRule", security_group=ids["door"], protocol="icmp")
    assert "door of stack 'base'" in foreseen(member, member.preview(hot({"ping": rule})))

    assert member.preview(hot({"web": group(4, port(ids["net"]))})).fit.verdict == "fits"
    reasons = foreseen(member, member.preview(hot({"web": group(5, port(ids["net"]))})))
    assert "subnet of stack 'base'" in reasons

    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0.05)  # A subnet in use is retried for a while.
    assert "of stack 's'" in foreseen(member, member.engine.preview_delete("base"))
    works(member, member.engine.preview_delete("s"))
    works(member, member.engine.preview_delete("base"))


@contextmanager
def quotas(admin, service, **limits):
    """Lower some of the project's quotas for a while."""
    connection = admin.behind_its_back.connection
    client, path = connection.api(service), f"/os-quota-sets/{connection.binding.project_id}"
    before = client.get(path)["quota_set"]
    client.call("PUT", path, {"quota_set": limits})
    try:
        yield
    finally:
        client.call("PUT", path, {"quota_set": {name: before[name] for name in limits}})


def test_the_quotas_by_type_by_volume_and_by_group_are_read(real, member):
    def volumes(*sizes):
        made = {f"v{n}": resource("Cinder::Volume", size=size) for n, size in enumerate(sizes)}
        return member.preview(hot(made))

    with quotas(real, "block-storage", per_volume_gigabytes=2, gigabytes___DEFAULT__=3):
        assert "per_volume_gigabytes" in foreseen(member, volumes(3))
        works(member, volumes(2, 1))
        assert "gigabytes___DEFAULT__" in foreseen(member, volumes(2, 1, 1))
    member.delete()

    hints = {"group": ref("group")}
    template = {
        "group": resource("Nova::ServerGroup", policies=["soft-anti-affinity"]),
        "vm": server(flavor="m1.tiny", networks=[{"network": "private"}], scheduler_hints=hints),
    }
    with quotas(real, "compute", server_group_members=0):
        assert "server_group_members" in foreseen(member, member.preview(hot(template)))


def test_another_project_s_external_network_gives_a_doubt_and_no_false_alarm(real, member):
    theirs = {"project_id": real.id_of("project", "service")}
    outside = real.make("network", name="outside", **theirs, **{"router:external": True})
    real.make("subnet", network_id=outside["id"], cidr="198.51.100.0/24", ip_version=4, **theirs)

    def template(target):
        return hot(
            NETWORK
            | {
                "router": resource("Neutron::Router", external_gateway_info={"network": "outside"}),
                "link": resource(
                    "Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
                ),
                "blue": port(ref("net")),
                "green": port(ref("net")),
                "ip": resource(
                    "Neutron::FloatingIP", floating_network="outside", port_id=ref(target)
                ),
            },
            outputs={"address": {"value": attr("ip", "floating_ip_address")}},
        )

    for world in (real, member):
        plan = world.preview(template("blue"))
        assert plan.fit.verdict == "unknown" and "'outside'" in plan.fit.reasons[0]
    address = works(member, plan, "unknown").outputs["address"]
    plan = member.preview(template("green"))
    assert not plan.outputs
    works(member, plan)

    same = resource("Neutron::FloatingIP", floating_network="outside", floating_ip_address=address)
    plan = member.preview(hot({"same": same}), name="other")
    assert plan.fit.verdict == "no-fit" and "ip of stack 's'" in plan.fit.reasons[0]
    foreseen(real, real.preview(hot({"same": same})))  # Only an admin may choose the address.
    works(member, member.engine.preview_delete("s"))


def test_an_admin_reads_no_more_than_a_member(real, member):
    theirs = {"project_id": real.id_of("project", "service")}
    hidden = real.make("network", **theirs)["id"]
    shared = real.make("network", shared=True, **theirs)["id"]
    for network in (hidden, shared):
        real.make("subnet", network_id=network, cidr="10.8.0.0/24", ip_version=4, **theirs)
    real.make("port", network_id=shared, **theirs)
    guest = real.make("port", network_id=real.id_of("network", "private"), **theirs)["id"]

    def listed(world):
        kinds = ("network", "subnet", "port", "router", "security_group", "security_group_rule")
        found = read_inventory(world.behind_its_back, world.engine._wiring.store, kinds, ())
        assert not found.unread
        return {item.id for kind in kinds for item in found.all(kind)}

    ids = listed(member)
    assert listed(real) == ids and {shared, guest} <= ids and hidden not in ids


def test_an_admin_s_plan_in_another_project_is_not_refused(real):
    theirs = {"project_id": real.id_of("project", "service")}
    network = real.make("network", name="theirs", **theirs)["id"]
    real.make("subnet", network_id=network, cidr="10.8.0.0/24", ip_version=4, **theirs)
    plan = real.preview(hot({"port": port("theirs")}))
    assert "another project" in plan.fit.reasons[0]
    works(real, plan, "unknown")


def test_the_three_tier_sample_raises_no_false_alarm(real, member):
    small = {"db_flavor": "m1.small", "web_flavor": "m1.tiny", "db_size": "1"}
    inputs = Inputs(sample("templates/three-tier.yaml"), parameters=small)
    assert real.engine.preview("s", inputs).fit.verdict == "fits"
    fit = member.engine.preview("s", inputs).fit
    assert fit.verdict == "unknown"
    assert all("does not show its capacity" in reason for reason in fit.reasons)
