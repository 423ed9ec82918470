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
    has_stopped = False
    # Textual takes the terminal back only if nothing is raised within `suspend`.
    with suppress(SuspendNotSupported), app.suspend(), suppress(OSError):
        gc.enable()  # The event loop pauses collection while it is busy, as it now is.
        note = f"The operation on {running} goes on in the background. " * bool(running)
        sys.stdout.write(f"{note}Type fg to go back to stackview.\n")
        sys.stdout.flush()
        has_stopped = _stop_briefly() if running else _stop()
        while is_in_background():
            time.sleep(_POLL_SECONDS)
    if not has_stopped:
        app.show_toast("stackview was not started as a job of a shell, so it stays.", "warning")


def _stop() -> bool:
    """Stop the whole job, as a terminal does, so that a wrapper such as `uv run` stops too.

    Returns False if the system ignored this, as it does when no shell could continue the job.
    """
    continued: list[int] = []
    on_continue = signal.signal(signal.SIGCONT, lambda number, _: continued.append(number))
    earlier = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    try:
        os.killpg(os.getpgrp(), signal.SIGTSTP)
    finally:
        signal.signal(signal.SIGTSTP, earlier)
        signal.signal(signal.SIGCONT, on_continue)
    return bool(continued)


def _stop_briefly() -> bool:
    """Stop the job, and have it continued as soon as the shell has the terminal."""
    command = [sys.executable, "-I", "-S", "-c", _WAKER, str(os.getpgrp())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as waker:
        assert waker.stdout
        has_stopped = bool(waker.stdout.readline()) and _stop()
        waker.kill()
    return has_stopped
