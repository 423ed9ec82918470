heat_template_version: 2018-08-31

description: A server with a data volume and a floating IP.

parameters:
  image:
    type: string
    default: cirros
    constraints:
      - custom_constraint: glance.image
  flavor:
    type: string
    default: m1.small
    constraints:
      - custom_constraint: nova.flavor
  network:
    type: string
    description: It needs a router to the external network.
    default: private
    constraints:
      - custom_constraint: neutron.network
  public_network:
    type: string
    default: public
    constraints:
      - custom_constraint: neutron.network

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - port: {get_resource: server_port}

  server_port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}

  volume:
    type: OS::Cinder::Volume
    properties:
      size: 10

  volume_attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: volume}

  floating_ip:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_resource: server_port}

outputs:
  server_address:
    value: {get_attr: [floating_ip, floating_ip_address]}
