"""The dry run on the real services: what it foresees really fails, and what it lets pass works."""

from contextlib import contextmanager

import pytest
from bench import attr, group, hot, ref, resource, server

from stackview.engine import Inputs
from stackview.engine.clouds.openstack import api
from stackview.engine.inventory.listings import Listings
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


@contextmanager
def image(world, **fields):
    """Upload an image of a few bytes for a while, and yield its id."""
    glance = world.behind_its_back.connection.api("image")
    given = {"disk_format": "raw", "container_format": "bare", **fields}
    path = f"/images/{(id := glance.call_once('POST', '/images', given)['id'])}"
    try:
        binary = {"Content-Type": "application/octet-stream"}
        glance.open()[0].put(f"{path}/file", data=b"no disk", headers=binary).raise_for_status()
        yield id
    finally:
        glance.call("DELETE", path)


def all_foreseen(world, cases, kept=None):
    """Check that each resource is foreseen to fail for its reason, and that its service refuses it.

    `cases` has a definition and some words of the reason for each resource.
    """
    plan = world.preview(hot((kept or {}) | {path: case[0] for path, case in cases.items()}))
    causes = [(path, reason.cause) for reason in plan.fit.reason_parts for path in reason.paths]
    assert plan.fit.verdict == "no-fit"
    events = world.run(plan, force=True, rollback=False).events()
    failures = {e.resource: e.reason for e in events if e.status == "CREATE_FAILED"}
    for path, (_, words) in cases.items():
        assert any(at == path and words in cause for at, cause in causes), causes
        assert "HTTP 4" in failures[path], failures


def test_what_nova_and_cinder_would_refuse_is_foreseen(real, member):
    def volume(size, **more):
        return resource("Cinder::Volume", size=size, **more)

    def vm(**more):
        return server(**{"flavor": "m1.tiny", "networks": [{"network": "private"}]} | more)

    limits = {"per_volume_gigabytes": 1, "gigabytes___DEFAULT__": 1}
    with quotas(real, "block-storage", **limits), image(member, name="large", min_disk=2):
        kept = {"first": volume(1)}
        works(member, member.preview(hot(kept)))
        cases = {
            "second": (volume(1), "gigabytes___DEFAULT__"),
            "large": (volume(2), "per_volume_gigabytes"),
            "small": (volume(1, image="large"), "needs a volume of 2 GB"),
        }
        all_foreseen(member, cases, kept)
    member.delete()

    real.make("flavor", name="diskless", vcpus=1, ram=64, disk=0)
    apart = member.make("server_group", name="apart", policy="soft-anti-affinity")
    with quotas(real, "compute", server_group_members=0, metadata_items=1):
        cases = {
            "diskless": (vm(flavor="diskless"), "has no disk"),
            "key": (vm(metadata={"a/b": "x"}), "'a/b'"),
            "value": (vm(metadata={"a": "x" * 256}), "256 characters"),
            "items": (vm(metadata={"a": "x", "b": "y"}), "metadata_items"),
            "member": (vm(scheduler_hints={"group": apart["id"]}), "server_group_members"),
        }
        all_foreseen(member, cases)


def create_in_heat(world, name, resources):
    """Create a stack that Heat owns."""
    body = {"stack_name": name, "template": hot(resources)}
    heat = world.behind_its_back.connection.api("orchestration")
    path = f"/stacks/{name}/{heat.call_once('POST', '/stacks', body)['stack']['id']}"

    def final_status():
        status = heat.get(path)["stack"]["stack_status"]
        return status != "CREATE_IN_PROGRESS" and status

    assert world.until(final_status) == "CREATE_COMPLETE"


def test_a_plan_for_a_stack_of_heat_s_is_tried(member):
    def at(address):
        return port("private", fixed_ips=[{"ip_address": address}])

    shop = {"db": at("10.0.0.205")}
    create_in_heat(member, "shop", shop)
    # Neither is forced, since Heat would retry for minutes.
    for name, kept, holder in (("shop", shop, "stack"), ("ours", {}, "Heat's stack")):
        fit = member.preview(hot(kept | {"web": at("10.0.0.205")}), name=name).fit
        assert fit.verdict == "no-fit" and f"db of {holder} 'shop'" in fit.reasons[0]
    works(member, member.preview(hot(shop | {"web": at("10.0.0.206")}), name="shop"))
    plan = member.engine.preview_delete("shop")
    assert plan.fit.verdict == "fits" and member.run(plan).succeeded


def test_another_project_s_external_network_is_counted_or_gives_a_doubt(real, member):
    theirs = {"project_id": real.id_of("project", "service")}
    outside = real.make("network", name="outside", **theirs, **{"router:external": True})
    pool = {"allocation_pools": [{"start": "198.51.100.2", "end": "198.51.100.5"}], "ip_version": 4}
    real.make("subnet", network_id=outside["id"], cidr="198.51.100.0/24", **pool, **theirs)
    for address in ("198.51.100.2", "198.51.100.99"):  # Neutron counts both as used.
        real.make("port", network_id=outside["id"], fixed_ips=[{"ip_address": address}], **theirs)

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

    assert real.preview(template("blue")).fit.verdict == "fits"
    plan = member.preview(template("blue"))
    [reason] = plan.fit.reasons
    assert reason.endswith("on the network 'outside'; all else fits")
    address = works(member, plan, "unknown").outputs["address"]
    plan = member.preview(template("green"))
    assert not plan.outputs
    works(member, plan)

    same = resource("Neutron::FloatingIP", floating_network="outside", floating_ip_address=address)
    plan = member.preview(hot({"same": same}), name="other")
    assert plan.fit.verdict == "no-fit" and "ip of stack 's'" in plan.fit.reasons[0]

    def floating(count, **more):
        ip = resource("Neutron::FloatingIP", floating_network="outside", **more)
        return real.preview(hot({"ip": group(count, ip)}))

    assert floating(1).fit.verdict == "fits"
    # Only an admin may choose the address.
    assert "already allocated" in foreseen(real, floating(1, floating_ip_address="198.51.100.2"))
    assert "all 4 are taken" in foreseen(real, floating(2))
    real.delete()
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
        found = Listings(world.behind_its_back, world.engine._wiring.store).snapshot(kinds)
        assert not found.unread
        return {item.id for item in found.items}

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
