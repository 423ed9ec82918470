"""Times 200 stacks of slow resources on 1, 2 and 4 workers, with a real PostgreSQL and Temporal.

python tests/benchmarks/workers.py [--stacks N] [--capacity N] [--seconds S] [--workers N ...]
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import postgres_support
from bench import Bench, hot, probe
from team_support import Workers, temporal_server

from stackview.engine import Engine


def seconds_for(workers, options, folder, state, temporal):
    """Start the workers, and return the seconds from the first apply to the end of the last."""
    os.environ.update(STACKVIEW_STATE=state, STACKVIEW_TEMPORAL=temporal.address)
    slow = {"wait_secs": options.seconds / 2}
    template = hot({"a": probe(**slow), "b": probe(**slow), "c": probe(**slow, _depends_on="a")})
    with (
        Engine() as engine,
        Bench(folder) as bench,
        closing(Workers(temporal.address, folder)) as pool,
    ):
        inputs = bench.inputs(template)
        plans = [engine.preview(f"s{n}", inputs) for n in range(options.stacks)]
        for _ in range(workers):
            pool.start("--capacity", str(options.capacity))
        start = time.perf_counter()
        for operation in [engine.apply(plan) for plan in plans]:
            operation.wait()
            assert operation.succeeded, operation.failure
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stacks", type=int, default=200)
    parser.add_argument("--capacity", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=4, help="a stack's critical path")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    options = parser.parse_args()
    print("| Workers | Time | Stacks a minute | Against the first |\n| --- | --- | --- | --- |")
    first = None
    with postgres_support.running_server() as postgres, temporal_server() as temporal:
        for workers in options.workers:
            with tempfile.TemporaryDirectory() as folder, postgres.database() as state:
                os.environ.update(STACKVIEW_KEY=postgres_support.KEY, XDG_CONFIG_HOME=folder)
                took = seconds_for(workers, options, Path(folder), state, temporal)
            first = first or took
            rate = 60 * options.stacks / took
            print(
                f"| {workers} | {took:.0f} s | {rate:.0f} | {first / took:.2f} times |", flush=True
            )


if __name__ == "__main__":
    main()
