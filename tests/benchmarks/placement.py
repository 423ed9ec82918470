"""Benchmarks capacity queries against the real Placement, in CPU time. Needs Linux, uv and curl.

With --nova PYTHON, an interpreter that has Nova 31, it also compares fitting with Nova's filter.

python tests/benchmarks/placement.py [--folder DIR] [--port N] [--alone] [--nova PYTHON]
"""

import argparse
import gc
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import nullcontext
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from placement_support import flavor, fleet_of, gpu_host, gpu_query, host, real_placement

from stackview.engine import SearchControl, check_resilience
from stackview.engine.capacity.view import FleetView
from stackview.engine.placement import Guest, cpu_numbers
from stackview.engine.placement.fitting import HostFitter
from stackview.engine.placement.scheduler import Scheduler

QUERY = "resources=DISK_GB:20&resources1=VCPU:4,MEMORY_MB:8192"
TIMEOUT_SECONDS = 60
ROUNDS = 7
PINNED = {"hw:cpu_policy": "dedicated"}
PAGED = PINNED | {"hw:mem_page_size": "1GB"}
WIDE_TREE_OPTIONS = {
    "OS_WORKAROUNDS__OPTIMIZE_FOR_WIDE_PROVIDER_TREES": "true",
    "OS_PLACEMENT__MAX_ALLOCATION_CANDIDATES": "1000",
    "OS_PLACEMENT__ALLOCATION_CANDIDATES_GENERATION_STRATEGY": "breadth-first",
}


def hosts(count):
    return [
        host(f"cn{n}", (32, 128), (32, 128), inventories={"DISK_GB": 2000}) for n in range(count)
    ]


def best_time(work, clock=time.process_time, runs=5):
    """Return the best time of several runs, after one to warm up, and the last run's result."""
    times = []
    for _ in range(runs + 1):
        gc.collect()
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times[1:]), result


def worker_clock(placement):
    """Return a clock of the CPU time of Placement's worker, a child of the recorded process."""
    pid = placement.pid
    (worker,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()

    def clock():
        fields = Path(f"/proc/{worker}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    return clock


def compare(title, view, placement, query):
    ours, found = best_time(lambda: list(view.candidates(query)))
    line = f"{title}: {ours * 1000:.2f} ms for {len(found)}"
    if placement:
        theirs, answer = best_time(lambda: placement.candidates(query), worker_clock(placement))
        distinct = len({str(sorted(candidate.items())) for candidate in answer})
        line += f"; Placement {theirs * 1000:.0f} ms for {distinct} distinct ({theirs / ours:.0f}x)"
    print(line, flush=True)


def side_by_side(serve):
    view = FleetView(fleet_of(*hosts(1000)), "benchmark")
    with serve(view.document(), {}) as placement:
        for limit in (1000, 10):
            compare(f"1,000 hosts, limit {limit}", view, placement, f"{QUERY}&limit={limit}")
    view = FleetView(fleet_of(gpu_host(16)), "benchmark")
    with serve(view.document(), WIDE_TREE_OPTIONS) as placement:
        compare("8 of 16 devices", view, placement, f"{gpu_query(8)}&limit=1000")
        # This query comes last, because if it times out, Placement's worker stays busy.
        too_many = f"{gpu_query(17)}&limit=1000"
        compare("17 of 16 devices", view, None, too_many)
        if placement:
            print(f"17 of 16 devices, Placement: {time_once(placement, too_many)}", flush=True)


def time_once(placement, query):
    clock = worker_clock(placement)
    start = clock()
    try:
        outcome = f"{len(placement.candidates(query, TIMEOUT_SECONDS))} candidates"
    except TimeoutError:
        outcome = f"no answer in {TIMEOUT_SECONDS} s"
    return f"{outcome}, after {(clock() - start) * 1000:.0f} ms"


def described_host(name, cells, cores, gib):
    """Return a host whose cells have `cores` of two threads, and half their memory in pages."""

    def cell(number):
        first = number * cores * 2
        return {
            "shared": f"{first}-{first + 3}",
            "dedicated": f"{first + 4}-{first + cores * 2 - 1}",
            "threads": 2,
            "memory": gib * 1024,
            "pages": {1048576: gib // 2},
        }

    children = [{"name": f"{name}_numa{n}", "cell": cell(n)} for n in range(cells)]
    return {"name": name, "children": children}


def partly_full(count):
    """Return two-cell hosts of 112 threads, each with up to 12 pinned guests of random sizes."""
    rng = random.Random(1)
    scheduler = Scheduler(fleet_of(*(described_host(f"cn{n}", 2, 28, 128) for n in range(count))))
    for name in scheduler.fleet.layout.hosts:
        for number in range(rng.randint(2, 12)):
            size = flavor(rng.randint(1, 12), rng.choice([4, 8, 16]), rng.choice([PINNED, PAGED]))
            if fit := scheduler.fit_on(Guest(size), name):
                scheduler.claim(f"{name} {number}", fit.allocation, fit.claim)
    return scheduler.fleet


def sixteen_cells():
    """Return one host of 16 cells, of which only five have eight CPUs free."""
    scheduler = Scheduler(fleet_of(described_host("big", 16, 8, 32)))
    for cell in range(11):
        fit = scheduler.fit_on(Guest(flavor(5, 1, PINNED)), "big", (cell,))
        scheduler.claim(f"vm{cell}", fit.allocation, fit.claim)
    return scheduler.fleet


def cells_for_nova(fleet, name):
    return [
        {
            "id": number,
            "cpuset": cpu_numbers(cell.shared),
            "pcpuset": cpu_numbers(cell.dedicated),
            "pinned_cpus": cpu_numbers(used.pinned),
            "siblings": list(map(cpu_numbers, cell.cores)),
            "memory": cell.memory,
            "memory_usage": used.memory,
            "cpu_usage": used.cpus,
            "pages": [(p.size_kib, p.total, used.pages.get(p.size_kib, 0)) for p in cell.pages],
        }
        for number, _, cell, used in fleet.cells(name)
    ]


def beside_nova(title, fleet, wanted, python):
    """Time the fit of one guest on every host, here and in Nova's filter, and compare answers."""
    guest, hosts = Guest(wanted), fleet.layout.hosts

    def fitting_hosts():
        fitter = HostFitter(fleet, guest.request(fleet))
        return [name for name, tree in hosts.items() if fitter.check(tree) is not None]

    ours, found = best_time(fitting_hosts)
    explained, _ = best_time(lambda: Scheduler(fleet).explain(guest))
    line = f"{title}: {ours * 1000:.2f} ms for {len(found)}, {explained * 1000:.2f} with reasons"
    if python:
        question = {
            "hosts": {name: cells_for_nova(fleet, name) for name in hosts},
            "flavor": [wanted.vcpus, wanted.ram, wanted.extra_specs],
        }
        command = [python, Path(__file__).with_name("nova_filter.py")]
        theirs, passed = json.loads(
            subprocess.check_output(command, input=json.dumps(question).encode())
        )
        assert passed == found, "Nova passes other hosts"
        line += f"; Nova {theirs * 1000:.0f} ms ({theirs / ours:.0f}x, {theirs / explained:.0f}x)"
    print(line, flush=True)


def fitting(python):
    fleet = partly_full(1000)
    beside_nova("1,000 two-cell hosts", fleet, flavor(16, 16, PAGED), python)
    beside_nova("the same, a guest of two cells", fleet, flavor(16, 16, PAGED, nodes=2), python)
    beside_nova("6 of 16 cells", sixteen_cells(), flavor(48, 48, PINNED, nodes=6), python)


def place_servers(fleet, policy):
    scheduler, guest = Scheduler(fleet.copy(), policy), Guest(flavor(4, 8, nodes=1, disk=20))
    for number in range(1000):
        scheduler.claim(str(number), scheduler.place(guest).allocation)


def crowded(providers):
    """Return a view of a fleet in which every cell holds one guest of a random size."""
    rng = random.Random(1)
    guests = {
        f"on {cell['name']}": {
            cell["name"]: {"VCPU": rng.randint(1, 32), "MEMORY_MB": 1024 * rng.randint(1, 128)}
        }
        for provider in providers
        for cell in provider["children"]
    }
    return FleetView(fleet_of(*providers, **guests), "benchmark")


def at_size(count):
    """Return the megabytes that a fleet of `count` hosts takes, and the jobs to time on it."""
    providers = hosts(count)
    tracemalloc.start()
    fleet = fleet_of(*providers).copy()
    megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    view = FleetView(fleet, "benchmark", flavors={"wanted": flavor(4, 8, nodes=1, disk=20)})
    full = crowded(providers)
    return megabytes, {
        "load and index": lambda: fleet_of(*providers).layout,
        "every candidate": lambda: sum(1 for _ in view.candidates(QUERY)),
        "explain a query that nothing fits": lambda: view.explain("resources=MEMORY_MB:200000"),
        "headroom of a flavor": view.headroom,
        "rows and fleet grid": lambda: FleetView(fleet, "").report().fleet_grid(),
        "place 1,000 servers, spread": lambda: place_servers(fleet, "spread"),
        "place 1,000 servers, pack": lambda: place_servers(fleet, "pack"),
        "lose each of 100 hosts of a crowded fleet": lambda: check_resilience(
            full, SearchControl(), [f"cn{n}" for n in range(100)]
        ),
    }


def timed(job, times):
    gc.collect()
    start = time.process_time()
    for _ in range(times):
        job()
    return (time.process_time() - start) * 1000 / times


def growth():
    """Print how time and memory grow from 1,000 to 10,000 hosts.

    The two sizes take turns, so that a busy spell of the machine slows both.
    """
    (mb_1k, small_jobs), (mb_10k, large_jobs) = at_size(1000), at_size(10_000)
    print(f"memory: {mb_1k:.1f} MB at 1,000 hosts, {mb_10k:.1f} at 10,000 ({mb_10k / mb_1k:.1f}x)")
    for name, job in small_jobs.items():
        rounds = [(timed(job, 3), timed(large_jobs[name], 1)) for _ in range(ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(slow / quick for quick, slow in rounds)
        print(f"{name}: {small:.1f} ms at 1,000, {large:.1f} at 10,000 ({ratio:.1f}x)", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="where Placement is installed")
    parser.add_argument("--port", type=int, default=18112)
    parser.add_argument("--alone", action="store_true", help="without the real service")
    parser.add_argument("--nova", metavar="PYTHON", help="an interpreter that has Nova 31")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        side_by_side(
            lambda *given: (
                nullcontext() if options.alone else real_placement(folder, options.port, *given)
            )
        )
    fitting(options.nova)
    growth()


if __name__ == "__main__":
    main()
