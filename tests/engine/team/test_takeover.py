"""How a worker runs a queued operation, or takes it over. The tests stand in for Temporal."""

import json
from unittest.mock import patch

import pytest
from bench import attr, eventually, group, host, hot, probe, resource, server
from click.testing import CliRunner
from faults import OPERATIONS, assert_nothing_left, assert_sound, prepare
from manifest_support import ManifestBench, append_line, shell, task
from takeover_support import (
    after_every_write,
    killed_when,
    queue,
    refusing_create,
    run_worker,
    start_worker,
    use_fake_temporal,
)

from stackview.engine import Busy, Inputs, NoFit, Refused
from stackview.engine.running import webhooks
from stackview.tui.cli import main


@pytest.fixture
def temporal(monkeypatch):
    return use_fake_temporal(monkeypatch)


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
    run_worker(bench, plan)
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
    with refusing_create("last" if undone else "nothing"):
        for stopped in after_every_write(bench, plan):
            stack = stopped.engine.show("s")
            assert stack.queued and not stack.interrupted
            ended, tried = run_worker(stopped, plan), tried + 1
            expected = "ROLLBACK" if undone else plan.action.upper()
            assert ended.status == f"{expected}_COMPLETE", ended.failure
            assert len(stopped.engine.history("s")) == operations
            assert_nothing_left(stopped) if operation == "delete" else assert_sound(stopped)
    assert tried > 12


def test_a_restart_replaces_each_resource_once(bench, temporal):
    bench.apply(hot({"a": probe(), "b": probe(value=attr("a", "output")), "c": probe()}))
    before, plan = bench.ids(), bench.engine.preview_restart("s", "a")
    queue(bench, plan, concurrency=1)
    for stopped in after_every_write(bench, plan):
        assert run_worker(stopped, plan).succeeded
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
        assert run_worker(stopped, plan).status == "ROLLBACK_COMPLETE"
        assert sorted(stopped.ids()) == ["g", "g/0", "z"]
        assert not stopped.engine.preview("s", Inputs(existing=True)).changes_something


def test_an_adoption_is_finished_by_the_second_worker(bench, temporal):
    bench.apply(hot({"vm": server(), "g": group(1, resource("Cinder::Volume", size=1))}))
    before, file = bench.ids(), bench.folder / "s.json"
    bench.engine.abandon("s", file)
    plan = bench.engine.preview_adopt("s", file)
    queue(bench, plan, concurrency=1)
    for stopped in after_every_write(bench, plan):
        assert run_worker(stopped, plan).succeeded
        assert stopped.ids() == before and stopped.objects() == bench.objects()


def test_a_deferred_group_loses_no_member_on_any_worker(bench, temporal):
    def template(salt, user_data):
        count = {"yaql": {"expression": "str($.data).len() / 4", "data": attr("n", "value")}}
        letter = resource("Heat::RandomString", length=4, salt=salt)
        return hot({"n": letter, "g": group(count, server(user_data=user_data))})

    bench.apply(template("a", "v1"))
    before, plan = bench.objects("server"), bench.preview(template("b", "v2"))
    assert any(change.deferred for change in plan.changes)
    queue(bench, plan, concurrency=1)
    for stopped in after_every_write(bench, plan):
        assert "the plan did not show" in run_worker(stopped, plan).failure.reason
        assert stopped.objects("server") == before


def hooked(hook):
    return {"resource_registry": {"resources": {"a": {"hooks": hook}}}}


def is_paused(stack):
    return stack.resources["a"].hook


@pytest.mark.parametrize("hook", ["pre-create", "post-create"])
def test_the_second_worker_stops_at_the_hook_where_the_first_stood(bench, temporal, hook):
    plan = bench.preview(hot({"a": probe(), "b": probe(_depends_on="a")}), None, hooked(hook))
    queue(bench, plan)
    with killed_when(bench, plan, is_paused) as stopped:
        with pytest.raises(Refused, match="no worker now"):
            stopped.engine.clear_hook("s", "a")
        operation, engine = start_worker(stopped, plan), stopped.engine

        def pauses():
            return sum(event.reason.startswith("paused") for event in engine.events("s"))

        eventually(lambda: operation.done or pauses() == 2)
        assert engine.show("s").resources["b"].id is None
        engine.clear_hook("s", "a")
        assert operation.wait(60) and operation.succeeded


def test_webhooks_hear_no_event_twice(bench, temporal):
    heard, plan = [], bench.preview(hot({"a": probe()}), None, hooked("pre-create"))
    queue(bench, plan)
    with (
        killed_when(bench, plan, is_paused) as stopped,
        patch.object(webhooks, "deliver", lambda events, *_: heard.extend(events)),
    ):
        stopped.write("config/stackview/config.yaml", {"webhooks": ["http://hooks.invalid/"]})
        second = start_worker(stopped, plan)
        second.cancel()
        assert second.wait(60)
    own = [event for event in heard if event.resource is None]
    assert [event.reason.partition(" by ")[0] for event in own] == ["resumed", "cancelled"]


def test_signals_do_not_keep_a_refused_operation_from_ending(bench, temporal):
    template = hot({"handle": resource("Heat::WaitConditionHandle")})
    bench.apply(template)
    plan = bench.preview(template | {"description": "new"})
    operation = queue(bench, plan)
    for number in range(3):
        bench.engine.signal("s", "handle", {"id": str(number)})
    assert start_worker(bench, plan, "not here").wait(60)
    assert operation.done and operation.failure.reason == "not here"
    bench.apply(template)
    assert sum(event.status == "SIGNAL_COMPLETE" for event in bench.engine.events("s")) == 3


@pytest.mark.parametrize("stored", ["{}", '{"id": "j", "stack_id": "s", "new": 1}', "no"])
def test_a_job_that_cannot_be_read_fails_and_frees_its_stack(bench, temporal, stored):
    plan = bench.preview(hot({"a": probe()}))
    queue(bench, plan)
    bench.engine._wiring.store.save_plan(f"{plan.id}/job", stored)
    assert "another version" in run_worker(bench, plan).failure.reason
    bench.complete(bench.engine.preview_retry("s"))


def test_a_worker_never_goes_beyond_the_plan(bench, temporal):
    bench.apply(hot({"vm": server(), "disk": resource("Cinder::Volume", size=1)}))
    cloud, ids = bench.behind_its_back, bench.ids()
    cloud.update("volume", ids["disk"], {"name": "drifted"})
    plan = bench.engine.preview("s", Inputs(existing=True), refresh=True)
    queue(bench, plan)
    cloud.delete("server", ids["vm"])
    assert "vm: this step needs to replace it" in run_worker(bench, plan).failure.reason
    assert bench.ids() == ids


def test_drift_is_repaired_by_a_worker(bench, temporal):
    bench.apply(hot({"disk": resource("Cinder::Volume", size=1, name="data")}))
    bench.behind_its_back.update("volume", bench.ids()["disk"], {"name": "drifted"})
    plan = bench.engine.preview("s", Inputs(existing=True), refresh=True)
    queue(bench, plan)
    assert run_worker(bench, plan).succeeded
    assert bench.behind_its_back.read("volume", bench.ids()["disk"])["name"] == "data"


def test_the_fit_is_judged_again_after_the_wait(bench, temporal):
    bench.cloud(providers=[host("cn", {"VCPU": 1, "MEMORY_MB": 2048})])
    plan, late = (bench.preview(hot({"vm": server()}), name=name) for name in ("s", "late"))
    queue(bench, plan)
    bench.apply(hot({"vm": server()}), name="quick")
    assert "it does not fit" in run_worker(bench, plan).failure.reason
    assert len(bench.objects("server")) == 1
    with pytest.raises(NoFit):
        queue(bench, late)


def test_suspend_and_resume_go_through_a_worker(bench, temporal):
    bench.apply(hot({"vm": server()}))
    for action in ("suspend", "resume"):
        plan = getattr(bench.engine, f"preview_{action}")("s")
        queue(bench, plan)
        assert run_worker(bench, plan).status == f"{action.upper()}_COMPLETE"


def test_a_task_is_never_run_twice_unasked(bench, temporal, monkeypatch):
    monkeypatch.chdir(bench.folder)
    tasks = ManifestBench(bench)
    plan = tasks.preview(append_line("one"), append_line("two"), append_line("three"))
    queue(bench, plan)
    endings = set()
    for stopped in after_every_write(bench, plan):
        (bench.folder / "out.txt").write_text("")
        statuses = [item.status for item in stopped.engine.show("m").resources.values()]
        ended = run_worker(stopped, plan)
        endings.add(ended.status)
        if "RUN_IN_PROGRESS" in statuses:
            assert "a retry runs it again" in ended.failure.reason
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
    plan = ManifestBench(bench).preview(one, var={"module": "date"})
    temporal.polling = ["w1"]
    if local:
        with pytest.raises(Refused, match="--allow-local-tasks"):
            queue(bench, plan)
        assert bench.engine.stacks() == []
        temporal.polling.append("w2 +local-tasks")
    queue(bench, plan)
    assert "they are busy or have stopped" in bench.engine.show("m").reason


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
