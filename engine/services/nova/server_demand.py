"""Works out, for a preview, what a server needs of the quotas and of the hosts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from ...clouds import ASSUMED, CloudObject
from ...clouds.server_needs import IMAGE_UNKNOWN, PLANNED_SOURCE, NeedsReader
from ...model.values import Unknown, Value, has_unknown
from ...placement import Guest, GuestPort, server_requests
from ...resources.contract import PlanContext, Properties
from ...resources.demand import Demand, HostNeeds
from ...resources.property_values import is_text, map_entries
from .aggregates import is_zone_assumed, restrict_to_planned_zone
from .flavor import planned_flavor
from .server_volumes import block_devices, makes_volume
from .stored_needs import with_stored_needs

_HINTS = ("group", *server_requests.NEIGHBOUR_HINTS)
_SEGMENT = ("network_type", "physical_network")
# The properties of a volume that name what it copies, and the kind of each.
_VOLUME_SOURCES = {
    "image": "image",
    "source_volid": "volume",
    "snapshot_id": "snapshot",
    "backup_id": "backup",
}


def server_demand(properties: Properties, context: PlanContext) -> Demand:
    """Return a server's demand. Its image and ports are read only if its `details` are used."""
    entries, mappings = map_entries(properties.get("networks")), block_devices(properties)
    own_ports = [e for e in entries if e.keys() & {"network", "subnet"} and "port" not in e]
    sizes = [mapping.get("volume_size") for mapping in mappings if makes_volume(mapping)]
    volumes = [(size, None) for size in sizes if isinstance(size, int)]
    quotas = {
        "instances": 1,
        "ports": len(own_ports) if properties.get("networks") else 1,
        "volumes": len(sizes),
        "gigabytes": sum(size for size, _ in volumes),
    }
    flavor, details = _find_flavor(properties["flavor"], context), _Details(properties, context)
    zone, hints = properties.get("availability_zone"), properties.get("scheduler_hints", {})

    def unplaced(why: str) -> Demand:
        return Demand(quotas, unknown=why, details=details)

    if flavor is None or flavor.get(ASSUMED):
        return unplaced(f"its flavor is {'assumed' if flavor else 'not known yet'}")
    quotas |= {"cores": flavor["vcpus"], "ram": flavor["ram"]}
    if has_unknown(zone) or isinstance(hints, Unknown):
        return unplaced("its zone or its scheduler hints are not known yet")
    if is_zone_assumed(zone, context):
        return unplaced("its zone is assumed")
    anywhere = server_requests.build_guest(server_requests.parse_flavor(flavor), zone, mappings)
    if (guest := restrict_to_planned_zone(anywhere, context)) is None:
        return unplaced("the hosts of its zone change in this plan")
    if group := context.find("server_group", hints.get("group")):
        hints = hints | {"group": group["id"]}
    others = ", ".join(sorted(hints.keys() - {*_HINTS}))
    unknown = f"the scheduler hint {others} is not modelled" if others else None
    return Demand(quotas, guest, hints, volumes, unknown, details)


def _planned(kind: str, given: Value, context: PlanContext) -> Properties | None:
    """Return the properties of the stack's resource that a name or an id stands for."""
    return context.planned_by_id(given) or context.planned_by_name(kind, given)


def _find_flavor(given: Value, context: PlanContext) -> CloudObject | None:
    """Return a flavor by name or id, as this plan will leave it, or None if that is not known."""
    planned = _planned("flavor", given, context)
    return planned_flavor(planned) if planned else context.find("flavor", given)


def _with_value_specs(fields: CloudObject, properties: Properties) -> CloudObject | None:
    """Return a planned object's fields with its `value_specs`, or None if those are not known."""
    specs = properties.get("value_specs") or {}
    return fields | specs if isinstance(specs, dict) else None


def _port_fields(properties: Properties, network: Value) -> CloudObject | None:
    """Return the fields that bear on scheduling, from a port's properties."""
    fields = {
        "network_id": network,
        "binding:vnic_type": properties.get("binding:vnic_type"),
        "qos_policy_id": properties.get("qos_policy"),
    }
    return _with_value_specs(fields, properties)


class _Details:
    """Reads a server's image and ports, from the plan's resources or else from the cloud."""

    def __init__(self, properties: Properties, context: PlanContext) -> None:
        self._properties, self._context = properties, context
        self._networks = properties.get("networks") or []
        self._reader = NeedsReader(self._find, context.cloud.simulated)

    def for_create(self, guest: Guest, predecessor: Self | None) -> HostNeeds:
        image = self._reader.boot_image(self._properties.get("image"), self._mappings())
        placed = self._reader.complete(guest, image, self._ports(self._networks))
        old = map_entries(predecessor._networks) if predecessor else []
        given = [entry.get("port") for entry in map_entries(self._networks)]
        kept = [entry for entry in old if is_text(entry.get("port")) and entry["port"] in given]
        return HostNeeds(placed, handed_over=self._device_ports(kept))

    def for_update(self, guest: Guest, id: str, earlier: Self, resized: bool) -> HostNeeds:
        # An update resizes first, then rebuilds, and then changes the ports.
        image = self._properties.get("image")
        rebuilds = bool(image) and image != earlier._properties.get("image")
        added, unknown = self._added_ports(guest, earlier)
        if not (resized or rebuilds or added or unknown):
            return HostNeeds()
        before = after = earlier._running(guest, id)
        if rebuilds:
            new = self._reader.complete(guest, self._reader.image_of("image", image), ())
            after = replace(new, ports=before.ports)
        attaching = replace(after, ports=added, unknown=unknown) if added or unknown else None
        is_known = IMAGE_UNKNOWN not in before.unknown + after.unknown
        is_same = is_known and before.image == after.image
        return HostNeeds(
            before if resized else None,
            (before, after) if rebuilds and not is_same else None,
            attaching,
        )

    def _running(self, guest: Guest, id: str) -> Guest:
        """Return a guest with the image and the ports that the server has now."""
        server = self._context.find("server", id) or {}
        if self._reader.simulated:
            return with_stored_needs(guest, server)
        # The name in the template may since have been given to another image.
        image = (server.get("image") or {}).get("id") or self._properties.get("image")
        properties = self._reader.boot_image(image, self._mappings())
        return self._reader.complete(guest, properties, self._ports(self._networks))

    def _added_ports(
        self, guest: Guest, earlier: Self
    ) -> tuple[tuple[GuestPort, ...], tuple[str, ...]]:
        """Return the ports for which an update needs more devices, and why that is not known."""
        old, new = earlier._networks, self._networks
        if old == new or has_unknown(old):
            return (), ()
        added = [entry for entry in new if entry not in old] if isinstance(new, list) else new
        found = self._reader.complete(guest, {}, self._ports(added))
        wanted = Counter(port for port in found.ports if port.takes_device)
        if wanted:  # The ports that go are detached first.
            wanted -= Counter(self._device_ports([entry for entry in old if entry not in new]))
        return tuple(wanted.elements()), found.unknown

    def _device_ports(self, entries: list[Properties]) -> tuple[GuestPort, ...]:
        found = (self._reader.port(fields)[0] for fields in self._ports(entries))
        return tuple(port for port in found if port and port.takes_device)

    def _mappings(self) -> list[CloudObject]:
        return block_devices(self._properties)

    def _ports(self, entries: Value) -> Iterable[CloudObject | None]:
        """Yield the port of each `networks` entry, or None where that is not known."""
        for entry in entries if isinstance(entries, list) else [entries]:
            extra = isinstance(entry, dict) and (entry.get("port_extra_properties") or {})
            if not isinstance(extra, dict):
                yield None
            elif entry.get("port"):
                yield self._find("port", entry["port"])
            elif entry.get("network"):
                yield _port_fields(extra, entry["network"])
            elif entry.get("subnet"):
                subnet = self._find("subnet", entry["subnet"]) or {}
                yield _port_fields(extra, subnet.get("network_id"))

    def _find(self, kind: str, given: Value) -> CloudObject | None:
        """Return an object as this plan will leave it, or None if that is not known."""
        context = self._context
        planned = _planned(kind, given, context)
        if kind == "port" and planned is None and isinstance(given, Unknown):
            # A trunk's `port_id`, or the id of a port that may be replaced.
            origin = context.planned_by_id(Unknown(given.origin, fresh=True)) or {}
            if "port" in origin:
                return self._find(kind, origin["port"])
            planned = origin if "replacement_policy" in origin else None
        if planned is None:
            return context.find(kind, given)
        if kind == "port":
            return _port_fields(planned, planned.get("network"))
        if kind == "image" and "extra_properties" in planned:
            return None if has_unknown(planned["extra_properties"]) else planned["extra_properties"]
        if kind == "subnet":
            return {"network_id": planned.get("network")}
        if kind == "network":
            fields = {f"provider:{name}": planned.get(name) for name in _SEGMENT}
            made = _with_value_specs(fields | {"qos_policy_id": planned.get("qos_policy")}, planned)
            # Neutron chooses the segment of a network that names none.
            is_chosen = made and any(made[name] for name in fields)
            return made if is_chosen else context.find(kind, given) or made
        if kind == "volume" and not (is_text(given) and context.owns(given)):
            sources = ((k, planned[n]) for n, k in _VOLUME_SOURCES.items() if planned.get(n))
            return {PLANNED_SOURCE: next(sources, None)}
        return context.find(kind, given)
