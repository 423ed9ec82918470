"""`capacity drain`, `consolidate` and `resilience`, and the room that a preview lacks."""

import csv
import json
import subprocess
from pathlib import Path

import pytest
from bench import hot, server
from click.testing import CliRunner
from placement_support import TIGHT_CLOUD

from stackview.tui.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STACKVIEW_HOME", str(tmp_path / "home"))
    Path("fleet.json").write_text(json.dumps(TIGHT_CLOUD))

    def run(words, status=0):
        fleet = ["--fleet", "fleet.json"] * words.startswith("capacity")
        result = CliRunner().invoke(main, [*words.split(), *fleet], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


def run_script(name, typed=""):
    """Run a script with a stand-in for the client. Return its status and how many it migrated."""
    client = 'openstack() { [ "$2" != migrate ] || echo migrated; }\n'
    script = client + Path(name).read_text().replace("\narrived ", "\n: ")
    ended = subprocess.run(
        ["sh", "-c", script], input=typed, capture_output=True, text=True, check=False
    )
    return ended.returncode, ended.stdout.count("migrated")


def test_a_drain_of_an_aggregate_moves_a_third_guest_unless_that_is_kept(run):
    drain = run("capacity drain rack-1 --json --csv moves.csv")
    steps = [(m["step"], m["name"], m["target"], m["makes_room"]) for m in drain["moves"]]
    assert sorted(steps) == [(1, "small", "cn3", True), (2, "big", "cn2", False)]
    assert (drain["verdict"], drain["hosts"], drain["optimal"]) == ("fits", ["cn1"], True)
    saved = csv.DictReader(Path("moves.csv").read_text().splitlines())
    assert [row["name"] for row in saved] == ["small", "big"]
    assert "no-fit: 0 of 1 have a place" in run("capacity drain cn1 --keep small", 1)
    assert "Did you mean 'rack-1'".lower() in run("capacity drain rack-l", 2).lower()
    assert "goes with --rolling" in run("capacity drain cn1 --batch-size 2", 2)


def test_a_rolling_script_waits_between_its_batches(run):
    plan = run("capacity drain --rolling --json --script roll.sh")
    assert (plan["verdict"], len(plan["batches"]), plan["optimal"]) == ("fits", 3, True)
    assert "3 hosts in 3 batches" in run("capacity drain --rolling")
    # An enter that was pressed while guests moved must not start the next batch.
    sizes = [len(batch["moves"]) for batch in plan["batches"]]
    assert run_script("roll.sh", "") == run_script("roll.sh", "\n\n") == (1, sizes[0])
    assert run_script("roll.sh", "done 1\ndone 1\n") == (1, sum(sizes[:2]))
    assert run_script("roll.sh", "done 1\n\ndone 2\n") == (0, sum(sizes))


def test_a_script_that_does_not_empty_its_hosts_fails(run):
    run("capacity drain cn1 cn2 --script part.sh", 1)
    assert run_script("part.sh")[0] == 1
    run("capacity drain cn1 --script whole.sh")
    assert run_script("whole.sh") == (0, 2)


def test_consolidate_and_resilience(run):
    found = run("capacity consolidate --json")
    assert (found["verdict"], len(found["empty"]), found["bound"]) == ("after-moves", 1, 1)
    assert "no-fit: no host can be emptied" in run(
        "capacity consolidate --keep small --keep tiny --keep big"
    )
    places = run("capacity resilience --json", 1)["places"]
    stuck = {place["name"]: [guest["name"] for guest in place["stuck"]] for place in places}
    assert stuck == {"cn1": ["big"], "cn2": [], "cn3": [], "rack-1": ["big"]}
    assert "one at a time: 2 of 3 hosts, 0 of 1 aggregate" in run("capacity resilience", 1)
    assert "fits: " in run("capacity resilience cn2")


def test_a_preview_that_does_not_fit_says_how_to_make_room(run):
    run("cloud load fleet.json --yes")
    Path("t.json").write_text(json.dumps(hot({"db": server(flavor="big")})))
    assert "--make-room" in run("preview s -t t.json")
    assert "after-moves" in run("preview s -t t.json --make-room --script room.sh")
    assert "server migrate" in Path("room.sh").read_text()
    room = run("preview s -t t.json --make-room --json")["room"]
    assert (room["verdict"], len(room["moves"])) == ("after-moves", 1)
    Path("t.json").write_text(json.dumps(hot({"db": server(flavor="tiny")})))
    run("preview s -t t.json --make-room --script room.sh --yes")
    assert run_script("room.sh") == (0, 0)
