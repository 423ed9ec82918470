# This fails in the demo, because the monitoring stack already has the address. Give the
# parameter db_address another.
heat_template_version: 2018-08-31

description: The invoicing service and its database.

parameters:
  db_address:
    type: string
    label: Database address
    description: Any free address of 10.0.0.0/24.
    default: 10.0.0.50
    constraints:
      - custom_constraint: ip_addr
  db_flavor:
    type: string
    label: Database flavor
    default: c2.pinned
    constraints:
      - custom_constraint: nova.flavor

resources:
  password:
    type: OS::Heat::RandomString

  db:
    type: ../templates/parts/database.yaml
    properties:
      network: private
      subnet: private-subnet
      address: {get_param: db_address}
      flavor: {get_param: db_flavor}
      size: 50
      password: {get_attr: [password, value]}

  invoicing:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.small
      networks: [{network: private}]
      metadata:
        db: {get_attr: [db, address]}
