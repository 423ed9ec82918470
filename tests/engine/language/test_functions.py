"""The intrinsic functions, given secrets, unknown values, huge results and random arguments."""

import random

import pytest
import yaml

from stackview.engine.language.dialects import INTRODUCED
from stackview.engine.model import limits
from stackview.engine.model.errors import InvalidInput
from stackview.engine.model.values import Secret, Unknown, mask

UNKNOWN = Unknown("box")
NEW = Unknown("box", fresh=True)


@pytest.fixture
def evaluate(bind):
    """Return a function that evaluates an expression, in which $S is a secret and $U is unknown."""

    def evaluate(expression, **attributes):
        expression = expression.replace("$S", "{get_param: key}")
        expression = expression.replace("$U", "{get_resource: box}")
        return bind(
            "parameters: {key: {type: string, hidden: true, default: hunter2}}\n"
            "resources: {box: {type: Lab::Box}}\n"
            f"outputs: {{o: {{value: {expression}}}}}",
            attributes=attributes,
        ).output("o")

    return evaluate


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("{list_join: ['-', [a, $S]]}", Secret("a-hunter2")),
        ("{list_join: ['-', [$S, $U]]}", UNKNOWN),
        ("{str_replace: {template: x, params: {x: $S}}}", Secret("hunter2")),
        ("{str_replace: {template: x, params: {x: $U}}}", UNKNOWN),
        ("{str_replace: {template: x, params: {x: a, y: $U}}}", "a"),
        ("{str_split: [t, $S, 1]}", Secret("er2")),
        ("{str_split: [t, $U]}", UNKNOWN),
        ("{digest: [md5, $S]}", Secret("2ab96390c7dbe3439de74d0c9b0b1767")),
        ("{digest: [md5, $U]}", UNKNOWN),
        ("{make_url: {host: h, password: $S}}", Secret("//:hunter2@h")),
        ("{make_url: {host: $U}}", UNKNOWN),
        ("{list_concat: [[a, $S], [$U]]}", ["a", Secret("hunter2"), NEW]),
        ("{list_concat: [[a], $U]}", UNKNOWN),
        ("{list_concat_unique: [[a], [$U]]}", UNKNOWN),
        ("{list_concat_unique: [[hunter2], [$S]]}", Secret(["hunter2"])),
        ("{map_merge: [{a: $U, b: $U}, {a: $S}]}", {"a": Secret("hunter2"), "b": NEW}),
        ("{map_replace: [{a: 1}, {keys: {a: $S}}]}", Secret({"hunter2": 1})),
        ("{map_replace: [{a: $U}, {keys: {a: $S}}]}", UNKNOWN),
        ("{map_replace: [{a: $U}, {values: {x: y}}]}", {"a": UNKNOWN}),
        ("{filter: [[$S], [hunter2, b]]}", Secret(["b"])),
        ("{filter: [[a], [$U]]}", UNKNOWN),
        ("{contains: [a, [$U, a]]}", True),
        ("{contains: [a, [$U]]}", UNKNOWN),
        ("{repeat: {for_each: {x: [a, $U]}, template: [x, b]}}", [["a", "b"], [UNKNOWN, "b"]]),
        ("{repeat: {for_each: {x: [$S]}, template: x}}", Secret(["hunter2"])),
        ("{if: [true, a, $U]}", "a"),
        ("{if: [{equals: [$S, a]}, a, b]}", Secret("b")),
        ("[a, {if: [false, b]}]", ["a"]),
        ("{yaql: {expression: $.data.len(), data: $S}}", Secret(7)),
        ("{yaql: {expression: $.data.len(), data: $U}}", UNKNOWN),
        ("{get_param: [key, 0]}", Secret("h")),
    ],
)
def test_secrets_and_unknowns_reach_only_what_depends_on_them(evaluate, expression, expected):
    assert evaluate(expression) == expected


@pytest.mark.parametrize(
    "expression",
    [
        "{list_join: ['-', $S]}",
        "{list_concat: [$S]}",
        "{list_concat: [{a: $S}]}",
        "{map_merge: [$S]}",
        "{digest: [$S, a]}",
        "{str_split: [a, b, $S]}",
        "{make_url: {port: $S}}",
        "{yaql: {expression: 'int($.data)', data: $S}}",
        "{yaql: {expression: $S}}".replace("$S", "{list_join: [' ', [$S, $S]]}"),
        "{get_param: $S}",
        "{get_resource: $S}",
        "{get_file: $S}",
        "{if: [$S, a, b]}",
    ],
)
def test_errors_hold_no_secret(evaluate, expression):
    with pytest.raises(InvalidInput) as error:
        evaluate(expression)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "expression",
    [
        "{repeat: {for_each: {a: &n {get_attr: [box, many]}, b: *n}, template: a}}",
        "{list_join: [{get_attr: [box, long]}, {get_attr: [box, many]}]}",
        "{str_replace: {template: &n {get_attr: [box, long]}, params: {x: *n}}}",
        "{get_attr: [box, doubled]}",
        "{yaql: {expression: 'range(999).toList()'}}",
    ],
)
def test_results_past_a_limit_are_refused(evaluate, expression):
    doubled = []
    for _ in range(60):
        doubled = [doubled, doubled]
    with pytest.raises(InvalidInput, match="limit of"):
        evaluate(expression, many=["x"] * 5000, long="x" * 50_000, doubled=doubled)


def test_yaql_is_stopped_and_then_works_again(evaluate):
    stuck = "regex('(a+)+$').matches('" + "a" * 60 + "!')"
    with pytest.raises(InvalidInput, match=f"limit of {limits.YAQL_SECONDS:g} s"):
        evaluate(f'{{yaql: {{expression: "{stuck}"}}}}')
    assert evaluate("{yaql: {expression: 1 + 1}}") == 2


def test_any_arguments_give_a_value_or_a_clean_error(bind):
    rng = random.Random(7)
    names = [*sorted(INTRODUCED.keys() - {"get_file"}), "equals", "not", "and", "or"]
    keys = ["template", "params", "for_each", "keys", "values", "port", "query", "expression", "a"]
    scalars = [None, True, 0, -1, 1.5, "", "a", "box", "key", "md5", {"get_param": "key"}]

    def value(depth):
        kind = rng.randrange(4) if depth else 0
        if kind == 0:
            return rng.choice([*scalars, {"get_resource": "box"}])
        if kind == 1:
            return [value(depth - 1) for _ in range(rng.randrange(4))]
        if kind == 2:
            return {key: value(depth - 1) for key in rng.sample(keys, rng.randrange(4))}
        return {rng.choice(names): value(depth - 1)}

    def outcomes(template, version):
        instance = bind(yaml.safe_dump(template), header=f"heat_template_version: {version}\n")
        yield instance.problems
        for name in instance.outputs:
            try:
                yield mask(instance.output(name))
            except InvalidInput as error:
                assert all(problem.line and problem.path for problem in error.problems)
                yield error

    for version in ["2013-05-23", "2015-04-30", "newton", "wallaby"] * 2:
        template = {
            "parameters": {"key": {"type": "string", "hidden": True, "default": "hunter2"}},
            "resources": {"box": {"type": "Lab::Box"}},
            "outputs": {f"o{n}": {"value": {rng.choice(names): value(3)}} for n in range(300)},
        }
        assert "hunter2" not in str([str(found) for found in outcomes(template, version)])
