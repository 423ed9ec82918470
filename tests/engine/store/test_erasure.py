"""Deleting or abandoning a stack erases its secrets from the state. Its history stays masked."""

import os
import re
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from bench import Bench, actions, attr, group, hot, probe, ref, resource, server
from postgres_support import KEY, dump, query
from sqlalchemy import select

from stackview.engine import Diff, Engine, Inputs, ManifestInputs, StalePlan
from stackview.engine.store import codec, schema, sqlite, tables

MASK = "******"
PASSWORD = {"get_param": "password"}
# Written by the first release. Every secret of its deleted stacks holds the word `kanary`.
RELEASED = Path(__file__).parent / "stored/deleted/0001.sql"


def hidden(**more):
    return {"type": "string", "hidden": True, **more}


def simple(resources=None):
    outputs = {"echo": {"value": PASSWORD}, "plain": {"value": "visible"}}
    resources = resources or {"copy": resource("Heat::Value", value=PASSWORD)}
    return hot(resources, parameters={"password": hidden()}, outputs=outputs)


def stored(engine):
    """Return every row, decrypted, and on SQLite every byte of the files as well."""
    store = engine._wiring.store
    with store.database.reading() as connection:
        rows = [row for table in schema.all_tables() for row in connection.execute(select(table))]
    texts = [store.cipher.open(cell) for row in rows for cell in row if isinstance(cell, str)]
    # Read the files in another process: closing one here would drop this process's locks on it.
    with os.popen(f"cat '{engine.home}'/state.db* 2>/dev/null | tr -cd '[:print:]'") as files:
        return "\n".join([*texts, files.read()])


def leaks(engine, *more):
    wanted = "|".join(map(re.escape, ["kanary", *more]))
    return re.findall(f".{{0,60}}(?:{wanted}).{{0,20}}", stored(engine), re.IGNORECASE)


def names(engine, *kinds):
    return sorted(item.name for item in engine.cloud_objects() if item.kind in kinds)


def test_a_delete_erases_the_secrets_of_every_revision_however_they_were_given(bench):
    engine = bench.engine
    nested = {"token": hidden(default="kanary-nested"), "given": hidden()}
    bench.write("inner.yaml", hot(parameters=nested))
    bench.write("key.pem", "kanary-file-content")
    upper = {"yaql": {"expression": "$.data.toUpper()", "data": PASSWORD}}
    template = hot(
        {
            "made": resource("Heat::RandomString"),
            "web": server(name=PASSWORD, user_data=upper, metadata={"a": attr("made", "value")}),
            "site": resource("inner.yaml", given={"get_file": "key.pem"}),
            "handle": resource("Heat::WaitConditionHandle"),
        },
        parameters={
            "password": hidden(default="kanary-default"),
            "pin": {"type": "number", "hidden": True, "default": 90210417},
            "size": {"type": "number", "default": 1},
        },
        outputs={"echo": {"value": upper}},
    )
    bench.apply(template, {"password": "kanary-flag"})
    made = engine.describe("s", "made", reveal=True).attributes["value"]
    given = {"parameters": {"password": "kanary-env"}, "parameter_defaults": {"token": "kanary-2"}}
    bench.write("inner.yaml", hot(parameters=nested, description="edited"))
    bench.write("key.pem", "kanary-other-content")
    bench.apply(template, {"size": "2"}, given)
    file = {"password": bench.write("password.txt", "kanary-file")}
    bench.apply(template, {"size": 2}, parameter_files=file)
    engine.signal("s", "handle", {"data": made, "reason": "kanary-file"})
    saved = bench.folder / "saved.plan"
    engine.save_plan(bench.preview(template, {"password": "kanary-plan"}), saved)

    def past():
        changes = [engine.parameter_changes("s", n, n + 1) for n in (1, 2)]
        changes += [engine.file_changes("s", n, n + 1) for n in (1, 2)]
        texts = [engine.template("s", n) for n in (1, 2, 3)]
        return changes, texts, engine.history("s")[:4], engine.events("s")[:40]

    before = past()
    assert leaks(engine)
    gone = bench.delete()
    assert leaks(engine, made, "90210417") == []
    assert past()[:3] == before[:3] and past()[3][: len(before[3])] == before[3]
    assert before[0][0] == (Diff("password", MASK, MASK), Diff("size", 1, 2))
    shown = engine.show(gone.id, deleted=True, reveal=True)
    assert shown.parameters == {"password": MASK, "pin": MASK, "size": 2}
    assert engine.template("s", reveal=True) == before[1][-1]
    with pytest.raises(StalePlan, match="was deleted"):
        engine.load_plan(saved)


@pytest.mark.parametrize("hide_first", [True, False])
def test_a_value_that_was_hidden_in_any_revision_is_erased_from_all(bench, hide_first):
    for hide in (hide_first, not hide_first):
        declared = {"type": "string", "hidden": hide, "default": "kanary-default"}
        bench.apply(simple() | {"parameters": {"password": declared}})
    bench.delete()
    assert leaks(bench.engine) == []


def test_an_abandon_erases_them_and_its_file_can_be_adopted(bench):
    stack, file = bench.apply(simple(), {"password": "kanary-1"}), bench.folder / "handed.json"
    bench.engine.abandon("s", file)
    assert leaks(bench.engine) == []
    outputs = bench.engine.show(stack.id, deleted=True, reveal=True).outputs
    assert outputs == {"echo": MASK, "plain": "visible"}
    bench.complete(bench.engine.preview_adopt("s", file))
    assert bench.engine.show("s", reveal=True).outputs["echo"] == "kanary-1"


def test_forgetting_the_rest_of_a_failed_delete_erases_them(bench):
    bench.cloud(faults=[{"call": "delete", "kind": "volume"}])
    bench.apply(simple({"disk": resource("Cinder::Volume", size=1)}), {"password": "kanary-1"})
    assert bench.run(bench.engine.preview_delete("s")).failure
    assert bench.engine.show("s", reveal=True).parameters == {"password": "kanary-1"}
    bench.engine.forget("s")
    assert leaks(bench.engine) == []


def test_a_create_that_was_rolled_back_is_erased_with_its_unapplied_plan(bench):
    template, given = simple({"bad": probe(fail=True, value=PASSWORD)}), {"password": "kanary-1"}
    bench.engine.save_plan(bench.preview(template, given), bench.folder / "unapplied.plan")
    assert bench.run(bench.preview(template, given), rollback=True).status == "ROLLBACK_COMPLETE"
    bench.delete()
    assert leaks(bench.engine) == []


def test_a_signal_that_nobody_took_is_erased(bench):
    stack, store = bench.apply(simple(), {"password": "kanary-1"}), bench.engine._wiring.store
    waiting = {"lease": stack.id, "contents": store.cipher.seal(codec.encode({"data": "kanary"}))}
    with store.database.writing(stack.id) as connection:
        connection.execute(tables.messages.insert(), waiting)
    bench.engine.abandon("s", bench.folder / "handed.json")
    assert leaks(bench.engine) == []


def test_a_manifest_is_erased_and_keeps_its_masked_text(bench):
    spec = {"run": "echo ${{ var.password }} ${{ var.token }} ${{ var.api_key }}"}
    tasks = [{"id": "say", "uses": "@modules/shell", "spec": spec}]
    bench.write("more.yaml", {"var": {"secret": "kanary-imported"}})
    written = {"import": ["more.yaml"], "var": {"password": "kanary-1", "colour": "blue"}}
    file = bench.write("jobs.yaml", written | {"tasks": tasks})
    variables = bench.write("variables.yaml", {"var": {"api_key": "kanary-file"}})
    inputs = ManifestInputs(file, {"token": "kanary-flag"}, {"DB_PASSWORD": "kanary"}, [variables])
    bench.complete(bench.engine.preview("jobs", inputs))
    text = bench.engine.template("jobs")
    assert bench.delete("jobs").parameters["colour"] == "blue"
    assert leaks(bench.engine) == []
    assert bench.engine.template("jobs") == text


def test_what_a_manifest_gave_to_a_hidden_parameter_is_erased_from_each_run(bench):
    engine = bench.engine
    spec = {"name": "s", "template": str(bench.write("main.yaml", simple()))}
    for number, word in enumerate(["kanary-literal", "${{ var.word }}"]):
        task = {"uses": "@modules/stack", "spec": spec | {"parameters": {"password": word}}}
        file = bench.write("jobs.yaml", {"tasks": [task]})
        inputs = ManifestInputs(file, {"word": "kanary-word"} if number else {})
        bench.complete(engine.preview("jobs", inputs))
    changes = engine.parameter_changes("jobs", 1, 2)
    for name in ("jobs", "s"):
        bench.delete(name)
    assert leaks(engine) == []
    assert engine.parameter_changes("jobs", 1, 2) == changes == (Diff("var.word", None, MASK),)


def test_the_template_of_a_deleted_stack_still_shows_a_move(bench):
    bench.apply(simple(), {"password": "kanary-1"})
    bench.engine.move("s", "copy", "renamed")
    text = bench.engine.template("s")
    bench.delete()
    assert "renamed:" in text and bench.engine.template("s") == text


def test_a_definition_that_a_live_stack_shares_stays_whole(bench):
    for name in ("one", "two"):
        bench.apply(simple(), {"password": "kanary-1"}, name=name)
    saved = bench.folder / "two.plan"
    bench.engine.save_plan(bench.engine.preview("two", Inputs(existing=True)), saved)
    bench.delete("one")
    assert actions(bench.engine.preview("two", Inputs(existing=True))) == {}
    bench.complete(bench.engine.load_plan(saved))
    assert bench.engine.show("two", reveal=True).outputs["echo"] == "kanary-1"
    bench.delete("two")
    assert leaks(bench.engine) == []


def test_stacks_that_share_a_definition_may_come_and_go_at_once(bench):
    inputs = bench.inputs(simple(), {"password": "kanary-1"})

    def churn(name):
        for _ in range(4):
            bench.complete(bench.engine.preview(name, inputs))
            assert actions(bench.engine.preview(name, Inputs(existing=True))) == {}
            bench.delete(name)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(churn, "abc"))
    assert leaks(bench.engine) == []


@pytest.mark.sqlite
def test_a_large_state_and_one_with_a_slow_reader_are_purged_by_the_close(bench, monkeypatch):
    monkeypatch.setattr(sqlite, "_QUICKLY_REWRITTEN_BYTES", 0)
    monkeypatch.setattr(sqlite, "_PURGE_WAIT_MILLISECONDS", 10)
    bench.apply(simple(), {"password": "kanary-1"})
    with bench.reopened() as watcher:
        with watcher._wiring.database.querying() as query:
            schema.read_setting(query, "identity")
            bench.delete()
        assert leaks(watcher)
        bench.engine.close()
        assert leaks(watcher) == []


def test_what_a_stack_leaves_behind_stays_masked(bench):
    engine, keep = bench.engine, {"_deletion_policy": "Retain"}
    left = {
        "disk": resource("Cinder::Volume", size=1, name=PASSWORD, **keep),
        "saved": resource("Cinder::Volume", size=1, name=PASSWORD, _deletion_policy="Snapshot"),
        "web": server(name=PASSWORD, **keep),
        "forgotten": server(name=PASSWORD),
        "size": resource("Nova::Flavor", flavorid=PASSWORD, ram=512, vcpus=1, **keep),
        "plain": resource("Cinder::Volume", size=1, name="visible", **keep),
        "many": group(1, resource("Swift::Container", name=PASSWORD), **keep),
    }
    bench.apply(simple(left), {"password": "kanary-1"})
    engine.forget("s", "forgotten")
    bench.delete()
    bench.apply(simple({"web": server(name=PASSWORD)}), {"password": "kanary-2"}, name="handed")
    engine.abandon("handed", bench.folder / "handed.json")
    assert names(engine, "server") == [MASK] * 3
    assert names(engine, "volume") == [MASK, "visible"]
    assert "kanary" not in repr([engine.cloud_objects(), engine.capacity.view().consumers])
    assert bench.behind_its_back.lookup("volume", "kanary-1")


def test_another_stack_does_not_show_the_name_of_what_was_left(bench):
    net = bench.apply(hot({"net": resource("Neutron::Net")}), name="base").resources["net"].id
    keep = {"name": PASSWORD, "_deletion_policy": "Retain"}
    left = {"subnet": resource("Neutron::Subnet", network=net, cidr="10.1.0.0/24", **keep)}
    subnet = bench.apply(simple(left), {"password": "kanary-1"}).resources["subnet"].id
    bench.delete()
    borrowed = {"subnet": resource("Neutron::Subnet", _external_id=subnet)}
    borrower = bench.apply(hot(borrowed, outputs={"name": {"value": attr("subnet", "name")}}))
    assert borrower.outputs == {"name": MASK}
    plan = bench.engine.preview_delete("base")
    assert f"subnet '{MASK}'" in plan.fit.reasons[0]
    assert f"subnet '{MASK}'" in bench.run(plan, force=True).failure.reason


def test_another_stack_does_not_show_the_secret_name_of_what_it_borrows(bench):
    owner = bench.apply(
        simple({"n": resource("Neutron::Net", name=PASSWORD)}), {"password": "abcd"}
    )
    borrowed = {"net": resource("Neutron::Net", _external_id=owner.resources["n"].id)}
    template = hot(borrowed, outputs={"name": {"value": attr("net", "name")}})
    assert bench.apply(template, name="borrower").outputs == {"name": MASK}


def test_the_id_of_a_key_pair_cannot_be_worked_out_from_a_guess_at_its_name(bench, tmp_path):
    template, given = simple({"key": resource("Nova::KeyPair", name=PASSWORD)}), {"password": "pw"}
    first = bench.apply(template, given).resources["key"].id
    with Bench(tmp_path / "other") as other:
        assert uuid.UUID(other.apply(template, given).resources["key"].id) != uuid.UUID(first)
    bench.delete()
    assert bench.apply(template, given).resources["key"].id == first


def test_the_keys_of_a_hidden_map_are_masked_where_the_cloud_gives_them_back(bench):
    message = "the key 'kanary-key' is not allowed"
    bench.cloud(faults=[{"call": "create", "kind": "server", "times": 1, "message": message}])
    template = hot(
        {"web": server(metadata={"get_param": "facts"})},
        parameters={"facts": {"type": "json", "hidden": True}},
        outputs={"all": {"value": attr("web", "show")}, "id": {"value": ref("web")}},
    )
    failed = bench.run(bench.preview(template, {"facts": {"kanary-key": 7, "kanary-on": "yes"}}))
    assert f"the key '{MASK}'" in failed.failure.reason
    stack = bench.complete(bench.engine.preview_retry("s"))
    assert stack.outputs["all"]["metadata"] == MASK and stack.outputs["all"]["status"] == "ACTIVE"
    assert "kanary" not in repr([stack.outputs, bench.engine.describe("s", "web").attributes])


def write_released(path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.executescript(RELEASED.read_text())
        return connection.execute("SELECT count(*) FROM events").fetchone()[0]


def assert_erased_and_whole(engine, events):
    # The retained volumes still exist in the local cloud, under their names.
    assert re.findall("kanary-(?!retained|abandoned).{9}", stored(engine)) == []
    for stack in engine.stacks(deleted=True):
        assert "kanary" not in repr(engine.show(stack.id, deleted=True, reveal=True))
    assert names(engine, "volume") == [MASK] * 4
    assert len(engine.events()) == events
    assert [revision.action for revision in engine.history("gone")] == [
        "create",
        "update",
        "delete",
    ]
    assert f'default: "{MASK}"}}  # a comment' in engine.template("gone", 1, reveal=True)
    changes = engine.parameter_changes("gone", 1, 2)
    assert changes == (Diff("password", MASK, MASK), Diff("size", 1, 2))
    assert "colour: blue" in engine.template("jobs")
    assert "living-later-plan" in stored(engine)
    assert "living-default" in engine.template("stays", reveal=True)
    assert actions(engine.preview("stays", Inputs(existing=True))) == {}


@pytest.mark.sqlite
def test_stacks_that_the_first_release_deleted_are_erased_before_a_backup(bench):
    engine = bench.engine
    events = write_released(engine.home / "state.db")
    engine.state.backup(bench.folder / "backup.db")
    assert b"kanary-default" not in (bench.folder / "backup.db").read_bytes()
    assert_erased_and_whole(engine, events)


@pytest.mark.sqlite
def test_they_are_erased_when_its_backup_is_restored(bench):
    events = write_released(bench.folder / "old.db")
    bench.engine.state.restore(bench.folder / "old.db")
    assert_erased_and_whole(bench.engine, events)


@pytest.mark.sqlite
def test_every_file_of_the_state_is_private(bench):
    home, earlier = bench.engine.home, os.umask(0)
    try:
        write_released(home / "state.db")
        backup = bench.write("backup.db", "")
        bench.apply(simple(), {"password": "kanary-1"})
        bench.engine.state.backup(backup)
        bench.engine.state.copy(str(bench.folder / "copy"))
        bench.engine.state.restore(backup)
        modes = {file.name: file.stat().st_mode & 0o777 for file in home.glob("state.db*")}
        bench.engine.close()
        (home / "state.db").write_bytes(b"damaged")
        (home / "state.db").chmod(0o644)
        bench.engine.state.restore(backup)
    finally:
        os.umask(earlier)
    assert modes == dict.fromkeys(["state.db", "state.db-wal", "state.db-shm"], 0o600)
    files = list(bench.folder.rglob("*.db"))
    assert {file.name[:7] for file in files} == {"state.d", "backup.", "replace", "damaged"}
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


@pytest.mark.peer
def test_on_postgres_the_erasing_of_an_old_state_waits_for_the_key(
    tmp_path, shared_state, monkeypatch
):
    events = write_released(tmp_path / "old.db")
    with Engine(state=shared_state) as engine:
        engine.stacks()
    newer = ("secret_objects", "heat_secrets", "local_claims", "local_scheduler", "heat_drift")
    for statement in (
        f"DROP TABLE {', '.join(newer)}",
        "ALTER TABLE local_providers DROP cell, DROP host",
        "ALTER TABLE stacks DROP erased, DROP reason_code",
        "ALTER TABLE plans DROP stack",
        "ALTER TABLE operations DROP message, DROP git_commit, DROP git_dirty",
        "UPDATE alembic_version SET version_num = '0001'",
    ):
        query(shared_state, statement)
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        for table in schema.all_tables():
            if table.name not in ("about", *newer):
                for row in old.execute(f"SELECT * FROM {table.name}"):
                    cells = [None if cell is None else str(cell) for cell in row]
                    marks = ", ".join(["%s"] * len(row))
                    query(shared_state, f"INSERT INTO {table.name} VALUES ({marks})", cells)
    monkeypatch.delenv("STACKVIEW_KEY")
    with Engine(state=shared_state) as watcher:
        assert [stack.name for stack in watcher.stacks()] == ["stays"]
    assert "kanary-default" in dump(shared_state)
    monkeypatch.setenv("STACKVIEW_KEY", KEY)
    with Engine(state=shared_state) as engine:
        assert_erased_and_whole(engine, events)


@pytest.mark.peer
def test_on_postgres_a_secret_flavor_id_is_encrypted_and_stays_masked(tmp_path, shared_state):
    size = resource("Nova::Flavor", flavorid=PASSWORD, ram=512, vcpus=1, _deletion_policy="Retain")
    with Bench(tmp_path, shared_state) as team:
        team.apply(
            simple({"size": size, "web": server(flavor=ref("size"))}), {"password": "kanary"}
        )
        assert "kanary" not in dump(shared_state)
        team.delete()
        assert "kanary" not in dump(shared_state)
        team.engine.state.copy(str(tmp_path / "copy"))
        with Engine(tmp_path / "copy") as copied:
            for engine in (team.engine, copied):
                assert [o.kind for o in engine.cloud_objects() if o.id == MASK] == ["flavor"]
