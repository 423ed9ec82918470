"""Choosing a host and cells for a server, and packing many servers."""

import random
from dataclasses import replace
from itertools import combinations

import pytest
from placement_support import GIB, flavor, fleet_of, gpu_host, host

from stackview.engine.placement import Flavor, Guest, check_flavor, zones
from stackview.engine.placement.counting import count_fitting
from stackview.engine.placement.fitting import HostFit, HostFitter
from stackview.engine.placement.packing import could_pack
from stackview.engine.placement.rejections import NoHost
from stackview.engine.placement.scheduler import Scheduler

PINNED = {"hw:cpu_policy": "dedicated"}
POOL = {"name": "pool", "traits": ["MISC_SHARES_VIA_AGGREGATE"], "aggregates": ["san"]}


def place(fleet, wanted, policy="spread", **rules):
    return Scheduler(fleet, policy).place(Guest(wanted, **rules))


def test_memory_that_is_free_but_in_two_cells():
    used = {"h_numa0": {"MEMORY_MB": 112 * GIB}, "h_numa1": {"MEMORY_MB": 48 * GIB}}
    fleet = fleet_of(host("h", (16, 128), (16, 64)), vm=used)
    summary = place(fleet, flavor(4, 32, nodes=1)).summary
    assert "32 GiB free on the host, largest cell has 16, short by 16" in summary
    assert place(fleet, flavor(4, 32, nodes=2)).cells == (0, 1)
    loose = place(fleet, flavor(4, 32)).allocation
    assert [amounts["MEMORY_MB"] for amounts in loose.values()] == [16 * GIB] * 2


def test_cpus_free_in_one_cell_and_memory_in_the_other():
    fleet = fleet_of(host("h", (8, 8), (2, 64)))
    assert place(fleet, flavor(4, 16, nodes=1)).summary.endswith(
        "no one cell has 4 VCPU and 16 GiB: cell 0 is short by 8 GiB, cell 1 is short by 2 VCPU"
    )
    assert isinstance(place(fleet, flavor(4, 16, nodes=2)), HostFit)
    assert "only 1 can give that: cell 1 is short by 1 VCPU" in (
        place(fleet, flavor(6, 16, nodes=2)).summary
    )


def test_an_existing_allocation_counts_against_a_new_server():
    fleet = fleet_of(host("h", (10, 64), cpu="PCPU"), old={"h_numa0": {"PCPU": 6}})
    assert (
        "needs 6 PCPU, 4 free on h_numa0, short by 2" in place(fleet, flavor(6, 4, PINNED)).summary
    )


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        ({}, [{"VCPU": 4, "MEMORY_MB": 4096}]),
        (PINNED, [{"PCPU": 4, "MEMORY_MB": 4096}]),
        ({"resources:PCPU": "4"}, [{"PCPU": 4, "MEMORY_MB": 4096}]),
        ({"resources:VCPU": "1"}, [{"VCPU": 1, "MEMORY_MB": 4096}]),
        (PINNED | {"hw:emulator_threads_policy": "isolate"}, [{"PCPU": 5, "MEMORY_MB": 4096}]),
        (
            {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "^0"},
            [{"VCPU": 1, "PCPU": 3, "MEMORY_MB": 4096}],
        ),
        (
            {"hw:numa_nodes": "2", "hw:numa_cpus.0": "0", "hw:numa_cpus.1": "1-3"}
            | {"hw:numa_mem.0": "1024", "hw:numa_mem.1": "3072"},
            [{"VCPU": 1, "MEMORY_MB": 1024}, {"VCPU": 3, "MEMORY_MB": 3072}],
        ),
    ],
)
def test_extra_specs_become_amounts(specs, expected):
    machine = host("h", (8, 8), (8, 8))
    for cell in machine["children"]:
        cell["inventories"]["PCPU"] = 8
    assert list(place(fleet_of(machine), flavor(4, 4, specs)).allocation.values()) == expected


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        ({"hw:numa_nodes": "3"}, "do not divide evenly"),
        ({"hw:numa_nodes": "0"}, "at least 1"),
        ({"hw:numa_node": "2"}, "did you mean 'hw:numa_nodes'"),
        ({"hw:numa_nodes": "2", "hw:numa_cpus.0": "0-3"}, "hw:numa_cpus.1 is missing"),
        ({"hw:numa_nodes": "1", "hw:numa_cpus.0": "0-4", "hw:numa_mem.0": "4096"}, "exactly once"),
        ({"hw:numa_nodes": "1", "hw:numa_cpus.0": "0-3", "hw:numa_mem.0": "1"}, "add up to 1 MiB"),
        ({"hw:cpu_policy": "pinned"}, "shared or dedicated or mixed"),
        ({"hw:cpu_policy": "mixed"}, "needs an hw:cpu_dedicated_mask"),
        (PINNED | {"resources:VCPU": "4"}, "only one of"),
        ({"resources:PCPU": "2"}, "must be 4"),
        ({"hw:mem_page_size": "huge"}, "small, large, any"),
        ({"resources:GPU": "1"}, "unknown resource class"),
        ({"trait:HW_CPU_X86_AVX2": "yes"}, "required or forbidden"),
    ],
)
def test_what_is_wrong_with_a_flavor(specs, message):
    assert message in " ".join(check_flavor(flavor(4, 4, specs)))


def test_a_page_size_implies_one_cell():
    fleet = fleet_of(host("h", (8, 8), (8, 8)))
    assert isinstance(place(fleet, flavor(2, 12)), HostFit)
    assert isinstance(place(fleet, flavor(2, 12, {"hw:mem_page_size": "1GB"})), NoHost)


def test_traits_and_disabled_hosts():
    fleet = fleet_of(
        host("off", (8, 64), traits=["COMPUTE_STATUS_DISABLED", "CUSTOM_A"]),
        host("plain", (8, 32)),
        host("marked", (8, 16), traits=["CUSTOM_A"]),
    )
    assert place(fleet, flavor(1, 1, {"trait:CUSTOM_A": "required"})).host == "marked"
    assert place(fleet, flavor(1, 1, {"trait:CUSTOM_A": "forbidden"}), "pack").host == "plain"


def test_eight_of_eight_identical_gpus():
    specs = {f"resources{n}:PGPU": "1" for n in range(8)} | {"resources:MEMORY_MB": "0"}
    assert len(place(fleet_of(gpu_host(8)), flavor(1, 1, specs)).allocation) == 9


def test_a_host_without_cells_is_checked_by_its_totals_and_says_so():
    fleet = fleet_of({"name": "flat", "inventories": {"VCPU": 8, "MEMORY_MB": 8 * GIB}})
    placed = place(fleet, flavor(8, 8, nodes=2))
    assert placed == HostFit(
        {"flat": {"VCPU": 8, "MEMORY_MB": 8 * GIB}},
        "flat",
        (),
        unknown=("the host has room in total, but its cells are unknown",),
    )
    assert not place(fleet, flavor(8, 8)).unknown


def test_disk_is_local_shared_or_not_counted():
    wanted = Flavor("f", 1, GIB, 10, ephemeral=5, swap=1)
    pool = POOL | {"inventories": {"DISK_GB": 500}}
    local = fleet_of(host("h", (4, 4), inventories={"DISK_GB": 20}, aggregates=["san"]), pool)
    assert place(local, wanted).allocation["h"] == {"DISK_GB": 16}
    assert place(local, wanted, boots_from_volume=True).allocation["h"] == {"DISK_GB": 6}
    assert place(local, replace(wanted, disk=100)).allocation["pool"] == {"DISK_GB": 106}
    assert list(place(fleet_of(host("h", (4, 4))), wanted).allocation) == ["h_numa0"]


def test_volume_storage_serves_only_volumes():
    store = POOL | {"inventories": {"DISK_GB": 500}}
    store["traits"] = [*store["traits"], "CUSTOM_VOLUME_STORAGE"]
    fleet = fleet_of(host("h", (4, 4), inventories={"DISK_GB": 20}, aggregates=["san"]), store)
    assert isinstance(place(fleet, flavor(1, 1, disk=100)), NoHost)
    assert Scheduler(fleet).place_volume(100).allocation == {"pool": {"DISK_GB": 100}}
    assert "500 free there, short by 100" in Scheduler(fleet).place_volume(600).summary
    assert Scheduler(fleet_of(host("h", (4, 4)))).place_volume(1) is None


def test_zones_policies_and_groups():
    fleet = fleet_of(
        host("a", (8, 8)), host("b", (8, 16)), host("c", (8, 12), aggregates=["zone:x"])
    )
    small, names = flavor(1, 1), frozenset
    assert zones(fleet) == ["nova", "x"]
    assert [place(fleet, small, policy).host for policy in ("spread", "pack")] == ["b", "a"]
    assert place(fleet, small, zone="x").host == "c"
    assert "no host is in zone 'y'" in place(fleet, small, zone="y").summary
    assert place(fleet, small, only_hosts=names("a")).host == "a"
    assert place(fleet, small, preferred_hosts=names("a")).host == "a"
    assert place(fleet, small, discouraged_hosts=names("b")).host == "c"
    assert place(fleet, small, discouraged_hosts=names("abc")).host == "b"
    assert (
        "anti-affinity rules out 3 of 3" in place(fleet, small, excluded_hosts=names("abc")).summary
    )


@pytest.mark.parametrize("policy", ["spread", "pack"])
def test_a_used_scheduler_chooses_as_a_fresh_one_does(policy):
    rng = random.Random(7)
    hosts = [host(f"h{n}", *[(6, rng.randint(4, 12))] * 2, aggregates=["san"]) for n in range(6)]
    fleet = fleet_of(*hosts, POOL | {"inventories": {"DISK_GB": 40}})
    used = Scheduler(fleet, policy)
    for number in range(300):
        wanted = flavor(rng.choice([2, 4]), rng.choice([2, 8]), nodes=rng.randint(0, 2), disk=3)
        placed = used.place(Guest(wanted))
        assert placed == place(fleet.copy(), wanted, policy)
        if isinstance(placed, HostFit):
            used.claim(f"vm{number}", placed.allocation)
        elif rng.random() < 0.6:
            used.release(rng.choice(list(fleet.allocations)))


@pytest.mark.parametrize("policy", ["spread", "pack"])
def test_placing_many_servers_does_not_search_the_fleet_for_each(monkeypatch, policy):
    tried = []
    fits_on = HostFitter.fit
    monkeypatch.setattr(HostFitter, "fit", lambda *given: tried.append(1) or fits_on(*given))
    placer = Scheduler(fleet_of(*(host(f"h{n}", (4, 8), (4, 8)) for n in range(200))), policy)
    for number in range(600):
        placed = placer.place(Guest(flavor(4, 4, nodes=1)))
        if number < 400:
            placer.claim(str(number), placed.allocation)
    assert isinstance(placed, NoHost)
    assert len(tried) <= 400 + 2 * 200


def can_all_fit(cells, guests):
    """Say by brute force whether all guests fit on hosts with two NUMA cells each.

    A guest that asks for no NUMA nodes may be split between a host's cells in any way.
    """
    if not guests:
        return True
    (cpus, memory, nodes), *rest = guests
    for first in range(0, len(cells), 2):
        pair = (first, first + 1)
        if nodes:
            ways = [
                dict.fromkeys(on, (cpus // nodes, memory // nodes))
                for on in combinations(pair, nodes)
            ]
        else:
            splits = [(c, m) for c in range(cpus + 1) for m in range(memory + 1)]
            ways = [{pair[0]: (c, m), pair[1]: (cpus - c, memory - m)} for c, m in splits]
        for way in ways:
            taken = [way.get(at, (0, 0)) for at in range(len(cells))]
            left = [(c - dc, m - dm) for (c, m), (dc, dm) in zip(cells, taken, strict=True)]
            if min(map(min, left)) >= 0 and can_all_fit(left, rest):
                return True
    return False


def test_packing_verdicts_agree_with_brute_force():
    rng = random.Random(3)
    verdicts = []
    for _ in range(150):
        cells = [(rng.randint(1, 6), rng.randint(1, 6)) for _ in range(4)]
        fleet = fleet_of(host("a", *cells[:2]), host("b", *cells[2:]))
        shapes = [(rng.choice([2, 4]), rng.choice([2, 4]), rng.randint(0, 2)) for _ in range(4)]
        shapes = shapes[: rng.randint(2, 4)]
        guests = [Guest(flavor(cpus, memory, nodes=nodes)) for cpus, memory, nodes in shapes]
        verdicts.append(can_all_fit(cells, shapes))
        assert could_pack(fleet, guests) is verdicts[-1], (cells, shapes)
        if shapes[0][2]:
            found = count_fitting(fleet, guests[0])
            most = sum(found.counts.values())
            assert found.exact
            assert can_all_fit(cells, shapes[:1] * most)
            assert not can_all_fit(cells, shapes[:1] * (most + 1))
    assert 30 < sum(verdicts) < 120


def test_a_packing_that_only_a_search_finds():
    fleet = fleet_of(host("a", (9, 10)), host("b", (9, 10)))
    assert could_pack(fleet, [Guest(flavor(1, gib)) for gib in (5, 4, 4, 3, 2, 2)]) is True
    assert could_pack(fleet, [Guest(flavor(1, gib)) for gib in (7, 7, 4, 2)]) is False
