"""Resources that the examples of several Neutron specs refer to."""

from ...resources.spec import Example

NETWORK = Example("OS::Neutron::Net")
SUBNET = Example("OS::Neutron::Subnet", network=NETWORK, cidr="10.7.0.0/24")
ROUTER = Example("OS::Neutron::Router", external_gateway_info={"network": "public"})
INTERFACE = Example("OS::Neutron::RouterInterface", router=ROUTER, subnet=SUBNET)
# A floating IP can reach these.
ROUTED_PORTS = [Example("OS::Neutron::Port", INTERFACE, network=NETWORK) for _ in range(2)]
