"""Nova's old names for floating IPs and their associations."""

from ..neutron import floating_ip_binding
from ..neutron.floating_ips import FloatingIPAssociationBase, FloatingIPBase


class NovaFloatingIP(FloatingIPBase):
    name = "OS::Nova::FloatingIP"
    references = {"pool": "network"}
    sent = ("pool",)
    rename = attribute_fields = {"pool": "floating_network_id", "ip": "floating_ip_address"}
    network_property = "pool"


class NovaFloatingIPAssociation(FloatingIPAssociationBase):
    name = "OS::Nova::FloatingIPAssociation"
    references = {"floating_ip": floating_ip_binding.KIND}
    floating_properties = ("floating_ip",)
    server_property = "server_id"
