"""What the stacks' records say of pools: which servers are in each, and who owns a server group."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from ..model.records import Record
from ..model.values import reveal


@dataclass(frozen=True, slots=True)
class StackPools:
    """The pools and server groups of our own stacks. Each goes by its stack and its path."""

    balanced: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The ids of the servers behind each load balancer's pool."""
    group_owners: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The owner of each server group, by the group's id."""


def servers_by_pool(records: Iterable[Record], servers: Container[str]) -> dict[str, list[str]]:
    """Return the ids of the servers in each pool, by the pool's path.

    A pool is left out if one of its members has an address that is none of these servers'.
    """
    current = {r.id: r for r in records if r.id and r.retired_by is None}
    holders: dict[str, str] = {}
    for id, record in current.items():
        networks = reveal(record.attributes.get("networks")) if id in servers else None
        for addresses in networks.values() if isinstance(networks, dict) else ():
            holders |= dict.fromkeys(map(str, addresses), id)
    members = defaultdict(list)
    for record in current.values():
        if record.type.endswith("::PoolMember"):
            pool = current.get(str(reveal(record.properties.get("pool"))))
            address = str(reveal(record.properties.get("address")))
            members[pool.path if pool else ""].append(holders.get(address, ""))
    return {path: list(dict.fromkeys(ids)) for path, ids in members.items() if path and all(ids)}
