"""Gives the terminal back to the shell on ctrl+z, and takes it again after `fg`.

A stopped process can neither renew a lease nor end a transaction. Its operation would hold up
other writers on SQLite, and count as interrupted on PostgreSQL. So while an operation runs, the
process stops only until the shell has taken the terminal, and then goes on in the background.
"""

import gc
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from .wording import clean

if TYPE_CHECKING:
    from .app import Stackview

_POLL_SECONDS = 0.05
# A program that says when it is ready, waits up to 2 seconds for the process group in its argument
# to lose the terminal, and then continues that group.
_WAKER = """
import os, signal, sys, time
group = int(sys.argv[1])
print(flush=True)
try:
    for _ in range(200):
        if os.tcgetpgrp(0) != group:
            break
        time.sleep(0.01)
finally:
    os.killpg(group, signal.SIGCONT)
"""


def is_in_background() -> bool:
    """Return whether another job, such as the shell, has this process's terminal."""
    with suppress(OSError):
        return os.tcgetpgrp(0) != os.getpgrp()
    return False


def go_to_shell(app: "Stackview") -> None:
    """Suspend the screen, and return once it is in the foreground again."""
    running = ", ".join(clean(operation.stack) for operation in app.running_operations)
    try:
        # Textual takes the terminal back only if nothing is raised in here.
        with app.suspend(), suppress(OSError):
            gc.enable()  # The event loop pauses collection while it is busy, as it now is.
            note = f"The operation on {running} goes on in the background. " * bool(running)
            sys.stdout.write(f"{note}Type fg to go back to stackview.\n")
            sys.stdout.flush()
            if running:
                _stop_briefly()
            else:
                _stop()
            while is_in_background():
                time.sleep(_POLL_SECONDS)
    except SuspendNotSupported:
        app.show_toast("This terminal cannot be handed to a shell.", "warning")


def _stop() -> None:
    """Stop the whole job, as a terminal does, so that a wrapper such as `uv run` stops too.

    The system ignores this if there is no shell that could continue the job.
    """
    earlier = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    try:
        os.killpg(os.getpgrp(), signal.SIGTSTP)
    finally:
        signal.signal(signal.SIGTSTP, earlier)


def _stop_briefly() -> None:
    """Stop the job, and have it continued as soon as the shell has the terminal."""
    command = [sys.executable, "-I", "-S", "-c", _WAKER, str(os.getpgrp())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as waker:
        assert waker.stdout
        if waker.stdout.readline():
            _stop()
        waker.kill()
