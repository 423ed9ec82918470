"""Backing up, restoring and copying a state that is in use, on both databases."""

import stat
from pathlib import Path

import pytest
from bench import Bench, eventually, hot, linked, probe
from postgres_support import KEY
from state_support import CANARY, read_whole_state, slow_resource, status_of, template_with_secrets

from stackview.engine import Busy, Engine, Refused, StackviewError

pytestmark = pytest.mark.sqlite
PEER = pytest.param("postgres", marks=pytest.mark.peer)


@pytest.fixture(params=["sqlite", PEER])
def any_database(request, tmp_path):
    state = request.getfixturevalue("shared_state") if request.param == "postgres" else None
    with Bench(tmp_path, state) as made:
        yield made


def test_a_restore_is_seen_by_those_who_watch_and_can_be_undone(any_database):
    engine, file = any_database.engine, any_database.folder / "backup.db"
    any_database.apply(linked())
    then = read_whole_state(engine)
    assert engine.state.backup(file).stacks == 1
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    any_database.apply(linked("v2"))
    any_database.apply(hot({"a": probe()}), name="later")
    now, token = read_whole_state(engine), engine.change_token()
    with any_database.reopened() as other:
        replaced = other.state.restore(file).replaced
    eventually(lambda: engine.change_token() != token)
    assert read_whole_state(engine) == then
    any_database.apply(linked("v3"))
    assert engine.events(after=now["events"][-1].seq)[0].status == "UPDATE_IN_PROGRESS"
    engine.state.restore(Path(replaced))
    assert read_whole_state(engine) == now
    any_database.delete()
    assert not any_database.objects("server", "volume")


def test_a_running_operation_is_backed_up_as_interrupted_and_bars_the_rest(any_database):
    engine, file = any_database.engine, any_database.folder / "backup.db"
    operation = engine.apply(any_database.preview(hot({"slow": slow_resource()})))
    eventually(lambda: status_of(engine, "s", "slow") == "CREATE_IN_PROGRESS")
    assert engine.state.backup(file).interrupted == ["s"]
    with pytest.raises(Busy, match="wait for s"):
        engine.state.restore(file)
    with pytest.raises(Busy, match="wait for s"):
        engine.state.copy(str(any_database.folder / "copy"))
    assert not (any_database.folder / "copy").exists()
    engine.cancel("s")
    assert operation.wait(60)
    assert engine.state.restore(file).interrupted == ["s"]
    assert engine.show("s").interrupted
    any_database.delete()


def test_a_copy_goes_only_where_there_is_nothing(any_database):
    any_database.apply(template_with_secrets(any_database))
    with Bench(any_database.folder / "new") as new, Bench(any_database.folder / "used") as used:
        new.objects()
        any_database.engine.state.copy(str(new.engine.home))
        assert read_whole_state(new.engine) == read_whole_state(any_database.engine)
        used.cloud(images={"debian": {}})
        for taken in (new, used):
            with pytest.raises(Refused, match="not empty"):
                any_database.engine.state.copy(str(taken.engine.home))
    with pytest.raises(Refused, match="no state in"):
        any_database.engine.state.copy(
            str(any_database.folder / "to"), str(any_database.folder / "typo")
        )


def test_a_backup_does_not_take_the_place_of_the_state_or_of_a_folder(bench):
    bench.apply(hot({"a": probe()}))
    home = bench.engine.home
    for file in (home / "state.db", home / "state.db-wal", home, home / "missing" / "backup.db"):
        with pytest.raises(Refused, match=file.name):
            bench.engine.state.backup(file)
    bench.delete()


@pytest.mark.peer
def test_a_shared_states_backup_stays_encrypted(tmp_path, shared_state, monkeypatch):
    with Bench(tmp_path, shared_state) as team:
        team.apply(template_with_secrets(team), {"password": CANARY})
        before = read_whole_state(team.engine)
    monkeypatch.delenv("STACKVIEW_KEY")
    file = tmp_path / "backup.db"
    Engine(state=shared_state).state.backup(file)
    assert CANARY.encode() not in file.read_bytes()
    with Engine(tmp_path / "own") as own:
        with pytest.raises(Refused, match="needs the key"):
            own.state.restore(file)
        monkeypatch.setenv("STACKVIEW_KEY", KEY)
        own.state.restore(file)
        monkeypatch.delenv("STACKVIEW_KEY")
        assert read_whole_state(own) == before


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_key_file_may_be_saved_in_any_way(tmp_path, encoding):
    from stackview.engine.store.cipher import find_key

    (tmp_path / "key").write_bytes(f" {KEY}\r\n".encode(encoding))
    assert find_key(tmp_path / "key").text == KEY.encode()
    (tmp_path / "key").write_bytes(KEY[:-4].encode(encoding))
    with pytest.raises(StackviewError, match=r"key does not hold a Fernet key") as refusal:
        find_key(tmp_path / "key")
    assert KEY[:8] not in str(refusal.value)
