"""Stale plans are refused, and protection and deletion policies are honoured."""

import json

import pytest
from bench import actions, change_of, hot, linked, probe, ref, resource, server

from stackview.engine import InvalidInput, Refused, StalePlan


def save_plan(bench, plan):
    bench.engine.save_plan(plan, bench.folder / "plan.json")
    return bench.folder / "plan.json"


def test_a_plan_whose_stack_has_changed_is_refused(bench):
    bench.apply(hot({"a": probe(value="1")}))
    file = save_plan(bench, bench.preview(hot({"a": probe(value="2")})))
    bench.apply(hot({"a": probe(value="3")}))
    before = bench.engine.history("s")
    with pytest.raises(StalePlan, match=r"operation 2 \(update, by .+ at "):
        bench.engine.apply(bench.engine.load_plan(file))
    assert bench.engine.history("s") == before


def test_a_saved_plan_needs_no_files_and_applies_once(bench):
    plan = bench.preview(linked("as previewed"))
    file = save_plan(bench, plan)
    bench.write("main.yaml", linked("edited since"))
    with bench.reopened() as other:
        assert other.load_plan(file) == plan
    bench.complete(bench.engine.load_plan(file))
    assert bench.engine.describe("s", "server").properties["user_data"] == "as previewed"
    for _ in ("while it exists", "after it is deleted"):
        with pytest.raises(StalePlan):
            bench.engine.apply(bench.engine.load_plan(file))
        if bench.engine.stacks():
            bench.delete()


def test_a_plan_file_that_was_edited_is_refused(bench):
    file = save_plan(bench, bench.preview(hot({"a": probe()})))
    file.write_text(json.dumps(json.loads(file.read_text()) | {"changes": []}))
    with pytest.raises(InvalidInput, match="edited"):
        bench.engine.load_plan(file)


def volume_template(name):
    return hot({name: resource("Cinder::Volume", size=5)})


def test_protection_survives_a_rename(bench):
    id = bench.apply(volume_template("archive")).resources["archive"].id
    bench.engine.protect("s", id)
    plan = bench.preview(volume_template("archive_v2"))
    assert actions(plan) == {"archive_v2": "create", "archive": "delete"}
    assert "`stackview move s archive archive_v2`" in plan.warnings[0].message
    for refused in (plan, bench.engine.preview_delete("s")):
        with pytest.raises(Refused, match="archive is protected"):
            bench.engine.apply(refused, force=True)

    bench.engine.move("s", "archive", "archive_v2")
    plan = bench.preview(volume_template("archive_v2"))
    assert actions(plan) == {}
    moved = bench.complete(plan).resources["archive_v2"]
    assert (moved.id, moved.protected) == (id, True)
    bench.engine.unprotect("s", "archive_v2")
    bench.delete()
    assert bench.objects("volume") == set()


def test_protection_holds_within_a_nested_stack(bench):
    bench.write("inner.yaml", volume_template("archive"))
    id = bench.apply(hot({"site": resource("inner.yaml")})).resources["site/archive"].id
    bench.engine.protect("s", "site/archive")
    with pytest.raises(Refused, match="site/archive is protected"):
        bench.engine.apply(bench.preview(hot()))

    bench.engine.move("s", "site/archive", "other/archive")
    plan = bench.preview(hot({"other": resource("inner.yaml")}))
    assert actions(plan) == {"other": "create", "site": "delete"}
    assert bench.complete(plan).resources["other/archive"].id == id


def test_protection_refuses_a_rebuild_but_not_a_resize(bench):
    bench.cloud(images=["cirros", "ubuntu"])
    bench.apply(hot({"db": server()}))
    bench.engine.protect("s", "db")
    assert "would be wiped" in bench.preview(hot({"db": server(image="ubuntu")})).refusals[0]
    bench.apply(hot({"db": server(flavor="m1.large")}))


def test_a_move_does_not_overwrite(bench):
    bench.apply(hot({"a": probe(), "b": probe()}))
    for destination, says in (
        ("b", "already has"),
        ("b/c", "has no members"),
        ("a/", "not a resource's path"),
    ):
        with pytest.raises(Refused, match=says):
            bench.engine.move("s", "a", destination)
    assert len(bench.engine.history("s")) == 1


@pytest.mark.parametrize(
    ("policy", "effects", "left"),
    [("Delete", ("data-loss",), set()), ("Retain", (), {"volume"}), ("Snapshot", (), {"backup"})],
)
def test_the_plan_shows_which_deletion_policy_applies(bench, policy, effects, left):
    bench.apply(hot({"v": resource("Cinder::Volume", size=5, _deletion_policy=policy)}))
    plan = bench.engine.preview_delete("s")
    assert (change_of(plan, "v").deletion_policy, change_of(plan, "v").effects) == (policy, effects)
    bench.complete(plan)
    assert {kind for kind, _ in bench.objects("volume", "backup")} == left


def test_a_retained_nested_stack_keeps_its_members(bench):
    bench.write("inner.yaml", volume_template("archive"))
    bench.apply(hot({"site": resource("inner.yaml", _deletion_policy="Retain")}))
    plan = bench.preview(hot())
    assert not plan.loses_data
    assert bench.complete(plan).resources == {}
    assert len(bench.objects("volume")) == 1


def test_an_external_resource_is_read_and_never_changed(bench):
    id = next(o.id for o in bench.engine.cloud_objects() if o.name == "private")
    net = {"type": "OS::Neutron::Net", "external_id": id}
    template = hot(
        {"net": net, "port": resource("Neutron::Port", network={"get_resource": "net"})},
        outputs={"name": {"value": {"get_attr": ["net", "name"]}}},
    )
    held = bench.objects()
    assert bench.apply(template).outputs == {"name": "private"}
    assert actions(bench.preview(template)) == {}
    with pytest.raises(InvalidInput, match="external_id cannot be"):
        bench.preview(hot({"net": resource("Neutron::Net")}))
    with pytest.raises(InvalidInput, match="the cloud has no OS::Neutron::Net"):
        bench.preview(hot({"net": net | {"external_id": "nothing"}}), name="t")
    bench.delete()
    assert bench.objects() == held


def test_two_servers_may_share_a_volume_but_not_a_port(bench):
    base = {
        "disk": resource("Cinder::Volume", size=1),
        "port": resource("Neutron::Port", network="private"),
    }
    bench.apply(hot(base))
    mapping = [{"volume_id": ref("disk"), "boot_index": -1}]
    sharing = {name: server(block_device_mapping_v2=mapping) for name in "ab"}
    assert bench.preview(hot(base | sharing)).refusals == ()
    clashing = {name: server(networks=[{"port": ref("port")}]) for name in "ab"}
    (refusal,) = bench.preview(hot(base | clashing)).refusals
    assert refusal == f"a and b cannot both have port {bench.ids()['port']}"
