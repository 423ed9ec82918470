"""Hands the terminal to another program, such as an editor or ssh."""

import gc
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from textual.app import App, SuspendNotSupported

from stackview.engine import Refused


def run_in_terminal(
    app: App[Any], command: Sequence[str], what: str = "program", pause_after: int | None = None
) -> int:
    """Run a command, without a shell, and return its exit status. The screen waits meanwhile.

    After the status `pause_after`, its output stays until Enter is pressed. Raises Refused, which
    calls it `what`, if it cannot be started.
    """
    failure: OSError | None = None
    # Ctrl-C is meant for the other program.
    earlier = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        # Textual takes the terminal back only if nothing is raised in here.
        with app.suspend():
            gc.enable()  # The event loop pauses collection while it is busy, as it now is.
            try:
                return_code = subprocess.call(command)
            except OSError as error:
                failure = error
            else:
                if return_code == pause_after:
                    _wait_for_enter()
    except SuspendNotSupported:
        raise Refused("This terminal cannot be handed to another program.") from None
    finally:
        signal.signal(signal.SIGINT, earlier)
    if failure:
        raise Refused(f"The {what} '{command[0]}' cannot be started: {failure.strerror}.")
    return return_code


def _wait_for_enter() -> None:
    with suppress(OSError, ValueError):
        sys.stdout.write("Press Enter to go back to stackview. ")
        sys.stdout.flush()
        sys.stdin.readline()
