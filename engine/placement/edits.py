"""Changes to a fleet's providers, refused as Placement refuses them. A refusal changes nothing."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..model.errors import InvalidInput, NotFound, Problem, Refused, did_you_mean, join_names
from . import validation
from .fleet import Fleet
from .providers import Inventory, Provider, describe_amount


@dataclass(frozen=True, slots=True)
class ProviderEdit:
    """The changes to make to one provider.

    `inventories` maps a class to the fields to set, or to None to remove it. If `generation` is
    given, the edit is refused unless the provider is still at that generation.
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
    """Add a provider with the parent, inventories, traits and aggregates of `edit`."""
    _check_new_name(fleet, name)
    grown = Fleet([*fleet.providers.values(), Provider(name, None, name)], fleet.allocations)
    edit_provider(grown, name, edit)
    fleet.reset(grown.providers.values(), grown.allocations)


def edit_provider(fleet: Fleet, name: str, edit: ProviderEdit) -> None:
    """Apply an edit to a provider. Its subtree and its allocations follow a move or a rename."""
    old = fleet.provider(name)
    if edit.generation not in (None, old.generation):
        raise Refused(
            f"{name} has changed since it was read: "
            f"its generation is {old.generation}, not {edit.generation}"
        )
    traits = _remove_names(old, "trait", old.traits, edit.remove_traits) | edit.add_traits
    aggregates = _remove_names(old, "aggregate", old.aggregates, edit.remove_aggregates)
    aggregates |= edit.add_aggregates
    _raise_problems(
        [
            *map(validation.check_trait, sorted(edit.add_traits)),
            validation.check_aggregates(aggregates),
        ]
    )
    writes = (edit.inventories, traits != old.traits, edit.add_aggregates | edit.remove_aggregates)
    new = old._replace(
        parent=_new_parent(fleet, old, edit),
        traits=traits,
        aggregates=aggregates,
        inventories=_edited_inventories(fleet, old, edit.inventories),
        generation=old.generation + sum(map(bool, writes)),
    )
    if new.parent != old.parent or (old.cell and edit.rename not in (None, name)):
        _refuse_if_claimed(fleet, old)
    if edit.rename is not None and edit.rename != name:
        _check_new_name(fleet, edit.rename)
        new = new._replace(name=edit.rename)
    root = fleet.providers[new.parent].root if new.parent is not None else new.name
    moved = {
        member.name: fleet.providers[member.name]._replace(
            root=root,
            parent=new.name if member.parent == name else member.parent,
        )
        for member in fleet.layout.subtree(old)
    }
    moved[name] = new._replace(root=root)
    allocations = {
        consumer: {new.name if key == name else key: amounts for key, amounts in held.items()}
        for consumer, held in fleet.allocations.items()
    }
    claims = {
        consumer: replace(claim, host=new.name) if claim.host == name else claim
        for consumer, claim in fleet.claims.items()
    }
    fleet.reset({**fleet.providers, **moved}.values(), allocations, claims)


def delete_provider(fleet: Fleet, name: str) -> None:
    """Remove a provider, or raise `Refused` if it has children or allocations."""
    _refuse_if_claimed(fleet, fleet.provider(name))
    if children := fleet.layout.children.get(name):
        raise Refused(f"{name} has children: {join_names([c.name for c in children], 5)}")
    if users := [consumer for consumer, held in fleet.allocations.items() if name in held]:
        raise Refused(f"{name} is in use by {join_names(users, 5)}")
    fleet.reset([p for p in fleet.providers.values() if p.name != name], fleet.allocations)


def release_consumers(fleet: Fleet, consumers: Collection[str]) -> None:
    """Release all that these consumers hold. Raise `NotFound` if one of them holds nothing."""
    for consumer in consumers:
        if consumer not in fleet.allocations:
            hint = did_you_mean(consumer, fleet.allocations)
            raise NotFound(f"the consumer '{consumer}' has no allocations{hint}")
    fleet.claim({consumer: {} for consumer in consumers})


def _refuse_if_claimed(fleet: Fleet, provider: Provider) -> None:
    """Raise `Refused` if a guest's claim names a provider, or one of the cells below it."""
    numbers = fleet.layout.trees[provider.root].cell_numbers
    cells = {numbers.get(member.name) for member in fleet.layout.subtree(provider)}
    users = [
        consumer
        for consumer, claim in fleet.claims_on(provider.root).items()
        if provider.parent is None or any(part.cell in cells for part in claim.cells)
    ]
    if users:
        raise Refused(f"{provider.name} is in use by {join_names(users, 5)}")


def _raise_problems(findings: Iterable[str | None]) -> None:
    if problems := [Problem(finding) for finding in findings if finding]:
        raise InvalidInput(problems)


def _check_new_name(fleet: Fleet, name: str) -> None:
    _raise_problems([validation.check_name("provider", name)])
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
    if len(above) + deepest - len(layout.lineage(provider.name)) >= validation.MAX_DEPTH:
        raise Refused(f"providers would be nested more than {validation.MAX_DEPTH} deep")
    return edit.parent


def _edited_inventories(
    fleet: Fleet, provider: Provider, changes: Mapping[str, Mapping[str, float] | None]
) -> dict[str, Inventory]:
    inventories = dict(provider.inventories)
    for cls, given in changes.items():
        if given is not None:
            _raise_problems([validation.check_class(cls)])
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
    wrong = validation.check_inventory(inventory)
    _raise_problems([wrong and f"{cls}: {wrong}"])
    return inventory
