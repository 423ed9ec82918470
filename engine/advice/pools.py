"""Finding the pools and groups of servers that sit wholly in one host, aggregate or zone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..capacity.stack_pools import StackPools
from ..capacity.view import FleetView
from ..placement.consumers import ConsumerInfo
from .places import HostSet

# A group's members are numbered. Those of a scaling group that Heat owns have random names.
_MEMBER_NAME = re.compile(r"[0-9]+|(?=.*[2-7])[a-z2-7]{12}")


@dataclass(frozen=True, slots=True)
class ConcentratedPool:
    """Two or more servers that stand in for each other, and would all be lost with one place.

    `kind` is `pool` for a load balancer's, `group` for a resource or scaling group, or `server
    group`. `places` has their one host, or else each aggregate and zone that they are all in.
    """

    stack: str | None
    name: str
    kind: str
    servers: tuple[str, ...]
    places: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.stack}/{self.name}" if self.stack else self.name


def concentrated_pools(
    view: FleetView, places: Sequence[HostSet], owned: StackPools
) -> list[ConcentratedPool]:
    """Return the pools and groups of which every server is in one of these places."""
    around: dict[str, list[HostSet]] = defaultdict(list)
    for place in places:
        for host in place.hosts:
            around[host].append(place)
    found = []
    for stack, name, kind, servers in _pools(view, owned):
        if len(servers) < 2:
            continue
        hosts = {view.fleet.location(server.id)[0] or "" for server in servers}
        holding = [p for p in around[min(hosts)] if all(p in around[host] for host in hosts)]
        if holding:
            narrowest = [place for place in holding if place.kind == "host"] or holding
            labels, where = (s.label for s in servers), (place.label for place in narrowest)
            found.append(ConcentratedPool(stack, name, kind, tuple(sorted(labels)), tuple(where)))
    return sorted(found, key=lambda pool: (pool.stack or "", pool.name))


def _pools(
    view: FleetView, owned: StackPools
) -> Iterator[tuple[str | None, str, str, list[ConsumerInfo]]]:
    """Yield the stack, name, kind and servers of every pool and group."""
    servers = {
        id: info
        for id, info in view.consumers.items()
        if info.kind != "volume" and view.fleet.location(id)[0]
    }
    for (stack, path), ids in owned.balanced.items():
        yield stack, path, "pool", [servers[id] for id in ids if id in servers]
    # By stack and path of a group: the servers of each of its members.
    groups: dict[tuple[str, str], dict[str, list[ConsumerInfo]]] = defaultdict(dict)
    server_groups = defaultdict(list)
    for info in servers.values():
        parts = (info.resource or "").split("/")
        for depth, part in enumerate(parts):
            if depth and info.stack and _MEMBER_NAME.fullmatch(part):
                groups[info.stack, "/".join(parts[:depth])].setdefault(part, []).append(info)
        if info.group:
            server_groups[info.group].append(info)
    for (stack, path), members in groups.items():
        if len(members) > 1:
            yield stack, path, "group", [info for member in members.values() for info in member]
    for group, infos in server_groups.items():
        stacks = {info.stack for info in infos}
        unnamed = stacks.pop() if len(stacks) == 1 else None, group
        owner, name = owned.group_owners.get(group, unnamed)
        yield owner, name, "server group", infos
