"""Software deployments, and groups of them."""

import pytest
from bench import actions, attr, change_of, hot, probe, ref, resource, server

from stackview.engine import InvalidInput, Refused

OUTPUTS = [{"name": "result"}, {"name": "trouble", "error_output": True}]


def deployed(text="v1", inputs=(), outputs=OUTPUTS, **properties):
    resources = {
        "config": resource("Heat::SoftwareConfig", config=text, inputs=[*inputs], outputs=outputs),
        "vm": server(user_data_format="SOFTWARE_CONFIG"),
        "deploy": resource(
            "Heat::SoftwareDeployment", config=ref("config"), server=ref("vm"), **properties
        ),
        "after": probe(value=attr("deploy", outputs[0]["name"])),
    }
    values = {"result": attr("after", "output"), "stdout": attr("deploy", "deploy_stdout")}
    return hot(resources, outputs={name: {"value": value} for name, value in values.items()})


def answer(bench, operation, data):
    """Signal the deployment, wait for the operation, and return its outputs or why it failed."""
    bench.engine.signal("s", "deploy", data)
    assert operation.wait(30)
    return operation.failure.reason if operation.failure else bench.engine.show("s").outputs


def test_outputs_come_from_the_signal_and_reach_dependents(bench, start):
    plan = bench.preview(deployed())
    assert "`stackview signal s deploy`" in plan.warnings[0].message
    signal = {"result": "one", "deploy_stdout": "hi", "deploy_status_code": "0"}
    assert answer(bench, start(plan, "deploy"), signal) == {"result": "one", "stdout": "hi"}
    assert actions(bench.preview(deployed())) == {}
    with pytest.raises(Refused, match="not waiting"):
        bench.engine.signal("s", "deploy", {})

    plan = bench.preview(deployed("v2", outputs=[{"name": "new"}]))
    assert actions(plan) == {"config": "replace", "deploy": "update", "after": "update"}
    assert change_of(plan, "after").diff[0].after == {"unknown": True}
    assert answer(bench, start(plan, "deploy"), {"new": "two"}) == {"result": "two", "stdout": None}


@pytest.mark.parametrize(
    ("signal", "words"),
    [
        (
            {"deploy_status_code": 2, "deploy_stderr": "no"},
            "deploy_status_code: 2, deploy_stderr: no",
        ),
        ({"trouble": "disk full"}, "trouble: disk full"),
    ],
)
def test_a_guests_failure_fails_the_deployment(bench, start, signal, words):
    assert answer(bench, start(bench.preview(deployed()), "deploy"), signal).endswith(words)
    operation = start(bench.engine.preview_retry("s"), "deploy")
    assert answer(bench, operation, {"result": "ok"})["result"] == "ok"


@pytest.mark.parametrize("quiet", [{"signal_transport": "NO_SIGNAL"}, {"actions": ["UPDATE"]}])
def test_some_deployments_wait_for_nothing(bench, quiet):
    plan = bench.preview(deployed(**quiet))
    assert plan.warnings == ()
    assert bench.complete(plan).outputs["stdout"] is None


def test_a_rehearsal_assumes_every_action(bench):
    plan = bench.preview(deployed(actions=["CREATE", "SUSPEND", "DELETE"]), rehearse=True)
    assert bench.complete(plan).outputs == {"result": "assumed-result", "stdout": ""}
    for preview in (bench.engine.preview_suspend, bench.engine.preview_delete):
        plan = preview("s")
        assert "assuming that deploy succeeds" in plan.warnings[0].message
        bench.complete(plan)


def test_an_input_can_replace_it_and_the_predecessor_runs_its_delete(bench, start):
    def template(**values):
        inputs = [{"name": "disk", "replace_on_change": True, "default": "a"}, {"name": "motd"}]
        return deployed(inputs=inputs, input_values=values, actions=["DELETE"])

    bench.apply(template())
    assert change_of(bench.preview(template(motd="x", disk="a")), "deploy").action == "update"
    plan = bench.preview(template(disk="b"))
    assert (change_of(plan, "deploy").action, len(plan.warnings)) == ("replace", 1)
    assert answer(bench, start(plan, "deploy"), {})["stdout"] is None


def test_a_component_brings_its_own_actions(bench, start):
    template = deployed()
    configs = [{"actions": ["SUSPEND"], "tool": "script", "config": "stop"}]
    template["resources"]["config"] = resource("Heat::SoftwareComponent", configs=configs)
    bench.apply(template)
    answer(bench, start(bench.engine.preview_suspend("s"), "deploy"), {})
    assert bench.engine.show("s").status == "SUSPEND_COMPLETE"


def grouped(type_name, *names, **more):
    config = resource("Heat::StructuredConfig", config={"a": {"get_input": "a"}}, outputs=OUTPUTS)
    servers = {name: ref(name) for name in names}
    resources = {name: server(user_data_format="SOFTWARE_CONFIG") for name in names}
    resources["all"] = resource(f"Heat::{type_name}", config=ref("config"), servers=servers, **more)
    outputs = {name: {"value": attr("all", name)} for name in ("deploy_status_codes", "result")}
    return hot(resources | {"config": config}, outputs=outputs)


@pytest.mark.parametrize("kind", ["Software", "Structured"])
@pytest.mark.parametrize("ending", ["DeploymentGroup", "Deployments"])
def test_a_group_has_a_deployment_for_each_server(bench, kind, ending):
    stack = bench.apply(grouped(kind + ending, "a", "b"), rehearse=True)
    assert stack.resources["all/a"].type == f"OS::Heat::{kind}Deployment"
    assert stack.outputs["deploy_status_codes"] == {"a": 0, "b": 0}
    assert stack.outputs["result"].keys() == {"a", "b"}
    plan = bench.preview(grouped(kind + ending, "b", "c"), rehearse=True)
    members = {path: action for path, action in actions(plan).items() if "/" in path}
    assert members == {"all/c": "create", "all/a": "delete"}


def test_strict_inputs_must_have_values(bench):
    template = grouped("StructuredDeploymentGroup", "a", input_values_validate="STRICT")
    with pytest.raises(InvalidInput, match="the input a, which has no value"):
        bench.preview(template)


def test_a_config_must_be_the_stacks(bench):
    template = deployed()
    template["resources"]["deploy"]["properties"]["config"] = "elsewhere"
    with pytest.raises(InvalidInput, match="not the id of a config"):
        bench.preview(template)
