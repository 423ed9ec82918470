"""Times stackview and spacectl 2.0.10 on the same 200 trivial shell tasks, including start-up.

python tests/benchmarks/manifests.py [--tasks N] [--runs N]

It needs uv, and takes about half a minute.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from manifest_support import peer_folder, shell


def spacectl():
    folder = peer_folder("spacectl")
    if not (folder / "bin/spacectl").exists():
        subprocess.run(
            ["uv", "venv", "-q", "--clear", "--no-project", "-p", "3.11", folder], check=True
        )
        packages = ["spacectl==2.0.10", "setuptools<81"]
        subprocess.run(["uv", "pip", "install", "-q", "-p", folder, *packages], check=True)
    return folder / "bin/spacectl"


def measure(command, folder, count):
    """Run a command, check its output, and return wall and CPU seconds, children included."""
    out = folder / "out.txt"
    out.unlink(missing_ok=True)
    env = os.environ | dict.fromkeys(("HOME", "STACKVIEW_HOME", "XDG_CONFIG_HOME"), str(folder))
    # Both start from bytecode, as installed programs do.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert out.read_text().splitlines() == [f"hello {n}" for n in range(count)]
    return wall, sum(after[:2]) - sum(before[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    ours = Path(sys.executable).with_name("stackview")
    commands = {
        "stackview": [ours, "apply", "-f", "main.yaml", "--yes"],
        "spacectl": [spacectl(), "apply", "main.yaml"],
    }
    tasks = [shell(f"echo ${{{{ var.word }}}} {n} >> out.txt") for n in range(options.tasks)]
    times = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.yaml").write_text(
            yaml.safe_dump({"var": {"word": "hello"}, "tasks": tasks})
        )
        # The two take turns, so that both meet the same load. The first round only warms up.
        for _ in range(options.runs + 1):
            for name, command in commands.items():
                times[name].append(measure(command, Path(folder), options.tasks))
    for index, clock in enumerate(("wall", "CPU")):
        own, peer = (median(run[index] for run in runs[1:]) for runs in times.values())
        result = f"{peer / own:.1f} times faster" + " (the target is 2)" * (clock == "wall")
        print(f"{clock}: stackview {own:.2f} s, spacectl {peer:.2f} s, {result}")


if __name__ == "__main__":
    main()
