"""Shell tasks and Python files. Each runs as a process group, which a cancel ends whole."""

import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

from ...language.manifest.secrets import is_secret_name
from ...model import limits
from ...model.values import Value
from .call import POLL_SECONDS, Call, TaskFailed, too_much_output

_GRACE_SECONDS = 2
# Linux takes no argument longer than 128 KiB.
_LONGEST_ARGUMENT = 30_000


def _nameless_file() -> IO[bytes]:
    """In memory where the system can, since it may hold secrets."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("stackview"), "w+b")
    return tempfile.TemporaryFile()


def shell(call: Call) -> Value:
    script = call.turn.script
    assert script
    quiet = is_secret_name(call.turn.id)
    if not script.values and len(script.text) < _LONGEST_ARGUMENT:
        status, text = _run(call, ["bash", "-c", script.text], None, quiet)
    else:
        # Through a file without a name: `ps` shows arguments, and children inherit the environment.
        with _nameless_file() as file:
            settings, body = script.values, script.text
            if len(body) >= _LONGEST_ARGUMENT:
                quoted = body.replace("'", "'\\''")
                settings, body = f"{settings}_stackview='{quoted}'\n", 'eval "$_stackview"'
            file.write(settings.encode(errors="surrogateescape"))
            file.seek(0)
            # On the script's first line, so that bash's line numbers stay right.
            start = f". /dev/fd/{file.fileno()}; exec {file.fileno()}<&-; "
            status, text = _run(call, ["bash", "-c", start + body], file, quiet)
    output = {"result": text, "return_code": status}
    if status:
        raise TaskFailed(_failure(status, "" if quiet else call.secrets.scrub(text)), output)
    return output


def python(call: Call) -> Value:
    path = call.source(call.turn.uses)
    if not path.is_file():
        raise TaskFailed(f"there is no file {path}")
    with _nameless_file() as file:
        file.write(json.dumps(call.spec).encode())
        file.seek(0)
        host = str(Path(__file__).with_name("python_host.py"))
        command = [sys.executable, "-B", "-P", "-u", host, str(path), str(file.fileno())]
        quiet = is_secret_name(call.turn.id)
        status, text = _run(call, command, file, quiet)
        file.seek(0)
        written = file.read(limits.TASK_OUTPUT_BYTES + 1)
    if len(written) > limits.TASK_OUTPUT_BYTES:
        raise TaskFailed(too_much_output("what `run` returned"))
    if status or not written:
        raise TaskFailed(_failure(status, "" if quiet else call.secrets.scrub(text)))
    answer = json.loads(written)
    if "error" in answer:
        raise TaskFailed(answer["error"])
    return answer["output"]


@lru_cache
def _program(name: str, path: str | None) -> str:
    """A manifest's own PATH need not have bash on it."""
    return shutil.which(name, path=path) or shutil.which(name) or name


def _failure(status: int, text: str) -> str:
    ending = f"ended by signal {-status}" if status < 0 else f"exit status {status}"
    last = text.strip().rpartition("\n")[2][:200]
    return f"{ending}: {last}" if last else ending


def _run(call: Call, command: list[str], file: IO[bytes] | None, quiet: bool) -> tuple[int, str]:
    check = call.watch()
    environment = call.environment | call.turn.environment
    try:
        process = subprocess.Popen(
            command,
            executable=_program(command[0], environment.get("PATH")),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=call.folder,
            env=environment,
            pass_fds=[file.fileno()] if file else [],
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise TaskFailed(f"cannot start {command[0]}: {error}") from None
    assert process.stdout
    printed, said, reading = bytearray(), 0, True
    try:
        with process.stdout, selectors.PollSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            while reading:
                check()
                if not selector.select(POLL_SECONDS):
                    continue
                chunk = os.read(process.stdout.fileno(), 2**16)
                printed += chunk
                if len(printed) > limits.TASK_OUTPUT_BYTES:
                    raise TaskFailed(too_much_output("its output") + "; send it to a file")
                # Whole lines only, so that no secret is cut in two.
                reading = bool(chunk)
                end = printed.rfind(b"\n", len(printed) - len(chunk)) + 1 if chunk else len(printed)
                if end > said and not quiet:
                    call.say(printed[said:end].decode(errors="replace"))
                    said = end
        while process.returncode is None:
            check()
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
    except TaskFailed as error:
        _end_group(process)
        tail = printed[-(2**16) :].partition(b"\n")[2] if len(printed) > 2**16 else printed
        error.output = {"result": tail.decode(errors="replace"), "return_code": process.returncode}
        raise
    return process.returncode, printed.decode(errors="replace")


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + _GRACE_SECONDS
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            process.poll()
            os.killpg(process.pid, 0)
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
