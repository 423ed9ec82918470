"""A moved resource keeps its new path in plans made from templates stored before the move."""

import json

import pytest
from bench import actions, attr, group, hot, probe, ref, resource

from stackview.engine import Inputs, InvalidInput, Refused

SHOP = """\
heat_template_version: 2021-04-16
parameters:
  note: {type: string, default: vol}
resources:
  vol:  # The archive.
    type: OS::Cinder::Volume
    properties: {name: vol, size: 1}
  label:
    type: OS::Heat::Value
    depends_on: [vol]
    properties: {value: [{get_param: note}, {get_resource: "vol"}]}
outputs:
  size: {value: {get_attr: [vol, size]}}
"""


def preview_existing(bench, **parameters):
    return bench.engine.preview("s", Inputs(parameters=parameters, existing=True))


def volume():
    return resource("Cinder::Volume", size=1)


def test_an_update_of_the_stored_template_keeps_the_new_name(bench):
    id = bench.apply(SHOP).resources["vol"].id
    bench.engine.move("s", "vol", "data")
    assert bench.engine.template("s") == (
        SHOP.replace("  vol:", "  data:")
        .replace("[vol", "[data")
        .replace('get_resource: "vol"', 'get_resource: "data"')
    )
    assert bench.engine.template("s", 1) == SHOP
    assert "data" in bench.engine.graph("s").resources
    for note in ("b", "c"):
        plan = preview_existing(bench, note=note)
        assert actions(plan) == {"label": "update"}
        stack = bench.complete(plan)
        assert (stack.resources["data"].id, stack.outputs) == (id, {"size": "1"})


def test_every_plan_from_the_state_keeps_the_new_name(bench):
    bench.apply(SHOP)
    bench.apply(SHOP, {"note": "b"})
    bench.engine.move("s", "vol", "data")
    assert actions(bench.engine.preview_revision("s", 1)) == {"label": "update"}
    assert actions(bench.engine.preview_restart("s", "label")) == {"label": "replace"}
    assert actions(bench.engine.preview("s", Inputs(existing=True), refresh=True)) == {}
    bench.engine.abandon("s", bench.folder / "handed.json")
    adopted = bench.complete(bench.engine.preview_adopt("t", bench.folder / "handed.json"))
    assert sorted(adopted.resources) == ["data", "label"]


def test_a_retry_keeps_the_new_name(bench):
    bench.cloud(faults=[{"call": "create", "kind": "network", "times": 1}])
    net = resource("Neutron::Net", _depends_on="vol")
    assert not bench.run(bench.preview(hot({"vol": volume(), "net": net}))).succeeded
    bench.engine.move("s", "vol", "data")
    assert actions(bench.engine.preview_retry("s")) == {"net": "create"}


@pytest.mark.parametrize("name", ["no", "7", "a b", "#x: y"])
def test_a_new_name_that_looks_like_another_yaml_type_stays_text(bench, name):
    bench.apply(SHOP)
    bench.engine.move("s", "vol", name)
    assert actions(preview_existing(bench)) == {}


def test_names_can_be_swapped(bench):
    ids = bench.apply(hot({"a": probe(value="1"), "b": probe(value=attr("a", "output"))})).resources
    for source, destination in (("a", "spare"), ("b", "a"), ("spare", "b")):
        bench.engine.move("s", source, destination)
    assert actions(preview_existing(bench)) == {}
    assert bench.ids() == {"a": ids["b"].id, "b": ids["a"].id}


def test_a_cloudformation_template_in_json_is_renamed_too(bench):
    value = {"Type": "OS::Heat::Value", "Properties": {"value": "x"}}
    user = value | {"DependsOn": "A", "Properties": {"value": {"Fn::GetAtt": ["A", "value"]}}}
    template = {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Resources": {"A": value, "B": user},
        "Outputs": {"id": {"Value": {"Ref": "A"}}},
    }
    bench.apply(json.dumps(template, indent="\t"))
    bench.engine.move("s", "A", "C")
    plan = preview_existing(bench)
    assert (actions(plan), plan.outputs, plan.warnings) == ({}, (), ())


def test_the_environments_restrictions_follow_a_moved_resource(bench):
    template = hot({"a": probe(value={"get_param": "v"})}, parameters={"v": {"type": "string"}})
    environment = {"resource_registry": {"resources": {"a": {"restricted_actions": "update"}}}}
    bench.apply(template, {"v": "1"}, environment)
    bench.engine.move("s", "a", "b")
    assert "b needs the action 'update'" in preview_existing(bench, v="2").refusals[0]


def test_a_nested_stack_and_its_member_can_be_renamed(bench):
    bench.write("inner.yaml", hot({"vol": volume()}, outputs={"id": {"value": ref("vol")}}))
    bench.apply(hot({"site": resource("inner.yaml"), "user": probe(value=attr("site", "id"))}))
    bench.engine.move("s", "site", "web")
    bench.engine.move("s", "web/vol", "web/data")
    assert actions(preview_existing(bench)) == {}


def test_a_shared_nested_template_waits_until_all_its_stacks_have_moved(bench):
    bench.write("inner.yaml", hot({"vol": volume()}))
    bench.apply(hot({"pool": group(2, {"type": "inner.yaml"})}))
    bench.engine.move("s", "pool/0/vol", "pool/0/data")
    with pytest.raises(Refused, match="pool/0/vol was moved to pool/0/data"):
        bench.engine.apply(preview_existing(bench))
    bench.engine.move("s", "pool/1/vol", "pool/1/data")
    assert actions(preview_existing(bench)) == {}


def test_a_move_that_no_text_can_follow_is_guarded_until_a_template_has_it(bench):
    id = bench.apply(hot({"vol": volume()})).resources["vol"].id
    bench.engine.move("s", "vol", "disk")
    bench.engine.move("s", "disk", "data/vol")
    for plan in (preview_existing(bench), bench.preview(hot({"vol": volume()}))):
        with pytest.raises(Refused, match=r"(vol|disk) was moved to data/vol"):
            bench.engine.apply(plan, force=True)
    bench.write("inner.yaml", hot({"vol": volume()}))
    assert bench.apply(hot({"data": resource("inner.yaml")})).resources["data/vol"].id == id
    assert actions(preview_existing(bench)) == {}
    assert bench.engine.preview_revision("s", 1).refusals


def test_a_name_with_an_anchor_is_not_rewritten(bench):
    bench.apply(SHOP.replace("  vol:", "  &name vol:").replace("name: vol", "name: *name"))
    bench.engine.move("s", "vol", "data")
    assert "vol was moved to data" in preview_existing(bench).refusals[0]


def test_a_computed_reference_is_an_error_and_not_a_deletion(bench):
    bench.apply(SHOP.replace('{get_resource: "vol"}', "{get_attr: [{get_param: note}, size]}"))
    bench.engine.move("s", "vol", "data")
    with pytest.raises(InvalidInput, match="vol"):
        preview_existing(bench)


def test_a_moved_resource_can_still_be_removed(bench):
    bench.apply(hot({"vol": volume()}))
    bench.engine.move("s", "vol", "data")
    bench.apply(hot({"other": volume()}))
    assert list(bench.ids()) == ["other"]


def test_a_move_whose_paths_the_state_did_not_keep_is_guarded(bench, monkeypatch):
    bench.apply(SHOP)
    with monkeypatch.context() as as_released:
        as_released.setattr("stackview.engine.planning.moves.record_move", lambda *_: None)
        bench.engine.move("s", "vol", "data")
    assert "vol was moved to data" in preview_existing(bench).refusals[0]
    assert actions(bench.preview(SHOP.replace("vol", "data").replace(": data", ": vol"))) == {}


@pytest.mark.parametrize(
    "moves",
    [
        [("a", "n/a"), ("b", "a")],
        [("a", "spare"), ("n/b", "a"), ("spare", "n/b")],
    ],
)
def test_a_move_is_guarded_when_another_resource_has_taken_the_old_name(bench, moves):
    bench.write("inner.yaml", hot({"b": volume()}))
    bench.apply(hot({"a": volume(), "b": volume(), "n": resource("inner.yaml")}))
    for source, destination in moves:
        bench.engine.move("s", source, destination)
    with pytest.raises(Refused, match="was moved to"):
        bench.engine.apply(preview_existing(bench), force=True)


def test_one_of_two_swapped_resources_can_be_removed(bench):
    id = bench.apply(hot({"a": volume(), "b": volume()})).resources["b"].id
    for source, destination in [("a", "spare"), ("b", "a"), ("spare", "b")]:
        bench.engine.move("s", source, destination)
    bench.apply(hot({"a": volume()}))
    assert bench.ids() == {"a": id}
