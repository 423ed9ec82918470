"""Kills the running task's processes if stackview dies, so that they cannot overlap a retry."""

import subprocess
from contextlib import suppress

# The script keeps the last line that it reads. Its input ends when stackview does, in any way.
_SCRIPT = 'while read -r line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group"'


class Watchdog:
    """A small shell process that kills the current task's process group if stackview dies.

    One serves a whole run, and is started with the first task that needs it.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Start the process, unless it is running. Raises OSError."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={},
                start_new_session=True,
            )

    def watch(self, group: int | None) -> None:
        """Name the running task's process group, or None once the task has ended."""
        if self._process and self._process.stdin:
            with suppress(BrokenPipeError):
                self._process.stdin.write(f"{group or ''}\n".encode())

    def close(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            # Kill it rather than wait: a fork of this process may hold its input open.
            self._process.kill()
            self._process.wait()
        self._process = None
