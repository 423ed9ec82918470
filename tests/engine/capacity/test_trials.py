"""Whether a number of servers fit together, and how huge pages are counted."""

import random

import pytest
from bench import hot, server
from placement_support import GIB, flavor, fleet_of, host

from stackview.engine import Capacity
from stackview.engine.capacity.view import FleetView
from stackview.engine.placement import Guest
from stackview.engine.placement.scheduler import Scheduler

POOL = "CUSTOM_HUGE_PAGES_1048576K"
CAPABILITIES = """
<capabilities><host><topology><cells>
  <cell id='0'><memory unit='KiB'>33554432</memory>
    <pages unit='KiB' size='4'>6291456</pages><pages unit='KiB' size='2048'>0</pages>
    <pages unit='KiB' size='1048576'>8</pages><cpus><cpu id='0'/></cpus></cell>
</cells></topology></host></capabilities>
"""
SYSFS = {
    "cpu/online": "0",
    "node/online": "0",
    "node/node0/cpulist": "0",
    "node/node0/meminfo": "Node 0 MemTotal: 33554432 kB",
    "node/node0/hugepages/hugepages-2048kB/nr_hugepages": "0",
    "node/node0/hugepages/hugepages-1048576kB/nr_hugepages": "8",
}


def view_of(wanted, *hosts, **more):
    return FleetView(fleet_of(*hosts), "test", flavors={"wanted": wanted}, **more)


def with_pools(*pages):
    entry = host("h", *[(16, 32)] * len(pages))
    for cell, count in zip(entry["children"], pages, strict=True):
        cell["inventories"][POOL] = count
    return entry


@pytest.mark.parametrize("subject", ["wanted", "resources1=VCPU:4,MEMORY_MB:1024"])
def test_a_trial_packs_the_wanted_count_and_changes_nothing(subject):
    view = view_of(flavor(4, 1, nodes=1), host("h", (10, 8), (10, 8)))
    assert view.trial(subject, 4).verdict == "fits"
    trial = view.trial(subject, 5)
    assert (trial.verdict, trial.fitting, trial.exact) == ("no-fit", 4, True)
    assert trial.planned == {f"h_numa{n}": {"VCPU": 8, "MEMORY_MB": 2 * GIB} for n in (0, 1)}
    assert not view.fleet.allocations


def test_a_trial_names_a_quota_and_never_says_no_fit_after_a_greedy_packing():
    view = view_of(flavor(4, 1), host("h", (4, 8), (4, 8), (4, 8)), quota_left={"cores": 9})
    trial = view.trial("wanted", 3)
    assert (trial.verdict, trial.quota, trial.quota_allows) == ("no-fit", "cores", 2)
    pairs = "resources1=VCPU:2&resources2=VCPU:2&group_policy=isolate"
    assert view.trial(pairs, 3).verdict != "no-fit"


@pytest.mark.parametrize(
    ("size", "fits"), [("1GB", 3), ("large", 3), ("2MB", 0), ("small", 11), ("any", 14)]
)
def test_huge_pages_come_from_their_cells_pools(size, fits):
    view = view_of(flavor(1, 4, {"hw:mem_page_size": size}), with_pools(10, 6))
    assert view.headroom()[0].fits == fits
    assert not view.explain("wanted").notes


def test_without_pools_only_memory_is_checked_and_explain_says_so():
    answer = view_of(flavor(1, 4, {"hw:mem_page_size": "1GB"}), host("h", (4, 8))).explain("wanted")
    assert answer.example == {"h_numa0": {"VCPU": 1, "MEMORY_MB": 4 * GIB}}
    assert "huge pages" in answer.notes[0]


def test_discover_finds_the_pools(tmp_path):
    (tmp_path / "cn.xml").write_text(CAPABILITIES)
    for name, text in SYSFS.items():
        file = tmp_path / "sys/devices/system" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n")
    found = Capacity.discover([tmp_path / "cn.xml"])
    assert found == Capacity.discover(name="cn", root=tmp_path)
    (cell,) = found["providers"][0]["children"]
    assert cell["inventories"] == {"VCPU": 1, "MEMORY_MB": 32 * GIB, POOL: 8}


@pytest.mark.parametrize("seed", range(20))
def test_the_quick_nearest_miss_is_as_near_as_that_of_a_full_explanation(seed):
    rng = random.Random(seed)
    cells = [[(rng.randint(1, 8), rng.randint(1, 16)) for _ in range(2)] for _ in range(12)]
    scheduler = Scheduler(fleet_of(*(host(f"h{n}", *two) for n, two in enumerate(cells))))
    nodes = rng.choice([1, 2])
    guest = Guest(flavor(6 * nodes, 17 * nodes, nodes=nodes))
    assert scheduler.closest_rejection(guest).distance == pytest.approx(
        scheduler.explain(guest).nearest[0].distance
    )


@pytest.mark.parametrize(
    ("sizes", "verdict"), [([], "unknown"), ([2048], "fits"), ([2048, 1048576], "fits")]
)
def test_a_preview_is_unknown_for_large_pages_unless_pools_are_listed(bench, sizes, verdict):
    machine = host("h", (8, 16))
    machine["children"][0]["inventories"] |= {f"CUSTOM_HUGE_PAGES_{n}K": 1024 for n in sizes}
    paged = {"vcpus": 1, "ram": 1024, "extra_specs": {"hw:mem_page_size": "large"}}
    bench.cloud(providers=[machine], flavors={"paged": paged})
    assert bench.preview(hot({"vm": server(flavor="paged")})).fit.verdict == verdict
