"""A team on a real PostgreSQL and a real Temporal server, with workers as processes."""

import base64
import json
import re
import signal
import socket
import subprocess
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection

import pytest
from bench import Bench, attr, eventually, hot, probe, ref, resource, server
from manifest_support import ManifestBench, append_line, shell, task
from postgres_support import KEY, dump
from screen_support import terminal
from team_support import STACKVIEW, Workers, temporal_server

from stackview.engine import Engine, Refused

pytestmark = [pytest.mark.peer, pytest.mark.timeout(400)]

CANARY = "canary-7c1d9e"
PATIENCE = 120


@pytest.fixture(scope="module")
def temporal():
    with temporal_server() as real:
        yield real


@pytest.fixture
def team(tmp_path, shared_state, temporal, monkeypatch):
    monkeypatch.setenv("STACKVIEW_TEMPORAL", temporal.address)
    monkeypatch.setenv("STACKVIEW_LEASE_SECONDS", "6")
    monkeypatch.chdir(tmp_path)
    with Bench(tmp_path, shared_state) as bench:
        bench.engine.close()
        bench.engine = Engine()
        bench.cloud(latency=2)
        yield bench


@pytest.fixture
def workers(team, temporal):
    with closing(Workers(temporal.address, team.folder)) as pool:
        yield pool


def chain(length=4):
    """Return a template of servers that are built one after another."""
    after = [[], *([f"vm{n}"] for n in range(length - 1))]
    return hot({f"vm{n}": server(_depends_on=after[n]) for n in range(length)})


def wait_for(team, path, status="CREATE_IN_PROGRESS", name="s"):
    eventually(lambda: team.engine.show(name).resources[path].status == status, PATIENCE)


def ended(operation):
    assert operation.wait(PATIENCE)
    return operation.status


def assert_made_once(team, length=4):
    servers = {id for _, id in team.objects("server")}
    assert servers == set(team.ids().values()) and len(servers) == length
    assert set(team.behind_its_back.read_capacity().fleet.allocations) == servers
    done = Counter(e.resource for e in team.engine.events("s") if e.status == "CREATE_COMPLETE")
    assert set(done.values()) == {1}
    assert len(team.engine.history("s")) == 1


def command(*words):
    return subprocess.run([STACKVIEW, *words], capture_output=True, text=True, timeout=PATIENCE)


def test_from_queued_to_done_with_no_secret_in_the_history(team, workers, temporal, shared_state):
    secret = {"get_param": "password"}
    template = hot(
        {"a": probe(value=secret), "vm": server(user_data=attr("a", "output"))},
        parameters={"password": {"type": "string", "hidden": True}},
        outputs={"echo": {"value": attr("a", "output")}},
    )
    given = ["-t", team.write("s.yaml", template), "-P", f"password={CANARY}"]
    assert command("preview", "s", *given, "--out", "s.plan").returncode == 0
    detached = command("apply", "--plan", "s.plan", "--yes", "--detach")
    assert detached.returncode == 0 and "queued: no worker is running" in detached.stdout
    assert "queued: no worker is running" in command("list").stdout
    worker = workers.start()
    followed = command("events", "s", "--follow", "--json").stdout.splitlines()
    assert json.loads(followed[-1])["status"] == "CREATE_COMPLETE"
    assert team.engine.show("s", reveal=True).outputs == {"echo": CANARY}

    job = json.loads((team.folder / "s.plan").read_text())["id"]
    assert temporal.workflow("result", job)["result"] == "CREATE_COMPLETE"
    history = json.dumps(temporal.workflow("show", job))
    payloads = {base64.b64decode(data).decode() for data in re.findall('"data": "(.*?)"', history)}
    assert payloads == {f'"{job}"', '"CREATE_COMPLETE"'}
    for text in (history, worker.output(), dump(shared_state)):
        assert CANARY not in text and KEY not in text

    assert command("delete", "s", "--yes").returncode == 0
    worker.terminate()
    assert worker.wait(PATIENCE) == 0
    assert "operation 2 (delete): DELETE_COMPLETE" in worker.output()


def test_a_worker_receives_a_signal_and_scales(team, workers):
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{free.getsockname()[1]}"
    worker = workers.start("--signal-url", url)
    pool = resource("Heat::AutoScalingGroup", resource=probe(), min_size=0, max_size=2)
    rule = {"adjustment_type": "change_in_capacity", "scaling_adjustment": 1}
    up = resource("Heat::ScalingPolicy", auto_scaling_group_id=ref("pool"), **rule)
    with Engine(signal_url=url) as engine:
        plan = engine.preview("s", team.inputs(hot({"pool": pool, "up": up})))
        assert not plan.warnings
        assert ended(engine.apply(plan)) == "CREATE_COMPLETE"
    address = team.engine.describe("s", "up", reveal=True).attributes["alarm_url"]
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("POST", address.removeprefix(url))
        assert connection.getresponse().status == 200
    eventually(lambda: "operation 2 (update): UPDATE_COMPLETE" in worker.output(), PATIENCE)
    assert team.engine.history("s")[-1].user == "signal from 127.0.0.1"
    assert [path for path in team.ids() if "/" in path] == ["pool/0"]
    worker.terminate()
    assert worker.wait(PATIENCE) == 0


def test_another_worker_resumes_what_a_killed_one_began(team, workers):
    first = workers.start()
    operation = team.engine.apply(team.preview(chain()))
    wait_for(team, "vm1")
    first.kill()
    eventually(lambda: team.engine.show("s").queued, PATIENCE)
    assert "its worker has gone" in team.engine.show("s").reason
    workers.start()
    assert ended(operation) == "CREATE_COMPLETE"
    assert_made_once(team)


def test_a_worker_that_was_paused_past_its_lease_writes_nothing_more(team, workers):
    first = workers.start()
    operation = team.engine.apply(team.preview(chain()))
    wait_for(team, "vm1")
    first.send_signal(signal.SIGSTOP)
    workers.start()
    assert ended(operation) == "CREATE_COMPLETE"
    journal = team.engine.events("s")
    first.send_signal(signal.SIGCONT)
    eventually(lambda: "left to the next worker" in first.output(), PATIENCE)
    assert "lease" in first.output() and "retry" not in first.output()
    assert team.engine.events("s") == journal
    assert_made_once(team)
    assert first.poll() is None and "Traceback" not in first.output()


def test_an_operation_outlives_a_restart_of_the_database(team, workers, postgres):
    workers.start()
    operation = team.engine.apply(team.preview(chain()))
    wait_for(team, "vm1")
    postgres.restart()
    assert ended(operation) == "CREATE_COMPLETE"
    assert_made_once(team)


def test_nothing_is_lost_with_temporals_own_data(team, workers, temporal):
    operation = team.engine.apply(team.preview(chain(1)))
    temporal.down()
    with pytest.raises(Refused, match="cannot use Temporal at"):
        team.engine.apply(team.preview(chain(1), name="other"))
    assert [stack.name for stack in team.engine.stacks()] == ["s"]
    temporal.up(empty=True)
    workers.start()
    assert ended(operation) == "CREATE_COMPLETE"
    assert_made_once(team, 1)


def test_an_operation_goes_on_quietly_while_temporal_is_down(team, workers, temporal):
    worker = workers.start()
    operation = team.engine.apply(team.preview(chain()))
    wait_for(team, "vm0")
    temporal.down()
    try:
        assert ended(operation) == "CREATE_COMPLETE"
    finally:
        temporal.up()
    assert_made_once(team)
    assert "temporalio" not in worker.output()


def test_cancel_rolls_back_on_the_worker(team, workers):
    workers.start()
    operation = team.engine.apply(team.preview(chain(20)), rollback=True)
    wait_for(team, "vm1")
    assert command("cancel", "s").returncode == 0
    assert ended(operation) == "ROLLBACK_COMPLETE"
    assert team.objects("server") == set()


def test_a_worker_takes_no_more_than_its_capacity_and_finishes_when_told_to_stop(team, workers):
    worker = workers.start("--capacity", "1")
    first = team.engine.apply(team.preview(chain()))
    wait_for(team, "vm0")
    team.engine.apply(team.preview(chain(1), name="next"))
    assert "they are busy or have stopped" in team.engine.show("next").reason
    worker.terminate()
    assert worker.wait(PATIENCE) == 0
    assert first.done and first.succeeded
    assert team.engine.show("next").queued


def test_local_tasks_run_only_on_a_worker_that_allows_them(team, workers):
    tasks = ManifestBench(team)
    queued = team.engine.apply(tasks.preview(append_line("one")))
    strict = workers.start()
    assert ended(queued) == "RUN_FAILED" and "--allow-local-tasks" in queued.failure.reason
    with pytest.raises(Refused, match="--allow-local-tasks"):
        team.engine.apply(tasks.preview(append_line("one")))
    assert tasks.out == ""
    assert ended(team.engine.apply(tasks.preview(task("date")))) == "RUN_COMPLETE"

    workers.start("--allow-local-tasks", "--capacity", "1")
    inner = task("stack", {"name": "inner", "template": str(team.write("t.yaml", chain(1)))})
    plan = tasks.preview(append_line("one"), inner, shell("printenv STACKVIEW_KEY"))

    def accepted():
        try:
            return team.engine.apply(plan)
        except Refused:
            return None  # Temporal has yet to hear from the new worker.

    assert ended(eventually(accepted)) == "RUN_COMPLETE"
    assert (tasks.out, team.engine.show("inner").status) == ("one\n", "CREATE_COMPLETE")
    assert KEY not in "".join(event.reason for event in team.engine.events("m"))
    assert "operation 3" not in strict.output() and "Traceback" not in strict.output()


async def test_the_screen_can_quit_and_come_back(team, workers):
    team.engine.apply(team.preview(chain(2)))
    async with terminal(team.engine) as screen:
        await screen.see("queued")
        await screen.press("q")
    workers.start()
    async with terminal(team.engine) as screen:
        eventually(lambda: not team.engine.show("s").latest.running, PATIENCE)
        await screen.see("CREATE_COMPLETE")
