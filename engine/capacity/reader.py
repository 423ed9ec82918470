"""Reading a cloud's capacity once and exactly, or watching it."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from urllib.parse import parse_qsl
from uuid import UUID

from ..clouds.openstack.connection import CloudConnection
from ..clouds.openstack.errors import ApiError
from ..model.errors import CloudError, Refused
from ..placement import Allocation
from .coverage import Detail, detail_needed_for
from .fetch_cache import FetchCache, FetchFailure, FetchJob
from .fetch_scheduler import FetchScheduler, overview
from .fleet_builder import FleetBuilder, KnownOwners, describe_placement_error
from .snapshot import OVERVIEW, Snapshot
from .sources import CapacitySources
from .view import FleetView

_AT_ONCE, _AT_ONCE_WHEN_WATCHING = 8, 4
MOST_IN_FOCUS = 200
# Whoever stops watching leaves no more than this to be read.
_MOST_QUEUED = 200
_FIRST_WAIT_SECONDS = 3
_SLOW_SECONDS = 10
# After this, a moment's wait for new figures is better than showing the old ones.
_LONG_AWAY_SECONDS = 90
_UNUSED_SECONDS = 3600


def _source(connection: CloudConnection) -> str:
    return f"Placement of {connection.name}"


def _roots(now: Snapshot, names: Collection[str]) -> list[str]:
    roots = {entry["name"]: entry["root_provider_uuid"] for entry in now.listed.values()}
    return list({roots[name]: None for name in names if name in roots})


class CapacityReader:
    """One reading, which goes only as deep as it is asked to. It blocks."""

    def __init__(self, connection: CloudConnection, ours: Callable[[], KnownOwners]) -> None:
        self.sources, self._ours = CapacitySources(connection, patient=True), ours
        self._facts = FetchCache(_AT_ONCE, connection.closed)
        self._faults: dict[str, FetchFailure] = {}

    def view(self, detail: Detail, focus: str | None = None) -> FleetView:
        if focus and detail != "consumers" and detail_needed_for(focus) == "aggregates":
            detail = "aggregates"
        view = self._load(detail, ())
        rows = [] if focus is None else view.report().rows(None, focus)
        if 0 < len(rows) <= MOST_IN_FOCUS:
            return self._load(detail, [row.root for row in rows])
        return view

    def _load(self, detail: Detail, hosts: Collection[str]) -> FleetView:
        if not self._facts.revision:
            self._run(overview(self.sources, None))
        while True:
            now = Snapshot(self._facts.snapshot()[0], self._faults)
            due = FetchScheduler(self.sources, now, renews=False).due(
                detail, _roots(now, hosts), ()
            )
            if not (jobs := [job for job in due if job.key[0] not in self._faults]):
                break
            self._run(iter(jobs))
        return FleetBuilder(now, self._ours()).view(_source(self.sources.connection), "")

    def _run(self, jobs: Iterator[FetchJob]) -> None:
        self._facts.start(jobs, self._facts.snapshot()[0])
        self._facts.wait()
        self._faults |= self._facts.snapshot()[1]
        for fault in self._faults.values():
            if fault.service == "placement":
                raise Refused(describe_placement_error(fault.error))
        if self.sources.connection.closed.is_set():
            raise Refused("stopped while reading the cloud's capacity")

    def candidates(self, query: str, limit: int | None) -> Iterator[Allocation]:
        """Placement's own answer where it can be relied on, and else ours, from what it holds."""
        pairs = parse_qsl(query.strip().removeprefix("?"), keep_blank_values=True)
        if (found := self._ask_placement(pairs, limit)) is not None:
            return iter(found)
        return self.view(detail_needed_for(query)).candidates(query, limit)

    def _ask_placement(
        self, pairs: list[tuple[str, str]], limit: int | None
    ) -> list[Allocation] | None:
        """Several groups can keep Placement busy for minutes, and it sums some of them wrongly."""
        query = dict(pairs)
        plain = query.keys() <= {"resources", "required", "root_required", "member_of"}
        if not plain or len(query) < len(pairs) or not _only_uuids(query.get("member_of")):
            return None
        placement = self.sources.placement
        try:
            found = placement.candidates(query | ({"limit": str(limit)} if limit else {}))
            listed = placement.providers()
        except CloudError as error:
            if isinstance(error, ApiError) and error.status == 400:
                return None  # Our own reason is the clearer one, or this Placement is too old.
            raise Refused(describe_placement_error(error)) from None
        return [
            {listed[uuid]["name"]: amounts for uuid, amounts in candidate.items()}
            for candidate in found
            if candidate.keys() <= listed.keys()
        ]


def _only_uuids(member_of: str | None) -> bool:
    try:
        for name in member_of.lstrip("!").removeprefix("in:").split(",") if member_of else ():
            UUID(name)
    except ValueError:
        return False
    return True


class CapacityWatcher:
    """It reads in the background, and only for as long as someone keeps glancing."""

    def __init__(self, connection: CloudConnection, ours: Callable[[], KnownOwners]) -> None:
        self._sources, self._ours = CapacitySources(connection, patient=False), ours
        self._facts = FetchCache(_AT_ONCE_WHEN_WATCHING, connection.closed)
        self._lock = threading.Lock()
        self._last: FleetView | None = None

    @property
    def revision(self) -> str:
        return f"{self._facts.revision} {self._delay()}"

    def _delay(self) -> str:
        waited = self._facts.waited_for(OVERVIEW)
        return f"Placement has not answered for {waited:.0f}s" if waited >= _SLOW_SECONDS else ""

    def glance(self, detail: Detail, chosen: Collection[str], seen: Collection[str]) -> FleetView:
        with self._lock:
            facts = self._facts
            known, faults, _ = facts.snapshot()
            if OVERVIEW not in known:
                return self._first()
            now = Snapshot(known, faults)
            errands = FetchScheduler(self._sources, now, renews=True)
            due = errands.due(detail, _roots(now, chosen), _roots(now, seen))
            if OVERVIEW[0] in faults or self._delay():
                # A Placement that is in trouble gets no more than one question at a time.
                due = (job for job in due if job.service != "placement")
            was_away = time.time() - now.overview.at > _LONG_AWAY_SECONDS
            was_away = was_away and OVERVIEW[0] not in faults and facts.waited_for(OVERVIEW) <= 0
            facts.start(_first_few(chain(overview(self._sources, now.overview), due)), known)
            if was_away:
                facts.wait(_FIRST_WAIT_SECONDS)
            facts.forget(lambda _, fact: now.overview.at - fact.at > _UNUSED_SECONDS)
            return self._view()

    def _first(self) -> FleetView:
        self._facts.start(overview(self._sources, None), {})
        self._facts.wait(_FIRST_WAIT_SECONDS)
        known, faults, _ = self._facts.snapshot()
        if OVERVIEW in known:
            return self._view()
        if faults:
            raise Refused(describe_placement_error(faults[OVERVIEW[0]].error))
        raise Refused(self._delay() or "Placement has not answered yet")

    def _view(self) -> FleetView:
        revision = self.revision
        if self._last is None or self._last.revision != revision:
            assembly = FleetBuilder(Snapshot(*self._facts.snapshot()[:2]), self._ours())
            self._last = assembly.view(_source(self._sources.connection), revision, self._delay())
        return self._last


def _first_few(jobs: Iterator[FetchJob]) -> Iterator[FetchJob]:
    """Of each kind, so that one that keeps failing crowds out no other."""
    taken: Counter[str] = Counter()
    for job in jobs:
        taken[job.key[0]] += 1
        if taken[job.key[0]] <= _MOST_QUEUED:
            yield job
