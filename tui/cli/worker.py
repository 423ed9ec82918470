"""`stackview worker`: runs a team's operations from Temporal."""

import os
import signal
import threading
from datetime import datetime

import click

from .failures import INTERRUPTED
from .options import ignored_yes_option, open_engine
from .output import format_time, ignore_closed_output, print_result

_FINISHING = b"Finishing what is running. Another signal leaves it to the other workers.\n"


@click.command()
@click.option(
    "--capacity",
    type=click.IntRange(1, 1000),
    default=4,
    metavar="N",
    help="Operations to run at once (4).",
)
@click.option(
    "--allow-local-tasks",
    is_flag=True,
    help="Let manifests run programs and touch files on this machine.",
)
@ignored_yes_option
def worker(capacity: int, allow_local_tasks: bool, as_json: bool) -> None:
    """Carry out the plans that are applied with --temporal, until it is told to stop.

    \b
    stackview worker --temporal localhost:7233 --state postgresql://db/stackview
    """
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            os._exit(INTERRUPTED)
        stop.set()
        os.write(2, _FINISHING)

    def report(line: str) -> None:
        now = datetime.now().astimezone()
        print_result(as_json, {"time": now, "message": line}, [f"{format_time(now)}  {line}"])

    ignore_closed_output()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    open_engine().work(stop, capacity=capacity, allow_local_tasks=allow_local_tasks, tell=report)
