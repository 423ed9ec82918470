"""A state on a real PostgreSQL, under races, pauses, lost connections and restarts."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import pytest
from bench import Bench, eventually, group, host, hot, linked, probe, resource, server
from postgres_support import FaultyProxy, query
from state_support import running_command, slow_resource, status_of

from stackview.engine import Busy, Refused, StackviewError
from stackview.engine.store import Writer, fence_cloud

pytestmark = pytest.mark.peer


@pytest.fixture
def team(tmp_path, shared_state):
    with Bench(tmp_path, shared_state) as made:
        yield made


def chain(length):
    volumes = {
        f"v{n}": resource("Cinder::Volume", size=1, _depends_on=[f"v{n - 1}"] if n else [])
        for n in range(length)
    }
    return hot(volumes)


def assert_whole(bench, name="s"):
    """Assert that each volume was made once, and that each step is in the journal once."""
    assert {id for _, id in bench.objects("volume")} == set(bench.ids(name).values())
    done = [e.resource for e in bench.engine.events(name) if e.status == "CREATE_COMPLETE"]
    assert len(done) == len(set(done)) == len(bench.ids(name)) + 1


def begin_operation(bench):
    store = bench.engine._wiring.store
    stack = store.stack("s")
    return Writer.begin(store, "check", stack.id, stack.latest.number, lambda _: None)


@pytest.mark.parametrize("taken_over", [False, True])
def test_an_owner_paused_past_its_lease_writes_nothing_more(team, taken_over):
    team.cloud(latency=0.3)
    words = ("create", "s", "-t", team.write("t.yaml", chain(12)), "--yes")
    with running_command(*words, STACKVIEW_LEASE_SECONDS="3") as owner:
        eventually(lambda: status_of(team.engine, "s", "v1") == "CREATE_COMPLETE", 60)
        owner.send_signal(signal.SIGSTOP)
        eventually(lambda: team.engine.show("s").interrupted)
        if taken_over:
            team.complete(team.engine.preview_retry("s"))
        before = team.engine.events(), team.objects(), team.engine.show("s")
        owner.send_signal(signal.SIGCONT)
        said = " ".join("".join(owner.communicate(timeout=60)).split())
    assert owner.returncode == 1
    assert "lost its lease" in said
    assert (team.engine.events(), team.objects(), team.engine.show("s")) == before
    if not taken_over:
        team.complete(team.engine.preview_retry("s"))
    assert {id for _, id in team.objects("volume")} == set(team.ids().values())


def test_the_database_alone_decides_that_a_lease_has_run_out(team, shared_state):
    team.apply(hot({"a": probe()}))
    writer = begin_operation(team)
    cloud = fence_cloud(team.behind_its_back, writer)
    cloud.create("network", {"name": "in time"}, "token")
    query(shared_state, "UPDATE leases SET expires = 1")
    writer.event(None, "LATE")
    for late in (writer.flush, lambda: cloud.create("network", {"name": "late"}, "other")):
        with pytest.raises(StackviewError, match="lost its lease"):
            late()
    eventually(lambda: writer.lease.lost)
    assert query(shared_state, "SELECT expires FROM leases") == [(1,)]
    with pytest.raises(StackviewError, match="lost its lease"):
        cloud.zones()
    assert team.behind_its_back.lookup("network", "late") is None
    assert "LATE" not in [event.status for event in team.engine.events()]


def test_a_lease_is_renewed_for_as_long_as_the_operation_runs(team, shared_state, monkeypatch):
    monkeypatch.setenv("STACKVIEW_LEASE_SECONDS", "3")
    operation = team.engine.apply(team.preview(hot({"slow": slow_resource()})))
    [(first,)] = query(shared_state, "SELECT expires FROM leases")
    eventually(lambda: query(shared_state, "SELECT FROM leases WHERE expires > %s", [first + 4]))
    with Bench(team.folder, shared_state) as colleague:
        with pytest.raises(Busy):
            colleague.delete()
        colleague.engine.cancel("s")
    assert operation.wait(60)
    assert "cancelled" in operation.failure.reason
    assert query(shared_state, "SELECT FROM leases UNION ALL SELECT FROM receipts") == []


def test_a_pause_within_a_transaction_does_not_block_the_team(team, shared_state, monkeypatch):
    team.objects()
    monkeypatch.setenv("STACKVIEW_LEASE_SECONDS", "1")
    with (
        Bench(team.folder, shared_state) as paused,
        pytest.raises(StackviewError),
        paused.behind_its_back.writing() as connection,
    ):
        connection.exec_driver_sql("DELETE FROM local_objects")
        team.apply(linked())
    assert len(team.objects("server", "image")) == 2


def test_an_operation_sits_out_a_restart(team, postgres, monkeypatch):
    monkeypatch.setenv("STACKVIEW_LEASE_SECONDS", "60")
    team.cloud(latency=0.2)
    operation = team.engine.apply(team.preview(chain(15)))
    with Bench(team.folder, team.state) as watcher, ThreadPoolExecutor() as pool:
        followed = pool.submit(lambda: list(watcher.engine.follow("s")))
        for path in ("v1", "v6"):
            eventually(lambda path=path: status_of(team.engine, "s", path) == "CREATE_COMPLETE")
            postgres.restart()
        assert operation.wait(90)
        assert operation.succeeded, operation.failure
        assert followed.result(60) == team.engine.events("s")
    assert_whole(team)


def test_an_outage_longer_than_the_lease_interrupts(team, postgres, monkeypatch):
    monkeypatch.setenv("STACKVIEW_LEASE_SECONDS", "3")
    team.cloud(latency=0.3)
    operation = team.engine.apply(team.preview(chain(10)))
    eventually(lambda: status_of(team.engine, "s", "v1") == "CREATE_COMPLETE")
    postgres.down()
    try:
        assert operation.wait(90)
        with pytest.raises(StackviewError, match="cannot reach"):
            team.engine.stacks()
    finally:
        postgres.up()
    assert re.search("lost its lease|cannot reach the state", operation.failure.reason)
    eventually(lambda: team.engine.show("s").interrupted)
    team.complete(team.engine.preview_retry("s"))
    assert {id for _, id in team.objects("volume")} == set(team.ids().values())


@pytest.mark.parametrize("lost", ["request", "answer"])
def test_a_commit_whose_outcome_is_unknown_happens_once(team, shared_state, lost):
    with FaultyProxy(shared_state) as wire, Bench(team.folder, wire.url) as far:
        plan, commits, losses = far.preview(chain(6)), count(), []
        operation = far.engine.apply(plan)

        def lose(message):
            if message.endswith(b"COMMIT\0") and next(commits) % 3 == 0:
                losses.append(message)
                return lost
            return None

        wire.lose = lose
        assert operation.wait(90)
    assert operation.succeeded, operation.failure
    assert len(losses) > 5
    assert_whole(team)


def test_processes_racing_overcommit_nothing_and_the_journal_skips_nothing(team):
    team.cloud(providers=[host("h", {"VCPU": 5, "MEMORY_MB": 65536})])
    filler = group(15, resource("Cinder::Volume", size=1))
    template = team.write("t.yaml", hot({"web": server(), "filler": filler}))
    names = [f"s{n}" for n in range(6)] + ["same"] * 3
    seen = []
    with ExitStack() as stack:
        racers = [
            stack.enter_context(running_command("create", name, "-t", template, "--yes", "--force"))
            for name in names
        ]

        def all_ended():
            ended = all(racer.poll() is not None for racer in racers)
            seen.extend(team.engine.events(after=seen[-1].seq if seen else 0))
            return ended

        eventually(all_ended, 170)
    assert seen == team.engine.events()
    assert [racer.returncode for racer in racers[-3:]].count(2) == 2
    assert [racer.returncode for racer in racers].count(0) == 5
    held = team.behind_its_back.read_capacity().fleet.allocations.values()
    assert sum(amounts.get("h-0", {}).get("VCPU", 0) for amounts in held) == 5


def test_of_many_who_begin_at_once_one_is_the_writer(team):
    team.objects()

    def attempt(plan):
        try:
            return team.engine.apply(plan)
        except Refused:
            return None

    for value in "ab":
        plans = [team.preview(hot({"a": probe(value=value)})) for _ in range(8)]
        with ThreadPoolExecutor(8) as pool:
            [operation] = filter(None, pool.map(attempt, plans))
        assert operation.wait(60)
    assert len(team.engine.history("s")) == 2
