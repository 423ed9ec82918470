"""Lists and copies the objects of Neutron's optional extensions, such as QoS and VPNaaS."""

from collections.abc import Iterable, Iterator

from ...clouds import CloudObject, ObjectKind
from ...clouds.openstack.errors import suppress_status
from ...inventory.listings import Listings
from .qos import RULE_TYPES
from .rest_inventory import ROUTING, NeutronReader


class _ExtensionReader(NeutronReader):
    """Lists nothing if the cloud lacks the extension, or keeps it from this user."""

    def __init__(self, kind: ObjectKind) -> None:
        super().__init__(kind)
        # One that a plan only names is read by itself, so that most plans need no listing of it.
        self.has_quirks = False

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        if not listings.cloud.driver(self.kind.key).api.lacks_extension(self.kind.api.needs):
            with suppress_status(403):
                return [*self.list_offered(listings)]
        return ()

    def list_offered(self, listings: Listings) -> Iterable[CloudObject]:
        """List the objects, given that the cloud has the extension."""
        return super().list_raw(listings)


class _SharedReader(_ExtensionReader):
    """Also lists, for an admin, what other projects share with everybody."""

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        yield from super().list_as_admin(listings)
        yield from self._list(listings, shared=True)


class AddressScopeReader(_SharedReader, kind="neutron.address_scope"):
    needs = ("subnetpool",)


class SubnetPoolReader(_SharedReader, kind="neutron.subnetpool"):
    needs = ("network", "subnet")


class QoSPolicyReader(_SharedReader, kind="neutron.qos_policy"):
    needs = ROUTING


class _QoSRuleReader(_ExtensionReader):
    """Takes the rules from the listing of their policies, which costs no call."""

    needs = ("qos_policy", *RULE_TYPES, *ROUTING)

    def list_offered(self, listings: Listings) -> Iterator[CloudObject]:
        for policy in listings.items("qos_policy"):
            for rule in policy.fields["rules"]:
                if rule["type"] == RULE_TYPES[self.kind.name]:
                    yield rule | {"qos_policy_id": policy.fields["id"]}


for _kind in RULE_TYPES:
    type(_kind, (_QoSRuleReader,), {}, kind=_kind)  # A subclass registers itself.


class RBACPolicyReader(_ExtensionReader, kind="neutron.rbac_policy"):
    needs = (*ROUTING, "security_group")


class SegmentReader(_ExtensionReader, kind="neutron.segment"):
    """Lists the segments of the project's networks, since a segment belongs to no project."""

    needs = ("network",)

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        return self._list_on(listings, [network.id for network in listings.items("network")])


class PortForwardingReader(_ExtensionReader, kind="neutron.port_forwarding"):
    """Takes the forwardings from the listing of floating IPs, where that gives them in full."""

    needs = ROUTING

    def list_offered(self, listings: Listings) -> Iterator[CloudObject]:
        for floating in listings.items("floatingip"):
            id, listed = floating.fields["id"], floating.fields.get("port_forwardings") or ()
            if not all("id" in entry for entry in listed):
                listed = self.list_below(listings, id)
            for entry in listed:
                yield (
                    dict.fromkeys(("external_port", "internal_port"))
                    | entry
                    | {"floatingip_id": id}
                )


class MeteringLabelReader(_SharedReader, kind="neutron.metering_label"):
    """Lists the project's labels, and those that count every project's traffic."""


class MeteringRuleReader(_ExtensionReader, kind="neutron.metering_label_rule"):
    """Lists the rules of the project's labels, since a rule belongs to no project."""

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        labels = {label.id for label in listings.items("neutron.metering_label")}
        return (rule for rule in self._list(listings) if rule["metering_label_id"] in labels)


class VpnServiceReader(_ExtensionReader, kind="neutron.vpnservice"):
    needs = ROUTING


class SiteConnectionReader(_ExtensionReader, kind="neutron.ipsec_site_connection"):
    needs = ("network", "subnet")


class IKEPolicyReader(_ExtensionReader, kind="neutron.ikepolicy"):
    """Lists the project's IKE policies."""


class IPsecPolicyReader(_ExtensionReader, kind="neutron.ipsecpolicy"):
    """Lists the project's IPsec policies."""


class AgentReader(NeutronReader, kind="neutron.agent"):
    """Lists nothing, since agents are the cloud's own."""

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        return ()
