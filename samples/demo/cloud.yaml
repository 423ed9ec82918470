# The demo's cloud: four hosts with two NUMA cells each, and shared storage for volumes.
# `stackview cloud load` takes a file like this one.

# Seconds that each object takes to build, so that there is something to watch.
latency: 0.6

providers:
  - name: cn-1
    inventories: &disk {DISK_GB: 1000}
    children:
      - name: cn-1-cell0
        traits: [HW_NUMA_ROOT]
        inventories: &cell
          # Shared CPUs are overcommitted. Pinned ones never are.
          VCPU: {total: 8, allocation_ratio: 2}
          PCPU: 8
          MEMORY_MB: 65536
      - {name: cn-1-cell1, traits: [HW_NUMA_ROOT], inventories: *cell}
  - name: cn-2
    inventories: *disk
    children:
      - {name: cn-2-cell0, traits: [HW_NUMA_ROOT], inventories: *cell}
      - {name: cn-2-cell1, traits: [HW_NUMA_ROOT], inventories: *cell}
  - name: cn-3
    inventories: *disk
    children:
      - {name: cn-3-cell0, traits: [HW_NUMA_ROOT], inventories: *cell}
      - {name: cn-3-cell1, traits: [HW_NUMA_ROOT], inventories: *cell}
  - name: cn-4
    inventories: *disk
    children:
      - {name: cn-4-cell0, traits: [HW_NUMA_ROOT], inventories: *cell}
      - {name: cn-4-cell1, traits: [HW_NUMA_ROOT], inventories: *cell}
  - name: san
    traits: [CUSTOM_VOLUME_STORAGE]
    inventories: {DISK_GB: 4000}

# Guests that were there first, and belong to no stack.
allocations:
  legacy-erp: {cn-1-cell0: {VCPU: 6, MEMORY_MB: 24576}, cn-1: {DISK_GB: 200}}
  legacy-mail: {cn-2-cell1: {VCPU: 4, MEMORY_MB: 12288}, cn-2: {DISK_GB: 100}}

flavors:
  m1.tiny: {vcpus: 1, ram: 512, disk: 1}
  m1.small: {vcpus: 1, ram: 2048, disk: 20}
  m1.medium: {vcpus: 2, ram: 4096, disk: 40}
  m1.large: {vcpus: 4, ram: 8192, disk: 80}
  m1.xlarge: {vcpus: 8, ram: 16384, disk: 160}
  c2.pinned: {vcpus: 2, ram: 4096, disk: 20, extra_specs: &pinned {"hw:cpu_policy": dedicated}}
  c4.pinned: {vcpus: 4, ram: 8192, disk: 40, extra_specs: *pinned}
  c8.pinned: {vcpus: 8, ram: 16384, disk: 80, extra_specs: *pinned}
  # A host has 128 GiB but a cell only 64, so the first of these fits nowhere and the second does.
  r8.96g: {vcpus: 8, ram: 98304, disk: 80, extra_specs: {"hw:numa_nodes": "1"}}
  r8.96g-2cell: {vcpus: 8, ram: 98304, disk: 80, extra_specs: {"hw:numa_nodes": "2"}}

images: [cirros, debian-13, ubuntu-24.04]
