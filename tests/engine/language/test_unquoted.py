"""An unquoted value is refused if YAML would change its text on the way to a string parameter."""

from dataclasses import replace

import pytest
from bench import actions, attr, hot, probe, resource

from stackview.engine import Inputs, InvalidInput

HEAD = "heat_template_version: 2021-04-16\n"
READINGS = {
    "1.10": "1.1",
    "01234567": "342391",
    "22:22": "1342",
    "NO": "False",
    "0x1F": "31",
    "0b11": "3",
    "1_000": "1000",
    "1.0e+3": "1000.0",
    "yes": "True",
    "on": "True",
    "true": "True",
    "+5": "5",
    ".5": "0.5",
    "-0": "0",
    ".inf": "inf",
}


def template(declaration="type: string"):
    return (
        f"{HEAD}parameters:\n  p: {{{declaration}}}\n"
        "resources: {r: {type: OS::Heat::None}}\noutputs: {o: {value: {get_param: p}}}\n"
    )


def refusal(bench, *arguments, **more):
    """Preview a stack that must be refused, and return the only problem."""
    with pytest.raises(InvalidInput) as raised:
        bench.preview(*arguments, **more)
    (problem,) = raised.value.problems
    return problem


def assert_both_readings(problem, file, line, written="1.10", read="1.1"):
    assert (problem.file.rpartition("/")[2], problem.line) == (file, line)
    assert f"the text '{written}' or, as YAML reads it, '{read}'; quote" in problem.message


@pytest.mark.parametrize("written", READINGS)
def test_the_refusal_gives_both_readings(bench, written):
    problem = refusal(bench, template(), environment=f"parameters:\n  p: {written}\n")
    assert_both_readings(problem, "env.yaml", 2, written, READINGS[written])


@pytest.mark.parametrize("written", ["8080", "1.5", "True", "-3", "1e3", "089", "2024-02-29"])
def test_a_value_whose_text_is_unchanged_is_accepted(bench, written):
    plan = bench.preview(template(), environment=f"parameters:\n  p: {written}\n")
    assert plan.warnings == ()
    assert bench.complete(plan).outputs == {"o": written}


@pytest.mark.parametrize(
    ("declaration", "environment", "file", "line"),
    [
        ("type: string, default: 1.10", None, "main.yaml", 3),
        ("type: string", "\nparameter_defaults:\n  p: 1.10", "env.yaml", 3),
        ("type: string", '{"parameters":\n{"p": 1.10}}', "env.yaml", 2),
        ("type: string", "parameter_defaults: {q: &v 1.10}\nparameters: {p: *v}", "env.yaml", 2),
        ("type: string", "parameter_defaults: &v {p: 1.10}\nparameters: {<<: *v}", "env.yaml", 1),
        ("type: string, constraints: [{length: {min: 1}}]", "parameters: {p: 1.10}", "env.yaml", 1),
        ("type: comma_delimited_list", "parameters:\n  p:\n  - a\n  - 1.10", "env.yaml", 4),
        ("type: comma_delimited_list", "parameters: {p: 1.10}", "env.yaml", 1),
        ("type: comma_delimited_list, default: [a, 1.10]", None, "main.yaml", 3),
    ],
)
def test_a_misread_value_is_refused_wherever_it_is_written(
    bench, declaration, environment, file, line
):
    assert_both_readings(refusal(bench, template(declaration), environment=environment), file, line)


def test_a_misread_value_is_refused_in_a_list_that_is_merged_into(bench):
    strategy = "parameter_merge_strategies: {p: merge}\n"
    first = bench.write("a.yaml", strategy + "parameters: {p: [1.10]}")
    second = bench.write("b.yaml", strategy + "parameters: {p: [b]}")
    inputs = Inputs(bench.write("t.yaml", template("type: comma_delimited_list")), [first, second])
    with pytest.raises(InvalidInput) as raised:
        bench.engine.preview("s", inputs)
    assert_both_readings(raised.value.problems[0], "a.yaml", 2)


@pytest.mark.parametrize(
    "written",
    [
        "{type: inner.yaml, properties: {p: 0755}}",
        "{type: inner.yaml, properties: {p: {if: [false, 010, 0755]}}}",
        "{type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: "
        "{type: inner.yaml, properties: {p: 0755}}}}",
        "{type: OS::Heat::ResourceChain, properties: {resources: [inner.yaml], "
        "resource_properties: {p: 0755}}}",
        "{type: AWS::CloudFormation::Stack, properties: {TemplateURL: inner.yaml, "
        "Parameters: {p: 0755}}}",
    ],
)
def test_a_misread_value_is_refused_on_its_way_to_a_nested_template(bench, written):
    bench.write("inner.yaml", template())
    problem = refusal(bench, f"{HEAD}resources:\n  my.site: {written}\n")
    assert_both_readings(problem, "main.yaml", 3, "0755", "493")


def test_a_misread_value_is_refused_behind_a_condition_that_only_the_apply_decides(bench):
    bench.write("inner.yaml", template())
    middle = f"""{HEAD}parameters: {{word: {{type: string}}}}
conditions: {{wanted: {{equals: [{{get_param: word}}, a]}}}}
resources: {{r: {{type: inner.yaml, condition: wanted, properties: {{p: 0755}}}}}}
"""
    bench.write("middle.yaml", middle)
    outer = hot({"first": probe(), "site": resource("middle.yaml", word=attr("first", "output"))})
    assert_both_readings(refusal(bench, outer), "middle.yaml", 4, "0755", "493")


@pytest.mark.parametrize("constraints", ["[]", "[{allowed_values: [a]}]"])
def test_a_hidden_value_is_not_quoted(bench, constraints):
    hidden = template(f"type: string, hidden: true, constraints: {constraints}")
    environment = "parameters: {p: 01234567}"
    problem = refusal(bench, hidden, environment=environment)
    assert problem.message == (
        "parameter 'p': its unquoted value is read as a number, which changes its text; quote it"
    )
    output = repr(bench.engine.validate(bench.inputs(hidden, environment=environment)))
    assert "1234567" not in output
    assert "342391" not in output


@pytest.mark.parametrize(
    ("declaration", "given", "environment", "value"),
    [
        ("type: string", {}, "parameters: {p: '1.10'}", "1.10"),
        ("type: string", {}, "parameters: {p: !!str 1.10}", "1.10"),
        ("type: string", {}, "parameters: {<<: {p: 1.10}, p: 1.1}", "1.1"),
        ("type: string", {"p": "1.10"}, "parameters: {p: 1.10}", "1.10"),
        ("type: string, default: 1.10", {}, "parameter_defaults: {p: a}", "a"),
        ("type: string, default: a", {}, "parameters: {p: ~}", "a"),
        ("type: number", {}, "parameters: {p: 1.10}", 1.1),
        ("type: boolean", {}, "parameters: {p: NO}", False),
        ("type: json", {}, "parameters: {p: {a: on}}", {"a": True}),
    ],
)
def test_what_reaches_no_string_is_not_refused(bench, declaration, given, environment, value):
    plan = bench.preview(template(declaration), given, environment)
    assert plan.warnings == ()
    assert bench.complete(plan).outputs == {"o": value}


def test_validate_warns(bench):
    found = bench.engine.validate(bench.inputs(template("type: string, default: 1.10")))
    assert found.valid
    assert_both_readings(found.warnings[0], "main.yaml", 3)


def test_a_rehearsal_and_a_stack_without_resources_warn(bench):
    text = template("type: string, default: 1.10")
    empty = text.replace("{r: {type: OS::Heat::None}}", "{}")
    for plan in (bench.preview(text, rehearse=True), bench.preview(empty, name="t")):
        assert_both_readings(plan.warnings[0], "main.yaml", 3)
        assert bench.complete(plan).outputs == {"o": "1.1"}


def test_a_stack_without_resources_takes_only_a_file_mode_from_an_environment(bench):
    empty = template().replace("{r: {type: OS::Heat::None}}", "{}")
    for written in ("1.10", "01234567", "22:22", "NO"):
        problem = refusal(bench, empty, None, f"parameters: {{p: {written}}}")
        assert_both_readings(problem, "env.yaml", 1, written, READINGS[written])
    assert bench.apply(empty, None, "parameters: {p: 0644}").outputs == {"o": "420"}


def test_a_stack_that_holds_the_reading_keeps_it_with_a_warning(bench):
    environment = "parameters: {p: 1.10}"
    # As the first release stored it.
    plan = bench.preview(template(), environment=environment, rehearse=True)
    bench.complete(replace(plan, inputs=replace(plan.inputs, rehearse=False)))
    for preview in (
        lambda: bench.preview(template(), environment=environment),
        lambda: bench.preview(template() + "description: edited", environment=environment),
        lambda: bench.engine.preview("s", Inputs(existing=True)),
        lambda: bench.engine.preview_revision("s", 1),
    ):
        plan = preview()
        assert (actions(plan), plan.parameters) == ({}, ())
        assert_both_readings(plan.warnings[0], "env.yaml", 1)
        assert bench.complete(plan).outputs == {"o": "1.1"}
    problem = refusal(bench, template(), environment="parameters: {p: 1.20}")
    assert_both_readings(problem, "env.yaml", 1, "1.20", "1.2")


def test_what_one_nested_template_holds_excuses_no_other(bench):
    bench.write("inner.yaml", template())
    held = f"{HEAD}resources:\n  a: {{type: inner.yaml, properties: {{p: 0755}}}}\n"
    bench.apply(held.replace("0755", "'493'"))
    assert_both_readings(bench.preview(held).warnings[0], "main.yaml", 3, "0755", "493")
    more = held + "  b: {type: inner.yaml, properties: {p: 0755}}\n"
    assert_both_readings(refusal(bench, more), "main.yaml", 4, "0755", "493")


def test_an_update_is_refused_too(bench):
    bench.apply(hot({"r": probe()}))
    assert_both_readings(refusal(bench, template("type: string, default: 1.10")), "main.yaml", 3)


def test_a_stack_without_resources_takes_a_boolean_from_a_json_environment(bench):
    template = {
        "heat_template_version": "2021-04-16",
        "parameters": {"p": {"type": "comma_delimited_list"}},
    }
    plan = bench.preview(template, environment='{"parameters": {"p": ["a", 1, true]}}')
    assert "'True'" in plan.warnings[0].message
    assert bench.complete(plan).parameters == {"p": ["a", "1", "True"]}
