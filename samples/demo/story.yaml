# What the demo's story adds to cloud.yaml: the flavor of billing's database, and four guests that
# arrive after billing has failed. They leave each host at least 19 CPUs to pin, but no NUMA cell
# the 12 that the database needs.

flavors:
  c4.lean: {vcpus: 4, ram: 2048, disk: 20, extra_specs: &pinned {"hw:cpu_policy": dedicated}}
  c12.pinned: {vcpus: 12, ram: 24576, disk: 80, extra_specs: *pinned}

allocations:
  ci-runner-1: {cn-1-cell0: &room {PCPU: 4, MEMORY_MB: 2048}, cn-1: &disk {DISK_GB: 20}}
  ci-runner-2: {cn-2-cell1: *room, cn-2: *disk}
  ci-runner-3: {cn-4-cell0: *room, cn-4: *disk}
  ci-runner-4: {cn-4-cell1: *room, cn-4: *disk}
claims:
  ci-runner-1: {host: cn-1, cells: [{cell: 0, memory: 2048, pinned: 10-13}]}
  ci-runner-2: {host: cn-2, cells: [{cell: 1, memory: 2048, pinned: 34-37}]}
  ci-runner-3: {host: cn-4, cells: [{cell: 0, memory: 2048, pinned: 10-13}]}
  ci-runner-4: {host: cn-4, cells: [{cell: 1, memory: 2048, pinned: 34-37}]}
consumers:
  ci-runner-1: {flavor: c4.lean}
  ci-runner-2: {flavor: c4.lean}
  ci-runner-3: {flavor: c4.lean}
  ci-runner-4: {flavor: c4.lean}
