"""Finds what was added to a stack's objects, other than by a stack or by the cloud itself."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from ..clouds import Fields
from ..clouds.kinds import noun_of
from ..inventory.items import InventoryItem
from ..model.values import has_unknown
from ..resources.contract import ResourceType
from ..resources.imported import still_unread
from ..resources.property_values import map_entries
from ..resources.step import Existing
from ..services.neutron.security_groups import SecurityGroup
from ..services.neutron.security_rules import rule_key
from ..services.nova.server_ports import automatic_networks
from .claims import LinkSearch
from .ownership import by_age_unnamed_first, is_on_server, is_router_interface
from .snapshot import ProjectSnapshot
from .stack_resources import count_made_volumes, mentioned_in

# By the kind of a resource's object: the other kinds that must be listed to tell its additions.
KINDS_NEEDED = {
    "security_group": ("security_group_rule",),
    "router": ("port", "subnet", "network"),
    "server": ("port", "volume", "floatingip", "security_group", "network"),
    "port": ("floatingip", "security_group", "server", "network"),
    "floatingip": ("port", "server", "neutron.port_forwarding"),
    "loadbalancer": ("listener", "pool", "floatingip", "port"),
    "pool": ("member", "healthmonitor"),
}
_MAPPINGS = ("block_device_mapping", "block_device_mapping_v2")
_SERVICE_OWNERS = ("network:", "Octavia")


def _rule_in_words(rule: Fields) -> str:
    ports = dict.fromkeys(rule.get(f"port_range_{end}") for end in ("min", "max"))
    span = "-".join(str(port) for port in ports if port is not None)
    remotes = (rule.get(f"remote_{key}") for key in ("ip_prefix", "group_id", "address_group_id"))
    remote = next(filter(None, remotes), f"any {rule['ethertype']} address")
    way = "from" if rule["direction"] == "ingress" else "to"
    words = (rule["direction"], rule.get("protocol") or "any protocol", span, way, remote)
    return " ".join(str(word) for word in words if word)


class AdditionRules:
    """Tells the additions to one resource at a time, from a snapshot of the project."""

    def __init__(
        self,
        snapshot: ProjectSnapshot,
        claims: LinkSearch,
        cloud_rules: Callable[[], list[Fields]],
    ) -> None:
        """`cloud_rules` gives the rules that this cloud puts into every new security group."""
        self._snapshot, self._claims, self._cloud_rules = snapshot, claims, cloud_rules
        self._inventory, self._ownership = snapshot.inventory, snapshot.ownership

    @cached_property
    def _has_groups(self) -> bool:
        """Say whether the project has any security group. Not every cloud gives ports one."""
        return any(item.kind == "security_group" for item in self._inventory.items)

    def find(self, resource_type: ResourceType, own: Existing, item: InventoryItem) -> list[str]:
        """Return, in words, what was added to `item`, the object of the resource `own`."""
        if isinstance(resource_type, SecurityGroup):
            return list(self._rules(resource_type, own, item))
        finders = {
            "router": self._on_router,
            "server": self._on_server,
            "port": self._on_port,
            "floatingip": self._on_floating_ip,
            "loadbalancer": self._on_balancer,
            "pool": self._on_balancer,
        }
        return list(finders[item.kind](own, item)) if item.kind in finders else []

    def _named(self, item: InventoryItem) -> str:
        shown = self._snapshot.shown(item)
        label = f"'{shown.name}'" if shown.name else " ".join(shown.addresses[:1])
        return f"{noun_of(item.kind)} {label} ({shown.id})".replace("  ", " ")

    def _is_owned(self, item: InventoryItem) -> bool:
        return item.key in self._ownership.direct or item.key in self._ownership.makers

    def _rules(self, group: SecurityGroup, own: Existing, item: InventoryItem) -> Iterator[str]:
        if has_unknown([own.properties.get(name) for name in group.rule_lists]):
            return
        wanted = group.rule_keys(own)
        for rule in self._inventory.users_of(item.fields["id"], "security_group_rule"):
            fields = rule.fields
            if fields["security_group_id"] != item.fields["id"] or self._is_owned(rule):
                continue
            key = None if fields.get("remote_address_group_id") else rule_key(fields)
            if key not in wanted and key not in set(self._keys_from_cloud(item.fields["id"])):
                yield f"added rule {_rule_in_words(fields)} ({rule.id})"

    def _keys_from_cloud(self, group_id: str) -> Iterator[str]:
        for rule in self._cloud_rules():
            is_own = rule.get("remote_group_id") == "PARENT"
            yield rule_key({**rule, "remote_group_id": group_id} if is_own else rule)

    def _on_router(self, own: Existing, router: InventoryItem) -> Iterator[str]:
        id, fields, claims = router.fields["id"], router.fields, self._claims
        specs = own.properties.get("value_specs") or {}
        if has_unknown(specs):
            return
        for route in fields.get("routes") or ():
            ends = route["destination"], route["nexthop"]
            if "routes" not in specs and not claims.has_route(router, *ends):
                yield "added route to {} through {}".format(*ends)
        for port in self._inventory.users_of(id, "port"):
            if is_router_interface(port) and port.key not in self._ownership.makers:
                yield f"added interface, {self._named(port)}"
        network = (fields.get("external_gateway_info") or {}).get("network_id")
        is_asked = own.properties.get("external_gateway_info") or "external_gateway_info" in specs
        if network and not (is_asked or claims.has_gateway(router, network)):
            yield f"added gateway on network {network}"

    def _on_server(self, own: Existing, server: InventoryItem) -> Iterator[str]:
        given = own.properties
        if not has_unknown(given.get("networks")):
            added = self._added_ports(own, server)
            yield from (f"attached {self._named(port)}" for port in added)
            entries = [*map_entries(given.get("networks"))]
            is_plain = not any("port_extra_properties" in entry for entry in entries)
            # A port that the server was given is set up by whoever made it.
            borrowed = [entry["port"] for entry in entries if entry.get("port")]
            for port in self._inventory.users_of(server.fields["id"], "port"):
                if port.key not in self._ownership.direct and port not in added:
                    yield from self._floating_ips(port)
                    is_own = port.key in self._ownership.wholes and not _is_among(port, borrowed)
                    if is_plain and is_own:
                        yield from self._port_security(own, port)
        if not has_unknown([given.get(name) for name in _MAPPINGS]):
            named = mentioned_in([given.get(name) for name in _MAPPINGS]).split("\n")
            volumes = self._ownership.unexplained_volumes(server)
            volumes = [v for v in volumes if not _is_among(v, named)]
            unowned = [volume for volume in volumes if volume.key not in self._ownership.direct]
            made = unowned[: count_made_volumes("OS::Nova::Server", given)]
            yield from (f"attached {self._named(v)}" for v in volumes if v not in made)

    def _added_ports(self, own: Existing, server: InventoryItem) -> list[InventoryItem]:
        id, direct = server.fields["id"], self._ownership.direct
        ports = [port for port in self._inventory.users_of(id, "port") if is_on_server(port)]
        ports = [p for p in ports if not (p.key in direct and self._claims.has_device(p, id))]
        if "attached" in own.data:
            return [port for port in ports if port.fields["id"] not in own.data["attached"]]
        # Heat's server, or an adopted one, has no record of its ports, so they are counted.
        entries = list(map_entries(own.properties.get("networks")))
        given = [entry["port"] for entry in entries if entry.get("port")]
        automatic = automatic_networks(own.properties)
        count = int(automatic == "auto") if automatic else len(entries) - len(given)
        ports = [port for port in ports if not _is_among(port, given)]
        made = by_age_unnamed_first(port for port in ports if port.key not in direct)[:count]
        return [port for port in ports if port not in made]

    def _port_security(
        self, own: Existing, port: InventoryItem, compared: Collection[str] = ()
    ) -> Iterator[str]:
        """Yield the changes to what guards a port, apart from the `compared` properties."""
        fields, skipped = port.fields, {*compared, *still_unread(own.data, own.properties)}
        if "allowed_address_pairs" not in skipped:
            for pair in fields.get("allowed_address_pairs") or ():
                yield f"added allowed address {pair['ip_address']} on port {port.id}"
        if fields.get("port_security_enabled", True):
            if "security_groups" not in skipped:
                yield from self._security_groups(own, port)
        elif "port_security_enabled" not in skipped:
            network = self._inventory.get(fields["network_id"])
            if network and network.fields.get("port_security_enabled"):
                yield f"switched off port security on port {port.id}"

    def _security_groups(self, own: Existing, port: InventoryItem) -> Iterator[str]:
        wanted = own.properties.get("security_groups") or ["default"]
        if has_unknown(wanted):
            return
        groups = [*map(self._inventory.get, port.fields.get("security_groups") or ())]
        for group in filter(None, groups):
            if not _is_among(group, wanted):
                yield f"added {self._named(group)} to port {port.id}"
        # A group that is not listed may be the one that is wanted. A port whose security was
        # switched on by an update has never had the default group.
        is_known = all(groups) and "port_security_enabled" not in own.properties
        is_known = is_known and self._has_groups
        for name in wanted if is_known else ():
            if not any(_is_among(group, [name]) for group in filter(None, groups)):
                known = self._inventory.get(name, "security_group")
                group_words = self._named(known) if known else f"security group '{name}'"
                yield f"removed {group_words} from port {port.id}"

    def _floating_ips(self, port: InventoryItem) -> Iterator[str]:
        """Yield the unowned floating IPs on a port. Any other is its own resource's finding."""
        for floating in self._inventory.users_of(port.fields["id"], "floatingip"):
            if not (self._is_owned(floating) or self._claims.has_binding(floating, port)):
                yield f"bound {self._named(floating)}"

    def _on_port(self, own: Existing, port: InventoryItem) -> Iterator[str]:
        yield from self._floating_ips(port)
        # A service sets up the ports that it takes over, as a router does for an interface.
        is_taken_over = (port.fields.get("device_owner") or "").startswith(_SERVICE_OWNERS)
        if not (is_taken_over or own.properties.get("value_specs")):
            # What the template gives is compared as any property is.
            yield from self._port_security(own, port, compared=own.properties)

    def _on_floating_ip(self, own: Existing, floating: InventoryItem) -> Iterator[str]:
        port = self._inventory.get(floating.fields.get("port_id") or "")
        is_asked = any(map(own.properties.get, ("port_id", "InstanceId", "value_specs")))
        if port and not (is_asked or self._claims.has_binding(floating, port)):
            yield f"added association with {self._named(port)}"
        for one in self._inventory.users_of(floating.fields["id"], "neutron.port_forwarding"):
            if not self._is_owned(one):
                yield f"added {self._named(one)} from port {one.fields.get('external_port')}"

    def _on_balancer(self, own: Existing, item: InventoryItem) -> Iterator[str]:
        kinds = ("member", "healthmonitor") if item.kind == "pool" else ("listener", "pool")
        for user in self._inventory.users_of(item.fields["id"]):
            if user.kind in kinds and not self._is_owned(user):
                port = user.fields.get("protocol_port")
                yield f"added {self._named(user)}" + (f" on port {port}" if port else "")
        if vip := self._inventory.get(item.fields.get("vip_port_id") or ""):
            yield from self._floating_ips(vip)


def _is_among(item: InventoryItem, names_or_ids: list[str]) -> bool:
    return any(item.fields[key] and item.fields[key] in names_or_ids for key in ("id", "name"))
