# The demo's cloud: four hosts with two NUMA cells each, and shared storage for volumes.
# Each cell has twelve cores of two threads and some huge pages. Two of the hosts have GPUs.
# `stackview cloud load` takes a file like this one.

# Seconds that each object takes to build, so that there is something to watch.
latency: 0.6

scheduler:
  aliases:
    a100: {vendor_id: 10de, product_id: 20b5}

providers:
  - name: cn-1
    traits: &traits [HW_CPU_HYPERTHREADING]
    inventories: &disk {DISK_GB: 1000}
    host: {devices: []}
    children:
      - name: cn-1-cell0
        inventories: &room
          # Shared CPUs are overcommitted. Pinned ones never are.
          VCPU: {total: 8, allocation_ratio: 2}
          PCPU: 14
          MEMORY_MB: 65536
        cell: &cell0
          # The first core is in neither set, and so is left to the host.
          shared: 2-9
          dedicated: 10-23
          siblings: 0,1 2,3 4,5 6,7 8,9 10,11 12,13 14,15 16,17 18,19 20,21 22,23
          memory: 65536
          pages: &pages {1048576: 12}
      - name: cn-1-cell1
        inventories: *room
        cell: &cell1
          shared: 26-33
          dedicated: 34-47
          siblings: 24,25 26,27 28,29 30,31 32,33 34,35 36,37 38,39 40,41 42,43 44,45 46,47
          memory: 65536
          pages: *pages
  - name: cn-2
    traits: *traits
    inventories: *disk
    host: {devices: []}
    children:
      - {name: cn-2-cell0, inventories: *room, cell: *cell0}
      - {name: cn-2-cell1, inventories: *room, cell: *cell1}
  - name: cn-3
    traits: *traits
    inventories: *disk
    host: &gpus
      devices:
        - {name: gpu0, count: 2, cell: 0, vendor_id: 10de, product_id: 20b5}
        - {name: gpu1, count: 1, cell: 1, vendor_id: 10de, product_id: 20b5}
    children:
      - {name: cn-3-cell0, inventories: *room, cell: *cell0}
      - {name: cn-3-cell1, inventories: *room, cell: *cell1}
  - name: cn-4
    traits: *traits
    inventories: *disk
    host: *gpus
    children:
      - {name: cn-4-cell0, inventories: *room, cell: *cell0}
      - {name: cn-4-cell1, inventories: *room, cell: *cell1}
  - name: san
    traits: [CUSTOM_VOLUME_STORAGE]
    inventories: {DISK_GB: 4000}

# Guests that were there first, and belong to no stack.
allocations:
  legacy-erp: {cn-1-cell0: {VCPU: 8, MEMORY_MB: 16384}, cn-1: {DISK_GB: 160}}
  legacy-router: {cn-1-cell1: {PCPU: 5, MEMORY_MB: 4096}, cn-1: {DISK_GB: 40}}
  legacy-mail: {cn-2-cell1: {VCPU: 4, MEMORY_MB: 8192}, cn-2: {DISK_GB: 80}}
  legacy-render: {cn-3-cell0: {PCPU: 4, MEMORY_MB: 16384}, cn-3: {DISK_GB: 80}}
claims:
  legacy-router:
    host: cn-1
    cells: [{cell: 1, memory: 4096, pinned: 34-37, emulator: "38", page_kib: 1048576}]
  legacy-render: {host: cn-3, cells: [{cell: 0, memory: 16384, pinned: 10-13}], devices: {gpu0: 1}}
consumers:
  legacy-erp: {flavor: m1.xlarge}
  legacy-router: {flavor: c4.dpdk}
  legacy-mail: {flavor: m1.large}
  legacy-render: {flavor: g4.gpu}

flavors:
  m1.tiny: {vcpus: 1, ram: 512, disk: 1}
  m1.small: {vcpus: 1, ram: 2048, disk: 20}
  m1.medium: {vcpus: 2, ram: 4096, disk: 40}
  m1.large: {vcpus: 4, ram: 8192, disk: 80}
  m1.xlarge: {vcpus: 8, ram: 16384, disk: 160}
  c2.pinned: {vcpus: 2, ram: 4096, disk: 20, extra_specs: &pinned {"hw:cpu_policy": dedicated}}
  c4.pinned: {vcpus: 4, ram: 8192, disk: 40, extra_specs: *pinned}
  c8.pinned: {vcpus: 8, ram: 16384, disk: 80, extra_specs: *pinned}
  c4.dpdk:
    vcpus: 4
    ram: 4096
    disk: 40
    extra_specs:
      hw:cpu_policy: dedicated
      hw:emulator_threads_policy: isolate
      hw:mem_page_size: 1GB
  g4.gpu:
    vcpus: 4
    ram: 16384
    disk: 80
    extra_specs: {"hw:cpu_policy": dedicated, "pci_passthrough:alias": "a100:1"}
  # A host has 128 GiB but a cell only 64, so the first of these fits nowhere and the second does.
  r8.96g: {vcpus: 8, ram: 98304, disk: 80, extra_specs: {"hw:numa_nodes": "1"}}
  r8.96g-2cell: {vcpus: 8, ram: 98304, disk: 80, extra_specs: {"hw:numa_nodes": "2"}}

images: [cirros, debian-13, ubuntu-24.04]
