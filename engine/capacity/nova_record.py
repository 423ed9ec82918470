"""Reading a cloud's compute nodes and guests from the databases of all its Nova cells."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from ..model.errors import CloudError
from .nova_rows import (
    ComputeNode,
    HeldDevice,
    StoredGuest,
    parse_compute_node,
    parse_guest,
    parse_held_device,
)

if TYPE_CHECKING:
    from .nova_database import NovaDatabase

NodeKey: TypeAlias = tuple[str, int]
"""A compute node's database, by title, and its id there. Only this links it to its devices."""


@dataclass(frozen=True, slots=True)
class NodeRecords:
    """The compute nodes by UUID, and the errors of the databases that failed, by title."""

    nodes: dict[str, ComputeNode] = field(default_factory=dict)
    keys: dict[str, NodeKey] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def is_foreign(self, providers: Mapping[str, object]) -> bool:
        """Say whether the databases were read, and have none of these `providers`, by UUID."""
        return not self.errors and self.nodes.keys().isdisjoint(providers)

    def why_missing(self, providers: Mapping[str, object]) -> str:
        """Say why a host of the cloud with these `providers`, by UUID, has no compute node."""
        if self.errors:
            return "; ".join(self.errors.values())
        if self.is_foreign(providers):
            return "Nova's database has none of this cloud's hosts, so it may be another cloud's"
        return "Nova's database lacks the host; give nova_database a URL for each Nova cell"


@dataclass(frozen=True, slots=True)
class GuestRecords:
    """The guests by id, the devices held on each node, and the databases' errors by title."""

    guests: dict[str, StoredGuest] = field(default_factory=dict)
    devices: dict[NodeKey, list[HeldDevice]] = field(default_factory=lambda: defaultdict(list))
    errors: dict[str, str] = field(default_factory=dict)


def read_nodes(urls: Collection[str]) -> NodeRecords:
    """Read every compute node, in one query for each database."""
    found = NodeRecords()
    for database in _databases(urls):
        try:
            for row in database.compute_nodes():
                found.nodes[row["uuid"]] = parse_compute_node(row)
                found.keys[row["uuid"]] = database.title, row["id"]
        except CloudError as error:
            found.errors[database.title] = str(error)
    return found


def read_guests(urls: Collection[str], ids: Collection[str] | None) -> GuestRecords:
    """Read these servers, or all if None, and every held device: two queries for each database."""
    found = GuestRecords()
    for database in _databases(urls):
        try:
            for row in database.guests(ids):
                found.guests[row["instance_uuid"]] = parse_guest(row)
            for row in database.held_devices():
                key = database.title, row["compute_node_id"]
                found.devices[key].append(parse_held_device(row))
        except CloudError as error:
            found.errors[database.title] = str(error)
    return found


def _databases(urls: Collection[str]) -> Iterator["NovaDatabase"]:
    from .nova_database import NovaDatabase

    for number, url in enumerate(urls, 1):
        yield NovaDatabase(url, f"Nova's database {number}" if len(urls) > 1 else "Nova's database")
