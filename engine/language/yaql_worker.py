"""The helper process of `yaql_function`. It reads a request and writes a reply as one JSON line.

A reply holds the processor time that was used, and the answer.

Only a separate process can be stopped when an expression is stuck in a regular expression or in
arithmetic. This file is run as a script, and imports nothing from the engine.
"""

import collections.abc
import contextlib
import datetime
import json
import resource
import signal
import sys
import time
from typing import Any


def _plain(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%S.%f")
    return list(value) if isinstance(value, collections.abc.Iterable) else str(value)


def serve(items: int, quota: int, seconds: float, memory: int) -> None:
    """Answer requests until standard input ends, within these limits."""
    import yaql

    engine = yaql.YaqlFactory().create({"yaql.limitIterators": items, "yaql.memoryQuota": quota})
    context = yaql.create_context()
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    for line in sys.stdin:
        start = time.process_time()
        request = json.loads(line)
        # The signal ends the process. It counts CPU time, so a busy machine causes no refusals.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            statement = engine(request["expression"])
            value = None
            if "data" in request:
                value = statement.evaluate(
                    {"data": request["data"]}, context.create_child_context()
                )
            answer = json.dumps({"value": value}, default=_plain)
        except Exception as error:
            answer = json.dumps({"kind": type(error).__name__, "error": str(error)[:500]})
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.stdout.write(f"[{time.process_time() - start:.6f}, {answer}]\n")
        sys.stdout.flush()


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
