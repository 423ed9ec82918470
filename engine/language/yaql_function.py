"""The `yaql` function. Its library runs in a helper process, started on first use."""

import atexit
import contextlib
import hashlib
import json
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

from ..model import limits
from ..model.time_limit import charge_time
from ..model.values import Value
from .function_arguments import FunctionError, FunctionLimitError, require_fully_known, require_text

_LIMIT_ERRORS = {
    "CollectionTooLargeException": f"a collection is over the limit of {limits.YAQL_ITEMS} items",
    "MemoryQuotaExceededException": f"a value is over the limit of {limits.YAQL_BYTES:,} bytes",
}
# The functions that give another result each time, and the one that can call them by name.
_VOLATILE = re.compile(r"\b(random|now|call)\b")
_CACHED_REPLIES, _CACHED_REPLY_BYTES = 4096, 16 * 2**10


class _YaqlProcess:
    """The helper process that evaluates yaql, and a cache of its replies."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        # By the digest of the request, the oldest first.
        self._cache: dict[bytes, bytes] = {}
        atexit.register(self._stop)

    def request(self, request: dict[str, Value]) -> Value:
        """Send a request to the helper and return the value. Raises FunctionError.

        The members of a group often send the same request, which is computed and timed only once.
        """
        line = json.dumps(request).encode() + b"\n"
        key = hashlib.sha256(line).digest()
        with self._lock:
            known = self._cache.pop(key, None)
            reply = known or self._send_or_fail(line)
            volatile = "data" in request and _VOLATILE.search(request["expression"])
            if not volatile and len(reply) <= _CACHED_REPLY_BYTES:
                self._cache[key] = reply
                if len(self._cache) > _CACHED_REPLIES:
                    del self._cache[next(iter(self._cache))]
        seconds, answer = json.loads(reply)
        charge_time(seconds, key, cached=bool(known))
        if "value" in answer:
            return answer["value"]
        if answer["kind"] == "MemoryError":
            size = limits.YAQL_PROCESS_BYTES // 2**20
            raise FunctionLimitError(f"it needs over the limit of {size} MiB of memory")
        if answer["kind"] in _LIMIT_ERRORS:
            raise FunctionError(_LIMIT_ERRORS[answer["kind"]])
        raise FunctionError("the expression failed: {}", answer["error"] or answer["kind"])

    def _send_or_fail(self, line: bytes) -> bytes:
        reply = b""
        try:
            with contextlib.suppress(OSError):
                reply = self._exchange(line)
        finally:
            # Stop it after an interrupt too, or its late reply would answer the next request.
            status = None if reply.endswith(b"\n") else self._stop()
        if status == -signal.SIGPROF:
            charge_time(limits.YAQL_SECONDS)
            raise FunctionLimitError(
                f"the expression ran over the limit of {limits.YAQL_SECONDS:g} s"
            )
        if not reply.endswith(b"\n"):
            raise FunctionError("the yaql library could not be run")
        return reply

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


_worker = _YaqlProcess()


def check_syntax(expression: str) -> None:
    _worker.request({"expression": expression})


def evaluate(args: dict[str, Value]) -> Value:
    expression = require_text(args["expression"], "'expression'")
    return _worker.request(
        {"expression": expression, "data": require_fully_known(args.get("data", {}))}
    )
