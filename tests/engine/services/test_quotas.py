"""Quotas that a template sets: how they count in the same plan, and what a delete leaves."""

import pytest
from bench import attr, hot, ref, resource, server

NETWORKS = {"a": resource("Neutron::Net"), "b": resource("Neutron::Net")}


def networks_limit(limit, project="local", **more):
    return {"limit": resource("Neutron::Quota", project=project, network=limit, **more)}


def reasons(plan):
    return plan.fit.verdict, " ".join(plan.fit.reasons)


def test_a_new_limit_counts_in_the_fit_and_ends_with_its_resource(bench):
    bench.cloud(quotas={"networks": 1}, networks={})
    assert bench.preview(hot(NETWORKS)).fit.verdict == "no-fit"

    plan = bench.preview(hot(NETWORKS | networks_limit(2)))
    assert reasons(plan) == ("fits", "")
    assert plan.inputs.awaited_steps == {"a": ["limit"], "b": ["limit"]}
    bench.complete(plan)

    third = {"c": resource("Neutron::Net")}
    verdict, why = reasons(bench.preview(hot(NETWORKS | third | networks_limit(2))))
    assert verdict == "no-fit" and "2 of 2 are used" in why
    verdict, why = reasons(bench.preview(hot(NETWORKS | networks_limit(1))))
    assert verdict == "no-fit" and "a limit of 1 networks is below the 2 in use" in why
    assert reasons(bench.preview(hot(NETWORKS | third | networks_limit(-1)))) == ("fits", "")

    # The same limit under another name outlives the deletion of the old resource.
    bench.apply(hot(NETWORKS | {"renamed": networks_limit(2)["limit"]}))
    assert bench.behind_its_back.quotas()["networks"].limit == 2
    bench.apply(hot({"ports": resource("Neutron::Quota", project="local", port=9)}), name="other")
    plan = bench.engine.preview_delete("s")
    assert "the default for network" in plan.warnings[0].message
    bench.complete(plan)
    assert bench.behind_its_back.quotas()["ports"].limit == 9
    bench.delete("other")
    assert bench.behind_its_back.quotas()["networks"].limit == 1
    assert not bench.objects("neutron.quota")


def test_a_limit_that_cannot_be_judged_makes_the_fit_unknown(bench):
    bench.cloud(quotas={"networks": 5})
    late = {
        "value": resource("Heat::RandomString", length=2, character_sequences=[{"sequence": "9"}])
    }
    late |= networks_limit(attr("value", "value"))
    balancer = {"lb": resource("Octavia::LoadBalancer", vip_subnet="private-subnet")}
    pools = {"limit": resource("Octavia::Quota", project="local", pool=1)}
    for resources, words in (
        (NETWORKS | networks_limit(4, _depends_on="a"), "may run before they are set"),
        (NETWORKS | late, "whose value is not known"),
        (balancer | pools, "whose use stackview does not count"),
    ):
        verdict, why = reasons(bench.preview(hot(resources)))
        assert verdict == "unknown" and words in why, why

    cores = {"s": server(flavor="m1.large"), "q": resource("Nova::Quota", project="local", cores=2)}
    assert bench.preview(hot(cores)).fit.verdict == "no-fit"
    others = {"p": resource("Keystone::Project")} | networks_limit(0, project=ref("p"))
    assert reasons(bench.preview(hot(NETWORKS | others))) == ("fits", "")


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_a_delete_leaves_the_limits_that_others_set(real):
    ours = {"nova": "cores", "cinder": "volumes", "neutron": "port", "octavia": "pool"}
    theirs = {"nova": "ram", "cinder": "snapshots", "neutron": "router", "octavia": "member"}
    cloud, project = real.behind_its_back, real.make("project", name="limited")["id"]
    expected = {
        service: cloud.create(f"{service}.quota", {"project_id": project, field: 777}, "")
        for service, field in theirs.items()
    }
    real.apply(
        hot(
            {
                s: resource(f"{s.title()}::Quota", project="limited", **{f: 3})
                for s, f in ours.items()
            }
        )
    )
    for service, item in expected.items():
        assert cloud.read(f"{service}.quota", item["id"]) == item | {ours[service]: 3}
    real.delete()
    for service, item in expected.items():
        assert cloud.read(f"{service}.quota", item["id"]) == item
        cloud.delete(f"{service}.quota", item["id"])

    used = cloud.read_capacity(["networks"]).quotas["networks"].used
    for room, verdict in ((1, "no-fit"), (2, "fits")):
        plan = real.preview(hot(NETWORKS | networks_limit(used + room, project="demo")))
        assert plan.fit.verdict == verdict, plan.fit.reasons
