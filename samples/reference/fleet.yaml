# A fleet file with every key of the format. Only `providers` is needed, and a provider needs only
# its `name`. Memory is in MiB, and disk in GB. To try it:
#
#   stackview capacity show --fleet fleet.yaml
#   stackview capacity provider show cn-2 --fleet fleet.yaml
#   stackview capacity headroom --fleet fleet.yaml

providers:
  # The short way to describe a host: only how much it has, as Placement counts it.
  - name: cn-1                      # Up to 200 characters, and unique.
    # Traits and resource classes are OpenStack's standard ones, or start with CUSTOM_.
    # The trait COMPUTE_STATUS_DISABLED disables a host.
    traits: [HW_CPU_X86_AVX2]
    # zone:NAME puts the host in an availability zone. Without one, it is in the zone nova.
    aggregates: ["zone:east", rack-1, san]
    host: {devices: []}             # It has no PCI devices. The next host explains this key.
    children:
      # A NUMA cell is a child with the trait HW_NUMA_ROOT. If no child has that, those with both
      # CPUs and memory are the cells. A cell's number is the one that ends its name.
      - name: cn-1-cell0
        traits: [HW_NUMA_ROOT]
        inventories:
          PCPU: 16                  # Pinned CPUs. An inventory is a total, or a map as below.
          VCPU:                     # Shared CPUs.
            # The capacity is (total - reserved) * allocation_ratio, rounded down.
            total: 16
            reserved: 2
            allocation_ratio: 4
            min_unit: 1             # The least that one guest can have.
            max_unit: 16            # The most. Nova sets it to the total.
            step_size: 1            # An amount must be a multiple of this.
          MEMORY_MB: 131072         # This includes the huge pages.
          CUSTOM_HUGE_PAGES_1048576K: 32    # A number of huge pages. The size is in KiB.

  # The exact way: which CPUs, pages and devices a host has, as Nova records them. A host with no
  # inventory of CPUs or memory gets the sum of its cells.
  - name: cn-2
    aggregates: ["zone:east", rack-2]
    inventories: {DISK_GB: 2000}    # If no provider has DISK_GB, disk is not counted.
    # If you leave out `devices`, `capabilities` or `supported`, they are not known, and an answer
    # that depends on them is unknown. Write `devices: []` for a host that has none.
    host:
      devices:                      # Pools of identical PCI devices.
        - name: gpus
          count: 3                  # By default 1.
          used: 1                   # How many are held by guests that have no claim.
          cell: 0
          vendor_id: 10de
          product_id: 20b5
          tags: {live_migratable: false}    # An alias that has this key needs the same value.
        - name: nic0
          count: 8
          cell: 0
          type: type-VF             # Or type-PCI, which is the default, type-PF or vdpa.
          # A physical function and the virtual functions with its address exclude each other.
          address: "0000:3b:00.0"
          tags: {physical_network: core}
      capabilities: {cpu_info: {arch: x86_64}}  # For extra specs that start with capabilities:.
      supported: [[x86_64, kvm, hvm]]           # Architecture, hypervisor and machine mode.
      cpu_ratio: 1                  # The overcommit in each cell. By default, the inventory's.
      ram_ratio: 1
      has_numa: true                # With false, the host takes no guest that needs a cell.
      cells_unknown: ""             # A reason here makes every answer about its cells unknown.
    children:
      - name: cn-2-cell0
        cell:
          shared: 0-3               # This cell's part of Nova's cpu_shared_set,
          dedicated: 4-15           # and of its cpu_dedicated_set.
          threads: 2                # So many neighbouring CPU numbers share a core.
          memory: 65536
          pages:                    # By size in KiB. The rest of the memory is small pages.
            1048576: 32
            2048: {total: 1024, reserved: 64}
          socket: 0
          physnets: [core]          # The physical networks that are near this cell.
          tunneled: true            # Whether tunnelled networks are.
      - name: cn-2-cell1
        cell:
          shared: 16-17,24-25
          dedicated: 18-23,26-31
          # The CPUs of each core, if `threads` cannot describe them.
          siblings: "16,24 17,25 18,26 19,27 20,28 21,29 22,30 23,31"
          memory: 65536
          pages: {1048576: 16}
          socket: 1
          # What guests without a claim hold here. They are never migrated.
          used: {pinned: "18,26", cpus: 1, memory: 4096, pages: {1048576: 4}}

  - name: cn-3
    aggregates: ["zone:west", san]
    host: {devices: []}
    children:
      - name: cn-3-cell0
        # `cpus` is for a host on which Nova has neither CPU set. Pinned guests take VCPU there.
        cell: {cpus: 0-15, threads: 2, memory: 65536}

  # Shared storage has this trait, and an aggregate in common with the hosts that use it.
  - name: nfs
    traits: [MISC_SHARES_VIA_AGGREGATE]
    aggregates: [san]
    inventories: {DISK_GB: 20000}

  # Volumes take their space from providers with this trait, which servers' own disks never use.
  # If there is none, volumes are not counted.
  - name: ceph
    traits: [CUSTOM_VOLUME_STORAGE]
    inventories: {DISK_GB: 100000}

# What each guest holds on each provider. It may be more than the capacity.
allocations:
  warehouse:
    cn-1-cell0: {VCPU: 8, MEMORY_MB: 65536}
  trainer:
    cn-2: {PCPU: 5, MEMORY_MB: 8192}
  router:
    cn-3: {VCPU: 2, MEMORY_MB: 2048}

# Exactly what a guest of `allocations` holds on a host that is described the exact way.
claims:
  trainer:
    host: cn-2
    devices: {gpus: 1}              # How many of each pool.
    cells:
      - cell: 0
        memory: 8192
        page_kib: 1048576           # By default, small pages.
        pinned: 4-7
        emulator: 8                 # The CPU that is pinned for its emulator threads.
        cpus: 0                     # How many shared CPUs it has here.
  router:
    host: cn-3
    thread_policy: isolate          # Or prefer, or require.
    cells:
      - {cell: 0, memory: 2048, pinned: "0,2", idle: "1,3"}   # `isolate` keeps the siblings idle.

# The settings of nova.conf. If you leave out `filters`, `aliases` or `aggregates`, they are not
# known. The capabilities, image, PCI and NUMA filters are then taken to be enabled, and a host that
# an aggregate's filter would remove is unknown.
scheduler:
  filters:                          # enabled_filters
    - ComputeFilter
    - ComputeCapabilitiesFilter
    - ImagePropertiesFilter
    - AggregateInstanceExtraSpecsFilter
    - ServerGroupAntiAffinityFilter
    - ServerGroupAffinityFilter
    - PciPassthroughFilter
    - NUMATopologyFilter
  aliases:                          # Each is a map as below, or a list of such maps.
    a100:
      vendor_id: 10de
      product_id: 20b5
      device_type: type-PCI
      numa_policy: required         # Or legacy, which is the default, preferred or socket.
      live_migratable: false        # Unless it is true, a guest with this device is migrated cold.
      # `resource_class` and `traits`, which are for PCI in Placement, are accepted too.
  aggregates:                       # Each aggregate's metadata.
    rack-2: {ssd: "true"}
  # A host's emptiest cell is tried first, or with true its fullest. As in Nova, cells are compared
  # by free devices if the guest wants any, then by free CPUs, then by free memory.
  pack_cells: false
  default_architecture: null        # Such as x86_64, for images that name none.
  pcpu_fallback: true               # Whether a host without CPU sets takes pinned guests.
  # `cloud import` and `capacity discover` write these two, and you need not.
  unread: ""                        # Why the settings could not be read.
  unmodelled: []                    # Settings that make every answer unknown.

# A fleet file may also have the sections of a cloud file: see cloud.yaml. These flavors show what
# the extra specs do. An image's properties, such as hw_cpu_policy, count as they do in Nova.
flavors:
  # Without NUMA wishes, only the host's totals count, and the guest may span cells.
  plain: {vcpus: 2, ram: 4096, disk: 20}
  # It takes two different cells of one host. hw:numa_cpus.N and hw:numa_mem.N split it unevenly.
  # No part may be larger than the host's cell, whatever the overcommit.
  two-cells: {vcpus: 4, ram: 8192, extra_specs: {"hw:numa_nodes": 2}}
  pinned:
    vcpus: 4
    ram: 8192
    extra_specs:
      # It implies one cell. `mixed` pins only the CPUs of hw:cpu_dedicated_mask.
      hw:cpu_policy: dedicated
      # `require` needs cores whose siblings are free. `isolate` needs a host without threads, or
      # whole cores on one without CPU sets.
      hw:cpu_thread_policy: require
      # It takes one more pinned CPU, in the first cell.
      hw:emulator_threads_policy: isolate
  # It implies one cell, and takes pages of one size there: for `large` and `any`, the largest that
  # has room. Without this, a guest with cells gets only small pages.
  huge-pages: {vcpus: 2, ram: 4096, extra_specs: {"hw:mem_page_size": large}}
  # It takes a free device, as near to its cells as the alias's numa_policy says.
  gpu: {vcpus: 2, ram: 4096, extra_specs: {"pci_passthrough:alias": "a100:1"}}
  # Secure boot, a TPM and encryption also ask for the traits that Nova would, and
  # hw:mem_encryption takes one of the host's MEM_ENCRYPTION_CONTEXT.
  avx2: {vcpus: 2, ram: 4096, extra_specs: {"trait:HW_CPU_X86_AVX2": required}}
