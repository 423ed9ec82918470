"""The screen's process gets a signal, or loses its terminal, while it runs an operation."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios

import pytest
from bench import eventually, hot, probe

# Tests that run in the background, or under nohup, would hand these down as ignored.
SCREEN = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
from stackview.tui.cli import main
main()
"""
# This imitates a signal that comes between the main thread's last check for signals and its wait
# for a lock.
FIRST_SIGNAL_WAKES_NOBODY = """
import signal
send = signal.pthread_kill
signal.pthread_kill = lambda *_: setattr(signal, "pthread_kill", send)
"""
LEAVES_OTHER_SCREEN = b"\x1b[?1049l"


class Window:
    """The app in a pseudo-terminal, running an update that is paused at a hook."""

    def __init__(self, bench, prelude):
        hooks = {"resource_registry": {"resources": {"second": {"hooks": "pre-create"}}}}
        bench.apply(hot({"first": probe()}), environment=hooks)
        bench.write("main.yaml", hot({"first": probe(), "second": probe()}))
        self.terminal, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
        self.seen, self.at_first = b"", termios.tcgetattr(theirs)
        self.process = subprocess.Popen(
            [sys.executable, "-c", prelude + SCREEN],
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)
        for awaited, key in ((b"first", b"p"), (b"apply", b"a"), (b"UPDATE_IN_PROGRESS", b"")):
            self.see(awaited)
            os.write(self.terminal, key)
        eventually(lambda: bench.engine.show("s").resources["second"].hook)

    def see(self, text):
        while text not in self.seen:
            assert select.select([self.terminal], [], [], 60)[0], self.seen[-2000:]
            self.seen += os.read(self.terminal, 1 << 16)
        self.seen = b""


@pytest.fixture
def window(bench, request):
    made = Window(bench, getattr(request, "param", ""))
    yield made
    made.process.kill()
    made.process.wait()


def ending(bench):
    stack = bench.engine.show("s")
    return stack.status, stack.interrupted


def test_a_signal_cancels_in_good_order_and_restores_the_terminal(bench, window):
    window.process.terminate()
    window.see(LEAVES_OTHER_SCREEN)
    assert window.process.wait(60) == -signal.SIGTERM
    assert termios.tcgetattr(window.terminal) == window.at_first
    os.close(window.terminal)
    assert ending(bench) == ("UPDATE_FAILED", False)


def test_a_hangup_cancels_in_good_order(bench, window):
    os.close(window.terminal)
    window.process.send_signal(signal.SIGHUP)
    assert window.process.wait(60) == -signal.SIGHUP
    assert ending(bench) == ("UPDATE_FAILED", False)


@pytest.mark.parametrize(
    "window", ["", FIRST_SIGNAL_WAKES_NOBODY], ids=["at once", "late"], indirect=True
)
def test_without_a_signal_the_operation_outlives_its_terminal_and_the_process_does_not(
    bench, window
):
    os.close(window.terminal)
    bench.engine.clear_hook("s", "second")
    assert window.process.wait(60) == -signal.SIGTERM
    assert ending(bench) == ("UPDATE_COMPLETE", False)
