"""The command in a process of its own: on a terminal, with signals, and with closed pipes."""

import os
import pty
import select
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from bench import eventually, hot, probe, resource

# Tests that run in the background, or under nohup, would pass these signals on as ignored.
RESET_SIGNALS = (
    "import signal as s; s.signal(s.SIGINT, s.default_int_handler); s.signal(s.SIGHUP, s.SIG_DFL)"
)
COMMAND = [sys.executable, "-c", f"{RESET_SIGNALS}; from stackview.tui.cli import main; main()"]
CREATE = [*COMMAND, "create", "s", "-t", "main.yaml"]


class Terminal:
    def __init__(self, folder, **environment):
        self._ours, theirs = pty.openpty()
        self.seen = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
        self.process = subprocess.Popen(CREATE, cwd=folder, env=environment, **streams)
        os.close(theirs)

    def expect(self, text):
        while text.encode() not in self.seen:
            assert select.select([self._ours], [], [], 30)[0], self.seen
            self.seen += os.read(self._ours, 4096)

    def type(self, text):
        os.write(self._ours, text.encode())

    def close(self):
        os.close(self._ours)


def test_a_question_a_progress_line_and_ctrl_c(bench):
    bench.write("main.yaml", hot({"slow": probe(wait_secs=60)}))
    terminal = Terminal(bench.folder)
    terminal.expect("Go ahead? [y/N]")
    assert b"\x1b[32m" in terminal.seen
    terminal.type("y\n")
    terminal.expect("0/1")
    terminal.process.send_signal(signal.SIGINT)
    terminal.expect("stackview retry s")
    assert terminal.process.wait(30) == 1
    terminal.close()
    stack = bench.engine.show("s")
    assert (stack.status, stack.interrupted) == ("CREATE_FAILED", False)


def test_a_closed_terminal_does_not_abort_the_operation(bench):
    bench.write("main.yaml", hot({"slow": probe(wait_secs=0.5)}))
    terminal = Terminal(bench.folder, NO_COLOR="1")
    terminal.expect("Go ahead? [y/N]")
    assert b"\x1b" not in terminal.seen
    terminal.type("y\n")
    terminal.expect("0/1")
    terminal.close()
    assert terminal.process.wait(30) == 0
    assert bench.engine.show("s").status == "CREATE_COMPLETE"


def start_create(bench, seconds, *more, **streams):
    bench.write("main.yaml", hot({"slow": probe(action_wait_secs={"create": seconds})}))
    process = subprocess.Popen(
        [*CREATE, "--yes", "--json", *more], cwd=bench.folder, stdout=subprocess.PIPE, **streams
    )
    assert b"CREATE_IN_PROGRESS" in process.stdout.readline()
    return process


def test_a_closed_pipe_does_not_abort_the_operation(bench):
    with start_create(bench, 0.5) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert bench.engine.show("s").status == "CREATE_COMPLETE"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cancels_cleanly(bench, number):
    with start_create(bench, 60) as process:
        process.send_signal(number)
        assert b"CREATE_FAILED" in process.stdout.readlines()[-1]
    assert process.returncode == 1
    assert not bench.engine.show("s").interrupted


@pytest.mark.sqlite
def test_ctrl_c_while_cancelling_leaves_at_once(bench):
    with (
        start_create(bench, 60, stderr=subprocess.PIPE) as process,
        closing(sqlite3.connect(next(bench.engine.home.glob("*.db")), timeout=30)) as state,
    ):
        state.execute("BEGIN IMMEDIATE")  # The cancel cannot finish while the state is locked.
        process.send_signal(signal.SIGHUP)
        assert any(b"Cancelling" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    eventually(lambda: bench.engine.show("s").interrupted)


HANGING = """
import threading
from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.running import context
from stackview.tui.cli import main
LocalCloud.create, context._GRACE_SECONDS = lambda *_: threading.Event().wait(), 0
main()
"""


def test_a_call_that_never_returns_does_not_keep_the_command_past_its_timeout(bench):
    bench.write("main.yaml", hot({"disk": resource("Cinder::Volume", size=1)}))
    command = [sys.executable, "-c", HANGING, *CREATE[3:], "--yes", "--timeout", "0.005"]
    ended = subprocess.run(command, cwd=bench.folder, capture_output=True, timeout=60, check=False)
    assert ended.returncode == 1 and b"timed out" in ended.stderr
    bench.complete(bench.engine.preview_retry("s"))


def test_a_signal_rolls_back_if_that_was_asked_for(bench):
    with start_create(bench, 60, "--enable-rollback") as process:
        process.send_signal(signal.SIGINT)
        assert b"ROLLBACK_COMPLETE" in process.stdout.readlines()[-1]
    assert process.returncode == 1
