"""The `stackview capacity` commands, on fleet files and the local cloud."""

import json

import pytest
import yaml
from click.testing import CliRunner
from placement_support import CASES, GIB, canonical, host

from stackview.engine import Engine
from stackview.tui.cli import main, output
from stackview.tui.samples import sample

FLEET = {
    "providers": [
        host("cn1", (10, 128), (10, 64), aggregates=["zone:a"], traits=["CUSTOM_A"]),
        {"name": "[/flat]", "inventories": {"VCPU": 4, "MEMORY_MB": 8 * GIB}},
    ],
    "allocations": {
        "db": {"cn1_numa0": {"VCPU": 5, "MEMORY_MB": 112 * GIB}},
        "web": {"cn1_numa1": {"VCPU": 2, "MEMORY_MB": 48 * GIB}},
    },
    "flavors": {
        "one-cell": {"vcpus": 4, "ram": 32 * GIB, "extra_specs": {"hw:numa_nodes": 1}},
        "two-cells": {"vcpus": 4, "ram": 32 * GIB, "extra_specs": {"hw:numa_nodes": 2}},
    },
}

CAPABILITIES = """
<capabilities><host><topology><cells num='2'>
  <cell id='0'><memory unit='KiB'>16777216</memory><cpus num='2'>
    <cpu id='0' siblings='0,2'/><cpu id='2' siblings='0,2'/></cpus></cell>
  <cell id='2'><memory unit='KiB'>8388608</memory><cpus num='2'>
    <cpu id='1' siblings='1,3'/><cpu id='3' siblings='1,3'/></cpus></cell>
</cells></topology></host></capabilities>
"""
SYSFS = {
    "cpu/online": "0-3",
    "cpu/smt/active": "1",
    **{f"cpu/cpu{n}/topology/thread_siblings_list": f"{n % 2},{n % 2 + 2}" for n in range(4)},
    "node/online": "0,2",
    "node/node0/cpulist": "0,2",
    "node/node0/meminfo": "Node 0 MemTotal:       16777216 kB",
    "node/node2/cpulist": "1,3,5",
    "node/node2/meminfo": "Node 2 MemTotal:        8388608 kB",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKVIEW_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fleet.json").write_text(json.dumps(FLEET))

    def run(words, *more, status=0):
        result = CliRunner().invoke(main, ["capacity", *words.split(), *more])
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def loaded(run, tmp_path):
    with Engine() as engine:
        engine.load_cloud(tmp_path / "fleet.json")


def test_a_host_is_shown_with_its_map(run):
    shown = run("provider show cn-3 --fleet", str(sample("demo/cloud.yaml"))).stdout
    assert "cell 0  free: 5 cores, 16 vCPUs, 48 GiB" in shown
    assert "×0  ~2  ~4  ~6  ~8  A10 A12 ·14" in shown
    assert "A  legacy-render  CPUs 10-13; 1 of gpu0" in shown
    assert "Its cells are unknown" in run("provider show [/flat] --fleet fleet.json").stdout


def test_a_fleet_file_is_shown_without_making_any_state(run, tmp_path):
    shown = run("show --fleet fleet.json").stdout
    assert "112 GiB of 128 GiB" in shown
    assert "[/flat]" in shown
    assert "cells unknown" in shown
    document = json.loads(run("show --fleet fleet.json --json").stdout)
    assert document == {key: FLEET[key] for key in ("providers", "allocations")}
    assert "cn1" not in run("show --fleet fleet.json --filter flat").stdout
    assert "MEMORY_MB, from cn1 to [/flat]\n▓·" in run("show --fleet fleet.json --grid").stdout
    assert len(run("export --fleet fleet.json").stdout.splitlines()) == 8
    assert not (tmp_path / "home").exists()


def test_candidates_go_on_after_a_bad_query(run, tmp_path):
    case = json.loads(next(file for file in CASES if file.stem == "query-syntax").read_text())
    (tmp_path / "case.json").write_text(json.dumps(case["fleet"]))
    queries = [recorded["query"] for recorded in case["queries"]]
    lines = run("candidates --fleet case.json --json --", *queries, status=2).stdout.splitlines()
    for recorded, answer in zip(case["queries"], map(json.loads, lines), strict=True):
        if recorded.get("refused"):
            assert list(answer) == ["error"]
        else:
            assert canonical(answer["candidates"]) == canonical(recorded["candidates"])


@pytest.mark.parametrize(
    ("flags", "query"),
    [
        (
            "--resource VCPU=1 --member-of zone:a,b --forbidden CUSTOM_A",
            "resources=VCPU:1&member_of=in:zone:a,b&required=!CUSTOM_A",
        ),
        (
            "--group 1 --resource VCPU=6 --required HW_NUMA_ROOT,CUSTOM_A --resource MEMORY_MB=1 "
            "--group 2 --resource VCPU=1 --group-policy isolate",
            "resources1=VCPU:6,MEMORY_MB:1&required1=HW_NUMA_ROOT&resources2=VCPU:1"
            "&group_policy=isolate",
        ),
    ],
)
def test_osc_placements_flags_spell_a_query(run, flags, query):
    answer = run(f"candidates --fleet fleet.json --json {flags}").stdout
    assert answer == run("candidates --fleet fleet.json --json", query).stdout
    assert json.loads(answer)["candidates"]


def test_free_but_unusable_memory_is_explained(run):
    sentence = "32 GiB free on the host, largest cell has 16, short by 16"
    explained = run("explain one-cell --fleet fleet.json").stdout
    assert "fits on 0 of 2 hosts" in explained
    assert sentence in explained
    assert "cn1 cell 1: 16 GiB free of the 32 GiB needed, short by 16 GiB" in explained
    assert sentence in run("stranded one-cell --fleet fleet.json").stdout
    assert sentence in run("candidates --fleet fleet.json resources=MEMORY_MB:32768").stdout
    counted = json.loads(run("headroom --fleet fleet.json --json").stdout)["flavors"]
    assert [(row["fits"], row["by_totals"]) for row in counted] == [(0, 1), (1, 1)]
    assert "did you mean 'one-cell'" in run("explain onecell --fleet fleet.json", status=2).stderr


def test_a_terminal_gets_long_reasons_wrapped_between_words(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    commands = {"stranded one-cell": 0, "plan 99 one-cell": 1}
    piped = [run(f"{c} --fleet fleet.json", status=s).stdout for c, s in commands.items()]
    monkeypatch.setattr(output, "is_terminal", lambda _: True)
    monkeypatch.setenv("TERM", "dumb")
    table, plan = (run(f"{c} --fleet fleet.json", status=s).stdout for c, s in commands.items())
    # The first line has the time.
    for whole, wrapped in zip(piped, (table, plan), strict=True):
        assert wrapped.partition("\n")[2].split() == whole.partition("\n")[2].split()
        assert wrapped.count("\n") > whole.count("\n")
    heading, _, more = table.splitlines()[1:4]
    assert len(more) - len(more.lstrip()) == heading.index("WHY")
    assert max(map(len, (table + plan[plan.index("no-fit: ") :]).splitlines())) <= 60


def test_drain_and_consumers(run):
    drained = json.loads(run("drain cn1 --fleet fleet.json --json", status=1).stdout)
    assert (drained["verdict"], len(drained["moves"])) == ("no-fit", 2)
    assert "Nothing is on [/flat]" in run("drain [/flat] --fleet fleet.json").stdout
    listed = run("consumers --on cn1_numa1 --fleet fleet.json").stdout.splitlines()
    assert [line.split()[1] for line in listed] == ["CONSUMER", "web"]
    assert "cn1 cell 0" in run("consumers db --fleet fleet.json").stdout


def test_a_provider_over_capacity_is_shown_and_its_usage_may_only_fall(run, loaded):
    assert "No inconsistent allocations found." in run("audit").stdout
    run("allocation set db --allocation rp=cn1_numa0,VCPU=10 --yes")
    run("provider set cn1_numa0 --resource VCPU:allocation_ratio=2 --yes")
    run("allocation set db --allocation rp=cn1_numa0,VCPU=13 --yes")
    lowered = run("provider set cn1_numa0 --resource VCPU:allocation_ratio=1 --yes")
    assert "will be over capacity" in lowered.stderr
    assert "■■■■■■■■■■ 130%" in run("show").stdout
    assert "(130%)" in run("audit", status=1).stdout
    run("allocation set db --allocation rp=cn1_numa0,VCPU=14 --yes", status=2)
    run("allocation set db --allocation rp=cn1_numa0,VCPU=12 --yes")
    run("allocation unset db --yes")
    assert "No inconsistent allocations found." in run("audit").stdout


def test_a_provider_is_created_changed_and_deleted(run, loaded):
    create = "provider create gpu --parent cn1 --resource PGPU=2 --trait CUSTOM_FAST"
    assert "--yes" in run(create, status=2).stderr
    assert "+ PGPU: total 2" in run(create, "--yes").stdout
    run("provider set gpu --parent cn1_numa0 --remove-trait CUSTOM_FAST --generation 2 --yes")
    shown = json.loads(run("provider show gpu --json").stdout)
    assert (shown["parent"], shown["root"], shown["traits"]) == ("cn1_numa0", "cn1", [])
    assert "loop" in run("provider set cn1 --parent gpu --yes", status=2).stderr
    assert "CLASS=TOTAL" in run("provider set gpu --resource PGPU:2 --yes", status=2).stderr
    run("provider delete gpu --yes")
    run("provider show gpu", status=2)


@pytest.mark.parametrize("source", ["cn.xml", "--root machine --name cn"])
def test_discover(run, tmp_path, source):
    (tmp_path / "cn.xml").write_text(CAPABILITIES, encoding="utf-16")
    for name, text in SYSFS.items():
        file = tmp_path / "machine/sys/devices/system" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n")
    (found,) = yaml.safe_load(run(f"discover {source} --dedicated 3 --disk 9").stdout)["providers"]
    assert (found["traits"], found["inventories"]) == (["HW_CPU_HYPERTHREADING"], {"DISK_GB": 9})
    assert {cell["name"]: cell["inventories"] for cell in found["children"]} == {
        "cn_numa0": {"VCPU": 2, "MEMORY_MB": 16384},
        "cn_numa2": {"VCPU": 1, "PCPU": 1, "MEMORY_MB": 8192},
    }
    cell = {"shared": "1", "dedicated": "3", "threads": 2, "memory": 8192}
    assert found["children"][1]["cell"] == cell
    pinned = {"vcpus": 1, "ram": 512, "extra_specs": {"hw:cpu_policy": "dedicated"}}
    (tmp_path / "found.json").write_text(
        json.dumps({"providers": [found], "flavors": {"p": pinned}})
    )
    claim = json.loads(run("explain p --fleet found.json --json").stdout)["claim"]
    assert claim == {"host": "cn", "cells": [{"cell": 2, "memory": 512, "pinned": "3"}]}


def test_questions_take_an_image_and_ports_and_say_what_is_unknown(run, tmp_path):
    more = {
        "images": {"split": {"properties": {"hw_numa_nodes": 2}}},
        "networks": {"core": {"physical_network": "core"}},
    }
    (tmp_path / "fleet.json").write_text(json.dumps(FLEET | more))
    asked = "two-cells --fleet fleet.json --port core:direct"
    (row,) = json.loads(run(f"headroom {asked} --json").stdout)["flavors"]
    assert (row["verdict"], row["fits"], row["at_most"]) == ("unknown", 0, 1)
    assert "unknown (at most 1)" in run(f"headroom {asked}").stdout
    assert "PCI devices are not known" in run(f"explain {asked}").stdout
    assert "unknown whether two-cells fits" in run(f"stranded {asked}").stdout
    assert "did you mean 'direct'" in run(f"explain {asked}x", status=2).stderr
    clash = run("headroom one-cell --fleet fleet.json --image split", status=2).stderr
    assert "one-cell with the image split" in clash


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n<capabilities>\n<host></capabilities>", "cn.xml:3: not XML"),
        ("<domain/>", "is this the output of virsh capabilities"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "DOCTYPE"),
        (CAPABILITIES.replace("8388608", "lots"), "cell 2"),
    ],
)
def test_discover_names_what_it_cannot_read(run, tmp_path, text, message):
    (tmp_path / "cn.xml").write_text(text)
    assert message in run("discover cn.xml", status=2).stderr
