"""Times one stack on the real OpenStack peer: with stackview, with Heat, and with bare scripts.

python tests/benchmarks/cloud.py [--only PART ...] [--rounds N] [--calls]

The part `same` is a script that makes stackview's calls with no engine, and the part `bare` one
that makes only the necessary calls. Both are in cloud_bare.py.

It needs a peer that has Heat, and nobody else on it:
    export OPENSTACK_PEER_WITH=heat OPENSTACK_PEER_RPC_PAUSE=0.5
    eval "$(tests/peers/openstack up .peers/openstack)"
The part `preview` installs python-openstackclient with uv, beside the peers' installations.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import psutil
import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench import attr, hot, ref, resource
from cloud_bare import CIDR, FLAVOR, IMAGE, PUBLIC, RULES, SERVERS, Client
from manifest_support import peer_folder

CLOUD, NAME = "peer-member", f"benchmark-{os.getpid()}"
STACKVIEW = Path(sys.executable).with_name("stackview")
SAME, BARE = "the same calls", "the fewest calls"
HEAT_POLL_SECONDS = 0.25
# The services go on working for a moment after a delete, which must not count for the next tool.
SETTLE_SECONDS = 3
PREVIEWS = 5
# The services whose calls are counted, and the name of each one's log.
LOGS = {
    "Keystone": "keystone",
    "Neutron": "neutron",
    "Nova": "nova-api",
    "Cinder": "cinder-api",
    "Glance": "glance",
    "Placement": "placement",
}
_CALL = re.compile(r'"((?:GET|HEAD|POST|PUT|PATCH|DELETE) [^ ?]+)\S* HTTP')
_ID = re.compile(r"[0-9a-f-]{32,36}")


def template(volume_size=1):
    """Return a template of 34 resources: a network with its router, two tiers and their disks."""
    resources = {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr=CIDR),
        "router": resource("Neutron::Router", external_gateway_info={"network": PUBLIC}),
        "interface": resource(
            "Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "web": resource("Neutron::SecurityGroup"),
        "db": resource("Neutron::SecurityGroup"),
    }
    for group, port, source in RULES:
        resources[f"{group}_{port}"] = resource(
            "Neutron::SecurityGroupRule",
            security_group=ref(group),
            protocol="tcp",
            port_range_min=port,
            port_range_max=port,
            **({"remote_group": ref(source)} if source else {}),
        )
    for name, group in SERVERS.items():
        port, volume = f"{name}_port", f"{name}_volume"
        resources[port] = resource(
            "Neutron::Port",
            network=ref("net"),
            fixed_ips=[{"subnet": ref("subnet")}],
            security_groups=[ref(group)],
        )
        resources[name] = resource(
            "Nova::Server",
            image=IMAGE,
            flavor=FLAVOR,
            key_name="default",
            networks=[{"port": ref(port)}],
        )
        resources[volume] = resource("Cinder::Volume", size=volume_size if name == "db1" else 1)
        resources[f"{name}_attachment"] = resource(
            "Cinder::VolumeAttachment", instance_uuid=ref(name), volume_id=ref(volume)
        )
        if group == "web":
            resources[f"{name}_ip"] = resource(
                "Neutron::FloatingIP", floating_network=PUBLIC, port_id=ref(port)
            )
    return hot(resources, outputs={"address": {"value": attr("web1_ip", "floating_ip_address")}})


class Cost(NamedTuple):
    seconds: float
    # The processor time of the cloud's services, Heat's included, and that of the command.
    cloud_cpu: float
    own_cpu: float
    # That of all other processes. Unless it is small, the run says little.
    other_cpu: float
    # By the service, and by the method and path: how many calls it answered.
    calls: Counter


class Workplace:
    """Runs commands on a new state, and measures what the peer does meanwhile."""

    def __init__(self, folder):
        self.folder, self.client = folder, Client(CLOUD)
        self.peer = Path(os.environ["OS_CLIENT_CONFIG_FILE"]).with_name("openstack-state")
        own = dict.fromkeys(("HOME", "STACKVIEW_HOME", "XDG_CONFIG_HOME"), str(folder))
        self.env = os.environ | own | {"OS_CLOUD": CLOUD}
        for name in ("PYTHONDONTWRITEBYTECODE", "STACKVIEW_STATE", "STACKVIEW_TEMPORAL"):
            self.env.pop(name, None)
        for name, size in (("stack.yaml", 1), ("changed.yaml", 2)):
            (folder / name).write_text(yaml.safe_dump(template(size), sort_keys=False))
        # By the tool and the work: the cost of each run.
        self.costs = defaultdict(list)
        # In all of stackview's runs: the time that it took to start, sign in and preview.
        self.seconds_before_steps = 0.0
        # In all of Heat's deletes: the time for which servers outlived the stack.
        self.seconds_after_heat = 0.0

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, (done.stdout + done.stderr)[-2000:]
        return done.stdout

    def _cpu_seconds(self):
        """Return the processor time so far of the cloud, of our commands, and of all else."""
        groups = {int(file.read_text()) for file in (self.peer / "pid").iterdir()}
        seconds = 0.0
        for process in psutil.process_iter():
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(process.pid) in groups:
                    seconds += sum(process.cpu_times()[:4])
        own, machine = sum(os.times()[2:4]), psutil.cpu_times()
        return seconds, own, machine.user + machine.nice + machine.system - seconds - own

    @contextmanager
    def measuring(self, tool, work):
        logs = {service: self.peer / "log" / f"{name}.log" for service, name in LOGS.items()}
        sizes = {service: log.stat().st_size for service, log in logs.items()}
        before, began = self._cpu_seconds(), time.perf_counter()
        yield
        seconds, calls = time.perf_counter() - began, Counter()
        for service, log in logs.items():
            with log.open(errors="replace") as lines:
                lines.seek(sizes[service])
                calls.update((service, _ID.sub("ID", c)) for c in _CALL.findall(lines.read()))
        cpu = (now - then for now, then in zip(self._cpu_seconds(), before, strict=True))
        self.costs[tool, work].append(Cost(seconds, *cpu, calls))

    def objects(self):
        """Return the ids of the project's objects, of all the kinds that the stack has."""
        kinds = [("compute", "servers"), ("block-storage", "volumes")]
        kinds += [("network", k) for k in ("networks", "routers", "ports", "floatingips")]
        return {
            item["id"]
            for service, kind in [*kinds, ("network", "security-groups")]
            for item in self.client.call("GET", service, f"/{kind}")[kind.replace("-", "_")]
        }


def with_stackview(place, while_it_exists):
    def timed(action, *more):
        with place.measuring("stackview", action):
            began = time.time()
            events = place.run(STACKVIEW, action, NAME, *more, "--yes", "--json").splitlines()
        first = datetime.fromisoformat(json.loads(events[0])["time"]).timestamp()
        place.seconds_before_steps += first - began

    try:
        timed("create", "-t", "stack.yaml")
        while_it_exists()
    finally:
        timed("delete")


def with_heat(place):
    """Time Heat's API alone: the time of a client's start and sign-in is not counted.

    Heat reports a delete as complete while Nova still holds the servers' quota and allocations.
    stackview and the scripts wait until the servers have gone, so that wait is counted here too.
    """

    def wait(id):
        while True:
            time.sleep(HEAT_POLL_SECONDS)
            stacks = place.client.call("GET", "orchestration", f"/stacks?id={id}")["stacks"]
            if not stacks or not stacks[0]["stack_status"].endswith("_IN_PROGRESS"):
                return stacks[0] if stacks else None

    def servers():
        return {item["id"] for item in place.client.call("GET", "compute", "/servers")["servers"]}

    others = servers()
    id, body = None, {"stack_name": NAME, "template": template()}
    try:
        with place.measuring("Heat", "create"):
            id = place.client.call("POST", "orchestration", "/stacks", body)["stack"]["id"]
            stack = wait(id)
        assert stack["stack_status"] == "CREATE_COMPLETE", stack["stack_status_reason"]
    finally:
        if id:
            with place.measuring("Heat", "delete"):
                place.client.call("DELETE", "orchestration", f"/stacks/{NAME}/{id}")
                while (stack := wait(id)) and stack["stack_status"].startswith("CREATE"):
                    pass
                assert not stack or stack["stack_status"] == "DELETE_COMPLETE", stack
                reported = time.perf_counter()
                while servers() - others:
                    time.sleep(HEAT_POLL_SECONDS)
                place.seconds_after_heat += time.perf_counter() - reported


def with_bare_script(place, tool, *arguments):
    script = (sys.executable, Path(__file__).with_name("cloud_bare.py"))
    try:
        with place.measuring(tool, "create"):
            place.run(*script, "create", CLOUD, NAME, "ids.json", *arguments)
    finally:
        with place.measuring(tool, "delete"):
            place.run(*script, "delete", CLOUD, NAME, "ids.json", *arguments)


def openstack_command():
    """Return the path of the `openstack` command, which is installed on first use."""
    folder = peer_folder("openstackclient")
    if not (folder / "bin/openstack").exists():
        uv = shutil.which("uv") or Path(sys.executable).with_name("uv")
        subprocess.run([uv, "venv", "-q", "--clear", "-p", sys.executable, folder], check=True)
        install = [uv, "pip", "install", "-q", "-p", folder, "python-openstackclient"]
        subprocess.run(install, check=True)
    return folder / "bin/openstack"


def time_previews(place):
    """Time three previews in turns with a listing of the servers, while the stack exists."""
    preview = (STACKVIEW, "preview", "--json")
    commands = {
        "`openstack server list`": ((openstack_command(), "server", "list"), None),
        "Preview of the create": ((*preview, "another", "-t", "stack.yaml"), ["create"] * 34),
        "Preview of no change": ((*preview, NAME, "-t", "stack.yaml"), []),
        "Preview of one change": ((*preview, NAME, "-t", "changed.yaml"), ["update"]),
    }
    for run in range(PREVIEWS + 1):
        for work, (command, expected) in commands.items():
            with place.measuring("preview" if run else "warm-up", work):
                printed = place.run(*command)
            if expected is not None:
                plan = json.loads(printed)
                actions = [c["action"] for c in plan["changes"] if c["action"] != "keep"]
                assert actions == expected and plan["fit"]["verdict"] != "no-fit", plan["fit"]


def row(*cells):
    print("|", " | ".join(f"{c:.1f} s" if isinstance(c, float) else str(c) for c in cells), "|")


def print_applies(costs, tools, before_steps):
    """Print the mean of each figure over the rounds, with create and delete added up."""

    def both(tool, figure):
        return sum(mean(map(figure, costs[tool, work])) for work in ("create", "delete"))

    def calls_to(*services):
        return lambda cost: sum(n for (to, _), n in cost.calls.items() if to in services)

    row("34 resources", *tools)
    row(*["---"] * (len(tools) + 1))
    for work in ("create", "delete"):
        row(work.title(), *(mean(cost.seconds for cost in costs[tool, work]) for tool in tools))
    total = {tool: both(tool, lambda cost: cost.seconds) for tool in tools}
    row("Both", *total.values())
    pairs = [zip(costs[tool, "create"], costs[tool, "delete"], strict=True) for tool in tools]
    each = (", ".join(f"{a.seconds + b.seconds:.1f}" for a, b in rounds) for rounds in pairs)
    row("Both, in each round", *each)
    row("The cloud's CPU time", *(both(tool, lambda cost: cost.cloud_cpu) for tool in tools))
    row("The command's CPU time", *(both(tool, lambda cost: cost.own_cpu) for tool in tools))
    row("Other processes' CPU time", *(both(tool, lambda cost: cost.other_cpu) for tool in tools))
    for service in LOGS:
        row(f"Calls to {service}", *(round(both(tool, calls_to(service))) for tool in tools))
    row("All calls", *(round(both(tool, calls_to(*LOGS))) for tool in tools))
    print("\nThe calls include those that the services make to each other.")
    if {"stackview", "Heat"} <= total.keys():
        print(f"Beside Heat: {total['Heat'] / total['stackview']:.2f} times faster (target: 1.2)")
    for tool, note in ((SAME, "target: within 10%"), (BARE, "the cloud's own limit")):
        if {"stackview", tool} <= total.keys():
            over = total["stackview"] / total[tool] - 1
            print(f"Beside the script with {tool}: {over:+.0%} ({note})")
    if "stackview" in total:
        print(f"Of stackview's time, {before_steps:.1f} s were start-up and previews.")


def print_previews(costs):
    runs = {work: found for (tool, work), found in costs.items() if tool == "preview"}
    seconds = {work: median(cost.seconds for cost in found) for work, found in runs.items()}
    row("Command", "Time", "Ratio (target: 2)", "Its CPU", "The cloud's CPU", "Calls")
    row(*["---"] * 6)
    for work, found in runs.items():
        ratio = seconds[work] / next(iter(seconds.values()))
        own, cloud = median(c.own_cpu for c in found), median(c.cloud_cpu for c in found)
        calls = median(cost.calls.total() for cost in found)
        row(work, f"{seconds[work]:.2f} s", f"{ratio:.2f}", own, cloud, calls)


def main():
    parts = ("stackview", "heat", "same", "bare", "preview")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=1, help="each takes about three minutes")
    parser.add_argument("--calls", action="store_true", help="also count the calls by their path")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        place = Workplace(Path(folder))
        before, previews = place.objects(), ["preview"] * ("preview" in options.only)

        def previews_once():
            if previews and previews.pop():
                time_previews(place)

        turns = {}
        if {"stackview", "preview"} & {*options.only}:
            turns["stackview"] = lambda: with_stackview(place, previews_once)
        if "heat" in options.only:
            turns["Heat"] = lambda: with_heat(place)
        if "same" in options.only:
            turns[SAME] = lambda: with_bare_script(place, SAME, "--same-calls")
        if "bare" in options.only:
            turns[BARE] = lambda: with_bare_script(place, BARE)
        # Warm up: the services load code on first use, and stackview makes its state and bytecode.
        with_bare_script(place, "warm-up", "web1")
        place.run(STACKVIEW, "preview", NAME, "-t", "stack.yaml")
        for number in range(options.rounds):
            for turn in [*turns.values()][:: -1 if number % 2 else 1]:
                time.sleep(SETTLE_SECONDS)
                turn()
        print_applies(place.costs, list(turns), place.seconds_before_steps / options.rounds)
        if "Heat" in turns:
            after = place.seconds_after_heat / options.rounds
            print(f"Of Heat's time, {after:.1f} s came after it had reported the stack deleted.")
        if "preview" in options.only:
            print()
            print_previews(place.costs)
        for (tool, work), costs in place.costs.items() if options.calls else ():
            if tool != "warm-up":
                print(f"\n{tool}, {work}")
                for (service, call), count in sorted(costs[-1].calls.items()):
                    print(f"{count:5} {service} {call}")
        assert place.objects() <= before, "something was left in the cloud"


if __name__ == "__main__":
    main()
