"""Benchmarks capacity queries against the real Placement, in CPU time. Needs Linux, uv and curl.

python tests/benchmarks/placement.py [--folder DIR] [--port N] [--alone]
"""

import argparse
import gc
import os
import random
import statistics
import sys
import tempfile
import time
import tracemalloc
from contextlib import nullcontext
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from placement_support import flavor, fleet_of, gpu_host, gpu_query, host, real_placement

from stackview.engine.capacity.view import FleetView
from stackview.engine.placement import Guest, Scheduler

QUERY = "resources=DISK_GB:20&resources1=VCPU:4,MEMORY_MB:8192"
TIMEOUT_SECONDS = 60
ROUNDS = 7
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
        "rows and heat map": lambda: FleetView(fleet, "").report().heat_map(),
        "place 1,000 servers, spread": lambda: place_servers(fleet, "spread"),
        "place 1,000 servers, pack": lambda: place_servers(fleet, "pack"),
        "drain 100 hosts of a crowded fleet": lambda: full.drain([f"cn{n}" for n in range(100)]),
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
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        side_by_side(
            lambda *given: (
                nullcontext() if options.alone else real_placement(folder, options.port, *given)
            )
        )
    growth()


if __name__ == "__main__":
    main()
