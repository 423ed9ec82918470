"""A plan that the first release stored still loads whole, and applies."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from stackview.engine.store import saved_plans

pytestmark = pytest.mark.sqlite
RELEASED_STATE = Path(__file__).parents[1] / "store" / "stored" / "0001.sql"


@pytest.fixture
def released(bench):
    """Load the released state into the bench, and return its one plan as it was stored."""
    bench.engine.home.mkdir()
    with closing(sqlite3.connect(bench.engine.home / "state.db")) as connection:
        connection.executescript(RELEASED_STATE.read_text())
        [(contents,)] = connection.execute("SELECT contents FROM plans")
    return json.loads(contents)


def test_the_inputs_are_stored_again_under_the_same_keys(bench, released):
    store = bench.engine._wiring.store
    plan = saved_plans.read_from_store(store, released["id"])
    before = released["_basis"]
    assert plan.inputs.starting_records == before["chosen"] != {}
    assert plan.inputs.deletable_records == set(before["doomed"]) != set()
    assert plan.inputs.placements.keys() == before["spots"].keys() == {"web"}

    saved_plans.put_in_store(store, replace(plan, id="copy"))
    after = json.loads(store.plan("copy"))["_basis"]
    del before["definition"]  # It has gained fields since.
    before["spots"]["web"]["claim"] = None
    assert {key: after[key] for key in before} == before
    assert after.keys() >= {"lost", "spared"}


def test_the_plan_applies(bench, released):
    plan = saved_plans.read_from_store(bench.engine._wiring.store, released["id"])
    before = bench.ids("shop")
    assert bench.complete(plan).status == "UPDATE_COMPLETE"
    after = bench.ids("shop")
    assert {path for path in after if after[path] != before.get(path)} == {"web", "disks/1"}
    assert ("server", before["web"]) not in bench.objects("server")
