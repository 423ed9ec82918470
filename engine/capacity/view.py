"""A fleet as it was at one moment, and the questions that can be asked of it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from ..model.errors import NotFound, Refused, did_you_mean
from ..model.fit import Verdict
from ..placement import headroom
from ..placement.candidates import explain_query, find_candidates
from ..placement.cells import HostClaim
from ..placement.consumers import GONE, AuditFinding, ConsumerInfo, audit
from ..placement.devices import VNIC_TYPES, GuestPort
from ..placement.flavors import Flavor
from ..placement.fleet import Fleet, zones
from ..placement.guest_settings import unregistered_specs
from ..placement.guests import Guest, check_guest
from ..placement.headroom import Headroom, LargestGuest, Stranded
from ..placement.provider_fit import Policy
from ..placement.providers import Allocation
from ..placement.query import Query, parse_query
from ..placement.rejections import DEFAULT_NEAREST, Explanation
from ..placement.scheduler import Scheduler
from ..placement.search import MAX_SEARCH_STEPS
from ..placement.trial import MAX_TRIAL_COUNT, Trial, try_flavor, try_query
from .coverage import UNKNOWN_CONSUMERS, Coverage, Detail, detail_needed_for
from .host_map import HostMap, HostMapBuilder
from .planned import PlannedChange, planned_by
from .report import UsageReport, inventory_records, to_csv

if TYPE_CHECKING:
    from ..model.plan import Plan

_Entry = TypeVar("_Entry")


def _named(kind: str, name: str, entries: Mapping[str, _Entry]) -> _Entry:
    if name not in entries:
        raise NotFound(f"no {kind} is named '{name}'{did_you_mean(name, entries)}")
    return entries[name]


def _max_steps(quick: bool) -> int:
    """Return the limit of a search. A `quick` one gives up within a fraction of a second."""
    return 10_000 if quick else MAX_SEARCH_STEPS


@dataclass(frozen=True, slots=True)
class ConsumerLocation:
    """A consumer, and the host and cells that it is on. `kind` is `gone` if it no longer exists."""

    consumer: str
    name: str
    kind: str
    stack: str | None
    resource: str | None
    host: str | None
    cells: tuple[int, ...]
    allocation: Allocation


@dataclass(frozen=True, slots=True)
class FitAnswer:
    """Why a flavor or a query fits or does not. `example` is the allocation that it would get.

    If the `verdict` is `unknown`, the example is not certain, and the `notes` say why.
    """

    subject: str
    explanation: Explanation
    example: Allocation | None
    notes: tuple[str, ...] = ()
    verdict: Verdict = "no-fit"
    claim: HostClaim | None = None


@dataclass(frozen=True)
class FleetView:
    """A fleet with its consumers, flavors and quotas, as read at one moment.

    It never changes, so any thread may use it. A question raises `Refused` if it needs more of a
    real cloud than `coverage` has. `revision` differs between views whose allocations or providers
    may differ.
    """

    fleet: Fleet
    source: str
    consumers: Mapping[str, ConsumerInfo] = field(default_factory=dict)
    flavors: Mapping[str, Flavor] = field(default_factory=dict)
    quota_left: Mapping[str, int] = field(default_factory=dict)
    policy: Policy = "spread"
    revision: str = ""
    read_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    warnings: tuple[str, ...] = ()
    coverage: Coverage = field(default_factory=Coverage)
    images: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Each image's properties, by its name."""
    networks: Mapping[str, GuestPort] = field(default_factory=dict)
    """An ordinary port on each network, by the network's name."""
    flavors_are_drafts: bool = False
    """Whether the flavors come from a file, so that Nova has yet to accept their extra specs."""
    service_hosts: Mapping[str, str] = field(default_factory=dict)
    """The name of each host's compute service, which is the one that a migration takes."""

    def require(self, detail: Detail) -> None:
        """Raise `Refused` unless the whole fleet has been read as far as `detail`."""
        if missing := self.coverage.missing_for(detail):
            raise Refused(f"not read yet: {missing}")

    @property
    def age(self) -> float:
        """The number of seconds since the figures were read."""
        return (datetime.now(UTC) - self.read_at).total_seconds()

    @cached_property
    def _report(self) -> UsageReport:
        return UsageReport(self.fleet)

    def report(self, planned: PlannedChange | None = None) -> UsageReport:
        """Return the usage report. `planned` is a change to show in it."""
        return (
            self._report.with_planned(planned.with_cells(self.fleet)) if planned else self._report
        )

    def zones(self) -> list[str]:
        """Return the names of the zones that have hosts."""
        return zones(self.fleet)

    def planned_by(self, plan: Plan) -> PlannedChange | None:
        """Return how a plan changes this fleet, or None if it does not or was made for another."""
        return planned_by(plan, self.fleet)

    def host_map(self, host: str, planned: PlannedChange | None = None) -> HostMap:
        """Return a host's CPUs, page pools and devices, with who holds them and what is planned."""
        if host not in self.fleet.layout.hosts:
            raise NotFound(
                f"no host is named '{host}'{did_you_mean(host, self.fleet.layout.hosts)}"
            )
        consumers = {who.consumer: self._info(who.consumer) for who in self.consumers_on(host)}
        planned = (planned or PlannedChange()).on_host(self.fleet, host)
        report = self.report(planned)
        return HostMapBuilder(self.fleet, report, host, consumers, planned).build()

    def document(self) -> dict[str, Any]:
        """Return the fleet and its allocations as the content of a fleet file."""
        self.require("consumers")
        return self.fleet.to_document()

    def export(self, form: str, sort: str | None = None, text: str = "") -> str:
        """Return the usage report as `csv` or `json` text, with a record for each inventory."""
        self.require("aggregates")
        rows = self._report.rows(sort, text)
        if form == "csv":
            return to_csv(rows)
        if form != "json":
            raise Refused(f"cannot export as '{form}'; use csv or json")
        heading = {"source": self.source, "read_at": self.read_at.isoformat(timespec="seconds")}
        return json.dumps({**heading, "inventories": list(inventory_records(rows))}) + "\n"

    def candidates(
        self, query: str, limit: int | None = None, *, quick: bool = False
    ) -> Iterator[Allocation]:
        """Return an iterator over the allocation candidates of a Placement query.

        An invalid query raises `InvalidInput` at once. One that is too hard raises `Refused` during
        the iteration, and sooner if `quick`.
        """
        parsed = self._parse_query(query)
        limit = min(filter(None, (limit, parsed.limit)), default=None)
        return find_candidates(self.fleet, replace(parsed, limit=limit), _max_steps(quick))

    def explain(
        self,
        subject: str,
        zone: str | None = None,
        nearest: int = DEFAULT_NEAREST,
        *,
        quick: bool = False,
        image: str | None = None,
        ports: Sequence[str] = (),
    ) -> FitAnswer:
        """Say on how many hosts a flavor or a query fits, and why it does not on the others.

        Here and below, `image` is an image's name, and each of `ports` is `NETWORK[:VNIC_TYPE]`.
        """
        if query := self._as_query(subject, zone, bool(image or ports)):
            explanation = explain_query(self.fleet, query, nearest, _max_steps(quick))
            found = next(find_candidates(self.fleet, query, _max_steps(quick)), None)
            return FitAnswer(subject, explanation, found, (), explanation.verdict)
        (guest,) = self.guests([subject], zone, image, ports)
        scheduler = Scheduler(self.fleet, self.policy)
        explanation = scheduler.explain(guest, nearest)
        placed = scheduler.find(guest)
        notes = list(placed.unknown if placed else ()) + [
            f"the quota of {name} has {max(left, 0)} left, and this needs {cost}"
            for name, cost in guest.flavor.quota_costs.items()
            if (left := self.quota_left.get(name, cost)) < cost
        ]
        example, claim = (placed.by_cell(self.fleet), placed.claim) if placed else (None, None)
        return FitAnswer(subject, explanation, example, tuple(notes), explanation.verdict, claim)

    def trial(
        self,
        subject: str,
        wanted: int,
        zone: str | None = None,
        *,
        quick: bool = False,
        image: str | None = None,
        ports: Sequence[str] = (),
    ) -> Trial:
        """Work out whether `wanted` more of a flavor, or of a query, fit together."""
        if not 1 <= wanted <= MAX_TRIAL_COUNT:
            raise Refused(f"a count must be from 1 to {MAX_TRIAL_COUNT:,}")
        if query := self._as_query(subject, zone, bool(image or ports)):
            return try_query(self.fleet, query, wanted, _max_steps(quick))
        (guest,) = self.guests([subject], zone, image, ports, refuse=False)
        return try_flavor(self.fleet, guest, wanted, self.quota_left, self.policy)

    def headroom(
        self,
        flavors: Sequence[str] = (),
        zone: str | None = None,
        *,
        image: str | None = None,
        ports: Sequence[str] = (),
    ) -> list[Headroom]:
        """Count how many more servers of each of these flavors fit, or of every flavor."""
        return [
            headroom.count_headroom(self.fleet, guest, self.quota_left, self.policy)
            for guest in self.guests(flavors, zone, image, ports)
        ]

    def largest_guests(self, zone: str | None = None) -> list[LargestGuest]:
        """Find the largest guests that still fit in one cell and on one host."""
        self.require("inventories")
        return headroom.largest_guests(self.fleet, self._checked_zone(zone))

    def stranded(
        self,
        flavors: Sequence[str] = (),
        zone: str | None = None,
        *,
        image: str | None = None,
        ports: Sequence[str] = (),
    ) -> list[Stranded]:
        """List the free CPUs and memory that none of these flavors, or of all flavors, can use."""
        guests = self.guests(flavors, zone, image, ports)
        valid = [guest for guest in guests if not check_guest(guest, self.fleet.config)]
        return headroom.find_stranded(self.fleet, valid, self._checked_zone(zone))

    def fragmented_flavors(self, zone: str | None = None) -> list[str]:
        """Return the flavors of which fewer servers fit than the free totals suggest."""
        return [row.flavor for row in self.headroom((), zone) if row.at_most < row.by_totals]

    def audit(self) -> list[AuditFinding]:
        """Find inconsistent allocations, such as those whose consumer is gone."""
        self.require("consumers")
        if error := self.coverage.servers_error:
            raise Refused(f"an audit needs to know which servers exist: {error}")
        return audit(self.fleet, self.consumers)

    def consumers_on(self, provider: str | None = None) -> list[ConsumerLocation]:
        """Return the consumers on a provider and its descendants, or in the whole fleet.

        For one provider of a real cloud, only those that have been read so far are returned.
        """
        if provider is None:
            self.require("consumers")
            return [self._location(consumer) for consumer in self.fleet.allocations]
        below = self.fleet.layout.subtree(self.fleet.provider(provider))
        consumers = {
            name for member in below for name in self._consumers_by_provider.get(member.name, ())
        }
        if self.coverage.unread.get("consumers"):
            consumers.discard(UNKNOWN_CONSUMERS)
        return sorted(map(self._location, consumers), key=lambda o: (o.stack or "", o.name))

    def held_by(self, consumer: str) -> Mapping[str, Mapping[str, int]]:
        """Return a consumer's allocation, and what it holds in cells that have no inventories."""
        allocation, claim = self.fleet.allocations[consumer], self.fleet.claims.get(consumer)
        if claim is None:
            return allocation
        return PlannedChange(allocation, {consumer: claim}).with_cells(self.fleet)

    def locate(self, name: str) -> list[ConsumerLocation]:
        """Return the hosts and cells of the consumers that `name` matches, or raise `NotFound`.

        `name` is a consumer's id or name, or `STACK` or `STACK/PATH` for all the consumers in it.
        """
        self.require("consumers")
        if name in self.fleet.allocations:
            return [self._location(name)]
        known = [info for id, info in self.consumers.items() if id in self.fleet.allocations]
        found = [c for c in known if c.name == name or f"{c.label}/".startswith(f"{name}/")]
        if not found:
            hint = did_you_mean(name, (info.label for info in known))
            raise NotFound(f"nothing named '{name}' holds an allocation{hint}")
        return [self._location(info.id) for info in found]

    @cached_property
    def _consumers_by_provider(self) -> Mapping[str, list[str]]:
        consumers = defaultdict(list)
        for consumer, allocation in self.fleet.allocations.items():
            for provider in allocation:
                consumers[provider].append(consumer)
        return consumers

    def _info(self, id: str) -> ConsumerInfo:
        return self.consumers.get(id) or ConsumerInfo(id, id, GONE)

    def _location(self, id: str) -> ConsumerLocation:
        who, held = self._info(id), self.fleet.allocations[id]
        host, cells = self.fleet.location(id)
        return ConsumerLocation(id, who.name, who.kind, who.stack, who.resource, host, cells, held)

    def _as_query(self, subject: str, zone: str | None, for_guest: bool) -> Query | None:
        """Parse `subject` as a query, or return None if it is a flavor's name."""
        if subject in self.flavors or "=" not in subject:
            return None
        if for_guest:
            raise Refused("an image and ports go with a flavor, not with a query")
        if zone is not None:
            raise Refused(f"a query takes its zone as member_of=zone:{zone}")
        return self._parse_query(subject)

    def _parse_query(self, query: str) -> Query:
        self.require(detail_needed_for(query))
        return parse_query(query, self.fleet)

    def guests(
        self,
        flavors: Sequence[str],
        zone: str | None,
        image: str | None,
        ports: Sequence[str],
        refuse: bool = True,
    ) -> list[Guest]:
        """Return a guest of each of these flavors, or of every flavor.

        With `refuse`, a flavor that is asked for by name raises `Refused` if Nova would refuse it.
        """
        self.require("inventories")
        chosen = [_named("flavor", name, self.flavors) for name in flavors or self.flavors]
        properties = {} if image is None else _named("image", image, self.images)
        plugged, zone = tuple(map(self._port, ports)), self._checked_zone(zone)
        guests = [Guest(flavor, zone, image=properties, ports=plugged) for flavor in chosen]
        for name, guest in zip(flavors if refuse else (), guests, strict=False):
            wrong = check_guest(guest, self.fleet.config)
            if not wrong and self.flavors_are_drafts:
                wrong = unregistered_specs(guest.flavor)
            if wrong:
                paired = f" with the image {image}" * bool(properties)
                raise Refused(f"Nova refuses the flavor {name}{paired}: {'; '.join(wrong)}")
        return guests

    def _port(self, text: str) -> GuestPort:
        network, _, kind = text.rpartition(":")
        if text in self.networks or not network:
            network, kind = text, "normal"
        if kind not in VNIC_TYPES:
            raise Refused(f"no type of port is named '{kind}'{did_you_mean(kind, VNIC_TYPES)}")
        return replace(_named("network", network, self.networks), vnic_type=kind)

    def _checked_zone(self, zone: str | None) -> str | None:
        if zone is not None and zone not in (known := zones(self.fleet)):
            raise NotFound(f"no host is in zone '{zone}'{did_you_mean(zone, known)}")
        return zone
