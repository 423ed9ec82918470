"""Swift's signals, the handle that each update replaces, and servers that exist already."""

import json

from bench import actions, attr, hot, probe, ref, resource, server


def swift_signal(**more):
    resources = {
        "handle": resource("Heat::SwiftSignalHandle"),
        "wait": resource("Heat::SwiftSignal", handle=ref("handle"), timeout=60, **more),
    }
    return hot(resources, outputs={"data": {"value": attr("wait", "data")}})


def test_a_swift_signal_waits_for_its_handle(bench, start):
    operation = start(bench.preview(swift_signal()), "wait")
    bench.engine.signal("s", "handle", {"id": "a", "data": 1})
    assert operation.wait(30)
    assert json.loads(bench.engine.show("s").outputs["data"]) == {"a": 1}
    assert bench.engine.describe("s", "handle").attributes["curl_cli"] == "******"
    assert actions(bench.preview(swift_signal())) == {}


def test_a_rehearsal_waits_for_none_of_them_and_an_edit_renews_the_handle(bench):
    def template(value):
        resources = {
            "renewed": resource("Heat::UpdateWaitConditionHandle"),
            "cfn": resource("AWS::CloudFormation::WaitCondition", Handle=ref("renewed"), Timeout=9),
            "machine": resource("Heat::DeployedServer", name="rack-1"),
            "deploy": resource("Heat::SoftwareDeployment", server=ref("machine")),
            "vm": server(admin_user="centos"),
            "other": probe(value=value),
        }
        outputs = {"name": {"value": attr("machine", "name")}}
        return hot(swift_signal(count=2)["resources"] | resources, outputs=outputs)

    plan = bench.preview(template("a"), rehearse=True)
    assert any("'admin_user' is ignored" in warning.message for warning in plan.warnings)
    assert bench.complete(plan).outputs == {"name": "rack-1"}
    assert actions(bench.preview(template("a"), rehearse=True)) == {}
    before, plan = bench.ids(), bench.preview(template("b"), rehearse=True)
    assert actions(plan) == {"renewed": "replace", "cfn": "replace", "other": "update"}
    bench.complete(plan)
    assert {path for path, id in bench.ids().items() if id != before[path]} == {"renewed", "cfn"}
    bench.delete()
