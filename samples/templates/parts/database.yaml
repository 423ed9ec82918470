# Used as a type by other templates: its parameters are that type's properties, and its outputs
# are the attributes.
heat_template_version: 2018-08-31

description: A database server with its data on a volume.

parameters:
  network: {type: string}
  subnet: {type: string}
  flavor: {type: string}
  size: {type: number}
  password: {type: string, hidden: true}
  address:
    type: string
    description: Left empty, any free address of the subnet.
    default: ""

conditions:
  any_address: {equals: [{get_param: address}, ""]}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      fixed_ips:
        if:
          - any_address
          - [{subnet: {get_param: subnet}}]
          - [{subnet: {get_param: subnet}, ip_address: {get_param: address}}]

  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: {get_param: flavor}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data:
        list_join: [" ", [install-database --password, {get_param: password}]]

  # The data is on a volume, so it survives when the server is replaced.
  data:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: size}

  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: data}
      mountpoint: /dev/vdb

outputs:
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
