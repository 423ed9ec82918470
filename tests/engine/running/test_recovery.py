"""S6: the engine is killed around each cloud call, and nothing is lost or made twice."""

import signal
import subprocess
import sys
from itertools import count

import pytest
from bench import Bench, actions, linked

# For each line of input it forks an engine, which applies a template and dies just before or just
# after the given call that changes the cloud. Forking saves a start-up for every kill.
VICTIMS = """
import itertools, os, signal, sys
from pathlib import Path
import stackview.engine.planning.requests, stackview.engine.running.launch
from stackview.engine import Engine, Inputs
from stackview.engine.clouds.local.cloud import LocalCloud

moments = itertools.count()

def perhaps_die():
    if next(moments) == int(moment):
        os.kill(os.getpid(), signal.SIGKILL)

def mortal(call):
    def wrapped(*args):
        perhaps_die()
        result = call(*args)
        perhaps_die()
        return result
    return wrapped

for name in ("create", "update", "act", "delete"):
    setattr(LocalCloud, name, mortal(getattr(LocalCloud, name)))
for line in sys.stdin:
    moment, folder = line.strip().split(" ", 1)
    if os.fork() == 0:
        engine = Engine(Path(folder, "state"), Path(folder, "config"))
        plan = engine.preview("s", Inputs(Path(folder, "main.yaml")))
        operation = engine.apply(plan, concurrency=1)
        os._exit(not (operation.wait() and operation.succeeded))
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture(scope="module")
def killed_at():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", VICTIMS], **pipes) as victims:

        def killed_at(bench, template, moment):
            bench.write("main.yaml", template)
            print(moment, bench.folder, file=victims.stdin, flush=True)
            status = int(victims.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            (bench.folder / "main.yaml").unlink()
            return status != 0

        yield killed_at


@pytest.mark.parametrize("way_on", ["retry", "delete"])
@pytest.mark.parametrize("action", ["CREATE", "UPDATE"])
def test_s6_after_a_kill(tmp_path, killed_at, action, way_on):
    # Odd moments are after the cloud has acted and before the engine has recorded it.
    for moment in count(1, 2):
        with Bench(tmp_path / str(moment)) as bench:
            held = bench.objects()
            if action == "UPDATE":
                bench.apply(linked())
            if not killed_at(bench, linked("v2"), moment):
                break
            stack = bench.engine.show("s")
            assert (stack.status, stack.interrupted) == (f"{action}_FAILED", True)
            assert not any(
                item.status.endswith("_IN_PROGRESS") for item in stack.resources.values()
            )
            assert list(bench.engine.follow("s"))[-1].status == f"{action}_FAILED"
            if way_on == "retry":
                assert bench.complete(bench.engine.preview_retry("s")).outputs == {
                    "address": "10.1.0.2"
                }
                made = {id for _, id in bench.objects() - held}
                assert made == {id for path, id in bench.ids().items() if path != "attachment"}
                assert list(bench.behind_its_back.survey().fleet.allocations) == [
                    bench.ids()["server"]
                ]
                assert actions(bench.preview(linked("v2"))) == {} and bench.run_check().succeeded
            bench.delete()
            assert bench.objects() == held
            assert not bench.behind_its_back.survey().fleet.allocations
    assert moment > 8
