"""A preview tells whether a plan fits, and the apply places resources where it said."""

import pytest
from bench import group, host, hot, ref, resource, server

from stackview.engine import NoFit

GIB = 1024
PINNED = {"hw:cpu_policy": "dedicated"}


def flavor(vcpus, gib, **specs):
    return {
        "vcpus": vcpus,
        "ram": gib * GIB,
        "disk": 1,
        "extra_specs": {f"hw:{k}": v for k, v in specs.items()},
    }


def assert_placed_as_planned(bench, plan):
    assert plan.fit.verdict == "fits", plan.fit.reasons
    bench.complete(plan)
    for path, placement in plan.fit.placements.items():
        assert bench.engine.describe(plan.stack, path).allocation == placement


def test_free_capacity_that_no_single_cell_has_does_not_fit(bench):
    cells = [{"VCPU": 16, "MEMORY_MB": size * GIB} for size in (128, 64)]
    bench.cloud(
        providers=[host("cn", *cells)],
        allocations={
            "a": {"cn-0": {"MEMORY_MB": 112 * GIB}},
            "b": {"cn-1": {"MEMORY_MB": 48 * GIB}},
        },
        flavors={"one": flavor(2, 32, numa_nodes=1), "two": flavor(2, 32, numa_nodes=2)},
    )
    held = bench.objects()
    plan = bench.preview(hot({"db": server(flavor="one")}))
    assert plan.fit.verdict == "no-fit"
    assert plan.fit.reasons[0].startswith("db: ")
    assert "32 GiB free on the host, largest cell has 16, short by 16" in plan.fit.reasons[0]
    with pytest.raises(NoFit, match="short by 16"):
        bench.engine.apply(plan)
    assert (bench.engine.stacks(deleted=True), bench.objects()) == ([], held)

    forced = bench.run(bench.preview(hot({"db": server(flavor="one")}), name="forced"), force=True)
    assert forced.status == "CREATE_FAILED" and "short by 16" in forced.failure.reason
    assert_placed_as_planned(bench, bench.preview(hot({"db": server(flavor="two")})))
    assert bench.engine.show("s").resources["db"].summary == "cn cells 0+1"


def test_cpus_in_one_cell_and_memory_in_the_other(bench):
    bench.cloud(
        providers=[
            host("cn", {"PCPU": 8, "MEMORY_MB": 2 * GIB}, {"PCPU": 1, "MEMORY_MB": 64 * GIB})
        ],
        flavors={"pinned": flavor(4, 16, cpu_policy="dedicated")},
    )
    assert bench.preview(hot({"db": server(flavor="pinned")})).fit.verdict == "no-fit"


def use_one_cell_cloud(bench, cpus, **more):
    sizes = {f"c{n}": flavor(n, 1, cpu_policy="dedicated") for n in range(1, 9)}
    bench.cloud(
        providers=[host("cn", {"PCPU": cpus, "MEMORY_MB": 64 * GIB})], flavors=sizes, **more
    )


def test_a_replacement_needs_room_for_the_old_and_the_new(bench):
    use_one_cell_cloud(bench, 10)
    bench.apply(hot({"db": server(flavor="c6")}))
    plan = bench.preview(hot({"db": server(flavor="c6", user_data="new")}))
    assert plan.fit.verdict == "no-fit"
    assert "short by 2" in plan.fit.reasons[0] and "old and new coexist" in plan.fit.reasons[-1]


def test_capacity_before_at_the_peak_and_after(bench):
    use_one_cell_cloud(bench, 10)
    bench.apply(hot({"db": server(flavor="c4")}))

    def cpus(plan):
        return [(u.before, u.peak, u.after) for u in plan.fit.usage if u.resource_class == "PCPU"]

    assert cpus(bench.preview(hot({"db": server(flavor="c3", user_data="new")}))) == [(4, 7, 3)]
    assert cpus(bench.preview(hot({"db": server(flavor="c6")}))) == [(4, 10, 6)]
    assert cpus(bench.engine.preview_delete("s")) == [(4, 4, 0)]


def test_resizes_take_turns_when_each_needs_the_room_of_the_last(bench):
    use_one_cell_cloud(bench, 8, latency=0.05)
    bench.apply(hot({"pool": group(3, server(flavor="c1"))}))
    assert_placed_as_planned(bench, bench.preview(hot({"pool": group(3, server(flavor="c2"))})))


def test_another_order_is_tried_when_the_first_does_not_fit(bench):
    cell = {"PCPU": 4, "MEMORY_MB": 64 * GIB}
    sizes = {f"c{n}": flavor(n, n, cpu_policy="dedicated") for n in (2, 4)}
    bench.cloud(providers=[host("a", cell), host("b", cell)], flavors=sizes)
    servers = {"x": server(flavor="c2"), "y": server(flavor="c2"), "z": server(flavor="c4")}
    assert_placed_as_planned(bench, bench.preview(hot(servers)))


@pytest.mark.parametrize(("policy", "hosts"), [("anti-affinity", 4), ("affinity", 1)])
def test_server_groups_decide_the_hosts(bench, policy, hosts):
    def template(count):
        member = server(scheduler_hints={"group": ref("apart")})
        return hot(
            {
                "apart": resource("Nova::ServerGroup", policies=[policy]),
                "pool": group(count, member),
            }
        )

    assert_placed_as_planned(bench, bench.preview(template(3)))
    assert_placed_as_planned(bench, bench.preview(template(4)))
    members = [r for r in bench.engine.show("s").resources.values() if r.type == "OS::Nova::Server"]
    assert len({member.summary.split()[0] for member in members}) == hosts
    fifth = bench.preview(template(5)).fit
    assert (fifth.verdict == "no-fit") == (policy == "anti-affinity")


def test_a_zone_narrows_the_hosts(bench):
    cell = {"VCPU": 4, "MEMORY_MB": 64 * GIB}
    bench.cloud(providers=[host("a", cell), host("b", cell) | {"aggregates": ["zone:east"]}])
    assert (
        bench.apply(hot({"web": server(availability_zone="east")})).resources["web"].summary
        == "b cell 0"
    )
    (reason,) = bench.preview(hot({"web": server(availability_zone="eest")}), name="t").fit.reasons
    assert "did you mean 'east'" in reason


def test_quotas_are_part_of_the_fit(bench):
    bench.cloud(quotas={"instances": 3, "gigabytes": 10})
    assert_placed_as_planned(
        bench,
        bench.preview(hot({"pool": group(2, server()), "v": resource("Cinder::Volume", size=8)})),
    )
    plan = bench.preview(
        hot({"pool": group(5, server()), "v": resource("Cinder::Volume", size=11)})
    )
    assert plan.fit.verdict == "no-fit"
    assert plan.fit.reasons == (
        "pool/3: over the quota for instances: the plan needs 3 more, 2 of 3 are used, short by 2",
        "v: over the quota for gigabytes: the plan needs 3 more, 8 of 10 are used, short by 1",
    )
    assert "quota exceeded" in bench.run(plan, force=True).failure.reason


def test_volumes_are_placed_and_grow_where_they_are(bench):
    store = {"name": "ceph", "traits": ["CUSTOM_VOLUME_STORAGE"], "inventories": {"DISK_GB": 100}}
    bench.cloud(providers=[store])
    for size in (60, 100):
        plan = bench.preview(hot({"v": resource("Cinder::Volume", size=size)}))
        assert plan.fit.placements == {"v": {"ceph": {"DISK_GB": size}}}
        assert_placed_as_planned(bench, plan)
    assert bench.preview(hot({"v": resource("Cinder::Volume", size=101)})).fit.verdict == "no-fit"


def test_a_preview_is_not_a_reservation(bench):
    use_one_cell_cloud(bench, 8)
    first, second = (bench.preview(hot({"db": server(flavor="c6")}), name=name) for name in "ab")
    bench.complete(first)
    with pytest.raises(NoFit):
        bench.engine.apply(second)


def test_the_fit_of_a_repair_is_worked_out_again(bench):
    use_one_cell_cloud(bench, 8)
    template = hot({"db": server(flavor="c6")})
    bench.apply(template)
    bench.behind_its_back.delete("server", bench.ids()["db"])
    repair = bench.preview(template, refresh=True)
    bench.apply(template, name="other")
    with pytest.raises(NoFit, match="db: "):
        bench.engine.apply(repair)


def test_two_stacks_racing_for_the_last_slot(bench):
    use_one_cell_cloud(bench, 8)
    # The wait lets both pass their own check before either claims.
    template = hot(
        {
            "wait": resource("Heat::TestResource", wait_secs=0.5),
            "db": server(flavor="c6", _depends_on="wait"),
        }
    )
    plans = [bench.preview(template, name=name) for name in "ab"]
    with bench.reopened() as other:
        racing = [
            engine.apply(plan, force=True)
            for engine, plan in zip((bench.engine, other), plans, strict=True)
        ]
        assert all(operation.wait(60) for operation in racing)
    assert sorted(operation.status for operation in racing) == ["CREATE_COMPLETE", "CREATE_FAILED"]
    assert len(bench.objects("server")) == 1


def test_a_server_that_is_deleted_before_its_replacement_needs_no_room_for_both(bench):
    def template(user_data):
        devices = [{"volume_id": ref("root")}]
        web = resource(
            "Nova::Server", flavor="m1.tiny", block_device_mapping_v2=devices, user_data=user_data
        )
        return hot({"root": resource("Cinder::Volume", size=1, image="cirros"), "web": web})

    bench.cloud(quotas={"instances": 1}, providers=[host("one", {"VCPU": 1, "MEMORY_MB": 512})])
    bench.apply(template("a"))
    plan = bench.preview(template("b"))
    assert plan.fit.verdict == "fits"
    bench.complete(plan)
