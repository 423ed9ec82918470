"""Starts several of Nova's compute nodes from one import: `peer_computes.py CONFIG_FILE...`.

Importing Nova is most of what a node costs. This process ends as soon as one of them does.
"""

import os
import sys

from nova.cmd import compute

# isort: split
import nova.compute.manager
import nova.virt.fake  # noqa: F401
from eventlet import hubs, patcher

for file in sys.argv[1:]:
    if os.fork() == 0:
        hubs.use_hub()  # Otherwise all nodes would wait on one epoll object.
        sys.argv = ["nova-compute", "--config-file", file]
        sys.exit(compute.main())
patcher.original("os").wait()  # Eventlet's own would poll.
