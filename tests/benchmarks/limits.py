"""Measures the time and memory that the command takes to refuse each oversized input.

python tests/benchmarks/limits.py [NAME ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from oversized import CASES

SECONDS, MEBIBYTES = 5, 1024
# Limit CPU time and memory, so that input that is not refused cannot exhaust the machine.
LAUNCH = """
import resource
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from stackview.tui.cli import main
main()
"""


def write(name, folder):
    CASES[name].write(folder)


def measure(case, command, folder):
    """Run a command on an oversized case, and return its wall seconds, CPU seconds and peak MiB.

    A fourth value is empty if the input was refused as expected, and otherwise quotes the output.
    """
    places = {"STACKVIEW_HOME": str(folder / "state"), "XDG_CONFIG_HOME": str(folder / "config")}
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCH, *command.split()],
        cwd=folder,
        env=os.environ | places | {"COLUMNS": "500"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    refused = os.waitstatus_to_exitcode(status) == case.status and case.words in said
    cost = time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return *cost, "" if refused else f"{command[:30]} said: {said[-200:]!r}"


def main(names):
    failed = False
    print(f"{'':30}{'seconds':>8}{'of CPU':>8}{'MiB':>6}")
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as folder:
            # Write the files in another process, since a child inherits its parent's peak memory.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write, name, Path(folder)).result()
            runs = [measure(CASES[name], words, Path(folder)) for words in CASES[name].commands]
        seconds, cpu, memory, wrong = map(max, zip(*runs, strict=True))
        print(f"{name:30}{seconds:8.1f}{cpu:8.1f}{memory:6.0f}  {wrong}", flush=True)
        failed |= bool(wrong) or seconds > SECONDS or memory > MEBIBYTES
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
