"""Places a plan's servers and volumes, one by one, on a copy of the cloud's providers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..clouds import CapacitySnapshot
from ..model.plan import Placement
from ..model.values import Unknown, Value
from ..placement import Guest, HostFit, NoHost, Scheduler, server_requests
from ..resources.contract import Demand, PlanContext


@dataclass(frozen=True, slots=True)
class CapacityClaim:
    """The capacity that one planned resource needs.

    For an update in place, `id` is its object's id and `previous_need` is what it holds now.
    """

    path: str
    need: Demand
    id: str | None = None
    previous_need: Demand | None = None


class Packing:
    """One attempt to place a plan's servers and volumes, in the order of calls to `place`."""

    def __init__(
        self, snapshot: CapacitySnapshot, context: PlanContext, freed_first: Iterable[str]
    ) -> None:
        """Start from a copy of the snapshot's fleet.

        `freed_first` has the ids of the objects that are deleted before anything is placed.
        """
        assert snapshot.fleet
        self.fleet = snapshot.fleet.copy()
        self._scheduler = Scheduler(self.fleet, snapshot.policy)
        self._context = context
        self._cloud_chooses = snapshot.chooses_hosts
        self.placements: dict[str, Placement] = {}
        self.awaited_resizes: dict[str, list[str]] = {}
        self.shortfalls: dict[str, str] = {}
        self.doubts: dict[str, str] = {}
        self.guests: list[Guest] = []
        self._groups: dict[Value, dict[str, str]] = {}
        # By path: the id of each resized server. A resize frees its old room when it ends, but that
        # room is counted on only if nothing else will do.
        self.resized: dict[str, str] = {}
        self._counted_resizes: list[str] = []
        for id in freed_first:
            self._scheduler.release(id)

    def place(self, claim: CapacityClaim) -> None:
        """Place a claim's server and volumes, or note in `shortfalls` why they do not fit."""
        need = claim.need
        if need.guest and not (claim.previous_need and claim.previous_need.guest == need.guest):
            # This copy leaves out the server group's rules, which depend on where the others went.
            self.guests.append(need.guest)
            self._place_server(claim, self._apply_affinity(claim, need.guest))
        if claim.previous_need and not need.guest and claim.id and need.volumes:
            self._grow_volume(claim.path, claim.id, need.volumes[0][0])
        for index, (size, zone) in enumerate(() if claim.previous_need else need.volumes):
            placed = self._scheduler.place_volume(size, zone)
            own = not need.guest and not index
            self._record_result(claim.path, placed, f"{claim.path} volume {index}", own)

    def _record_result(
        self, path: str, placed: HostFit | NoHost | None, consumer: str, own: bool
    ) -> None:
        """Take the room that was found, or note the shortfall.

        `own` says that the room is for the resource itself, and not for one of its volumes.
        """
        if isinstance(placed, NoHost):
            self.shortfalls[path] = placed.summary
        elif placed:
            self._scheduler.claim(f"planned {consumer}", placed.allocation, placed.claim)
            if own:
                self.placements[path] = Placement(
                    placed.allocation, placed.host, placed.cells, placed.claim
                )

    def _place_server(self, claim: CapacityClaim, guest: Guest) -> None:
        path = claim.path
        if self.resized and self._scheduler.find(guest) is None:
            for id in self.resized.values():
                self._scheduler.release(id)
            self._counted_resizes += self.resized
            self.resized = {}
        placed = self._place_on_other_host(claim, guest) or self._scheduler.place(guest)
        self._record_result(path, placed, path, own=True)
        if isinstance(placed, HostFit):
            if self._counted_resizes:
                self.awaited_resizes[path] = list(self._counted_resizes)
            if placed.unknown:
                self.doubts[path] = "; ".join(placed.unknown)
            if isinstance(group := claim.need.hints.get("group"), str | Unknown):
                self._groups[group][claim.id or path] = placed.host
            if claim.id:
                self.resized[path] = claim.id

    def _place_on_other_host(self, claim: CapacityClaim, guest: Guest) -> HostFit | None:
        """Find room for a resized server on another host, if the cloud chooses the hosts.

        Nova resizes onto another host, unless it is configured otherwise, which cannot be read.
        """
        host = self._host_of(claim.id) if self._cloud_chooses and claim.id else None
        if host is None:
            return None
        placed = self._scheduler.find(replace(guest, excluded_hosts=guest.excluded_hosts | {host}))
        if placed is None and self._scheduler.find(guest):
            self.doubts[claim.path] = (
                f"only its own host, {host}, has room, and Nova may not resize within a host"
            )
        return placed

    def _grow_volume(self, path: str, id: str, size: int) -> None:
        """Extend a volume to `size` GB on the provider that has it now."""
        held = self.fleet.allocations.get(id, {})
        for provider in held:
            grown = {provider: {"DISK_GB": size}}
            if server_requests.has_room(self.fleet, grown, held):
                self._scheduler.claim(id, grown)
                self.placements[path] = Placement(grown, provider)
            else:
                more = size - held[provider]["DISK_GB"]
                free = max(self.fleet.free(provider, "DISK_GB"), 0)
                self.shortfalls[path] = f"it grows by {more} GB, and {provider} has {free} free"

    def _apply_affinity(self, claim: CapacityClaim, guest: Guest) -> Guest:
        """Return the guest, limited to the hosts that its server group and its hints allow."""
        hints = claim.need.hints
        key = hints.get("group")
        if isinstance(key, list | dict):
            self.shortfalls[claim.path] = "its scheduler hint 'group' must be one server group's id"
        elif key is not None:
            existing = self._context.find("server_group", key)
            group = existing or self._context.planned_by_id(key)
            if key not in self._groups:
                hosts = {id: self._host_of(id) for id in (existing or {}).get("members", ())}
                self._groups[key] = {id: host for id, host in hosts.items() if host}
            policy = group and (group.get("policy") or group.get("policies", [None])[0])
            if group and isinstance(policy, str):
                others = [host for id, host in self._groups[key].items() if id != claim.id]
                full = server_requests.full_hosts(others, group.get("rules"))
                guest = guest.with_group_policy(policy, full)
            else:
                self.doubts[claim.path] = "the policy of its server group is not known"
        for name, policy in server_requests.NEIGHBOUR_HINTS.items():
            found = list(map(self._host_of, server_requests.hinted_servers(hints, name)))
            guest = guest.with_group_policy(policy, [host for host in found if host])
            if not all(found):
                self.doubts[claim.path] = f"the host that its {name} hint refers to is not known"
        return guest

    def _host_of(self, server: Value) -> str | None:
        """Return the host of an existing or already placed server, or None if that is not known."""
        if isinstance(server, Unknown):
            placement = self.placements.get(server.origin or "") if server.fresh else None
            return placement.host if placement else None
        return (self._context.find("server", server) or {}).get("host")
