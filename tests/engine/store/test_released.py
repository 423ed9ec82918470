"""A state, a backup and saved plans of the first release still open and apply.

`stored/released/make.py` made them with that release.
"""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from bench import actions
from click.testing import CliRunner
from state_support import read_whole_state

from stackview.engine import Inputs
from stackview.tui.cli import main

pytestmark = pytest.mark.sqlite
RELEASED = Path(__file__).parent / "stored" / "released"
SECRET = "released-secret"


def run_command(*words):
    result = CliRunner().invoke(main, [*map(str, words), "--yes"], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def load_state(bench):
    bench.engine.home.mkdir()
    # The manifest runs in the folder in which it was saved.
    dump = (RELEASED / "state.sql").read_text().replace("/tmp/stacks", str(bench.folder))
    with closing(sqlite3.connect(bench.engine.home / "state.db")) as connection:
        connection.executescript(dump)


def restore_backup(bench):
    backup = bench.folder / "backup.db"
    backup.write_bytes(gzip.decompress((RELEASED / "backup.db.gz").read_bytes()))
    run_command("state", "restore", backup)


def plan_for_shop(bench, **parameters):
    for name in ("shop.yaml", "site.yaml"):
        shutil.copy(RELEASED / name, bench.folder)
    inputs = Inputs(bench.folder / "shop.yaml", parameters={"password": SECRET, **parameters})
    return bench.engine.preview("shop", inputs)


@pytest.mark.parametrize("load", [load_state, restore_backup])
def test_the_state_and_the_backup_open_whole_and_plan_nothing(bench, load):
    load(bench)
    whole = read_whole_state(bench.engine)
    assert {stack.name: stack.status for stack in whole["stacks"]} == {
        "jobs": "RUN_COMPLETE",
        "shop": "CREATE_COMPLETE",
    }
    assert len(bench.ids("shop")) == 19
    assert bench.engine.show("shop").outputs == {"echo": "******"}
    assert bench.engine.show("shop", reveal=True).outputs == {"echo": SECRET}
    plan = plan_for_shop(bench)
    assert (actions(plan), plan.parameters, plan.outputs) == ({}, (), ())
    assert bench.run_check("shop").succeeded
    bench.delete("shop")
    assert not [item for item in bench.engine.cloud_objects() if item.owner]
    assert not bench.objects("server", "volume")


def test_a_saved_update_applies(bench):
    load_state(bench)
    before = bench.ids("shop")
    run_command("apply", "--plan", RELEASED / "update.plan")
    changed = {path for path, _ in bench.ids("shop").items() - before.items()}
    assert changed == {"web", "disks/1"}
    assert bench.objects("server") == {("server", bench.ids("shop")["web"])}
    assert actions(plan_for_shop(bench, count=2, script="second")) == {}


def test_a_saved_create_applies(bench):
    load_state(bench)
    assert bench.complete(bench.engine.load_plan(RELEASED / "create.plan")).outputs == {
        "echo": "text"
    }


def test_a_saved_manifest_run_applies(bench):
    load_state(bench)
    stack = bench.complete(bench.engine.load_plan(RELEASED / "run.plan"))
    assert (stack.status, stack.parameters) == ("RUN_COMPLETE", {"word": "second"})
