# One line on each property, by type and dotted path. Those under "*" hold for any type here.
OS::Nova::Flavor:
  disk: The root disk in GB. With 0, servers boot from a volume or get the image's own size.
  ephemeral: A second, scratch disk in GB, which is lost with the server.
  extra_specs: Settings for the scheduler and the hypervisor, such as hw:cpu_policy.
  flavorid: The flavor's id. If it is left out, Nova makes one up.
  is_public: Whether every project may use the flavor.
  name: What the cloud calls the flavor. It must be unique.
  ram: The memory in MB.
  rxtx_factor: An old weight for network bandwidth, which KVM ignores.
  swap: The swap disk in MB.
  tenants: The projects that may use the flavor, if it is not public.
  vcpus: The number of virtual processors.
OS::Nova::FloatingIPAssociation:
  floating_ip: The floating IP to point at the server.
  server_id: The server that gets the traffic.
OS::Nova::KeyPair:
  name: The name by which a server's key_name refers to it. It is unique for each user.
  public_key: The public key to upload. If it is left out, a new pair is generated.
  save_private_key: Keeps a generated private key, so that the attribute private_key can give it.
  type: ssh for an SSH key, or x509 for a certificate as Windows uses.
  user: The user who will own the key, if not you. That takes an administrator.
OS::Nova::Server:
  admin_pass: A password for the guest's root or Administrator, where the cloud can set one.
  admin_user: A login for cloud-init to create. Prefer to do that in user_data.
  availability_zone: The zone to start the server in. If it is left out, Nova chooses.
  block_device_mapping: Volumes to attach at boot, in the older form. Prefer block_device_mapping_v2.
  block_device_mapping.delete_on_termination: Destroys the volume and its data with the server.
  block_device_mapping.device_name: The disk's name in the guest. vda makes it the boot disk.
  block_device_mapping.snapshot_id: The snapshot to make a new volume from.
  block_device_mapping.volume_id: The existing volume to attach.
  block_device_mapping.volume_size: The new volume's size in GB.
  block_device_mapping_v2: The disks that the server boots with. Use it to boot from a volume.
  block_device_mapping_v2.boot_index: 0 for the disk to boot from, and -1 for one that holds data.
  block_device_mapping_v2.delete_on_termination: Destroys the volume and its data with the server.
  block_device_mapping_v2.device_name: The name to ask for in the guest, such as vdb. It may get another.
  block_device_mapping_v2.device_type: Whether the guest sees a disk or a CD-ROM.
  block_device_mapping_v2.disk_bus: The controller that the guest sees, such as virtio or scsi.
  block_device_mapping_v2.ephemeral_format: The file system to put on the scratch disk.
  block_device_mapping_v2.ephemeral_size: Makes this a scratch disk on the host, of so many GB.
  block_device_mapping_v2.image: The image to copy into a new volume. It needs volume_size.
  block_device_mapping_v2.snapshot_id: The snapshot to make a new volume from.
  block_device_mapping_v2.swap_size: Makes this a swap disk on the host, of so many MB.
  block_device_mapping_v2.volume_id: The existing volume to attach.
  block_device_mapping_v2.volume_size: The new volume's size in GB.
  block_device_mapping_v2.volume_type: The class of storage for the new volume.
  config_drive: Also gives the guest its metadata and user data on a small disk.
  deployment_swift_data: Where in Swift the guest looks for its deployments, with POLL_TEMP_URL.
  deployment_swift_data.container: The Swift container that holds the deployments.
  deployment_swift_data.object: The object in that container.
  diskConfig: AUTO grows the root partition to fill the disk, and MANUAL leaves it alone.
  flavor: The server's size in processors, memory and disk.
  flavor_update_policy: Whether a new flavor resizes the server, with a reboot, or replaces it.
  image: The image to boot from. Leave it out to boot from a volume.
  image_update_policy: Whether a new image rebuilds or replaces the server. Both wipe its root disk.
  key_name: The key pair whose public key lets you log in.
  metadata: Keys and values that the guest can read from the metadata service.
  name: What the cloud calls the server. The guest's host name comes from it.
  networks: The server's network interfaces, in order.
  networks.allocate_network: auto lets Neutron find or make a network, and none gives no interface.
  networks.fixed_ip: The exact address for this interface.
  networks.floating_ip: An existing floating IP to point at this interface.
  networks.network: The network to plug into. A port is made for it.
  networks.port: An existing port to use, which keeps its address if the server is replaced.
  networks.port_extra_properties: Settings for the port that is made for this interface.
  networks.port_extra_properties.admin_state_up: Set it to false to switch the port off.
  networks.port_extra_properties.allowed_address_pairs: Further addresses that the port may send from.
  networks.port_extra_properties.allowed_address_pairs.ip_address: An address or a range to let through.
  networks.port_extra_properties.allowed_address_pairs.mac_address: Its MAC address, if not the port's.
  networks.port_extra_properties.binding:vnic_type: How it is plugged in, such as direct for SR-IOV.
  networks.port_extra_properties.mac_address: The port's MAC address.
  networks.port_extra_properties.no_fixed_ips: Gives the port no address at all.
  networks.port_extra_properties.port_security_enabled: Set it to false to turn off all filtering.
  networks.port_extra_properties.propagate_uplink_status: Makes an SR-IOV link follow the physical one.
  networks.port_extra_properties.qos_policy: The QoS policy that limits or marks the port's traffic.
  networks.port_extra_properties.value_specs: Further fields to pass to Neutron as they are.
  networks.subnet: The subnet to take this interface's address from.
  networks.tag: A label by which the guest can tell this interface in its metadata.
  personality: Files to put into the guest, by path. Newer clouds refuse it, so use user_data.
  reservation_id: An id that marks servers as started by one request.
  scheduler_hints: Wishes about the host, such as group with a server group's id.
  security_groups: The groups that filter its traffic. With a port of your own, set them on the port.
  software_config_transport: How the agent in the guest fetches its software deployments.
  tags: Labels by which listings can be filtered.
  user_data: A script or a cloud-init configuration to run at the first boot.
  user_data_format: RAW passes user_data on as it is. Deployments need SOFTWARE_CONFIG.
  user_data_update_policy: Whether new user_data replaces the server, rebuilds it or is ignored.
OS::Nova::ServerGroup:
  name: What the cloud calls the group.
  policies: affinity keeps its servers on one host, and anti-affinity apart. A soft one is only a wish.
  rules: Limits that refine the policy.
  rules.max_server_per_host: With anti-affinity, how many of its servers may share a host.
OS::Nova::FloatingIP:
  pool: The name of the external network that the address comes from.
