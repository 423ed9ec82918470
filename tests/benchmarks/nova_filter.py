"""Times Nova's NUMATopologyFilter for `placement.py`. Run it with an interpreter that has Nova.

It reads hosts and a flavor as JSON, and prints the CPU seconds and the hosts that pass. Building
Nova's objects is not timed.
"""

import json
import logging
import os
import sys
import time
import uuid

os.environ["OS_NOVA_DISABLE_EVENTLET_PATCHING"] = "1"

import nova.conf
from nova import objects

objects.register_all()

from nova.scheduler.filters.numa_topology_filter import NUMATopologyFilter  # noqa: E402
from nova.scheduler.host_manager import HostState  # noqa: E402
from nova.virt.hardware import numa_get_constraints  # noqa: E402

RUNS = 2


def cell(pages, siblings, **given):
    pools = [
        objects.NUMAPagesTopology(size_kb=size, total=total, used=used, reserved=0)
        for size, total, used in pages
    ]
    fields = {key: set(value) if isinstance(value, list) else value for key, value in given.items()}
    return objects.NUMACell(mempages=pools, siblings=list(map(set, siblings)), **fields)


def host_state(name, cells):
    state = HostState(name, name, None)
    state.numa_topology = objects.NUMATopology(cells=[cell(**given) for given in cells])
    state.cpu_allocation_ratio = state.ram_allocation_ratio = 1.0
    state.allocation_candidates = [{"mappings": {}}]
    return state


def main():
    nova.conf.CONF([], project="nova", default_config_files=[], default_config_dirs=[])
    logging.disable(logging.CRITICAL)
    question = json.load(sys.stdin)
    vcpus, ram, specs = question["flavor"]
    flavor = objects.Flavor(vcpus=vcpus, memory_mb=ram, extra_specs=specs)
    image = objects.ImageMeta.from_dict({})
    topology = numa_get_constraints(flavor, image)
    spec = objects.RequestSpec(
        flavor=flavor,
        image=image,
        numa_topology=topology,
        pci_requests=None,
        instance_uuid=str(uuid.uuid4()),
    )
    times, check = [], NUMATopologyFilter()
    for _ in range(RUNS):
        states = [host_state(name, cells) for name, cells in question["hosts"].items()]
        start = time.process_time()
        passed = [state.host for state in states if check.host_passes(state, spec)]
        times.append(time.process_time() - start)
    print(json.dumps([min(times), passed]))


if __name__ == "__main__":
    main()
