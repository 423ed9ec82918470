"""An operator's day. Each task takes at most five keys from the first screen, typed text aside."""

import csv
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from bench import eventually, group, hot, probe, resource, server
from placement_support import GIB, host
from screen_support import terminal

MOST_KEYS = 5
PINNED = {"hw:cpu_policy": "dedicated"}
FLAVORS = {
    "c4.pinned": {"vcpus": 4, "ram": GIB, "extra_specs": PINNED},
    "wide.pinned": {"vcpus": 12, "ram": GIB, "extra_specs": PINNED},
}


class Operator:
    """Types into the app and counts the keys. Text that goes into a field is not counted."""

    def __init__(self, screen):
        self._screen, self.keys = screen, []
        self.see = screen.see

    async def press(self, *keys):
        self.keys += keys
        await self._screen.press(*keys)

    async def write(self, text):
        await self._screen.until(lambda: hasattr(self._screen.app.focused, "value"), "a field")
        await self._screen.type(text)


@asynccontextmanager
async def task(bench, first_screen):
    async with terminal(bench.engine, (80, 24), notifications=True) as screen:
        await screen.see(first_screen)
        operator = Operator(screen)
        yield operator
    assert len(operator.keys) <= MOST_KEYS, operator.keys


def row(*parts):
    return re.compile(".*".join(map(re.escape, parts)))


def shop(count=4, **more):
    return hot({"workers": group(count, server(flavor="c4.pinned")), **more})


@pytest.fixture
def busy(bench):
    """Set up two hosts, each with two cells of ten CPUs, and four workers of four CPUs on them."""
    hosts = [host(name, (10, 64), (10, 64), cpu="PCPU") for name in ("cn1", "cn2")]
    bench.cloud(providers=hosts, flavors=FLAVORS)
    bench.apply(shop(), name="shop")
    return bench


@pytest.fixture
def broken(busy):
    tier = busy.write("tier.yaml", hot({"fine": probe(), "disk": probe(fail=True)}))
    busy.write("site.yaml", hot({"tier": group(1, resource(tier.name))}))
    busy.run(busy.preview(hot({"site": resource("site.yaml")}), name="web"))
    return busy


async def test_see_what_is_broken(broken):
    async with task(broken, "✖ 1 failed") as operator:
        await operator.see(
            re.compile(r"▌✖ web +failed.*\n.*✔ shop"), "✖ site/tier/0/disk: the test"
        )


async def test_reach_the_root_cause_in_a_nested_stack(broken, monkeypatch):
    monkeypatch.chdir(broken.folder)
    async with task(broken, "r root cause") as operator:
        await operator.press("r")
        await operator.see(re.compile(r"▌.*✖ site/tier/0/disk"))
        await operator.press("d")
        await operator.see("as it was told to", re.compile(r"tier\.yaml:\d"), "fail: true")


async def test_review_a_changed_template(busy):
    busy.write("main.yaml", shop(5))
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("p")
        await operator.see("1 to create", "+ workers/4", "it fits", "a apply")
    assert len(busy.engine.history("shop")) == 1


async def test_apply_it_and_cancel_it(busy):
    busy.write("main.yaml", shop(slow=probe(action_wait_secs={"create": 600})))
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("p")
        await operator.see("a apply")
        await operator.press("a")
        await operator.see("◐ slow", "x cancel")
        await operator.press("x")
        await operator.see("Stop, and roll back")
        await operator.press("down", "enter")
        await operator.see("shop · ROLLBACK_COMPLETE")
    assert "slow" not in busy.ids("shop")


async def test_learn_whether_twelve_more_pinned_workers_fit(busy):
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("2", "f")
        await operator.write("12 more c4.pinned")
        await operator.see("✖ 12 more c4.pinned do not fit: room for 4")


async def test_explain_a_server_that_does_not_fit(busy):
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("2", "f")
        await operator.write("wide.pinned")
        await operator.see("✖ 1 more wide.pinned does not fit", "not in one NUMA cell", "short by")


async def test_see_who_is_on_a_host_and_whether_they_can_move(busy):
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("2")
        await operator.see("cn2")
        await operator.press("/")
        await operator.write("cn2")
        await operator.press("enter")
        await operator.see("1 of 2 hosts ·", row("shop/workers/", "4 PCPU, 1 GiB"))
        await operator.press("w")
        await operator.see("✔ 2 of 2 can be migrated", row("shop/workers/", "cn2", "→ cn1 cell"))


async def test_replace_one_sick_group_member(busy):
    before = busy.ids("shop")
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("T")
        await operator.write("workers/2")
        await operator.press("enter")
        await operator.see("1 to replace", "± workers/2", "a apply")
        await operator.press("a")
        await operator.write("shop")
        await operator.press("enter")
        await operator.see("shop · UPDATE_COMPLETE")
    assert [path for path, id in busy.ids("shop").items() if id != before[path]] == ["workers/2"]


async def test_recover_an_interrupted_stack(bench):
    template = bench.write("main.yaml", hot({"a": server(), "b": server(_depends_on="a")}))
    pause = {"resource_registry": {"resources": {"b": {"hooks": "pre-create"}}}}
    arguments = ["create", "s", "-t", template, "-e", bench.write("env.yaml", pause), "--yes"]
    command = [sys.executable, "-c", "from stackview.tui.cli import main; main()", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as owner:
        try:
            eventually(lambda: any("paused" in e.reason for e in bench.engine.events()), 60)
        finally:
            owner.kill()
    async with task(bench, "s · CREATE_FAILED · interrupted") as operator:
        await operator.press("R")
        await operator.see("1 to create", "a apply")
        await operator.press("a")
        await operator.see("paused at pre-create")
        bench.engine.clear_hook("s", "b")
        await operator.see("s · UPDATE_COMPLETE")
    assert len(bench.objects("server")) == 2


async def test_export_a_capacity_report(busy, monkeypatch):
    monkeypatch.chdir(busy.folder)
    async with task(busy, "shop · CREATE_COMPLETE") as operator:
        await operator.press("2")
        await operator.see("cn2")
        await operator.press("E")
        await operator.see("A record for each inventory")
        await operator.press("enter")
        await operator.see("Saved to")
    (file,) = busy.folder.glob("capacity-*.csv")
    records = csv.DictReader(file.read_text().splitlines())
    assert sum(int(r["allocated"]) for r in records if "PCPU" in r.values()) == 16
