"""A manifest's plan runs only if its templates and Python files are as they were previewed."""

import os
import time
from dataclasses import replace

import pytest
from bench import hot, probe, server
from manifest_support import append_line, shell, task
from takeover_support import queue, run_worker, use_fake_temporal

from stackview.engine import Engine, StalePlan

FILES = {
    "t.yaml": hot(
        {"a": probe(value={"get_file": "text.txt"}), "inner": {"type": "inner.yaml"}},
        parameters={"v": {"type": "string", "default": ""}},
    ),
    "inner.yaml": hot({"b": {"type": "My::Thing"}}),
    "mapped.yaml": hot({"c": probe(value="seen")}),
    "env.yaml": {"resource_registry": {"My::Thing": "mapped.yaml"}},
    "text.txt": "seen\n",
    "code.py": "import helper\ndef run(spec):\n    return helper.WORD\n",
    "helper.py": "from tools.words import WORD\n",
    "tools/words.py": "WORD = 'seen'\n",
}
FROM_FIRST_TASK = "${{ tasks.first.output.result }}"
WAYS = {
    "known": ("one", {}),
    "unknown parameter": (FROM_FIRST_TASK, {}),
    "unknown loop": ("one", {"loop": "${{ tasks.first.output.result.split() }}"}),
}


@pytest.fixture(autouse=True)
def files(m):
    (m.folder / "tools").mkdir()
    for name, content in FILES.items():
        m.bench.write(name, content)


def preview(m, way="known", first="echo one", template="t.yaml"):
    value, keys = WAYS[way]
    spec = {"name": "s", "template": template, "environments": ["env.yaml"]}
    return m.preview(
        shell(first, id="first"),
        append_line("ran"),
        task("code.py", id="code", **keys),
        task("stack", spec | {"parameters": {"v": value}}, id="site", **keys),
    )


def edit(m, name):
    with (m.folder / name).open("a") as file:
        file.write("\n# edited\n")


@pytest.mark.parametrize("way", WAYS)
def test_a_saved_plan_is_refused_once_any_of_its_files_has_changed(m, way):
    m.engine.save_plan(preview(m, way), m.folder / "m.plan")
    for name in FILES:
        before = (m.folder / name).read_bytes()
        edit(m, name)
        with pytest.raises(StalePlan, match=f"{name} changed after the plan was made"):
            m.engine.apply(m.engine.load_plan(m.folder / "m.plan"))
        (m.folder / name).write_bytes(before)
    assert not m.engine.stacks()
    m.bench.complete(m.engine.load_plan(m.folder / "m.plan"))
    assert m.engine.show("s").status == "CREATE_COMPLETE"


def test_a_file_of_columns_counts_too(m):
    m.bench.write("columns.yaml", {"template": {"list": ["name"]}})
    spec = {"resource_type": "identity.User", "mode": "EXEC", "verb": {"exec": "list"}}
    output = {"template": "file", "options": {"file": "columns.yaml"}}
    plan = m.preview(task("resource", spec | {"output": output}))
    edit(m, "columns.yaml")
    with pytest.raises(StalePlan, match=r"columns\.yaml"):
        m.engine.apply(plan)


def test_a_worker_runs_nothing_if_a_file_changed_while_the_plan_was_queued(m, monkeypatch):
    use_fake_temporal(monkeypatch)
    queue(m.bench, plan := preview(m))
    edit(m, "inner.yaml")
    assert "inner.yaml changed" in run_worker(m.bench, plan).failure.reason
    assert m.out == ""


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["tools/words.py", "mapped.yaml"])
def test_an_edit_during_the_run_stops_the_task_until_a_retry(m, way, name):
    plan = preview(m, way, first=f"echo one; sed -i s/seen/edited/ {name}")
    assert f"{name} changed after the plan was made" in m.bench.run(plan).failure.reason
    assert [stack.name for stack in m.engine.stacks()] == ["m"]
    m.bench.complete(m.engine.preview_retry("m"))
    word = m.output("code/0" if way == "unknown loop" else "code")
    value = m.engine.describe("s", "inner/b/c").properties["value"]
    assert (word, value) == (("edited", "seen") if name.endswith(".py") else ("seen", "edited"))


def test_an_earlier_task_may_write_a_file_that_was_shown_as_absent_but_nobody_else(m):
    plan = preview(m, first="cp t.yaml made.yaml", template="made.yaml")
    m.bench.write("made.yaml", FILES["t.yaml"])
    with pytest.raises(StalePlan, match=r"made\.yaml"):
        m.engine.apply(plan)
    (m.folder / "made.yaml").unlink()
    m.bench.complete(plan)
    assert m.engine.show("s").status == "CREATE_COMPLETE"


def test_a_file_whose_name_was_unknown_is_judged_by_its_time(m):
    for name in FILES:
        os.utime(m.folder / name, (0, 0))
    plan = preview(m, first="printf t.yaml", template=FROM_FIRST_TASK)
    plan = with_task_inputs(plan, read_at=time.time() - 120)
    os.utime(m.folder / "inner.yaml", (0, time.time() - 60))
    assert "inner.yaml changed" in m.bench.run(plan).failure.reason
    m.bench.complete(preview(m, first="printf t.yaml", template=FROM_FIRST_TASK))


def with_task_inputs(plan, **changes):
    return replace(plan, inputs=replace(plan.inputs, tasks=replace(plan.inputs.tasks, **changes)))


def test_a_plan_without_digests_applies_only_the_changes_that_it_showed(m):
    m.bench.complete(with_task_inputs(preview(m), files={}, read_at=None))
    m.bench.write("text.txt", "shown")
    plan = with_task_inputs(preview(m), files={}, read_at=None)
    m.bench.write("text.txt", "not shown")
    m.bench.write("mapped.yaml", hot({"c": probe(value="seen"), "d": probe()}))
    reason = m.bench.run(plan).failure.reason
    assert "a (value)" in reason and m.engine.show("s").latest.number == 1


@pytest.mark.parametrize("way", WAYS)
def test_a_plan_is_refused_once_a_shared_environment_has_been_added(m, way):
    plan = preview(m, way)
    added = m.bench.write("config/stackview/environment.d/a.yaml", {"parameter_defaults": {"v": 1}})
    os.utime(added, (0, 0))
    with pytest.raises(StalePlan, match=r"environment\.d changed"):
        m.engine.apply(plan)


@pytest.mark.parametrize("value", ["seen", "other", None])
def test_another_users_shared_environments_must_be_those_that_were_previewed(m, value):
    m.bench.write("config/stackview/environment.d/a.yaml", {"parameter_defaults": {"v": "seen"}})
    m.engine.save_plan(preview(m), m.folder / "m.plan")
    if value:
        own = m.bench.write("theirs/environment.d/a.yaml", {"parameter_defaults": {"v": value}})
        os.utime(own, (0, 0))
    with Engine(m.folder / "state", m.folder / "theirs", state=m.bench.state) as theirs:
        operation = theirs.apply(theirs.load_plan(m.folder / "m.plan"))
        assert operation.wait(60)
    assert operation.succeeded == (value == "seen")
    assert operation.succeeded or "environment.d changed" in operation.failure.reason


@pytest.mark.parametrize("shown", [True, False])
def test_a_stack_task_destroys_only_the_volumes_that_were_shown(m, shown):
    cloud = m.bench.behind_its_back
    vm = m.bench.apply(hot({"vm": server()})).resources["vm"].id
    which = {"volume_id": cloud.create("volume", {"size": 1, "name": "v"}, "v")["id"]}

    def attach():
        cloud.act("server", vm, "attach_volume", which)
        cloud.act("server", vm, "set_delete_on_termination", which | {"delete": True})

    m.bench.write("empty.yaml", hot())
    if shown:
        attach()
    plan = m.preview(task("stack", {"name": "s", "template": "empty.yaml"}))
    m.engine.save_plan(plan, m.folder / "m.plan")
    if not shown:
        attach()
        failure = m.bench.run(m.engine.load_plan(m.folder / "m.plan")).failure
        assert failure and which["volume_id"] in failure.reason
        assert len(m.bench.objects("volume", "server")) == 2
    m.bench.complete(
        m.engine.load_plan(m.folder / "m.plan") if shown else m.engine.preview_retry("m")
    )
    assert not m.bench.objects("volume", "server")
