"""Previewing, running, retrying and cancelling a manifest, and keeping its secrets."""

import signal
import subprocess
import sys
import time

import pytest
from bench import eventually, hot, probe
from manifest_support import TESTS, append_line, shell, task

from stackview.engine import InvalidInput, ManifestInputs, Refused, StalePlan

CANARY = "canary-9f3e1"


def test_a_preview_runs_nothing_and_knows_no_output(m):
    plan = m.preview(
        append_line("a", id="a"),
        append_line("${{ tasks.a.output.result }}", name="Use A"),
        append_line("c", when="${{ 1 > 2 }}"),
        append_line("d", id="d", when="${{ tasks.a.output.return_code }} == 0"),
        append_line("${{ item }}", id="e", loop="${{ tasks.a.output.result.split() }}"),
    )
    assert [(c.resource, c.action, c.certain, c.deferred, c.requires) for c in plan.changes] == [
        ("a", "run", True, False, ()),
        ("use-a", "run", True, False, ("a",)),
        ("task-3", "skip", True, False, ("use-a",)),
        ("d", "run", False, False, ("task-3",)),
        ("e", "run", True, True, ("d",)),
    ]
    assert plan.changes[1].diff[0].after == {"unknown": True}
    assert "tasks.a.output.result" in plan.changes[1].diff[1].after
    assert plan.is_manifest and m.out == "" and m.engine.stacks() == []


def test_a_run_is_recorded_as_a_stack(m):
    stack = m.apply(
        shell("echo x y; echo warn >&2", id="a"),
        {
            "id": "each",
            "loop": "${{ tasks.a.output.result.split()[:2] }}",
            "sub_tasks": [append_line("n")],
        },
        {
            "id": "no",
            "if": "${{ tasks.a.output.return_code }} == 1",
            "sub_tasks": [append_line("m")],
        },
    )
    ran = ["a", "each", "each/0", "each/0/task-1", "each/1", "each/1/task-1"]
    skipped = ["no", "no/task-1"]
    assert m.statuses() == dict.fromkeys(ran, "RUN_COMPLETE") | dict.fromkeys(
        skipped, "SKIP_COMPLETE"
    )
    assert stack.is_manifest and (stack.latest.done, stack.latest.total) == (8, 8)
    assert "return_code }} == 1" in stack.resources["no"].reason
    assert m.logged_lines("a") == ["x y", "warn"]
    assert m.engine.graph("m").edges == [("each", "a"), ("no", "each")]
    assert not m.engine.preview_delete("m").loses_data
    m.bench.delete("m")
    assert m.engine.stacks() == [] and m.out == "n\nn\n"


def test_retry_goes_on_from_the_failed_task_without_files(m):
    reason = m.failure(
        shell("echo once >> out.txt; printf kept", id="a", var={"x": "set"}),
        shell(
            "test ${{ item }} = 1 -o -e mended && echo ${{ item }} >> out.txt", id="b", loop=[1, 2]
        ),
        append_line("${{ tasks.a.output.result }} ${{ tasks.b | len }} ${{ var.x }}", id="c"),
    )
    assert reason == "exit status 1"
    assert list(m.statuses().values())[1:] == [
        "RUN_FAILED",
        "RUN_COMPLETE",
        "RUN_FAILED",
        "INIT_COMPLETE",
    ]
    (m.folder / "m.yaml").rename("mended")
    plan = m.engine.preview_retry("m")
    assert [c.resource for c in plan.changes if c.action == "keep"] == ["a", "b/0"]
    m.bench.complete(plan)
    assert m.out == "once\n1\n2\nkept 2 set\n"
    assert set(m.statuses().values()) == {"RUN_COMPLETE"} and m.output("a")["result"] == "kept"
    with pytest.raises(Refused, match="nothing to retry"):
        m.engine.preview_retry("m")


def test_env_may_come_from_an_earlier_task(m):
    env = {"X": "${{ tasks.a.output.result }}"}
    m.apply(shell('printf "<$X>"', id="a"), append_line("$X"), env=env)
    assert m.out == "<>\n"


def test_a_saved_plan_runs_what_was_shown(m, monkeypatch):
    monkeypatch.setenv("SV_STAGE", "qa")
    plan = m.preview(
        append_line("${{ env.SV_STAGE }}"), append_line("no", when="${{ env.SV_STAGE }} == 'prod'")
    )
    m.engine.save_plan(plan, m.folder / "plan")
    monkeypatch.setenv("SV_STAGE", "prod")
    monkeypatch.chdir("/")
    m.bench.complete(m.engine.load_plan(m.folder / "plan"))
    assert m.out == "qa\n"
    with pytest.raises(StalePlan):
        m.engine.apply(plan)


def test_a_name_is_a_stack_or_a_manifest(m):
    m.apply(append_line("a", id="a"))
    engine = m.engine
    for attempt in (
        lambda: m.bench.preview(hot(), name="m"),
        lambda: engine.preview_suspend("m"),
        lambda: engine.preview_resume("m"),
        lambda: engine.preview_restart("m", "a"),
        lambda: engine.check("m"),
        lambda: engine.signal("m", "a"),
        lambda: engine.protect("m", "a"),
        lambda: engine.abandon("m", m.folder / "left"),
    ):
        with pytest.raises(Refused, match="is a manifest"):
            attempt()
    with pytest.raises(Refused, match="rolled back"):
        engine.apply(m.preview(append_line("b")), rollback=True)
    m.bench.apply(hot({"a": probe()}))
    with pytest.raises(Refused, match="is a stack"):
        engine.preview("s", m.inputs(append_line("a")))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("ending", ["cancelled", "timed out"])
def test_a_cancel_or_a_timeout_ends_the_whole_group(m, ending, monkeypatch):
    monkeypatch.setattr("stackview.engine.manifests.modules.processes._GRACE_SECONDS", 0.2)
    spec = {"run": "(trap '' TERM; echo $BASHPID; exec sleep 60) & wait"}
    spec |= {"timeout": 1} if ending == "timed out" else {}
    operation = m.engine.apply(m.preview(task("shell", spec, id="a"), append_line("after")))
    child = int(eventually(lambda: m.logged_lines("a"))[0])
    if ending == "cancelled":
        m.engine.cancel("m")
    assert operation.wait(30) and ending in operation.failure.reason
    assert eventually(lambda: not is_running(child)) and m.out == ""


def test_an_interrupted_task_is_named_before_it_runs_again(m):
    m.inputs(append_line("a"), shell("test -e pid || { echo $$ > pid; kill -9 $PPID; }", id="b"))
    code = (
        "from stackview.engine import *; e = Engine();"
        "e.apply(e.preview('m', ManifestInputs('m.yaml'))).wait()"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    eventually(lambda: m.engine.show("m").interrupted)
    plan = m.engine.preview_retry("m")
    assert "b did not end last time (interrupted" in plan.warnings[0].message
    m.bench.complete(plan)
    assert m.out == "a\n"


@pytest.mark.parametrize("kind", ["shell", "python"])
def test_a_killed_run_leaves_no_process_of_its_task(m, kind):
    script = "sleep 60 & echo $! > child; until test -e go; do sleep 0.01; done"
    m.bench.write("a.py", f"import os\ndef run(spec):\n    os.system({script!r})\n")
    m.inputs(shell(script) if kind == "shell" else task("a.py"))
    code = (
        "from stackview.engine import *; e = Engine();"
        "e.apply(e.preview('m', ManifestInputs('m.yaml'))).wait()"
    )
    file = m.folder / "child"
    with subprocess.Popen([sys.executable, "-c", code]) as run:
        eventually(lambda: file.exists() and file.read_text())
        run.kill()
    assert eventually(lambda: not is_running(int(file.read_text())))


def test_output_has_limits(m, monkeypatch):
    m.apply(shell("seq 3000; printf '\\xff\\0'", id="a"))
    assert len(m.logged_lines("a")) == 1001 and "3000\n\ufffd" in m.output("a")["result"]
    monkeypatch.setattr("stackview.engine.model.limits.TASK_OUTPUT_BYTES", 2**20)
    assert "over the limit of 1 MiB" in m.failure(shell("yes"))


def test_secrets_are_masked_everywhere(m, monkeypatch):
    monkeypatch.setenv("SV_API_KEY", f"host-{CANARY[::-1]}")
    m.bench.write("issue.py", f"def run(spec):\n    return {{'access_token': '{CANARY}-made'}}\n")
    plan = m.preview(
        shell(
            "echo ${{ var.plain }} ${{ var.db.password | upper }} $SV_API_KEY", id="a", debug=True
        ),
        task("issue.py", {"password": "${{ var.plain }}"}, id="b", debug=True),
        shell("printf 'own-%s' $((6*7))77", id="get_token"),
        task("print", {"data": "${{ [var.db, tasks.b.output] }}"}, id="c"),
        shell("echo ${{ tasks.get_token.output.result }} ${{ var.db.password }}; exit 3", id="d"),
        var={"db": {"password": CANARY, "host": "db1"}, "plain": "by-its-use"},
    )
    engine = m.engine
    shown = [plan.to_json(), m.bench.run(plan).failure, engine.preview_retry("m").to_json()]
    shown += [m.bench.run(engine.preview_retry("m")).failure, engine.events("m"), engine.show("m")]
    shown += [engine.template("m"), *(engine.describe("m", path) for path in m.statuses())]
    for secret in (CANARY, CANARY.upper(), CANARY[::-1], "by-its-use", "own-4277"):
        assert secret not in repr(shown)
    assert "db1" in repr(shown) and engine.describe("m", "d").properties["run"].startswith("echo *")
    assert m.output("d")["result"] == f"own-4277 {CANARY}\n"


def test_a_value_is_in_no_argument_or_environment(m):
    m.apply(shell(": ${{ var.x }}; ps -o args= -p $$; env; true", id="a"), given={"x": CANARY})
    assert "bash -c" in m.output("a")["result"] and CANARY not in m.output("a")["result"]


def test_the_url_of_novas_database_reaches_no_plan_or_task(m, monkeypatch):
    monkeypatch.setenv("STACKVIEW_NOVA_DATABASE", f"mysql://u:{CANARY}@127.0.0.1/nova")
    plan = m.preview(shell("env", id="a"))
    m.bench.complete(plan)
    assert CANARY not in plan.inputs.tasks.secrets
    assert "PATH=" in m.output("a")["result"] and CANARY not in m.output("a")["result"]


def test_python_files(m):
    m.bench.write("home/helper.py", "FACTOR = 2")
    m.bench.write(
        "home/double.py",
        """\
        import os, helper
        def run(spec):
            print("working")
            return {"n": helper.FACTOR * spec["n"], "stage": os.environ["STAGE"]}
        """,
    )
    assert m.result("~/double.py", {"n": 4}, env={"STAGE": "qa"}) == {"n": 8, "stage": "qa"}
    assert m.logged_lines("it") == ["working"]
    assert m.failure(task("~/double.py")) == "double.py:4: KeyError: 'n'"
    assert "does not define run" in m.failure(task("~/helper.py"))
    assert "no file" in m.failure(task("absent.py"))


def test_the_samples(m):
    folder = TESTS.parent / "samples/manifests"
    for file in folder.glob("*.yaml"):
        assert m.engine.validate(ManifestInputs(file)).valid
    m.bench.complete(m.engine.preview("m", ManifestInputs(folder / "tour.yaml")))
    assert {stack.name for stack in m.engine.stacks()} == {"m", "tour-server"}


def test_a_map_of_credentials_is_secret_except_for_its_ids(m):
    var = {"secret_data": {"client_id": "robot-7", "key": f"{CANARY}& <x>"}}
    run = "echo ${{ var.secret_data | tojson }} ${{ var.secret_data | urlencode }}"
    plan = m.preview(shell(run, id="a"), var=var)
    m.bench.complete(plan)
    shown = [
        plan.to_json(),
        m.logged_lines("a"),
        m.engine.describe("m", "a"),
        m.engine.template("m"),
    ]
    assert all("robot-7" in str(view) and CANARY not in str(view) for view in shown)


@pytest.mark.parametrize("early", [False, True])
def test_a_script_waits_until_its_start_is_written(m, monkeypatch, early):
    def failing(_):
        time.sleep(0.3)
        raise OSError("no room")

    env = {"BASH_ENV": str(m.bench.write("early.sh", "echo early >> out.txt\n"))} if early else {}
    monkeypatch.setattr("stackview.engine.store.Writer.flush", failing)
    assert "no room" in m.failure(append_line("ran"), env=env)
    assert m.out == ""


def test_a_script_has_no_standard_input_and_keeps_its_line_numbers(m):
    m.apply(shell("cat; test /dev/stdin -ef /dev/null", id="a"))
    assert m.failure(shell("true; fi")).endswith("line 1: `true; fi'")


def test_a_manifest_imports_no_planner_type_or_cloud(m):
    m.apply(append_line("${{ env.HOME }}"))
    code = (
        "import sys; from stackview.engine import Engine, ManifestInputs; e = Engine();"
        "e.apply(e.preview('m', ManifestInputs('m.yaml'))).wait(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert len(m.out.splitlines()) == 2
    for part in ("engine.clouds", "engine.resources", "engine.placement", "jinja2", "pydantic"):
        assert part not in loaded


JOIN = {"origin_data": [{"k": 1}], "other_data": [{"k": 1}], "join_keys": ["k"]}
FROM_TEXT = {"columns": ["k"], "append_origin_columns": {"start": "a"}}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (task("print", {"data": 1, "path": "a\0"}), "NUL"),
        (task("excel", {"action": "append", "file_path": "n.xls", "data": [1]}), "only .xlsx"),
        (task("export-excel", {"path": "a", "sheet": 1, "data": [], "fill_na": []}), "'fill_na'"),
        (task("join", JOIN | {"output": {"columns": 3}}), "must be a list"),
        (task("join", JOIN | {"output": FROM_TEXT}), "whole numbers"),
        (task("http://127.0.0.1:99999/"), "not a valid web address"),
        (task("nan.py"), "must return JSON data"),
        (task("leave.py"), "ended before run() returned"),
        (shell('echo ${{ "\\ud800" }}'), "half of a character"),
    ],
)
def test_a_bad_argument_is_named(m, entry, message):
    m.bench.write("nan.py", "def run(spec):\n    return float('nan')\n")
    m.bench.write("leave.py", "def run(spec):\n    raise SystemExit\n")
    try:
        reason = m.failure(entry)
    except InvalidInput as error:
        reason = str(error)
    assert message in reason
