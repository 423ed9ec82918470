"""What Nova's database and nova.conf add to a real cloud's hosts, or why they add nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from ..model.errors import InvalidInput
from ..placement import HostFacts, Provider, SchedulerConfig
from ..settings import NovaAccess
from .coverage import Detail
from .nova_conf import scheduler_config
from .nova_hosts import (
    OUT_OF_STEP,
    NovaHost,
    Resident,
    describe_doubts,
    doubted,
    is_in_step,
    on_several_hosts,
    share_out,
)
from .nova_record import GuestRecords, NodeRecords
from .nova_rows import StoredGuest
from .snapshot import Snapshot

_NO_DATABASE = (
    "only Nova's database has cells and devices; set nova_database (docs/guides/numa-cells.md)"
)
_NO_CONF = "nova.conf is not given; set nova_conf (docs/guides/numa-cells.md)"
_NOT_YET = "Nova's database has not been read yet"
_NO_TOPOLOGY = StoredGuest()


class NovaCells:
    """Describes the hosts of a snapshot by what it has from Nova's database and nova.conf."""

    def __init__(self, snapshot: Snapshot, access: NovaAccess) -> None:
        self._snapshot, self._access = snapshot, access
        self._nodes: NodeRecords | None = snapshot.value("nodes")
        self._guests: GuestRecords = snapshot.value("guests") or GuestRecords()
        # By reason, the hosts whose cells cannot be relied on.
        self._doubts: dict[str, list[str]] = defaultdict(list)

    def host(self, uuid: str, root: Provider, consumers: Collection[str], exact: bool) -> NovaHost:
        """Describe the host with this root provider. `exact` says that its inventories are read."""
        if self._nodes is None:
            return self._unread_host
        if (node := self._nodes.nodes.get(uuid)) is None:
            found = self._missing_host
        elif not is_in_step(node, root, self._snapshot.used(uuid), exact):
            found = doubted(node, OUT_OF_STEP)
        elif consumers and (error := self._guests.errors.get(self._nodes.keys[uuid][0])):
            found = doubted(node, error)
        else:
            only_here = sorted(set(consumers) - self._on_several_hosts)
            residents = {id: self._resident(id) for id in only_here}
            devices = self._guests.devices.get(self._nodes.keys[uuid], ())
            found = share_out(root.name, node, residents, devices)
        if found.facts.cells_unknown:
            self._doubts[found.facts.cells_unknown].append(root.name)
        return found

    @cached_property
    def _unread_host(self) -> NovaHost:
        if failure := self._snapshot.failures.get("nodes"):
            return NovaHost(HostFacts(cells_unknown=str(failure.error)))
        why = _NOT_YET if self._access.databases else _NO_DATABASE
        return NovaHost(HostFacts(cells_unknown=why))

    @cached_property
    def _missing_host(self) -> NovaHost:
        why = (self._nodes or NodeRecords()).why_missing(self._snapshot.providers)
        return NovaHost(HostFacts(cells_unknown=why))

    @cached_property
    def _moving(self) -> set[str]:
        """The servers of the migrations that are known to hold an allocation."""
        consumers = self._snapshot.consumers
        return {server for id in consumers if (server := self._snapshot.server_of(id)) != id}

    @cached_property
    def _on_several_hosts(self) -> set[str]:
        return on_several_hosts(map(self._snapshot.known_allocations, self._snapshot.trees))

    def _resident(self, consumer: str) -> Resident:
        server = self._snapshot.server_of(consumer)
        side = "source" if server != consumer else "target" * (server in self._moving)
        return Resident(server, self._guests.guests.get(server, _NO_TOPOLOGY), side)

    @cached_property
    def config(self) -> SchedulerConfig:
        """The scheduler's settings. Those of a nova.conf that cannot be read are unknown."""
        aggregates, options = (
            self._snapshot.value("host aggregates"),
            self._snapshot.value("options"),
        )
        metadata = aggregates.metadata if aggregates else None
        if options is None:
            why = "nova.conf has not been read yet" if self._access.conf else _NO_CONF
            return SchedulerConfig(aggregates=metadata, unread=why)
        if self._nodes and self._nodes.is_foreign(self._snapshot.providers):
            options = "the database that is named with it is not this cloud's"
        if not isinstance(options, str):
            try:
                return scheduler_config(options, metadata)
            except InvalidInput as error:
                options = str(error)
        return SchedulerConfig(aggregates=metadata, unread=f"nova.conf cannot be used: {options}")

    def pending(self) -> dict[Detail, str]:
        """Return what each level of detail is still waiting for."""
        entries, failures = self._snapshot.entries, self._snapshot.failures
        pending: dict[Detail, str] = {}
        if self._access.conf and ("options", "") not in entries and "options" not in failures:
            pending["inventories"] = "nova.conf"
        if self._access.databases:
            if self._nodes is None and "nodes" not in failures:
                pending["inventories"] = "Nova's database"
            guests = entries.get(("guests", ""))
            if (guests is None or guests.version is not None) and "guests" not in failures:
                pending["consumers"] = "the servers in Nova's database"
        return pending

    def warnings(self) -> Iterator[str]:
        """Yield what went wrong, for the hosts that have been described."""
        yield from describe_doubts(self._doubts)
        if self._snapshot.value("options") is not None and self.config.filters is None:
            yield self.config.unread
