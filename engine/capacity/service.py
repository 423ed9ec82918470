"""Capacity's use cases: reading a cloud or a fleet file, and changing the local fleet."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..clouds.server_needs import NeedsReader
from ..language.files import read_text
from ..model.cloud_binding import CloudBinding
from ..model.errors import InvalidInput, Location, Problem, Refused, StalePlan
from ..model.values import MASK, has_secret
from ..placement import Allocation, Fleet, GuestPort, edits, scheduling_properties
from ..placement.consumers import ConsumerInfo, declared_consumer
from ..placement.edits import ProviderEdit
from ..placement.fitting import HostFit
from ..placement.validation import check_name
from .changes import describe_changes, over_capacity_warnings
from .coverage import Detail, detail_needed_for
from .stack_pools import StackPools, servers_by_pool
from .view import FleetView

if TYPE_CHECKING:
    from ..clouds.directory import CloudDirectory
    from ..clouds.simulated.cloud import LocalCloud
    from ..clouds.simulated.sql_objects import SqlObjectStore
    from ..model.plan import Plan
    from ..store import Store
    from .reader import CapacityReader, CapacityWatcher

LOCAL_SOURCE = "local cloud (simulated)"
_READ_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class CapacityChange:
    """A change to the local fleet that has been checked but not made.

    `lines` describe it. `apply` makes it, or raises `StalePlan` if it would now do something else.
    """

    lines: list[str]
    warnings: list[str]
    apply: Callable[[], None] = field(repr=False)


class Capacity:
    """Access to the capacity of the local cloud, of a real cloud, or of a fleet file.

    Only the local cloud's can be changed. The methods that change it return a `CapacityChange` to
    confirm.
    """

    def __init__(
        self,
        local: Callable[[], LocalCloud],
        store: Callable[[], Store],
        clouds: CloudDirectory,
        may_change: Callable[[str], None],
        stored_fleet: Callable[[], Fleet],
        file: Path | None = None,
    ) -> None:
        self._local, self._store, self._clouds, self._file = local, store, clouds, file
        self._may_change, self._stored_fleet = may_change, stored_fleet
        self._watching: CapacityWatcher | None = None
        self._lock = threading.Lock()

    @property
    def is_remote(self) -> bool:
        """Whether this is a real cloud's capacity, which is read gradually and never changed."""
        return self._file is None and not self._clouds.is_local

    def for_file(self, path: str | Path) -> Capacity:
        """Return a `Capacity` that reads a fleet or cloud file instead of the cloud."""
        return Capacity(
            self._local, self._store, self._clouds, self._may_change, self._stored_fleet, Path(path)
        )

    def require_cloud_of(self, plan: Plan) -> None:
        """Raise `Refused` unless this is the capacity of the cloud that a plan is for."""
        wanted, shown = map(CloudBinding.parse, (plan.inputs.cloud, self._clouds.current_binding()))
        if (wanted.name, wanted.region) != (shown.name, shown.region):
            raise Refused(
                f"the stack '{plan.stack}' is on {wanted.label}, but the capacity is that of "
                f"{shown.label}; use :cloud {wanted.name} on the screen, "
                f"or --os-cloud {wanted.name}"
            )

    def revision(self) -> str:
        """Return a cheap token that differs from a view's `revision` once that view is out of date.

        For a real cloud it reflects only what `poll` has fetched.
        """
        if self.is_remote:
            return self._watcher().revision
        if self._file is None:
            return self._local().capacity_revision()
        try:
            return str(self._file.stat().st_mtime_ns)
        except OSError:
            return ""

    def poll(
        self,
        detail: Detail = "usage",
        selected: Collection[str] = (),
        visible: Collection[str] = (),
    ) -> FleetView:
        """Return the latest figures quickly. A screen calls this again and again.

        For a real cloud they are what has been read so far. In the background, stackview goes on
        to read everything about the `selected` providers' trees, the inventories of the `visible`
        ones, and `detail` of the rest. For the local cloud, `usage` leaves out the consumers.
        """
        if self.is_remote:
            return self._watcher().poll(detail, selected, visible)
        if self._file is not None or detail != "usage":
            return self.view()
        revision = self.revision()
        fleet = self._local().fleet_for_display(self._may_have_secrets)
        return FleetView(fleet, LOCAL_SOURCE, revision=revision)

    def local_usage(self) -> FleetView:
        """Return only the local cloud's providers and their usage, which is the quickest read.

        It lacks the consumers, the flavors and the aggregates that stacks have made.
        """
        return FleetView(self._stored_fleet(), LOCAL_SOURCE)

    detail_for = staticmethod(detail_needed_for)

    def reader(self) -> CapacityReader:
        """Return a reader of the real cloud, which keeps what it has read between questions."""
        from .reader import CapacityReader

        connection, cloud = self._clouds.named_connection(), self._clouds.named_cloud
        access = self._clouds.nova_access(connection.name)
        return CapacityReader(connection, cloud, access, self._add_owners)

    def _watcher(self) -> CapacityWatcher:
        from .reader import CapacityWatcher

        with self._lock:
            if self._watching is None:
                connection, cloud = self._clouds.named_connection(), self._clouds.named_cloud
                access = self._clouds.nova_access(connection.name)
                self._watching = CapacityWatcher(connection, cloud, access, self._add_owners)
            return self._watching

    def import_cloud(self) -> tuple[str, list[str]]:
        """Return a real cloud as the text of a cloud file, and warnings of what was left out."""
        if not self.is_remote:
            raise Refused("only a real cloud can be imported; name one with --os-cloud")
        from .cloud_import import CloudImport

        imported = CloudImport(self.reader())
        return imported.text, imported.warnings

    def _add_owners(self, consumers: dict[str, ConsumerInfo]) -> dict[str, ConsumerInfo]:
        """Fill in the stack and resource that own each consumer, and mask names that are secret."""
        owners = self._store().owners()
        for id in consumers.keys() & owners:
            owner = owners[id]
            consumers[id] = replace(consumers[id], stack=owner.stack, resource=owner.resource)
        for id in consumers.keys() & self._store().ids_with_secret_names():
            consumers[id] = replace(consumers[id], name=MASK)
        return consumers

    def stack_pools(self, view: FleetView) -> StackPools:
        """Return the pools and server groups that our own stacks have for a view's servers."""
        names, found = {info.stack for info in view.consumers.values() if info.stack}, StackPools()
        groups = {info.group for info in view.consumers.values() if info.group}
        for stack in self._store().stacks() if names else ():
            records = self._store().records(stack) if stack.name in names else []
            for path, servers in servers_by_pool(records, view.consumers).items():
                found.balanced[stack.name, path] = servers
            for record in records:
                if record.id and record.id in groups:
                    found.group_owners[record.id] = stack.name, record.path
        return found

    def _may_have_secrets(self, id: str) -> bool:
        """Say whether an object was made from a secret, or has no stack that could tell."""
        found = self._store().find_resource(id)
        return found is None or has_secret([found[1].properties, found[1].attempted])

    def _local_fleet(self) -> Fleet:
        cloud = self._local()
        with cloud.reading() as connection:
            return cloud.ledger.snapshot(connection)

    def view(self, detail: Detail = "consumers", focus: str | None = None) -> FleetView:
        """Read the figures as they are now, and block until they are there.

        A real cloud is read only as far as `detail`. The trees that match the filter `focus` are
        read in full, unless there are too many.
        """
        if self.is_remote:
            return self.reader().view(detail, focus)
        if self._file is not None:
            return self._file_view(self._file)
        cloud = self._local()
        # Consumers and allocations are read separately, so a write between the two would look
        # like an inconsistency.
        for _ in range(_READ_ATTEMPTS):
            revision = self.revision()
            consumers, fleet = cloud.consumers(), cloud.fleet_for_display(self._may_have_secrets)
            if revision == self.revision():
                break
        consumers, flavors = self._add_owners(consumers), cloud.flavors()
        left = {name: quota.limit - quota.used for name, quota in cloud.quotas().items()}
        view = FleetView(fleet, LOCAL_SOURCE, consumers, flavors, left, cloud.policy(), revision)
        images, networks = cloud.search("image"), cloud.search("network")
        return replace(
            view,
            images={item.get("name") or item["id"]: scheduling_properties(item) for item in images},
            networks={item.get("name") or item["id"]: _port_on(item) for item in networks},
        )

    def _file_view(self, path: Path) -> FleetView:
        from ..clouds.simulated.cloud_file import read_cloud_file

        revision = self.revision()
        described = read_cloud_file(path)
        consumers, used = described.consumers, described.sections.quotas_used
        quotas = described.sections.quotas
        return FleetView(
            described.fleet,
            str(path),
            {id: declared_consumer(id, consumers.get(id)) for id in described.fleet.allocations},
            described.flavors,
            {str(name): limit - used.get(name, 0) for name, limit in quotas.items() if limit >= 0},
            described.policy,
            revision,
            datetime.fromtimestamp(int(revision) / 1e9, UTC) if revision else datetime.now(UTC),
            tuple(map(str, described.warnings)),
            images={name: scheduling_properties(given) for name, given in described.images.items()},
            networks={
                name: _port_on({"provider:physical_network": net})
                for name, net in described.physical_networks.items()
            },
            flavors_are_drafts=True,
        )

    def create_provider(self, name: str, edit: ProviderEdit) -> CapacityChange:
        return self._change(lambda fleet: edits.create_provider(fleet, name, edit))

    def edit_provider(self, name: str, edit: ProviderEdit) -> CapacityChange:
        return self._change(lambda fleet: edits.edit_provider(fleet, name, edit))

    def delete_provider(self, name: str) -> CapacityChange:
        return self._change(lambda fleet: edits.delete_provider(fleet, name))

    def set_allocation(self, consumer: str, allocation: Allocation) -> CapacityChange:
        """Prepare to replace all that a consumer holds. An unknown name declares a new consumer."""
        if wrong := check_name("consumer", consumer):
            raise InvalidInput(Problem(wrong))
        if not any(allocation.values()):
            raise InvalidInput(Problem("an allocation needs at least one amount"))
        return self._change(lambda fleet: fleet.claim({consumer: allocation}), [consumer])

    def unset_allocations(self, consumers: Collection[str]) -> CapacityChange:
        """Prepare to release all that these consumers hold."""
        return self._change(lambda fleet: edits.release_consumers(fleet, consumers), consumers)

    def migrate(self, view: FleetView, arrivals: Sequence[tuple[str, HostFit]]) -> CapacityChange:
        """Prepare to give each guest, in turn, the place that was found for it on `view`."""
        if self.is_remote:
            raise Refused("guests of a real cloud are not migrated; save the plan as a script")
        targets = {place.host for _, place in arrivals}

        def write(fleet: Fleet) -> None:
            if self.revision() != view.revision:
                raise StalePlan("the fleet has changed since this was worked out; ask again")
            # The view for a preview leaves out the servers that its plan would delete first.
            for id in fleet.allocations.keys() - view.fleet.allocations.keys():
                if (host := fleet.location(id)[0]) in targets:
                    held = view.consumers[id].label
                    raise Refused(f"{host} still holds {held}, which has to be deleted first")
            for id, place in arrivals:
                fleet.claim({id: place.allocation}, {id: place.claim})

        return self._change(write)

    def _change(
        self, write: Callable[[Fleet], None], consumers: Collection[str] = ()
    ) -> CapacityChange:
        """Try `write` on a copy of the local fleet, and return it as a change to confirm."""
        if self._file is not None:
            raise Refused(f"{self._file} is only read; edit the file, or load it with `cloud load`")
        if self.is_remote:
            raise Refused(
                f"the Placement of '{self._clouds.name}' is only read; to rehearse a "
                "change, use `cloud import`, `cloud load` and --os-cloud local"
            )
        from ..clouds.simulated.sql_objects import SqlObjectStore

        cloud, before = self._local(), self._local_fleet()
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
                _sync_cloud_objects(SqlObjectStore(connection, cloud.ledger), was, now, consumers)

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
        """Return a fleet file's content for this machine, or for saved `virsh capabilities` files.

        `root` is the folder that holds `sys` and `proc`.
        """
        from ..placement import discovery
        from ..placement.fleet_file import read_fleet

        if name and len(capabilities) > 1:
            raise Refused("one name cannot serve several hosts; each is named after its file")
        found = [
            (name or file.stem, discovery.topology_from_capabilities(read_text(file), str(file)))
            for file in map(Path, capabilities)
        ] or [(name or socket.gethostname(), discovery.topology_from_sysfs(Path(root)))]
        hosts = [discovery.host_entry(*host, dedicated, disk_gb) for host in found]
        document = {"providers": hosts}
        read_fleet(document, lambda _: Location())
        return document

    @staticmethod
    def discover_nova(
        dump: str | Path, nova_conf: str | Path | None = None
    ) -> tuple[dict[str, Any], list[str]]:
        """Return a fleet file's content for a dump of Nova's tables, and warnings."""
        from .nova_dump import fleet_from_dump

        return fleet_from_dump(Path(dump), Path(nova_conf) if nova_conf else None)


def _port_on(network: Mapping[str, Any]) -> GuestPort:
    """Return an ordinary port on a network of the local cloud or of a cloud file."""
    return NeedsReader(lambda kind, id: None, simulated=True).on_network(dict(network))


def _sync_cloud_objects(
    objects: SqlObjectStore, before: Fleet, after: Fleet, written: Collection[str]
) -> None:
    """Update the local cloud's record of servers' hosts and cells, and of declared consumers."""
    from ..clouds.simulated.simulator import simulator_for

    for consumer in {*before.allocations, *written}:
        was, now = before.location(consumer), after.location(consumer)
        if was != now and (server := objects.get("server", consumer)):
            simulator_for("server").after_migration(objects, server, *now)
    new = [id for id in written if id not in before.allocations]
    new = [id for id in new if not (objects.get("server", id) or objects.get("volume", id))]
    declared = dict.fromkeys([*objects.settings["consumers"], *new])
    objects.set("consumers", [name for name in declared if name in after.allocations])
