# Create it with the defaults, then edit it (e) and read the preview:
#   web_flavor  resizes the web servers in place, which reboots them
#   release     is in the application server's user data, and so replaces it
#   web_count   adds or removes web servers, and the pool's members
heat_template_version: 2018-08-31

description: >
  A three-tier web site: a group of web servers behind a load balancer,
  an application server, and a database that keeps its data on a volume.

parameter_groups:
  - label: Web tier
    parameters: [web_count, web_flavor]
  - label: Application
    parameters: [release, api_token]
  - label: Database
    parameters: [db_flavor, db_size]

parameters:
  web_count:
    type: number
    label: Web servers
    description: How many serve the site.
    default: 3
    constraints:
      - range: {min: 1, max: 50}
  web_flavor:
    type: string
    label: Web flavor
    description: Changing it resizes each server in place.
    default: m1.medium
    constraints:
      - custom_constraint: nova.flavor
  release:
    type: string
    label: Release
    description: Changing it replaces the application server.
    default: v1
    constraints:
      - allowed_pattern: v[0-9]+(\.[0-9]+)*
        description: A release looks like v2 or v2.1.
  api_token:
    type: string
    label: API token
    description: For the payment service. It is never shown again.
    hidden: true
    default: sample-token
    constraints:
      - length: {min: 8}
  db_flavor:
    type: string
    label: Database flavor
    description: A pinned flavor keeps the database on one NUMA cell.
    default: c4.pinned
    constraints:
      - custom_constraint: nova.flavor
  db_size:
    type: number
    label: Data volume (GB)
    description: It can grow, but not shrink.
    default: 100
    constraints:
      - range: {min: 1, max: 2000}

resources:
  net:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.20.0.0/24

  # A generated secret stays masked wherever it flows, as a hidden parameter does.
  db_password:
    type: OS::Heat::RandomString

  # A type that names a file is a nested stack. Its resources are db/server, db/data and so on.
  db:
    type: parts/database.yaml
    properties:
      subnet: {get_resource: subnet}
      network: {get_resource: net}
      flavor: {get_param: db_flavor}
      size: {get_param: db_size}
      password: {get_attr: [db_password, value]}

  # The port outlives the server, so a new release keeps the address that the web tier knows.
  app_port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: net}
      fixed_ips: [{subnet: {get_resource: subnet}}]

  app:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.large
      networks: [{port: {get_resource: app_port}}]
      metadata:
        release: {get_param: release}
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            install-shop $RELEASE --db $DB --db-password $PASSWORD --token $TOKEN
          params:
            $RELEASE: {get_param: release}
            $DB: {get_attr: [db, address]}
            $PASSWORD: {get_attr: [db_password, value]}
            $TOKEN: {get_param: api_token}

  web:
    type: OS::Heat::ResourceGroup
    depends_on: app
    properties:
      count: {get_param: web_count}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web-%index%
          image: cirros
          flavor: {get_param: web_flavor}
          networks: [{subnet: {get_resource: subnet}}]
          metadata:
            upstream: {get_attr: [app_port, fixed_ips, 0, ip_address]}

  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_resource: subnet}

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

  # One member of the pool for each web server.
  members:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: web_count}
      resource_def:
        type: parts/pool-member.yaml
        properties:
          pool: {get_resource: pool}
          subnet: {get_resource: subnet}
          addresses: {get_attr: [web, first_address]}
          index: "%index%"

outputs:
  site_address:
    description: Where the site is served.
    value: {get_attr: [balancer, vip_address]}
  web_addresses:
    value: {get_attr: [web, first_address]}
  db_address:
    value: {get_attr: [db, address]}
  db_password:
    description: Masked until it is revealed.
    value: {get_attr: [db_password, value]}
