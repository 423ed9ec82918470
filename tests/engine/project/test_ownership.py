"""The project's inventory: owners, parts, unowned objects, and what could not be read."""

import pytest
from bench import hot, ref, resource

from stackview.engine.inventory.items import InventoryItem
from stackview.engine.inventory.owners import ObjectOwner
from stackview.engine.inventory.snapshot import ProjectInventory
from stackview.engine.project.snapshot import ProjectSnapshot
from stackview.engine.project.stack_resources import StackResource

BOOT = [{"image": "cirros", "volume_size": 1, "delete_on_termination": True}]
SITE = {
    "net": resource("Neutron::Net"),
    "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.8.0.0/24"),
    "router": resource("Neutron::Router", external_gateway_info={"network": "public"}),
    "link": resource("Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
    "group": resource("Neutron::SecurityGroup"),
    "data": resource("Cinder::Volume", size=1),
    "vm": resource(
        "Nova::Server",
        flavor="m1.tiny",
        networks=[{"subnet": ref("subnet")}],
        block_device_mapping_v2=BOOT,
    ),
    "disk": resource("Cinder::VolumeAttachment", instance_uuid=ref("vm"), volume_id=ref("data")),
}


def test_a_resource_owns_its_object_and_the_parts_that_come_with_it(local):
    before = {item.id for item in local.engine.project.read().unowned()}
    local.apply(hot(SITE))
    snapshot = local.engine.project.read()
    assert local.engine.project.read() is snapshot and not snapshot.unread
    parts = {(o.owner.resource, o.kind) for o in snapshot.objects if o.owner and o.owner.is_part}
    assert parts == {
        *(("vm", "port"), ("vm", "volume"), ("link", "port"), ("router", "port")),
        ("group", "security_group_rule"),
    }
    assert snapshot.owner("volume", local.ids()["data"]) == ObjectOwner("s", "data")
    stray = local.make("volume", size=1, name="stray")["id"]
    unowned = local.engine.project.read(fresh=True).unowned()
    assert {item.id for item in unowned} == {*before, stray}
    assert {"flavor", "image"}.isdisjoint(item.kind for item in unowned)


def test_objects_of_two_kinds_may_have_one_id():
    items = [
        InventoryItem(kind, "1", kind, (), (), False, None, {"id": "1", "name": kind}, ())
        for kind in ("aggregate", "flavor")
    ]
    ours = StackResource(ObjectOwner("sizes", "big"), "OS::Nova::Flavor", "flavor", "1")
    snapshot = ProjectSnapshot(ProjectInventory(items, {}, 0), [ours], {})
    assert [(o.kind, o.owner) for o in snapshot.find("1")] == [
        ("flavor", ours.owner),
        ("aggregate", None),
    ]


@pytest.mark.parametrize("kind, is_fault", [("port", True), ("user", False)])
def test_a_forbidden_kind_is_a_fault_only_if_members_may_list_it(kind, is_fault):
    inventory = ProjectInventory([], {kind: "HTTP 403", "pool": "HTTP 500"}, 0, [kind])
    assert ProjectSnapshot(inventory, [], {}).unread.keys() == {"pools", *[f"{kind}s"] * is_fault}
