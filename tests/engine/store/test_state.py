"""The state on disk: its tables, and what is refused."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from bench import hot, linked, probe
from sqlalchemy import create_engine

from stackview.engine import StackviewError
from stackview.engine.store import schema


def layout(path):
    """Every table's and index's definition, whatever the order of its clauses."""
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute(
            "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'"
        )
        made = {name: sorted((sql or "").replace(",", "").split()) for name, sql in rows}
        return made, connection.execute("SELECT * FROM alembic_version").fetchall()


@pytest.mark.sqlite
def test_the_migrations_make_the_tables_that_a_new_state_has(bench, tmp_path):
    bench.engine.stacks()
    engine = create_engine(f"sqlite:///{tmp_path / 'migrated.db'}")
    with engine.begin() as connection:
        schema.migrate(connection)
    engine.dispose()
    assert layout(tmp_path / "migrated.db") == layout(bench.engine.home / "state.db")


def test_a_stack_outlasts_the_engine(bench):
    before = bench.apply(linked())
    with bench.reopened() as later:
        assert later.show("s") == before


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("damage", "says"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer stackview"),
        ("DROP TABLE alembic_version", "not a stackview state"),
        (None, "not a database"),
    ],
)
def test_a_state_that_cannot_be_used_is_left_untouched(bench, damage, says):
    bench.apply(hot({"a": probe()}))
    bench.engine.close()
    path = bench.engine.home / "state.db"
    if damage:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(damage)
    else:
        path.write_bytes(b"something else entirely" * 100)
    stored = path.read_bytes()
    with bench.reopened() as later, pytest.raises(StackviewError, match=says):
        later.stacks()
    assert path.read_bytes() == stored


def test_several_engines_may_make_the_state_at_once(bench):
    def first_use(_):
        with bench.reopened() as engine:
            return len(engine.cloud_objects())

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(first_use, range(6)))) == 1


def test_a_watcher_is_given_only_what_has_changed(bench):
    before = bench.apply(hot({"a": probe(), "b": probe(), "c": probe()}))
    pulse = bench.engine.pulse()
    assert bench.engine.pulse() == pulse
    after = bench.apply(hot({"a": probe(), "b": probe(value="new")}))
    assert bench.engine.pulse() != pulse
    assert list(after.resources) == ["a", "b"]
    assert after.resources["a"] is before.resources["a"]
    assert after.resources["b"].status == "UPDATE_COMPLETE"
