heat_template_version: 2018-08-31

description: One server, as a member of a load balancer's pool.

parameters:
  image: {type: string}
  flavor: {type: string}
  subnet: {type: string}
  pool: {type: string}
  security_group: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - subnet: {get_param: subnet}
      security_groups:
        - {get_param: security_group}

  member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [server, first_address]}
      protocol_port: 80

outputs:
  address:
    value: {get_attr: [server, first_address]}
