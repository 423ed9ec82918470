"""Runs shell and Python tasks, each in a process group, so that a cancel ends all of it.

The processes are watched on the run's own event loop, which has little else to do: handing each
task to a thread and back costs as much as a short script does.
"""

import asyncio
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, TypeAlias

from ...model import limits
from ...model.values import Value
from ..errors import TaskFailed, output_too_large
from ..language.secret_names import is_secret_name
from ..previewed_files import python_files
from .context import TaskContext

# Waits until the task's start has been written to the state.
Commit: TypeAlias = Callable[[], Awaitable[None]]
_GRACE_SECONDS = 2
_POLL_MILLISECONDS = 20
# Linux takes no argument longer than 128 KiB.
_LONGEST_ARGUMENT = 30_000
# Bash starts up while the task's start is being written, and waits here until that is done.
_WAIT_FOR_COMMIT = "read _stackview || exit; exec </dev/null; "


def _anonymous_file(content: bytes) -> IO[bytes]:
    """Return a nameless file with this content, in memory if possible, as it may hold secrets."""
    file: IO[bytes] = (
        os.fdopen(os.memfd_create("stackview"), "w+b")
        if hasattr(os, "memfd_create")
        else tempfile.TemporaryFile()  # noqa: SIM115
    )
    file.write(content)
    file.seek(0)
    return file


async def run_shell(call: TaskContext, commit: Commit) -> Value:
    """Run a shell task, and return its `result` and `return_code`. Raises TaskFailed."""
    script = call.step.script
    assert script
    settings, body, start, file = script.assignments, script.text, _WAIT_FOR_COMMIT, None
    if len(body) >= _LONGEST_ARGUMENT:
        quoted = body.replace("'", "'\\''")
        settings, body = f"{settings}_stackview='{quoted}'\n", 'eval "$_stackview"'
    if "BASH_ENV" in call.environment or "BASH_ENV" in call.step.environment:
        await commit()  # Bash runs the BASH_ENV file before it waits for the commit.
    with ExitStack() as files:
        if settings:
            # Pass the values in a file: `ps` shows arguments, and children inherit the environment.
            file = files.enter_context(_anonymous_file(settings.encode(errors="surrogateescape")))
            start += f". /dev/fd/{file.fileno()}; exec {file.fileno()}<&-; "

        def clean_output(text: str) -> str:
            """Remove our start-up code where a bash syntax error quotes the first line."""
            return text.replace(f"`{start}", "`")

        # The start-up code shares the script's first line, so that bash's line numbers stay right.
        status, text = await _run_process(
            call, ["bash", "-c", start + body], file, commit, clean_output
        )
    output = {"result": text, "return_code": status}
    if status:
        raise TaskFailed(_failure_reason(call, status, text), output)
    return output


async def run_python(call: TaskContext, commit: Commit) -> Value:
    """Call `run(spec)` of a Python file in a new process, and return its result."""
    path = call.source_path(call.step.uses)
    if not path.is_file():
        raise TaskFailed(f"there is no file {path}")
    await commit()
    call.check_files(python_files(path))
    with _anonymous_file(json.dumps(call.spec).encode()) as file:
        host = str(Path(__file__).with_name("python_host.py"))
        command = [sys.executable, "-B", "-P", "-u", host, str(path), str(file.fileno())]
        status, text = await _run_process(call, command, file)
        file.seek(0)
        written = file.read(limits.TASK_OUTPUT_BYTES + 1)
    if len(written) > limits.TASK_OUTPUT_BYTES:
        raise output_too_large("what `run` returned")
    if status:
        raise TaskFailed(_failure_reason(call, status, text))
    if not written:
        raise TaskFailed(f"{path.name} ended before run() returned")
    answer = json.loads(written)
    if "error" in answer:
        raise TaskFailed(answer["error"])
    return answer["output"]


@lru_cache
def _find_program(name: str, path: str | None) -> str:
    """Find a program on `path`, or else on our own PATH: a manifest's PATH may lack bash."""
    return shutil.which(name, path=path) or shutil.which(name) or name


def _failure_reason(call: TaskContext, status: int, text: str) -> str:
    ending = f"ended by signal {-status}" if status < 0 else f"exit status {status}"
    printed = "" if is_secret_name(call.step.id) else call.secrets.scrub(text)
    last = printed.strip().rpartition("\n")[2][:200]
    return f"{ending}: {last}" if last else ending


def _start_process(
    call: TaskContext, command: list[str], file: IO[bytes] | None, waits_for_commit: bool
) -> "subprocess.Popen[bytes]":
    own = call.step.environment
    try:
        call.watchdog.start()
        return subprocess.Popen(
            command,
            bufsize=0,
            executable=_find_program(command[0], own.get("PATH", call.environment.get("PATH"))),
            stdin=subprocess.PIPE if waits_for_commit else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=call.folder,
            env=None if call.inherits_environment and not own else call.environment | own,
            pass_fds=[file.fileno()] if file else [],
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise TaskFailed(f"cannot start {command[0]}: {error}") from None


async def _run_process(
    call: TaskContext,
    command: list[str],
    file: IO[bytes] | None,
    commit: Commit | None = None,
    clean_output: Callable[[str], str] = str,
) -> tuple[int, str]:
    """Run a command to its end, logging its output. Return its exit status and that output.

    If `commit` is given, await it once the process has started, and then write a newline to the
    process's input to let it go on.
    """
    process, printed = _start_process(call, command, file, bool(commit)), bytearray()
    assert process.stdout
    call.watchdog.watch(process.pid)

    def log(lines: bytearray) -> None:
        if not is_secret_name(call.step.id):
            call.log(clean_output(lines.decode(errors="replace")))

    try:
        if commit and process.stdin:
            with process.stdin, suppress(BrokenPipeError):
                await commit()
                call.stop_check()()
                process.stdin.write(b"\n")
        check = call.stop_check()
        await _read_output(process.stdout.fileno(), printed, check, log)
        await _wait_for_exit(process, check)
    except BaseException as error:
        await _kill_group(process)
        if isinstance(error, TaskFailed):
            tail = printed[-(2**16) :].partition(b"\n")[2] if len(printed) > 2**16 else printed
            result = tail.decode(errors="replace")
            error.output = {"result": result, "return_code": process.returncode}
        raise
    finally:
        call.watchdog.watch(None)
        process.stdout.close()
    return process.returncode, clean_output(printed.decode(errors="replace"))


async def _wait_readable(descriptor: int, check: Callable[[], None]) -> None:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    while not poll.poll(_POLL_MILLISECONDS):
        await asyncio.sleep(0)
        check()


async def _read_output(
    pipe: int, printed: bytearray, check: Callable[[], None], log: Callable[[bytearray], None]
) -> None:
    logged = 0
    while True:
        await _wait_readable(pipe, check)
        chunk = os.read(pipe, 2**16)
        printed += chunk
        if len(printed) > limits.TASK_OUTPUT_BYTES:
            raise output_too_large("its output", "; send it to a file")
        # Whole lines only, so that no secret is cut in two.
        end = printed.rfind(b"\n", len(printed) - len(chunk)) + 1 if chunk else len(printed)
        if end > logged:
            log(printed[logged:end])
            logged = end
        if not chunk:
            return
        await asyncio.sleep(0)
        check()


async def _wait_for_exit(process: "subprocess.Popen[bytes]", check: Callable[[], None]) -> None:
    """Wait for a process to exit, which may be long after it has closed its output."""
    if process.poll() is None and hasattr(os, "pidfd_open"):
        with suppress(OSError), os.fdopen(os.pidfd_open(process.pid), "rb", 0) as ended:
            await _wait_readable(ended.fileno(), check)
    while process.poll() is None:
        check()
        await asyncio.sleep(0.001)


async def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    """End a process group with SIGTERM, and with SIGKILL after a grace period."""
    deadline = time.monotonic() + _GRACE_SECONDS
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            process.poll()
            os.killpg(process.pid, 0)
            await asyncio.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
