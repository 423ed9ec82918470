"""Shares, beyond the life cycle that all types share."""

import pytest
from bench import attr, change_of, hot, ref, resource

WEB = {"access_type": "ip", "access_to": "10.0.0.0/24"}
OTHER = {"access_type": "ip", "access_to": "10.9.0.1", "access_level": "ro"}


def shares(handles_servers=True, **properties):
    given = {"share_protocol": "NFS", "size": 1, "share_type": ref("type")}
    given |= {"share_network": ref("net"), "access_rules": [WEB]}
    return hot(
        {
            "type": resource(
                "Manila::ShareType", name="served", driver_handles_share_servers=handles_servers
            ),
            "net": resource("Manila::ShareNetwork", neutron_subnet="private-subnet"),
            "share": resource("Manila::Share", **given | properties),
        },
        outputs={"mount": {"value": attr("share", "export_locations", 0)}},
    )


def test_a_share_on_a_network_keeps_its_data_and_the_rules_of_others(world):
    assert ":/" in world.apply(shares()).outputs["mount"]
    cloud, id = world.behind_its_back, world.ids()["share"]
    cloud.act("manila.share", id, "allow", {"access_rules": [OTHER]})
    assert world.run_check().succeeded

    plan = world.preview(shares(access_rules=[]))
    assert change_of(plan, "share").effects == ("downtime",)
    world.complete(plan)
    assert cloud.read("manila.share", id)["access_rules"] == [OTHER]

    larger = change_of(world.preview(shares(size=2)), "share")
    assert larger.action == "replace" and "data-loss" in larger.effects
    if world.is_real:
        too_large = world.preview(shares(size=5000)).fit
        assert too_large.verdict == "no-fit" and "share" in str(too_large.reasons)
        world.delete()
        # Manila deletes the ports of its server a little after the last share.
        world.until(lambda: not cloud.search("port", device_owner="manila:share"))


def test_a_share_network_needs_a_type_that_handles_servers(world):
    world.force(world.preview(shares(handles_servers=False)), "only if its type has")


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_a_share_that_no_back_end_takes_says_why(real):
    wishes = {"driver_handles_share_servers": False, "extra_specs": {"tier": "none"}}
    resources = {
        "type": resource("Manila::ShareType", name="unmet", **wishes),
        "share": resource("Manila::Share", share_protocol="NFS", size=1, share_type=ref("type")),
    }
    assert "No storage could be allocated" in real.run(real.preview(hot(resources))).failure.reason
