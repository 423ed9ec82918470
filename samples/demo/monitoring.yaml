heat_template_version: 2018-08-31

description: A metrics store at a well-known address, and its dashboard.

resources:
  password:
    type: OS::Heat::RandomString

  metrics:
    type: ../templates/parts/database.yaml
    properties:
      network: private
      subnet: private-subnet
      address: 10.0.0.50
      flavor: m1.xlarge
      size: 500
      password: {get_attr: [password, value]}

  dashboard:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.medium
      networks: [{network: private}]
      metadata:
        source: {get_attr: [metrics, address]}

outputs:
  dashboard:
    value: {get_attr: [dashboard, first_address]}
  password:
    value: {get_attr: [password, value]}
