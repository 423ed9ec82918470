"""Nova's old names for floating IPs and their associations."""

from ...resources.spec import Example, ResourceSpec
from ..neutron.floating_ips import FloatingIPAssociationBase, FloatingIPBase
from .examples import SERVER


class NovaFloatingIP(FloatingIPBase):
    """A floating IP from the external network that `pool` names, or from the only one."""

    attribute_fields = {"pool": "floating_network_id", "ip": "floating_ip_address"}
    network_property = "pool"


ResourceSpec(
    "OS::Nova::FloatingIP",
    kind="neutron.floatingip",
    references={"pool": "neutron.network"},
    rename={"pool": "floating_network_id"},
    hooks=NovaFloatingIP,
    example={},
    update_example={"pool": "public"},
)


class NovaFloatingIPAssociation(FloatingIPAssociationBase):
    """Binds a floating IP to a server's first port that has an IPv4 address."""

    floating_properties = ("floating_ip",)
    server_property = "server_id"


ResourceSpec(
    "OS::Nova::FloatingIPAssociation",
    kind="neutron.floatingip",
    references={"floating_ip": "neutron.floatingip"},
    hooks=NovaFloatingIPAssociation,
    example={"floating_ip": Example("OS::Nova::FloatingIP"), "server_id": SERVER},
    update_example={"floating_ip": Example("OS::Nova::FloatingIP")},
)
