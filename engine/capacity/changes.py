"""Describing, for the operator to confirm, what a change does to a fleet."""

from collections.abc import Iterator
from dataclasses import astuple

from ..placement.fleet import Fleet
from ..placement.providers import Inventory, Provider
from .report import describe_allocation


def describe_changes(before: Fleet, after: Fleet) -> list[str]:
    """Describe the difference that one change made, in lines that start with `+`, `~` or `-`."""
    old, new = before.providers, after.providers
    lines = [f"- provider {name}" for name in old.keys() - new.keys() if len(new) < len(old)]
    if len(new) > len(old):
        for name in new.keys() - old.keys():
            blank = Provider(name, None, name)
            lines += [f"+ provider {name}", *_provider_changes(blank, new[name])]
    elif len(new) == len(old):
        # A write keeps the providers' order, so a renamed one is in the same position.
        for was, now in zip(old.values(), new.values(), strict=True):
            if was is now or (was.parent is not None and was.parent not in new):
                continue  # It is unchanged, or only its parent was renamed.
            if changes := list(_provider_changes(was, now)):
                lines += [f"~ provider {was.name}", *changes]
    if old.keys() == new.keys():
        for consumer in {**before.allocations, **after.allocations}:
            held = [fleet.allocations.get(consumer) for fleet in (before, after)]
            if held[0] != held[1]:
                lines.append(f"{'~' if all(held) else '+' if held[1] else '-'} consumer {consumer}")
                lines += [
                    f"  {sign} {describe_allocation(allocation)}"
                    for sign, allocation in zip("-+", held, strict=True)
                    if allocation
                ]
    return lines


def over_capacity_warnings(before: Fleet, after: Fleet) -> list[str]:
    """Return a warning for each inventory that a change puts over capacity, or further over."""
    return [
        f"{name} will be over capacity: {after.describe_usage(name, cls)}"
        for name, room in after.available.items()
        for cls, free in room.items()
        if free < min(0, before.available.get(name, room).get(cls, 0))
    ]


def _provider_changes(old: Provider, new: Provider) -> Iterator[str]:
    if old.name != new.name:
        yield f"  ~ name: {new.name}"
    if old.parent != new.parent:
        yield f"  ~ parent: {old.parent or 'none'} → {new.parent or 'none'}"
    for kind, was, now in (
        ("trait", old.traits, new.traits),
        ("aggregate", old.aggregates, new.aggregates),
    ):
        yield from (f"  - {kind} {name}" for name in sorted(was - now))
        yield from (f"  + {kind} {name}" for name in sorted(now - was))
    for cls in {**old.inventories, **new.inventories}:
        before, after = old.inventories.get(cls), new.inventories.get(cls)
        if after is None:
            yield f"  - {cls}"
        elif before != after:
            base = before or Inventory(0)
            fields = zip(Inventory.__dataclass_fields__, astuple(base), astuple(after), strict=True)
            parts = (f"{n} {a} → {b}" if before else f"{n} {b}" for n, a, b in fields if a != b)
            yield f"  {'~' if before else '+'} {cls}: {', '.join(parts)}"
