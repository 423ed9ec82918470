"""Starts several of Nova's compute nodes from one import: `peer_computes.py CONFIG_FILE...`.

Importing Nova is most of what a node costs. This process ends as soon as one of them does.
"""

import os
import sys

from nova.cmd import compute

# isort: split
import nova.compute.manager
import nova.virt.fake  # noqa: F401

for file in sys.argv[1:]:
    if os.fork() == 0:
        sys.argv = ["nova-compute", "--config-file", file]
        sys.exit(compute.main())
os.wait()
