"""The volumes and disks that are lost when a server is deleted, replaced or rebuilt."""

import json

import pytest
from bench import actions, change_of, hot, probe, ref, resource, server

from stackview.engine import Inputs, Refused

POLICIES = ["Retain", "Snapshot"]


def volume(**more):
    return resource("Cinder::Volume", size=1, image="cirros", **more)


def volume_booted_server(source, delete=True, **more):
    """Return a server that boots from this volume or, given None, from one that Nova makes."""
    disk = {"volume_id": source} if source else {"image": "cirros", "volume_size": 1}
    disks = [disk | {"delete_on_termination": delete}]
    return resource("Nova::Server", **{"flavor": "m1.tiny"} | more, block_device_mapping_v2=disks)


def server_with_data_volume(source, **more):
    disks = [{"volume_id": source, "boot_index": -1, "delete_on_termination": True}]
    return server(block_device_mapping_v2=disks, **more)


def rebuildable_server(source, version):
    return volume_booted_server(source, False, user_data=version, user_data_update_policy="REBUILD")


def volume_ids(bench):
    return {id for _, id in bench.objects("volume")}


def create_unowned_volume(bench, name="stray"):
    cloud = bench.behind_its_back
    fields = {"size": 1, "name": name, "imageRef": cloud.lookup("image", "cirros")["id"]}
    return cloud.create("volume", fields, name)["id"]


def attach_with_delete_on_termination(bench, server_id, volume_id):
    cloud, which = bench.behind_its_back, {"volume_id": volume_id}
    cloud.act("server", server_id, "attach_volume", which)
    cloud.act("server", server_id, "set_delete_on_termination", which | {"delete": True})


def test_a_volume_that_goes_with_its_server_is_named(bench):
    id = (
        bench.apply(hot({"d": volume(name="db"), "vm": volume_booted_server(ref("d"))}))
        .resources["d"]
        .id
    )
    plan = bench.engine.preview_delete("s")
    shown = next(change for change in plan.to_json()["changes"] if change["resource"] == "vm")
    assert (shown["effects"], shown["losses"]) == (["data-loss"], [f"volume d ('db', {id})"])
    bench.complete(plan)
    assert volume_ids(bench) == set()


@pytest.mark.parametrize("by", ["name", "id"])
def test_a_volume_of_no_stack_is_named_and_deleted(bench, by):
    id = create_unowned_volume(bench)
    bench.apply(hot({"vm": volume_booted_server("stray" if by == "name" else id)}))
    plan = bench.preview(hot())
    named = {"name": f"volume 'stray', {id}", "id": f"volume {id}"}
    assert change_of(plan, "vm").losses == (named[by],)
    bench.complete(plan)
    assert volume_ids(bench) == set()


def test_a_replacement_names_the_volume_that_nova_made(bench):
    bench.apply(hot({"vm": volume_booted_server(None, user_data="1")}))
    (old,) = volume_ids(bench)
    plan = bench.preview(hot({"vm": volume_booted_server(None, user_data="2")}))
    assert change_of(plan, "vm").losses == (f"volume {old}",)
    bench.complete(plan)
    assert len(volume_ids(bench) - {old}) == len(volume_ids(bench)) == 1


@pytest.mark.parametrize("protected", [False, True])
def test_a_volume_that_the_plan_keeps_survives_its_server(bench, protected):
    id = bench.apply(hot({"d": volume(), "vm": volume_booted_server(ref("d"))})).resources["d"].id
    if protected:
        bench.engine.protect("s", "d")
    plan = bench.preview(hot({"d": volume()}))
    assert not plan.loses_data
    assert f"leaves volume d ({id}) in place" in change_of(plan, "vm").note
    bench.complete(plan)
    assert (volume_ids(bench), bench.objects("server")) == ({id}, set())


def test_a_kept_volume_survives_the_replacement_of_its_server(bench):
    id = (
        bench.apply(hot({"d": volume(), "vm": server_with_data_volume(ref("d"))})).resources["d"].id
    )
    bench.apply(hot({"d": volume(), "vm": server()}))
    assert volume_ids(bench) == {id}


@pytest.mark.parametrize(("policy", "left"), [("Retain", "volume"), ("Snapshot", "backup")])
def test_a_deletion_policy_is_heeded(bench, policy, left):
    bench.apply(hot({"d": volume(_deletion_policy=policy), "vm": volume_booted_server(ref("d"))}))
    plan = bench.engine.preview_delete("s")
    assert not plan.loses_data
    bench.complete(plan)
    assert [kind for kind, _ in bench.objects("volume", "backup", "server")] == [left]


def test_a_volume_in_a_retained_nested_stack_survives(bench):
    bench.write("disk.yaml", hot({"d": volume()}, outputs={"id": {"value": ref("d")}}))
    nested = resource("disk.yaml", _deletion_policy="Retain")
    bench.apply(hot({"disk": nested, "vm": volume_booted_server({"get_attr": ["disk", "id"]})}))
    bench.delete()
    assert len(volume_ids(bench)) == 1


def test_an_external_volume_survives(bench):
    id = create_unowned_volume(bench)
    external = {"type": "OS::Cinder::Volume", "external_id": id}
    bench.apply(hot({"d": external, "vm": volume_booted_server(ref("d"))}))
    bench.delete()
    assert volume_ids(bench) == {id}


def test_another_stacks_volume_survives(bench):
    id = bench.apply(hot({"d": volume()}), name="data").resources["d"].id
    bench.apply(hot({"vm": volume_booted_server(id)}))
    bench.delete()
    assert volume_ids(bench) == {id}


def test_a_volume_that_another_stack_took_after_the_preview_survives(bench):
    id = create_unowned_volume(bench)
    bench.apply(hot({"vm": volume_booted_server(id)}))
    plan = bench.engine.preview_delete("s")
    bench.apply(hot({"d": {"type": "OS::Cinder::Volume", "external_id": id}}), name="other")
    bench.complete(plan)
    assert volume_ids(bench) == {id}


def test_a_volume_attached_after_the_preview_stops_the_step(bench):
    vm = bench.apply(hot({"vm": volume_booted_server(None)})).resources["vm"].id
    plan, id = bench.engine.preview_delete("s"), create_unowned_volume(bench)
    attach_with_delete_on_termination(bench, vm, id)
    assert f"{id}, which the plan did not show" in bench.run(plan).failure.reason
    assert len(volume_ids(bench)) == 2
    again = bench.engine.preview_retry("s")
    assert f"volume {id}" in change_of(again, "vm").losses
    bench.complete(again)
    assert volume_ids(bench) == set()


def test_an_aws_instance_leaves_a_protected_volume(bench):
    instance = resource("AWS::EC2::Instance", ImageId="cirros", InstanceType="m1.tiny")
    ids = {p: r.id for p, r in bench.apply(hot({"d": volume(), "vm": instance})).resources.items()}
    attach_with_delete_on_termination(bench, ids["vm"], ids["d"])
    bench.apply(hot({"d": volume()}))
    assert volume_ids(bench) == {ids["d"]}


@pytest.mark.parametrize("owned", [True, False])
def test_a_rollback_leaves_a_volume_that_was_there_before(bench, owned):
    before = {"d": volume()} if owned else {}
    bench.apply(hot(before))
    id = bench.ids()["d"] if owned else create_unowned_volume(bench)
    added = {
        "vm": volume_booted_server(ref("d") if owned else id),
        "fuse": probe(fail=True, _depends_on="vm"),
    }
    operation = bench.run(bench.preview(hot(before | added)), rollback=True)
    assert operation.status == "ROLLBACK_COMPLETE"
    assert (volume_ids(bench), bench.objects("server")) == ({id}, set())


def test_a_rollback_deletes_the_volumes_that_it_made(bench):
    servers = {"a": volume_booted_server(None), "b": volume_booted_server(ref("d"))}
    template = hot({"d": volume(), **servers, "fuse": probe(fail=True, _depends_on=["a", "b"])})
    assert bench.run(bench.preview(template), rollback=True).status == "ROLLBACK_COMPLETE"
    assert volume_ids(bench) == set()


def test_a_rebuild_shows_that_it_wipes_the_boot_volume(bench):
    id = (
        bench.apply(hot({"d": volume(), "vm": rebuildable_server(ref("d"), "1")})).resources["d"].id
    )
    plan = bench.preview(hot({"d": volume(), "vm": rebuildable_server(ref("d"), "2")}))
    assert change_of(plan, "vm").losses == (f"boot volume d ({id})",)
    assert actions(plan) == {"d": "update", "vm": "update"}
    assert change_of(plan, "d").effects == ("data-loss",)
    assert bench.complete(plan).resources["d"].id == id
    assert (
        actions(bench.preview(hot({"d": volume(), "vm": rebuildable_server(ref("d"), "2")}))) == {}
    )


@pytest.mark.parametrize("safeguard", ["protected", "Retain", "Snapshot", "now Retain", "theirs"])
def test_a_rebuild_that_would_wipe_a_safeguarded_volume_is_refused(bench, safeguard):
    def template(version, policy):
        if safeguard == "theirs":
            return hot({"vm": rebuildable_server(bench.ids("data")["d"], version)})
        return hot(
            {"d": volume(_deletion_policy=policy), "vm": rebuildable_server(ref("d"), version)}
        )

    bench.apply(hot({"d": volume()}), name="data")
    policy = safeguard if safeguard in POLICIES else "Delete"
    bench.apply(template("1", policy))
    if safeguard == "protected":
        bench.engine.protect("s", "d")
    plan = bench.preview(template("2", "Retain" if safeguard == "now Retain" else policy))
    assert len(plan.refusals) == 1
    with pytest.raises(Refused, match="rebuilding vm would wipe boot volume"):
        bench.engine.apply(plan, force=True)


def test_a_rebuild_is_checked_again_and_not_done_by_the_rollback(bench):
    id = create_unowned_volume(bench)
    bench.apply(hot({"vm": rebuildable_server(id, "1")}))
    plan = bench.preview(hot({"vm": rebuildable_server(id, "2")}))
    bench.apply(hot({"d": {"type": "OS::Cinder::Volume", "external_id": id}}), name="other")
    operation = bench.run(plan, rollback=True)
    assert "it belongs to stack 'other'" in operation.failure.reason
    assert "rebuilding" not in [event.reason for event in operation.events()]


@pytest.mark.parametrize(("failing", "rebuilds"), [("resize", 0), ("change_password", 2)])
def test_a_rollback_rebuilds_only_if_the_update_did(bench, failing, rebuilds):
    def template(version, flavor):
        more = {"user_data_update_policy": "REBUILD", "admin_pass": f"password {version}"}
        return hot({"vm": server(user_data=version, flavor=flavor, **more)})

    bench.cloud(faults=[{"call": failing, "times": 1}])
    bench.apply(template("1", "m1.small"))
    operation = bench.run(bench.preview(template("2", "m1.large")), rollback=True)
    assert operation.status == "ROLLBACK_COMPLETE"
    assert [event.reason for event in operation.events()].count("rebuilding") == rebuilds


def test_a_rebuild_leaves_data_volumes_alone(bench):
    bench.cloud(images=["cirros", "ubuntu"])
    bench.apply(hot({"d": volume(), "vm": server_with_data_volume(ref("d"))}))
    bench.engine.protect("s", "d")
    plan = bench.preview(
        hot({"d": volume(), "vm": server_with_data_volume(ref("d"), image="ubuntu")})
    )
    assert (actions(plan), change_of(plan, "vm").losses) == ({"vm": "update"}, ())
    bench.complete(plan)


@pytest.mark.parametrize("policy", ["Delete", "Snapshot"])
def test_a_flavors_ephemeral_disk_is_lost(bench, policy):
    bench.cloud(flavors={"scratch": {"vcpus": 1, "ram": 512, "disk": 0, "ephemeral": 20}})
    vm = volume_booted_server(None, False, flavor="scratch", _deletion_policy=policy)
    bench.apply(hot({"vm": vm}))
    change = change_of(bench.engine.preview_delete("s"), "vm")
    assert (change.effects, change.losses) == (("data-loss",), ("its ephemeral disk",))


@pytest.mark.parametrize(("disk", "lost"), [("ephemeral_size", True), ("swap_size", False)])
def test_a_mapped_local_disk_holds_data_unless_it_is_swap(bench, disk, lost):
    vm = volume_booted_server(None, False)
    vm["properties"]["block_device_mapping_v2"].append({disk: 1})
    bench.apply(hot({"vm": vm}))
    assert bench.engine.preview_delete("s").loses_data == lost


@pytest.mark.parametrize("owned", [True, False])
def test_a_volumes_secret_name_is_not_in_the_plan(bench, owned):
    name = {"get_param": "name"}
    create_unowned_volume(bench, "unrelated" if owned else "Hunter2Secret")
    resources = (
        {"d": volume(name=name), "vm": volume_booted_server(ref("d"))}
        if owned
        else {"vm": volume_booted_server(name)}
    )
    parameters = {"name": {"type": "string", "hidden": True}}
    bench.apply(hot(resources, parameters=parameters), {"name": "Hunter2Secret"})
    plan = bench.engine.preview_delete("s")
    assert change_of(plan, "vm").losses
    assert "Hunter2Secret" not in json.dumps(plan.to_json())


def test_a_saved_plan_keeps_what_it_loses_and_spares(bench):
    stray = create_unowned_volume(bench)
    bench.apply(
        hot({"d": volume(), "a": volume_booted_server(ref("d")), "b": volume_booted_server(stray)})
    )
    file = bench.folder / "plan.json"
    inputs = Inputs(bench.write("next.yaml", hot({"d": volume()})))
    bench.engine.save_plan(bench.engine.preview("s", inputs), file)
    assert volume_ids(bench) - {stray} == {
        bench.complete(bench.engine.load_plan(file)).resources["d"].id
    }
    assert stray not in volume_ids(bench)


@pytest.mark.parametrize("by", ["name", "id", "made by Nova"])
def test_a_volume_that_becomes_external_is_shown_as_kept(bench, by):
    bench.apply(
        hot(
            {
                "vm": volume_booted_server(
                    None if by == "made by Nova" else create_unowned_volume(bench)
                )
            }
        )
    )
    (id,) = volume_ids(bench)
    external = {"type": "OS::Cinder::Volume", "external_id": "stray" if by == "name" else id}
    plan = bench.preview(hot({"d": external}))
    assert change_of(plan, "vm").losses == ()
    assert f"leaves volume {id} in place" in change_of(plan, "vm").note
    bench.complete(plan)
    assert volume_ids(bench) == {id}


def test_a_rebuild_does_not_wipe_a_volume_that_becomes_external(bench):
    id = create_unowned_volume(bench)
    bench.apply(hot({"vm": rebuildable_server(id, "1")}))
    external = {"type": "OS::Cinder::Volume", "external_id": id}
    with pytest.raises(Refused, match="it is external to the stack"):
        bench.engine.apply(bench.preview(hot({"vm": rebuildable_server(id, "2"), "d": external})))
