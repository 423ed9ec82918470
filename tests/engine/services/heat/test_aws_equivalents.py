"""AWS's scaling groups and buckets, which map onto Heat's groups and Swift's containers."""

import pytest
from bench import actions, attr, hot, ref, resource

from stackview.engine import InvalidInput, Refused


def scalable(cooldown=0, **more):
    launch = resource(
        "AWS::AutoScaling::LaunchConfiguration", ImageId="cirros", InstanceType="m1.tiny"
    )
    pool = resource(
        "AWS::AutoScaling::AutoScalingGroup",
        AvailabilityZones=["nova"],
        LaunchConfigurationName=ref("launch"),
        **{"MinSize": 0, "MaxSize": 4, "DesiredCapacity": 2} | more,
    )
    up = resource(
        "AWS::AutoScaling::ScalingPolicy",
        AutoScalingGroupName=ref("pool"),
        AdjustmentType="PercentChangeInCapacity",
        ScalingAdjustment=50,
        Cooldown=cooldown,
    )
    return hot({"launch": launch, "pool": pool, "up": up})


def test_a_group_scales_keeps_its_size_and_cools_down(bench):
    empty, template = bench.objects(), scalable(cooldown=600)
    bench.apply(template)
    bench.complete(bench.engine.preview_signal("s", "up"))
    assert len(bench.objects("server")) == 3
    assert actions(bench.preview(template)) == {}
    with pytest.raises(Refused, match="cooldown"):
        bench.engine.preview_signal("s", "up")
    bench.apply(scalable(DesiredCapacity=0))
    assert not bench.objects("server")
    bench.complete(bench.preview(scalable()))
    bench.delete()
    assert bench.objects() == empty


def test_instances_join_the_groups_subnet(bench):
    template = scalable(VPCZoneIdentifier=[ref("subnet")], DesiredCapacity=1)
    template["resources"] |= {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.7.0.0/24"),
    }
    template["outputs"] = {"list": {"value": attr("pool", "InstanceList")}}
    assert bench.apply(template).outputs["list"].startswith("10.7.0.")
    assert actions(bench.preview(template)) == {}
    with pytest.raises(InvalidInput, match="LoadBalancerNames"):
        bench.preview(scalable(LoadBalancerNames=["lb"]))


def test_a_bucket_is_a_container(bench):
    site = resource(
        "AWS::S3::Bucket",
        AccessControl="PublicRead",
        WebsiteConfiguration={"IndexDocument": "index.html"},
        Tags=[{"Key": "team", "Value": "web"}],
    )
    made = {"site": site, "own": resource("AWS::S3::Bucket", AccessControl="Private")}
    outputs = {"url": {"value": attr("site", "WebsiteURL")}, "name": {"value": ref("site")}}
    empty, template = bench.objects(), hot(made, outputs=outputs)
    shown = bench.apply(template).outputs
    assert shown["url"].endswith(f"/{shown['name']}")
    read = {p: bench.behind_its_back.read("container", id) for p, id in bench.ids().items()}
    assert (
        read["site"]["headers"].items()
        >= {
            "x-container-read": ".r:*",
            "x-container-meta-web-index": "index.html",
            "x-container-meta-s3-tag-team": "web",
        }.items()
    )
    assert "x-container-read" not in read["own"]["headers"]
    assert actions(bench.preview(template, refresh=True)) == {}
    closed = {"headers": {"X-Container-Read": "", "X-Container-Meta-S3-Tag-team": "db"}}
    bench.behind_its_back.update("container", bench.ids()["site"], closed)
    assert actions(bench.preview(template, refresh=True)) == {"site": "replace"}
    bench.delete()
    assert bench.objects() == empty
    wide = {
        n: resource("AWS::S3::Bucket", AccessControl=n)
        for n in ("PublicReadWrite", "AuthenticatedRead")
    }
    plan = bench.preview(hot(wide))
    assert "nobody write" in str(plan.warnings) and "only the users of this" in str(plan.warnings)
    bench.complete(plan)
    headers = {
        n: bench.behind_its_back.read("container", id)["headers"] for n, id in bench.ids().items()
    }
    assert headers["PublicReadWrite"]["x-container-read"] == ".r:*"
    assert "x-container-write" not in headers["PublicReadWrite"]
    assert "x-container-read" not in headers["AuthenticatedRead"]
