"""Writes to providers, with Placement's refusals. A refused write changes nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..model.errors import InvalidInput, Problem, Refused, did_you_mean, join_names
from .fleet import Fleet
from .providers import Inventory, Provider, describe_amount
from .validation import (
    MAX_DEPTH,
    check_aggregates,
    check_class,
    check_inventory,
    check_name,
    check_trait,
)


@dataclass(frozen=True, slots=True)
class ProviderEdit:
    """What to change about a provider.

    `inventories` maps a class to the fields to set, or to None to remove it. With `generation`,
    the edit is refused if the provider has moved on from that one.
    """

    rename: str | None = None
    parent: str | None = None
    make_root: bool = False
    inventories: Mapping[str, Mapping[str, float] | None] = field(default_factory=dict)
    add_traits: frozenset[str] = frozenset()
    remove_traits: frozenset[str] = frozenset()
    add_aggregates: frozenset[str] = frozenset()
    remove_aggregates: frozenset[str] = frozenset()
    generation: int | None = None


def create_provider(fleet: Fleet, name: str, edit: ProviderEdit) -> None:
    _check_new_name(fleet, name)
    grown = Fleet([*fleet.providers.values(), Provider(name, None, name)], fleet.allocations)
    edit_provider(grown, name, edit)
    fleet.reset(grown.providers.values(), grown.allocations)


def edit_provider(fleet: Fleet, name: str, edit: ProviderEdit) -> None:
    old = fleet.provider(name)
    if edit.generation not in (None, old.generation):
        raise Refused(
            f"{name} has changed since it was read: "
            f"its generation is {old.generation}, not {edit.generation}"
        )
    traits = _remove_names(old, "trait", old.traits, edit.remove_traits) | edit.add_traits
    aggregates = _remove_names(old, "aggregate", old.aggregates, edit.remove_aggregates)
    aggregates |= edit.add_aggregates
    _raise_problems([*map(check_trait, sorted(edit.add_traits)), check_aggregates(aggregates)])
    writes = (edit.inventories, traits != old.traits, edit.add_aggregates | edit.remove_aggregates)
    new = replace(
        old,
        parent=_new_parent(fleet, old, edit),
        traits=traits,
        aggregates=aggregates,
        inventories=_edited_inventories(fleet, old, edit.inventories),
        generation=old.generation + sum(map(bool, writes)),
    )
    if edit.rename is not None and edit.rename != name:
        _check_new_name(fleet, edit.rename)
        new = replace(new, name=edit.rename)
    root = fleet.providers[new.parent].root if new.parent is not None else new.name
    moved = {
        member.name: replace(
            fleet.providers[member.name],
            root=root,
            parent=new.name if member.parent == name else member.parent,
        )
        for member in fleet.layout.subtree(old)
    }
    moved[name] = replace(new, root=root)
    allocations = {
        consumer: {new.name if key == name else key: amounts for key, amounts in held.items()}
        for consumer, held in fleet.allocations.items()
    }
    fleet.reset({**fleet.providers, **moved}.values(), allocations)


def delete_provider(fleet: Fleet, name: str) -> None:
    fleet.provider(name)
    if children := fleet.layout.children.get(name):
        raise Refused(f"{name} has children: {_list_some(child.name for child in children)}")
    if users := [consumer for consumer, held in fleet.allocations.items() if name in held]:
        raise Refused(f"{name} is in use by {_list_some(users)}")
    fleet.reset([p for p in fleet.providers.values() if p.name != name], fleet.allocations)


def _list_some(names: Iterable[str]) -> str:
    return join_names(list(names), 5)


def _raise_problems(findings: Iterable[str | None]) -> None:
    if problems := [Problem(finding) for finding in findings if finding]:
        raise InvalidInput(problems)


def _check_new_name(fleet: Fleet, name: str) -> None:
    _raise_problems([check_name("provider", name)])
    if name in fleet.providers:
        raise Refused(f"a provider is already named '{name}'")


def _remove_names(
    provider: Provider, kind: str, names: frozenset[str], removed: frozenset[str]
) -> frozenset[str]:
    _raise_problems(
        f"{provider.name} has no {kind} '{name}'{did_you_mean(name, names)}"
        for name in sorted(removed - names)
    )
    return names - removed


def _new_parent(fleet: Fleet, provider: Provider, edit: ProviderEdit) -> str | None:
    if edit.parent is None:
        return None if edit.make_root else provider.parent
    layout = fleet.layout
    above = layout.lineage(fleet.provider(edit.parent).name)
    if edit.make_root:
        raise Refused(f"{provider.name} cannot both be a root and have a parent")
    if provider.name in above:
        raise Refused(f"putting {provider.name} under {edit.parent} would make a loop")
    deepest = max(len(layout.lineage(member.name)) for member in layout.subtree(provider))
    if len(above) + deepest - len(layout.lineage(provider.name)) >= MAX_DEPTH:
        raise Refused(f"providers would be nested more than {MAX_DEPTH} deep")
    return edit.parent


def _edited_inventories(
    fleet: Fleet, provider: Provider, changes: Mapping[str, Mapping[str, float] | None]
) -> dict[str, Inventory]:
    inventories = dict(provider.inventories)
    for cls, given in changes.items():
        if given is not None:
            _raise_problems([check_class(cls)])
            inventories[cls] = _edited_inventory(cls, inventories.get(cls), given)
            continue
        _remove_names(provider, "inventory of", frozenset(inventories), frozenset([cls]))
        if used := fleet.used(provider.name, cls):
            raise Refused(f"{provider.name} has {describe_amount(cls, used)} allocated")
        del inventories[cls]
    return inventories


def _edited_inventory(cls: str, old: Inventory | None, given: Mapping[str, float]) -> Inventory:
    known = Inventory.__dataclass_fields__
    _raise_problems(
        f"{cls}: unknown field '{name}'{did_you_mean(name, known)}"
        if name not in known
        else f"{cls}: {name} must be a whole number, not {value}"
        for name, value in given.items()
        if name not in known or (name != "allocation_ratio" and value % 1)
    )
    if old is None and "total" not in given:
        _raise_problems([f"{cls}: a new inventory needs a total"])
    base = old or Inventory(1)
    whole = {name: int(value) for name, value in given.items() if name != "allocation_ratio"}
    ratio = float(given.get("allocation_ratio", base.allocation_ratio))
    inventory = replace(base, allocation_ratio=ratio, **whole)
    wrong = check_inventory(inventory)
    _raise_problems([wrong and f"{cls}: {wrong}"])
    return inventory
