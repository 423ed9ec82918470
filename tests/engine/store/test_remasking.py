"""Former secrets that the first release left unmasked are masked when the state is opened."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from bench import actions

from stackview.engine import Inputs

pytestmark = pytest.mark.sqlite
# Every secret holds the word `kanary`. In `unhidden`, `hidden` was taken off a parameter, and in
# `renamed` it also got another name. The manifest `jobs` passed its `pwd` to the stack `passed`.
RELEASED = Path(__file__).parent / "stored/unhidden/0001.sql"
STACKS = ("unhidden", "renamed", "passed")


@pytest.fixture
def old(bench):
    bench.engine.home.mkdir()
    with closing(sqlite3.connect(bench.engine.home / "state.db")) as connection:
        connection.executescript(RELEASED.read_text())
    return bench


def shown(engine, name):
    stack = engine.show(name)
    details = [engine.describe(name, path) for path in stack.resources]
    parts = [(d.resource, d.properties, d.attributes) for d in details]
    views = [stack.parameters, stack.outputs, engine.events(name), engine.template(name)]
    return repr([*views, *parts, engine.cloud_objects()])


def test_it_is_masked_at_once_and_no_value_is_lost(old):
    engine = old.engine
    for name in (*STACKS, "jobs"):
        assert "kanary" not in shown(engine, name)
    assert engine.show("unhidden").outputs == {"url": "******", "colour": "blue"}
    assert engine.show("renamed", reveal=True).outputs["url"] == "db://kanary-renamed"
    said = engine.describe("jobs", "say", reveal=True).attributes["output"]["result"]
    assert said == "it is kanary-variable\n"


@pytest.mark.parametrize("name", STACKS)
def test_nothing_is_planned_and_it_stays_masked_after_an_update(old, name):
    assert old.run_check(name).succeeded
    plan = old.engine.preview(name, Inputs(existing=True))
    assert actions(plan) == {} and not plan.parameters
    old.complete(plan)
    assert "kanary" not in shown(old.engine, name)


def test_deleting_them_erases_it(old):
    for name in (*STACKS, "jobs"):
        old.delete(name)
    old.engine.state.backup(old.folder / "backup.db")
    assert b"kanary" not in (old.folder / "backup.db").read_bytes()
