"""The plan says what goes out of service, in an operator's words."""

import pytest
from bench import attr, change_of, group, hot, linked, ref, resource, server
from sample_stacks import STACKS

ROLLING = {"rolling_update": {"max_batch_size": 1}}


def rebuilt(version, **more):
    given = {"user_data": f"v{version}", "user_data_update_policy": "REBUILD"}
    return server(networks=[{"network": "private"}], **given, **more)


def warnings(plan):
    return [warning.message for warning in plan.warnings]


def test_a_rebuild_is_called_so(bench):
    bench.apply(hot({"web": rebuilt(1)}))
    change = change_of(bench.preview(hot({"web": rebuilt(2)})), "web")
    assert change.effects == ("data-loss", "reboot") and change.note.endswith("rebuild")


def test_detaching_a_volume_is_downtime(bench):
    bench.apply(template := linked())
    del template["resources"]["attachment"]
    assert change_of(bench.preview(template), "attachment").effects == ("downtime",)


@pytest.mark.parametrize(("policy", "warned"), [({}, True), (ROLLING, False)])
def test_a_group_that_goes_down_at_once_is_warned_of(bench, policy, warned):
    first, second = (hot({"web": group(2, rebuilt(n), _update_policy=policy)}) for n in (1, 2))
    bench.apply(first)
    said = warnings(bench.preview(second))
    assert [text.startswith("all 2 members of web may be out") for text in said] == [True] * warned


def test_a_pool_that_goes_down_at_once_is_warned_of(bench):
    def template(a, b, **more):
        resources = {name: STACKS["balancing"][name] for name in ("balancer", "listener", "pool")}
        for name in "ab":
            place = {"pool": ref("pool"), "address": attr(name, "first_address")}
            resources[f"in_{name}"] = resource("Octavia::PoolMember", **place, protocol_port=80)
        return hot(resources | {"a": rebuilt(a), "b": rebuilt(b, **more)})

    bench.apply(template(1, 1))
    assert warnings(bench.preview(template(2, 2))) == [
        "all 2 members of the pool 'pool' may be out of service at once"
    ]
    assert not warnings(bench.preview(template(2, 1)))
    assert not warnings(bench.preview(template(2, 2, _depends_on="a")))


def test_a_disk_that_a_rollback_could_not_shrink_is_warned_of(bench):
    def template(flavor, size):
        return hot({"web": server(flavor=flavor), "data": resource("Cinder::Volume", size=size)})

    bench.apply(template("m1.tiny", 1))
    plan = bench.preview(template("m1.small", 2))
    (said,) = plan.warnings_for(rollback=True)
    assert "a rollback would have to shrink the disk of web, data" in said.message
    assert plan.warnings_for(rollback=False) == ()
