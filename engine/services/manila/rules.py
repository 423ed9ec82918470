"""What Heat refuses in Manila's types beyond their schemas."""

from ...resources.rules import forbids, refuse

RULES = {
    "OS::Manila::ShareNetwork": (
        forbids("nova_network"),
        refuse(
            "neutron_network",
            "'neutron_network' needs 'neutron_subnet'",
            lambda p: p["neutron_network"] and not p["neutron_subnet"],
        ),
    )
}
