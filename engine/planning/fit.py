"""Checks whether a plan fits into the project's quotas and the cloud's free capacity."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..clouds import CapacitySnapshot, Quota
from ..clouds.server_needs import IMAGE_UNKNOWN
from ..model.errors import Problem
from ..model.fit import Fit, FitReason, Placement, QuotaUse, Usage, Verdict, group_reasons
from ..model.records import Record
from ..model.values import reveal
from ..placement import Fleet, Guest
from ..placement.fleet_additions import with_aggregates
from ..resources.contract import Properties, ResourceType
from ..resources.demand import Demand, HostNeeds
from .admin_rights import doubt_about_rights
from .api_refusals import check_with_api
from .context import CloudPlanContext
from .handovers import needed_by
from .new_limits import PlannedLimits
from .packing import CapacityClaim, Packing
from .resource_plan import ResourcePlan

# The verdict, the placements by path, and by path the resizes that each placement must wait for.
FitResult = tuple[Fit, dict[str, Placement], dict[str, list[str]]]


@dataclass(frozen=True, slots=True)
class _FreedCapacity:
    """An object that the plan deletes, and the quota that its deletion frees."""

    id: str | None
    quotas: Mapping[str, int]
    # It is deleted before its replacement is created. Others are deleted at the end of the plan.
    early: bool


class FitCheck:
    """Collects what a plan takes and frees. Call `claim`, then `free`, and then `check` once."""

    def __init__(self, context: CloudPlanContext, warnings: list[Problem], in_heat: bool) -> None:
        self._context, self._warnings, self._in_heat = context, warnings, in_heat
        self.claims: dict[str, CapacityClaim] = {}
        self.limits = PlannedLimits()
        # Why Nova's API would refuse a step. `check` finds these.
        self.refusals: list[str] = []
        # If `check` finds no host for a server: its packing, and the plan's other shortfalls.
        self._without_room: tuple[Packing, list[FitReason]] | None = None
        self._uncertain: set[str] = set()
        # By path: why the cloud's policy may forbid a step.
        self._may_be_forbidden: dict[str, str] = {}
        self._freed: list[_FreedCapacity] = []
        # The tokens of the records that are deleted to make way for their replacements.
        self._deleted_first: set[str] = set()

    def claim(self, planned: ResourcePlan, properties: Properties) -> None:
        """Note the capacity that a resource needs once it is created, replaced or updated."""
        kind, path, record = planned.desired.kind, planned.node.path, planned.record
        need = kind.demand(properties, self._context)
        if need and need.limits:
            self.limits.add_setter(path, need.limits)
        else:
            self.limits.add_user(path, kind.kind, need.quotas if need else {})
        if not planned.decision.certain:
            self._uncertain.add(path)
        # Heat has a policy of its own, which it applies when it is given the template.
        if not self._in_heat and (
            why := doubt_about_rights(planned, properties, self._context.cloud)
        ):
            self._may_be_forbidden[path] = why
        if need and record and planned.decision.action == "update":
            had = kind.demand(planned.decision.before, self._context) or Demand()
            if had.guest and need.guest and _shrinks_disk(had.guest, need.guest):
                message = f"{path} is resized to a smaller disk, which most hypervisors refuse"
                self._warnings.append(Problem(message))
            asked = _needs_of_update(need, had, record.id)
            if had != need or asked != HostNeeds():
                self.claims[path] = CapacityClaim(path, need, asked, record.id, had)
        elif need:
            is_here = record and record.site.place == planned.desired.site.place
            old = record if record and is_here and record.type == planned.desired.type else None
            # A step may have failed before its properties were known.
            before = reveal(old.properties) if old and need.details else None
            earlier = kind.demand(before, self._context) if before else None
            asked = HostNeeds(need.guest)
            if need.guest and need.details:
                asked = need.details.for_create(need.guest, earlier.details if earlier else None)
            self.claims[path] = CapacityClaim(
                path, need, asked, predecessor=old.id if old else None
            )
            if old:
                id_of = self._context.id_of
                held = kind.claims(reveal(old.properties), old.id, id_of)
                for_life = {claim.what for claim in held if claim.for_life}
                if for_life and for_life & needed_by(kind, properties, planned.node.id, id_of):
                    self._deleted_first.add(old.token)

    def free(self, record: Record, kind: ResourceType | None) -> None:
        """Note the capacity that the deletion of a record's object frees."""
        properties = reveal(record.properties)
        if kind and not kind.pure and (had := kind.demand(properties, self._context)):
            unbuilt = not record.built and record.path in self.claims
            early = unbuilt or record.token in self._deleted_first
            self._freed.append(_FreedCapacity(record.id, had.quotas, early))

    def check(self, known_doubts: Mapping[str, str]) -> FitResult:
        """Check the plan against the cloud's quotas and free capacity, and place its resources.

        `known_doubts` says, by path, why a container may not fit, as when its members are not known
        yet. With any of those, the plan is never certain to fit.
        """
        # By path: why it is not certain that the resource fits.
        doubts = self._may_be_forbidden | dict(known_doubts)
        claims = self.claims.values()
        if not (claims or self._freed or doubts):
            return Fit(), {}, {}
        holders = [(claim.id, claim.need.quotas) for claim in claims]
        holders += [(item.id, item.quotas) for item in self._freed]
        snapshot = self._context.cloud.read_capacity(
            self.limits.names.union(
                n for _, quotas in holders for n, used in quotas.items() if used
            ),
            [id for id, quotas in holders if id and "instances" in quotas],
        )
        doubts |= {claim.path: claim.need.unknown for claim in claims if claim.need.unknown}
        quotas, unsure_limits = self.limits.apply_to(snapshot.quotas)
        doubts |= unsure_limits
        for name, why in snapshot.unread.items():
            needy = (claim.path for claim in claims if claim.need.quotas.get(name))
            doubts |= dict.fromkeys(needy, f"a quota is not known: {why}")
        for claim in claims:
            if any(IMAGE_UNKNOWN in guest.unknown for guest in claim.host_needs.rebuilt or ()):
                doubts[claim.path] = "the properties of its old or its new image are not known"
        refused, unsure = check_with_api(claims, snapshot.fleet)
        doubts |= unsure
        certain = (item for item in refused.items() if item[0] not in self._uncertain)
        self.refusals = [str(reason) for reason in group_reasons(certain)]
        shortfalls = [*self.limits.shortfalls(quotas), *self._quota_shortfalls(quotas)]
        shortfalls += group_reasons(refused.items())
        to_place = [
            claim
            for claim in claims
            if claim.path not in refused and claim.path not in unsure
            if claim.host_needs != HostNeeds() or claim.need.volumes
        ]
        if snapshot.fleet is None:
            doubts |= {claim.path: snapshot.why_no_fleet for claim in to_place}
            reasons = shortfalls + group_reasons(doubts.items())
            fit = Fit(_verdict(shortfalls, doubts), quotas=self._quota_uses(quotas))
            return fit.with_reasons(reasons), {}, {}

        fleet = self._with_planned_aggregates(snapshot.fleet, not snapshot.chooses_hosts)
        if self._in_heat and fleet is not snapshot.fleet:
            why = "Heat may place it before it has changed the plan's host aggregates"
            doubts |= {claim.path: why for claim in to_place if claim.host_needs.placed}
        packing, remarks = self._best_packing(replace(snapshot, fleet=fleet), to_place)
        if packing.hostless:
            others = (
                item for item in packing.shortfalls.items() if item[0] not in packing.hostless
            )
            self._without_room = packing, shortfalls + group_reasons(others)
            if fleet is not snapshot.fleet:
                packing.doubt_servers("moves are planned without the plan's host aggregates")
        shortfalls += group_reasons(packing.shortfalls.items())
        doubts |= packing.doubts
        released = [*packing.resized.values(), *(item.id for item in self._freed if item.id)]
        resized = (claim.id for claim in to_place if claim.id and claim.path in packing.claims)
        fit = Fit(
            _verdict(shortfalls, doubts),
            placements={
                path: placement.allocation for path, placement in packing.placements.items()
            },
            usage=_usage(fleet, packing.fleet, released),
            claims=packing.claims,
            released=tuple(dict.fromkeys([*released, *resized])),
            quotas=self._quota_uses(quotas),
        ).with_reasons([*shortfalls, *map(FitReason, remarks), *group_reasons(doubts.items())])
        # The apply must not follow a placement that was made without knowing all a server's needs.
        guessed = {c.path for c in to_place if c.host_needs.placed and c.host_needs.placed.unknown}
        followed = {path: at for path, at in packing.placements.items() if path not in guessed}
        return fit, followed, packing.awaited_resizes

    def room_needs(self, scrub: Callable[[str], str]) -> str:
        """After `check`, return `PlanInputs.room_needs`, with `scrub` applied to what is shown."""
        if self._without_room is None:
            return ""
        from ..advice.preview_needs import PreviewNeeds

        (packing, obstacles), servers = self._without_room, []
        for server in packing.servers.values():
            flavor = replace(server.guest.flavor, name=scrub(server.guest.flavor.name))
            guest = replace(server.guest, flavor=flavor)
            servers.append(replace(server, name=scrub(server.name), guest=guest))
        return PreviewNeeds(
            tuple(servers),
            tuple(item.id for item in self._freed if item.early and item.id),
            tuple(c.id for c in self.claims.values() if c.id and c.host_needs != HostNeeds()),
            tuple(scrub(str(reason)) for reason in obstacles),
        ).to_text()

    def _with_planned_aggregates(self, fleet: Fleet, simulated: bool) -> Fleet:
        """Return the fleet with its aggregates as the plan leaves them, for servers to wait for."""
        claims = [claim for claim in self.claims.values() if claim.need.aggregates]
        updated = filter(None, (self._context.find("aggregate", claim.id) for claim in claims))
        added = {f"planned {claim.path}": claim.need.aggregates[0] for claim in claims}
        return with_aggregates(fleet, added, [item["name"] for item in updated], simulated)

    def _best_packing(
        self, snapshot: CapacitySnapshot, claims: Sequence[CapacityClaim]
    ) -> tuple[Packing, list[str]]:
        """Place the claims in the plan's order, or else largest first. Also return any remarks."""
        packing, remarks = self._pack(snapshot, claims), []
        if packing.shortfalls and len(packing.guests) > 1:
            # The apply follows the preview's placements, so any order that fits will do.
            second = self._pack(snapshot, sorted(claims, key=_size, reverse=True))
            new_doubts = second.doubts.keys() - packing.doubts.keys()
            if not (second.shortfalls or second.awaited_resizes or new_doubts):
                if snapshot.chooses_hosts:
                    why = "it fits only if Nova arranges them well"
                    second.doubts = dict.fromkeys(packing.shortfalls, why) | second.doubts
                packing = second
            elif packing.could_fit_otherwise():
                remarks = ["servers were placed one by one; another arrangement of them might fit"]
        freed_last = (item.id for item in self._freed if not item.early)
        if packing.shortfalls and any(id in packing.fleet.allocations for id in freed_last):
            remarks.append("old and new coexist: what this plan deletes is freed only at its end")
        return packing, remarks

    def _pack(self, snapshot: CapacitySnapshot, order: Sequence[CapacityClaim]) -> Packing:
        packing = Packing(snapshot, self._context, {f.id for f in self._freed if f.early and f.id})
        for claim in order:
            packing.place(claim)
        return packing

    def _quota_uses(self, quotas: Mapping[str, Quota]) -> tuple[QuotaUse, ...]:
        changes = Counter[str]()
        for claim in self.claims.values():
            changes.update(claim.need.quotas)
            changes.subtract(claim.previous_need.quotas if claim.previous_need else {})
        for item in self._freed:
            changes.subtract(item.quotas)
        known = {name: (quota.used, quota.limit) for name, quota in quotas.items()}
        return tuple(QuotaUse(name, n, *known.get(name, ())) for name, n in changes.items() if n)

    def _quota_shortfalls(self, quotas: Mapping[str, Quota]) -> Iterator[FitReason]:
        """Yield a reason for each quota that the plan exceeds."""
        for name, quota in quotas.items():
            freed = sum(item.quotas.get(name, 0) for item in self._freed if item.early)
            room, needed, first_over = quota.limit - quota.used + freed, 0, None
            for claim in self.claims.values():
                had = claim.previous_need.quotas.get(name, 0) if claim.previous_need else 0
                more = max(claim.need.quotas.get(name, 0) - had, 0)
                needed += more
                if more and needed > room:
                    first_over = first_over or claim.path
            if first_over:
                yield FitReason(
                    f"over the quota for {name}: the plan needs {needed} more, "
                    f"{quota.used} of {quota.limit} are used, short by {needed - room}",
                    (first_over,),
                )


def _needs_of_update(need: Demand, had: Demand, id: str | None) -> HostNeeds:
    """Return what an update in place asks of the hosts."""
    resized = need.guest != had.guest
    if need.guest and need.details and had.details and id:
        return need.details.for_update(need.guest, id, had.details, resized)
    return HostNeeds(need.guest if resized else None)


def _shrinks_disk(before: Guest, after: Guest) -> bool:
    return not after.boots_from_volume and after.flavor.disk < before.flavor.disk


def _size(claim: CapacityClaim) -> tuple[int, ...]:
    """Return a sort key: memory and CPUs for a server, or size for a volume. Volumes sort lower."""
    guest = claim.need.guest
    return (guest.flavor.ram, guest.flavor.vcpus) if guest else (0, claim.need.volumes[0][0])


def _verdict(shortfalls: Sequence[FitReason], doubts: Mapping[str, str]) -> Verdict:
    return "no-fit" if shortfalls else "unknown" if doubts else "fits"


def _usage(before: Fleet, peak: Fleet, released: Sequence[str]) -> tuple[Usage, ...]:
    """Return the usage of every provider on the hosts that the plan touches.

    `before` is the fleet as it is now, and `peak` has all the plan's placements added. `released`
    has the ids of the allocations that the plan frees by its end.
    """
    freed: Counter[tuple[str, str]] = Counter()
    touched = [held for id, held in peak.allocations.items() if before.allocations.get(id) != held]
    for id in dict.fromkeys(released):
        touched.append(before.allocations.get(id, {}))
        for provider, amounts in peak.allocations.get(id, {}).items():
            freed.update({(provider, name): amount for name, amount in amounts.items()})
    hosts = {before.providers[provider].root for held in touched for provider in held}
    return tuple(
        Usage(
            provider.name,
            provider.root,
            name,
            before.capacity(provider.name, name),
            before.used(provider.name, name),
            max(peak.used(provider.name, name), before.used(provider.name, name)),
            peak.used(provider.name, name) - freed[provider.name, name],
            before.layout.trees[provider.root].cell_numbers.get(provider.name),
        )
        for provider in before.providers.values()
        if provider.root in hosts
        for name in provider.inventories
    )
