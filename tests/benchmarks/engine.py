"""Benchmarks the engine against the real Heat and OpenTofu on the same graph, as whole processes.

python tests/benchmarks/engine.py [--only PART ...] [--runs N]

`--only start-up tofu` takes under three minutes, and Heat's part about ten. Heat's needs uv;
OpenTofu's needs `tofu` or micromamba.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

import httpx
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from manifest_support import TESTS, peer_folder

LAYERS, STACKS = 10, 10
STACKVIEW = Path(sys.executable).with_name("stackview")


class Cost(NamedTuple):
    wall: float
    cpu: float
    mib: float = 0


def graph(size):
    """Return a layered graph: each resource's name, with the two it reads in the layer before."""
    width = size // LAYERS
    return {
        f"r{layer}_{n}": [f"r{layer - 1}_{(n + step) % width}" for step in (0, 1) if layer]
        for layer in range(LAYERS)
        for n in range(width)
    }


def hot(needs, edited=False):
    lines = ["heat_template_version: 2021-04-16", "resources:"]
    for number, (name, reads) in enumerate(needs.items(), 1):
        parts = ", ".join(f"{{get_attr: [{other}, value]}}" for other in reads)
        joint = "+" if edited and number == len(needs) else ""
        value = f"{{list_join: ['{joint}', [{parts}]]}}" if reads else "x"
        lines += [f"  {name}:", "    type: OS::Heat::Value", "    properties:"]
        lines.append(f"      value: {value}")
    return "\n".join([*lines, "outputs:", f"  last: {{value: {{get_attr: [{name}, value]}}}}", ""])


def hcl(needs):
    lines = []
    for name, reads in needs.items():
        parts = ", ".join(f"terraform_data.{other}.output" for other in reads)
        value = f'join("", [{parts}])' if reads else '"x"'
        lines.append(f'resource "terraform_data" "{name}" {{ input = {value} }}')
    return "\n".join([*lines, f'output "last" {{ value = terraform_data.{name}.output }}', ""])


class Workplace:
    def __init__(self, folder, runs):
        self.folder, self.runs = folder, runs
        own = dict.fromkeys(("HOME", "STACKVIEW_HOME", "XDG_CONFIG_HOME"), str(folder))
        # Let stackview start from cached bytecode, as an installed program does.
        self.env = os.environ | own | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        for name in (
            "PYTHONDONTWRITEBYTECODE",
            "STACKVIEW_STATE",
            "STACKVIEW_TEMPORAL",
            "OS_CLOUD",
        ):
            self.env.pop(name, None)

    def cost(self, *command):
        with (self.folder / "out.txt").open("w") as out:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=out)
            _, status, used = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        assert status == 0, self.printed[-2000:]
        return Cost(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)

    @property
    def printed(self):
        return (self.folder / "out.txt").read_text()

    def medians(self, *rounds):
        """Run each function in `rounds` several times, and return the median costs of each.

        Each function returns a `Cost` by the name of the work. They take turns, so that all meet
        the same load on the machine.
        """
        results = [[one() for one in rounds] for _ in range(self.runs)]
        return [
            {work: Cost(*map(median, zip(*(r[work] for r in own), strict=True))) for work in own[0]}
            for own in zip(*results, strict=True)
        ]

    def stackview(self, needs):
        (self.folder / "a.yaml").write_text(hot(needs))
        (self.folder / "b.yaml").write_text(hot(needs, edited=True))
        for stale in self.folder.glob("state.db*"):
            stale.unlink()
        self.cost(STACKVIEW, "cloud", "show")  # Create the state, as `tofu init` does.
        costs = {"create": self.cost(STACKVIEW, "create", "s", "-t", "a.yaml", "--yes")}
        self.cost(STACKVIEW, "show", "s", "--json")
        shown = json.loads(self.printed)
        assert len(shown["resources"]) == len(needs) and set(shown["outputs"]["last"]) == {"x"}
        costs["preview"] = self.cost(STACKVIEW, "preview", "s", "-t", "a.yaml")
        costs["update one"] = self.cost(STACKVIEW, "update", "s", "-t", "b.yaml", "--yes")
        return costs | {"delete": self.cost(STACKVIEW, "delete", "s", "--yes")}

    def tofu(self, program, needs):
        (self.folder / "main.tf").write_text(hcl(needs))
        (self.folder / "tofurc").touch()
        self.env["TF_CLI_CONFIG_FILE"] = str(self.folder / "tofurc")
        self.cost(program, "init", "-no-color")
        costs = {"create": self.cost(program, "apply", "-auto-approve", "-no-color")}
        assert f"{len(needs)} added" in self.printed
        costs["preview"] = self.cost(program, "plan", "-no-color")
        return costs | {"delete": self.cost(program, "destroy", "-auto-approve", "-no-color")}


def heat_costs(needs):
    """Start the real Heat, and return what it costs to create, update and delete the graph `needs`.

    The CPU time is that of Heat's one process, which holds its API and its engine.
    """
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script, folder = TESTS / "peers/heat", peer_folder("heat")
    subprocess.run([script, "up", folder, str(port)], check=True, stdout=subprocess.PIPE)
    try:
        server = psutil.Process(int((folder / "heat.pid").read_text()))
        api = httpx.Client(base_url=f"http://127.0.0.1:{port}/v1/admin", timeout=3600)

        def cost(final, method, path, **body):
            start, before = time.perf_counter(), sum(server.cpu_times()[:2])
            api.request(method, path, json=body or None, follow_redirects=True).raise_for_status()
            # Poll seldom, and with the cheapest call, since polling adds to Heat's CPU time.
            while (status := status_now()) != final:
                assert not status.endswith("FAILED"), status
                time.sleep(2)
            return Cost(time.perf_counter() - start, sum(server.cpu_times()[:2]) - before)

        def status_now():
            stacks = api.get("/stacks").json()["stacks"]
            return stacks[0]["stack_status"] if stacks else "gone"

        costs = {
            "create": cost(
                "CREATE_COMPLETE", "POST", "/stacks", stack_name="s", template=hot(needs)
            )
        }
        own = f"/stacks/s/{api.get('/stacks').json()['stacks'][0]['id']}"
        costs["update one"] = cost("UPDATE_COMPLETE", "PUT", own, template=hot(needs, edited=True))
        return costs | {"delete": cost("gone", "DELETE", own)}
    finally:
        subprocess.run([script, "down", folder], check=True)


def row(work, ours, theirs, result, target):
    print(f"| {work} | {ours} | {theirs} | {result} | {target} |", flush=True)


def beside_heat(place):
    (ours,), theirs = place.medians(lambda: place.stackview(graph(500))), heat_costs(graph(500))
    for work, cost in theirs.items():
        own, times = ours[work].cpu, f"{cost.cpu / ours[work].cpu:.0f} times faster"
        row(f"500, {work}; CPU", f"{own:.2f} s", f"Heat: {cost.cpu:.0f} s", times, "60")


def beside_tofu(place):
    program, needs = shutil.which("tofu") or peer_folder("tofu") / "bin/tofu", graph(2000)
    if not Path(program).exists():
        making = ["micromamba", "create", "-qy", "-p", peer_folder("tofu"), "-c", "conda-forge"]
        subprocess.run([*making, "opentofu"], check=True)
    ours, theirs = place.medians(lambda: place.stackview(needs), lambda: place.tofu(program, needs))
    for (work, cost), target in zip(theirs.items(), (7, 5, 7), strict=True):
        own, times = ours[work].wall, f"{cost.wall / ours[work].wall:.1f} times faster"
        row(f"2,000, {work}", f"{own:.2f} s", f"OpenTofu: {cost.wall:.1f} s", times, target)


def growth(place):
    small, large = place.medians(*(lambda n=n: place.stackview(graph(n)) for n in (1000, 10_000)))
    for work, cost in large.items():
        result = f"{cost.wall / small[work].wall:.1f} times, {cost.mib:.0f} MiB"
        row(
            f"10,000, {work}",
            f"{cost.wall:.2f} s",
            f"1,000: {small[work].wall:.2f} s",
            result,
            "11, 500",
        )


def depth(place):
    needs = {f"r{n}": [f"r{n - 1}"] * (n > 0) for n in range(5000)}
    for work, cost in place.stackview(needs).items():
        row(f"A chain 5,000 deep, {work}", f"{cost.wall:.2f} s", "", "", "")


def parallelism(place):
    slow = {"type": "OS::Heat::TestResource", "properties": {"wait_secs": 1}}
    resources = {name: slow | {"depends_on": reads} for name, reads in graph(200).items()}
    template = {"heat_template_version": "2021-04-16", "resources": resources}
    (place.folder / "slow.json").write_text(json.dumps(template))
    place.cost(STACKVIEW, "create", "slow", "-t", "slow.json", "--concurrency=0", "--yes", "--json")
    first, *_, last = (json.loads(line) for line in place.printed.splitlines())
    began, ended = (datetime.fromisoformat(event["time"]) for event in (first, last))
    took = (ended - began).total_seconds()
    over = f"{took / LAYERS - 1:.1%} over"
    row("200 of a second each, ten deep", f"{took:.2f} s", "critical path: 10 s", over, "5%")


def start_up(place):
    (place.folder / "small.yaml").write_text(hot(graph(20)))
    for number in range(STACKS):
        place.cost(STACKVIEW, "create", f"listed{number}", "-t", "small.yaml", "--yes")
    commands = {"empty": (sys.executable, "-c", ""), "--help": (STACKVIEW, "--help")}
    commands["list"] = (STACKVIEW, "list")
    turns = [{name: place.cost(*words).wall for name, words in commands.items()} for _ in range(20)]
    assert place.printed.count("CREATE_COMPLETE") >= STACKS
    empty, *others = (median(turn[name] for turn in turns) for name in commands)
    for name, own, target in zip(("--help", "list"), others, (8, 12), strict=True):
        python = f"empty Python: {empty * 1000:.0f} ms"
        row(
            f"`stackview {name}`",
            f"{own * 1000:.0f} ms",
            python,
            f"{own / empty:.1f} times",
            target,
        )


PARTS = {
    "heat": beside_heat,
    "tofu": beside_tofu,
    "growth": growth,
    "depth": depth,
    "parallelism": parallelism,
    "start-up": start_up,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        place = Workplace(Path(folder), options.runs)
        place.stackview(graph(20))  # Warm up, which caches the bytecode.
        row("Resources and work", "stackview", "Beside", "Result", "Target")
        row(*["---"] * 5)
        for name in options.only:
            PARTS[name](place)


if __name__ == "__main__":
    main()
