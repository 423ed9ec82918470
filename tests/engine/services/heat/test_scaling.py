"""Autoscaling groups, instance groups and scaling policies."""

import time

import pytest
from bench import actions, attr, change_of, group, host, hot, probe, ref, resource, server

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


def test_what_is_not_honoured_is_refused_by_name(bench):
    with pytest.raises(InvalidInput, match="does not support 'LoadBalancerNames'"):
        bench.preview(instances(1, LoadBalancerNames=["lb"]))


def metadata_of(bench, path):
    return bench.behind_its_back.read("server", bench.ids()[path])["metadata"]


def aws_group(**properties):
    sizes = {"AvailabilityZones": ["nova"], "MinSize": 1, "MaxSize": 2}
    return resource("AWS::AutoScaling::AutoScalingGroup", **sizes, **properties)


def test_instances_are_tagged_for_alarms(bench):
    template = instances(1)
    own = [{"Key": "metering.tier", "Value": "web"}]
    template["resources"]["aws"] = aws_group(LaunchConfigurationName=ref("launch"), Tags=own)
    bench.apply(template)
    ids = bench.ids()
    assert metadata_of(bench, "pool/0") == {"metering.groupname": ids["pool"]}
    assert metadata_of(bench, "aws/0") == {
        "metering.tier": "web",
        "metering.AutoScalingGroupName": ids["aws"],
    }
    assert actions(bench.preview(template)) == {}


def test_instances_can_be_made_like_a_server_of_the_stack(bench):
    def template(like):
        launch = resource(
            "AWS::AutoScaling::LaunchConfiguration", InstanceId=like, InstanceType="m1.tiny"
        )
        groups = {
            "a": aws_group(InstanceId=like),
            "b": aws_group(LaunchConfigurationName=ref("launch")),
        }
        return hot({"model": server(key_name="default"), "launch": launch, **groups})

    with pytest.raises(InvalidInput, match="'InstanceId' only for a server of this stack"):
        bench.preview(template("somebody-elses"))
    bench.apply(template(ref("model")))
    for path, flavor in (("a/0", "m1.small"), ("b/0", "m1.tiny")):
        given = bench.engine.describe("s", path).properties
        found = [given[name] for name in ("ImageId", "InstanceType", "KeyName")]
        assert found == ["cirros", flavor, "default"]
    assert actions(bench.preview(template(ref("model")))) == {}


def test_a_members_own_keys_count_as_in_heat(bench):
    ignored = {"_depends_on": "size", "_condition": False, "_external_id": "x"}
    volume = resource("Cinder::Volume", size=1, _deletion_policy="Retain", **ignored)
    plan = bench.preview(scalable(volume, desired_capacity=2))
    assert sum("has no effect, as in Heat" in w.message for w in plan.warnings) == 3
    bench.complete(plan)
    assert scale(bench, "down") == 1
    assert len(bench.objects("volume")) == 2
    with pytest.raises(InvalidInput, match="Delete, Retain or Snapshot"):
        bench.preview(scalable(probe(_deletion_policy="Keep")))


def test_a_members_update_policy_is_its_own(bench):
    def template(value):
        rule = {"rolling_update": {"max_batch_size": 1}}
        member = probe(value=value, action_wait_secs={"update": 0.02})
        return scalable(group(2, member, _update_policy=rule))

    bench.apply(template("a"))
    bench.apply(template("b"))
    events = bench.engine.events("s", operation=2)
    order = [e.status for e in events if (e.resource or "").startswith("pool/0/")]
    assert order == ["UPDATE_IN_PROGRESS", "UPDATE_COMPLETE"] * 2


def test_each_policy_has_a_secret_url_that_an_update_keeps(bench):
    def template(amount):
        aws = resource(
            "AWS::AutoScaling::ScalingPolicy",
            AutoScalingGroupName=ref("pool"),
            AdjustmentType="ChangeInCapacity",
            ScalingAdjustment=amount,
        )
        urls = [attr("up", "alarm_url"), attr("up", "signal_url"), attr("aws", "AlarmUrl")]
        reader = resource("Heat::Value", value=[*urls, ref("aws")])
        made = scalable(policies={"up": policy(amount), "aws": aws, "reader": reader})
        return made | {"outputs": {"urls": {"value": attr("reader", "value")}}}

    assert "/scale/" not in str(bench.apply(template(1)))
    alarm, signal, aws, reference = bench.engine.show("s", reveal=True).outputs["urls"]
    assert (alarm, aws) == (signal, reference)
    assert alarm.startswith("http://no-listener.invalid/scale/")
    assert alarm.split("/")[-1] != aws.split("/")[-1]
    assert alarm.split("/")[-1] not in str(bench.engine.describe("s", "up"))
    assert actions(bench.preview(template(2))) == {"up": "update", "aws": "update"}
