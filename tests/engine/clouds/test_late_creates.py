"""A cloud may act on a request after the process that sent it was killed."""

import signal
import subprocess
import sys

import pytest
from bench import eventually, hot, resource

from stackview.engine.running import late_creates

# It dies in place of sending the create, and prints the request for the test to send later.
VICTIM = """
import json, os, signal, sys
from stackview.engine.clouds.openstack.api import Api
from stackview.tui.cli import main

send = Api.send

def mortal(self, method, path, body=None, *more, **how):
    if (method, path) == ("POST", "/networks"):
        print(body["network"]["description"], file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    return send(self, method, path, body, *more, **how)

Api.send = mortal
main(sys.argv[1:])
"""


@pytest.fixture
def mark(mocked):
    template = mocked.write("net.yaml", hot({"net": resource("Neutron::Net")}))
    words = ["create", "s", "-t", template, "--yes", "--os-cloud", "mock"]
    done = subprocess.run([sys.executable, "-c", VICTIM, *words], capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stdout + done.stderr
    eventually(lambda: mocked.engine.show("s").interrupted)
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(("command", "left"), [("preview_delete", 0), ("preview_retry", 1)])
def test_an_object_that_appears_late_is_neither_left_nor_doubled(mocked, mock, mark, command, left):
    engine = mocked.engine
    operation = engine.apply(getattr(engine, command)("s"))
    eventually(lambda: any("waiting up to" in event.reason for event in engine.events("s")))
    mock.add("network", description=mark)
    assert operation.wait(20) and operation.succeeded
    assert len(mock.all("network")) == left


def test_the_wait_ends_if_nothing_appears(mocked, mock, mark, monkeypatch):
    monkeypatch.setattr(late_creates, "WAIT_SECONDS", 0.1)
    mocked.complete(mocked.engine.preview_retry("s"))
    assert len(mock.all("network")) == 1
