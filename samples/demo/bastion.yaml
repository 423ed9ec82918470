# In the demo, somebody has renamed the server and opened port 22 to everybody. :drift shows it.
heat_template_version: 2018-08-31

description: The way into the backbone, from the office only.

resources:
  access:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 192.0.2.0/24}

  host:
    type: OS::Nova::Server
    properties:
      name: bastion
      image: cirros
      flavor: m1.tiny
      networks: [{subnet: backbone-subnet}]
      security_groups: [{get_resource: access}]
