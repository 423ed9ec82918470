"""The demo's temporary state."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from stackview.tui import app, demo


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


def test_the_demo_takes_only_the_keys_from_the_users_configuration(tmp_path, monkeypatch):
    config = tmp_path / "user" / "stackview"
    config.mkdir(parents=True)
    (config / "config.yaml").write_text("keys: {stack.new: N}\nplugin_dirs: [missing]")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config.parent))
    seen = []

    def look(engine, **_):
        seen.extend([engine.preferences.keys, engine.config, engine.show("bastion").template])

    monkeypatch.setattr(app, "run", look)
    demo.run()
    keys, used, template = seen
    assert keys == {"stack.new": ("N",)}
    assert used != config
    assert Path(template).is_relative_to(used.parent)
