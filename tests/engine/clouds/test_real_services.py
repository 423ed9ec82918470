"""Cases that need the real OpenStack services: kills, drift, scheduling and non-admin users."""

import json
from pathlib import Path

import pytest
from bench import actions, change_of, group, hot, resource, server
from real_support import killed_after

from stackview.engine import Inputs, InvalidInput
from stackview.engine.running import late_creates

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]

SAMPLE = Path(__file__).parents[3] / "samples/templates/three-tier.yaml"
SMALL = {"db_flavor": "m1.small", "web_flavor": "m1.tiny", "web_count": "2"}
PRIVATE = [{"network": "private"}]


def sample(**parameters):
    return Inputs(SAMPLE, parameters=SMALL | parameters)


def test_the_web_sample_survives_kills_and_drift(real):
    engine, cloud, before = real.engine, real.behind_its_back, real.objects()
    plan = engine.preview("s", sample())
    assert (plan.fit.verdict, plan.cloud_label) == ("fits", "peer, project demo, region RegionOne")

    given = ["-t", str(SAMPLE), *(f"-P{name}={value}" for name, value in SMALL.items())]
    killed_after("POST /subnets", "create", "s", *given)
    for path in ("/volumes", "/servers"):
        assert engine.show("s").interrupted
        killed_after(f"POST {path}", "retry", "s")
    stack = real.complete(engine.preview_retry("s"))
    ids, made = real.ids(), real.objects() - before
    counts = {kind: sum(k == kind for k, _ in made) for kind, _ in made}
    once = dict.fromkeys(("network", "subnet", "volume", "loadbalancer"), 1)
    assert counts == once | {"port": 5, "server": 4}
    assert len(stack.outputs["web_addresses"]) == 2
    assert actions(engine.preview("s", sample(), refresh=True)) == {}

    changed = sample(web_flavor="m1.small", release="v2")
    plan = engine.preview("s", changed)
    assert (change_of(plan, "web/0").effects, change_of(plan, "app").action) == (
        ("reboot",),
        "replace",
    )
    assert real.complete(plan).outputs == stack.outputs
    assert {path for path, id in real.ids().items() if ids[path] != id} == {"app"}
    assert cloud.read("server", ids["app"]) is None
    resized = cloud.read("server", ids["web/1"])
    assert (resized["status"], resized["flavor"]["name"]) == ("ACTIVE", "m1.small")
    assert real.run_check().succeeded

    cloud.update("server", ids["web/0"], {"metadata": {"upstream": "elsewhere"}})
    real.remove("server", ids["web/1"])
    assert not real.run_check().succeeded
    found = engine.show("s").resources
    assert [diff.property for diff in found["web/0"].drift] == ["metadata"]
    assert "gone" in found["web/1"].reason
    real.complete(engine.preview("s", changed, refresh=True))
    assert real.run_check().succeeded

    real.delete()
    assert real.objects() == before
    assert not cloud.read_capacity().fleet.allocations
    state = b"".join(path.read_bytes() for path in engine.home.rglob("*") if path.is_file())
    assert not [s for s in cloud.connection.secrets if s.encode() in state]


def test_a_kill_and_then_a_delete_leaves_nothing(real):
    template = real.write("main.yaml", hot({"server": server(networks=PRIVATE)}))
    before = real.objects()
    killed_after("POST /servers", "create", "s", "-t", str(template))
    real.delete()
    assert real.objects() == before


def test_a_kill_during_a_resize_is_confirmed_by_the_retry(real):
    real.apply(hot({"server": server(flavor="m1.tiny", networks=PRIVATE)}))
    id, template = (
        real.ids()["server"],
        real.write("b.yaml", hot({"server": server(networks=PRIVATE)})),
    )
    killed_after(f"POST /servers/{id}/action", "update", "s", "-t", str(template))
    real.complete(real.engine.preview_retry("s"))
    item = real.behind_its_back.read("server", id)
    assert (item["status"], item["flavor"]["name"]) == ("ACTIVE", "m1.small")


def test_the_operator_is_asked_about_what_carries_no_mark(real, monkeypatch):
    monkeypatch.setattr(late_creates, "WAIT_SECONDS", 0)  # No call is still under way at a kill.
    named = resource("Nova::ServerGroup", name="theirs-or-ours", policies=["affinity"])
    template = real.write("main.yaml", hot({"group": named}))
    killed_after("POST /os-server-groups", "create", "s", "-t", str(template))
    id = real.id_of("server_group", "theirs-or-ours")
    for preview in (real.engine.preview_retry, real.engine.preview_delete):
        with pytest.raises(Exception, match=f"nothing shows whether .* {id}.*stackview forget"):
            preview("s")
    real.remove("server_group", id)
    real.complete(real.engine.preview_retry("s"))


def test_no_valid_host_is_foreseen_and_explained(real):
    # Its 11 vCPUs are within a host's overcommitted 40, but not within its real 10.
    real.make("flavor", id="wide", name="wide", vcpus=11, ram=512, disk=1)
    wide = hot({"server": server(flavor="wide", networks=PRIVATE)})
    plan = real.preview(wide)
    assert plan.fit.verdict == "no-fit" and "max_unit is 10" in plan.fit.reasons[0]
    reason = real.run(plan, force=True).failure.reason
    assert "went to ERROR: No valid host was found" in reason and "max_unit is 10" in reason

    real.apply(hot({"server": server(flavor="m1.tiny", networks=PRIVATE)}))
    reason = real.run(real.preview(wide), force=True).failure.reason
    assert "stays on m1.tiny; no valid host" in reason and "max_unit is 10" in reason
    assert real.behind_its_back.read("server", real.ids()["server"])["status"] == "ACTIVE"


def test_the_fit_knows_zones_disabled_hosts_and_quotas(real):
    def hosts(template):
        return {host for held in real.preview(template).fit.placements.values() for host in held}

    cloud, pair = real.behind_its_back, hot({"servers": group(2, server(networks=PRIVATE))})
    assert hosts(pair) == {"compute1", "compute2"}
    rack = resource("Nova::HostAggregate", name="r", availability_zone="east", hosts=["compute2"])
    real.apply(hot({"rack": rack}), name="zone")
    east = hot({"servers": group(2, server(networks=PRIVATE, availability_zone="east"))})
    assert hosts(east) == {"compute2"}

    nova = cloud.connection.api("compute")
    [service] = nova.get("/os-services", host="compute2")["services"]
    nova.call("PUT", f"/os-services/{service['id']}", {"status": "disabled"})
    try:
        assert hosts(pair) == {"compute1"}
    finally:
        nova.call("PUT", f"/os-services/{service['id']}", {"status": "enabled"})

    def eastern(flavor):
        return hot({"server": server(flavor=flavor, networks=PRIVATE, availability_zone="east")})

    real.apply(eastern("m1.tiny"), name="east")
    plan = real.preview(eastern("m1.small"), name="east")
    assert plan.fit.verdict == "unknown" and "only its own host" in plan.fit.reasons[0]
    assert "only its own host, compute2" in real.run(plan).failure.reason
    real.delete("east")

    fit = real.preview(hot({"servers": group(11, server(networks=PRIVATE))})).fit
    assert fit.verdict == "no-fit" and "over the quota for instances" in fit.reasons[0]


def test_a_missing_name_is_refused_at_preview(real):
    template = hot(
        {
            "balancer": resource("Octavia::LoadBalancer", vip_subnet="private-subnet", flavor="xl"),
            "server": server(image="ciros", networks=PRIVATE),
        }
    )
    with pytest.raises(InvalidInput) as refusal:
        real.preview(template)
    for words in ("flavor 'xl'", "did you mean 'cirros'"):
        assert words in str(refusal.value)


def test_a_member_cannot_see_capacity_and_everything_else_works(member):
    def template(flavor):
        return hot(
            {
                "server": server(
                    flavor=flavor, networks=PRIVATE, key_name="default", security_groups=["default"]
                ),
                "volume": resource("Cinder::Volume", size=1),
                "attachment": resource(
                    "Cinder::VolumeAttachment",
                    instance_uuid={"get_resource": "server"},
                    volume_id={"get_resource": "volume"},
                ),
            }
        )

    plan = member.preview(template("m1.tiny"))
    assert plan.fit.verdict == "unknown" and "HTTP 403" in plan.fit.reasons[0]
    member.complete(plan)
    member.apply(template("m1.small"))
    assert member.run_check().succeeded
    assert member.engine.describe("s", "server").allocation == {}
    many = hot({"servers": group(10, server(networks=PRIVATE))})
    assert "over the quota" in json.dumps(member.preview(many, name="t").fit.reasons)
