"""A server's life cycle, on the local cloud and on the real services.

Booting a real server is slow, so each test takes its server through several changes.
"""

from bench import attr, hot, probe, ref, resource, server
from checked_apply import apply_and_check


def server_template(version):
    """Return a template whose second version updates and rebuilds its server in place."""
    machine = server(
        flavor="m1.tiny",
        name=f"server{version}",
        networks=[{"network": "private"}, {"port": ref("port")}][:version],
        metadata={f"key{version}": version},
        tags=[f"v{version}"],
        key_name=ref("key"),
        scheduler_hints={"group": ref("group")},
        user_data=f"v{version}",
        user_data_format="RAW",
        user_data_update_policy="REBUILD",
        _deletion_policy="Snapshot" if version == 2 else "Delete",
    )
    resources = {
        "key": resource("Nova::KeyPair", name="contract", save_private_key=True),
        "group": resource("Nova::ServerGroup", policies=["anti-affinity"]),
        "port": resource("Neutron::Port", network="private"),
        "server": machine,
    }
    return hot(resources, outputs={"private": {"value": attr("server", "networks", "private")}})


def upload_image_data(world, image):
    """Fill a snapshot's image, which the peer's fake Nova driver would leave empty for ever."""
    glance, _ = world.behind_its_back.connection.api("image").open()
    formats = {"/disk_format": "raw", "/container_format": "bare"}
    patch = [{"op": "replace", "path": path, "value": value} for path, value in formats.items()]
    as_patch = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
    assert glance.patch(f"/images/{image}", json=patch, headers=as_patch).ok
    as_data = {"Content-Type": "application/octet-stream"}
    assert glance.put(f"/images/{image}/file", data=b"disk", headers=as_data).ok


def test_a_server_is_updated_suspended_resumed_and_deleted_with_a_snapshot(world):
    assert len(apply_and_check(world, server_template(1)).outputs["private"]) == 1
    cloud, ids = world.behind_its_back, world.ids()
    group = cloud.read("server_group", ids["group"])
    assert (group["policy"], group["members"]) == ("anti-affinity", [ids["server"]])

    assert len(apply_and_check(world, server_template(2)).outputs["private"]) == 2
    assert world.ids() == ids
    item = cloud.read("server", ids["server"])
    assert (item["name"], item["metadata"], item["tags"]) == ("server2", {"key2": "2"}, ["v2"])

    world.complete(world.engine.preview_suspend("s"))
    assert cloud.read("server", ids["server"])["status"] == "SUSPENDED"
    world.complete(world.engine.preview_resume("s"))
    assert cloud.read("server", ids["server"])["status"] == "ACTIVE"

    images = world.objects("image")
    deleting = world.engine.apply(world.engine.preview_delete("s"))
    [(_, snapshot)] = world.until(lambda: world.objects("image") - images)
    if world.is_real:
        assert cloud.read("server", ids["server"]) and not deleting.wait(0)
        upload_image_data(world, snapshot)
    assert deleting.wait(600) and deleting.succeeded, deleting.failure
    assert cloud.read("image", snapshot)["status"] == "active"
    world.remove("image", snapshot)


def replacement_template(version, **more):
    """Return a template whose server keeps its addresses and volume when `version` replaces it."""
    devices = [
        {"image": "cirros", "volume_size": 1, "delete_on_termination": True},
        {"volume_id": ref("data"), "boot_index": -1},
    ]
    networks = [
        {"subnet": "private-subnet", "fixed_ip": "10.0.0.77", "floating_ip": ref("address")},
        {"port": ref("port")},
    ]
    machine = resource(
        "Nova::Server",
        flavor="m1.tiny",
        networks=networks,
        block_device_mapping_v2=devices,
        availability_zone="nova",
        config_drive=True,
        admin_pass="a password",
        personality={"/etc/motd": "hello"},
        user_data=f"v{version}",
    )
    return hot(
        {
            "address": resource("Neutron::FloatingIP", floating_network="public"),
            "port": resource("Neutron::Port", network="private"),
            "data": resource("Cinder::Volume", size=1),
            "server": machine,
            **more,
        }
    )


def test_a_replacement_takes_over_and_a_rollback_gives_back(world):
    cloud = world.behind_its_back

    def assert_server_has_everything(ids):
        port = cloud.read("port", cloud.read("floatingip", ids["address"])["port_id"])
        assert port["fixed_ips"][0]["ip_address"] == "10.0.0.77"
        assert port["device_id"] == cloud.read("port", ids["port"])["device_id"] == ids["server"]
        assert cloud.read("volume", ids["data"])["attachments"][0]["server_id"] == ids["server"]

    apply_and_check(world, replacement_template(1))
    ids, failing = world.ids(), probe(fail=True, _depends_on="server")
    operation = world.run(world.preview(replacement_template(2, failing=failing)), rollback=True)
    assert operation.failure.resource == "failing"
    assert (world.engine.show("s").status, world.ids()) == ("ROLLBACK_COMPLETE", ids)
    assert_server_has_everything(ids)
    apply_and_check(world, replacement_template(2))
    assert world.ids()["server"] != ids["server"]
    assert_server_has_everything(world.ids())
