"""The state on disk: its tables, its address and its watchers."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from bench import hot, linked, probe, server
from sqlalchemy import create_engine
from state_support import FIRST_RELEASE

from stackview.engine import Engine, Refused
from stackview.engine.store import schema


def layout(path):
    """Return the definition of every table and index, whatever the order of its clauses."""
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute(
            "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'"
        )
        made = {name: sorted((sql or "").replace(",", "").split()) for name, sql in rows}
        return made, connection.execute("SELECT * FROM alembic_version").fetchall()


@pytest.mark.sqlite
def test_the_migrations_make_the_tables_that_a_new_state_has(bench, tmp_path):
    bench.engine.stacks()
    with closing(sqlite3.connect(tmp_path / "migrated.db")) as connection:
        connection.executescript(FIRST_RELEASE.read_text())
    engine = create_engine(f"sqlite:///{tmp_path / 'migrated.db'}")
    with engine.begin() as connection:
        schema.migrate(connection)
    engine.dispose()
    assert layout(tmp_path / "migrated.db") == layout(bench.engine.home / "state.db")


def test_a_stack_outlasts_the_engine(bench):
    before = bench.apply(linked())
    with bench.reopened() as later:
        assert later.show("s") == before


def test_several_engines_may_make_the_state_at_once(bench):
    def first_use(_):
        with bench.reopened() as engine:
            return len(engine.cloud_objects())

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(first_use, range(6)))) == 1


def test_a_watcher_is_given_only_what_has_changed(bench):
    before = bench.apply(hot({"a": probe(), "b": probe(), "c": probe()}))
    token = bench.engine.change_token()
    assert bench.engine.change_token() == token
    after = bench.apply(hot({"a": probe(), "b": probe(value="new")}))
    assert bench.engine.change_token() != token
    assert list(after.resources) == ["a", "b"]
    assert after.resources["a"] is before.resources["a"]
    assert after.resources["b"].status == "UPDATE_COMPLETE"


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:hunter@2@127.0.0.1:1/db",
        "postgresql://me:hunter/2@127.0.0.1:1/db",
        "postgresql://me:hunter%zz@127.0.0.1:1/db",
        "postgresql://me:hunter2@127.0.0.1:1/db?colour=red",
        "postgresql://me:hunter2",
        "postgresql+psycopg://me:hunter2@127.0.0.1:1/db",
        "me:hunter2@127.0.0.1:1/db",
        "host=127.0.0.1 port=1 password=hunter2",
    ],
)
def test_a_bad_address_is_refused_without_being_shown(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Engine(state=address) as engine, pytest.raises(Refused, match="postgresql://") as refusal:
        engine.stacks()
    assert "hunter" not in str(refusal.value)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.sqlite
def test_without_psycopg_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with Engine(state="postgres://127.0.0.1:1/db") as engine, pytest.raises(Refused, match="team"):
        engine.stacks()


@pytest.mark.sqlite
def test_asking_for_names_makes_no_state(bench):
    assert bench.engine.stack_names() == []
    assert not bench.engine.home.exists()
    bench.apply(hot({"a": probe()}))
    assert bench.engine.stack_names() == ["s"]


def test_bytes_that_are_not_text_are_stored_and_looked_up(bench):
    template = hot(
        {"web": server(name={"get_param": "name"})}, parameters={"name": {"type": "string"}}
    )
    bench.apply(template, {"name": "caf\udce9"})
    bench.engine.mark_unhealthy("s", "web", "caf\udce9")
    assert "caf?" in repr(bench.engine.events("s"))
    with pytest.raises(Refused, match="no stack"):
        bench.engine.show("caf\udce9")


def test_every_table_is_looked_for_at_the_start():
    names = {table.name for table in schema.all_tables()}
    assert names == schema.TABLE_NAMES
