"""The Capacity page, driven by keys."""

import csv
import json
import re
import threading

import pytest
from bench import group, hot, resource, server
from placement_support import GIB, host
from screen_support import terminal

from stackview.engine import Capacity, ProviderEdit, Refused
from stackview.tui.widgets.bars import format_percent

SIZE = (130, 36)
SMALL = (80, 24)
PINNED = {"hw:cpu_policy": "dedicated"}
FLAVORS = {
    "m1.small": {"vcpus": 1, "ram": 2 * GIB},
    "c2.pinned": {"vcpus": 2, "ram": GIB, "extra_specs": PINNED},
    "c4.pinned": {"vcpus": 4, "ram": GIB, "extra_specs": PINNED},
    "one-cell": {"vcpus": 2, "ram": 32 * GIB, "extra_specs": {"hw:numa_nodes": 1}},
    "two-cells": {"vcpus": 2, "ram": 32 * GIB, "extra_specs": {"hw:numa_nodes": 2}},
}


def held(cell, cpus, gib):
    return {cell: {"VCPU": cpus, "MEMORY_MB": gib * GIB}}


def row(*parts):
    """Return a pattern that matches these texts in order on one line."""
    return re.compile(".*".join(map(re.escape, parts)))


@pytest.fixture
def pinned(bench):
    """Load two hosts of two 10-CPU cells. Eight 4-CPU guests fit, though the totals suggest ten."""
    hosts = [host(name, (10, 64), (10, 64), cpu="PCPU") for name in ("cn1", "cn2")]
    bench.cloud(providers=hosts, flavors=FLAVORS)
    return bench


@pytest.fixture
def stranded(bench):
    bench.cloud(
        providers=[
            host("cn1", (10, 128), (10, 64)),
            {
                "name": "[/flat]",
                "inventories": {"VCPU": 4, "MEMORY_MB": {"total": 9 * GIB, "reserved": GIB}},
            },
        ],
        allocations={"db": held("cn1_numa0", 5, 112), "[web.0]": held("cn1_numa1", 2, 48)},
        flavors=FLAVORS,
    )
    return bench


def workers(count):
    return hot({"workers": group(count, server(flavor="c4.pinned"))})


async def test_the_box_completes_takes_queries_and_says_what_is_wrong(pinned):
    async with terminal(pinned.engine, SIZE) as screen:
        await screen.press("2")
        await screen.see("cn1")
        await screen.press("f")
        await screen.type("12 more pinned")
        await screen.see("✔ 12 more c2.pinned fit: room for 20", "✖ 12 more c4.pinned do not fit")
        await screen.press("ctrl+u")
        await screen.type("2 c4")
        await screen.press("tab")
        await screen.see(row("│ 2 c4.pinned"), row("cn2", "→20%"), "□ what if")
        for typed, answer in {
            "resources1=PCPU:3 x13": "13 more of these do not fit: room for 12",
            "resources=PCUP:1": "PCPU",
            "c4.pinnde": "'c4.pinned'?",
            "c4.pinned in mars": "no host is in zone 'mars'",
            f"{'9' * 30} c4.pinned": "a count must be from 1 to 10,000",
            "Da[/": "no flavor is named 'Da[/'",
        }.items():
            await screen.press("ctrl+u")
            await screen.type(typed)
            await screen.see(answer, within="#text")
        await screen.see("esc back")
        await screen.press("escape")
        await screen.see("Nothing is allocated on it")
        await screen.gone("→")


async def test_why_a_server_does_not_fit(stranded):
    async with terminal(stranded.engine, SMALL) as screen:
        await screen.press("2", "f")
        await screen.type("one-cell")
        await screen.see(
            "✖ 1 more one-cell does not fit",
            "1  ✖ MEMORY_MB free, but not in one NUMA cell",
            "cn1: 32 GiB free on the host, largest cell",
            "cell 1: 16 GiB free, short by 16 GiB",
        )
        await screen.press("ctrl+u")
        await screen.type("two-cells")
        await screen.see("✔ 1 more two-cells fits")


@pytest.mark.parametrize("size", [SIZE, SMALL])
async def test_who_is_on_a_host_and_whether_they_can_move(pinned, size):
    pinned.apply(workers(2), name="shop")
    before = pinned.engine.capacity.revision()
    async with terminal(pinned.engine, size) as screen:
        await screen.press("2")
        await screen.see(row("shop/workers/", "4 PCPU, 1 GiB"))
        await screen.press("w")
        await screen.see("✔ 1 of 1 can be migrated", row("shop/workers/", "cn1", "→ cn2 cell"))
        await screen.press("escape", "asterisk", "w")
        await screen.see("drain cn1, cn2", "✖ 0 of 2 can be migrated", "✖ nowhere", "no host fits")
    assert pinned.engine.capacity.revision() == before


async def test_exporting_a_report(stranded, monkeypatch):
    monkeypatch.chdir(stranded.folder)
    kept = stranded.write("kept.json", "mine")
    async with terminal(stranded.engine, SIZE, notifications=True) as screen:
        await screen.press("2", "E")
        await screen.see("A record for each inventory of every provider")
        await screen.press("enter")
        await screen.see("Saved to")
        (file,) = stranded.folder.glob("capacity-*.csv")
        records = list(csv.DictReader(file.read_text().splitlines()))
        assert [r["allocated"] for r in records if r["provider"] == "cn1_numa0"] == ["5", "114688"]

        await screen.type("/flat")
        await screen.press("enter")
        await screen.see("1 of 2 hosts ·")
        await screen.command("export kept.json")
        await screen.see("kept.json exists already")
        assert kept.read_text() == "mine"
        await screen.press("y")
        await screen.until(lambda: kept.read_text().endswith("}\n"))
        assert {r["provider"] for r in json.loads(kept.read_text())["inventories"]} == {"[/flat]"}

        for name, message in (("a.xls", ".csv or .json"), ("no/a.csv", "No such file")):
            await screen.command(f"export {name}")
            await screen.see("It was not saved", message)
            await screen.press("escape")


async def test_the_bars_follow_a_preview_an_apply_and_a_delete(pinned):
    pinned.apply(workers(1), name="shop")
    async with terminal(pinned.engine, SIZE) as screen:
        await screen.see("shop", "workers")
        await screen.press("D")
        await screen.see("to delete")
        await screen.press("2")
        await screen.see(row("cell 0", "□", "→0%"), "□ preview of shop")
        pinned.apply(workers(8), name="shop")
        await screen.see(row("all hosts", "80%"), row("cell 1", "■", "80%"), "USED BY (4)")
        assert "preview of" not in screen.text
        pinned.delete("shop")
        await screen.see(row("all hosts", " 0%"), "Nothing is allocated on it")
        assert "■" not in screen.pane("#providers")


async def test_from_a_resource_to_its_cell_and_back(pinned):
    pinned.apply(hot({"a": server(flavor="c4.pinned"), "b": server(flavor="c2.pinned")}))
    (where,) = pinned.engine.capacity.view().locate("s/b")
    async with terminal(pinned.engine, SIZE) as screen:
        await screen.see("CREATE_COMPLETE")
        await screen.app.show_resource("s", "b")
        await screen.see("c2.pinned", "H host")
        await screen.press("H")
        await screen.see(f"Host map of {where.host} ·", row("▌", "s/b", "2 PCPU"), "pinned by s/b")
        await screen.press("enter")
        await screen.see("Events", row("▌", " b "))


async def test_overcommit_reserves_and_usage_over_capacity_are_shown(stranded):
    def ratio(value):
        edit = ProviderEdit(inventories={"VCPU": {"allocation_ratio": value}})
        stranded.engine.capacity.edit_provider("cn1_numa0", edit).apply()

    ratio(2)
    stranded.engine.capacity.set_allocation("db", held("cn1_numa0", 13, 112)).apply()
    async with terminal(stranded.engine, SIZE) as screen:
        await screen.press("2")
        await screen.see("local cloud (simulated) · live", row("cell 0", "65%", "2:1"))
        await screen.see(row("[/flat]", "cells unknown", "×"), "[web.0]")
        ratio(1)
        await screen.see(row("cell 0", "!130%"))
        await screen.see("!!", within="#fleet-grid")
        await screen.press("A")
        await screen.see("✖ 1 finding", row("over-capacity", "cn1_numa0"))
        await screen.press("enter")
        await screen.see("13 of 10, 3 over capacity")


async def test_an_audit_names_an_allocation_whose_consumer_is_gone(stranded):
    cloud = stranded.behind_its_back
    async with terminal(stranded.engine, SMALL) as screen:
        await screen.press("2", "A")
        await screen.see("No inconsistent allocations found")
        with cloud.writing() as connection:
            cloud.ledger.edit(connection, lambda f: f.claim({"ghost": held("cn1_numa1", 1, 1)}))
        await screen.see(row("orphan", "ghost", "its consumer is gone"))


async def test_headroom_and_what_is_stranded(stranded):
    async with terminal(stranded.engine, SIZE) as screen:
        await screen.press("2", "r")
        await screen.see(row("in a NUMA cell", "8 VCPU, 16 GiB"), re.compile(r"one-cell +0 +0 +1"))
        await screen.press("G", "enter")
        await screen.see("✔ 1 more two-cells fits")
        await screen.press("escape")
        await screen.press("u")
        await screen.see(":stranded one-cell shows where")
        await screen.command("stranded one-cell")
        await screen.see(row("cn1", "13 VCPU, 32 GiB"), "one-cell does not fit")


async def test_sorting_filtering_folding_and_the_map_of_a_large_fleet(bench):
    hosts = [host(f"cn{number}", (8, 16), (8, 16)) for number in range(500)]
    full = held("cn321_numa0", 8, 1) | held("cn321_numa1", 8, 1)
    bench.cloud(providers=hosts, allocations={"big": full})
    async with terminal(bench.engine, SMALL) as screen:
        await screen.press("2")
        await screen.see("500 hosts", "cell 1")
        await screen.command("sort VCPU")
        await screen.see(row("▌", "cn321", "100%"), "by VCPU")
        await screen.press("o")
        await screen.gone("cell 1")
        await screen.press("m")
        await screen.see("Fleet grid · fullest class per host · cn321 100%", "◆····")
        await screen.press("l", "space", "l", "v")
        await screen.see("█✱◆··", "Fleet grid · VCPU per host · cn1 0%")
        await screen.press("enter")
        await screen.see(row("▌", "cn1 "), "1 marked")
        await screen.type("/cn49")
        await screen.see("11 of 500 hosts")
        await screen.press("enter")
        await screen.command("provider cn7_numa1")
        await screen.see("500 hosts", "cn7 cell 1 · cn7_numa1")


async def test_a_failed_read_leaves_the_last_figures_and_their_age(pinned, monkeypatch):
    threads, revision = set(), Capacity.revision

    def refuse(_):
        threads.add(threading.current_thread())
        raise Refused("the state is locked")

    async with terminal(pinned.engine, SIZE) as screen:
        await screen.press("2")
        await screen.see("· live")
        monkeypatch.setattr(Capacity, "revision", refuse)
        await screen.see("s old ✖ the state is locked", "cn2")
        monkeypatch.setattr(Capacity, "revision", revision)
        await screen.see("· live")
    assert threading.main_thread() not in threads


@pytest.mark.parametrize(
    ("allocated", "shown"), [(0, "0%"), (1, "<1%"), (999, "99%"), (1000, "100%"), (1001, "101%")]
)
def test_rounding_never_crosses_empty_or_full(allocated, shown):
    assert format_percent(allocated, 1000) == shown


async def test_a_question_about_a_fleet_that_cannot_be_read_says_why(bench, monkeypatch):
    def unreadable(*_):
        raise Refused("the disk is gone")

    monkeypatch.setattr(type(bench.engine.capacity), "view", unreadable)
    async with terminal(bench.engine, (80, 24)) as screen:
        await screen.press("2")
        await screen.see("f fit?")
        await screen.press("f")
        await screen.see("Will it fit?", "the disk is gone", within="#answer")


async def test_no_key_acts_on_a_host_that_the_filter_hides(bench):
    hosts = [host("east", (8, 8)), host("west", (8, 8))]
    bench.cloud(providers=hosts, allocations={"old": {"east_numa0": {"VCPU": 2}}})
    async with terminal(bench.engine, SIZE) as screen:
        await screen.press("2")
        await screen.see("2 hosts, 2 NUMA cells", "USED BY (1)")
        await screen.press("space")
        await screen.type("/nowhere")
        await screen.press("enter")
        await screen.see("0 of 2 hosts", "No match.", "No host matches.", "Nothing is selected.")
        await screen.press("w", "E", "enter", "space", "escape")
        await screen.see(row("✱", "east"), "✱ 1 marked", "USED BY (1)")
        await screen.type("/west")
        await screen.press("enter", "w")
        await screen.see("What if: drain west", "0 marked, 1 hidden")


@pytest.fixture
def slow_rest(bench, monkeypatch):
    """Treat any fleet as large, and read all but its hosts only once the returned event is set."""
    monkeypatch.setattr("stackview.tui.screens.capacity.display._MANY_PROVIDERS", 1)
    gate, view = threading.Event(), bench.engine.capacity.view
    monkeypatch.setattr(bench.engine.capacity, "view", lambda: gate.wait() and view())
    yield gate
    gate.set()


async def test_a_large_fleet_shows_before_its_guests_are_read(bench, slow_rest):
    bench.cloud(providers=[host("cn1", (8, 8))], allocations={"old": {"cn1_numa0": {"VCPU": 2}}})
    async with terminal(bench.engine, (160, 48)) as screen:
        await screen.press("2")
        await screen.see(row("cn1", "25%"), row("cell 0", "25%"))
        await screen.press("r")
        await screen.see("Working")
        assert "old" not in screen.pane("#answer").split()
        slow_rest.set()
        await screen.see("m1.tiny", within="#answer")
        await screen.press("escape")
        await screen.see(row("old", "2 VCPU"), within="#answer")


async def test_an_export_of_a_large_fleet_waits_for_the_aggregates_of_stacks(bench, slow_rest):
    bench.cloud(providers=[host("cn1", (8, 8))])
    rack = resource("Nova::HostAggregate", name="rack", availability_zone="east", hosts=["cn1"])
    bench.apply(hot({"rack": rack}))
    file = bench.folder / "fleet.csv"
    async with terminal(bench.engine, (160, 48), notifications=True) as screen:
        await screen.press("2")
        await screen.see(row("cn1", "0%"))
        await screen.command(f"export {file}")
        await screen.see("to export, reading the aggregates")
        slow_rest.set()
        await screen.see("Saved to")
    assert {record["zone"] for record in csv.DictReader(file.read_text().splitlines())} == {"east"}


async def test_keys_work_when_only_the_hosts_of_a_large_fleet_can_be_read(
    bench, slow_rest, monkeypatch
):
    def unreadable():
        raise Refused("the disk is gone")

    bench.cloud(providers=[host("cn1", (8, 8))])
    monkeypatch.setattr(bench.engine.capacity, "view", unreadable)
    async with terminal(bench.engine, (160, 48)) as screen:
        await screen.press("2")
        await screen.see(row("cn1", "0%"), "the disk is gone")
        await screen.press("tab", "r")
        await screen.see("Headroom", "the disk is gone", within="#answer")


async def test_a_name_without_the_common_domain_is_shown_whole(bench):
    bench.cloud(providers=[host(name, (8, 8)) for name in ("spare-compute-7", "cn1.example.org")])
    async with terminal(bench.engine, SIZE) as screen:
        await screen.press("2")
        await screen.see(row("spare-compute-7", "0%"), within="#providers")
