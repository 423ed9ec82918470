"""An update shows the new value of an output wherever that is certain, and only there."""

import pytest
from bench import attr, group, hot, linked, ref, resource, server

from stackview.engine import Diff

UNKNOWN = {"unknown": True}
ON_PRIVATE = server(networks=[{"network": "private"}])


def outputs(**values):
    return {name: {"value": value} for name, value in values.items()}


def shown(plan):
    return {diff.property: diff.after for diff in plan.outputs}


@pytest.mark.parametrize(
    ("member", "value"),
    [
        (ON_PRIVATE, attr("web", "first_address")),
        (ON_PRIVATE, attr("web", "attributes", "networks")),
        (ON_PRIVATE, {"list_join": [",", attr("web", "first_address")]}),
        (resource("Neutron::Port", network="private"), attr("web", "fixed_ips", 0, "ip_address")),
        (resource("member.yaml"), attr("web", "address")),
    ],
)
def test_scaling_in_shows_the_addresses_of_the_survivors(bench, member, value):
    parts = {
        "port": resource("Neutron::Port", network="private"),
        "vm": server(networks=[{"port": ref("port")}]),
    }
    address = attr("port", "fixed_ips", 0, "ip_address")
    bench.write("member.yaml", hot(parts, outputs=outputs(address=address)))
    bench.apply(hot({"web": group(3, member)}, outputs=outputs(all=value)))
    plan = bench.preview(hot({"web": group(2, member)}, outputs=outputs(all=value)))
    assert shown(plan) == bench.complete(plan).outputs


def test_a_signal_shows_the_addresses_that_stay_and_those_to_come(bench):
    def policy(by):
        return resource(
            "Heat::ScalingPolicy",
            auto_scaling_group_id=ref("web"),
            adjustment_type="change_in_capacity",
            scaling_adjustment=by,
        )

    web = resource(
        "Heat::AutoScalingGroup", resource=ON_PRIVATE, min_size=1, max_size=3, desired_capacity=2
    )
    listed = outputs(all=attr("web", "outputs_list", "first_address"))
    bench.apply(hot({"web": web, "up": policy(1), "down": policy(-1)}, outputs=listed))
    plan = bench.engine.preview_signal("s", "down")
    (survivor,) = bench.complete(plan).outputs["all"]
    assert shown(plan) == {"all": [survivor]}
    assert shown(bench.engine.preview_signal("s", "up")) == {"all": [survivor, UNKNOWN]}


def test_an_attribute_that_changed_after_its_step_stays_unknown(bench):
    def template(n):
        return linked() | {"outputs": outputs(both=[n, attr("volume", "status")])}

    assert bench.apply(template(1)).outputs == {"both": [1, "in-use"]}
    assert shown(bench.preview(template(2))) == {"both": [2, UNKNOWN]}


def test_an_attribute_that_another_step_may_change_stays_unknown(bench):
    def template(n):
        return linked() | {"outputs": outputs(both=[n, attr("volume", "status")])}

    detached = template(1)
    del detached["resources"]["attachment"]
    assert bench.apply(detached).outputs == {"both": [1, "available"]}
    assert shown(bench.preview(template(2))) == {"both": [2, UNKNOWN]}


def test_an_output_is_listed_if_a_restart_changes_it(bench):
    bench.apply(hot({"net": resource("Neutron::Net")}, outputs=outputs(id=ref("net"))))
    assert shown(bench.engine.preview_restart("s", "net")) == {"id": UNKNOWN}


def test_a_secret_output_is_masked_and_one_without_a_value_is_not_listed(bench):
    secret = {"value": {"get_param": "key"}}
    key = {"key": {"type": "string", "hidden": True, "default": "canary-1"}}
    off = secret | {"condition": False}
    bench.apply(hot(parameters=key, outputs={"old": off, "ends": secret, "starts": off}))
    plan = bench.preview(hot(parameters=key, outputs={"new": off, "ends": off, "starts": secret}))
    assert plan.outputs == (Diff("ends", "******", None), Diff("starts", None, "******"))


def test_the_outputs_read_alone_are_masked_and_come_with_their_errors(bench):
    parameters = {"word": {"type": "string", "hidden": True, "default": "opensesame"}}
    given = outputs(plain="x", word={"get_param": "word"}, bad=ref("nothing"))
    stack = bench.apply(hot({}, parameters=parameters, outputs=given))
    values, errors = bench.engine.outputs(stack.name)
    assert (values, errors) == (stack.outputs, stack.output_errors)
    assert (values["plain"], values["word"], list(errors)) == ("x", "******", ["bad"])
