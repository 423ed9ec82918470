"""`stackview worker` and `listen`: the commands that run until they are told to stop."""

import os
import signal
import threading
from datetime import datetime
from functools import partial

import click

from .failures import INTERRUPTED
from .options import ignored_yes_option, open_engine, signal_url_option
from .output import format_time, ignore_closed_output, print_result


def _stop_on_signal(successor: str) -> threading.Event:
    """Return an event that SIGTERM or Ctrl-C sets. A second one ends the process at once."""
    stop = threading.Event()
    notice = f"Finishing what is running. Another signal leaves it to {successor}.\n".encode()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            os._exit(INTERRUPTED)
        stop.set()
        os.write(2, notice)

    ignore_closed_output()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    return stop


def _report(as_json: bool, line: str) -> None:
    now = datetime.now().astimezone()
    print_result(as_json, {"time": now, "message": line}, [f"{format_time(now)}  {line}"])


@click.command()
@click.option(
    "--capacity",
    type=click.IntRange(1, 1000),
    default=4,
    metavar="N",
    help="Run at most N operations at once. The default is 4.",
)
@click.option(
    "--allow-local-tasks",
    is_flag=True,
    help="Let manifests run programs and touch files on this machine. Anybody with the "
    "state's key can then do so.",
)
@signal_url_option
@ignored_yes_option
def worker(capacity: int, allow_local_tasks: bool, as_json: bool) -> None:
    """Carry out the plans that a team applies with --temporal, until it is stopped.

    It needs the `team` extra, the team's state and its key. It uses its own clouds.yaml and
    plugins, so give every worker the same ones, and the same version of stackview. With --os-cloud
    or OS_CLOUD, it fails the operations of every other cloud.

    Ctrl-C or SIGTERM lets it finish what it is running. A second one leaves that to the other
    workers.

    \b
    stackview worker --temporal localhost:7233 --state postgresql://db/stackview
    """
    stop, tell = _stop_on_signal("the other workers"), partial(_report, as_json)
    open_engine().work(stop, capacity=capacity, allow_local_tasks=allow_local_tasks, tell=tell)


@click.command()
@signal_url_option
@ignored_yes_option
def listen(as_json: bool) -> None:
    """Receive the signals of alarms and guests for all stacks, until it is stopped.

    A signal to a scaling policy resizes its group, and nobody is asked first. If it is refused, as
    during a cooldown, `stackview events` says why.

    It serves every cloud and ignores OS_CLOUD, unless you give --os-cloud. It speaks plain HTTP:
    behind NAT or a TLS proxy, give the outer address here and set `signal_bind` in config.yaml.
    Ctrl-C or SIGTERM lets it finish what it is running.

    \b
    stackview listen --signal-url http://192.0.2.7:8600
    """
    engine, printing = open_engine(), threading.Lock()

    def tell(line: str) -> None:
        # Other commands print the engine's warnings at their end, which may be months away.
        with printing:
            while engine.warnings:
                _report(as_json, f"warning: {engine.warnings.pop(0)}")
            _report(as_json, line)

    engine.listen(_stop_on_signal("the next listener"), tell=tell)
