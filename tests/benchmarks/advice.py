"""Benchmarks plans that make room for 20 servers on fragmented fleets, beside a greedy baseline.

Times are CPU time with the fleet loaded, and memory is the peak of the whole process. Needs Linux.

python tests/benchmarks/advice.py [--hosts N]... [--fleet NAME]... [--time-limit SECONDS]
"""

import argparse
import random
import resource
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from advice_support import PINNED, BruteForce, numa_host, view_with
from placement_support import GIB

from stackview.engine import SearchControl, plan_room
from stackview.engine.advice.goal import Goal, NewServer
from stackview.engine.advice.greedy import greedy_plan
from stackview.engine.advice.problem import MoveProblem
from stackview.engine.placement import Flavor, Guest

SIZES = {"s2": (2, 4), "m2": (2, 8), "s4": (4, 8), "m4": (4, 16), "m6": (6, 24), "m8": (8, 32)}
WANTED = {"large": (16, 64), "medium": (12, 48)}
# The extra specs of the running guests, and what is asked for.
FLEETS = {
    "pinned": (PINNED, [(20, "large")]),
    "two-flavors": (PINNED, [(10, "large"), (10, "medium")]),
    "two-cell-guests": (PINNED, [(14, "large"), (6, "wide")]),
    "nested": ({"hw:numa_nodes": "1"}, [(20, "large")]),
    "flat": ({}, [(20, "large")]),
}


def fragmented(name, count):
    """Return a fleet in which no cell, or no flat host, has more than six CPUs free."""
    specs, rng = FLEETS[name][0], random.Random(1)
    flavors = {n: Flavor(n, c, gib * GIB, 0, specs) for n, (c, gib) in (SIZES | WANTED).items()}
    flavors["wide"] = Flavor("wide", 16, 64 * GIB, 0, specs | {"hw:numa_nodes": "2"})
    hosts, guests = [], []
    for host in (f"cn{n}" for n in range(count)):
        inventories = {"VCPU": 24, "MEMORY_MB": 96 * GIB}
        if name == "flat":
            hosts.append({"name": host, "inventories": {c: 2 * n for c, n in inventories.items()}})
        elif name == "nested":
            cells = [{"name": f"{host}-{n}", "inventories": inventories} for n in (0, 1)]
            hosts.append({"name": host, "children": cells})
        else:
            hosts.append(numa_host(host, 24, 96))
        # Each guest goes to the emptier cell, so this follows how full the two are.
        free, spare = [48] if name == "flat" else [24, 24], rng.choice([0, 2, 2, 4, 4, 6])
        if name == "two-cell-guests" and rng.random() < 0.2:
            guests.append(("wide", host, None))
            free = [16, 16]
        while (most := max(free)) > spare:
            choices = [*SIZES, *SIZES, *WANTED]
            flavor = rng.choice([n for n in choices if flavors[n].vcpus <= most])
            guests.append((flavor, host, None))
            free[free.index(most)] -= flavors[flavor].vcpus
    return view_with(hosts, flavors, guests)


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def measure(name, count, time_limit):
    view, wanted = fragmented(name, count), FLEETS[name][1]
    new = tuple(NewServer(f, Guest(view.flavors[f])) for n, f in wanted for _ in range(n))
    greedy, greedy_time = timed(
        lambda: greedy_plan(MoveProblem(view, Goal(new)), SearchControl(600))
    )
    plan, plan_time = timed(lambda: plan_room(view, wanted, SearchControl(time_limit)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    moved = {move.consumer for move in plan.moves}
    BruteForce(view, wanted, keep=view.consumers.keys() - moved).check(plan)
    baseline = f"{greedy.cost.moves} moves, {greedy.cost.memory // GIB} GiB" if greedy else "none"
    print(
        f"{name}, {count:,} hosts, {len(view.consumers):,} guests: {plan.verdict}: {plan.summary}; "
        f"{plan_time:.1f} s, {peak} MiB | greedy: {baseline}, {greedy_time:.1f} s",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, action="append")
    parser.add_argument("--fleet", choices=FLEETS, action="append")
    parser.add_argument("--time-limit", type=float, default=30)
    arguments = parser.parse_args()
    for hosts in arguments.hosts or (1_000, 10_000):
        for fleet in arguments.fleet or FLEETS:
            measure(fleet, hosts, arguments.time_limit)
