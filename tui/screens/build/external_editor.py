"""Runs the user's own editor on a file."""

import os
import shlex
import shutil
from pathlib import Path

from textual.app import App

from stackview.engine import Refused

from ...other_programs import run_in_terminal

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
    return run_in_terminal(app, [*command, *place, str(file)], "editor")
