"""A real Temporal server, and workers in processes of their own."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from bench import eventually
from manifest_support import TESTS, peer_folder

STACKVIEW = Path(sys.executable).with_name("stackview")


class TemporalServer:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self._port}"
        self._folder = peer_folder("temporal")

    def _script(self, command, *more):
        words = [TESTS / "peers/temporal", command, self._folder, *more]
        return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

    def up(self, empty=False):
        for file in self._folder.glob("temporal.db*") if empty else ():
            file.unlink()
        self._script("up", str(self._port))

    def down(self):
        self._script("down")

    def workflow(self, command, job):
        """Run `temporal workflow COMMAND` on a job's workflow, and return its JSON."""
        which = ["--workflow-id", f"stackview-{job}", "--address", self.address]
        return json.loads(self._script("cli", "workflow", command, *which, "--output", "json"))


@contextmanager
def temporal_server():
    server = TemporalServer()
    server.up(empty=True)
    try:
        yield server
    finally:
        server.down()


class Workers:
    """Starts worker processes, which take the state and its key from this process's environment."""

    def __init__(self, address, folder):
        self._address, self._folder, self._started = address, folder, []

    def start(self, *options):
        log = self._folder / f"worker-{len(self._started)}.log"
        with log.open("w") as out:
            words = [STACKVIEW, "worker", "--temporal", self._address, *options]
            worker = subprocess.Popen(words, stdout=out, stderr=subprocess.STDOUT)
        self._started.append(worker)
        worker.output = log.read_text
        eventually(lambda: "is ready" in worker.output() or worker.poll() is not None, 60)
        assert worker.poll() is None, worker.output()
        return worker

    def close(self):
        for worker in self._started:
            worker.send_signal(signal.SIGKILL)
            worker.wait()
