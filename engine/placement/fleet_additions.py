"""What stacks change in a fleet beside allocations: aggregates, and the devices of ports."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from .cells import HostClaim
from .devices import GuestPort
from .fleet import Fleet
from .hosts import PHYSICAL_FUNCTION

_PHYSNET = "physical_network"


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A host aggregate that a stack makes."""

    hosts: frozenset[str]
    metadata: Mapping[str, str] = field(hash=False)


def with_aggregates(
    fleet: Fleet,
    added: Mapping[str, Aggregate | None],
    removed: Collection[str] = (),
    simulated: bool = True,
) -> Fleet:
    """Return a fleet that has more aggregates, by name, and lacks the `removed` ones.

    An aggregate that is None is not known, and then no aggregate's metadata counts as known. The
    same fleet is returned if no metadata changes.
    """
    known = fleet.config.aggregates
    if None in added.values():
        return fleet.with_config(replace(fleet.config, aggregates=None))
    new = {name: each for name, each in added.items() if each and each.metadata}
    gone = {*removed} & (known or {}).keys()
    # A simulated cloud has no metadata but what it was given. A real one's may be unread.
    if not (new or gone) or (known is None and not simulated):
        return fleet
    providers = []
    for provider in fleet.providers.values():
        joined = {name for name, each in new.items() if provider.name in each.hosts}
        providers.append(provider._replace(aggregates=(provider.aggregates - gone) | joined))
    metadata = {name: given for name, given in (known or {}).items() if name not in gone}
    metadata |= {name: each.metadata for name, each in new.items()}
    config = replace(fleet.config, aggregates=metadata)
    return Fleet(providers, fleet.allocations, fleet.claims, config)


def without_port_devices(
    fleet: Fleet, consumer: str, ports: Iterable[GuestPort]
) -> HostClaim | None:
    """Return a consumer's claim without the devices of the SR-IOV ports that it detaches."""
    if (claim := fleet.claims.get(consumer)) is None:
        return None
    held = dict(claim.devices)
    pools = fleet.layout.trees[claim.host].facts.devices or ()
    for port in (port for port in ports if port.takes_device):
        own = [p for p in pools if held.get(p.name) and p.tags.get(_PHYSNET) == port.physnet]
        whole_card = port.vnic_type == "direct-physical"
        own.sort(key=lambda pool: (pool.type == PHYSICAL_FUNCTION) != whole_card)
        if own and port.physnet:
            held[own[0].name] -= 1
    return replace(claim, devices={name: count for name, count in held.items() if count})
