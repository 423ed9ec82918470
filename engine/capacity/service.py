"""Capacity: a cloud's books or a fleet file, the questions to ask, and the writes."""

import socket
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..language.files import read_text
from ..model.errors import (
    InvalidInput,
    Location,
    NotFound,
    Problem,
    Refused,
    StalePlan,
    did_you_mean,
)
from ..placement import Allocation, Fleet, edits, host_and_cells, read_fleet
from ..placement.consumers import ConsumerInfo, declared_consumer
from ..placement.edits import ProviderEdit
from ..placement.validation import check_name
from .changes import describe_changes, over_capacity_warnings
from .coverage import Detail, detail_needed_for
from .view import FleetView

if TYPE_CHECKING:
    from ..clouds.directory import CloudDirectory
    from ..clouds.simulated.cloud import LocalCloud
    from ..clouds.simulated.objects import ObjectStore
    from ..store import Store
    from .fleet_builder import KnownOwners
    from .reader import CapacityReader, CapacityWatcher
    from .sources import CapacitySources

LOCAL_SOURCE = "local cloud (simulated)"
_READ_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class CapacityChange:
    """A write that has been checked but not made. `apply` refuses if it would now do otherwise."""

    lines: list[str]
    warnings: list[str]
    apply: Callable[[], None] = field(repr=False)


class Capacity:
    def __init__(
        self,
        local: Callable[[], "LocalCloud"],
        store: Callable[[], "Store"],
        clouds: "CloudDirectory",
        may_change: Callable[[str], None],
        file: Path | None = None,
    ) -> None:
        self._local, self._store, self._clouds, self._file = local, store, clouds, file
        self._may_change = may_change
        self._watching: CapacityWatcher | None = None
        self._lock = threading.Lock()

    @property
    def is_remote(self) -> bool:
        """Whether it is a real cloud's, which is only read, and piece by piece."""
        return self._file is None and not self._clouds.is_local

    def for_file(self, path: str | Path) -> "Capacity":
        """The same questions, asked of a fleet or cloud file. It is only read."""
        return Capacity(self._local, self._store, self._clouds, self._may_change, Path(path))

    def revision(self) -> str:
        """Cheap to poll: it differs from a view's `revision` once that view is out of date.

        Of a real cloud it tells only what `glance` has learnt.
        """
        if self.is_remote:
            return self._watch().revision
        if self._file is None:
            return self._local().capacity_revision()
        try:
            return str(self._file.stat().st_mtime_ns)
        except OSError:
            return ""

    def poll(
        self, detail: Detail = "usage", chosen: Collection[str] = (), seen: Collection[str] = ()
    ) -> FleetView:
        """For a screen to call again and again: what is known of a real cloud so far.

        In the background it goes on to read all about the `chosen` providers' trees, the
        inventories of those `seen`, and `detail` of the rest. Of the local cloud, a glance at
        the usage leaves out who the consumers are.
        """
        if self.is_remote:
            return self._watch().poll(detail, chosen, seen)
        if self._file is not None or detail != "usage":
            return self.view()
        cloud, revision = self._local(), self.revision()
        with cloud.reading() as connection:
            return FleetView(cloud.ledger.snapshot(connection), LOCAL_SOURCE, revision=revision)

    def candidate_finder(self, limit: int | None = None) -> Callable[[str], Iterator[Allocation]]:
        """What gives the candidates of queries. A real cloud is read only as far as they need."""
        ask = self._reading().candidates if self.is_remote else self.view().candidates
        return lambda query: ask(query, limit)

    detail_for = staticmethod(detail_needed_for)

    def import_cloud(self) -> tuple[str, list[str]]:
        """A real cloud as the text of a cloud file, and what could not be put in it."""
        if not self.is_remote:
            raise Refused("only a real cloud can be imported; name one with --os-cloud")
        from .cloud_import import CloudImport

        made = CloudImport(self._reading())
        return made.text, made.warnings

    def _ours(self) -> "KnownOwners":
        from .fleet_builder import KnownOwners

        return KnownOwners(self._store().owners(), self._store().ids_with_secret_names())

    def _sources(self, *, patient: bool) -> "CapacitySources":
        from .sources import CapacitySources

        clouds = self._clouds
        return CapacitySources(clouds.named_connection(), clouds.named_cloud, patient=patient)

    def _reading(self) -> "CapacityReader":
        from .reader import CapacityReader

        return CapacityReader(self._sources(patient=True), self._ours)

    def _watch(self) -> "CapacityWatcher":
        from .reader import CapacityWatcher

        with self._lock:
            self._watching = self._watching or CapacityWatcher(
                self._sources(patient=False), self._ours
            )
            return self._watching

    def view(self, detail: Detail = "consumers", focus: str | None = None) -> FleetView:
        """The figures as they are now. A real cloud is read only as far as `detail`, except for
        the trees that pass the filter `focus`, if they are few.
        """
        if self.is_remote:
            return self._reading().view(detail, focus)
        if self._file is not None:
            return self._file_view(self._file)
        cloud = self._local()
        # Consumers and allocations are read apart; a write between them would look like a fault.
        for _ in range(_READ_ATTEMPTS):
            revision = self.revision()
            consumers = cloud.consumers()
            with cloud.reading() as connection:
                fleet = cloud.ledger.snapshot(connection)
            if revision == self.revision():
                break
        owners = self._store().owners()
        holders = {
            id: ConsumerInfo(
                id,
                consumer.name or id,
                consumer.kind,
                owners[id].stack if id in owners else None,
                owners[id].resource if id in owners else None,
                consumer.guest,
                consumer.group,
                consumer.group_policy,
            )
            for id, consumer in consumers.items()
        }
        left = {name: quota.limit - quota.used for name, quota in cloud.quotas().items()}
        flavors = cloud.flavors()
        return FleetView(fleet, LOCAL_SOURCE, holders, flavors, left, cloud.policy(), revision)

    def _file_view(self, path: Path) -> FleetView:
        from ..clouds.simulated.cloud_file import read_cloud_file

        revision = self.revision()
        described = read_cloud_file(path)
        sections, consumers = described.sections, described.consumers
        return FleetView(
            described.fleet,
            str(path),
            {id: declared_consumer(id, consumers.get(id)) for id in described.fleet.allocations},
            described.flavors,
            {
                str(name): limit - sections.quotas_used.get(name, 0)
                for name, limit in sections.quotas.items()
                if limit >= 0
            },
            described.policy,
            revision,
            datetime.fromtimestamp(int(revision) / 1e9, UTC) if revision else datetime.now(UTC),
            tuple(map(str, described.warnings)),
        )

    def create_provider(self, name: str, edit: ProviderEdit) -> CapacityChange:
        return self._change(lambda fleet: edits.create_provider(fleet, name, edit))

    def edit_provider(self, name: str, edit: ProviderEdit) -> CapacityChange:
        return self._change(lambda fleet: edits.edit_provider(fleet, name, edit))

    def delete_provider(self, name: str) -> CapacityChange:
        return self._change(lambda fleet: edits.delete_provider(fleet, name))

    def set_allocation(self, consumer: str, allocation: Allocation) -> CapacityChange:
        """Replace all that a consumer holds. A new name declares a consumer."""
        if wrong := check_name("consumer", consumer):
            raise InvalidInput(Problem(wrong))
        if not any(allocation.values()):
            raise InvalidInput(Problem("an allocation needs at least one amount"))
        return self._change(lambda fleet: fleet.claim({consumer: allocation}), [consumer])

    def unset_allocations(self, consumers: Collection[str]) -> CapacityChange:
        def release(fleet: Fleet) -> None:
            for consumer in consumers:
                if consumer not in fleet.allocations:
                    hint = did_you_mean(consumer, fleet.allocations)
                    raise NotFound(f"the consumer '{consumer}' has no allocations{hint}")
            fleet.claim({consumer: {} for consumer in consumers})

        return self._change(release, consumers)

    def _change(
        self, write: Callable[[Fleet], None], consumers: Collection[str] = ()
    ) -> CapacityChange:
        if self._file is not None:
            raise Refused(f"{self._file} is only read; edit the file, or load it with `cloud load`")
        if self.is_remote:
            raise Refused(
                f"the Placement of '{self._clouds.named_connection().name}' is only read; "
                "to rehearse a "
                "change, use `cloud import`, `cloud load` and --os-cloud local"
            )
        from ..clouds.simulated.objects import ObjectStore

        cloud = self._local()
        with cloud.reading() as connection:
            before = cloud.ledger.snapshot(connection)
        after = before.copy()
        write(after)
        lines = describe_changes(before, after)
        owners = self._store().owners() if consumers else {}
        warnings = over_capacity_warnings(before, after) + [
            f"{consumer} is {owners[consumer].resource} of the stack {owners[consumer].stack}"
            for consumer in consumers
            if consumer in owners
        ]

        def apply() -> None:
            self._may_change("a change of capacity")
            with cloud.writing() as connection:
                was = cloud.ledger.fleet(connection)
                cloud.ledger.edit(connection, write)
                now = cloud.ledger.fleet(connection)
                if describe_changes(was, now) != lines:
                    raise StalePlan("the fleet has changed since this was shown; try again")
                _sync_cloud_objects(ObjectStore(connection, cloud.ledger), was, now, consumers)

        return CapacityChange(lines, warnings, apply)

    @staticmethod
    def discover(
        capabilities: Sequence[str | Path] = (),
        *,
        name: str | None = None,
        dedicated: str = "",
        disk_gb: int | None = None,
        root: str | Path = "/",
    ) -> dict[str, Any]:
        """A fleet file of this machine, or of one host for each saved `virsh capabilities`.

        `root` is the folder that holds `sys` and `proc`.
        """
        from ..placement import discovery

        def read(relative: str) -> str | None:
            try:
                return (Path(root) / relative).read_text(encoding="ascii", errors="replace")
            except OSError:
                return None

        if name and len(capabilities) > 1:
            raise Refused("one name cannot serve several hosts; each is named after its file")
        found = [
            (name or file.stem, discovery.topology_from_capabilities(read_text(file), str(file)))
            for file in map(Path, capabilities)
        ] or [(name or socket.gethostname(), discovery.topology_from_sysfs(read, str(root)))]
        hosts = [discovery.host_entry(*host, dedicated, disk_gb) for host in found]
        document = {"providers": hosts}
        read_fleet(document, lambda _: Location())
        return document


def _sync_cloud_objects(
    store: "ObjectStore", before: Fleet, after: Fleet, written: Collection[str]
) -> None:
    """Servers record their host and cells, and the cloud lists the declared consumers."""
    for consumer in {*before.allocations, *written}:
        was, now = (host_and_cells(f, f.allocations.get(consumer, {})) for f in (before, after))
        if was != now and (server := store.get("server", consumer)):
            store.save(server | {"host": now[0], "cells": list(now[1])})
    new = [
        consumer
        for consumer in written
        if consumer not in before.allocations
        and not (store.get("server", consumer) or store.get("volume", consumer))
    ]
    declared = dict.fromkeys([*store.settings["consumers"], *new])
    store.set("consumers", [name for name in declared if name in after.allocations])
