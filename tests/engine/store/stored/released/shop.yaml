heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  count: {type: number, default: 1}
  script: {type: string, default: first}
resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
  router:
    type: OS::Neutron::Router
    properties: {external_gateway_info: {network: public}}
  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules: [{protocol: tcp, port_range_min: 22, port_range_max: 22}]
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, security_groups: [{get_resource: firewall}]}
  address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public, port_id: {get_resource: port}}
  key:
    type: OS::Nova::KeyPair
    properties: {name: shop, save_private_key: false}
  spread:
    type: OS::Nova::ServerGroup
    properties: {policies: [soft-anti-affinity]}
  web:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.small
      key_name: {get_resource: key}
      user_data: {get_param: script}
      metadata: {password: {get_param: password}}
      networks: [{port: {get_resource: port}}]
  disks:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      resource_def: {type: OS::Cinder::Volume, properties: {size: 10}}
  balancer:
    type: OS::Octavia::LoadBalancer
    properties: {vip_subnet: {get_resource: subnet}}
  listener:
    type: OS::Octavia::Listener
    properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, protocol_port: 80}
  pool:
    type: OS::Octavia::Pool
    properties: {listener: {get_resource: listener}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
  member:
    type: OS::Octavia::PoolMember
    properties: {pool: {get_resource: pool}, address: 10.1.0.9, protocol_port: 80}
  files: {type: OS::Swift::Container}
  site:
    type: site.yaml
    properties: {given: {get_param: password}}
outputs:
  echo: {value: {get_attr: [site, echo]}}
