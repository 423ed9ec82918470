"""Why a request does not fit, as data: the rule that rejected each host, and by how much."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from ..model.fit import Verdict
from ..model.plurals import counted
from .guests import Guest
from .layout import HostTree
from .names import CELL_CLASSES, DISABLED_TRAIT
from .provider_fit import providers_for_class, request_for_host, total_free
from .providers import FreeAmounts, Provider, describe_amount
from .requests import HostRequest
from .search import Amounts, providers_that_fit

# A host that a rule shuts out is further from fitting than any that only lacks room.
EXCLUDED_DISTANCE = 1000.0
UNFIT_DISTANCE = EXCLUDED_DISTANCE / 2
"""The distance of a host that would not fit even if it were empty."""
DEFAULT_NEAREST = 5
AFFINITY, ANTI_AFFINITY = "affinity", "anti-affinity"


@dataclass(frozen=True, slots=True)
class Shortfall:
    """How much of one resource class is needed from a provider, and the smaller amount that is
    free.
    """

    provider: str
    resource_class: str
    needed: int
    free: int
    cell: int | None = None

    @property
    def short(self) -> int:
        return self.needed - self.free


@dataclass(frozen=True, slots=True)
class Rejection:
    """Why one host does not fit: the `rule` that it failed, and a `reason` for people.

    `distance` ranks rejections, nearest first. It adds up the fraction of each needed amount that
    is lacking.
    """

    host: str
    rule: str
    reason: str
    shortfalls: tuple[Shortfall, ...] = ()
    distance: float = EXCLUDED_DISTANCE


@dataclass(frozen=True, slots=True)
class Explanation:
    """How many of a fleet's hosts fit a request, and why the others do not.

    `removed` counts each host under the first rule that it failed, commonest rule first.
    `unknown` counts, by reason, the hosts that no rule removed but that could not be fully checked.
    Those are not among the `fitting`.
    """

    hosts: int
    fitting: int
    removed: dict[str, int]
    nearest: tuple[Rejection, ...]
    unknown: dict[str, int] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return "fits" if self.fitting else "unknown" if self.unknown else "no-fit"

    @classmethod
    def of(
        cls,
        misses: Sequence[Rejection],
        hosts: int,
        nearest: int = DEFAULT_NEAREST,
        doubts: Sequence[str] = (),
    ) -> Self:
        """Summarise the rejections `misses`, out of `hosts` hosts in all.

        Only the `nearest` closest misses are kept in full. `doubts` has a reason for each host
        that is neither rejected nor certain to fit.
        """
        removed = dict(Counter(miss.rule for miss in misses).most_common())
        closest = heapq.nsmallest(nearest, misses, key=lambda miss: miss.distance)
        return cls(
            hosts, hosts - len(misses) - len(doubts), removed, tuple(closest), dict(Counter(doubts))
        )


@dataclass(frozen=True, slots=True)
class NoHost:
    """The answer that nothing fits, as one sentence and as an explanation.

    It is certain unless `unknown` says why not. `invalid` means that Nova's API would refuse the
    server before looking for a host.
    """

    summary: str
    explanation: Explanation
    unknown: tuple[str, ...] = ()
    invalid: bool = False

    @classmethod
    def of(cls, subject: str, explanation: Explanation, place: str = "host") -> Self:
        """Say that no `place` fits `subject`, and name the nearest miss if there is one."""
        if not explanation.nearest:
            return cls(f"no {place} fits {subject}: there is none to use", explanation)
        miss = explanation.nearest[0]
        return cls(f"no {place} fits {subject}; nearest is {miss.host}: {miss.reason}", explanation)


def _shortfalls(
    room: FreeAmounts, tree: HostTree, provider: Provider, amounts: Amounts
) -> list[Shortfall]:
    return [
        Shortfall(provider.name, cls, amount, free, tree.cell_numbers.get(provider.name))
        for cls, amount in amounts
        if (free := max(room[provider.name].get(cls, 0), 0)) < amount
    ]


def _list_amounts(amounts: Iterable[tuple[str, int]]) -> str:
    return " and ".join(describe_amount(cls, amount) for cls, amount in amounts)


def _brief_amount(cls: str, amount: int, earlier: int) -> str:
    """Format an amount, and leave its unit out if that is also the unit of the `earlier` amount."""
    number, unit = describe_amount(cls, amount).split(" ", 1)
    return number if describe_amount(cls, earlier).endswith(f" {unit}") else f"{number} {unit}"


def describe_shortfall(cls: str, needed: int, free: int, where: str = "on the host") -> str:
    have, short = (_brief_amount(cls, amount, needed) for amount in (free, needed - free))
    return f"needs {describe_amount(cls, needed)}, {have} free {where}, short by {short}"


def total_rejection(host: str, cls: str, needed: int, free: int) -> Rejection:
    """Reject a host whose providers, all together, have too little of a resource class free."""
    part, reason = Shortfall(host, cls, needed, free), describe_shortfall(cls, needed, free)
    return Rejection(host, f"not enough {cls}", reason, (part,), part.short / needed)


def provider_rejection(
    room: FreeAmounts,
    tree: HostTree,
    providers: Sequence[Provider],
    amounts: Amounts,
    on_root: str = "on the host",
) -> Rejection:
    """Explain why none of the providers can give all the amounts by itself.

    `on_root` is how the reason says that an amount is on the tree's root provider.
    """
    host = tree.root.name
    for cls, _ in amounts:
        if not any(cls in provider.inventories for provider in providers):
            return Rejection(host, f"no {cls}", f"it has no {cls}", distance=UNFIT_DISTANCE)
    for cls, amount in amounts:
        # Freeing room would not help such a host, so it is no near miss.
        able = [provider for provider in providers if cls in provider.inventories]
        if not any(provider.inventories[cls].allows(amount) for provider in able):
            return _unit_rejection(host, able[0], cls, amount)
    offering = [p for p in providers if any(cls in p.inventories for cls, _ in amounts)]
    each = [_shortfalls(room, tree, provider, amounts) for provider in offering]
    shortfalls = tuple(shortfall for found in each for shortfall in found)
    for provider, found in zip(offering, each, strict=True):
        for cls, amount in () if found else amounts:
            if not provider.inventories[cls].allows(amount):
                return replace(_unit_rejection(host, provider, cls, amount), shortfalls=shortfalls)
    distance = min(sum(part.short / part.needed for part in found) for found in each)
    kind = "cell" if all(p.name in tree.cell_numbers for p in offering) else "provider"
    scarce = [
        (cls, amount, largest)
        for cls, amount in amounts
        if (largest := max(total_free(room, [provider], cls) for provider in offering)) < amount
    ]
    if not scarce:
        parts = (
            f"{_label(tree, provider)} is short by "
            + _list_amounts((part.resource_class, part.short) for part in found)
            for provider, found in zip(offering[:4], each, strict=False)
        )
        reason = f"no one {kind} has {_list_amounts(amounts)}: {', '.join(parts)}"
        return Rejection(host, f"not together in one {kind}", reason, shortfalls, distance)
    reasons = []
    for cls, amount, largest in scarce:
        if len(offering) == 1:
            where = on_root if offering[0].name == host else f"on {offering[0].name}"
            reasons.append(describe_shortfall(cls, amount, largest, where))
        else:
            total = total_free(room, offering, cls)
            has, short = (_brief_amount(cls, part, total) for part in (largest, amount - largest))
            reasons.append(
                f"{describe_amount(cls, total)} free on the host, "
                f"largest {kind} has {has}, short by {short}"
            )
    cls, amount, _ = scarce[0]
    is_stranded = total_free(room, offering, cls) >= amount
    rule = f"{cls} free, but not in one {kind}" if is_stranded else f"not enough {cls}"
    return Rejection(host, rule, "; ".join(reasons), shortfalls, distance)


def _unit_rejection(host: str, provider: Provider, cls: str, amount: int) -> Rejection:
    rule = provider.inventories[cls].broken_rule(amount)
    reason = f"{provider.name} cannot give {amount} {cls}: its {rule}"
    return Rejection(host, f"unit rules of {cls}", reason, distance=UNFIT_DISTANCE)


def _label(tree: HostTree, provider: Provider) -> str:
    number = tree.cell_numbers.get(provider.name)
    return provider.name if number is None else f"cell {number}"


def zone_or_group_rejection(guest: Guest, tree: HostTree) -> Rejection | None:
    """Reject a host that the guest's zone or server group rules out, or return None."""
    host = tree.root.name
    if guest.zone not in (None, tree.zone):
        reason = f"it is in zone {tree.zone}, not {guest.zone}"
        return Rejection(host, "availability zone", reason, distance=EXCLUDED_DISTANCE * 3)
    if guest.only_hosts is not None and host not in guest.only_hosts:
        reason = "affinity keeps the server off it"
        return Rejection(host, AFFINITY, reason, distance=EXCLUDED_DISTANCE * 2)
    if host in guest.excluded_hosts:
        # This ranks as the nearest of the exclusions, but still behind any host that is only full,
        # which is more useful to know.
        reason = "anti-affinity keeps the server off it"
        return Rejection(host, ANTI_AFFINITY, reason, distance=EXCLUDED_DISTANCE / 4)
    return None


def allocation_rejection(room: FreeAmounts, tree: HostTree, wanted: HostRequest) -> Rejection:
    """Explain why Placement has no allocation for a request on a host. Call it only if so."""
    host, traits = tree.root.name, tree.root.traits
    if DISABLED_TRAIT in traits:
        return Rejection(host, "disabled", "it is disabled")
    if trait := min(traits & wanted.forbidden, default=None):
        return Rejection(host, f"forbidden trait {trait}", f"it has the forbidden trait {trait}")
    if trait := min(wanted.required.difference(*(p.traits for p in tree.pool)), default=None):
        return Rejection(host, f"required trait {trait}", f"it lacks the trait {trait}")
    request = request_for_host(wanted, tree)
    found = [_cells_rejection(room, tree, request)] if request.cells else []
    for cls, amount in request.anywhere:
        providers = providers_for_class(tree, request, cls)
        if cls in CELL_CLASSES and len(providers) > 1:
            if (most := sum(p.inventories[cls].max_unit for p in providers)) < amount:
                reason = f"it cannot give {amount} {cls}: its providers' max_unit add up to {most}"
                found.append(Rejection(host, f"unit rules of {cls}", reason, (), UNFIT_DISTANCE))
            elif (free := total_free(room, providers, cls)) < amount:
                found.append(total_rejection(host, cls, amount, free))
        elif not providers_that_fit(providers, ((cls, amount),), room):
            found.append(provider_rejection(room, tree, providers, ((cls, amount),)))
    for group in request.groups:
        providers = [provider for provider in tree.pool if group.accepts(provider.traits)]
        if not providers:
            reason = f"no provider has the traits of group {group.suffix}"
            found.append(Rejection(host, f"traits of group {group.suffix}", reason))
        elif not providers_that_fit(providers, group.amounts, room):
            found.append(provider_rejection(room, tree, providers, group.amounts))
    misses = [miss for miss in found if miss]
    if misses and request.forbidden and any(p.traits & request.forbidden for p in tree.pool):
        note = f"{misses[-1].reason}, leaving out providers with a forbidden trait"
        misses[-1] = replace(misses[-1], reason=note)
    if misses:
        return merge_rejections(misses)
    if lent := sorted(request.required - traits):
        reason = f"the providers that have room lack {' or '.join(lent)}"
        return Rejection(host, f"required trait {lent[0]}", reason, distance=1.0)
    reason = "its providers have the room, but not in amounts that they can give together"
    return Rejection(host, "not all at once", reason, distance=1.0)


def merge_rejections(misses: Sequence[Rejection]) -> Rejection:
    """Combine several rejections of one host into one, under the rule of the first."""
    return Rejection(
        misses[0].host,
        misses[0].rule,
        "; ".join(dict.fromkeys(miss.reason for miss in misses)),
        tuple(dict.fromkeys(part for miss in misses for part in miss.shortfalls)),
        sum(miss.distance for miss in misses),
    )


def too_few_cells(host: str, needed: int, has: int) -> Rejection:
    reason = f"needs {counted(needed, 'NUMA cell')}, it has {has}"
    return Rejection(host, "too few cells", reason, distance=UNFIT_DISTANCE)


def _cells_rejection(room: FreeAmounts, tree: HostTree, request: HostRequest) -> Rejection | None:
    """Explain why a host's NUMA cells cannot hold the guest's, or return None if none is short."""
    host, count = tree.root.name, len(request.cells)
    cells = [cell for cell in tree.cells if cell.traits.isdisjoint(request.forbidden)]
    if len(cells) < count:
        return too_few_cells(host, count, len(cells))
    able = [providers_that_fit(cells, amounts, room) for amounts in request.cells]
    for amounts, found in zip(request.cells, able, strict=True):
        if not found:
            miss = provider_rejection(room, tree, cells, amounts)
            each = f"needs {_list_amounts(amounts)} in a cell: " if count > 1 else ""
            return replace(miss, reason=each + miss.reason, distance=miss.distance * count)
    for amounts, found in zip(request.cells, able, strict=True):
        names = {cell.name for cell in found}
        rivals = sum(all(cell.name in names for cell in other) for other in able)
        if rivals > len(found):
            others = [cell for cell in cells if cell.name not in names]
            miss = provider_rejection(room, tree, others, amounts)
            parts = ", ".join(
                f"cell {part.cell} is short by {describe_amount(part.resource_class, part.short)}"
                for part in miss.shortfalls[:4]
            )
            reason = (
                f"needs {_list_amounts(amounts)} in each of {rivals} cells, "
                f"and only {len(found)} can give that: {parts or miss.reason}"
            )
            return replace(miss, rule="too few cells with room", reason=reason)
    return None
