heat_template_version: 2018-08-31

description: Puts one address of a list into a load balancer's pool.

parameters:
  pool: {type: string}
  subnet: {type: string}
  addresses: {type: comma_delimited_list}
  index: {type: number}

resources:
  member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_param: [addresses, {get_param: index}]}
      protocol_port: 80
