"""Capacity: the local cloud's books or a fleet file, the questions to ask, and the writes."""

import socket
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .language.reader import read_text
from .model.errors import (
    InvalidInput,
    Location,
    NotFound,
    Problem,
    Refused,
    StalePlan,
    did_you_mean,
)
from .placement import Allocation, Fleet, edits, read_fleet, whereabouts
from .placement.changes import differences, newly_over_capacity
from .placement.consumers import DECLARED, Holder
from .placement.edits import ProviderEdit
from .placement.names import check_name
from .placement.view import FleetView

if TYPE_CHECKING:
    from .clouds.local.books import Books
    from .clouds.local.cloud import LocalCloud
    from .model.views import Owner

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
        owners: Callable[[], Mapping[str, "Owner"]],
        file: Path | None = None,
    ) -> None:
        self._local, self._owners, self._file = local, owners, file

    def of_file(self, path: str | Path) -> "Capacity":
        """The same questions, asked of a fleet or cloud file. It is only read."""
        return Capacity(self._local, self._owners, Path(path))

    def revision(self) -> str:
        """Cheap to poll: it differs from a view's `revision` once that view is out of date."""
        if self._file is None:
            return self._local().capacity_revision()
        try:
            return str(self._file.stat().st_mtime_ns)
        except OSError:
            return ""

    def view(self) -> FleetView:
        """The figures as they are now."""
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
        owners = self._owners()
        holders = {
            id: Holder(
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
        from .clouds.local.cloud_file import read_cloud_file

        revision = self.revision()
        described = read_cloud_file(path)
        return FleetView(
            described.fleet,
            str(path),
            {name: Holder(name, name, DECLARED) for name in described.fleet.allocations},
            described.flavors,
            {str(name): limit for name, limit in described.sections.quotas.items() if limit >= 0},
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
        from .clouds.local.books import Books

        cloud = self._local()
        with cloud.reading() as connection:
            before = cloud.ledger.snapshot(connection)
        after = before.copy()
        write(after)
        lines = differences(before, after)
        owners = self._owners() if consumers else {}
        warnings = newly_over_capacity(before, after) + [
            f"{consumer} is {owners[consumer].resource} of the stack {owners[consumer].stack}"
            for consumer in consumers
            if consumer in owners
        ]

        def apply() -> None:
            with cloud.writing() as connection:
                was = cloud.ledger.fleet(connection)
                cloud.ledger.edit(connection, write)
                now = cloud.ledger.fleet(connection)
                if differences(was, now) != lines:
                    raise StalePlan("the fleet has changed since this was shown; try again")
                _keep_objects_in_step(Books(connection, cloud.ledger), was, now, consumers)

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
        from .placement import discovery

        def read(relative: str) -> str | None:
            try:
                return (Path(root) / relative).read_text(encoding="ascii", errors="replace")
            except OSError:
                return None

        if name and len(capabilities) > 1:
            raise Refused("one name cannot serve several hosts; each is named after its file")
        found = [
            (name or file.stem, discovery.from_capabilities(read_text(file), str(file)))
            for file in map(Path, capabilities)
        ] or [(name or socket.gethostname(), discovery.from_sysfs(read, str(root)))]
        hosts = [discovery.host_entry(*host, dedicated, disk_gb) for host in found]
        document = {"providers": hosts}
        read_fleet(document, lambda _: Location())
        return document


def _keep_objects_in_step(
    books: "Books", before: Fleet, after: Fleet, written: Collection[str]
) -> None:
    """Servers record their host and cells, and the cloud lists the declared consumers."""
    for consumer in {*before.allocations, *written}:
        was, now = (whereabouts(f, f.allocations.get(consumer, {})) for f in (before, after))
        if was != now and (server := books.get("server", consumer)):
            books.save(server | {"host": now[0], "cells": list(now[1])})
    new = [
        consumer
        for consumer in written
        if consumer not in before.allocations
        and not (books.get("server", consumer) or books.get("volume", consumer))
    ]
    declared = dict.fromkeys([*books.settings["consumers"], *new])
    books.set("consumers", [name for name in declared if name in after.allocations])
