"""Starts several of Nova's compute nodes from one import: `peer_computes.py CONFIG_FILE...`.

Importing Nova is most of what a node costs. This process ends as soon as one of them does.
"""

import fcntl
import os
import sys
from pathlib import Path

from nova.cmd import compute

# isort: split
import nova.compute.manager
import nova.virt.fake
from eventlet import hubs, patcher

register = nova.compute.manager.ComputeManager.pre_start_hook


def register_alone(*args, **kwargs):
    """Register one node at a time. Two that insert their PCI devices together can deadlock."""
    with Path("computes.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return register(*args, **kwargs)


nova.compute.manager.ComputeManager.pre_start_hook = register_alone
for file in sys.argv[1:]:
    if os.fork() == 0:
        hubs.use_hub()  # Otherwise all nodes would wait on one epoll object.
        sys.argv = ["nova-compute", "--config-file", file]
        sys.exit(compute.main())
patcher.original("os").wait()  # Eventlet's own would poll.
