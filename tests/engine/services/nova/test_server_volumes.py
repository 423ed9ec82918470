"""What Nova does to a server's volumes, and what needs one of its newer microversions."""

import pytest
from bench import change_of, hot, probe, ref, resource

from stackview.engine import InvalidInput, Refused
from stackview.engine.services.nova.features import NOVA_VERSIONS


def volume_backed_server(source, delete=True, **more):
    disks = [{"volume_id": source, "delete_on_termination": delete}]
    networks = [{"allocate_network": "none"}]
    return resource(
        "Nova::Server", flavor="m1.tiny", block_device_mapping_v2=disks, networks=networks, **more
    )


def volume(**more):
    return resource("Cinder::Volume", size=1, image="cirros", **more)


def rebuildable_server(source, version):
    return volume_backed_server(source, False, user_data=version, user_data_update_policy="REBUILD")


@pytest.fixture
def member_world(request, world):
    """Return the local cloud, or the real one as a user who is no admin."""
    return request.getfixturevalue("plain_member") if world.is_real else world


@pytest.fixture
def plain_member(world, tmp_path):
    with type(world)(tmp_path / "member", "peer-member") as member:
        yield member
        member.clear()


def test_a_server_boots_from_an_image_with_a_data_volume_mapped(world):
    vm = volume_backed_server(ref("data"), False, image="cirros")
    vm["properties"]["block_device_mapping_v2"][0]["boot_index"] = -1
    world.apply(hot({"data": resource("Cinder::Volume", size=1), "vm": vm}))
    [attachment] = world.behind_its_back.read("volume", world.ids()["data"])["attachments"]
    assert attachment["server_id"] == world.ids()["vm"]


def test_a_deleted_server_takes_only_the_volumes_that_the_plan_showed(world, member_world):
    foreign = world.make("volume", size=1, name="foreign")["id"]
    vm = volume_backed_server(ref("root"))
    vm["properties"]["block_device_mapping_v2"] += [
        {"volume_id": foreign, "boot_index": -1, "delete_on_termination": True},
        {"image": "cirros", "volume_size": 1, "boot_index": -1, "delete_on_termination": True},
    ]
    before = world.objects("volume")
    root = member_world.apply(hot({"root": volume(), "vm": vm})).resources["root"].id
    ((_, made),) = world.objects("volume") - before - {("volume", root)}
    member_world.engine.protect("s", "root")

    plan = member_world.preview(hot({"root": volume()}))
    assert {*change_of(plan, "vm").losses} == {f"volume {foreign}", f"volume {made}"}
    member_world.complete(plan)
    left = before - {("volume", foreign)} | {("volume", root)}
    world.until(lambda: world.objects("volume") == left)
    assert world.at_rest("volume", root)["status"] == "available"

    again = {
        "root": volume(),
        "vm": volume_backed_server(ref("root")),
        "failing": probe(fail=True, _depends_on="vm"),
    }
    assert (
        member_world.run(member_world.preview(hot(again)), rollback=True).status
        == "ROLLBACK_COMPLETE"
    )
    assert world.at_rest("volume", root)["status"] == "available"
    member_world.engine.unprotect("s", "root")


def test_a_key_pairs_name_may_end_like_a_file_name(world):
    name = "key.json"
    template = hot({"key": resource("Nova::KeyPair", name=name)})
    world.apply(template)
    assert world.behind_its_back.lookup("keypair", name)["name"] == name
    assert world.run_check().succeeded


@pytest.fixture
def old_nova(mock, mocked, monkeypatch):
    """Yield the local cloud, without the features that a Nova with API 2.79 lacks."""
    mock.nova_version = "2.79"
    real = mocked.behind_its_back
    with type(mocked)(mocked.folder / "local", "local") as local:
        monkeypatch.setattr(
            type(local.behind_its_back),
            "unavailable_reason",
            lambda _, what: real.unavailable_reason(what) if what in NOVA_VERSIONS else None,
        )
        yield local


def test_a_rebuild_that_an_old_nova_would_skip_is_refused(old_nova):
    old_nova.apply(hot({"root": volume(), "vm": rebuildable_server(ref("root"), "1")}))
    with pytest.raises(InvalidInput, match=r"offers API 2\.79, and that needs 2\.93"):
        old_nova.preview(hot({"root": volume(), "vm": rebuildable_server(ref("root"), "2")}))


def test_a_delete_is_refused_if_an_old_nova_would_delete_a_retained_volume(old_nova):
    old_nova.apply(
        hot({"root": volume(_deletion_policy="Retain"), "vm": volume_backed_server(ref("root"))})
    )
    with pytest.raises(Refused, match=r"would delete volume root .* Retain.* needs 2\.85"):
        old_nova.engine.apply(old_nova.engine.preview_delete("s"), force=True)


def test_a_build_that_could_delete_an_existing_volume_is_refused_on_an_old_nova(old_nova):
    old_nova.apply(hot({"root": volume()}))
    with pytest.raises(InvalidInput, match="a failed build would delete the existing volume"):
        old_nova.preview(hot({"root": volume(), "vm": volume_backed_server(ref("root"))}))


def test_an_old_nova_takes_no_punctuation_in_a_key_pairs_name(old_nova):
    with pytest.raises(InvalidInput, match=r"needs 2\.92"):
        old_nova.preview(hot({"key": resource("Nova::KeyPair", name="a@b")}))
