"""Files are read for Heat's stacks as Heat's own client reads them."""

import json

import pytest
from bench import actions

from stackview.engine import Inputs, InvalidInput

HEAD = "heat_template_version: 2021-04-16\n"
PROBE = f"""{HEAD}parameters: {{a: {{type: string, default: x}}, b: {{type: string, default: x}}}}
resources:
  r:
    type: OS::Heat::TestResource
    properties:
      update_replace: true
      value: |
        echo hello
"""


def sent_to_heat(heat, engine, plan):
    engine.apply(plan)
    return heat.changes[-1][-1]


@pytest.mark.parametrize(
    ("held", "value"), [(PROBE.strip(), "echo hello"), (PROBE, "echo hello\n")]
)
def test_the_file_plans_nothing_however_heat_was_sent_it(heat, engine, bench, held, value):
    heat.add("shop", held)
    plan = engine.preview("shop", Inputs(bench.write("t.yaml", "description: edited\n" + PROBE)))
    assert actions(plan) == {}
    sent = sent_to_heat(heat, engine, plan)
    assert sent["template"]["resources"]["r"]["properties"]["value"] == value


def test_other_templates_are_sent_as_the_client_sends_them(heat, engine, bench):
    heat.add("shop", HEAD)
    bench.write("inner.yaml", PROBE)
    bench.write("data.yaml", HEAD)
    text = HEAD + "resources: {n: {type: inner.yaml}}\noutputs: {o: {value: {get_file: data.yaml}}}"
    sent = sent_to_heat(heat, engine, engine.preview("shop", Inputs(bench.write("t.yaml", text))))
    assert sent["files"] == {
        "inner.yaml": PROBE.strip(),
        "data.yaml": json.dumps({"heat_template_version": "2021-04-16"}),
    }


def test_an_unquoted_value_is_taken_only_if_heat_holds_its_reading(heat, engine, bench):
    heat.add("shop", PROBE, {"parameters": {"a": 1.1}})
    template = bench.write("t.yaml", PROBE)
    plan = engine.preview(
        "shop", Inputs(template, [bench.write("e.yaml", "parameters: {a: 1.10}")])
    )
    assert plan.parameters == ()
    assert ["'1.10'" in warning.message for warning in plan.warnings] == [True]
    with pytest.raises(InvalidInput, match=r"'1\.20' or, as YAML reads it, '1\.2'"):
        engine.preview("shop", Inputs(template, [bench.write("e.yaml", "parameters: {a: 1.20}")]))


def test_one_parameter_option_sets_several(heat, cli):
    heat.add("shop", PROBE)
    plan = json.loads(cli("preview shop --existing --json -P a=1;b=2").stdout)
    assert {diff["property"]: diff["after"] for diff in plan["parameters"]} == {"a": "1", "b": "2"}
