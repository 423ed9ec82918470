"""Reading a real cloud's capacity: once for a preview or a command, or continually for a screen.

All three fill a `FetchCache` with the jobs of `FetchScheduler`, and turn it into a fleet with
`FleetBuilder`. Reading every provider would take thousands of calls on a large cloud, so they
begin with an overview that takes two, and fetch details only as far as they are needed.
"""

from __future__ import annotations

import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from ..clouds.openstack.connection import CloudConnection
from ..clouds.openstack.errors import ApiError
from ..model.errors import CloudError, Refused
from ..placement import Allocation, Fleet
from ..settings import NovaAccess
from .coverage import Detail, detail_needed_for
from .fetch_cache import FetchCache, FetchFailure, FetchJob
from .fetch_scheduler import FetchScheduler, overview_job
from .fleet_builder import AddOwners, FleetBuilder, describe_placement_error
from .snapshot import OVERVIEW, Snapshot
from .sources import CapacitySources, GetCloud

if TYPE_CHECKING:
    from .view import FitAnswer, FleetView

_THREADS, _THREADS_WHEN_WATCHING = 8, 4
# The most providers or servers that are fetched one by one without being asked for by name.
_MAX_FETCHED_SINGLY = 200
# When a screen stops polling, no more than this many jobs of each kind are left to run.
_MAX_QUEUED = 200
_FIRST_WAIT_SECONDS = 3
_SLOW_SECONDS = 10
# After this long without a poll, a short wait for new figures is better than showing old ones.
_LONG_AWAY_SECONDS = 90
_EVICT_SECONDS = 3600
# Placement knows aggregates only by UUID.
_ONLY_UUIDS = re.compile(r"!?(in:)?([0-9a-f-]{32,36}(,|$))*", re.IGNORECASE)


class CapacityReader:
    """Reads a real cloud's capacity once, in only as much detail as is asked for. It blocks."""

    def __init__(
        self, connection: CloudConnection, cloud: GetCloud, nova: NovaAccess, add_owners: AddOwners
    ) -> None:
        self.sources = CapacitySources(connection, cloud, nova, patient=True)
        self._add_owners = add_owners
        self._cache = FetchCache(_THREADS, connection.closed)
        self._failures: dict[str, FetchFailure] = {}

    def fleet_for_preview(self, servers: Collection[str]) -> Fleet:
        """Return the fleet's usage, or raise `CloudError` if any part of it cannot be read."""
        if (omitted := len(self._snapshot().omitted)) > _MAX_FETCHED_SINGLY:
            raise CloudError(f"{omitted} providers would have to be read one by one")
        wanted = list(servers)[:_MAX_FETCHED_SINGLY]
        snapshot = self._fetch_all(lambda scheduler: scheduler.due_for_preview(wanted))
        # Without Nova's zones and disabled hosts, a preview could promise room that is not there.
        for kind in self._failures.keys() - {"host aggregates"}:
            raise self._failures[kind].error
        return FleetBuilder(snapshot, self.sources).fleet()

    def view(self, detail: Detail, focus: str | None = None) -> FleetView:
        """Read the fleet as far as `detail`, or raise `Refused` if Placement does not answer.

        The trees that match the filter `focus` are read in full, unless there are too many.
        """
        if focus and detail != "consumers" and detail_needed_for(focus) == "aggregates":
            detail = "aggregates"
        view = self._read(detail, ())
        rows = [] if focus is None else view.report().rows(None, focus)
        # A cell from Nova's database is not a provider of Placement, so it takes no call.
        calls = sum(view.fleet.providers[row.name].cell is None for row in rows)
        if rows and calls <= _MAX_FETCHED_SINGLY:
            return self._read(detail, [row.root for row in rows])
        return view

    def _read(self, detail: Detail, hosts: Collection[str]) -> FleetView:
        with _as_refusal():
            snapshot = self._fetch_all(lambda scheduler: scheduler.due(detail, hosts))
        return FleetBuilder(snapshot, self.sources).view(self._add_owners)

    def _snapshot(self) -> Snapshot:
        """Return what has been fetched so far, after fetching the overview if it is missing."""
        if not self._cache.revision:
            self._run(overview_job(self.sources, None))
        return Snapshot(self._cache.contents()[0], self._failures)

    def _fetch_all(self, choose: Callable[[FetchScheduler], Iterable[FetchJob]]) -> Snapshot:
        """Run the jobs that `choose` lists, round after round, until it lists no more."""
        while True:
            snapshot = self._snapshot()
            due = choose(FetchScheduler(self.sources, snapshot, refresh=False))
            if not (jobs := [job for job in due if job.key[0] not in self._failures]):
                return snapshot
            self._run(jobs)

    def _run(self, jobs: Iterable[FetchJob]) -> None:
        """Run jobs to their end. Raise a failure of Placement, and record those of the others."""
        self._cache.start(jobs, self._cache.contents()[0])
        self._cache.wait()
        self._failures |= self._cache.contents()[1]
        for failure in self._failures.values():
            if failure.service == "placement":
                raise failure.error
        if self.sources.connection.closed.is_set():
            raise CloudError("stopped while reading the cloud's capacity")

    def candidates(self, query: str, limit: int | None) -> Iterator[Allocation]:
        """Return the allocation candidates of a query.

        Placement answers a simple query itself. Any other is worked out here from the inventories.
        """
        with _as_refusal():
            if (found := self._ask_placement(query, limit)) is not None:
                return iter(found)
        return self.view(detail_needed_for(query)).candidates(query, limit)

    def explain(self, query: str) -> FitAnswer:
        """Say why a query does or does not fit, after reading as much as that needs."""
        return self.view(detail_needed_for(query)).explain(query)

    def _ask_placement(self, text: str, limit: int | None) -> list[Allocation] | None:
        """Return Placement's own candidates, or None if the query should not be left to it.

        Several groups can keep Placement busy for minutes, and it sums some of them wrongly.
        """
        pairs = parse_qsl(text.strip().removeprefix("?"), keep_blank_values=True)
        query = dict(pairs)
        aggregates = query.get("member_of", "")
        simple = query.keys() <= {"resources", "required", "root_required", "member_of"}
        if not simple or len(query) < len(pairs) or not _ONLY_UUIDS.fullmatch(aggregates):
            return None
        placement = self.sources.placement
        try:
            found = placement.candidates(query | ({"limit": str(limit)} if limit else {}))
        except ApiError as error:
            if error.status == 400:
                return None  # Our own message is the clearer one, or this Placement is too old.
            raise
        providers = placement.providers()
        return [
            {providers[uuid]["name"]: amounts for uuid, amounts in candidate.items()}
            for candidate in found
            if candidate.keys() <= providers.keys()
        ]


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except CloudError as error:
        raise Refused(describe_placement_error(error)) from None


class CapacityWatcher:
    """Keeps a real cloud's capacity fresh in the background, for as long as `poll` is called."""

    def __init__(
        self, connection: CloudConnection, cloud: GetCloud, nova: NovaAccess, add_owners: AddOwners
    ) -> None:
        self._sources = CapacitySources(connection, cloud, nova, patient=False)
        self._add_owners = add_owners
        self._cache = FetchCache(_THREADS_WHEN_WATCHING, connection.closed)
        self._lock = threading.Lock()
        self._last: FleetView | None = None

    @property
    def revision(self) -> str:
        """A value that changes whenever `poll` would return a different view."""
        return f"{self._cache.revision} {self._delay_message()}"

    def _delay_message(self) -> str:
        waited = self._cache.seconds_running(OVERVIEW)
        return f"Placement has not answered for {waited:.0f}s" if waited >= _SLOW_SECONDS else ""

    def poll(
        self, detail: Detail, selected: Collection[str], visible: Collection[str]
    ) -> FleetView:
        """Start the fetches that are due, and return a view of what has been fetched so far.

        The arguments are those of `FetchScheduler.due`. Until Placement has first answered, this
        waits for a few seconds and then raises `Refused`.
        """
        with self._lock:
            cache = self._cache
            entries, failures = cache.contents()
            if OVERVIEW not in entries:
                return self._first_view()
            snapshot, failing = Snapshot(entries, failures), OVERVIEW[0] in failures
            overview = snapshot.overview
            scheduler = FetchScheduler(self._sources, snapshot, refresh=True)
            due = scheduler.due(detail, selected, visible)
            if failing or self._delay_message():
                # A Placement that is in trouble is asked for nothing but the overview.
                due = (job for job in due if job.service != "placement")
            was_away = time.time() - overview.at > _LONG_AWAY_SECONDS
            should_wait = was_away and not failing and cache.seconds_running(OVERVIEW) <= 0
            cache.start(_limit_by_kind(chain(overview_job(self._sources, overview), due)), entries)
            if should_wait:
                cache.wait(_FIRST_WAIT_SECONDS)
            cache.evict(overview.at - _EVICT_SECONDS)
            return self._view()

    def _first_view(self) -> FleetView:
        self._cache.start(overview_job(self._sources, None), {})
        self._cache.wait(_FIRST_WAIT_SECONDS)
        entries, failures = self._cache.contents()
        if OVERVIEW in entries:
            return self._view()
        if failures:
            raise Refused(describe_placement_error(failures[OVERVIEW[0]].error))
        raise Refused(self._delay_message() or "Placement has not answered yet")

    def _view(self) -> FleetView:
        revision, delay = self.revision, self._delay_message()
        if self._last is None or self._last.revision != revision:
            builder = FleetBuilder(Snapshot(*self._cache.contents()), self._sources)
            self._last = builder.view(self._add_owners, revision, delay)
        return self._last


def _limit_by_kind(jobs: Iterator[FetchJob]) -> Iterator[FetchJob]:
    """Yield the first few jobs of each kind, so that one that keeps failing crowds out no other."""
    taken: Counter[str] = Counter()
    for job in jobs:
        taken[job.key[0]] += 1
        if taken[job.key[0]] <= _MAX_QUEUED:
            yield job
