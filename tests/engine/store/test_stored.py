"""States that releases wrote must open whole, and stay usable. `stored/make.py` stores one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from state_support import CANARY, read_whole_state

from stackview.engine import Inputs
from stackview.engine.store import saved_plans, schema

pytestmark = pytest.mark.sqlite
DUMPS = sorted((Path(__file__).parent / "stored").glob("*.sql"))


def test_one_is_kept_for_the_latest_migration():
    assert DUMPS[-1].stem == schema.HEAD


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def old_state(request, bench):
    bench.engine.home.mkdir()
    with closing(sqlite3.connect(bench.engine.home / "state.db")) as connection:
        connection.executescript(request.param.read_text())
        [(bench.plan_id,)] = connection.execute("SELECT id FROM plans")
    return bench


def test_it_opens_whole(old_state):
    engine = old_state.engine
    assert {stack.name: stack.status for stack in engine.stacks(deleted=True)} == {
        "broken": "CREATE_FAILED",
        "cut": "CREATE_FAILED",
        "gone": "DELETE_COMPLETE",
        "jobs": "RUN_COMPLETE",
        "shop": "CREATE_COMPLETE",
    }
    assert engine.show("cut").interrupted
    assert engine.show("broken").failure.resource == "bad"
    assert engine.show("shop").outputs["echo"] == "******"
    assert engine.show("shop", reveal=True).outputs["echo"] == CANARY
    assert engine.show("shop").resources["disks/0"].protected
    assert CANARY in repr(engine.describe("jobs", "say", reveal=True).attributes)
    assert [revision.action for revision in engine.history("gone")] == ["create", "delete"]
    held = read_whole_state(engine)["allocations"]
    assert held.keys() >= {"foreign", old_state.ids("shop")["web"]}
    assert saved_plans.read_from_store(engine._wiring.store, old_state.plan_id).stack == "shop"


def test_it_can_be_updated_and_deleted(old_state):
    engine, before = old_state.engine, old_state.ids("shop")
    assert {c.action for c in engine.preview("shop", Inputs(existing=True)).changes} == {"keep"}
    old_state.complete(engine.preview("shop", Inputs(parameters={"count": 3}, existing=True)))
    assert old_state.ids("shop").items() > before.items()
    engine.unprotect("shop", "disks")
    for stack in engine.stacks():
        old_state.delete(stack.name)
    assert not old_state.objects("server", "volume", "port")
    assert read_whole_state(engine)["allocations"].keys() == {"foreign"}


def test_an_interruption_that_the_first_release_recorded_is_still_one(bench):
    bench.engine.home.mkdir()
    with closing(sqlite3.connect(bench.engine.home / "state.db")) as connection:
        connection.executescript(DUMPS[0].read_text())
        reason = "interrupted: the process that ran it has gone"
        connection.execute("UPDATE stacks SET reason = ? WHERE name = 'broken'", [reason])
        connection.commit()
    assert {stack.name for stack in bench.engine.stacks() if stack.interrupted} == {"broken", "cut"}
