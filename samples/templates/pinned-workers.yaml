# A flavor with hw:cpu_policy=dedicated takes whole CPUs (PCPU) and its memory from one NUMA cell.
# The preview shows which host and cell each worker would get, and what is short if one has none.
heat_template_version: 2018-08-31

description: >
  Packet-processing workers with pinned CPUs, each inside one NUMA cell, and kept
  on separate hosts.

parameters:
  count:
    type: number
    label: Workers
    default: 2
    constraints:
      - range: {min: 0, max: 1000}
  flavor:
    type: string
    label: Flavor
    default: c4.pinned
    constraints:
      - custom_constraint: nova.flavor
  spread:
    type: string
    label: Placement
    description: With anti-affinity, there can be no more workers than hosts.
    default: anti-affinity
    constraints:
      - allowed_values: [anti-affinity, soft-anti-affinity, affinity]
  remove:
    type: comma_delimited_list
    label: Members to remove
    description: Names such as 1,3. They go first when the group shrinks.
    default: []

resources:
  apart:
    type: OS::Nova::ServerGroup
    properties:
      policies: [{get_param: spread}]

  workers:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      removal_policies: [{resource_list: {get_param: remove}}]
      resource_def:
        type: OS::Nova::Server
        properties:
          name: worker-%index%
          image: cirros
          flavor: {get_param: flavor}
          networks: [{network: private}]
          scheduler_hints: {group: {get_resource: apart}}

outputs:
  addresses:
    value: {get_attr: [workers, first_address]}
