"""The choice of what to fetch from a cloud next, most urgent first."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from ..placement.names import SHARING_TRAIT
from .coverage import Detail, details_up_to
from .fetch_cache import CacheEntry, FetchJob, Key
from .nova_conf import options_or_error
from .nova_record import read_guests, read_nodes
from .snapshot import OVERVIEW, Snapshot
from .sources import CapacitySources

POLL_SECONDS = 5.0
# A Placement that is slow to answer is polled less often.
_PAUSE_PER_SECOND_TAKEN = 5
_LONGEST_POLL_SECONDS = 60
_DEFAULT_MAX_AGE = 60
_LARGE_LIST_MAX_AGE = 600
MAX_HEAT_STACKS = 200
_DATABASE, _NOVA_CONF = "Nova's database", "nova.conf"


def overview_job(sources: CapacitySources, last: CacheEntry | None) -> Iterator[FetchJob]:
    """Yield the job that fetches most of a fleet in two calls, unless `last` is still fresh."""

    def read() -> dict[Key, Any]:
        providers, summaries = sources.placement.providers(), sources.placement.summaries()
        # The overview omits full trees, so their usage is fetched separately. Drop that once the
        # overview has them again, or the stale figures would be used when they next fill up.
        outdated: dict[Key, Any] = {("usage", uuid): None for uuid in summaries}
        return outdated | {OVERVIEW: {"providers": providers, "summaries": summaries}}

    # The first fetch includes signing in, so it says nothing of Placement's speed.
    took = last.took if last and last.version != "first" else 0
    pause = min(_PAUSE_PER_SECOND_TAKEN * took, _LONGEST_POLL_SECONDS)
    if _is_older(last, max(pause, POLL_SECONDS)):
        yield FetchJob(OVERVIEW, "placement", read, None if last else "first")


def _is_older(entry: CacheEntry | None, seconds: float) -> bool:
    return entry is None or not 0 <= time.time() - entry.at - entry.took < seconds


class FetchScheduler:
    """Lists the fetch jobs for whatever a snapshot lacks.

    With `refresh`, cached data also expires. Without it, data is fetched only once.
    """

    def __init__(self, sources: CapacitySources, snapshot: Snapshot, *, refresh: bool) -> None:
        self._sources, self._snapshot, self._refresh = sources, snapshot, refresh

    def due(
        self, detail: Detail, selected: Collection[str] = (), visible: Collection[str] = ()
    ) -> Iterator[FetchJob]:
        """Yield the jobs that bring the whole fleet to `detail`, most urgent first.

        The trees of the providers named in `selected` are fetched in full, and those of the
        providers named in `visible` as far as their inventories.
        """
        snapshot, sources, wanted = self._snapshot, self._sources, details_up_to(detail)
        selected = self._roots(selected)
        yield from self._job(("hosts", ""), "compute", sources.hypervisors)
        yield from self._job(("host aggregates", ""), "compute", sources.aggregates)
        yield from self._nova_database("nodes", read_nodes)
        if conf := sources.access.conf:
            yield from self._job(("options", ""), _NOVA_CONF, partial(options_or_error, conf))
        if "inventories" in wanted:
            yield from self._job(("flavors", ""), "compute", sources.flavors)
            yield from self._job(("quotas", ""), "compute", sources.quota_left, 3 * POLL_SECONDS)
            yield from self._job(("images", ""), "image", sources.needs.images)
            yield from self._job(("networks", ""), "network", sources.needs.networks)
        for root in selected:
            for uuid in snapshot.trees[root]:
                yield from self._provider(uuid, details_up_to("consumers"), POLL_SECONDS)
        for root in self._roots(visible):
            for uuid in snapshot.trees[root]:
                yield from self._provider(uuid, details_up_to("inventories"), 3 * POLL_SECONDS)
        # Refresh the providers that the overview omits less often the more there are, so that it
        # takes at most about three calls a second.
        max_age = max(6 * POLL_SECONDS, len(snapshot.omitted))
        for details in dict.fromkeys([details_up_to("usage"), wanted]):
            for uuid in snapshot.providers:
                yield from self._provider(uuid, details, max_age)
        if len(snapshot.summaries) == len(snapshot.providers):
            sharers = [
                uuid for uuid, s in snapshot.summaries.items() if SHARING_TRAIT in s["traits"]
            ]
            read = partial(sources.placement.shared_aggregates, sharers)
            yield from self._job(("sharing", ""), "placement", read, version=sharers)
        if "consumers" in wanted:
            yield from self._servers(snapshot.providers, "", _LARGE_LIST_MAX_AGE)
            yield from self._job(("groups", ""), "compute", sources.groups)
            yield from self._needs()
        for root in selected:
            if "consumers" not in wanted:
                yield from self._servers(snapshot.trees[root], root, _DEFAULT_MAX_AGE)
            yield from self._cells(root)
        if "consumers" in wanted:
            yield from self._guests(None)
        elif consumers := self._consumers([u for r in selected for u in snapshot.trees[r]]):
            yield from self._guests(consumers)
        elif self._refresh and ("guests", "") in snapshot.entries:
            # What was read for another selection would grow stale, and cast doubt on its hosts.
            yield from self._guests(())
        if selected or "consumers" in wanted:
            yield from self._heat_stacks()

    def due_for_preview(self, servers: Collection[str]) -> Iterator[FetchJob]:
        """Yield the jobs that a preview needs: the fleet's usage, and what `servers` hold."""
        yield from self.due("usage")
        if servers:
            yield from self._guests(servers)
        for id in servers:
            read = partial(self._sources.placement.consumer, id)
            yield from self._job(("consumer", id), "placement", read)

    def _roots(self, names: Collection[str]) -> list[str]:
        """Return the UUIDs of the roots of the providers with these names, without repeats."""
        roots = {p["name"]: p["root_provider_uuid"] for p in self._snapshot.providers.values()}
        return list({roots[name]: None for name in names if name in roots})

    def _is_stale(self, key: Key, max_age: float) -> bool:
        entry = self._snapshot.entries.get(key)
        return entry is None or (self._refresh and _is_older(entry, max_age))

    def _job(
        self,
        key: Key,
        service: str,
        read: Callable[[], Any],
        max_age: float = _DEFAULT_MAX_AGE,
        version: object = None,
    ) -> Iterator[FetchJob]:
        """Yield a job that caches `read()` under `key`, unless that is fresh and of `version`."""

        def read_one() -> dict[Key, Any]:
            if service not in ("placement", _DATABASE, _NOVA_CONF):
                self._sources.require_service(service)
            return {key: read()}

        if self._is_stale(key, max_age) or self._snapshot.entries[key].version != version:
            yield FetchJob(key, service, read_one, version)

    def _nova_database(
        self, kind: str, read: Callable[[Collection[str]], Any], version: object = None
    ) -> Iterator[FetchJob]:
        """Yield the job that reads from Nova's databases, if there are any.

        They must keep step with Placement, so they are read as often, unless that is slow.
        """
        if urls := self._sources.access.databases:
            last = self._snapshot.entries.get((kind, ""))
            pause = min(_PAUSE_PER_SECOND_TAKEN * last.took, _LONGEST_POLL_SECONDS) if last else 0
            max_age = max(pause, POLL_SECONDS)
            yield from self._job((kind, ""), _DATABASE, partial(read, urls), max_age, version)

    def _guests(self, consumers: Collection[str] | None) -> Iterator[FetchJob]:
        """Yield the job that reads the cells, pins and devices of these consumers, or of all."""
        ids = None if consumers is None else frozenset(map(self._snapshot.server_of, consumers))
        yield from self._nova_database("guests", partial(read_guests, ids=ids), ids)

    def _provider(
        self, uuid: str, details: Collection[Detail], max_age: float
    ) -> Iterator[FetchJob]:
        """Yield the jobs for those of the `details` that one provider lacks."""
        snapshot, placement = self._snapshot, self._sources.placement
        generation = snapshot.providers[uuid]["generation"]

        def job(kind: str, read: Callable[[str], Mapping[Key, Any]]) -> FetchJob:
            return FetchJob((kind, uuid), "placement", partial(read, uuid), generation)

        if uuid in snapshot.omitted and (
            self._is_stale(("usage", uuid), max_age) or snapshot.generation_changed("usage", uuid)
        ):
            yield job("usage", self._read_usage)
        if uuid not in snapshot.summaries:
            return
        if "inventories" in details and (
            snapshot.inventories(uuid) is None or snapshot.generation_changed("inventories", uuid)
        ):
            yield job("inventories", lambda id: {("inventories", id): placement.inventories(id)})
        if "aggregates" in details:
            read = partial(placement.part, uuid, "aggregates")
            yield from self._job(("aggregates", uuid), "placement", read, float("inf"), generation)
        if "consumers" in details:
            held = snapshot.allocations(uuid)
            if held is None or (held and snapshot.generation_changed("allocations", uuid)):
                yield job("allocations", self._read_allocations)

    def _read_usage(self, uuid: str) -> dict[Key, Any]:
        """Fetch the inventories of a provider that the overview omits, and build its summary."""
        placement = self._sources.placement
        inventories = placement.inventories(uuid)
        used = placement.part(uuid, "usages") if inventories else {}
        resources = {
            name: {"capacity": inventory.capacity, "used": used.get(name, 0)}
            for name, inventory in inventories.items()
        }
        summary = {"resources": resources, "traits": placement.part(uuid, "traits")}
        return {("usage", uuid): summary, ("inventories", uuid): inventories}

    def _read_allocations(self, uuid: str) -> dict[Key, Any]:
        found = self._sources.placement.part(uuid, "allocations")
        held = {consumer: entry["resources"] for consumer, entry in found.items()}
        before = self._snapshot.value("allocations", uuid)
        # What Nova said of a server is out of date once it has been resized or has moved here.
        changed = [id for id in held if before is not None and before.get(id) != held[id]]
        outdated = {(kind, id): None for id in changed for kind in ("server", "cells")}
        return {**outdated, ("allocations", uuid): held}

    def _consumers(self, providers: Collection[str]) -> list[str]:
        held = filter(None, map(self._snapshot.allocations, providers))
        return list({id: None for by_consumer in held for id in by_consumer})

    def _servers(self, providers: Collection[str], root: str, max_age: float) -> Iterator[FetchJob]:
        """Yield the jobs that ask Nova who the consumers of these providers are.

        The first lists the servers of the host `root`, or of the cloud if `root` is empty.
        Consumers that the list lacks are then fetched one by one.
        """
        snapshot, sources, key = self._snapshot, self._sources, ("servers", root)
        consumers, hypervisors = self._consumers(providers), snapshot.hypervisors
        hosts_pending = snapshot.value("hosts") is None and "hosts" not in snapshot.failures
        if hosts_pending or (root and not consumers):
            return
        query = {"host": hypervisors[root].service_host} if root in hypervisors else {}

        def read_list() -> dict[Key, Any]:
            sources.require_service("compute")
            listed = sources.servers(**query)
            return {**{("server", id): one for id, one in listed.items()}, key: list(listed)}

        if (query or not root) and self._is_stale(key, max_age):
            yield FetchJob(key, "compute", read_list)
            if key not in snapshot.entries:
                return
        for id in consumers:
            read = partial(sources.server, id, bool(hypervisors))
            yield from self._job(("server", id), "compute", read, 2 * _LARGE_LIST_MAX_AGE)
        for id, is_confirmed in () if root else snapshot.unallocated_servers().items():
            if not is_confirmed:
                read = partial(sources.server, id, True)
                yield from self._job(("server", id), "compute", read, 0)

    def _needs(self) -> Iterator[FetchJob]:
        """Yield the jobs that fetch every server's ports, and the images that are still missing."""
        needs, max_age = self._sources.needs, _LARGE_LIST_MAX_AGE
        # A server that is new to the list has new ports, and may have a new boot volume.
        listed = self._snapshot.entries.get(("servers", ""))
        if not (listed and listed.value):
            return
        yield from self._job(("ports", ""), "network", needs.ports, max_age, listed.at)
        for image, server in self._snapshot.unlisted_images.items():
            if image:
                read = partial(needs.unlisted_image, image, server)
                yield from self._job(("image", image), "compute", read, max_age)
            else:
                key = "boot volumes", ""
                yield from self._job(key, "block-storage", needs.boot_volumes, max_age, listed.at)

    def _cells(self, root: str) -> Iterator[FetchJob]:
        """Yield the jobs that fetch the NUMA topology of each server on a host.

        Nova's database has more than this, so they are needed only without it.
        """
        if self._sources.access.databases:
            return
        for id in self._consumers(self._snapshot.trees[root]):
            if (server := self._snapshot.value("server", id)) and server.node:
                read, version = partial(self._sources.cells, id), (server.node, server.guest)
                yield from self._job(("cells", id), "compute", read, _LARGE_LIST_MAX_AGE, version)

    def _heat_stacks(self) -> Iterator[FetchJob]:
        """Yield the jobs that list Heat's stacks, and then the resources of each."""
        yield from self._job(("stacks", ""), "orchestration", self._sources.heat_stacks)
        stacks = self._snapshot.value("stacks") or {}
        for id, (name, version) in list(stacks.items())[:MAX_HEAT_STACKS]:
            read = partial(self._sources.heat_paths, id, name)
            yield from self._job(("paths", id), "orchestration", read, float("inf"), version)
