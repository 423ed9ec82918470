# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Neutron::Net OS::Neutron::ProviderNet:
  - stackview does not delete a network that still has a subnet, though Neutron would.
OS::Neutron::Net:
  - dhcp_agent_ids puts the network on exactly those agents. If you remove the property, the network
    stays where it is, whereas Heat takes it off every agent.
OS::Neutron::Subnet:
  - A subnet is deleted after the ports, servers and load balancers on its network. A port or a
    server that names only the network gets an address on another subnet, which the plan shows as
    address-change.
  - A preview refuses a replacement whose range overlaps that of the old subnet.
  - A subnet from a pool gets the start of the smallest free block that is large enough, or else the
    range around its gateway_ip. Neutron gives it a gateway even if gateway_ip is null, and that does
    not count as drift.
OS::Neutron::SubnetPool:
  - A pool's prefixes can only grow.
  - Other projects' subnets cannot be seen, so the verdict for a subnet from a shared pool is unknown.
OS::Neutron::SubnetPool OS::Neutron::AddressScope:
  - The prefixes of the pools in one address scope cannot overlap.
OS::Neutron::Port:
  - Ports with a fixed address are made before those whose address Neutron chooses.
  - When a port is replaced, the stack's floating IPs are taken off it, and put on the new one.
  - stackview does not delete a port that a server is using, though Neutron would.
  - With the replacement_policy REPLACE_ALWAYS, any change of the port replaces it. Unlike in Heat,
    an update that does not change the port keeps it.
OS::Neutron::Net OS::Neutron::Subnet OS::Neutron::Port OS::Neutron::Router:
  - A preview checks that the cloud has the extension that each property needs, but it does not check
    the keys of value_specs.
OS::Neutron::Router:
  - l3_agent_ids puts the router on exactly those agents. If you remove the property, the router
    stays where it is, whereas Heat takes it off every agent.
OS::Neutron::RouterInterface:
  - While an interface is replaced, the stack's floating IPs and routes that need it are taken off.
    They are put back afterwards.
OS::Neutron::ExtraRouteSet:
  - It adds and removes only its own routes. Unlike in Heat, its id is not the router's.
OS::Neutron::FloatingIP:
  - A floating IP cannot give up its address, so a preview refuses a replacement that asks for the
    same one. It also refuses a change of dns_name or dns_domain.
OS::Neutron::FloatingIPAssociation:
  - Unlike in Heat, an association never takes a floating IP away from another port.
OS::Neutron::FloatingIPPortForward:
  - The floating IP must not be bound to a port, and the internal port must have no floating IP of
    its own.
OS::Neutron::SecurityGroup:
  - Unlike in Heat, an update leaves alone the rules that this resource did not make.
    `stackview check` reports those that were added by hand.
  - A rule's remote_group_id counts even without remote_mode. Heat drops it.
OS::Neutron::SecurityGroupRule:
  - If the old and the new rule would collide, the old one is deleted first. A rollback makes it again
    with a new id.
OS::Neutron::QoSPolicy OS::Neutron::QoS*Rule:
  - A policy has at most one rule of each kind for each direction. It cannot be deleted while it is
    in use.
OS::Neutron::QoSMinimum*Rule:
  - Neutron does not change a minimum while a server's port has the policy. So the rule is made before
    the stack's ports and networks that name the policy, and is deleted after them.
OS::Neutron::RBACPolicy:
  - Neutron may then show the object as shared or external. That does not count as drift if the
    policy is in the same stack as the object.
OS::Neutron::Segment:
  - >-
    To put a subnet on the network's first segment, give it {get_attr: [NETWORK, segments, 0, id]}.
    Only an admin can read that. On the local cloud, only a provider network has such a segment.
OS::Neutron::Segment OS::Neutron::ProviderNet:
  - A preview knows the VLANs and tunnel ids of your project's networks, but not those of other
    projects. It refuses a replacement that needs the old object's segment.
OS::Neutron::VPNService:
  - A service waits for its router's gateway and interface, and keeps them from being removed.
  - Neutron shows a service as PENDING_CREATE, and refuses to change it, until it has a connection.
    Unlike Heat, stackview does not wait for that.
OS::Neutron::IPsecSiteConnection:
  - The psk is always masked, and so is any parameter that is passed to it.
  - A connection counts as created even if it is DOWN.
OS::Neutron::IKEPolicy OS::Neutron::IPsecPolicy:
  - A policy cannot change while a connection uses it. Give the connection a new policy instead.
OS::Neutron::Quota:
  - A limit on your own project is set before the steps that it bears on, and counts in the verdict.
    A limit below what is in use does not fit.
  - As in Heat, a limit that you take out of the resource keeps its value.
  - Deleting the resource puts the limits that it has set back to their defaults. Limits that
    somebody else has set stay, though Heat would reset them too.
