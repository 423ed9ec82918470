"""The hosts that the name of a host, an aggregate or a zone stands for."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..model.errors import NotFound, Refused, did_you_mean
from ..placement import Fleet
from ..placement.names import ZONE_PREFIX

_AGGREGATE_PREFIX = "aggregate:"


@dataclass(frozen=True, slots=True)
class HostSet:
    """One host, or the hosts of an aggregate or of a zone."""

    kind: Literal["host", "aggregate", "zone"]
    name: str
    hosts: tuple[str, ...]

    @property
    def label(self) -> str:
        return self.name if self.kind == "host" else f"{self.kind} {self.name}"


def host_sets(fleet: Fleet) -> list[HostSet]:
    """Return every host, then every aggregate that has a host, and then every zone."""
    aggregates, zones = defaultdict(list), defaultdict(list)
    for host, tree in fleet.layout.hosts.items():
        zones[tree.zone].append(host)
        for name in tree.root.aggregates:
            if not name.startswith(ZONE_PREFIX):
                aggregates[name].append(host)
    return [
        *(HostSet("host", host, (host,)) for host in fleet.layout.hosts),
        *(HostSet("aggregate", name, tuple(aggregates[name])) for name in sorted(aggregates)),
        *(HostSet("zone", name, tuple(zones[name])) for name in sorted(zones)),
    ]


def host_sets_by_name(fleet: Fleet) -> dict[str, HostSet]:
    """Index the hosts, zones and aggregates. A name that several have goes to the first of those.

    `zone:NAME` and `aggregate:NAME` are never in doubt.
    """
    every = host_sets(fleet)
    found = {each.name: each for each in every if each.kind == "aggregate"}
    found |= {each.name: each for each in every if each.kind == "zone"}
    prefixes = {"zone": ZONE_PREFIX, "aggregate": _AGGREGATE_PREFIX, "host": ""}
    found |= {prefixes[each.kind] + each.name: each for each in reversed(every)}
    return found


def named_host_sets(fleet: Fleet, names: Iterable[str]) -> list[HostSet]:
    """Return what each name stands for, or raise `NotFound`. Storage counts as a host here."""
    known, found = host_sets_by_name(fleet), []
    for name in names:
        if name in fleet.layout.trees:
            found.append(HostSet("host", name, (name,)))
        elif name in known:
            found.append(known[name])
        elif provider := fleet.providers.get(name):
            raise Refused(f"{name} is a part of {provider.root}; name a whole host")
        else:
            hint = did_you_mean(name, known)
            raise NotFound(f"no host, aggregate or zone is named '{name}'{hint}")
    return list(dict.fromkeys(found))


def named_hosts(fleet: Fleet, names: Iterable[str]) -> tuple[str, ...]:
    """Return all the hosts that some names stand for, each once."""
    return tuple(dict.fromkeys(h for each in named_host_sets(fleet, names) for h in each.hosts))
