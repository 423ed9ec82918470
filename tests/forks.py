"""Runs engines and commands in processes of their own, forked to save their start-up time."""

import hashlib
import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path
from typing import NamedTuple

import click
from bench import Bench
from faults import around_writes, carry_out, prepare

from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.tui.cli import main


class ForkResult(NamedTuple):
    status: int
    output: str


class Forks:
    """A client of the fork server, which is this file run as a script."""

    def __init__(self):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._server = subprocess.Popen([sys.executable, __file__], env=environment, **pipes)

    def close(self):
        self._server.communicate()

    def kill(self, bench, operation, moment, delay=0, concurrency=1):
        """Run an operation, and SIGKILL it `delay` seconds after `moment`.

        Return False if it had ended by then. A number as `moment` counts the points just before and
        just after each write to the state. A text means the creation of a cloud object whose name
        starts with it.
        """
        (ended,) = self._run(bench, [["_be_killed", operation, moment, delay, concurrency]])
        assert ended.status in (0, -signal.SIGKILL), ended.output
        return ended.status != 0

    def commands(self, bench, *lines, largest_file=None):
        """Run command lines at the same moment, in the bench's folder and on its state."""
        return self._run(bench, [["_command", line.split(), largest_file] for line in lines])

    def _run(self, bench, jobs):
        home = bench.folder / "state"
        environment = os.environ | {"STACKVIEW_HOME": str(home)}
        if url := environment.get("STACKVIEW_STATE"):
            # As with --postgres, each folder stands for a schema.
            schema = hashlib.sha256(bytes(home)).hexdigest()[:16]
            environment["STACKVIEW_STATE"] = url[: -len(schema)] + schema
        order = [str(bench.folder), environment, jobs]
        print(json.dumps(order), file=self._server.stdin, flush=True)
        return [ForkResult(*ended) for ended in json.loads(self._server.stdout.readline())]


def _command(words, largest_file):
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    main(words, "stackview")


def _be_killed(operation, moment, delay, concurrency):
    moments = itertools.count()

    def die():
        time.sleep(delay)
        os.kill(os.getpid(), signal.SIGKILL)

    def die_at_moment(_):
        if next(moments) == moment:
            threading.Thread(target=die, daemon=True).start() if delay else die()

    def create_then_die(cloud, kind, fields, *rest, create=LocalCloud.create):
        item = create(cloud, kind, fields, *rest)
        return die() if item["name"].startswith(moment) else item

    if isinstance(moment, str):
        LocalCloud.create = create_then_die
    with (
        Bench(Path.cwd(), os.environ.get("STACKVIEW_STATE")) as bench,
        around_writes(die_at_moment),
    ):
        carry_out(bench, operation, concurrency=concurrency)


def _fork(job, gate):
    """Fork a child that runs `job` once the pipe `gate` is closed. Return its pid and output."""
    output, written = os.pipe()
    if child := os.fork():
        os.close(written)
        return child, output
    status = 0
    try:
        os.dup2(written, 1)
        os.dup2(written, 2)
        sys.stderr = sys.stdout
        os.close(gate[1])
        os.read(gate[0], 1)
        globals()[job[0]](*job[1:])
    except SystemExit as leaving:
        status = leaving.code
    except BaseException:
        traceback.print_exc()
        status = 99
    os._exit(status)


def _serve():
    # Whatever is imported on first use is then there for every fork.
    with tempfile.TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        prepare(bench, "delete")
    for name in ("create", "delete", "show", "list", "abandon"):
        main.get_command(click.Context(main), name)
    for line in sys.stdin:
        folder, environment, jobs = json.loads(line)
        os.chdir(folder)
        os.environ.update(environment)
        gate, ended = os.pipe(), []
        children = [_fork(job, gate) for job in jobs]
        for end in gate:
            os.close(end)
        for child, output in children:
            with os.fdopen(output) as stream:
                text = stream.read()
            ended.append([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), text])
        print(json.dumps(ended), file=sys.stdout, flush=True)  # noqa: T201


if __name__ == "__main__":
    _serve()
