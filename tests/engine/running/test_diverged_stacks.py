"""Operations on a stack that its last template no longer describes."""

import pytest
from bench import actions, attr, group, hot, linked, probe, ref, resource, server

from stackview.engine import Refused


def volume(size=1, **more):
    return resource("Cinder::Volume", size=size, **more)


def failing_resource(after):
    return probe(fail=True, _depends_on=after)


def test_a_rollback_does_not_rebuild_toward_a_template_that_was_never_reached(bench):
    def stack(gate, image):
        return hot({"gate": gate, "web": server(image=image, _depends_on="gate")})

    bench.cloud(images=["cirros", "debian"], faults=[{"call": "extend", "times": 1}])
    bench.apply(stack(volume(), "cirros"))
    bench.engine.protect("s", "gate")
    assert not bench.run(bench.preview(stack(volume(2), "debian"))).succeeded
    image = bench.behind_its_back.read("server", bench.ids()["web"])["image"]

    third = stack(volume(2), "cirros")
    third["resources"]["fuse"] = failing_resource("web")
    plan = bench.preview(third)
    assert "web" not in actions(plan)
    operation = bench.run(plan, rollback=True)
    assert operation.status == "ROLLBACK_FAILED"
    assert "would lose the data of web" in list(operation.events())[-1].reason
    assert bench.behind_its_back.read("server", bench.ids()["web"])["image"] == image
    assert actions(bench.engine.preview_retry("s")) == {"fuse": "replace"}


def test_a_rollback_after_a_move_does_not_make_the_resource_again(bench):
    bench.apply(hot({"archive": volume()}))
    held = bench.objects()
    bench.engine.move("s", "archive", "archive_v2")
    broken = hot({"archive_v2": volume(), "fuse": failing_resource("archive_v2")})
    operation = bench.run(bench.preview(broken), rollback=True)
    assert (operation.status, list(bench.ids())) == ("ROLLBACK_COMPLETE", ["archive_v2"])
    assert actions(bench.engine.preview_revision("s", 1)) == {}
    assert bench.objects() == held


def test_a_rollback_after_a_move_into_a_nested_stack_undoes_nothing(bench):
    bench.apply(hot({"archive": volume()}))
    held = bench.objects()
    bench.engine.move("s", "archive", "data/archive")
    bench.write("data.yaml", hot({"archive": volume()}))
    broken = hot({"data": resource("data.yaml"), "fuse": failing_resource("data")})
    operation = bench.run(bench.preview(broken), rollback=True)
    assert "would create archive" in list(operation.events())[-1].reason
    bench.apply(hot({"data": resource("data.yaml")}))
    assert bench.objects() == held


def test_a_rollback_that_cannot_be_planned_leaves_the_update_to_retry(bench):
    bench.cloud(faults=[{"call": "create", "kind": "server", "times": 1}])
    bench.apply(hot({"disk": volume()}))
    grown = hot({"disk": volume(2), "web": server(_depends_on="disk")})
    assert bench.run(bench.preview(grown), rollback=True).status == "ROLLBACK_FAILED"
    assert sorted(bench.complete(bench.engine.preview_retry("s")).resources) == ["disk", "web"]


def test_a_group_that_grows_makes_the_members_that_its_plan_showed(bench):
    bench.apply(hot({"pool": group(1, probe())}))
    grown = hot({"pool": group(3, probe(), removal_policies=[{"resource_list": ["1"]}])})
    plan = bench.preview(grown)
    assert any("the next update will remove" in warning.message for warning in plan.warnings)
    assert sorted(bench.complete(plan).resources) == [c.resource for c in plan.changes]


def test_members_yet_to_be_made_do_not_count_as_in_service(bench):
    def pool(count, value):
        made = group(count, probe(value=value, wait_secs=0.05))
        policy = {"rolling_update": {"max_batch_size": 5, "min_in_service": 1}}
        return hot({"pool": made | {"update_policy": policy}})

    bench.apply(pool(2, "a"))
    events = bench.run(bench.preview(pool(4, "b"))).events()
    old = [event.status for event in events if event.resource in ("pool/0", "pool/1")]
    assert old == ["UPDATE_IN_PROGRESS", "UPDATE_COMPLETE"] * 2


def test_forgetting_a_failed_successor_by_its_id_keeps_the_predecessor(bench):
    first = bench.apply(hot({"web": server()})).resources["web"].id
    broken = hot({"web": server(user_data="v2"), "fuse": failing_resource("web")})
    assert not bench.run(bench.preview(broken)).succeeded
    bench.engine.forget("s", bench.ids()["web"])
    assert bench.ids()["web"] == first
    assert bench.apply(hot({"web": server()})).resources["web"].id == first


def test_what_a_failed_resume_left_suspended_can_be_resumed_after_an_update(bench):
    template = hot({"one": server(), "two": server(_depends_on="one")})
    bench.cloud(faults=[{"call": "resume", "times": 1}])
    bench.apply(template)
    bench.complete(bench.engine.preview_suspend("s"))
    assert not bench.run(bench.engine.preview_resume("s")).succeeded
    bench.apply(template)
    bench.complete(bench.engine.preview_resume("s"))
    states = {bench.behind_its_back.read("server", id)["status"] for id in bench.ids().values()}
    assert states == {"ACTIVE"}
    bench.apply(template)
    with pytest.raises(Refused, match="not suspended"):
        bench.engine.preview_resume("s")


def test_an_explicit_null_is_not_the_same_as_leaving_out(bench):
    def subnet(cidr, **more):
        return resource("Neutron::Subnet", network=ref("net"), cidr=cidr, **more)

    template = hot(
        {
            "net": resource("Neutron::Net"),
            "closed": subnet("10.1.0.0/24", gateway_ip=None),
            "open": subnet("10.2.0.0/24"),
            "port": resource("Neutron::Port", network=ref("net"), security_groups=None),
        },
        outputs={
            "closed": {"value": attr("closed", "gateway_ip")},
            "open": {"value": attr("open", "gateway_ip")},
            "groups": {"value": attr("port", "security_groups")},
        },
    )
    assert bench.apply(template).outputs == {"closed": None, "open": "10.2.0.1", "groups": []}
    assert actions(bench.preview(template, refresh=True)) == {}


@pytest.mark.parametrize("recovery", ["rollback", "update", "delete"])
@pytest.mark.parametrize("make", [server, volume])
def test_a_step_that_fails_before_its_properties_are_known_can_be_recovered(bench, make, recovery):
    def stack(part):
        name = {"str_split": ["-", ref("net"), part]}
        return hot({"net": resource("Neutron::Net"), "late": make(name=name)})

    held = bench.objects()
    operation = bench.run(bench.preview(stack(9)), rollback=recovery == "rollback")
    assert operation.status == ("ROLLBACK_COMPLETE" if recovery == "rollback" else "CREATE_FAILED")
    if recovery == "update":
        assert actions(bench.preview(stack(0))) == {"late": "create"}
        bench.apply(stack(0))
    bench.delete()
    assert bench.objects() == held


def test_a_delete_keeps_its_order_after_moves_into_other_containers(bench):
    held = bench.objects()
    bench.apply(linked())
    for path, destination in {"volume": "data/volume", "net": "a/net", "port": "b/c/port"}.items():
        bench.engine.move("s", path, destination)
    bench.delete()
    assert bench.objects() == held


def test_what_was_moved_is_not_lost_to_an_abandon_or_a_restart(bench):
    bench.apply(hot({"disk": volume()}))
    bench.engine.move("s", "disk", "data/disk")
    with pytest.raises(Refused, match="data/disk was moved"):
        bench.engine.abandon("s", bench.folder / "handed.json")
    with pytest.raises(Refused, match="does not have data/disk"):
        bench.engine.preview_restart("s", "data/disk")


def test_the_retry_of_a_failed_restart_still_replaces(bench):
    first = bench.apply(hot({"web": server()})).resources["web"].id
    bench.cloud(faults=[{"call": "create", "times": 1}])
    assert not bench.run(bench.engine.preview_restart("s", "web")).succeeded
    second = bench.complete(bench.engine.preview_retry("s")).resources["web"].id
    assert second != first and bench.objects("server") == {("server", second)}


def test_an_update_does_not_delete_what_it_names_as_external(bench):
    id = bench.apply(hot({"disk": volume()})).resources["disk"].id
    borrowing = hot({"lent": resource("Cinder::Volume", _external_id=id)})
    with pytest.raises(Refused, match="disk would be deleted, but lent names it"):
        bench.run(bench.preview(borrowing))
    bench.engine.forget("s", "disk")
    bench.apply(borrowing)
    assert bench.objects("volume") == {("volume", id)}


def test_a_hidden_external_id_that_is_wrong_is_not_quoted(bench):
    template = hot(
        {"lent": resource("Cinder::Volume", _external_id={"get_param": "which"})},
        parameters={"which": {"type": "string", "hidden": True}},
    )
    with pytest.raises(Refused, match=r"with the id \*+$"):
        bench.preview(template, {"which": "canary"})


def test_another_stacks_object_is_adopted_only_as_external(bench):
    id = bench.apply(hot({"disk": volume()}), name="owner").resources["disk"].id
    bench.apply(hot({"lent": resource("Cinder::Volume", _external_id=id)}))
    bench.engine.abandon("s", file := bench.folder / "handed.json")
    with pytest.raises(Refused, match="needs an external_id"):
        bench.engine.preview_adopt("s", file, bench.inputs(hot({"lent": volume()})))
    bench.complete(bench.engine.preview_adopt("s", file))
    bench.delete()
    assert bench.objects("volume") == {("volume", id)}


def test_of_two_plans_to_adopt_the_same_objects_one_is_applied(bench):
    bench.apply(hot({"disk": volume()}))
    bench.engine.abandon("s", file := bench.folder / "handed.json")
    first, second = (bench.engine.preview_adopt(name, file) for name in ("one", "two"))
    bench.complete(first)
    with pytest.raises(Refused, match="is disk of stack 'one'"):
        bench.run(second)


def test_a_failed_adoption_can_be_abandoned_as_retry_advises(bench):
    ids = bench.apply(hot({"a": volume(), "b": volume(_depends_on="a")})).resources
    bench.engine.abandon("s", file := bench.folder / "handed.json")
    plan = bench.engine.preview_adopt("s", file)
    bench.behind_its_back.delete("volume", ids["b"].id)
    assert bench.run(plan).status == "ADOPT_FAILED"
    bench.engine.abandon("s", bench.folder / "again.json")
    assert (bench.engine.stacks(), bench.objects("volume")) == ([], {("volume", ids["a"].id)})


def test_a_rollback_does_not_remove_a_member_that_came_after_its_removal_policy(bench):
    bench.apply(hot({"pool": group(0, volume())}))
    pool = group(1, volume(), removal_policies=[{"resource_list": ["0"]}])
    bench.apply(hot({"pool": pool}))
    ids = bench.ids()
    operation = bench.run(
        bench.preview(hot({"pool": pool, "fuse": failing_resource("pool")})), rollback=True
    )
    assert (operation.status, bench.ids()) == ("ROLLBACK_COMPLETE", ids)
