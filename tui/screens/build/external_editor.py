"""Runs the user's own editor on a file."""

import gc
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from textual.app import App, SuspendNotSupported

from stackview.engine import Refused

# These editors take `+LINE` as an argument.
_TAKE_LINE = {"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "joe", "mg"}


def editor_command() -> list[str]:
    """Return the command in $VISUAL or $EDITOR, or else `vi`. Raise Refused if it cannot be run."""
    name = next((name for name in ("VISUAL", "EDITOR") if os.environ.get(name, "").strip()), None)
    if name is None:
        if not shutil.which("vi"):
            raise Refused("No editor is named. Set VISUAL or EDITOR, such as to 'code --wait'.")
        return ["vi"]
    given = os.environ[name]
    try:
        words = [given] if shutil.which(given) else shlex.split(given)
    except ValueError as error:
        raise Refused(f"{name} cannot be read as a command: {str(error).lower()}.") from None
    program = os.path.expanduser(words[0])  # noqa: PTH111
    if not shutil.which(program):
        raise Refused(f"{name} names the editor '{words[0]}', and there is no such program.")
    return [program, *words[1:]]


def run_editor(app: App[None], command: list[str], file: Path, line: int) -> int:
    """Hand the terminal to the editor until it ends, and return its exit status.

    Raise Refused if the editor cannot be started.
    """
    place = [f"+{line}"] * (Path(command[0]).name in _TAKE_LINE)
    failure: OSError | None = None
    # Ctrl-C is meant for the editor.
    earlier = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        # Textual takes the terminal back only if nothing is raised in here.
        with app.suspend():
            gc.enable()  # The event loop pauses collection while it is busy, as it now is.
            try:
                return_code = subprocess.call([*command, *place, str(file)])
            except OSError as error:
                failure = error
    except SuspendNotSupported:
        raise Refused("This terminal cannot be handed to another program.") from None
    finally:
        signal.signal(signal.SIGINT, earlier)
    if failure:
        raise Refused(f"The editor '{command[0]}' cannot be started: {failure.strerror}.")
    return return_code
