"""Designate's zones and record sets."""

from bench import change_of, hot, ref, resource
from checked_apply import apply_and_check


def zone(name):
    return resource("Designate::Zone", name=name, email="admin@example.org")


def records(name, record_type, *values, zone="shop.example."):
    return resource(
        "Designate::RecordSet", zone=zone, name=name, type=record_type, records=[*values]
    )


def test_records_name_a_new_zone_and_an_address_becomes_an_alias(world):
    resources = {
        "zone": zone("shop.example."),
        "below": zone("eu.shop.example."),
        "www": records("www", "AAAA", "2001:DB8:0::1"),
    }
    apply_and_check(world, hot(resources))
    resources["www"] = records("www.shop.example.", "CNAME", "example.org.")
    plan = world.preview(hot(resources))
    assert (plan.fit.verdict, change_of(plan, "www").effects) == ("fits", ("downtime",))
    world.complete(plan)

    for bad, words in (
        (records("www", "A", "192.0.2.1", zone=ref("zone")), "already exists"),
        (records("www.other.example.", "A", "192.0.2.1"), "is not in"),
        (records("mail", "A", "nowhere"), "must be an IPv4 address"),
    ):
        assert words in world.preview(hot(resources | {"bad": bad})).fit.reasons[0]
    plan = world.engine.preview_delete("s")
    assert plan.fit.verdict == "fits" and "data-loss" in change_of(plan, "zone").effects
