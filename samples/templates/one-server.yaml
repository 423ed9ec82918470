# The smallest useful template. In the demo, try the flavor r8.96g: a host has that much memory
# free, but no single cell has.
heat_template_version: 2018-08-31

description: One server of any flavor, to see where it lands or why it does not fit.

parameters:
  flavor:
    type: string
    label: Flavor
    default: m1.small
    constraints:
      - custom_constraint: nova.flavor
  image:
    type: string
    label: Image
    description: Changing it rebuilds the server, which wipes its disk.
    default: cirros
    constraints:
      - custom_constraint: glance.image
  network:
    type: string
    label: Network
    default: private
    constraints:
      - custom_constraint: neutron.network

resources:
  server:
    type: OS::Nova::Server
    properties:
      flavor: {get_param: flavor}
      image: {get_param: image}
      networks: [{network: {get_param: network}}]

outputs:
  address:
    value: {get_attr: [server, first_address]}
