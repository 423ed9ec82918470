"""The calls to Nova and Heat that add to Placement's figures."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..clouds.openstack.api import path_segment
from ..clouds.openstack.cloud import OpenStackCloud
from ..clouds.openstack.connection import CloudConnection
from ..clouds.openstack.errors import suppress_status
from ..clouds.openstack.heat_api import HeatApi, HeatStackRef, linked_stack
from ..clouds.openstack.placement_api import PlacementApi
from ..clouds.openstack.quotas import read_quotas
from ..clouds.openstack.shared_call import SharedCall
from ..model import limits
from ..model.errors import CloudError
from ..placement import Flavor, Guest, check_flavor, server_requests
from ..placement.consumers import GONE
from ..placement.names import DISK, MEMORY, PCPU, VCPU
from ..placement.server_requests import parse_flavor
from ..settings import NovaAccess
from .aggregates import Aggregates, parse_aggregates
from .needs_sources import NeedsSources

GetCloud = Callable[[], OpenStackCloud]

_MIGRATIONS_SECONDS = 1
_ENDED = ("confirmed", "reverted", "error", "failed", "completed", "cancelled", "done")
_HYPERVISOR_TOTALS = {VCPU: "vcpus", MEMORY: "memory_mb", DISK: "local_gb"}


@dataclass(frozen=True, slots=True)
class Hypervisor:
    """What Nova says of a compute node. `totals` are its physical amounts, by resource class."""

    service_host: str
    zone: str | None
    is_enabled: bool
    totals: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class NovaConsumer:
    """What Nova says of a consumer, which is a server unless `kind` says otherwise.

    `node` is the name of its host's resource provider.
    """

    name: str
    kind: str = "server"
    node: str | None = None
    guest: Guest | None = None
    # True if it is on a host, and is not being built, moved or deleted.
    settled: bool = False
    # The id of the image that a server boots from, or "" if it boots from a volume.
    image: str = ""
    # The id of the server that a migration moves.
    moves: str = ""
    # As in `ConsumerInfo`.
    status: str = ""


class CapacitySources:
    """The services that a real cloud's capacity is read from. Every call blocks.

    `cloud` is called only when it is needed, since it signs in. Calls to Placement and Nova are
    retried only if `patient`.
    """

    def __init__(
        self, connection: CloudConnection, cloud: GetCloud, access: NovaAccess, *, patient: bool
    ) -> None:
        self.connection, self.cloud, self.access = connection, cloud, access
        both = " and Nova's database" * bool(access.databases)
        self.label = f"Placement{both} of {connection.name}"
        self._nova = connection.api("compute", patient=patient)
        self._heat = HeatApi(connection, patient=False)
        self.placement = PlacementApi(connection.api("placement", patient=patient))
        self.needs = NeedsSources(connection, patient=patient)
        self._migrations = SharedCall(self._running_migrations)

    def require_service(self, service: str) -> None:
        """Raise `MissingService` if the cloud's entry has no address for this service.

        An entry with a fixed token has one address, to which every service's calls would otherwise
        go.
        """
        # If Placement has an address of its own, the fixed one may well be Heat's.
        maybe_heat = service == "orchestration" and self.connection.may_have_service("placement")
        if not (self.connection.may_have_service(service) or maybe_heat):
            raise self.connection.missing_service_error(service)

    def hypervisors(self) -> dict[str, Hypervisor]:
        """Return Nova's compute nodes, by the UUID of their resource provider."""
        listed = list(self._nova.paginate("/os-hypervisors/detail", "hypervisors"))
        zones = {
            host: zone["zoneName"]
            for zone in self._nova.get("/os-availability-zone/detail")["availabilityZoneInfo"]
            for host, services in (zone["hosts"] or {}).items()
            if "nova-compute" in services
        }
        return {
            raw["id"]: Hypervisor(
                raw["service"]["host"],
                zones.get(raw["service"]["host"]),
                (raw["status"], raw["state"]) == ("enabled", "up"),
                {name: raw[key] for name, key in _HYPERVISOR_TOTALS.items() if raw.get(key)},
            )
            for raw in listed
        }

    def flavors(self) -> dict[str, Flavor]:
        """Return every flavor, public or private, by id."""
        found = {}
        for raw in self._nova.paginate("/flavors/detail", "flavors", is_public="none"):
            if "extra_specs" not in raw:
                raw |= self._nova.get(f"/flavors/{path_segment(raw['id'])}/os-extra_specs")
            ephemeral = raw.get("OS-FLV-EXT-DATA:ephemeral")
            found[raw["id"]] = parse_flavor(raw | {"ephemeral": ephemeral})
        return found

    def quota_left(self) -> dict[str, int]:
        """Return how much of each of the project's Nova quotas is still unused."""
        quotas, unread = read_quotas(self.cloud(), ["cores"])
        if unread:
            raise CloudError(unread["cores"])
        return {name: quota.limit - quota.used for name, quota in quotas.items()}

    def aggregates(self) -> Aggregates:
        """Return the aggregates' names, hosts and metadata. Placement knows only their UUIDs."""
        return parse_aggregates(self._nova.get("/os-aggregates")["aggregates"])

    def servers(self, **query: str) -> dict[str, NovaConsumer]:
        """Return the servers of every project that match `query`, by id."""
        listed = self._nova.paginate("/servers/detail", "servers", all_tenants="1", **query)
        return {raw["id"]: _server(raw) for raw in listed}

    def server(self, id: str, sees_all: bool) -> NovaConsumer:
        """Find out what a consumer is: a server, a migration, something else, or gone.

        `sees_all` says that the user can see every project's servers. Without that, an id that Nova
        does not find could be anything, and is returned as a plain `consumer`.
        """
        if found := self._nova.request_or_none("GET", f"/servers/{path_segment(id)}"):
            return _server(found["server"])
        if not sees_all:
            return NovaConsumer(id, "consumer")
        if id in (migrations := self._migrations.get(_MIGRATIONS_SECONDS)):
            return NovaConsumer(id, "migration", moves=migrations[id])
        # Nova usually sets no consumer type. A consumer with another service's type, or with no
        # CPUs, is not Nova's.
        entry = self.placement.consumer(id)
        classes = {name for held in entry["allocations"].values() for name in held["resources"]}
        is_novas = entry.get("consumer_type", "unknown") in ("unknown", "INSTANCE", "MIGRATION")
        return NovaConsumer(id, GONE if is_novas and classes & {VCPU, PCPU} else "consumer")

    def _running_migrations(self) -> dict[str, str]:
        """Return the server of each unfinished migration on the newest page of Nova's list.

        A migration holds an allocation on its source host until it ends.
        """
        listed = self._nova.get("/os-migrations")["migrations"]
        return {m["uuid"]: m.get("instance_uuid", "") for m in listed if m["status"] not in _ENDED}

    def cells(self, id: str) -> dict[int, dict[str, int]]:
        """Return what a server holds in each of its host's NUMA cells.

        Nova names the host's cell only to admins, and only from API 2.78.
        """
        if (self._nova.open()[1] or (0, 0)) < (2, 78):
            return {}
        topology = self._nova.request_or_none("GET", f"/servers/{path_segment(id)}/topology") or {}
        held: dict[int, Counter[str]] = {}
        for node in topology.get("nodes") or ():
            if node.get("host_node") is not None:
                pinned = len(node.get("cpu_pinning") or ())
                amounts = {VCPU: len(node["vcpu_set"]) - pinned, PCPU: pinned}
                amounts[MEMORY] = node["memory_mb"]
                held.setdefault(node["host_node"], Counter()).update(amounts)
        return {cell: dict(+amounts) for cell, amounts in held.items()}

    def groups(self) -> dict[str, tuple[str, str, int]]:
        """Return by server id its group's id, policy and limit of servers on one host."""
        listed = self._nova.list_by_offset(
            "/os-server-groups", "server_groups", all_projects="True"
        )
        return {
            member: (
                group["id"],
                group.get("policy") or group["policies"][0],
                server_requests.max_per_host(group),
            )
            for group in listed
            for member in group["members"]
        }

    def heat_stacks(self) -> dict[str, tuple[str, object]]:
        """Return Heat's stacks by id: each one's name, and a value that any update changes."""
        return {
            stack["id"]: (stack["stack_name"], (stack["stack_status"], stack.get("updated_time")))
            for stack in self._heat.stacks()
        }

    def heat_paths(self, id: str, name: str) -> dict[str, str]:
        """Return the path of each resource of a Heat stack, nested ones too, by physical id."""
        resources = []
        with suppress_status(404):
            resources = self._heat.resources(HeatStackRef(name, id), limits.NESTING_DEPTH)
        within: dict[str, list[Mapping[str, Any]]] = {}
        for resource in resources:
            stack = linked_stack(resource, "stack")
            within.setdefault(stack.id if stack else id, []).append(resource)

        def paths(stack: str, prefix: str) -> Iterator[tuple[str, str]]:
            for resource in within.pop(stack, ()):
                if physical := resource.get("physical_resource_id"):
                    yield physical, prefix + resource["resource_name"]
                    yield from paths(physical, f"{prefix}{resource['resource_name']}/")

        return dict(paths(id, ""))


def _server(raw: Mapping[str, Any]) -> NovaConsumer:
    """Convert a server from Nova's API. One in a Nova cell that is down has little but its id."""
    guest, given = None, raw.get("flavor") or {}
    if "extra_specs" in given:
        flavor = parse_flavor(given | {"name": given["original_name"]})
        if not check_flavor(flavor):
            guest = Guest(flavor, raw.get("OS-EXT-AZ:availability_zone") or None, not raw["image"])
    node = raw.get("OS-EXT-SRV-ATTR:hypervisor_hostname")
    settled = bool(node) and not raw.get("OS-EXT-STS:task_state") and raw["status"] != "ERROR"
    image = (raw.get("image") or {}).get("id", "")
    status = "BUSY" if raw.get("OS-EXT-STS:task_state") else raw.get("status", "")
    name, status = raw.get("name") or raw["id"], "LOCKED" if raw.get("locked") else status
    return NovaConsumer(name, "server", node, guest, settled, image, status=status)
