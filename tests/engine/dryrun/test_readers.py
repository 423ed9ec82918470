"""What reads an attribute follows it when another resource's step changes it."""

from bench import actions, attr, change_of, group, hot, probe, ref, resource, server
from checked_apply import apply_and_check

LINK = resource("Cinder::VolumeAttachment", instance_uuid=ref("web"), volume_id=ref("volume"))


def reading(*path, **resources):
    """Return a template whose output shows what the resource `reader` has read."""
    reader = resource("Heat::Value", value=attr(*path))
    return hot({"reader": reader} | resources, outputs={"seen": {"value": attr("reader", "value")}})


def volume_status(**more):
    volume = resource("Cinder::Volume", size=1)
    size = resource("Heat::Value", value=attr("volume", "size"))
    return reading("volume", "status", web=server(), volume=volume, size=size, **more)


def test_a_reader_follows_an_attachment_that_comes_and_goes(local):
    assert apply_and_check(local, volume_status(link=LINK)).outputs == {"seen": "in-use"}
    early = local.engine.preview("s", local.inputs(volume_status()), wait=False)
    plan = local.engine.verdict(early)
    assert (plan.id, actions(plan)) == (early.id, {"reader": "update", "link": "delete"})
    assert [diff.property for diff in plan.outputs] == ["seen"]
    assert "its status follows link" in change_of(plan, "volume").note
    local.engine.save_plan(plan, local.folder / "plan.json")
    plan = local.engine.load_plan(local.folder / "plan.json")
    assert local.complete(plan).outputs == {"seen": "available"}
    plan = local.preview(volume_status(link=LINK))
    assert actions(plan) == {"reader": "update", "link": "create"}
    assert apply_and_check(local, volume_status(link=LINK)).outputs == {"seen": "in-use"}


def test_a_rollback_gives_a_reader_the_earlier_value(local):
    local.apply(volume_status())
    failing = volume_status(link=LINK, smoke=probe(fail=True, _depends_on="reader"))
    assert local.run(local.preview(failing), rollback=True).status == "ROLLBACK_COMPLETE"
    assert local.engine.show("s").outputs == {"seen": "available"}
    assert actions(local.preview(volume_status())) == {}


def test_a_member_s_attribute_is_followed_out_of_its_group(local):
    ports = group(2, resource("Neutron::Port", network="private"))
    web = server(networks=[{"port": attr("ports", "resource.1")}])
    local.apply(reading("ports", "device_owner", ports=ports))
    stack = apply_and_check(local, reading("ports", "device_owner", ports=ports, web=web))
    assert stack.outputs == {"seen": ["", "compute:nova"]}


def test_a_reader_that_cannot_wait_is_warned_of_and_stays_as_it_is(local):
    template = volume_status()
    local.apply(template)
    template["resources"]["link"] = LINK | {"depends_on": "reader"}
    plan = local.preview(template)
    assert actions(plan) == {"link": "create"}
    assert "volume: its attribute status changes, but what reads it keeps" in str(plan.warnings[0])
    assert apply_and_check(local, template).outputs == {"seen": "available"}


def test_a_protected_reader_does_not_block_the_plan(local):
    template = volume_status(guest=server(user_data=attr("volume", "status")))
    local.apply(template)
    template["resources"]["link"] = LINK
    guest = change_of(local.preview(template), "guest")
    assert (guest.action, guest.certain) == ("replace", False)
    local.engine.protect("s", "guest")
    plan = local.preview(template)
    local.engine.unprotect("s", "guest")
    assert (actions(plan), plan.refusals, len(plan.warnings)) == ({"link": "create"}, (), 1)
