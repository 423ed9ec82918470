"""The `yaql` function. Its library runs in a helper process, started on first use."""

import atexit
import contextlib
import json
import signal
import subprocess
import sys
import threading
from functools import lru_cache
from pathlib import Path

from ..model import limits
from ..model.values import Value
from .arguments import Excess, Fault, need_all, need_text

_LIMIT_ERRORS = {
    "CollectionTooLargeException": f"a collection is over the limit of {limits.YAQL_ITEMS} items",
    "MemoryQuotaExceededException": f"a value is over the limit of {limits.YAQL_BYTES:,} bytes",
}


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def ask(self, request: dict[str, Value]) -> Value:
        line = json.dumps(request).encode() + b"\n"
        with self._lock:
            reply = b""
            try:
                with contextlib.suppress(OSError):
                    reply = self._exchange(line)
            finally:
                # Also after an interrupt, or a late reply would answer the next question.
                status = None if reply.endswith(b"\n") else self._stop()
        if status == -signal.SIGPROF:
            raise Excess(f"the expression ran over the limit of {limits.YAQL_SECONDS:g} s")
        if not reply.endswith(b"\n"):
            raise Fault("the yaql library could not be run")
        answer = json.loads(reply)
        if "value" in answer:
            return answer["value"]
        if answer["kind"] == "MemoryError":
            size = limits.YAQL_PROCESS_BYTES // 2**20
            raise Excess(f"it needs over the limit of {size} MiB of memory")
        if answer["kind"] in _LIMIT_ERRORS:
            raise Fault(_LIMIT_ERRORS[answer["kind"]])
        raise Fault("the expression failed: {}", answer["error"] or answer["kind"])

    def _exchange(self, line: bytes) -> bytes:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            bounds = [
                limits.YAQL_ITEMS,
                limits.YAQL_BYTES,
                limits.YAQL_SECONDS,
                limits.YAQL_PROCESS_BYTES,
            ]
            script = str(Path(__file__).with_name("yaql_worker.py"))
            self._process = subprocess.Popen(
                [sys.executable, "-P", script, json.dumps(bounds)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(line)
        self._process.stdin.flush()
        return self._process.stdout.readline()

    def _stop(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with contextlib.suppress(OSError), process:
            process.kill()
        return process.wait()


_worker = _Worker()


@lru_cache(maxsize=1024)
def check_syntax(expression: str) -> None:
    _worker.ask({"expression": expression})


def evaluate(args: dict[str, Value]) -> Value:
    expression = need_text(args["expression"], "'expression'")
    return _worker.ask({"expression": expression, "data": need_all(args.get("data", {}))})
