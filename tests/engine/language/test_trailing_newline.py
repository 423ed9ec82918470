"""Templates lose their final whitespace, as in Heat's client, unless a stack was made with it."""

import json
from dataclasses import replace

import pytest
from bench import actions, attr, hot, probe, resource

from stackview.engine import Inputs

SERVER = """\
heat_template_version: 2018-08-31
resources:
  vm:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{network: private}]
      user_data_format: RAW
      user_data: |
        echo hello
"""
EDITED = SERVER.replace("resources:", "description: edited\nresources:")
OUTPUT = "heat_template_version: 2018-08-31\noutputs:\n  o:\n    value: "
NESTING = hot({"site": resource("inner.yaml")})


def user_data(bench, path="vm"):
    return bench.engine.describe("s", path).properties["user_data"]


def unstripped(plan):
    """Return the plan as the first release made it, with no template stripped."""
    definition = replace(plan.inputs.definition, stripped=[], secrets=None)
    return replace(plan, inputs=replace(plan.inputs, definition=definition))


def assert_plans_nothing(bench, plan):
    assert (actions(plan), plan.parameters, plan.outputs) == ({}, (), ())
    bench.complete(plan)


@pytest.mark.parametrize(
    ("ending", "value"),
    [
        ("|\n      a\n", "a"),
        ("|\n      a \t\n\n   \n", "a"),
        ("|+\n      a\n\n\n", "a"),
        (">\n      a\n      b\n", "a b"),
        ("|\r\n      a\r\n      b\r\n", "a\nb"),
        ("|\n      a\n# the end\n", "a\n"),
        ("|\n      a\n    description: d\n", "a\n"),
        ('"a\\n"\n', "a\n"),
    ],
)
def test_only_the_whitespace_that_ends_the_file_is_stripped(bench, ending, value):
    (file := bench.folder / "t.yaml").write_bytes((OUTPUT + ending).encode())
    stack = bench.complete(bench.engine.preview("s", Inputs(file)))
    assert stack.outputs == {"o": value}
    assert bench.engine.template("s") == file.read_text()


def test_a_file_plans_nothing_against_what_heats_client_sent(bench):
    properties = {"image": "cirros", "flavor": "m1.tiny", "networks": [{"network": "private"}]}
    vm = resource("Nova::Server", **properties, user_data_format="RAW", user_data="echo hello")
    bench.complete(unstripped(bench.preview(json.dumps(hot({"vm": vm})))))
    assert_plans_nothing(bench, bench.preview(SERVER))


def test_nested_templates_are_stripped_but_not_environments_or_scripts(bench):
    bench.write("inner.yaml", OUTPUT + "|\n      a\n")
    bench.write("run.sh", "# heat_template_version\nexit\n")
    values = [attr("site", "o"), attr("mapped", "o"), {"get_param": "p"}, {"get_file": "run.sh"}]
    outer = hot(
        {"site": resource("inner.yaml"), "mapped": {"type": "My::Site"}},
        parameters={"p": {"type": "string"}},
        outputs={"o": {"value": values}},
    )
    environment = "resource_registry: {My::Site: inner.yaml}\nparameters:\n  p: |\n    b\n"
    stack = bench.apply(outer, environment=environment)
    assert stack.outputs == {"o": ["a", "a", "b\n", "# heat_template_version\nexit\n"]}


def test_get_file_gives_a_template_as_json_unless_the_stack_holds_its_text(bench):
    text = "heat_template_version: 2018-08-31\nresources: {r: {type: a.yaml}}\ndescription: |\n d\n"
    bench.write("lib/inner.yaml", text)
    outer = hot(outputs={"o": {"value": {"get_file": "lib/inner.yaml"}}})
    sent = {
        "heat_template_version": "2018-08-31",
        "resources": {"r": {"type": (bench.folder / "lib/a.yaml").as_uri()}},
        "description": "d",
    }
    assert bench.apply(outer, name="new").outputs == {"o": json.dumps(sent)}
    bench.complete(unstripped(bench.preview(outer)))
    assert bench.apply(outer | {"description": "edited"}).outputs == {"o": text}


def test_a_stack_that_holds_the_newline_plans_nothing(bench):
    engine = bench.engine
    engine.save_plan(unstripped(bench.preview(SERVER)), saved := bench.folder / "plan.json")
    bench.complete(engine.load_plan(saved))
    assert_plans_nothing(bench, engine.preview("s", Inputs(existing=True)))
    assert_plans_nothing(bench, engine.preview("s", Inputs(existing=True), refresh=True))
    assert_plans_nothing(bench, bench.preview(SERVER))
    for text in (EDITED, EDITED, EDITED + "outputs: {}\n", SERVER):
        assert_plans_nothing(bench, bench.preview(text))
    assert_plans_nothing(bench, bench.preview(EDITED, existing=True))
    assert_plans_nothing(bench, engine.preview("s", Inputs(bench.write("moved/t.yaml", SERVER))))
    assert_plans_nothing(bench, engine.preview_revision("s", 1))
    assert user_data(bench) == "echo hello\n"


def test_a_stack_that_holds_the_newline_in_a_nested_template_plans_nothing(bench):
    bench.write("inner.yaml", SERVER)
    bench.complete(unstripped(bench.preview(NESTING)))
    for folder, text in (("", SERVER), ("", EDITED), ("", EDITED), ("moved/", SERVER)):
        bench.write(f"{folder}inner.yaml", text)
        inputs = Inputs(bench.write(f"{folder}main.yaml", NESTING))
        assert_plans_nothing(bench, bench.engine.preview("s", inputs))
    assert user_data(bench, "site/vm") == "echo hello\n"


def test_a_stack_keeps_the_newline_when_its_mapped_template_is_read_again(bench):
    bench.write("inner.yaml", SERVER)
    environment = {"resource_registry": {"My::Site": "inner.yaml"}}
    outer = hot({"site": {"type": "My::Site"}})
    bench.complete(unstripped(bench.preview(outer, environment=environment)))
    bench.write("inner.yaml", EDITED)
    assert_plans_nothing(bench, bench.engine.preview("s", Inputs(existing=True, reread=True)))


def test_an_edit_of_the_block_itself_is_read_as_the_client_does(bench):
    bench.complete(unstripped(bench.preview(SERVER)))
    bench.apply(SERVER.replace("hello", "goodbye"))
    assert user_data(bench) == "echo goodbye"


@pytest.mark.parametrize("rollback", [False, True])
def test_the_newline_is_held_through_a_failed_update(bench, rollback):
    bench.complete(unstripped(bench.preview(SERVER)))
    first = f"  bad: {json.dumps(probe(fail=True))}\n  vm:\n    depends_on: bad\n"
    failing = SERVER.replace("  vm:\n", first).replace("hello", "goodbye")
    assert not bench.run(bench.preview(failing), rollback=rollback).succeeded
    assert "vm" not in actions(bench.preview(EDITED))


def test_a_retry_keeps_the_newline(bench):
    failing = SERVER.replace(
        "  vm:\n", f"  bad: {json.dumps(probe(fail=True, _depends_on='vm'))}\n  vm:\n"
    )
    assert not bench.run(unstripped(bench.preview(failing))).succeeded
    assert list(actions(bench.engine.preview_retry("s"))) == ["bad"]
