"""Headroom, stranded capacity, drains, the audit and the usage report."""

import csv
import io
import json

import pytest
from placement_support import GIB, flavor, fleet_of, host

from stackview.engine import plan_drain
from stackview.engine.capacity.planned import PlannedChange
from stackview.engine.capacity.view import FleetView
from stackview.engine.model.errors import NotFound, Refused
from stackview.engine.placement import Guest
from stackview.engine.placement.consumers import ConsumerInfo


def held(cell, cpus, gib):
    return {cell: {"VCPU": cpus, "MEMORY_MB": gib * GIB}}


def server(name, cpus, gib, zone=None, **more):
    return ConsumerInfo(name, name, "server", guest=Guest(flavor(cpus, gib, nodes=1), zone), **more)


def view_of(fleet, *consumers, **more):
    return FleetView(fleet, "test", {info.id: info for info in consumers}, **more)


def targets(drain):
    return {move.consumer: move.target for move in drain.moves}


def test_headroom_packs_rather_than_divides():
    flavors = {"one": flavor(2, 10, nodes=1), "two": flavor(2, 10, nodes=2), "any": flavor(2, 10)}
    view = view_of(fleet_of(host("h", (16, 29), (16, 9))), flavors=flavors)
    assert [(row.fits, row.by_totals) for row in view.headroom()] == [(2, 3), (1, 3), (3, 3)]


def test_headroom_shares_a_pool_and_names_a_quota_that_binds_first():
    pool = {"name": "pool", "traits": ["MISC_SHARES_VIA_AGGREGATE"], "aggregates": ["san"]}
    hosts = [host(name, (16, 16), aggregates=["san"]) for name in "ab"]
    fleet = fleet_of(*hosts, pool | {"inventories": {"DISK_GB": 100}})
    flavors = {"wanted": flavor(2, 2, disk=10)}
    (row,) = view_of(fleet, flavors=flavors, quota_left={"cores": 7, "instances": 50}).headroom()
    assert (row.fits, row.quota, row.quota_allows) == (10, "cores", 3)


def test_largest_guests():
    found = view_of(fleet_of(host("h", (8, 4), (2, 32)))).largest_guests()
    assert {(g.within, g.cpus, g.memory // GIB, g.cell) for g in found} == {
        ("host", 10, 36, None),
        ("cell", 2, 32, 1),
        ("cell", 8, 4, 0),
    }


def test_stranded_capacity():
    fleet = fleet_of(host("h", (4, 16), (4, 16)), vm=held("h_numa0", 4, 1))
    view = view_of(fleet, flavors={"small": flavor(1, 1), "big": flavor(2, 20, nodes=1)})
    (cell,) = view.stranded()
    assert (cell.cell, cell.amounts) == (0, {"MEMORY_MB": 15 * GIB})
    (whole,) = view.stranded(["big"])
    assert whole.amounts == {"VCPU": 4, "MEMORY_MB": 31 * GIB}
    assert "largest cell has 16, short by 4" in whole.reason


def test_a_drain_keeps_zones_and_groups_and_changes_nothing():
    fleet = fleet_of(
        host("a", (16, 64), aggregates=["zone:x"]),
        host("b", (16, 64)),
        host("c", (16, 32)),
        host("d", (16, 4), aggregates=["zone:x"]),
        zoned=held("a_numa0", 1, 2),
        web0=held("a_numa0", 1, 2),
        web1=held("b_numa0", 1, 2),
        declared=held("a_numa0", 1, 1),
    )
    apart = {"group": "web", "group_policy": "anti-affinity"}
    consumers = [server("zoned", 1, 2, "x"), *(server(f"web{n}", 1, 2, **apart) for n in (0, 1))]
    before = fleet.to_document()
    drain = plan_drain(view_of(fleet, *consumers), ["a"])
    assert (drain.verdict, targets(drain)) == ("fits", {"zoned": "d", "web0": "c", "declared": "d"})
    assert [move.consumer for move in drain.moves if move.shape_assumed] == ["declared"]
    assert fleet.to_document() == before
    assert plan_drain(view_of(fleet, *consumers), ["a", "c", "d"]).verdict == "no-fit"


def test_an_affinity_group_moves_to_a_host_with_room_for_all_of_it():
    on_a = {f"db{n}": held("a_numa0", 2, 4) for n in range(2)}
    fleet = fleet_of(host("a", (8, 8)), host("b", (3, 64)), host("c", (8, 8)), **on_a)
    consumers = [server(name, 2, 4, group="db", group_policy="affinity") for name in on_a]
    assert targets(plan_drain(view_of(fleet, *consumers), ["a"])) == {"db0": "c", "db1": "c"}


def test_a_drain_finds_an_arrangement_that_placing_one_by_one_misses():
    sizes = {f"vm{n}": gib for n, gib in enumerate((6, 5, 5, 4, 2, 2, 2))}
    on_a = {name: held("a_numa0", 1, gib) for name, gib in sizes.items()}
    fleet = fleet_of(host("a", (9, 26)), host("b", (9, 12)), host("c", (9, 14)), **on_a)
    drain = plan_drain(view_of(fleet), ["a"])
    assert drain.verdict == "fits"
    fleet.claim({move.consumer: move.allocation for move in drain.moves})
    assert fleet.used("a_numa0", "MEMORY_MB") == 0


def test_a_failed_drain_names_the_shortfall_and_only_hosts_drain():
    view = view_of(
        fleet_of(host("a", (8, 64)), host("b", (8, 16), (8, 16)), vm=held("a_numa0", 1, 32))
    )
    (move,) = plan_drain(view, ["a"]).moves
    assert "nearest is b: 32 GiB free on the host, largest cell has 16, short by 16" in move.reason
    with pytest.raises(Refused, match="a_numa0 is a part of a"):
        plan_drain(view, ["a_numa0"])


def test_from_a_provider_to_its_stacks_and_back():
    fleet = fleet_of(
        host("h", (8, 8), (8, 8)), id1=held("h_numa1", 1, 1), left=held("h_numa0", 9, 1)
    )
    view = view_of(fleet, server("id1", 1, 1, stack="shop", resource="web/0"), server("lost", 1, 1))
    assert [(o.stack, o.resource) for o in view.consumers_on("h_numa1")] == [("shop", "web/0")]
    assert [o.kind for o in view.consumers_on("h")] == ["gone", "server"]
    assert [(o.host, o.cells) for o in view.locate("shop/web")] == [("h", (1,))]
    with pytest.raises(NotFound):
        view.locate("shop/we")
    assert [(finding.kind, finding.subject) for finding in view.audit()] == [
        ("orphan", "left"),
        ("unallocated", "lost"),
        ("over-capacity", "h_numa0"),
    ]


def test_rows_sorting_filtering_and_the_fleet_grid():
    flat = {"VCPU": {"total": 10, "reserved": 2, "allocation_ratio": 4}}
    fleet = fleet_of(
        host("cn10", (4, 4), (4, 4)),
        {"name": "cn9", "traits": ["CUSTOM_A"], "inventories": flat},
        vm=held("cn10_numa1", 3, 1),
    )
    report = view_of(fleet).report(PlannedChange({"cn10_numa0": {"VCPU": 2}}))
    assert report.by_name["cn10"].usage["VCPU"] == (8, 0, 8, 3, 2, 5)
    row = report.by_name["cn9"]
    assert (row.cells_unknown, row.usage["VCPU"].ratio, row.usage["VCPU"].reserved) == (True, 4, 2)
    assert report.fleet_grid("VCPU") == [("cn10", 3 / 8, (0, 3 / 4)), ("cn9", 0, ())]
    assert [row.name for row in report.rows(text="custom_a")] == ["cn9"]
    orders = ("name", "-name", "allocated", "free:VCPU", "MEMORY_MB")
    assert [report.rows(sort)[0].name for sort in orders] == ["cn9", "cn10", "cn10", "cn9", "cn10"]
    with pytest.raises(Refused, match="did you mean 'VCPU'"):
        report.rows("VCPUS")


def test_exports_keep_names_as_text():
    names = ["=1+1", "+a", "-a", "@a", " =a", 'a,"b"']
    view = view_of(fleet_of(*({"name": name, "inventories": {"VCPU": 1}} for name in names)))
    rows = list(csv.DictReader(io.StringIO(view.export("csv"))))
    assert [row["provider"] for row in rows] == [*(f"'{name}" for name in names[:5]), names[5]]
    assert [row["provider"] for row in json.loads(view.export("json"))["inventories"]] == names
