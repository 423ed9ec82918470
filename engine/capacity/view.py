"""A fleet as it was at one moment, and every question that can be asked of it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from ..model.errors import NotFound, Refused, did_you_mean
from ..placement.candidates import explain_query, find_candidates
from ..placement.consumers import GONE, AuditFinding, ConsumerInfo, audit
from ..placement.drain import DrainResult, plan_drain
from ..placement.fitting import Guest, HostFit, Policy
from ..placement.flavors import Flavor, has_unchecked_huge_pages, unmodelled_specs
from ..placement.fleet import Fleet, host_and_cells, zones
from ..placement.headroom import (
    Headroom,
    LargestGuest,
    Stranded,
    count_headroom,
    find_stranded,
    largest_guests,
)
from ..placement.providers import Allocation
from ..placement.query import Query, parse_query
from ..placement.rejections import DEFAULT_NEAREST, Explanation
from ..placement.scheduler import Scheduler
from ..placement.search import MAX_SEARCH_STEPS
from ..placement.trial import MAX_TRIAL_COUNT, Trial, try_flavor, try_query
from .coverage import UNKNOWN_CONSUMERS, Coverage, Detail, detail_needed_for
from .report import UsageReport, inventory_records, to_csv

# While someone types, a hard query should give up within a fraction of a second.
_QUICK_SEARCH_STEPS = 10_000


@dataclass(frozen=True, slots=True)
class ConsumerLocation:
    """A consumer and where it is. `kind` is `gone` if only its allocation is left."""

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
    """Why a flavor or a query fits or does not. `example` is where it would go."""

    subject: str
    explanation: Explanation
    example: Allocation | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class FleetView:
    """It never changes, so any thread may use it. `revision` differs once the books do."""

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

    def _require(self, detail: Detail) -> None:
        """An answer from part of a fleet would be a wrong one."""
        if lacking := self.coverage.missing_for(detail):
            raise Refused(f"not read yet: {lacking}")

    @property
    def age(self) -> float:
        """Seconds since the figures were read."""
        return (datetime.now(UTC) - self.read_at).total_seconds()

    @property
    def zones(self) -> list[str]:
        return zones(self.fleet)

    @cached_property
    def _report(self) -> UsageReport:
        return UsageReport(self.fleet)

    def report(self, planned: Mapping[str, Mapping[str, int]] | None = None) -> UsageReport:
        """Rows, totals and the heat map. `planned` is a plan's change by provider and class."""
        return self._report.with_planned(planned) if planned else self._report

    def document(self) -> dict[str, Any]:
        """A fleet file, allocations included."""
        self._require("consumers")
        return self.fleet.to_document()

    def export(self, form: str, sort: str | None = None, text: str = "") -> str:
        """The report as `csv` or `json`, with a record for each inventory."""
        self._require("aggregates")
        rows = self._report.rows(sort, text)
        if form == "csv":
            return to_csv(rows)
        if form != "json":
            raise Refused(f"cannot export as '{form}'; use csv or json")
        heading = {"source": self.source, "read_at": self.read_at.isoformat(timespec="seconds")}
        return json.dumps({**heading, "inventories": list(inventory_records(rows))}) + "\n"

    def candidates(
        self, query: str, limit: int | None = None, *, hurried: bool = False
    ) -> Iterator[Allocation]:
        """A bad query raises `InvalidInput` at once; one that is too hard, `Refused` on the way."""
        parsed = self._parse_query(query)
        limit = min(filter(None, (limit, parsed.limit)), default=None)
        patience = _QUICK_SEARCH_STEPS if hurried else MAX_SEARCH_STEPS
        return find_candidates(self.fleet, replace(parsed, limit=limit), patience)

    def explain(
        self,
        subject: str,
        zone: str | None = None,
        nearest: int = DEFAULT_NEAREST,
        *,
        hurried: bool = False,
    ) -> FitAnswer:
        """`subject` is a flavor's name, or a query."""
        if query := self._as_query(subject, zone):
            patience = _QUICK_SEARCH_STEPS if hurried else MAX_SEARCH_STEPS
            explanation = explain_query(self.fleet, query, nearest, patience)
            found = next(find_candidates(self.fleet, query, patience), None)
            return FitAnswer(subject, explanation, found)
        (flavor,) = self._flavors([subject])
        guest = Guest(flavor, self._checked_zone(zone))
        scheduler = Scheduler(self.fleet, self.policy)
        explanation = scheduler.explain(guest, nearest)
        placed = scheduler.place(guest) if explanation.fitting else None
        notes = [f"{key} is not taken into account" for key in unmodelled_specs(flavor)]
        if has_unchecked_huge_pages(flavor, self.fleet.layout.page_sizes):
            notes.append("its memory was checked, but not whether enough of it is in huge pages")
        notes += [
            f"the quota of {name} has {max(left, 0)} left, and this needs {cost}"
            for name, cost in flavor.quota_costs.items()
            if (left := self.quota_left.get(name, cost)) < cost
        ]
        if not isinstance(placed, HostFit):
            return FitAnswer(subject, explanation, None, tuple(notes))
        if placed.cells_unknown:
            notes.append(f"cells unknown on {placed.host}: only its totals were checked")
        return FitAnswer(subject, explanation, placed.allocation, tuple(notes))

    def trial(
        self, subject: str, wanted: int, zone: str | None = None, *, hurried: bool = False
    ) -> Trial:
        """Whether so many more of a flavor, or of a query, fit together."""
        if not 1 <= wanted <= MAX_TRIAL_COUNT:
            raise Refused(f"a count must be from 1 to {MAX_TRIAL_COUNT:,}")
        if query := self._as_query(subject, zone):
            return try_query(
                self.fleet, query, wanted, _QUICK_SEARCH_STEPS if hurried else MAX_SEARCH_STEPS
            )
        guest = Guest(self._flavors([subject])[0], self._checked_zone(zone))
        return try_flavor(self.fleet, guest, wanted, self.quota_left, self.policy)

    def headroom(self, flavors: Sequence[str] = (), zone: str | None = None) -> list[Headroom]:
        return [
            count_headroom(self.fleet, flavor, self.quota_left, self._checked_zone(zone))
            for flavor in self._flavors(flavors)
        ]

    def largest_guests(self, zone: str | None = None) -> list[LargestGuest]:
        self._require("inventories")
        return largest_guests(self.fleet, self._checked_zone(zone))

    def stranded(self, flavors: Sequence[str] = (), zone: str | None = None) -> list[Stranded]:
        return find_stranded(self.fleet, self._flavors(flavors), self._checked_zone(zone))

    def fragmented_flavors(self, zone: str | None = None) -> list[str]:
        """The flavors of which fewer fit than the free totals promise."""
        return [row.flavor for row in self.headroom((), zone) if row.fits < row.by_totals]

    def drain(self, hosts: Collection[str]) -> DrainResult:
        self._require("consumers")
        return plan_drain(self.fleet, hosts, self.consumers, self.policy)

    def audit(self) -> list[AuditFinding]:
        self._require("consumers")
        if self.coverage.servers_error:
            raise Refused(
                f"an audit needs to know which servers exist: {self.coverage.servers_error}"
            )
        return audit(self.fleet, self.consumers)

    def consumers_on(self, provider: str | None = None) -> list[ConsumerLocation]:
        """Who is on a provider or below it, as far as `coverage` has them, or anywhere."""
        if provider is None:
            self._require("consumers")
            return [self._location(consumer) for consumer in self.fleet.allocations]
        below = self.fleet.layout.subtree(self.fleet.provider(provider))
        consumers = {
            name for member in below for name in self._consumers_by_provider.get(member.name, ())
        }
        if self.coverage.unread.get("consumers"):
            consumers.discard(UNKNOWN_CONSUMERS)
        return sorted(map(self._location, consumers), key=lambda o: (o.stack or "", o.name))

    def locate(self, name: str) -> list[ConsumerLocation]:
        """Where a consumer is, by its id or name, or all of `STACK` or `STACK/PATH`."""
        self._require("consumers")
        if name in self.fleet.allocations:
            return [self._location(name)]
        holders = [
            holder for holder in self.consumers.values() if holder.id in self.fleet.allocations
        ]
        found = [h for h in holders if h.name == name or f"{h.label}/".startswith(f"{name}/")]
        if not found:
            hint = did_you_mean(name, (holder.label for holder in holders))
            raise NotFound(f"nothing named '{name}' holds an allocation{hint}")
        return [self._location(holder.id) for holder in found]

    @cached_property
    def _consumers_by_provider(self) -> Mapping[str, list[str]]:
        consumers = defaultdict(list)
        for consumer, allocation in self.fleet.allocations.items():
            for provider in allocation:
                consumers[provider].append(consumer)
        return consumers

    def _location(self, consumer: str) -> ConsumerLocation:
        holder = self.consumers.get(consumer) or ConsumerInfo(consumer, consumer, GONE)
        allocation = self.fleet.allocations[consumer]
        host, cells = host_and_cells(self.fleet, allocation)
        return ConsumerLocation(
            consumer,
            holder.name,
            holder.kind,
            holder.stack,
            holder.resource,
            host,
            cells,
            allocation,
        )

    def _as_query(self, subject: str, zone: str | None) -> Query | None:
        if subject in self.flavors or "=" not in subject:
            return None
        if zone is not None:
            raise Refused(f"a query takes its zone as member_of=zone:{zone}")
        return self._parse_query(subject)

    def _parse_query(self, query: str) -> Query:
        self._require(detail_needed_for(query))
        return parse_query(query, self.fleet)

    def _flavors(self, names: Sequence[str]) -> list[Flavor]:
        self._require("inventories")
        for name in names:
            if name not in self.flavors:
                raise NotFound(f"no flavor is named '{name}'{did_you_mean(name, self.flavors)}")
        return [self.flavors[name] for name in names or self.flavors]

    def _checked_zone(self, zone: str | None) -> str | None:
        if zone is not None and zone not in self.zones:
            raise NotFound(f"no host is in zone '{zone}'{did_you_mean(zone, self.zones)}")
        return zone
