"""`stackview capacity plan`, and the files that it saves."""

import csv
import json
import os
import signal
import subprocess

import pytest
from advice_support import PINNED, numa_host
from click.testing import CliRunner

from stackview.tui.cli import main
from stackview.tui.cli.capacity_plan import searching

ODD = "=a b'; touch hacked; $(touch hacked) `touch hacked` \""
FLEET = {
    "providers": [numa_host("cn1", 4, 16, gpus=1), numa_host("-cn 2$x", 2, 16, gpus=1)],
    "allocations": {id: {"cn1": {"PCPU": 2, "MEMORY_MB": 1024}} for id in (ODD, "--all")},
    "claims": {
        ODD: {
            "host": "cn1",
            "cells": [{"cell": 0, "memory": 1024, "pinned": "0-1"}],
            "devices": {"gpus": 1},
        },
        "--all": {"host": "cn1", "cells": [{"cell": 1, "memory": 1024, "pinned": "4-5"}]},
    },
    "consumers": {ODD: {"flavor": "small"}, "--all": {"flavor": "small", "name": "two\nlines"}},
    "flavors": {
        "small": {"vcpus": 2, "ram": 1024, "extra_specs": PINNED},
        "large": {"vcpus": 4, "ram": 1024, "extra_specs": PINNED},
    },
    "images": {"paged": {"properties": {"hw_mem_page_size": "1GB"}}},
}
# It notes its arguments, and says that every server is on the host in ON.
OPENSTACK = """#!/bin/sh
printf '%s|' "$@" >> calls; echo >> calls
if [ "$2" = show ]; then printf '%s\\n' "$ON"; fi
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKVIEW_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fleet.json").write_text(json.dumps(FLEET))

    def run(words, *more, status=0):
        arguments = ["capacity", "plan", "--fleet", "fleet.json", *words.split(), *more]
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == status, result.output
        return result

    return run


def test_the_answers_and_their_exit_status(run):
    assert "fits: no migration is needed" in run("2 small").stdout
    assert json.loads(run("1 large --json --keep", ODD).stdout) == {
        "verdict": "after-moves",
        "moves": [{"consumer": "--all", "from": "cn1", "to": "-cn 2$x"}],
        "optimal": True,
        "add_hosts": [],
    }
    shown = run("1 large --keep=--all").stdout
    assert "-cn 2$x cell 0  1 GiB   cold: it has a PCI device" in shown
    assert "after-moves: 1 migration, copying 1 GiB of memory, which is the least possible" in shown
    detailed = json.loads(run("1 large --keep=--all --json --details").stdout)
    assert (detailed["bound"], detailed["servers"][0]["cells"]) == (1, [0])

    answer = json.loads(run("3 large --no-moves --json", status=1).stdout)
    assert (answer["verdict"], answer["moves"]) == ("no-fit", [])
    counts = [(each["like"], each["count"], each["runs_out"]) for each in answer["add_hosts"]]
    assert counts == [("cn1", 2, "PCPU"), ("-cn 2$x", None, "PCPU")]
    assert "1 with migrations" in run("3 large", status=1).stdout
    assert "anti-affinity" in run("3 small --anti-affinity", status=1).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("large", "a count before each flavor"),
        ("large 2", "a count before each flavor"),
        ("0 large", "at least 1"),
        ("10001 large", "10,000 at most"),
        ("1 lrage", "did you mean 'large'"),
        ("1 large --in nva", "did you mean 'nova'"),
        ("1 large --keep nobody", "nothing named 'nobody'"),
        ("1 large --image paged", "Nova refuses the flavor large with the image paged"),
        ("1 large --time-limit nan", "above 0"),
        ("1 large --csv fleet.json --yes", "named twice"),
        ("1 large --csv no/such.csv", "there is no folder"),
    ],
)
def test_bad_input_is_refused(run, words, message):
    assert message in run(words, status=2).stderr


def test_names_stay_text_in_the_saved_files(run, tmp_path):
    run("2 large --csv moves.csv --script moves.sh")
    rows = list(csv.DictReader((tmp_path / "moves.csv").open(newline="")))
    assert {(row["consumer"], row["to"], bool(row["cold"])) for row in rows} == {
        (f"'{ODD}", "'-cn 2$x", True),
        ("'--all", "'-cn 2$x", False),
    }
    assert "--yes" in run("1 large --script moves.sh", status=2).stderr

    (tmp_path / "openstack").write_text(OPENSTACK)
    (tmp_path / "openstack").chmod(0o700)

    def calls_if_servers_end_on(host, status):
        (tmp_path / "calls").write_text("")
        environment = {"PATH": f"{tmp_path}:{os.defpath}", "ON": host}
        done = subprocess.run(["sh", "moves.sh"], env=environment, capture_output=True)
        assert (done.returncode, (tmp_path / "hacked").exists()) == (status, False)
        return (tmp_path / "calls").read_text().splitlines()

    calls = calls_if_servers_end_on("-cn 2$x", 0)
    start = "server|migrate|--os-compute-api-version|2.56|--wait|"
    assert f"{start}--live-migration|--host=-cn 2$x|--|--all|" in calls
    cold = calls.index(f"{start}--host=-cn 2$x|--|{ODD}|")
    assert calls[cold + 1] == f"server|migration|confirm|--|{ODD}|"
    assert sum(call.startswith(start) for call in calls_if_servers_end_on("cn1", 1)) == 1


def test_ctrl_c_cancels_a_search_and_a_second_one_ends_the_command():
    before = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt), searching(60) as control:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            pytest.fail("the first one must only cancel the search")
        signal.raise_signal(signal.SIGINT)
    assert (control.cancelled, signal.getsignal(signal.SIGINT)) == (True, before)
