"""Places a plan's servers and volumes, one by one, on a copy of the cloud's providers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ..advice.goal import NewServer
from ..clouds import CapacitySnapshot
from ..model.fit import Placement
from ..model.interruption import stop_if_unwanted
from ..model.values import Unknown, Value
from ..placement import Guest, GuestPort, HostClaim, server_requests
from ..placement.fitting import HostFit
from ..placement.fleet_additions import without_port_devices
from ..placement.packing import could_pack
from ..placement.rejections import NoHost
from ..placement.scheduler import Scheduler
from ..resources.contract import PlanContext
from ..resources.demand import Demand, HostNeeds


@dataclass(frozen=True, slots=True)
class CapacityClaim:
    """The capacity that one planned resource needs.

    For an update in place, `id` is its object's id and `previous_need` is what it holds now. For a
    replacement, `predecessor` is the id of the object that it replaces.
    """

    path: str
    need: Demand
    host_needs: HostNeeds
    id: str | None = None
    previous_need: Demand | None = None
    predecessor: str | None = None


@dataclass(slots=True)
class _Group:
    """A server group: its rule, and where its members are as the plan goes on."""

    policy: str | None
    most_per_host: int
    # The id of the group, or a made-up one if the plan creates it.
    id: str = ""
    members: Counter[str] = field(default_factory=Counter)
    # The hosts that have `most_per_host` members: now, and before the plan.
    full: frozenset[str] = frozenset()
    full_at_first: frozenset[str] = frozenset()
    # Where the plan's members of the group are in `Packing.guests`, and whether one is resized.
    planned: list[int] = field(default_factory=list)
    has_resizes: bool = False

    def count(self, host: str | None, change: int) -> None:
        """Note that a member comes to a host (1) or leaves it (-1)."""
        if host:
            self.members[host] += change
            if (self.members[host] >= self.most_per_host) != (host in self.full):
                self.full ^= {host}


class Packing:
    """One attempt to place a plan's servers and volumes, in the order of calls to `place`."""

    def __init__(
        self, snapshot: CapacitySnapshot, context: PlanContext, freed_first: Collection[str]
    ) -> None:
        """Start from a copy of the snapshot's fleet.

        `freed_first` has the ids of the objects that are deleted before anything is placed.
        """
        assert snapshot.fleet
        self._present = snapshot.fleet
        self.fleet = snapshot.fleet.copy()
        self._scheduler = Scheduler(self.fleet, snapshot.policy)
        self._context, self._freed_first = context, freed_first
        self._cloud_chooses = snapshot.chooses_hosts
        self.placements: dict[str, Placement] = {}
        self.claims: dict[str, HostClaim] = {}
        self.awaited_resizes: dict[str, list[str]] = {}
        self.shortfalls: dict[str, str] = {}
        self.doubts: dict[str, str] = {}
        # The servers so far, without the rules that depend on where the others went.
        self.guests: list[Guest] = []
        # The same by path, with their groups, and the paths of those that found no host.
        self.servers: dict[str, NewServer] = {}
        self.hostless: set[str] = set()
        self._groups: dict[Value, _Group] = {}
        # By path: the id of each resized server. A resize frees its old room when it ends, but that
        # room is counted on only if nothing else will do.
        self.resized: dict[str, str] = {}
        self._counted_resizes: list[str] = []
        for id in freed_first:
            self._scheduler.release(id)

    def place(self, claim: CapacityClaim) -> None:
        """Place a claim's server and volumes, or note in `shortfalls` why they do not fit."""
        stop_if_unwanted()
        need, asked = claim.need, claim.host_needs
        if asked.handed_over and claim.predecessor:
            self._detach(claim.predecessor, asked.handed_over)
        if asked.placed:
            self._place_server(claim, asked.placed)
        if asked.rebuilt and claim.path not in self.shortfalls:
            self._check_rebuild(claim, asked.rebuilt[1])
        if asked.attaching and claim.path not in self.shortfalls:
            self._attach(claim, asked.attaching)
        if claim.previous_need and not need.guest and claim.id and need.volumes:
            self._grow_volume(claim.path, claim.id, need.volumes[0][0])
        for index, (size, zone) in enumerate(() if claim.previous_need else need.volumes):
            placed = self._scheduler.place_volume(size, zone)
            if isinstance(placed, NoHost):
                self.shortfalls[claim.path] = placed.summary
            elif placed:
                self._scheduler.claim(f"planned {claim.path} volume {index}", placed.allocation)
                if not need.guest and not index:
                    self.placements[claim.path] = Placement(placed.allocation, placed.host)

    def doubt_servers(self, why: str) -> None:
        """Note for each of `servers` that a search for moves cannot be certain of it."""
        for path, server in self.servers.items():
            guest = replace(server.guest, unknown=(*server.guest.unknown, why))
            self.servers[path] = replace(server, guest=guest)

    def could_fit_otherwise(self) -> bool:
        """Say whether some arrangement of the servers so far might fit. False is certain."""
        fleet, guests, apart = self._present.copy(), list(self.guests), []
        fleet.claim({id: {} for id in self._freed_first})
        for group in self._groups.values():
            if group.policy == "anti-affinity" and group.most_per_host == 1:
                apart.append(group.planned)
            if group.policy in ("affinity", "anti-affinity") and not group.has_resizes:
                for at in group.planned:
                    guests[at] = guests[at].with_group_policy(group.policy, group.full_at_first)
        return could_pack(fleet, guests, apart) is not False

    def _place_server(self, claim: CapacityClaim, guest: Guest) -> None:
        path, group = claim.path, self._group_of(claim)
        leaves = self._host_of(claim.id) if claim.id else None
        guest = guest.for_move() if claim.id else guest
        self.guests.append(guest)
        self.servers[path] = self._new_server(claim, guest, group, leaves)
        if group:
            guest = self._join(group, guest, leaves)
        guest = self._follow_hints(claim, guest)
        if self.resized and self._scheduler.find(guest) is None:
            for id in self.resized.values():
                self._scheduler.release(id)
            self._counted_resizes += self.resized
            self.resized = {}
        placed = self._place_elsewhere(path, guest, leaves) or self._scheduler.place(guest)
        if group:
            group.count(placed.host if isinstance(placed, HostFit) else leaves, 1)
        if isinstance(placed, NoHost) and placed.unknown:
            self.doubts[path] = f"{placed.summary}; but {'; '.join(placed.unknown)}"
        elif isinstance(placed, NoHost):
            self.shortfalls[path] = placed.summary
            self.hostless.add(path)
        else:
            self._take(claim, placed)

    def _new_server(
        self, claim: CapacityClaim, guest: Guest, group: _Group | None, leaves: str | None
    ) -> NewServer:
        """Describe a server for a search for moves, which knows of no hints but groups."""
        hints = (name for name in server_requests.NEIGHBOUR_HINTS if name in claim.need.hints)
        doubts = [f"moves are planned without its {name} hint" for name in hints]
        if group and not group.policy:
            doubts.append("the policy of its server group is not known")
        if doubts:
            guest = replace(guest, unknown=(*guest.unknown, *doubts))
        if leaves and self._cloud_chooses:
            guest = replace(guest, excluded_hosts=guest.excluded_hosts | {leaves})
        rule = (group.id, group.policy, group.most_per_host) if group else (None, None, 1)
        return NewServer(claim.path, guest, *rule)

    def _take(self, claim: CapacityClaim, placed: HostFit) -> None:
        """Claim the room that was found for a server."""
        path = claim.path
        self._scheduler.claim(f"planned {path}", placed.allocation, placed.claim)
        self.placements[path] = Placement(
            placed.allocation, placed.host, placed.cells, placed.claim
        )
        if placed.claim:
            self.claims[path] = placed.claim
        if self._counted_resizes:
            self.awaited_resizes[path] = list(self._counted_resizes)
        if placed.unknown:
            self.doubts[path] = "; ".join(placed.unknown)
        if claim.id:
            self.resized[path] = claim.id

    def _place_elsewhere(self, path: str, guest: Guest, host: str | None) -> HostFit | None:
        """Find room for a resized server off its present `host`, if the cloud chooses the hosts.

        Nova resizes onto another host, unless it is configured otherwise, which cannot be read.
        """
        if host is None or not self._cloud_chooses:
            return None
        placed = self._scheduler.find(replace(guest, excluded_hosts=guest.excluded_hosts | {host}))
        if placed is None and self._scheduler.find(guest):
            self.doubts[path] = (
                f"only its own host, {host}, has room, and Nova may not resize within a host"
            )
        return placed

    def _check_rebuild(self, claim: CapacityClaim, guest: Guest) -> None:
        """Check that a server's host accepts its new image. A rebuild takes no more room."""
        placement = self.placements.get(claim.path)
        host = placement.host if placement else self._host_of(claim.id)
        if host is None or host not in self.fleet.layout.hosts:
            self.doubts[claim.path] = "the host on which it is rebuilt is not known"
        elif why := self._scheduler.rebuild_rejection(guest, host):
            self.shortfalls[claim.path] = f"it cannot be rebuilt on {host}: {why}"
        elif doubts := self._scheduler.rebuild_doubts(guest, host):
            self.doubts[claim.path] = "; ".join(doubts)

    def _detach(self, consumer: str, ports: Collection[GuestPort]) -> None:
        """Free the devices of the ports that a server gives up."""
        if left := without_port_devices(self.fleet, consumer, ports):
            self._scheduler.claim(consumer, self.fleet.allocations[consumer], left)

    def _attach(self, claim: CapacityClaim, guest: Guest) -> None:
        """Take devices, on a running server's host, for the ports that are attached to it."""
        path = claim.path
        consumer = f"planned {path}" if path in self.placements else str(claim.id)
        host = self.fleet.location(consumer)[0]
        if unknown := guest.request(self.fleet).unknown:
            self.doubts[path] = "; ".join(unknown)
        elif host is None or self.fleet.layout.hosts[host].facts.devices is None:
            self.doubts[path] = "its new SR-IOV port needs a device, and its host's are not known"
        elif grown := self._scheduler.claim_ports(consumer, guest, guest.ports):
            self._scheduler.claim(consumer, self.fleet.allocations[consumer], grown)
            self.claims[path] = grown
        else:
            self.shortfalls[path] = f"{host} has no free device for its new SR-IOV port"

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

    def _group_of(self, claim: CapacityClaim) -> _Group | None:
        """Return the server group that a claim's hints name, if any."""
        key = claim.need.hints.get("group")
        if isinstance(key, list | dict):
            self.shortfalls[claim.path] = "its scheduler hint 'group' must be one server group's id"
        if key is None or isinstance(key, list | dict):
            return None
        if key not in self._groups:
            self._groups[key] = self._read_group(key)
        if self._groups[key].policy is None:
            self.doubts[claim.path] = "the policy of its server group is not known"
        return self._groups[key]

    def _read_group(self, key: Value) -> _Group:
        context = self._context
        existing = context.find("server_group", key) or {}
        planned = context.planned_by_id(key) or context.planned_by_name("server_group", key)
        item = existing or planned or {}
        policies, rules = item.get("policies"), item.get("rules") or {}
        policy = item.get("policy") or (policies[0] if isinstance(policies, list) else None)
        most = rules.get("max_server_per_host") or 1 if isinstance(rules, dict) else rules
        if not isinstance(policy, str) or isinstance(most, Unknown):
            return _Group(None, 1)
        group = _Group(policy, int(most), existing.get("id") or f"planned {len(self._groups)}")
        for id in existing.get("members", ()):
            if id not in self._freed_first:
                group.count(self._host_of(id), 1)
        group.full_at_first = group.full
        return group

    def _join(self, group: _Group, guest: Guest, leaves: str | None) -> Guest:
        """Return the latest guest as its group limits it. `leaves` is its host, for a resize."""
        group.planned.append(len(self.guests) - 1)
        group.has_resizes |= bool(leaves)
        with_itself = group.full
        group.count(leaves, -1)
        # Nova keeps a resized member with its affinity group even if it is the only member.
        stays = self._cloud_chooses and group.policy == "affinity"
        return guest.with_group_policy(group.policy, with_itself if stays else group.full)

    def _follow_hints(self, claim: CapacityClaim, guest: Guest) -> Guest:
        """Return the guest, limited to the hosts that its hints about other servers allow."""
        for name, policy in server_requests.heeded_hints(self.fleet).items():
            found = list(map(self._host_of, server_requests.hinted_servers(claim.need.hints, name)))
            guest = guest.with_group_policy(policy, [host for host in found if host])
            if not all(found):
                self.doubts[claim.path] = f"the host that its {name} hint refers to is not known"
        return guest

    def _host_of(self, server: Value) -> str | None:
        """Return the host of an existing or already placed server, or None if that is not known."""
        if isinstance(server, Unknown):
            placement = self.placements.get(server.origin or "") if server.fresh else None
            return placement.host if placement else None
        known = self._present.location(server)[0] if isinstance(server, str) else None
        return known or (self._context.find("server", server) or {}).get("host")
