"""The demo's temporary state."""

import os
import signal
import subprocess
import sys

import pytest


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_the_demo_leaves_nothing_behind_when_it_is_ended(tmp_path, number):
    folder = tmp_path / "temporary"
    folder.mkdir()
    program = (
        "import signal, time; from stackview.tui import app, demo\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "app.run = lambda *_, **__: (print(flush=True), time.sleep(60)); demo.run()"
    )
    environment = os.environ | {"TMPDIR": str(folder)}
    words = [sys.executable, "-c", program]
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert list(folder.iterdir())
        process.send_signal(number)
        assert process.wait(30) == -number
    assert not list(folder.iterdir())
