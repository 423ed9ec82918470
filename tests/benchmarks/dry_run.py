"""Measures the processor time of a dry run, beside that of the plan and of the apply.

python tests/benchmarks/dry_run.py [--size N]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench import Bench, group, host, hot, ref, resource, server


def machines(size):
    """Return `size` resources: a quarter each of ports, servers, volumes and attachments."""
    resources = {}
    for n in range(size // 4):
        resources |= {
            f"port{n}": resource("Neutron::Port", network="private"),
            f"server{n}": server(flavor="m1.tiny", networks=[{"port": ref(f"port{n}")}]),
            f"volume{n}": resource("Cinder::Volume", size=1),
            f"link{n}": resource(
                "Cinder::VolumeAttachment",
                instance_uuid=ref(f"server{n}"),
                volume_id=ref(f"volume{n}"),
            ),
        }
    return resources


def rules(count):
    """Return a security group with this many rules."""
    ranges = ({"port_range_min": n, "port_range_max": n} for n in range(1, count + 1))
    listed = [{"protocol": "tcp"} | ports for ports in ranges]
    return {"firewall": resource("Neutron::SecurityGroup", rules=listed)}


def servers(count):
    """Return this many servers in one server group."""
    member = server(flavor="m1.tiny", scheduler_hints={"group": ref("spread")})
    spread = resource("Nova::ServerGroup", policies=["soft-anti-affinity"])
    return {"spread": spread, "servers": group(count, member)}


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def measure(bench, name, template):
    """Preview and apply a template, or delete the stack if it is None. Return a table's row."""
    engine, inputs = bench.engine, template and bench.inputs(template)
    if inputs:
        plan, planning = timed(lambda: engine.preview("s", inputs, wait=False))
    else:
        plan, planning = timed(lambda: engine.preview_delete("s", wait=False))
    plan, trying = timed(engine.verdict, plan)
    assert plan.fit.verdict == "fits", plan.fit.reasons
    operation, applying = timed(lambda: (run := engine.apply(plan), run.wait())[0])
    assert operation.succeeded, operation.failure
    share = f"{trying / applying:.0%}"
    return f"| {name} | {planning:.2f} s | {trying:.2f} s | {applying:.2f} s | {share} |"


def growth(bench, make, count):
    """Preview and create a stack, and one ten times as large. Return a table's row."""
    seconds = []
    for size in (count, count * 10):
        seconds.append(timed(bench.apply, hot(make(size)))[1])
        bench.delete()
    small, large = seconds
    sizes = f"{count} and {count * 10:,} {make.__name__}"
    return f"| {sizes} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=600)
    size = parser.parse_args().size
    values = {f"value{n}": resource("Heat::Value", value=n) for n in range(size)}
    one = {"extra": resource("Cinder::Volume", size=1)}
    with tempfile.TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        cell = {"VCPU": size, "MEMORY_MB": size * 512}
        bench.cloud(
            providers=[host(f"h{n}", cell, disk=size) for n in range(4)],
            networks={"private": {"subnets": {"wide": {"cidr": "10.0.0.0/16"}}}},
        )
        for template in (hot(machines(4)), None):  # The first use imports the code.
            measure(bench, "", template)
        print("| Work | Plan | Dry run | Apply | Dry run to apply |\n" + "| --- " * 5 + "|")
        print(measure(bench, f"Create {size}", hot(machines(size))))
        print(measure(bench, "Change nothing", hot(machines(size))))
        print(measure(bench, "Add one volume", hot(machines(size) | one)))
        print(measure(bench, f"Add {size} values", hot(machines(size) | one | values)))
        print(measure(bench, "Delete", None))
        print("\n| In one group | Small | Ten times as many | Ratio |\n" + "| --- " * 4 + "|")
        print(growth(bench, rules, size // 3))
        print(growth(bench, servers, size // 12))


if __name__ == "__main__":
    main()
