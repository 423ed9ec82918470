heat_template_version: 2018-08-31

description: A group of web servers behind a load balancer.

parameters:
  web_count:
    type: number
    default: 2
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
  subnet:
    type: string
    default: private-subnet
    constraints:
      - custom_constraint: neutron.subnet

resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: web_count}
      resource_def:
        type: parts/balanced-server.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          subnet: {get_param: subnet}
          pool: {get_resource: pool}
          security_group: {get_resource: web_access}

  web_access:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}

  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_param: subnet}

  listener:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: balancer}
      protocol: HTTP
      protocol_port: 80

  pool:
    type: OS::Octavia::Pool
    properties:
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN

  monitor:
    type: OS::Octavia::HealthMonitor
    properties:
      pool: {get_resource: pool}
      type: HTTP
      delay: 5
      timeout: 3
      max_retries: 3

outputs:
  site_address:
    value: {get_attr: [balancer, vip_address]}
