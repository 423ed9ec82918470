"""What is to be read next, most urgent first."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from .coverage import Detail, details_up_to
from .fetch_cache import CacheEntry, FetchJob, Key
from .placement_source import sharers_in
from .snapshot import OVERVIEW, Snapshot
from .sources import CapacitySources

POLL_SECONDS = 5.0
# A Placement that is slow to answer is asked less often.
_REST_FOR_EACH_SECOND = 5
_LONGEST_REST_SECONDS = 60
_SIDE_FACT_SECONDS = 60
_LARGE_LIST_SECONDS = 600
MOST_HEAT_STACKS = 200


def overview(sources: CapacitySources, last: CacheEntry | None) -> Iterator[FetchJob]:
    """The two calls that give most of a fleet."""

    def read() -> dict[Key, Any]:
        listed, summaries = sources.placement.providers(), sources.placement.summaries()
        # What was read singly of a full tree must not come back when it is full again.
        outdated: dict[Key, Any] = {("usage", uuid): None for uuid in summaries}
        return outdated | {OVERVIEW: {"listed": listed, "summaries": summaries}}

    # The first took longer because of signing in.
    took = last.took if last and last.version != "first" else 0
    if _older(last, max(min(_REST_FOR_EACH_SECOND * took, _LONGEST_REST_SECONDS), POLL_SECONDS)):
        yield FetchJob(OVERVIEW, "placement", read, None if last else "first")


def _older(fact: CacheEntry | None, seconds: float) -> bool:
    return fact is None or not 0 <= time.time() - fact.at - fact.took < seconds


class FetchScheduler:
    """Unless it `renews`, what has been read once is good however old it gets."""

    def __init__(self, sources: CapacitySources, now: Snapshot, *, renews: bool) -> None:
        self._sources, self._now, self._renews = sources, now, renews

    def due(
        self, detail: Detail, chosen: Collection[str], seen: Collection[str]
    ) -> Iterator[FetchJob]:
        """The `chosen` trees in full, the inventories of those `seen`, and `detail` of all."""
        now, wanted = self._now, details_up_to(detail)
        yield from self._about_hosts(wanted)
        for root in chosen:
            for uuid in now.trees[root]:
                yield from self._provider(uuid, details_up_to("consumers"), POLL_SECONDS)
        for root in seen:
            for uuid in now.trees[root]:
                yield from self._provider(uuid, details_up_to("inventories"), 3 * POLL_SECONDS)
        # However many trees are full, renewing them takes about three calls a second at most.
        rest = max(6 * POLL_SECONDS, sum(map(now.is_omitted, now.listed)))
        for steps in dict.fromkeys([details_up_to("usage"), wanted]):
            for uuid in now.listed:
                yield from self._provider(uuid, steps, rest)
        if len(now.summaries) == len(now.listed):
            sharers = sharers_in(now.summaries)
            read = partial(self._sources.placement.shared_through, sharers)
            yield from self._job(("sharing", ""), "placement", read, version=sharers)
        if "consumers" in wanted:
            yield from self._servers(now.listed, "", _LARGE_LIST_SECONDS)
            yield from self._job(("groups", ""), "compute", self._sources.groups)
        for root in chosen:
            if "consumers" not in wanted:
                yield from self._servers(now.trees[root], root, _SIDE_FACT_SECONDS)
            yield from self._cells(root)
        if chosen or "consumers" in wanted:
            yield from self._heat_stacks()

    def _stale(self, key: Key, seconds: float) -> bool:
        fact = self._now.known.get(key)
        return fact is None or (self._renews and _older(fact, seconds))

    def _job(
        self,
        key: Key,
        service: str,
        read: Callable[[], Any],
        seconds: float = _SIDE_FACT_SECONDS,
        version: object = None,
    ) -> Iterator[FetchJob]:
        def one() -> dict[Key, Any]:
            if service != "placement":
                self._sources.need(service)
            return {key: read()}

        if self._stale(key, seconds) or self._now.known[key].version != version:
            yield FetchJob(key, service, one, version)

    def _about_hosts(self, wanted: Collection[Detail]) -> Iterator[FetchJob]:
        sources = self._sources
        yield from self._job(("hosts", ""), "compute", sources.placement.hypervisors)
        yield from self._job(("aggregate names", ""), "compute", sources.aggregate_names)
        if "inventories" in wanted:
            yield from self._job(("flavors", ""), "compute", sources.flavors)
            yield from self._job(("quotas", ""), "compute", sources.quota_left, 3 * POLL_SECONDS)

    def _provider(self, uuid: str, steps: Collection[Detail], seconds: float) -> Iterator[FetchJob]:
        now, placement = self._now, self._sources.placement
        generation = now.listed[uuid]["generation"]

        def job(kind: str, read: Callable[[str], Mapping[Key, Any]]) -> FetchJob:
            return FetchJob((kind, uuid), "placement", partial(read, uuid), generation)

        if now.is_omitted(uuid) and (
            self._stale(("usage", uuid), seconds) or now.has_moved("usage", uuid)
        ):
            yield job("usage", self._usage)
        if uuid not in now.summaries:
            return
        if "inventories" in steps and (
            now.inventories(uuid) is None or now.has_moved("inventories", uuid)
        ):
            yield job("inventories", lambda id: {("inventories", id): placement.inventories(id)})
        if "aggregates" in steps:
            read = partial(placement.part, uuid, "aggregates")
            yield from self._job(("aggregates", uuid), "placement", read, float("inf"), generation)
        if "consumers" in steps:
            held = now.holdings(uuid)
            if held is None or (held and now.has_moved("holdings", uuid)):
                yield job("holdings", self._holdings)

    def _usage(self, uuid: str) -> dict[Key, Any]:
        summary, inventories = self._sources.placement.summary(uuid)
        return {("usage", uuid): summary, ("inventories", uuid): inventories}

    def _holdings(self, uuid: str) -> dict[Key, Any]:
        found = self._sources.placement.part(uuid, "allocations")
        held = {consumer: entry["resources"] for consumer, entry in found.items()}
        before = self._now.value("holdings", uuid)
        # One that has been resized or has moved here is no longer what Nova said it was.
        changed = [id for id in held if before is not None and before.get(id) != held[id]]
        outdated = {(kind, id): None for id in changed for kind in ("server", "cells")}
        return {**outdated, ("holdings", uuid): held}

    def _consumers(self, providers: Collection[str]) -> list[str]:
        return list({id: None for uuid in providers for id in self._now.holdings(uuid) or ()})

    def _servers(self, providers: Collection[str], root: str, seconds: float) -> Iterator[FetchJob]:
        """One list, of the host or of the cloud, and then one by one whoever it lacks."""
        now, sources, key = self._now, self._sources, ("servers", root)
        consumers = self._consumers(providers)
        if (root and not consumers) or not (
            now.value("hosts") is not None or "hosts" in now.faults
        ):
            return
        query = {"host": now.hypervisors[root].service_host} if root in now.hypervisors else {}

        def read() -> dict[Key, Any]:
            sources.need("compute")
            listed = sources.servers(**query)
            return {**{("server", id): one for id, one in listed.items()}, key: list(listed)}

        if (query or not root) and self._stale(key, seconds):
            yield FetchJob(key, "compute", read)
            if key not in now.known:
                return
        for id in consumers:
            one = partial(sources.server, id, bool(now.hypervisors))
            yield from self._job(("server", id), "compute", one, 2 * _LARGE_LIST_SECONDS)
        for id, is_confirmed in () if root else now.without_allocation().items():
            if not is_confirmed:
                yield from self._job(
                    ("server", id), "compute", partial(sources.server, id, True), 0
                )

    def _cells(self, root: str) -> Iterator[FetchJob]:
        for id in self._consumers(self._now.trees[root]):
            if (server := self._now.value("server", id)) and server.node:
                read = partial(self._sources.cells, id)
                yield from self._job(
                    ("cells", id), "compute", read, _LARGE_LIST_SECONDS, (server.node, server.guest)
                )

    def _heat_stacks(self) -> Iterator[FetchJob]:
        sources = self._sources
        yield from self._job(("stacks", ""), "orchestration", sources.heat_stacks)
        for id, (name, state) in list((self._now.value("stacks") or {}).items())[:MOST_HEAT_STACKS]:
            read = partial(sources.heat_paths, id, name)
            yield from self._job(("paths", id), "orchestration", read, float("inf"), state)
