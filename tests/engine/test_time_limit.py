"""All of an input's expressions and patterns share one time limit.

Each piece of work is charged a fixed amount here, so nothing depends on the machine's speed.
"""

import pytest
from bench import attr, group, hot, resource
from manifest_support import ManifestBench, task

from stackview.engine import InvalidInput
from stackview.engine.language import yaql_function
from stackview.engine.model import limits, time_limit

LIMIT = "over the limit of 10 s of processor time"


@pytest.fixture
def cost(monkeypatch):
    """Charge one second for each piece of work, and return a function that changes that amount."""
    real, each = time_limit.charge_time, [1.0]
    monkeypatch.setattr(limits, "TOTAL_SECONDS", 10)

    def charge(_, *args, **kwargs):
        real(each[0], *args, **kwargs)

    monkeypatch.setattr(time_limit, "charge_time", charge)
    monkeypatch.setattr(yaql_function, "charge_time", charge)
    return lambda seconds: each.__setitem__(0, seconds)


def yaql_value(data, expression="$.data"):
    return resource("Heat::Value", value={"yaql": {"expression": expression, "data": data}})


def yaql_values(count, start=0):
    return {f"v{n}": yaql_value(n) for n in range(start, start + count)}


def pattern_parameters(count, **more):
    rule = {"type": "string", "constraints": [{"allowed_pattern": "[a-z]+"}], **more}
    return {f"p{n}": dict(rule) for n in range(count)}


def time_limit_problem(call, *args):
    with pytest.raises(InvalidInput, match=LIMIT) as raised:
        call(*args)
    (problem,) = raised.value.problems
    return problem


def test_every_check_refuses_expressions_that_add_up_and_names_the_place(bench, cost):
    inputs, engine = bench.inputs(hot(yaql_values(12))), bench.engine
    # One second goes on the syntax, so the tenth value passes the limit.
    line = inputs.template.read_text().splitlines().index("  v9:") + 5
    for problems in (
        engine.validate(inputs).errors,
        engine.sketch(inputs).errors,
        [time_limit_problem(engine.graph, inputs)],
        [time_limit_problem(engine.preview, "s", inputs)],
    ):
        assert [(LIMIT in p.message, p.file, p.line) for p in problems] == [
            (True, str(inputs.template), line)
        ]
    assert engine.validate(bench.inputs(hot(yaql_values(9)))).valid


def test_nested_templates_share_the_limit(bench, cost):
    for name, start in (("a.yaml", 0), ("b.yaml", 6)):
        assert bench.engine.validate(bench.inputs(hot(yaql_values(6, start)))).valid
        bench.write(name, hot(yaql_values(6, start)))
    both = hot({"a": resource("a.yaml"), "b": resource("b.yaml")})
    assert time_limit_problem(bench.preview, both).file.endswith("b.yaml")


def test_patterns_share_it_with_yaql(bench, cost):
    given = {f"p{n}": "word" for n in range(6)}
    assert bench.preview(hot(parameters=pattern_parameters(6)), given)
    assert bench.preview(hot(yaql_values(6)))
    time_limit_problem(bench.preview, hot(yaql_values(6), parameters=pattern_parameters(6)), given)


def test_the_patterns_of_defaults_add_up_and_the_verdict_is_not_remembered(bench, cost):
    inputs = bench.inputs(hot(parameters=pattern_parameters(12, default="word")))
    for call in (bench.engine.form, bench.engine.graph):
        problem = time_limit_problem(call, inputs)
        assert problem.line and problem.path.startswith("parameters.p")
    cost(0)
    assert bench.engine.validate(inputs).valid


@pytest.fixture
def member(bench):
    parameters = {"n": {"type": "string"}}
    bench.write("member.yaml", hot({"v": yaql_value({"get_param": "n"})}, parameters=parameters))
    return lambda n: resource("member.yaml", n=n)


def test_the_members_of_a_group_add_up(bench, cost, member):
    assert time_limit_problem(bench.preview, hot({"g": group(12, member("%index%"))})).line


def test_members_that_compute_the_same_count_once(bench, cost, member):
    assert len(bench.preview(hot({"g": group(30, member("same"))})).changes) == 61


def test_a_group_of_any_size_may_use_cheap_expressions(bench, cost, member, monkeypatch):
    cost(limits.MEMBER_SECONDS)
    monkeypatch.setattr(limits, "TOTAL_SECONDS", 10 * limits.MEMBER_SECONDS)
    assert len(bench.preview(hot({"g": group(100, member("%index%"))})).changes) == 201


def test_a_large_group_earns_no_time_for_others(bench, cost, monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_SECONDS", 1)
    time_limit_problem(
        bench.preview, hot({"g": group(50, resource("Heat::None")), **yaql_values(12)})
    )


def test_a_random_value_is_not_shared(bench):
    outputs = {n: {"value": {"yaql": {"expression": "random()"}}} for n in "ab"}
    found = bench.apply(hot(outputs=outputs)).outputs
    assert found["a"] != found["b"]


def test_a_stack_that_was_planned_is_applied_and_can_be_planned_again(bench, cost):
    # These can be computed only once the string exists.
    late = {f"v{n}": yaql_value([n, attr("word", "value")], "$.data[0]") for n in range(12)}
    template = hot({"word": resource("Heat::RandomString"), **late})
    cost(0)
    plan = bench.preview(template)
    cost(1)
    assert bench.complete(plan).status == "CREATE_COMPLETE"
    assert not bench.preview(template).changes_something
    assert bench.complete(bench.engine.preview_restart("s", "word")).status == "UPDATE_COMPLETE"
    assert bench.delete().status == "DELETE_COMPLETE"


def test_a_rollback_is_not_held_to_the_limit(bench, cost):
    cost(0)
    bench.apply(hot(yaql_values(12)))
    plan = bench.preview(hot({**yaql_values(12), "bad": resource("Heat::TestResource", fail=True)}))
    cost(1)
    assert bench.run(plan, rollback=True).status == "ROLLBACK_COMPLETE"


def test_the_expressions_of_a_manifest_add_up_but_not_in_its_run(bench, cost):
    tasks = ManifestBench(bench)
    inputs = tasks.inputs(*(task("print", {"data": f"${{{{ {n} + 1 }}}}"}) for n in range(12)))
    problem = time_limit_problem(bench.engine.preview, "m", inputs)
    assert (problem.file, bool(problem.line)) == (str(inputs.file), True)
    assert LIMIT in bench.engine.validate(inputs).errors[0].message
    cost(0)
    plan = bench.engine.preview("m", inputs)
    cost(1)
    assert bench.complete(plan).status == "RUN_COMPLETE"
