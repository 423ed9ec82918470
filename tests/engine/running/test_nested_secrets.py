"""A value that a template spells out for a nested template's hidden parameter is a secret."""

import pytest
from bench import actions, group, hot, resource

INNER = hot(
    {"copy": resource("Heat::Value", value={"get_param": "token"})},
    parameters={
        "token": {"type": "string", "hidden": True},
        "facts": {"type": "json", "hidden": True, "default": {}},
        "colour": {"type": "string", "default": "red"},
    },
)
GIVEN = {"token": "kanary-1", "facts": {"keys": ["kanary-2"]}, "colour": "visible"}
PARENTS = {
    "file": resource("inner.yaml", **GIVEN),
    "group": group(2, resource("inner.yaml", **GIVEN)),
    "chain": resource("Heat::ResourceChain", resources=["inner.yaml"], resource_properties=GIVEN),
    "registry": {"type": "My::Site", "properties": GIVEN},
    "deeper": resource("middle.yaml", colour="visible"),
}


@pytest.mark.sqlite
@pytest.mark.parametrize("way", PARENTS)
def test_the_value_is_masked_and_a_delete_erases_it(bench, way):
    engine, template = bench.engine, hot({"site": PARENTS[way]})
    bench.write("inner.yaml", INNER)
    colour = {"colour": {"type": "string"}}
    bench.write("middle.yaml", hot({"site": PARENTS["file"]}, parameters=colour))
    environment = {"resource_registry": {"My::Site": "inner.yaml"}}
    plan = bench.preview(template, None, environment)
    assert "kanary" not in str(plan.to_json())
    stack = bench.complete(plan)
    assert "kanary" not in repr([engine.describe("s", path).properties for path in stack.resources])
    assert "kanary" not in engine.template("s") and "visible" in engine.template("s")
    copy = next(path for path in stack.resources if path.endswith("copy"))
    assert engine.describe("s", copy, reveal=True).properties == {"value": "kanary-1"}
    assert actions(bench.preview(template, None, environment)) == {}
    bench.delete()
    engine.state.backup(bench.folder / "backup.db")
    assert b"kanary" not in (bench.folder / "backup.db").read_bytes()
    assert "visible" in engine.template("s")


def test_a_property_of_that_name_elsewhere_is_shown(bench):
    bench.write("inner.yaml", INNER)
    bench.apply(hot({"site": PARENTS["file"], "other": resource("Heat::None", token="visible-2")}))
    assert "visible-2" in bench.engine.template("s")
