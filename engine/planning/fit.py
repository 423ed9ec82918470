"""Whether a plan fits: every server and volume is placed on a copy of the ledger."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..clouds import CapacitySnapshot, Quota
from ..model.errors import join_names
from ..model.plan import Allocation, Fit, Placement, Usage, Verdict
from ..model.values import Unknown, Value
from ..placement import (
    Fleet,
    Guest,
    HostFit,
    NoHost,
    Scheduler,
    could_pack,
    server_requests,
    unmodelled_specs,
)
from ..placement.flavors import has_unchecked_huge_pages
from ..resources.contract import Demand, PlanContext


@dataclass(frozen=True, slots=True)
class CapacityClaim:
    """A resource that takes capacity. For an update in place, `id` and `had` say what it holds."""

    path: str
    need: Demand
    id: str | None = None
    previous_need: Demand | None = None


@dataclass(frozen=True, slots=True)
class FreedCapacity:
    """An object that the plan deletes: `early`, before its successor is made, or last."""

    id: str | None
    quotas: Mapping[str, int]
    early: bool = False


@dataclass(frozen=True, slots=True)
class FitResult:
    fit: Fit
    placements: dict[str, Placement] = field(default_factory=dict)
    waits_for: dict[str, list[str]] = field(default_factory=dict)


class _Packing:
    """One attempt, in one order."""

    def __init__(
        self,
        fleet: Fleet,
        survey: CapacitySnapshot,
        context: PlanContext,
        freed: Sequence[FreedCapacity],
    ) -> None:
        self.fleet = fleet.copy()
        self._scheduler = Scheduler(self.fleet, survey.policy)
        self._context = context
        self._cloud_chooses = survey.chooses_hosts
        self.placements: dict[str, Placement] = {}
        self.waits_for: dict[str, list[str]] = {}
        self.shortfalls: dict[str, str] = {}
        self.uncertainties: dict[str, str] = {}
        self.guests: list[Guest] = []
        self._groups: dict[Value, dict[str, str]] = {}
        # A resize frees its old room when it ends. That is counted on only if nothing else will do.
        self.resized: dict[str, str] = {}
        self._awaited_resizes: list[str] = []
        for item in freed:
            if item.early and item.id:
                self._scheduler.release(item.id)

    def place(self, claim: CapacityClaim) -> None:
        need = claim.need
        if need.guest and not (claim.previous_need and claim.previous_need.guest == need.guest):
            # Without its group's rules, which depend on where the others went.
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
        if isinstance(placed, NoHost):
            self.shortfalls[path] = placed.summary
        elif placed:
            self._scheduler.claim(f"planned {consumer}", placed.allocation)
            if own:
                self.placements[path] = Placement(placed.allocation, placed.host, placed.cells)

    def _place_server(self, claim: CapacityClaim, guest: Guest) -> None:
        if specs := unmodelled_specs(guest.flavor):
            self.uncertainties[claim.path] = (
                f"its flavor asks for {join_names(specs)}, which is not modelled"
            )
        sizes = self.fleet.layout.page_sizes
        if sizes and has_unchecked_huge_pages(guest.flavor, sizes):
            self.uncertainties[claim.path] = (
                "its memory was checked, but not the pools of huge pages"
            )
        if self.resized and self._scheduler.find(guest) is None:
            for id in self.resized.values():
                self._scheduler.release(id)
            self._awaited_resizes += self.resized
            self.resized = {}
        placed = self._place_on_other_host(claim, guest) or self._scheduler.place(guest)
        self._record_result(claim.path, placed, claim.path, own=True)
        if isinstance(placed, HostFit):
            if self._awaited_resizes:
                self.waits_for[claim.path] = list(self._awaited_resizes)
            if placed.cells_unknown:
                self.uncertainties[claim.path] = (
                    f"{placed.host} has room in total, but its cells are unknown"
                )
            if isinstance(group := claim.need.hints.get("group"), str | Unknown):
                self._groups[group][claim.id or claim.path] = placed.host
            if claim.id:
                self.resized[claim.path] = claim.id

    def _place_on_other_host(self, claim: CapacityClaim, guest: Guest) -> HostFit | None:
        """Nova resizes onto another host, unless it is set otherwise, which cannot be read."""
        host = self._host_of(claim.id) if self._cloud_chooses and claim.id else None
        if host is None:
            return None
        placed = self._scheduler.find(replace(guest, excluded_hosts=guest.excluded_hosts | {host}))
        if placed is None and self._scheduler.find(guest):
            self.uncertainties[claim.path] = (
                f"only its own host, {host}, has room, and Nova may not resize within a host"
            )
        return placed

    def _grow_volume(self, path: str, id: str, size: int) -> None:
        held = self.fleet.allocations.get(id, {})
        for provider in held:
            wish = {provider: {"DISK_GB": size}}
            if server_requests.has_room(self.fleet, wish, held):
                self._scheduler.claim(id, wish)
                self.placements[path] = Placement(wish, provider)
            else:
                more, free = size - held[provider]["DISK_GB"], self.fleet.free(provider, "DISK_GB")
                self.shortfalls[path] = (
                    f"it grows by {more} GB, and {provider} has {max(free, 0)} free"
                )

    def _apply_affinity(self, claim: CapacityClaim, guest: Guest) -> Guest:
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
                guest = guest.with_group_policy(
                    policy, server_requests.full_hosts(others, group.get("rules"))
                )
            else:
                self.uncertainties[claim.path] = "the policy of its server group is not known"
        for name, policy in server_requests.NEIGHBOUR_HINTS.items():
            found = [
                self._host_of(server) for server in server_requests.hinted_servers(hints, name)
            ]
            guest = guest.with_group_policy(policy, [host for host in found if host])
            if not all(found):
                self.uncertainties[claim.path] = (
                    f"the host that its {name} hint refers to is not known"
                )
        return guest

    def _host_of(self, server: Value) -> str | None:
        if isinstance(server, Unknown):
            spot = self.placements.get(server.origin or "") if server.fresh else None
            return spot.host if spot else None
        return (self._context.find("server", server) or {}).get("host")


def check_fit(
    claims: Sequence[CapacityClaim],
    freed: Sequence[FreedCapacity],
    doubts: Mapping[str, str],
    survey: CapacitySnapshot,
    context: PlanContext,
) -> FitResult:
    """`doubts` says, by path, what else keeps the answer from being sure."""
    doubts = {**doubts, **{c.path: c.need.unknown for c in claims if c.need.unknown}}
    shortfalls = _quota_shortfalls(claims, freed, survey.quotas)
    placed = [claim for claim in claims if claim.need.guest or claim.need.volumes]
    for name, why in survey.unread.items():
        doubts |= {
            c.path: f"a quota is not known: {why}" for c in claims if c.need.quotas.get(name)
        }
    if survey.fleet is None:
        doubts |= {claim.path: survey.why_no_fleet for claim in placed}
        return FitResult(Fit(_verdict(shortfalls, doubts), (*shortfalls, *_group_reasons(doubts))))

    def packed(order: Sequence[CapacityClaim]) -> _Packing:
        assert survey.fleet
        packing = _Packing(survey.fleet, survey, context, freed)
        for claim in order:
            packing.place(claim)
        return packing

    packing = packed(placed)
    caveats = []
    if packing.shortfalls and len(packing.guests) > 1:
        # The apply follows the preview's placements, so any order that fits will do.
        second = packed(sorted(placed, key=_size, reverse=True))
        if not (
            second.shortfalls
            or second.waits_for
            or second.uncertainties.keys() - packing.uncertainties.keys()
        ):
            if survey.chooses_hosts:
                doubts |= dict.fromkeys(
                    packing.shortfalls, "it fits only if Nova arranges them well"
                )
            packing = second
        elif could_pack(packed([]).fleet, packing.guests) is not False:
            caveats = ["servers were placed one by one; another arrangement of them might fit"]
    if packing.shortfalls and any(
        item.id in survey.fleet.allocations for item in freed if not item.early
    ):
        caveats.append("old and new coexist: what this plan deletes is freed only at its end")
    shortfalls += _group_reasons(packing.shortfalls)
    doubts |= packing.uncertainties
    reasons = (*shortfalls, *caveats, *_group_reasons(doubts))
    placements = {path: spot.allocation for path, spot in packing.placements.items()}
    released = [*packing.resized.values(), *(item.id for item in freed if item.id)]
    usage = _usage(survey.fleet, packing.fleet, released)
    return FitResult(
        Fit(_verdict(shortfalls, doubts), reasons, placements, usage),
        packing.placements,
        packing.waits_for,
    )


def _size(claim: CapacityClaim) -> tuple[int, ...]:
    guest = claim.need.guest
    return (guest.flavor.ram, guest.flavor.vcpus) if guest else (0, claim.need.volumes[0][0])


def _verdict(shortfalls: Sequence[str], doubts: Mapping[str, str]) -> Verdict:
    return "no-fit" if shortfalls else "unknown" if doubts else "fits"


def _group_reasons(by_path: Mapping[str, str]) -> list[str]:
    paths: dict[str, list[str]] = {}
    for path, reason in by_path.items():
        paths.setdefault(reason, []).append(path)
    return [f"{join_names(named)}: {reason}" for reason, named in paths.items()]


def _quota_shortfalls(
    claims: Sequence[CapacityClaim], freed: Sequence[FreedCapacity], quotas: Mapping[str, Quota]
) -> list[str]:
    found = []
    for name, quota in quotas.items():
        room = quota.limit - quota.used + sum(f.quotas.get(name, 0) for f in freed if f.early)
        wanted, first_over = 0, None
        for claim in claims:
            more = claim.need.quotas.get(name, 0) - (
                claim.previous_need.quotas.get(name, 0) if claim.previous_need else 0
            )
            wanted += max(more, 0)
            if more > 0 and wanted > room:
                first_over = first_over or claim.path
        if first_over:
            found.append(
                f"{first_over}: over the quota for {name}: the plan needs {wanted} more, "
                f"{quota.used} of {quota.limit} are used, short by {wanted - room}"
            )
    return found


def _usage(before: Fleet, peak: Fleet, released: Sequence[str]) -> tuple[Usage, ...]:
    going: Counter[tuple[str, str]] = Counter()
    touched: list[Allocation] = [
        held for id, held in peak.allocations.items() if before.allocations.get(id) != held
    ]
    for id in dict.fromkeys(released):
        touched.append(before.allocations.get(id, {}))
        for provider, amounts in peak.allocations.get(id, {}).items():
            going.update({(provider, name): amount for name, amount in amounts.items()})
    hosts = {before.providers[provider].root for held in touched for provider in held}
    return tuple(
        Usage(
            provider.name,
            provider.root,
            name,
            before.capacity(provider.name, name),
            before.used(provider.name, name),
            max(peak.used(provider.name, name), before.used(provider.name, name)),
            peak.used(provider.name, name) - going[provider.name, name],
            before.layout.trees[provider.root].cell_numbers.get(provider.name),
        )
        for provider in before.providers.values()
        if provider.root in hosts
        for name in provider.inventories
    )
