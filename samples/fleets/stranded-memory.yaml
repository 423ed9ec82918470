# Free, but unusable. The host has 32 GiB free, as 16 in each cell, so a guest that needs 32 GiB in
# one cell does not fit, while one that spans both does:
#
#   stackview capacity explain --fleet stranded-memory.yaml r4.32g
#   stackview capacity explain --fleet stranded-memory.yaml r4.32g-2cell
providers:
  - name: cn-1
    inventories: {DISK_GB: 2000}
    children:
      - name: cn-1-cell0
        traits: [HW_NUMA_ROOT]
        inventories: {VCPU: 32, MEMORY_MB: 131072}
      - name: cn-1-cell1
        traits: [HW_NUMA_ROOT]
        inventories: {VCPU: 32, MEMORY_MB: 65536}

allocations:
  warehouse: {cn-1-cell0: {VCPU: 16, MEMORY_MB: 114688}}
  cache: {cn-1-cell1: {VCPU: 8, MEMORY_MB: 49152}}

flavors:
  r4.32g: {vcpus: 4, ram: 32768, disk: 40, extra_specs: {"hw:numa_nodes": "1"}}
  r4.32g-2cell: {vcpus: 4, ram: 32768, disk: 40, extra_specs: {"hw:numa_nodes": "2"}}
