"""What drains, batches, consolidation and resilience keep to, and what they leave unknown."""

from dataclasses import replace
from datetime import UTC, datetime

from bench import attr, group, hot, ref, resource, server
from placement_support import GIB, flavor, fleet_of, host

from stackview.engine import (
    FleetView,
    SearchControl,
    check_resilience,
    plan_consolidation,
    plan_drain,
    plan_rolling,
)
from stackview.engine.capacity.coverage import Coverage
from stackview.engine.capacity.stack_pools import StackPools
from stackview.engine.placement import Guest
from stackview.engine.placement.consumers import ConsumerInfo


def flat(name, gib, *aggregates):
    inventories = {"VCPU": 16, "MEMORY_MB": gib * GIB}
    return {"name": name, "aggregates": list(aggregates), "inventories": inventories}


def view_of(hosts, zone=None, **guests):
    """Return a view in which each guest is a pair of its host and its GiB."""
    held = {name: {on: {"VCPU": 1, "MEMORY_MB": gib * GIB}} for name, (on, gib) in guests.items()}
    consumers = {
        name: ConsumerInfo(name, name, "server", guest=Guest(flavor(1, gib), zone))
        for name, (_, gib) in guests.items()
    }
    return FleetView(fleet_of(*hosts, **held), "test", consumers)


def verdicts(view, *places):
    return {p.label: p.verdict for p in check_resilience(view, SearchControl(), places).places}


def test_a_drain_keeps_aggregates_and_zones_where_it_can_and_else_says_so():
    hosts = [flat("a", 8, "ssd"), flat("b", 4, "ssd"), flat("c", 32), flat("d", 64, "zone:far")]
    near = plan_drain(view_of(hosts, vm=("a", 4)), ["a"])
    assert (near.moves[0].target, near.optimal, near.notes) == ("b", True, ())
    far = plan_drain(view_of(hosts[:3], vm=("a", 6)), ["a"])
    assert (far.verdict, far.notes) == ("fits", ("some guests leave the aggregate ssd",))
    assert plan_drain(view_of(hosts[:3], vm=("a", 6)), ["ssd"]).notes == ()


def test_the_guests_of_a_drained_aggregate_stay_in_their_zone_if_it_has_room():
    hosts = [flat("a", 8, "rack", "zone:east"), flat("b", 8, "zone:east"), flat("c", 64)]
    drain = plan_drain(view_of(hosts, vm=("a", 4)), ["rack"])
    assert (drain.moves[0].target, drain.optimal, drain.notes) == ("b", True, ())


def test_batches_keep_zones_and_aggregates_where_they_can_and_else_say_so():
    def rolling(*hosts):
        plan = plan_rolling(view_of(hosts, x=("a", 4), y=("c", 4)), (), SearchControl())
        assert (plan.verdict, len(plan.batches), plan.optimal) == ("fits", 2, True)
        return {frozenset((move.source, move.target)) for move in plan.plan.moves}, plan.notes

    east, west = [flat(n, 8, "zone:east") for n in "ab"], [flat(n, 64, "zone:west") for n in "cd"]
    within = {frozenset("ab"), frozenset("cd")}
    assert rolling(*east, *west) == (within, ())
    alone = flat("a", 8, "zone:east", "ssd")
    assert rolling(alone, east[1], *west) == (within, ("some guests leave the aggregate ssd",))
    assert "zone east" in rolling(east[0], *west)[1][0]


def test_a_guest_with_a_virtual_tpm_is_lost_with_its_host():
    hosts = [
        flat(name, 8) | {"traits": ["COMPUTE_SECURITY_TPM_2_0", "COMPUTE_SECURITY_TPM_TIS"]}
        for name in "ab"
    ]
    view = view_of(hosts, vm=("a", 4))
    secure = Guest(replace(flavor(1, 4), extra_specs={"hw:tpm_version": "2.0"}))
    view = replace(view, consumers={"vm": replace(view.consumers["vm"], guest=secure)})
    assert plan_drain(view, ["a"]).moves[0].cold == "it has a virtual TPM"
    (lost,) = check_resilience(view, SearchControl(), ["a"]).places
    assert (lost.verdict, "virtual TPM" in lost.stuck[0].reason) == ("no-fit", True)


def test_pools_that_are_not_read_get_a_note_and_one_on_no_host_is_left_out():
    view = view_of([flat("a", 8), flat("b", 8)], vm=("a", 4))
    real = replace(view, coverage=Coverage(read_at={"a": {"usage": datetime.now(UTC)}}))
    shelved = StackPools({("shop", "pool"): ["gone", "too"]})
    found = check_resilience(real, SearchControl(), ["a"], pools=shelved)
    assert (found.concentrated, "not in Heat's" in found.notes[0]) == ((), True)


def test_a_drain_lists_its_moves_in_an_order_that_works():
    view = view_of([flat(name, 8) for name in "abc"], x=("a", 5), y=("b", 4), z=("c", 4))
    assert [move.makes_room for move in plan_drain(view, ["a"]).moves] == [True, False]


def test_only_a_guest_that_asked_for_its_zone_is_lost_with_it():
    hosts = [flat("a", 8, "zone:east"), flat("b", 8, "zone:west")]
    assert verdicts(view_of(hosts, vm=("a", 4)), "east") == {"zone east": "fits"}
    asked = view_of(hosts, "east", vm=("a", 4))
    assert verdicts(asked, "east") == {"zone east": "no-fit"}
    real = Coverage(read_at={"a": {"usage": datetime.now(UTC)}})
    assert verdicts(replace(asked, coverage=real), "east") == {"zone east": "unknown"}
    drains = (plan_drain(view, ["east"]) for view in (asked, replace(asked, coverage=real)))
    assert [(d.verdict, d.moves[0].target) for d in drains] == [("no-fit", None), ("unknown", "b")]


def test_an_overfull_host_is_as_it_was_after_its_loss_has_been_tried():
    view = view_of([flat("a", 4), flat("b", 12), flat("c", 4)], big=("a", 6), small=("b", 5))
    assert verdicts(view) == {"a": "fits", "b": "no-fit", "c": "fits"}


def test_consolidation_keeps_aggregates_and_makes_no_move_that_is_in_doubt():
    hosts = [flat("a", 8, "gold"), flat("b", 8), flat("c", 8, "silver")]
    view = view_of(hosts, x=("a", 2), y=("b", 4), z=("c", 2))
    found = plan_consolidation(view, SearchControl())
    assert (found.empty, found.optimal) == (("b",), True)
    vague = replace(view.consumers["y"], guest=Guest(flavor(1, 4), unknown=("no image",)))
    found = plan_consolidation(
        replace(view, consumers=view.consumers | {"y": vague}), SearchControl()
    )
    assert (found.verdict, found.empty, found.bound) == ("unknown", (), 1)
    assert found.unknown == ("no image",)


def test_a_cancelled_search_proves_nothing():
    view = view_of([flat("a", 6), flat("b", 8), flat("c", 4)], big=("a", 6), small=("b", 4))
    control = SearchControl()
    control.cancel()
    for result in (
        plan_drain(view, ["a"], control),
        plan_rolling(view, (), control),
        plan_consolidation(view, control),
        check_resilience(view, control),
    ):
        assert result.verdict == "unknown"
        assert "the search was cancelled" in result.notes


def test_a_large_fleet_needs_no_solver_for_its_resilience(monkeypatch):
    monkeypatch.setattr("stackview.engine.advice.emptying.find_moves", None)
    hosts = [flat(f"h{n}", 10, f"rack{n // 10}") for n in range(100)]
    guests = {f"vm{n}-{m}": (f"h{n}", 4) for n in range(100) for m in range(2 - (n < 3))}
    found = verdicts(view_of(hosts, **guests))
    assert {verdict for name, verdict in found.items() if "rack" in name} == {"no-fit"}
    assert {verdict for name, verdict in found.items() if "rack" not in name} == {"fits"}


def test_pools_and_groups_in_one_place_are_named(bench):
    bench.cloud(providers=[host("cn1", (16, 64)), host("cn2", (1, 1))])
    together = {"group": ref("together")}
    web = server(flavor="m1.small", networks=[{"network": "private"}], scheduler_hints=together)
    members = {
        f"member{n}": resource(
            "Octavia::PoolMember",
            pool=ref("pool"),
            address=attr("web", f"resource.{n}.first_address"),
            protocol_port=80,
        )
        for n in range(2)
    }
    balancing = {"protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN", "loadbalancer": ref("lb")}
    resources = {
        "together": resource("Nova::ServerGroup", policies=["soft-affinity"]),
        "web": group(2, web),
        "lb": resource("Octavia::LoadBalancer", vip_subnet="private-subnet"),
        "pool": resource("Octavia::Pool", **balancing),
    }
    bench.apply(hot(resources | members), name="shop")
    capacity = bench.engine.capacity
    view = capacity.view()
    found = check_resilience(view, SearchControl(), pools=capacity.stack_pools(view))
    assert {(pool.kind, pool.label, pool.places) for pool in found.concentrated} == {
        ("pool", "shop/pool", ("cn1",)),
        ("group", "shop/web", ("cn1",)),
        ("server group", "shop/together", ("cn1",)),
    }
    assert found.places[0].stacks == ("shop",)
