"""The `--debug` option, which sends the engine's log to standard error or to a file."""

import os
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TextIO

import click

_KEY = "stackview.debug"


class _LogWriter:
    file: TextIO | None = None

    def write(self, line: str) -> None:
        from ..wording import clean

        # A log that cannot be written must not fail the step that is being logged.
        with suppress(OSError, ValueError):
            stream = self.file or sys.stderr
            stream.write(f"{datetime.now().time().isoformat('milliseconds')} {clean(line)}\n")
            stream.flush()


def _start_log(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and _KEY not in context.meta and not context.resilient_parsing:
        from stackview.engine import debug_log

        output = context.meta[_KEY] = _LogWriter()
        context.find_root().with_resource(debug_log(output.write))


def debug_option(hidden: bool) -> click.Option:
    return click.Option(
        ["--debug"],
        is_flag=True,
        expose_value=False,
        # Start the log before any other option reads a secret, so that it can mask it.
        is_eager=True,
        callback=_start_log,
        hidden=hidden,
        help="Log each step and cloud call to standard error. The screen logs to debug.log in "
        "$STACKVIEW_HOME. Secrets are masked, and headers and bodies are left out.",
    )


def log_to_file(context: click.Context, folder: Path) -> None:
    """Send the log, if there is one, to a file, because the screen is taking the terminal."""
    if (output := context.meta.get(_KEY)) is None:
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / "debug.log"
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    output.write(f"the log is in {path}")
    output.file = context.find_root().with_resource(os.fdopen(descriptor, "a", errors="replace"))
