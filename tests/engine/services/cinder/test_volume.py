"""What Cinder refuses or silently undoes, on the local cloud and on the real service."""

import pytest
from bench import actions, change_of, hot, probe, ref, resource, server
from checked_apply import apply_and_check

from stackview.engine import InvalidInput
from stackview.engine.clouds.simulated.simulator import simulator_for
from stackview.engine.clouds.simulated.sql_objects import SqlObjectStore
from stackview.engine.model.errors import CloudError
from stackview.engine.services.cinder import simulator

NO_NETWORK = [{"allocate_network": "none"}]
SHARED = {"multiattach": "<is> True"}


def volume(**properties):
    return resource("Cinder::Volume", **{"size": 1, **properties})


def attached_volume_template(**properties):
    return hot(
        {
            "data": volume(**properties),
            "server": server(flavor="m1.tiny", networks=NO_NETWORK),
            "attachment": resource(
                "Cinder::VolumeAttachment",
                instance_uuid=ref("server"),
                volume_id=ref("data"),
                mountpoint="/dev/vdc",
            ),
        }
    )


def read_volume(world, path="data"):
    return world.behind_its_back.read("volume", world.ids()[path])


def attachments(world):
    return [(entry["server_id"], entry["device"]) for entry in read_volume(world)["attachments"]]


@pytest.fixture
def types(world):
    """Create the volume types `plain`, `other` and `shared`, and yield their ids by name."""
    if not world.is_real:
        world.cloud(volume_types=["plain", "other", {"name": "shared", "multiattach": True}])
        yield {name: world.id_of("volume_type", name) for name in ("plain", "other", "shared")}
        return
    cinder, ids = world.behind_its_back.connection.api("block-storage"), {}
    for name, specs in (("plain", {}), ("other", {}), ("shared", SHARED)):
        body = {"volume_type": {"name": name, "extra_specs": specs}}
        ids[name] = cinder.call("POST", "/types", body)["volume_type"]["id"]
    yield ids
    world.clear()
    for id in ids.values():
        cinder.call("DELETE", f"/types/{id}")


@pytest.fixture
def backups(world):
    """Yield a function that lists the statuses of all backups, and remove those afterwards."""
    cloud = world.behind_its_back
    yield lambda: [backup["status"] for backup in cloud.search("backup")]
    for backup in cloud.search("backup"):
        world.remove("backup", backup["id"])


def back_up_another_volume(world, size=1):
    other = world.make("volume", name="other", size=size, metadata={"of": "the other"})
    backup = world.behind_its_back.create("backup", {"name": "b", "volume_id": other["id"]}, "b")
    return world.at_rest("backup", backup["id"])["id"]


def test_empty_text_is_left_out_the_type_decides_multiattach_and_a_copy_is_made(world, types):
    blank = dict.fromkeys(("availability_zone", "volume_type", "snapshot_id", "backup_id"), "")
    template = hot(
        {
            "blank": volume(
                **blank, source_volid="", image="", name=" padded ", description=" x\n"
            ),
            "aws": resource("AWS::EC2::Volume", AvailabilityZone="", Size=1),
            "shared": volume(multiattach=True, volume_type=types["shared"]),
            "plain": volume(multiattach=True, volume_type="plain"),
            "copy": volume(source_volid=ref("blank"), read_only=True),
        }
    )
    warnings = [warning.message for warning in world.preview(template).warnings]
    assert sum("'multiattach' is ignored" in message for message in warnings) == 2
    apply_and_check(world, template)
    assert {read_volume(world, name)["availability_zone"] for name in ("blank", "aws")} == {"nova"}
    assert read_volume(world, "shared")["multiattach"] is True
    assert read_volume(world, "plain")["multiattach"] is False
    assert read_volume(world, "copy")["source_volid"] == world.ids()["blank"]
    assert read_volume(world, "shared")["volume_type"] == "shared"


def test_an_extend_and_a_retype_that_cinder_undoes_fail_until_there_is_room(
    world, types, monkeypatch
):
    def set_room(room):
        if world.is_real:
            cinder = world.behind_its_back.connection.api("block-storage")
            [service] = cinder.get("/os-services", binary="cinder-volume")["services"]
            which = {"binary": "cinder-volume", "host": service["host"]}
            cinder.call("PUT", f"/os-services/{'enable' if room else 'disable'}", which)
            return
        for action in ("do_extend", "do_retype"):
            handler = getattr(simulator.VolumeSimulator, action).__get__(simulator_for("volume"))
            replacement = handler if room else lambda *_, **__: None
            monkeypatch.setattr(simulator_for("volume"), action, replacement)

    world.apply(hot({"data": volume(volume_type="plain")}))
    changed = hot({"data": volume(volume_type=types["other"], size=2, name=" renamed ")})
    plan = world.preview(changed)
    set_room(False)
    try:
        operation = world.run(plan)
    finally:
        set_room(True)
    assert operation.failure.reason == (
        "the update was accepted but not carried out: size is 1, not 2; "
        f"volume_type is 'plain', not '{types['other']}'"
    )
    world.complete(world.engine.preview_retry("s"))
    assert (read_volume(world)["size"], read_volume(world)["volume_type"]) == (2, "other")
    assert actions(world.preview(changed, refresh=True)) == {}


def test_an_attached_volume_is_detached_to_be_restored_and_made_read_only(world, backups):
    backup, own = back_up_another_volume(world, size=2), {"metadata": {"of": "its own"}}
    world.apply(attached_volume_template(**own))
    before = attachments(world)
    assert change_of(world.preview(attached_volume_template(read_only=True)), "data").effects == (
        "downtime",
    )
    with pytest.raises(InvalidInput, match="needs a volume of at least 2 GB"):
        world.preview(attached_volume_template(backup_id=backup))

    changed = attached_volume_template(**own, backup_id=backup, read_only=True, size=2)
    changed["resources"]["copy"] = resource(
        "AWS::EC2::Volume",
        AvailabilityZone="",
        SnapshotId=backup,
        Tags=[{"Key": "k", "Value": "v"}],
    )
    assert change_of(world.preview(changed), "data").effects == ("data-loss", "downtime")
    apply_and_check(world, changed)
    item, copy = read_volume(world), read_volume(world, "copy")
    assert (item["read_only"], item["size"], item["metadata"]) == (True, 2, own["metadata"])
    assert (copy["size"], copy["metadata"]) == (2, {"k": "v"})
    assert attachments(world) == before


def test_a_member_can_reimage_a_boot_volume_but_make_only_another_read_only(as_member):
    def template(root, data, user_data="1"):
        devices = [
            {"volume_id": ref("root")},
            {"volume_id": ref("data"), "boot_index": -1, "delete_on_termination": True},
        ]
        machine = resource(
            "Nova::Server",
            flavor="m1.tiny",
            networks=NO_NETWORK,
            block_device_mapping_v2=devices,
            user_data=user_data,
            user_data_update_policy="REBUILD",
        )
        return hot({"root": volume(image="cirros", **root), "data": volume(**data), "vm": machine})

    world = as_member
    world.apply(template({}, {}))
    with pytest.raises(InvalidInput, match=r"only on a detached volume, and server \S+ boots"):
        world.preview(template({"read_only": True}, {}))
    apply_and_check(world, template({}, {"read_only": True}))
    ids = world.ids()
    flags = world.behind_its_back.read("server", ids["vm"])["os-extended-volumes:volumes_attached"]
    assert read_volume(world)["read_only"]
    assert {"id": ids["data"], "delete_on_termination": True} in flags

    if world.is_real:
        # Cinder writes a volume's image metadata afresh when it reimages it, and at no other time.
        cinder, stale = world.behind_its_back.driver("volume"), {"written": "before"}
        cinder.post_action(ids["root"], "os-set_image_metadata", {"metadata": stale})
        assert "written" in read_volume(world, "root")["volume_image_metadata"]
        world.apply(template({}, {"read_only": True}, user_data="2"))
        assert "written" not in world.at_rest("volume", ids["root"])["volume_image_metadata"]


def test_a_failed_backup_keeps_the_volume_and_a_retry_makes_another(world, backups, monkeypatch):
    create = simulator.BackupSimulator.create

    def fail_as_the_peer_does(self, store, item):
        create(self, store, item)
        if "fail_backup" in store.require("volume", item["volume_id"])["metadata"]:
            item |= {"status": "error", "fault": {"message": "the volume has the key fail_backup"}}

    monkeypatch.setattr(simulator.BackupSimulator, "create", fail_as_the_peer_does)
    world.apply(hot({"data": volume(metadata={"fail_backup": "x"}, _deletion_policy="Snapshot")}))
    cloud, id = world.behind_its_back, world.ids()["data"]
    plan = world.engine.preview_delete("s")
    assert plan.fit.verdict == "no-fit"  # The dry run meets the patched simulator.
    assert "fail_backup" in world.run(plan, force=True).failure.reason
    assert backups() == ["error"] and cloud.read("volume", id)
    cloud.update("volume", id, {"metadata": {}})
    world.complete(world.engine.preview_retry("s"))
    assert cloud.read("volume", id) is None
    world.until(lambda: backups() == ["available"])


@pytest.mark.parametrize("backup_is_kept", [True, False])
def test_a_volume_that_cannot_be_backed_up_again_is_deleted_only_if_its_backup_exists(
    bench, monkeypatch, backup_is_kept
):
    bench.cloud(faults=[{"call": "delete", "kind": "volume", "times": 1}])
    bench.apply(hot({"data": volume(_deletion_policy="Snapshot")}))
    assert not bench.run(bench.engine.preview_delete("s")).succeeded
    monkeypatch.setattr(
        simulator_for("volume"), "derived_fields", lambda *_: {"status": "error_deleting"}
    )
    [(_, backup)] = bench.objects("backup")
    if not backup_is_kept:
        bench.behind_its_back.delete("backup", backup)
    plan = bench.engine.preview_retry("s")
    assert plan.fit.verdict == ("fits" if backup_is_kept else "no-fit")
    operation = bench.run(plan, force=True)
    assert operation.succeeded == backup_is_kept == (not bench.objects("volume"))
    assert backup_is_kept or "no backup of it can be made" in operation.failure.reason


@pytest.mark.parametrize("call", ["detach_volume", "set_read_only", "attach_volume"])
def test_a_retry_finishes_a_change_that_failed_around_the_detach(bench, call):
    bench.apply(attached_volume_template())
    before = attachments(bench)
    bench.cloud(faults=[{"call": call, "kind": "*", "times": 1}])
    assert not bench.run(bench.preview(attached_volume_template(read_only=True))).succeeded
    assert attachments(bench) == ([] if call == "attach_volume" else before)
    bench.complete(bench.engine.preview_retry("s"))
    assert read_volume(bench)["read_only"] and attachments(bench) == before
    apply_and_check(bench, attached_volume_template())
    assert not read_volume(bench)["read_only"] and attachments(bench) == before


def test_a_rollback_puts_back_the_flag_and_the_attachment(bench):
    bench.apply(attached_volume_template())
    before, failing = attachments(bench), attached_volume_template(read_only=True)
    failing["resources"]["failing"] = probe(fail=True, _depends_on="data")
    bench.run(bench.preview(failing), rollback=True)
    assert bench.engine.show("s").status == "ROLLBACK_COMPLETE"
    assert not read_volume(bench)["read_only"] and attachments(bench) == before


@pytest.mark.parametrize(("call", "rollback"), [("restore", True), ("attach_volume", False)])
def test_neither_a_rollback_nor_a_retry_repeats_a_restore(bench, monkeypatch, call, rollback):
    cloud, restored = bench.behind_its_back, []

    def restore(store, item, backup_id):
        if isinstance(store, SqlObjectStore):  # A dry run's restore is not the cloud's.
            restored.append(backup_id)

    monkeypatch.setattr(simulator_for("volume"), "do_restore", restore)
    source = cloud.create("volume", {"size": 1}, "v")["id"]
    old, new = (cloud.create("backup", {"volume_id": source}, name)["id"] for name in "ab")
    bench.apply(attached_volume_template(backup_id=old))
    before = attachments(bench)
    bench.cloud(faults=[{"call": call, "kind": "*", "times": 1}])
    assert not bench.run(
        bench.preview(attached_volume_template(backup_id=new)), rollback=rollback
    ).succeeded
    if rollback:
        assert bench.engine.show("s").status == "ROLLBACK_COMPLETE"
    else:
        bench.complete(bench.engine.preview_retry("s"))
    assert restored == ([] if rollback else [new]) and attachments(bench) == before


def test_the_local_cloud_refuses_what_cinder_refuses(bench):
    bench.cloud(volume_types=["plain", {"name": "shared", "multiattach": True}])
    bench.apply(attached_volume_template())
    cloud, id = bench.behind_its_back, bench.ids()["data"]
    for fields in ({"availability_zone": ""}, {"multiattach": True}):
        with pytest.raises(CloudError, match=next(iter(fields))):
            cloud.create("volume", {"size": 1, **fields}, "t")
    for action, arguments in {
        "set_read_only": {"read_only": True},
        "restore": {"backup_id": cloud.create("backup", {"volume_id": id}, "b")["id"]},
        "retype": {"volume_type": "shared"},
    }.items():
        with pytest.raises(CloudError, match="must be available"):
            cloud.act("volume", id, action, arguments)


@pytest.mark.parametrize("volume_type", ["plain", "shared"])
def test_only_a_multiattach_type_lets_two_servers_share_a_volume(bench, volume_type):
    bench.cloud(volume_types=["plain", {"name": "shared", "multiattach": True}])
    template = attached_volume_template(volume_type=volume_type, multiattach=True)
    template["resources"] |= {
        "second": server(),
        "again": resource(
            "Cinder::VolumeAttachment", instance_uuid=ref("second"), volume_id=ref("data")
        ),
    }
    if volume_type != "shared":
        bench.force(bench.preview(template), "is already attached")
    else:
        bench.apply(template)
        before = sorted(attachments(bench))
        template["resources"]["data"]["properties"]["read_only"] = True
        apply_and_check(bench, template)
        assert sorted(attachments(bench)) == before and len(before) == 2
