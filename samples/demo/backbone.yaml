heat_template_version: 2018-08-31

description: A routed network that other stacks use. Its delete is refused while they do.

resources:
  network:
    type: OS::Neutron::Net
    properties:
      name: backbone

  subnet:
    type: OS::Neutron::Subnet
    properties:
      name: backbone-subnet
      network: {get_resource: network}
      cidr: 10.80.0.0/24

  router:
    type: OS::Neutron::Router
    properties:
      name: backbone-router
      external_gateway_info: {network: public}

  interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}
