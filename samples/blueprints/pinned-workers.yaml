heat_template_version: 2018-08-31

description: Workers with pinned CPUs, each on a host of its own.

parameters:
  worker_count:
    type: number
    default: 2
  image:
    type: string
    default: cirros
    constraints:
      - custom_constraint: glance.image
  pinned_flavor:
    type: string
    default: c2.pinned
    constraints:
      - custom_constraint: nova.flavor
  subnet:
    type: string
    default: private-subnet
    constraints:
      - custom_constraint: neutron.subnet

resources:
  workers:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: worker_count}
      resource_def:
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: {get_param: pinned_flavor}
          networks:
            - subnet: {get_param: subnet}
          scheduler_hints:
            group: {get_resource: workers_apart}

  workers_apart:
    type: OS::Nova::ServerGroup
    properties:
      policies: [anti-affinity]
