"""Installed as a user would install it, outside the checkout, stackview runs its demo."""

import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]
ROOT = Path(__file__).parent.parent
PACKAGES = ("engine", "tui", "themes", "samples")


def run(*command, cwd):
    return subprocess.run(
        list(map(str, command)), cwd=cwd, check=True, text=True, stdout=subprocess.PIPE
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Copy the working tree into a new repository, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qm",
        "All",
        cwd=folder,
    )
    return folder


def assert_shows(command, folder, *texts):
    """Run a command on a terminal until all the texts have appeared, then quit it with `q`."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"TERM": "xterm-256color"}
    with subprocess.Popen(
        command, cwd=folder, env=environment, start_new_session=True, **terminal
    ) as process:
        try:
            seen, deadline = b"", time.monotonic() + 120
            while process.poll() is None:
                assert time.monotonic() < deadline, seen[-2000:]
                if select.select([ours], [], [], 0.5)[0]:
                    seen += os.read(ours, 65536)
                elif all(text.encode() in seen for text in texts):
                    os.write(ours, b"q")
            assert process.returncode == 0 and all(text.encode() in seen for text in texts), seen[
                -2000:
            ]
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_runs_the_demo(repository, tmp_path, source):
    if source == "wheel":
        run("uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, repository, cwd=tmp_path)
        (what,) = tmp_path.glob("*.whl")
    else:
        what = f"git+{repository.as_uri()}"
    run("uv", "venv", "--quiet", "--python", sys.executable, "venv", cwd=tmp_path)
    pins = repository / "constraints.txt"
    run(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        "venv/bin/python",
        "--constraint",
        pins,
        what,
        cwd=tmp_path,
    )

    (installed,) = tmp_path.glob("venv/lib/*/site-packages/stackview")
    shipped = run("git", "ls-files", *PACKAGES, cwd=repository).splitlines()
    assert [name for name in shipped if not (installed / name).is_file()] == []
    assert not any((installed.parent / name).exists() for name in PACKAGES)
    command = tmp_path / "venv/bin/stackview"
    assert run(command, "--version", cwd=tmp_path).startswith("stackview")
    assert_shows([command, "demo"], tmp_path, "simulated", "Capacity", "failed")
