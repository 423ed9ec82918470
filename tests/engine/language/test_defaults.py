"""A parameter's default is checked against its constraints exactly when Heat checks it."""

import pytest
from bench import attr, group, hot, resource

from stackview.engine import InvalidInput

KEY = {"type": "string", "default": "", "constraints": [{"allowed_pattern": "[a-z]{4}"}]}
INNER = hot(parameters={"key": KEY}, outputs={"o": {"value": {"get_param": "key"}}})
GOOD = {"parameter_defaults": {"key": "abcd"}}


@pytest.mark.parametrize(
    ("nested", "value"),
    [
        (resource("inner.yaml"), "abcd"),
        (resource("inner.yaml", key="wxyz"), "wxyz"),
        (group(1, resource("inner.yaml")), ["abcd"]),
    ],
)
def test_parameter_defaults_replace_a_nested_default(bench, nested, value):
    bench.write("inner.yaml", INNER)
    outer = hot({"c": nested}, outputs={"o": {"value": attr("c", "o")}})
    assert bench.engine.validate(bench.inputs(outer, environment=GOOD)).valid
    assert bench.apply(outer, environment=GOOD).outputs == {"o": value}


@pytest.mark.parametrize(
    ("outer", "environment"),
    [
        (INNER, GOOD),
        (hot({"c": resource("inner.yaml")}), None),
        (hot({"c": resource("inner.yaml", key="wxyz")}), None),
        (hot({"c": resource("AWS::CloudFormation::Stack", TemplateURL="inner.yaml")}), GOOD),
    ],
)
def test_any_other_default_is_checked_even_if_it_is_not_used(bench, outer, environment):
    bench.write("inner.yaml", INNER)
    assert not bench.engine.validate(bench.inputs(outer, environment=environment)).valid
    with pytest.raises(InvalidInput) as raised:
        bench.preview(outer, environment=environment)
    assert [problem.path for problem in raised.value.problems] == ["parameters.key.default"]


def test_the_value_that_replaces_a_default_is_checked(bench):
    bench.write("inner.yaml", INNER)
    with pytest.raises(InvalidInput) as raised:
        bench.preview(hot({"c": resource("inner.yaml")}), {}, {"parameter_defaults": {"key": "1"}})
    assert [problem.path for problem in raised.value.problems] == ["parameter_defaults.key"]
