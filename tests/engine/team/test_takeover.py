"""What a worker does with a queued operation. No Temporal is needed: the test plays its part."""

import asyncio
import json
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

import pytest
from bench import attr, eventually, group, host, hot, probe, resource, server
from click.testing import CliRunner
from faults import OPERATIONS, around_writes, assert_nothing_left, assert_sound, prepare, trial
from infrastructure import copy_state
from manifest_support import Tasks, note, shell, task

from stackview.engine import Busy, Inputs, NoFit, Refused
from stackview.engine.clouds.local.cloud import LocalCloud
from stackview.engine.model.errors import CloudError
from stackview.engine.parts import Parts
from stackview.engine.team.jobs import Job
from stackview.engine.team.takeover import take_over
from stackview.tui.cli import main


class StandIn:
    address = "temporal.invalid:7233"
    run = staticmethod(asyncio.run)

    def __init__(self):
        self.polling, self.started = [], []

    async def workers(self):
        return self.polling

    async def start(self, job):
        self.started.append(job)


@pytest.fixture
def temporal(monkeypatch):
    monkeypatch.setattr(Parts, "temporal", stand_in := StandIn())
    return stand_in


def queue(bench, plan, **options):
    with patch.object(Parts, "temporal_address", StandIn.address):
        return bench.engine.apply(plan, **options)


def start_worker(bench, plan):
    parts = bench.engine._parts
    return take_over(parts, Job.load(parts.store, plan.id), "w1")


def work(bench, plan):
    operation = start_worker(bench, plan)
    assert operation.wait(60)
    return operation


def after_every_write(bench, plan):
    """The state as it would be if the worker were killed after each write."""
    if not (bench.folder / "state" / "state.db").exists():
        pytest.skip("only SQLite's state can be copied")
    copies, numbers = [], count()

    def copy(when):
        if when == "after":
            copies.append(copy_state(bench.folder, bench.folder / f"killed-{next(numbers)}"))

    with around_writes(copy):
        work(bench, plan)
    for folder in copies[:-1]:
        with trial(folder) as stopped:
            yield stopped


@contextmanager
def refusing(name):
    create = LocalCloud.create

    def perhaps(cloud, kind, fields, *rest):
        if fields.get("name") == name:
            raise CloudError("refused")
        return create(cloud, kind, fields, *rest)

    with patch.object(LocalCloud, "create", perhaps):
        yield


def test_a_queued_operation_holds_its_stack_and_says_why(bench, temporal):
    plan = bench.preview(hot({"a": probe()}))
    operation = queue(bench, plan)
    stack = bench.engine.show("s")
    assert temporal.started == [plan.id]
    assert (stack.status, stack.queued, stack.interrupted) == ("CREATE_IN_PROGRESS", True, False)
    assert "no worker is running" in stack.reason
    assert stack.resources["a"].pending == "create"
    assert operation.detached and not operation.wait(0)
    with pytest.raises(Busy):
        bench.engine.preview_delete("s")
    work(bench, plan)
    assert operation.wait(60) and operation.succeeded
    assert [e.status for e in operation.events()][-1] == "CREATE_COMPLETE"
    assert [entry.status for entry in bench.engine.history("s")] == ["CREATE_COMPLETE"]
    assert start_worker(bench, plan) is None


@pytest.mark.parametrize("operation", OPERATIONS)
def test_another_worker_ends_it_wherever_the_first_was_killed(bench, temporal, operation):
    prepare(bench, operation)
    undone, engine = operation in ("rollback", "undo-create"), bench.engine
    if operation == "delete":
        plan = engine.preview_delete("s")
    else:
        plan = engine.preview("s", Inputs(bench.folder / "main.yaml"))
    queue(bench, plan, rollback=undone, concurrency=1)
    operations, tried = len(engine.history("s")), 0
    with refusing("last" if undone else "nothing"):
        for stopped in after_every_write(bench, plan):
            stack = stopped.engine.show("s")
            assert stack.queued and not stack.interrupted
            ended, tried = work(stopped, plan), tried + 1
            expected = "ROLLBACK" if undone else plan.action.upper()
            assert ended.status == f"{expected}_COMPLETE", ended.failure
            assert len(stopped.engine.history("s")) == operations
            assert_nothing_left(stopped) if operation == "delete" else assert_sound(stopped)
    assert tried > 8


def test_a_restart_replaces_each_resource_once(bench, temporal):
    bench.apply(hot({"a": probe(), "b": probe(value=attr("a", "output")), "c": probe()}))
    before, plan = bench.ids(), bench.engine.preview_restart("s", "a")
    queue(bench, plan, concurrency=1)
    for stopped in after_every_write(bench, plan):
        assert work(stopped, plan).succeeded
        assert {path for path, id in stopped.ids().items() if id != before[path]} == {"a", "b"}
        done = [
            e.resource
            for e in stopped.engine.events("s", operation=2)
            if e.status == "CREATE_COMPLETE"
        ]
        assert sorted(done) == ["a", "b"]


def test_a_group_is_rolled_back_to_its_old_size_by_the_second_worker(bench, temporal):
    def template(size, **more):
        return hot({"g": group(size, probe()), "z": probe(_depends_on="g", **more)})

    bench.apply(template(1))
    plan = bench.preview(template(3, fail=True, update_replace=True))
    queue(bench, plan, rollback=True, concurrency=1)
    for stopped in after_every_write(bench, plan):
        assert work(stopped, plan).status == "ROLLBACK_COMPLETE"
        assert sorted(stopped.ids()) == ["g", "g/0", "z"]
        assert not stopped.engine.preview("s", Inputs(existing=True)).changes_something


def test_a_worker_never_goes_beyond_the_plan(bench, temporal):
    bench.apply(hot({"vm": server(), "disk": resource("Cinder::Volume", size=1)}))
    cloud, ids = bench.behind_its_back, bench.ids()
    cloud.update("volume", ids["disk"], {"name": "drifted"})
    plan = bench.engine.preview("s", Inputs(existing=True), refresh=True)
    queue(bench, plan)
    cloud.delete("server", ids["vm"])
    assert "vm: this step needs to replace it" in work(bench, plan).failure.reason
    assert bench.ids() == ids


def test_drift_is_repaired_by_a_worker(bench, temporal):
    bench.apply(hot({"disk": resource("Cinder::Volume", size=1, name="data")}))
    bench.behind_its_back.update("volume", bench.ids()["disk"], {"name": "drifted"})
    plan = bench.engine.preview("s", Inputs(existing=True), refresh=True)
    queue(bench, plan)
    assert work(bench, plan).succeeded
    assert bench.behind_its_back.read("volume", bench.ids()["disk"])["name"] == "data"


def test_the_fit_is_judged_again_after_the_wait(bench, temporal):
    bench.cloud(providers=[host("cn", {"VCPU": 1, "MEMORY_MB": 2048})])
    plan, late = (bench.preview(hot({"vm": server()}), name=name) for name in ("s", "late"))
    queue(bench, plan)
    bench.apply(hot({"vm": server()}), name="quick")
    assert "it does not fit" in work(bench, plan).failure.reason
    assert len(bench.objects("server")) == 1
    with pytest.raises(NoFit):
        queue(bench, late)


def test_suspend_and_resume_go_through_a_worker(bench, temporal):
    bench.apply(hot({"vm": server()}))
    for action in ("suspend", "resume"):
        plan = getattr(bench.engine, f"preview_{action}")("s")
        queue(bench, plan)
        assert work(bench, plan).status == f"{action.upper()}_COMPLETE"


@pytest.mark.parametrize(
    ("rollback", "status"), [(False, "UPDATE_FAILED"), (True, "ROLLBACK_COMPLETE")]
)
def test_what_is_queued_can_be_cancelled_with_no_worker(bench, temporal, rollback, status):
    bench.apply(hot({"a": probe()}))
    plan = bench.preview(hot({"a": probe(), "vm": server()}))
    operation = queue(bench, plan)
    operation.cancel(rollback)
    assert operation.wait(60) and operation.status == status
    assert operation.failure.reason.startswith("cancelled by")
    assert bench.objects("server") == set()
    assert ("vm" in bench.engine.template("s")) != rollback
    assert start_worker(bench, plan) is None


def test_a_cancel_reaches_the_worker(bench, temporal):
    plan = bench.preview(hot({"a": probe(wait_secs=600)}))
    operation = queue(bench, plan)
    start_worker(bench, plan)
    eventually(lambda: bench.engine.show("s").resources["a"].status == "CREATE_IN_PROGRESS")
    assert not bench.engine.show("s").queued
    bench.engine.cancel("s")
    assert operation.wait(60) and operation.status == "CREATE_FAILED"


def test_a_task_is_never_run_twice_unasked(bench, temporal, monkeypatch):
    monkeypatch.chdir(bench.folder)
    tasks = Tasks(bench)
    plan = tasks.preview(note("one"), note("two"), note("three"))
    queue(bench, plan)
    endings = set()
    for stopped in after_every_write(bench, plan):
        (bench.folder / "out.txt").write_text("")
        statuses = [item.status for item in stopped.engine.show("m").resources.values()]
        ended = work(stopped, plan)
        endings.add(ended.status)
        if "RUN_IN_PROGRESS" in statuses:
            assert "`retry` runs it again" in ended.failure.reason
            assert tasks.out == ""
        else:
            assert tasks.out.split() == ["one", "two", "three"][statuses.count("RUN_COMPLETE") :]
    assert endings == {"RUN_COMPLETE", "RUN_FAILED"}


@pytest.mark.parametrize(
    ("one", "local"),
    [
        (shell("true"), True),
        (task("csv", {"file": "a.csv"}), True),
        (task("print", {"data": 1, "path": "a"}), True),
        ({"uses": "@modules/${{ var.module }}"}, True),
        ({"sub_tasks": [task("date"), shell("true")]}, True),
        (shell("true", **{"if": False}), False),
        (task("print", {"data": 1}), False),
        (task("date"), False),
        ({"uses": "https://api.invalid/${{ var.module }}"}, False),
    ],
)
def test_local_tasks_need_a_worker_that_allows_them(bench, temporal, one, local):
    plan = Tasks(bench).preview(one, var={"module": "date"})
    temporal.polling = ["w1"]
    if local:
        with pytest.raises(Refused, match="--allow-local-tasks"):
            queue(bench, plan)
        assert bench.engine.stacks() == []
        temporal.polling.append("w2 +local-tasks")
    queue(bench, plan)
    assert "waits for a worker that is free" in bench.engine.show("m").reason


def test_detach_returns_with_the_operation_queued(bench, temporal):
    words = [
        "create",
        "s",
        "-t",
        str(bench.write("s.yaml", hot({"a": probe()}))),
        "--yes",
        "--detach",
    ]
    refused = CliRunner().invoke(main, words)
    assert refused.exit_code == 2 and "--detach needs --temporal" in refused.stderr
    done = CliRunner().invoke(main, [*words, "--json", "--temporal", "localhost:1"])
    assert done.exit_code == 0
    assert json.loads(done.stdout)["reason"].startswith("queued: no worker")
    assert json.loads(CliRunner().invoke(main, ["list", "--json"]).stdout)[0]["queued"] is True
    assert "queued: no worker" in CliRunner().invoke(main, ["show", "s"]).stdout
