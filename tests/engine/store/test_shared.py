"""A state on a real PostgreSQL: its secrets, its watchers, and what it refuses."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from bench import Bench, actions, eventually, hot, linked, probe, resource, server
from postgres_support import KEY, FaultyProxy, dump, query
from sqlalchemy import BigInteger, MetaData, create_engine, inspect
from state_support import (
    CANARY,
    FIRST_RELEASE,
    populate,
    read_whole_state,
    running_command,
    slow_resource,
    start_command,
    template_with_secrets,
)

from stackview.engine import Engine, Refused, StackviewError
from stackview.engine.store import schema
from stackview.engine.store.cipher import new_key

pytestmark = pytest.mark.peer


@pytest.fixture
def team(tmp_path, shared_state):
    with Bench(tmp_path, shared_state) as made:
        yield made


def rows(url):
    """Return a dump of the database, without the lines that differ each time."""
    return [line for line in dump(url).splitlines() if not line.startswith("\\")]


def test_no_table_holds_a_secret_and_a_copy_there_and_back_is_whole(bench, postgres, monkeypatch):
    populate(bench)
    before = read_whole_state(bench.engine)
    token = bench.engine.show("shop", reveal=True).outputs["token"]
    monkeypatch.setenv("STACKVIEW_KEY", KEY)
    with postgres.database() as url, Bench(bench.folder, url) as team:
        team.engine.cloud_objects()
        assert bench.engine.state.copy(url).interrupted == ["cut"]
        assert read_whole_state(team.engine) == before
        stored = dump(url)
        assert "sealed:" in stored
        assert CANARY not in stored
        assert token not in stored
        with pytest.raises(Refused, match="not empty"):
            bench.engine.state.copy(url)
        team.engine.state.copy(str(bench.folder / "back"))
        team.complete(team.engine.load_plan(bench.folder / "shop.plan"))
        assert team.engine.events()[: len(before["events"])] == before["events"]
    monkeypatch.delenv("STACKVIEW_KEY")
    with Bench(bench.folder, str(bench.folder / "back")) as back:
        assert read_whole_state(back.engine) == before
        back.complete(back.engine.load_plan(bench.folder / "shop.plan"))


def test_nothing_that_operations_write_holds_a_secret(team, shared_state):
    populate(team)
    operation = team.engine.apply(team.preview(hot({"w": resource("Heat::WaitConditionHandle")})))
    assert operation.wait(60)
    team.engine.signal("s", "w", {"data": CANARY, "status": "SUCCESS"})
    stored = dump(shared_state)
    assert team.engine.show("shop", reveal=True).outputs["token"] not in stored
    assert CANARY not in stored


def test_an_id_that_is_a_secret_is_encrypted_too(team, shared_state):
    given = resource("Neutron::Net", _external_id={"get_param": "id"})
    template = hot({"net": given}, parameters={"id": {"type": "string", "hidden": True}})
    [(_, id), _] = team.objects("network")
    team.apply(template, {"id": id})
    assert id not in repr(query(shared_state, "SELECT * FROM resources"))
    assert actions(team.preview(template, {"id": id})) == {}
    team.engine.state.copy(str(team.folder / "own"))
    with Bench(team.folder, str(team.folder / "own")) as own:
        assert actions(own.preview(template, {"id": id})) == {}


def test_an_id_gives_away_nothing_without_the_key(team, postgres, monkeypatch):
    team.apply(template_with_secrets(team))
    monkeypatch.setenv("STACKVIEW_KEY", new_key())
    with postgres.database() as url, Bench(team.folder, url) as other:
        other.apply(template_with_secrets(team))
        for asked in ("id FROM definitions", "name FROM local_objects WHERE kind = 'server'"):
            assert query(url, f"SELECT {asked}") != query(team.state, f"SELECT {asked}")


def test_without_the_key_one_can_only_watch(team, shared_state, monkeypatch):
    populate(team)
    keyed, stored = team.engine, rows(shared_state)
    monkeypatch.delenv("STACKVIEW_KEY")
    with Bench(team.folder, shared_state) as watcher:
        engine = watcher.engine
        assert engine.stacks() == keyed.stacks()
        assert engine.events() == keyed.events()
        for name in ("shop", "jobs", "broken", "cut"):
            assert engine.show(name) == keyed.show(name)
            assert engine.history(name) == keyed.history(name)
            for path in keyed.show(name).resources:
                full = keyed.describe(name, path)
                masked = dict.fromkeys(full.attributes, "******")
                assert engine.describe(name, path) == replace(full, attributes=masked)
        assert watcher.objects() == team.objects()
        view, full = engine.capacity.view(), keyed.capacity.view()
        assert list(view.report().rows()) == list(full.report().rows())
        assert len(view.consumers_on("cn1")) == len(full.consumers_on("cn1")) > 1
        for refused in (
            lambda: engine.show("shop", reveal=True),
            lambda: engine.describe("shop", "web", reveal=True),
            lambda: engine.template("shop"),
            lambda: watcher.preview(linked(), name="new"),
            lambda: engine.preview_delete("shop"),
            lambda: engine.apply(engine.preview_delete("jobs")),
            lambda: engine.load_plan(team.folder / "shop.plan"),
            lambda: engine.apply(keyed.preview_delete("broken")),
            lambda: engine.protect("shop", "web"),
            lambda: watcher.cloud(),
            lambda: engine.state.copy(str(team.folder / "out")),
        ):
            with pytest.raises(Refused, match=r"needs the key.*STACKVIEW_KEY"):
                refused()
    assert rows(shared_state) == stored


def test_a_first_use_needs_a_key_and_a_later_one_the_same(team, shared_state, monkeypatch):
    monkeypatch.delenv("STACKVIEW_KEY")
    with pytest.raises(Refused, match="state keygen"):
        team.engine.stacks()
    assert "CREATE" not in dump(shared_state)
    for name in ("right", "wrong"):
        team.engine.state.make_key(team.folder / name)
    team.write("config/stackview/config.yaml", {"key_file": str(team.folder / "right")})
    with Bench(team.folder, shared_state) as first:
        first.apply(linked())
    stored = rows(shared_state)
    monkeypatch.setenv("STACKVIEW_KEY_FILE", str(team.folder / "wrong"))
    with Bench(team.folder, shared_state) as other, pytest.raises(Refused, match="wrong is the wr"):
        other.delete()
    assert rows(shared_state) == stored


def test_odd_text_and_large_numbers_are_kept(team):
    odd = "a\0b\uffff0 100% 'x' \\ é"
    team.cloud(
        providers=[{"name": "h", "inventories": {"VCPU": 8, "MEMORY_MB": 9999, "DISK_GB": 99}}],
        quotas={"gigabytes": 2**40},
        faults=[{"call": "create", "kind": "volume", "message": odd}],
    )
    value = resource("Heat::Value", value={"get_param": "p"})
    resources = {"v": value, "web": server(name={"get_param": "p"})}
    template = hot(resources, parameters={"p": {"type": "string"}})
    team.apply(template, {"p": odd + "\udcff"})
    assert team.engine.describe("s", "v").attributes["value"] == odd + "\udcff"
    failed = team.run(team.preview(hot({"disk": resource("Cinder::Volume", size=1)}), name="t"))
    assert odd in failed.failure.reason
    assert odd in team.engine.events("t")[-1].reason
    team.engine.mark_unhealthy("s", "v", "\udcff")
    for name in ("\0", "\udcff", "%"):
        with pytest.raises(Refused, match="no stack"):
            team.engine.show(name)
    query(team.state, "SELECT setval('events_seq_seq', %s)", [2**40])
    team.delete()
    assert team.engine.events(after=2**40)


def test_a_watcher_sees_a_colleague_live_and_asks_nothing_meanwhile(team, shared_state):
    team.apply(hot({"a": probe()}))
    with FaultyProxy(shared_state) as wire, Bench(team.folder, wire.url) as watcher:
        change_token = watcher.engine.change_token

        def is_quiet():
            before = len(wire.sent)
            return len({change_token() for _ in range(100)}) == 1 and len(wire.sent) == before

        eventually(is_quiet)
        seen = change_token()
        team.apply(hot({"a": probe(value="2")}))
        eventually(lambda: change_token() != seen)
        others = "FROM pg_stat_activity WHERE application_name = 'stackview'"
        query(shared_state, f"SELECT pg_terminate_backend(pid, 5000) {others}")
        seen = change_token()
        team.delete()
        eventually(lambda: change_token() != seen)
        eventually(is_quiet)


def test_a_follower_sees_who_did_what_and_that_they_died(team):
    template = team.write("t.yaml", hot({"slow": slow_resource()}))
    words = ("create", "s", "-t", template, "--yes")
    with running_command(*words, LOGNAME="colleague", STACKVIEW_LEASE_SECONDS="3") as owner:
        eventually(team.engine.stacks, 60)
        with running_command("events", "s", "--follow", "--json") as follower:
            assert json.loads(follower.stdout.readline())["status"] == "CREATE_IN_PROGRESS"
            owner.kill()
            assert "interrupted" in follower.stdout.readlines()[-1]
    assert team.engine.history("s")[0].user.startswith("colleague@")


def test_several_may_make_the_state_at_once_beside_other_tables(team, shared_state):
    query(shared_state, "CREATE TABLE public.events (theirs int)")

    def first_use(_):
        with team.reopened() as engine:
            return len(engine.cloud_objects()), engine._wiring.store.identity

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(first_use, range(6)))) == 1
    team.apply(linked())
    assert team.engine.stack_names() == ["s"]
    with Engine(state=f"{shared_state}?options=-csearch_path%3Dstaging") as staging:
        assert staging.stacks() == []
    public = Engine(state=f"{shared_state}?options=-csearch_path%3Dpublic")
    with public, pytest.raises(StackviewError, match="not a stackview state"):
        public.stacks()


def create_first_tables(connection):
    """Create the tables of the state that the first release stored, without its rows."""
    released, found = create_engine("sqlite://"), MetaData()
    with released.connect() as source:
        source.connection.executescript(FIRST_RELEASE.read_text())
        found.reflect(source)
    released.dispose()
    for table in found.tables.values():
        if "seq" in table.c:
            table.c.seq.type = BigInteger()  # SQLite calls it INTEGER.
        for column in table.c:
            column.type = column.type.as_generic()
    found.create_all(connection)
    connection.exec_driver_sql("INSERT INTO alembic_version VALUES ('0001')")


def test_the_migrations_make_the_tables_that_a_new_state_has(team, shared_state):
    team.engine.stacks()
    engine = create_engine(shared_state.replace("postgresql:", "postgresql+psycopg:"))

    def layout(connection, name):
        connection.exec_driver_sql(f"SET search_path = {name}")
        found = inspect(connection)
        asked = (found.get_columns, found.get_indexes, found.get_pk_constraint)
        tables = set(found.get_table_names()) - {"alembic_version"}
        return {
            t: [repr(ask(t)).replace('"', "").replace(f"{name}.", "") for ask in asked]
            for t in tables
        }

    with engine.begin() as connection:
        create_first_tables(connection)
        schema.migrate(connection)
        assert layout(connection, "public") == layout(connection, "stackview")
    engine.dispose()


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer stackview"),
        ("DROP TABLE local_links", "damaged: it lacks the table local_links"),
        ("UPDATE resources SET facts = '{'", "damaged"),
        ("UPDATE stacks SET contents = 'sealed:x {}'", "damaged: a row cannot be decrypted"),
    ],
)
def test_a_state_that_cannot_be_used_is_left_untouched(team, shared_state, damage, says):
    team.apply(hot({"a": probe()}))
    query(shared_state, damage)
    stored = rows(shared_state)
    with Bench(team.folder, shared_state) as later, pytest.raises(StackviewError, match=says):
        later.delete()
    assert rows(shared_state) == stored


def test_a_server_that_refuses_is_named_without_the_password(postgres, shared_state):
    password, port = urlsplit(shared_state).password, urlsplit(shared_state).port
    query(postgres.url, f"DROP ROLE IF EXISTS guest; CREATE ROLE guest LOGIN PASSWORD '{password}'")
    with (
        socket.socket() as closed,
        socket.create_server(("127.0.0.1", 0)) as silent,
        postgres.database(
            "ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0"
        ) as old,
    ):
        closed.bind(("127.0.0.1", 0))
        for url, says in [
            (shared_state.replace(password, f"{password}x"), "authentication failed"),
            (f"{shared_state}x", "does not exist"),
            (shared_state.replace("//postgres:", "//guest:"), "must own the database"),
            (shared_state.replace(f":{port}/", f":{closed.getsockname()[1]}/"), "refused"),
            (shared_state.replace(f":{port}/", f":{silent.getsockname()[1]}/"), "timeout"),
            (old, "needs UTF8"),
        ]:
            process = start_command("list", STACKVIEW_STATE=url)
            said = " ".join("".join(process.communicate(timeout=60)).split())
            assert process.returncode == 2
            assert says in said
            assert "127.0.0.1" in said
            assert password not in said
