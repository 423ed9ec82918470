"""Reading a mock cloud's capacity through the engine, the command and the screen."""

import json
import re
import time

import pytest
import yaml
from bench import Bench, eventually, hot, resource
from capacity_mock import NOVA, RACK, MockCapacity
from click.testing import CliRunner
from screen_support import terminal

from stackview.engine import Refused, plan_drain
from stackview.engine.capacity import fetch_cache, fetch_scheduler, reader
from stackview.tui.cli import main
from stackview.tui.screens.stacks import page as stacks_page

PINNED = {"host_node": 1, "vcpu_set": [0, 1], "cpu_pinning": {"0": 4, "1": 5}, "memory_mb": 1024}
SHARED = {"host_node": 0, "vcpu_set": [0, 1], "cpu_pinning": {}, "memory_mb": 1024}
SINGLE = "resource_providers/id-"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(fetch_scheduler, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(fetch_cache, "FIRST_RETRY_SECONDS", 0.05)
    monkeypatch.setattr(fetch_cache, "_RETRY_SECONDS_WHEN_REFUSED", 0.2)
    monkeypatch.setattr(reader, "_FIRST_WAIT_SECONDS", 30)


@pytest.fixture
def fleet(mock):
    """Serve four hosts, of which h0 is full and h1 has two servers."""
    fleet = MockCapacity(mock, 4)
    fleet.boot("big", "[/big]", "h0", VCPU=2, MEMORY_MB=4096)
    fleet.boot("a", "web-a", "h1", [SHARED])
    fleet.boot("b", "web-b", "h1", [SHARED])
    return fleet


@pytest.fixture
def cli(mock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words, status=0, cloud="mock"):
        arguments = [*words.split(), *(["--os-cloud", cloud] if cloud else [])]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


def poll_until(engine, condition, *arguments):
    eventually(lambda: condition(engine.capacity.poll(*arguments)))
    return engine.capacity.poll(*arguments)


def test_two_calls_come_before_the_first_draw_and_details_only_on_demand(mock, mocked):
    fleet = MockCapacity(mock, 1000)
    fleet.boot("big", "big", "h0", MEMORY_MB=4096)
    fleet.boot("a", "web-a", "h7")
    first = mocked.engine.capacity.poll()
    assert [call for call in mock.calls if re.search("/placement/.|compute", call)] == [
        "GET /placement/resource_providers",
        "GET /placement/allocation_candidates",
    ]
    assert (len(first.fleet.providers), first.fleet.used("h7", "VCPU")) == (1000, 2)
    assert first.coverage.unread["usage"] == {"h0"}
    for question in (
        first.headroom,
        first.audit,
        first.document,
        lambda: plan_drain(first, ["h7"]),
    ):
        with pytest.raises(Refused, match="not read yet: the usage of 1 provider"):
            question()

    def is_read(view):
        named = [who.name for who in view.consumers_on("h7")] == ["web-a"]
        return (
            named
            and view.coverage.has("inventories", "h8")
            and not view.coverage.missing_for("usage")
        )

    view = poll_until(mocked.engine, is_read, "usage", ["h7"], ["h8"])
    assert view.fleet.used("h0", "MEMORY_MB") == 4096
    assert view.report().by_name["h8"].own["VCPU"].ratio == 4
    assert {*re.findall(r"id-(h\d+)", " ".join(mock.calls))} == {"h0", "h7", "h8"}


def test_the_cloud_is_not_asked_again_within_the_poll_interval(fleet, mock, mocked, monkeypatch):
    monkeypatch.setattr(fetch_scheduler, "POLL_SECONDS", 600)
    poll_until(mocked.engine, lambda view: not view.coverage.missing_for("consumers"), "consumers")
    before = len(mock.calls)
    for _ in range(10):
        mocked.engine.capacity.poll("consumers")
        time.sleep(0.01)
    assert mock.calls[before:] == []


def test_changes_are_seen_although_no_generation_moves(fleet, mocked):
    def names(view):
        return [who.name for who in view.consumers_on("h1")]

    poll_until(mocked.engine, lambda view: names(view) == ["web-a", "web-b"], "usage", ["h1"])
    fleet.delete("a")
    fleet.delete("big")
    fleet.boot("c", "fills", "h2", MEMORY_MB=4096)

    def caught_up(view):
        used = [view.fleet.used(host, "MEMORY_MB") for host in ("h0", "h1", "h2")]
        return used == [0, 1024, 4096] and names(view) == ["web-b"]

    poll_until(mocked.engine, caught_up, "usage", ["h1"])


def test_a_swap_of_equal_servers_and_a_new_unit_rule_are_seen(fleet, mocked):
    poll_until(mocked.engine, lambda view: not view.coverage.missing_for("consumers"), "consumers")
    with fleet.mock.lock:
        fleet.delete("a")
        fleet.boot("c", "web-c", "h1")
        fleet.inventories["h1"]["VCPU"]["max_unit"] = 1
        fleet.generations["h1"] += 1

    def caught_up(view):
        if view.coverage.missing_for("consumers"):
            return False
        assert "unallocated" not in {finding.kind for finding in view.audit()}
        rule = view.fleet.provider("h1").inventories["VCPU"].max_unit
        return rule == 1 and [who.name for who in view.consumers_on("h1")] == ["web-b", "web-c"]

    poll_until(mocked.engine, caught_up, "consumers")


def test_consumers_have_their_stacks_and_an_audit_knows_a_migration(fleet, mocked, cli):
    mocked.apply(hot({"net": resource("Neutron::Net")}))
    fleet.boot(mocked.ids()["net"], "ours", "h2")
    fleet.allocate("moving", "h3")
    fleet.allocate("container", "h3", "CONTAINER")
    fleet.allocate("lost", "h3")
    fleet.boot("bare", "bare", "h3")
    del fleet.held["bare"]
    found = {c["name"]: c for c in cli("capacity consumers --json")["consumers"]}
    assert (found["ours"]["stack"], found["ours"]["resource"]) == ("s", "net")
    assert (found["moving"]["kind"], found["lost"]["kind"]) == ("migration", "gone")
    findings = cli("capacity audit --json", 1)["findings"]
    assert [(f["kind"], f["subject"]) for f in findings] == [
        ("orphan", "lost"),
        ("unallocated", "bare"),
    ]
    assert "openstack resource provider allocation delete" in cli("capacity audit", 1)


def test_a_servers_stack_is_found_in_heat(fleet, cli):
    fleet.add_heat_stack("legacy", "a")
    (found,) = cli("capacity consumers legacy --json")["consumers"]
    assert (found["name"], found["resource"], found["host"]) == ("web-a", "web/0", "h1")


def test_cells_are_unknown_but_servers_tell_the_least_that_each_holds(fleet, cli):
    fleet.inventories["h1"]["PCPU"] = fleet.inventories["h1"]["VCPU"]
    fleet.boot("p", "pinned", "h1", [PINNED], PCPU=2, MEMORY_MB=1024)
    fleet.boot("m", "not-an-admin", "h2", [{"vcpu_set": [0], "memory_mb": 512}])
    text = cli("capacity show")
    assert "Placement of mock, as of" in text
    assert text.count("cells unknown") == 4
    assert re.findall(r"(cell \d)? +(\w+) +at least (\d+)", text) == [
        *[("cell 0", "VCPU", "4"), ("", "MEMORY_MB", "2")],
        *[("cell 1", "PCPU", "2"), ("", "MEMORY_MB", "1")],
    ]


def test_commands_read_only_what_they_need(mock, cli):
    MockCapacity(mock, 250)
    assert "Reserves, ratios and cells were not read" in cli("capacity show")
    assert len(cli("capacity candidates resources=VCPU:2 --json")["candidates"]) == 250
    assert mock.count(SINGLE) == 0
    assert "ratio 4" in cli("capacity show --filter h249")
    assert mock.count(SINGLE) == 2


def test_exact_answers_count_unit_rules_aggregates_zones_and_hosts_that_are_down(fleet, cli):
    def hosts(query):
        return [
            name for c in cli(f"capacity candidates {query} --json")["candidates"] for name in c
        ]

    fleet.zones["h3"], fleet.down = "east", {"h2"}
    assert (hosts("resources1=VCPU:5"), len(hosts("resources1=VCPU:4"))) == ([], 4)
    for aggregate, host in {f"in:{RACK},none": "h2", "fast": "h1", "zone:east": "h3"}.items():
        assert hosts(f"resources=VCPU:1&member_of={aggregate}") == [host]
    assert hosts(f"--resource VCPU=1 --aggregate-uuid {RACK} --aggregate-uuid fast") == ["h1", "h2"]
    assert re.findall(r"(?m)^h\d", cli(f"capacity show --filter {RACK[:8]}")) == ["h2"]
    assert "small fits on 2 of 4 hosts" in cli("capacity explain small")
    assert "the instances quota allows 1" in cli("capacity headroom")


def test_writes_and_a_members_reads_are_refused_with_the_reason(fleet, mock, cli):
    assert "'mock' is only read" in cli("capacity allocation unset a -y", 2)
    assert "'mock' is only read" in cli("capacity provider delete h3 -y", 2)
    mock.fail("/placement/.", 403, times=99)
    for words in ("capacity show", "capacity candidates resources=VCPU:1"):
        assert "does not show capacity to this user (HTTP 403)" in cli(words, 2)
    del mock.catalog["placement"]
    assert "has no Placement" in cli("capacity show", 2)


def test_without_nova_the_figures_are_still_shown(fleet, mock, cli):
    mock.fail(f"{NOVA}/.", 403, times=999)
    text = cli("capacity consumers")
    assert "not read: zones and disabled hosts" in text
    assert re.search(r"big +consumer +h0", text)
    assert "Nova" in cli("capacity audit", 2)


def test_an_import_rehearses_with_the_real_numbers(fleet, mock, cli, tmp_path):
    fleet.zones = {"h1": "east", "h2": "east"}
    for id in "ab":
        fleet.servers[id]["OS-EXT-AZ:availability_zone"] = "east"
    fleet.groups = [{"id": "g", "policy": "anti-affinity", "members": ["a", "b"]}]
    fleet.servers["big"]["flavor"] = fleet.servers["big"]["flavor"] | {"ram": 4096}
    for name in ("lan", "lan"):
        mock.add(
            "subnet",
            name="sub",
            cidr="10.1.0.0/24",
            network_id=mock.add("network", name=name)["id"],
        )
    quota = {"network": {"limit": 3, "used": 2, "reserved": 0}}
    mock.canned["/network/v2.0/quotas/p1/details"] = {"quota": quota}
    warnings = "\n".join(cli("cloud import --json")["warnings"])
    assert "images not read" in warnings
    assert "a second network is named 'lan'" in warnings
    assert "correct this" not in warnings
    cli("cloud load mock.cloud.yaml --yes", cloud=None)
    for words, status in [("show", 0), ("headroom", 0), ("drain h1", 1), ("drain h0", 0)]:
        live = cli(f"capacity {words} --json", status)
        assert cli(f"capacity {words} --json --fleet mock.cloud.yaml", status, None) == live
        assert cli(f"capacity {words} --json", status, None) == live
    moves = cli("capacity drain h1 --json", 1, None)["moves"]
    assert [(m["name"], m["target"]) for m in moves] == [("web-a", "h2"), ("web-b", None)]
    with Bench(tmp_path) as local:
        nets = {name: resource("Neutron::Net") for name in "ab"}
        assert "2 of 3 are used" in local.preview(hot(nets)).fit.reasons[0]


def test_an_import_overwrites_only_when_told_to(fleet, mock, cli, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("precious")
    assert "give --yes" in cli("cloud import mine.yaml", 2)
    assert "name one with --os-cloud" in cli("cloud import mine.yaml -y", 2, cloud=None)
    assert "there is no folder" in cli("cloud import no/such.yaml", 2)
    assert file.read_text() == "precious"
    mock.fail("/placement/.", 403, times=99)
    assert "providers not read" in cli("cloud import mine.yaml -y")
    assert yaml.safe_load(file.read_text())["providers"] == []
    assert "# providers not read" in file.read_text()


def test_a_consumer_of_a_cloud_file_is_checked(cli, tmp_path):
    fleet = "providers: [{name: h, inventories: {VCPU: 4}}]\nallocations: {a: {h: {VCPU: 1}}}\n"
    (tmp_path / "c.yaml").write_text(fleet + "consumers:\n  a: {flavor: m1.tny}\n  b: {}\n")
    text = cli("cloud load c.yaml", 2, None)
    assert re.search(r"c.yaml:4.*m1.tny.*m1.tiny", text)
    assert re.search(r"c.yaml:5.*'b' has no entry in allocations", text)


async def test_the_screen_says_what_is_wrong_and_recovers(fleet, mock, mocked):
    mock.fail("/placement/.", 403, times=10**6)
    async with terminal(mocked.engine) as screen:
        await screen.press("2")
        await screen.see("does not show capacity to this user")
        mock.faults.clear()
        await screen.see("4 hosts · Placement of mock", "[/big]", "cells unknown")
        await screen.press("j")
        await screen.see("web-a", "at least 4 VCPU, 2 GiB allocated", "figures from Placement")
        mock.fail("/placement/.", 503, times=10**6)
        await screen.see(re.compile(r"\ds old ✖ Placement: .*503"), "web-a")
        await screen.press("w")
        await screen.see("Reading the", re.compile(r"read at \d\d:\d\d:\d\d"))
        fleet.delete("a")
        mock.faults.clear()
        await screen.see("1 of 1 can be migrated")
        await screen.gone("503")


async def test_the_pane_beside_a_stack_recovers_and_an_export_waits_for_every_host(
    fleet, mock, mocked, tmp_path, monkeypatch
):
    monkeypatch.setattr(stacks_page, "_CHECK_SECONDS", 0.1)
    mocked.apply(hot({"net": resource("Neutron::Net")}))
    mock.fail("/placement/.", 503, times=10**6)
    async with terminal(mocked.engine) as screen:
        await screen.see("503", within="#placement")
        mock.faults.clear()
        await screen.see("Placement of mock", re.compile(r"h1 \?.*50%"), within="#placement")
        await screen.press("2")
        await screen.see("4 hosts")
        await screen.command(f"export {tmp_path / 'all.csv'}")
        file = tmp_path / "all.csv"
        await screen.until(lambda: file.exists() and RACK in file.read_text())


async def test_a_service_that_hangs_holds_up_nothing_else(fleet, mock, mocked, monkeypatch):
    monkeypatch.setattr(reader, "_SLOW_SECONDS", 0.3)
    mock.fail(f"{NOVA}/.", 200, times=99, hangs=True)
    async with terminal(mocked.engine) as screen:
        await screen.press("2")
        await screen.see(re.compile(r"h0 +cells unknown.*100%"))
        mock.fail("/placement/.", 200, times=99, hangs=True)
        await screen.see("Placement has not answered for")
        await screen.press("r")
        await screen.see(re.compile("Reading .* first"))
