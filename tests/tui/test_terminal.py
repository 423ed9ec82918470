"""The installed command in a real pseudo-terminal."""

import os
import sys
import termios
import time
from contextlib import closing
from pathlib import Path

import pexpect
import pyte
import pytest
from bench import hot, probe
from manifest_support import shell

COMMAND = str(Path(sys.executable).with_name("stackview"))
# Private modes: the other screen, the mouse's reports, bracketed paste, and the visible cursor.
OTHER_SCREEN, MOUSE, PASTE, CURSOR = 1049, 1000, 2004, 25


class Session:
    def __init__(self, folder, *arguments, command=None, **environment):
        self.screen, self.raw = pyte.Screen(100, 30), b""
        self._stream = pyte.ByteStream(self.screen)
        own = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "PYTHONIOENCODING": ""}
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        # The shell outlives the command, so that the terminal can be looked at afterwards.
        script = 'echo ready; read go; "$@"; echo "status $?"; read done'
        program, *words = command or ["sh", "-c", script, "sh", COMMAND, *arguments]
        self.child = pexpect.spawn(
            program,
            words,
            cwd=folder,
            env=inherited | own | environment,
            dimensions=(30, 100),
        )

    def __enter__(self):
        self.see("ready")
        self.at_first = termios.tcgetattr(self.child.child_fd)
        self.child.sendline()
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def see(self, *texts):
        deadline = time.monotonic() + 60
        while not all(text in (shown := "\n".join(self.screen.display)) for text in texts):
            assert time.monotonic() < deadline, f"waited in vain for {texts}:\n{shown}"
            try:
                data = self.child.read_nonblocking(1 << 16, timeout=1)
            except pexpect.TIMEOUT:
                continue
            self.raw += data
            self._stream.feed(data)

    def modes(self):
        return {
            mode for mode in (OTHER_SCREEN, MOUSE, PASTE, CURSOR) if mode << 5 in self.screen.mode
        }


def test_a_stack_is_updated_by_keys_and_the_terminal_is_left_as_it_was(bench):
    bench.apply(hot({"first": probe()}), name="shop")
    bench.write("main.yaml", hot({"first": probe(), "second": probe()}))
    with Session(bench.folder) as session:
        session.see("local cloud (simulated)", "shop · CREATE_COMPLETE", "✔ first")
        # This shell has no job control.
        session.child.send("\x1a")
        session.see("not started as a job of a shell")
        assert session.modes() == {OTHER_SCREEN, MOUSE, PASTE}
        session.child.send("p")
        session.see("+ second", "a apply")
        session.child.send("a")
        session.see("shop · UPDATE_COMPLETE", "✔ second")
        session.screen.resize(40, 140)
        session.child.setwinsize(40, 140)
        session.see("Placement")
        session.child.send("q")
        session.see("status 0")
        assert session.modes() == {CURSOR}
        assert termios.tcgetattr(session.child.child_fd) == session.at_first
    assert set(bench.ids("shop")) == {"first", "second"}


@pytest.mark.parametrize(
    ("arguments", "environment"), [(["--ascii"], {}), ([], {"LC_ALL": "C"})], ids=["flag", "locale"]
)
def test_no_byte_beyond_ascii_reaches_the_terminal(bench, arguments, environment):
    bench.apply(hot({"first": probe()}), name="shop")
    with Session(bench.folder, *arguments, **environment) as session:
        session.see("shop . CREATE_COMPLETE", "+ first")
        session.child.send("q")
        session.see("status 0")
        assert session.raw.isascii()
    with Session(bench.folder, "show", "shop", *arguments, **environment) as session:
        session.see("first", "status 0")
        assert session.raw.isascii()


def test_a_key_right_after_escape_does_not_lose_it_unless_the_chord_has_a_use(bench):
    file = bench.write("site.yaml", "heat_template_version: 2021-04-16\n")
    bench.engine.config.mkdir(parents=True, exist_ok=True)
    (bench.engine.config / "config.yaml").write_text("keys: {app.tab_types: alt+t}\n")
    with Session(bench.folder, str(file)) as session:
        session.see("✔ valid")
        session.child.send("Gi# done\x1b:w\r")
        session.see("Saved")
        session.child.send("\x1bt")
        session.see("can be created")
    assert file.read_text().endswith("\n# done")


def test_ctrl_z_goes_to_the_shell_while_an_operation_goes_on_and_fg_comes_back(bench):
    gate = bench.folder / "gate"
    os.mkfifo(gate)
    bench.write("job.yaml", {"tasks": [shell(f"cat {gate}", id="wait"), shell("true", id="last")]})
    session = Session(bench.folder, command=["bash", "--norc", "-i"], PS1="prompt$ ", HISTFILE="")
    with closing(session.child):
        session.child.sendline(COMMAND)
        session.see("There are no stacks yet")
        session.child.send("\x1a")
        session.see("Type fg to go back", "Stopped")
        assert not session.modes() & {OTHER_SCREEN, MOUSE}
        session.child.sendline("clear; fg")
        session.see("There are no stacks yet")
        session.child.send(":new job.yaml\r\r")
        session.see("a apply")
        session.child.send("a")
        session.see("job · RUN_IN_PROGRESS")
        session.child.send("\x1a")
        session.see("The operation on job goes on", "Stopped")
        gate.write_text("go")
        assert [*bench.engine.follow("job")][-1].status == "RUN_COMPLETE"
        session.child.sendline("fg")
        session.see("job · RUN_COMPLETE", "✔ last")
        assert b"not started as a job" not in session.raw
        assert session.modes() == {OTHER_SCREEN, MOUSE, PASTE}
