"""A host's map, on the Capacity page, in a preview and on the command line."""

import re

import pytest
from bench import hot, server
from screen_support import terminal

from stackview.engine import Inputs
from stackview.tui.host_map import lay_out, line_width
from stackview.tui.host_names import HostNames

DOMAIN = ".rack-7.example.org"
PINNED = {"hw:cpu_policy": "dedicated"}
FLAVORS = {
    "gpu": {
        "vcpus": 2,
        "ram": 2048,
        "extra_specs": PINNED | {"hw:mem_page_size": "1GB", "pci_passthrough:alias": "t4:1"},
    },
    "pinned": {"vcpus": 2, "ram": 1024, "extra_specs": PINNED},
    "pmem": {"vcpus": 1, "ram": 512, "extra_specs": {"hw:pmem": "small"}},
}


def numa_host(name, cells, threads, **more):
    """Return a host whose cells each have a reserved core, a shared one, and dedicated ones."""
    children = [
        {
            "name": f"{name}_numa{number}",
            "cell": {
                "shared": f"{first + 2}-{first + 3}",
                "dedicated": f"{first + 4}-{first + threads - 1}",
                "siblings": " ".join(f"{n},{n + 1}" for n in range(first, first + threads, 2)),
                "memory": 16384,
                "pages": {1048576: 4},
            },
        }
        for number, first in enumerate(range(0, cells * threads, threads))
    ]
    return {"name": name, "children": children, **more}


@pytest.fixture
def cloud(bench):
    """Load a host with a GPU in cell 1 and a guest in cell 0, and one whose cells are unknown."""
    name = f"cn1{DOMAIN}"
    gpus = {"name": "gpu0", "count": 2, "cell": 1, "vendor_id": "10de", "product_id": "1eb8"}
    flat = {"name": f"flat{DOMAIN}", "inventories": {"VCPU": 4, "MEMORY_MB": 4096}}
    bench.cloud(
        providers=[numa_host(name, 2, 10, host={"devices": [gpus]}), flat],
        allocations={"[/old]": {name: {"PCPU": 3, "MEMORY_MB": 1024}}},
        claims={"[/old]": {"host": name, "cells": [{"cell": 0, "memory": 1024, "pinned": "4-6"}]}},
        scheduler={"aliases": {"t4": {"vendor_id": "10de", "product_id": "1eb8"}}},
        flavors=FLAVORS,
    )
    return bench


def row(*parts):
    return re.compile(".*".join(map(re.escape, parts)))


async def test_from_a_server_to_its_pins_and_back_without_colour(cloud, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    cloud.apply(hot({"trainer": server(flavor="gpu")}))
    async with terminal(cloud.engine, (80, 24)) as screen:
        await screen.see(row("trainer", " cn1 cell 1"), within="#tree")
        await screen.app.show_resource("s", "trainer")
        await screen.see(row("on cn1 cell 1:  PCPU ", "33%"))
        await screen.press("H")
        await screen.see(
            row("cell 0  free: 1 core + 1 thread", "cell 1  free: 2 cores"),
            row("×0", "~2", " A4", " A6", "·8", "▸B14"),
            row("×1", "~3", " A5", "·7", "·9", "•B15"),
            row("1 GiB", "4 of 4 pages free", "2 of 4 pages free"),
            row("t4", "•B ·", "1 of 2 free"),
            "CPU 14 (sibling of 15): pinned by s/trainer",
            row("▌B s/trainer", "2 PCPU"),
        )
        await screen.press("tab", "k")
        await screen.see(row("•A4", "•A6", " B14"), "pinned by [/old]")
        await screen.press("escape", "j", "l")
        await screen.see("CPU 7 (sibling of 6): free")
        await screen.press("]")
        await screen.see("Its cells are unknown: none is described", "4 of 4 GiB free")
        await screen.press("[", "escape")
        await screen.see("2 hosts in rack-7.example.org", row("cell 0", "3 pCPUs", "15 GiB"))
        await screen.press("j", "j", "enter", "enter")
        await screen.see("Events", row("▌", " trainer "))


async def test_a_preview_and_capacity_show_where_a_guest_would_land(cloud):
    file = cloud.write("new.yaml", hot({"trainer": server(flavor="gpu")}))
    async with terminal(cloud.engine) as screen:
        await screen.see("There are no stacks yet")
        await screen.command(f"new {file}")
        await screen.see("Stack name")
        await screen.press("enter")
        await screen.see("will take CPUs 14-15; 2 GiB in 1 GiB pages; 1 of gpu0")
        await screen.see("trainer would land on cn1 ", "•+14", "4→2 of 4 pages", within="#landing")
        await screen.gone(DOMAIN)
        await screen.press("H")
        await screen.see("▸+14", "planned for trainer", row("▌+ trainer", "planned"))
        await screen.press("escape")
        await screen.see(row("cell 1", "→33%", "4 pCPUs", "14 GiB"), "□ preview of new")
        cloud.complete(cloud.engine.preview("new", Inputs(file)))
        await screen.press("enter")
        await screen.see("B14", "B new/trainer")
        assert "planned" not in screen.text


@pytest.mark.parametrize(("cells", "threads"), [(2, 64), (8, 16)])
@pytest.mark.parametrize(("width", "height"), [(76, 12), (100, 42)])
def test_every_cpu_of_a_large_host_is_in_sight(bench, cells, threads, width, height):
    bench.cloud(providers=[numa_host("big", cells, threads)])
    lines = lay_out(bench.engine.capacity.view().host_map("big"), width, height)
    assert len({piece.spot for line in lines for piece in line if piece.spot}) == cells * threads
    assert len(lines) <= height
    assert max(map(line_width, lines)) <= width


@pytest.mark.parametrize(
    ("hosts", "text", "shown"),
    [
        ("a.x.org b.x.org", "a.x.org cell 0, b.x.org_numa1.", "a cell 0, b_numa1."),
        ("a.x.org b.x.org", "www.x.org www.a.x.org a.x.org.uk", "www.x.org www.a.x.org a.x.org.uk"),
        ("a.east.org a.west.org 7f3a", "a.east.org", "a.east"),
        ("a.x.org b.y.net", "a.x.org", "a.x.org"),
        ("a.x.org b.x.org a", "a.x.org", "a.x.org"),
        ("10.0.0.1 11.0.0.1", "10.0.0.1", "10.0.0.1"),
    ],
)
def test_only_the_domain_that_all_hosts_share_is_dropped(hosts, text, shown):
    assert HostNames.of(hosts.split()).shorten(text) == shown


async def test_the_box_takes_an_image_and_ports_and_no_answer_hides_what_is_unknown(bench):
    functions = {
        "name": "nic0",
        "count": 3,
        "type": "type-VF",
        "tags": {"physical_network": "core"},
    }
    bench.cloud(
        providers=[numa_host(name, 2, 8, host={"devices": [functions]}) for name in ("a", "b")],
        flavors=FLAVORS | {"gpu": FLAVORS["pinned"]},
        images={"two cells": {"properties": {"hw_numa_nodes": "2"}}},
        networks={"fast": {"physical_network": "core"}},
        allocations={"db": {"a": {"VCPU": 1, "MEMORY_MB": 512}}},
        consumers={"db": {"flavor": "pmem"}},
    )
    async with terminal(bench.engine) as screen:
        await screen.press("2")
        await screen.see("cell 1")
        await screen.press("enter", "f")
        await screen.type("7 pinned --po")
        await screen.see("OPTIONS")
        await screen.press("tab")
        await screen.type(" fast:d")
        await screen.press("tab")
        await screen.see("✖ 7 more pinned do not fit: room for 6", "+ + +", "3→0 of 3 free")
        await screen.press("ctrl+u")
        await screen.type("pinned --image two")
        await screen.press("tab")
        await screen.see("✔ 1 more pinned fits", row("_numa0"), row("_numa1"))
        await screen.press("ctrl+u")
        await screen.type("pmem")
        await screen.see("? unknown whether 1 more pmem fits", "hw:pmem", within="#answer")
        for command, shown in {
            "stranded pmem": "? unknown whether pmem can use",
            "drain": "? unknown whether all can be migrated",
            "headroom": row("pmem", "unknown (at most"),
        }.items():
            assert "✔" not in screen.pane("#answer")
            await screen.press("escape")
            await screen.command(command)
            await screen.see(shown, within="#answer")
