"""Autoscaling groups, instance groups and scaling policies."""

import time

import pytest
from bench import actions, attr, change_of, host, hot, probe, ref, resource, server

from stackview.engine import InvalidInput, NoFit, Refused


def policy(amount, kind="change_in_capacity", **more):
    return resource(
        "Heat::ScalingPolicy",
        auto_scaling_group_id=ref("pool"),
        adjustment_type=kind,
        scaling_adjustment=amount,
        **more,
    )


def scalable(member=None, policies=None, **properties):
    sizes = {"min_size": 1, "max_size": 12} | properties
    resources = {
        "pool": resource("Heat::AutoScalingGroup", resource=member or probe(value="a"), **sizes),
        "size": resource("Heat::Value", value=attr("pool", "current_size")),
    }
    resources |= policies or {"up": policy(1), "down": policy(-1)}
    return hot(resources, outputs={"size": {"value": attr("size", "value")}})


def members(bench):
    return sorted((path[5:] for path in bench.ids() if path.startswith("pool/")), key=int)


def scale(bench, name):
    return bench.complete(bench.engine.preview_signal("s", name)).outputs["size"]


def test_a_signal_is_a_plan_and_the_size_outlasts_updates(bench):
    template = scalable(desired_capacity=2)
    bench.apply(template)
    plan = bench.engine.preview_signal("s", "up")
    assert actions(plan) == {"pool": "update", "pool/2": "create", "size": "update"}
    assert bench.complete(plan).outputs == {"size": 3}
    (event,) = [e for e in bench.engine.events("s") if e.status == "SIGNAL_COMPLETE"]
    assert (event.resource, event.reason) == ("up", "+1: pool goes from 2 to 3")
    assert actions(bench.preview(template)) == {}
    ids = bench.ids()
    bench.apply(scalable(probe(value="b"), desired_capacity=2))
    assert bench.ids() == ids
    assert bench.apply(scalable(desired_capacity=5)).outputs == {"size": 5}
    assert bench.apply(scalable(max_size=4)).outputs == {"size": 4}
    with pytest.raises(Refused, match="takes a plan"):
        bench.engine.signal("s", "up")


def test_unhealthy_members_go_first_then_the_oldest_and_no_name_is_reused(bench):
    bench.apply(scalable(desired_capacity=4))
    bench.engine.mark_unhealthy("s", "pool/2")
    scale(bench, "down")
    assert members(bench) == ["0", "1", "3"]
    scale(bench, "down")
    scale(bench, "up")
    assert members(bench) == ["1", "3", "4"]


@pytest.mark.parametrize(
    ("rule", "size"),
    [
        (policy(3), 8),
        (policy(-9), 1),
        (policy(2, "exact_capacity"), 2),
        (policy(99, "exact_capacity"), 12),
        (policy(1, "percent_change_in_capacity"), 6),
        (policy(-1, "percent_change_in_capacity"), 4),
        (policy(50, "percent_change_in_capacity"), 7),
        (policy(-50, "percent_change_in_capacity"), 3),
        (policy(-10, "percent_change_in_capacity", min_adjustment_step=3), 2),
    ],
)
def test_adjustments(bench, rule, size):
    bench.apply(scalable(policies={"rule": rule}, desired_capacity=5))
    assert scale(bench, "rule") == size


def test_bounds_and_cooldowns_refuse_a_signal(bench, monkeypatch):
    def wait(seconds):
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + seconds)

    bench.apply(scalable(policies={"up": policy(1, cooldown=500), "down": policy(-1)}, cooldown=60))
    with pytest.raises(Refused, match="the size of pool is 1, its min_size"):
        scale(bench, "down")
    for seconds, name in ((61, "up"), (440, "down"), (61, "down")):
        with pytest.raises(Refused, match="cooldown"):
            scale(bench, name)
        wait(seconds)
        if seconds == 61:
            scale(bench, name)
    assert members(bench) == ["1"]


def test_scaling_respects_capacity_and_protection(bench):
    bench.cloud(providers=[host("only", {"VCPU": 2, "MEMORY_MB": 4096})])
    bench.apply(scalable(server(), desired_capacity=2))
    with pytest.raises(NoFit):
        scale(bench, "up")
    bench.engine.protect("s", "pool/0")
    with pytest.raises(Refused, match="pool/0 is protected"):
        scale(bench, "down")
    assert len(bench.objects("server")) == 2


def test_a_failed_scaling_can_be_rolled_back(bench):
    template = scalable(server(), desired_capacity=2)
    bench.cloud(providers=[host("only", {"VCPU": 2, "MEMORY_MB": 4096})])
    bench.apply(template)
    ids = bench.ids()
    operation = bench.run(bench.engine.preview_signal("s", "up"), force=True, rollback=True)
    assert operation.status == "ROLLBACK_COMPLETE"
    assert bench.ids() == ids
    assert actions(bench.preview(template)) == {}


def test_a_rollback_keeps_the_members_that_were_to_go(bench):
    bench.apply(scalable(desired_capacity=3))
    ids = bench.ids()
    shrinking = scalable(desired_capacity=1)
    shrinking["resources"]["bad"] = probe(fail=True, _depends_on="pool")
    assert bench.run(bench.preview(shrinking), rollback=True).status == "ROLLBACK_COMPLETE"
    assert bench.ids() == ids


@pytest.mark.parametrize(
    ("rule", "most"),
    [({}, 1), ({"max_batch_size": 3}, 3), ({"max_batch_size": 3, "min_in_service": 2}, 2)],
)
def test_a_rolling_update_takes_members_in_batches(bench, rule, most):
    def template(value):
        member = probe(value=value, action_wait_secs={"update": 0.02})
        return scalable(member, desired_capacity=4, rolling_updates=rule)

    bench.apply(template("a"))
    bench.apply(template("b"))
    busy, peak = 0, 0
    for event in bench.engine.events("s", operation=2):
        if (event.resource or "").startswith("pool/"):
            busy += 1 if event.status.endswith("IN_PROGRESS") else -1
            peak = max(peak, busy)
    assert peak == most


def test_attributes(bench):
    template = scalable(desired_capacity=3)
    wanted = [["refs"], ["refs_map"], ["outputs", "output"], ["outputs_list", "output"]]
    wanted += [["resource.0"], ["resource.1.output"]]
    template["outputs"] |= {path[0]: {"value": attr("pool", *path)} for path in wanted}
    bench.apply(template)
    scale(bench, "down")
    first, second = bench.ids()["pool/1"], bench.ids()["pool/2"]
    assert bench.engine.show("s").outputs == {
        "size": 2,
        "refs": [first, second],
        "refs_map": {"1": first, "2": second},
        "outputs": {"1": "a", "2": "a"},
        "outputs_list": ["a", "a"],
        "resource.0": first,
        "resource.1.output": "a",
    }


def instances(size, script="#!/bin/sh\n", metadata=None, **more):
    launch = resource(
        "AWS::AutoScaling::LaunchConfiguration",
        ImageId="cirros",
        InstanceType="m1.tiny",
        UserData=script,
        _metadata=metadata or {},
    )
    given = {"AvailabilityZones": ["nova"], "LaunchConfigurationName": ref("launch"), "Size": size}
    resources = {"launch": launch, "pool": resource("Heat::InstanceGroup", **given, **more)}
    return hot(resources, outputs={"list": {"value": attr("pool", "InstanceList")}})


def test_without_a_rolling_update_only_new_instances_take_a_new_launch(bench, booted):
    assert len(bench.apply(instances(2)).outputs["list"].split(",")) == 2
    newer = instances(3, "#!/bin/bash\n")
    plan = bench.preview(newer)
    assert actions(plan) == {"launch": "replace", "pool": "update", "pool/2": "create"}
    bench.complete(plan)
    assert ["#!/bin/bash" in given for given in booted] == [False, False, True]
    assert "ec2-user" in booted[0]
    assert actions(bench.preview(newer)) == {}
    assert change_of(bench.preview(instances(3, "#!/bin/bash\n", {"a": 1})), "launch").action == (
        "replace"
    )


def test_a_rolling_update_gives_every_instance_the_new_launch_configuration(bench):
    rolling = {"_update_policy": {"RollingUpdate": {"MaxBatchSize": 1}}}
    bench.apply(instances(2, **rolling))
    plan = bench.preview(instances(2, "#!/bin/bash\n", **rolling))
    assert [change_of(plan, f"pool/{n}").action for n in "01"] == ["replace", "replace"]
    bench.complete(plan)
    assert len(bench.objects("server")) == 2


@pytest.mark.parametrize(
    ("template", "name"),
    [
        (instances(1, LoadBalancerNames=["lb"]), "LoadBalancerNames"),
        (scalable(probe(_deletion_policy="Retain")), "resource.deletion_policy"),
    ],
)
def test_what_is_not_honoured_is_refused_by_name(bench, template, name):
    with pytest.raises(InvalidInput, match=f"does not support '{name}'"):
        bench.preview(template)
