"""Tells whether some stack's resource asks for a route, a gateway or a floating IP's binding."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from ..inventory.items import InventoryItem
from .snapshot import ProjectSnapshot
from .stack_resources import StackResource


def _by_mention(resources: Iterable[StackResource]) -> dict[str, list[StackResource]]:
    found: dict[str, list[StackResource]] = {}
    for resource in resources:
        for text in {*resource.mentioned.splitlines(), *resource.mentioned_ids}:
            found.setdefault(text, []).append(resource)
    return found


class LinkSearch:
    """Searches the resources of all stacks for the one that ties two things together.

    Heat lists no properties, so one of its stacks is evaluated if nothing else explains a tie.
    """

    def __init__(
        self, snapshot: ProjectSnapshot, evaluate: Callable[[str], Sequence[StackResource]]
    ) -> None:
        """`evaluate` gives the resources of one of Heat's stacks, by name, with their values."""
        self._snapshot, self._evaluate = snapshot, evaluate
        self._vague = sorted({r.owner.stack for r in snapshot.resources if r.is_vague})
        # By stack: its evaluated resources by what they mention, and those that are still vague.
        self._evaluated: dict[str, tuple[dict[str, list[StackResource]], list[StackResource]]] = {}

    @cached_property
    def _listed(self) -> dict[str, list[StackResource]]:
        return _by_mention(self._snapshot.resources)

    def _heat_stacks_of(self, items: Iterable[InventoryItem]) -> set[str]:
        owners = map(self._snapshot.ownership.owner_of, items)
        return {owner.stack for owner in owners if owner and owner.in_heat}

    def _naming(self, text: str, *near: InventoryItem) -> Iterator[StackResource]:
        """Yield the resources that mention a text. The stacks of `near` are evaluated first."""
        yield from self._listed.get(text, ())
        first = self._heat_stacks_of(near)
        for stack in sorted(self._vague, key=lambda stack: stack not in first):
            if stack not in self._evaluated:
                resources = self._evaluate(stack)
                self._evaluated[stack] = (
                    _by_mention(resources),
                    [r for r in resources if r.is_vague],
                )
            yield from self._evaluated[stack][0].get(text, ())

    def _may_be_hidden(self, type_part: str, *near: InventoryItem) -> bool:
        """Say whether a stack of these objects has such a link, whose ends Heat does not tell."""
        stacks = self._heat_stacks_of(near) & self._evaluated.keys()
        return any(type_part in r.type for stack in stacks for r in self._evaluated[stack][1])

    def has_route(self, router: InventoryItem, destination: str, nexthop: str) -> bool:
        return any(
            one.mentions(destination) and one.mentions(nexthop)
            for one in self._naming(router.fields["id"], router)
        ) or self._may_be_hidden("ExtraRouteSet", router)

    def has_gateway(self, router: InventoryItem, network_id: str) -> bool:
        naming = self._listed.get(router.fields["id"], ())
        return any("Gateway" in one.type and one.mentions(network_id) for one in naming)

    def has_device(self, port: InventoryItem, device_id: str) -> bool:
        """Say whether a port's own resource names the device."""
        own = self._snapshot.ownership.direct[port.key]
        return any(one.owner == own.owner for one in self._naming(device_id, port))

    def has_binding(self, floating: InventoryItem, port: InventoryItem) -> bool:
        device = self._snapshot.inventory.get(port.fields.get("device_id") or "")
        ends = [port, device] if device else [port]
        names = [end.fields[key] for end in ends for key in ("id", "name")]
        return any(
            one.mentions(*names)
            for key in ("id", "floating_ip_address")
            for one in self._naming(floating.fields[key], floating, *ends)
            if one.is_link or one.kind == "server"
        ) or self._may_be_hidden("IPAssociation", floating, *ends)
