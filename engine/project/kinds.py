"""Chooses the kinds of object that a question about the project needs to have listed."""

from collections.abc import Collection

from ..clouds.discovery import service_names
from ..clouds.kinds import ObjectKind, find_kind, kind_key, kinds_of
from ..inventory.items import InventoryItem

# Every member may list these, so a refusal to do so is a fault.
EVERY_PROJECT_HAS = (
    *("server", "port", "network", "subnet", "router", "floatingip", "security_group"),
    *("security_group_rule", "volume", "image"),
)
# These are looked up as objects are, but are none, or are the contents of one.
_NO_OBJECTS = (
    *("heat_resource", "server_action", "availability_zone", "host", "neutron.agent"),
    *("barbican.payload", "swift.object", "swift.account", "swift.signing"),
    "keystone.credential",
)
# These are the whole cloud's, though a stack may make one. So are all of Keystone's.
_CLOUD_WIDE = (
    *("flavor", "aggregate", "volume_type", "cinder.encryption", "cinder.qos_specs"),
    *("loadbalancer_flavor", "loadbalancer_zone", "octavia.flavorprofile"),
    *("octavia.availabilityzoneprofile", "manila.share_type"),
)


def _listable() -> list[ObjectKind]:
    declared = (kind for service in service_names() for kind in kinds_of(service))
    return [kind for kind in declared if kind.key not in _NO_OBJECTS and not kind.api.owner_field]


def all_kinds() -> list[str]:
    return [kind.key for kind in _listable()]


def kinds_using(used: Collection[str]) -> list[str]:
    """List the kinds that tell who uses an object of one of the `used` kinds."""
    wanted = {*used, *EVERY_PROJECT_HAS}
    targets = {*used, *(["port"] if {"server", "loadbalancer"} & {*used} else [])}
    return [
        kind.key
        for kind in _listable()
        if kind.key in wanted
        or kind.also_uses
        or kind.key in ("member", "flavor", "keypair")
        or not targets.isdisjoint(map(kind_key, kind.references.values()))
    ]


def belongs_to_cloud(item: InventoryItem) -> bool:
    """Say whether an object is another project's or the whole cloud's, and only seen from here."""
    fields = item.fields
    is_provided = item.kind == "image" or fields.get("router:external")
    if item.foreign or item.kind in _CLOUD_WIDE or (is_provided and fields.get("declared")):
        return True
    declared = find_kind(item.kind)
    return not declared or declared.service == "keystone"
