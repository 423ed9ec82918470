"""A state that cannot be trusted is refused with advice, and left as it is."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from bench import Bench, linked

from stackview.engine import StackviewError

pytestmark = pytest.mark.sqlite
PAGE = 4096


def sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return damage


def cut(size):
    return lambda path: path.write_bytes(path.read_bytes()[:size])


def overwrite_a_page(path):
    """Corrupt a SQLite page that an update never reads, and writes to only at its end."""
    with closing(sqlite3.connect(path)) as connection:
        asked = "SELECT rootpage FROM sqlite_master WHERE name = 'ix_messages_lease'"
        (page,) = connection.execute(asked).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)


def replace_with_a_folder(path):
    path.unlink()
    path.mkdir()


DAMAGES = {
    "emptied": cut(0),
    "cut to one byte": cut(1),
    "cut between pages": cut(5 * PAGE),
    "cut within the last page": cut(-100),
    "garbage": lambda path: path.write_bytes(b"not this" * PAGE),
    "a corrupt page": overwrite_a_page,
    "a folder": replace_with_a_folder,
    "a missing table": sql("DROP TABLE local_charges"),
    "a missing column": sql("ALTER TABLE resources DROP COLUMN facts"),
    "a record that is not JSON": sql("UPDATE resources SET contents = '{'"),
    "a record of another shape": sql("UPDATE resources SET facts = '[1]'"),
    "a stack of another shape": sql("UPDATE stacks SET contents = '1'"),
    "bytes for text": sql("UPDATE stacks SET contents = CAST(x'ff' AS TEXT)"),
    "an object that is not JSON": sql("UPDATE local_objects SET fields = ''"),
}
OTHERS = {
    "newer stackview.*upgrade": sql("UPDATE alembic_version SET version_num = '9999'"),
    "not a stackview state": sql("DROP TABLE alembic_version"),
}


@pytest.fixture(scope="module")
def intact_state(tmp_path_factory):
    with Bench(folder := tmp_path_factory.mktemp("intact_state"), str(folder / "state")) as made:
        made.apply(linked())
        made.engine.state.backup(folder / "backup.db")
    return folder


@pytest.fixture
def path(intact_state, bench):
    shutil.copytree(intact_state / "state", bench.engine.home)
    return bench.engine.home / "state.db"


def stored(path):
    return path.read_bytes() if path.is_file() else list(path.iterdir())


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_state_is_refused_and_a_restore_keeps_it(bench, path, intact_state, damage):
    DAMAGES[damage](path)
    before = stored(path)
    for use in (
        lambda: bench.apply(linked("v2")),
        lambda: bench.engine.state.backup(path.parent / "b"),
    ):
        with pytest.raises(StackviewError, match=r"is damaged.*state restore"):
            use()
        bench.engine.close()
        assert stored(path) == before
    assert not (path.parent / "b").exists()
    kept = bench.engine.state.restore(intact_state / "backup.db").replaced
    assert (path.parent / kept).exists()
    with bench.reopened() as later:
        assert later.show("s").status == "CREATE_COMPLETE"


@pytest.mark.parametrize("says", OTHERS)
def test_what_is_not_ours_to_read_is_not_even_restored_over(bench, path, intact_state, says):
    OTHERS[says](path)
    before = stored(path)
    for use in (
        bench.engine.stacks,
        lambda: bench.engine.state.restore(intact_state / "backup.db"),
    ):
        with pytest.raises(StackviewError, match=says):
            use()
    assert stored(path) == before


def test_a_log_that_a_newer_release_left_is_not_moved_into_the_file(bench, path, tmp_path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
        shutil.copytree(path.parent, tmp_path / "killed")
    files = [tmp_path / "killed" / name for name in ("state.db", "state.db-wal")]
    before = list(map(stored, files))
    later = Bench(tmp_path, str(tmp_path / "killed"))
    with later, pytest.raises(StackviewError, match="newer"):
        later.engine.stacks()
    assert list(map(stored, files)) == before


@pytest.mark.parametrize("damage", [*DAMAGES, *OTHERS])
def test_a_bad_backup_changes_nothing(bench, path, intact_state, damage):
    backup = shutil.copy(intact_state / "backup.db", bench.folder / "bad.db")
    (DAMAGES | OTHERS)[damage](backup)
    before = stored(path), sorted(path.parent.iterdir())
    with pytest.raises(StackviewError, match=r"bad\.db"):
        bench.engine.state.restore(backup)
    assert (stored(path), sorted(path.parent.iterdir())) == before
