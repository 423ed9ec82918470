"""Evaluates yaql for `yaql_function`, one JSON line each way.

A reply is the processor time that was used, and the answer.

It is a process of its own because nothing else can stop an expression that is stuck in a regular
expression or in arithmetic. It is run as a script and imports nothing from the engine.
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
    import yaql

    engine = yaql.YaqlFactory().create({"yaql.limitIterators": items, "yaql.memoryQuota": quota})
    context = yaql.create_context()
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    for line in sys.stdin:
        start = time.process_time()
        request = json.loads(line)
        # The signal ends the process. It counts CPU time, so a busy machine refuses nothing more.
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
