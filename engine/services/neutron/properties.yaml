# One line on each property, by type and dotted path. Those under "*" hold for any type here.
"*":
  admin_state_up: Set it to false to switch the object off without deleting it.
  availability_zone_hints: The zones in which Neutron should try to run it.
  description: A note for people, stored with the object.
  name: What the cloud calls it. It need not be unique.
  tags: Labels by which listings can be filtered.
  tenant_id: The project that will own it, if not yours. That takes an administrator.
  value_specs: Further fields to pass to Neutron as they are, such as mtu.
OS::Neutron::FloatingIP:
  dns_domain: The DNS zone in which the address is published.
  dns_name: The host name under which the address is published.
  fixed_ip_address: Which of the port's addresses gets the traffic, if it has several.
  floating_ip_address: The exact public address to take. Usually only an administrator may choose.
  floating_network: The external network that the address comes from.
  floating_subnet: The subnet of that network to take the address from.
  port_id: The port that gets the traffic. A router must join its subnet to the external network.
OS::Neutron::FloatingIPAssociation:
  fixed_ip_address: Which of the port's addresses gets the traffic, if it has several.
  floatingip_id: The floating IP to point at the port.
  port_id: The port that gets the traffic.
OS::Neutron::Net:
  dhcp_agent_ids: The DHCP agents that must serve it. That takes an administrator.
  dns_domain: The DNS zone in which its ports are published.
  port_security_enabled: Whether its new ports get security groups and protection from spoofing.
  qos_policy: The QoS policy for those of its ports that have none.
  shared: Lets every project plug into it. That usually takes an administrator.
OS::Neutron::Port:
  allowed_address_pairs: Further addresses that the port may send from, such as a virtual IP.
  allowed_address_pairs.ip_address: An address or a CIDR range to let through.
  allowed_address_pairs.mac_address: The MAC address that goes with it, if not the port's own.
  binding:vnic_type: How the port is plugged in, such as normal, or direct for SR-IOV.
  device_id: The server or router that uses the port. Nova sets it when it attaches the port.
  device_owner: What sort of device uses the port, such as network:router_interface.
  dns_name: The port's host name in the network's DNS.
  fixed_ips: The port's addresses. If it is left out, Neutron picks them.
  fixed_ips.ip_address: The exact address to take.
  fixed_ips.subnet: The subnet to take an address from.
  mac_address: The port's MAC address. If it is left out, Neutron makes one up.
  network: The network that the port plugs into.
  no_fixed_ips: Gives the port no address at all.
  port_security_enabled: Set it to false to turn off security groups and protection from spoofing.
  propagate_uplink_status: Makes an SR-IOV port's link go down when the physical link does.
  qos_policy: The QoS policy that limits or marks the port's traffic.
  replacement_policy: REPLACE_ALWAYS makes a new port at every update, and AUTO only when needed.
  security_groups: The groups that filter its traffic. Left out, it is the default group; [] is none.
OS::Neutron::ProviderNet:
  dns_domain: The DNS zone in which its ports are published.
  network_type: How the physical network carries it, such as flat or vlan.
  physical_network: The label that the cloud's operator gave to the physical network.
  port_security_enabled: Whether its new ports get security groups and protection from spoofing.
  router_external: Makes it a network for routers' gateways and floating IPs.
  segmentation_id: The VLAN tag or the tunnel's number.
  shared: Lets every project plug into it.
OS::Neutron::Router:
  distributed: Routes on each compute host, not on a network node. That takes an administrator.
  external_gateway_info: The router's way out. Floating IPs need it.
  external_gateway_info.enable_snat: Whether outgoing traffic is sent from the router's own address.
  external_gateway_info.external_fixed_ips: The router's addresses on the external network.
  external_gateway_info.external_fixed_ips.ip_address: The exact external address to take.
  external_gateway_info.external_fixed_ips.subnet: The external subnet to take an address from.
  external_gateway_info.network: The external network that the router leads to.
  ha: Keeps standby copies of the router on other nodes. That takes an administrator.
  l3_agent_id: One L3 agent to run the router. Use l3_agent_ids instead.
  l3_agent_ids: The L3 agents that must run the router. That takes an administrator.
OS::Neutron::RouterGateway:
  network: The external network that the router leads to.
  router_id: The router that gets the gateway.
OS::Neutron::RouterInterface:
  port: An existing port for the router to use. Give this or subnet.
  router: The router to connect.
  subnet: The subnet to connect, whose gateway address the router takes. Give this or port.
OS::Neutron::SecurityGroup:
  rules: The traffic to let through. Incoming traffic that matches no rule is dropped.
  rules.description: A note on why the rule is there.
  rules.direction: ingress is traffic to the port, and egress is traffic from it.
  rules.ethertype: Whether the rule is for IPv4 or for IPv6.
  rules.port_range_max: The last TCP or UDP port of the range. For ICMP it is the code.
  rules.port_range_min: The first TCP or UDP port of the range. For ICMP it is the type.
  rules.protocol: A name such as tcp, udp or icmp, or a number. Left out, it is any protocol.
  rules.remote_group_id: The group whose ports may be the other end. Left out, it is this group.
  rules.remote_ip_prefix: The CIDR range that the other end must be in.
  rules.remote_mode: Whether the other end is given as a range of addresses or as a group.
  stateful: Whether replies to allowed traffic pass without a rule of their own.
OS::Neutron::SecurityGroupRule:
  direction: ingress is traffic to the port, and egress is traffic from it.
  ethertype: Whether the rule is for IPv4 or for IPv6.
  port_range_max: The last TCP or UDP port of the range. For ICMP it is the code.
  port_range_min: The first TCP or UDP port of the range. For ICMP it is the type.
  protocol: A name such as tcp, udp or icmp, or a number.
  remote_group: The group whose ports may be the other end. Give this or remote_ip_prefix.
  remote_ip_prefix: The CIDR range that the other end must be in.
  security_group: The group that gets the rule.
OS::Neutron::Subnet:
  allocation_pools: The parts of the range from which addresses are handed out automatically.
  allocation_pools.end: The last address to hand out.
  allocation_pools.start: The first address to hand out.
  cidr: The range of addresses, such as 10.0.0.0/24. Give this or subnetpool.
  dns_nameservers: The DNS servers that DHCP tells guests to use.
  enable_dhcp: Whether guests get their addresses by DHCP.
  gateway_ip: The guests' default gateway. Left out, Neutron picks it; an empty text means none.
  host_routes: Further routes that DHCP gives to guests.
  host_routes.destination: The CIDR range that the route leads to.
  host_routes.nexthop: The address to send that traffic through.
  ip_version: 4 or 6. It must agree with the range.
  ipv6_address_mode: How guests get their IPv6 addresses, by SLAAC or by DHCPv6.
  ipv6_ra_mode: What Neutron's router tells guests in its IPv6 advertisements.
  network: The network that the subnet is on.
  prefixlen: The size of the range to take from subnetpool, such as 24.
  segment: The segment of a routed network that the subnet is confined to.
  subnetpool: The pool to take a free range from, in place of cidr.
OS::Neutron::QoSBandwidthLimitRule:
  direction: egress limits what the port sends, and ingress what it receives.
  max_burst_kbps: How many kilobits may pass in a burst above the rate.
  max_kbps: The highest rate, in kilobits a second.
  policy: The QoS policy that gets the rule.
OS::Neutron::QoSPolicy:
  shared: Lets every project use the policy.
