"""A parameter's value stays masked once it was secret."""

from dataclasses import replace

import pytest
from bench import actions, attr, hot, probe, resource

from stackview.engine import Inputs, InvalidInput, Secret

OLD, NEW, MASK = "canary-OLD-1", "another-value", "******"


def template(name="pw", fails=False, **declaration):
    value = {"get_param": name}
    return hot(
        {"copy": resource("Heat::Value", value=value), "probe": probe(fail=fails)},
        parameters={name: {"type": "string", **declaration}},
        outputs={"echo": {"value": value}},
    )


def everything_shown(bench, *plans):
    engine = bench.engine
    stack = engine.show("s")
    numbers = [revision.number for revision in engine.history("s") if revision.has_template]
    return repr(
        [
            [plan.to_json() for plan in plans],
            stack,
            engine.events("s"),
            engine.form(Inputs(existing=True), "s"),
            [engine.describe("s", path) for path in stack.resources],
            [engine.template("s", number) for number in numbers],
            [engine.parameter_changes("s", a, b) for a in numbers for b in numbers],
        ]
    )


def assert_masked(bench, *plans):
    assert OLD not in everything_shown(bench, *plans)
    assert bench.engine.show("s").outputs == {"echo": MASK}
    assert OLD in str(bench.engine.show("s", reveal=True).outputs["echo"])


VALUE_SOURCES = {
    "given again": ({}, {"parameters": {"pw": OLD}}),
    "default": ({"default": OLD}, {}),
    "environment": ({}, {"environment": {"parameters": {"pw": OLD}}}),
    "parameter_defaults": ({}, {"environment": {"parameter_defaults": {"pw": OLD}}}),
}


@pytest.mark.parametrize("afterwards", VALUE_SOURCES)
@pytest.mark.parametrize("at_first", VALUE_SOURCES)
def test_a_secret_stays_masked_however_it_is_given(bench, at_first, afterwards):
    declaration, given = VALUE_SOURCES[at_first]
    bench.apply(template(hidden=True, **declaration), **given)
    declaration, given = VALUE_SOURCES[afterwards]
    for _ in range(2):
        plan = bench.preview(template(**declaration), **given)
        assert actions(plan) == {}
        bench.complete(plan)
        assert_masked(bench, plan)


def test_a_secret_stays_masked_with_existing_and_a_new_value_is_shown(bench):
    bench.apply(template(hidden=True), {"pw": OLD})
    bench.apply(template(), existing=True)
    assert_masked(bench)
    plan = bench.preview(template(), {"pw": NEW})
    assert bench.complete(plan).outputs == {"echo": NEW}
    assert OLD not in everything_shown(bench, plan)
    bench.apply(template(), {"pw": OLD})
    assert_masked(bench)


def test_a_secret_stays_masked_under_another_name(bench):
    bench.apply(template(hidden=True), {"pw": OLD})
    plan = bench.preview(template("address"), {"address": f"db://me:{OLD}@host"})
    bench.complete(plan)
    assert_masked(bench, plan)


def test_another_parameter_that_was_always_shown_with_that_value_stays_shown(bench):
    declared = {"user": {"type": "string", "hidden": True}, "site": {"type": "string"}}
    given = {"user": "wordpress", "site": "wordpress"}
    bench.apply(hot(parameters=declared), given)
    stack = bench.apply(hot(parameters=declared, description="edited"), given)
    assert stack.parameters == {"user": MASK, "site": "wordpress"}


@pytest.mark.parametrize(
    ("kind", "first", "again"),
    [
        ("number", 7, "7"),
        ("boolean", "yes", True),
        ("comma_delimited_list", "a,b", ["a", "b"]),
        ("json", '{"key": [1]}', {"key": [1]}),
        ("string", "ab", "ab"),
    ],
)
def test_a_secret_stays_masked_in_any_type_and_spelling(bench, kind, first, again):
    bench.apply(template(type=kind, hidden=True), {"pw": first})
    stack = bench.apply(template(type=kind), {"pw": again})
    assert stack.parameters == {"pw": MASK}


def test_a_secret_stays_masked_when_it_gains_its_quotes(bench):
    bench.apply(template(hidden=True), environment="parameters: {pw: 0123}", rehearse=True)
    stack = bench.apply(template(), environment="parameters: {pw: '0123'}")
    assert stack.parameters == {"pw": MASK}


def test_an_overridden_default_stays_masked(bench):
    bench.apply(template(hidden=True, default=OLD), {"pw": NEW})
    bench.apply(template(default=OLD), {"pw": NEW})
    assert OLD not in everything_shown(bench)
    assert OLD in bench.engine.template("s", reveal=True)


def test_an_earlier_revision_does_not_show_what_was_hidden_later(bench):
    bench.apply(template(default=OLD))
    bench.apply(template(hidden=True, default=OLD))
    bench.apply(template(), {"pw": NEW})
    plan = bench.engine.preview_revision("s", 1)
    bench.complete(plan)
    assert_masked(bench, plan)


def test_a_rollback_and_a_retry_do_not_show_it(bench):
    bench.apply(template(), {"pw": OLD})
    failing = bench.preview(template(hidden=True, fails=True), {"pw": OLD})
    assert bench.run(failing, rollback=True).status == "ROLLBACK_COMPLETE"
    assert_masked(bench)
    bench.run(bench.preview(template(fails=True), {"pw": OLD}))
    retry = bench.engine.preview_retry("s")
    bench.run(retry)
    assert_masked(bench, retry)


@pytest.mark.parametrize("source", ["default", "property", "parameter_defaults"])
def test_a_secret_stays_masked_in_a_nested_template(bench, source):
    passed = {"pw": {"list_join": ["-", OLD.split("-")]}} if source == "property" else {}
    declaration = {"default": OLD} if source == "default" else {}
    environment = {"parameter_defaults": {"pw": OLD}} if source == "parameter_defaults" else None
    outer = hot(
        {"inner": resource("inner.yaml", **passed)},
        outputs={"echo": {"value": attr("inner", "echo")}},
    )
    for hidden in (True, False, False):
        bench.write("inner.yaml", template(hidden=hidden, **declaration))
        bench.apply(outer, environment=environment)
        assert bench.engine.show("s").outputs == {"echo": MASK}
        assert OLD not in repr(bench.engine.describe("s", "inner/copy"))


def test_an_error_does_not_quote_it(bench):
    bench.apply(template(hidden=True), {"pw": OLD})
    short = template(constraints=[{"length": {"max": 3}}])
    with pytest.raises(InvalidInput, match="pw") as refusal:
        bench.preview(short, {"pw": OLD})
    errors = bench.engine.parameter_errors(bench.inputs(short, {"pw": OLD}, existing=True), "s")
    assert errors.keys() == {"pw"}
    assert OLD not in f"{refusal.value} {errors}"


def test_a_secret_stays_masked_in_a_stack_that_was_stored_without_its_secrets(bench):
    plan = bench.preview(template(hidden=True), {"pw": OLD})
    earlier = replace(plan.inputs.definition, secrets=None)
    bench.complete(replace(plan, inputs=replace(plan.inputs, definition=earlier)))
    bench.apply(template(), {"pw": OLD})
    assert_masked(bench)


def test_a_secret_stays_masked_through_abandon_and_adopt(bench):
    bench.apply(template(hidden=True), {"pw": OLD})
    bench.apply(template(), existing=True)
    bench.engine.abandon("s", bench.folder / "left.json")
    bench.complete(bench.engine.preview_adopt("s", bench.folder / "left.json"))
    assert_masked(bench)


@pytest.mark.parametrize(
    ("kind", "value"),
    [("string", Secret(OLD)), ("json", {"a": [Secret(OLD)]}), ("json", Secret({"a": OLD}))],
)
def test_a_value_given_as_a_secret_stays_one(bench, kind, value):
    plan = bench.preview(template(type=kind), {"pw": value})
    bench.engine.save_plan(plan, saved := bench.folder / "plan.json")
    assert OLD not in saved.read_text()
    bench.complete(bench.engine.load_plan(saved))
    assert_masked(bench, plan)
    again = bench.engine.preview("s", Inputs(existing=True))
    assert actions(again) == {}
    bench.complete(again)
    assert_masked(bench, again)


def test_a_name_in_encrypted_param_names_is_masked(bench):
    bench.apply(template(), {"pw": OLD}, {"encrypted_param_names": ["pw"]})
    assert_masked(bench)
