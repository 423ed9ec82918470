# A cloud file with every key of the format. Each section is optional. One that you leave out gets
# its default, and one that you give replaces the default. To try it:
#
#   stackview cloud load cloud.yaml
#   stackview cloud show

# The hosts. fleet.yaml explains these four sections. By default there are four hosts, cn-1 to cn-4.
providers:
  - name: cn-1
    aggregates: ["zone:east"]
    inventories: {VCPU: 32, MEMORY_MB: 131072, DISK_GB: 2000}
  - name: cn-2
    aggregates: ["zone:east"]
    inventories: {VCPU: 32, MEMORY_MB: 131072, DISK_GB: 2000}
allocations:
  mail: {cn-1: {VCPU: 1, MEMORY_MB: 2048}}
  firewall: {cn-2: {VCPU: 2, MEMORY_MB: 4096}}
claims: {}
scheduler: {}

# A section of named things is a map, a list of names, or a list of maps that each have a `name`.
# Any entry may have an `id`, for templates that refer to it by one.
flavors:                            # By default m1.tiny to m1.xlarge, and four pinned ones.
  small: {vcpus: 1, ram: 2048, disk: 20}
  pinned:
    id: "42"
    vcpus: 4
    ram: 8192                       # MiB
    swap: 1024                      # MiB
    disk: 40                        # GB. It is not counted if the server boots from a volume.
    ephemeral: 10                   # GB
    extra_specs: {"hw:cpu_policy": dedicated}

images:                             # By default cirros.
  debian:
    id: 6f1d2c3b-0000-4000-8000-000000000001
    min_ram: 512                    # MiB
    min_disk: 2                     # GB
    properties: {hw_machine_type: q35}

# By default public (203.0.113.0/24, external) and private (10.0.0.0/24). A server that names no
# network joins the one that is not external, and is refused if the file has several.
networks:
  internet:
    external: true
    physical_network: core          # Without this, the network is tunnelled.
    subnets:
      outside: {cidr: 203.0.113.0/24}
  office:
    id: 6f1d2c3b-0000-4000-8000-000000000002
    # Floating IPs reach its subnets as if there were a router, unless this is false.
    routed: true
    subnets:
      inside: {cidr: 10.0.0.0/24, id: 6f1d2c3b-0000-4000-8000-000000000003}

keypairs: [deploy]                  # By default one, named default.
security_groups: [default, web]     # The same.
volume_types:                       # By default __DEFAULT__.
  - name: __DEFAULT__
  - {name: shared, multiattach: true, id: 6f1d2c3b-0000-4000-8000-000000000004}
projects: [{name: local, id: local}]
roles: [admin, member, reader]
users: [ann]                        # By default none.
groups: [operators]                 # The same.

# By default nothing is limited, and -1 means the same. The error for a wrong name lists them all.
quotas:
  instances: 10
  cores: 20
  ram: 51200
  floating_ips: 2
  gigabytes: 1000
  gigabytes_shared: 100             # gigabytes_TYPE and volumes_TYPE limit one volume type.
  per_volume_gigabytes: 500         # These three limit each volume, group or server by itself.
  server_group_members: 10
  metadata_items: 128
# How much is used before any stack is made. By default, what this file's own objects use.
quotas_used: {instances: 2, cores: 3, ram: 6144}

# What the guests of `allocations` need, so that they can be migrated. `cloud import` writes this.
# A guest without a flavor is taken to need just its allocation, in the same zone and split over
# cells in the same way. On a host with a `cell`, its migration is then unknown.
consumers:
  mail:
    name: mail.example.org
    flavor: small
    zone: east                      # The zone that it asked for.
    boots_from_volume: true
    image: {hw_machine_type: q35}   # Its image's properties.
    group: mail-servers             # Its server group.
    group_policy: anti-affinity     # Or affinity, soft-affinity or soft-anti-affinity.
    max_server_per_host: 1
  firewall:
    # A flavor that the cloud no longer lists is written out.
    flavor: {name: old, id: "7", vcpus: 2, ram: 4096, disk: 0, ephemeral: 0, swap: 0, extra_specs: {}}
    ports:
      - vnic_type: normal           # Or such as direct, for SR-IOV.
        physnet: core
        physnet_known: true         # With false, its physical network could not be read.
        tunneled: false
        numa_policy: legacy         # Or required, preferred or socket.
        trusted: false              # Whether it needs a trusted virtual function.
    unknown: [its image was deleted]    # Any reason here makes its migration unknown.

# With false, you are an ordinary member under OpenStack's default policies. A preview then says
# what needs an admin, and a flavor with no disk must boot from a volume.
admin: true

# Of the hosts that fit, `spread` takes the one with the most free memory, and `pack` the one with
# the least. Ties go by free CPUs, and then by the order of this file.
policy: spread

# The seconds that each object takes to build, up to 3600.
latency: 0

# Calls that must fail. `call`, `kind` and `name` are shell patterns, and each is * by default.
faults:
  # The call is create, update, delete, or an action such as resize, rebuild, attach_volume, extend
  # or add_router_interface. Reads never fail.
  - call: create
    kind: server                    # As `cloud show` prints it, or with its service: neutron.*
    name: "*-db-*"                  # An object that has no name of its own is STACK-PATH-SUFFIX.
    times: 1                        # Without this, the fault never ends.
    message: the disk is full
