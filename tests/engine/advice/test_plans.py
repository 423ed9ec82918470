"""The rules of a plan: what may move and where, what is proved, and which hosts to add."""

from dataclasses import replace

import pytest
from advice_support import PINNED, BruteForce, numa_host, view_with
from bench import group, hot, ref, resource, server
from placement_support import GIB

from stackview.engine import Refused, SearchControl, plan_room, plan_room_for
from stackview.engine.advice.goal import Goal
from stackview.engine.advice.search import find_moves
from stackview.engine.placement import Flavor, Guest

FLOATING = {f"f{n}": Flavor(f"f{n}", n, n * GIB, 0) for n in range(1, 11)}
PINS = {f"p{n}": Flavor(f"p{n}", n, n * GIB, 0, PINNED) for n in range(1, 9)}
GPU = Flavor("gpu", 2, GIB, 0, PINNED | {"pci_passthrough:alias": "gpu:1"})


def flat(name, cpus, gib=64, **more):
    return {"name": name, "inventories": {"VCPU": cpus, "MEMORY_MB": gib * GIB}, **more}


def fleet(hosts, **guests):
    """Return a view with the guests of each host, which are given as the names of flavors."""
    booted = [(name, host, None) for host, names in guests.items() for name in names.split()]
    return view_with(hosts, FLOATING | PINS | {"gpu": GPU}, booted)


def changed(view, id, **fields):
    return replace(view, consumers={**view.consumers, id: replace(view.consumers[id], **fields)})


def routes(plan):
    return [(move.consumer, move.source, move.target) for move in plan.moves]


def test_guests_that_could_only_swap_places_do_not_fit():
    plan = plan_room(fleet([flat("a", 7), flat("b", 5)], a="f5", b="f4"), [(1, "f3")])
    assert (plan.verdict, plan.optimal) == ("no-fit", True)


def test_nor_do_they_on_a_large_fleet():
    hosts = [flat(f"h{n}", 7 if n % 2 else 5) for n in range(16)]
    view = fleet(hosts, **{f"h{n}": "f5" if n % 2 else "f4" for n in range(16)})
    assert plan_room(view, [(1, "f3")]).verdict == "no-fit"


def test_a_guest_leaves_and_comes_back_to_change_its_cell():
    view = fleet([numa_host("a", 4, 16), numa_host("b", 3, 16)], a="p2 p2")
    view = replace(view, fleet=view.fleet.with_config(replace(view.fleet.config, pack_cells=True)))
    plan = plan_room(view, wanted := [(1, "p4"), (2, "p3")])
    assert (len({move.consumer for move in plan.moves}), plan.optimal) == (1, True)
    assert (len(plan.moves), plan.memory) == BruteForce(view, wanted).cheapest(100) == (2, 4 * GIB)


def test_moves_keep_zones_and_aggregates():
    hosts = [flat("a", 4, aggregates=["ssd"]), flat("b", 4), flat("c", 9, aggregates=["zone:far"])]
    view = fleet(hosts, a="f2", b="f2")
    assert plan_room(view, [(1, "f4")], within="far").verdict == "fits"
    assert routes(plan_room(view, [(1, "f4")], within="nova")) == [("f2-1", "b", "a")]
    assert plan_room(view, [(2, "f4")], within="nova").verdict == "no-fit"
    plan = plan_room(view, [(1, "f4")], within="ssd")
    assert (plan.verdict, [each.count for each in plan.add_hosts]) == ("no-fit", [1, 1])
    plan = plan_room(view, [(1, "f4")], within="ssd", leave_aggregates=True)
    assert routes(plan) == [("f2-0", "a", "b")]

    view = fleet([flat("a", 4, aggregates=["zone:x"]), flat("b", 4, aggregates=["x"])])
    places = [plan_room(view, [(1, "f4")], within=name) for name in ("x", "zone:x", "aggregate:x")]
    assert [plan.boots[0].after.host for plan in places] == ["a", "a", "b"]


def test_a_guest_outside_the_zone_that_it_asked_for_stays():
    view = fleet(
        [flat("a", 4), flat("b", 4), flat("c", 1, aggregates=["zone:far"])], a="f2", b="f1"
    )
    view = changed(view, "f1-1", guest=Guest(FLOATING["f1"], "far"))
    assert routes(plan_room(view, [(1, "f4")])) == [("f2-0", "a", "b")]


@pytest.mark.parametrize("cls", ["PGPU", "PCI_DEVICE"])
def test_a_declared_guest_takes_its_devices_from_several_providers(cls):
    def host(name):
        return flat(name, 4, children=[{"name": name + n, "inventories": {cls: 1}} for n in "01"])

    view = fleet([host("a"), host("b")], b="f2")
    view.fleet.claim({"two": {"a": {"VCPU": 2}, "a0": {cls: 1}, "a1": {cls: 1}}})
    (move,) = plan_room(view, [(1, "f4")], keep=["f2-0"]).moves
    assert move.after.allocation == {"b": {"VCPU": 2}, "b0": {cls: 1}, "b1": {cls: 1}}
    assert move.cold == "it has a PCI device"


def test_who_may_move_and_who_moves_cold():
    view = fleet([numa_host("a", 4, 16, gpus=1), numa_host("b", 2, 16, gpus=1)], a="gpu p3")
    (move,) = plan_room(view, [(1, "p4")]).moves
    assert (move.consumer, move.after.cells, move.cold) == ("gpu-0", (0,), "it has a PCI device")
    assert plan_room(view, [(1, "p4")], keep=["gpu-0"]).verdict == "no-fit"
    assert (
        plan_room(changed(view, "gpu-0", stack="ml"), [(1, "p4")], keep=["ml"]).verdict == "no-fit"
    )

    view = fleet([flat("a", 4), flat("b", 4)], a="f2", b="f1")
    assert [(m.consumer, m.cold) for m in plan_room(view, [(1, "f4")]).moves] == [("f1-1", "")]
    (move,) = plan_room(changed(view, "f1-1", status="SHUTOFF"), [(1, "f4")]).moves
    assert move.cold == "it is shut off"
    for fields in ({"status": "LOCKED"}, {"status": "SUSPENDED"}, {"kind": "gone"}):
        assert routes(plan_room(changed(view, "f1-1", **fields), [(1, "f4")])) == [
            ("f2-0", "a", "b")
        ]

    view = fleet([flat("a", 4), flat("b", 4)], a="f1 f1", b="f2")
    for id in ("f1-0", "f1-1"):
        view = changed(view, id, group="g", group_policy="affinity")
    assert plan_room(view, [(1, "f4")], keep=["f2-2"]).verdict == "no-fit"


def test_what_is_not_known_is_never_counted_on():
    view = fleet([flat("a", 4), flat("b", 4)], a="f2", b="f1")
    vague = changed(view, "f1-1", guest=None, kind="server")
    plan = plan_room(vague, [(1, "f4")])
    assert (plan.verdict, routes(plan), plan.optimal) == (
        "after-moves",
        [("f2-0", "a", "b")],
        False,
    )
    assert "its flavor, image and ports are not known" in plan.notes[0]
    plan = plan_room(vague, [(1, "f4")], keep=["f2-0"])
    assert (plan.verdict, routes(plan), plan.optimal) == ("unknown", [("f1-1", "b", "a")], False)

    packed = changed(
        fleet([flat("a", 4), flat("b", 4)], a="f3", b="f3"), "f3-0", guest=None, kind="server"
    )
    assert [plan_room(packed, [(1, name)]).verdict for name in ("f2", "f3")] == [
        "unknown",
        "no-fit",
    ]

    far = flat("z", 4, aggregates=["zone:far"])
    alone = changed(fleet([flat("a", 4), far], a="f3", z="f3"), "f3-0", guest=None, kind="server")
    assert plan_room(alone, [(1, "f2")]).verdict == "no-fit"

    no_cells = {"name": "a", "inventories": {"PCPU": 8, "MEMORY_MB": 8 * GIB}}
    plan = plan_room(fleet([no_cells]), [(1, "p4")])
    assert (plan.verdict, "cells are unknown" in plan.summary) == ("unknown", True)
    assert plan_room(fleet([no_cells]), [(3, "p4")]).verdict == "no-fit"


def test_shared_storage_holds_a_moving_guest_twice():
    def plan(size):
        traits = ["MISC_SHARES_VIA_AGGREGATE"]
        san = {
            "name": "san",
            "traits": traits,
            "aggregates": ["s"],
            "inventories": {"DISK_GB": size},
        }
        hosts = [flat("a", 4, aggregates=["s"]), flat("b", 4, aggregates=["s"]), san]
        flavors = {"old": Flavor("old", 2, GIB, 10), "new": Flavor("new", 4, GIB, 5)}
        view = view_with(hosts, flavors, [("old", "a", None), ("old", "b", None)])
        return plan_room(view, [(1, "new")])

    assert (plan(30).verdict, plan(24).verdict) == ("after-moves", "no-fit")
    assert not plan(25).works


def test_hosts_to_add_of_each_kind():
    hosts = [flat("a", 8, 8), flat("b", 8, 8), flat("wide", 32, 12), flat("small", 2, 8)]
    view = fleet(hosts, a="f4", b="f4", wide="f10")

    def counts(wanted, **rules):
        plan = plan_room(view, wanted, **rules)
        assert plan.verdict == "no-fit"
        assert all(each.optimal for each in plan.add_hosts)
        return {h.like: (h.count, h.count_with_moves, h.runs_out) for h in plan.add_hosts}

    assert counts([(5, "f6")], moves=False) == {
        "wide": (3, None, "MEMORY_MB"),
        "a": (5, None, "MEMORY_MB"),
        "small": (None, None, "VCPU"),
    }
    assert counts([(5, "f6")])["wide"] == (3, 2, "MEMORY_MB")
    assert counts([(2, "f7"), (2, "f5")], moves=False)["wide"][0] == 2
    assert counts([(6, "f1")], anti_affinity=True)["small"] == (2, None, "hosts, by anti-affinity")


def test_hosts_of_one_model_are_one_kind_though_their_memory_differs_a_little():
    sizes = {"a": 257_400, "b": 257_361, "c": 257_388, "d": 250_000}
    hosts = [{"name": n, "inventories": {"VCPU": 4, "MEMORY_MB": mib}} for n, mib in sizes.items()]
    rows = plan_room(fleet(hosts), [(6, "f4")]).add_hosts
    assert [(row.like, row.in_fleet, row.count) for row in rows] == [("b", 3, 2), ("d", 1, 2)]


def test_a_plain_host_is_of_use_if_it_leaves_the_special_one_to_those_that_need_it():
    view = fleet([numa_host("a", 4, 16, gpus=1), numa_host("b", 4, 16)])
    rows = plan_room(view, [(4, "p4"), (1, "gpu")], moves=False).add_hosts
    assert [(row.like, row.count, row.optimal) for row in rows] == [("a", 1, True), ("b", 1, True)]
    rows = plan_room(view, [(4, "p4"), (2, "gpu")], moves=False).add_hosts
    assert (rows[1].like, rows[1].count, rows[1].optimal) == ("b", None, True)
    assert ("cannot take gpu: it has no" in rows[1].note, rows[1].runs_out) == (True, "PCI devices")


def test_a_large_fleet_is_solved_and_a_stopped_search_keeps_its_best():
    hosts = [flat(f"h{n}", 10) for n in range(40)]
    guests = {f"h{n}": ("f2 f2 f2 f1", "f4 f3", "f6 f1", "f5 f2 f2")[n % 4] for n in range(40)}
    view, wanted = fleet(hosts, **guests), [(3, "f7")]
    plan = plan_room(view, wanted)
    assert (plan.verdict, len(plan.moves), plan.optimal) == ("after-moves", 6, True)
    BruteForce(view, wanted).check(plan)

    def cancel_once_there_is_a_plan(progress):
        if progress.best:
            control.cancel()

    class Eager(SearchControl):
        def should_stop(self):
            self._next_report = 0
            return super().should_stop()

    early = plan_room(view, wanted, control := Eager(60, cancel_once_there_is_a_plan))
    assert (early.verdict, early.optimal) == ("after-moves", False)
    assert (early.notes, early.bound <= 6) == (("the search was cancelled",), True)
    BruteForce(view, wanted).check(early)
    late = plan_room(view, wanted, SearchControl(0))
    assert (late.verdict, late.notes) == ("unknown", ("the search ran out of time",))


def test_emptying_a_host_may_move_a_third_guest():
    view = fleet([flat("a", 8), flat("b", 6), flat("c", 6)], a="f5", b="f2", c="f3")
    goal = Goal(empty=frozenset("a"))
    plan = find_moves(view, goal, SearchControl())
    assert (routes(plan), plan.optimal) == ([("f2-1", "b", "c"), ("f5-0", "a", "b")], True)
    assert plan.change(0, 1).amounts == {
        "b": {"VCPU": -2, "MEMORY_MB": -2 * GIB},
        "c": {"VCPU": 2, "MEMORY_MB": 2 * GIB},
    }
    for rule in ({"others_may_move": False}, {"avoid": frozenset("c")}, {"keep": {"f5-0"}}):
        assert find_moves(view, replace(goal, **rule), SearchControl()).verdict == "no-fit"


def test_a_preview_that_does_not_fit_gets_a_plan_for_its_own_servers(bench):
    flavors = {"big": {"vcpus": 4, "ram": GIB}}
    old = {f"old-{host}": {host: {"VCPU": 2, "MEMORY_MB": GIB}} for host in "ab"}
    cloud = {"providers": [flat("a", 4), flat("b", 4), flat("c", 8)], "flavors": flavors}
    bench.cloud(**cloud, allocations=old)
    member = server(flavor="big", scheduler_hints={"group": ref("apart")})
    apart = resource("OS::Nova::ServerGroup", policies=["anti-affinity"])
    template = hot({"apart": apart, "web": group(2, member)})
    preview = bench.preview(template)
    assert (preview.fit.verdict, preview.needs_room) == ("no-fit", True)
    bench.engine.save_plan(preview, file := bench.folder / "saved.plan")
    view = bench.engine.capacity.view()
    plan = plan_room_for(view, bench.engine.load_plan(file))
    assert (plan.verdict, len(plan.moves), plan.optimal) == ("after-moves", 1, True)
    assert sorted(boot.name for boot in plan.boots) == ["web/0", "web/1"]

    moved = plan.fleet_after(view.fleet, len(plan.moves)).allocations
    bench.cloud(**cloud, allocations=dict(moved))
    preview = bench.preview(template)
    assert preview.fit.verdict == "fits"
    with pytest.raises(Refused, match="needs no more room"):
        plan_room_for(view, preview)

    bench.cloud(**cloud, allocations=old, quotas={"cores": 7})
    plan = plan_room_for(bench.engine.capacity.view(), bench.preview(template))
    assert (plan.verdict, "quota for cores" in plan.summary) == ("no-fit", True)
