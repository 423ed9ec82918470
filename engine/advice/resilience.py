"""Working out whether the guests of each host, aggregate and zone could be restarted elsewhere."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..capacity.stack_pools import StackPools
from ..capacity.view import FleetView
from ..model.plurals import counted
from ..placement import Guest
from ..placement.counting import HostCounts, count_fitting
from ..placement.names import MEMORY
from ..placement.provider_fit import total_free
from ..placement.search import SearchCutShort
from .cold import has_virtual_tpm
from .control import SearchControl, SearchStopped
from .emptying import (
    OTHER_POLICY,
    UNSETTLED,
    empty_hosts,
    hides_requested_zones,
    stop_notes,
    without_zone,
)
from .evacuator import (
    NOT_GUESTS,
    Evacuation,
    Evacuator,
    MoveRules,
    StuckGuest,
    doubts_of,
    unlisted_guests,
)
from .places import HostSet, host_sets, named_host_sets
from .pools import ConcentratedPool, concentrated_pools
from .room import kept_consumers

_ZONE_UNKNOWN = "it is not known which guests asked for their zone, and only those must stay in it"
_NO_EVACUATION = "it has a virtual TPM, and Nova evacuates no such server"
_OTHER_POOLS = "load balancers' pools are checked only in stackview's own stacks, and not in Heat's"
# How many stuck guests of a place are tried alone, and how many kinds of guests are ever counted.
_MOST_TRIED_ALONE, _MOST_COUNTED = 8, 64


@dataclass(frozen=True, slots=True)
class LostGuest:
    """A guest that is left without a place when the largest are restarted first."""

    consumer: str
    name: str
    stack: str | None
    resource: str | None
    host: str
    reason: str


@dataclass(frozen=True, slots=True)
class Outage:
    """What the loss of one host, aggregate or zone would mean for its `guests`.

    `verdict` is `fits` if all could be restarted, `no-fit`, or `unknown` for the reasons in
    `unknown`. `stacks` are those that own the guests that are `stuck`.
    """

    kind: str
    name: str
    hosts: tuple[str, ...]
    guests: int
    verdict: str
    stuck: tuple[LostGuest, ...] = ()
    stacks: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name if self.kind == "host" else f"{self.kind} {self.name}"


@dataclass(frozen=True, slots=True)
class Resilience:
    """The outcome of losing each place by itself, and the pools that sit in one place."""

    verdict: str
    places: tuple[Outage, ...]
    concentrated: tuple[ConcentratedPool, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        """How many hosts, aggregates and zones could each be lost without leaving a guest out."""
        totals = Counter(place.kind for place in self.places)
        safe = Counter(place.kind for place in self.places if place.verdict == "fits")
        parts = ", ".join(f"{safe[kind]:,} of {counted(n, kind)}" for kind, n in totals.items())
        return f"safe to lose, one at a time: {parts}" if parts else "there is no host"


def check_resilience(
    view: FleetView,
    control: SearchControl,
    places: Iterable[str] = (),
    keep: Iterable[str] = (),
    pools: StackPools | None = None,
) -> Resilience:
    """Work out the loss of each of some places, or of every host, aggregate and zone.

    No other guest is moved to make room. `keep` names the guests and stacks that cannot be
    restarted anywhere else. Nothing is changed.
    """
    view.require("consumers")
    chosen, notes = named_host_sets(view.fleet, places), []
    if not chosen:
        for place in host_sets(view.fleet):
            if place.kind != "host" and len(place.hosts) == len(view.fleet.layout.hosts):
                notes.append(f"the {place.label} has every host, so it is left out")
            else:
                chosen.append(place)
    notes += [_OTHER_POOLS] * bool(view.coverage.read_at)
    bound_to_host = (id for id, info in view.consumers.items() if has_virtual_tpm(info))
    rules = MoveRules(kept_consumers(view, list(keep)).union(bound_to_host), restart=True)
    # Nova evacuates a server in more states than it migrates one in.
    guests = {id: replace(c, status="") if c.status else c for id, c in view.consumers.items()}
    outages = _Outages(replace(view, consumers=guests), rules, control).check(chosen)
    if hides_requested_zones(view):
        free = {id: without_zone(info) for id, info in guests.items()}
        failed = [place for place in chosen if outages[place].verdict == "no-fit"]
        again = _Outages(replace(view, consumers=free), rules, control).check(failed)
        for place in failed:
            if again[place].verdict != "no-fit":
                outages[place] = replace(
                    outages[place], verdict="unknown", unknown=(_ZONE_UNKNOWN,)
                )
    verdicts = {outage.verdict for outage in outages.values()}
    notes += stop_notes(control) if "unknown" in verdicts else ()
    return Resilience(
        next((verdict for verdict in ("no-fit", "unknown") if verdict in verdicts), "fits"),
        tuple(outages.values()),
        tuple(concentrated_pools(view, chosen, pools or StackPools())),
        tuple(notes),
    )


class _Outages:
    """Tries each loss on one copy of the fleet. Only what that leaves open goes to the solver."""

    def __init__(self, view: FleetView, rules: MoveRules, control: SearchControl) -> None:
        self._view, self._rules, self._control = view, rules, control
        self._evacuator = Evacuator(view, rules)
        self._packer: Evacuator | None = None
        providers = list(view.fleet.providers.values())
        self._free_memory = total_free(view.fleet.available, providers, MEMORY)
        self._counts: dict[object, tuple[HostCounts, int]] = {}

    def check(self, places: Sequence[HostSet]) -> dict[HostSet, Outage]:
        control, hard = self._control, []
        found = {place: self._outage(place, "unknown", ["it was not checked"]) for place in places}
        with suppress(SearchStopped):
            for done, place in enumerate(places):
                control.task = (
                    f"{done:,} of {len(places):,} hosts, aggregates and zones are checked"
                )
                control.check()
                found[place] = self._try(place)
                hard += [place] * (UNSETTLED in found[place].unknown)
            for done, place in enumerate(hard):
                control.task = f"{done:,} of {len(hard):,} hard cases are decided"
                control.check()
                with control.share(max(1 / (len(hard) - done), 0.1)):
                    found[place] = self._solve(place, found[place])
        return found

    def _outage(
        self, place: HostSet, verdict: str, unknown: Iterable[str], stuck: Iterable[StuckGuest] = ()
    ) -> Outage:
        lost = sorted(map(_lost, stuck), key=lambda guest: guest.name)
        stacks = sorted({guest.stack for guest in lost if guest.stack})
        guests = len({e.info.id for host in place.hosts for e in self._evacuator.guests_on(host)})
        start = (place.kind, place.name, place.hosts, guests, verdict)
        return Outage(*start, tuple(lost), tuple(stacks), tuple(dict.fromkeys(unknown)))

    def _try(self, place: HostSet) -> Outage:
        tried = self._evacuator.attempt(place.hosts, explain=True)
        self._evacuator.undo()
        if tried.stuck and self._is_hopeless(place, tried):
            return self._outage(place, "no-fit", (), tried.stuck)
        if tried.stuck:
            other = OTHER_POLICY[self._view.policy]
            self._packer = self._packer or Evacuator(self._view, self._rules, other)
            again = self._packer.attempt(place.hosts)
            self._packer.undo()
            if again.stuck:
                return self._outage(place, "unknown", [UNSETTLED], tried.stuck)
            tried = again
        doubts = (*doubts_of(tried.moves), *unlisted_guests(self._view.fleet, place.hosts))
        return self._outage(place, "unknown" if doubts else "fits", doubts)

    def _is_hopeless(self, place: HostSet, tried: Evacuation) -> bool:
        """Say whether a quick argument proves that the guests of a place do not all fit."""
        fleet, evacuator = self._view.fleet, self._evacuator
        members = [member for host in place.hosts for member in fleet.layout.trees[host].members]
        guests = {e.info.id: e for host in place.hosts for e in evacuator.guests_on(host)}.values()
        needed = sum(e.guest.request(fleet).totals.get(MEMORY, 0) for e in guests if e.guest)
        if needed > self._free_memory - total_free(fleet.available, members, MEMORY):
            return True
        stuck = [each.evacuee for each in tried.stuck if each.evacuee.is_known]
        for evacuee in stuck[:_MOST_TRIED_ALONE]:
            alone = evacuator.attempt(place.hosts, only=[evacuee.info.id])
            evacuator.undo()
            if alone.stuck and not evacuator.gave_up:
                return True
        kinds = Counter(_kind(e.guest) for e in guests if e.guest and e.is_known)
        stuck_kinds = {_kind(e.guest): e.guest for e in stuck if e.guest}
        return any(self._too_many(guest, kinds[kind], place) for kind, guest in stuck_kinds.items())

    def _too_many(self, guest: Guest, number: int, place: HostSet) -> bool:
        """Say whether it is certain that the other hosts have no room for so many such guests."""
        fleet, kind = self._view.fleet, _kind(guest)
        if kind not in self._counts and len(self._counts) < _MOST_COUNTED:
            found = HostCounts(exact=False)
            with suppress(SearchCutShort):
                found = count_fitting(fleet, Guest(guest.flavor, guest.zone, shape=guest.shape))
            self._counts[kind] = found, sum(found.counts.values())
        if kind not in self._counts:
            return False
        found, total = self._counts[kind]
        here = sum(found.counts.get(host, 0) for host in place.hosts)
        return found.exact and total - here < number

    def _solve(self, place: HostSet, so_far: Outage) -> Outage:
        view, fleet = self._view, self._view.fleet.copy()
        ignored = (id for id, info in view.consumers.items() if info.kind in NOT_GUESTS)
        fleet.claim({id: {} for id in ignored if fleet.location(id)[0] in place.hosts})
        view = replace(view, fleet=fleet)
        plan, partial = empty_hosts(view, place.hosts, self._rules, self._control, any_plan=True)
        if partial is None:
            return self._outage(place, "fits" if plan.works else "unknown", plan.reasons)
        unknown = plan.reasons if plan.verdict == "unknown" else ()
        return replace(so_far, verdict=plan.verdict, unknown=unknown)


def _kind(guest: Guest) -> object:
    return guest.shape, guest.zone


def _lost(stuck: StuckGuest) -> LostGuest:
    info = stuck.evacuee.info
    reason = _NO_EVACUATION if has_virtual_tpm(info) else stuck.reason
    return LostGuest(info.id, info.label, info.stack, info.resource, stuck.source, reason)
