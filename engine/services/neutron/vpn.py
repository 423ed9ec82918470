"""Site-to-site IPsec VPNs: services, their connections, and the policies of a connection."""

from collections.abc import Iterable, Mapping
from functools import partial

from ...clouds import NO_STATUS, InDescription, Rest, Status
from ...model.formats import has_format
from ...model.values import Value, reveal
from ...resources.association_type import retry_on_conflict
from ...resources.contract import Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Step
from .examples import INTERFACE, NETWORK, ROUTER, SUBNET

_LIFETIME = {"units": "seconds", "value": 3600}
_SHORTEST_LIFETIME = 60


class VpnPolicy(ObjectType):
    """An IKE or an IPsec policy. Heat's schema allows lifetimes that Neutron does not."""

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if isinstance(lifetime := reveal(properties.get("lifetime")), dict):
            if lifetime.get("units") == "kilobytes":
                yield ["lifetime", "units"], "Neutron takes a lifetime only in seconds"
            elif isinstance(value := lifetime.get("value"), int) and value < _SHORTEST_LIFETIME:
                yield ["lifetime", "value"], f"a lifetime is at least {_SHORTEST_LIFETIME} seconds"


ResourceSpec(
    "OS::Neutron::IKEPolicy",
    kind="neutron.ikepolicy",
    api=Rest("/vpn/ikepolicies", needs="vpnaas", mark=InDescription()),
    status=NO_STATUS,
    noun="IKE policy",
    defaults={"description": "", "lifetime": _LIFETIME},
    when_removed={"description": "", "lifetime": _LIFETIME},
    hooks=VpnPolicy,
    example={"name": "first", "ike_version": "v2"},
    update_example={"auth_algorithm": "sha256", "pfs": "group14", "lifetime": {"value": 7200}},
)

ResourceSpec(
    "OS::Neutron::IPsecPolicy",
    kind="neutron.ipsecpolicy",
    api=Rest("/vpn/ipsecpolicies", needs="vpnaas", mark=InDescription()),
    status=NO_STATUS,
    noun="IPsec policy",
    defaults={"description": "", "lifetime": _LIFETIME},
    when_removed={"description": ""},
    hooks=VpnPolicy,
    example={"name": "first", "encryption_algorithm": "aes-256", "lifetime": {"value": 7200}},
    update_example={"name": "second", "description": "changed"},
)


class VpnService(ObjectType):
    """A service. It waits for its router's gateway and interface, which templates seldom order."""

    async def create(self, step: Step) -> None:
        await retry_on_conflict(step, partial(super().create, step))


_ON_ROUTER = {"router": ROUTER, "subnet": SUBNET}
_OTHER = Example("OS::Neutron::Subnet", network=NETWORK, cidr="10.8.0.0/24")
_OTHER_INTERFACE = Example("OS::Neutron::RouterInterface", router=ROUTER, subnet=_OTHER)

ResourceSpec(
    "OS::Neutron::VPNService",
    kind="neutron.vpnservice",
    api=Rest("/vpn/vpnservices", needs="vpnaas", mark=InDescription()),
    # It is PENDING_CREATE until it has a connection, so waiting for that to end would never end.
    status=Status(pending=["BUILD"], failed=["ERROR"]),
    noun="VPN service",
    defaults={"description": "", "status": "PENDING_CREATE"},
    addresses=["external_v4_ip", "external_v6_ip"],
    rename={"router": "router_id", "subnet": "subnet_id"},
    when_removed={"description": ""},
    hooks=VpnService,
    example={"name": "first", **_ON_ROUTER},
    # Neutron changes no service that has yet to get a connection, so this one is replaced.
    update_example={"subnet": _OTHER},
    example_needs=[INTERFACE, _OTHER_INTERFACE],
)


class SiteConnection(ObjectType):
    """A tunnel to a peer. It counts as created even if DOWN, since the peer may come later."""

    deletion_is_downtime = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        ranges = reveal(properties["peer_cidrs"])
        for index, text in enumerate(ranges if isinstance(ranges, list) else ()):
            if isinstance(text, str) and not has_format("net_cidr", text):
                yield ["peer_cidrs", index], "expected a CIDR"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"to {properties['peer_address']}"


ResourceSpec(
    "OS::Neutron::IPsecSiteConnection",
    kind="neutron.ipsec_site_connection",
    api=Rest("/vpn/ipsec-site-connections", needs="vpnaas", mark=InDescription()),
    status=Status(pending=["PENDING_CREATE", "PENDING_UPDATE"], failed=["ERROR"]),
    noun="IPsec site connection",
    defaults={
        "description": "",
        "status": "ACTIVE",
        "auth_mode": "psk",
        "route_mode": "static",
        "dpd": {"action": "hold", "interval": 30, "timeout": 120},
    },
    addresses=["peer_address", "peer_cidrs"],
    rename={"dpd.actions": "action"},
    references={
        "vpnservice_id": "neutron.vpnservice",
        "ikepolicy_id": "neutron.ikepolicy",
        "ipsecpolicy_id": "neutron.ipsecpolicy",
    },
    when_removed={"description": ""},
    secret=["psk"],
    hooks=SiteConnection,
    example={
        "vpnservice_id": Example("OS::Neutron::VPNService", INTERFACE, **_ON_ROUTER),
        "ikepolicy_id": Example("OS::Neutron::IKEPolicy"),
        "ipsecpolicy_id": Example("OS::Neutron::IPsecPolicy"),
        "peer_address": "192.0.2.10",
        "peer_id": "192.0.2.10",
        "peer_cidrs": ["10.9.0.0/24"],
        "psk": "an example key",
    },
    update_example={"name": "second", "description": "changed"},
)
